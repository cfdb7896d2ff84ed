// Core instructions on numbers and bools. SPIR-V puts signedness in the opcode and the IR in the
// type, so operands are cast to suit.
#include "spirv/reader.h"

static const ReaderRule arithmetic_rules[] = {
    [SpvOpQuantizeToF16] = {OP_QUANTIZE_TO_F16, OF_FLOATS},
    [SpvOpSNegate] = {OP_NEGATE, OF_SIGNED},
    [SpvOpFNegate] = {OP_NEGATE, OF_FLOATS},
    [SpvOpIAdd] = {OP_ADD, OF_INTEGERS},
    [SpvOpFAdd] = {OP_ADD, OF_FLOATS},
    [SpvOpISub] = {OP_SUBTRACT, OF_INTEGERS},
    [SpvOpFSub] = {OP_SUBTRACT, OF_FLOATS},
    [SpvOpIMul] = {OP_MULTIPLY, OF_INTEGERS},
    [SpvOpFMul] = {OP_MULTIPLY, OF_FLOATS},
    [SpvOpUDiv] = {OP_DIVIDE, OF_UNSIGNED},
    [SpvOpSDiv] = {OP_DIVIDE, OF_SIGNED},
    [SpvOpFDiv] = {OP_DIVIDE, OF_FLOATS},
    [SpvOpUMod] = {OP_REMAINDER, OF_UNSIGNED},
    [SpvOpSRem] = {OP_REMAINDER, OF_SIGNED},
    [SpvOpFRem] = {OP_REMAINDER, OF_FLOATS},
    [SpvOpLogicalEqual] = {OP_EQUAL, OF_BOOLS},
    [SpvOpLogicalNotEqual] = {OP_NOT_EQUAL, OF_BOOLS},
    [SpvOpLogicalOr] = {OP_OR, OF_BOOLS},
    [SpvOpLogicalAnd] = {OP_AND, OF_BOOLS},
    [SpvOpLogicalNot] = {OP_NOT, OF_BOOLS},
    [SpvOpIEqual] = {OP_EQUAL, OF_INTEGERS},
    [SpvOpINotEqual] = {OP_NOT_EQUAL, OF_INTEGERS},
    [SpvOpUGreaterThan] = {OP_GREATER, OF_UNSIGNED},
    [SpvOpSGreaterThan] = {OP_GREATER, OF_SIGNED},
    [SpvOpUGreaterThanEqual] = {OP_GREATER_EQUAL, OF_UNSIGNED},
    [SpvOpSGreaterThanEqual] = {OP_GREATER_EQUAL, OF_SIGNED},
    [SpvOpULessThan] = {OP_LESS, OF_UNSIGNED},
    [SpvOpSLessThan] = {OP_LESS, OF_SIGNED},
    [SpvOpULessThanEqual] = {OP_LESS_EQUAL, OF_UNSIGNED},
    [SpvOpSLessThanEqual] = {OP_LESS_EQUAL, OF_SIGNED},
    [SpvOpFOrdEqual] = {OP_EQUAL, OF_FLOATS},
    [SpvOpFUnordNotEqual] = {OP_NOT_EQUAL, OF_FLOATS},
    [SpvOpFOrdLessThan] = {OP_LESS, OF_FLOATS},
    [SpvOpFOrdGreaterThan] = {OP_GREATER, OF_FLOATS},
    [SpvOpFOrdLessThanEqual] = {OP_LESS_EQUAL, OF_FLOATS},
    [SpvOpFOrdGreaterThanEqual] = {OP_GREATER_EQUAL, OF_FLOATS},
    [SpvOpBitwiseOr] = {OP_OR, OF_INTEGERS},
    [SpvOpBitwiseXor] = {OP_XOR, OF_INTEGERS},
    [SpvOpBitwiseAnd] = {OP_AND, OF_INTEGERS},
    [SpvOpNot] = {OP_NOT, OF_INTEGERS},
    [SpvOpBitReverse] = {OP_REVERSE_BITS, OF_INTEGERS},
    [SpvOpDPdx] = {OP_DPDX, OF_FLOATS},
    [SpvOpDPdy] = {OP_DPDY, OF_FLOATS},
    [SpvOpFwidth] = {OP_FWIDTH, OF_FLOATS},
    [SpvOpDPdxFine] = {OP_DPDX_FINE, OF_FLOATS},
    [SpvOpDPdyFine] = {OP_DPDY_FINE, OF_FLOATS},
    [SpvOpFwidthFine] = {OP_FWIDTH_FINE, OF_FLOATS},
    [SpvOpDPdxCoarse] = {OP_DPDX_COARSE, OF_FLOATS},
    [SpvOpDPdyCoarse] = {OP_DPDY_COARSE, OF_FLOATS},
    [SpvOpFwidthCoarse] = {OP_FWIDTH_COARSE, OF_FLOATS},
};

