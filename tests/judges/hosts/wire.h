// The framing that every judge's host speaks on its standard input and output (host.py has the
// other end). All words are 32 bits, little-endian.
//
// A request is its size, then words and byte strings. A byte string is its size, its bytes, and
// one to four zeros up to a whole word, so it is a C string too.
// A reply is fields, each a size and bytes, then WIRE_END. The first field is the error, if any.
#ifndef UMBER_TESTS_WIRE_H
#define UMBER_TESTS_WIRE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WIRE_END UINT32_MAX

typedef struct {
    void *data;
    uint32_t size;
} WireBytes;

static uint32_t *wire_request;
static uint32_t *wire_cursor;

// Waits for the next request, which stays valid until the one after. False when there is none.
static inline bool wire_receive(void) {
    uint32_t size;
    if (fread(&size, sizeof size, 1, stdin) != 1) return false;
    free(wire_request);
    wire_cursor = wire_request = malloc(size);
    return wire_request && fread(wire_request, 1, size, stdin) == size;
}

static inline uint32_t wire_word(void) {
    return *wire_cursor++;
}

static inline float wire_float(void) {
    float value;
    memcpy(&value, wire_cursor++, sizeof value);
    return value;
}

static inline WireBytes wire_bytes(void) {
    WireBytes bytes;
    bytes.size = wire_word();
    bytes.data = wire_cursor;
    wire_cursor += bytes.size / 4 + 1;
    return bytes;
}

static inline void wire_reply(const void *data, size_t size) {
    uint32_t word = (uint32_t)size;
    fwrite(&word, sizeof word, 1, stdout);
    if (size) fwrite(data, 1, size, stdout);
}

static inline void wire_reply_text(const char *text) {
    wire_reply(text, strlen(text));
}

static inline void wire_reply_seconds(double seconds) {
    char text[32];
    snprintf(text, sizeof text, "%.9f", seconds);
    wire_reply_text(text);
}

static inline void wire_end_reply(void) {
    uint32_t end = WIRE_END;
    fwrite(&end, sizeof end, 1, stdout);
    fflush(stdout);
}

// Ends the host, so that nothing needs cleaning up. The caller shows stderr and starts another.
static inline _Noreturn void wire_fail(const char *what, long code) {
    fprintf(stderr, "%s failed (%#x)\n", what, (unsigned)code);
    _Exit(1);
}

#endif
