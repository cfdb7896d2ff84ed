#version 460
layout(location = 0) out mat2x3 matrix;
layout(location = 2) out vec2 pair[2];
layout(location = 4, component = 0) out float first;
layout(location = 4, component = 2) out vec2 last;
struct Part { float scale; vec3 offset; };
layout(location = 5) out Block {
    flat ivec2 whole;
    Part part;
    layout(location = 9) vec4 apart;
} block;
layout(location = 10) out vec4 unread;
layout(location = 11) flat out dvec3 wide;
out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; };

void main() {
    vec2 at = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1;
    float w = 1 + gl_VertexIndex * 0.5;
    gl_Position = vec4(at, 0.5, 1) * w;
    gl_ClipDistance[0] = 1;
    gl_ClipDistance[1] = (at.x + 0.7) * w;
    matrix = mat2x3(at, 1, at.yx * 2, w);
    for (int i = 0; i < 2; i++) pair[i] = at * (i + 3);
    first = w;
    last = at + 7;
    block.whole = ivec2(-3, gl_InstanceIndex);
    block.part = Part(w, vec3(at, 5));
    block.apart = at.xyyx;
    unread = vec4(1);
    wide = dvec3(1, 2, 1 + 1.0lf / 1099511627776.0lf);
}
