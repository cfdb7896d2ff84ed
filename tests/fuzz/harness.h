// What the libFuzzer targets share. docs/fuzzing.md says how to run them.
#ifndef UMBER_FUZZ_HARNESS_H
#define UMBER_FUZZ_HARNESS_H

#include "umber.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

// Low enough that no input takes long.
static const UmberParseOptions fuzz_parse_options = {
    .limits = {.memory = 32 << 20, .instructions = 1 << 16, .constant_size = 1 << 14}};

// GLSL has no limits of its own on a workgroup's size, but glslang does.
static inline void fuzz_limit_device(UmberEmitOptions *options) {
    if (options->target != UMBER_GLSL) return;
    options->device.workgroup_size_x = options->device.workgroup_size_y = 1024;
    options->device.workgroup_size_z = 64;
}

// A number below `count`.
static inline uint32_t pick(uint32_t *seed, uint32_t count) {
    *seed = *seed * 1664525u + 1013904223u;
    return (*seed >> 8) % count;
}

static inline void fuzz_require(bool holds, const char *failure) {
    if (holds) return;
    (void)fprintf(stderr, "%s\n", failure);
    abort();
}

// A failure must have a message, and no message may be Umber's own fault.
static inline void fuzz_check_messages(UmberStatus status, UmberMessages messages) {
    static char text[1 << 12];
    fuzz_require(status == UMBER_OK || messages.count > 0, "a failure with no message");
    for (size_t i = 0; i < messages.count; i++)
        fuzz_require(strncmp(messages.items[i].text, "internal error", strlen("internal error")),
                     messages.items[i].text);
    umber_format_messages(messages, UMBER_JSON, text, sizeof text);
    umber_format_messages(messages, UMBER_COLOR_TEXT, text, sizeof text);
}

static inline void fuzz_print_field(const void *data, size_t size) {
    printf("%zu\n", size);
    (void)fwrite(data, 1, size, stdout);
}

// Checks an output and frees it. With UMBER_FUZZ_PRINT set, it prints the output for judging.py.
static inline void fuzz_finish(UmberBytes input, const UmberEmitOptions *options,
                               UmberStatus status, UmberOutput *output) {
    static char reflection[1 << 20];
    fuzz_check_messages(status, umber_output_messages(output));
    if (status == UMBER_OK) {
        umber_format_reflection(umber_output_reflection(output), reflection, sizeof reflection);
        if (getenv("UMBER_FUZZ_PRINT")) {
            bool is_guarded =
                options->guard_spirv && !options->no_bounds_checks && !options->no_loop_bounds;
            printf("%d %d\n", (int)options->target, is_guarded);
            fuzz_print_field(input.data, input.size);
            fuzz_print_field(umber_output_code(output).data, umber_output_code(output).size);
            fuzz_print_field(reflection, strlen(reflection));
        }
    }
    umber_output_free(output);
}

#endif
