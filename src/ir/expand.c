// The steps of an expansion, their way into a builder, and the expansions that only run on a GPU.
#include "ir/expand_doubles.h"
#include "ir/expand_step.h"

// ---- Steps -------------------------------------------------------------------------------------

Type step_type(const Expander *expander, Value value) {
    return expander->ir ? ir_type(expander->ir, value) : constant_type(expander->pool, value);
}

Value step_number(Expander *expander, Value like, double number) {
    Type type = step_type(expander, like);
    if (scalar_is_float(type_scalar(type))) return constant_float(expander->pool, type, number);
    return constant_integer(expander->pool, type, (int64_t)number);
}

Value step_as(Expander *expander, Op op, Type result, Value a) {
    return expander->step(expander, op, result, &a, 1);
}

Value step_unary(Expander *expander, Op op, Value a) {
    return step_as(expander, op, step_type(expander, a), a);
}

Value step_binary(Expander *expander, Op op, Value a, Value b) {
    uint32_t width =
        max_u32(type_width(step_type(expander, a)), type_width(step_type(expander, b)));
    a = step_splat(expander, width, a);
    b = step_splat(expander, width, b);
    return expander->step(expander, op, step_type(expander, a), (Value[]){a, b}, 2);
}

Value step_with_number(Expander *expander, Op op, Value a, double b) {
    if (op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT)
        return step_binary(expander, op, a, constant_u32(expander->pool, (uint32_t)b));
    return step_binary(expander, op, a, step_number(expander, a, b));
}

Value step_number_with(Expander *expander, Op op, double a, Value b) {
    return step_binary(expander, op, step_number(expander, b, a), b);
}

Value step_clamp(Expander *expander, Value a, double low, double high) {
    Value raised = step_with_number(expander, OP_MAX, a, low);
    return step_with_number(expander, OP_MIN, raised, high);
}

static Value step_change_type(Expander *expander, Op op, Type type, Value value) {
    return step_type(expander, value) == type ? value : step_as(expander, op, type, value);
}

Value step_convert(Expander *expander, Scalar scalar, Value value) {
    Type type = type_with_scalar(step_type(expander, value), scalar);
    return step_change_type(expander, OP_CONVERT, type, value);
}

Value step_bitcast(Expander *expander, Scalar scalar, Value value) {
    Type type = type_with_scalar(step_type(expander, value), scalar);
    return step_change_type(expander, OP_BITCAST, type, value);
}

Value step_splat(Expander *expander, uint32_t width, Value value) {
    Type type = type_vector(type_scalar(step_type(expander, value)), width);
    return step_change_type(expander, OP_SPLAT, type, value);
}

Value step_compare(Expander *expander, Op op, Value a, double b) {
    Type type = type_with_scalar(step_type(expander, a), SCALAR_BOOL);
    return expander->step(expander, op, type, (Value[]){a, step_number(expander, a, b)}, 2);
}

Value step_select(Expander *expander, Value condition, Value if_true, Value if_false) {
    return expander->step(expander, OP_SELECT, step_type(expander, if_true),
                          (Value[]){if_false, if_true, condition}, 3);
}

Value step_extract(Expander *expander, Value composite, uint32_t index) {
    Type whole = step_type(expander, composite);
    if (type_is_scalar(whole)) return composite;
    return expander->step(expander, OP_EXTRACT, type_part(expander->pool, whole, index),
                          (Value[]){composite, index}, 2);
}

Value step_construct(Expander *expander, Type type, const Value *parts) {
    if (type_is_scalar(type)) return parts[0];
    uint32_t count = type_info(expander->pool, type)->count;
    return expander->step(expander, OP_CONSTRUCT, type, parts, count);
}

Value step_reduce(Expander *expander, Op op, Value vector) {
    Value total = step_extract(expander, vector, 0);
    for (uint32_t i = 1; i < type_width(step_type(expander, vector)); i++)
        total = step_binary(expander, op, total, step_extract(expander, vector, i));
    return total;
}

Value step_dot(Expander *expander, Value a, Value b) {
    Type type = step_type(expander, a);
    if (type_is_scalar(type)) return step_binary(expander, OP_MULTIPLY, a, b);
    return expander->step(expander, OP_DOT, type_element(expander->pool, type), (Value[]){a, b}, 2);
}

// ---- Derivatives, textures, barriers and subgroups ---------------------------------------------

static Value expand_fwidth(Expander *expander, Op along_x, Op along_y, Value value) {
    Value x = step_unary(expander, OP_ABS, step_unary(expander, along_x, value));
    Value y = step_unary(expander, OP_ABS, step_unary(expander, along_y, value));
    return step_binary(expander, OP_ADD, x, y);
}

