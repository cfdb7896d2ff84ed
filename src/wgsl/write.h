// The WGSL writer.
#ifndef UMBER_WGSL_WRITE_H
#define UMBER_WGSL_WRITE_H

#include "ir/ir.h"

// Prints all of a shader that has not been through lower_shader, adding no guards. Follows the
// options `minify` and `strip_names`.
Buffer wgsl_write(Shader *shader);
// Likewise for a shader from SPIR-V. Fails, naming the feature, on what WGSL cannot say.
Buffer wgsl_write_foreign(Shader *shader);

#endif
