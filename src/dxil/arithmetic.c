// The IR's scalar operations as DXIL's. Floats get no algebra, so results keep their bits.
#include "dxil/code.h"

#include "base/number.h"
#include "ir/fold.h"

#include <math.h>

typedef struct {
    uint8_t kind;     // DX_BINARY, DX_COMPARE or DX_CALL; DX_ALIAS for OWN, DX_NOTHING for 0
    uint8_t codes[3]; // for floats, signed integers, and unsigned integers or bools
} DxSpelling;

static const DxSpelling dx_spellings[OP_COUNT] = {
#define BINARY(floats, signeds, unsigneds)                                                         \
    DX_BINARY, {                                                                                   \
        DX_##floats, DX_##signeds, DX_##unsigneds                                                  \
    }
#define COMPARE(floats, signeds, unsigneds)                                                        \
    DX_COMPARE, {                                                                                  \
        DX_##floats, DX_##signeds, DX_##unsigneds                                                  \
    }
#define DX(floats, signeds, unsigneds)                                                             \
    DX_CALL, {                                                                                     \
        DX_##floats, DX_##signeds, DX_##unsigneds                                                  \
    }
#define OWN                                                                                        \
    DX_ALIAS, {                                                                                    \
        0                                                                                          \
    }
#define X(id, wgsl, operands, traits, hlsl, glsl, spirv, dxil) [OP_##id] = {dxil},
#include "ir/ops.def"
#undef X
#undef OWN
#undef DX
#undef COMPARE
#undef BINARY
};

static uint32_t dx_spelling_code(Op op, Scalar operand) {
    const uint8_t *codes = dx_spellings[op].codes;
    if (scalar_is_float(operand)) return codes[0];
    return scalar_is_signed(operand) ? codes[1] : codes[2];
}

bool dx_has_operation(Op op, Scalar operand) {
    if (dx_spellings[op].kind == DX_BINARY) return dx_spelling_code(op, operand) != DX_NONE;
    if (dx_spellings[op].kind == DX_CALL) return dx_spelling_code(op, operand) != DX_None;
    return dx_spellings[op].kind != DX_NOTHING;
}

static uint64_t all_ones(DxType type) {
    return UINT64_MAX >> (64 - dx_type_bits(type));
}

static DxValue dx_cast(DxCode *code, DxCast cast, DxType type, DxValue value) {
    const DxNode *source = dx_node(code, value);
    if (source->type == type) return value;
    if (source->kind == DX_CONSTANT && (cast == DX_BITCAST || cast == DX_TRUNC || cast == DX_ZEXT))
        return dx_constant(code, type, dx_constant_bits(code, value) & all_ones(type));
    if (cast == DX_BITCAST && source->kind == DX_CAST && source->code == DX_BITCAST)
        return source->a;
    DxNode node = {.kind = DX_CAST, .code = cast, .type = type, .a = value};
    if (cast >= DX_FPTOUI && cast <= DX_SITOFP && (type == DX_F64 || source->type == DX_F64))
        node.feature = DX_FEATURE_DOUBLE_EXTENSIONS;
    return dx_pure(code, node);
}

DxValue dx_negated(const DxCode *code, DxValue value) {
    const DxNode *node = dx_node(code, value);
    bool is_not = node->kind == DX_BINARY && node->code == DX_XOR && node->type == DX_I1 &&
                  dx_is_constant(code, node->b);
    return is_not ? node->a : 0;
}

