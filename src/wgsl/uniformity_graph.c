// Builds the uniformity graph of one function, in one walk over its nodes.
#include "wgsl/uniformity_graph.h"

// Where paths of control meet. It holds only the variables that differ between the paths.
typedef struct {
    bool is_reached;
    uint32_t position;             // in `changes`, when the latest path arrived
    ARRAY(VariableChange) earlier; // what the variables were on the paths before that one
} UniformityMeeting;

// An open if, switch, loop, && or ||. The function's body is the outermost.
struct UniformityStatement {
    uint32_t opener, marker;  // its first and latest markers
    Vertex outside;           // the control flow before it
    Vertex inside;            // at the start of each case or iteration
    Vertex diverged;          // at the ends of the branches that decide what follows it
    uint32_t branch_position; // in `changes`, where a branch starts
    uint32_t carried_count;   // a loop's first changes, from there, give its variables a vertex
    UniformityMeeting exit, continuing;
};

// ---- Vertices ----------------------------------------------------------------------------------

static Vertex vertex_add(Uniformity *analysis, Vertex first, Vertex second, uint32_t node) {
    ARRAY_PUSH(analysis->context, analysis->vertices,
               (VertexInfo){.edges = {first, second}, .node = node});
    return analysis->vertices.count - 1;
}

static Vertex vertex_join(Uniformity *analysis, Vertex first, Vertex second) {
    if (first == second || !second) return first;
    if (!first) return second;
    const Vertex *edges = analysis->vertices.items[first].edges;
    if (edges[0] == second || edges[1] == second) return first;
    return vertex_add(analysis, first, second, 0);
}

static Vertex vertex_source(Uniformity *analysis, uint32_t node) {
    return vertex_add(analysis, VERTEX_NON_UNIFORM, 0, node);
}

static Vertex vertex_branch(Uniformity *analysis, uint32_t condition) {
    return vertex_add(analysis, analysis->values[condition], 0, condition);
}

// ---- Variables ---------------------------------------------------------------------------------

static void variable_set(Uniformity *analysis, uint32_t local, Vertex contents) {
    ARRAY_PUSH(analysis->context, analysis->changes,
               (VariableChange){local, analysis->locals[local]});
    analysis->locals[local] = contents;
}

// In a scan of the changes, whether this one is its variable's first, and the variable is older.
static bool variable_is_first_change(Uniformity *analysis, VariableChange change) {
    if (analysis->stamps[change.local] == analysis->stamp) return false;
    analysis->stamps[change.local] = analysis->stamp;
    return change.old != 0;
}

// Gives the variables what they held at `position`.
static void variables_rewind(Uniformity *analysis, uint32_t position) {
    analysis->stamp++;
    for (uint32_t end = analysis->changes.count; position < end; position++) {
        VariableChange change = analysis->changes.items[position];
        if (variable_is_first_change(analysis, change) &&
            analysis->locals[change.local] != change.old)
            variable_set(analysis, change.local, change.old);
    }
}

static void meeting_arrive(Uniformity *analysis, UniformityMeeting *meeting) {
    analysis->stamp++;
    for (uint32_t i = meeting->position; meeting->is_reached && i < analysis->changes.count; i++) {
        VariableChange change = analysis->changes.items[i];
        if (variable_is_first_change(analysis, change))
            ARRAY_PUSH(analysis->context, meeting->earlier, change);
    }
    meeting->is_reached = true;
    meeting->position = analysis->changes.count;
}

// Goes on with what any of the paths brought.
static void meeting_leave(Uniformity *analysis, const UniformityMeeting *meeting) {
    if (!meeting->is_reached) return;
    variables_rewind(analysis, meeting->position);
    for (uint32_t i = 0; i < meeting->earlier.count; i++) {
        VariableChange change = meeting->earlier.items[i];
        Vertex joined = vertex_join(analysis, analysis->locals[change.local], change.old);
        if (joined != analysis->locals[change.local]) variable_set(analysis, change.local, joined);
    }
}

