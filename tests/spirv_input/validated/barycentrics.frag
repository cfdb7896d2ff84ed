// DXIL: SV_Barycentrics
#version 460
#extension GL_EXT_fragment_shader_barycentric : enable
layout(location = 0) out vec3 colour;
void main() {
    colour = gl_BaryCoordNoPerspEXT;
}
