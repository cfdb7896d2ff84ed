// The state of selection, which builds IR from a parsed module, and what its parts share.
//
// The input is untrusted. The helpers here fail unless an operand is what the caller asks for, and
// reader_define unless a result has the type that the instruction claims, so an instruction's
// handler states its rules by what it asks for.
#ifndef UMBER_SPIRV_READER_H
#define UMBER_SPIRV_READER_H

#include "ir/build.h"
#include "spirv/read_module.h"

typedef struct {
    SpvOp op;
    uint32_t id;
    // The type of its values, always in WGSL's layout. TYPE_VOID for what has none in the IR:
    // pointers, handles and what has no fixed size.
    Type value;
    uint32_t element, count; // as in TypeInfo, but `element` is an id
    const uint32_t *members; // ids
    uint32_t depth;
    uint32_t scalar_size; // of the widest that it holds
    bool holds_handle;

    SpvStorageClass storage; // of a pointer
    TextureInfo texture;     // of an image, before its uses are known
    SpvDim dimension;        // likewise
    bool is_cube_array;      // likewise; `texture` has any storage cube as a 2D array

    // Of a struct.
    Type in_memory[2][2]; // by explicit layout and by atomics; made on demand
    uint32_t *positions;  // of its members in an explicit layout, where they go by offset
} ReaderType;

typedef enum {
    MEANING_NONE,
    MEANING_TYPE, // value: an index in Reader.types
    MEANING_VALUE,
    MEANING_POINTER,         // type: what it points to. A pointer to a handle is that handle
    MEANING_HANDLE,          // an image, a sampler, both, or an array of those
    MEANING_UNUSED_VARIABLE, // it becomes a Global when first used
    MEANING_PHI,             // value: its variable, until its block is reached
} MeaningKind;

// What an id stands for.
typedef struct {
    uint8_t kind; // MeaningKind
    // A pointer to a row-major matrix, an array of them or a column. The IR's type is transposed.
    bool is_row_major;
    uint32_t scope; // Reader.scope where it was defined
    uint32_t type;  // an id
    Value value;
    // The sampler that goes with an image; or, with `value` at a row-major matrix, the column.
    Value second;
} Meaning;

// A store to a phi's variable, at the end of a predecessor.
typedef struct {
    Value variable;
    uint32_t phi, word; // where the value is named
    uint32_t next;      // 1 + an index in Reader.moves, or 0
} PhiMove;

typedef struct {
    SpirvCursor at;
    Context *context;
    const SpirvModule *module;
    Shader *shader;
    Pool *pool;
    Builder ir;
    UmberStage stage;
    uint32_t entry_function; // an id

    Meaning *meanings;
    ARRAY(ReaderType) types;
    uint32_t scope; // 0 for the module, else 1 + the index of the function at hand
    uint64_t work;  // see reader_charge
    Words parts;    // a stack of operands

    uint32_t *function_indices; // from the module's to the shader's
    uint32_t *first_moves;      // of each block, as in PhiMove.next
    ARRAY(PhiMove) moves;
    Value is_terminated; // a private bool, made when a called function has an OpKill

    Words stage_variables;              // the ids of the inputs and outputs in use
    bool *member_is_named;              // by an access chain, for each of the module's members
    Value hidden_inputs[BUILTIN_COUNT]; // private variables for what the reader itself needs
    Value workgroup_size;               // the constant that is decorated so, or 0
    bool has_push_constants, zeroes_workgroup_memory;
} Reader;

// ---- Operands and results (read_operands.c) ----------------------------------------------------

// Scalars and vectors by what they hold. Integers of the other signedness are cast.
typedef enum { OF_FLOATS, OF_INTEGERS, OF_SIGNED, OF_UNSIGNED, OF_BOOLS, OF_ANY } OperandClass;

static inline const SpirvAnnotations *reader_annotations(const Reader *reader, uint32_t id) {
    return &reader->module->ids[id].annotations;
}
static inline const SpirvAnnotations *reader_member(const Reader *reader, const ReaderType *type,
                                                    uint32_t index) {
    return &reader->module->members[reader->module->ids[type->id].index + index];
}
// For an id that is known to be a type.
static inline ReaderType *reader_type_of(const Reader *reader, uint32_t id) {
    return &reader->types.items[reader->meanings[id].value];
}
static inline Type reader_ir_type(const Reader *reader, Value value) {
    return ir_type(&reader->ir, value);
}

// Each of these takes the index of a word in the instruction at hand.
ReaderType *reader_type(Reader *reader, uint32_t word);
Meaning reader_meaning(Reader *reader, uint32_t word);
Meaning reader_pointer(Reader *reader, uint32_t word);
Value reader_value(Reader *reader, uint32_t word);
Value reader_value_as(Reader *reader, uint32_t word, Type type);
Value reader_operand(Reader *reader, uint32_t word, OperandClass operand_class);
Value reader_scalar(Reader *reader, uint32_t word, OperandClass operand_class);
Value reader_vector(Reader *reader, uint32_t word, OperandClass operand_class);
Value reader_matrix(Reader *reader, uint32_t word);
Value reader_32_bits(Reader *reader, uint32_t word, OperandClass operand_class);
// An integer scalar of any width, as an i32 or a u32.
Value reader_index(Reader *reader, uint32_t word);
uint32_t reader_constant_u32(Reader *reader, uint32_t word);

