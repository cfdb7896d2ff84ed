// Expansions of the numeric builtins and the matrix operations. Each is the formula that WGSL
// takes the function's accuracy from, unless a comment says otherwise.
#include "ir/expand_step.h"

#define EXPAND_PI 3.14159265358979323846
#define EXPAND_LN_2 0.69314718055994530942

// ---- Matrices ----------------------------------------------------------------------------------

static Value expand_matrix_times_vector(Expander *expander, Value matrix, Value vector) {
    Value sum = 0;
    for (uint32_t i = 0; i < type_columns(step_type(expander, matrix)); i++) {
        Value column = step_extract(expander, matrix, i);
        Value term = step_binary(expander, OP_MULTIPLY, column, step_extract(expander, vector, i));
        sum = sum ? step_binary(expander, OP_ADD, sum, term) : term;
    }
    return sum;
}

static Value expand_matrix_row(Expander *expander, Type type, Value matrix, uint32_t row) {
    Value components[4];
    for (uint32_t i = 0; i < type_width(type); i++)
        components[i] = step_extract(expander, step_extract(expander, matrix, i), row);
    return step_construct(expander, type, components);
}

// Column or component `index` of the result, which has the type `part`.
static Value expand_matrix_part(Expander *expander, Op op, Type part, const Value *operands,
                                uint32_t index) {
    if (op == OP_TRANSPOSE) return expand_matrix_row(expander, part, operands[0], index);
    if (op == OP_MATRIX_CONVERT)
        return step_as(expander, OP_CONVERT, part, step_extract(expander, operands[0], index));

    // A scalar is every part of itself, so SCALE may have its operands in either order.
    Value right = step_extract(expander, operands[1], index);
    if (op == OP_VECTOR_TIMES_MATRIX) return step_dot(expander, operands[0], right);
    if (op == OP_MATRIX_TIMES_MATRIX)
        return expander->step(expander, OP_MATRIX_TIMES_VECTOR, part, (Value[]){operands[0], right},
                              2);

    Value left = step_extract(expander, operands[0], index);
    if (op == OP_MATRIX_SCALE) return step_binary(expander, OP_MULTIPLY, left, right);
    return step_binary(expander, op == OP_MATRIX_ADD ? OP_ADD : OP_SUBTRACT, left, right);
}

static Value expand_by_parts(Expander *expander, Op op, Type result, const Value *operands) {
    Value parts[4];
    for (uint32_t i = 0; i < type_info(expander->pool, result)->count; i++)
        parts[i] =
            expand_matrix_part(expander, op, type_element(expander->pool, result), operands, i);
    return step_construct(expander, result, parts);
}

// Expands along each column in turn, from the last. `minors[rows]` is the determinant of that set
// of rows in as many of the last columns, so none is computed twice.
static Value expand_determinant(Expander *expander, Value matrix) {
    uint32_t size = type_columns(step_type(expander, matrix));
    Value cells[4][4], minors[1 << 4] = {0};
    for (uint32_t column = 0; column < size; column++) {
        Value vector = step_extract(expander, matrix, column);
        for (uint32_t row = 0; row < size; row++)
            cells[column][row] = step_extract(expander, vector, row);
    }
    for (uint32_t rows = 1; rows < 1u << size; rows++) {
        uint32_t column = size, term_count = 0;
        for (uint32_t row = 0; row < size; row++)
            column -= rows >> row & 1;
        for (uint32_t row = 0; row < size; row++) {
            if (!(rows >> row & 1)) continue;
            Value term = cells[column][row], minor = minors[rows ^ 1u << row];
            if (minor) term = step_binary(expander, OP_MULTIPLY, term, minor);
            Op join = term_count % 2 ? OP_SUBTRACT : OP_ADD;
            minors[rows] = term_count++ ? step_binary(expander, join, minors[rows], term) : term;
        }
    }
    return minors[(1u << size) - 1];
}

// ---- Geometry ----------------------------------------------------------------------------------

