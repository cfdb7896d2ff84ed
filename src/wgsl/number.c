// Reads numeric literals (WGSL 3.5.2).
#include "wgsl/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    NUMBER_MAX_EXACT_DIGITS = 18, // this many decimal digits always fit an int64_t
    NUMBER_MAX_EXACT_POWER = 22,  // 1e22 is the largest power of ten that a double holds
    NUMBER_KEPT_DIGITS = 64,      // WGSL asks for 20
};

// Larger than any count of digits, so that an exponent cut off here still overflows or underflows.
#define NUMBER_HUGE_EXPONENT ((int64_t)1 << 40)

static const char number_too_large[] = "the value is too large for any number type";

static bool number_is_digit(uint8_t byte) {
    return (uint8_t)(byte - '0') < 10;
}

// Gives 16 for a byte that is no hexadecimal digit.
static unsigned number_hexadecimal_digit(uint8_t byte) {
    if (number_is_digit(byte)) return byte - '0';
    uint8_t letter = (uint8_t)((byte | 0x20) - 'a');
    return letter < 6 ? letter + 10u : 16;
}

// Reads what follows the 'e' or 'p' at `text`. Gives `text` itself if no digits follow.
static const uint8_t *number_read_exponent(const uint8_t *text, int64_t *exponent) {
    bool is_negative = text[1] == '-';
    const uint8_t *next = text + 1 + (is_negative || text[1] == '+');
    if (!number_is_digit(*next)) return text;

    int64_t value = 0;
    for (; number_is_digit(*next); next++)
        if (value < NUMBER_HUGE_EXPONENT) value = value * 10 + (*next - '0');
    *exponent = is_negative ? -value : value;
    return next;
}

static void number_read_suffix(WgslNumber *number, uint8_t first, uint8_t second) {
    if (*number->end == first || *number->end == second) number->suffix = *number->end++;
}

// Rounds `significand` times two to the `exponent` to the nearest double, ties to even.
// `has_more` says that nonzero bits follow those of the significand.
static void number_round_binary(WgslNumber *number, uint64_t significand, int64_t exponent,
                                bool has_more) {
    if (significand == 0) return;
    for (; !(significand >> 63); significand <<= 1)
        exponent--;

    int64_t smallest_exponent = DBL_MIN_EXP - DBL_MANT_DIG;
    int64_t dropped = 64 - DBL_MANT_DIG;
    if (exponent + dropped < smallest_exponent) dropped = smallest_exponent - exponent;
    if (dropped > 64) {
        number->is_inexact = true;
        return;
    }

    uint64_t kept = significand >> (dropped - 1) >> 1;
    uint64_t rest = significand << (64 - dropped) | has_more;
    uint64_t half = (uint64_t)1 << 63;
    kept += rest > half || (rest == half && (kept & 1));
    number->is_inexact = rest != 0;
    exponent += dropped;
    number->real = ldexp((double)kept, exponent > DBL_MAX_EXP ? DBL_MAX_EXP : (int)exponent);
}

static void number_read_hexadecimal(const uint8_t *digits, WgslNumber *number) {
    uint64_t significand = 0;
    int64_t scale = 0;
    bool has_more = false, has_point = false, has_digits = false;
    const uint8_t *next = digits;
    for (;; next++) {
        if (*next == '.' && !has_point) {
            has_point = true;
            continue;
        }
        unsigned digit = number_hexadecimal_digit(*next);
        if (digit == 16) break;
        has_digits = true;
        if (has_point) scale -= 4;
        if (significand >> 60) {
            has_more |= digit != 0;
            scale += 4;
        } else {
            significand = significand << 4 | digit;
        }
    }

    int64_t exponent = 0;
    number->end = (*next | 0x20) == 'p' ? number_read_exponent(next, &exponent) : next;
    number->is_hexadecimal = true;
    number->is_float = has_point || number->end != next;
    if (!has_digits) {
        number->error = "expected hexadecimal digits after '0x'";
    } else if (number->is_float) {
        if (number->end != next) number_read_suffix(number, 'f', 'h');
        number_round_binary(number, significand, scale + exponent, has_more);
        if (number->real > DBL_MAX) number->error = number_too_large;
    } else {
        number_read_suffix(number, 'i', 'u');
        number->integer = (int64_t)(significand & INT64_MAX);
        if (scale != 0 || significand > INT64_MAX) number->error = number_too_large;
    }
}

