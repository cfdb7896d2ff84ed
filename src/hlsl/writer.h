// What the HLSL writer's files share.
//
// A WGSL column is an HLSL row: mat2x3f is float2x3, indexing is the same, and `mul` swaps its
// operands.
#ifndef UMBER_HLSL_WRITER_H
#define UMBER_HLSL_WRITER_H

#include "lower/layout.h"
#include "text/text.h"

enum { FIRST_DXC_MODEL = 60 };
enum { HLSL_ROW_SIZE = 16 }; // of a constant buffer, in bytes

// 0 asks for the lowest that DXC has.
static inline bool hlsl_model_is_for_fxc(uint32_t model) {
    return model && model < FIRST_DXC_MODEL;
}

typedef enum {
    HELPER_ARRAY_TYPE,
    HELPER_BITCAST,
    HELPER_BUFFER_SIZE,
    HELPER_LOAD,
    HELPER_STORE,
    HELPER_TEXTURE_QUERY,
} HlslHelperKind;

typedef struct {
    Printer printer;
    bool is_for_fxc;
    bool uses_select, has_uniform_matrices;

    Buffer helper_text;

    bool *is_typed_buffer; // by global: declared with its type, not as words
    uint8_t *packings;     // by type from FIXED_TYPE_COUNT: see types.c
    uint32_t packing_count;

    Text input, output; // the entry point's two structs, as variables
    const Text *input_names, *output_names;
} HlslWriter;

static inline HlslWriter *hlsl_writer_of(Printer *printer) {
    return (HlslWriter *)printer;
}

// ---- write.c -----------------------------------------------------------------------------------

// Raises the shader model to `version` and adds `needs`, or fails if the options ask for less.
void hlsl_require(Printer *printer, uint32_t version, uint32_t needs, const char *feature);

// Names a helper that was not found. Print its function, all but the last brace, between
// printer_divert and hlsl_end_helper.
Text hlsl_add_helper(Printer *printer, Helper key, Text wanted);
void hlsl_end_helper(Printer *printer, const Diversion *diversion);

// ---- reserved.c --------------------------------------------------------------------------------

bool hlsl_name_is_reserved(Text name, bool is_member);

// ---- fxc_stores.c, fxc_races.c and dxc_copies.c ------------------------------------------------

// Rewrites the stores at run-time indices that FXC refuses. Needs pointer arguments to be whole
// variables.
void hlsl_rewrite_stores_for_fxc(Shader *shader);
void hlsl_hide_races_from_fxc(Shader *shader);
void hlsl_keep_copies_from_dxc(Shader *shader);

// ---- types.c -----------------------------------------------------------------------------------

void hlsl_require_scalar(Printer *printer, Scalar scalar); // of 16 or 64 bits
// An array is printed as the name of a typedef.
void hlsl_put_type(Printer *printer, Type type);
void hlsl_put_declarator(Printer *printer, Type type, Text name); // `float name[2]`
void hlsl_declare_struct(Printer *printer, Type type);
// Whether HLSL's packing of constant buffers, with padding in structs, can give it WGSL's layout.
// If so its structs get that padding, so ask before any is declared.
bool hlsl_pack_as_uniform(Printer *printer, Type type);
void hlsl_put_constant(Printer *printer, Value constant, Binding binding);
void hlsl_declare_constant(Printer *printer, Value constant, Text name);
// `{a, b}`, for an array or struct.
void hlsl_put_initializer(Printer *printer, Type type, const Value *parts);
// As put_value, but a constant array or struct is spelled out as such a list.
void hlsl_put_part(Printer *printer, Value part);
// As put_value, for where DXC would take a bare `1` for a 64-bit number.
void hlsl_put_typed(Printer *printer, Value value, Binding binding);

// ---- expression.c ------------------------------------------------------------------------------

bool hlsl_has_operation(const void *shader, Op op, Type operand); // a TargetHasOp
uint32_t hlsl_operation_needs(Printer *printer, const Inst *inst);
void hlsl_put_expression(Printer *printer, Value value, Binding binding);
// A signed value as an unsigned one, which makes the arithmetic on it wrap.
void hlsl_put_unsigned(Printer *printer, Value value, Binding binding);
// The intrinsic that takes the bits of a number of the same size as this scalar.
const char *hlsl_bitcast_name(Scalar scalar);

// ---- memory.c ----------------------------------------------------------------------------------

// Whether it points into a buffer that is declared as words.
bool hlsl_is_in_raw_buffer(Printer *printer, Value pointer);
void hlsl_put_raw_load(Printer *printer, Value pointer);
void hlsl_put_raw_store(Printer *printer, const Inst *store); // a statement
void hlsl_put_length(Printer *printer, const Inst *inst);
void hlsl_put_atomic(Printer *printer, Value value); // statements

// ---- texture.c ---------------------------------------------------------------------------------

void hlsl_put_texture_type(Printer *printer, const Global *global);
void hlsl_put_texture_operation(Printer *printer, const Inst *inst);

// ---- stage.c -----------------------------------------------------------------------------------

void hlsl_put_entry_point(Printer *printer, Text name);
uint32_t hlsl_stage_needs(Printer *printer, const Inst *inst);
void hlsl_put_stage_access(Printer *printer, const Inst *inst); // an INPUT or OUTPUT
void hlsl_put_stage_statement(Printer *printer, Value value);

#endif