// Through the reference or pointer `target`, into the function's own memory.
static void variable_store(Uniformity *analysis, uint32_t target, Vertex value) {
    WgslRoot root = wgsl_root(&analysis->roots, target);
    value = vertex_join(analysis, value, analysis->values[target]);
    if (root.is_partial) value = vertex_join(analysis, value, analysis->locals[root.index]);
    variable_set(analysis, root.index, value);
}

// ---- Expressions -------------------------------------------------------------------------------

WgslSeverity uniformity_severity(const Uniformity *analysis, const WgslNode *builtin) {
    if (op_has(builtin->op, IS_BARRIER) && analysis->checked & WGSL_USES_BARRIER) return WGSL_ERROR;
    if (op_has(builtin->op, IS_DERIVATIVE) && analysis->checked & WGSL_USES_DERIVATIVE)
        return wgsl_severity(builtin, WGSL_DERIVATIVE_UNIFORMITY);
    if (op_has(builtin->op, IS_SUBGROUP) && analysis->checked & WGSL_USES_SUBGROUP)
        return wgsl_severity(builtin, WGSL_SUBGROUP_UNIFORMITY);
    return WGSL_OFF;
}

Vertex uniformity_uniform_operand(Op op) {
    switch (op) {
    case OP_WORKGROUP_UNIFORM_LOAD: return vertex_of_parameter(0);
    case OP_SUBGROUP_SHUFFLE_UP:
    case OP_SUBGROUP_SHUFFLE_DOWN:
    case OP_SUBGROUP_SHUFFLE_XOR: return vertex_of_parameter(1);
    default: return 0;
    }
}

static bool uniformity_builtin_varies(const Uniformity *analysis, const WgslNode *builtin) {
    const WgslModule *module = analysis->module;
    switch (builtin->op) {
    case OP_TEXTURE_LOAD: {
        Type type = module->nodes[wgsl_operands(module, builtin)[0]].type;
        TextureInfo texture = type_info(&module->pool, type)->texture;
        return texture.texture_class == TEXTURE_STORAGE && texture.access == ACCESS_READ_WRITE;
    }
    case OP_SUBGROUP_ADD:
    case OP_SUBGROUP_ALL:
    case OP_SUBGROUP_AND:
    case OP_SUBGROUP_ANY:
    case OP_SUBGROUP_BALLOT:
    case OP_SUBGROUP_BROADCAST:
    case OP_SUBGROUP_BROADCAST_FIRST:
    case OP_SUBGROUP_MAX:
    case OP_SUBGROUP_MIN:
    case OP_SUBGROUP_MUL:
    case OP_SUBGROUP_OR:
    case OP_SUBGROUP_XOR: return !analysis->is_subgroup_scope;
    default: return op_has(builtin->op, IS_ATOMIC | IS_DERIVATIVE | IS_SUBGROUP);
    }
}

// Sets `analysis->passed` to what a call passes for each input of its callee.
static void uniformity_pass_arguments(Uniformity *analysis, const WgslNode *call) {
    const WgslModule *module = analysis->module;
    ARRAY_RESERVE(analysis->context, analysis->passed, vertex_of_parameter(call->b));
    Vertex *passed = analysis->passed.items;
    passed[VERTEX_CALL_SITE] = analysis->control;
    for (uint32_t i = 0; i < call->b; i++) {
        uint32_t argument = wgsl_operands(module, call)[i];
        Vertex contents = 0;
        if (uniformity_is_function_pointer(module, module->nodes[argument].type))
            contents = vertex_join(analysis, analysis->values[argument],
                                   analysis->locals[wgsl_root(&analysis->roots, argument).index]);
        passed[vertex_of_parameter(i)] = analysis->values[argument];
        passed[vertex_of_contents(i)] = contents;
    }
}

static void uniformity_require(Uniformity *analysis, uint32_t call, Vertex input,
                               WgslSeverity severity) {
    ARRAY_PUSH(analysis->context, analysis->needs,
               (UniformityNeed){call, input, analysis->passed.items[input], severity});
}

static Vertex uniformity_of_operands(Uniformity *analysis, const WgslNode *node) {
    Vertex value = node->b ? 0 : analysis->control;
    for (uint32_t i = 0; i < node->b; i++)
        value = vertex_join(analysis, value,
                            analysis->values[wgsl_operands(analysis->module, node)[i]]);
    return value;
}