// `a` and a constant. Gives 0 if there is nothing simpler.
static DxValue simplify_with_constant(DxCode *code, DxBinary binary, DxValue a, DxValue b) {
    DxNode left = *dx_node(code, a);
    uint64_t number = dx_constant_bits(code, b), ones = all_ones(left.type);
    if (number == 0) {
        // The validator rejects a division by the constant zero; these are WGSL's results.
        bool gives_zero =
            binary == DX_MUL || binary == DX_AND || binary == DX_UREM || binary == DX_SREM;
        return gives_zero ? b : a;
    }
    if (number == ones && (binary == DX_AND || binary == DX_OR)) return binary == DX_AND ? a : b;

    DxNode node = {.kind = DX_BINARY, .code = binary, .type = left.type, .a = a};
    bool is_power_of_two = (number & (number - 1)) == 0;
    if (number == 1 && (binary == DX_MUL || binary == DX_UDIV || binary == DX_SDIV)) return a;
    if (is_power_of_two && (binary == DX_MUL || binary == DX_UDIV)) {
        node.code = binary == DX_MUL ? DX_SHL : DX_LSHR;
        number = bit_length(number) - 1;
    } else if (is_power_of_two && binary == DX_UREM) {
        node.code = DX_AND;
        number--;
    } else if (binary == DX_SUB) {
        node.code = DX_ADD;
        number = (0 - number) & ones;
    }
    if (left.kind == DX_BINARY && left.code == node.code && dx_is_constant(code, left.b)) {
        uint64_t inner = dx_constant_bits(code, left.b);
        bool shifts = node.code == DX_SHL || node.code == DX_LSHR;
        if (node.code == DX_ADD || (shifts && inner + number < dx_type_bits(left.type))) {
            node.a = left.a;
            number = (inner + number) & ones;
        } else if (node.code == DX_XOR || node.code == DX_AND) {
            node.a = left.a;
            number = node.code == DX_XOR ? inner ^ number : inner & number;
        }
    }
    node.b = dx_constant(code, left.type, number);
    if (number == 0) return node.code == DX_AND ? node.b : node.a;
    return dx_pure(code, node);
}

static bool is_sum_with(const DxCode *code, DxValue sum, DxValue term) {
    const DxNode *node = dx_node(code, sum);
    return node->kind == DX_BINARY && (node->code == DX_ADD || node->code == DX_SUB) &&
           (node->a == term || node->b == term) && !dx_is_constant(code, term);
}

// Whether it is a subtraction that dx_emit_binary has already written as `a + b * -1`.
static bool is_residue(const DxCode *code, DxValue value) {
    const DxNode *sum = dx_node(code, value);
    if (sum->kind != DX_BINARY || sum->code != DX_ADD) return false;
    const DxNode *term = dx_node(code, sum->b);
    return term->kind == DX_BINARY && term->code == DX_MUL && dx_is_constant(code, term->b) &&
           dx_constant_bits(code, term->b) == bits_of_f32(-1);
}

// Whether `a - b` is a step of an error-free transform, such as two-sum: algebra would cancel a
// term of it, or it goes on from such a step.
static bool recovers_rounding_error(const DxCode *code, DxValue a, DxValue b) {
    return is_sum_with(code, a, b) || is_sum_with(code, b, a) || is_residue(code, a) ||
           is_residue(code, b);
}

static DxValue dx_emit_binary(DxCode *code, DxBinary binary, DxValue a, DxValue b) {
    DxNode node = {.kind = DX_BINARY, .code = binary, .type = dx_type_of(code, a), .a = a, .b = b};
    // vkd3d 2.1 subtracts by way of a negation that it does not mark as precise, and NVIDIA's
    // Vulkan driver then cancels the terms. Multiplying by -1 gives the same bits, and is marked.
    if (binary == DX_SUB && node.type == DX_F32 && !code->is_fast &&
        recovers_rounding_error(code, a, b)) {
        node.code = DX_ADD;
        node.b = dx_emit_binary(code, DX_MUL, b, dx_constant(code, DX_F32, bits_of_f32(-1)));
    }
    if (dx_type_is_float(node.type)) {
        node.flags = code->is_fast ? DX_FAST : 0;
        if (node.type == DX_F64 && binary == DX_SDIV) node.feature = DX_FEATURE_DOUBLE_EXTENSIONS;
        return dx_pure(code, node);
    }
    if (binary >= DX_SHL && binary <= DX_ASHR) {
        bool is_wider = dx_type_bits(dx_type_of(code, b)) > dx_type_bits(node.type);
        node.b = dx_cast(code, is_wider ? DX_TRUNC : DX_ZEXT, node.type, b);
    }
    if (dx_is_constant(code, node.b)) return simplify_with_constant(code, binary, a, node.b);
    if (a == b && (binary == DX_AND || binary == DX_OR)) return a;
    if (a == b && (binary == DX_SUB || binary == DX_XOR)) return dx_constant(code, node.type, 0);
    return dx_pure(code, node);
}

