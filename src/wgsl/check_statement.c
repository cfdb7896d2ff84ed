// The type rules of statements (WGSL 9) and of declarations in a function (WGSL 7).
#include "wgsl/checker.h"

// ---- Declarations ------------------------------------------------------------------------------

Type checker_initializer(Checker *checker, uint32_t type_node, uint32_t initializer,
                         bool is_const) {
    Type type = type_node ? checker_type(checker, type_node) : TYPE_VOID;
    if (!initializer) return type;
    WgslNode *value = type ? checker_typed_value(checker, initializer, type, "the initial value")
                           : checker_value(checker, initializer);
    if (!is_const) return checker_concretize(checker, value)->type;
    checker_known_by(checker, value, WGSL_CONST_TIME, "the value of a 'const'");
    return value->type;
}

static void checker_local_declaration(Checker *checker, WgslNode *node) {
    WgslLocal *local = &checker->locals[node->a];
    Span span = node->syntax ? checker->nodes[node->syntax].span : node->span;
    local->initializer = node->b;
    local->type =
        checker_initializer(checker, node->syntax, node->b, local->kind == WGSL_LOCAL_CONST);
    node->syntax = 0;
    if (local->kind == WGSL_LOCAL_CONST) node->kind = WGSL_INERT;
    if (type_is_numeric(local->type)) return;
    // What can be loaded is constructible, a pointer or a handle, and a `let` takes them all.
    if (local->kind == WGSL_LOCAL_VAR)
        checker_store_type(checker, local->type, SPACE_FUNCTION, ACCESS_READ_WRITE, span);
    else if (checker_holds(checker, local->type) & HOLDS_HANDLE)
        wgsl_require(checker->module, UMBER_WGSL_TEXTURE_AND_SAMPLER_LET, span,
                     "a 'let' of a texture or a sampler");
}

static void checker_var_template(Checker *checker, WgslNode *node) {
    const uint32_t *arguments = checker->operands + node->a;
    if (node->b > 2)
        context_fail(checker->context, node->span,
                     "'var' takes an address space and an access mode, and no more");
    checker_space_and_access(checker, arguments[0], node->b > 1 ? arguments[1] : 0, &node->space,
                             &node->access);
    bool is_local = checker->declaration->kind == WGSL_DECLARE_FUNCTION;
    if (is_local != (node->space == SPACE_FUNCTION))
        context_fail(checker->context, checker->nodes[arguments[0]].span,
                     "a '%s' variable must be declared %s a function",
                     address_space_name(node->space), is_local ? "outside" : "inside");
    node->kind = WGSL_INERT;
}

static void checker_assertion(Checker *checker, WgslNode *node) {
    const char *subject = "the condition of a 'const_assert'";
    const WgslNode *condition = checker_typed_value(checker, node->a, TYPE_BOOL, subject);
    checker_known_by(checker, condition, WGSL_CONST_TIME, subject);
    if (constant_is_zero(checker->pool, condition->constant))
        context_fail(checker->context, condition->span, "this assertion is false");
    node->kind = WGSL_INERT;
}

// ---- Assignments -------------------------------------------------------------------------------

// The name that an access starts from, or else what it cannot be traced through.
static const WgslNode *checker_access_root(const Checker *checker, const WgslNode *node) {
    while (node->kind == WGSL_INDEX || node->kind == WGSL_MEMBER || node->kind == WGSL_SWIZZLE)
        node = &checker->nodes[node->a];
    return node;
}

