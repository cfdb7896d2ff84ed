// The HLSL writer, for FXC (shader models 5.0 and 5.1) and DXC (6.0 and later, as HLSL 2018 or
// 2021).
#ifndef UMBER_HLSL_WRITE_H
#define UMBER_HLSL_WRITE_H

#include "lower/lower.h"

extern const LowerTarget hlsl_target;

// Prints a lowered shader. Sets its version and needs, and its entry point's name to that in the
// code. Fails, naming the feature, on what the shader model cannot express.
Buffer hlsl_write(Shader *shader);

#endif
