// Borrowed text, and a buffer that text or bytes are written to.
#ifndef UMBER_BASE_BUFFER_H
#define UMBER_BASE_BUFFER_H

#include "base/context.h"

// UTF-8 with no NUL at its end. All zeros is the empty text.
typedef struct {
    const char *data;
    uint32_t length;
} Text;

#define TEXT_LITERAL(literal) ((Text){"" literal, sizeof(literal) - 1})
// The two arguments of "%.*s".
#define TEXT_ARGUMENTS(text) (int)(text).length, ((text).data ? (text).data : "")

static inline Text text_from(const char *string) {
    return (Text){string, (uint32_t)strlen(string)};
}
static inline bool text_equal(Text a, Text b) {
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}
// A copy in the arena, with a NUL.
const char *text_to_string(Context *context, Text text);
// Formats into the arena, with a NUL. Not for floats, which follow the locale.
PRINTF_LIKE(2) Text text_format(Context *context, const char *format, ...);

// Start one as `Buffer buffer = {.context = context}`. It stops at the limit on output size.
typedef struct {
    Context *context;
    char *data;
    size_t size, capacity;
} Buffer;

// Makes room for `extra` more bytes.
void buffer_grow(Buffer *buffer, size_t extra);

// Adds `size` bytes for the caller to fill in.
static inline char *buffer_extend(Buffer *buffer, size_t size) {
    if (buffer->capacity - buffer->size <= size) buffer_grow(buffer, size);
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

static inline void buffer_add(Buffer *buffer, const void *data, size_t size) {
    if (size) memcpy(buffer_extend(buffer, size), data, size);
}
static inline void buffer_add_char(Buffer *buffer, char character) {
    *buffer_extend(buffer, 1) = character;
}
static inline void buffer_add_string(Buffer *buffer, const char *string) {
    buffer_add(buffer, string, strlen(string));
}
static inline void buffer_add_text(Buffer *buffer, Text text) {
    buffer_add(buffer, text.data, text.length);
}
void buffer_add_decimal(Buffer *buffer, uint64_t number);
// Slow beside the calls above, and not for floats, which follow the locale.
PRINTF_LIKE(2) void buffer_format(Buffer *buffer, const char *format, ...);
// The contents, with a NUL after them that the size does not count.
const char *buffer_string(Buffer *buffer);

// Little-endian words, at any alignment.
static inline uint32_t load_u32(const void *memory) {
    const uint8_t *bytes = memory;
    return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}
static inline void store_u32(void *memory, uint32_t word) {
    uint8_t *bytes = memory;
    bytes[0] = (uint8_t)word;
    bytes[1] = (uint8_t)(word >> 8);
    bytes[2] = (uint8_t)(word >> 16);
    bytes[3] = (uint8_t)(word >> 24);
}
static inline void buffer_add_u32(Buffer *buffer, uint32_t word) {
    store_u32(buffer_extend(buffer, sizeof word), word);
}

#endif
