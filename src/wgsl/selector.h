// What the parts of selection share.
#ifndef UMBER_WGSL_SELECTOR_H
#define UMBER_WGSL_SELECTOR_H

#include "ir/build.h"
#include "wgsl/tree.h"

typedef struct {
    Context *context;
    const WgslModule *module;
    Shader *shader;
    Pool *pool;
    Builder ir; // for the function at hand, or for the module's scope

    // For each node: a value, the pointer of a reference that is not loaded, or a marker's region.
    Value *values;
    Value *locals;
    Value *declarations; // a global, an override's value, or the index of a function
    uint32_t end_node;   // of the current run
    Value updated;       // what the target of the current UPDATE held
    Words list;          // scratch

    bool in_dead_code; // override expressions are still checked there, but nothing is emitted
    bool dropped_uses; // code that was left out names a declaration
} Selector;

// A run of whole statements or expressions.
void select_nodes(Selector *selector, uint32_t index, uint32_t end);
// The expressions up to the next statement node or the end of the run, which it gives.
uint32_t select_expressions(Selector *selector, uint32_t index);

// Settles a count that waits for an override. The first time for each count, it takes the builder.
Type select_type(Selector *selector, Type type);

// The two assignments, plain and compound.
void select_assignment(Selector *selector, const WgslNode *node);

#endif
