// The limits that every Direct3D device has, for DXIL and HLSL alike. Each check fails with the
// cause.
#ifndef UMBER_LOWER_D3D_LIMITS_H
#define UMBER_LOWER_D3D_LIMITS_H

#include "ir/ir.h"

enum { D3D_LARGEST_UNIFORM_BUFFER = 65536, D3D_STAGE_REGISTERS = 32 };

// The lowered entry point's workgroup, subgroup size, inputs and outputs.
void d3d_check_stage(const Shader *shader);
// For a writer that has counted them more closely.
_Noreturn void d3d_fail_stage_registers(const Shader *shader, bool are_inputs);
// Of the variables that the code uses, with no padding.
void d3d_check_workgroup_storage(const Shader *shader, uint64_t bytes);
void d3d_check_uniform_buffer(const Shader *shader, const Global *buffer, uint32_t bytes);

#endif
