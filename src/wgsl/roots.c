// Finds root identifiers. Those of `let` pointers are kept, so no walk leaves its expression.
#include "wgsl/roots.h"

WgslRoots wgsl_find_roots(Context *context, const WgslModule *module) {
    WgslRoots roots = {module, NEW_UNINITIALIZED(context, WgslRoot, module->locals.count)};
    for (uint32_t i = 1; i < module->locals.count; i++) {
        const WgslLocal *local = &module->locals.items[i];
        if (local->kind == WGSL_LOCAL_LET && type_kind(&module->pool, local->type) == KIND_POINTER)
            roots.of_lets[i] = wgsl_root(&roots, local->initializer);
    }
    return roots;
}

static bool roots_is_whole_swizzle(const WgslModule *module, const WgslNode *swizzle) {
    Type vector = module->nodes[swizzle->a].type;
    return swizzle->type == (type_is_vector(vector) ? vector : type_element(&module->pool, vector));
}

WgslRoot wgsl_root(const WgslRoots *roots, uint32_t index) {
    const WgslModule *module = roots->module;
    bool is_partial = false;
    for (const WgslNode *node = &module->nodes[index];; node = &module->nodes[index]) {
        if (node->kind == WGSL_LOCAL && module->locals.items[node->a].kind == WGSL_LOCAL_LET) {
            WgslRoot root = roots->of_lets[node->a];
            root.is_partial |= is_partial;
            return root;
        }
        if (node->kind == WGSL_LOCAL || node->kind == WGSL_GLOBAL)
            return (WgslRoot){node->a, node->kind == WGSL_GLOBAL, is_partial};
        if (node->kind == WGSL_SWIZZLE)
            is_partial |= !roots_is_whole_swizzle(module, node);
        else
            is_partial |= node->kind != WGSL_ADDRESS_OF && node->kind != WGSL_DEREFERENCE;
        index = node->kind == WGSL_BUILTIN ? wgsl_operands(module, node)[0] : node->a; // a view
    }
}

Text wgsl_root_name(const WgslModule *module, WgslRoot root) {
    return wgsl_text(module, root.is_global ? module->declarations.items[root.index].span
                                            : module->locals.items[root.index].span);
}
