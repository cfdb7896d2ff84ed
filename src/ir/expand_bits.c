// Expansions that work on bits: fields, counts, the parts of a float, packing and unpacking.
#include "ir/expand_step.h"
#include "ir/fold_component.h"

static Scalar expand_scalar_of(const Expander *expander, Value value) {
    return type_scalar(step_type(expander, value));
}

static Scalar expand_unsigned_like(Scalar scalar) {
    if (scalar_bits(scalar) == 32) return SCALAR_U32;
    return scalar_bits(scalar) == 16 ? SCALAR_U16 : SCALAR_U64;
}

// ---- Counts and fields -------------------------------------------------------------------------

// Where no bit is set, the position is -1 and so the count is the width.
static Value expand_count_zeros(Expander *expander, Op op, Value value) {
    Scalar scalar = expand_scalar_of(expander, value);
    Value bits = step_bitcast(expander, expand_unsigned_like(scalar), value);
    Value count;
    if (op == OP_COUNT_LEADING_ZEROS)
        count = step_number_with(expander, OP_SUBTRACT, scalar_bits(scalar) - 1,
                                 step_unary(expander, OP_FIRST_LEADING_BIT, bits));
    else
        count =
            step_with_number(expander, OP_MIN, step_unary(expander, OP_FIRST_TRAILING_BIT, bits),
                             scalar_bits(scalar));
    return step_bitcast(expander, scalar, count);
}

// A field that has been cut to lie within its word. The three are shift counts, so an empty field
// has arbitrary ones.
typedef struct {
    Value is_empty;
    Value below, above, outside; // how many bits of the word lie there
} BitField;

static BitField expand_bit_field(Expander *expander, Scalar scalar, Value offset, Value count) {
    uint32_t width = scalar_bits(scalar);
    offset = step_with_number(expander, OP_MIN, offset, width);
    Value room = step_number_with(expander, OP_SUBTRACT, width, offset);
    count = step_binary(expander, OP_MIN, count, room);

    BitField field;
    field.is_empty = step_compare(expander, OP_EQUAL, count, 0);
    field.below = step_with_number(expander, OP_AND, offset, width - 1);
    field.above = step_with_number(expander, OP_AND,
                                   step_binary(expander, OP_SUBTRACT, room, count), width - 1);
    field.outside = step_with_number(
        expander, OP_AND, step_number_with(expander, OP_SUBTRACT, width, count), width - 1);
    return field;
}

static Value expand_extract_bits(Expander *expander, Value word, Value offset, Value count) {
    BitField field = expand_bit_field(expander, expand_scalar_of(expander, word), offset, count);
    Value raised = step_binary(expander, OP_SHIFT_LEFT, word, field.above);
    Value lowered = step_binary(expander, OP_SHIFT_RIGHT, raised, field.outside);
    return step_select(expander, field.is_empty, step_number(expander, word, 0), lowered);
}

static Value expand_insert_bits(Expander *expander, const Value *operands) {
    Value word = operands[0];
    Scalar scalar = expand_scalar_of(expander, word);
    BitField field = expand_bit_field(expander, scalar, operands[2], operands[3]);
    Value mask = constant_integer(expander->pool, type_of_scalar(expand_unsigned_like(scalar)), -1);
    mask = step_binary(expander, OP_SHIFT_RIGHT, mask, field.outside);
    mask = step_binary(expander, OP_SHIFT_LEFT, mask, field.below);
    mask = step_select(expander, field.is_empty, step_number(expander, mask, 0), mask);
    mask = step_bitcast(expander, scalar, mask);

    Value moved = step_binary(expander, OP_SHIFT_LEFT, operands[1], field.below);
    Value inserted = step_binary(expander, OP_AND, moved, mask);
    Value kept = step_binary(expander, OP_AND, word, step_unary(expander, OP_NOT, mask));
    return step_binary(expander, OP_OR, kept, inserted);
}

// ---- The parts of a float ----------------------------------------------------------------------

// Every f16 is a normal f32, and every result that matters comes back exactly.
static Value expand_widen_half(Expander *expander, Value value) {
    bool is_half = expand_scalar_of(expander, value) == SCALAR_F16;
    return is_half ? step_convert(expander, SCALAR_F32, value) : value;
}

