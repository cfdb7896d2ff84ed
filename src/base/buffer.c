// Growth and formatting of buffers.
#include "base/buffer.h"

#include <stdio.h>

void buffer_grow(Buffer *buffer, size_t extra) {
    size_t limit = buffer->context->limits.output_size;
    if (extra > limit - buffer->size)
        context_fail_limit(buffer->context, NO_SPAN, "the size of the output, in bytes,", limit);
    size_t capacity = buffer->capacity < 64 ? 128 : 2 * buffer->capacity;
    if (capacity < buffer->size + extra) capacity = buffer->size + extra;
    if (capacity > limit) capacity = limit;
    capacity++; // there is always room for a NUL
    char *data = arena_allocate(buffer->context, capacity);
    if (buffer->size) memcpy(data, buffer->data, buffer->size);
    buffer->data = data;
    buffer->capacity = capacity;
}

void buffer_add_decimal(Buffer *buffer, uint64_t number) {
    char digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    buffer_add(buffer, digits + start, sizeof digits - start);
}

static void buffer_format_list(Buffer *buffer, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t length = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    vsnprintf(buffer_extend(buffer, length), length + 1, format, arguments);
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(buffer, format, arguments);
    va_end(arguments);
}

const char *buffer_string(Buffer *buffer) {
    *buffer_extend(buffer, 0) = '\0';
    return buffer->data;
}

const char *text_to_string(Context *context, Text text) {
    char *string = arena_allocate(context, (size_t)text.length + 1);
    if (text.length) memcpy(string, text.data, text.length);
    string[text.length] = '\0';
    return string;
}

Text text_format(Context *context, const char *format, ...) {
    Buffer buffer = {.context = context};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&buffer, format, arguments);
    va_end(arguments);
    return (Text){buffer.data, (uint32_t)buffer.size};
}
