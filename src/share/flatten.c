// Prepares functions for shared loops: every shared call becomes one of the function itself, and
// passes values alone.
//
// A pointee travels there and back. WGSL's rules on aliasing make that the same as a pointer.
#include "share/share.h"

Type share_results_type(Builder *ir, Text function, const Value *results, uint32_t count) {
    Context *context = ir->shader->context;
    Member *members = NEW(context, Member, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] =
            (Member){.name = text_format(context, "result%u", i), .type = ir_type(ir, results[i])};
    Text name = text_format(context, "%.*s_results", TEXT_ARGUMENTS(function));
    return type_struct(ir->pool, name, members, count);
}

// The new result is a struct of each pointee, and then the old result if there is one.
uint32_t share_add_by_value(Shader *shader, uint32_t function) {
    Context *context = shader->context;
    const Function *callee = shader->functions.items[function];
    uint32_t count = callee->parameter_count, result_count = 0;
    Function *wrapper = function_new(
        shader, text_format(context, "%.*s_by_value", TEXT_ARGUMENTS(callee->name)), TYPE_VOID);
    Builder ir = ir_begin(shader, wrapper);
    Value *arguments = NEW(context, Value, count), *results = NEW(context, Value, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        Inst parameter = callee->insts.items[i + 1];
        bool is_pointer = parameter_is_pointer(ir.pool, callee, i + 1);
        arguments[i] =
            ir_parameter(&ir, is_pointer ? type_element(ir.pool, parameter.type) : parameter.type);
        ir_inst(&ir, arguments[i])->origin = parameter.origin;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (parameter_is_pointer(ir.pool, callee, i + 1))
            arguments[i] = ir_var(&ir, ir_type(&ir, arguments[i]), arguments[i]);
    }
    Value call = ir_call(&ir, function, arguments);
    for (uint32_t i = 0; i < count; i++) {
        if (parameter_is_pointer(ir.pool, callee, i + 1))
            results[result_count++] = ir_load(&ir, arguments[i]);
    }
    if (callee->result != TYPE_VOID) results[result_count++] = call;

    wrapper->span = callee->span;
    wrapper->result = share_results_type(&ir, callee->name, results, result_count);
    ir_return(&ir, ir_construct(&ir, wrapper->result, results, result_count));
    return shader_add_function(shader, wrapper);
}

typedef struct {
    Copier copier;
    Value position; // the last that was copied
    Value block, result_variable, result;
} FlattenFrame;

typedef struct {
    Builder ir;
    const ShareRole *roles;
    ARRAY(FlattenFrame) frames;
} Flattener;

// Written WGSL must not see as a constant or override expression what was a run-time value.
static Value as_runtime_value(Builder *ir, Value value, uint32_t origin) {
    Type type = ir_type(ir, value);
    if (!ir->shader->keeps_runtime_values || !value || share_is_reference(ir->pool, type))
        return value;
    bool is_runtime =
        value_is_inst(value) && (op_has(ir_inst(ir, value)->op, READS_MEMORY) ||
                                 ir_is(ir, value, OP_PARAMETER) || ir_is(ir, value, OP_LET));
    if (is_runtime) return value;
    return ir_append(ir, (Inst){.op = OP_LET, .type = type, .a = value, .origin = origin});
}

static bool returns_from_region(const Function *function) {
    for (Value value = 1; value + 1 < function->insts.count; value++) {
        Op op = (Op)function->insts.items[value].op;
        if (op == OP_RETURN || op == OP_UNREACHABLE) return true;
    }
    return false;
}

static void flatten_enter(Flattener *flattener, uint32_t function, const Value *arguments) {
    Builder *ir = &flattener->ir;
    const Function *callee = ir->shader->functions.items[function];
    FlattenFrame frame = {.copier = copier_begin(ir, callee), .position = callee->parameter_count};
    for (uint32_t i = 0; i < callee->parameter_count; i++)
        frame.copier.map[i + 1] =
            as_runtime_value(ir, arguments[i], callee->insts.items[i + 1].origin);
    if (returns_from_region(callee)) {
        if (callee->result != TYPE_VOID) {
            frame.result_variable = ir_var(ir, callee->result, 0);
            ir_name(ir, frame.result_variable, callee->name, NO_SPAN);
        }
        frame.block = ir_block(ir);
    }
    ARRAY_PUSH(ir->shader->context, flattener->frames, frame);
}

