// Lowering: from what a reader gives to what a writer can print. In order:
//
//     share_calls     any target, on request; see share/share.h
//     lower_shader    any target but WGSL
//
// Each of WebGPU's guarantees is written once, here, and a target says which of them it needs.
#ifndef UMBER_LOWER_LOWER_H
#define UMBER_LOWER_LOWER_H

#include "ir/build.h"
#include "ir/expand.h"

// What becomes of an array, or of a struct that holds one, with more than LARGE_SCALAR_COUNT
// scalars. With loops, the size of the code does not depend on the length of the array.
typedef enum {
    LARGE_AS_VALUES,
    LARGE_ZEROED_BY_LOOPS, // no zero constant of such a type is left in a VAR or STORE
    LARGE_IN_MEMORY,       // never a value: zeroed and copied by loops. Needs `inlines_calls`
} LargeAggregates;

enum { LARGE_SCALAR_COUNT = 64 };

typedef struct {
    // Called with the shader as its `target`, for CONVERT and the operations after it in ops.def.
    // What the target lacks is expanded, or left as it is if there is no expansion.
    TargetHasOp *has;
    bool inlines_calls; // everything ends in the entry point
    // Else functions remain, and take no handles and no pointers but to function memory.
    bool passes_whole_variables; // and those only to a VAR or PARAMETER, never to a part of one
    LargeAggregates large_aggregates;

    // What the hardware guarantees by itself.
    bool bounds_storage_buffers;
    bool bounds_texels;
    bool masks_shift_counts;
} LowerTarget;

// Lets the pipeline's interface share the walk. Any hook may be NULL. What a hook emits is final:
// it gets no guards and no expansion.
typedef struct {
    void *user;
    // These two come together, and leave the entry point with no parameters and no result. `enter`
    // starts it and fills in a value for each old parameter; `leave` comes before each return.
    void (*enter)(void *user, Builder *ir, Value *arguments);
    void (*leave)(void *user, Builder *ir, Value result);
    // What stands for a global, at each use of it; it may be the global itself.
    Value (*use_global)(void *user, Builder *ir, Value global);
    // Whether a storage buffer's descriptor reaches beyond what is bound, so bounds nothing.
    bool (*is_open_ended)(void *user, Value global);
} LowerHooks;

// The one walk: guards, expansions, workgroup zeroing and inlining, as `shader->options` ask.
// Shift counts and conversions to integers are guarded if `options->guard_spirv` is set, which it
// is for all WGSL. Zeroing adds local_invocation_index to `shader->inputs` if it is not there.
void lower_shader(Shader *shader, const LowerTarget *target, const LowerHooks *hooks);

// Gives each function a copy for each way in which it gets handles, and pointers to anything but
// function memory, so that every use of a resource names its global. Indices become parameters.
// It is quick when there is nothing to do; lower_shader calls it where the target needs it.
void lower_specialize(Shader *shader, bool passes_whole_variables);

// For passes that reorder the shader's functions.
void function_renumber_calls(Function *function, const uint32_t *new_index);

#endif
