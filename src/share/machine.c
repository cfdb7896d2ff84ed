// Writes one level of a chain:
//
//     var turn = request - the first that this level serves;
//     loop {
//         leaving = 0;
//         var callee = 0;
//         let now = turn++;
//         if now == 0 { segments, each under `if next == its number`; the last sets `callee` }
//         if now >= 1 { callee = request; leaving = 1; }
//         switch callee { case 9: { result = heavy(arguments); } default: { the next level } }
//         if leaving != 0 { break; }
//     }
//
// One more loop surrounds this for each depth of the source's loops, and `leaving` counts those to
// leave. An invocation that is done with a source loop leaves one of them, and so waits for the
// others. Each loop has one exit, at its end: drivers bring invocations together again only where
// all paths meet, and with more exits they would make the heavy calls one group at a time.
#include "share/share.h"

// An `if` joins only the values that its turn sets, where a `switch` would join all for each turn.
// A binary search comes first, down to this many.
enum { TURNS_IN_A_ROW = 8 };

enum { WGSL_MOST_PARAMETERS = 255 }; // that every browser takes

typedef struct {
    Routine *routine;
    Copier *copier;
    const ChainLink *link; // NULL for the host
    uint32_t turn;         // within the routine
} MachineCase;

typedef struct {
    Chain *chain;
    uint32_t depth;
    ChainLevel *level;
    Builder *ir;
    ARRAY(MachineCase) cases; // by turn
    uint32_t loop_depth;
    bool passes_through;
    bool may_idle; // some invocation may end a turn with no call
    Value request, turn, next, leaving;
    Value callee;     // 0 where every turn calls the same
    Value turn_block; // around the turn that is being written, if an exit has the rest to skip
    // A host's jumps out of its stretch wait until after the loops. `jump` counts them from 1.
    ARRAY(Inst) jumps;
    Value jump, returned;
} Machine;

// ---- Values ------------------------------------------------------------------------------------

// It recurses as deep as a chain of pointers, which the depth of types bounds.
static Value machine_fetch(Copier *copier, const ShareNote *notes, Value old) {
    if (!value_is_inst(old) || notes[old].home == HOME_NONE) return copier_value(copier, old);
    Inst inst = copier->source->insts.items[old];
    if (notes[old].home != HOME_RETRACE)
        return inst.op == OP_VAR ? notes[old].variable : ir_load(copier->ir, notes[old].variable);
    if (op_operands(inst.op) == OPERANDS_LIST) { // a TEXEL_POINTER
        Value list[TEXTURE_OPERAND_COUNT];
        for (uint32_t i = 0; i < TEXTURE_OPERAND_COUNT; i++)
            list[i] = machine_fetch(copier, notes, inst_list(copier->source, &inst)[i]);
        return ir_emit_list(copier->ir, inst, list, TEXTURE_OPERAND_COUNT);
    }
    inst.a = machine_fetch(copier, notes, inst.a);
    if (op_operands(inst.op) >= OPERANDS_AB) inst.b = machine_fetch(copier, notes, inst.b);
    if (op_operands(inst.op) >= OPERANDS_ABC) inst.c = machine_fetch(copier, notes, inst.c);
    return ir_append(copier->ir, inst);
}

static void machine_define(Copier *copier, const ShareNote *notes, Value old, Value value) {
    copier->map[old] = value;
    if (notes[old].home != HOME_NONE && value) ir_store(copier->ir, notes[old].variable, value);
}

void machine_copy(Copier *copier, const ShareNote *notes, Value old) {
    if (notes[old].home == HOME_RETRACE) return;
    const Inst *inst = &copier->source->insts.items[old];
    if (inst->op == OP_VAR && notes[old].home != HOME_NONE) {
        machine_define(copier, notes, old, machine_fetch(copier, notes, inst->a));
        return;
    }
    Value scratch[3];
    uint32_t count;
    const Value *operands = inst_operands(copier->source, inst, scratch, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (value_is_inst(operands[i]))
            copier->map[operands[i]] = machine_fetch(copier, notes, operands[i]);
    }
    machine_define(copier, notes, old, copier_copy(copier, old));
}

static Value machine_variable(Builder *ir, Type type, Value initial, const char *name) {
    Value variable = ir_var(ir, type, initial);
    ir_name(ir, variable, text_from(name), NO_SPAN);
    return variable;
}

