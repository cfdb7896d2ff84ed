// What the parts of call sharing have in common. docs/call-sharing.md explains the method.
//
//     pins.c      what must stay out of every shared loop
//     plan.c      which functions to share
//     flatten.c   inlines what lies between a shared function and its callers
//     schedule.c  cuts code into segments, and gives those turns and their values slots
//     chain.c     orders the functions that a loop reaches into levels
//     machine.c   writes the loop of each level
//     paths.c     finds the calls that cost most
#ifndef UMBER_SHARE_SHARE_H
#define UMBER_SHARE_SHARE_H

#include "lower/cost.h"
#include "lower/lower.h"

// Gives the true size of an entry point's DXIL with every call inlined, or 0 if it cannot. The call
// graph does not show that copies fold away, or that repeated calls merge.
typedef struct {
    void *user;
    size_t (*measure)(void *user, const Function *entry);
} InlinedGauge;

// Keeps one copy of each heavy function, reached through a loop; see docs/call-sharing.md. `auto`
// asks the gauge, which may be NULL, where that is cheap and might change its mind.
void share_calls(Shader *shader, const InlinedGauge *gauge);

// Reports, as notes to the caller's error, the calls that make the code large once
// share_calls has had its way and the rest is inlined. It may change the shader.
void share_blame_calls(Shader *shader);

// Flags that an instruction has only during this pass.
enum {
    INST_PINNED = 1 << 15,        // it stays where it is, outside any shared loop
    INST_STAYS_UNIFORM = 1 << 14, // and the target's uniformity analysis depends on its value
    INST_DIRECT = 1 << 13,        // of a CALL that runs too often to go through a loop
    INST_NOT_SHARED = INST_PINNED | INST_DIRECT,
};

typedef struct {
    bool is_shared; // its calls go through a shared loop, where one has two or more of them
    // It calls a shared function that is also called from outside it, so its code must join a loop
    // that belongs to a function above. If it is not shared itself, it is inlined.
    bool is_open;
    bool is_unused;    // no entry point reaches it, so it goes
    bool is_sealed;    // it has a pinned instruction, so is never open
    uint32_t by_value; // of one that takes pointers: the function that stands for it in loops
} ShareRole;

// Sets INST_PINNED, and `is_sealed` in each role.
void share_pin(Shader *shader, const CallGraph *graph, ShareRole *roles);
// Whether inlining would add enough to look closer.
bool share_is_promising(const Shader *shader);
// A role for each function, or NULL if nothing is worth sharing.
ShareRole *share_plan(Shader *shader, const InlinedGauge *gauge);

// Adds a function that takes the pointees of `function`'s pointers and returns their new values.
uint32_t share_add_by_value(Shader *shader, uint32_t function);
// A struct for several results of a function.
Type share_results_type(Builder *ir, Text function, const Value *results, uint32_t count);
// Inlines the calls of open functions that are not shared, and passes pointees by value.
void share_flatten(Shader *shader, const ShareRole *roles, Function *function);

// ---- Slots -------------------------------------------------------------------------------------

// A variable, parameter or result that values of one type take turns in.
typedef struct {
    Type type;
    uint32_t kind, next_free; // a place in `kinds`, and one in `slots` plus one
    uint32_t origin;          // of its occupant, if it has only one
    // Of an argument or result: it travels between these ranks, from a caller's to a callee's.
    uint32_t highest, deepest;
    Value variable, parameter;
} Slot;

typedef struct {
    ARRAY(Slot) slots;
    Words kinds; // for each type, its first free slot plus one
    Table table; // of slots by type, one of each
} SlotSet;

uint32_t slot_take(Context *context, SlotSet *set, Type type, uint32_t origin);
void slot_release(SlotSet *set, uint32_t slot);

// ---- Schedules ---------------------------------------------------------------------------------

