// The walk of lower_shader: control flow, with constant branches folded, and inlining.
#include "lower/walk.h"

#include "lower/cost.h"

// Inlining gives up on a budget once only a shader that is nearly all dead code could meet it.
enum { MOST_INSTRUCTIONS_A_BYTE = 2, BUDGET_SLACK = 50000 };

static WalkFrame *walk_frame(const Walk *walk) {
    return &ARRAY_LAST(walk->frames);
}

static Value walk_here(const Walk *walk) {
    return walk->ir.function->insts.count;
}

static void walk_erase(Walk *walk, Value value) {
    *ir_inst(&walk->ir, value) = (Inst){.op = OP_NOP};
}

// ---- Regions -----------------------------------------------------------------------------------

static WalkRegion *open_region(Walk *walk, Value source, Value emitted) {
    if (source) walk->source->notes[source].link = walk->regions.count;
    WalkRegion region = {.source = source,
                         .emitted = emitted,
                         .arm = ++walk->arm_count,
                         .facts = walk->ranges.facts.count,
                         .counters = walk->counters.count};
    ARRAY_PUSH(walk->context, walk->regions, region);
    return &ARRAY_LAST(walk->regions);
}

static void begin_next_arm(Walk *walk, WalkRegion *region) {
    region->arm = ++walk->arm_count;
    walk->ranges.facts.count = region->facts;
}

// Those of these that give a value give the instruction of the source that the walk goes on after.
static Value walk_if(Walk *walk, Value old, Inst inst) {
    if (value_is_constant(inst.a)) {
        const Inst *source = walk_source_inst(walk, old);
        bool is_false = constant_is_zero(walk->ir.pool, inst.a);
        if (is_false && !source->b) return source->c;
        open_region(walk, old, 0);
        return is_false ? source->b : old;
    }
    open_region(walk, old, ir_append(&walk->ir, inst));
    ranges_assume(&walk->ranges, inst.a, true);
    return old;
}

static Value walk_else(Walk *walk, Value old) {
    WalkRegion *region = &ARRAY_LAST(walk->regions);
    if (!region->emitted) return walk_source_inst(walk, region->source)->c - 1;
    region->first_arm_jumped = ir_has_jumped(&walk->ir);
    region->is_in_else = true;
    ir_else(&walk->ir);
    begin_next_arm(walk, region);
    ranges_assume(&walk->ranges, ir_inst(&walk->ir, region->emitted)->a, false);
    return old;
}

static Value walk_switch(Walk *walk, Value old, Inst inst) {
    if (!value_is_constant(inst.a)) {
        open_region(walk, old, ir_append(&walk->ir, inst));
        return old;
    }
    open_region(walk, old, ir_block(&walk->ir))->is_folded = true;
    Value fallback = 0;
    for (Value at = old + 1; walk_source_inst(walk, at)->op == OP_CASE;) {
        const Inst *arm = walk_source_inst(walk, at);
        for (uint32_t i = 0; i < arm->c; i++) {
            if (inst_list(walk->source->copier.source, arm)[i] == inst.a) return at;
        }
        if (arm->flags & INST_DEFAULT) fallback = at;
        at = arm->a;
    }
    return fallback;
}

static Value walk_case(Walk *walk, Value old, Inst inst) {
    WalkRegion *region = &ARRAY_LAST(walk->regions);
    if (region->is_folded) return walk_source_inst(walk, region->source)->c - 1;
    copier_emit(&walk->source->copier, inst);
    begin_next_arm(walk, region);
    return old;
}

static void walk_loop(Walk *walk, Value old, Inst inst) {
    bool is_finite = inst.flags & INST_UNGUARDED || walk->shader->options->no_loop_bounds;
    if (!is_finite) loops_reserve_bound(walk);
    if (walk->shader->options->no_unroll) inst.flags |= INST_NO_UNROLL;
    ARRAY_PUSH(walk->context, walk->loops, walk->regions.count);
    open_region(walk, old, ir_append(&walk->ir, inst))->is_finite = is_finite;
}