static void name_after_occupant(Builder *ir, Value value, uint32_t origin, const char *otherwise) {
    ir_inst(ir, value)->origin = origin;
    ir_name(ir, value, text_from(otherwise), NO_SPAN);
}

// Whether an argument or result passes between this rank and what is above it.
static bool slot_crosses(const Slot *slot, uint32_t rank) {
    return slot->highest < rank && rank <= slot->deepest;
}

static void declare_slot(Builder *ir, Slot *slot, Value initial, const char *name) {
    slot->variable = ir_var(ir, slot->type, initial);
    name_after_occupant(ir, slot->variable, slot->origin, name);
}

static Value result_variable(const Machine *machine, const ChainLink *link) {
    return machine->chain->results.slots.items[link->result_slot].variable;
}

static Slot *argument_slot(const Machine *machine, const ChainLink *link, uint32_t argument) {
    return &machine->chain->arguments.slots.items[link->argument_slots[argument]];
}

// ---- Segments ----------------------------------------------------------------------------------

static void set_number(Builder *ir, Value variable, uint32_t number) {
    ir_store(ir, variable, ir_u32(ir, number));
}

static void choose_next(Machine *machine, Value condition, uint32_t if_true, uint32_t if_false) {
    Builder *ir = machine->ir;
    Value first = ir_u32(ir, if_true);
    ir_store(ir, machine->next, ir_select(ir, condition, first, ir_u32(ir, if_false)));
}

// With a single loop, `leaving` is a bool.
static void set_leaving(Machine *machine, uint32_t loops) {
    Builder *ir = machine->ir;
    ir_store(ir, machine->leaving,
             machine->loop_depth ? ir_u32(ir, loops) : constant_bool(ir->pool, loops));
}

static void leave_all_loops(Machine *machine) {
    set_leaving(machine, machine->loop_depth + 1);
}

static uint32_t number_of_jump(Machine *machine, Inst jump) {
    if (jump.op == OP_RETURN) jump.a = 0;
    for (uint32_t i = 0; i < machine->jumps.count; i++) {
        if (machine->jumps.items[i].op == jump.op && machine->jumps.items[i].a == jump.a)
            return i + 1;
    }
    ARRAY_PUSH(machine->ir->shader->context, machine->jumps, jump);
    return machine->jumps.count;
}

static void leave_routine(Machine *machine, const Inst *jump) {
    if (machine->jump && jump->op != OP_UNREACHABLE)
        set_number(machine->ir, machine->jump, number_of_jump(machine, *jump));
    leave_all_loops(machine);
}

static void emit_exit(Machine *machine, const MachineCase *at, const Inst *jump) {
    Builder *ir = machine->ir;
    if (jump->op == OP_RETURN && jump->a)
        ir_store(ir, at->link ? result_variable(machine, at->link) : machine->returned,
                 machine_fetch(at->copier, at->routine->notes, jump->a));
    leave_routine(machine, jump);
    if (machine->turn_block) ir_break(ir, machine->turn_block);
}

static void emit_request(Machine *machine, const MachineCase *at, const Segment *segment) {
    Builder *ir = machine->ir;
    const Inst *call = &at->routine->source->insts.items[segment->end];
    const ChainLink *callee = &machine->chain->sharing->links[call->a];
    for (uint32_t i = 0; i < call->c; i++) {
        Value old = inst_list(at->routine->source, call)[i];
        ir_store(ir, argument_slot(machine, callee, i)->variable,
                 machine_fetch(at->copier, at->routine->notes, old));
    }
    if (machine->callee) set_number(ir, machine->callee, callee->request);
    if (segment->is_tail && segment->end + 1 < at->routine->end)
        leave_routine(machine, call + 1);
    else if (segment->is_tail)
        leave_all_loops(machine);
}

static void emit_choice_of_case(Machine *machine, const MachineCase *at, Value opener) {
    Builder *ir = machine->ir;
    const Function *source = at->routine->source;
    const Inst *insts = source->insts.items;
    Value selector = machine_fetch(at->copier, at->routine->notes, insts[opener].a);
    Value fallback = opener + 1;
    while (!(insts[fallback].flags & INST_DEFAULT))
        fallback = insts[fallback].a;
    Value next = ir_u32(ir, routine_segment_after(at->routine, fallback));
    for (Value arm = opener + 1; arm != insts[opener].c; arm = insts[arm].a) {
        Value segment = ir_u32(ir, routine_segment_after(at->routine, arm));
        for (uint32_t i = 0; i < insts[arm].c && arm != fallback; i++) {
            Value is_chosen = ir_compare(ir, OP_EQUAL, selector, inst_list(source, &insts[arm])[i]);
            next = ir_select(ir, is_chosen, segment, next);
        }
    }
    ir_store(ir, machine->next, next);
}

