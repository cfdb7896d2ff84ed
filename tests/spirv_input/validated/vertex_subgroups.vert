// DXIL: waveGetLaneIndex
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : enable
void main() {
    gl_Position = vec4(subgroupInclusiveMax(gl_VertexIndex), gl_SubgroupSize, 0, 1);
}
