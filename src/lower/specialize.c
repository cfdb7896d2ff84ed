// Takes handles and pointers out of functions' parameters, by a copy of the function for each shape
// of argument. A shape is a root and the steps from it; the steps' indices are still passed.
#include "lower/lower.h"
#include "lower/views.h"

// One step from a root, or the root. Equal shapes have equal bytes.
typedef struct {
    uint32_t op, flags; // OP_NOP for a root
    Type type;
    uint32_t fixed;   // a member's number, or a root's global; 0 for a root that is still passed
    Type operands[2]; // of the indices, offsets and sizes that are passed
    uint32_t bound;   // of a root that is a buffer: the least size that a parameter gave it, or 0
    uint32_t is_last;
} ShapeStep;

typedef struct {
    uint32_t original;
    uint32_t first_step, step_count;
    Function *function;
} Instance;

typedef struct {
    Shader *shader;
    bool passes_whole_variables;
    bool *is_generic;      // by original: it has a parameter that must go
    uint32_t *instance_of; // by original that is not generic
    ARRAY(Instance) instances;
    ARRAY(ShapeStep) steps;
    Table table; // of instances, plus one
    Words arguments, chain;
    size_t instruction_count;
} Specializer;

// The copy that is being made.
typedef struct {
    Builder ir;
    Copier copier;
    uint32_t *bounds; // by instruction of the original that points to a buffer: see ShapeStep
} InstanceCopy;

static bool parameter_must_go(const Specializer *specializer, Type type) {
    const TypeInfo *info = type_info(&specializer->shader->pool, type);
    if (info->kind != KIND_POINTER) return info->holds & (HOLDS_HANDLE | HOLDS_POINTER);
    return info->space != SPACE_FUNCTION || specializer->passes_whole_variables;
}

// 0 is no bound.
static uint32_t tighter_bound(uint32_t a, uint32_t b) {
    return a && b ? min_u32(a, b) : a + b;
}

static uint32_t bound_of(const InstanceCopy *copy, Value old) {
    return value_is_inst(old) ? copy->bounds[old] : 0;
}

// Appends the shape of `value` to the steps, and what must still be passed to the arguments.
static void describe_argument(Specializer *specializer, Builder *ir, Value value, uint32_t bound) {
    Context *context = ir->shader->context;
    Words *chain = &specializer->chain;
    chain->count = 0;
    for (; value_is_inst(value) && !ir_is(ir, value, OP_VAR) && !ir_is(ir, value, OP_PARAMETER);
         value = ir_inst(ir, value)->a)
        ARRAY_PUSH(context, *chain, value);

    ShapeStep root = {.type = ir_type(ir, value), .bound = bound};
    if (value_is_global(value))
        root.fixed = value;
    else
        ARRAY_PUSH(context, specializer->arguments, value);
    ARRAY_PUSH(context, specializer->steps, root);
    while (chain->count) {
        const Inst *inst = ir_inst(ir, ARRAY_POP(*chain));
        ShapeStep step = {.op = inst->op, .flags = inst->flags, .type = inst->type};
        if (op_operands(inst->op) == OPERANDS_A) step.fixed = inst->b;
        for (uint32_t i = 0; i + 1 < (uint32_t)op_operands(inst->op); i++) {
            Value operand = i == 0 ? inst->b : inst->c;
            step.operands[i] = ir_type(ir, operand);
            ARRAY_PUSH(context, specializer->arguments, operand);
        }
        ARRAY_PUSH(context, specializer->steps, step);
    }
    ARRAY_LAST(specializer->steps).is_last = true;
}

// The instance for the steps from `first_step` on, which it keeps if it is new.
static uint32_t intern_instance(Specializer *specializer, uint32_t original, uint32_t first_step) {
    Context *context = specializer->shader->context;
    const ShapeStep *steps = specializer->steps.items;
    uint32_t count = specializer->steps.count - first_step;
    uint32_t hash = hash_word(hash_bytes(steps + first_step, count * sizeof *steps), original);
    TableProbe probe = table_probe(&specializer->table, hash);
    for (uint32_t id; (id = table_next(&probe));) {
        const Instance *known = &specializer->instances.items[id - 1];
        if (known->original == original && known->step_count == count &&
            memcmp(steps + known->first_step, steps + first_step, count * sizeof *steps) == 0) {
            specializer->steps.count = first_step;
            return id - 1;
        }
    }
    ARRAY_PUSH(context, specializer->instances, (Instance){original, first_step, count, NULL});
    table_add(context, &specializer->table, hash, specializer->instances.count);
    return specializer->instances.count - 1;
}