static void emit_boundary(Machine *machine, const MachineCase *at, uint32_t index) {
    const Routine *routine = at->routine;
    const Segment *segment = &routine->segments.items[index];
    if (segment->end == routine->end) {
        leave_all_loops(machine);
        return;
    }
    const Inst *boundary = &routine->source->insts.items[segment->end];
    if (boundary->op == OP_IF) {
        uint32_t otherwise =
            routine_segment_after(routine, boundary->b ? boundary->b : boundary->c);
        choose_next(machine, machine_fetch(at->copier, routine->notes, boundary->a), index + 1,
                    otherwise);
    } else if (boundary->op == OP_SWITCH) {
        emit_choice_of_case(machine, at, segment->end);
    } else if (segment->ends_loop) {
        uint32_t header = routine_segment_after(routine, boundary->a);
        if (boundary[-1].op == OP_BREAK_IF)
            choose_next(machine, machine_fetch(at->copier, routine->notes, boundary[-1].a),
                        index + 1, header);
        else
            set_number(machine->ir, machine->next, header);
    } else {
        if (boundary->op == OP_CALL) emit_request(machine, at, segment);
        uint32_t target = segment->after_arm ? segment->after_arm : index + 1;
        const Segment *following = &routine->segments.items[target];
        if (!segment->is_tail && following->is_guarded && !following->shares_guard)
            set_number(machine->ir, machine->next, target);
    }
}

static void emit_segment_body(Machine *machine, const MachineCase *at, const Segment *segment,
                              Value block) {
    Builder *ir = machine->ir;
    const Routine *routine = at->routine;
    uint32_t own_depth = ir->regions.count;
    for (Value old = segment->begin; old < segment->end; old++) {
        const Inst *inst = &routine->source->insts.items[old];
        uint32_t target = routine_jump_target(routine, inst);
        if (target) {
            set_number(ir, machine->next, target);
            if (ir->regions.count > own_depth) ir_break(ir, block);
        } else if (routine_is_left_by(routine, inst)) {
            emit_exit(machine, at, inst);
        } else if (!routine->notes[old].is_split &&
                   !(inst->op == OP_BREAK_IF && old + 1 == segment->end)) {
            machine_copy(at->copier, routine->notes, old);
        }
    }
}

static void take_result(const Machine *machine, const Routine *routine, Copier *copier,
                        Value call) {
    if (!routine->notes[call].last_use) return;
    Builder *ir = machine->ir;
    const Inst *inst = &routine->source->insts.items[call];
    Value result = ir_load(ir, result_variable(machine, &machine->chain->sharing->links[inst->a]));
    if (routine->notes[call].home == HOME_NONE) ir_inst(ir, result)->origin = inst->origin;
    machine_define(copier, routine->notes, call, result);
}

static void emit_segment(Machine *machine, const MachineCase *at, uint32_t index) {
    Builder *ir = machine->ir;
    const Routine *routine = at->routine;
    const Segment *segment = &routine->segments.items[index];
    if (segment->is_guarded && !segment->shares_guard) {
        Value next = ir_load(ir, machine->next);
        ir_if(ir, ir_compare(ir, OP_EQUAL, next, ir_u32(ir, index)));
    }
    Value block = segment->has_inner_jump ? ir_block(ir) : 0;
    if (segment->resumes) take_result(machine, routine, at->copier, segment->begin - 1);
    emit_segment_body(machine, at, segment, block);
    if (segment_falls_through(routine, segment)) emit_boundary(machine, at, index);
    if (block) ir_end(ir);
    bool guard_goes_on = segment->next_in_turn && segment[1].shares_guard;
    if (segment->is_guarded && !guard_goes_on) ir_end(ir);
}

// ---- Turns -------------------------------------------------------------------------------------

