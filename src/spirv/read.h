// The SPIR-V reader: Vulkan's modules of versions 1.0 to 1.6, to IR.
#ifndef UMBER_SPIRV_READ_H
#define UMBER_SPIRV_READ_H

#include "ir/ir.h"

typedef struct SpirvModule SpirvModule;

// Whether the bytes start with the magic number, in either byte order.
bool spirv_has_magic(UmberBytes source);

// Copies and indexes a module, and checks what holds for all its entry points: its framing, ids,
// capabilities and call graph. The result never changes.
const SpirvModule *spirv_parse(Context *context, UmberBytes source);

// Those of the stages that Umber has.
UmberEntryPoints spirv_entry_points(const SpirvModule *module);

// One entry point, by its index in spirv_entry_points, and all that it statically uses, with the
// overrides of `options` substituted. Types depend on those, so this is where instructions are
// checked. The module must outlive the shader.
Shader *spirv_select(Context *context, const SpirvModule *module, uint32_t entry_point,
                     const UmberEmitOptions *options);

#endif