static Vertex uniformity_of_builtin(Uniformity *analysis, uint32_t index) {
    const WgslNode *node = &analysis->module->nodes[index];
    if (op_has(node->op, IS_CONST)) return uniformity_of_operands(analysis, node);
    WgslSeverity severity = uniformity_severity(analysis, node);
    if (severity != WGSL_OFF) {
        uniformity_pass_arguments(analysis, node);
        uniformity_require(analysis, index, VERTEX_CALL_SITE, severity);
        Vertex operand = uniformity_uniform_operand(node->op);
        if (operand) uniformity_require(analysis, index, operand, severity);
    }
    return uniformity_builtin_varies(analysis, node) ? vertex_source(analysis, index)
                                                     : uniformity_of_operands(analysis, node);
}

static Vertex uniformity_apply(Uniformity *analysis, const WgslNode *call,
                               const UniformityEffect *effect) {
    if (effect->source) {
        Vertex within = vertex_source(analysis, effect->source);
        Vertex given = vertex_add(analysis, within, 0, (uint32_t)(call - analysis->module->nodes));
        analysis->vertices.items[given].is_effect = true;
        return given;
    }
    Vertex value = analysis->control;
    for (uint32_t i = 0; i < effect->inputs.count; i++)
        value = vertex_join(analysis, analysis->passed.items[effect->inputs.items[i]], value);
    return value;
}

static Vertex uniformity_of_call(Uniformity *analysis, uint32_t index) {
    const WgslModule *module = analysis->module;
    const WgslNode *call = &module->nodes[index];
    const UniformitySummary *callee = &analysis->summaries[call->callee];
    uniformity_pass_arguments(analysis, call);
    for (Vertex input = VERTEX_CALL_SITE; input < vertex_of_parameter(call->b); input++)
        if (callee->needs[input].call)
            uniformity_require(analysis, index, input, callee->needs[input].severity);
    for (uint32_t i = 0; i < call->b; i++)
        if (analysis->passed.items[vertex_of_contents(i)])
            variable_store(analysis, wgsl_operands(module, call)[i],
                           uniformity_apply(analysis, call, &callee->contents[i]));
    return uniformity_apply(analysis, call, &callee->result);
}

static bool uniformity_is_uniform_input(const Uniformity *analysis, Io io) {
    switch (io.builtin) {
    case BUILTIN_WORKGROUP_ID:
    case BUILTIN_NUM_WORKGROUPS:
    case BUILTIN_NUM_SUBGROUPS: return true;
    case BUILTIN_SUBGROUP_SIZE: return analysis->function->entry_point->stage == UMBER_COMPUTE;
    case BUILTIN_SUBGROUP_ID: return analysis->is_subgroup_scope;
    default: return false;
    }
}

static Vertex uniformity_of_local(Uniformity *analysis, uint32_t index) {
    const WgslModule *module = analysis->module;
    const WgslNode *node = &module->nodes[index];
    if (node->flags & WGSL_IS_REFERENCE) return analysis->control;
    uint32_t parameter = node->a - analysis->function->first_local;
    if (parameter >= analysis->function->parameter_count)
        return vertex_join(analysis, analysis->locals[node->a], analysis->control);
    if (!analysis->function->entry_point)
        return vertex_join(analysis, vertex_of_parameter(parameter), analysis->control);
    return analysis->locals[node->a] == VERTEX_NON_UNIFORM ? vertex_source(analysis, index)
                                                           : analysis->control;
}

// Of what is read through the reference `index`, whose address is `address`.
static Vertex uniformity_of_load(Uniformity *analysis, uint32_t index, Vertex address) {
    const WgslNode *node = &analysis->module->nodes[index];
    if (node->space == SPACE_FUNCTION)
        return vertex_join(analysis, analysis->locals[wgsl_root(&analysis->roots, index).index],
                           address);
    bool is_constant = node->access == ACCESS_READ || node->space == SPACE_HANDLE;
    return is_constant ? address : vertex_source(analysis, index);
}

