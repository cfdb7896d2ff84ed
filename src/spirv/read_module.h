// A parsed SPIR-V module: its words, and all that can be learnt from them without types.
#ifndef UMBER_SPIRV_READ_MODULE_H
#define UMBER_SPIRV_READ_MODULE_H

#include "spirv/constants.h"
#include "spirv/read.h"

// Newer than the grammar that constants.h comes from.
enum { SPIRV_OP_EXT_INST_WITH_FORWARD_REFS = 4433, SPIRV_CAPABILITY_FLOAT_CONTROLS_2 = 6029 };

// The name and decorations of an id or of a struct's member.
typedef struct {
    uint64_t decorations; // see spirv_decoration_bit
    uint32_t name;        // the offset of its OpName or OpMemberName, or 0
    uint32_t literals;    // the head of a list in SpirvModule.literals, or 0
} SpirvAnnotations;

typedef struct {
    SpvDecoration decoration;
    uint32_t value, next;
} SpirvLiteral;

typedef struct {
    SpirvAnnotations annotations;
    uint32_t definition; // an offset in words, or 0
    // Of a struct, its first member in SpirvModule.members; of a label or function, its own index;
    // of an instruction set, a SpirvInstructionSet.
    uint32_t index;
} SpirvId;

typedef enum { SPIRV_SET_UNKNOWN, SPIRV_SET_GLSL, SPIRV_SET_NON_SEMANTIC } SpirvInstructionSet;

// What the module does with a variable, a parameter or a member. SPIR-V's types leave this open,
// and the IR's types state it.
enum {
    SPIRV_TEXELS_COMPARED = 1 << 0,
    SPIRV_TEXELS_READ = 1 << 1,
    SPIRV_TEXELS_WRITTEN = 1 << 2,
    SPIRV_SAMPLER_COMPARES = 1 << 3,
    SPIRV_WRITABLE = 1 << 4,
    SPIRV_ATOMIC = 1 << 5, // its scalars, apart from those inside a further struct
};

typedef struct {
    uint32_t label, merge, terminator; // offsets of instructions; `merge` may be 0
    bool has_call;
} SpirvBlock;

// A function's control flow as the IR's regions, in the order of emission.
typedef enum {
    STEP_CODE,      // the instructions of `block`
    STEP_EXIT,      // its terminator, which has no successor
    STEP_IF,        // on its terminator's condition, or if `flag` is set, on the opposite
    STEP_BREAK_IF,  // likewise
    STEP_SWITCH,    // on its terminator's selector
    STEP_CASE,      // `count` of SpirvModule.case_literals from `target`; the default if `flag`
    STEP_LOOP,      // that `block` heads
    STEP_LOOP_BODY, // follows each STEP_LOOP; with `flag`, a BLOCK stands in for CONTINUING
    STEP_BLOCK,     // left out unless `flag` is set
    STEP_ELSE,
    STEP_CONTINUING,
    STEP_END,
    STEP_JUMP, // leaves the region that the step `target` opened
    STEP_UNREACHABLE,
} SpirvStepKind;

typedef struct {
    uint8_t kind; // SpirvStepKind
    bool flag;
    uint32_t block, target, count;
} SpirvStep;

// Part of one of the module's arrays.
typedef struct {
    uint32_t first, count;
} SpirvRange;

typedef struct {
    uint32_t id;
    SpirvRange blocks, phis, calls, steps;
    bool has_kill, calls_kill; // in its own blocks; in any function below it
} SpirvFunction;

typedef struct {
    uint32_t offset;    // of its OpEntryPoint
    uint32_t interface; // the first word in it that names a variable
} SpirvEntryPoint;

struct SpirvModule {
    const uint32_t *words;
    uint32_t word_count, bound;
    SpirvId *ids;
    SpirvAnnotations *members;
    uint32_t member_count, type_count;
    ARRAY(SpirvLiteral) literals;
    uint8_t *uses; // of each id and then of each member
    bool has_atomics, has_multiview;

    // These hold offsets of instructions, or of literals.
    Words declarations, execution_modes, phis, calls, case_literals;

    ARRAY(SpirvFunction) functions;
    uint32_t *callees_first; // the indices of all functions
    ARRAY(SpirvBlock) blocks;
    ARRAY(SpirvStep) steps;

    ARRAY(UmberEntryPoint) entry_points;
    ARRAY(SpirvEntryPoint) entry_point_sources;
};

// One instruction, with checked access to its words.
typedef struct {
    Context *context;
    const SpirvModule *module;
    const uint32_t *words;
    uint32_t offset, count;
    SpvOp op;
} SpirvCursor;

static inline void spirv_seek(SpirvCursor *at, uint32_t offset) {
    at->offset = offset;
    at->words = at->module->words + offset;
    at->count = at->words[0] >> 16;
    at->op = (SpvOp)(at->words[0] & 0xFFFF);
}

static inline bool spirv_is_array_type(SpvOp op) {
    return op == SpvOpTypeArray || op == SpvOpTypeRuntimeArray;
}

static inline Span spirv_span(const SpirvCursor *at) {
    return (Span){4 * at->offset, 4 * at->count};
}

// Stops with a message that gives the instruction's offset and opcode.
PRINTF_LIKE(2) _Noreturn void spirv_fail(const SpirvCursor *at, const char *format, ...);
// "the `what` NAME is not supported".
_Noreturn void spirv_refuse(const SpirvCursor *at, const char *what, const SpirvNames *names,
                            uint32_t value);

static inline uint32_t spirv_word(const SpirvCursor *at, uint32_t index) {
    if (index >= at->count) spirv_fail(at, "an operand is missing");
    return at->words[index];
}

// A word that names an id which the module defines.
static inline uint32_t spirv_id(const SpirvCursor *at, uint32_t index) {
    uint32_t id = spirv_word(at, index);
    if (id >= at->module->bound || !at->module->ids[id].definition)
        spirv_fail(at, "%%%u is not defined", id);
    return id;
}

// The instruction that defines an id from spirv_id.
static inline SpirvCursor spirv_definition(const SpirvCursor *at, uint32_t id) {
    SpirvCursor definition = *at;
    spirv_seek(&definition, at->module->ids[id].definition);
    return definition;
}

// The index of the label or function that a word names.
uint32_t spirv_block_index(const SpirvCursor *at, uint32_t index, const SpirvFunction *within);
uint32_t spirv_function_index(const SpirvCursor *at, uint32_t index);

// The core decorations are their own bit numbers. The reader needs one other.
static inline uint64_t spirv_decoration_bit(SpvDecoration decoration) {
    if (decoration == SpvDecorationNonUniform) return (uint64_t)1 << 63;
    return (uint32_t)decoration < 63 ? (uint64_t)1 << decoration : 0;
}
static inline bool spirv_is_decorated(const SpirvAnnotations *annotations,
                                      SpvDecoration decoration) {
    return annotations->decorations & spirv_decoration_bit(decoration);
}
// The number that goes with a decoration, or `absent`.
uint32_t spirv_literal(const SpirvModule *module, const SpirvAnnotations *annotations,
                       SpvDecoration decoration, uint32_t absent);
// The author's name, with a NUL, cut at anything that is unsafe to print. It may be empty.
Text spirv_source_name(const SpirvCursor *at, const SpirvAnnotations *annotations);

// The steps of parsing that have files of their own.
void spirv_find_uses(Context *context, SpirvModule *module);
void spirv_plan_function(Context *context, SpirvModule *module, SpirvFunction *function);

#endif
