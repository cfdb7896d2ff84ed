// Statements to IR. The tree's markers become the IR's brackets, and dead code is left out.
#include "wgsl/selector.h"

// Passes over what follows a statement that never goes on. Gives the marker that ends it, or the
// end of the function.
static uint32_t select_dead_code(Selector *selector, uint32_t index) {
    const WgslNode *nodes = selector->module->nodes;
    uint32_t depth = 0;
    selector->in_dead_code = true;
    while ((index = select_expressions(selector, index)) < selector->end_node) {
        const WgslNode *node = &nodes[index];
        if (node->kind == WGSL_UPDATE) select_assignment(selector, node);
        if (node->kind == WGSL_IF || node->kind == WGSL_SWITCH || node->kind == WGSL_LOOP)
            depth++;
        else if (node->kind > WGSL_IF && depth == 0)
            break;
        else if (node->kind >= WGSL_END_IF)
            depth--;
        index++;
    }
    selector->in_dead_code = false;
    return index;
}

// Keeps the span of a call, which messages point at.
static void select_name(Selector *selector, Value value, const WgslLocal *local) {
    if (!value_is_inst(value)) return;
    Text name = wgsl_text(selector->module, local->span);
    Inst *inst = ir_inst(&selector->ir, value);
    if (!inst->origin) {
        inst->origin = shader_add_origin(selector->shader, name, local->span);
        return;
    }
    Origin *origin = &selector->shader->origins.items[inst->origin];
    if (origin->name.length == 0) origin->name = name;
}

static void select_local(Selector *selector, const WgslNode *node) {
    Builder *ir = &selector->ir;
    const WgslLocal *local = &selector->module->locals.items[node->a];
    Value value = node->b ? selector->values[node->b] : constant_zero(ir->pool, local->type);
    if (node->kind == WGSL_VAR)
        value = ir_var(ir, local->type, value);
    else if (ir->shader->keeps_runtime_values)
        value = ir_unary(ir, OP_LET, value);
    select_name(selector, value, local);
    selector->locals[node->a] = value;
}

// Written WGSL keeps `_ = e`, since it may be what puts a resource in the layout.
static void select_evaluation(Selector *selector, const WgslNode *node) {
    const WgslNode *operand = &selector->module->nodes[node->a];
    if (!selector->shader->keeps_runtime_values || operand->time == WGSL_CONST_TIME) return;
    if (operand->kind == WGSL_CALL) return;
    if (operand->kind == WGSL_BUILTIN && op_has(operand->op, WRITES_MEMORY)) return;
    ir_unary(&selector->ir, OP_LET, selector->values[node->a]);
}

static void select_case(Selector *selector, const WgslNode *node) {
    uint32_t count;
    const uint32_t *nodes = wgsl_case_values(selector->module, node, &count);
    ARRAY_RESERVE(selector->context, selector->list, count);
    for (uint32_t i = 0; i < count; i++)
        selector->list.items[i] = selector->module->nodes[nodes[i]].constant;
    ir_case(&selector->ir, selector->list.items, count, node->flags & WGSL_IS_DEFAULT);
}

static void select_while(Builder *ir, Value condition) {
    Value loop = ARRAY_LAST(ir->regions).opener;
    ir_if(ir, ir_unary(ir, OP_NOT, condition));
    ir_break(ir, loop);
    ir_end(ir);
}

// Each ELSE_IF has opened one more region within the statement's own.
static void select_end(Builder *ir, Value opener) {
    while (ARRAY_LAST(ir->regions).opener != opener)
        ir_end(ir);
    ir_end(ir);
}

// A CONTINUING part that cannot be reached may name what dead code declares.
static bool select_reaches_continuing(const Selector *selector, const WgslNode *continuing) {
    const WgslNode *nodes = selector->module->nodes;
    const WgslNode *loop = &nodes[nodes[continuing->b].a];
    return loop->behaviors & (WGSL_MAY_GO_ON | WGSL_MAY_CONTINUE);
}

// Gives whether the code after it can be reached.
static bool select_marker(Selector *selector, uint32_t index) {
    Builder *ir = &selector->ir;
    const WgslNode *node = &selector->module->nodes[index];
    Value *values = selector->values;
    switch (node->kind) {
    case WGSL_LET:
    case WGSL_VAR: select_local(selector, node); return true;
    case WGSL_ASSIGN:
    case WGSL_UPDATE: select_assignment(selector, node); return true;
    case WGSL_EVALUATE: select_evaluation(selector, node); return true;
    case WGSL_DISCARD:
        ir_append(ir, (Inst){.op = OP_DISCARD,
                             .origin = shader_add_origin(ir->shader, (Text){0}, node->span)});
        return true;
    case WGSL_RETURN: ir_return(ir, values[node->a]); return false;
    case WGSL_BREAK: ir_break(ir, values[node->a]); return false;
    case WGSL_CONTINUE: ir_continue(ir, values[node->a]); return false;
    case WGSL_WHILE: select_while(ir, values[node->a]); return true;
    case WGSL_BREAK_IF: ir_break_if(ir, values[node->a]); return true;
    case WGSL_IF:
    case WGSL_ELSE_IF: values[index] = ir_if(ir, values[node->a]); return true;
    case WGSL_ELSE: ir_else(ir); return true;
    case WGSL_SWITCH: values[index] = ir_switch(ir, values[node->a]); return true;
    case WGSL_CASE: select_case(selector, node); return true;
    case WGSL_LOOP: values[index] = ir_loop(ir); return true;
    case WGSL_CONTINUING: ir_continuing(ir); return select_reaches_continuing(selector, node);
    default: select_end(ir, values[node->a]); return node->behaviors & WGSL_MAY_GO_ON;
    }
}

void select_nodes(Selector *selector, uint32_t index, uint32_t end) {
    selector->end_node = end;
    while ((index = select_expressions(selector, index)) < end)
        if (!select_marker(selector, index++) && index < end)
            index = select_dead_code(selector, index);
}
