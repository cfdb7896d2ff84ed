#version 460
layout(location = 0) out vec4 colours[3];
layout(binding = 2) buffer Exact { uint exact[]; };

int step_or_end(int i, ivec2 pixel) {
    if (i == pixel.x && pixel.y % 2 == 0) discard;
    return i + 1;
}
int through(int i, ivec2 pixel) { return step_or_end(i, pixel); }

// In even rows only the discard, in the loop's continuing part, ends the loop.
void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    int i = 0;
    for (; pixel.y % 2 == 0 || i < pixel.y; i = through(i, pixel)) exact[pixel.y * 8 + pixel.x] += 1;
    if (pixel.x == 5) discard;
    exact[pixel.y * 8 + pixel.x] += 100;
    colours = vec4[](vec4(i), vec4(pixel, 1, 1), vec4(2));
}