static void forget_loop(Walk *walk) {
    walk->loops.count--;
    walk->counters.count = ARRAY_LAST(walk->regions).counters;
}

// A loop that never repeats becomes a block. FXC can fail to unroll it (X3511).
static Value walk_continuing(Walk *walk, Value old) {
    WalkRegion *loop = &ARRAY_LAST(walk->regions);
    if (ir_has_jumped(&walk->ir) && !loop->has_continue) {
        *ir_inst(&walk->ir, loop->emitted) = (Inst){.op = OP_BLOCK};
        forget_loop(walk);
        return walk_source_inst(walk, loop->source)->c - 1;
    }
    ir_continuing(&walk->ir);
    begin_next_arm(walk, loop);
    return old;
}

static void walk_break_if(Walk *walk, Value condition) {
    ranges_assume(&walk->ranges, condition, false);
    loops_see_exit(walk);
    loops_emit_bound(walk, condition);
}

// A block that nothing leaves early dissolves.
static void close_block(Walk *walk, WalkRegion block) {
    Builder *ir = &walk->ir;
    const Inst *last = &ARRAY_LAST(ir->function->insts);
    if (last->op == OP_BREAK && last->a == block.emitted) {
        ir->function->insts.count--;
        block.breaks--;
    }
    if (block.breaks) {
        ir_end(ir);
        walk->ranges.facts.count = block.facts;
    } else {
        walk_erase(walk, block.emitted);
        ir->regions.count--;
    }
}

// What follows an IF with one arm that jumps knows which way it went.
static void close_if(Walk *walk, WalkRegion region) {
    bool last_arm_jumped = ir_has_jumped(&walk->ir);
    bool then_jumped = region.is_in_else ? region.first_arm_jumped : last_arm_jumped;
    bool else_jumped = region.is_in_else && last_arm_jumped;
    ir_end(&walk->ir);
    walk->ranges.facts.count = region.facts;
    if (then_jumped == else_jumped) return;
    ranges_assume(&walk->ranges, ir_inst(&walk->ir, region.emitted)->a, else_jumped);
    bool is_in_loop = walk->loops.count && ARRAY_LAST(walk->loops) == walk->regions.count - 1;
    if (is_in_loop && !ARRAY_LAST(walk->regions).has_continue) loops_see_exit(walk);
}

static void walk_end(Walk *walk) {
    Builder *ir = &walk->ir;
    WalkRegion region = ARRAY_LAST(walk->regions);
    Op op = (Op)ir_inst(ir, region.emitted)->op;
    if (op == OP_LOOP) {
        if (ARRAY_LAST(ir->function->insts).op != OP_BREAK_IF) loops_emit_bound(walk, 0);
        forget_loop(walk);
    }
    walk->regions.count--;
    if (op == OP_IF) {
        close_if(walk, region);
    } else if (op == OP_BLOCK) {
        close_block(walk, region);
    } else if (region.emitted) {
        ir_end(ir);
        walk->ranges.facts.count = region.facts;
    }
}

static void walk_jump(Walk *walk, Value old) {
    Inst jump = *walk_source_inst(walk, old);
    WalkRegion *region = &walk->regions.items[walk->source->notes[jump.a].link];
    region->breaks += jump.op == OP_BREAK;
    region->has_continue |= jump.op == OP_CONTINUE;
    jump.a = region->emitted;
    ir_append(&walk->ir, jump);
}

// Gives the last instruction before the next bracket of this region, or of the function.
static Value skip_dead_code(const Function *source, Value old) {
    for (; old + 1 < source->insts.count; old++) {
        const Inst *next = &source->insts.items[old + 1];
        if (op_has(next->op, DIVIDES_REGION | CLOSES_REGION)) break;
        if (op_has(next->op, OPENS_REGION)) old = next->c - 1;
    }
    return old;
}

// ---- Calls -------------------------------------------------------------------------------------

