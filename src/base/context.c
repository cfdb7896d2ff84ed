// The arena, and the one way out of a failed call.
#include "base/context.h"

#include "base/array.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    FIRST_CHUNK_SIZE = 96 << 10, // a typical call needs no second one
    LARGEST_CHUNK_GROWTH = 4 << 20,
    LONGEST_MESSAGE = 4096,
};

struct ArenaChunk {
    ArenaChunk *previous;
    size_t size;
};

static void *allocate_with_malloc(void *user, size_t size) {
    (void)user;
    return malloc(size);
}

static void release_with_free(void *user, void *memory, size_t size) {
    (void)user;
    (void)size;
    free(memory);
}

static void default_limit(size_t *limit, size_t value) {
    if (*limit == 0) *limit = value;
}

void context_init(Context *context, const UmberAllocator *allocator, const UmberLimits *limits) {
    *context = (Context){.allocator = {allocate_with_malloc, release_with_free, NULL},
                         .smallest_chunk = FIRST_CHUNK_SIZE};
    if (allocator && allocator->allocate) context->allocator = *allocator;
    if (limits) context->limits = *limits;
    default_limit(&context->limits.source_size, 16 << 20);
    default_limit(&context->limits.nesting, 256);
    default_limit(&context->limits.type_size, UINT32_MAX - 1); // sizes saturate at the next
    default_limit(&context->limits.constant_size, 1 << 20);
    default_limit(&context->limits.instructions, 2 << 20);
    default_limit(&context->limits.output_size, 64 << 20);
    default_limit(&context->limits.memory, 768 << 20);
    default_limit(&context->limits.messages, 100);
}

void context_release(Context *context) {
    UmberAllocator allocator = context->allocator;
    for (ArenaChunk *chunk = context->chunks, *previous; chunk; chunk = previous) {
        previous = chunk->previous;
        allocator.release(allocator.user, chunk, chunk->size);
    }
}

UmberStatus context_run(Context *context, void (*work)(void *argument), void *argument) {
    jmp_buf escape;
    jmp_buf *outer = context->escape;
    context->escape = &escape;
    context->status = UMBER_OK;
    if (setjmp(escape) == 0) work(argument);
    context->escape = outer;
    return context->status;
}

void context_stop(Context *context, UmberStatus status) {
    context->status = status;
    longjmp(*context->escape, 1);
}

void context_report_list(Context *context, UmberSeverity severity, Span span, const char *format,
                         va_list arguments) {
    if (severity != UMBER_NOTE) {
        bool is_full = context->messages.count >= context->limits.messages;
        context->dropping_notes = is_full && severity != UMBER_ERROR;
    }
    if (context->dropping_notes) return;

    char text[LONGEST_MESSAGE];
    size_t length = (size_t)vsnprintf(text, sizeof text, format, arguments);
    if (length >= sizeof text) {
        length = sizeof text - sizeof "...";
        while ((text[length] & 0xC0) == 0x80) // never cut a UTF-8 sequence
            length--;
        memcpy(text + length, "...", sizeof "...");
        length += strlen("...");
    }
    Message message = {severity, span, arena_copy(context, text, length + 1)};
    ARRAY_PUSH(context, context->messages, message);
}

void context_report(Context *context, UmberSeverity severity, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    context_report_list(context, severity, span, format, arguments);
    va_end(arguments);
}

void context_fail(Context *context, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    context_report_list(context, UMBER_ERROR, span, format, arguments);
    va_end(arguments);
    context_stop(context, UMBER_INVALID);
}

void context_fail_limit(Context *context, Span span, const char *what, size_t limit) {
    context_report(context, UMBER_ERROR, span, "%s is over the limit of %llu", what,
                   (unsigned long long)limit);
    context_stop(context, UMBER_LIMIT);
}

// The message needs memory too, so the limit is lifted for it.
void context_fail_memory_limit(Context *context) {
    size_t limit = context->limits.memory;
    context->limits.memory = SIZE_MAX;
    context_fail_limit(context, NO_SPAN, "the memory in use, in bytes,", limit);
}

void *arena_allocate_in_new_chunk(Context *context, size_t size) {
    size_t limit = context->limits.memory;
    size_t room = limit > context->reserved ? limit - context->reserved : 0;
    size_t overhead = sizeof(ArenaChunk) + ARENA_ALIGNMENT;
    if (room < overhead || size > room - overhead) context_fail_memory_limit(context);

    size_t usual = context->reserved / 8; // so that the unused end of the last chunk is small
    if (usual > LARGEST_CHUNK_GROWTH) usual = LARGEST_CHUNK_GROWTH;
    if (usual < context->smallest_chunk) usual = context->smallest_chunk;
    usual &= ~(size_t)(ARENA_ALIGNMENT - 1);
#ifdef __SANITIZE_ADDRESS__
    usual = 0;
#endif
    // A large request gets a chunk to itself, which keeps the current one in use.
    bool is_alone = size >= usual / 2 || usual > room;
    size_t chunk_size = is_alone ? sizeof(ArenaChunk) + size : usual;
    ArenaChunk *chunk = context->allocator.allocate(context->allocator.user, chunk_size);
    if (!chunk) context_stop(context, UMBER_NO_MEMORY);
    *chunk = (ArenaChunk){context->chunks, chunk_size};
    context->chunks = chunk;
    context->reserved += chunk_size;
    if (is_alone) return chunk + 1;
    context->next = (char *)(chunk + 1);
    context->end = (char *)chunk + chunk_size;
    return arena_allocate(context, size);
}

void *arena_copy(Context *context, const void *data, size_t size) {
    void *copy = arena_allocate(context, size);
    return size ? memcpy(copy, data, size) : copy;
}
