// Finds the name that a mistyped one most likely stands for:
//
//     Suggestion suggestion = {.mistyped = name};
//     for (each known name) suggestion_consider(&suggestion, known);
//     if (suggestion.nearest.length) ...
#ifndef UMBER_BASE_SPELLING_H
#define UMBER_BASE_SPELLING_H

#include "base/buffer.h"

typedef struct {
    Text mistyped;
    Text nearest; // the first of the nearest candidates; empty if none was near
    uint32_t distance;
} Suggestion;

// Takes a bounded time, however long the names.
void suggestion_consider(Suggestion *suggestion, Text candidate);

#endif
