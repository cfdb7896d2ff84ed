// Checks a module's declarations (WGSL 6.2.10, 7, 11), each after those that it names.
#include "wgsl/checker.h"

enum { CHECKER_HIGHEST_OVERRIDE_ID = 65535 };

uint32_t *checker_entry(Checker *checker, uint32_t domain, uint64_t key) {
    uint32_t hash = hash_word(hash_word(0, key), domain);
    TableProbe probe = table_probe(&checker->entry_table, hash);
    for (uint32_t id; (id = table_next(&probe));) {
        CheckerEntry *entry = &checker->entries.items[id - 1];
        if (entry->key == key && entry->domain == domain) return &entry->value;
    }
    ARRAY_PUSH(checker->context, checker->entries, (CheckerEntry){key, domain, 0});
    table_add(checker->context, &checker->entry_table, hash, checker->entries.count);
    return &ARRAY_LAST(checker->entries).value;
}

uint32_t checker_attribute_value(Checker *checker, const WgslAttribute *attribute, uint32_t least) {
    const char *subject = "the argument of this attribute";
    const WgslNode *argument = checker_integer_value(checker, attribute->arguments[0], subject);
    checker_known_by(checker, argument, WGSL_CONST_TIME, subject);
    int64_t value = checker_integer(checker, argument);
    if (value < least)
        context_fail(checker->context, argument->span, "'@%s' must be at least %u, not %lld",
                     wgsl_spelling(WORD_ATTRIBUTE, attribute->kind), least, (long long)value);
    return (uint32_t)value;
}

// ---- Structs -----------------------------------------------------------------------------------

static void checker_member_layout(Checker *checker, const WgslField *field, Member *member) {
    TypeInfo info = *type_info(checker->pool, member->type);
    const WgslAttribute *align =
        wgsl_attribute(checker->syntax, field->attributes, ATTRIBUTE_ALIGN);
    if (align) {
        member->align = checker_attribute_value(checker, align, 1);
        if (member->align < info.align)
            context_fail(checker->context, align->span, "'%s' needs an alignment of at least %u",
                         checker_type_name(checker, member->type), info.align);
        if (member->align & (member->align - 1))
            context_fail(checker->context, align->span, "'@align' must be a power of two");
    }
    const WgslAttribute *size = wgsl_attribute(checker->syntax, field->attributes, ATTRIBUTE_SIZE);
    if (!size) return;
    if (info.holds & HOLDS_RUNTIME_SIZE)
        context_fail(checker->context, size->span,
                     "'@size' cannot be applied to an array of run-time size");
    member->size = checker_attribute_value(checker, size, 1);
    if (member->size < info.size)
        context_fail(checker->context, size->span, "'%s' needs a size of at least %u",
                     checker_type_name(checker, member->type), info.size);
}

static void checker_struct(Checker *checker, const WgslDeclarationSyntax *parts) {
    WgslDeclaration *declaration = checker->declaration;
    const WgslField *fields = &checker->syntax->fields.items[parts->first_field];
    uint32_t count = parts->field_count, attributes = 0;
    Member *members = NEW_UNINITIALIZED(checker->context, Member, count);
    for (uint32_t i = 0; i < count; i++) {
        Type type = checker_type(checker, fields[i].type_node);
        members[i] = (Member){.name = wgsl_text(checker->module, fields[i].span),
                              .span = fields[i].span,
                              .type = type};
        bool is_last = i + 1 == count;
        checker_part_type(checker, type, is_last, checker->nodes[fields[i].type_node].span,
                          is_last ? "the type of a member"
                                  : "the type of a member before the last");
        if (!fields[i].attributes.present) continue;
        attributes |= fields[i].attributes.present;
        checker_member_layout(checker, &fields[i], &members[i]);
        members[i].io = checker_io(checker, &fields[i], type);
    }
    if (attributes & ATTRIBUTE_BIT(LOCATION)) checker_member_locations(checker, members, count);
    declaration->type =
        type_struct(checker->pool, wgsl_text(checker->module, declaration->span), members, count);
    checker_type_limits(checker, declaration->type, declaration->span);
    checker_index_members(checker, declaration->type, fields);
}

