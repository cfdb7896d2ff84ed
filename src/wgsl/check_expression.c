// The checker's loop over nodes, with names, accesses and short circuits (WGSL 8).
#include "wgsl/checker.h"

enum { CHECKER_MOST_NAMES_CONSIDERED = 10000 };

// ---- Names -------------------------------------------------------------------------------------

static void checker_make_reference(WgslNode *node, uint8_t space, uint8_t access) {
    node->flags |= WGSL_IS_REFERENCE;
    node->time = WGSL_RUN_TIME;
    node->space = space;
    node->access = access;
}

static void checker_local(const Checker *checker, WgslNode *node) {
    const WgslLocal *local = &checker->locals[node->a];
    const WgslNode *initializer = &checker->nodes[local->initializer];
    node->type = local->type;
    if (local->kind == WGSL_LOCAL_VAR) {
        checker_make_reference(node, SPACE_FUNCTION, ACCESS_READ_WRITE);
    } else if (local->kind == WGSL_LOCAL_CONST) {
        node->constant = initializer->constant;
    } else {
        node->time = WGSL_RUN_TIME;
        node->flags = initializer->flags & CHECKER_IS_PART;
    }
}

static _Noreturn void checker_fail_unknown_name(const Checker *checker, const WgslNode *node) {
    const WgslModule *module = checker->module;
    const WgslDeclaration *user = checker->declaration;
    Suggestion suggestion = {.mistyped = wgsl_text(module, node->span)};
    uint32_t local_count = user->kind == WGSL_DECLARE_FUNCTION ? user->local_count : 0;
    for (uint32_t i = 0; i < local_count; i++) {
        Span span = checker->locals[user->first_local + i].span;
        if (text_equal(wgsl_text(module, span), suggestion.mistyped))
            wgsl_fail_with_note(checker->context, span, "it is declared here", node->span,
                                "'%.*s' is not in scope here", WGSL_QUOTE(module, span));
        if (i < CHECKER_MOST_NAMES_CONSIDERED && span.offset < node->span.offset)
            suggestion_consider(&suggestion, wgsl_text(module, span));
    }
    uint32_t declaration_count = min_u32(module->declarations.count, CHECKER_MOST_NAMES_CONSIDERED);
    for (uint32_t i = 1; i < declaration_count; i++)
        suggestion_consider(&suggestion, wgsl_text(module, checker->declarations[i].span));
    for (WgslWordRole role = WORD_TYPE; role <= WORD_TEXEL_FORMAT; role++)
        wgsl_consider_words(&suggestion, role);
    wgsl_consider_foreign_names(&suggestion);
    context_fail(checker->context, node->span, "'%.*s' is not declared%s",
                 WGSL_QUOTE(module, node->span),
                 wgsl_suggestion_text(checker->context, &suggestion));
}

static void checker_make_name(WgslNode *node, WgslWordRole role, uint32_t value) {
    node->kind = WGSL_INERT;
    node->flags = CHECKER_HAS_NO_VALUE;
    node->op = (uint16_t)role;
    node->a = value;
}

static void checker_predeclared(Checker *checker, WgslNode *node, const WgslWord *word) {
    if (word->role < WORD_TYPE || word->role > WORD_TEXEL_FORMAT)
        checker_fail_unknown_name(checker, node);
    checker_make_name(node, word->role, word->value);
    if (word->role == WORD_TYPE) {
        node->type = word->value;
        if (type_scalar(node->type) == SCALAR_F16)
            wgsl_require(checker->module, UMBER_WGSL_F16, node->span, NULL);
    } else if (word->role == WORD_TEXTURE || word->role == WORD_BUFFER) {
        checker_plain_type(checker, node, node->b);
    }
    node->b = 0;
}

static void checker_name(Checker *checker, WgslNode *node) {
    const WgslSymbol *symbol = &checker->symbols[node->a];
    if (!symbol->declaration) {
        checker_predeclared(checker, node, &wgsl_words[symbol->word]);
        return;
    }
    const WgslDeclaration *declaration = &checker->declarations[symbol->declaration];
    node->kind = WGSL_GLOBAL;
    node->a = symbol->declaration;
    node->type = declaration->type;
    switch (declaration->kind) {
    case WGSL_DECLARE_CONST:
        node->constant = checker->nodes[declaration->initializer].constant;
        break;
    case WGSL_DECLARE_OVERRIDE: node->time = WGSL_OVERRIDE_TIME; break;
    case WGSL_DECLARE_VAR:
        checker_make_reference(node, declaration->space, declaration->access);
        checker_bar_stages(checker, checker->facts[node->a].barred_stages, node);
        break;
    case WGSL_DECLARE_FUNCTION:
        checker_make_name(node, WORD_FUNCTION, OP_CALL);
        node->b = symbol->declaration;
        break;
    default: checker_make_name(node, WORD_TYPE, 0); break;
    }
}