static WalkSource *prepare_source(Walk *walk, uint32_t index, const Function *body) {
    WalkSource *source = &walk->sources[index];
    if (source->notes) return source;
    source->copier = copier_begin(&walk->ir, body);
    loops_survey(walk, source);
    return source;
}

// Towers of calls grow exponentially, so the work is bounded as well as what comes of it.
static void check_growth(Walk *walk, const Function *callee) {
    Shader *shader = walk->shader;
    uint64_t limit = walk->context->limits.instructions, budget = shader->options->budget;
    walk->steps += callee->insts.count;
    if (budget && walk_here(walk) > BUDGET_SLACK + (double)budget * MOST_INSTRUCTIONS_A_BYTE)
        context_report(walk->context, UMBER_ERROR, NO_SPAN,
                       "the code is far over the budget of %llu bytes", (unsigned long long)budget);
    else if (walk->steps > limit)
        context_report(walk->context, UMBER_ERROR, shader->entry->span,
                       "the number of instructions, with calls inlined, is over the limit of %llu",
                       (unsigned long long)limit);
    else
        return;
    *shader->entry = *walk->frames.items[0].source->copier.source;
    cost_blame(shader);
    context_stop(walk->context, UMBER_LIMIT);
}

static void push_frame(Walk *walk, WalkSource *source, bool has_one_exit) {
    const Function *body = source->copier.source;
    WalkFrame frame = {
        .source = source, .regions = walk->regions.count, .first_value = walk_here(walk)};
    walk->source = source;
    if (has_one_exit && source->returns_early) {
        if (body->result != TYPE_VOID) frame.result_variable = ir_var(&walk->ir, body->result, 0);
        frame.block = ir_block(&walk->ir);
        open_region(walk, 0, frame.block);
    }
    ARRAY_PUSH(walk->context, walk->frames, frame);
}

static Value enter_call(Walk *walk, Value old, Inst call) {
    const Value *arguments = walk->source->copier.list.items;
    const Function *body = walk->shader->functions.items[call.a];
    check_growth(walk, body);
    WalkSource *callee = prepare_source(walk, call.a, body);
    for (uint32_t i = 0; i < call.c; i++)
        callee->copier.map[i + 1] = arguments[i];
    walk_frame(walk)->position = old;
    push_frame(walk, callee, true);
    return call.c;
}

static bool is_in_memory(const Walk *walk, Value value) {
    return type_kind(walk->ir.pool, ir_type(&walk->ir, value)) == KIND_POINTER;
}

static void emit_return(Walk *walk, Value result) {
    Builder *ir = &walk->ir;
    if (result && is_in_memory(walk, result)) result = ir_load(ir, result);
    if (ir->function == walk->shader->entry && walk->hooks.leave) {
        walk->hooks.leave(walk->hooks.user, ir, result);
        result = 0;
    }
    if (result || ir->regions.count) ir_return(ir, result);
}

// Gives whether this is the frame's only exit, so that `*result` is its result.
static bool walk_return(Walk *walk, Value *result) {
    Builder *ir = &walk->ir;
    WalkFrame *frame = walk_frame(walk);
    if (!frame->block) {
        if (walk->frames.count == 1 && ir->regions.count) {
            emit_return(walk, *result);
            return false;
        }
    } else if (ARRAY_LAST(ir->regions).opener != frame->block ||
               walk->regions.items[frame->regions].breaks) {
        if (*result) aggregate_store(walk, frame->result_variable, *result);
        ir_break(ir, frame->block);
        walk->regions.items[frame->regions].breaks++;
        return false;
    } else if (frame->result_variable) {
        walk_erase(walk, frame->result_variable);
    }
    if (*result && is_in_memory(walk, *result)) {
        Value root = value_root(ir->function, *result);
        if (!value_is_inst(root) || root < frame->first_value) // the caller may change it
            *result = aggregate_load(walk, 0, *result);
    }
    return true;
}

