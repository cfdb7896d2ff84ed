// DXIL: SV_RenderTargetArrayIndex
#version 460
#extension GL_ARB_shader_viewport_layer_array : enable
out float gl_CullDistance[1];
void main() {
    gl_Layer = gl_DrawID;
    gl_ViewportIndex = gl_BaseInstance;
    gl_CullDistance[0] = gl_BaseVertex;
    gl_PointSize = 2;
}
