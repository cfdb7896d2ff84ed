// What the parts of the bitcode writer share. The format is LLVM 3.7's.
#ifndef UMBER_DXIL_BITCODE_H
#define UMBER_DXIL_BITCODE_H

#include "dxil/bitstream.h"
#include "dxil/module.h"

typedef enum {
    LLVM_MODULE_BLOCK = 8,
    LLVM_ATTRIBUTES_BLOCK,
    LLVM_ATTRIBUTE_GROUPS_BLOCK,
    LLVM_CONSTANTS_BLOCK,
    LLVM_FUNCTION_BLOCK,
    LLVM_SYMBOLS_BLOCK = 14,
    LLVM_METADATA_BLOCK,
    LLVM_ATTACHMENTS_BLOCK,
    LLVM_TYPES_BLOCK,
} LlvmBlock;

// Kinds of metadata that an instruction can carry. LLVM's own come first.
enum { LLVM_PRECISE_KIND = 14, LLVM_LOOP_KIND, LLVM_KIND_COUNT };

// A string, a constant or a tuple. Each is known by its index plus one, and 0 is null.
typedef struct {
    Text text;
    DxValue constant;
    uint32_t first, count; // of a tuple, in LlvmWriter.tuples
    bool is_distinct;
} LlvmMetadata;

typedef struct {
    const char *name;
    uint32_t tuple;
} LlvmNamedMetadata;

typedef struct {
    DxModule *module;
    DxCode *code;
    BitWriter bits;
    DxValue entry; // a DX_FUNCTION that stands for the entry point
    uint32_t value_count, type_count;
    uint32_t distance_width, block_width, type_width; // of the fields of instructions, in bits
    DxType signatures[DX_FAMILY_COUNT][DX_BASIC_TYPE_COUNT]; // the function types of intrinsics

    ARRAY(LlvmMetadata) metadata;
    Words tuples;
    ARRAY(LlvmNamedMetadata) named;
    uint32_t precise, rolled_loop; // the tuples of dx.precise and llvm.loop, or 0
} LlvmWriter;

static inline uint32_t llvm_type_number(const LlvmWriter *writer, DxType type) {
    return writer->code->types.items[type].number - 1;
}
// The logarithm of a basic type's size, plus one.
static inline uint32_t llvm_alignment(DxType basic) {
    if (dx_type_bits(basic) == 16) return 2;
    return dx_type_bits(basic) == 32 ? 3 : 4;
}
// One more than the index of a behaviour's set of attributes. DX_SEES_LANES and DX_WRITES share
// one.
static inline uint32_t llvm_attributes(DxBehaviour behaviour) {
    return behaviour < DX_WRITES ? behaviour + 1 : behaviour;
}

// Defines the abbreviation that llvm_write_text uses; it must be the block's first.
void llvm_define_text(BitWriter *bits);
void llvm_write_text(BitWriter *bits, uint32_t code, Text text);

// metadata.c. Describing declares constants, so it comes before anything is numbered.
void llvm_describe_module(LlvmWriter *writer);
void llvm_write_metadata(LlvmWriter *writer);

// instructions.c
void llvm_write_function(LlvmWriter *writer);

#endif