// ---- Conversions -------------------------------------------------------------------------------

static Value arithmetic_convert(Reader *reader, OperandClass from, OperandClass to) {
    Value value = reader_operand(reader, 3, from);
    return ir_convert(&reader->ir, type_scalar(reader_result_of(reader, to)), value);
}

static Value arithmetic_bitcast(Reader *reader) {
    Value value = reader_operand(reader, 3, OF_ANY);
    const TypeInfo *from = &fixed_types[reader_ir_type(reader, value)];
    Type type = reader_result_of(reader, OF_ANY);
    if (from->size != fixed_types[type].size ||
        (from->holds | fixed_types[type].holds) & HOLDS_BOOL)
        spirv_fail(&reader->at, "the types are not numbers of one size");
    return ir_bitcast(&reader->ir, type, value);
}

// ---- Floats ------------------------------------------------------------------------------------

// The IR's comparisons are false on NaN, but for NOT_EQUAL. The others are made from those.
static Value arithmetic_other_comparison(Reader *reader) {
    Builder *ir = &reader->ir;
    Value a = reader_operand(reader, 3, OF_FLOATS);
    Value b = reader_value_as(reader, 4, ir_type(ir, a));
    Op opposite;
    switch (reader->at.op) {
    case SpvOpFUnordLessThan: opposite = OP_GREATER_EQUAL; break;
    case SpvOpFUnordGreaterThan: opposite = OP_LESS_EQUAL; break;
    case SpvOpFUnordLessThanEqual: opposite = OP_GREATER; break;
    case SpvOpFUnordGreaterThanEqual: opposite = OP_LESS; break;
    default: {
        Value is_less = ir_compare(ir, OP_LESS, a, b);
        Value differs = ir_binary(ir, OP_OR, is_less, ir_compare(ir, OP_GREATER, a, b));
        return reader->at.op == SpvOpFOrdNotEqual ? differs : ir_unary(ir, OP_NOT, differs);
    }
    }
    return ir_unary(ir, OP_NOT, ir_compare(ir, opposite, a, b));
}

static Value arithmetic_classify(Reader *reader, Op op) {
    Value value = reader_operand(reader, 3, OF_FLOATS);
    return reader_emit(reader, op, type_with_scalar(reader_ir_type(reader, value), SCALAR_BOOL),
                       value, 0);
}

// The result has the sign of the divisor.
static Value arithmetic_float_modulo(Reader *reader) {
    Builder *ir = &reader->ir;
    Value a = reader_operand(reader, 3, OF_FLOATS);
    Value b = reader_value_as(reader, 4, ir_type(ir, a));
    Value quotient = ir_unary(ir, OP_FLOOR, ir_binary(ir, OP_DIVIDE, a, b));
    return ir_binary(ir, OP_SUBTRACT, a, ir_binary(ir, OP_MULTIPLY, b, quotient));
}

static Value arithmetic_scale(Reader *reader, Value vector, Value scalar) {
    Type type = reader_ir_type(reader, vector);
    scalar = reader_cast(reader, scalar, type_element(reader->pool, type));
    return ir_binary(&reader->ir, OP_MULTIPLY, vector,
                     ir_splat(&reader->ir, type_width(type), scalar));
}

