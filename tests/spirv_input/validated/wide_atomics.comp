// DXIL: atomicBinOp.i64
#version 460
#extension GL_EXT_shader_atomic_int64 : enable
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : enable
layout(binding = 0) buffer Data {
    uint64_t most;
    int64_t sum;
};
shared int64_t own;
void main() {
    atomicMax(most, 1ul << 40);
    atomicAdd(sum, atomicExchange(own, 3l));
}
