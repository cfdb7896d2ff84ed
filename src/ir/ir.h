// The IR, which every reader produces and every pass and writer consumes.
//
// A function is one array of instructions in program order. Regions are bracketed:
//
//     IF .. [ELSE ..] END      LOOP .. CONTINUING .. [BREAK_IF] END
//     BLOCK .. END             SWITCH CASE .. [CASE ..]* END
//
// A value is defined once and is visible until the next bracket of its region, except that a
// loop's CONTINUING part also sees what the body defines before its first CONTINUE. What changes or
// escapes goes through VAR, LOAD and STORE: there are no phis. Pointers and handles are never
// stored or selected, so each leads back to one variable, global or parameter.
//
// A jump is followed by a bracket or the function's end. Nothing jumps out of a CONTINUING part but
// its BREAK_IF. A function with no result may run off its end.
//
// Operations mean what they mean in WGSL until they are lowered, and after that what the target's
// own instruction means.
#ifndef UMBER_IR_IR_H
#define UMBER_IR_IR_H

#include "ir/constant.h"

// ---- Instructions ------------------------------------------------------------------------------

typedef enum {
#define X(id, ...) OP_##id,
#include "ir/ops.def"
#undef X
    OP_COUNT
} Op;

// Which fields of an instruction hold values.
typedef enum { OPERANDS_NONE, OPERANDS_A, OPERANDS_AB, OPERANDS_ABC, OPERANDS_LIST } Operands;

// Single facts about an operation.
enum {
    IS_CONST = 1 << 0,         // has a value on constants
    IS_COMPONENTWISE = 1 << 1, // works on each component by itself
    IS_OPERATOR = 1 << 2,      // WGSL spells it as an operator, not a call
    IS_COMMUTATIVE = 1 << 3,
    IS_TEXTURE = 1 << 4,
    IS_ATOMIC = 1 << 5,
    READS_MEMORY = 1 << 6,
    WRITES_MEMORY = 1 << 7,
    IS_FRAGMENT_ONLY = 1 << 8,
    IS_DERIVATIVE = 1 << 9,
    IS_SUBGROUP = 1 << 10,
    IS_BARRIER = 1 << 11,
    IS_CONTROL = 1 << 12,
    OPENS_REGION = 1 << 13,
    DIVIDES_REGION = 1 << 14,
    CLOSES_REGION = 1 << 15,
    IS_JUMP = 1 << 16,
    IS_VARIABLE = 1 << 17,

    // It sees which invocations are active, so it must stay in its region.
    IS_CONVERGENT = IS_DERIVATIVE | IS_SUBGROUP | IS_BARRIER,
    IS_BRACKET = OPENS_REGION | DIVIDES_REGION | CLOSES_REGION,
};

// The sets of those facts that ops.def names.
enum {
    TRAIT_PURE = 0,
    TRAIT_CONST = IS_CONST,
    TRAIT_EACH = IS_CONST | IS_COMPONENTWISE,
    TRAIT_OPERATOR = IS_OPERATOR,
    TRAIT_COMMUTES = IS_COMMUTATIVE,
    TRAIT_TEXTURE = IS_TEXTURE,
    TRAIT_READS = READS_MEMORY,
    TRAIT_WRITES = WRITES_MEMORY,
    TRAIT_DECLARES = IS_VARIABLE,
    TRAIT_FRAGMENT_ONLY = IS_FRAGMENT_ONLY,
    TRAIT_ATOMIC = IS_ATOMIC | READS_MEMORY | WRITES_MEMORY,
    TRAIT_DERIVATIVE = IS_DERIVATIVE | IS_FRAGMENT_ONLY,
    TRAIT_SUBGROUP = IS_SUBGROUP,
    TRAIT_BARRIER = IS_BARRIER | READS_MEMORY | WRITES_MEMORY,
    TRAIT_CONTROL = IS_CONTROL,
    TRAIT_OPENS = IS_CONTROL | OPENS_REGION,
    TRAIT_DIVIDES = IS_CONTROL | DIVIDES_REGION,
    TRAIT_CLOSES = IS_CONTROL | CLOSES_REGION,
    TRAIT_JUMPS = IS_CONTROL | IS_JUMP,
};

typedef struct {
    uint32_t traits : 24;
    uint32_t operands : 8; // Operands
} OpInfo;

extern const OpInfo op_table[OP_COUNT];

static inline bool op_has(Op op, uint32_t any_trait) {
    return op_table[op].traits & any_trait;
}
static inline Operands op_operands(Op op) {
    return (Operands)op_table[op].operands;
}
const char *op_wgsl_name(Op op); // or NULL
const char *op_name(Op op);      // WGSL's, or else its id

