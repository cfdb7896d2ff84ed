// Scalar arithmetic as WGSL defines it, and whether every GPU agrees with it to the bit.
#include "ir/fold_component.h"

#include "base/number.h"
#include "ir/fold.h"

#include <float.h>
#include <math.h>

const FloatFormat *float_format(Scalar scalar) {
    static const FloatFormat binary16 = {11, 15, 0x1p-14, 65504.0};
    static const FloatFormat binary32 = {24, 127, FLT_MIN, FLT_MAX};
    static const FloatFormat binary64 = {53, 1023, DBL_MIN, DBL_MAX};
    if (scalar == SCALAR_F32) return &binary32;
    return scalar == SCALAR_F16 ? &binary16 : &binary64;
}

static Folded folded_exactly(uint64_t bits) {
    return (Folded){FOLD_EXACT, bits};
}

static Folded fold_comparison(Op op, bool less, bool equal, bool greater) {
    switch (op) {
    case OP_EQUAL: return folded_exactly(equal);
    case OP_NOT_EQUAL: return folded_exactly(!equal);
    case OP_LESS: return folded_exactly(less);
    case OP_LESS_EQUAL: return folded_exactly(less || equal);
    case OP_GREATER: return folded_exactly(greater);
    case OP_GREATER_EQUAL: return folded_exactly(greater || equal);
    default: return (Folded){FOLD_COMPOSITE, 0};
    }
}

// ---- Integers and bools ------------------------------------------------------------------------

// Within this part a number is 64 bits, extended as its type's sign demands.

static uint64_t fold_low_ones(uint32_t count) {
    return count < 64 ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
}

static bool fold_is_less(bool is_signed, uint64_t a, uint64_t b) {
    return is_signed ? (int64_t)a < (int64_t)b : a < b;
}

static uint64_t fold_shift_right(bool is_signed, uint64_t a, uint64_t count) {
    uint64_t sign = is_signed && (int64_t)a < 0 ? UINT64_MAX : 0;
    return count < 64 ? ((a ^ sign) >> count) ^ sign : sign;
}

static bool fold_product_overflows(int64_t a, int64_t b) {
    if (a == -1 || b == -1) return a == INT64_MIN || b == INT64_MIN;
    return a != 0 && (int64_t)((uint64_t)a * (uint64_t)b) / a != b;
}

