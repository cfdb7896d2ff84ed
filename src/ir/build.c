// The builder, and the copier on top of it.
#include "ir/build.h"

#include "ir/simplify.h"

Builder ir_begin(Shader *shader, Function *function) {
    return (Builder){.shader = shader, .pool = &shader->pool, .function = function};
}

static void link_bracket(Builder *ir, Value bracket) {
    Inst *inst = ir_inst(ir, bracket);
    if (op_has(inst->op, OPENS_REGION)) {
        inst->b = inst->c = 0;
        ARRAY_PUSH(ir->shader->context, ir->regions, (OpenRegion){.opener = bracket});
        return;
    }
    OpenRegion *region = &ARRAY_LAST(ir->regions);
    if (region->last_case) ir_inst(ir, region->last_case)->a = bracket;
    if (inst->op == OP_CASE) {
        region->last_case = bracket;
    } else if (inst->op == OP_END) {
        ir_inst(ir, region->opener)->c = bracket;
        inst->a = region->opener;
        ir->regions.count--;
    } else {
        ir_inst(ir, region->opener)->b = bracket;
    }
}

static NEVER_INLINE void grow_function(Builder *ir) {
    Context *context = ir->shader->context;
    function_reserve(context, ir->function, 1);
    if (ir->function->insts.count == ir->function->insts.capacity)
        context_fail_limit(context, ir->function->span, "the number of instructions",
                           ir->function->insts.count);
}

Value ir_append(Builder *ir, Inst inst) {
    Function *function = ir->function;
    if (function->insts.count == function->insts.capacity) grow_function(ir);
    Value value = function->insts.count++;
    inst.flags |= ir->flags;
    function->insts.items[value] = inst;
    if (op_has(inst.op, IS_BRACKET)) link_bracket(ir, value);
    return value;
}

Value ir_emit(Builder *ir, Inst inst) {
    Value simpler = ir->shader->keeps_runtime_values ? 0 : simplify_inst(ir, &inst);
    return simpler ? simpler : ir_append(ir, inst);
}

Value ir_emit_list(Builder *ir, Inst inst, const Value *list, uint32_t count) {
    Value simpler = ir->shader->keeps_runtime_values ? 0 : simplify_list(ir, &inst, list, count);
    if (simpler) return simpler;
    inst.b = ir->function->extra.count;
    inst.c = count;
    ARRAY_APPEND(ir->shader->context, ir->function->extra, list, count);
    return ir_append(ir, inst);
}

void ir_name(Builder *ir, Value value, Text name, Span span) {
    if (value_is_inst(value) && inst_origin(ir->shader, ir_inst(ir, value))->name.length == 0)
        ir_inst(ir, value)->origin = shader_add_origin(ir->shader, name, span);
}

Value ir_unary(Builder *ir, Op op, Value a) {
    return ir_ternary(ir, op, a, 0, 0);
}

Value ir_binary(Builder *ir, Op op, Value a, Value b) {
    return ir_ternary(ir, op, a, b, 0);
}

Value ir_ternary(Builder *ir, Op op, Value a, Value b, Value c) {
    return ir_emit(ir, (Inst){.op = op, .type = ir_type(ir, a), .a = a, .b = b, .c = c});
}

Value ir_compare(Builder *ir, Op op, Value a, Value b) {
    Type type = type_with_scalar(ir_type(ir, a), SCALAR_BOOL);
    return ir_emit(ir, (Inst){.op = op, .type = type, .a = a, .b = b});
}

Value ir_select(Builder *ir, Value condition, Value if_true, Value if_false) {
    return ir_ternary(ir, OP_SELECT, if_false, if_true, condition);
}

static Value change_type(Builder *ir, Op op, Type type, Value value) {
    return ir_type(ir, value) == type ? value
                                      : ir_emit(ir, (Inst){.op = op, .type = type, .a = value});
}

Value ir_convert(Builder *ir, Scalar scalar, Value value) {
    Type type = type_with_scalar(ir_type(ir, value), scalar);
    return change_type(ir, type_is_matrix(type) ? OP_MATRIX_CONVERT : OP_CONVERT, type, value);
}

Value ir_bitcast(Builder *ir, Type type, Value value) {
    return change_type(ir, OP_BITCAST, type, value);
}

Value ir_splat(Builder *ir, uint32_t width, Value value) {
    return change_type(ir, OP_SPLAT, type_vector(type_scalar(ir_type(ir, value)), width), value);
}

Value ir_integer_like(Builder *ir, Value like, int64_t number) {
    return constant_integer(ir->pool, ir_type(ir, like), number);
}

Value ir_float_like(Builder *ir, Value like, double number) {
    return constant_float(ir->pool, ir_type(ir, like), number);
}

Value ir_construct(Builder *ir, Type type, const Value *parts, uint32_t count) {
    if (count == 1 && ir_type(ir, parts[0]) == type) return parts[0];
    return ir_emit_list(ir, (Inst){.op = OP_CONSTRUCT, .type = type}, parts, count);
}

Value ir_extract(Builder *ir, Value composite, uint32_t index) {
    Type whole = ir_type(ir, composite);
    if (type_is_scalar(whole)) return composite;
    Type type = type_part(ir->pool, whole, index);
    return ir_emit(ir, (Inst){.op = OP_EXTRACT, .type = type, .a = composite, .b = index});
}

Value ir_index(Builder *ir, Value composite, Value index) {
    Type type = type_element(ir->pool, ir_type(ir, composite));
    return ir_emit(ir, (Inst){.op = OP_INDEX, .type = type, .a = composite, .b = index});
}

