// Translation from the IR to scalar SSA, in one walk.
//
// A value of the IR becomes its scalars, in order; a handle counts as one. A pointer becomes a
// place and emits nothing until it is used.
#ifndef UMBER_DXIL_TRANSLATE_H
#define UMBER_DXIL_TRANSLATE_H

#include "dxil/module.h"

typedef enum {
    DX_IN_VARIABLE,
    DX_IN_STORAGE, // this and the next two are addressed in bytes
    DX_IN_UNIFORM,
    DX_IN_WORKGROUP_BUFFER,
    DX_IN_TEXEL,
} DxPlaceKind;

// The place is `dynamic * scale + offset`: in a variable the position among the objects of its
// type in each leaf, and in a buffer the address.
typedef struct {
    DxPlaceKind kind;
    Type type;
    uint32_t base; // the first leaf, or the resource
    DxValue handle;
    DxValue dynamic; // or 0
    uint32_t scale, offset;
    uint32_t range;             // in a variable: `dynamic` is below this
    DxValue end;                // of a view with a size, or 0
    const DxValue *coordinates; // of a texel
} DxPlace;

// A variable is split by struct members, so that an array of structs becomes one array for each.
// A leaf is all the scalars of one innermost member. It is an array in memory if it must be, and
// else it has a slot for each scalar.
typedef struct {
    Scalar scalar;
    uint32_t length;
    bool in_memory, is_written;
    uint32_t first_slot;
    DxValue array;
    DxType pointer_type;  // to one element
    const uint64_t *data; // its initial contents, if they are known and not all zeros
    uint32_t epoch;       // of its last store
    Value last_loop;      // the last that gave it phis
} DxLeaf;

// The current value of one scalar of a variable.
typedef struct {
    DxValue value; // 0 while it is undefined
    DxType type;
    uint32_t last_undo; // one more than its newest index in the undo log
    uint32_t row;       // while edges are joined: its list of incoming values
} DxSlot;

typedef struct {
    uint32_t slot;
    DxValue value;
    uint32_t previous_undo; // in the undo log alone
} DxChange;

// An edge to the end of a scope, with the slots that changed since the scope began.
typedef struct {
    uint32_t block, first_change, change_count, next;
} DxEdge;

// An open region. A loop has two: itself, and inside that its body.
typedef struct {
    Value opener;
    uint32_t region;
    uint32_t first_slot; // the later ones die with the scope
    uint32_t first_undo;
    uint32_t join; // the block after it
    uint32_t first_edge, last_edge, edge_count;
    uint32_t outermost_exit; // the depth of the outermost scope that a jump within it ends
    uint32_t header;         // the block that it branches from; a loop's first block
    uint32_t next_arm;       // the block of the coming arm, unless the choice is constant
    Value taken;             // if it is: the bracket that starts the only arm that runs
    uint32_t loop;           // the depth of the innermost loop's scope, which may be this one; or 0
    uint32_t subgroup_count; // the translator's, when it opened
    uint32_t first_phi, phi_count; // of a loop, among the changes
    Value moved_test; // of a loop: the IF at its start, if that runs at its end instead
} DxScope;

// A store that a loop's header may need phis for.
typedef struct {
    Value inst, variable;
    uint32_t first_leaf, leaf_count;
} DxStore;

typedef union {
    const DxValue *scalars;
    const DxPlace *place;
    uint32_t depth; // of an open region's scope
} DxResult;

// What the first look at the function finds for a pointer into a variable.
typedef struct {
    Value variable; // 0 for any other value
    uint32_t first_leaf;
    bool is_indexed; // an array on the way to it has an index that is not constant
} DxPath;

// For each member of a struct, how many scalars and leaves come before it.
typedef struct {
    uint32_t scalars, leaves;
} DxPrefix;

typedef struct {
    DxModule *module;
    DxCode *code;
    Context *context;
    Shader *shader;
    Pool *pool;
    const Function *function;
    bool is_fast; // apart from instructions that are marked precise
    DxResult *results, *constant_results, *global_results;
    uint32_t *global_resources; // one more than the index in DxModule.resources
    const DxPlace **constant_tables;
    const DxPrefix **prefixes; // by type

    DxPath *paths, *global_paths;
    ARRAY(DxLeaf) leaves;
    ARRAY(DxStore) stores;
    uint32_t next_store; // the first that is not before the current loop

    ARRAY(DxSlot) slots;
    ARRAY(DxChange) undo;
    ARRAY(DxChange) changes;
    ARRAY(DxEdge) edges;
    ARRAY(DxScope) scopes;   // the globals' is the first, and the body's the second
    Words joined;            // scratch
    uint32_t subgroup_count; // of the subgroup operations so far
    DxValue opaque_truth;    // true, in a form that drivers do not fold; made when first needed
    uint32_t *output_slots;

    // Each write takes the next epoch, and a load is reused until a write that could change it.
    uint32_t epoch;
    uint32_t buffer_epoch;  // of the last write through any UAV
    uint32_t general_epoch; // of the last barrier or loop header
} DxTranslator;

// ---- translate.c -------------------------------------------------------------------------------

