layout(set = 3, binding = 0) uniform sampler2D images[3];
layout(set = 4, binding = 0) uniform texture2D unbounded[];
layout(set = 5, binding = 0) uniform Constants { vec4 values[4]; } constants[3];
layout(set = 6, binding = 0) buffer Buffers { uint count; uint values[]; } buffers[3];

void main() {
    uint i = word(0) % 3, same = words[0] % 3;
    near(textureLod(images[nonuniformEXT(i)], vec2(0.3), 0));
    near(textureLod(images[same], vec2(0.7), 0)); near(texelFetch(images[2], ivec2(1), 0));
    near(texelFetch(unbounded[nonuniformEXT(i)], ivec2(ME % 8), 0));
    near(constants[nonuniformEXT(i)].values[ME % 4]); near(constants[1].values[2]);
    put(buffers[nonuniformEXT(i)].values[ME]); put(buffers[same].values.length());
    buffers[nonuniformEXT(i)].values[ME] = word(1);
    atomicAdd(buffers[same].count, 1);
}