static Value arithmetic_matrix(Reader *reader) {
    SpvOp op = reader->at.op;
    Value matrix = reader_matrix(reader, op == SpvOpVectorTimesMatrix ? 4 : 3);
    Type type = reader_ir_type(reader, matrix);
    Scalar scalar = type_scalar(type);
    uint32_t columns = type_columns(type), rows = type_rows(type);
    Type column = type_vector(scalar, rows), row = type_vector(scalar, columns);
    switch (op) {
    case SpvOpTranspose:
        return reader_emit(reader, OP_TRANSPOSE, reader_transposed(type), matrix, 0);
    case SpvOpMatrixTimesScalar:
        return reader_emit(reader, OP_MATRIX_SCALE, type, matrix,
                           reader_value_as(reader, 4, type_of_scalar(scalar)));
    case SpvOpMatrixTimesVector:
        return reader_emit(reader, OP_MATRIX_TIMES_VECTOR, column, matrix,
                           reader_value_as(reader, 4, row));
    case SpvOpVectorTimesMatrix:
        return reader_emit(reader, OP_VECTOR_TIMES_MATRIX, row, reader_value_as(reader, 3, column),
                           matrix);
    default: {
        uint32_t count = type_columns(reader_ir_type(reader, reader_matrix(reader, 4)));
        return reader_emit(reader, OP_MATRIX_TIMES_MATRIX, type_matrix(scalar, count, rows), matrix,
                           reader_value_as(reader, 4, type_matrix(scalar, count, columns)));
    }
    }
}

static Value arithmetic_outer_product(Reader *reader) {
    Value column = reader_vector(reader, 3, OF_FLOATS);
    Value row = reader_vector(reader, 4, OF_FLOATS);
    Type type = reader_ir_type(reader, column);
    uint32_t count = type_width(reader_ir_type(reader, row));
    Value columns[4];
    for (uint32_t i = 0; i < count; i++)
        columns[i] = arithmetic_scale(reader, column, ir_extract(&reader->ir, row, i));
    return ir_construct(&reader->ir, type_matrix(type_scalar(type), count, type_width(type)),
                        columns, count);
}

// ---- Integers ----------------------------------------------------------------------------------

static Value arithmetic_with(Builder *ir, Op op, Value a, int64_t number) {
    Type type = ir_type(ir, a);
    if (op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT) type = reader_signed_type(type, false);
    return ir_binary(ir, op, a, constant_integer(ir->pool, type, number));
}

static Value arithmetic_shift(Reader *reader, Op op, OperandClass operand_class) {
    Value base = reader_operand(reader, 3, operand_class);
    Type type = reader_signed_type(reader_ir_type(reader, base), false);
    Value count =
        ir_convert(&reader->ir, type_scalar(type), reader_operand(reader, 4, OF_UNSIGNED));
    return ir_binary(&reader->ir, op, base, reader_cast(reader, count, type));
}

// The result has the sign of the divisor.
static Value arithmetic_signed_modulo(Reader *reader) {
    Builder *ir = &reader->ir;
    Value a = reader_operand(reader, 3, OF_SIGNED);
    Value b = reader_value_as(reader, 4, ir_type(ir, a));
    Value zero = ir_integer_like(ir, a, 0);
    Value remainder = ir_binary(ir, OP_REMAINDER, a, b);
    Value is_wrong = ir_compare(ir, OP_LESS, remainder, zero);
    if (!value_is_constant(b) || !type_is_scalar(ir_type(ir, b)) ||
        constant_to_integer(reader->pool, b) <= 0) {
        Value signs_differ = ir_compare(ir, OP_LESS, ir_binary(ir, OP_XOR, remainder, b), zero);
        is_wrong =
            ir_binary(ir, OP_AND, signs_differ, ir_compare(ir, OP_NOT_EQUAL, remainder, zero));
    }
    return ir_select(ir, is_wrong, ir_binary(ir, OP_ADD, remainder, b), remainder);
}