// Keeps the coordinates half a texel from each edge.
static Value expand_base_clamp_to_edge(Expander *expander, Type result, const Value *operands) {
    Value list[TEXTURE_OPERAND_COUNT] = {[TEXTURE_IMAGE] = operands[TEXTURE_IMAGE]};
    Value size =
        expander->step(expander, OP_TEXTURE_DIMENSIONS, TYPE_VEC2U, list, TEXTURE_OPERAND_COUNT);
    Value low =
        step_number_with(expander, OP_DIVIDE, 0.5, step_convert(expander, SCALAR_F32, size));
    Value high = step_number_with(expander, OP_SUBTRACT, 1, low);
    list[TEXTURE_SAMPLER] = operands[TEXTURE_SAMPLER];
    list[TEXTURE_COORDINATES] = expander->step(
        expander, OP_CLAMP, TYPE_VEC2F, (Value[]){operands[TEXTURE_COORDINATES], low, high}, 3);
    list[TEXTURE_LEVEL] = constant_zero(expander->pool, TYPE_F32);
    return expander->step(expander, OP_TEXTURE_SAMPLE_LEVEL, result, list, TEXTURE_OPERAND_COUNT);
}

static Value expand_uniform_load(Expander *expander, Type result, Value pointer) {
    bool is_atomic = type_element(expander->pool, step_type(expander, pointer)) != result;
    expander->step(expander, OP_WORKGROUP_BARRIER, TYPE_VOID, NULL, 0);
    Value value = step_as(expander, is_atomic ? OP_ATOMIC_LOAD : OP_LOAD, result, pointer);
    expander->step(expander, OP_WORKGROUP_BARRIER, TYPE_VOID, NULL, 0);
    return value;
}

static Value expand_inclusive_scan(Expander *expander, Op exclusive, Op join, Value value) {
    return step_binary(expander, join, step_unary(expander, exclusive, value), value);
}

Value expand_op(Expander *expander, Op op, Type result, const Value *operands) {
    Value a = operands[0];
    switch (op) {
    case OP_FWIDTH: return expand_fwidth(expander, OP_DPDX, OP_DPDY, a);
    case OP_FWIDTH_COARSE: return expand_fwidth(expander, OP_DPDX_COARSE, OP_DPDY_COARSE, a);
    case OP_FWIDTH_FINE: return expand_fwidth(expander, OP_DPDX_FINE, OP_DPDY_FINE, a);
    case OP_TEXTURE_SAMPLE_BASE_CLAMP_TO_EDGE:
        return expand_base_clamp_to_edge(expander, result, operands);
    case OP_WORKGROUP_UNIFORM_LOAD: return expand_uniform_load(expander, result, a);
    case OP_SUBGROUP_INCLUSIVE_ADD:
        return expand_inclusive_scan(expander, OP_SUBGROUP_EXCLUSIVE_ADD, OP_ADD, a);
    case OP_SUBGROUP_INCLUSIVE_MUL:
        return expand_inclusive_scan(expander, OP_SUBGROUP_EXCLUSIVE_MUL, OP_MULTIPLY, a);
    default: {
        Value value = expand_number_op(expander, op, result, operands);
        if (!value) value = expand_double_op(expander, op, result, operands);
        return value ? value : expand_bit_op(expander, op, result, operands);
    }
    }
}

// ---- Into a builder ----------------------------------------------------------------------------

typedef struct {
    Expander expander; // first, so that a step finds its way back
    TargetHasOp *has;
    const void *target;
} TargetExpander;

static Value expand_emit_step(Expander *expander, Op op, Type result, const Value *operands,
                              uint32_t count) {
    const TargetExpander *self = (TargetExpander *)expander;
    if (count > 0 && !self->has(self->target, op, step_type(expander, operands[0]))) {
        Value value = expand_op(expander, op, result, operands);
        if (value) return value;
    }
    Inst inst = {.op = op, .type = result};
    if (op_operands(op) == OPERANDS_LIST) return ir_emit_list(expander->ir, inst, operands, count);
    inst.a = count > 0 ? operands[0] : 0;
    inst.b = count > 1 ? operands[1] : 0;
    inst.c = count > 2 ? operands[2] : 0;
    return ir_emit(expander->ir, inst);
}

Value expand_inst(Builder *ir, TargetHasOp *has, const void *target, const Inst *inst,
                  const Value *list) {
    TargetExpander self = {{ir->pool, ir, expand_emit_step}, has, target};
    Value fields[3] = {inst->a, inst->b, inst->c};
    uint16_t outer_flags = ir->flags;
    ir->flags |= inst->flags & INST_PRECISE;
    // A remainder's steps stay within its dividend. Others, such as a scan's, may have to wrap.
    if (inst->op == OP_REMAINDER) ir->flags |= INST_UNGUARDED;
    Value value = expand_op(&self.expander, inst->op, inst->type,
                            op_operands(inst->op) == OPERANDS_LIST ? list : fields);
    ir->flags = outer_flags;
    return value;
}
