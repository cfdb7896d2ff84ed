// Selection of declarations: what an entry point reaches, its overrides, globals and functions.
#include "wgsl/select.h"

#include "ir/fold.h"
#include "wgsl/messages.h"
#include "wgsl/selector.h"
#include "wgsl/uses.h"

static const WgslDeclaration *select_declaration(const Selector *selector, uint32_t index) {
    return &selector->module->declarations.items[index];
}

static Text select_name_of(const Selector *selector, const WgslDeclaration *declaration) {
    return wgsl_text(selector->module, declaration->span);
}

// For each declaration, whether `root` is it or names it, directly or not.
static bool *select_reached(const Selector *selector, uint32_t root) {
    const WgslModule *module = selector->module;
    bool *reached = NEW(selector->context, bool, module->declarations.count);
    reached[root] = true;
    wgsl_mark_uses(module, reached);
    return reached;
}

// ---- Expressions outside functions -------------------------------------------------------------

// A constant, or a value of the module's scope. Gives 0 for no node.
static Value select_early_value(Selector *selector, uint32_t root) {
    if (!root || selector->values[root]) return selector->values[root];
    const WgslNode *node = &selector->module->nodes[root];
    if (node->time == WGSL_CONST_TIME) return node->constant;
    selector->ir = ir_begin(selector->shader, selector->shader->module_scope);
    select_nodes(selector, wgsl_first_node(selector->module, root), root + 1);
    return selector->values[root];
}

static Value select_positive(Selector *selector, uint32_t root, const char *what) {
    Value value = select_early_value(selector, root);
    if (value_is_constant(value) && constant_to_integer(selector->pool, value) <= 0)
        context_fail(selector->context, selector->module->nodes[root].span,
                     "%s must be greater than 0, but is %lld", what,
                     (long long)constant_to_integer(selector->pool, value));
    return value;
}

static Type select_buffer_type(Selector *selector, uint32_t size_node) {
    Value size = select_positive(selector, size_node, "the size of a buffer");
    if (!value_is_constant(size)) return type_buffer(selector->pool, 0, size);
    uint32_t bytes = (uint32_t)constant_bits(selector->pool, size);
    uint32_t unit = wgsl_buffer_unit(selector->module);
    if (bytes % unit != 0)
        context_fail(selector->context, selector->module->nodes[size_node].span,
                     "the size of a buffer must be a multiple of %u, but is %u", unit, bytes);
    return type_buffer(selector->pool, bytes, 0);
}

static Type select_array_type(Selector *selector, Type element, uint32_t count_node) {
    Value count = select_positive(selector, count_node, "the element count of an array");
    if (!value_is_constant(count)) return type_open_array(selector->pool, element, count);
    return type_array(selector->pool, element, (uint32_t)constant_bits(selector->pool, count));
}

Type select_type(Selector *selector, Type type) {
    Pool *pool = selector->pool;
    TypeInfo info = *type_info(pool, type);
    if (info.kind == KIND_POINTER) {
        Type element = select_type(selector, info.element);
        return element == info.element ? type
                                       : type_pointer(pool, info.space, element, info.access);
    }
    if (!info.open_count) return type;
    Type settled = info.kind == KIND_BUFFER
                       ? select_buffer_type(selector, info.open_count)
                       : select_array_type(selector, info.element, info.open_count);
    wgsl_check_type_size(pool, settled, selector->module->nodes[info.open_count].span);
    return settled;
}

// ---- Overrides ---------------------------------------------------------------------------------

// The id in decimal, or empty.
static Text select_override_id(const Selector *selector, const WgslDeclaration *declaration) {
    return declaration->has_id ? text_format(selector->context, "%u", declaration->id) : (Text){0};
}

static _Noreturn void select_fail_unknown_override(const Selector *selector, Text key) {
    Suggestion suggestion = {.mistyped = key};
    for (uint32_t i = 1; i < selector->module->declarations.count; i++)
        if (select_declaration(selector, i)->kind == WGSL_DECLARE_OVERRIDE)
            suggestion_consider(&suggestion,
                                select_name_of(selector, select_declaration(selector, i)));
    context_fail(selector->context, NO_SPAN, "there is no override '%.*s'%s", TEXT_ARGUMENTS(key),
                 wgsl_suggestion_text(selector->context, &suggestion));
}

// Holds each override's declaration under its name, and under its id.
static Table select_override_table(const Selector *selector) {
    Table table = {0};
    for (uint32_t i = 1; i < selector->module->declarations.count; i++) {
        const WgslDeclaration *declaration = select_declaration(selector, i);
        if (declaration->kind != WGSL_DECLARE_OVERRIDE) continue;
        Text name = select_name_of(selector, declaration);
        Text id = select_override_id(selector, declaration);
        table_add(selector->context, &table, hash_bytes(name.data, name.length), i);
        if (id.length) table_add(selector->context, &table, hash_bytes(id.data, id.length), i);
    }
    return table;
}

