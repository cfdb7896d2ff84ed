// Places messages in their source, and formats them.
#include "api/message.h"

#include "api/sink.h"
#include "base/array.h"
#include "base/unicode.h"

#include <stdlib.h>

// How much of a long line an excerpt shows, in bytes before and after the message's offset.
enum { EXCERPT_BEFORE = 100, EXCERPT_AFTER = 120, EXCERPT_TAB_WIDTH = 4 };

// Where a walk over the source has got to.
typedef struct {
    uint32_t offset, utf16_offset;
    uint32_t line, line_offset, column, utf16_column;
} SourceCursor;

// The start or the end of a message's span.
typedef struct {
    uint32_t offset, message;
    bool is_end;
} SpanEdge;

static int message_compare_edges(const void *first, const void *second) {
    const SpanEdge *a = first, *b = second;
    if (a->offset != b->offset) return a->offset < b->offset ? -1 : 1;
    return a->is_end - b->is_end;
}

static void message_advance(SourceCursor *cursor, Text source, uint32_t offset) {
    const uint8_t *start = (const uint8_t *)source.data, *end = start + source.length;
    const uint8_t *next = start + cursor->offset;
    while (next < start + offset) {
        uint32_t code_point = utf8_decode(&next, end);
        uint32_t units = code_point > 0xFFFF && code_point != UTF8_INVALID ? 2 : 1;
        cursor->utf16_offset += units;
        cursor->utf16_column += units;
        cursor->column++;
        bool is_half_break = code_point == '\r' && next < end && *next == '\n';
        if (unicode_is_line_break(code_point) && !is_half_break) {
            cursor->line++;
            cursor->line_offset = (uint32_t)(next - start);
            cursor->column = cursor->utf16_column = 1;
        }
    }
    cursor->offset = (uint32_t)(next - start);
}

// The cells that a terminal gives it, for the common combining marks and wide scripts.
static uint32_t message_cell_count(uint32_t code_point) {
    static const uint32_t wide[][2] = {{0x1100, 0x115F},  {0x2E80, 0xA4CF}, {0xAC00, 0xD7A3},
                                       {0xF900, 0xFAFF},  {0xFF00, 0xFF60}, {0x1F300, 0x1FAFF},
                                       {0x20000, 0x3FFFD}};
    if (code_point == '\t') return EXCERPT_TAB_WIDTH;
    if (code_point >= 0x300 && code_point <= 0x36F) return 0;
    for (size_t i = 0; i < COUNT_OF(wide); i++)
        if (code_point >= wide[i][0] && code_point <= wide[i][1]) return 2;
    return 1;
}

static void message_take_excerpt(Context *context, Text source, uint32_t line_offset,
                                 UmberMessage *message) {
    Buffer line = {.context = context}, carets = {.context = context};
    const uint8_t *start = (const uint8_t *)source.data, *end = start + source.length;
    const uint8_t *first = start + message->offset, *next = start + line_offset;
    if (first - next > EXCERPT_BEFORE) {
        for (next = first - EXCERPT_BEFORE; next < first && (*next & 0xC0) == 0x80;)
            next++;
        buffer_add_string(&line, "...");
        buffer_add_string(&carets, "   ");
    }
    bool has_caret = false;
    while (next < end) {
        const uint8_t *here = next;
        uint32_t code_point = utf8_decode(&next, end);
        if (unicode_is_line_break(code_point)) break;
        if (here - first > EXCERPT_AFTER) {
            buffer_add_string(&line, "...");
            break;
        }
        uint32_t cells = message_cell_count(code_point);
        if (code_point == '\t') {
            memset(buffer_extend(&line, cells), ' ', cells);
        } else if (unicode_is_control(code_point)) {
            buffer_add_string(&line, "\xEF\xBF\xBD"); // the replacement character
        } else {
            buffer_add(&line, here, (size_t)(next - here));
        }
        if (here >= first + message->length) continue;
        has_caret = next > first;
        memset(buffer_extend(&carets, cells), has_caret ? '^' : ' ', cells);
    }
    if (!has_caret) buffer_add_char(&carets, '^');
    message->source_line = buffer_string(&line);
    message->carets = buffer_string(&carets);
}

void message_lift_limits(Context *context) {
    context->limits.memory = context->limits.output_size = SIZE_MAX / 2;
}

