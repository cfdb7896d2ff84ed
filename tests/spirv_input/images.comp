layout(set = 2, binding = 0, rgba32f) uniform image2D colours;
layout(set = 2, binding = 1, r32ui) uniform uimage2D counters;
layout(set = 2, binding = 2) uniform writeonly image2DArray unformatted;
layout(set = 2, binding = 3) uniform samplerBuffer texels;
layout(set = 2, binding = 4, r32i) uniform iimageBuffer tallies;

void main() {
    ivec2 at = ivec2(ME % 8, ME / 8);
    near(imageLoad(colours, at));
    imageStore(colours, at, real4(0));
    imageStore(unformatted, ivec3(at, ME % 3), real4(4));
    imageAtomicAdd(counters, at / 2, word(0));
    near(texelFetch(texels, int(word(1) % 100)));
    put(imageAtomicMin(tallies, int(ME), int(word(2))));
    imageStore(tallies, int(ME) + 64, imageLoad(tallies, int(ME)) + 1);
    put(uvec4(imageSize(colours), textureSize(texels), imageSize(tallies)));
    put(imageSize(unformatted).z);
}
