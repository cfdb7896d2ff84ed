// The bits of numbers.
#ifndef UMBER_BASE_NUMBER_H
#define UMBER_BASE_NUMBER_H

#include "base/context.h"

static inline uint32_t bits_of_f32(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
static inline float f32_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
static inline uint64_t bits_of_f64(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
static inline double f64_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// Rounds once, to nearest even; too large a value becomes infinity.
uint16_t bits_of_f16(double value);
double f16_from_bits(uint16_t bits);

// Of a value that is not 0.
static inline uint32_t trailing_zeros(uint64_t value) {
#ifdef __GNUC__
    return (uint32_t)__builtin_ctzll(value);
#else
    uint32_t count = 0;
    for (; !(value & 1); value >>= 1)
        count++;
    return count;
#endif
}

// The number of bits up to the highest one that is set.
static inline uint32_t bit_length(uint64_t value) {
#ifdef __GNUC__
    return value ? 64 - (uint32_t)__builtin_clzll(value) : 0;
#else
    uint32_t length = 0;
    for (; value; value >>= 1)
        length++;
    return length;
#endif
}

#endif
