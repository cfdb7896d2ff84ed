// WGSL's numeric literals, read without regard to the locale.
#ifndef UMBER_WGSL_NUMBER_H
#define UMBER_WGSL_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const uint8_t *end; // just past the literal
    const char *error;  // why it is no literal, or NULL
    bool is_float;
    bool is_hexadecimal;
    bool is_inexact; // a hexadecimal float with more bits than a double holds
    uint8_t suffix;  // 'i', 'u', 'f', 'h' or 0
    int64_t integer;
    double real;
} WgslNumber;

// The text starts with a digit, or with a point and a digit, and a NUL follows somewhere. Whether
// the value fits the type that the suffix names is left to the caller.
void wgsl_read_number(const uint8_t *text, WgslNumber *number);

#endif