// The result's type, which must have values.
Type reader_result_type(Reader *reader);
Type reader_result_of(Reader *reader, OperandClass operand_class);
void reader_define(Reader *reader, Value value);
// For a result that is a struct of two members.
void reader_define_pair(Reader *reader, Value first, Value second);
// For a null or undefined result. One that is a pointer or handle fails only if it is used.
void reader_define_zero(Reader *reader);
void reader_bind(Reader *reader, Meaning meaning);

// `value` with the type, which may differ from its own in signedness alone.
Value reader_cast(Reader *reader, Value value, Type type);
Type reader_signed_type(Type integers, bool is_signed);
int64_t reader_largest_signed(Scalar scalar);
Type reader_transposed(Type matrix);
Value reader_emit(Reader *reader, Op op, Type type, Value a, Value b);
// Components `first` to `first + count - 1`.
Value reader_components(Reader *reader, Value vector, uint32_t first, uint32_t count);
// Builds a composite from the operands that were pushed on Reader.parts since it had `base`.
Value reader_construct_from_parts(Reader *reader, Type type, uint32_t base);
void reader_require_stage(Reader *reader, UmberStage stage);
// Counts work that one instruction may multiply, against the limit on instructions.
void reader_charge(Reader *reader, uint64_t amount);

// ---- Types and constants (read_types.c) --------------------------------------------------------

void read_declarations(Reader *reader);
// How a variable or parameter holds the type `id`. `uses` are from SpirvModule.uses.
Type reader_memory_type(Reader *reader, uint32_t id, AddressSpace space, uint32_t uses);
// Whether a member is a row-major matrix or an array of them, in an explicit layout.
bool reader_is_row_major(const Reader *reader, const ReaderType *type, uint32_t index);

static inline bool reader_has_explicit_layout(AddressSpace space) {
    return space == SPACE_UNIFORM || space == SPACE_STORAGE || space == SPACE_IMMEDIATE;
}

// ---- Variables and memory (read_variables.c, read_memory.c) ------------------------------------

// Whether the target's comparisons take more than depth textures at level 0.
static inline bool reader_compares_any_texture(const Reader *reader) {
    return reader->shader->options->target != UMBER_WGSL;
}

// Makes the Globals of a module-scope variable.
void read_global_variable(Reader *reader, uint32_t id);
void read_local_variable(Reader *reader);
void read_parameter(Reader *reader);

Meaning reader_part_of(Reader *reader, Meaning pointer, Value index);
Value reader_load(Reader *reader, Meaning pointer);
void reader_store(Reader *reader, Meaning pointer, Value value);
// Carries a NonUniform decoration on the result back to the choice of a descriptor.
void reader_note_non_uniform(Reader *reader, Meaning result);
void reader_make_coherent(Reader *reader, Value pointer_or_handle);

// A loop over 0 to `count - 1`. The first gives the index; its region ends with the second.
Value reader_begin_count(Reader *reader, uint32_t count);
void reader_end_count(Reader *reader, Value index);
enum { READER_LONGEST_UNROLL = 16 };

// ---- Instructions ------------------------------------------------------------------------------

// One operation whose operands, from `word` on, all have the type of the first.
typedef struct {
    uint8_t op;            // Op
    uint8_t operand_class; // OperandClass
} ReaderRule;
void reader_apply_rule(Reader *reader, ReaderRule rule, uint32_t word);

// Each gives false if the instruction at hand is not one of its own.
bool read_arithmetic(Reader *reader);
bool read_composite(Reader *reader);
bool read_memory(Reader *reader);
bool read_image(Reader *reader);
bool read_synchronization(Reader *reader);
bool read_subgroup(Reader *reader);
void read_extended(Reader *reader);

// ---- Functions (read.c, read_escapes.c, read_stage.c) ------------------------------------------

// Points the builder at a function, with room for the instructions that it is likely to get.
void reader_begin_function(Reader *reader, Function *function, uint32_t expected);
// SPIR-V's values are visible wherever they dominate. This gives the finished function the IR's
// stricter rule, by variables and by computing pointers and handles again.
void read_repair_escapes(Shader *shader, Function *function);
// Adds the entry point, which moves inputs and outputs and calls the module's own function.
void read_entry_point(Reader *reader, uint32_t index);
// The value of a builtin input, declared or not.
Value reader_builtin_input(Reader *reader, BuiltinValue builtin);
// The value at a pointer into an input, by one of the INTERPOLATE operations.
Value reader_interpolate(Reader *reader, Meaning pointer, Inst interpolation);
// The lanes whose index is less than `count`, as a vec4u.
Value reader_lanes_below(Reader *reader, Value count);

#endif
