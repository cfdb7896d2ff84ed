// What Vulkan and OpenGL alike ask of a stage's inputs and outputs.
#ifndef UMBER_LOWER_VARYINGS_H
#define UMBER_LOWER_VARYINGS_H

#include "ir/ir.h"

// 16-bit values cross the interface in 32 bits, since many devices have no narrower ones.
static inline Type varying_wide_type(const Varying *varying) {
    switch (type_scalar(varying->type)) {
    case SCALAR_F16: return type_with_scalar(varying->type, SCALAR_F32);
    case SCALAR_I16: return type_with_scalar(varying->type, SCALAR_I32);
    case SCALAR_U16: return type_with_scalar(varying->type, SCALAR_U32);
    default: return varying->type;
    }
}

static inline bool varying_is_flat(const Varying *varying) {
    Scalar scalar = type_scalar(varying->type);
    return varying->io.interpolation == INTERPOLATE_FLAT || scalar_is_integer(scalar) ||
           scalar == SCALAR_F64;
}

// WebGPU's points are one pixel wide, but here their size is undefined unless the shader sets it.
static inline bool shader_lacks_point_size(const Shader *shader) {
    for (uint32_t i = 0; i < shader->outputs.count; i++) {
        if (shader->outputs.items[i].io.builtin == BUILTIN_POINT_SIZE) return false;
    }
    return shader->entry->stage == UMBER_VERTEX;
}

#endif
