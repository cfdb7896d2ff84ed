// DXIL: globallycoherent|i1 true, i1 false, i1 false
#version 460
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : enable
layout(binding = 0) devicecoherent buffer Data {
    uint data[];
};
void main() {
    data[0] = data[1];
    memoryBarrierBuffer();
}