UmberMessages message_locate_all(Context *context, const Source *source, const Context *from) {
    const Message *messages = from->messages.items;
    size_t count = from->messages.count;
    if (count == 0) return (UmberMessages){0};
    UmberMessage *located = NEW_UNINITIALIZED(context, UmberMessage, count);
    Text text = source->bytes;
    const char *file = text_to_string(context, text_from(source->file));
    SpanEdge *edges = NEW_UNINITIALIZED(context, SpanEdge, 2 * count);
    size_t edge_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        Span span = messages[i].span;
        uint32_t offset = min_u32(span.offset, text.length);
        uint32_t length = min_u32(span.length, text.length - offset);
        located[i] = (UmberMessage){.severity = messages[i].severity,
                                    .text = text_to_string(context, text_from(messages[i].text)),
                                    .file = file,
                                    .offset = offset,
                                    .length = length,
                                    .source_line = "",
                                    .carets = ""};
        if (!source->is_text || (span.offset == 0 && span.length == 0)) continue;
        edges[edge_count++] = (SpanEdge){offset, i, false};
        edges[edge_count++] = (SpanEdge){offset + length, i, true};
    }
    qsort(edges, edge_count, sizeof *edges, message_compare_edges);

    uint32_t mark = (uint32_t)utf8_mark_length(text.data, text.length);
    SourceCursor cursor = {.offset = mark,
                           .utf16_offset = mark != 0,
                           .line = 1,
                           .line_offset = mark,
                           .column = 1,
                           .utf16_column = 1};
    for (size_t i = 0; i < edge_count; i++) {
        UmberMessage *message = &located[edges[i].message];
        message_advance(&cursor, text, edges[i].offset);
        if (edges[i].is_end) {
            message->utf16_length = cursor.utf16_offset - message->utf16_offset;
            continue;
        }
        message->line = cursor.line;
        message->column = cursor.column;
        message->utf16_offset = cursor.utf16_offset;
        message->utf16_column = cursor.utf16_column;
        message_take_excerpt(context, text, cursor.line_offset, message);
    }
    return (UmberMessages){located, count};
}

static const struct {
    const char *name, *color;
} message_severities[] = {
    [UMBER_ERROR] = {"error", "\x1b[1;31m"},
    [UMBER_WARNING] = {"warning", "\x1b[1;33m"},
    [UMBER_INFO] = {"info", "\x1b[1;34m"},
    [UMBER_NOTE] = {"note", "\x1b[1;36m"},
};

static void message_write_text(Sink *sink, const UmberMessage *message, bool colored) {
    const char *color = colored ? message_severities[message->severity].color : "";
    const char *bold = colored ? "\x1b[1m" : "", *plain = colored ? "\x1b[0m" : "";
    bool has_file =
        message->file && *message->file && (message->line || message->severity != UMBER_NOTE);
    sink_add(sink, bold);
    if (has_file) sink_add_printable(sink, message->file, false);
    if (message->line) {
        if (has_file) sink_add(sink, ":");
        sink_add_number(sink, message->line);
        sink_add(sink, ":");
        sink_add_number(sink, message->column);
    }
    if (has_file || message->line) sink_add(sink, ": ");
    sink_add(sink, color);
    sink_add(sink, message_severities[message->severity].name);
    sink_add(sink, ": ");
    sink_add(sink, plain);
    sink_add_printable(sink, message->text, true);
    sink_add(sink, "\n");
    if (!message->line) return;

    sink_add(sink, "  ");
    sink_add_number(sink, message->line);
    sink_add(sink, " | ");
    sink_add(sink, message->source_line);
    sink_add(sink, "\n  ");
    for (uint32_t line = message->line; line; line /= 10)
        sink_add(sink, " ");
    sink_add(sink, " | ");
    sink_add(sink, color);
    sink_add(sink, message->carets);
    sink_add(sink, plain);
    sink_add(sink, "\n");
}

static void message_write_json(Sink *sink, const UmberMessage *message) {
    json_open_line(sink, NULL, "{");
    json_string(sink, "severity", message_severities[message->severity].name);
    json_string(sink, "text", message->text);
    json_string(sink, "file", message->file);
    json_number(sink, "offset", message->offset);
    json_number(sink, "length", message->length);
    json_number(sink, "line", message->line);
    json_number(sink, "column", message->column);
    json_number(sink, "utf16_offset", message->utf16_offset);
    json_number(sink, "utf16_length", message->utf16_length);
    json_number(sink, "utf16_column", message->utf16_column);
    json_string(sink, "source_line", message->source_line);
    json_close(sink, "}");
}

size_t umber_format_messages(UmberMessages messages, UmberMessageStyle style, char *buffer,
                             size_t capacity) {
    Sink sink = {.buffer = buffer, .capacity = capacity};
    if (style == UMBER_JSON) json_open(&sink, NULL, "[");
    for (size_t i = 0; i < messages.count; i++) {
        if (style == UMBER_JSON) {
            message_write_json(&sink, &messages.items[i]);
        } else {
            message_write_text(&sink, &messages.items[i], style == UMBER_COLOR_TEXT);
        }
    }
    if (style == UMBER_JSON) json_close(&sink, "]");
    return sink_finish(&sink);
}