// The upper half of an unsigned product, from the products of halves.
static Value arithmetic_high_product(Builder *ir, Value a, Value b) {
    int64_t half = scalar_bits(type_scalar(ir_type(ir, a))) / 2, mask = ((int64_t)1 << half) - 1;
    Value a_low = arithmetic_with(ir, OP_AND, a, mask);
    Value a_high = arithmetic_with(ir, OP_SHIFT_RIGHT, a, half);
    Value b_low = arithmetic_with(ir, OP_AND, b, mask);
    Value b_high = arithmetic_with(ir, OP_SHIFT_RIGHT, b, half);
    Value carry =
        arithmetic_with(ir, OP_SHIFT_RIGHT, ir_binary(ir, OP_MULTIPLY, a_low, b_low), half);
    Value first = ir_binary(ir, OP_ADD, carry, ir_binary(ir, OP_MULTIPLY, a_high, b_low));
    Value second = ir_binary(ir, OP_MULTIPLY, a_low, b_high);
    second = ir_binary(ir, OP_ADD, second, arithmetic_with(ir, OP_AND, first, mask));
    Value high = ir_binary(ir, OP_MULTIPLY, a_high, b_high);
    high = ir_binary(ir, OP_ADD, high, arithmetic_with(ir, OP_SHIFT_RIGHT, first, half));
    return ir_binary(ir, OP_ADD, high, arithmetic_with(ir, OP_SHIFT_RIGHT, second, half));
}

// `other` where the top bit of `value` is set, else 0.
static Value arithmetic_if_negative(Builder *ir, Value value, Value other) {
    uint32_t bits = scalar_bits(type_scalar(ir_type(ir, value)));
    return ir_binary(ir, OP_MULTIPLY, other, arithmetic_with(ir, OP_SHIFT_RIGHT, value, bits - 1));
}

static void arithmetic_read_extended(Reader *reader) {
    Builder *ir = &reader->ir;
    SpvOp op = reader->at.op;
    Value a = reader_operand(reader, 3, OF_UNSIGNED);
    Value b = reader_value_as(reader, 4, ir_type(ir, a));
    if (op == SpvOpIAddCarry || op == SpvOpISubBorrow) {
        Value low = ir_binary(ir, op == SpvOpIAddCarry ? OP_ADD : OP_SUBTRACT, a, b);
        Value wraps = ir_compare(ir, OP_LESS, op == SpvOpIAddCarry ? low : a, b);
        reader_define_pair(reader, low, ir_convert(ir, type_scalar(ir_type(ir, a)), wraps));
        return;
    }
    Value high = arithmetic_high_product(ir, a, b);
    if (op == SpvOpSMulExtended) {
        high = ir_binary(ir, OP_SUBTRACT, high, arithmetic_if_negative(ir, a, b));
        high = ir_binary(ir, OP_SUBTRACT, high, arithmetic_if_negative(ir, b, a));
    }
    reader_define_pair(reader, ir_binary(ir, OP_MULTIPLY, a, b), high);
}

static Value arithmetic_bit_field(Reader *reader) {
    SpvOp op = reader->at.op;
    Value list[4] = {
        reader_32_bits(reader, 3, op == SpvOpBitFieldSExtract ? OF_SIGNED : OF_UNSIGNED)};
    Type type = reader_ir_type(reader, list[0]);
    uint32_t count = op == SpvOpBitFieldInsert ? 4 : 3;
    if (op == SpvOpBitFieldInsert) list[1] = reader_value_as(reader, 4, type);
    for (uint32_t i = count - 2; i < count; i++)
        list[i] = reader_cast(reader, reader_index(reader, 3 + i), TYPE_U32);
    if (count == 3) return ir_ternary(&reader->ir, OP_EXTRACT_BITS, list[0], list[1], list[2]);
    return ir_emit_list(&reader->ir, (Inst){.op = OP_INSERT_BITS, .type = type}, list, count);
}

