// Root identifiers (WGSL 11.4.1): the variable or parameter that a reference or pointer leads to.
#ifndef UMBER_WGSL_ROOTS_H
#define UMBER_WGSL_ROOTS_H

#include "wgsl/tree.h"

typedef struct {
    uint32_t index; // a var or pointer parameter among the locals, or a declaration
    bool is_global;
    bool is_partial; // it denotes a part of the variable
} WgslRoot;

typedef struct {
    const WgslModule *module;
    WgslRoot *of_lets; // for each local; only those of pointers are filled in
} WgslRoots;

WgslRoots wgsl_find_roots(Context *context, const WgslModule *module);
// Of the node `index`, which is a reference or pointer.
WgslRoot wgsl_root(const WgslRoots *roots, uint32_t index);
Text wgsl_root_name(const WgslModule *module, WgslRoot root);

#endif