// a.yzx * b.zxy
static Value expand_cross_term(Expander *expander, Value a, Value b) {
    enum { YZX = 1 | 2 << 2 | 0 << 4, ZXY = 2 | 0 << 2 | 1 << 4 };
    Type type = step_type(expander, a);
    a = expander->step(expander, OP_SWIZZLE, type, (Value[]){a, YZX}, 2);
    b = expander->step(expander, OP_SWIZZLE, type, (Value[]){b, ZXY}, 2);
    return step_binary(expander, OP_MULTIPLY, a, b);
}

static Value expand_cross(Expander *expander, Value first, Value second) {
    Value forward = expand_cross_term(expander, first, second);
    return step_binary(expander, OP_SUBTRACT, forward, expand_cross_term(expander, second, first));
}

static Value expand_length(Expander *expander, Value value) {
    if (type_is_scalar(step_type(expander, value))) return step_unary(expander, OP_ABS, value);
    return step_unary(expander, OP_SQRT, step_dot(expander, value, value));
}

// The reciprocal root is quicker on a GPU. Dividing keeps a constant axis exactly 1 long.
static Value expand_normalize(Expander *expander, Value vector) {
    if (!expander->ir)
        return step_binary(expander, OP_DIVIDE, vector, expand_length(expander, vector));
    Value scale = step_unary(expander, OP_INVERSE_SQRT, step_dot(expander, vector, vector));
    return step_binary(expander, OP_MULTIPLY, vector, scale);
}

static Value expand_face_forward(Expander *expander, Value normal, Value incident,
                                 Value reference) {
    Value faces = step_compare(expander, OP_LESS, step_dot(expander, incident, reference), 0);
    return step_select(expander, faces, normal, step_unary(expander, OP_NEGATE, normal));
}

static Value expand_reflect(Expander *expander, Value incident, Value normal) {
    Value twice = step_with_number(expander, OP_MULTIPLY, step_dot(expander, normal, incident), 2);
    return step_binary(expander, OP_SUBTRACT, incident,
                       step_binary(expander, OP_MULTIPLY, twice, normal));
}

static Value expand_square(Expander *expander, Value value) {
    return step_binary(expander, OP_MULTIPLY, value, value);
}

static Value expand_refract(Expander *expander, Value incident, Value normal, Value ratio) {
    Value cosine = step_dot(expander, normal, incident);
    Value sine_squared =
        step_number_with(expander, OP_SUBTRACT, 1, expand_square(expander, cosine));
    Value scaled = step_binary(expander, OP_MULTIPLY, expand_square(expander, ratio), sine_squared);
    Value k = step_number_with(expander, OP_SUBTRACT, 1, scaled);
    Value is_reflected = step_compare(expander, OP_LESS, k, 0);
    Value zero = step_number(expander, incident, 0);
    if (value_is_constant(is_reflected) && constant_bits(expander->pool, is_reflected)) return zero;

    Value bend = step_binary(expander, OP_MULTIPLY, ratio, cosine);
    bend = step_binary(expander, OP_ADD, bend, step_unary(expander, OP_SQRT, k));
    bend = step_binary(expander, OP_MULTIPLY, bend, normal);
    Value along = step_binary(expander, OP_MULTIPLY, ratio, incident);
    return step_select(expander, is_reflected, zero,
                       step_binary(expander, OP_SUBTRACT, along, bend));
}

// ---- Componentwise functions -------------------------------------------------------------------

// log(x + sqrt(x * x + offset)) is asinh for an offset of 1, and acosh for -1.
static Value expand_inverse_hyperbolic(Expander *expander, Value x, double offset) {
    Value radicand = step_with_number(expander, OP_ADD, expand_square(expander, x), offset);
    Value root = step_unary(expander, OP_SQRT, radicand);
    return step_unary(expander, OP_LOG, step_binary(expander, OP_ADD, x, root));
}