// The slots in a texture operation's list. Each operand has the type that WGSL allows, so integers
// may be signed or not. A depth texture gives an f32, except when gathered. From SPIR-V, for any
// target but WGSL: a sampled texture may be compared too; SAMPLE_COMPARE may have a bias and
// SAMPLE_COMPARE_LEVEL a level; and SAMPLE_GRAD compares if it has a reference.
typedef enum {
    TEXTURE_IMAGE,
    TEXTURE_SAMPLER,
    TEXTURE_COORDINATES,
    TEXTURE_LAYER,
    TEXTURE_LEVEL, // or the bias, or the index of a sample; level 0 where absent
    TEXTURE_DDX,
    TEXTURE_DDY,
    TEXTURE_VALUE,     // the depth reference, the texel to store, or the component to gather
    TEXTURE_OFFSET,    // a constant, except for a gather from SPIR-V
    TEXTURE_MIN_LEVEL, // from SPIR-V
    TEXTURE_OPERAND_COUNT
} TextureOperand;

typedef enum { FENCE_WORKGROUP = 1, FENCE_DEVICE = 2 } Fence;

enum {
    INST_UNGUARDED = 1 << 0,   // needs none of WebGPU's guards; signed arithmetic never overflows
    INST_DEFAULT = 1 << 1,     // of a CASE, which may have selectors as well
    INST_NO_UNROLL = 1 << 2,   // of a LOOP
    INST_NON_UNIFORM = 1 << 3, // of an INDEX into descriptors: it may differ between invocations
    INST_PRECISE = 1 << 4,     // strict even under fast math
    INST_TERMINATES = 1 << 5,  // of a DISCARD: SPIR-V's OpKill, which need not go on as a helper
    INST_PLAIN = 1 << 6,       // of an ATOMIC_LOAD or ATOMIC_STORE: an ordinary access will do
};

typedef struct {
    uint16_t op; // Op
    uint16_t flags;
    Type type;       // of the result
    Value a, b, c;   // a list is `c` values from Function.extra[b]
    uint32_t origin; // an index in Shader.origins, or 0
} Inst;
_Static_assert(sizeof(Inst) == 24, "instructions are copied by value");

// What the author wrote for an instruction. Variables, parameters and calls have one; so may any
// value that had a name. Names need not be unique.
typedef struct {
    Text name;
    Span span;
} Origin;

// ---- Functions ---------------------------------------------------------------------------------

typedef struct {
    Text name;
    Span span;
    Type result;
    uint32_t parameter_count;
    ARRAY(Inst) insts; // the first is a NOP, so that no value is 0
    Words extra;

    // Entry points alone. Their inputs are parameters and their outputs the result, each with
    // attributes of its own or a struct of members that have them. Lowering turns them into
    // Shader.inputs and Shader.outputs.
    UmberStage stage;
    const Io *parameter_io;
    Io result_io;
    // Constants, or values of Shader.module_scope. Absent attributes are 0.
    Value workgroup_size[3], subgroup_size;
    bool early_fragment_tests; // from SPIR-V
} Function;

static inline Value *inst_list(const Function *function, const Inst *inst) {
    return inst->b ? function->extra.items + inst->b : function->extra.items; // which may be NULL
}

static inline bool parameter_is_pointer(const Pool *pool, const Function *function,
                                        Value parameter) {
    return type_kind(pool, function->insts.items[parameter].type) == KIND_POINTER;
}

// Copies an instruction's values to `scratch` unless they are a list. Some may be 0.
static inline const Value *inst_operands(const Function *function, const Inst *inst,
                                         Value scratch[3], uint32_t *count) {
    Operands operands = op_operands(inst->op);
    *count = operands == OPERANDS_LIST ? inst->c : (uint32_t)operands;
    if (operands == OPERANDS_LIST) return inst->c ? inst_list(function, inst) : scratch;
    scratch[0] = inst->a;
    scratch[1] = inst->b;
    scratch[2] = inst->c;
    return scratch;
}

// A SWIZZLE of any width with this pattern takes the first components, in order.
enum { SWIZZLE_IN_ORDER = 0 | 1 << 2 | 2 << 4 | 3 << 6 };

// The component that a SWIZZLE takes for its own component `index`.
static inline uint32_t swizzle_component(uint32_t pattern, uint32_t index) {
    return pattern >> 2 * index & 3;
}

// ---- The shader --------------------------------------------------------------------------------