static void declare_turn_variables(Builder *ir, const Routine *routine, const Segment *segment) {
    for (Value old = segment->begin - segment->resumes; old < segment->end; old++) {
        const Inst *inst = &routine->source->insts.items[old];
        if (routine->notes[old].home != HOME_TURN) continue;
        Type type = inst->op == OP_VAR ? type_element(ir->pool, inst->type) : inst->type;
        routine->notes[old].variable = ir_var(ir, type, 0);
        name_after_occupant(ir, routine->notes[old].variable, inst->origin, "value");
    }
}

static void emit_end_of_source_loop(Machine *machine, const MachineCase *at, uint32_t number,
                                    const Segment *last) {
    Builder *ir = machine->ir;
    uint32_t header = routine_segment_after(at->routine, last->loop);
    Value next = ir_load(ir, machine->next);
    ir_if(ir, ir_compare(ir, OP_EQUAL, next, ir_u32(ir, header)));
    set_number(ir, machine->turn, number - (at->turn - at->routine->segments.items[header].turn));
    ir_else(ir);
    set_leaving(machine, machine->loop_depth + 1 - last->loop_depth);
    ir_end(ir);
}

// An invocation that exits still has its own segment as `next`, so guards keep it out of the rest.
static bool turn_has_early_exit(const MachineCase *at) {
    const Segment *segments = at->routine->segments.items;
    bool has_exited = false;
    for (uint32_t index = at->routine->turns[at->turn]; index;
         index = segments[index].next_in_turn) {
        const Segment *segment = &segments[index];
        if (segment->has_inner_exit || (has_exited && (!segment->is_guarded || segment->ends_loop)))
            return true;
        if (segment->exits && !segment->is_guarded && segment->next_in_turn) return true;
        has_exited |= segment->exits;
    }
    return false;
}

static bool turn_always_calls(const MachineCase *at) {
    const Routine *routine = at->routine;
    const Segment *last = &routine->segments.items[routine->turns[at->turn]];
    while (last->next_in_turn && !last->exits)
        last = &routine->segments.items[last->next_in_turn];
    return !last->exits && last->end < routine->end && routine->notes[last->end].is_site &&
           !last->is_guarded && !last->has_inner_jump;
}

static void emit_turn(Machine *machine, Value turn, uint32_t place) {
    Builder *ir = machine->ir;
    const MachineCase *at = &machine->cases.items[place];
    const Segment *segments = at->routine->segments.items, *loop_end = NULL;
    uint32_t first = at->routine->turns[at->turn];
    Value number = ir_u32(ir, place);
    machine->turn_block = turn_has_early_exit(at) ? ir_block(ir) : 0;
    ir_if(ir, ir_compare(ir, machine->turn_block ? OP_NOT_EQUAL : OP_EQUAL, turn, number));
    if (machine->turn_block) { // so that all ways out meet in one place
        ir_break(ir, machine->turn_block);
        ir_end(ir);
    }
    for (uint32_t index = first; index; index = segments[index].next_in_turn)
        declare_turn_variables(ir, at->routine, &segments[index]);
    for (uint32_t index = first; index && !ir_has_jumped(ir);
         index = segments[index].next_in_turn) {
        emit_segment(machine, at, index);
        if (segments[index].ends_loop) loop_end = &segments[index];
    }
    if (loop_end && !ir_has_jumped(ir)) emit_end_of_source_loop(machine, at, place, loop_end);
    ir_end(ir);
}

static void emit_pass_through(Machine *machine) {
    Builder *ir = machine->ir;
    if (machine->callee) ir_store(ir, machine->callee, machine->request);
    leave_all_loops(machine);
}

// Requests for deeper levels have greater numbers, so they come after the last turn.
static void emit_turns(Machine *machine, Value turn, uint32_t begin, uint32_t end) {
    Builder *ir = machine->ir;
    if (end - begin > TURNS_IN_A_ROW) {
        uint32_t middle = begin + (end - begin) / 2;
        ir_if(ir, ir_compare(ir, OP_LESS, turn, ir_u32(ir, middle)));
        emit_turns(machine, turn, begin, middle);
        ir_else(ir);
        emit_turns(machine, turn, middle, end);
        ir_end(ir);
        return;
    }
    for (uint32_t place = begin; place < end; place++)
        emit_turn(machine, turn, place);
    if (machine->passes_through && end == machine->cases.count) {
        ir_if(ir, ir_compare(ir, OP_GREATER_EQUAL, turn, ir_u32(ir, end)));
        emit_pass_through(machine);
        ir_end(ir);
    }
}

// ---- Calls -------------------------------------------------------------------------------------

