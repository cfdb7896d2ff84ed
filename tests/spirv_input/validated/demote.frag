// DXIL: dx.op.discard
#version 460
#extension GL_EXT_demote_to_helper_invocation : enable
layout(location = 0) out float colour;
void main() {
    if (gl_FragCoord.x > 3) demote;
    colour = dFdx(float(helperInvocationEXT() || gl_HelperInvocation));
}
