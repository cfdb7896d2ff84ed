// From a checked module to IR, with the checks of pipeline creation.
#ifndef UMBER_WGSL_SELECT_H
#define UMBER_WGSL_SELECT_H

#include "ir/ir.h"
#include "wgsl/tree.h"

// One entry point, by its index in `module->entry_points`, and all that it statically uses, with
// the overrides of `options` substituted. Fails the context on a pipeline-creation error, apart
// from the device's limits. The module must outlive the shader.
Shader *wgsl_select(Context *context, const WgslModule *module, uint32_t entry_point,
                    const UmberEmitOptions *options);

// Every function and variable. An override that `options` gives no value stays open.
Shader *wgsl_select_all(Context *context, const WgslModule *module,
                        const UmberEmitOptions *options);

#endif
