// Functions that stand in for what GLSL, or one version of it, lacks.
#include "glsl/writer.h"

// ---- Zeros -------------------------------------------------------------------------------------

// `place` holds the text of what is assigned to, which grows and shrinks with the recursion.
static void glsl_put_zeroing_of(Printer *printer, Buffer *place, Type type) {
    Value zero = constant_zero(printer->pool, type);
    size_t length = place->size;
    uint32_t count = type_info(printer->pool, type)->count;
    if (!glsl_is_large_zero(printer, zero)) {
        put_format(printer, "\t%t = %v;\n", (Text){place->data, (uint32_t)length}, zero);
    } else if (type_kind(printer->pool, type) == KIND_ARRAY) {
        Text index = names_claim_local(&printer->names, (Text){0});
        put_format(printer, "\tfor (int %t = 0; %t < %u; %t++) {\n", index, index, count, index);
        buffer_format(place, "[%.*s]", TEXT_ARGUMENTS(index));
        glsl_put_zeroing_of(printer, place, glsl_printed_element(printer, type));
        put_close(printer);
    } else {
        for (uint32_t i = 0; i < count; i++) {
            place->size = length;
            buffer_add_char(place, '.');
            buffer_add_text(place, printer_struct(printer, type)->members[i]);
            glsl_put_zeroing_of(printer, place, type_part(printer->pool, type, i));
        }
    }
}

void glsl_put_zeroing(Printer *printer, Value pointer) {
    Buffer place = {.context = printer->shader->context};
    Diversion diversion = printer_divert(printer);
    put_value(printer, pointer, BINDS_AS_POSTFIX);
    printer_resume(printer, &diversion, &place);
    glsl_put_zeroing_of(printer, &place,
                        type_element(printer->pool, printer_type(printer, pointer)));
}

static void glsl_define_zero(Printer *printer, Type type, Text name) {
    Text result = names_claim_local(&printer->names, (Text){0});
    Buffer place = {.context = printer->shader->context};
    buffer_add_text(&place, result);
    put_format(printer, "%T %t() {\n\t%T %t;\n", type, name, type, result);
    glsl_put_zeroing_of(printer, &place, type);
    put_format(printer, "\treturn %t;\n", result);
}

// ---- Selection ---------------------------------------------------------------------------------

static void glsl_define_select(Printer *printer, Type type, Text name) {
    put_format(printer, "%T %t(%T f, %T t, %T c) {\n\treturn %T(", type, name, type, type,
               type_with_scalar(type, SCALAR_BOOL), type);
    for (uint32_t i = 0; i < type_width(type); i++)
        put_format(printer, "%sc[%u] ? t[%u] : f[%u]", i ? ", " : "", i, i, i);
    put(printer, ");\n");
}

// ---- Bitcasts ----------------------------------------------------------------------------------

// The functions that take one unit of a scalar type to words, and back. A unit is two 16-bit
// components, or else one component.
static const struct {
    const char *to_words, *from_words;
} glsl_word_functions[SCALAR_COUNT] = {
    [SCALAR_I32] = {"uint", "int"},
    [SCALAR_U32] = {"uint", "uint"},
    [SCALAR_F32] = {"floatBitsToUint", "uintBitsToFloat"},
    [SCALAR_F16] = {"packFloat2x16", "unpackFloat2x16"},
    [SCALAR_I16] = {"packInt2x16", "unpackInt2x16"},
    [SCALAR_U16] = {"packUint2x16", "unpackUint2x16"},
    [SCALAR_I64] = {"unpackInt2x32", "packInt2x32"},
    [SCALAR_U64] = {"unpackUint2x32", "packUint2x32"},
    [SCALAR_F64] = {"unpackDouble2x32", "packDouble2x32"},
};

// Scalars of one size, of which one is a float.
static void glsl_put_same_size_bitcast(Printer *printer, Scalar from, Scalar to) {
    static const char *const names[SCALAR_COUNT] = {
        [SCALAR_F16] = "float16", [SCALAR_I16] = "int16", [SCALAR_U16] = "uint16",
        [SCALAR_F64] = "double",  [SCALAR_I64] = "int64", [SCALAR_U64] = "uint64"};
    put_format(printer, "\treturn %sBitsTo", names[from]);
    put_char(printer, (char)(names[to][0] - 'a' + 'A'));
    put_format(printer, "%s(v);\n", names[to] + 1);
}