static Value arithmetic_bit_count(Reader *reader) {
    Value count = ir_unary(&reader->ir, OP_COUNT_ONE_BITS, reader_32_bits(reader, 3, OF_UNSIGNED));
    return ir_convert(&reader->ir, type_scalar(reader_result_of(reader, OF_UNSIGNED)), count);
}

// A factor of a dot product, with its components widened to the result's type.
static Value arithmetic_dot_factor(Reader *reader, uint32_t word, bool is_signed, Type result) {
    Value factor = reader_operand(reader, word, is_signed ? OF_SIGNED : OF_UNSIGNED);
    if (type_is_scalar(reader_ir_type(reader, factor)))
        factor = reader_emit(reader, is_signed ? OP_UNPACK_4X_I8 : OP_UNPACK_4X_U8,
                             is_signed ? TYPE_VEC4I : TYPE_VEC4U,
                             reader_cast(reader, factor, TYPE_U32), 0);
    factor = ir_convert(&reader->ir, type_scalar(reader_signed_type(result, is_signed)), factor);
    return reader_cast(reader, factor,
                       type_with_scalar(reader_ir_type(reader, factor), type_scalar(result)));
}

static Value arithmetic_add_saturating(Builder *ir, Value a, Value b) {
    Scalar scalar = type_scalar(ir_type(ir, a));
    Value sum = ir_binary(ir, OP_ADD, a, b);
    Value is_lower = ir_compare(ir, OP_LESS, sum, a);
    if (!scalar_is_signed(scalar)) return ir_select(ir, is_lower, ir_integer_like(ir, a, -1), sum);
    int64_t largest = reader_largest_signed(scalar);
    Value is_negative = ir_compare(ir, OP_LESS, b, ir_integer_like(ir, b, 0));
    Value most = ir_integer_like(ir, a, largest);
    Value bound = ir_select(ir, is_negative, ir_integer_like(ir, a, -largest - 1), most);
    return ir_select(ir, ir_compare(ir, OP_NOT_EQUAL, is_lower, is_negative), bound, sum);
}

static Value arithmetic_integer_dot(Reader *reader) {
    bool accumulates = reader->at.op >= SpvOpSDotAccSat;
    SpvOp op = accumulates ? reader->at.op - SpvOpSDotAccSat + SpvOpSDot : reader->at.op;
    Type type = reader_result_of(reader, op == SpvOpUDot ? OF_UNSIGNED : OF_SIGNED);
    type = type_of_scalar(type_scalar(type));
    Value product;
    if (op != SpvOpSUDot && fixed_types[type].size == 4 &&
        type_is_scalar(reader_ir_type(reader, reader_value(reader, 3)))) {
        Value a = reader_value_as(reader, 3, TYPE_U32);
        product = reader_emit(reader, op == SpvOpSDot ? OP_DOT4_I8_PACKED : OP_DOT4_U8_PACKED, type,
                              a, reader_value_as(reader, 4, TYPE_U32));
    } else {
        Value a = arithmetic_dot_factor(reader, 3, op != SpvOpUDot, type);
        Value b = arithmetic_dot_factor(reader, 4, op == SpvOpSDot, type);
        product =
            reader_emit(reader, OP_DOT, type, a, reader_cast(reader, b, reader_ir_type(reader, a)));
    }
    if (!accumulates) return product;
    return arithmetic_add_saturating(&reader->ir, product, reader_value_as(reader, 5, type));
}