// ---- Overrides and variables -------------------------------------------------------------------

// Of the type where it is written, and otherwise of the name.
static Span checker_type_span(const Checker *checker, const WgslDeclarationSyntax *parts) {
    return parts->type_node ? checker->nodes[parts->type_node].span : checker->declaration->span;
}

static void checker_global_value(Checker *checker, const WgslDeclarationSyntax *parts) {
    WgslDeclaration *declaration = checker->declaration;
    declaration->type = checker_initializer(checker, parts->type_node, declaration->initializer,
                                            declaration->kind == WGSL_DECLARE_CONST);
    checker_known_by(checker, &checker->nodes[declaration->initializer], WGSL_OVERRIDE_TIME,
                     "an initial value outside a function");
}

static void checker_override(Checker *checker, const WgslDeclarationSyntax *parts) {
    WgslDeclaration *declaration = checker->declaration;
    checker_global_value(checker, parts);
    if (!type_is_scalar(declaration->type))
        context_fail(checker->context, checker_type_span(checker, parts),
                     "an 'override' must be a scalar, not '%s'",
                     checker_type_name(checker, declaration->type));

    const WgslAttribute *id = wgsl_attribute(checker->syntax, parts->attributes, ATTRIBUTE_ID);
    if (!id) return;
    declaration->has_id = true;
    declaration->id = checker_attribute_value(checker, id, 0);
    if (declaration->id > CHECKER_HIGHEST_OVERRIDE_ID)
        context_fail(checker->context, id->span, "'@id' must be at most %d",
                     CHECKER_HIGHEST_OVERRIDE_ID);
    uint32_t *holder = checker_entry(checker, CHECKER_OVERRIDE_IDS, declaration->id);
    if (*holder)
        wgsl_fail_with_note(checker->context, checker->declarations[*holder].span,
                            "this override has it too", id->span, "'@id(%u)' is used twice",
                            declaration->id);
    *holder = (uint32_t)(declaration - checker->declarations);
}

static void checker_resource(Checker *checker, WgslAttributes attributes) {
    WgslDeclaration *variable = checker->declaration;
    if (variable->space <= SPACE_WORKGROUP || variable->space == SPACE_IMMEDIATE) {
        wgsl_allow_attributes(checker->syntax, attributes, 0,
                              "a variable that is no buffer, texture or sampler");
        return;
    }
    const WgslAttribute *group = wgsl_attribute(checker->syntax, attributes, ATTRIBUTE_GROUP);
    const WgslAttribute *binding = wgsl_attribute(checker->syntax, attributes, ATTRIBUTE_BINDING);
    if (!group || !binding)
        context_fail(checker->context, variable->span, "'%.*s' needs '@group' and '@binding'",
                     WGSL_QUOTE(checker->module, variable->span));
    variable->group = checker_attribute_value(checker, group, 0);
    variable->binding = checker_attribute_value(checker, binding, 0);
}

static void checker_global_variable(Checker *checker, const WgslDeclarationSyntax *parts) {
    WgslDeclaration *variable = checker->declaration;
    checker_global_value(checker, parts);
    const TypeInfo *info = type_info(checker->pool, variable->type);
    bool is_writable_texture = info->kind == KIND_TEXTURE && info->texture.access & ACCESS_WRITE;
    if (parts->template_node) {
        variable->space = checker->nodes[parts->template_node].space;
        variable->access = checker->nodes[parts->template_node].access;
        checker_store_type(checker, variable->type, variable->space, variable->access,
                           checker_type_span(checker, parts));
    } else if (info->holds & HOLDS_HANDLE) {
        variable->space = SPACE_HANDLE;
        variable->access = ACCESS_READ;
    } else {
        context_fail(checker->context, variable->span,
                     "outside a function, '%.*s' needs an address space, as in 'var<private>'",
                     WGSL_QUOTE(checker->module, variable->span));
    }
    if (variable->initializer && variable->space != SPACE_PRIVATE)
        context_fail(checker->context, checker->nodes[variable->initializer].span,
                     "a '%s' variable cannot have an initial value",
                     address_space_name(variable->space));
    checker_resource(checker, parts->attributes);

    if (variable->space == SPACE_WORKGROUP)
        checker_own_facts(checker)->barred_stages = CHECKER_VERTEX | CHECKER_FRAGMENT;
    if (is_writable_texture ||
        (variable->space == SPACE_STORAGE && variable->access & ACCESS_WRITE))
        checker_own_facts(checker)->barred_stages = CHECKER_VERTEX;
}