DxValue dx_not(DxCode *code, DxValue value) {
    DxType type = dx_type_of(code, value);
    if (dx_is_constant(code, value))
        return dx_constant(code, type, dx_constant_bits(code, value) ^ all_ones(type));
    return dx_emit_binary(code, DX_XOR, value, dx_constant(code, type, all_ones(type)));
}

static bool chooses_constants(const DxCode *code, const DxNode *node) {
    return node->kind == DX_SELECT && dx_is_constant(code, node->a) &&
           dx_is_constant(code, node->b);
}

static DxValue dx_emit_compare(DxCode *code, DxPredicate predicate, DxValue a, DxValue b) {
    const DxNode *left = dx_node(code, a);
    if ((predicate == DX_EQ || predicate == DX_NE) && dx_is_constant(code, b) &&
        dx_constant_bits(code, b) <= 1) {
        DxValue truth = left->kind == DX_CAST && left->code == DX_ZEXT ? left->a : a;
        bool is_same = (predicate == DX_EQ) == (dx_constant_bits(code, b) == 1);
        if (dx_type_of(code, truth) == DX_I1) return is_same ? truth : dx_not(code, truth);
    }
    if (predicate >= DX_EQ && predicate <= DX_NE && chooses_constants(code, left) &&
        dx_is_constant(code, b)) {
        DxNode choice = *left;
        DxValue if_true = dx_constant(code, DX_I1, (choice.b == b) == (predicate == DX_EQ));
        DxValue if_false = dx_constant(code, DX_I1, (choice.a == b) == (predicate == DX_EQ));
        return dx_select(code, choice.c, if_true, if_false);
    }
    if (left->type == DX_I1) { // DXIL compares no bools
        DxValue differ = dx_emit_binary(code, DX_XOR, a, b);
        return predicate == DX_NE ? differ : dx_not(code, differ);
    }
    uint8_t flags = code->is_fast && dx_type_is_float(left->type) ? DX_FAST : 0;
    return dx_pure(
        code,
        (DxNode){
            .kind = DX_COMPARE, .code = predicate, .flags = flags, .type = DX_I1, .a = a, .b = b});
}

DxValue dx_select(DxCode *code, DxValue condition, DxValue if_true, DxValue if_false) {
    if (dx_is_constant(code, condition))
        return dx_constant_bits(code, condition) ? if_true : if_false;
    if (if_true == if_false) return if_true;
    DxValue opposite = dx_negated(code, condition);
    if (opposite) return dx_select(code, opposite, if_false, if_true);
    DxType type = dx_type_of(code, if_true);
    if (type == DX_I1) {
        if (if_true == condition) if_true = dx_constant(code, DX_I1, 1);
        if (if_false == condition) if_false = dx_constant(code, DX_I1, 0);
        if (dx_is_constant(code, if_true) && dx_constant_bits(code, if_true))
            return dx_binary(code, OP_OR, SCALAR_BOOL, condition, if_false);
        if (dx_is_constant(code, if_false) && !dx_constant_bits(code, if_false))
            return dx_binary(code, OP_AND, SCALAR_BOOL, condition, if_true);
        if (dx_is_constant(code, if_true) && dx_is_constant(code, if_false))
            return dx_not(code, condition);
    }
    DxNode inner = *dx_node(code, if_true); // as from one `if` within another
    if (inner.kind == DX_SELECT && inner.a == if_false) {
        condition = dx_binary(code, OP_AND, SCALAR_BOOL, condition, inner.c);
        if_true = inner.b;
    }
    return dx_pure(
        code,
        (DxNode){.kind = DX_SELECT, .type = type, .a = if_false, .b = if_true, .c = condition});
}

