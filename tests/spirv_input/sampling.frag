#version 460
layout(location = 0) out vec4 colours[3];
layout(set = 1, binding = 0) uniform sampler2D image;
layout(set = 1, binding = 6) uniform sampler2DShadow shadow;

void main() {
    vec2 at = (gl_FragCoord.xy - 0.2) / 8;
    colours[0] = texture(image, at) + texture(image, at, 1) + textureOffset(image, at * 2, ivec2(-1, 1));
    colours[1] = textureProj(image, vec3(at * 2, 2)) + vec4(textureQueryLod(image, at * 4), 0, 0);
    colours[2] = vec4(texture(shadow, vec3(at, 0.5)), textureProj(shadow, vec4(at * 2, 1, 2)),
                      dFdxFine(at.x * at.y), fwidth(at.x));
}
