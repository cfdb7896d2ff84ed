// Alias analysis (WGSL 11.4.1), from the leaves of the call graph up.
#include "wgsl/alias.h"

#include "ir/ir.h"
#include "wgsl/roots.h"

// A set of accesses to globals has an Access in two bits for each. Only the globals that are passed
// to a function by pointer can break the rule, so only they have a place.
enum { ALIAS_PLACES_PER_WORD = 16 };

typedef struct {
    Context *context;
    const WgslModule *module;
    WgslRoots roots;
    uint32_t *places; // of each declaration in a set, from 1; or 0
    uint32_t set_words;
    uint32_t **global_accesses; // for each function a set of what it does, or NULL if that is empty
    uint8_t *parameter_accesses; // an Access for each local: what its function does through it
    uint32_t function;
    ARRAY(WgslRoot) argument_roots; // of the call at hand
} AliasAnalysis;

static uint32_t alias_shift(uint32_t place) {
    return place % ALIAS_PLACES_PER_WORD * 2;
}

static uint32_t *alias_own_set(AliasAnalysis *analysis) {
    uint32_t **set = &analysis->global_accesses[analysis->function];
    if (!*set) *set = NEW(analysis->context, uint32_t, analysis->set_words);
    return *set;
}

static Access alias_global_access(const AliasAnalysis *analysis, uint32_t function,
                                  uint32_t global) {
    uint32_t place = analysis->places[global];
    const uint32_t *set = analysis->global_accesses[function];
    uint32_t word = set ? set[place / ALIAS_PLACES_PER_WORD] : 0;
    return (Access)(word >> alias_shift(place) & ACCESS_READ_WRITE);
}

static void alias_record(AliasAnalysis *analysis, uint32_t node, Access access) {
    WgslRoot root = wgsl_root(&analysis->roots, node);
    if (!root.is_global) {
        analysis->parameter_accesses[root.index] |= access;
        return;
    }
    uint32_t place = analysis->places[root.index];
    if (!place) return;
    alias_own_set(analysis)[place / ALIAS_PLACES_PER_WORD] |= (uint32_t)access
                                                              << alias_shift(place);
}

static bool alias_is_pointer(const WgslModule *module, uint32_t node) {
    return type_kind(&module->pool, module->nodes[node].type) == KIND_POINTER;
}

static bool alias_conflict(Access first, Access second) {
    return first && second && (first | second) & ACCESS_WRITE;
}

static const char *alias_verb(Access access) {
    return access & ACCESS_WRITE ? "writes" : "reads";
}

static void alias_report(const AliasAnalysis *analysis, const WgslNode *call, uint32_t argument,
                         Access access) {
    const WgslModule *module = analysis->module;
    Text name = wgsl_root_name(module, wgsl_root(&analysis->roots, argument));
    context_report(analysis->context, UMBER_ERROR, module->nodes[argument].span,
                   "invalid aliased pointer argument: '%.*s' %s '%.*s' through it",
                   TEXT_ARGUMENTS(wgsl_text(module, module->declarations.items[call->callee].span)),
                   alias_verb(access), TEXT_ARGUMENTS(name));
}

static void alias_check_call(AliasAnalysis *analysis, const WgslNode *call) {
    Context *context = analysis->context;
    const WgslModule *module = analysis->module;
    const WgslDeclaration *callee = &module->declarations.items[call->callee];
    const uint32_t *arguments = wgsl_operands(module, call);
    const uint8_t *accesses = analysis->parameter_accesses + callee->first_local;
    ARRAY_RESERVE(context, analysis->argument_roots, call->b);

    for (uint32_t i = 0; i < call->b; i++) {
        if (!alias_is_pointer(module, arguments[i])) continue;
        WgslRoot root = analysis->argument_roots.items[i] =
            wgsl_root(&analysis->roots, arguments[i]);
        for (uint32_t j = 0; j < i; j++) {
            if (!alias_conflict(accesses[i], accesses[j])) continue;
            WgslRoot other = analysis->argument_roots.items[j];
            if (other.index != root.index || other.is_global != root.is_global) continue;
            alias_report(analysis, call, arguments[i], accesses[i]);
            context_report(context, UMBER_NOTE, module->nodes[arguments[j]].span,
                           "and %s the same variable through this argument",
                           alias_verb(accesses[j]));
            context_stop(context, UMBER_INVALID);
        }
        Access by_name =
            root.is_global ? alias_global_access(analysis, call->callee, root.index) : 0;
        if (alias_conflict(accesses[i], by_name)) {
            alias_report(analysis, call, arguments[i], accesses[i]);
            context_report(context, UMBER_NOTE, callee->span,
                           "and this function, or one that it calls, %s the variable by its name",
                           alias_verb(by_name));
            context_stop(context, UMBER_INVALID);
        }
        alias_record(analysis, arguments[i], accesses[i]);
    }
    const uint32_t *called = analysis->global_accesses[call->callee];
    if (!called) return;
    uint32_t *own = alias_own_set(analysis);
    for (uint32_t i = 0; i < analysis->set_words; i++)
        own[i] |= called[i];
}