static bool fold_operation(DxCode *code, Op op, Scalar result, Scalar operand,
                           const DxValue operands[3], DxValue *folded) {
    uint64_t bits[3] = {0}, answer;
    for (uint32_t i = 0; i < 3 && operands[i]; i++) {
        if (!dx_is_constant(code, operands[i])) return false;
        bits[i] = dx_constant_bits(code, operands[i]);
    }
    if (!fold_scalar(op, result, operand, bits, &answer)) return false;
    *folded = dx_constant(code, dx_scalar_type(result), answer);
    return true;
}

DxValue dx_convert(DxCode *code, Scalar to, Scalar from, DxValue value) {
    DxType type = dx_scalar_type(to);
    DxValue folded;
    if (type == dx_scalar_type(from)) return value;
    if (fold_operation(code, OP_CONVERT, to, from, (DxValue[]){value, 0, 0}, &folded))
        return folded;
    if (to == SCALAR_BOOL)
        return dx_binary(code, OP_NOT_EQUAL, from, value,
                         dx_constant(code, dx_scalar_type(from), 0));
    bool widens = dx_type_bits(type) > dx_type_bits(dx_scalar_type(from));
    if (scalar_is_float(from) && scalar_is_float(to))
        return dx_cast(code, widens ? DX_FPEXT : DX_FPTRUNC, type, value);
    if (scalar_is_float(from))
        return dx_cast(code, scalar_is_signed(to) ? DX_FPTOSI : DX_FPTOUI, type, value);
    if (scalar_is_float(to))
        return dx_cast(code, scalar_is_signed(from) ? DX_SITOFP : DX_UITOFP, type, value);
    if (!widens) return dx_cast(code, DX_TRUNC, type, value);
    return dx_cast(code, scalar_is_signed(from) ? DX_SEXT : DX_ZEXT, type, value);
}

void dx_reinterpret(DxCode *code, DxType to, DxValue *results, const DxValue *values,
                    uint32_t count) {
    uint32_t to_bits = dx_type_bits(to), from_bits = dx_type_bits(dx_type_of(code, values[0]));
    DxType to_integer = dx_integer_type(to_bits), from_integer = dx_integer_type(from_bits);
    for (uint32_t i = 0; i < count * from_bits / to_bits; i++) {
        DxValue word = 0;
        for (uint32_t done = 0; done < to_bits; done += from_bits) {
            uint32_t position = i * to_bits + done;
            DxValue piece = values[position / from_bits];
            if (to_bits != from_bits) {
                piece = dx_cast(code, DX_BITCAST, from_integer, piece);
                piece = dx_emit_binary(code, DX_LSHR, piece, dx_u32(code, position % from_bits));
                piece = dx_cast(code, to_bits < from_bits ? DX_TRUNC : DX_ZEXT, to_integer, piece);
                piece = dx_emit_binary(code, DX_SHL, piece, dx_u32(code, done));
            }
            word = word ? dx_emit_binary(code, DX_OR, word, piece) : piece;
        }
        results[i] = dx_cast(code, DX_BITCAST, to, word);
    }
}

// An intrinsic that gives a count or a position as an i32, whatever its operand.
static DxValue resize_bit_count(DxCode *code, Scalar operand, DxValue count) {
    return dx_convert(code, operand, SCALAR_I32, count);
}

// FirstbitHi counts from the top, and gives -1 for none.
static DxValue dx_first_leading_bit(DxCode *code, Scalar operand, DxValue value) {
    DxIntrinsic intrinsic = scalar_is_signed(operand) ? DX_FirstbitSHi : DX_FirstbitHi;
    DxValue from_top = dx_call(code, intrinsic, dx_scalar_type(operand), &value);
    DxValue from_bottom =
        dx_emit_binary(code, DX_SUB, dx_u32(code, scalar_bits(operand) - 1), from_top);
    DxValue is_none = dx_with_number(code, OP_EQUAL, from_top, UINT32_MAX);
    return resize_bit_count(code, operand, dx_select(code, is_none, from_top, from_bottom));
}

