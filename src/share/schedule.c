// Decides in which turn of a shared loop each part of a routine runs, and where its values wait.
//
// All invocations count the turns together. One that a branch takes past some calls idles until the
// turn in which the paths meet again, so none gets ahead of the others. A segment's turn is the
// greatest number of calls on a path to it, which lets the arms of a branch share their turns. A
// loop of the source has its turns to itself.
#include "share/share.h"

// ---- Slots -------------------------------------------------------------------------------------

static uint32_t slot_kind(Context *context, SlotSet *set, Type type) {
    uint32_t hash = hash_word(0, type);
    TableProbe probe = table_probe(&set->table, hash);
    for (uint32_t id; (id = table_next(&probe));) {
        if (set->slots.items[id - 1].type == type) return set->slots.items[id - 1].kind;
    }
    table_add(context, &set->table, hash, set->slots.count + 1); // the slot that is made next
    ARRAY_PUSH(context, set->kinds, 0);
    return set->kinds.count - 1;
}

uint32_t slot_take(Context *context, SlotSet *set, Type type, uint32_t origin) {
    uint32_t kind = slot_kind(context, set, type), id = set->kinds.items[kind];
    if (!id) {
        ARRAY_PUSH(context, set->slots, (Slot){.type = type, .kind = kind, .origin = origin});
        return set->slots.count - 1;
    }
    Slot *slot = &set->slots.items[id - 1];
    set->kinds.items[kind] = slot->next_free;
    if (slot->origin != origin) slot->origin = 0;
    return id - 1;
}

void slot_release(SlotSet *set, uint32_t slot) {
    uint32_t *first_free = &set->kinds.items[set->slots.items[slot].kind];
    set->slots.items[slot].next_free = *first_free;
    *first_free = slot + 1;
}

// ---- Segments ----------------------------------------------------------------------------------

static const Inst *routine_inst(const Routine *routine, Value value) {
    return &routine->source->insts.items[value];
}

static Segment *segment_at(const Routine *routine, Value position) {
    return &routine->segments.items[routine->notes[position].segment];
}

static void mark_split_regions(Context *context, Routine *routine) {
    Words open = {0};
    for (Value at = routine->begin; at < routine->end; at++) {
        const Inst *inst = routine_inst(routine, at);
        bool holds_site = routine->notes[at].is_site;
        if (op_has(inst->op, OPENS_REGION)) ARRAY_PUSH(context, open, at);
        if (inst->op == OP_END) holds_site = routine->notes[ARRAY_POP(open)].is_split;
        if (holds_site && open.count) routine->notes[ARRAY_LAST(open)].is_split = true;
    }
}

bool routine_is_left_by(const Routine *routine, const Inst *inst) {
    if (inst->op == OP_BREAK || inst->op == OP_CONTINUE) return inst->a < routine->begin;
    return op_has(inst->op, IS_JUMP);
}

// A host's first call is none, lest its loop have a single turn.
static bool is_tail_call(const Routine *routine, Value call) {
    bool is_last = call + 1 == routine->end;
    const Inst *next = routine_inst(routine, call + !is_last);
    bool returns = next->op == OP_RETURN && (next->a == call || !next->a);
    return (is_last || returns) && (!routine->is_host || routine->segments.count > 1);
}

static void cut_segments(Context *context, Routine *routine) {
    Segment segment = {.begin = routine->begin};
    ARRAY_PUSH(context, routine->segments, segment);
    for (Value at = routine->begin, whole_until = 0; at < routine->end; at++) {
        const Inst *inst = routine_inst(routine, at);
        ShareNote *note = &routine->notes[at];
        note->segment = routine->segments.count;
        if (at > whole_until && op_has(inst->op, OPENS_REGION) && !note->is_split)
            whole_until = inst->c;
        segment.exits |= routine_is_left_by(routine, inst);
        if (at <= whole_until) {
            segment.has_inner_exit |= routine_is_left_by(routine, inst);
            bool names_region = inst->op == OP_BREAK || inst->op == OP_CONTINUE;
            segment.has_inner_jump |=
                names_region && inst->a >= routine->begin && routine->notes[inst->a].is_split;
            continue;
        }
        if (!note->is_site && (!op_has(inst->op, IS_BRACKET) || inst->op == OP_BLOCK)) continue;
        segment.end = at;
        segment.is_tail = note->is_site && is_tail_call(routine, at);
        ARRAY_PUSH(context, routine->segments, segment);
        if (segment.is_tail && at + 1 < routine->end) routine->notes[++at].segment = note->segment;
        segment = (Segment){.begin = at + 1, .resumes = note->is_site && !segment.is_tail};
    }
    segment.end = routine->end;
    ARRAY_PUSH(context, routine->segments, segment);
}

uint32_t routine_segment_after(const Routine *routine, Value boundary) {
    return routine->notes[boundary].segment + 1;
}