static Words slots_crossing(Context *context, const SlotSet *set, uint32_t rank) {
    Words places = {0};
    for (uint32_t i = 0; i < set->slots.count; i++) {
        if (slot_crosses(&set->slots.items[i], rank)) ARRAY_PUSH(context, places, i);
    }
    return places;
}

static void emit_closed_call(Machine *machine, uint32_t function) {
    Builder *ir = machine->ir;
    const ChainLink *link = &machine->chain->sharing->links[function];
    const Function *callee = ir->shader->functions.items[function];
    Value *arguments = NEW(ir->shader->context, Value, callee->parameter_count);
    for (uint32_t i = 0; i < callee->parameter_count; i++)
        arguments[i] = ir_load(ir, argument_slot(machine, link, i)->variable);
    Value result = ir_call(ir, function, arguments);
    if (callee->result != TYPE_VOID) ir_store(ir, result_variable(machine, link), result);
}

// Whether a level above it asks for something below it.
static bool level_passes_through(const ChainLevel *level, uint32_t depth) {
    return level[-1].deepest_call > 2 * depth;
}

static bool level_takes_request(const ChainLevel *level, uint32_t depth) {
    return level->open.count > 1 || level_passes_through(level, depth);
}

static void emit_call_of_next_level(Machine *machine) {
    Builder *ir = machine->ir;
    Context *context = ir->shader->context;
    const Chain *chain = machine->chain;
    uint32_t rank = 2 * (machine->depth + 1), function = machine->level[1].function;
    Words passed = slots_crossing(context, &chain->arguments, rank);
    Words returned = slots_crossing(context, &chain->results, rank);
    Value *arguments = NEW(context, Value, passed.count + 1);
    uint32_t count = 0;
    if (level_takes_request(machine->level + 1, machine->depth + 1))
        arguments[count++] = ir_load(ir, machine->callee);
    for (uint32_t i = 0; i < passed.count; i++)
        arguments[count++] = ir_load(ir, chain->arguments.slots.items[passed.items[i]].variable);
    Value results = ir_call(ir, function, arguments);
    for (uint32_t i = 0; i < returned.count; i++)
        ir_store(ir, chain->results.slots.items[returned.items[i]].variable,
                 returned.count == 1 ? results : ir_extract(ir, results, i));
}

static uint32_t count_callees(const Machine *machine) {
    return machine->level->closed.count + (machine->depth + 1 < machine->chain->levels.count);
}

// Whether a turn has to say what it calls, if anything.
static bool needs_callee(const Machine *machine) {
    uint32_t count = count_callees(machine);
    if (count != 1 || machine->may_idle) return count > 0;
    return !machine->level->closed.count &&
           level_takes_request(machine->level + 1, machine->depth + 1);
}

static void emit_callee(Machine *machine, uint32_t place) {
    if (place < machine->level->closed.count)
        emit_closed_call(machine, machine->level->closed.items[place]);
    else
        emit_call_of_next_level(machine);
}

static void emit_calls(Machine *machine) {
    Builder *ir = machine->ir;
    uint32_t count = count_callees(machine);
    if (count == 0) return;
    Value callee = machine->may_idle || count > 1 ? ir_load(ir, machine->callee) : 0;
    if (machine->may_idle) ir_if(ir, ir_compare(ir, OP_NOT_EQUAL, callee, ir_u32(ir, 0)));
    if (count > 1) ir_switch(ir, callee);
    for (uint32_t place = 0; place < count; place++) {
        if (place + 1 < count) {
            uint32_t function = machine->level->closed.items[place];
            Value request = ir_u32(ir, machine->chain->sharing->links[function].request);
            ir_case(ir, &request, 1, false);
        } else if (count > 1) {
            ir_case(ir, NULL, 0, true);
        }
        emit_callee(machine, place);
    }
    if (count > 1) ir_end(ir);
    if (machine->may_idle) ir_end(ir);
}

// ---- Levels ------------------------------------------------------------------------------------

static void add_routine(Machine *machine, Routine *routine, Copier *copier, const ChainLink *link) {
    for (uint32_t turn = 0; turn < routine->turn_count; turn++) {
        MachineCase at = {routine, copier, link, turn};
        ARRAY_PUSH(machine->ir->shader->context, machine->cases, at);
        machine->may_idle |= !turn_always_calls(&at);
    }
    for (Value old = routine->begin; old < routine->end; old++) {
        ShareNote *note = &routine->notes[old];
        if (note->home == HOME_SLOT)
            note->variable = machine->level->saved.slots.items[note->slot].variable;
    }
    machine->loop_depth = max_u32(machine->loop_depth, routine->loop_depth);
}

