layout(set = 1, binding = 0) uniform sampler2D combined;
layout(set = 1, binding = 1) uniform texture2DArray layers;
layout(set = 1, binding = 2) uniform sampler nearest;
layout(set = 1, binding = 3) uniform samplerCube cube;
layout(set = 1, binding = 4) uniform sampler3D volume;
layout(set = 1, binding = 5) uniform usampler2D numbers;

vec4 level_of(sampler2D image, vec2 at, float level) { return textureLod(image, at, level); }
vec4 layer_of(texture2DArray image, sampler filtering, vec3 at) {
    return textureLod(sampler2DArray(image, filtering), at, 0);
}

void main() {
    vec2 at = (vec2(word(0) % 8, word(1) % 8) + 0.3) / 8;
    ivec2 texel = ivec2(word(2) % 3, word(3) % 3);
    near(level_of(combined, at, ME % 2));
    near(textureLodOffset(combined, at, 0, ivec2(-2, 1)));
    near(textureProjLod(combined, vec3(at * 2, 2), 0));
    near(textureProjLod(combined, vec4(at * 4, 9, 4), 1));
    near(textureGrad(combined, at, vec2(0.25, 0), vec2(0, 0.25)));
    near(texelFetch(combined, texel, 1)); near(texelFetchOffset(combined, texel, 0, ivec2(3, 2)));
    near(textureGather(combined, at, 2)); near(textureGatherOffset(combined, at, texel - 1, 1));
    near(textureGatherOffsets(combined, at, ivec2[](ivec2(0), ivec2(2, 0), ivec2(-1, 3), ivec2(1))));
    near(layer_of(layers, nearest, vec3(at, real(0)))); near(texelFetch(layers, ivec3(texel, 2), 0));
    near(textureLod(cube, real4(1).xyz, 0)); near(textureLod(volume, vec3(at, 0.6), 0));
    put(texelFetch(numbers, texel, 0)); put(textureGather(numbers, at));
    put(uvec4(textureSize(combined, int(ME % 2)), textureSize(cube, 0)));
    put(uvec4(textureSize(layers, 0), textureQueryLevels(combined)));
}
