// Look-ups in the tables that constants.h declares.
#ifndef UMBER_SPIRV_NAMES_H
#define UMBER_SPIRV_NAMES_H

#include "base/context.h"

typedef struct {
    const uint16_t *values; // rising
    uint32_t count;
    const char *const *rows; // their names in the same order, each followed by a space
} SpirvNames;

// For messages: a name such as "OpLoad" or "Geometry", or the value in decimal if it has none.
const char *spirv_name(Context *context, const SpirvNames *names, uint32_t value);

// The words after an opcode that declare its result: 0, 1 for an id, or 2 for a type and an id.
// An unknown opcode gives -1.
int spirv_result_words(uint32_t opcode);

#endif
