// Writes text and JSON into a caller's buffer, as snprintf does: it counts what does not fit.
#ifndef UMBER_API_SINK_H
#define UMBER_API_SINK_H

#include "base/context.h"

typedef struct {
    char *buffer;
    size_t capacity, size;
    // JSON:
    uint32_t depth;
    uint32_t one_line_depth; // the depth from which items share a line, or 0
    bool has_items;          // the innermost open object or array
} Sink;

void sink_add(Sink *sink, const char *string);
void sink_add_number(Sink *sink, uint64_t number);
// With each control character spelt out, but for line feeds if `keeps_lines`.
void sink_add_printable(Sink *sink, const char *string, bool keeps_lines);
size_t sink_finish(Sink *sink); // adds the NUL and returns the length

// Each of these writes a member of an object or, with a NULL key, an element of an array.
// `bracket` is "{" or "[", and then "}" or "]".
void json_open(Sink *sink, const char *key, const char *bracket);
void json_open_line(Sink *sink, const char *key, const char *bracket); // all on one line
void json_close(Sink *sink, const char *bracket);
void json_string(Sink *sink, const char *key, const char *string); // null for NULL
void json_number(Sink *sink, const char *key, uint64_t number);
void json_bool(Sink *sink, const char *key, bool truth);

#endif