static Value expand_frexp(Expander *expander, Type result, Value operand) {
    Value number = expand_widen_half(expander, operand);
    Scalar scalar = expand_scalar_of(expander, number);
    const FloatFormat *format = float_format(scalar);
    Value bits = step_bitcast(expander, expand_unsigned_like(scalar), number);
    Value field = step_with_number(expander, OP_SHIFT_RIGHT, bits, format->precision - 1);
    field = step_with_number(expander, OP_AND, field, 2 * format->bias + 1);
    Value exponent = step_with_number(expander, OP_SUBTRACT, field, format->bias - 1);
    Value is_zero = step_compare(expander, OP_EQUAL, field, 0);
    exponent = step_select(expander, is_zero, field, exponent);

    Value excess = step_with_number(expander, OP_SHIFT_LEFT, exponent, format->precision - 1);
    Value fraction =
        step_bitcast(expander, scalar, step_binary(expander, OP_SUBTRACT, bits, excess));
    fraction = step_convert(expander, expand_scalar_of(expander, operand), fraction);
    return step_construct(expander, result,
                          (Value[]){fraction, step_convert(expander, SCALAR_I32, exponent)});
}

static Value expand_power_of_two(Expander *expander, Scalar scalar, Value exponent) {
    const FloatFormat *format = float_format(scalar);
    Value field = step_with_number(expander, OP_ADD, exponent, format->bias);
    field = step_convert(expander, expand_unsigned_like(scalar), field);
    return step_bitcast(expander, scalar,
                        step_with_number(expander, OP_SHIFT_LEFT, field, format->precision - 1));
}

// In two halves, since the whole power of two may not be a float though the result is.
static Value expand_ldexp(Expander *expander, Type result, Value operand, Value exponent) {
    Value number = expand_widen_half(expander, operand);
    Scalar scalar = expand_scalar_of(expander, number);
    exponent = step_convert(expander, SCALAR_I32, exponent);
    exponent = step_with_number(expander, OP_MAX, exponent, -2 * float_format(scalar)->bias);
    Value half = step_with_number(expander, OP_SHIFT_RIGHT, exponent, 1);
    Value rest = step_binary(expander, OP_SUBTRACT, exponent, half);
    number =
        step_binary(expander, OP_MULTIPLY, number, expand_power_of_two(expander, scalar, half));
    number =
        step_binary(expander, OP_MULTIPLY, number, expand_power_of_two(expander, scalar, rest));
    return step_convert(expander, type_scalar(result), number);
}

static Value expand_to_half(Expander *expander, Value value) {
    Type type = type_with_scalar(step_type(expander, value), SCALAR_U32);
    return step_as(expander, OP_TO_HALF_BITS, type, value);
}

// For a target that converts halves only in pairs. These two steps are never expanded, since their
// expansions lead back here.
static Value expand_half_by_pairs(Expander *expander, Op op, Type result, Value value) {
    Builder *ir = expander->ir;
    Value components[4];
    for (uint32_t i = 0; i < type_width(result); i++) {
        Value component = ir_extract(ir, value, i);
        if (op == OP_TO_HALF_BITS) {
            Value pair = step_construct(expander, TYPE_VEC2F,
                                        (Value[]){component, ir_float_like(ir, component, 0)});
            components[i] =
                ir_emit(ir, (Inst){.op = OP_PACK_2X16_FLOAT, .type = TYPE_U32, .a = pair});
        } else {
            Inst unpack = {.op = OP_UNPACK_2X16_FLOAT, .type = TYPE_VEC2F, .a = component};
            components[i] = ir_extract(ir, ir_emit(ir, unpack), 0);
        }
    }
    return step_construct(expander, result, components);
}

// ---- Packing -----------------------------------------------------------------------------------

// The lanes of a word are its 2 or 4 equal parts, the first lowest.
static uint32_t expand_lane_bits(Type vector) {
    return 32 / type_width(vector);
}

// The integer that stands for 1.0 in a normalised lane.
static double expand_lane_scale(Type vector, Scalar lane) {
    return (1u << (expand_lane_bits(vector) - scalar_is_signed(lane))) - 1;
}

// Takes integers that have no bits beyond their lanes.
static Value expand_join_lanes(Expander *expander, Value lanes) {
    Type type = step_type(expander, lanes);
    Value word = step_extract(expander, lanes, 0);
    for (uint32_t i = 1; i < type_width(type); i++) {
        Value moved = step_with_number(expander, OP_SHIFT_LEFT, step_extract(expander, lanes, i),
                                       i * expand_lane_bits(type));
        word = step_binary(expander, OP_OR, word, moved);
    }
    return word;
}

static Value expand_pack_low_bits(Expander *expander, Value lanes) {
    double mask = expand_lane_scale(step_type(expander, lanes), SCALAR_U32);
    Value bits = step_bitcast(expander, SCALAR_U32, lanes);
    return expand_join_lanes(expander, step_with_number(expander, OP_AND, bits, mask));
}

static Value expand_pack_normalized(Expander *expander, Scalar lane, Value vector) {
    bool is_signed = scalar_is_signed(lane);
    double scale = expand_lane_scale(step_type(expander, vector), lane);
    vector =
        is_signed ? step_clamp(expander, vector, -1, 1) : step_unary(expander, OP_SATURATE, vector);
    vector = step_with_number(expander, OP_MULTIPLY, vector, scale);
    vector = step_with_number(expander, OP_ADD, vector, 0.5);
    if (!is_signed) return expand_join_lanes(expander, step_convert(expander, lane, vector));
    vector = step_unary(expander, OP_FLOOR, vector);
    return expand_pack_low_bits(expander, step_convert(expander, lane, vector));
}