// Every value depends on the control flow that computes it.
static Vertex uniformity_of_expression(Uniformity *analysis, uint32_t index) {
    const WgslNode *node = &analysis->module->nodes[index];
    const Vertex *values = analysis->values;
    if (node->time != WGSL_RUN_TIME) return analysis->control;
    switch (node->kind) {
    case WGSL_LOCAL: return uniformity_of_local(analysis, index);
    case WGSL_BINARY:
    case WGSL_INDEX: return vertex_join(analysis, values[node->a], values[node->b]);
    case WGSL_CONSTRUCT: return uniformity_of_operands(analysis, node);
    case WGSL_BUILTIN: return uniformity_of_builtin(analysis, index);
    case WGSL_CALL: return uniformity_of_call(analysis, index);
    case WGSL_UNARY:
    case WGSL_CONVERT:
    case WGSL_MEMBER:
    case WGSL_SWIZZLE:
    case WGSL_ADDRESS_OF:
    case WGSL_DEREFERENCE: return values[node->a];
    default: return analysis->control;
    }
}

// ---- Statements --------------------------------------------------------------------------------

static UniformityStatement *uniformity_open(Uniformity *analysis, uint32_t index) {
    analysis->values[index] = analysis->statements.count; // for the jumps that name it
    ARRAY_PUSH(analysis->context, analysis->statements,
               (UniformityStatement){.opener = index,
                                     .marker = index,
                                     .outside = analysis->control,
                                     .branch_position = analysis->changes.count});
    return &ARRAY_LAST(analysis->statements);
}

// The control flow is as before a statement that can only go on.
static void uniformity_close(Uniformity *analysis, bool reconverges) {
    UniformityStatement statement = ARRAY_POP(analysis->statements);
    meeting_leave(analysis, &statement.exit);
    analysis->control = reconverges ? statement.outside : statement.diverged;
}

// At the end of the body that follows the statement's latest marker.
static void uniformity_end_branch(Uniformity *analysis, UniformityStatement *statement,
                                  bool diverges) {
    if (analysis->module->nodes[statement->marker].behaviors & WGSL_MAY_GO_ON)
        meeting_arrive(analysis, &statement->exit);
    if (diverges)
        statement->diverged = vertex_join(analysis, analysis->control, statement->diverged);
    variables_rewind(analysis, statement->branch_position);
    statement->branch_position = analysis->changes.count;
    analysis->control = statement->inside;
}

// An `else if` is an `if` within an `else`, so a branch that can only go on never shows in what
// follows: a later branch depends on its condition, or else the rest of the chain reconverges.
static void uniformity_if_marker(Uniformity *analysis, uint32_t index) {
    const WgslNode *nodes = analysis->module->nodes;
    const WgslNode *node = &nodes[index];
    UniformityStatement *statement = node->kind == WGSL_IF ? uniformity_open(analysis, index)
                                                           : &ARRAY_LAST(analysis->statements);
    const WgslNode *branch = &nodes[statement->marker];
    if (node->kind == WGSL_IF || node->kind == WGSL_ELSE_IF) {
        analysis->control = statement->inside = vertex_branch(analysis, node->a);
        statement->branch_position = analysis->changes.count;
    } else {
        uniformity_end_branch(analysis, statement, branch->behaviors != WGSL_MAY_GO_ON);
    }
    statement->marker = index;
    if (node->kind != WGSL_END_IF) return;
    if (branch->kind != WGSL_ELSE) meeting_arrive(analysis, &statement->exit);
    uniformity_close(analysis, node->behaviors == WGSL_MAY_GO_ON);
}

static void uniformity_switch_marker(Uniformity *analysis, uint32_t index) {
    const WgslNode *node = &analysis->module->nodes[index];
    if (node->kind == WGSL_SWITCH) {
        Vertex inside = vertex_branch(analysis, node->a);
        uniformity_open(analysis, index)->inside = inside;
        analysis->control = inside;
        return;
    }
    UniformityStatement *statement = &ARRAY_LAST(analysis->statements);
    if (statement->marker != statement->opener) uniformity_end_branch(analysis, statement, true);
    statement->marker = index;
    if (node->kind == WGSL_END_SWITCH)
        uniformity_close(analysis, node->behaviors == WGSL_MAY_GO_ON);
}

