// The SPIR-V target, for Vulkan.
#ifndef UMBER_SPIRV_WRITE_H
#define UMBER_SPIRV_WRITE_H

#include "lower/lower.h"

extern const LowerTarget spirv_target;

// Writes the entry point of a shader that was lowered for `spirv_target`.
Buffer spirv_write(Shader *shader);

#endif
