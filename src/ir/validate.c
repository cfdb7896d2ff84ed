// Checks the rules of ir.h: brackets, visibility and types. It finds faults in Umber, not in
// shaders.
#include "ir/ir.h"

typedef struct {
    const Shader *shader;
    const Pool *pool;
    const char *pass;
    const Function *function;
    uint32_t function_index;
    Value current;
    bool *is_visible;
    Words visible;         // the values in scope, oldest first
    Words regions;         // the openers around the current instruction
    Value *first_continue; // of each loop
} Validator;

static void expect_of_ir(const Validator *validator, bool holds, const char *rule) {
    if (holds) return;
    const Function *function = validator->function;
    context_fail(validator->shader->context, NO_SPAN,
                 "internal error: after %s, %%%u (%s) of '%.*s' breaks a rule of the IR: %s",
                 validator->pass, validator->current,
                 op_name(function->insts.items[validator->current].op),
                 TEXT_ARGUMENTS(function->name), rule);
}

static Type validated_type(const Validator *validator, Value value) {
    return value_type(validator->shader, validator->function, value);
}

static void validate_operands(const Validator *validator, const Inst *inst) {
    Value scratch[3];
    uint32_t count;
    const Value *operands = inst_operands(validator->function, inst, scratch, &count);
    bool may_lack = op_has(inst->op, IS_TEXTURE) || inst->op == OP_VAR || inst->op == OP_RETURN;
    for (uint32_t i = 0; i < count; i++) {
        Value value = operands[i];
        if (value_is_constant(value))
            expect_of_ir(validator, value_index(value) < validator->pool->constants.count,
                         "no such constant");
        else if (value_is_global(value))
            expect_of_ir(validator, value_index(value) < validator->shader->globals.count,
                         "no such global");
        else if (value)
            expect_of_ir(validator, value < validator->current && validator->is_visible[value],
                         "an operand is not visible");
        else
            expect_of_ir(validator, may_lack, "an operand is missing");
    }
}

static void hide_values_after(Validator *validator, Value last_kept) {
    while (validator->visible.count && ARRAY_LAST(validator->visible) > last_kept)
        validator->is_visible[ARRAY_POP(validator->visible)] = false;
}

static void validate_bracket(Validator *validator, const Inst *inst) {
    expect_of_ir(validator, validator->regions.count > 0, "no region is open");
    Value opener = ARRAY_LAST(validator->regions);
    const Inst *region = &validator->function->insts.items[opener];
    Value last_kept = opener;
    switch (inst->op) {
    case OP_END:
        expect_of_ir(validator, inst->a == opener && region->c == validator->current,
                     "END is not linked");
        expect_of_ir(validator, region->op != OP_LOOP || region->b, "a loop has no CONTINUING");
        validator->regions.count--;
        last_kept--;
        break;
    case OP_CASE:
        expect_of_ir(validator, region->op == OP_SWITCH, "not in a switch");
        for (uint32_t i = 0; i < inst->c; i++) {
            Value selector = inst_list(validator->function, inst)[i];
            expect_of_ir(validator,
                         value_is_constant(selector) && validated_type(validator, selector) ==
                                                            validated_type(validator, region->a),
                         "a wrong selector");
        }
        break;
    default:
        expect_of_ir(validator,
                     region->op == (inst->op == OP_ELSE ? OP_IF : OP_LOOP) &&
                         region->b == validator->current,
                     "the bracket is not linked");
        if (inst->op == OP_CONTINUING)
            last_kept = validator->first_continue[opener] ? validator->first_continue[opener]
                                                          : validator->current;
    }
    hide_values_after(validator, last_kept);
}