// A module-scope variable, a texture or sampler, or an override that was left open. An array of
// descriptors is an array of handles, or of pointers to buffers, from which INDEX takes one.
typedef struct {
    Text name;
    Span span;
    Type type; // of its Value: a pointer to a variable; else the handle, handles or scalar itself
    AddressSpace space;
    // Of a private variable, where 0 stands for zeros, or an override, where it stands for none. A
    // constant, or a value of Shader.module_scope.
    Value initializer;
    bool has_id;
    uint32_t id; // of an override

    // Resources alone.
    uint32_t group, binding;
    UmberBindingPart part;
    bool coherent;       // from SPIR-V: writes are seen by other workgroups
    char register_class; // 'b', 't', 'u' or 's'; this and `target` are set by lowering
    UmberRegister target;
    // With `combine_samplers`, lowering gives each pair a texture and a sampler of its own, with
    // one `target`. This is the texture's sampler, or 0 if it is only loaded from or measured.
    Value sampler;
    bool in_code; // set by the writer, which declares no resource that the code does not use
} Global;

// One input or output of the lowered entry point: a scalar, a vector or an array of distances.
typedef struct {
    Text name;
    Type type;
    Io io;
} Varying;

typedef ARRAY(Varying) Varyings;

typedef struct {
    Context *context;
    Pool pool;
    const UmberEmitOptions *options; // with the preset and the defaults filled in

    ARRAY(Function *) functions; // each after all that it calls
    Function *entry;             // one of them; NULL when the whole module is kept
    ARRAY(Global) globals;
    // The overrides that were substituted. One with a default has its value as the initializer.
    ARRAY(Global) overrides;
    ARRAY(Origin) origins;
    // With overrides left open: the expressions on them that declarations need. Else NULL.
    Function *module_scope;

    // Set by lowering. Locations come first, in rising order, and then builtins.
    Varyings inputs, outputs;
    Text root_signature; // the RTS0 part for a DXIL container, or empty

    // The builder folds nothing, since WGSL would check a constant that was a run-time value.
    bool keeps_runtime_values;
    // A diagnostic filter let these through, so written WGSL needs one too.
    bool has_nonuniform_derivatives, has_nonuniform_subgroups;

    // Set by the writer, for reflection.
    uint32_t version; // the shader model, or the version of SPIR-V or GLSL
    uint32_t needs;   // UmberNeed bits
} Shader;

// An empty shader whose pool extends `base`, which may be NULL.
Shader *shader_new(Context *context, const Pool *base, const UmberEmitOptions *options);
Value shader_add_global(Shader *shader, Global global);
uint32_t shader_add_origin(Shader *shader, Text name, Span span);
// An empty function that is not yet among the shader's.
Function *function_new(Shader *shader, Text name, Type result);
// Makes room for `extra` more instructions, but for none past the limit, so that only a full
// function has to be checked against it.
void function_reserve(Context *context, Function *function, uint32_t extra);
// Gives the index that a CALL names it by.
uint32_t shader_add_function(Shader *shader, Function *function);

static inline Global *shader_global(const Shader *shader, Value global) {
    return &shader->globals.items[value_index(global)];
}
static inline const Origin *inst_origin(const Shader *shader, const Inst *inst) {
    return &shader->origins.items[inst->origin];
}

static inline Type value_type(const Shader *shader, const Function *function, Value value) {
    if (value < VALUE_CONSTANT) return function->insts.items[value].type;
    if (value_is_constant(value)) return constant_type(&shader->pool, value);
    return shader_global(shader, value)->type;
}

// Of the entry point, once its overrides are substituted.
static inline uint32_t shader_workgroup_size(const Shader *shader, uint32_t axis) {
    Value size = shader->entry->workgroup_size[axis];
    return size ? (uint32_t)constant_bits(&shader->pool, size) : 1;
}

// Of the entry point's workgroup; it saturates.
static inline uint32_t workgroup_invocation_count(const Shader *shader) {
    uint64_t plane = (uint64_t)shader_workgroup_size(shader, 0) * shader_workgroup_size(shader, 1);
    return saturate_u32((uint64_t)saturate_u32(plane) * shader_workgroup_size(shader, 2));
}

// The VAR, PARAMETER or global that a pointer or handle leads back to.
Value value_root(const Function *function, Value value);

// Each value's last use. A use of an instruction that `is_alias` accepts is one of its operands
// too.
Value *function_last_uses(const Shader *shader, const Function *function,
                          bool (*is_alias)(const Pool *pool, const Inst *inst));

// Writes a readable listing.
void shader_print(Buffer *buffer, const Shader *shader);
// Fails, naming `pass`, if the shader breaks a rule of this header. Builds with UMBER_VALIDATE_IR
// call it after every pass.
void shader_validate(const Shader *shader, const char *pass);

#endif