static _Noreturn void checker_fail_target(Checker *checker, uint32_t index) {
    const WgslNode *target = &checker->nodes[index];
    const WgslNode *root = checker_access_root(checker, target);
    const char *reason = "only a 'var' or a part of one can be";
    if (!(target->flags & WGSL_IS_REFERENCE)) checker_value(checker, index);
    if (type_kind(checker->pool, target->type) == KIND_POINTER)
        reason = "it is a pointer; use '*' to assign what it points to";
    else if (root->kind == WGSL_LOCAL && checker->locals[root->a].kind == WGSL_LOCAL_PARAMETER)
        reason = "a parameter never changes; copy it to a 'var'";
    else if (root->kind == WGSL_LOCAL || root->kind == WGSL_GLOBAL)
        reason = "it never changes; declare it with 'var'";

    if (root->flags & WGSL_IS_REFERENCE || target->flags & WGSL_IS_REFERENCE) {
        const TypeInfo *info = type_info(checker->pool, root->type);
        bool is_pointer = info->kind == KIND_POINTER;
        AddressSpace space = is_pointer ? info->space : root->space;
        if ((is_pointer ? info->access : root->access) != ACCESS_READ)
            wgsl_fail_feature(checker->module, UMBER_WGSL_SWIZZLE_ASSIGNMENT, target->span,
                              "assigning to a swizzle");
        Text read_only =
            text_format(checker->context, "'%s' memory is read-only", address_space_name(space));
        reason = space == SPACE_STORAGE ? "it is read-only; declare it 'storage, read_write'"
                                        : read_only.data;
    }
    context_report(checker->context, UMBER_ERROR, target->span, "'%.*s' cannot be assigned: %s",
                   WGSL_QUOTE(checker->module, target->span), reason);
    checker_stop_with_declaration(checker, root);
}

static void checker_swizzle_target(const Checker *checker, const WgslNode *target) {
    wgsl_require(checker->module, UMBER_WGSL_SWIZZLE_ASSIGNMENT, target->span,
                 "assigning to a swizzle");
    uint32_t seen = 0;
    for (uint32_t i = 0; i < type_width(target->type); i++) {
        uint32_t bit = 1u << wgsl_swizzle_component(target, i);
        if (seen & bit)
            context_fail(checker->context, target->span,
                         "a swizzle that repeats a component cannot be assigned");
        seen |= bit;
    }
}

static WgslNode *checker_target(Checker *checker, uint32_t index) {
    WgslNode *target = &checker->nodes[index];
    if (!(target->flags & WGSL_IS_REFERENCE) || target->access == ACCESS_READ)
        checker_fail_target(checker, index);
    if (target->kind == WGSL_SWIZZLE) checker_swizzle_target(checker, target);
    if (type_is_numeric(target->type)) return target;
    if (type_kind(checker->pool, target->type) == KIND_ATOMIC)
        context_fail(checker->context, target->span,
                     "an atomic cannot be assigned; use an atomic function such as 'atomicStore'");
    checker_constructible(checker, target->type, target->span, "the type of what is assigned");
    return target;
}

static void checker_update(Checker *checker, WgslNode *node) {
    WgslNode *target = checker_target(checker, node->a);
    if (node->kind == WGSL_PARSED_INCREMENT && !checker_is_concrete_integer(target->type))
        context_fail(checker->context, target->span, "'%.*s' takes 'i32' or 'u32', not '%s'",
                     WGSL_QUOTE(checker->module, checker->nodes[node->b].span),
                     checker_type_name(checker, target->type));
    node->kind = WGSL_UPDATE;
    target->flags |= WGSL_IS_UPDATED;
    checker_binary(checker, node);
    if (node->type != target->type)
        context_fail(
            checker->context, node->span, "the result is '%s', which cannot be assigned to '%s'",
            checker_type_name(checker, node->type), checker_type_name(checker, target->type));
}

// ---- Calls and control flow --------------------------------------------------------------------

static void checker_call_statement(Checker *checker, WgslNode *node) {
    const WgslNode *call = &checker->nodes[node->a];
    bool must_use = call->type != TYPE_VOID;
    if (call->kind == WGSL_CALL)
        must_use = checker->syntax->declarations.items[call->callee].attributes.present &
                   ATTRIBUTE_BIT(MUST_USE);
    else if (call->kind == WGSL_BUILTIN && op_has(call->op, IS_ATOMIC))
        must_use = false;
    if (must_use)
        context_fail(checker->context, call->span,
                     "the result of this call must be used; to ignore it, write '_ = ' before it");
    node->kind = WGSL_EVALUATE;
}

