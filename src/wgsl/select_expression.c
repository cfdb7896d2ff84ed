// Expressions and assignments to IR. Override expressions are evaluated on the way.
#include "ir/fold.h"
#include "wgsl/selector.h"

static const WgslNode *select_node(const Selector *selector, uint32_t index) {
    return &selector->module->nodes[index];
}

// The nodes whose values an expression or UPDATE combines. `scratch` may come to hold them.
static const uint32_t *select_operand_nodes(const Selector *selector, const WgslNode *node,
                                            uint32_t scratch[2], uint32_t *count) {
    if (wgsl_has_operands(node)) {
        *count = node->b;
        return wgsl_operands(selector->module, node);
    }
    bool has_two =
        node->kind == WGSL_BINARY || node->kind == WGSL_INDEX || node->kind == WGSL_UPDATE;
    *count = has_two ? 2 : 1;
    scratch[0] = node->a;
    scratch[1] = node->b;
    return scratch;
}

// Their values, in `selector->list`, with room for one more.
static Value *select_gather(Selector *selector, const uint32_t *operands, uint32_t count) {
    ARRAY_RESERVE(selector->context, selector->list, count + 1);
    for (uint32_t i = 0; i < count; i++)
        selector->list.items[i] = selector->values[operands[i]];
    return selector->list.items;
}

// ---- At pipeline creation ----------------------------------------------------------------------

static _Noreturn void select_fail(Selector *selector, const WgslNode *node,
                                  const uint32_t *operands, FoldError error) {
    if (error.operand != FOLD_NO_OPERAND) node = select_node(selector, operands[error.operand]);
    context_fail(selector->context, node->span, "%s", error.text);
}

static Op select_early_op(const WgslNode *node) {
    switch (node->kind) {
    case WGSL_CONVERT: return OP_CONVERT;
    case WGSL_CONSTRUCT: return OP_CONSTRUCT;
    case WGSL_INDEX: return OP_INDEX;
    case WGSL_MEMBER: return OP_EXTRACT;
    case WGSL_SWIZZLE: return OP_SWIZZLE;
    default: return (Op)node->op;
    }
}

// The value of an override expression, or 0 if it waits for an override that is open.
static Value select_evaluate(Selector *selector, const WgslNode *node) {
    uint32_t scratch[2], count;
    const uint32_t *operands = select_operand_nodes(selector, node, scratch, &count);
    Value *values = select_gather(selector, operands, count);
    for (uint32_t i = 0; i < count; i++)
        if (!value_is_constant(values[i])) return 0;

    values[count] = node->b; // the plain number of a MEMBER or SWIZZLE
    FoldError error;
    Value value =
        fold_evaluate(selector->pool, select_early_op(node), node->type, values, count, &error);
    if (!value) select_fail(selector, node, operands, error);
    return value;
}

// The rules on operands that were not known to the checker, but are now.
static void select_check_operands(Selector *selector, const WgslNode *node) {
    enum { MOST_CHECKED_OPERANDS = 4 };
    uint32_t scratch[2], count;
    const uint32_t *operands = select_operand_nodes(selector, node, scratch, &count);
    if (count < 2 || count > MOST_CHECKED_OPERANDS) return;

    Value known[MOST_CHECKED_OPERANDS] = {0};
    bool has_override = false;
    for (uint32_t i = 0; i < count; i++) {
        Value value = selector->values[operands[i]];
        if (select_node(selector, operands[i])->time != WGSL_RUN_TIME && value_is_constant(value))
            known[i] = value;
        has_override |= select_node(selector, operands[i])->time == WGSL_OVERRIDE_TIME;
    }
    Pool *pool = selector->pool;
    Type first = select_node(selector, operands[0])->type;
    if (type_kind(pool, first) == KIND_POINTER) first = type_element(pool, first);
    if (!has_override && !type_info(pool, first)->open_count) return;
    first = select_type(selector, first);
    Op op = select_early_op(node);
    FoldError error;
    bool is_valid;
    if (op == OP_BUFFER_VIEW || op == OP_BUFFER_ARRAY_VIEW) {
        Type view = type_element(pool, node->type);
        uint32_t alignment =
            wgsl_required_alignment(selector->module, view, type_info(pool, node->type)->space);
        is_valid = fold_check_view(pool, first, view, alignment, known[1], known[2], &error);
    } else {
        is_valid = fold_check(pool, op, first, known, count, &error);
    }
    if (!is_valid) select_fail(selector, node, operands, error);
}