static void validate_control(Validator *validator, const Inst *inst) {
    const Function *function = validator->function;
    const Inst *next = validator->current + 1 < function->insts.count ? inst + 1 : NULL;
    if (op_has(inst->op, IS_JUMP))
        expect_of_ir(validator, !next || op_has(next->op, DIVIDES_REGION | CLOSES_REGION),
                     "code follows a jump");
    if (op_has(inst->op, OPENS_REGION))
        ARRAY_PUSH(validator->shader->context, validator->regions, validator->current);
    if (op_has(inst->op, DIVIDES_REGION | CLOSES_REGION)) validate_bracket(validator, inst);
    switch (inst->op) {
    case OP_IF:
    case OP_BREAK_IF:
        expect_of_ir(validator, validated_type(validator, inst->a) == TYPE_BOOL,
                     "the condition is no bool");
        if (inst->op == OP_BREAK_IF)
            expect_of_ir(validator,
                         next && next->op == OP_END && function->insts.items[next->a].op == OP_LOOP,
                         "it does not end a loop");
        break;
    case OP_SWITCH: expect_of_ir(validator, next && next->op == OP_CASE, "no CASE follows"); break;
    case OP_BREAK:
    case OP_CONTINUE: {
        expect_of_ir(validator, value_is_inst(inst->a), "it names no region");
        const Inst *region = &function->insts.items[inst->a];
        bool may_break =
            inst->op == OP_BREAK && (region->op == OP_SWITCH || region->op == OP_BLOCK);
        expect_of_ir(validator,
                     may_break || (region->op == OP_LOOP && validator->current < region->b),
                     "it names a wrong region");
        if (inst->op == OP_CONTINUE && !validator->first_continue[inst->a])
            validator->first_continue[inst->a] = validator->current;
        break;
    }
    case OP_RETURN:
        expect_of_ir(validator, validated_type(validator, inst->a) == function->result,
                     "a wrong result type");
        break;
    default: break;
    }
}

static bool list_types_agree(const Validator *validator, const Inst *inst) {
    const Value *list = inst_list(validator->function, inst);
    if (inst->op == OP_CALL) {
        expect_of_ir(validator, inst->a < validator->function_index,
                     "the callee does not come first");
        const Function *callee = validator->shader->functions.items[inst->a];
        bool agree = inst->c == callee->parameter_count && inst->type == callee->result;
        for (uint32_t i = 0; agree && i < inst->c; i++) {
            Type type = validated_type(validator, list[i]);
            // A pointer to a sized buffer may stand for one to a smaller or unsized buffer.
            agree = type == callee->insts.items[i + 1].type ||
                    type_kind(validator->pool, type) == KIND_POINTER;
        }
        return agree;
    }
    uint32_t parts = 0;
    for (uint32_t i = 0; i < inst->c; i++) {
        Type type = validated_type(validator, list[i]);
        bool is_vector = type_is_vector(inst->type);
        if (is_vector ? type_scalar(type) != type_scalar(inst->type)
                      : type != type_part(validator->pool, inst->type, i))
            return false;
        parts += is_vector ? type_width(type) : 1;
    }
    return parts == type_info(validator->pool, inst->type)->count;
}

static bool componentwise_types_agree(const Validator *validator, const Inst *inst) {
    const Value operands[] = {inst->a, inst->b, inst->c};
    Type first = validated_type(validator, inst->a);
    for (uint32_t i = 0; i < (uint32_t)op_operands(inst->op); i++) {
        Type type = validated_type(validator, operands[i]);
        bool is_condition = inst->op == OP_SELECT && i == 2;
        bool is_count =
            inst->op == OP_SHIFT_LEFT || inst->op == OP_SHIFT_RIGHT || inst->op == OP_LDEXP;
        if (is_condition && type == TYPE_BOOL) continue;
        if (!type_is_numeric(type) || type_is_matrix(type) ||
            type_width(type) != type_width(inst->type))
            return false;
        if (type != first && !is_condition && !is_count) return false;
    }
    bool changes_type = inst->op == OP_CONVERT || inst->op == OP_TO_HALF_BITS ||
                        inst->op == OP_FROM_HALF_BITS || type_scalar(inst->type) == SCALAR_BOOL;
    return changes_type || inst->type == first;
}

