// Growth of arrays in the arena.
#include "base/array.h"

void *array_grow(Context *context, void *items, uint32_t count, uint32_t *capacity, size_t extra,
                 size_t item_size) {
    if (extra > UINT32_MAX - count)
        context_fail_limit(context, NO_SPAN, "the length of a table", UINT32_MAX);
    uint32_t doubled = max_u32(saturate_u32(2 * (uint64_t)*capacity), 16);
    uint32_t wanted = max_u32(doubled, count + (uint32_t)extra);
    void *grown = arena_allocate(context, arena_size_of(wanted, item_size));
    if (count) memcpy(grown, items, count * item_size);
    *capacity = wanted;
    return grown;
}