static uint64_t fold_count_ones(uint64_t bits) {
    uint64_t count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

static uint64_t fold_reverse_bits(uint64_t bits, uint32_t width) {
    uint64_t reversed = 0;
    for (uint32_t i = 0; i < width; i++)
        reversed = reversed << 1 | (bits >> i & 1);
    return reversed;
}

static Folded fold_division(Op op, bool is_signed, uint32_t width, uint64_t a, uint64_t b) {
    bool overflows = is_signed && b == UINT64_MAX && a == ~fold_low_ones(width - 1);
    if (b == 0 || overflows) return (Folded){FOLD_WRAPPED, op == OP_DIVIDE ? a : 0};
    if (!is_signed) return folded_exactly(op == OP_DIVIDE ? a / b : a % b);
    int64_t dividend = (int64_t)a, divisor = (int64_t)b;
    return folded_exactly((uint64_t)(op == OP_DIVIDE ? dividend / divisor : dividend % divisor));
}

static Folded fold_shift_left(Scalar scalar, uint64_t a, uint64_t count) {
    uint64_t bits = count < 64 ? (a << count) & fold_low_ones(scalar_bits(scalar)) : 0;
    uint64_t shifted = (uint64_t)scalar_to_integer(scalar, bits);
    bool overflows = fold_shift_right(scalar_is_signed(scalar), shifted, count) != a;
    return (Folded){overflows ? FOLD_WRAPPED : FOLD_EXACT, bits};
}

// Only an abstract integer can overflow in + - and *; the others wrap by definition.
static Folded fold_wrapping(Scalar scalar, uint64_t number, bool overflows_64_bits) {
    bool overflows = overflows_64_bits && scalar == SCALAR_ABSTRACT_INT;
    return (Folded){overflows ? FOLD_OUT_OF_RANGE : FOLD_EXACT, number};
}

// The result may have bits above `width`.
static Folded fold_integer(Op op, Scalar scalar, uint32_t width, const uint64_t operands[3]) {
    bool is_signed = scalar_is_signed(scalar);
    uint64_t a = (uint64_t)scalar_to_integer(scalar, operands[0]);
    uint64_t b = (uint64_t)scalar_to_integer(scalar, operands[1]);
    uint64_t c = (uint64_t)scalar_to_integer(scalar, operands[2]);
    bool negative = fold_is_less(is_signed, a, 0);
    bool less = fold_is_less(is_signed, a, b);
    uint64_t larger = less ? b : a;
    uint64_t shift = scalar == SCALAR_ABSTRACT_INT ? operands[1] : operands[1] & (width - 1);
    uint64_t lowest_one = a & (0 - a);

    switch (op) {
    case OP_ADD: return fold_wrapping(scalar, a + b, ((a ^ (a + b)) & ~(a ^ b)) >> 63);
    case OP_SUBTRACT: return fold_wrapping(scalar, a - b, ((a ^ (a - b)) & (a ^ b)) >> 63);
    case OP_MULTIPLY:
        return fold_wrapping(scalar, a * b, fold_product_overflows((int64_t)a, (int64_t)b));
    case OP_DIVIDE:
    case OP_REMAINDER: return fold_division(op, is_signed, width, a, b);
    case OP_AND: return folded_exactly(a & b);
    case OP_OR: return folded_exactly(a | b);
    case OP_XOR: return folded_exactly(a ^ b);
    case OP_NOT: return folded_exactly(~a);
    case OP_SHIFT_LEFT: return fold_shift_left(scalar, a, shift);
    case OP_SHIFT_RIGHT: return folded_exactly(fold_shift_right(is_signed, a, shift));
    case OP_NEGATE: return folded_exactly(0 - a);
    case OP_ABS: return folded_exactly(negative ? 0 - a : a);
    case OP_SIGN: return folded_exactly(negative ? UINT64_MAX : a != 0);
    case OP_MIN: return folded_exactly(less ? a : b);
    case OP_MAX: return folded_exactly(larger);
    case OP_CLAMP: return folded_exactly(fold_is_less(is_signed, larger, c) ? larger : c);
    case OP_COUNT_ONE_BITS: return folded_exactly(fold_count_ones(operands[0]));
    case OP_FIRST_LEADING_BIT: return folded_exactly((uint64_t)bit_length(negative ? ~a : a) - 1);
    case OP_FIRST_TRAILING_BIT: return folded_exactly((uint64_t)bit_length(lowest_one) - 1);
    case OP_REVERSE_BITS: return folded_exactly(fold_reverse_bits(a, width));
    default: return fold_comparison(op, less, a == b, !less && a != b);
    }
}

// ---- Floats ------------------------------------------------------------------------------------

// GPUs differ on the rest: subnormal numbers, infinities and NaNs.
static bool fold_is_ordinary(Scalar scalar, double number) {
    const FloatFormat *format = float_format(scalar);
    return number == 0 ||
           (fabs(number) >= format->smallest_normal && fabs(number) <= format->largest);
}

static Folded fold_round(Scalar scalar, double number, bool is_exact) {
    if (isnan(number)) return (Folded){FOLD_UNDEFINED, 0};
    // WGSL lets a result just above the largest round either way. Browsers compute an f16 as an
    // f32 and refuse it there.
    if (scalar == SCALAR_F16 && fabsf((float)number) > float_format(scalar)->largest)
        return (Folded){FOLD_OUT_OF_RANGE, 0};
    uint64_t bits = scalar_from_double(scalar, number);
    double rounded = scalar_to_double(scalar, bits);
    if (isinf(rounded)) return (Folded){FOLD_OUT_OF_RANGE, 0};
    return (Folded){is_exact && fold_is_ordinary(scalar, rounded) ? FOLD_EXACT : FOLD_APPROXIMATE,
                    bits};
}

// Unlike arithmetic, a conversion may not round down into the range; and it rounds either way.
static Folded fold_to_float(Scalar scalar, double number) {
    if (!(fabs(number) <= float_format(scalar)->largest)) return (Folded){FOLD_OUT_OF_RANGE, 0};
    uint64_t bits = scalar_from_double(scalar, number);
    bool is_exact = scalar_to_double(scalar, bits) == number && fold_is_ordinary(scalar, number);
    return (Folded){is_exact ? FOLD_EXACT : FOLD_APPROXIMATE, bits};
}

static bool fold_is_power_of_two(double number) {
    int exponent;
    return fabs(frexp(number, &exponent)) == 0.5;
}

static double fold_scale(Scalar scalar, double number, uint64_t exponent_bits) {
    enum { BEYOND_ANY_EXPONENT = 4096 };
    Scalar exponent_type = scalar == SCALAR_ABSTRACT_FLOAT ? SCALAR_ABSTRACT_INT : SCALAR_I32;
    double exponent = scalar_to_double(exponent_type, exponent_bits);
    return ldexp(number, (int)fmin(fmax(exponent, -BEYOND_ANY_EXPONENT), BEYOND_ANY_EXPONENT));
}

// The functions that GPUs approximate. Gives false for any other.
static bool fold_transcendental(Op op, double a, double b, double *result) {
    switch (op) {
    case OP_ACOS: *result = acos(a); break;
    case OP_ACOSH: *result = acosh(a); break;
    case OP_ASIN: *result = asin(a); break;
    case OP_ASINH: *result = asinh(a); break;
    case OP_ATAN: *result = atan(a); break;
    case OP_ATANH: *result = atanh(a); break;
    case OP_ATAN2: *result = atan2(a, b); break;
    case OP_COS: *result = cos(a); break;
    case OP_COSH: *result = cosh(a); break;
    case OP_EXP: *result = exp(a); break;
    case OP_EXP2: *result = exp2(a); break;
    case OP_INVERSE_SQRT: *result = 1 / sqrt(a); break;
    case OP_LOG: *result = log(a); break;
    case OP_LOG2: *result = log2(a); break;
    case OP_POW: *result = a < 0 || (a == 0 && b <= 0) ? NAN : pow(a, b); break;
    case OP_SIN: *result = sin(a); break;
    case OP_SINH: *result = sinh(a); break;
    case OP_SQRT: *result = sqrt(a); break;
    case OP_TAN: *result = tan(a); break;
    case OP_TANH: *result = tanh(a); break;
    default: return false;
    }
    return true;
}

static Folded fold_float(Op op, Scalar scalar, const uint64_t operands[3]) {
    double a = scalar_to_double(scalar, operands[0]);
    double b = scalar_to_double(scalar, operands[1]);
    double c = scalar_to_double(scalar, operands[2]);
    // Either of two zeros may be the larger.
    bool is_ordered = a != b || operands[0] == operands[1];
    double larger = a < b ? b : a;
    double approximation;

    switch (op) {
    case OP_ADD: return fold_round(scalar, a + b, true);
    case OP_SUBTRACT: return fold_round(scalar, a - b, true);
    case OP_MULTIPLY: return fold_round(scalar, a * b, true);
    case OP_DIVIDE: // GPUs multiply by a reciprocal
        if (b == 0) return (Folded){FOLD_UNDEFINED, 0};
        return fold_round(scalar, a / b,
                          fold_is_power_of_two(b) && fold_is_ordinary(scalar, 1 / b));
    case OP_REMAINDER: // by the expansion, a quotient too large for an f16 would be an error
        if (scalar != SCALAR_F16) return (Folded){FOLD_COMPOSITE, 0};
        return fold_round(scalar, fmod(a, b), false);
    case OP_NEGATE: return fold_round(scalar, -a, true);
    case OP_ABS: return fold_round(scalar, fabs(a), true);
    case OP_SIGN: return fold_round(scalar, (a > 0) - (a < 0), true);
    case OP_MIN: return fold_round(scalar, b < a ? b : a, is_ordered);
    case OP_MAX: return fold_round(scalar, larger, is_ordered);
    case OP_CLAMP: return fold_round(scalar, c < larger ? c : larger, is_ordered && b <= c);
    case OP_CEIL: return fold_round(scalar, ceil(a), true);
    case OP_FLOOR: return fold_round(scalar, floor(a), true);
    case OP_ROUND: return fold_round(scalar, nearbyint(a), true);
    case OP_TRUNC: return fold_round(scalar, trunc(a), true);
    case OP_FRACT: return fold_round(scalar, a - floor(a), a >= 0);
    case OP_SATURATE: return fold_round(scalar, a > 0 ? fmin(a, 1) : 0, true);
    case OP_LDEXP: return fold_round(scalar, fold_scale(scalar, a, operands[1]), false);
    case OP_TO_HALF_BITS: return fold_to_float(SCALAR_F16, a);
    case OP_IS_NAN: return folded_exactly(isnan(a) != 0);
    case OP_IS_INFINITE: return folded_exactly(isinf(a) != 0);
    default:
        if (fold_transcendental(op, a, b, &approximation))
            return fold_round(scalar, approximation, false);
        return fold_comparison(op, isless(a, b), a == b, isgreater(a, b));
    }
}

// ---- Conversions -------------------------------------------------------------------------------

// Clamps to the integers that the float type holds too, and rounds toward zero.
static Folded fold_float_to_integer(Scalar result, Scalar operand, double number) {
    if (isnan(number)) return (Folded){FOLD_UNDEFINED, 0};
    bool is_signed = scalar_is_signed(result);
    int value_bits = (int)scalar_bits(result) - is_signed;
    double limit = ldexp(1, value_bits);
    if (number >= limit) {
        int lost_bits = value_bits - float_format(operand)->precision;
        uint64_t lost = lost_bits > 0 ? fold_low_ones((uint32_t)lost_bits) : 0;
        return folded_exactly(fold_low_ones((uint32_t)value_bits) - lost);
    }
    if (!is_signed) return folded_exactly(number > 0 ? (uint64_t)number : 0);
    return folded_exactly(scalar_from_integer(result, (int64_t)fmax(number, -limit)));
}

static Folded fold_from_integer(Scalar result, Scalar operand, uint64_t bits) {
    int64_t number = scalar_to_integer(operand, bits);
    if (scalar_is_float(result)) {
        Folded folded = fold_to_float(result, scalar_to_double(operand, bits));
        bool is_long = fabs(scalar_to_double(operand, bits)) >= 0x1p53; // a double rounds it first
        if (!is_long || folded.outcome == FOLD_OUT_OF_RANGE) return folded;
        if (operand != SCALAR_U64) folded.bits = scalar_from_integer(result, number);
        return (Folded){FOLD_APPROXIMATE, folded.bits};
    }
    uint64_t converted = scalar_from_integer(result, number);
    bool fits = result == SCALAR_BOOL || scalar_to_integer(result, converted) == number;
    return (Folded){fits || operand != SCALAR_ABSTRACT_INT ? FOLD_EXACT : FOLD_OUT_OF_RANGE,
                    converted};
}

Folded fold_convert(Scalar result, Scalar operand, uint64_t bits) {
    if (!scalar_is_float(operand)) return fold_from_integer(result, operand, bits);
    double number = scalar_to_double(operand, bits);
    if (result == SCALAR_BOOL) return folded_exactly(number != 0);
    if (scalar_is_float(result)) return fold_to_float(result, number);
    return fold_float_to_integer(result, operand, number);
}

// ---- Any operation -----------------------------------------------------------------------------

static Folded fold_by_kind(Op op, Scalar result, Scalar operand, const uint64_t operands[3]) {
    if (op == OP_CONVERT) return fold_convert(result, operand, operands[0]);
    if (scalar_is_float(operand)) return fold_float(op, operand, operands);

    uint32_t width = operand == SCALAR_BOOL ? 1 : scalar_bits(operand);
    Folded folded = fold_integer(op, operand, width, operands);
    folded.bits &= fold_low_ones(width);
    return folded;
}

Folded fold_component(Op op, Scalar result, Scalar operand, const uint64_t operands[3]) {
    if (op == OP_SELECT) return folded_exactly(operands[operands[2] != 0]);
    if (op == OP_BITCAST) {
        bool is_finite = isfinite(scalar_to_double(result, operands[0]));
        return (Folded){is_finite ? FOLD_EXACT : FOLD_OUT_OF_RANGE, operands[0]};
    }
    if (op == OP_FROM_HALF_BITS)
        return fold_component(OP_CONVERT, result, SCALAR_F16,
                              (uint64_t[3]){operands[0] & UINT16_MAX});

    Folded folded = fold_by_kind(op, result, operand, operands);
    if (folded.outcome == FOLD_EXACT && scalar_is_float(operand)) {
        for (int i = 0; i < 3; i++)
            if (!fold_is_ordinary(operand, scalar_to_double(operand, operands[i])))
                folded.outcome = FOLD_APPROXIMATE;
    }
    return folded;
}

bool fold_scalar(Op op, Scalar result, Scalar operand, const uint64_t operands[3], uint64_t *bits) {
    Folded folded = fold_component(op, result, operand, operands);
    *bits = folded.bits;
    return folded.outcome <= FOLD_WRAPPED;
}
