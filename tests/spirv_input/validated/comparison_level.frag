// DXIL: calculateLOD
#version 460
layout(binding = 0) uniform sampler2DShadow shadow;
layout(location = 0) in vec3 at;
layout(location = 0) out vec3 colour;
void main() {
    colour = vec3(textureQueryLod(shadow, at.xy), texture(shadow, at) + texture(shadow, at, 2));
}