static void glsl_define_bitcast(Printer *printer, Type source, Type result, Text name) {
    static const char *const pairs[] = {"xy", "zw"};
    Scalar from = type_scalar(source), to = type_scalar(result);
    uint32_t words = type_info(printer->pool, source)->size / 4;
    put_format(printer, "%T %t(%T v) {\n", result, name, source);
    if (scalar_bits(from) == scalar_bits(to)) {
        glsl_put_same_size_bitcast(printer, from, to);
        return;
    }
    put_format(printer, "\tuvec4 w = uvec4(");
    for (uint32_t i = 0; i < words; i += scalar_bits(from) == 64 ? 2 : 1) {
        put_format(printer, "%s%s(v", i ? ", " : "", glsl_word_functions[from].to_words);
        if (scalar_bits(from) == 16)
            put_format(printer, ".%s", pairs[i]);
        else if (type_is_vector(source))
            put_format(printer, "[%u]", i * 32 / scalar_bits(from));
        put_char(printer, ')');
    }
    for (uint32_t i = words; i < 4; i++)
        put(printer, ", 0u");
    put_format(printer, ");\n\treturn %T(", result);
    for (uint32_t i = 0; i < words; i += scalar_bits(to) == 64 ? 2 : 1) {
        put_format(printer, "%s%s(", i ? ", " : "", glsl_word_functions[to].from_words);
        if (scalar_bits(to) == 64)
            put_format(printer, to == SCALAR_I64 ? "ivec2(w.%s))" : "w.%s)", pairs[i / 2]);
        else
            put_format(printer, to == SCALAR_I16 ? "int(w[%u]))" : "w[%u])", i);
    }
    put(printer, ");\n");
}

// ---- Bits --------------------------------------------------------------------------------------

// Each of these leaves its result in `n`, the unsigned copy of the argument.
static const char glsl_count_bits[] =
    "\tn -= (n >> 1) & 0x55555555u;\n"
    "\tn = (n & 0x33333333u) + ((n >> 2) & 0x33333333u);\n"
    "\tn = (((n + (n >> 4)) & 0x0F0F0F0Fu) * 0x01010101u) >> 24;\n";
static const char glsl_smear_bits[] = "\tfor (int i = 1; i < 32; i *= 2) n |= n >> i;\n";
static const char glsl_reverse_bits[] =
    "\tn = ((n >> 1) & 0x55555555u) | ((n & 0x55555555u) << 1);\n"
    "\tn = ((n >> 2) & 0x33333333u) | ((n & 0x33333333u) << 2);\n"
    "\tn = ((n >> 4) & 0x0F0F0F0Fu) | ((n & 0x0F0F0F0Fu) << 4);\n"
    "\tn = ((n >> 8) & 0x00FF00FFu) | ((n & 0x00FF00FFu) << 8);\n"
    "\tn = (n >> 16) | (n << 16);\n";

static void glsl_define_bit_function(Printer *printer, GlslHelperKind kind, Type type, Text name) {
    bool is_leading = kind == GLSL_HELPER_FIRST_LEADING_BIT;
    bool is_trailing = kind == GLSL_HELPER_FIRST_TRAILING_BIT;
    Type bits = type_with_scalar(type, SCALAR_U32);
    put_format(printer, "%T %t(%T v) {\n", type, name, type);
    if (glsl_has(printer, GLSL_BIT_FUNCTIONS)) {
        put_format(printer, "\t%T n = %s(v);\n", type_with_scalar(type, SCALAR_I32),
                   is_leading    ? "findMSB"
                   : is_trailing ? "findLSB"
                                 : "bitCount");
    } else {
        bool drops_sign = is_leading && type != bits;
        put_format(printer, "\t%T n = %T(%s);\n", bits, bits,
                   is_trailing  ? "~v"
                   : drops_sign ? "v ^ (v >> 31)"
                                : "v");
        if (is_trailing) put_format(printer, "\tn &= ~n - 1u;\n");
        if (is_leading) put_format(printer, glsl_smear_bits);
        put_format(printer, kind == GLSL_HELPER_REVERSE_BITS ? glsl_reverse_bits : glsl_count_bits);
        if (is_leading) put_format(printer, "\tn -= 1u;\n");
        if (is_trailing) put_format(printer, "\tn |= 0u - (n >> 5);\n");
    }
    put_format(printer, "\treturn %T(n);\n", type);
}