static Value specialize_call(Specializer *specializer, InstanceCopy *copy, Value old, Inst call) {
    const Pool *pool = copy->ir.pool;
    const Function *callee = specializer->shader->functions.items[call.a];
    const Function *source = copy->copier.source;
    uint32_t first_step = specializer->steps.count;
    specializer->arguments.count = 0;
    for (uint32_t i = 0; i < call.c; i++) {
        Type type = callee->insts.items[i + 1].type;
        Value argument = copy->copier.list.items[i];
        if (!parameter_must_go(specializer, type)) {
            ARRAY_PUSH(pool->context, specializer->arguments, argument);
            continue;
        }
        const TypeInfo *pointee = type_info(pool, type_element(pool, type));
        uint32_t bound = bound_of(copy, inst_list(source, &source->insts.items[old])[i]);
        if (pointee->kind == KIND_BUFFER) bound = tighter_bound(bound, pointee->count);
        describe_argument(specializer, &copy->ir, argument, bound);
    }
    call.a = intern_instance(specializer, call.a, first_step);
    return ir_emit_list(&copy->ir, call, specializer->arguments.items,
                        specializer->arguments.count);
}

static void declare_instance_parameters(Specializer *specializer, InstanceCopy *copy,
                                        const ShapeStep *step) {
    Builder *ir = &copy->ir;
    const Function *source = copy->copier.source;
    for (Value old = 1; old <= source->parameter_count; old++) {
        const Inst *parameter = &source->insts.items[old];
        if (!parameter_must_go(specializer, parameter->type)) {
            copy->copier.map[old] = ir_parameter(ir, parameter->type);
            ir_inst(ir, copy->copier.map[old])->origin = parameter->origin;
            continue;
        }
        copy->copier.map[old] = ir->function->insts.count; // the first of those that replace it
        do {
            if (step->op == OP_NOP && !step->fixed)
                ir_inst(ir, ir_parameter(ir, step->type))->origin = parameter->origin;
            for (uint32_t i = 0; i < 2 && step->operands[i]; i++)
                ir_name(ir, ir_parameter(ir, step->operands[i]), TEXT_LITERAL("index"), NO_SPAN);
        } while (!step++->is_last);
    }
}

static void retrace_shapes(Specializer *specializer, InstanceCopy *copy, const ShapeStep *step) {
    const Function *source = copy->copier.source;
    for (Value old = 1; old <= source->parameter_count; old++) {
        if (!parameter_must_go(specializer, source->insts.items[old].type)) continue;
        Value passed = copy->copier.map[old];
        Value value = step->fixed ? step->fixed : passed++;
        copy->bounds[old] = step->bound;
        while (!step++->is_last) {
            Inst inst = {.op = step->op, .flags = step->flags, .type = step->type, .a = value};
            inst.b = step->operands[0] ? passed++ : step->fixed;
            if (step->operands[1]) inst.c = passed++;
            value = ir_append(&copy->ir, inst);
        }
        copy->copier.map[old] = value;
    }
}

static Value specialize_inst(Specializer *specializer, InstanceCopy *copy, Value old) {
    Inst inst = copier_map(&copy->copier, old);
    Value operand = copy->copier.source->insts.items[old].a;
    switch (inst.op) {
    case OP_CALL:
        if (specializer->is_generic[inst.a]) return specialize_call(specializer, copy, old, inst);
        inst.a = specializer->instance_of[inst.a];
        break;
    case OP_LET:
        copy->bounds[old] = bound_of(copy, operand);
        if (type_info(copy->ir.pool, inst.type)->holds & (HOLDS_POINTER | HOLDS_HANDLE))
            return inst.a;
        break;
    case OP_BUFFER_LENGTH:
    case OP_BUFFER_VIEW:
        if (bound_of(copy, operand)) return view_within(&copy->ir, inst, bound_of(copy, operand));
        break;
    default: break;
    }
    return copier_emit(&copy->copier, inst);
}