static Machine begin_machine(Chain *chain, uint32_t depth, Builder *ir) {
    Machine machine = {
        .chain = chain, .depth = depth, .level = &chain->levels.items[depth], .ir = ir};
    for (uint32_t i = 0; i < machine.level->saved.slots.count; i++)
        declare_slot(ir, &machine.level->saved.slots.items[i], 0, "saved");
    for (uint32_t i = 0; i < chain->results.slots.count; i++) {
        Slot *slot = &chain->results.slots.items[i];
        if (slot_crosses(slot, 2 * depth) || slot_crosses(slot, 2 * depth + 1))
            declare_slot(ir, slot, 0, "result");
    }
    return machine;
}

static void emit_machine(Machine *machine, Value first_turn) {
    Builder *ir = machine->ir;
    machine->turn = machine_variable(ir, TYPE_U32, first_turn, "turn");
    machine->next = machine_variable(ir, TYPE_U32, ir_u32(ir, 0), "next");
    machine->leaving =
        machine_variable(ir, machine->loop_depth ? TYPE_U32 : TYPE_BOOL, 0, "leaving");
    // Only the source's loops repeat turns, so the outermost loop needs no bound.
    for (uint32_t i = 0; i <= machine->loop_depth; i++)
        ir_append(ir, (Inst){.op = OP_LOOP, .flags = INST_NO_UNROLL | (i ? 0 : INST_UNGUARDED)});
    set_leaving(machine, 0);
    if (needs_callee(machine))
        machine->callee = machine_variable(ir, TYPE_U32, ir_u32(ir, 0), "callee");
    for (uint32_t i = 0; i < machine->chain->arguments.slots.count; i++) {
        Slot *slot = &machine->chain->arguments.slots.items[i];
        if (!slot_crosses(slot, 2 * machine->depth + 1)) continue;
        bool passes = machine->passes_through && slot_crosses(slot, 2 * machine->depth);
        declare_slot(ir, slot, passes ? slot->parameter : 0, "argument");
    }

    Value turn = ir_load(ir, machine->turn);
    ir_name(ir, turn, TEXT_LITERAL("now"), NO_SPAN);
    ir_store(ir, machine->turn, ir_binary(ir, OP_ADD, turn, ir_u32(ir, 1)));
    emit_turns(machine, turn, 0, machine->cases.count);
    emit_calls(machine);
    // A loop that its bound has ended leaves `leaving` too low, and ends those around it too.
    for (uint32_t inside = 0; inside <= machine->loop_depth; inside++) {
        ir_continuing(ir);
        Value leaving = ir_load(ir, machine->leaving);
        if (machine->loop_depth)
            leaving = ir_compare(ir, OP_NOT_EQUAL, leaving, ir_u32(ir, inside));
        ir_break_if(ir, leaving);
        ir_end(ir);
    }
}

// That of the calls with the host's type of result, if there are any, so that they can be tails.
static Value variable_for_returns(Machine *machine, Type type) {
    const SlotSet *results = &machine->chain->results;
    for (uint32_t i = 0; i < results->slots.count; i++) {
        const Slot *slot = &results->slots.items[i];
        if (slot->type == type && slot_crosses(slot, 1)) return slot->variable;
    }
    return machine_variable(machine->ir, type, 0, "returned");
}

static void emit_waiting_jump(const Machine *machine, const Copier *copier, Inst jump) {
    bool has_result = jump.op == OP_RETURN && machine->returned;
    jump.a = has_result ? ir_load(machine->ir, machine->returned) : copier_value(copier, jump.a);
    ir_append(machine->ir, jump);
}

