// Turns the IR's jumps, which leave regions from any depth, into those that a target has.
#ifndef UMBER_LOWER_JUMPS_H
#define UMBER_LOWER_JUMPS_H

#include "ir/ir.h"

// All zeros is the strictest about CONTINUE, and flattens nothing.
typedef struct {
    bool continue_leaves_switch; // a CONTINUE may stand in a SWITCH within its loop
    bool continue_leaves_block;  // and in a BLOCK: the target prints one as a `switch`, not a `do`
    bool break_leaves_switch;    // a BREAK of the innermost LOOP may stand in either, as in SPIR-V
    bool has_continuing;         // else see below
    uint32_t chain_depth;        // `else if` chains that would nest deeper than this are flattened
} JumpRules;

// Leaves: each BREAK names the innermost LOOP, SWITCH or BLOCK, and each CONTINUE the innermost
// LOOP. Without `has_continuing`, each SWITCH has more than a default, and the
// CONTINUING part of a loop that has a CONTINUE is short and straight, and may be printed twice.
void lower_jumps(Shader *shader, JumpRules rules);

#endif