static Value expand_atanh(Expander *expander, Value x) {
    Value above = step_number_with(expander, OP_ADD, 1, x);
    Value below = step_number_with(expander, OP_SUBTRACT, 1, x);
    Value logarithm = step_unary(expander, OP_LOG, step_binary(expander, OP_DIVIDE, above, below));
    return step_with_number(expander, OP_MULTIPLY, logarithm, 0.5);
}

// `magnitude`, negated where `x` is negative.
static Value expand_with_sign_of(Expander *expander, Value x, double magnitude) {
    Value is_negative = step_compare(expander, OP_LESS, x, 0);
    Value negative = step_number(expander, x, -magnitude);
    return step_select(expander, is_negative, negative, step_number(expander, x, magnitude));
}

static Value expand_atan2(Expander *expander, Value y, Value x) {
    Value angle = step_unary(expander, OP_ATAN, step_binary(expander, OP_DIVIDE, y, x));
    Value turned =
        step_binary(expander, OP_ADD, angle, expand_with_sign_of(expander, y, EXPAND_PI));
    angle = step_select(expander, step_compare(expander, OP_LESS, x, 0), turned, angle);
    Value upright = expand_with_sign_of(expander, y, EXPAND_PI / 2);
    return step_select(expander, step_compare(expander, OP_EQUAL, x, 0), upright, angle);
}

// Shaders square negative numbers with pow, and get away with it under every other compiler.
static Value expand_pow(Expander *expander, Value base, Value exponent) {
    if (exponent == step_number(expander, exponent, 2)) return expand_square(expander, base);
    Value logarithm = step_unary(expander, OP_LOG2, base);
    return step_unary(expander, OP_EXP2, step_binary(expander, OP_MULTIPLY, logarithm, exponent));
}

static Value expand_remainder(Expander *expander, Value dividend, Value divisor) {
    Value quotient = step_binary(expander, OP_DIVIDE, dividend, divisor);
    if (scalar_is_float(type_scalar(step_type(expander, quotient))))
        quotient = step_unary(expander, OP_TRUNC, quotient);
    return step_binary(expander, OP_SUBTRACT, dividend,
                       step_binary(expander, OP_MULTIPLY, quotient, divisor));
}

static Value expand_abs(Expander *expander, Value x) {
    if (scalar_is_unsigned(type_scalar(step_type(expander, x)))) return x;
    return step_binary(expander, OP_MAX, x, step_unary(expander, OP_NEGATE, x));
}

static Value expand_sign(Expander *expander, Value x) {
    if (!scalar_is_float(type_scalar(step_type(expander, x))))
        return step_clamp(expander, x, -1, 1);
    Value sign = step_number(expander, x, 0);
    Value is_positive = step_compare(expander, OP_GREATER, x, 0);
    sign = step_select(expander, is_positive, step_number(expander, x, 1), sign);
    Value is_negative = step_compare(expander, OP_LESS, x, 0);
    return step_select(expander, is_negative, step_number(expander, x, -1), sign);
}

static Value expand_step_function(Expander *expander, Type result, Value edge, Value x) {
    Value reached = expander->step(expander, OP_LESS_EQUAL, type_with_scalar(result, SCALAR_BOOL),
                                   (Value[]){edge, x}, 2);
    Value one = step_number(expander, x, 1);
    return step_select(expander, reached, one, step_number(expander, x, 0));
}

static Value expand_mix(Expander *expander, Value from, Value to, Value weight) {
    Value rest = step_number_with(expander, OP_SUBTRACT, 1, weight);
    Value first = step_binary(expander, OP_MULTIPLY, from, rest);
    return step_binary(expander, OP_ADD, first, step_binary(expander, OP_MULTIPLY, to, weight));
}

static Value expand_smoothstep(Expander *expander, Value low, Value high, Value x) {
    Value way = step_binary(expander, OP_SUBTRACT, x, low);
    Value t = step_binary(expander, OP_DIVIDE, way, step_binary(expander, OP_SUBTRACT, high, low));
    t = step_unary(expander, OP_SATURATE, t);
    Value factor =
        step_number_with(expander, OP_SUBTRACT, 3, step_with_number(expander, OP_MULTIPLY, t, 2));
    return step_binary(expander, OP_MULTIPLY, expand_square(expander, t), factor);
}

