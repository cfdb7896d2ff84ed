// HLSL's types and constants as text, and the packing of constant buffers.
#include "hlsl/writer.h"

#include "base/number.h"

#include <float.h>
#include <math.h>

enum { HLSL_WORD_SIZE = 4 };

// ---- Types -------------------------------------------------------------------------------------

void hlsl_require_scalar(Printer *printer, Scalar scalar) {
    if (scalar_bits(scalar) == 16)
        hlsl_require(printer, 62, UMBER_NEEDS_16_BIT_TYPES, "a 16-bit type");
    else if (scalar == SCALAR_F64)
        hlsl_require(printer, 50, UMBER_NEEDS_64_BIT_FLOATS, "a 64-bit float");
    else
        hlsl_require(printer, 60, UMBER_NEEDS_64_BIT_INTEGERS, "a 64-bit integer");
}

static void hlsl_put_numeric_type(Printer *printer, Type type) {
    static const char *const names[SCALAR_COUNT] = {"void",    "bool",      "int",     "uint",
                                                    "float",   "float16_t", "int16_t", "uint16_t",
                                                    "int64_t", "uint64_t",  "double"};
    Scalar scalar = type_scalar(type);
    if (scalar > SCALAR_F32) hlsl_require_scalar(printer, scalar);
    put(printer, names[scalar]);
    if (type_is_vector(type)) put_char(printer, (char)('0' + type_width(type)));
    if (type_is_matrix(type)) put_format(printer, "%ux%u", type_columns(type), type_rows(type));
}

static NEVER_INLINE Text hlsl_array_type_name(Printer *printer, Type type) {
    Helper key = {HELPER_ARRAY_TYPE, .type = type};
    Text name = printer_find_helper(printer, key);
    if (name.length) return name;
    name = hlsl_add_helper(printer, key, TEXT_LITERAL("Array"));
    Diversion diversion = printer_divert(printer);
    put(printer, "typedef ");
    hlsl_put_declarator(printer, type, name);
    put(printer, ";\n\n");
    printer_resume(printer, &diversion, &printer->declarations);
    return name;
}

void hlsl_put_type(Printer *printer, Type type) {
    switch (type_kind(printer->pool, type)) {
    case KIND_ARRAY: put_text(printer, hlsl_array_type_name(printer, type)); break;
    case KIND_STRUCT: put_text(printer, printer_struct(printer, type)->name); break;
    case KIND_ATOMIC: hlsl_put_numeric_type(printer, type_element(printer->pool, type)); break;
    default: hlsl_put_numeric_type(printer, type); break;
    }
}

void hlsl_put_declarator(Printer *printer, Type type, Text name) {
    Type inner = type;
    while (type_kind(printer->pool, inner) == KIND_ARRAY)
        inner = type_element(printer->pool, inner);
    hlsl_put_type(printer, inner);
    if (name.length) put_char(printer, ' ');
    put_text(printer, name);
    for (; type != inner; type = type_element(printer->pool, type))
        put_format(printer, "[%u]", type_info(printer->pool, type)->count);
}

// ---- Constant buffers --------------------------------------------------------------------------

// HlslWriter.packings.
enum { PACKING_IS_KNOWN = 1, PACKING_FITS = 2, PACKING_IS_PADDED = 4 };

// Where HLSL would start what follows: it fills the last row of a matrix or an array.
static uint32_t hlsl_packed_size(const Pool *pool, Type type) {
    const TypeInfo *info = type_info(pool, type);
    if (info->kind == KIND_STRUCT) return (uint32_t)align_up(info->size, HLSL_ROW_SIZE);
    if (info->kind != KIND_ARRAY && info->kind != KIND_MATRIX) return info->size;
    return (info->count - 1) * info->stride + hlsl_packed_size(pool, info->element);
}

// Where HLSL puts a member that follows `end`.
static uint32_t hlsl_packed_offset(const Pool *pool, Type type, uint32_t end) {
    bool shares_row = (type_is_scalar(type) || type_is_vector(type)) &&
                      end % HLSL_ROW_SIZE + type_info(pool, type)->size <= HLSL_ROW_SIZE;
    return shares_row ? end : (uint32_t)align_up(end, HLSL_ROW_SIZE);
}

static bool hlsl_packing_fits(HlslWriter *writer, Type type);