// Gives a variable that the loop writes a vertex, whose second edge waits for the iteration's end.
static void uniformity_carry(Uniformity *analysis, uint32_t target) {
    WgslRoot root = wgsl_root(&analysis->roots, target);
    VariableChange change = {root.index, root.is_global ? 0 : analysis->locals[root.index]};
    if (change.old && variable_is_first_change(analysis, change))
        variable_set(analysis, root.index, vertex_add(analysis, change.old, 0, 0));
}

static void uniformity_begin_loop(Uniformity *analysis, uint32_t index) {
    const WgslModule *module = analysis->module;
    UniformityStatement *loop = uniformity_open(analysis, index);
    analysis->control = loop->inside = vertex_add(analysis, analysis->control, 0, 0);

    uint32_t end = module->nodes[index].b;
    if (module->nodes[end].kind == WGSL_CONTINUING) end = module->nodes[end].b;
    analysis->stamp++;
    for (const WgslNode *node = &module->nodes[index]; node < &module->nodes[end]; node++) {
        if (node->kind == WGSL_ASSIGN || node->kind == WGSL_UPDATE)
            uniformity_carry(analysis, node->a);
        for (uint32_t i = 0; node->kind == WGSL_CALL && i < node->b; i++) {
            uint32_t argument = wgsl_operands(module, node)[i];
            if (uniformity_is_function_pointer(module, module->nodes[argument].type))
                uniformity_carry(analysis, argument);
        }
    }
    loop->carried_count = analysis->changes.count - loop->branch_position;
}

// Gives whether an iteration can go on from the end of the body.
static bool uniformity_end_loop_body(Uniformity *analysis, UniformityStatement *loop) {
    if (analysis->module->nodes[loop->opener].behaviors & WGSL_MAY_GO_ON)
        meeting_arrive(analysis, &loop->continuing);
    meeting_leave(analysis, &loop->continuing);
    return loop->continuing.is_reached;
}

static void uniformity_end_loop(Uniformity *analysis, const WgslNode *end) {
    UniformityStatement *loop = &ARRAY_LAST(analysis->statements);
    if (loop->marker == loop->opener) uniformity_end_loop_body(analysis, loop);
    if (loop->continuing.is_reached) {
        VertexInfo *first = &analysis->vertices.items[loop->inside];
        first->edges[1] = analysis->control;
        for (uint32_t i = 0; i < loop->carried_count; i++) { // their vertices follow the loop's own
            uint32_t local = analysis->changes.items[loop->branch_position + i].local;
            first[1 + i].edges[1] = analysis->locals[local];
        }
    }
    loop->diverged = analysis->control;
    uniformity_close(analysis, !(end->behaviors & WGSL_MAY_RETURN));
}

static void uniformity_short_circuit(Uniformity *analysis, uint32_t index) {
    meeting_arrive(analysis, &uniformity_open(analysis, index)->exit);
    analysis->control = vertex_branch(analysis, analysis->module->nodes[index].a);
}

static void uniformity_assign(Uniformity *analysis, const WgslNode *node) {
    if (analysis->module->nodes[node->a].space != SPACE_FUNCTION) return;
    Vertex value = analysis->values[node->b];
    if (node->kind == WGSL_UPDATE) value = vertex_join(analysis, value, analysis->updated);
    variable_store(analysis, node->a, value);
}

