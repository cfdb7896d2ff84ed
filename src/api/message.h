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

// The messages of `from`, in the arena of `context`. One pass over the source serves them all.
UmberMessages message_locate_all(Context *context, const Source *source, const Context *from);
// The limits that a call has just run into must not keep it from saying so.
void message_lift_limits(Context *context);

#endif