static bool hlsl_members_fit(HlslWriter *writer, const TypeInfo *info) {
    enum { WIDEST_GAP = 64 }; // more padding than this would not be worth reading
    const Pool *pool = writer->printer.pool;
    uint32_t end = 0;
    for (uint32_t i = 0; i < info->count; i++) {
        const Member *member = &info->members[i];
        if (member->offset < end || member->offset - end > WIDEST_GAP ||
            member->offset % HLSL_WORD_SIZE || !hlsl_packing_fits(writer, member->type) ||
            hlsl_packed_offset(pool, member->type, member->offset) != member->offset)
            return false;
        end = member->offset + hlsl_packed_size(pool, member->type);
    }
    return info->count > 0 && info->size <= end + WIDEST_GAP;
}

static bool hlsl_packing_fits(HlslWriter *writer, Type type) {
    const Pool *pool = writer->printer.pool;
    const TypeInfo *info = type_info(pool, type);
    if (info->holds & (HOLDS_16_BITS | HOLDS_64_BITS | HOLDS_RUNTIME_SIZE | HOLDS_BUFFER))
        return false;
    if (type < FIXED_TYPE_COUNT) return !type_is_matrix(type) || info->stride == HLSL_ROW_SIZE;
    uint8_t *packing = &writer->packings[type - FIXED_TYPE_COUNT];
    if (!*packing) {
        bool fits = info->kind == KIND_STRUCT
                        ? hlsl_members_fit(writer, info)
                        : hlsl_packing_fits(writer, info->element) &&
                              info->stride ==
                                  align_up(hlsl_packed_size(pool, info->element), HLSL_ROW_SIZE);
        *packing = PACKING_IS_KNOWN | (fits ? PACKING_FITS : 0);
    }
    return *packing & PACKING_FITS;
}

static void hlsl_pad_structs(HlslWriter *writer, Type type) {
    writer->has_uniform_matrices |= type_is_matrix(type);
    if (type < FIXED_TYPE_COUNT || writer->packings[type - FIXED_TYPE_COUNT] & PACKING_IS_PADDED)
        return;
    writer->packings[type - FIXED_TYPE_COUNT] |= PACKING_IS_PADDED;
    const TypeInfo *info = type_info(writer->printer.pool, type);
    for (uint32_t i = 0; i < (info->members ? info->count : 1); i++)
        hlsl_pad_structs(writer, type_part(writer->printer.pool, type, i));
}

bool hlsl_pack_as_uniform(Printer *printer, Type type) {
    HlslWriter *writer = hlsl_writer_of(printer);
    if (!writer->packings) {
        writer->packing_count = printer->pool->types.count;
        writer->packings = NEW(printer->shader->context, uint8_t, writer->packing_count + 1);
    }
    if (!hlsl_packing_fits(writer, type)) return false;
    hlsl_pad_structs(writer, type);
    return true;
}

// The words of padding before a member, or for the count of members, at the end. A padded struct
// fills its last row, which leaves no doubt about where the next thing starts.
static uint32_t hlsl_padding_before(Printer *printer, Type type, uint32_t index) {
    const HlslWriter *writer = hlsl_writer_of(printer);
    const TypeInfo *info = type_info(printer->pool, type);
    if (!info->members || type - FIXED_TYPE_COUNT >= writer->packing_count ||
        !(writer->packings[type - FIXED_TYPE_COUNT] & PACKING_IS_PADDED))
        return 0;
    uint32_t end = 0;
    if (index > 0)
        end = info->members[index - 1].offset +
              hlsl_packed_size(printer->pool, info->members[index - 1].type);
    if (index == info->count) return (hlsl_packed_size(printer->pool, type) - end) / HLSL_WORD_SIZE;
    const Member *member = &info->members[index];
    bool lands_by_itself = hlsl_packed_offset(printer->pool, member->type, end) == member->offset;
    return lands_by_itself ? 0 : (member->offset - end) / HLSL_WORD_SIZE;
}

void hlsl_declare_struct(Printer *printer, Type type) {
    StructNames names = *printer_struct(printer, type);
    TypeInfo info = *type_info(printer->pool, type);
    put_format(printer, "struct %t {\n", names.name);
    for (uint32_t i = 0, pads = 0; i <= info.count; i++) {
        uint32_t padding = hlsl_padding_before(printer, type, i);
        if (padding) put_format(printer, "\tuint");
        for (; padding; padding--)
            put_format(printer, " _%u%s", pads++, padding > 1 ? "," : "; // padding\n");
        if (i == info.count) break;
        put_indent(printer);
        hlsl_put_declarator(printer, info.members[i].type, names.members[i]);
        put(printer, ";\n");
    }
    put_format(printer, "\t};\n\n");
}

// ---- Constants ---------------------------------------------------------------------------------

// Infinities and NaN have no literal, and FXC flushes a subnormal one.
static bool hlsl_float_has_literal(Scalar scalar, uint64_t bits) {
    double value = scalar_to_double(scalar, bits);
    return isfinite(value) && (scalar != SCALAR_F32 || value == 0 || fabs(value) >= FLT_MIN);
}

