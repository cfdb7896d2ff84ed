#version 460
layout(location = 0) in mat2x3 matrix;
layout(location = 2) in vec2 pair[2];
layout(location = 4, component = 2) in vec2 last;
struct Part { float scale; vec3 offset; };
layout(location = 5) in Block {
    flat ivec2 whole;
    Part part;
    layout(location = 9) vec4 apart;
} block;
layout(location = 11) flat in dvec3 wide;
layout(location = 0) out vec4 colours[2];
layout(location = 2, component = 0) out vec3 third;
layout(location = 2, component = 3) out float alpha;

void main() {
    int column = int(gl_FragCoord.x) % 2;
    colours[column] = vec4(matrix[column], block.part.scale) + block.apart;
    colours[1 - column] = vec4(pair[column] + block.whole, last + wide.xy);
    third = block.part.offset + vec3(gl_FragCoord.w, gl_ClipDistance[1], gl_FrontFacing);
    alpha = float((wide.z - 1) * 1099511627776.0lf) + gl_SampleMaskIn[0];
}