// ---- References --------------------------------------------------------------------------------

// Whether the node's entry in `values` is a pointer that its user accesses memory through.
static bool select_is_memory(const Selector *selector, const WgslNode *node) {
    if (node->flags & WGSL_IS_REFERENCE) return !(node->flags & WGSL_IS_LOADED);
    return type_kind(selector->pool, node->type) == KIND_POINTER;
}

// A swizzle of memory stands for the pointer to its whole vector.
static bool select_is_swizzled_memory(const Selector *selector, const WgslNode *node) {
    return node->kind == WGSL_SWIZZLE && select_is_memory(selector, node);
}

static Value select_load(Selector *selector, const WgslNode *node, Value pointer) {
    if (node->space == SPACE_HANDLE) return pointer;
    Value value = ir_load(&selector->ir, pointer);
    if (node->kind != WGSL_SWIZZLE) return value;
    return ir_swizzle(&selector->ir, value, node->b, type_width(node->type));
}

static void select_store(Selector *selector, const WgslNode *target, Value pointer, Value value) {
    Builder *ir = &selector->ir;
    if (target->kind != WGSL_SWIZZLE) {
        ir_store(ir, pointer, value);
        return;
    }
    // A store of every component stays one store, which is what makes a variable uniform again.
    uint32_t width = type_width(target->type);
    if (width == type_width(type_element(ir->pool, ir_type(ir, pointer)))) {
        uint32_t inverse = 0;
        for (uint32_t i = 0; i < width; i++)
            inverse |= i << 2 * wgsl_swizzle_component(target, i);
        ir_store(ir, pointer, ir_swizzle(ir, value, inverse, width));
        return;
    }
    for (uint32_t i = 0; i < width; i++) {
        Value component = ir_element(ir, pointer, ir_u32(ir, wgsl_swizzle_component(target, i)));
        ir_store(ir, component, ir_extract(ir, value, i));
    }
}

static Value select_index(Selector *selector, const WgslNode *node) {
    Builder *ir = &selector->ir;
    const WgslNode *whole = select_node(selector, node->a);
    Value base = selector->values[node->a], index = selector->values[node->b];
    if (!select_is_memory(selector, whole)) return ir_index(ir, base, index);
    if (select_is_swizzled_memory(selector, whole)) {
        Value components[4];
        for (uint32_t i = 0; i < type_width(whole->type); i++)
            components[i] = ir_u32(ir, wgsl_swizzle_component(whole, i));
        Type type = type_with_scalar(whole->type, SCALAR_U32);
        index = ir_index(ir, constant_composite(ir->pool, type, components), index);
    }
    return ir_element(ir, base, index);
}

static Value select_member(Selector *selector, const WgslNode *node) {
    Builder *ir = &selector->ir;
    Value base = selector->values[node->a];
    if (!select_is_memory(selector, select_node(selector, node->a)))
        return ir_extract(ir, base, node->b);
    if (type_is_vector(type_element(ir->pool, ir_type(ir, base))))
        return ir_element(ir, base, ir_u32(ir, node->b));
    return ir_member(ir, base, node->b);
}

static Value select_swizzle(Selector *selector, const WgslNode *node) {
    Value base = selector->values[node->a];
    if (node->flags & WGSL_IS_REFERENCE) return base;
    return ir_swizzle(&selector->ir, base, node->b, type_width(node->type));
}

// ---- Operations --------------------------------------------------------------------------------

static Value select_widen(Builder *ir, Type result, Value operand) {
    bool needs_splat = type_is_vector(result) && type_is_scalar(ir_type(ir, operand));
    return needs_splat ? ir_splat(ir, type_width(result), operand) : operand;
}

static Value select_binary(Builder *ir, Op op, Type result, Value left, Value right) {
    if (op == OP_MATRIX_SCALE && type_is_scalar(ir_type(ir, left)))
        return ir_binary(ir, op, right, left);
    left = select_widen(ir, result, left);
    right = select_widen(ir, result, right);
    return ir_emit(ir, (Inst){.op = op, .type = result, .a = left, .b = right});
}

