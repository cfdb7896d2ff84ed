// Prints GLSL's types and constants.
#include "base/number.h"
#include "glsl/writer.h"

#include <math.h>

// Zeros with more scalars than a matrix are made by a loop. GLSL has no short way to write them.
enum { GLSL_SPELLED_ZEROS = 16 };

static const struct {
    const char *name, *prefix, *suffix; // of the scalar, of a vector or matrix, and of a literal
    GlslFeature feature;
} glsl_scalars[SCALAR_COUNT] = {
    [SCALAR_BOOL] = {"bool", "b", "", GLSL_ALWAYS},
    [SCALAR_I32] = {"int", "i", "", GLSL_ALWAYS},
    [SCALAR_U32] = {"uint", "u", "u", GLSL_ALWAYS},
    [SCALAR_F32] = {"float", "", "", GLSL_ALWAYS},
    [SCALAR_F16] = {"float16_t", "f16", "hf", GLSL_F16},
    [SCALAR_I16] = {"int16_t", "i16", "s", GLSL_I16},
    [SCALAR_U16] = {"uint16_t", "u16", "us", GLSL_I16},
    [SCALAR_I64] = {"int64_t", "i64", "l", GLSL_I64},
    [SCALAR_U64] = {"uint64_t", "u64", "ul", GLSL_I64},
    [SCALAR_F64] = {"double", "d", "lf", GLSL_F64},
};

static void glsl_require_scalar(Printer *printer, Scalar scalar) {
    if (glsl_scalars[scalar].feature) glsl_require(printer, glsl_scalars[scalar].feature, NO_SPAN);
}

// Lasts until the next call.
static GlslTypeState *glsl_type_state(Printer *printer, Type type) {
    GlslWriter *writer = glsl_writer(printer);
    while (writer->types.count <= type - FIXED_TYPE_COUNT)
        ARRAY_PUSH(printer->shader->context, writer->types, (GlslTypeState){0});
    return &writer->types.items[type - FIXED_TYPE_COUNT];
}

// ---- Arrays of arrays --------------------------------------------------------------------------

// The struct that each element of `array` is wrapped in, or 0 if none is.
static Type glsl_row_type(Printer *printer, Type array) {
    Type element = type_element(printer->pool, array);
    if (element < FIXED_TYPE_COUNT || type_kind(printer->pool, element) != KIND_ARRAY ||
        glsl_has(printer, GLSL_ARRAYS_OF_ARRAYS))
        return 0;
    if (!glsl_type_state(printer, element)->row) {
        Member *items = NEW(printer->shader->context, Member, 1);
        *items = (Member){.name = TEXT_LITERAL("items"), .type = element};
        Type row = type_struct(printer->pool, TEXT_LITERAL("Row"), items, 1);
        glsl_type_state(printer, element)->row = row;
    }
    return glsl_type_state(printer, element)->row;
}

void glsl_put_row_member(Printer *printer, Type array) {
    Type row = glsl_row_type(printer, array);
    if (row) put_format(printer, ".%t", printer_struct(printer, row)->members[0]);
}

void glsl_put_part(Printer *printer, Type whole, Value part) {
    Type row = glsl_row_type(printer, whole);
    if (row)
        put_format(printer, "%T(%v)", row, part);
    else
        put_value(printer, part, BINDS_ANYHOW);
}

// ---- Types -------------------------------------------------------------------------------------

static void glsl_put_numeric_type(Printer *printer, Type type) {
    Scalar scalar = type_scalar(type);
    glsl_require_scalar(printer, scalar);
    if (type_is_scalar(type)) {
        put(printer, glsl_scalars[scalar].name);
        return;
    }
    put(printer, glsl_scalars[scalar].prefix);
    put(printer, type_is_vector(type) ? "vec" : "mat");
    put_char(printer, (char)('0' + fixed_types[type].count));
    if (type_is_matrix(type) && type_rows(type) != type_columns(type))
        put_format(printer, "x%u", type_rows(type));
}

void glsl_put_members(Printer *printer, Type type) {
    const Text *names = printer_struct(printer, type)->members;
    for (uint32_t i = 0; i < type_info(printer->pool, type)->count; i++) {
        put_indent(printer);
        glsl_put_declarator(printer, type_part(printer->pool, type, i), names[i]);
        put(printer, ";\n");
    }
}

static NEVER_INLINE void glsl_declare_struct(Printer *printer, Type type, Text name) {
    glsl_type_state(printer, type)->is_declared = true;
    Diversion diversion = printer_divert(printer);
    put_format(printer, "struct %t {\n", name);
    glsl_put_members(printer, type);
    put_format(printer, "\t};\n\n");
    printer_resume(printer, &diversion, &printer->declarations);
}

Type glsl_printed_element(Printer *printer, Type array) {
    Type row = glsl_row_type(printer, array);
    return row ? row : type_element(printer->pool, array);
}

static void glsl_put_innermost_type(Printer *printer, Type type) {
    while (type_kind(printer->pool, type) == KIND_ARRAY)
        type = glsl_printed_element(printer, type);
    if (type_kind(printer->pool, type) == KIND_ATOMIC) {
        type = type_element(printer->pool, type);
        if (type_info(printer->pool, type)->size == 8)
            glsl_require(printer, GLSL_WIDE_ATOMICS, NO_SPAN);
    }
    if (type == TYPE_VOID) {
        put(printer, "void");
    } else if (type_is_numeric(type)) {
        glsl_put_numeric_type(printer, type);
    } else {
        Text name = printer_struct(printer, type)->name;
        if (!glsl_type_state(printer, type)->is_declared) glsl_declare_struct(printer, type, name);
        put_text(printer, name);
    }
}

