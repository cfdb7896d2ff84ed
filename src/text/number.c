// Numbers as text, whatever the locale.
#include "base/number.h"
#include "text/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// digits * 10^exponent.
typedef struct {
    uint64_t digits;
    int exponent;
} Decimal;

// Within a few units in the last place, for exponents that an f32 needs.
static double times_power_of_ten(double value, int exponent) {
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    enum { STEP = COUNT_OF(powers) - 1 };
    for (; exponent > STEP; exponent -= STEP)
        value *= powers[STEP];
    for (; exponent < -STEP; exponent += STEP)
        value /= powers[STEP];
    return exponent < 0 ? value / powers[-exponent] : value * powers[exponent];
}

// Looks for the shortest decimal strictly between the points halfway to the float's neighbours,
// with a margin far wider than the error of the double arithmetic here. So it reads back as this
// float whether a compiler rounds it once or, like WGSL, twice.
static Decimal shortest_narrow_decimal(Scalar scalar, uint64_t bits) {
    double value = scalar_to_double(scalar, bits);
    double gap_below = value - scalar_to_double(scalar, bits - 1);
    double above = scalar_to_double(scalar, bits + 1);
    double margin = value * 0x1p-44;
    double low = value - gap_below / 2 + margin;
    // WGSL refuses a decimal above the greatest float, even one that would round to it.
    double high = isinf(above) ? value : (value + above) / 2 - margin;

    const double log10_of_2 = 0.30103;
    for (int exponent = (int)floor(ilogb(value) * log10_of_2) + 1;; exponent--) {
        uint64_t digits = (uint64_t)(times_power_of_ten(value, -exponent) + 0.5);
        double candidate = times_power_of_ten((double)digits, exponent);
        if (candidate >= low && candidate <= high) return (Decimal){digits, exponent};
    }
}

// Only SPIR-V has these, so speed does not matter. The locale's decimal point is skipped on the
// way out, and left out on the way back.
static Decimal shortest_wide_decimal(double value) {
    for (int precision = 0;; precision++) {
        char text[48];
        snprintf(text, sizeof text, "%.*e", precision, value);
        Decimal decimal = {0, 0};
        const char *next = text;
        for (; *next != 'e'; next++) {
            if (*next >= '0' && *next <= '9') decimal.digits = 10 * decimal.digits + (*next - '0');
        }
        decimal.exponent = (int)strtol(next + 1, NULL, 10) - precision;
        snprintf(text, sizeof text, "%llue%d", (unsigned long long)decimal.digits,
                 decimal.exponent);
        if (precision == 16 || strtod(text, NULL) == value) return decimal;
    }
}

static void put_zeros(Printer *printer, int count) {
    memset(buffer_extend(&printer->out, (size_t)count), '0', (size_t)count);
}

static void put_decimal_float(Printer *printer, Decimal decimal) {
    enum { MOST_WHOLE_DIGITS = 10, MOST_LEADING_ZEROS = 4 };
    for (; decimal.digits % 10 == 0; decimal.digits /= 10)
        decimal.exponent++;
    char storage[20];
    char *digits = storage + sizeof storage;
    int count = 0;
    for (; decimal.digits; decimal.digits /= 10, count++)
        *--digits = (char)('0' + decimal.digits % 10);

    int whole = count + decimal.exponent;
    bool is_scientific = whole > MOST_WHOLE_DIGITS || whole < -MOST_LEADING_ZEROS;
    int point = is_scientific ? 1 : whole;
    if (point <= 0) {
        put(printer, "0.");
        put_zeros(printer, -point);
        buffer_add(&printer->out, digits, (size_t)count);
    } else if (point < count) {
        buffer_add(&printer->out, digits, (size_t)point);
        put_char(printer, '.');
        buffer_add(&printer->out, digits + point, (size_t)(count - point));
    } else {
        buffer_add(&printer->out, digits, (size_t)count);
        put_zeros(printer, point - count);
        put(printer, ".0");
    }
    if (is_scientific) {
        put(printer, whole > 0 ? "e" : "e-");
        put_decimal(printer, (uint64_t)abs(whole - 1));
    }
}

static uint64_t sign_bit_of_scalar(Scalar scalar) {
    return (uint64_t)1 << (scalar_bits(scalar) - 1);
}

bool number_is_negative(Scalar scalar, uint64_t bits) {
    return (scalar_is_float(scalar) || scalar_is_signed(scalar)) &&
           bits & sign_bit_of_scalar(scalar);
}

static void put_magnitude(Printer *printer, Scalar scalar, uint64_t bits) {
    double value = scalar_to_double(scalar, bits);
    if (value < 1e10 && value == (double)(uint64_t)value) {
        put_decimal(printer, (uint64_t)value);
        put(printer, ".0");
    } else if (scalar == SCALAR_F64) {
        put_decimal_float(printer, shortest_wide_decimal(value));
    } else {
        put_decimal_float(printer, shortest_narrow_decimal(scalar, bits));
    }
}

void put_number(Printer *printer, Scalar scalar, uint64_t bits) {
    bool is_negative = number_is_negative(scalar, bits);
    if (is_negative) put_char(printer, '-');
    if (scalar == SCALAR_BOOL)
        put(printer, bits ? "true" : "false");
    else if (scalar_is_float(scalar))
        put_magnitude(printer, scalar, bits & ~sign_bit_of_scalar(scalar));
    else
        put_decimal(printer, is_negative ? 0 - (uint64_t)scalar_to_integer(scalar, bits) : bits);
}

void put_hexadecimal(Printer *printer, uint64_t number) {
    put(printer, "0x");
    for (uint32_t count = (bit_length(number | 1) + 3) / 4; count-- > 0;)
        put_char(printer, "0123456789abcdef"[number >> 4 * count & 15]);
}
