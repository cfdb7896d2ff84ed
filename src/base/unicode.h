// Code points in UTF-8.
#ifndef UMBER_BASE_UNICODE_H
#define UMBER_BASE_UNICODE_H

#include "base/context.h"

enum { UTF8_INVALID = 0x110000 };

// Reads the code point at `*next`, which is before `end`, and moves past it. A byte that starts no
// well-formed sequence is passed alone, and gives UTF8_INVALID.
static inline uint32_t utf8_decode(const uint8_t **next, const uint8_t *end) {
    const uint8_t *bytes = (*next)++;
    if (bytes[0] < 0x80) return bytes[0];
    uint32_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC2 || bytes[0] > 0xF4 || (size_t)(end - bytes) < length) return UTF8_INVALID;
    uint32_t code_point = bytes[0] & (0x7F >> length);
    for (uint32_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) return UTF8_INVALID;
        code_point = code_point << 6 | (bytes[i] & 0x3F);
    }
    uint32_t smallest = length == 4 ? 0x10000 : length == 3 ? 0x800 : 0x80;
    bool is_surrogate = code_point >= 0xD800 && code_point <= 0xDFFF;
    if (code_point < smallest || code_point > 0x10FFFF || is_surrogate) return UTF8_INVALID;
    *next = bytes + length;
    return code_point;
}

// The length of the byte order mark that the text starts with, or 0.
static inline size_t utf8_mark_length(const void *text, size_t size) {
    return size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

// As WGSL counts them. A carriage return and a line feed together are one break.
static inline bool unicode_is_line_break(uint32_t code_point) {
    return (code_point >= '\n' && code_point <= '\r') || code_point == 0x85 ||
           code_point == 0x2028 || code_point == 0x2029;
}

// Whether printing it could steer a terminal, end a line or reorder the text around it.
static inline bool unicode_is_control(uint32_t code_point) {
    return code_point < ' ' || (code_point >= 0x7F && code_point <= 0x9F) || code_point == 0x61C ||
           code_point == 0x200E || code_point == 0x200F ||
           (code_point >= 0x2028 && code_point <= 0x202E) ||
           (code_point >= 0x2066 && code_point <= 0x2069) || code_point == UTF8_INVALID;
}

#endif