// The digits from `begin` to `end`, any point among them ignored, times ten to the `exponent`.
// strtod takes its decimal point from the locale, so it gets digits and an exponent only.
static double number_round_decimal(const uint8_t *begin, const uint8_t *end, int64_t exponent) {
    char text[NUMBER_KEPT_DIGITS + 32];
    size_t length = 0;
    bool has_more = false;
    for (const uint8_t *next = begin; next < end; next++) {
        if (*next == '.' || (*next == '0' && length == 0)) continue;
        if (length < NUMBER_KEPT_DIGITS) {
            text[length++] = (char)*next;
        } else {
            has_more |= *next != '0';
            exponent++;
        }
    }
    if (length == 0) return 0;
    if (has_more) {
        text[length++] = '1';
        exponent--;
    }
    snprintf(text + length, sizeof text - length, "e%lld", (long long)exponent);
    return strtod(text, NULL);
}

static void number_read_long_integer(const uint8_t *begin, const uint8_t *end, WgslNumber *number) {
    number->integer = 0;
    for (const uint8_t *next = begin; next < end && !number->error; next++) {
        int digit = *next - '0';
        if (number->integer > (INT64_MAX - digit) / 10)
            number->error = number_too_large;
        else
            number->integer = number->integer * 10 + digit;
    }
}

static void number_read_decimal(const uint8_t *text, WgslNumber *number) {
    static const double powers_of_ten[NUMBER_MAX_EXACT_POWER + 1] = {
        1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
        1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

    uint64_t significand = 0; // wraps unless `is_short`
    const uint8_t *next = text;
    for (; number_is_digit(*next); next++)
        significand = significand * 10 + (*next - '0');
    const uint8_t *whole_end = next;
    int64_t fraction_length = 0;
    if (*next == '.') {
        for (next++; number_is_digit(*next); next++)
            significand = significand * 10 + (*next - '0');
        fraction_length = next - whole_end - 1;
    }
    bool is_short = whole_end - text + fraction_length <= NUMBER_MAX_EXACT_DIGITS;

    int64_t exponent = 0;
    number->end = (*next | 0x20) == 'e' ? number_read_exponent(next, &exponent) : next;
    bool is_whole = number->end == whole_end;
    if (is_whole && text[0] == '0' && whole_end - text > 1)
        number->error = "a whole number cannot start with 0";
    number_read_suffix(number, 'f', 'h');
    number->is_float = number->end != whole_end;
    if (!number->is_float) {
        number_read_suffix(number, 'i', 'u');
        if (is_short)
            number->integer = (int64_t)significand;
        else
            number_read_long_integer(text, whole_end, number);
        return;
    }

    // One operation on two exact doubles rounds correctly, unless the machine works more widely.
    exponent -= fraction_length;
    if (FLT_EVAL_METHOD == 0 && is_short && significand >> DBL_MANT_DIG == 0 &&
        exponent >= -NUMBER_MAX_EXACT_POWER && exponent <= NUMBER_MAX_EXACT_POWER) {
        double exact = (double)(int64_t)significand;
        number->real =
            exponent < 0 ? exact / powers_of_ten[-exponent] : exact * powers_of_ten[exponent];
    } else {
        number->real = number_round_decimal(text, next, exponent);
        if (number->real > DBL_MAX) number->error = number_too_large;
    }
}

void wgsl_read_number(const uint8_t *text, WgslNumber *number) {
    *number = (WgslNumber){0};
    if (text[0] == '0' && (text[1] | 0x20) == 'x')
        number_read_hexadecimal(text + 2, number);
    else
        number_read_decimal(text, number);
}