// What a builtin does through its first operand.
static Access alias_builtin_access(Op op) {
    if (op == OP_ATOMIC_LOAD || op == OP_WORKGROUP_UNIFORM_LOAD) return ACCESS_READ;
    return op_has(op, IS_ATOMIC) ? ACCESS_READ_WRITE : 0;
}

static void alias_check_function(AliasAnalysis *analysis, const WgslDeclaration *function) {
    const WgslModule *module = analysis->module;
    for (uint32_t i = function->body_node; i < function->end_node; i++) {
        const WgslNode *node = &module->nodes[i];
        if (node->flags & WGSL_IS_LOADED && node->space != SPACE_HANDLE)
            alias_record(analysis, i, ACCESS_READ);
        if (node->kind == WGSL_ASSIGN || node->kind == WGSL_UPDATE)
            alias_record(analysis, node->a, ACCESS_WRITE);
        else if (node->kind == WGSL_CALL)
            alias_check_call(analysis, node);
        else if (node->kind == WGSL_BUILTIN && alias_builtin_access(node->op))
            alias_record(analysis, wgsl_operands(module, node)[0], alias_builtin_access(node->op));
    }
}

// Gives the number of places.
static uint32_t alias_place_globals(AliasAnalysis *analysis) {
    const WgslModule *module = analysis->module;
    uint32_t count = 0;
    for (uint32_t index = 1; index < module->declarations.count; index++) {
        const WgslDeclaration *function = &module->declarations.items[index];
        if (function->kind != WGSL_DECLARE_FUNCTION) continue;
        if (!(function->uses & WGSL_USES_POINTER_ARGUMENT)) continue;

        for (uint32_t i = function->body_node; i < function->end_node; i++) {
            const WgslNode *call = &module->nodes[i];
            for (uint32_t j = 0; call->kind == WGSL_CALL && j < call->b; j++) {
                uint32_t argument = wgsl_operands(module, call)[j];
                if (!alias_is_pointer(module, argument)) continue;
                WgslRoot root = wgsl_root(&analysis->roots, argument);
                if (root.is_global && !analysis->places[root.index])
                    analysis->places[root.index] = ++count;
            }
        }
    }
    return count;
}

static bool alias_takes_pointer(const WgslModule *module, const WgslDeclaration *function) {
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        Type type = module->locals.items[function->first_local + i].type;
        if (type_kind(&module->pool, type) == KIND_POINTER) return true;
    }
    return false;
}

void wgsl_check_aliasing(Context *context, const WgslModule *module) {
    if (!(module->uses & WGSL_USES_POINTER_ARGUMENT)) return;
    uint32_t declaration_count = module->declarations.count;
    AliasAnalysis analysis = {.context = context, .module = module};
    analysis.roots = wgsl_find_roots(context, module);
    analysis.places = NEW(context, uint32_t, declaration_count);
    analysis.parameter_accesses = NEW(context, uint8_t, module->locals.count);
    uint32_t place_count = alias_place_globals(&analysis);
    analysis.set_words = place_count / ALIAS_PLACES_PER_WORD + 1;
    analysis.global_accesses = NEW(context, uint32_t *, declaration_count);

    for (uint32_t position = 0; position + 1 < declaration_count; position++) {
        analysis.function = module->order[position];
        const WgslDeclaration *declaration = &module->declarations.items[analysis.function];
        if (declaration->kind != WGSL_DECLARE_FUNCTION) continue;
        if (place_count > 0 || declaration->uses & WGSL_USES_POINTER_ARGUMENT ||
            alias_takes_pointer(module, declaration))
            alias_check_function(&analysis, declaration);
    }
}
