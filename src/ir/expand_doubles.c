// Expansions of what D3D has for 32-bit floats but not for 64-bit ones.
#include "ir/expand_doubles.h"

#include "ir/expand_step.h"

#include <float.h>

// Takes the whole part as two integers. Adding and subtracting 2^52 would be shorter, but some
// drivers cancel the two.
static Value double_round(Expander *expander, Op op, Value x) {
    const double split = 1 << 26, always_whole = 1 / DBL_EPSILON;
    Value size = step_unary(expander, OP_ABS, x);
    Value high = step_with_number(expander, OP_MULTIPLY, size, 1 / split);
    high = step_convert(expander, SCALAR_F64, step_convert(expander, SCALAR_U32, high));
    high = step_with_number(expander, OP_MULTIPLY, high, split);
    Value rest = step_binary(expander, OP_SUBTRACT, size, high);
    Value low = step_convert(expander, SCALAR_U32, rest);
    Value fraction =
        step_binary(expander, OP_SUBTRACT, rest, step_convert(expander, SCALAR_F64, low));

    Value grows = 0;
    if (op == OP_ROUND) {
        Value is_odd =
            step_convert(expander, SCALAR_BOOL, step_with_number(expander, OP_AND, low, 1));
        Value is_half = step_compare(expander, OP_EQUAL, fraction, 0.5);
        grows = step_binary(expander, OP_AND, is_odd, is_half);
        grows =
            step_binary(expander, OP_OR, grows, step_compare(expander, OP_GREATER, fraction, 0.5));
    } else if (op != OP_TRUNC) {
        grows = step_compare(expander, op == OP_CEIL ? OP_GREATER : OP_LESS, x, 0);
        grows =
            step_binary(expander, OP_AND, grows, step_compare(expander, OP_GREATER, fraction, 0));
    }
    if (grows) low = step_binary(expander, OP_ADD, low, step_convert(expander, SCALAR_U32, grows));

    Value whole = step_binary(expander, OP_ADD, high, step_convert(expander, SCALAR_F64, low));
    Value negated = step_unary(expander, OP_NEGATE, whole);
    whole = step_select(expander, step_compare(expander, OP_LESS, x, 0), negated, whole);
    return step_select(expander, step_compare(expander, OP_LESS, size, always_whole), whole, x);
}

static Value double_by_single(Expander *expander, Op op, Value x) {
    Value single = step_unary(expander, op, step_convert(expander, SCALAR_F32, x));
    return step_convert(expander, SCALAR_F64, single);
}

// Halves the exponent, and refines a 32-bit root of the fraction by Newton's method.
static Value double_root(Expander *expander, Op op, Value x) {
    Type type = step_type(expander, x);
    Value parts =
        step_as(expander, OP_FREXP, type_result_struct(expander->pool, RESULT_FREXP, type), x);
    Value exponent = step_extract(expander, parts, 1);
    Value half = step_with_number(expander, OP_SHIFT_RIGHT, exponent, 1);
    Value odd = step_with_number(expander, OP_AND, exponent, 1);
    Value factor = step_convert(expander, SCALAR_F64, step_with_number(expander, OP_ADD, odd, 1));
    Value fraction = step_binary(expander, OP_MULTIPLY, step_extract(expander, parts, 0), factor);

    Value root = double_by_single(expander, OP_INVERSE_SQRT, fraction);
    for (int step = 0; step < 2; step++) {
        Value square = step_binary(expander, OP_MULTIPLY, root, root);
        Value one = step_binary(expander, OP_MULTIPLY, square, fraction);
        Value error = step_number_with(expander, OP_SUBTRACT, 1, one);
        error = step_with_number(expander, OP_MULTIPLY, error, 0.5);
        root = step_binary(expander, OP_ADD, root, step_binary(expander, OP_MULTIPLY, root, error));
    }
    if (op == OP_SQRT)
        root = step_binary(expander, OP_MULTIPLY, root, fraction);
    else
        half = step_unary(expander, OP_NEGATE, half);
    root = step_binary(expander, OP_LDEXP, root, half);

    Value is_normal = step_compare(expander, OP_GREATER_EQUAL, x, DBL_MIN);
    is_normal =
        step_binary(expander, OP_AND, is_normal, step_compare(expander, OP_LESS_EQUAL, x, DBL_MAX));
    return step_select(expander, is_normal, root, double_by_single(expander, op, x));
}

Value expand_double_op(Expander *expander, Op op, Type result, const Value *operands) {
    Value x = operands[0];
    if (!expander->ir || !x || type_scalar(step_type(expander, x)) != SCALAR_F64) return 0;
    switch (op) {
    case OP_ROUND:
    case OP_FLOOR:
    case OP_CEIL:
    case OP_TRUNC: return double_round(expander, op, x);
    case OP_SQRT:
    case OP_INVERSE_SQRT: return double_root(expander, op, x);
    case OP_IS_NAN: return expander->step(expander, OP_NOT_EQUAL, result, (Value[]){x, x}, 2);
    case OP_IS_INFINITE:
        return step_compare(expander, OP_GREATER, step_unary(expander, OP_ABS, x), DBL_MAX);
    default: return 0;
    }
}

bool d3d_lacks_for_doubles(Op op) {
    switch (op) {
    case OP_ROUND:
    case OP_FLOOR:
    case OP_CEIL:
    case OP_TRUNC:
    case OP_SQRT:
    case OP_INVERSE_SQRT:
    case OP_IS_NAN:
    case OP_IS_INFINITE:
    // These have the expansions that all floats have.
    case OP_FRACT:
    case OP_REMAINDER:
    case OP_SIGN:
    case OP_STEP:
    case OP_MIX:
    case OP_DOT:
    case OP_CROSS:
    case OP_LENGTH:
    case OP_DISTANCE:
    case OP_NORMALIZE:
    case OP_REFLECT:
    case OP_REFRACT:
    case OP_DETERMINANT: return true;
    default: return false;
    }
}