static void hlsl_put_float_bits(Printer *printer, Scalar scalar, uint64_t bits) {
    put(printer, scalar == SCALAR_F16   ? "asfloat16(uint16_t("
                 : scalar == SCALAR_F32 ? "asfloat("
                                        : "asdouble(");
    put_hexadecimal(printer, (uint32_t)bits);
    if (scalar == SCALAR_F64) {
        put(printer, "u, ");
        put_hexadecimal(printer, bits >> 32);
    }
    put(printer, scalar == SCALAR_F16 ? "u))" : "u)");
}

static void hlsl_put_scalar(Printer *printer, Scalar scalar, uint64_t bits, Binding binding) {
    static const char *const suffixes[SCALAR_COUNT] = {"", "", "",   "u",   "f", "h",
                                                       "", "", "ll", "ull", "l"};
    if (scalar > SCALAR_F32) hlsl_require_scalar(printer, scalar);
    if (scalar_is_float(scalar) && !hlsl_float_has_literal(scalar, bits)) {
        hlsl_put_float_bits(printer, scalar, bits);
    } else if (scalar_is_signed(scalar) && bits == (uint64_t)1 << (scalar_bits(scalar) - 1)) {
        put_format(printer, "%T(", type_of_scalar(scalar)); // its magnitude is out of range
        put_hexadecimal(printer, bits);
        put(printer, scalar == SCALAR_I64 ? "ull)" : "u)");
    } else if (scalar == SCALAR_I16 || scalar == SCALAR_U16) {
        put_format(printer, "%T(", type_of_scalar(scalar));
        put_number(printer, scalar, bits);
        put_char(printer, ')');
    } else {
        bool grouped =
            number_is_negative(scalar, bits) && put_group(printer, BINDS_AS_PREFIX, binding);
        put_number(printer, scalar, bits);
        put(printer, suffixes[scalar]);
        put_group_end(printer, grouped);
    }
}

void hlsl_put_part(Printer *printer, Value part) {
    const Constant *info = value_is_constant(part) ? constant_info(printer->pool, part) : NULL;
    if (info && !info->is_zero && !type_is_numeric(info->type))
        hlsl_put_initializer(printer, info->type, info->parts);
    else
        put_value(printer, part, BINDS_ANYHOW);
}

void hlsl_put_initializer(Printer *printer, Type type, const Value *parts) {
    uint32_t count = type_info(printer->pool, type)->count;
    put_char(printer, '{');
    for (uint32_t i = 0; i < count; i++) {
        if (i > 0) put(printer, ", ");
        for (uint32_t padding = hlsl_padding_before(printer, type, i); padding; padding--)
            put(printer, "0u, ");
        hlsl_put_part(printer, parts[i]);
    }
    for (uint32_t padding = hlsl_padding_before(printer, type, count); padding; padding--)
        put(printer, ", 0u");
    put_char(printer, '}');
}

void hlsl_put_constant(Printer *printer, Value constant, Binding binding) {
    Constant info = *constant_info(printer->pool, constant);
    if (type_is_scalar(info.type)) {
        hlsl_put_scalar(printer, type_scalar(info.type), info.bits, binding);
    } else if (info.is_zero && !type_is_vector(info.type)) {
        bool grouped = put_group(printer, BINDS_AS_PREFIX, binding);
        put_char(printer, '(');
        hlsl_put_declarator(printer, info.type, (Text){0});
        put(printer, ")0");
        put_group_end(printer, grouped);
    } else if (type_is_numeric(info.type)) {
        hlsl_put_type(printer, info.type);
        for (uint32_t i = 0; i < type_info(printer->pool, info.type)->count; i++) {
            put(printer, i ? ", " : "(");
            hlsl_put_constant(printer, constant_part(printer->pool, constant, i), BINDS_ANYHOW);
        }
        put_char(printer, ')');
    } else {
        put_text(printer, printer_constant_name(printer, constant));
    }
}

void hlsl_declare_constant(Printer *printer, Value constant, Text name) {
    Constant info = *constant_info(printer->pool, constant);
    put(printer, "static const ");
    hlsl_put_declarator(printer, info.type, name);
    put(printer, " = ");
    hlsl_put_initializer(printer, info.type, info.parts);
    put(printer, ";\n\n");
}

void hlsl_put_typed(Printer *printer, Value value, Binding binding) {
    if (value_is_constant(value) && constant_type(printer->pool, value) == TYPE_I32)
        put_format(printer, "int(%v)", value);
    else
        put_value(printer, value, binding);
}
