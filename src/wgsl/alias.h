// The alias analysis of WGSL: no call may reach one variable by two names and write to it.
#ifndef UMBER_WGSL_ALIAS_H
#define UMBER_WGSL_ALIAS_H

#include "wgsl/tree.h"

// Fails the context at the first call that breaks the rule. The module is otherwise valid.
void wgsl_check_aliasing(Context *context, const WgslModule *module);

// What a reference or pointer leads back to: its root identifier.
typedef struct {
    uint32_t index : 30; // a var or pointer parameter among the locals, or a declaration; 0 if none
    uint32_t is_global : 1;
    uint32_t is_partial : 1; // it denotes a part of the variable
} WgslRoot;

// Fills in the entries of `roots` for the nodes of a function's body. Those of other values than
// references and pointers mean nothing.
void wgsl_find_roots(const WgslModule *module, const WgslDeclaration *function, WgslRoot *roots);

#endif