static bool types_agree(const Validator *validator, const Inst *inst) {
    const Pool *pool = validator->pool;
    Operands operands = op_operands(inst->op);
    Type a = operands == OPERANDS_NONE || operands == OPERANDS_LIST
                 ? TYPE_VOID
                 : validated_type(validator, inst->a);
    bool is_pointer = type_kind(pool, a) == KIND_POINTER;
    Type inner = type_element(pool, a);
    switch (inst->op) {
    case OP_LET: return inst->type == a;
    case OP_VAR: return !inst->a || type_element(pool, inst->type) == a;
    case OP_LOAD: return is_pointer && inner == inst->type;
    case OP_STORE: return is_pointer && inner == validated_type(validator, inst->b);
    case OP_MEMBER:
        return is_pointer && type_kind(pool, inner) == KIND_STRUCT &&
               inst->b < type_info(pool, inner)->count &&
               type_part(pool, inner, inst->b) == type_element(pool, inst->type);
    case OP_ELEMENT:
        return is_pointer && type_element(pool, inner) == type_element(pool, inst->type) &&
               scalar_is_integer(type_scalar(validated_type(validator, inst->b)));
    case OP_EXTRACT:
        return inst->b < type_info(pool, a)->count && type_part(pool, a, inst->b) == inst->type;
    case OP_INDEX:
        return inner == inst->type &&
               scalar_is_integer(type_scalar(validated_type(validator, inst->b)));
    case OP_SPLAT: return type_is_vector(inst->type) && type_element(pool, inst->type) == a;
    case OP_SWIZZLE:
        return type_is_vector(a) && type_is_vector(inst->type) &&
               type_scalar(a) == type_scalar(inst->type);
    case OP_BITCAST: return type_info(pool, a)->size == type_info(pool, inst->type)->size;
    case OP_INPUT:
        return inst->b < validator->shader->inputs.count &&
               inst->type == validator->shader->inputs.items[inst->b].type;
    case OP_OUTPUT:
        return inst->b < validator->shader->outputs.count &&
               a == validator->shader->outputs.items[inst->b].type;
    case OP_CALL:
    case OP_CONSTRUCT: return list_types_agree(validator, inst);
    default:
        if (op_has(inst->op, IS_TEXTURE)) return inst->c == TEXTURE_OPERAND_COUNT;
        return !op_has(inst->op, IS_COMPONENTWISE) || componentwise_types_agree(validator, inst);
    }
}

static void validate_function(Validator validator) {
    Context *context = validator.shader->context;
    const Function *function = validator.function;
    validator.is_visible = NEW(context, bool, function->insts.count);
    validator.first_continue = NEW(context, Value, function->insts.count);
    for (Value value = 1; value < function->insts.count; value++) {
        const Inst *inst = &function->insts.items[value];
        validator.current = value;
        validate_operands(&validator, inst);
        if (op_has(inst->op, IS_CONTROL))
            validate_control(&validator, inst);
        else
            expect_of_ir(&validator, types_agree(&validator, inst), "its types disagree");
        expect_of_ir(&validator, (inst->op == OP_PARAMETER) == (value <= function->parameter_count),
                     "a misplaced parameter");
        if (inst->type != TYPE_VOID || op_has(inst->op, OPENS_REGION)) {
            validator.is_visible[value] = true;
            ARRAY_PUSH(context, validator.visible, value);
        }
    }
    expect_of_ir(&validator, validator.regions.count == 0, "a region is left open");
}

void shader_validate(const Shader *shader, const char *pass) {
    Validator validator = {.shader = shader, .pool = &shader->pool, .pass = pass};
    for (; validator.function_index < shader->functions.count; validator.function_index++) {
        validator.function = shader->functions.items[validator.function_index];
        validate_function(validator);
    }
}