static Value select_texture(Builder *ir, Inst inst, uint32_t given, const Value *arguments) {
    Value slots[TEXTURE_OPERAND_COUNT] = {0};
    if (type_is_scalar(ir_type(ir, arguments[0]))) slots[TEXTURE_VALUE] = *arguments++;
    for (uint32_t slot = 0; slot < TEXTURE_OPERAND_COUNT; slot++)
        if (given >> slot & 1 && !slots[slot]) slots[slot] = *arguments++;
    return ir_emit_list(ir, inst, slots, TEXTURE_OPERAND_COUNT);
}

static Value select_builtin(Selector *selector, const WgslNode *node) {
    Builder *ir = &selector->ir;
    Op op = node->op;
    Value *arguments = select_gather(selector, wgsl_operands(selector->module, node), node->b);
    Inst inst = {.op = op, .type = node->type};
    if (!op_has(op, IS_CONST)) {
        inst.origin = shader_add_origin(ir->shader, (Text){0}, node->span);
        if (op_has(op, IS_DERIVATIVE))
            ir->shader->has_nonuniform_derivatives |=
                wgsl_severity(node, WGSL_DERIVATIVE_UNIFORMITY) != WGSL_ERROR;
        if (op_has(op, IS_SUBGROUP))
            ir->shader->has_nonuniform_subgroups |=
                wgsl_severity(node, WGSL_SUBGROUP_UNIFORMITY) != WGSL_ERROR;
    }
    if (op_has(op, IS_TEXTURE)) return select_texture(ir, inst, node->texture_slots, arguments);
    if (op_operands(op) == OPERANDS_LIST) return ir_emit_list(ir, inst, arguments, node->b);

    bool may_be_identity = op == OP_BITCAST || op == OP_ALL || op == OP_ANY;
    if (may_be_identity && ir_type(ir, arguments[0]) == node->type) return arguments[0];
    if (op == OP_MIX) arguments[2] = select_widen(ir, node->type, arguments[2]);
    inst.a = node->b > 0 ? arguments[0] : 0;
    inst.b = node->b > 1 ? arguments[1] : 0;
    inst.c = node->b > 2 ? arguments[2] : 0;
    return ir_emit(ir, inst);
}

static Value select_construct(Selector *selector, const WgslNode *node) {
    Builder *ir = &selector->ir;
    Value *parts = select_gather(selector, wgsl_operands(selector->module, node), node->b);
    Type type = node->type;
    if (type_is_vector(type) && node->b == 1) return select_widen(ir, type, parts[0]);
    if (!type_is_matrix(type) || !type_is_scalar(ir_type(ir, parts[0])))
        return ir_construct(ir, type, parts, node->b);

    Value columns[4];
    uint32_t rows = type_rows(type);
    for (size_t i = 0; i < type_columns(type); i++)
        columns[i] = ir_construct(ir, type_element(ir->pool, type), parts + i * rows, rows);
    return ir_construct(ir, type, columns, type_columns(type));
}

static Value select_call(Selector *selector, const WgslNode *node) {
    Builder *ir = &selector->ir;
    Value *arguments = select_gather(selector, wgsl_operands(selector->module, node), node->b);
    Value call = ir_call(ir, selector->declarations[node->callee], arguments);
    ir_inst(ir, call)->origin = shader_add_origin(ir->shader, (Text){0}, node->span);
    return call;
}

// ---- && and || ---------------------------------------------------------------------------------

// The SHORT_CIRCUIT's value is the variable that joins the two sides, or 0 if there is no need.
// Gives the last node that is done with.
static uint32_t select_short_circuit(Selector *selector, uint32_t index) {
    Builder *ir = &selector->ir;
    const WgslNode *node = select_node(selector, index);
    Value left = selector->values[node->a];
    WgslTime time = select_node(selector, node->b)->time;
    selector->values[index] = 0;

    if (select_node(selector, node->a)->time != WGSL_RUN_TIME && value_is_constant(left)) {
        bool decides = constant_is_zero(ir->pool, left) == (node->op == OP_AND);
        if (!decides) return index;
        selector->dropped_uses |= time != WGSL_CONST_TIME;
        // Written WGSL must not make a constant expression of one that was not.
        if (ir->shader->keeps_runtime_values && !selector->in_dead_code && time == WGSL_RUN_TIME)
            left = ir_unary(ir, OP_LET, left);
        selector->values[node->b] = left;
        return node->b;
    }
    if (selector->in_dead_code || ir->function == ir->shader->module_scope) return index;
    selector->values[index] = ir_var(ir, TYPE_BOOL, left);
    ir_if(ir, node->op == OP_AND ? left : ir_unary(ir, OP_NOT, left));
    return index;
}

