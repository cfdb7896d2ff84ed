// DXIL: SV_StencilRef
#version 460
#extension GL_ARB_shader_stencil_export : enable
layout(depth_greater) out float gl_FragDepth;
void main() {
    gl_FragStencilRefARB = gl_PrimitiveID + gl_Layer + gl_ViewportIndex;
    gl_FragDepth = gl_SamplePosition.x + gl_PointCoord.y;
    gl_SampleMask[0] = gl_SampleID;
}