static void checker_return(Checker *checker, const WgslNode *node) {
    const WgslDeclaration *function = checker->declaration;
    if (node->a && function->type)
        checker_typed_value(checker, node->a, function->type, "the returned value");
    else if (node->a)
        context_fail(checker->context, checker->nodes[node->a].span,
                     "'%.*s' has no return type, so it cannot return a value",
                     WGSL_QUOTE(checker->module, function->span));
    else if (function->type)
        context_fail(checker->context, node->span, "'%.*s' must return a value of type '%s'",
                     WGSL_QUOTE(checker->module, function->span),
                     checker_type_name(checker, function->type));
}

// The type of the selector, or if that is abstract, of the first case value that is not.
static Type checker_switch_type(Checker *checker, const WgslNode *start) {
    Type type = checker_value(checker, start->a)->type;
    const WgslNode *clause = &checker->nodes[start->b];
    for (; clause->kind == WGSL_CASE && type == TYPE_ABSTRACT_INT;
         clause = &checker->nodes[clause->b]) {
        uint32_t count;
        const uint32_t *values = wgsl_case_values(checker->module, clause, &count);
        for (uint32_t i = 0; i < count && type == TYPE_ABSTRACT_INT; i++)
            type = checker_value(checker, values[i])->type;
    }
    return type;
}

static void checker_switch(Checker *checker, const WgslNode *start) {
    if (checker_switch_type(checker, start) == TYPE_U32)
        checker_try_convert(checker, &checker->nodes[start->a], TYPE_U32);
    Type type = checker_integer_value(checker, start->a, "the selector of a 'switch'")->type;
    uint32_t domain = checker_new_domain(checker);
    const WgslNode *clause = &checker->nodes[start->b];
    for (; clause->kind == WGSL_CASE; clause = &checker->nodes[clause->b]) {
        uint32_t count;
        const uint32_t *values = wgsl_case_values(checker->module, clause, &count);
        for (uint32_t i = 0; i < count; i++) {
            const WgslNode *value = checker_typed_value(checker, values[i], type, "a case's value");
            checker_known_by(checker, value, WGSL_CONST_TIME, "a case's value");
            uint32_t *first = checker_entry(checker, domain, value->constant);
            if (*first)
                wgsl_fail_with_note(checker->context, checker->nodes[*first].span,
                                    "the first is here", value->span, "a second case for %lld",
                                    (long long)checker_integer(checker, value));
            *first = values[i];
        }
    }
}

void checker_statement(Checker *checker, WgslNode *node) {
    switch (node->kind) {
    case WGSL_LET:
    case WGSL_VAR:
    case WGSL_PARSED_CONST: checker_local_declaration(checker, node); break;
    case WGSL_PARSED_VAR_TEMPLATE: checker_var_template(checker, node); break;
    case WGSL_PARSED_ASSERTION: checker_assertion(checker, node); break;
    case WGSL_ASSIGN:
        checker_typed_value(checker, node->b, checker_target(checker, node->a)->type,
                            "the assigned value");
        break;
    case WGSL_UPDATE:
    case WGSL_PARSED_INCREMENT: checker_update(checker, node); break;
    case WGSL_EVALUATE: checker_value(checker, node->a); break;
    case WGSL_PARSED_CALL_STATEMENT: checker_call_statement(checker, node); break;
    case WGSL_RETURN: checker_return(checker, node); break;
    case WGSL_DISCARD: checker_bar_stages(checker, CHECKER_VERTEX | CHECKER_COMPUTE, node); break;
    case WGSL_IF:
    case WGSL_ELSE_IF:
    case WGSL_WHILE:
    case WGSL_BREAK_IF: checker_typed_value(checker, node->a, TYPE_BOOL, "a condition"); break;
    case WGSL_END_SWITCH: checker_switch(checker, &checker->nodes[node->a]); break;
    default: break;
    }
}