static Value expand_modf(Expander *expander, Type result, Value x) {
    Value whole = step_unary(expander, OP_TRUNC, x);
    return step_construct(expander, result,
                          (Value[]){step_binary(expander, OP_SUBTRACT, x, whole), whole});
}

Value expand_number_op(Expander *expander, Op op, Type result, const Value *operands) {
    Value a = operands[0];
    switch (op) {
    case OP_MATRIX_ADD:
    case OP_MATRIX_SUBTRACT:
    case OP_MATRIX_SCALE:
    case OP_VECTOR_TIMES_MATRIX:
    case OP_MATRIX_TIMES_MATRIX:
    case OP_MATRIX_CONVERT:
    case OP_TRANSPOSE: return expand_by_parts(expander, op, result, operands);
    case OP_MATRIX_TIMES_VECTOR: return expand_matrix_times_vector(expander, a, operands[1]);
    case OP_DETERMINANT: return expand_determinant(expander, a);

    case OP_ALL: return step_reduce(expander, OP_AND, a);
    case OP_ANY: return step_reduce(expander, OP_OR, a);
    case OP_DOT:
        return step_reduce(expander, OP_ADD, step_binary(expander, OP_MULTIPLY, a, operands[1]));
    case OP_CROSS: return expand_cross(expander, a, operands[1]);
    case OP_LENGTH: return expand_length(expander, a);
    case OP_DISTANCE:
        return step_as(expander, OP_LENGTH, result,
                       step_binary(expander, OP_SUBTRACT, a, operands[1]));
    case OP_NORMALIZE: return expand_normalize(expander, a);
    case OP_FACE_FORWARD: return expand_face_forward(expander, a, operands[1], operands[2]);
    case OP_REFLECT: return expand_reflect(expander, a, operands[1]);
    case OP_REFRACT: return expand_refract(expander, a, operands[1], operands[2]);

    case OP_ACOSH: return expand_inverse_hyperbolic(expander, a, -1);
    case OP_ASINH: return expand_inverse_hyperbolic(expander, a, 1);
    case OP_ATANH: return expand_atanh(expander, a);
    case OP_ATAN2: return expand_atan2(expander, a, operands[1]);
    case OP_DEGREES: return step_with_number(expander, OP_MULTIPLY, a, 180 / EXPAND_PI);
    case OP_RADIANS: return step_with_number(expander, OP_MULTIPLY, a, EXPAND_PI / 180);
    case OP_EXP:
        return step_unary(expander, OP_EXP2,
                          step_with_number(expander, OP_MULTIPLY, a, 1 / EXPAND_LN_2));
    case OP_LOG:
        return step_with_number(expander, OP_MULTIPLY, step_unary(expander, OP_LOG2, a),
                                EXPAND_LN_2);
    case OP_POW: return expand_pow(expander, a, operands[1]);

    case OP_REMAINDER: return expand_remainder(expander, a, operands[1]);
    case OP_ABS: return expand_abs(expander, a);
    case OP_SIGN: return expand_sign(expander, a);
    case OP_CLAMP:
        return step_binary(expander, OP_MIN, step_binary(expander, OP_MAX, a, operands[1]),
                           operands[2]);
    case OP_SATURATE: return step_clamp(expander, a, 0, 1);
    case OP_FMA:
        return step_binary(expander, OP_ADD, step_binary(expander, OP_MULTIPLY, a, operands[1]),
                           operands[2]);
    case OP_FRACT: return step_binary(expander, OP_SUBTRACT, a, step_unary(expander, OP_FLOOR, a));
    case OP_MODF: return expand_modf(expander, result, a);
    case OP_MIX: return expand_mix(expander, a, operands[1], operands[2]);
    case OP_STEP: return expand_step_function(expander, result, a, operands[1]);
    case OP_SMOOTHSTEP: return expand_smoothstep(expander, a, operands[1], operands[2]);
    default: return 0;
    }
}
