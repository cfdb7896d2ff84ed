// Operations on ARRAY(Item). The macros name their array more than once. Growing moves the items,
// so hold indices across it, not pointers, and push nothing whose own evaluation grows the array.
#ifndef UMBER_BASE_ARRAY_H
#define UMBER_BASE_ARRAY_H

#include "base/context.h"

typedef ARRAY(uint32_t) Words;

// The items in room for at least `extra` more.
void *array_grow(Context *context, void *items, uint32_t count, uint32_t *capacity, size_t extra,
                 size_t item_size);

#define ARRAY_RESERVE(context, array, extra)                                                       \
    ((array).capacity - (array).count < (extra)                                                    \
         ? (void)((array).items = array_grow(context, (array).items, (array).count,                \
                                             &(array).capacity, extra, sizeof *(array).items))     \
         : (void)0)

#define ARRAY_PUSH(context, array, ...)                                                            \
    (ARRAY_RESERVE(context, array, 1), (void)((array).items[(array).count++] = (__VA_ARGS__)))

#define ARRAY_APPEND(context, array, source, extra)                                                \
    ((extra) == 0                                                                                  \
         ? (void)0                                                                                 \
         : (ARRAY_RESERVE(context, array, extra),                                                  \
            memcpy((array).items + (array).count, source, (extra) * sizeof *(array).items),        \
            (void)((array).count += (extra))))

#define ARRAY_LAST(array) ((array).items[(array).count - 1])
#define ARRAY_POP(array) ((array).items[--(array).count])

static inline uint32_t min_u32(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}
static inline uint32_t max_u32(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}
static inline uint32_t saturate_u32(uint64_t value) {
    return value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
}
// `alignment` is a power of two.
static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
    return (value + alignment - 1) & ~(alignment - 1);
}

#endif
