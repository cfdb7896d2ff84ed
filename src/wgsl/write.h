// The WGSL writer.
#ifndef UMBER_WGSL_WRITE_H
#define UMBER_WGSL_WRITE_H

#include "ir/ir.h"

// Prints all of a shader that has not been through lower_shader, adding no guards. Follows the
// options `minify` and `strip_names`. Fails on what SPIR-V can say and WGSL cannot.
Buffer wgsl_write(Shader *shader);

#endif