static uint32_t select_find_override(const Selector *selector, const Table *table, Text key) {
    TableProbe probe = table_probe(table, hash_bytes(key.data, key.length));
    for (uint32_t index; (index = table_next(&probe));) {
        const WgslDeclaration *declaration = select_declaration(selector, index);
        if (text_equal(key, select_name_of(selector, declaration)) ||
            text_equal(key, select_override_id(selector, declaration)))
            return index;
    }
    select_fail_unknown_override(selector, key);
}

// As in WebGPU, each must exist and fit its type, whether the entry point uses it or not.
static void select_given_overrides(Selector *selector) {
    const UmberEmitOptions *options = selector->shader->options;
    if (options->override_count == 0) return;
    Table table = select_override_table(selector);
    for (size_t i = 0; i < options->override_count; i++) {
        const UmberOverride *given = &options->overrides[i];
        uint32_t index = select_find_override(selector, &table, text_from(given->name));
        const WgslDeclaration *declaration = select_declaration(selector, index);
        Text name = select_name_of(selector, declaration);
        if (selector->declarations[index])
            context_fail(selector->context, declaration->span,
                         "override '%.*s' is given two values", TEXT_ARGUMENTS(name));
        FoldError error = {0};
        selector->declarations[index] =
            fold_host_number(selector->pool, type_scalar(declaration->type), given->value, &error);
        if (!selector->declarations[index])
            context_fail(selector->context, declaration->span, "override '%.*s': %s",
                         TEXT_ARGUMENTS(name), error.text);
    }
}

static Value select_missing_override(Selector *selector, const Global *override) {
    if (!selector->shader->options->assume_overrides)
        context_fail(selector->context, override->span,
                     "override '%.*s' has no default, so it needs a value",
                     TEXT_ARGUMENTS(override->name));
    context_report(selector->context, UMBER_WARNING, override->span,
                   "override '%.*s' has no value, so 1 is assumed", TEXT_ARGUMENTS(override->name));
    return constant_integer(selector->pool, override->type, 1);
}

static Value select_override(Selector *selector, const WgslDeclaration *declaration, Value given) {
    Shader *shader = selector->shader;
    Global override = {.name = select_name_of(selector, declaration),
                       .span = declaration->span,
                       .type = declaration->type,
                       .space = SPACE_OVERRIDE,
                       .has_id = declaration->has_id,
                       .id = declaration->id};
    Value value = given ? given : select_early_value(selector, declaration->initializer);
    override.initializer = declaration->initializer ? value : 0;
    if (!given && shader->module_scope) return shader_add_global(shader, override);
    ARRAY_PUSH(selector->context, shader->overrides, override);
    return value ? value : select_missing_override(selector, &override);
}

// ---- Variables and functions -------------------------------------------------------------------

static Value select_variable(Selector *selector, const WgslDeclaration *declaration) {
    Type type = select_type(selector, declaration->type);
    if (declaration->space != SPACE_HANDLE)
        type = type_pointer(selector->pool, declaration->space, type, declaration->access);
    return shader_add_global(
        selector->shader,
        (Global){.name = select_name_of(selector, declaration),
                 .span = declaration->span,
                 .type = type,
                 .space = declaration->space,
                 .initializer = select_early_value(selector, declaration->initializer),
                 .group = declaration->group,
                 .binding = declaration->binding});
}

static void select_check_subgroup_size(const Selector *selector, const Function *function,
                                       Span span) {
    if (!value_is_constant(function->subgroup_size)) return;
    uint32_t size = (uint32_t)constant_bits(selector->pool, function->subgroup_size);
    if (size & (size - 1))
        context_fail(selector->context, span, "the subgroup size must be a power of two, but is %u",
                     size);
    if (selector->shader->module_scope) return; // the pipeline may never be made
    uint32_t width = (uint32_t)constant_bits(selector->pool, function->workgroup_size[0]);
    if (width % size != 0)
        context_fail(selector->context, span,
                     "the workgroup's x size (%u) must be a multiple of the subgroup size (%u)",
                     width, size);
}

static void select_entry_point(Selector *selector, Function *function,
                               const WgslEntryPoint *entry) {
    function->stage = entry->stage;
    function->parameter_io = entry->parameter_io;
    function->result_io = entry->result_io;
    if (!entry->workgroup_size[0]) return;

    Type size_type = selector->module->nodes[entry->workgroup_size[0]].type;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t node = entry->workgroup_size[axis];
        function->workgroup_size[axis] = node ? select_positive(selector, node, "a workgroup size")
                                              : constant_integer(selector->pool, size_type, 1);
    }
    function->subgroup_size = select_positive(selector, entry->subgroup_size, "the subgroup size");
    select_check_subgroup_size(selector, function,
                               selector->module->nodes[entry->subgroup_size].span);
}

