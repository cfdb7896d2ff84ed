// `discard` for targets whose own ends the invocation, which would spoil its neighbours'
// derivatives.
#ifndef UMBER_LOWER_DEMOTE_H
#define UMBER_LOWER_DEMOTE_H

#include "ir/ir.h"

// Needs:  lower_shader has run.
// Leaves: each DISCARD has INST_TERMINATES and stands in no CONTINUING part. Where a derivative or
//         a subgroup operation may follow one, the invocation instead goes on with a flag that
//         holds back its writes, and is discarded as the entry point returns.
void lower_demote(Shader *shader);

#endif