// The value of an instruction that no rule covers, or 0 if it is not arithmetic.
static Value arithmetic_irregular(Reader *reader) {
    switch (reader->at.op) {
    case SpvOpConvertFToU: return arithmetic_convert(reader, OF_FLOATS, OF_UNSIGNED);
    case SpvOpConvertFToS: return arithmetic_convert(reader, OF_FLOATS, OF_SIGNED);
    case SpvOpConvertSToF: return arithmetic_convert(reader, OF_SIGNED, OF_FLOATS);
    case SpvOpConvertUToF: return arithmetic_convert(reader, OF_UNSIGNED, OF_FLOATS);
    case SpvOpUConvert: return arithmetic_convert(reader, OF_UNSIGNED, OF_UNSIGNED);
    case SpvOpSConvert: return arithmetic_convert(reader, OF_SIGNED, OF_SIGNED);
    case SpvOpFConvert: return arithmetic_convert(reader, OF_FLOATS, OF_FLOATS);
    case SpvOpBitcast: return arithmetic_bitcast(reader);
    case SpvOpFUnordEqual:
    case SpvOpFOrdNotEqual:
    case SpvOpFUnordLessThan:
    case SpvOpFUnordGreaterThan:
    case SpvOpFUnordLessThanEqual:
    case SpvOpFUnordGreaterThanEqual: return arithmetic_other_comparison(reader);
    case SpvOpIsNan: return arithmetic_classify(reader, OP_IS_NAN);
    case SpvOpIsInf: return arithmetic_classify(reader, OP_IS_INFINITE);
    case SpvOpFMod: return arithmetic_float_modulo(reader);
    case SpvOpVectorTimesScalar: {
        Value vector = reader_vector(reader, 3, OF_FLOATS);
        return arithmetic_scale(reader, vector, reader_value(reader, 4));
    }
    case SpvOpDot: {
        Value a = reader_vector(reader, 3, OF_FLOATS);
        Type type = reader_ir_type(reader, a);
        return reader_emit(reader, OP_DOT, type_element(reader->pool, type), a,
                           reader_value_as(reader, 4, type));
    }
    case SpvOpTranspose:
    case SpvOpMatrixTimesScalar:
    case SpvOpMatrixTimesVector:
    case SpvOpVectorTimesMatrix:
    case SpvOpMatrixTimesMatrix: return arithmetic_matrix(reader);
    case SpvOpOuterProduct: return arithmetic_outer_product(reader);
    case SpvOpAny:
    case SpvOpAll:
        return reader_emit(reader, reader->at.op == SpvOpAny ? OP_ANY : OP_ALL, TYPE_BOOL,
                           reader_operand(reader, 3, OF_BOOLS), 0);
    case SpvOpShiftLeftLogical: return arithmetic_shift(reader, OP_SHIFT_LEFT, OF_INTEGERS);
    case SpvOpShiftRightLogical: return arithmetic_shift(reader, OP_SHIFT_RIGHT, OF_UNSIGNED);
    case SpvOpShiftRightArithmetic: return arithmetic_shift(reader, OP_SHIFT_RIGHT, OF_SIGNED);
    case SpvOpSMod: return arithmetic_signed_modulo(reader);
    case SpvOpBitFieldInsert:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract: return arithmetic_bit_field(reader);
    case SpvOpBitCount: return arithmetic_bit_count(reader);
    case SpvOpSDot:
    case SpvOpUDot:
    case SpvOpSUDot:
    case SpvOpSDotAccSat:
    case SpvOpUDotAccSat:
    case SpvOpSUDotAccSat: return arithmetic_integer_dot(reader);
    default: return 0;
    }
}

bool read_arithmetic(Reader *reader) {
    SpvOp op = reader->at.op;
    if (op < COUNT_OF(arithmetic_rules) && arithmetic_rules[op].op) {
        ReaderRule rule = arithmetic_rules[op];
        bool is_derivative = op_has(rule.op, IS_DERIVATIVE);
        if (is_derivative) reader_require_stage(reader, UMBER_FRAGMENT);
        if (is_derivative || op == SpvOpQuantizeToF16 || op == SpvOpBitReverse)
            reader_32_bits(reader, 3, rule.operand_class);
        reader_apply_rule(reader, rule, 3);
    } else if (op >= SpvOpIAddCarry && op <= SpvOpSMulExtended) {
        arithmetic_read_extended(reader);
    } else {
        Value value = arithmetic_irregular(reader);
        if (!value) return false;
        reader_define(reader, value);
    }
    return true;
}