static Value select_logical(Selector *selector, const WgslNode *node) {
    Builder *ir = &selector->ir;
    uint32_t marker = node->a + 1;
    while (select_node(selector, marker)->kind != WGSL_SHORT_CIRCUIT)
        marker++;
    Value left = selector->values[node->a], right = selector->values[node->b];
    Value joined = selector->values[marker];
    if (joined) {
        ir_store(ir, joined, right);
        ir_end(ir);
        return ir_load(ir, joined);
    }
    if (value_is_constant(left)) return right;
    // The module's scope has no regions.
    return ir_binary(ir, node->op, left, right);
}

// ---- Any expression ----------------------------------------------------------------------------

static Value select_emit(Selector *selector, const WgslNode *node) {
    Builder *ir = &selector->ir;
    const Value *values = selector->values;
    switch (node->kind) {
    case WGSL_LOCAL: return selector->locals[node->a];
    case WGSL_GLOBAL: return selector->declarations[node->a];
    case WGSL_UNARY: return ir_unary(ir, node->op, values[node->a]);
    case WGSL_BINARY:
        return select_binary(ir, node->op, node->type, values[node->a], values[node->b]);
    case WGSL_LOGICAL: return select_logical(selector, node);
    case WGSL_BUILTIN: return select_builtin(selector, node);
    case WGSL_CONVERT:
        if (!type_is_numeric(node->type)) return values[node->a];
        return ir_convert(ir, type_scalar(node->type), values[node->a]);
    case WGSL_CONSTRUCT: return select_construct(selector, node);
    case WGSL_CALL: return select_call(selector, node);
    case WGSL_INDEX: return select_index(selector, node);
    case WGSL_MEMBER: return select_member(selector, node);
    case WGSL_SWIZZLE: return select_swizzle(selector, node);
    default: return values[node->a]; // & and *
    }
}

// What pipeline creation does with a node. Gives its value if that is known by then, or else 0.
static NEVER_INLINE Value select_early(Selector *selector, const WgslNode *node) {
    if (node->kind == WGSL_GLOBAL || node->kind == WGSL_CALL)
        selector->dropped_uses |= selector->in_dead_code;
    if (node->time == WGSL_OVERRIDE_TIME) {
        if (node->kind == WGSL_GLOBAL) return selector->declarations[node->a];
        if (node->kind == WGSL_LOGICAL)
            return value_is_constant(selector->values[node->a]) ? selector->values[node->b] : 0;
        Value value = select_evaluate(selector, node);
        if (value) return value;
    }
    if (node->kind == WGSL_BINARY || node->kind == WGSL_BUILTIN || node->kind == WGSL_INDEX)
        select_check_operands(selector, node);
    return 0;
}

static Value select_value(Selector *selector, const WgslNode *node) {
    if (selector->shader->overrides.count || selector->in_dead_code) {
        Value early = select_early(selector, node);
        if (early || selector->in_dead_code) return early;
    }
    Value value = select_emit(selector, node);
    if (node->flags & WGSL_IS_UPDATED) selector->updated = select_load(selector, node, value);
    return node->flags & WGSL_IS_LOADED ? select_load(selector, node, value) : value;
}

uint32_t select_expressions(Selector *selector, uint32_t index) {
    const WgslNode *nodes = selector->module->nodes;
    Value *values = selector->values;
    for (uint32_t end = selector->end_node; index < end; index++) {
        const WgslNode *node = &nodes[index];
        if (node->kind == WGSL_INERT) continue;
        if (node->kind >= WGSL_LET) break;
        if (node->kind == WGSL_SHORT_CIRCUIT)
            index = select_short_circuit(selector, index);
        else
            values[index] =
                node->time == WGSL_CONST_TIME ? node->constant : select_value(selector, node);
    }
    return index;
}

void select_assignment(Selector *selector, const WgslNode *node) {
    bool is_update = node->kind == WGSL_UPDATE;
    if (is_update && selector->shader->overrides.count) select_check_operands(selector, node);
    if (selector->in_dead_code) return;

    const WgslNode *target = select_node(selector, node->a);
    Value value = selector->values[node->b];
    if (is_update)
        value = select_binary(&selector->ir, node->op, target->type, selector->updated, value);
    select_store(selector, target, selector->values[node->a], value);
}
