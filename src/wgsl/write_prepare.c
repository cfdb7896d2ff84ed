// WGSL evaluates and checks whatever is constant in the text: `i / 0u` is an error where
// `let z = 0u; i / z` is not. Inlining, and SPIR-V, put constants where the author had none, so
// this pass passes each such operand through a LET.
#include "ir/build.h"
#include "wgsl/writer.h"

typedef struct {
    Pool *pool;
    const Shader *shader;
    const Function *function;
    bool *is_constant; // by instruction: it would be a constant expression
} ConstantWatch;

static bool watch_is_constant(const ConstantWatch *watch, Value value) {
    return value_is_inst(value) ? watch->is_constant[value] : value_is_constant(value);
}

typedef struct {
    double least, most;
} ConstantRange;

// The range of a constant expression's components; the widest, if that would take evaluating it.
static ConstantRange watch_range(const ConstantWatch *watch, Value value, bool *has_zero) {
    if (value_is_inst(value) && watch->function->insts.items[value].op == OP_SPLAT)
        value = watch->function->insts.items[value].a;
    *has_zero = value_is_inst(value);
    if (value_is_inst(value)) return (ConstantRange){-1e308, 1e308};
    Type type = constant_type(watch->pool, value);
    ConstantRange range = {1e308, -1e308};
    for (uint32_t i = 0; i < type_width(type); i++) {
        double number =
            scalar_to_double(type_scalar(type), constant_component_bits(watch->pool, value, i));
        if (number < range.least) range.least = number;
        if (number > range.most) range.most = number;
        *has_zero |= number == 0;
    }
    return range;
}

// Whether WGSL might refuse the constant `operand`, beside `other`, which comes just before it.
static bool watch_refuses(const ConstantWatch *watch, const Inst *inst, Value other,
                          Value operand) {
    if (!watch_is_constant(watch, operand)) return false;
    bool has_zero;
    ConstantRange range = watch_range(watch, operand, &has_zero);
    Type other_type = value_type(watch->shader, watch->function, other);
    switch (inst->op) {
    case OP_DIVIDE:
    case OP_REMAINDER: return has_zero && scalar_is_integer(type_scalar(inst->type));
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT: return range.most >= 32;
    case OP_LDEXP: return range.most > (type_scalar(inst->type) == SCALAR_F16 ? 16 : 128);
    case OP_ELEMENT:
    case OP_INDEX: {
        if (inst->op == OP_ELEMENT) other_type = type_element(watch->pool, other_type);
        uint32_t count = type_info(watch->pool, other_type)->count;
        return range.least < 0 || (count && range.most >= count);
    }
    case OP_CLAMP:
    case OP_SMOOTHSTEP:
    case OP_EXTRACT_BITS:
    case OP_INSERT_BITS: break;
    default: return range.least < 0 || range.most >= 128; // a lane
    }
    if (!watch_is_constant(watch, other)) return false;
    ConstantRange first = watch_range(watch, other, &has_zero);
    if (inst->op == OP_CLAMP) return first.most > range.least;
    if (inst->op == OP_SMOOTHSTEP) return first.most >= range.least && range.most >= first.least;
    return first.most + range.most > 32;
}

// The position of the operand that WGSL checks even beside run-time values, or 0.
static uint32_t checked_operand(Op op) {
    switch (op) {
    case OP_DIVIDE:
    case OP_REMAINDER:
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
    case OP_LDEXP:
    case OP_ELEMENT:
    case OP_INDEX:
    case OP_SMOOTHSTEP:
    case OP_SUBGROUP_SHUFFLE:
    case OP_SUBGROUP_SHUFFLE_UP:
    case OP_SUBGROUP_SHUFFLE_DOWN:
    case OP_SUBGROUP_SHUFFLE_XOR: return 1;
    case OP_CLAMP:
    case OP_EXTRACT_BITS: return 2;
    case OP_INSERT_BITS: return 3;
    default: return 0;
    }
}

// One more than the position of the operand that needs a LET, or 0.
static uint32_t watch_inst(const ConstantWatch *watch, Value value) {
    const Inst *inst = &watch->function->insts.items[value];
    bool only_moves = inst->op >= OP_EXTRACT && inst->op <= OP_CONSTRUCT;
    uint32_t checked = checked_operand(inst->op);
    if (!only_moves && !checked && !op_has(inst->op, IS_CONST)) return 0;

    Value scratch[3];
    uint32_t count, constants = 0;
    const Value *operands = inst_operands(watch->function, inst, scratch, &count);
    if (checked && watch_refuses(watch, inst, operands[checked - 1], operands[checked]))
        return checked + 1;
    for (uint32_t i = 0; i < count; i++)
        constants += watch_is_constant(watch, operands[i]);
    if (constants < count) return 0;
    watch->is_constant[value] = only_moves;
    return only_moves ? 0 : 1;
}

static void keep_run_time_values_in(Shader *shader, Function *function) {
    ConstantWatch watch = {&shader->pool, shader, function,
                           NEW(shader->context, bool, function->insts.count)};
    Value first = 1;
    while (first < function->insts.count && !watch_inst(&watch, first))
        first++;
    if (first == function->insts.count) return;

    Builder ir = ir_begin(shader, function);
    Copier copier = copier_begin(&ir, function_take_body(shader, function));
    watch.function = copier.source;
    for (Value value = 1; value < copier.source->insts.count; value++) {
        Inst inst = copier_map(&copier, value);
        uint32_t position = watch_inst(&watch, value);
        if (position--) {
            Value *fields[] = {&inst.a, &inst.b, &inst.c};
            Value *operand = op_operands(inst.op) == OPERANDS_LIST ? &copier.list.items[position]
                                                                   : fields[position];
            *operand = ir_unary(&ir, OP_LET, *operand);
        }
        copier.map[value] = copier_emit(&copier, inst);
    }
}

void wgsl_keep_run_time_values(Shader *shader) {
    for (uint32_t i = 0; i < shader->functions.count; i++)
        keep_run_time_values_in(shader, shader->functions.items[i]);
}
