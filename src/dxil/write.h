// The DXIL writer: one lowered, inlined entry point to a signed container.
#ifndef UMBER_DXIL_WRITE_H
#define UMBER_DXIL_WRITE_H

#include "lower/lower.h"

extern const LowerTarget dxil_target;

// Writes `shader->entry`, and sets the shader's version, needs and `in_code` marks.
Buffer dxil_write(Shader *shader);

#endif