Value ir_swizzle(Builder *ir, Value vector, uint32_t pattern, uint32_t width) {
    if (width == 1) return ir_extract(ir, vector, swizzle_component(pattern, 0));
    Type type = type_vector(type_scalar(ir_type(ir, vector)), width);
    pattern &= (1u << 2 * width) - 1;
    return ir_emit(ir, (Inst){.op = OP_SWIZZLE, .type = type, .a = vector, .b = pattern});
}

Value ir_parameter(Builder *ir, Type type) {
    ir->function->parameter_count = ir->function->insts.count;
    return ir_append(ir, (Inst){.op = OP_PARAMETER, .type = type});
}

Value ir_var(Builder *ir, Type type, Value initial) {
    Type pointer = type_pointer(ir->pool, SPACE_FUNCTION, type, ACCESS_READ_WRITE);
    return ir_append(ir, (Inst){.op = OP_VAR, .type = pointer, .a = initial});
}

Value ir_load(Builder *ir, Value pointer) {
    Type type = type_element(ir->pool, ir_type(ir, pointer));
    return ir_append(ir, (Inst){.op = OP_LOAD, .type = type, .a = pointer});
}

void ir_store(Builder *ir, Value pointer, Value value) {
    ir_append(ir, (Inst){.op = OP_STORE, .a = pointer, .b = value});
}

static Type pointer_to_part(Builder *ir, Value pointer, uint32_t index) {
    const TypeInfo *info = type_info(ir->pool, ir_type(ir, pointer));
    return type_pointer(ir->pool, info->space, type_part(ir->pool, info->element, index),
                        info->access);
}

Value ir_member(Builder *ir, Value pointer, uint32_t index) {
    Type type = pointer_to_part(ir, pointer, index);
    return ir_append(ir, (Inst){.op = OP_MEMBER, .type = type, .a = pointer, .b = index});
}

Value ir_element(Builder *ir, Value pointer, Value index) {
    Type type = pointer_to_part(ir, pointer, 0);
    return ir_append(ir, (Inst){.op = OP_ELEMENT, .type = type, .a = pointer, .b = index});
}

Value ir_call(Builder *ir, uint32_t function, const Value *arguments) {
    const Function *callee = ir->shader->functions.items[function];
    Inst call = {.op = OP_CALL, .type = callee->result, .a = function};
    return ir_emit_list(ir, call, arguments, callee->parameter_count);
}

static Value append_control(Builder *ir, Op op, Value a) {
    return ir_append(ir, (Inst){.op = op, .a = a});
}

Value ir_if(Builder *ir, Value condition) {
    return append_control(ir, OP_IF, condition);
}
void ir_else(Builder *ir) {
    append_control(ir, OP_ELSE, 0);
}
Value ir_loop(Builder *ir) {
    return append_control(ir, OP_LOOP, 0);
}
void ir_continuing(Builder *ir) {
    append_control(ir, OP_CONTINUING, 0);
}
void ir_break_if(Builder *ir, Value condition) {
    append_control(ir, OP_BREAK_IF, condition);
}
Value ir_switch(Builder *ir, Value selector) {
    return append_control(ir, OP_SWITCH, selector);
}
Value ir_block(Builder *ir) {
    return append_control(ir, OP_BLOCK, 0);
}
void ir_break(Builder *ir, Value region) {
    append_control(ir, OP_BREAK, region);
}
void ir_continue(Builder *ir, Value loop) {
    append_control(ir, OP_CONTINUE, loop);
}
void ir_return(Builder *ir, Value result) {
    append_control(ir, OP_RETURN, result);
}

void ir_case(Builder *ir, const Value *selectors, uint32_t count, bool is_default) {
    ir_emit_list(ir, (Inst){.op = OP_CASE, .flags = is_default ? INST_DEFAULT : 0}, selectors,
                 count);
}

void ir_end(Builder *ir) {
    const Inst *opener = ir_inst(ir, ARRAY_LAST(ir->regions).opener);
    if (opener->op == OP_LOOP && !opener->b) ir_continuing(ir);
    append_control(ir, OP_END, 0);
}

Copier copier_begin(Builder *ir, const Function *source) {
    Value *map = NEW(ir->shader->context, Value, source->insts.count);
    return (Copier){.ir = ir, .source = source, .map = map};
}

const Function *function_take_body(Shader *shader, Function *function) {
    const Function *old = arena_copy(shader->context, function, sizeof *function);
    memset(&function->insts, 0, sizeof function->insts);
    function->extra = (Words){0};
    function_reserve(shader->context, function, old->insts.count + old->insts.count / 2);
    ARRAY_PUSH(shader->context, function->insts, (Inst){.op = OP_NOP});
    return old;
}

Inst copier_map(Copier *copier, Value old) {
    Inst inst = copier->source->insts.items[old];
    Operands operands = op_operands(inst.op);
    if (operands == OPERANDS_LIST) {
        copier->list.count = 0;
        ARRAY_RESERVE(copier->ir->shader->context, copier->list, inst.c);
        for (uint32_t i = 0; i < inst.c; i++)
            copier->list.items[i] = copier_value(copier, inst_list(copier->source, &inst)[i]);
        copier->list.count = inst.c;
        return inst;
    }
    if (operands >= OPERANDS_A) inst.a = copier_value(copier, inst.a);
    if (operands >= OPERANDS_AB) inst.b = copier_value(copier, inst.b);
    if (operands >= OPERANDS_ABC) inst.c = copier_value(copier, inst.c);
    return inst;
}

Value copier_emit(Copier *copier, Inst mapped) {
    if (op_operands(mapped.op) == OPERANDS_LIST)
        return ir_emit_list(copier->ir, mapped, copier->list.items, copier->list.count);
    return mapped.op == OP_NOP ? 0 : ir_emit(copier->ir, mapped);
}

Value copier_copy(Copier *copier, Value old) {
    return copier->map[old] = copier_emit(copier, copier_map(copier, old));
}
