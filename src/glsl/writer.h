// What the parts of the GLSL writer share.
#ifndef UMBER_GLSL_WRITER_H
#define UMBER_GLSL_WRITER_H

#include "text/text.h"

typedef enum {
    GLSL_ALWAYS,
#define X(id, ...) GLSL_##id,
#include "glsl/features.def"
#undef X
    GLSL_FEATURE_COUNT
} GlslFeature;

// Functions that stand in for what GLSL, or this version of it, lacks.
typedef enum {
    GLSL_HELPER_ZERO,
    GLSL_HELPER_SELECT,
    GLSL_HELPER_BITCAST, // from `type` to `other`
    GLSL_HELPER_COUNT_ONE_BITS,
    GLSL_HELPER_FIRST_LEADING_BIT,
    GLSL_HELPER_FIRST_TRAILING_BIT,
    GLSL_HELPER_REVERSE_BITS,
    GLSL_HELPER_PACK_HALVES,
    GLSL_HELPER_UNPACK_HALVES,
} GlslHelperKind;

// How a texture is used. One that compares is a shadow sampler.
enum { GLSL_COMPARES = 1, GLSL_READS_TEXELS = 2 };

typedef struct {
    bool is_declared; // of a struct
    Type row;         // of an array: the struct around it, in versions with no arrays of arrays
} GlslTypeState;

typedef struct {
    Printer printer;
    uint32_t version;
    bool is_es;
    bool uses[GLSL_FEATURE_COUNT];
    bool calls_fma;
    bool synchronizes_storage; // it has a barrier for storage buffers or textures
    bool in_constant;          // no helper may be called
    uint8_t *sampler_uses;     // by global
    Text *block_names;         // by global
    Text *input_names, *output_names;
    ARRAY(GlslTypeState) types; // from FIXED_TYPE_COUNT
} GlslWriter;

static inline GlslWriter *glsl_writer(Printer *printer) {
    return (GlslWriter *)printer;
}

// ---- Versions (features.c) ---------------------------------------------------------------------

static inline bool glsl_version_is_es(uint32_t version) {
    return version < 330;
}
// Without an extension.
bool glsl_version_has(uint32_t version, GlslFeature feature);
// Notes the extension that the feature takes, or fails with the version that it needs.
void glsl_require(Printer *printer, GlslFeature feature, Span span);
// By operation: its name, "" if the writer has code for it, or NULL if it is expanded.
extern const char *const glsl_spellings[OP_COUNT];
// From `#version` to the default precisions.
void glsl_put_preamble(Printer *printer);

static inline bool glsl_has(Printer *printer, GlslFeature feature) {
    return glsl_version_has(glsl_writer(printer)->version, feature);
}

// ---- Names, types and constants (reserved.c, types.c) ------------------------------------------

bool glsl_is_reserved(Text name, bool is_member);
void glsl_put_type(Printer *printer, Type type);
// `float name[2]`.
void glsl_put_declarator(Printer *printer, Type type, Text name);
// A line for each member of a struct.
void glsl_put_members(Printer *printer, Type type);
// The struct that each element of `array` is wrapped in, or if none is, the element itself.
Type glsl_printed_element(Printer *printer, Type array);
// Prints what unwraps an element of `array`, if anything must.
void glsl_put_row_member(Printer *printer, Type array);
// Part of a constructor of `whole`, wrapped if it must be.
void glsl_put_part(Printer *printer, Type whole, Value part);
// Whether it is zeros that a helper gives, and so no constant expression.
bool glsl_is_large_zero(const Printer *printer, Value value);
void glsl_put_constant(Printer *printer, Value constant, Binding binding);
void glsl_declare_constant(Printer *printer, Value constant, Text name);

// ---- The interface (interface.c) ---------------------------------------------------------------

void glsl_name_interface(Printer *printer);
// The layout of the stage, its inputs and outputs, and the globals that the code has used.
void glsl_put_interface(Printer *printer);
// The statements that `main` starts with.
void glsl_put_prologue(Printer *printer);
void glsl_put_input(Printer *printer, uint32_t index);
void glsl_put_output(Printer *printer, uint32_t index, Value value);
// One of an array of textures or buffers.
void glsl_put_descriptor(Printer *printer, const Inst *index);

// ---- Operations (expression.c, textures.c, helpers.c) ------------------------------------------

bool glsl_is_precise_call(const Printer *printer, const Inst *inst);
uint32_t glsl_needs(Printer *printer, const Inst *inst);
void glsl_put_expression(Printer *printer, Value value, Binding binding);
void glsl_put_statement(Printer *printer, Value value);
// As another kind of scalar, in the same shape.
void glsl_put_as(Printer *printer, Scalar scalar, Value value);

void glsl_put_texture_type(Printer *printer, TextureInfo texture, bool compares, Span span);
uint32_t glsl_texture_needs(Printer *printer, const Inst *inst);
void glsl_put_texture_operation(Printer *printer, const Inst *inst);
// "image, coordinates" and perhaps ", sample", from the slots of a texture operation.
void glsl_put_texel(Printer *printer, const Value *slots);

// Statements that fill a variable with zeros in place. Drivers unroll the copy of an array.
void glsl_put_zeroing(Printer *printer, Value pointer);
// Declares it at its first use.
Text glsl_helper(Printer *printer, GlslHelperKind kind, Type type, Type other);

#endif