uint32_t routine_jump_target(const Routine *routine, const Inst *jump) {
    if (jump->op != OP_BREAK && jump->op != OP_CONTINUE) return 0;
    if (jump->a < routine->begin || !routine->notes[jump->a].is_split) return 0;
    const Inst *region = routine_inst(routine, jump->a);
    return routine_segment_after(routine, jump->op == OP_BREAK ? region->c : region->b);
}

bool segment_falls_through(const Routine *routine, const Segment *segment) {
    if (segment->begin == segment->end) return segment->edge_count > 0;
    return !op_has(routine_inst(routine, segment->end - 1)->op, IS_JUMP);
}

// ---- Turns -------------------------------------------------------------------------------------

typedef struct {
    Routine *routine;
    uint32_t latest;   // the greatest turn so far
    uint32_t earliest; // that is left, after the loops so far
    uint32_t furthest; // segment that an edge so far leads to
    Words regions;     // the split ones that are open
    Value loop;        // the innermost of them that is a loop
    uint32_t loop_depth;
} TurnCounter;

static void add_edge(TurnCounter *counter, uint32_t turn, uint32_t target) {
    Segment *segment = &counter->routine->segments.items[target];
    segment->turn = max_u32(segment->turn, turn);
    segment->edge_count++;
    counter->furthest = max_u32(counter->furthest, target);
}

static void add_boundary_edges(Context *context, TurnCounter *counter, uint32_t index) {
    Routine *routine = counter->routine;
    Segment *segment = &routine->segments.items[index];
    const Inst *boundary = routine_inst(routine, segment->end);
    bool falls_through = segment_falls_through(routine, segment);
    uint32_t turn = segment->turn, target = index + 1;
    switch (boundary->op) {
    case OP_CALL:
        falls_through = !segment->is_tail;
        counter->latest = max_u32(counter->latest, ++turn);
        break;
    case OP_IF:
        add_edge(counter, turn,
                 routine_segment_after(routine, boundary->b ? boundary->b : boundary->c));
        ARRAY_PUSH(context, counter->regions, segment->end);
        break;
    case OP_SWITCH:
        for (Value at = segment->end + 1; at != boundary->c; at = routine_inst(routine, at)->a)
            add_edge(counter, turn, routine_segment_after(routine, at));
        ARRAY_PUSH(context, counter->regions, segment->end);
        return;
    case OP_ELSE:
    case OP_CASE:
        target =
            routine_segment_after(routine, routine_inst(routine, ARRAY_LAST(counter->regions))->c);
        segment->after_arm = target;
        break;
    case OP_LOOP:
        routine->notes[segment->end].outer_loop = counter->loop;
        counter->loop = segment->end;
        counter->earliest = counter->latest + 1;
        routine->loop_depth = max_u32(routine->loop_depth, ++counter->loop_depth);
        break;
    case OP_END: {
        Op opener = (Op)routine_inst(routine, boundary->a)->op;
        counter->regions.count -= opener == OP_IF || opener == OP_SWITCH;
        if (opener != OP_LOOP) break;
        counter->loop = routine->notes[boundary->a].outer_loop;
        counter->earliest = counter->latest + 1;
        counter->loop_depth--;
        break;
    }
    default: break;
    }
    if (falls_through) add_edge(counter, turn, target);
}

static bool segment_ends_loop(const Routine *routine, const Segment *segment) {
    return segment->end < routine->end && routine_inst(routine, segment->end)->op == OP_END &&
           routine_inst(routine, routine_inst(routine, segment->end)->a)->op == OP_LOOP;
}

// Whether the invocations that go on to the next segment, in this turn, are all there are in both.
static bool only_runs_on(const Routine *routine, const Segment *segment) {
    Op boundary = (Op)routine_inst(routine, segment->end)->op;
    bool is_plain = boundary == OP_CONTINUING || (boundary == OP_END && !segment->ends_loop);
    return is_plain && segment->is_guarded && !segment->has_inner_jump &&
           segment_falls_through(routine, segment) && segment[1].edge_count == 1 &&
           segment[1].turn == segment->turn && segment[1].is_guarded;
}

static void count_turns(Context *context, Routine *routine) {
    TurnCounter counter = {.routine = routine};
    routine->segments.items[1].edge_count = 1;
    for (uint32_t index = 1; index < routine->segments.count; index++) {
        Segment *segment = &routine->segments.items[index];
        segment->ends_loop = segment_ends_loop(routine, segment);
        if (!segment->edge_count || segment->ends_loop)
            segment->turn = max_u32(segment->turn, counter.latest);
        segment->turn = max_u32(segment->turn, counter.earliest);
        segment->is_guarded =
            counter.furthest > index || segment->turn < counter.latest || !segment->edge_count;
        segment->shares_guard = index > 1 && only_runs_on(routine, segment - 1);
        segment->loop = counter.loop;
        segment->loop_depth = counter.loop_depth;
        counter.latest = max_u32(counter.latest, segment->turn);
        for (Value at = segment->begin; at < segment->end; at++) {
            uint32_t target = routine_jump_target(routine, routine_inst(routine, at));
            if (target) add_edge(&counter, segment->turn, target);
        }
        if (segment->end < routine->end) add_boundary_edges(context, &counter, index);
    }
    routine->turns = NEW(context, uint32_t, counter.latest + 1);
    for (uint32_t index = routine->segments.count; --index > 0;) {
        Segment *segment = &routine->segments.items[index];
        if (!segment->edge_count && segment->begin == segment->end && !segment->ends_loop) continue;
        routine->turn_count = max_u32(routine->turn_count, segment->turn + 1);
        segment->next_in_turn = routine->turns[segment->turn];
        routine->turns[segment->turn] = index;
    }
}

