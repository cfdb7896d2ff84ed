// What the parts of the SPIR-V writer share.
//
// Types, constants, globals and functions are declared at their first use. So a call that gives an
// id may emit, and at most one such call may stand in an argument list.
#ifndef UMBER_SPIRV_WRITER_H
#define UMBER_SPIRV_WRITER_H

#include "ir/ir.h"
#include "spirv/constants.h"

typedef uint32_t SpvId;

// What the writer knows about one instruction of the function at hand.
typedef struct {
    SpvId id;    // its result or its access chain; of a bracket, a label
    SpvId block; // in which that access chain was last emitted
    SpvId copy;  // a variable that holds the value, for indexing at run time
    bool is_used, is_indexed;
    bool is_reached; // something branches to this bracket's label
} SpvLocal;

typedef struct {
    SpvId id;
    SpvId descriptor_type; // the block, texture or sampler that it is, or is an array of
} SpvGlobal;

enum { SPV_SMALL_NUMBERS = 16 };

typedef struct {
    Shader *shader;
    Context *context;
    Pool *pool;
    uint32_t version;          // 10 * major + minor
    bool synchronizes_storage; // it has a barrier for storage buffers or textures

    // The module's sections, in order; the first three hold bare numbers.
    Words capabilities, interface, modes;
    Words names, decorations, declarations, code;
    SpvId next_id, extended_set;

    Table interned;                   // offsets in `declarations`, plus 1
    Words types, laid_out_types;      // ids by Type; the second from FIXED_TYPE_COUNT
    Words constants, constant_copies; // ids by constant
    SpvId small_numbers[SPV_SMALL_NUMBERS];
    SpvGlobal *globals;
    SpvId *functions, *inputs, *outputs, helper_invocation;

    const Function *function;
    SpvLocal *locals; // by instruction
    SpvId block;      // the label of the open block, or 0 where no code can run
    Words regions;    // the openers around the instruction at hand
    uint32_t continuing_depth;
    Words variables; // VARs, and values with a `copy`, last first
    Words operands;  // a stack, for lists of any length
} SpvWriter;

// ---- Words (write.c) ---------------------------------------------------------------------------

static inline SpvId spv_new_id(SpvWriter *writer) {
    return writer->next_id++;
}

void spv_add(SpvWriter *writer, Words *section, SpvOp op, const uint32_t *operands, uint32_t count);
// Adds to the code an instruction with a type and a new id.
SpvId spv_compute(SpvWriter *writer, SpvOp op, SpvId type, const uint32_t *operands,
                  uint32_t count);

#define SPV_WORDS(...)                                                                             \
    (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)
#define SPV_CODE(writer, op, ...) spv_add(writer, &(writer)->code, op, SPV_WORDS(__VA_ARGS__))
#define SPV_DECORATE(writer, ...)                                                                  \
    spv_add(writer, &(writer)->decorations, SpvOpDecorate, SPV_WORDS(__VA_ARGS__))

static inline void spv_push(SpvWriter *writer, uint32_t word) {
    ARRAY_PUSH(writer->context, writer->operands, word);
}
// spv_compute with what was pushed since the stack had `start` words, which it pops.
SpvId spv_compute_pushed(SpvWriter *writer, SpvOp op, SpvId type, uint32_t start);

void spv_require(SpvWriter *writer, SpvCapability capability);
void spv_name(SpvWriter *writer, SpvId id, Text name);
void spv_name_member(SpvWriter *writer, SpvId structure, uint32_t member, Text name);

// ---- Types and constants (write_types.c) -------------------------------------------------------

// A type that has no decorations, which SPIR-V allows only once.
SpvId spv_intern(SpvWriter *writer, SpvOp op, const uint32_t *operands, uint32_t count);
SpvId spv_type(SpvWriter *writer, Type type);
// As it is declared in that kind of memory: in a buffer, with offsets and strides.
SpvId spv_type_in(SpvWriter *writer, SpvStorageClass storage, Type type);
SpvId spv_pointer_type(SpvWriter *writer, SpvStorageClass storage, SpvId pointee);
// The struct that a buffer is: `contents` if that is one, else a struct around it.
SpvId spv_block_type(SpvWriter *writer, Type contents, SpvDecoration block);
SpvId spv_constant(SpvWriter *writer, Value constant);
SpvId spv_u32(SpvWriter *writer, uint32_t number);
// A private variable that holds a constant.
SpvId spv_constant_copy(SpvWriter *writer, Value constant);
// Pushes a scalar as a literal, which is one word or two.
void spv_push_literal(SpvWriter *writer, Value constant);

// ---- Variables (write_globals.c) ---------------------------------------------------------------

SpvStorageClass spv_storage_class(const SpvWriter *writer, AddressSpace space);
// At module scope. `initializer` may be 0.
SpvId spv_variable(SpvWriter *writer, SpvStorageClass storage, SpvId type, SpvId initializer);
const SpvGlobal *spv_global(SpvWriter *writer, Value value);
// Declares the capability to index an array of these descriptors at run time.
void spv_require_indexing(SpvWriter *writer, const Global *global, bool non_uniform);
void spv_declare_varyings(SpvWriter *writer);
// Starts the entry point's code.
void spv_write_default_outputs(SpvWriter *writer);
SpvId spv_input(SpvWriter *writer, uint32_t index);
void spv_output(SpvWriter *writer, uint32_t index, SpvId value);
SpvId spv_is_helper_invocation(SpvWriter *writer);

// ---- Functions (write_function.c) --------------------------------------------------------------

void spv_write_function(SpvWriter *writer, uint32_t index);

static inline Type spv_type_of(const SpvWriter *writer, Value value) {
    return value_type(writer->shader, writer->function, value);
}
static inline SpvId spv_value(SpvWriter *writer, Value value) {
    return value_is_constant(value) ? spv_constant(writer, value) : writer->locals[value].id;
}
// The address of a pointer's target, of a handle, or of a part of a value that is indexed.
SpvId spv_address(SpvWriter *writer, Value value);
// Whether it leads through a descriptor whose index differs between invocations.
bool spv_is_non_uniform(const SpvWriter *writer, Value value);

// ---- Operations (write_ops.c, write_textures.c) ------------------------------------------------

// CONVERT and what follows it in ops.def. Both give the result's id, or 0.
SpvId spv_operation(SpvWriter *writer, const Inst *inst);
SpvId spv_texture_operation(SpvWriter *writer, const Inst *inst);
SpvId spv_convert(SpvWriter *writer, SpvId value, Type from, Scalar to);
SpvId spv_extract(SpvWriter *writer, Type type, SpvId composite, uint32_t index);
SpvId spv_swizzle(SpvWriter *writer, Type type, SpvId vector, uint32_t pattern);
SpvId spv_splat(SpvWriter *writer, Type type, SpvId scalar);

#endif