static void glsl_put_lengths(Printer *printer, Type type) {
    for (; type_kind(printer->pool, type) == KIND_ARRAY;
         type = glsl_printed_element(printer, type)) {
        uint32_t count = type_info(printer->pool, type)->count;
        put_format(printer, count ? "[%u]" : "[]", count);
    }
}

void glsl_put_type(Printer *printer, Type type) {
    if (type_is_numeric(type)) {
        glsl_put_numeric_type(printer, type);
        return;
    }
    glsl_put_innermost_type(printer, type);
    glsl_put_lengths(printer, type);
}

void glsl_put_declarator(Printer *printer, Type type, Text name) {
    glsl_put_innermost_type(printer, type);
    put_char(printer, ' ');
    put_text(printer, name);
    glsl_put_lengths(printer, type);
}

// ---- Constants ---------------------------------------------------------------------------------

// A literal cannot be infinite or NaN, and compilers flush those that are subnormal.
static bool glsl_has_literal(Scalar scalar, uint64_t bits) {
    double value = scalar_to_double(scalar, bits);
    int kind = scalar == SCALAR_F32 ? fpclassify((float)value) : fpclassify(value);
    return kind == FP_NORMAL || kind == FP_ZERO;
}

static void glsl_put_float_bits(Printer *printer, Scalar scalar, uint64_t bits) {
    put(printer, scalar == SCALAR_F32   ? "uintBitsToFloat("
                 : scalar == SCALAR_F16 ? "unpackFloat2x16("
                                        : "packDouble2x32(uvec2(");
    put_hexadecimal(printer, (uint32_t)bits);
    if (scalar == SCALAR_F64) {
        put(printer, "u, ");
        put_hexadecimal(printer, bits >> 32);
    }
    put(printer, scalar == SCALAR_F32 ? "u)" : scalar == SCALAR_F16 ? "u).x" : "u))");
}

static void glsl_put_scalar(Printer *printer, Scalar scalar, uint64_t bits, Binding binding) {
    glsl_require_scalar(printer, scalar);
    if (scalar_is_float(scalar) && !glsl_has_literal(scalar, bits)) {
        glsl_put_float_bits(printer, scalar, bits);
        return;
    }
    // The least integer's magnitude is no integer.
    bool is_least = scalar_is_signed(scalar) && bits == (uint64_t)1 << (scalar_bits(scalar) - 1);
    Binding own = is_least ? BINDS_AS_SUM : BINDS_AS_PREFIX;
    bool grouped = number_is_negative(scalar, bits) && put_group(printer, own, binding);
    if (scalar == SCALAR_F16) // glslang truncates to a half, so the digits must be an f32's
        put_number(printer, SCALAR_F32, bits_of_f32((float)scalar_to_double(scalar, bits)));
    else
        put_number(printer, scalar, bits + is_least);
    put(printer, glsl_scalars[scalar].suffix);
    if (is_least) put_format(printer, " - 1%s", glsl_scalars[scalar].suffix);
    put_group_end(printer, grouped);
}

static void glsl_put_composite(Printer *printer, Value constant) {
    Type type = constant_type(printer->pool, constant);
    Value scalar = printer_splat_scalar(printer, constant);
    if (type_is_matrix(type) && constant_is_zero(printer->pool, constant))
        scalar = constant_zero(printer->pool, type_of_scalar(type_scalar(type)));
    glsl_put_type(printer, type);
    put_char(printer, '(');
    if (scalar) put_value(printer, scalar, BINDS_ANYHOW);
    for (uint32_t i = 0; !scalar && i < type_info(printer->pool, type)->count; i++) {
        if (i > 0) put(printer, ", ");
        glsl_put_part(printer, type, constant_part(printer->pool, constant, i));
    }
    put_char(printer, ')');
}

bool glsl_is_large_zero(const Printer *printer, Value value) {
    if (!constant_is_zero(printer->pool, value)) return false;
    return type_info(printer->pool, constant_type(printer->pool, value))->scalar_count >
           GLSL_SPELLED_ZEROS;
}

void glsl_put_constant(Printer *printer, Value constant, Binding binding) {
    Type type = constant_type(printer->pool, constant);
    bool is_spelled = type_is_numeric(type) || glsl_writer(printer)->in_constant;
    if (type_is_scalar(type))
        glsl_put_scalar(printer, type_scalar(type), constant_bits(printer->pool, constant),
                        binding);
    else if (type_kind(printer->pool, type) == KIND_ATOMIC)
        put_value(printer, constant_zero(printer->pool, type_element(printer->pool, type)),
                  binding);
    else if (!is_spelled && glsl_is_large_zero(printer, constant))
        put_format(printer, "%t()", glsl_helper(printer, GLSL_HELPER_ZERO, type, 0));
    else if (!is_spelled && !constant_is_zero(printer->pool, constant))
        put_text(printer, printer_constant_name(printer, constant));
    else
        glsl_put_composite(printer, constant);
}

void glsl_declare_constant(Printer *printer, Value constant, Text name) {
    put(printer, "const ");
    glsl_put_declarator(printer, constant_type(printer->pool, constant), name);
    put(printer, " = ");
    glsl_writer(printer)->in_constant = true;
    glsl_put_composite(printer, constant);
    glsl_writer(printer)->in_constant = false;
    put(printer, ";\n\n");
}