// ---- Functions ---------------------------------------------------------------------------------

static Type checker_parameter_type(Checker *checker, uint32_t type_node) {
    Type type = checker_type(checker, type_node);
    Span span = checker->nodes[type_node].span;
    const TypeInfo *info = type_info(checker->pool, type);
    if (!(info->holds & (HOLDS_POINTER | HOLDS_HANDLE)))
        checker_constructible(checker, type, span, "the type of a parameter");
    else if (info->kind == KIND_POINTER && info->space > SPACE_PRIVATE)
        wgsl_require(checker->module, UMBER_WGSL_UNRESTRICTED_POINTER_PARAMETERS, span,
                     "a parameter that points into this address space");
    return type;
}

static void checker_function(Checker *checker, const WgslDeclarationSyntax *parts) {
    WgslDeclaration *function = checker->declaration;
    for (uint32_t i = 0; i < parts->field_count; i++) {
        const WgslField *field = &checker->syntax->fields.items[parts->first_field + i];
        checker->locals[function->first_local + i].type =
            checker_parameter_type(checker, field->type_node);
    }
    if (parts->type_node) {
        function->type = checker_type(checker, parts->type_node);
        checker_constructible(checker, function->type, checker_type_span(checker, parts),
                              "a return type");
    } else {
        wgsl_allow_attributes(checker->syntax, parts->attributes, ~ATTRIBUTE_BIT(MUST_USE),
                              "a function that returns nothing");
    }
    checker_entry_point(checker, parts);

    checker->uses = 0;
    checker_nodes(checker, function->body_node, function->end_node);
    function->uses = checker->uses;
    checker->module->uses |= checker->uses;
    if (function->entry_point) checker_stage(checker);
}

// ---- The module --------------------------------------------------------------------------------

static void checker_declaration(Checker *checker, uint32_t index) {
    WgslDeclaration *declaration = checker->declaration = &checker->declarations[index];
    const WgslDeclarationSyntax *parts = &checker->syntax->declarations.items[index];
    bool is_function = declaration->kind == WGSL_DECLARE_FUNCTION;
    checker_nodes(checker, declaration->first_node,
                  is_function ? declaration->body_node : declaration->end_node);
    switch ((WgslDeclarationKind)declaration->kind) {
    case WGSL_DECLARE_CONST: checker_global_value(checker, parts); break;
    case WGSL_DECLARE_OVERRIDE: checker_override(checker, parts); break;
    case WGSL_DECLARE_VAR: checker_global_variable(checker, parts); break;
    case WGSL_DECLARE_ALIAS: declaration->type = checker_type(checker, parts->type_node); break;
    case WGSL_DECLARE_STRUCT: checker_struct(checker, parts); break;
    case WGSL_DECLARE_FUNCTION: checker_function(checker, parts); break;
    case WGSL_DECLARE_ASSERTION: break; // its last node has checked it
    }
}

void wgsl_check(WgslSyntax *syntax) {
    WgslModule *module = syntax->module;
    Context *context = module->pool.context;
    uint32_t count = module->declarations.count;
    Checker checker = {.nodes = module->nodes,
                       .operands = module->operands,
                       .locals = module->locals.items,
                       .declarations = module->declarations.items,
                       .symbols = syntax->symbols,
                       .pool = &module->pool,
                       .facts = NEW(context, CheckerFacts, count),
                       .context = context,
                       .module = module,
                       .syntax = syntax};
    for (uint32_t i = 0; i + 1 < count; i++)
        checker_declaration(&checker, module->order[i]);
    for (uint32_t i = 1; i < count; i++) {
        const WgslDeclaration *declaration = &checker.declarations[i];
        if (declaration->kind == WGSL_DECLARE_FUNCTION && declaration->entry_point)
            ARRAY_PUSH(context, module->entry_points, i);
    }
    checker_bindings(&checker);
}
