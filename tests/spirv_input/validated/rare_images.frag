// DXIL: 2darrayMS
#version 460
layout(binding = 0) uniform sampler2DMSArray a;
layout(binding = 1) uniform isampler2D b;
layout(binding = 2, rgba8) uniform imageCubeArray c;
layout(binding = 3, input_attachment_index = 0) uniform subpassInputMS d;
layout(location = 0) out vec4 colour;
void main() {
    colour = texelFetch(a, textureSize(a), textureSamples(a)) + texture(b, gl_FragCoord.xy) +
             imageLoad(c, imageSize(c)) + subpassLoad(d, 1);
}
