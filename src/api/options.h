// The table of options: their names as text, and where each lives in the API's structs.
#ifndef UMBER_API_OPTIONS_H
#define UMBER_API_OPTIONS_H

#include "base/buffer.h"

typedef struct {
    UmberParseOptions parse;
    UmberEmitOptions emit;
} OptionValues;

typedef enum {
    OPTION_SWITCH,  // a bool
    OPTION_STRING,  // a const char *
    OPTION_NUMBER,  // a uint32_t or size_t
    OPTION_CHOICE,  // an enum; `names` lists its values in order, with "" for one that has no name
    OPTION_FLAGS,   // bits of a uint32_t, which `names` lists likewise
    OPTION_VERSION, // a uint32_t, written as one of `names`
    OPTION_MASK,    // a uint32_t, written as the numbers of its bits
    OPTION_FIELDS,  // a struct of numbers of one size, whose fields `names` lists
    OPTION_OTHER,   // a list, or another value that has code of its own
} OptionKind;

typedef struct {
    UmberOptionInfo info;
    const char *names; // separated by '|'
    OptionKind kind;
    uint16_t offset, size; // in OptionValues
    bool shapes_output;
    void (*read)(UmberOptions *options); // of OPTION_OTHER
} OptionRow;

// NULL past the last.
const OptionRow *option_row(size_t index);
// The value of a bool, an enum or an unsigned number of `size` bytes.
uint64_t option_load(const void *field, size_t size);

// The spellings that options and reflection share.
const char *option_stage_name(UmberStage stage);
Text option_name_of(const char *names, uint32_t index); // empty past the last
#define NAMES_OF_TARGETS "dxil|hlsl|spirv|glsl|wgsl"
#define NAMES_OF_BINDING_KINDS                                                                     \
    "uniform|storage|read-only-storage|sampler|comparison-sampler|texture|storage-texture|"        \
    "read-only-storage-texture|external-texture"
#define NAMES_OF_BINDING_PARTS "main|plane1|plane2|parameters|sampler|sampler-indices"
#define NAMES_OF_ROOT_CONSTANTS                                                                    \
    "immediates|first-vertex|first-instance|workgroup-count|dynamic-offset|buffer-size|"           \
    "first-workgroup|flip-mask|draw-index|view-index"

// Copies the caller's struct, which may be NULL, or shorter or longer than ours.
void option_copy_struct(void *ours, size_t size, const void *callers);
// Stops with UMBER_BAD_OPTIONS if a field of the table has a value that no name stands for.
void option_check_ranges(Context *context, const UmberEmitOptions *options);
PRINTF_LIKE(2) _Noreturn void option_fail(Context *context, const char *format, ...);

#endif