// Names each resource and override that an entry point statically uses, so that written WGSL has
// the same layout without the dead code.
static void select_static_uses(Selector *selector, uint32_t entry_point) {
    const bool *reached = select_reached(selector, entry_point);
    for (uint32_t i = 1; i < selector->module->declarations.count; i++) {
        Value value = selector->declarations[i];
        if (reached[i] && value_is_global(value) &&
            shader_global(selector->shader, value)->space != SPACE_PRIVATE)
            ir_unary(&selector->ir, OP_LET, value);
    }
}

static Function *select_body(Selector *selector, uint32_t index, bool names_static_uses) {
    const WgslDeclaration *declaration = select_declaration(selector, index);
    const WgslLocal *parameters = selector->module->locals.items + declaration->first_local;
    Value *parameter_values = selector->locals + declaration->first_local;
    Function *function =
        function_new(selector->shader, select_name_of(selector, declaration), declaration->type);
    function->span = declaration->span;
    uint32_t node_count = declaration->end_node - declaration->body_node;
    function_reserve(selector->context, function, declaration->parameter_count + node_count + 1);

    for (uint32_t i = 0; i < declaration->parameter_count; i++) {
        Type type = select_type(selector, parameters[i].type); // may use the builder
        selector->ir = ir_begin(selector->shader, function);
        parameter_values[i] = ir_parameter(&selector->ir, type);
        ir_name(&selector->ir, parameter_values[i], wgsl_text(selector->module, parameters[i].span),
                parameters[i].span);
    }
    selector->ir = ir_begin(selector->shader, function);
    if (names_static_uses) select_static_uses(selector, index);
    select_nodes(selector, declaration->body_node, declaration->end_node);
    if (function->result != TYPE_VOID && !ir_has_jumped(&selector->ir))
        ir_append(&selector->ir, (Inst){.op = OP_UNREACHABLE});
    return function;
}

static uint32_t select_function(Selector *selector, uint32_t index) {
    const WgslEntryPoint *entry = select_declaration(selector, index)->entry_point;
    Function *function = select_body(selector, index, false);
    if (entry && selector->dropped_uses && selector->shader->keeps_runtime_values)
        function = select_body(selector, index, true);
    if (entry) select_entry_point(selector, function, entry);
    return shader_add_function(selector->shader, function);
}

// ---- The module --------------------------------------------------------------------------------

static Selector select_begin(Context *context, const WgslModule *module,
                             const UmberEmitOptions *options) {
    Selector selector = {.context = context, .module = module};
    selector.shader = shader_new(context, &module->pool, options);
    selector.pool = &selector.shader->pool;
    selector.values = NEW(context, Value, module->node_count);
    selector.locals = NEW_UNINITIALIZED(context, Value, module->locals.count);
    selector.declarations = NEW(context, Value, module->declarations.count);
    select_given_overrides(&selector);
    return selector;
}

// All of them if `reached` is NULL.
static void select_declarations(Selector *selector, const bool *reached) {
    const WgslModule *module = selector->module;
    for (uint32_t position = 0; position + 1 < module->declarations.count; position++) {
        uint32_t index = module->order[position];
        if (reached && !reached[index]) continue;
        const WgslDeclaration *declaration = select_declaration(selector, index);
        Value *value = &selector->declarations[index];
        switch (declaration->kind) {
        case WGSL_DECLARE_OVERRIDE: *value = select_override(selector, declaration, *value); break;
        case WGSL_DECLARE_VAR: *value = select_variable(selector, declaration); break;
        case WGSL_DECLARE_FUNCTION: *value = select_function(selector, index); break;
        default: break;
        }
    }
}

Shader *wgsl_select(Context *context, const WgslModule *module, uint32_t entry_point,
                    const UmberEmitOptions *options) {
    Selector selector = select_begin(context, module, options);
    selector.shader->keeps_runtime_values = options->target == UMBER_WGSL;
    uint32_t declaration = module->entry_points.items[entry_point];
    select_declarations(&selector, select_reached(&selector, declaration));
    selector.shader->entry = selector.shader->functions.items[selector.declarations[declaration]];
    return selector.shader;
}

Shader *wgsl_select_all(Context *context, const WgslModule *module,
                        const UmberEmitOptions *options) {
    Selector selector = select_begin(context, module, options);
    selector.shader->keeps_runtime_values = true;
    selector.shader->module_scope = function_new(selector.shader, (Text){0}, TYPE_VOID);
    select_declarations(&selector, NULL);
    return selector.shader;
}
