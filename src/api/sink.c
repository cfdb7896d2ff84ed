// Text and JSON in a caller's buffer.
#include "api/sink.h"

#include "base/unicode.h"

#include <stdio.h>

static void sink_add_bytes(Sink *sink, const void *bytes, size_t count) {
    if (sink->size < sink->capacity) {
        size_t room = sink->capacity - sink->size;
        memcpy(sink->buffer + sink->size, bytes, count < room ? count : room);
    }
    sink->size += count;
}

void sink_add(Sink *sink, const char *string) {
    sink_add_bytes(sink, string, strlen(string));
}

void sink_add_number(Sink *sink, uint64_t number) {
    char digits[24];
    snprintf(digits, sizeof digits, "%llu", (unsigned long long)number);
    sink_add(sink, digits);
}

typedef enum { SINK_ONE_LINE, SINK_LINES, SINK_JSON_STRING } SinkEscapes;

static void sink_add_escaped(Sink *sink, const char *string, SinkEscapes escapes) {
    const uint8_t *next = (const uint8_t *)string, *end = next + strlen(string);
    while (next < end) {
        const uint8_t *start = next;
        uint32_t code_point = utf8_decode(&next, end);
        if (code_point == '\n') {
            sink_add(sink, escapes == SINK_LINES ? "\n" : "\\n");
        } else if (unicode_is_control(code_point)) {
            char escape[12];
            unsigned shown = code_point == UTF8_INVALID ? 0xFFFD : code_point;
            snprintf(escape, sizeof escape, "\\u%04x", shown);
            sink_add(sink, escape);
        } else {
            if (escapes == SINK_JSON_STRING && (code_point == '"' || code_point == '\\'))
                sink_add(sink, "\\");
            sink_add_bytes(sink, start, (size_t)(next - start));
        }
    }
}

void sink_add_printable(Sink *sink, const char *string, bool keeps_lines) {
    sink_add_escaped(sink, string, keeps_lines ? SINK_LINES : SINK_ONE_LINE);
}

size_t sink_finish(Sink *sink) {
    if (sink->capacity)
        sink->buffer[sink->size < sink->capacity ? sink->size : sink->capacity - 1] = '\0';
    return sink->size;
}

static void json_new_line(Sink *sink) {
    sink_add(sink, "\n");
    for (uint32_t i = 0; i < sink->depth; i++)
        sink_add(sink, "  ");
}

static void json_start_item(Sink *sink, const char *key) {
    if (sink->has_items) sink_add(sink, sink->one_line_depth ? ", " : ",");
    if (sink->depth && !sink->one_line_depth) json_new_line(sink);
    sink->has_items = true;
    if (!key) return;
    sink_add(sink, "\"");
    sink_add(sink, key);
    sink_add(sink, "\": ");
}

void json_open(Sink *sink, const char *key, const char *bracket) {
    json_start_item(sink, key);
    sink_add(sink, bracket);
    sink->depth++;
    sink->has_items = false;
}

void json_open_line(Sink *sink, const char *key, const char *bracket) {
    json_open(sink, key, bracket);
    if (!sink->one_line_depth) sink->one_line_depth = sink->depth;
}

void json_close(Sink *sink, const char *bracket) {
    sink->depth--;
    if (sink->has_items && !sink->one_line_depth) json_new_line(sink);
    if (sink->one_line_depth > sink->depth) sink->one_line_depth = 0;
    sink_add(sink, bracket);
    sink->has_items = true;
}

void json_string(Sink *sink, const char *key, const char *string) {
    json_start_item(sink, key);
    if (!string) {
        sink_add(sink, "null");
        return;
    }
    sink_add(sink, "\"");
    sink_add_escaped(sink, string, SINK_JSON_STRING);
    sink_add(sink, "\"");
}

void json_number(Sink *sink, const char *key, uint64_t number) {
    json_start_item(sink, key);
    sink_add_number(sink, number);
}

void json_bool(Sink *sink, const char *key, bool truth) {
    json_start_item(sink, key);
    sink_add(sink, truth ? "true" : "false");
}
