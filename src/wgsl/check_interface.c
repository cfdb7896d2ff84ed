// Entry points: their attributes, inputs and outputs, what their stage may do, and their bindings
// (WGSL 13).
#include "wgsl/checker.h"

enum {
    INTERFACE_MOST_CALLS_SHOWN = 8,
    INTERFACE_MOST_VALUES = 1 << 21,
    INTERFACE_MOST_STEPS = 1 << 24, // in the search for clashing bindings
};

static const char *const interface_stage_names[] = {
    [UMBER_VERTEX] = "vertex", [UMBER_FRAGMENT] = "fragment", [UMBER_COMPUTE] = "compute"};

enum {
    INTERFACE_NONE = 0,
    INTERFACE_V = CHECKER_VERTEX,
    INTERFACE_F = CHECKER_FRAGMENT,
    INTERFACE_C = CHECKER_COMPUTE,
    INTERFACE_VF = INTERFACE_V | INTERFACE_F,
    INTERFACE_FC = INTERFACE_F | INTERFACE_C,
    INTERFACE_VFC = INTERFACE_VF | INTERFACE_C,
};

static const struct {
    uint8_t type, input_stages, output_stages;
} interface_builtins[BUILTIN_COUNT] = {
#define X(id, wgsl, type, inputs, outputs, ...)                                                    \
    [BUILTIN_##id] = {type, INTERFACE_##inputs, INTERFACE_##outputs},
#include "ir/builtin_values.def"
#undef X
};

// ---- Attributes of one input or output ---------------------------------------------------------

static void interface_builtin_features(const Checker *checker, const WgslAttribute *attribute) {
    const WgslModule *module = checker->module;
    Span span = attribute->span;
    if (attribute->arguments[1]) wgsl_require(module, UMBER_WGSL_FRAGMENT_DEPTH, span, NULL);
    switch (attribute->arguments[0]) {
    case BUILTIN_CLIP_DISTANCES: wgsl_require(module, UMBER_WGSL_CLIP_DISTANCES, span, NULL); break;
    case BUILTIN_PRIMITIVE_INDEX:
        wgsl_require(module, UMBER_WGSL_PRIMITIVE_INDEX, span, NULL);
        break;
    case BUILTIN_GLOBAL_INVOCATION_INDEX:
    case BUILTIN_WORKGROUP_INDEX:
        wgsl_require(module, UMBER_WGSL_LINEAR_INDEXING, span, NULL);
        break;
    case BUILTIN_SUBGROUP_ID:
    case BUILTIN_NUM_SUBGROUPS:
        wgsl_require(module, UMBER_WGSL_SUBGROUPS, span, NULL);
        wgsl_require(module, UMBER_WGSL_SUBGROUP_ID, span, NULL);
        break;
    case BUILTIN_SUBGROUP_INVOCATION_ID:
    case BUILTIN_SUBGROUP_SIZE: wgsl_require(module, UMBER_WGSL_SUBGROUPS, span, NULL); break;
    default: break;
    }
}

static void interface_builtin_type(const Checker *checker, BuiltinValue builtin, Type type,
                                   Span span) {
    enum { MOST_CLIP_DISTANCES = 8 };
    Type wanted = interface_builtins[builtin].type;
    const TypeInfo *info = type_info(checker->pool, type);
    bool fits = wanted ? type == wanted
                       : info->kind == KIND_ARRAY && info->element == TYPE_F32 && info->count > 0 &&
                             info->count <= MOST_CLIP_DISTANCES;
    if (!fits)
        context_fail(checker->context, span, "'%s' must be '%s'%s, not '%s'",
                     builtin_value_name(builtin),
                     wanted ? checker_type_name(checker, wanted) : "array<f32, N>",
                     wanted ? "" : " with N from 1 to 8", checker_type_name(checker, type));
}

static void interface_interpolation(const Checker *checker, const WgslAttribute *attribute,
                                    Io *io) {
    io->interpolation = (uint8_t)attribute->arguments[0];
    io->sampling = (uint8_t)attribute->arguments[1];
    if (!io->has_location)
        context_fail(checker->context, attribute->span,
                     "'@interpolate' needs '@location' beside it");
    bool is_flat = io->interpolation == INTERPOLATE_FLAT;
    if (io->sampling && is_flat != (io->sampling >= SAMPLING_FIRST))
        context_fail(checker->context, attribute->span, "'%s' interpolation takes %s",
                     wgsl_spelling(WORD_INTERPOLATION, io->interpolation),
                     is_flat ? "'first' or 'either'" : "'center', 'centroid' or 'sample'");
}

static void interface_blend_source(Checker *checker, const WgslAttribute *attribute, Io *io) {
    wgsl_require(checker->module, UMBER_WGSL_DUAL_SOURCE_BLENDING, attribute->span, "'@blend_src'");
    uint32_t source = checker_attribute_value(checker, attribute, 0);
    if (source > 1) context_fail(checker->context, attribute->span, "'@blend_src' takes 0 or 1");
    if (!io->has_location || io->location != 0)
        context_fail(checker->context, attribute->span,
                     "'@blend_src' needs '@location(0)' beside it");
    io->has_blend_source = true;
    io->blend_source = (uint8_t)source;
}

Io checker_io(Checker *checker, const WgslField *field, Type type) {
    const WgslSyntax *syntax = checker->syntax;
    Span type_span = checker->nodes[field->type_node].span;
    Io io = {0};
    const WgslAttribute *attribute = wgsl_attribute(syntax, field->attributes, ATTRIBUTE_LOCATION);
    if (attribute) {
        io.has_location = true;
        io.location = checker_attribute_value(checker, attribute, 0);
        if (!checker_is_number_or_vector(type))
            context_fail(checker->context, type_span,
                         "a '@location' holds a scalar or vector of numbers, not '%s'",
                         checker_type_name(checker, type));
    }
    attribute = wgsl_attribute(syntax, field->attributes, ATTRIBUTE_BUILTIN);
    if (attribute) {
        if (io.has_location)
            context_fail(checker->context, attribute->span,
                         "'@builtin' and '@location' cannot be used together");
        io.builtin = (uint8_t)attribute->arguments[0];
        io.depth_mode = (uint8_t)attribute->arguments[1];
        interface_builtin_features(checker, attribute);
        interface_builtin_type(checker, io.builtin, type, type_span);
    }
    attribute = wgsl_attribute(syntax, field->attributes, ATTRIBUTE_INTERPOLATE);
    if (attribute) interface_interpolation(checker, attribute, &io);
    attribute = wgsl_attribute(syntax, field->attributes, ATTRIBUTE_BLEND_SRC);
    if (attribute) interface_blend_source(checker, attribute, &io);
    attribute = wgsl_attribute(syntax, field->attributes, ATTRIBUTE_INVARIANT);
    if (attribute && io.builtin != BUILTIN_POSITION)
        context_fail(checker->context, attribute->span,
                     "'@invariant' needs '@builtin(position)' beside it");
    io.invariant = attribute != NULL;
    return io;
}

// ---- Sets of inputs and outputs ----------------------------------------------------------------

// The members of a struct, or the inputs or the outputs of an entry point.
typedef struct {
    uint64_t builtins, low_locations; // as bits; both blend sources count as locations
    uint32_t domain;                  // for the other locations
    UmberStage stage;
    bool is_output;
} InterfaceSet;

static void interface_claim_location(Checker *checker, InterfaceSet *set, Io io, Span span) {
    uint32_t slot = io.location + io.blend_source;
    uint64_t bit = slot < 64 ? (uint64_t)1 << slot : 0;
    bool is_taken = bit ? set->low_locations & bit : (*checker_entry(checker, set->domain, slot))++;
    if (is_taken)
        context_fail(checker->context, span, "'@%s(%u)' is used twice",
                     io.has_blend_source ? "blend_src" : "location", slot);
    set->low_locations |= bit;
}

void checker_member_locations(Checker *checker, const Member *members, uint32_t count) {
    InterfaceSet set = {.domain = checker_new_domain(checker)};
    const Member *first = NULL;
    for (const Member *member = members; member < members + count; member++) {
        if (!member->io.has_location) continue;
        if (!first) first = member;
        if (member->io.has_blend_source != first->io.has_blend_source)
            context_fail(checker->context, member->span,
                         "if one '@location' in a struct has '@blend_src', all must");
        interface_claim_location(checker, &set, member->io, member->span);
        if (first->io.has_blend_source && member->type != first->type)
            context_fail(checker->context, member->span, "both blend sources must have one type");
    }
    if (first && first->io.has_blend_source && set.low_locations != 3)
        context_fail(checker->context, first->span,
                     "a struct needs both '@blend_src(0)' and '@blend_src(1)', or neither");
}

static void interface_add_builtin(const Checker *checker, InterfaceSet *set, BuiltinValue builtin,
                                  Span span) {
    _Static_assert(BUILTIN_COUNT <= 64, "a set has a bit for each");
    uint32_t stages = set->is_output ? interface_builtins[builtin].output_stages
                                     : interface_builtins[builtin].input_stages;
    if (!(stages & UMBER_STAGE_BIT(set->stage)))
        context_fail(checker->context, span, "'%s' is not an %s of a %s shader",
                     builtin_value_name(builtin), set->is_output ? "output" : "input",
                     interface_stage_names[set->stage]);
    if (set->builtins >> builtin & 1)
        context_fail(checker->context, span, "'@builtin(%s)' is used twice",
                     builtin_value_name(builtin));
    set->builtins |= (uint64_t)1 << builtin;
}

static void interface_add(Checker *checker, InterfaceSet *set, Io io, Type type, Span span) {
    Context *context = checker->context;
    if (++checker->interface_size > INTERFACE_MOST_VALUES)
        context_fail_limit(context, checker->declaration->span,
                           "the number of inputs and outputs of all entry points",
                           INTERFACE_MOST_VALUES);
    if (io.builtin) {
        interface_add_builtin(checker, set, io.builtin, span);
        return;
    }
    if (!io.has_location)
        context_fail(context, span, "an %s of an entry point needs '@builtin'%s",
                     set->is_output ? "output" : "input",
                     set->stage == UMBER_COMPUTE ? "" : " or '@location'");
    if (set->stage == UMBER_COMPUTE)
        context_fail(context, span, "a compute shader has no inputs with '@location'");
    if (io.has_blend_source && !(set->stage == UMBER_FRAGMENT && set->is_output))
        context_fail(context, span, "only an output of a fragment shader may have '@blend_src'");
    bool is_interpolated = (set->stage == UMBER_VERTEX) == set->is_output;
    if (is_interpolated && scalar_is_integer(type_scalar(type)) &&
        io.interpolation != INTERPOLATE_FLAT)
        context_fail(context, span,
                     "an integer that passes from the vertex to the fragment shader needs "
                     "'@interpolate(flat)'");
    interface_claim_location(checker, set, io, span);
}

// A parameter or the result.
static Io interface_add_field(Checker *checker, InterfaceSet *set, const WgslField *field) {
    Type type = checker->nodes[field->type_node].type;
    Io io = checker_io(checker, field, type);
    const TypeInfo *info = type_info(checker->pool, type);
    if (info->kind != KIND_STRUCT) interface_add(checker, set, io, type, field->span);
    for (uint32_t i = 0; info->kind == KIND_STRUCT && i < info->count; i++)
        interface_add(checker, set, info->members[i].io, info->members[i].type,
                      info->members[i].span);
    return io;
}

// ---- Entry points ------------------------------------------------------------------------------

// Up to three positive integers of one type, known when the pipeline is created.
static void interface_sizes(Checker *checker, const WgslAttribute *attribute, const char *subject) {
    const uint32_t *sizes = attribute->arguments;
    Type type = TYPE_I32;
    for (uint32_t i = 0; i < 3 && sizes[i]; i++) {
        if (checker_value(checker, sizes[i])->type == TYPE_U32) type = TYPE_U32;
    }
    for (uint32_t i = 0; i < 3 && sizes[i]; i++) {
        const WgslNode *size = checker_typed_value(checker, sizes[i], type, subject);
        checker_known_by(checker, size, WGSL_OVERRIDE_TIME, subject);
        if (size->time == WGSL_CONST_TIME && checker_integer(checker, size) < 1)
            context_fail(checker->context, size->span, "%s must be at least 1", subject);
    }
}

static void interface_compute_attributes(Checker *checker, WgslAttributes attributes,
                                         WgslEntryPoint *entry) {
    const WgslAttribute *size =
        wgsl_attribute(checker->syntax, attributes, ATTRIBUTE_WORKGROUP_SIZE);
    if (!size)
        context_fail(checker->context, checker->declaration->span,
                     "a compute shader needs '@workgroup_size'");
    interface_sizes(checker, size, "a workgroup's size");
    memcpy(entry->workgroup_size, size->arguments, sizeof entry->workgroup_size);

    size = wgsl_attribute(checker->syntax, attributes, ATTRIBUTE_SUBGROUP_SIZE);
    if (!size) return;
    wgsl_require(checker->module, UMBER_WGSL_SUBGROUP_SIZE_CONTROL, size->span, "'@subgroup_size'");
    interface_sizes(checker, size, "a subgroup's size");
    entry->subgroup_size = size->arguments[0];
    const WgslNode *node = &checker->nodes[entry->subgroup_size];
    int64_t value = node->time == WGSL_CONST_TIME ? checker_integer(checker, node) : 1;
    if (value & (value - 1))
        context_fail(checker->context, node->span, "a subgroup's size must be a power of two");
}

// UMBER_STAGE_NONE for an ordinary function.
static UmberStage interface_find_stage(const Checker *checker, WgslAttributes attributes) {
    static const WgslAttributeKind kinds[] = {[UMBER_VERTEX] = ATTRIBUTE_VERTEX,
                                              [UMBER_FRAGMENT] = ATTRIBUTE_FRAGMENT,
                                              [UMBER_COMPUTE] = ATTRIBUTE_COMPUTE};
    UmberStage found = UMBER_STAGE_NONE;
    for (UmberStage stage = UMBER_VERTEX; stage <= UMBER_COMPUTE; stage++) {
        const WgslAttribute *attribute = wgsl_attribute(checker->syntax, attributes, kinds[stage]);
        if (attribute && found)
            context_fail(checker->context, attribute->span, "a function can have only one stage");
        if (attribute) found = stage;
    }
    return found;
}

void checker_entry_point(Checker *checker, const WgslDeclarationSyntax *parts) {
    WgslDeclaration *function = checker->declaration;
    const WgslSyntax *syntax = checker->syntax;
    uint32_t first = parts->first_field, count = parts->field_count;
    UmberStage stage = interface_find_stage(checker, parts->attributes);
    if (stage != UMBER_COMPUTE)
        wgsl_allow_attributes(syntax, parts->attributes,
                              ~(ATTRIBUTE_BIT(WORKGROUP_SIZE) | ATTRIBUTE_BIT(SUBGROUP_SIZE)),
                              "a function without '@compute'");
    if (!stage) {
        for (uint32_t i = 0; i < count + (function->type != TYPE_VOID); i++)
            wgsl_allow_attributes(syntax, syntax->fields.items[first + i].attributes, 0,
                                  "a parameter or result of a function that is no entry point");
        return;
    }

    WgslEntryPoint *entry = function->entry_point = NEW(checker->context, WgslEntryPoint, 1);
    entry->stage = stage;
    if (stage == UMBER_COMPUTE) interface_compute_attributes(checker, parts->attributes, entry);
    InterfaceSet inputs = {.domain = checker_new_domain(checker), .stage = stage};
    entry->parameter_io = NEW_UNINITIALIZED(checker->context, Io, count);
    for (uint32_t i = 0; i < count; i++)
        entry->parameter_io[i] =
            interface_add_field(checker, &inputs, &syntax->fields.items[first + i]);

    InterfaceSet outputs = {
        .domain = checker_new_domain(checker), .stage = stage, .is_output = true};
    if (function->type) {
        const WgslField *result = &syntax->fields.items[first + count];
        if (stage == UMBER_COMPUTE)
            context_fail(checker->context, result->span, "a compute shader returns nothing");
        entry->result_io = interface_add_field(checker, &outputs, result);
    }
    if (stage == UMBER_VERTEX && !(outputs.builtins >> BUILTIN_POSITION & 1))
        context_fail(checker->context, function->span,
                     "a vertex shader must return '@builtin(position)'");
}

// ---- What a stage may do -----------------------------------------------------------------------

void checker_record_barred(Checker *checker, uint8_t stages, const WgslNode *node) {
    CheckerFacts *facts = checker_own_facts(checker);
    uint32_t fresh = stages & ~facts->barred_stages;
    for (uint32_t i = 0; fresh >> i; i++) {
        if (fresh >> i & 1) facts->barred_at[i] = (uint32_t)(node - checker->nodes);
    }
    facts->barred_stages |= stages;
}

static const char *interface_barred_thing(const Checker *checker, const WgslNode *node) {
    if (node->kind == WGSL_DISCARD) return "'discard'";
    if (node->kind == WGSL_BUILTIN)
        return text_format(checker->context, "'%s'", op_wgsl_name(node->op)).data;
    const char *kind = "writable storage texture";
    if (node->space == SPACE_WORKGROUP) kind = "'workgroup' variable";
    if (node->space == SPACE_STORAGE) kind = "writable storage buffer";
    return text_format(checker->context, "the %s '%.*s'", kind,
                       WGSL_QUOTE(checker->module, node->span))
        .data;
}

void checker_stage(const Checker *checker) {
    const WgslDeclaration *entry = checker->declaration;
    UmberStage stage = entry->entry_point->stage;
    const CheckerFacts *facts = checker_own_facts(checker);
    if (!(facts->barred_stages & UMBER_STAGE_BIT(stage))) return;

    const WgslNode *calls[INTERFACE_MOST_CALLS_SHOWN];
    uint32_t call_count = 0;
    const WgslNode *node = &checker->nodes[facts->barred_at[stage - 1]];
    while (node->kind == WGSL_CALL) {
        if (call_count < INTERFACE_MOST_CALLS_SHOWN) calls[call_count++] = node;
        node = &checker->nodes[checker->facts[node->callee].barred_at[stage - 1]];
    }
    context_report(checker->context, UMBER_ERROR, node->span, "the %s shader '%.*s' cannot use %s",
                   interface_stage_names[stage], WGSL_QUOTE(checker->module, entry->span),
                   interface_barred_thing(checker, node));
    while (call_count--)
        context_report(checker->context, UMBER_NOTE, calls[call_count]->span,
                       "it is reached through this call");
    context_stop(checker->context, UMBER_INVALID);
}

// ---- Bindings ----------------------------------------------------------------------------------

// Where the host puts a variable, or 0 if it does not. All immediates share one place.
static uint64_t interface_binding_key(const WgslDeclaration *variable) {
    if (variable->kind != WGSL_DECLARE_VAR || variable->space <= SPACE_WORKGROUP) return 0;
    if (variable->space == SPACE_IMMEDIATE) return UINT64_MAX;
    uint64_t key = (uint64_t)variable->group << 32 | variable->binding;
    return key < UINT64_MAX - 1 ? key + 1 : UINT64_MAX - 1;
}

// Marks what shares a place with another variable, and all that uses it. Gives false if none does.
static bool interface_mark_contested(Checker *checker) {
    const WgslModule *module = checker->module;
    bool found = false;
    for (uint32_t i = 1; i < module->declarations.count; i++) {
        uint64_t key = interface_binding_key(&checker->declarations[i]);
        if (!key) continue;
        uint32_t *earlier = checker_entry(checker, CHECKER_BINDINGS, key);
        if (*earlier) {
            checker->facts[i].reaches_contested = checker->facts[*earlier].reaches_contested = true;
            found = true;
        }
        *earlier = i;
    }
    for (uint32_t i = 0; found && i + 1 < module->declarations.count; i++) {
        const WgslDeclaration *user = &checker->declarations[module->order[i]];
        for (uint32_t use = 0; use < user->use_count; use++)
            checker->facts[module->order[i]].reaches_contested |=
                checker->facts[wgsl_uses(module, user)[use]].reaches_contested;
    }
    return found;
}

static _Noreturn void interface_fail_clash(const Checker *checker, uint32_t entry_point,
                                           uint32_t one, uint32_t other) {
    const WgslDeclaration *first = &checker->declarations[min_u32(one, other)];
    const WgslDeclaration *second = &checker->declarations[max_u32(one, other)];
    Text shared = first->space == SPACE_IMMEDIATE
                      ? TEXT_LITERAL("are both 'immediate'")
                      : text_format(checker->context, "both have '@group(%u) @binding(%u)'",
                                    first->group, first->binding);
    wgsl_fail_with_note(checker->context, first->span, "the first is declared here", second->span,
                        "the entry point '%.*s' uses '%.*s' and '%.*s', which %s",
                        WGSL_QUOTE(checker->module, checker->declarations[entry_point].span),
                        WGSL_QUOTE(checker->module, first->span),
                        WGSL_QUOTE(checker->module, second->span), shared.data);
}

void checker_bindings(Checker *checker) {
    if (!interface_mark_contested(checker)) return;
    const WgslModule *module = checker->module;
    uint32_t *pending = NEW_UNINITIALIZED(checker->context, uint32_t, module->declarations.count);
    uint32_t steps = 0;
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        uint32_t entry_point = pending[0] = module->entry_points.items[i];
        for (uint32_t count = 1; count > 0;) {
            uint32_t index = pending[--count];
            const WgslDeclaration *user = &checker->declarations[index];
            uint64_t key = interface_binding_key(user);
            if (key) {
                uint32_t *holder = checker_entry(checker, CHECKER_BINDINGS, key);
                if (*holder != index && checker->facts[*holder].bound_by == entry_point)
                    interface_fail_clash(checker, entry_point, *holder, index);
                *holder = index;
                checker->facts[index].bound_by = entry_point;
            }
            steps += user->use_count;
            if (steps > INTERFACE_MOST_STEPS)
                context_fail_limit(checker->context, user->span,
                                   "the number of paths from entry points to shared bindings",
                                   INTERFACE_MOST_STEPS);
            for (uint32_t use = 0; use < user->use_count; use++) {
                CheckerFacts *facts = &checker->facts[wgsl_uses(module, user)[use]];
                if (!facts->reaches_contested || facts->visitor == entry_point) continue;
                facts->visitor = entry_point;
                pending[count++] = wgsl_uses(module, user)[use];
            }
        }
    }
}
