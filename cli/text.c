// Growing strings.
#include "cli.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *memory) {
    if (memory) return memory;
    fputs("umber: error: out of memory\n", stderr);
    exit(EXIT_USAGE);
}

void *cli_allocate(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size));
}

char *cli_text_reserve(Text *text, size_t size) {
    if (text->capacity - text->size <= size) {
        text->capacity = text->size + (size > text->size ? size : text->size) + 64;
        text->data = checked(realloc(text->data, text->capacity));
    }
    return text->data + text->size;
}

void cli_append(Text *text, const void *data, size_t size) {
    char *end = cli_text_reserve(text, size);
    if (size) memcpy(end, data, size);
    end[size] = '\0';
    text->size += size;
}

void cli_print(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    cli_print_list(text, format, arguments);
    va_end(arguments);
}

void cli_print_list(Text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    vsnprintf(cli_text_reserve(text, size), size + 1, format, again);
    va_end(again);
    text->size += size;
}

void cli_text_free(Text *text) {
    free(text->data);
    *text = (Text){0};
}

UmberBytes cli_bytes(const Text *text) {
    return (UmberBytes){text->data, text->size};
}