// Code from one boundary to the next. A boundary is a shared call or a bracket of a split region,
// which is one that holds such a call. The boundary belongs to the segment that it ends.
typedef struct {
    Value begin, end; // `end` is the boundary, or the end of the routine
    uint32_t turn;
    uint32_t next_in_turn; // a segment, or 0
    uint32_t after_arm;    // where it goes on, if it ends at an ELSE or CASE
    Value loop;            // the innermost split one around it
    uint32_t loop_depth;
    uint32_t edge_count; // that lead to it, apart from a loop's back edge
    bool ends_loop;
    bool is_guarded;     // some invocations in its turn are not here
    bool shares_guard;   // they are those of the segment before, which runs on into this one
    bool has_inner_jump; // out of a region that it holds whole, to another segment
    bool exits;          // it may leave the routine
    bool has_inner_exit; // from within a region that it holds whole
    bool resumes;        // its first act is to take the result of the call before it
    bool is_tail;        // it ends in a call that is the routine's last act
} Segment;

typedef enum {
    HOME_NONE,    // used only where it can be seen
    HOME_TURN,    // a variable that lasts for one turn
    HOME_SLOT,    // one that lasts across turns
    HOME_RETRACE, // a pointer or handle, which each use derives again
} HomeKind;

typedef struct {
    uint32_t segment; // counted from 1; 0 outside every routine
    Value last_use;   // in the order of the turns
    Value expiring;   // the first of the values whose last use this is
    Value next_expiring;
    Value outer_loop; // of a split loop
    uint32_t slot;
    Value variable; // its home in the new function
    uint8_t home;   // HomeKind
    bool is_site;   // a call that goes through the loop
    bool is_split;
} ShareNote;

// Statements that run inside a shared loop: a whole open function, or a stretch of its host.
typedef struct {
    const Function *source;
    Value begin, end;
    bool is_host;
    ShareNote *notes;        // for all of `source`, with `is_site` set
    const Value *final_uses; // of a host: each value's last use in program order
    ARRAY(Segment) segments; // the first is unused
    uint32_t *turns;         // the first segment of each
    uint32_t turn_count, loop_depth;
} Routine;

// Fills in the rest of a routine. Its slots are free again afterwards.
void share_schedule(Shader *shader, Routine *routine, SlotSet *slots);
uint32_t routine_segment_after(const Routine *routine, Value boundary);
bool segment_falls_through(const Routine *routine, const Segment *segment);
bool routine_is_left_by(const Routine *routine, const Inst *inst);
// The segment that a BREAK or CONTINUE goes to, or 0 if it names no split region.
uint32_t routine_jump_target(const Routine *routine, const Inst *jump);
// Whether it derives a pointer or handle, which each use then derives again.
bool share_is_retraced(const Pool *pool, const Inst *inst);

static inline bool share_is_reference(const Pool *pool, Type type) {
    return type_info(pool, type)->holds & (HOLDS_POINTER | HOLDS_HANDLE);
}

// ---- Chains ------------------------------------------------------------------------------------
//
// A stretch of a host is level 0 of a chain. Each deeper level is a function that holds the open
// functions whose callers are all above it. A level is one loop, with one call of the next level
// and one of each closed function that no deeper level calls. A request for something deeper passes
// through. Open functions of level n have rank 2n; the closed ones that it calls, 2n + 1.

// A function's part in the chain that is being built.
typedef struct {
    uint32_t chain; // the rest holds only while this is the chain's number
    uint32_t site_count, sites_seen;
    uint32_t rank, first_caller; // the highest level that calls it
    uint32_t request;            // the number that asks for it; of an open function, its first turn
    uint32_t *argument_slots, result_slot;
    Routine routine;
} ChainLink;

typedef struct {
    Words open, closed; // functions
    SlotSet saved;
    uint32_t deepest_call; // the greatest rank that this level or one above it asks for
    uint32_t function;
} ChainLevel;

typedef struct {
    Shader *shader;
    const ShareRole *roles;
    ChainLink *links; // by function
    uint32_t chain_count;
    size_t instruction_count;
    Words order; // the functions that remain, each after what it calls
} Sharing;

typedef struct {
    Sharing *sharing;
    ARRAY(ChainLevel) levels;
    SlotSet arguments, results;
} Chain;

// Puts loops into a flattened function that is not open. What it adds is appended to the order.
void share_host(Sharing *sharing, Function *host);

// Adds the function of a level, once the levels below it have theirs.
void machine_add_level(Chain *chain, uint32_t depth);
// Emits level 0 in place of the host's routine.
void machine_emit_host(Chain *chain, Routine *routine, Copier *copier);
// Copies an instruction of a host that may use values from the loops before it.
void machine_copy(Copier *copier, const ShareNote *notes, Value old);

#endif
