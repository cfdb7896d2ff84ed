// DXIL: evalSnapped.f32\(i32 87, i32 2, i32 0, i8 2, i32 4, i32 -8\)
#version 460
layout(location = 0) in vec2 pair;
layout(location = 3, component = 2) in float others[2];
layout(location = 5) flat in float same;
layout(location = 0) out vec4 colour;
void main() {
    colour = vec4(interpolateAtCentroid(pair), interpolateAtSample(others[int(same)], int(pair.x)),
                  interpolateAtOffset(others[0], vec2(0.25, -0.5)) + interpolateAtCentroid(same));
}
