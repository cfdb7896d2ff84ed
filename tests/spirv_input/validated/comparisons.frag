// DXIL: sampleCmpLevel\.
#version 460
layout(binding = 0) uniform sampler2DShadow a;
layout(binding = 1) uniform sampler1DArrayShadow b;
layout(location = 0) in vec3 at;
layout(location = 0) out vec4 colour;
void main() {
    colour = vec4(textureLod(a, at, at.x), textureGrad(a, at, at.xy, at.yx), texture(a, at, 1),
                  texture(b, at));
}
