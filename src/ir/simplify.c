// Folding of constants, of parts taken from what was just put together, and of integer identities.
#include "ir/simplify.h"

#include "ir/fold.h"

static Value simplify_extract(Builder *ir, Inst *inst) {
    if (value_is_constant(inst->a)) return constant_part(ir->pool, inst->a, inst->b);
    if (!value_is_inst(inst->a)) return 0;
    const Inst *whole = ir_inst(ir, inst->a);
    if (whole->op == OP_SPLAT) return whole->a;
    if (whole->op == OP_CONSTRUCT && whole->c == type_info(ir->pool, whole->type)->count)
        return inst_list(ir->function, whole)[inst->b];
    if (whole->op == OP_SWIZZLE) {
        inst->a = whole->a;
        inst->b = swizzle_component(whole->b, inst->b);
    }
    return 0;
}

static Value simplify_index(Builder *ir, Inst *inst) {
    if (!value_is_constant(inst->b)) return 0;
    const TypeInfo *whole = type_info(ir->pool, ir_type(ir, inst->a));
    uint64_t index = constant_bits(ir->pool, inst->b);
    if (index >= whole->count || whole->holds & (HOLDS_HANDLE | HOLDS_POINTER)) return 0;
    inst->op = OP_EXTRACT;
    inst->b = (uint32_t)index;
    return simplify_extract(ir, inst);
}

static Value simplify_swizzle(Builder *ir, const Inst *inst) {
    uint32_t width = type_width(inst->type);
    uint32_t differences = (inst->b ^ SWIZZLE_IN_ORDER) & ((1u << 2 * width) - 1);
    if (differences == 0 && ir_type(ir, inst->a) == inst->type) return inst->a;
    if (!value_is_constant(inst->a)) return 0;
    return fold_exact(ir->pool, OP_SWIZZLE, inst->type, (Value[]){inst->a, inst->b}, 2);
}

// An integer 1, or true.
static bool is_integer_one(const Builder *ir, Value value) {
    return value_is_constant(value) && type_is_scalar(constant_type(ir->pool, value)) &&
           constant_bits(ir->pool, value) == 1;
}

static Value simplify_integer(const Builder *ir, const Inst *inst) {
    switch (inst->op) {
    case OP_ADD:
    case OP_OR:
    case OP_XOR:
        if (constant_is_zero(ir->pool, inst->a)) return inst->b;
        return constant_is_zero(ir->pool, inst->b) ? inst->a : 0;
    case OP_SUBTRACT:
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT: return constant_is_zero(ir->pool, inst->b) ? inst->a : 0;
    case OP_AND:
        if (constant_is_zero(ir->pool, inst->a)) return inst->a;
        return constant_is_zero(ir->pool, inst->b) ? inst->b : 0;
    case OP_MULTIPLY:
    case OP_DIVIDE: return is_integer_one(ir, inst->b) ? inst->a : 0;
    default: return 0;
    }
}

static Value simplify_select(const Builder *ir, const Inst *inst) {
    if (inst->a == inst->b || constant_is_zero(ir->pool, inst->c)) return inst->a;
    return is_integer_one(ir, inst->c) ? inst->b : 0;
}

Value simplify_inst(Builder *ir, Inst *inst) {
    switch (inst->op) {
    case OP_EXTRACT: return simplify_extract(ir, inst);
    case OP_INDEX: return simplify_index(ir, inst);
    case OP_SWIZZLE: return simplify_swizzle(ir, inst);
    case OP_SPLAT:
        return value_is_constant(inst->a) ? constant_splat(ir->pool, inst->type, inst->a) : 0;
    default: break;
    }
    if (!op_has(inst->op, IS_CONST)) return 0;

    const Value operands[3] = {inst->a, inst->b, inst->c};
    uint32_t count = op_operands(inst->op), constants = 0;
    for (uint32_t i = 0; i < count; i++)
        constants += value_is_constant(operands[i]);
    Value folded =
        constants == count ? fold_exact(ir->pool, inst->op, inst->type, operands, count) : 0;
    if (folded) return folded;
    if (inst->op == OP_SELECT) return simplify_select(ir, inst);
    return constants && !scalar_is_float(type_scalar(inst->type)) ? simplify_integer(ir, inst) : 0;
}

Value simplify_list(Builder *ir, const Inst *inst, const Value *list, uint32_t count) {
    if (inst->op != OP_CONSTRUCT && !op_has(inst->op, IS_CONST)) return 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!value_is_constant(list[i])) return 0;
    }

    return fold_exact(ir->pool, inst->op, inst->type, list, count);
}
