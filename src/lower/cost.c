// The size that each instruction is likely to have in DXIL, and its sum over the call graph.
#include "lower/cost.h"

// In bytes of bitcode. docs/call-sharing.md gives the error of the sums.
enum {
    BYTES_OPERATOR = 4,
    BYTES_INTRINSIC = 8,
    BYTES_EXPANSION = 20,
    BYTES_BRANCH = 4,
    BYTES_PHI = 3,
    BYTES_ACCESS = 12,
    BYTES_TEXTURE = 40,
    BYTES_CONTAINER = 1500,
    BYTES_GLOBAL = 90,
    MOST_SCALARS_MOVED = 64, // a loop moves more
};

static uint32_t cost_scalars(const Pool *pool, Type type) {
    return min_u32(type_info(pool, type)->scalar_count, MOST_SCALARS_MOVED);
}

static uint32_t cost_of_access(const Pool *pool, Type pointer, bool is_store) {
    const TypeInfo *info = type_info(pool, pointer);
    uint32_t scalars = cost_scalars(pool, info->element);
    switch (info->space) {
    case SPACE_FUNCTION:
    case SPACE_PRIVATE: return is_store ? BYTES_PHI * scalars : 0;
    case SPACE_WORKGROUP: return BYTES_ACCESS * scalars;
    case SPACE_STORAGE: return BYTES_ACCESS * (1 + scalars / 4) + BYTES_OPERATOR * scalars;
    default: return BYTES_OPERATOR * scalars; // rows of a uniform buffer are loaded once
    }
}

static uint32_t cost_of_arithmetic(const Pool *pool, const Inst *inst, Type operand) {
    uint32_t scalars = max_u32(cost_scalars(pool, inst->type), cost_scalars(pool, operand));
    switch (inst->op) {
    case OP_TRANSPOSE: return 0;
    case OP_BITCAST:
    case OP_CONVERT:
        if (scalar_is_integer(type_scalar(inst->type)) && scalar_is_integer(type_scalar(operand)))
            return 0;
        return BYTES_OPERATOR * scalars;
    case OP_SELECT:
    case OP_ALL:
    case OP_ANY: return BYTES_OPERATOR * scalars;
    case OP_DOT:
    case OP_LENGTH: return BYTES_INTRINSIC + BYTES_OPERATOR * scalars;
    case OP_MATRIX_TIMES_VECTOR:
    case OP_VECTOR_TIMES_MATRIX: return BYTES_INTRINSIC * 4 * type_width(inst->type);
    case OP_MATRIX_TIMES_MATRIX: return BYTES_INTRINSIC * type_columns(operand) * scalars;
    case OP_DETERMINANT: return BYTES_INTRINSIC * scalars;
    case OP_ATAN2:
    case OP_POW:
    case OP_SMOOTHSTEP:
    case OP_CLAMP:
    case OP_SIGN:
    case OP_COUNT_LEADING_ZEROS:
    case OP_COUNT_TRAILING_ZEROS:
    case OP_EXTRACT_BITS:
    case OP_INSERT_BITS: return BYTES_EXPANSION * scalars;
    default: return (op_has(inst->op, IS_OPERATOR) ? BYTES_OPERATOR : BYTES_INTRINSIC) * scalars;
    }
}

static uint32_t cost_of_inst(const Shader *shader, const Function *function, const Inst *inst) {
    const Pool *pool = &shader->pool;
    Operands operands = op_operands(inst->op);
    bool has_first = operands != OPERANDS_NONE && operands != OPERANDS_LIST;
    Type first = has_first ? value_type(shader, function, inst->a) : TYPE_VOID;
    switch (inst->op) {
    case OP_IF:
    case OP_LOOP:
    case OP_BREAK_IF:
    case OP_CASE: return BYTES_BRANCH;
    case OP_RETURN: // all but the last feed a phi
        return inst == &ARRAY_LAST(function->insts) ? 0 : BYTES_PHI * cost_scalars(pool, first);
    case OP_LOAD:
    case OP_STORE: return cost_of_access(pool, first, inst->op == OP_STORE);
    case OP_ELEMENT:
    case OP_INDEX: return value_is_constant(inst->b) ? 0 : BYTES_ACCESS;
    default:
        if (op_has(inst->op, IS_TEXTURE)) return BYTES_TEXTURE;
        return inst->op < OP_CONVERT ? 0 : cost_of_arithmetic(pool, inst, first);
    }
}

double cost_of_function(const Shader *shader, const Function *function) {
    uint64_t bytes = 0;
    uint32_t variable_scalars = 0;
    for (Value value = 1; value < function->insts.count; value++) {
        const Inst *inst = &function->insts.items[value];
        bytes += cost_of_inst(shader, function, inst);
        if (inst->op == OP_VAR)
            variable_scalars +=
                cost_scalars(&shader->pool, type_element(&shader->pool, inst->type));
        // Each case is one more input to the phis after its switch.
        if (inst->op == OP_CASE) bytes += min_u32(variable_scalars, MOST_SCALARS_MOVED);
    }
    return (double)bytes;
}

double cost_of_container(const Shader *shader) {
    return BYTES_CONTAINER + (double)BYTES_GLOBAL * shader->globals.count;
}

CallGraph call_graph_of(const Shader *shader) {
    Context *context = shader->context;
    CallGraph graph = {.functions = NEW(context, FunctionCost, shader->functions.count)};
    ARRAY_RESERVE(context, graph.calls, shader->functions.count);
    for (uint32_t i = shader->functions.count; i-- > 0;) {
        const Function *function = shader->functions.items[i];
        FunctionCost *cost = &graph.functions[i];
        cost->is_entry = shader->entry ? function == shader->entry : function->stage != 0;
        cost->copies += cost->is_entry;
        cost->first_call = graph.calls.count;
        if (cost->copies == 0) continue;
        const Inst *insts = function->insts.items;
        for (Value value = 1, end = function->insts.count; value < end; value++) {
            if (insts[value].op != OP_CALL) continue;
            FunctionCost *callee = &graph.functions[insts[value].a];
            callee->site_count++;
            callee->copies = cost_add(callee->copies, cost->copies);
            ARRAY_PUSH(context, graph.calls, (CallSite){value, insts[value].a});
        }
        cost->call_count = graph.calls.count - cost->first_call;
    }
    return graph;
}

double call_graph_weigh(const Shader *shader, CallGraph *graph) {
    double largest = 0;
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        FunctionCost *cost = &graph->functions[i];
        cost->inlined_bytes = cost->own_bytes =
            cost_of_function(shader, shader->functions.items[i]);
        for (uint32_t call = 0; call < cost->call_count; call++) {
            const FunctionCost *callee = &graph->functions[call_graph_calls(graph, i)[call].callee];
            cost->inlined_bytes = cost_add(cost->inlined_bytes, callee->inlined_bytes);
        }
        if (cost->is_entry && cost->inlined_bytes > largest) largest = cost->inlined_bytes;
    }
    return largest;
}