static DxValue dx_emit_intrinsic(DxCode *code, Op op, Scalar operand, const DxValue operands[3]) {
    DxIntrinsic intrinsic = dx_spelling_code(op, operand);
    DxFamily family = dx_intrinsics[intrinsic].family;
    DxType type = dx_scalar_type(operand);
    bool has_doubles = (family != DX_FAMILY_UNARY && family != DX_FAMILY_IS_SPECIAL) ||
                       op == OP_ABS || op == OP_SATURATE;
    if (type == DX_F64 && !has_doubles)
        context_fail(code->context, NO_SPAN, "D3D12 has no 64-bit '%s'", op_name(op));

    // The validator rejects a constant infinity in these, where WGSL allows any result.
    bool rejects_infinity =
        op == OP_LOG2 || op == OP_ASIN || op == OP_ACOS || op_has(op, IS_DERIVATIVE);
    if (rejects_infinity && dx_is_constant(code, operands[0]) &&
        isinf(scalar_to_double(operand, dx_constant_bits(code, operands[0]))))
        return operands[0];

    bool is_overloaded = dx_families[family].signature[1] == 'o';
    DxValue result = dx_call(code, intrinsic, is_overloaded ? type : DX_VOID, operands);
    return family == DX_FAMILY_UNARY_BITS ? resize_bit_count(code, operand, result) : result;
}

static DxValue dx_emit_own(DxCode *code, Op op, Scalar operand, const DxValue operands[3]) {
    DxType type = dx_scalar_type(operand);
    switch (op) {
    case OP_NEGATE: {
        uint64_t sign = scalar_is_float(operand) ? (uint64_t)1 << (dx_type_bits(type) - 1) : 0;
        return dx_emit_binary(code, DX_SUB, dx_constant(code, type, sign), operands[0]);
    }
    case OP_NOT: return dx_not(code, operands[0]);
    case OP_SELECT: return dx_select(code, operands[2], operands[1], operands[0]);
    case OP_FIRST_LEADING_BIT: return dx_first_leading_bit(code, operand, operands[0]);
    default:
        context_fail(code->context, NO_SPAN, "internal error: '%s' was not lowered for DXIL",
                     op_name(op));
    }
}

static Scalar operation_result(Op op, Scalar operand) {
    if (dx_spellings[op].kind == DX_COMPARE || op == OP_IS_NAN || op == OP_IS_INFINITE)
        return SCALAR_BOOL;
    if (op == OP_TO_HALF_BITS) return SCALAR_U32;
    return op == OP_FROM_HALF_BITS ? SCALAR_F32 : operand;
}

DxValue dx_operate(DxCode *code, Op op, Scalar operand, const DxValue operands[3]) {
    DxValue ordered[3] = {operands[0], operands[1], operands[2]}, folded;
    bool first_is_constant = dx_is_constant(code, ordered[0]);
    if (first_is_constant && op_has(op, IS_COMPONENTWISE) &&
        fold_operation(code, op, operation_result(op, operand), operand, operands, &folded))
        return folded;
    // A constant goes last, and else the older value first, so that equal operations look equal.
    if (op_has(op, IS_COMMUTATIVE) && !dx_is_constant(code, ordered[1]) &&
        (first_is_constant || ordered[0] > ordered[1])) {
        ordered[0] = operands[1];
        ordered[1] = operands[0];
    }
    switch (dx_has_operation(op, operand) ? dx_spellings[op].kind : DX_NOTHING) {
    case DX_BINARY:
        return dx_emit_binary(code, dx_spelling_code(op, operand), ordered[0], ordered[1]);
    case DX_COMPARE:
        return dx_emit_compare(code, dx_spelling_code(op, operand), ordered[0], ordered[1]);
    case DX_CALL: return dx_emit_intrinsic(code, op, operand, ordered);
    default: return dx_emit_own(code, op, operand, ordered);
    }
}

DxValue dx_with_number(DxCode *code, Op op, DxValue value, uint32_t number) {
    return dx_binary(code, op, SCALAR_U32, value, dx_u32(code, number));
}
