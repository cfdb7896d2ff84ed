// DXIL: SV_Target +1
#version 460
layout(location = 0, index = 0) out vec4 colour;
layout(location = 0, index = 1) out vec4 weight;
void main() {
    colour = vec4(1);
    weight = vec4(0.5);
}
