// Buffer views: their offsets and sizes, and the lengths that follow from them.
#ifndef UMBER_LOWER_VIEWS_H
#define UMBER_LOWER_VIEWS_H

#include "ir/build.h"

// Emits a BUFFER_LENGTH or BUFFER_VIEW for a buffer that a parameter has cut down to `size`.
Value view_within(Builder *ir, Inst inst, uint32_t size);
// Makes a view's offset and size u32, aligns the offset, and may keep both within the buffer.
// A view of a view becomes one of the buffer.
void view_guard(Builder *ir, Inst *view, bool needs_bounds);

// These leave to the target only what depends on the size of a whole binding.
Value view_buffer_length(Builder *ir, Value buffer);
Value view_array_length(Builder *ir, Value array);

#endif
