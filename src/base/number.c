// IEEE 754 binary16, which C11 lacks.
#include "base/number.h"

#include <math.h>

enum { F16_SIGN = 0x8000, F16_INFINITY = 0x7C00, F16_NAN = 0x7E00, F16_FRACTION_BITS = 10 };

uint16_t bits_of_f16(double value) {
    uint16_t sign = signbit(value) ? F16_SIGN : 0;
    double magnitude = fabs(value);
    if (isnan(value)) return sign | F16_NAN;
    if (magnitude >= 65520.0) return sign | F16_INFINITY;
    int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
    double steps = ldexp(magnitude, F16_FRACTION_BITS - exponent);
    uint32_t rounded = (uint32_t)steps;
    double rest = steps - rounded;
    rounded += rest > 0.5 || (rest == 0.5 && rounded % 2);
    // The leading one of a normal number adds the last 1 to its biased exponent.
    return (uint16_t)(sign | (((uint32_t)(exponent + 14) << F16_FRACTION_BITS) + rounded));
}

double f16_from_bits(uint16_t bits) {
    int exponent = (bits & F16_INFINITY) >> F16_FRACTION_BITS;
    int fraction = bits & ((1 << F16_FRACTION_BITS) - 1);
    double magnitude;
    if (exponent == 0)
        magnitude = ldexp(fraction, -24);
    else if ((bits & F16_INFINITY) == F16_INFINITY)
        magnitude = fraction ? NAN : INFINITY;
    else
        magnitude = ldexp(fraction + (1 << F16_FRACTION_BITS), exponent - 25);
    return bits & F16_SIGN ? -magnitude : magnitude;
}
