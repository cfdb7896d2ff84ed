// What the parts of lower_shader's walk share. walk.c follows the control flow and inlines; it
// hands each other instruction, with its operands already mapped, to the files declared here.
#ifndef UMBER_LOWER_WALK_H
#define UMBER_LOWER_WALK_H

#include "lower/lower.h"
#include "lower/ranges.h"

// An i32 or u32 VAR that is only loaded and stored, and what it is known to hold.
typedef struct {
    Value known;                // a value of the new function, or 0
    uint32_t depth, arm, loops; // where that was learnt: see WalkRegion and Walk.loops
    Value next_store;           // in the source, or 0
    Value first_store, last_store;
} TrackedVariable;

typedef struct {
    // Of a VAR, its place in `variables` plus one, or 0. Of a STORE to a tracked variable, the next
    // one. Of an opener, its place in Walk.regions while it is open.
    uint32_t link;
    Value loop; // of a STORE: the loop that runs it once a turn, as its first store of the variable
} SourceNote;

// A function as it was before the walk. There is no recursion, so one call at a time uses `map`.
typedef struct {
    Copier copier;
    SourceNote *notes;
    ARRAY(TrackedVariable) variables;
    bool returns_early;
    Value *last_uses; // of large values; made on demand
} WalkSource;

typedef struct {
    Value source;   // the opener; 0 for the block around an inlined call
    Value emitted;  // 0 for an IF that was folded
    uint32_t arm;   // tells apart the parts between brackets
    uint32_t facts; // how many were known at the opener
    uint32_t breaks;
    bool first_arm_jumped, is_in_else; // of an IF
    bool is_folded;                    // a SWITCH that became a BLOCK around one case
    // Of a loop.
    bool has_continue, is_finite;
    Value safe_update; // in the source: a counter's step that provably does not wrap
    uint32_t counters; // how many there were at the opener
} WalkRegion;

// A value of a variable that the loop changes once a turn.
typedef struct {
    Value value;
    Value store;   // in the source
    Value initial; // at the loop's start, if that is known and `value` is from before the store
} LoopCounter;

// A call that is being inlined, or the function that is being built.
typedef struct {
    WalkSource *source;
    Value position;    // of the call that this frame waits for
    uint32_t regions;  // how many were open outside
    Value first_value; // that it emitted
    Value block, result_variable;
} WalkFrame;

typedef struct {
    Shader *shader;
    Context *context;
    const LowerTarget *target;
    LowerHooks hooks;
    Builder ir;
    WalkSource *sources; // by function
    WalkSource *source;  // the innermost frame's
    ARRAY(WalkFrame) frames;
    ARRAY(WalkRegion) regions;
    Words loops; // the places of the loops in `regions`
    ARRAY(LoopCounter) counters;
    Table constant_home_table; // private globals, by the large constants that they hold
    Ranges ranges;
    uint32_t arm_count;
    uint64_t steps; // instructions of the source that were inlined
} Walk;

static inline const Inst *walk_source_inst(const Walk *walk, Value old) {
    return &walk->source->copier.source->insts.items[old];
}

// ---- operations.c ------------------------------------------------------------------------------

// Emits an instruction, or what stands for it on this target. A list is in the source's copier.
Value walk_operation(Walk *walk, Inst inst);

// ---- guards.c ----------------------------------------------------------------------------------

// Each changes operands so that the instruction is defined for all that they may be.
void guard_index(Walk *walk, Inst *inst);
void guard_view(Walk *walk, Inst *inst);
void guard_division(Walk *walk, Inst *inst);
void guard_shift(Walk *walk, Inst *inst);
void guard_conversion(Walk *walk, Inst *inst);
void guard_texel(Walk *walk, Value *list);

// ---- loops.c -----------------------------------------------------------------------------------

// Fills in the notes on a function's variables and stores.
void loops_survey(Walk *walk, WalkSource *source);
// These follow a tracked variable through a VAR, LOAD or STORE of the source.
void loops_see_write(Walk *walk, Value old, Value value);
void loops_see_load(Walk *walk, Value pointer, Value load);
// After a test that every turn of the innermost loop must pass.
void loops_see_exit(Walk *walk);
bool loops_is_safe_update(const Walk *walk, Value old);
// Before a LOOP: keeps a place for the count of its turns.
void loops_reserve_bound(Walk *walk);
// Emits the innermost loop's BREAK_IF, with a bound if it needs one. `condition` may be 0.
void loops_emit_bound(Walk *walk, Value condition);

// ---- aggregates.c ------------------------------------------------------------------------------

// Or a struct that holds one.
static inline bool type_is_large_array(const Pool *pool, Type type) {
    if (type < FIXED_TYPE_COUNT) return false;
    const TypeInfo *info = type_info(pool, type);
    return (info->holds & (HOLDS_ARRAY | HOLDS_HANDLE)) == HOLDS_ARRAY &&
           info->scalar_count > LARGE_SCALAR_COUNT;
}
static inline bool type_is_large(const Walk *walk, Type type) {
    return walk->target->large_aggregates != LARGE_AS_VALUES &&
           type_is_large_array(&walk->shader->pool, type);
}
static inline bool type_stays_in_memory(const Walk *walk, Type type) {
    return type_is_large(walk, type) && walk->target->large_aggregates == LARGE_IN_MEMORY;
}

// Where large values stay in memory, a pointer to an unchanging copy stands for each.
void aggregate_store(Walk *walk, Value pointer, Value value);
Value aggregate_variable(Walk *walk, Inst var);
// For a LOAD of the source; with 0 for `old` it always makes a copy.
Value aggregate_load(Walk *walk, Value old, Value pointer);
Value aggregate_construct(Walk *walk, Type type, const Value *parts);
// An EXTRACT or INDEX of a large value.
Value aggregate_part(Walk *walk, Inst inst);

// ---- zeroing.c ---------------------------------------------------------------------------------

// A loop whose index goes from `first` by `stride` while it is below `end`. `first` must be.
typedef struct {
    Value variable, index;
    uint32_t stride, end;
} CountingLoop;

CountingLoop counting_loop_begin(Builder *ir, Value first, uint32_t stride, uint32_t end);
void counting_loop_end(Builder *ir, CountingLoop loop);
void zero_workgroup_memory(Builder *ir);

#endif
