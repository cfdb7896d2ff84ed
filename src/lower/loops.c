// What integer variables hold, which loops provably end, and the bound on the others.
//
// A loop ends if some variable moves the same way on every turn and the loop's tests keep it from
// wrapping. The same proof bounds that variable by its initial value.
#include "lower/walk.h"

enum { COUNTERS_TRIED = 4 }; // at each test of a loop

// ---- The survey of a function ------------------------------------------------------------------

static TrackedVariable *surveyed_variable(const WalkSource *source, Value pointer) {
    if (!value_is_inst(pointer) || source->copier.source->insts.items[pointer].op != OP_VAR)
        return NULL;
    uint32_t link = source->notes[pointer].link;
    return link ? &source->variables.items[link - 1] : NULL;
}

static void survey_escape(WalkSource *source, Value pointer) {
    if (surveyed_variable(source, pointer)) source->notes[pointer].link = 0;
}

// While a region is open, its note's `link` is the region around it, and a loop's `loop` says
// whether it has had a CONTINUE.
static void survey_store(WalkSource *source, Value store, Value region) {
    const Inst *insts = source->copier.source->insts.items;
    TrackedVariable *variable = surveyed_variable(source, insts[store].a);
    if (!variable) return;
    bool runs_each_turn = insts[region].op == OP_LOOP && insts[store].a < region &&
                          (store > insts[region].b || !source->notes[region].loop);
    bool is_first = variable->last_store < region;
    source->notes[store] = (SourceNote){.loop = runs_each_turn && is_first ? region : 0};
    if (variable->last_store)
        source->notes[variable->last_store].link = store;
    else
        variable->first_store = store;
    variable->last_store = store;
}

void loops_survey(Walk *walk, WalkSource *source) {
    const Function *function = source->copier.source;
    source->notes = NEW_UNINITIALIZED(walk->context, SourceNote, function->insts.count);
    Value region = 0;
    for (Value old = 1; old < function->insts.count; old++) {
        const Inst *inst = &function->insts.items[old];
        switch (inst->op) {
        case OP_IF:
        case OP_LOOP:
        case OP_SWITCH:
        case OP_BLOCK:
            source->notes[old] = (SourceNote){.link = region};
            region = old;
            break;
        case OP_END: region = source->notes[region].link; break;
        case OP_CONTINUE: source->notes[inst->a].loop = true; break;
        case OP_RETURN:
        case OP_UNREACHABLE: source->returns_early |= region != 0; break;
        case OP_VAR: {
            Type type = type_element(walk->ir.pool, inst->type);
            bool is_tracked = (type == TYPE_I32 || type == TYPE_U32) && !walk->ranges.is_off;
            if (is_tracked) ARRAY_PUSH(walk->context, source->variables, (TrackedVariable){0});
            source->notes[old].link = is_tracked ? source->variables.count : 0;
            break;
        }
        case OP_STORE: survey_store(source, old, region); break;
        case OP_LET: survey_escape(source, inst->a); break;
        case OP_CALL:
            for (uint32_t i = 0; i < inst->c; i++)
                survey_escape(source, inst_list(function, inst)[i]);
            break;
        default: break;
        }
    }
}

// ---- Variables ---------------------------------------------------------------------------------

static void remember_value(Walk *walk, TrackedVariable *variable, Value value) {
    variable->known = value;
    variable->depth = walk->regions.count;
    variable->arm = walk->regions.count ? ARRAY_LAST(walk->regions).arm : 0;
    variable->loops = walk->loops.count;
}

// Whether the walk is still between the brackets where it learnt the variable's value.
static bool is_remembered(const Walk *walk, const TrackedVariable *variable) {
    if (!variable->known || variable->depth > walk->regions.count) return false;
    return variable->depth == 0 || walk->regions.items[variable->depth - 1].arm == variable->arm;
}

static const WalkRegion *open_loop(const Walk *walk, uint32_t depth) {
    return &walk->regions.items[walk->loops.items[depth]];
}

