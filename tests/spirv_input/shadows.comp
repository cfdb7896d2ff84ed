layout(set = 1, binding = 6) uniform sampler2DShadow shadow;
layout(set = 1, binding = 7) uniform texture2D depths;
layout(set = 1, binding = 8) uniform samplerShadow comparing;
layout(set = 1, binding = 2) uniform sampler nearest;

float lit(texture2D image, samplerShadow test, vec3 at) {
    return textureLod(sampler2DShadow(image, test), at, 0);
}

void main() {
    vec3 at = vec3((vec2(word(0) % 8, word(1) % 8) + 0.3) / 8, abs(real(0)) / 4);
    near(textureLod(shadow, at, 0)); near(textureProjLod(shadow, vec4(at * 2, 2), 0));
    near(textureGrad(shadow, at, vec2(0), vec2(0))); near(textureGather(shadow, at.xy, at.z));
    near(lit(depths, comparing, at));
    near(textureLod(sampler2D(depths, nearest), at.xy, 0).x); near(texelFetch(depths, ivec2(1), 0).x);
}