// ---- Accesses (WGSL 8.5) -----------------------------------------------------------------------

// Makes the node a reference if its base is a reference or a pointer. Gives the composite's type.
static Type checker_access_base(Checker *checker, WgslNode *node) {
    const WgslNode *base = &checker->nodes[node->a];
    if ((base->flags & (WGSL_IS_REFERENCE | WGSL_IS_LOADED)) == WGSL_IS_REFERENCE) {
        checker_make_reference(node, base->space, base->access);
        node->flags |= CHECKER_IS_PART;
        return base->type;
    }
    node->time = checker_value(checker, node->a)->time;
    const TypeInfo *info = type_info(checker->pool, base->type);
    if (info->kind != KIND_POINTER) return base->type;
    wgsl_require(checker->module, UMBER_WGSL_POINTER_COMPOSITE_ACCESS, node->span,
                 "accessing a part through a pointer without '*'");
    checker_make_reference(node, info->space, info->access);
    node->flags |= CHECKER_IS_PART;
    return info->element;
}

static bool checker_is_swizzle_view(const WgslNode *node) {
    return node->kind == WGSL_SWIZZLE && node->flags & WGSL_IS_REFERENCE;
}

// Makes a MEMBER or SWIZZLE of a swizzle view one of the vector under that view.
static void checker_bypass_view(Checker *checker, WgslNode *node, uint32_t width) {
    WgslNode *view = &checker->nodes[node->a];
    uint32_t components = 0;
    for (uint32_t i = 0; i < width; i++)
        components |= wgsl_swizzle_component(view, wgsl_swizzle_component(node, i)) << 2 * i;
    node->a = view->a;
    node->b = components;
    *view = (WgslNode){.kind = WGSL_INERT};
}

// A MEMBER or SWIZZLE.
static void checker_evaluate_part(Checker *checker, WgslNode *node) {
    Value whole = checker->nodes[node->a].constant;
    if (node->time != WGSL_CONST_TIME || !whole) return;
    Value operands[] = {whole, node->b};
    FoldError unused;
    Op op = node->kind == WGSL_MEMBER ? OP_EXTRACT : OP_SWIZZLE;
    node->constant = fold_evaluate(checker->pool, op, node->type, operands, 2, &unused);
}

static Span checker_member_span(const Checker *checker, const WgslNode *node) {
    uint32_t length = checker->symbols[node->b].span.length;
    return (Span){node->span.offset + node->span.length - length, length};
}

// Gives two bits for each letter.
static uint32_t checker_swizzle_letters(const Checker *checker, const WgslNode *node, Type vector) {
    enum { POSITION = 4, COLOR = 8 };
    static const uint8_t letters[256] = {
        ['x'] = POSITION, ['y'] = POSITION | 1, ['z'] = POSITION | 2, ['w'] = POSITION | 3,
        ['r'] = COLOR,    ['g'] = COLOR | 1,    ['b'] = COLOR | 2,    ['a'] = COLOR | 3};
    const WgslSymbol *symbol = &checker->symbols[node->b];
    uint32_t components = 0, shared = POSITION | COLOR, highest = 0;
    for (uint32_t i = 0; i < min_u32(symbol->span.length, 4); i++) {
        uint32_t letter = letters[symbol->head[0] >> 8 * i & 0xFF];
        components |= (letter & 3) << 2 * i;
        shared &= letter;
        highest = max_u32(highest, letter & 3);
    }
    uint32_t width = type_width(vector);
    if (!shared || symbol->span.length > 4 || highest >= width)
        context_fail(checker->context, checker_member_span(checker, node),
                     "'%s' has no member '%.*s'; a swizzle of it is 1 to 4 letters, all from "
                     "'%.*s' or all from '%.*s'",
                     checker_type_name(checker, vector), WGSL_QUOTE(checker->module, symbol->span),
                     (int)width, "xyzw", (int)width, "rgba");
    return components;
}