// Whether the innermost loop is one of the function being read, not of a caller.
static bool is_in_own_loop(const Walk *walk) {
    return walk->loops.count && ARRAY_LAST(walk->loops) >= ARRAY_LAST(walk->frames).regions;
}

// Whether a store is the innermost loop's only one to its variable, and runs on every turn.
static bool is_loop_step(const Walk *walk, Value store) {
    if (!store || !is_in_own_loop(walk)) return false;
    SourceNote note = walk->source->notes[store];
    Value loop = open_loop(walk, walk->loops.count - 1)->source;
    return note.loop == loop && (!note.link || note.link > walk_source_inst(walk, loop)->c);
}

void loops_see_write(Walk *walk, Value old, Value value) {
    const Inst *inst = walk_source_inst(walk, old);
    bool is_store = inst->op == OP_STORE;
    TrackedVariable *variable = surveyed_variable(walk->source, is_store ? inst->a : old);
    variable->next_store = is_store ? walk->source->notes[old].link : variable->first_store;
    remember_value(walk, variable, value);
    if (is_store && is_loop_step(walk, old))
        ARRAY_PUSH(walk->context, walk->counters, (LoopCounter){.value = value, .store = old});
}

void loops_see_load(Walk *walk, Value pointer, Value load) {
    TrackedVariable *variable = surveyed_variable(walk->source, pointer);
    bool is_known = is_remembered(walk, variable);
    Value initial = is_known && variable->loops + 1 == walk->loops.count ? variable->known : 0;
    if (is_known && variable->next_store && variable->loops < walk->loops.count) {
        Value outermost = open_loop(walk, variable->loops)->source; // of those entered since
        is_known = variable->next_store > walk_source_inst(walk, outermost)->c;
    }
    if (is_known) {
        ranges_equate(&walk->ranges, load, variable->known);
        return;
    }
    remember_value(walk, variable, load);
    if (is_loop_step(walk, variable->next_store))
        ARRAY_PUSH(walk->context, walk->counters,
                   (LoopCounter){load, variable->next_store, initial});
}

// ---- Loops -------------------------------------------------------------------------------------

typedef enum { COUNTER_UNKNOWN, COUNTER_RISES, COUNTER_FALLS } CounterDirection;

static bool loads_in_loop(const Walk *walk, Value old, Value variable, Value loop) {
    return value_is_inst(old) && old > loop && walk_source_inst(walk, old)->op == OP_LOAD &&
           walk_source_inst(walk, old)->a == variable;
}

// The operand that a store combines its own variable with, as a value of the new function, if it
// is the same on every turn. Else 0.
static Value counter_step(const Walk *walk, const Inst *store, Value loop) {
    if (!value_is_inst(store->b)) return 0;
    const Inst *update = walk_source_inst(walk, store->b);
    if (op_operands(update->op) != OPERANDS_AB) return 0;
    Value step = 0;
    if (loads_in_loop(walk, update->a, store->a, loop))
        step = update->b;
    else if (op_has(update->op, IS_COMMUTATIVE) && loads_in_loop(walk, update->b, store->a, loop))
        step = update->a;
    return value_is_constant(step) || step < loop ? copier_value(&walk->source->copier, step) : 0;
}

