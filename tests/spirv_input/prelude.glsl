// Comes before each .comp program here. Each of 64 invocations reads its own inputs and appends
// to its own results: `put` for what must match exactly, `near` for floats.
#version 460
#extension GL_EXT_scalar_block_layout : enable
#extension GL_EXT_nonuniform_qualifier : enable
#extension GL_EXT_samplerless_texture_functions : enable
#extension GL_EXT_control_flow_attributes : enable
#extension GL_EXT_shader_explicit_arithmetic_types : enable
#extension GL_EXT_shader_atomic_float : enable
#extension GL_EXT_shader_atomic_int64 : enable
#extension GL_EXT_integer_dot_product : enable
#extension GL_EXT_null_initializer : enable
#extension GL_KHR_memory_scope_semantics : enable
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_KHR_shader_subgroup_ballot : enable
#extension GL_KHR_shader_subgroup_clustered : enable
#extension GL_KHR_shader_subgroup_quad : enable
#extension GL_KHR_shader_subgroup_rotate : enable
#extension GL_KHR_shader_subgroup_shuffle : enable
#extension GL_KHR_shader_subgroup_shuffle_relative : enable
#extension GL_KHR_shader_subgroup_vote : enable

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Words { uint words[]; };  // random bits
layout(binding = 1) readonly buffer Reals { float reals[]; }; // random, from -4 to 4
layout(binding = 2) writeonly buffer Exact { uint exact[]; };
layout(binding = 3) writeonly buffer Inexact { float inexact[]; };

#define ME gl_LocalInvocationIndex
uint exact_count = 0, inexact_count = 0;

uint word(uint n) { return words[ME * 16 + n]; }
float real(uint n) { return reals[ME * 16 + n]; }
vec4 real4(uint n) { return vec4(real(n), real(n + 1), real(n + 2), real(n + 3)); }

void put(uint value) { exact[ME * 256 + exact_count++] = value; }
void put(int value) { put(uint(value)); }
void put(bool value) { put(uint(value)); }
void put(uvec4 value) { put(value.x); put(value.y); put(value.z); put(value.w); }
void near(float value) { inexact[ME * 256 + inexact_count++] = value; }
void near(vec2 value) { near(value.x); near(value.y); }
void near(vec3 value) { near(value.xy); near(value.z); }
void near(vec4 value) { near(value.xy); near(value.zw); }
