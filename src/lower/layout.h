// Keeps the layout of buffers on targets that declare them by their types.
// Needs: lower_shader has run, so every pointer into a buffer leads back to its global.
#ifndef UMBER_LOWER_LAYOUT_H
#define UMBER_LOWER_LAYOUT_H

#include "ir/ir.h"

typedef enum {
    // SPIR-V: offsets and strides are stated, and need std140's or std430's alignments. Types in
    // buffers differ from those of values, so no struct or array is loaded or stored whole.
    LAYOUTS_STATED,
    // GLSL: they follow from std140 or std430. A buffer's outermost struct is a block, which is
    // not loaded or stored whole. Immediates are always an array of u32.
    LAYOUTS_IMPLIED,
} Layouts;

// Leaves: each buffer has a layout that the target can declare, or else is an array of words
// (vec4u in a uniform buffer, else u32). No store covers padding, and there are no views.
void lower_layouts(Shader *shader, Layouts layouts);

// Only turns each `buffer` in these address spaces, a bit for each, into an array of words.
void lower_buffers_to_words(Shader *shader, uint32_t spaces);

// Turns every composite in workgroup memory into an array of words, for drivers that need it.
void lower_workgroup_to_words(Shader *shader);

// Redeclares the chosen globals, by index, as words.
void lower_split_to_words(Shader *shader, const bool *chosen);
// Its second half, for globals whose loads and stores are of scalars and vectors already.
void lower_to_words(Shader *shader, const bool *chosen);

// The pointer that a variable is, or that each descriptor of an array of buffers is.
static inline Type global_pointer_type(const Pool *pool, const Global *global) {
    return type_kind(pool, global->type) == KIND_ARRAY ? type_element(pool, global->type)
                                                       : global->type;
}
static inline Type global_contents(const Pool *pool, const Global *global) {
    return type_element(pool, global_pointer_type(pool, global));
}

#endif
