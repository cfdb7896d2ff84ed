// What one call into the library owns: its memory, its limits and its messages.
//
// Memory comes from an arena and is released all at once. A failure of any kind (a wrong shader,
// a limit, no memory) leaves through context_run, so no other function returns an error.
#ifndef UMBER_BASE_CONTEXT_H
#define UMBER_BASE_CONTEXT_H

#include "umber.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __GNUC__
#define PRINTF_LIKE(format_index)                                                                  \
    __attribute__((format(__printf__, format_index, format_index + 1)))
#define NEVER_INLINE __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#else
#define PRINTF_LIKE(format_index)
#define NEVER_INLINE
#define ALWAYS_INLINE inline
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// Bytes of the input. A message with no place has NO_SPAN.
typedef struct {
    uint32_t offset, length;
} Span;
#define NO_SPAN ((Span){0, 0})

// A note explains the nearest message before it that is no note.
typedef struct {
    UmberSeverity severity;
    Span span;
    const char *text;
} Message;

// An array that grows in the arena; all zeros is empty. See base/array.h.
#define ARRAY(Item)                                                                                \
    struct {                                                                                       \
        Item *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

typedef struct ArenaChunk ArenaChunk;

typedef struct {
    char *next, *end; // the free part of the newest chunk
    ArenaChunk *chunks;
    size_t reserved;       // bytes taken from the allocator
    size_t smallest_chunk; // an arena that will hold little may lower it
    UmberAllocator allocator;
    UmberLimits limits; // with the defaults filled in
    ARRAY(Message) messages;
    bool dropping_notes; // the last message was over the limit, so its notes go too
    UmberStatus status;
    jmp_buf *escape;
} Context;

// Allocates nothing. Either pointer may be NULL, and a zero field selects its default.
void context_init(Context *context, const UmberAllocator *allocator, const UmberLimits *limits);
// Frees the arena. The context itself may live in that arena.
void context_release(Context *context);
// Frees an arena, and then the block from the same allocator that its context lives in.
static inline void context_release_owner(Context *context, void *owner, size_t size) {
    UmberAllocator allocator = context->allocator;
    context_release(context);
    allocator.release(allocator.user, owner, size);
}
// Calls `work`, and returns UMBER_OK or the status that it failed with. Calls may nest.
UmberStatus context_run(Context *context, void (*work)(void *argument), void *argument);

// Adds a message, cut to a bounded length. Past the limit on messages only errors are kept.
PRINTF_LIKE(4)
void context_report(Context *context, UmberSeverity severity, Span span, const char *format, ...);
void context_report_list(Context *context, UmberSeverity severity, Span span, const char *format,
                         va_list arguments);
// Leaves the innermost context_run. For an error that has been reported, with its notes.
_Noreturn void context_stop(Context *context, UmberStatus status);
// Reports an error in the shader and stops with UMBER_INVALID.
PRINTF_LIKE(3) _Noreturn void context_fail(Context *context, Span span, const char *format, ...);
// Stops with UMBER_LIMIT: "`what` is over the limit of `limit`".
_Noreturn void context_fail_limit(Context *context, Span span, const char *what, size_t limit);

// The same for the limit on memory, which it sets to SIZE_MAX.
_Noreturn void context_fail_memory_limit(Context *context);

enum { ARENA_ALIGNMENT = 8 };

void *arena_allocate_in_new_chunk(Context *context, size_t size);

// Uninitialised memory. Never fails, and never gives NULL for a size above zero.
static inline void *arena_allocate(Context *context, size_t size) {
#ifndef __SANITIZE_ADDRESS__ // the sanitizer sees overruns only if each allocation is a chunk
    if (size < (size_t)((uintptr_t)context->end - (uintptr_t)context->next)) {
        void *memory = context->next;
        context->next += (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
        return memory;
    }
#endif
    return arena_allocate_in_new_chunk(context, size);
}

// The size of `count` items, or one that no allocation can meet if that overflows.
static inline size_t arena_size_of(size_t count, size_t item_size) {
    return count <= SIZE_MAX / item_size ? count * item_size : SIZE_MAX;
}

static inline void *arena_allocate_zeroed(Context *context, size_t size) {
    return memset(arena_allocate(context, size), 0, size);
}

void *arena_copy(Context *context, const void *data, size_t size);

#define NEW(context, Item, count)                                                                  \
    ((Item *)arena_allocate_zeroed(context, arena_size_of(count, sizeof(Item))))
#define NEW_UNINITIALIZED(context, Item, count)                                                    \
    ((Item *)arena_allocate(context, arena_size_of(count, sizeof(Item))))

#endif