// `result` is 0 unless it came from the frame's only exit.
static Value pop_frame(Walk *walk, Value result) {
    WalkFrame frame = ARRAY_POP(walk->frames);
    if (frame.block) close_block(walk, walk->regions.items[frame.regions]);
    walk->regions.count = frame.regions;
    if (result || !frame.result_variable) return result;
    bool stays = type_stays_in_memory(walk, frame.source->copier.source->result);
    return stays ? frame.result_variable : ir_load(&walk->ir, frame.result_variable);
}

// ---- Instructions ------------------------------------------------------------------------------

static void replace_global(Walk *walk, Value *operand) {
    if (value_is_global(*operand))
        *operand = walk->hooks.use_global(walk->hooks.user, &walk->ir, *operand);
}

static Inst walk_map(Walk *walk, Value old) {
    Copier *copier = &walk->source->copier;
    Inst inst = copier_map(copier, old);
    if (!walk->hooks.use_global) return inst;
    Operands operands = op_operands(inst.op);
    if (operands == OPERANDS_LIST) {
        for (uint32_t i = 0; i < inst.c && inst.op != OP_CALL; i++)
            replace_global(walk, &copier->list.items[i]);
    } else if (operands != OPERANDS_NONE && inst.op != OP_LET) {
        replace_global(walk, &inst.a); // only the first operand is ever a pointer or handle
    }
    return inst;
}

static bool is_tracked(const Walk *walk, Value variable) {
    return value_is_inst(variable) && walk_source_inst(walk, variable)->op == OP_VAR &&
           walk->source->notes[variable].link;
}

static Value walk_value(Walk *walk, Value old, Inst inst) {
    Builder *ir = &walk->ir;
    Value variable = walk_source_inst(walk, old)->a;
    switch (inst.op) {
    case OP_NOP: return 0;
    case OP_LET:
        if (value_is_inst(inst.a) && !ir_inst(ir, inst.a)->origin)
            ir_inst(ir, inst.a)->origin = inst.origin;
        return inst.a;
    case OP_VAR:
        if (is_tracked(walk, old)) loops_see_write(walk, old, inst.a);
        return aggregate_variable(walk, inst);
    case OP_STORE:
        if (is_tracked(walk, variable)) loops_see_write(walk, old, inst.b);
        aggregate_store(walk, inst.a, inst.b);
        return 0;
    case OP_LOAD: {
        if (type_stays_in_memory(walk, inst.type)) return aggregate_load(walk, old, inst.a);
        Value load = ir_append(ir, inst);
        if (is_tracked(walk, variable)) loops_see_load(walk, variable, load);
        return load;
    }
    case OP_ADD:
    case OP_SUBTRACT: // HLSL spells a signed sum more plainly if it cannot wrap
        if (inst.type == TYPE_I32 && loops_is_safe_update(walk, old)) inst.flags |= INST_UNGUARDED;
        return walk_operation(walk, inst);
    default: return walk_operation(walk, inst);
    }
}

// Gives the instruction of the source that the walk goes on after.
static Value walk_control(Walk *walk, Value old, Inst inst) {
    switch (inst.op) {
    case OP_IF: return walk_if(walk, old, inst);
    case OP_ELSE: return walk_else(walk, old);
    case OP_SWITCH: return walk_switch(walk, old, inst);
    case OP_CASE: return walk_case(walk, old, inst);
    case OP_CONTINUING: return walk_continuing(walk, old);
    case OP_LOOP: walk_loop(walk, old, inst); break;
    case OP_BLOCK: open_region(walk, old, ir_append(&walk->ir, inst)); break;
    case OP_BREAK_IF: walk_break_if(walk, inst.a); break;
    case OP_END: walk_end(walk); break;
    default: walk_jump(walk, old); break;
    }
    return old;
}