// Gives a vector of i32 or u32.
static Value expand_split_lanes(Expander *expander, Type result, Value word) {
    uint32_t bits = expand_lane_bits(result);
    word = step_bitcast(expander, type_scalar(result), word);
    Value lanes[4];
    for (uint32_t i = 0; i < type_width(result); i++) {
        uint32_t below = i * bits, above = 32 - below - bits;
        if (above == 0) {
            lanes[i] = step_with_number(expander, OP_SHIFT_RIGHT, word, below);
        } else if (scalar_is_signed(type_scalar(result))) {
            Value raised = step_with_number(expander, OP_SHIFT_LEFT, word, above);
            lanes[i] = step_with_number(expander, OP_SHIFT_RIGHT, raised, 32 - bits);
        } else {
            Value lowered = below ? step_with_number(expander, OP_SHIFT_RIGHT, word, below) : word;
            lanes[i] = step_with_number(expander, OP_AND, lowered, (1u << bits) - 1);
        }
    }
    return step_construct(expander, result, lanes);
}

static Value expand_unpack_normalized(Expander *expander, Scalar lane, Type result, Value word) {
    Value lanes = expand_split_lanes(expander, type_with_scalar(result, lane), word);
    Value vector = step_with_number(expander, OP_DIVIDE, step_convert(expander, SCALAR_F32, lanes),
                                    expand_lane_scale(result, lane));
    return scalar_is_signed(lane) ? step_with_number(expander, OP_MAX, vector, -1) : vector;
}

static Value expand_packed_dot(Expander *expander, Type result, const Value *operands) {
    Type lanes = type_vector(type_scalar(result), 4);
    Value first = expand_split_lanes(expander, lanes, operands[0]);
    return step_dot(expander, first, expand_split_lanes(expander, lanes, operands[1]));
}

Value expand_bit_op(Expander *expander, Op op, Type result, const Value *operands) {
    Value a = operands[0];
    switch (op) {
    case OP_COUNT_LEADING_ZEROS:
    case OP_COUNT_TRAILING_ZEROS: return expand_count_zeros(expander, op, a);
    case OP_EXTRACT_BITS: return expand_extract_bits(expander, a, operands[1], operands[2]);
    case OP_INSERT_BITS: return expand_insert_bits(expander, operands);

    case OP_FREXP: return expand_frexp(expander, result, a);
    case OP_LDEXP: return expand_ldexp(expander, result, a, operands[1]);
    case OP_QUANTIZE_TO_F16:
        return step_as(expander, OP_FROM_HALF_BITS, result, expand_to_half(expander, a));
    case OP_TO_HALF_BITS:
    case OP_FROM_HALF_BITS: return expand_half_by_pairs(expander, op, result, a);

    case OP_DOT4_U8_PACKED:
    case OP_DOT4_I8_PACKED: return expand_packed_dot(expander, result, operands);
    case OP_PACK_4X8_SNORM:
    case OP_PACK_2X16_SNORM: return expand_pack_normalized(expander, SCALAR_I32, a);
    case OP_PACK_4X8_UNORM:
    case OP_PACK_2X16_UNORM: return expand_pack_normalized(expander, SCALAR_U32, a);
    case OP_PACK_4X_I8:
    case OP_PACK_4X_U8: return expand_pack_low_bits(expander, a);
    case OP_PACK_4X_I8_CLAMP:
        return expand_pack_low_bits(expander, step_clamp(expander, a, INT8_MIN, INT8_MAX));
    case OP_PACK_4X_U8_CLAMP:
        return expand_join_lanes(expander, step_with_number(expander, OP_MIN, a, UINT8_MAX));
    case OP_PACK_2X16_FLOAT: return expand_join_lanes(expander, expand_to_half(expander, a));

    case OP_UNPACK_4X8_SNORM:
    case OP_UNPACK_2X16_SNORM: return expand_unpack_normalized(expander, SCALAR_I32, result, a);
    case OP_UNPACK_4X8_UNORM:
    case OP_UNPACK_2X16_UNORM: return expand_unpack_normalized(expander, SCALAR_U32, result, a);
    case OP_UNPACK_4X_I8:
    case OP_UNPACK_4X_U8: return expand_split_lanes(expander, result, a);
    case OP_UNPACK_2X16_FLOAT:
        return step_as(expander, OP_FROM_HALF_BITS, result,
                       expand_split_lanes(expander, TYPE_VEC2U, a));
    default: return 0;
    }
}