void machine_emit_host(Chain *chain, Routine *routine, Copier *copier) {
    Builder *ir = copier->ir;
    Machine machine = begin_machine(chain, 0, ir);
    add_routine(&machine, routine, copier, NULL);
    const Inst *insts = routine->source->insts.items, *last = &insts[routine->end - 1];
    bool has_exits = false, always_returns = last->op == OP_RETURN;
    for (Value old = routine->begin; old < routine->end; old++) {
        if (!routine_is_left_by(routine, &insts[old])) continue;
        has_exits = true;
        always_returns &= insts[old].op == OP_RETURN;
        if (!machine.returned && insts[old].op == OP_RETURN && insts[old].a)
            machine.returned = variable_for_returns(&machine, routine->source->result);
    }
    if (has_exits && !always_returns)
        machine.jump = machine_variable(ir, TYPE_U32, ir_u32(ir, 0), "jump");
    emit_machine(&machine, ir_u32(ir, 0));

    // If the stretch ends in a return, that is what is left when no other jump was taken.
    Inst final = {.op = OP_RETURN};
    uint32_t untested = last->op == OP_RETURN ? number_of_jump(&machine, final) : 0;
    for (uint32_t number = 1; number <= machine.jumps.count; number++) {
        if (number == untested) continue;
        Value taken = ir_load(ir, machine.jump);
        ir_if(ir, ir_compare(ir, OP_EQUAL, taken, ir_u32(ir, number)));
        emit_waiting_jump(&machine, copier, machine.jumps.items[number - 1]);
        ir_end(ir);
    }
    if (untested)
        emit_waiting_jump(&machine, copier, final);
    else if (routine->segments.items[routine->notes[routine->end - 1].segment].is_tail)
        take_result(&machine, routine, copier, routine->end - 1);
}

static void emit_level_return(Machine *machine) {
    Builder *ir = machine->ir;
    Context *context = ir->shader->context;
    Words returned = slots_crossing(context, &machine->chain->results, 2 * machine->depth);
    if (returned.count == 0) return;
    Value *results = NEW(context, Value, returned.count);
    for (uint32_t i = 0; i < returned.count; i++)
        results[i] = ir_load(ir, machine->chain->results.slots.items[returned.items[i]].variable);
    ir->function->result =
        returned.count == 1 ? ir_type(ir, results[0])
                            : share_results_type(ir, ir->function->name, results, returned.count);
    ir_return(ir, ir_construct(ir, ir->function->result, results, returned.count));
}

void machine_add_level(Chain *chain, uint32_t depth) {
    Sharing *sharing = chain->sharing;
    Shader *shader = sharing->shader;
    ChainLevel *level = &chain->levels.items[depth];
    const Function *first = shader->functions.items[level->open.items[0]];
    Text name = text_format(shader->context, "%.*s%s", TEXT_ARGUMENTS(first->name),
                            level->open.count == 1 ? "_shared" : "_and_others");
    Builder ir = ir_begin(shader, function_new(shader, name, TYPE_VOID));
    ir.function->span = first->span;
    Value request = level_takes_request(level, depth) ? ir_parameter(&ir, TYPE_U32) : 0;
    if (request) ir_name(&ir, request, TEXT_LITERAL("request"), NO_SPAN);
    for (uint32_t i = 0; i < chain->arguments.slots.count; i++) {
        Slot *slot = &chain->arguments.slots.items[i];
        if (!slot_crosses(slot, 2 * depth)) continue;
        slot->parameter = ir_parameter(&ir, slot->type);
        name_after_occupant(&ir, slot->parameter, slot->origin, "given");
    }
    if (shader->options->target == UMBER_WGSL &&
        ir.function->parameter_count > WGSL_MOST_PARAMETERS)
        context_fail_limit(shader->context, first->span,
                           "the number of parameters, with calls shared,", WGSL_MOST_PARAMETERS);

    Machine machine = begin_machine(chain, depth, &ir);
    machine.request = request;
    machine.passes_through = level_passes_through(level, depth);
    Copier *copiers = NEW(shader->context, Copier, level->open.count);
    for (uint32_t i = 0; i < level->open.count; i++) {
        ChainLink *link = &sharing->links[level->open.items[i]];
        copiers[i] = copier_begin(&ir, link->routine.source);
        for (Value parameter = 1; parameter < link->routine.begin; parameter++)
            copiers[i].map[parameter] = argument_slot(&machine, link, parameter - 1)->parameter;
        add_routine(&machine, &link->routine, &copiers[i], link);
    }
    Value lowest = ir_u32(&ir, sharing->links[level->open.items[0]].request);
    emit_machine(&machine, request ? ir_binary(&ir, OP_SUBTRACT, request, lowest) : ir_u32(&ir, 0));
    emit_level_return(&machine);
    level->function = shader_add_function(shader, ir.function);
    ARRAY_PUSH(shader->context, sharing->order, level->function);
}
