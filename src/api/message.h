// Turns a context's messages into the API's, with lines, columns and excerpts.
#ifndef UMBER_API_MESSAGE_H
#define UMBER_API_MESSAGE_H

#include "base/buffer.h"

// What spans refer to.
typedef struct {
    const char *file;
    Text bytes;
    bool is_text;
} Source;

// Fills in `located`, with strings in the arena of `context`. One pass over the source serves all.
void message_locate_all(Context *context, const Source *source, const Message *messages,
                        size_t count, UmberMessage *located);
// Copies the strings too.
UmberMessage message_copy(Context *context, UmberMessage message);

#endif