const DxValue *dx_other_scalars(DxTranslator *translator, Value value);
static inline const DxValue *dx_scalars(DxTranslator *translator, Value value) {
    return value < VALUE_CONSTANT ? translator->results[value].scalars
                                  : dx_other_scalars(translator, value);
}
static inline DxValue dx_scalar(DxTranslator *translator, Value value) {
    return dx_scalars(translator, value)[0];
}
static inline Type dx_source_type(const DxTranslator *translator, Value value) {
    return value_type(translator->shader, translator->function, value);
}
// Any instruction but one of control.
void dx_translate_plain(DxTranslator *translator, Value value);
// Room for the scalars of a value of this type.
DxValue *dx_new_scalars(DxTranslator *translator, Type type);
// An index of any integer type, as an i32.
DxValue dx_index(DxTranslator *translator, Value index);
// There is one more entry than members, with the totals.
const DxPrefix *dx_prefixes(DxTranslator *translator, Type structure);
uint32_t dx_leaf_count(DxTranslator *translator, Type type);

// ---- flow.c ------------------------------------------------------------------------------------

// Adds undefined slots, and gives the first.
uint32_t dx_new_slots(DxTranslator *translator, DxType type, uint32_t count);
DxValue dx_read_slot(DxTranslator *translator, uint32_t slot);
void dx_write_slot(DxTranslator *translator, uint32_t slot, DxValue value);
// Keeps the slots made so far alive for the CONTINUING part, if this is the top of a loop's body.
void dx_note_declaration(DxTranslator *translator);
void dx_begin_function(DxTranslator *translator);
// Joins the returns.
void dx_end_function(DxTranslator *translator);
void dx_translate_control(DxTranslator *translator, Value value);
void dx_return(DxTranslator *translator);
static inline bool dx_is_in_loop(const DxTranslator *translator) {
    return ARRAY_LAST(translator->scopes).loop != 0;
}

// ---- variables.c -------------------------------------------------------------------------------

// The first look at the function: splits the variables and decides where each leaf lives.
void dx_plan_variables(DxTranslator *translator);
const DxPlace *dx_declare_variable(DxTranslator *translator, Value variable);
// A variable in memory that holds an array value, so that it can be indexed.
const DxPlace *dx_spill(DxTranslator *translator, Value array);
// These take a place of a scalar, vector or matrix.
void dx_load_variable(DxTranslator *translator, const DxPlace *place, DxValue *scalars);
void dx_store_variable(DxTranslator *translator, const DxPlace *place, const DxValue *scalars);
// Of one scalar of a leaf in memory.
DxValue dx_leaf_address(DxTranslator *translator, uint32_t leaf, DxValue position);

// ---- memory.c ----------------------------------------------------------------------------------

const DxPlace *dx_place(DxTranslator *translator, Value pointer);
const DxPlace *dx_keep_place(DxTranslator *translator, DxPlace place);
DxPlace dx_part_of(DxTranslator *translator, const DxPlace *whole, uint32_t index);
DxPlace dx_element_of(DxTranslator *translator, const DxPlace *whole, DxValue index);
DxPlace dx_view_of(DxTranslator *translator, const Inst *view);
// `dynamic * scale + offset`, where `dynamic` may be 0.
DxValue dx_position(DxCode *code, DxValue dynamic, uint32_t scale, uint32_t offset);
void dx_load(DxTranslator *translator, const DxPlace *place, DxValue *scalars);
void dx_store(DxTranslator *translator, const DxPlace *place, const DxValue *scalars);
void dx_translate_atomic(DxTranslator *translator, const Inst *inst, DxValue *results);
void dx_translate_barrier(DxTranslator *translator, const Inst *inst);

// ---- buffers.c ---------------------------------------------------------------------------------

// These take a place of a scalar or vector.
void dx_load_buffer(DxTranslator *translator, const DxPlace *place, DxValue *scalars);
void dx_store_buffer(DxTranslator *translator, const DxPlace *place, const DxValue *scalars);
// ARRAY_LENGTH or BUFFER_LENGTH.
DxValue dx_buffer_length(DxTranslator *translator, const Inst *inst);

// ---- resources.c -------------------------------------------------------------------------------

// An index in DxModule.resources.
uint32_t dx_resource_of(DxTranslator *translator, Value global);
// `index` is 0 unless the resource is an array.
DxValue dx_handle(DxTranslator *translator, uint32_t resource, DxValue index, bool is_non_uniform);
// A whole buffer, from a pointer of type `pointer`.
const DxPlace *dx_buffer_place(DxTranslator *translator, uint32_t resource, DxValue handle,
                               Type pointer);
// The epoch for a load from a resource.
uint32_t dx_resource_epoch(DxTranslator *translator, uint32_t resource);

// ---- textures.c, subgroups.c, stage_io.c -------------------------------------------------------

DxResult dx_translate_texture(DxTranslator *translator, const Inst *inst);
void dx_translate_subgroup(DxTranslator *translator, const Inst *inst, DxValue *results);
DxValue dx_interpolate_input(DxTranslator *translator, const Inst *inst);
void dx_read_input(DxTranslator *translator, uint32_t input, DxValue *results);
// Outputs are slots until the function's end, so each is stored once, and always.
void dx_declare_outputs(DxTranslator *translator);
void dx_store_outputs(DxTranslator *translator);

#endif