static void flatten_return(Builder *ir, FlattenFrame *frame, Inst inst) {
    Type type = frame->copier.source->result;
    if (inst.op == OP_UNREACHABLE) inst.a = type == TYPE_VOID ? 0 : constant_zero(ir->pool, type);
    if (!frame->block) {
        frame->result = as_runtime_value(ir, inst.a, 0);
        return;
    }
    if (inst.a) ir_store(ir, frame->result_variable, inst.a);
    if (ARRAY_LAST(ir->regions).opener != frame->block) ir_break(ir, frame->block);
}

static void flatten_leave(Flattener *flattener) {
    Builder *ir = &flattener->ir;
    FlattenFrame frame = ARRAY_POP(flattener->frames);
    if (frame.block) ir_end(ir);
    if (frame.result_variable) frame.result = ir_load(ir, frame.result_variable);
    if (flattener->frames.count == 0) return;
    FlattenFrame *caller = &ARRAY_LAST(flattener->frames);
    caller->copier.map[caller->position] = frame.result;
}

static Value call_by_value(Builder *ir, Inst call, const Value *arguments, uint32_t by_value) {
    const Function *callee = ir->shader->functions.items[call.a];
    Value *values = arena_copy(ir->shader->context, arguments, call.c * sizeof *arguments);
    for (uint32_t i = 0; i < call.c; i++) {
        if (parameter_is_pointer(ir->pool, callee, i + 1)) values[i] = ir_load(ir, arguments[i]);
    }
    Value results = ir_call(ir, by_value, values);
    uint32_t member = 0;
    for (uint32_t i = 0; i < call.c; i++) {
        if (parameter_is_pointer(ir->pool, callee, i + 1))
            ir_store(ir, arguments[i], ir_extract(ir, results, member++));
    }
    return call.type == TYPE_VOID ? 0 : ir_extract(ir, results, member);
}

static void flatten_inst(Flattener *flattener, FlattenFrame *frame) {
    Builder *ir = &flattener->ir;
    Copier *copier = &frame->copier;
    Inst inst = copier_map(copier, frame->position);
    Value *result = &copier->map[frame->position];
    if (inst.op == OP_CALL && !(inst.flags & INST_NOT_SHARED)) {
        const ShareRole *role = &flattener->roles[inst.a];
        bool is_wrapped =
            role->by_value && ir->shader->functions.items[role->by_value] == ir->function;
        if (role->by_value && !is_wrapped) {
            *result = call_by_value(ir, inst, copier->list.items, role->by_value);
            return;
        }
        if (role->is_open && !role->is_shared) {
            flatten_enter(flattener, inst.a, copier->list.items);
            return;
        }
    }
    if ((inst.op == OP_RETURN || inst.op == OP_UNREACHABLE) && flattener->frames.count > 1)
        flatten_return(ir, frame, inst);
    else if (inst.op == OP_LET && share_is_reference(ir->pool, inst.type))
        *result = inst.a;
    else
        *result = copier_emit(copier, inst);
}

void share_flatten(Shader *shader, const ShareRole *roles, Function *function) {
    const Function *body = function_take_body(shader, function);
    Flattener flattener = {.ir = ir_begin(shader, function), .roles = roles};
    FlattenFrame outermost = {.copier = copier_begin(&flattener.ir, body)};
    ARRAY_PUSH(shader->context, flattener.frames, outermost);
    while (flattener.frames.count) {
        FlattenFrame *frame = &ARRAY_LAST(flattener.frames);
        if (++frame->position < frame->copier.source->insts.count)
            flatten_inst(&flattener, frame);
        else
            flatten_leave(&flattener);
    }
}