// Walks the innermost frame from after `*position` until it ends, or enters a call. Gives the
// result of a frame that ends at its only exit.
static Value walk_until_call(Walk *walk, Value *position, bool *has_ended) {
    Copier *copier = &walk->source->copier;
    const Function *source = copier->source;
    *has_ended = true;
    for (Value old = *position + 1; old < source->insts.count; old++) {
        Inst inst = walk_map(walk, old);
        if (inst.op == OP_CALL && walk->target->inlines_calls) {
            *position = enter_call(walk, old, inst);
            *has_ended = false;
            return 0;
        }
        if (!op_has(inst.op, IS_CONTROL)) {
            copier->map[old] = walk_value(walk, old, inst);
            continue;
        }
        if (inst.op == OP_RETURN || inst.op == OP_UNREACHABLE) {
            // The bound on a loop makes reachable what was not.
            if (inst.op == OP_UNREACHABLE && source->result != TYPE_VOID)
                inst.a = constant_zero(walk->ir.pool, source->result);
            if (walk_return(walk, &inst.a)) return inst.a;
        } else {
            old = walk_control(walk, old, inst);
        }
        if (ir_has_jumped(&walk->ir)) old = skip_dead_code(source, old);
    }
    return 0;
}

static void walk_body(Walk *walk, Value position) {
    for (;;) {
        bool has_ended;
        Value result = walk_until_call(walk, &position, &has_ended);
        if (!has_ended) continue;
        Type result_type = walk->source->copier.source->result;
        result = pop_frame(walk, result);
        if (!result && result_type != TYPE_VOID) result = constant_zero(walk->ir.pool, result_type);
        if (walk->frames.count == 0) {
            if (!ir_has_jumped(&walk->ir)) emit_return(walk, result);
            return;
        }
        walk->source = walk_frame(walk)->source;
        position = walk_frame(walk)->position;
        walk->source->copier.map[position] = result;
    }
}

// ---- Functions ---------------------------------------------------------------------------------

static void walk_function(Walk *walk, uint32_t index, uint32_t expected_size) {
    Shader *shader = walk->shader;
    Function *function = shader->functions.items[index];
    const Function *body = function_take_body(shader, function);
    function_reserve(walk->context, function, expected_size);
    walk->ir.function = function;
    walk->ranges.facts.count = walk->ranges.equals.count = 0;
    WalkSource *source = prepare_source(walk, index, body);

    bool is_entry = function == shader->entry;
    if (is_entry && walk->hooks.enter) {
        function->parameter_count = 0;
        function->result = TYPE_VOID;
        walk->hooks.enter(walk->hooks.user, &walk->ir, source->copier.map + 1);
    } else {
        for (Value old = 1; old <= body->parameter_count; old++)
            copier_copy(&source->copier, old);
    }
    if (is_entry && function->stage == UMBER_COMPUTE && !shader->options->no_workgroup_zeroing)
        zero_workgroup_memory(&walk->ir);
    // With one exit, the outputs are written once.
    push_frame(walk, source, walk->target->inlines_calls && body->result != TYPE_VOID);
    walk_body(walk, body->parameter_count);
}

static bool has_untyped_buffers(const Shader *shader) {
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        Type pointee = type_element(&shader->pool, shader->globals.items[i].type);
        if (type_kind(&shader->pool, pointee) == KIND_BUFFER) return true;
    }
    return false;
}

void lower_shader(Shader *shader, const LowerTarget *target, const LowerHooks *hooks) {
    // A parameter can make a buffer smaller, which only specialising keeps track of.
    if (!target->inlines_calls || has_untyped_buffers(shader))
        lower_specialize(shader, target->passes_whole_variables);
    Walk walk = {
        .shader = shader,
        .context = shader->context,
        .target = target,
        .hooks = hooks ? *hooks : (LowerHooks){0},
        .ir = ir_begin(shader, NULL),
        .sources = NEW(shader->context, WalkSource, shader->functions.count),
    };
    walk.ranges = (Ranges){.ir = &walk.ir, .is_off = shader->options->no_range_analysis};

    uint32_t size_so_far = 0;
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        size_so_far += shader->functions.items[i]->insts.count;
        if (!target->inlines_calls)
            walk_function(&walk, i, 0);
        else if (shader->functions.items[i] == shader->entry)
            walk_function(&walk, i, size_so_far);
    }
    if (target->inlines_calls) {
        shader->functions.items[0] = shader->entry;
        shader->functions.count = 1;
    }
}