static bool calls_generic(const Specializer *specializer, const Function *function) {
    for (Value value = 1; value < function->insts.count; value++) {
        const Inst *inst = &function->insts.items[value];
        if (inst->op == OP_CALL && specializer->is_generic[inst->a]) return true;
    }
    return false;
}

static void build_instance(Specializer *specializer, uint32_t index) {
    Shader *shader = specializer->shader;
    Context *context = shader->context;
    Instance instance = specializer->instances.items[index];
    Function *function = shader->functions.items[instance.original];
    if (instance.step_count) {
        function = arena_copy(context, function, sizeof *function);
        function->parameter_count = 0;
    } else if (!calls_generic(specializer, function)) {
        function_renumber_calls(function, specializer->instance_of);
        specializer->instances.items[index].function = function;
        return;
    }
    const Function *source = function_take_body(shader, function);
    if (instance.step_count) source = shader->functions.items[instance.original];
    specializer->instances.items[index].function = function;
    specializer->instruction_count += source->insts.count;
    if (specializer->instruction_count > context->limits.instructions)
        context_fail_limit(context, source->span,
                           "the number of instructions, with a copy of each function for each "
                           "resource that it is given,",
                           context->limits.instructions);

    InstanceCopy copy = {.ir = ir_begin(shader, function),
                         .bounds = NEW(context, uint32_t, source->insts.count)};
    copy.copier = copier_begin(&copy.ir, source);
    declare_instance_parameters(specializer, &copy, specializer->steps.items + instance.first_step);
    retrace_shapes(specializer, &copy, specializer->steps.items + instance.first_step);
    for (Value old = source->parameter_count + 1; old < source->insts.count; old++)
        copy.copier.map[old] = specialize_inst(specializer, &copy, old);
}

// In the order of their originals, so that each follows what it calls.
static void install_instances(Specializer *specializer) {
    Shader *shader = specializer->shader;
    uint32_t count = specializer->instances.count;
    uint32_t *next_place = NEW(shader->context, uint32_t, shader->functions.count + 1);
    uint32_t *places = NEW(shader->context, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        next_place[specializer->instances.items[i].original + 1]++;
    for (uint32_t i = 1; i < shader->functions.count; i++)
        next_place[i] += next_place[i - 1];
    for (uint32_t i = 0; i < count; i++)
        places[i] = next_place[specializer->instances.items[i].original]++;
    shader->functions.count = 0;
    ARRAY_RESERVE(shader->context, shader->functions, count);
    shader->functions.count = count;
    for (uint32_t i = 0; i < count; i++) {
        shader->functions.items[places[i]] = specializer->instances.items[i].function;
        function_renumber_calls(shader->functions.items[places[i]], places);
    }
}

void function_renumber_calls(Function *function, const uint32_t *new_index) {
    for (Value value = 1; value < function->insts.count; value++) {
        Inst *inst = &function->insts.items[value];
        if (inst->op == OP_CALL) inst->a = new_index[inst->a];
    }
}

void lower_specialize(Shader *shader, bool passes_whole_variables) {
    Context *context = shader->context;
    uint32_t count = shader->functions.count;
    Specializer specializer = {.shader = shader,
                               .passes_whole_variables = passes_whole_variables,
                               .is_generic = NEW(context, bool, count)};
    bool has_work = false;
    for (uint32_t i = 0; i < count; i++) {
        const Function *function = shader->functions.items[i];
        for (Value value = 1; value <= function->parameter_count; value++) {
            if (parameter_must_go(&specializer, function->insts.items[value].type))
                has_work = specializer.is_generic[i] = true;
        }
    }
    if (!has_work) return;

    ARRAY_RESERVE(context, specializer.steps, 1);
    specializer.instance_of = NEW(context, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        if (specializer.is_generic[i]) continue;
        specializer.instance_of[i] = specializer.instances.count;
        ARRAY_PUSH(context, specializer.instances, (Instance){.original = i});
    }
    for (uint32_t i = 0; i < specializer.instances.count; i++)
        build_instance(&specializer, i);
    install_instances(&specializer);
}
