// Static use: what a declaration names, directly or not.
#ifndef UMBER_WGSL_USES_H
#define UMBER_WGSL_USES_H

#include "wgsl/tree.h"

// `marked` has an entry for each declaration. Marks all that the marked ones use.
static inline void wgsl_mark_uses(const WgslModule *module, bool *marked) {
    for (uint32_t position = module->declarations.count - 1; position-- > 0;) {
        if (!marked[module->order[position]]) continue;
        const WgslDeclaration *user = &module->declarations.items[module->order[position]];
        for (uint32_t i = 0; i < user->use_count; i++)
            marked[wgsl_uses(module, user)[i]] = true;
    }
}

#endif