// ---- Homes -------------------------------------------------------------------------------------

bool share_is_retraced(const Pool *pool, const Inst *inst) {
    return inst->op != OP_VAR && inst->op != OP_PARAMETER && share_is_reference(pool, inst->type);
}

// The order in which things run. What follows a host's routine comes last.
static uint64_t running_order(const Routine *routine, Value position) {
    if (position >= routine->end) return UINT64_MAX;
    return position ? (uint64_t)segment_at(routine, position)->turn << 32 | position : 0;
}

static void note_use(const Routine *routine, Value value, Value use) {
    if (!value_is_inst(value) || value < routine->begin) return;
    // Every turn of a loop needs what was defined before it.
    Value loop = use < routine->end ? segment_at(routine, use)->loop : 0;
    for (; loop > value; loop = routine->notes[loop].outer_loop)
        use = routine_inst(routine, loop)->c;
    Value *last_use = &routine->notes[value].last_use;
    if (running_order(routine, use) > running_order(routine, *last_use)) *last_use = use;
}

static HomeKind choose_home(const Pool *pool, const Routine *routine, Value value) {
    const ShareNote *note = &routine->notes[value];
    const Inst *inst = routine_inst(routine, value);
    if (!note->last_use || inst->type == TYPE_VOID) return HOME_NONE;
    const Segment *defined = segment_at(routine, value);
    if (note->is_site && defined->is_tail) return HOME_NONE;
    if (note->is_site) defined++;
    const Segment *used =
        note->last_use < routine->end ? segment_at(routine, note->last_use) : NULL;
    if (used == defined) return HOME_NONE;
    bool is_one_turn = used && used->turn == defined->turn;
    if (is_one_turn && !defined->is_guarded && !defined->has_inner_jump) return HOME_NONE;
    if (share_is_retraced(pool, inst)) return HOME_RETRACE;
    return is_one_turn ? HOME_TURN : HOME_SLOT;
}

static void choose_homes(const Pool *pool, Routine *routine) {
    for (Value at = routine->end; at-- > routine->begin;) {
        const Inst *inst = routine_inst(routine, at);
        ShareNote *note = &routine->notes[at];
        if (routine->is_host && routine->final_uses[at] >= routine->end)
            note->last_use = routine->end;
        note->home = (uint8_t)choose_home(pool, routine, at);
        Value scratch[3];
        uint32_t count;
        const Value *operands = inst_operands(routine->source, inst, scratch, &count);
        for (uint32_t i = 0; i < count; i++) {
            note_use(routine, operands[i], at);
            if (share_is_retraced(pool, inst) && note->last_use)
                note_use(routine, operands[i], note->last_use);
        }
    }
}

static void take_slot_for(Shader *shader, Routine *routine, SlotSet *slots, Value value) {
    ShareNote *note = &routine->notes[value];
    if (note->home != HOME_SLOT) return;
    const Inst *inst = routine_inst(routine, value);
    Type type = inst->op == OP_VAR ? type_element(&shader->pool, inst->type) : inst->type;
    note->slot = slot_take(shader->context, slots, type, inst->origin);
    if (note->last_use >= routine->end) return;
    note->next_expiring = routine->notes[note->last_use].expiring;
    routine->notes[note->last_use].expiring = value;
}

// A linear scan, in running order.
static void assign_slots(Shader *shader, Routine *routine, SlotSet *slots) {
    for (uint32_t turn = 0; turn < routine->turn_count; turn++) {
        for (uint32_t index = routine->turns[turn]; index;) {
            const Segment *segment = &routine->segments.items[index];
            if (segment->resumes) take_slot_for(shader, routine, slots, segment->begin - 1);
            for (Value at = segment->begin; at <= segment->end && at < routine->end; at++) {
                for (Value old = routine->notes[at].expiring; old;
                     old = routine->notes[old].next_expiring)
                    slot_release(slots, routine->notes[old].slot);
                if (at < segment->end) take_slot_for(shader, routine, slots, at);
            }
            index = segment->next_in_turn;
        }
    }
}

void share_schedule(Shader *shader, Routine *routine, SlotSet *slots) {
    mark_split_regions(shader->context, routine);
    cut_segments(shader->context, routine);
    count_turns(shader->context, routine);
    choose_homes(&shader->pool, routine);
    assign_slots(shader, routine, slots);
}