static void checker_swizzle(Checker *checker, WgslNode *node, Type vector) {
    uint32_t width = checker->symbols[node->b].span.length;
    node->b = checker_swizzle_letters(checker, node, vector);
    node->kind = width == 1 ? WGSL_MEMBER : WGSL_SWIZZLE;
    node->type = type_vector(type_scalar(vector), width);
    if (!(node->flags & WGSL_IS_REFERENCE)) {
        checker_evaluate_part(checker, node);
        return;
    }
    node->flags |= CHECKER_IS_COMPONENT;
    if (checker_is_swizzle_view(&checker->nodes[node->a])) {
        checker_bypass_view(checker, node, width);
        // Without swizzle views, a part of a swizzle can be read but not assigned.
        if (!(checker->module->features & UMBER_WGSL_SWIZZLE_ASSIGNMENT))
            node->access = ACCESS_READ;
    }
}

static _Noreturn void checker_fail_member(const Checker *checker, const WgslNode *node, Type type) {
    const TypeInfo *info = type_info(checker->pool, type);
    Span span = checker_member_span(checker, node);
    Suggestion suggestion = {.mistyped = wgsl_text(checker->module, span)};
    uint32_t count = info->members ? min_u32(info->count, CHECKER_MOST_NAMES_CONSIDERED) : 0;
    for (uint32_t i = 0; i < count; i++)
        suggestion_consider(&suggestion, info->members[i].name);
    context_fail(checker->context, span, "'%s' has no member '%.*s'%s",
                 checker_type_name(checker, type), TEXT_ARGUMENTS(suggestion.mistyped),
                 wgsl_suggestion_text(checker->context, &suggestion));
}

static void checker_member(Checker *checker, WgslNode *node) {
    Type type = checker_access_base(checker, node);
    if (type_is_vector(type)) {
        checker_swizzle(checker, node, type);
        return;
    }
    const TypeInfo *info = type_info(checker->pool, type);
    if (info->kind != KIND_STRUCT) checker_fail_member(checker, node, type);
    uint32_t index = checker_find_member(checker, type, node->b);
    if (index == info->count) checker_fail_member(checker, node, type);
    node->kind = WGSL_MEMBER;
    node->b = index;
    node->type = info->members[index].type;
    checker_evaluate_part(checker, node);
}

static void checker_index(Checker *checker, WgslNode *node) {
    WgslNode *base = &checker->nodes[node->a];
    bool has_views = checker->module->features & UMBER_WGSL_SWIZZLE_ASSIGNMENT;
    if (checker_is_swizzle_view(base) && (!has_views || base->access == ACCESS_READ))
        checker_load(checker, base);
    Type type = checker_access_base(checker, node);
    TypeKind kind = type_kind(checker->pool, type);
    if (kind != KIND_VECTOR && kind != KIND_MATRIX && kind != KIND_ARRAY)
        context_fail(checker->context, base->span, "'%s' cannot be indexed",
                     checker_type_name(checker, type));

    const WgslNode *index = checker_integer_value(checker, node->b, "an index");
    if (index->time != WGSL_CONST_TIME && base->time == WGSL_CONST_TIME)
        type = checker_concretize(checker, base)->type;
    node->time = (uint8_t)max_u32(node->time, index->time);
    node->type = type_element(checker->pool, type);
    if (kind == KIND_VECTOR) node->flags |= CHECKER_IS_COMPONENT;
    if (index->time != WGSL_CONST_TIME) return;

    checker_evaluate(checker, node, OP_INDEX, (uint32_t[]){node->a, node->b}, 2);
    if (checker_is_swizzle_view(base) && !(base->flags & WGSL_IS_LOADED) && !checker->skip_marker) {
        node->kind = WGSL_MEMBER;
        node->b = (uint32_t)checker_integer(checker, index);
        checker_bypass_view(checker, node, 1);
    }
}

// ---- Pointers (WGSL 8.13, 8.14) ----------------------------------------------------------------

static void checker_address_of(Checker *checker, WgslNode *node) {
    const WgslNode *target = &checker->nodes[node->a];
    const char *problem = NULL;
    if (!(target->flags & WGSL_IS_REFERENCE))
        problem = "a value; only a 'var' or a part of one has an address";
    else if (target->flags & CHECKER_IS_COMPONENT)
        problem = "a part of a vector";
    else if (target->space == SPACE_HANDLE)
        problem = "a texture or a sampler; pass it as it is";
    if (problem) {
        if (target->flags & CHECKER_HAS_NO_VALUE) checker_value(checker, node->a);
        context_fail(checker->context, target->span, "cannot take the address of %s", problem);
    }
    node->time = WGSL_RUN_TIME;
    node->flags = target->flags & CHECKER_IS_PART;
    node->type = type_pointer(checker->pool, target->space, target->type, target->access);
}