static CounterDirection counter_direction(const Walk *walk, LoopCounter counter, Value loop) {
    const Inst *store = walk_source_inst(walk, counter.store);
    Value step_value = counter_step(walk, store, loop);
    if (!step_value) return COUNTER_UNKNOWN;
    Range step = range_of(&walk->ranges, step_value);
    Range now = range_of(&walk->ranges, counter.value);
    Range type = range_of_type(ir_type(&walk->ir, counter.value));
    Op op = (Op)walk_source_inst(walk, store->b)->op;
    if (op == OP_SUBTRACT) step = (Range){-step.high, -step.low};
    if (op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT) {
        if (!range_is_within(step, 0, 31)) return COUNTER_UNKNOWN;
        step = (Range){(int64_t)1 << step.low, (int64_t)1 << step.high};
    }
    switch (op) {
    case OP_ADD:
    case OP_SUBTRACT:
        if (step.low > 0 && now.high + step.high <= type.high) return COUNTER_RISES;
        return step.high < 0 && now.low + step.low >= type.low ? COUNTER_FALLS : COUNTER_UNKNOWN;
    case OP_MULTIPLY:
    case OP_SHIFT_LEFT:
        if (step.low < 2 || now.high > type.high / step.high || !counter.initial) break;
        return range_of(&walk->ranges, counter.initial).low > 0 ? COUNTER_RISES : COUNTER_UNKNOWN;
    case OP_DIVIDE:
    case OP_SHIFT_RIGHT: return step.low >= 2 && now.low > 0 ? COUNTER_FALLS : COUNTER_UNKNOWN;
    default: break;
    }
    return COUNTER_UNKNOWN;
}

void loops_see_exit(Walk *walk) {
    WalkRegion *loop = &ARRAY_LAST(walk->regions);
    uint32_t count = min_u32(walk->counters.count - loop->counters, COUNTERS_TRIED);
    for (uint32_t i = walk->counters.count - count; i < walk->counters.count; i++) {
        LoopCounter *counter = &walk->counters.items[i];
        if (!counter->store) continue;
        CounterDirection direction = counter_direction(walk, *counter, loop->source);
        if (direction == COUNTER_UNKNOWN) continue;
        loop->is_finite = true;
        if (ir_is(&walk->ir, counter->value, OP_LOAD)) // so the test comes before the step
            loop->safe_update = walk_source_inst(walk, counter->store)->b;
        counter->store = 0; // it has given all that it can
        if (!counter->initial) continue;
        bool rises = direction == COUNTER_RISES;
        ranges_assume_ordered(&walk->ranges, rises ? counter->initial : counter->value,
                              rises ? counter->value : counter->initial);
    }
}

bool loops_is_safe_update(const Walk *walk, Value old) {
    return is_in_own_loop(walk) && open_loop(walk, walk->loops.count - 1)->safe_update == old;
}

void loops_reserve_bound(Walk *walk) {
    ir_append(&walk->ir, (Inst){.op = OP_NOP});
}

// The bound is a count of almost 2^64 turns. It goes down, since some Intel drivers hang on one
// that goes up (wgpu issue 7319).
void loops_emit_bound(Walk *walk, Value condition) {
    Builder *ir = &walk->ir;
    const WalkRegion *loop = &ARRAY_LAST(walk->regions);
    if (!loop->is_finite) {
        Value turns = loop->emitted - 1;
        *ir_inst(ir, turns) = (Inst){
            .op = OP_VAR,
            .type = type_pointer(ir->pool, SPACE_FUNCTION, TYPE_VEC2U, ACCESS_READ_WRITE),
            .a = constant_integer(ir->pool, TYPE_VEC2U, UINT32_MAX),
            .origin = shader_add_origin(walk->shader, TEXT_LITERAL("turns_left"), NO_SPAN),
        };
        Value left = ir_load(ir, turns), words[2];
        words[0] = ir_binary(ir, OP_SUBTRACT, ir_extract(ir, left, 0), ir_u32(ir, 1));
        Value borrow =
            ir_convert(ir, SCALAR_U32, ir_compare(ir, OP_EQUAL, words[0], ir_u32(ir, 0)));
        words[1] = ir_binary(ir, OP_SUBTRACT, ir_extract(ir, left, 1), borrow);
        ir_store(ir, turns, ir_construct(ir, TYPE_VEC2U, words, 2));
        Value is_spent = ir_compare(ir, OP_EQUAL, words[1], ir_u32(ir, 0));
        condition = condition ? ir_binary(ir, OP_OR, condition, is_spent) : is_spent;
    }
    if (condition) ir_break_if(ir, condition);
}