// ---- Halves ------------------------------------------------------------------------------------

// Scaling puts the half's last bit in the units, where rounding finds the nearest.
static const char glsl_pack_halves[] =
    "uint %t(vec2 v) {\n"
    "\tuvec2 bits = floatBitsToUint(v);\n"
    "\tuvec2 exponent = clamp((bits >> 23) & 0xFFu, 113u, 143u);\n"
    "\tvec2 units = min(abs(v), 65536.0) * uintBitsToFloat((264u - exponent) << 23);\n"
    "\tuvec2 h = (((exponent - 113u) << 10) + uvec2(roundEven(units))) | ((bits >> 16) & "
    "0x8000u);\n"
    "\treturn h.x | (h.y << 16);\n";

static const char glsl_unpack_halves[] =
    "vec2 %t(uint v) {\n"
    "\tuvec2 h = uvec2(v, v >> 16), rest = h & 0x7FFFu;\n"
    "\tuvec2 bias = (uvec2(greaterThan(rest, uvec2(0x7BFFu))) + 1u) * 0x38000000u;\n"
    "\tvec2 normal = uintBitsToFloat((rest << 13) + bias);\n"
    "\tvec2 size = mix(normal, vec2(rest) / 16777216.0, lessThan(rest, uvec2(0x400u)));\n"
    "\treturn uintBitsToFloat(floatBitsToUint(size) | ((h & 0x8000u) << 16));\n";

// ---- Declaring ---------------------------------------------------------------------------------

static NEVER_INLINE void glsl_define_helper(Printer *printer, Helper helper) {
    Diversion diversion = printer_divert(printer);
    switch (helper.kind) {
    case GLSL_HELPER_ZERO: glsl_define_zero(printer, helper.type, helper.name); break;
    case GLSL_HELPER_SELECT: glsl_define_select(printer, helper.type, helper.name); break;
    case GLSL_HELPER_BITCAST:
        glsl_define_bitcast(printer, helper.type, helper.subject, helper.name);
        break;
    case GLSL_HELPER_PACK_HALVES: put_format(printer, glsl_pack_halves, helper.name); break;
    case GLSL_HELPER_UNPACK_HALVES: put_format(printer, glsl_unpack_halves, helper.name); break;
    default: glsl_define_bit_function(printer, helper.kind, helper.type, helper.name);
    }
    put_format(printer, "\t}\n\n");
    printer_resume(printer, &diversion, &printer->declarations);
}

Text glsl_helper(Printer *printer, GlslHelperKind kind, Type type, Type other) {
    static const char *const names[] = {
        [GLSL_HELPER_ZERO] = "zeros",
        [GLSL_HELPER_SELECT] = "select",
        [GLSL_HELPER_BITCAST] = "bitcast",
        [GLSL_HELPER_COUNT_ONE_BITS] = "countOneBits",
        [GLSL_HELPER_FIRST_LEADING_BIT] = "firstLeadingBit",
        [GLSL_HELPER_FIRST_TRAILING_BIT] = "firstTrailingBit",
        [GLSL_HELPER_REVERSE_BITS] = "reverseBits",
        [GLSL_HELPER_PACK_HALVES] = "pack2x16float",
        [GLSL_HELPER_UNPACK_HALVES] = "unpack2x16float",
    };
    Helper helper = {kind, type, .subject = other};
    helper.name = printer_find_helper(printer, helper);
    if (helper.name.length) return helper.name;
    helper.name = names_claim(&printer->names, text_from(names[kind]));
    printer_add_helper(printer, helper);
    glsl_define_helper(printer, helper);
    return helper.name;
}