static void checker_dereference(Checker *checker, WgslNode *node) {
    const WgslNode *pointer = checker_value(checker, node->a);
    const TypeInfo *info = type_info(checker->pool, pointer->type);
    if (info->kind != KIND_POINTER)
        context_fail(checker->context, pointer->span, "'*' takes a pointer, not '%s'",
                     checker_type_name(checker, pointer->type));
    node->type = info->element;
    node->flags = pointer->flags & CHECKER_IS_PART;
    checker_make_reference(node, info->space, info->access);
}

// ---- Short circuits (WGSL 8.6) -----------------------------------------------------------------

static const WgslNode *checker_logical_operand(Checker *checker, uint32_t index, bool is_and) {
    const WgslNode *operand = checker_value(checker, index);
    const char *sign = is_and ? "&" : "|";
    if (operand->type == TYPE_BOOL) return operand;
    bool is_vector = type_scalar(operand->type) == SCALAR_BOOL;
    context_fail(checker->context, operand->span, "'%s%s' takes 'bool', not '%s'%s", sign, sign,
                 checker_type_name(checker, operand->type),
                 is_vector ? text_format(checker->context, "; vectors take '%s'", sign).data : "");
}

// Whether the left side is a constant that gives the result by itself.
static bool checker_decides(const Checker *checker, const WgslNode *left, Op op) {
    return left->time == WGSL_CONST_TIME && left->constant &&
           constant_is_zero(checker->pool, left->constant) == (op == OP_AND);
}

static void checker_short_circuit(Checker *checker, WgslNode *node) {
    node->op = node->op == TOKEN_AND_AND ? OP_AND : OP_OR;
    const WgslNode *left = checker_logical_operand(checker, node->a, node->op == OP_AND);
    if (!checker->skip_marker && checker_decides(checker, left, node->op))
        checker->skip_marker = (uint32_t)(node - checker->nodes);
}

static void checker_logical(Checker *checker, WgslNode *node) {
    node->op = node->op == TOKEN_AND_AND ? OP_AND : OP_OR;
    const WgslNode *left = &checker->nodes[node->a];
    const WgslNode *right = checker_logical_operand(checker, node->b, node->op == OP_AND);
    node->type = TYPE_BOOL;
    node->time = (uint8_t)max_u32(left->time, right->time);
    if (node->time == WGSL_CONST_TIME && left->constant)
        node->constant =
            checker_decides(checker, left, node->op) ? left->constant : right->constant;

    WgslNode *marker = &checker->nodes[checker->skip_marker];
    if (!checker->skip_marker || &checker->nodes[marker->b] != node) return;
    for (WgslNode *skipped = marker + 1; skipped < node; skipped++)
        skipped->flags |= WGSL_IS_SKIPPED;
    checker->skip_marker = 0;
}

// ---- The loop ----------------------------------------------------------------------------------

void checker_nodes(Checker *checker, uint32_t first, uint32_t end) {
    for (WgslNode *node = checker->nodes + first, *last = checker->nodes + end; node < last;
         node++) {
        switch (node->kind) {
        case WGSL_LITERAL:
            node->type = constant_type(checker->pool, node->constant);
            if (node->type == TYPE_F16)
                wgsl_require(checker->module, UMBER_WGSL_F16, node->span, NULL);
            break;
        case WGSL_LOCAL: checker_local(checker, node); break;
        case WGSL_PARSED_NAME: checker_name(checker, node); break;
        case WGSL_PARSED_TEMPLATE: checker_template(checker, node); break;
        case WGSL_PARSED_CALL: checker_call(checker, node); break;
        case WGSL_PARSED_MEMBER: checker_member(checker, node); break;
        case WGSL_INDEX: checker_index(checker, node); break;
        case WGSL_UNARY: checker_unary(checker, node); break;
        case WGSL_BINARY:
            checker_value(checker, node->a);
            checker_binary(checker, node);
            break;
        case WGSL_SHORT_CIRCUIT: checker_short_circuit(checker, node); break;
        case WGSL_LOGICAL: checker_logical(checker, node); break;
        case WGSL_ADDRESS_OF: checker_address_of(checker, node); break;
        case WGSL_DEREFERENCE: checker_dereference(checker, node); break;
        default: checker_statement(checker, node); break;
        }
    }
}