// Gives whether the next node can be reached.
static bool uniformity_visit(Uniformity *analysis, uint32_t index) {
    const WgslNode *node = &analysis->module->nodes[index];
    UniformityStatement *statements = analysis->statements.items;
    UniformityStatement *innermost = &ARRAY_LAST(analysis->statements);
    Vertex *values = analysis->values;
    switch (node->kind) {
    case WGSL_SHORT_CIRCUIT: uniformity_short_circuit(analysis, index); return true;
    case WGSL_LOGICAL:
        values[index] = values[node->b];
        meeting_arrive(analysis, &innermost->exit);
        uniformity_close(analysis, true);
        return true;
    case WGSL_LET: analysis->locals[node->a] = values[node->b]; return true;
    case WGSL_VAR:
        variable_set(analysis, node->a, node->b ? values[node->b] : analysis->control);
        return true;
    case WGSL_ASSIGN:
    case WGSL_UPDATE: uniformity_assign(analysis, node); return true;
    case WGSL_INERT:
    case WGSL_EVALUATE:
    case WGSL_DISCARD: return true;
    case WGSL_RETURN:
        analysis->result = vertex_join(analysis, values[node->a], analysis->result);
        meeting_arrive(analysis, &statements[0].exit);
        return false;
    case WGSL_BREAK: meeting_arrive(analysis, &statements[values[node->a]].exit); return false;
    case WGSL_CONTINUE:
        meeting_arrive(analysis, &statements[values[node->a]].continuing);
        return false;
    case WGSL_WHILE:
    case WGSL_BREAK_IF:
        meeting_arrive(analysis, &innermost->exit);
        analysis->control = vertex_branch(analysis, node->a);
        return true;
    case WGSL_IF:
    case WGSL_ELSE:
    case WGSL_ELSE_IF: uniformity_if_marker(analysis, index); return true;
    case WGSL_SWITCH:
    case WGSL_CASE: uniformity_switch_marker(analysis, index); return true;
    case WGSL_LOOP: uniformity_begin_loop(analysis, index); return true;
    case WGSL_CONTINUING:
        innermost->marker = index;
        return uniformity_end_loop_body(analysis, innermost);
    case WGSL_END_IF: uniformity_if_marker(analysis, index); break;
    case WGSL_END_SWITCH: uniformity_switch_marker(analysis, index); break;
    case WGSL_END_LOOP: uniformity_end_loop(analysis, node); break;
    default:
        values[index] = uniformity_of_expression(analysis, index);
        if (node->flags & WGSL_IS_UPDATED)
            analysis->updated = uniformity_of_load(analysis, index, values[index]);
        else if (node->flags & WGSL_IS_LOADED)
            values[index] = uniformity_of_load(analysis, index, values[index]);
        return true;
    }
    return node->behaviors & WGSL_MAY_GO_ON;
}

static bool uniformity_is_uniform_parameter(const Uniformity *analysis, uint32_t parameter,
                                            Type type) {
    const TypeInfo *info = type_info(&analysis->module->pool, type);
    if (!info->members)
        return uniformity_is_uniform_input(
            analysis, analysis->function->entry_point->parameter_io[parameter]);
    for (uint32_t i = 0; i < info->count; i++)
        if (!uniformity_is_uniform_input(analysis, info->members[i].io)) return false;
    return true;
}

static void uniformity_begin_function(Uniformity *analysis, const WgslDeclaration *function) {
    analysis->function = function;
    analysis->vertices.count = analysis->needs.count = analysis->changes.count = 0;
    analysis->result = 0;
    analysis->control = VERTEX_CALL_SITE;
    while (analysis->vertices.count < vertex_of_parameter(function->parameter_count))
        vertex_add(analysis, 0, 0, 0);

    Vertex *locals = analysis->locals + function->first_local;
    memset(locals, 0, function->local_count * sizeof *locals);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        Type type = analysis->module->locals.items[function->first_local + i].type;
        if (uniformity_is_function_pointer(analysis->module, type))
            locals[i] = vertex_of_contents(i);
        else if (function->entry_point && !uniformity_is_uniform_parameter(analysis, i, type))
            locals[i] = VERTEX_NON_UNIFORM;
    }
    uniformity_open(analysis, 0);
}

void uniformity_build_graph(Uniformity *analysis, const WgslDeclaration *function) {
    uniformity_begin_function(analysis, function);
    for (uint32_t index = function->body_node; index < function->end_node;) {
        if (uniformity_visit(analysis, index++)) continue;
        uint32_t marker = ARRAY_LAST(analysis->statements).marker;
        index = marker ? analysis->module->nodes[marker].b : function->end_node;
    }
    if (function->behaviors & WGSL_MAY_GO_ON)
        meeting_arrive(analysis, &analysis->statements.items[0].exit);
    uniformity_close(analysis, true);
}
