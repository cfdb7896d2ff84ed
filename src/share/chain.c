// Finds the stretches of a host that get a loop, and lays out the chain of levels below each.
#include "share/share.h"

static bool is_shared_call(const Sharing *sharing, const Inst *inst) {
    return inst->op == OP_CALL && !(inst->flags & INST_NOT_SHARED) &&
           sharing->roles[inst->a].is_shared;
}

static Routine whole_function(const Sharing *sharing, uint32_t index) {
    const Function *function = sharing->shader->functions.items[index];
    return (Routine){.source = function,
                     .begin = function->parameter_count + 1,
                     .end = function->insts.count,
                     .notes = NEW(sharing->shader->context, ShareNote, function->insts.count)};
}

// Counts a routine's shared calls, and lists the functions that are new to the chain.
static void count_sites(Sharing *sharing, const Routine *routine, Words *members) {
    Context *context = sharing->shader->context;
    sharing->instruction_count += routine->end - routine->begin;
    if (sharing->instruction_count > context->limits.instructions)
        context_fail_limit(context, routine->source->span,
                           "the number of instructions, with calls shared,",
                           context->limits.instructions);
    for (Value at = routine->begin; at < routine->end; at++) {
        const Inst *inst = &routine->source->insts.items[at];
        if (!is_shared_call(sharing, inst)) continue;
        ChainLink *link = &sharing->links[inst->a];
        if (link->chain != sharing->chain_count) {
            *link = (ChainLink){.chain = sharing->chain_count};
            ARRAY_PUSH(context, *members, inst->a);
        }
        link->site_count++;
    }
}

// Marks a routine's sites, and puts each function whose last site this is into its level. Levels
// are visited in order, so that is the highest level that it can have.
static void place_callees(Chain *chain, Routine *routine, uint32_t level) {
    Sharing *sharing = chain->sharing;
    Context *context = sharing->shader->context;
    for (Value at = routine->begin; at < routine->end; at++) {
        const Inst *inst = &routine->source->insts.items[at];
        if (!is_shared_call(sharing, inst)) continue;
        ChainLink *link = &sharing->links[inst->a];
        bool is_open = sharing->roles[inst->a].is_open;
        if (!is_open && link->site_count == 1) continue;
        routine->notes[at].is_site = true;
        if (link->sites_seen == 0) link->first_caller = level;
        if (++link->sites_seen < link->site_count) continue;
        link->rank = 2 * level + (is_open ? 2 : 1);
        if (is_open && chain->levels.count == level + 1)
            ARRAY_PUSH(context, chain->levels, (ChainLevel){0});
        Words *list =
            is_open ? &chain->levels.items[level + 1].open : &chain->levels.items[level].closed;
        ARRAY_PUSH(context, *list, inst->a);
    }
}

static uint32_t take_passing_slot(Context *context, SlotSet *set, const Inst *value,
                                  const ChainLink *callee) {
    uint32_t place = slot_take(context, set, value->type, value->origin);
    Slot *slot = &set->slots.items[place];
    uint32_t caller_rank = 2 * callee->first_caller;
    slot->highest = slot->deepest ? min_u32(slot->highest, caller_rank) : caller_rank;
    slot->deepest = max_u32(slot->deepest, callee->rank);
    return place;
}

static void assign_passing_slots(Chain *chain, uint32_t index) {
    Context *context = chain->sharing->shader->context;
    const Function *function = chain->sharing->shader->functions.items[index];
    ChainLink *link = &chain->sharing->links[index];
    link->argument_slots = NEW(context, uint32_t, function->parameter_count);
    for (uint32_t i = 0; i < function->parameter_count; i++)
        link->argument_slots[i] =
            take_passing_slot(context, &chain->arguments, &function->insts.items[i + 1], link);
    for (uint32_t i = function->parameter_count; i-- > 0;)
        slot_release(&chain->arguments, link->argument_slots[i]);
    if (function->result != TYPE_VOID) {
        Inst result = {.type = function->result};
        link->result_slot = take_passing_slot(context, &chain->results, &result, link);
        slot_release(&chain->results, link->result_slot);
    }
    ChainLevel *caller = &chain->levels.items[link->first_caller];
    caller->deepest_call = max_u32(caller->deepest_call, link->rank);
}

static void schedule_chain(Chain *chain) {
    Sharing *sharing = chain->sharing;
    uint32_t request = 1;
    for (uint32_t depth = 0; depth < chain->levels.count; depth++) {
        ChainLevel *level = &chain->levels.items[depth];
        for (uint32_t i = 0; i < level->open.count; i++) {
            ChainLink *link = &sharing->links[level->open.items[i]];
            share_schedule(sharing->shader, &link->routine, &level->saved);
            link->request = request;
            request += link->routine.turn_count;
            assign_passing_slots(chain, level->open.items[i]);
        }
        for (uint32_t i = 0; i < level->closed.count; i++) {
            sharing->links[level->closed.items[i]].request = request++;
            assign_passing_slots(chain, level->closed.items[i]);
        }
    }
    for (ChainLevel *level = chain->levels.items; level < &ARRAY_LAST(chain->levels); level++)
        level[1].deepest_call = max_u32(level[1].deepest_call, level->deepest_call);
}

// Gives false, and emits nothing, if no function has two calls for a loop to share.
static bool emit_chain(Sharing *sharing, Routine *stretch, Copier *copier) {
    Context *context = sharing->shader->context;
    Words members = {0};
    sharing->chain_count++;
    count_sites(sharing, stretch, &members);
    for (uint32_t i = 0; i < members.count; i++) {
        if (!sharing->roles[members.items[i]].is_open) continue;
        ChainLink *link = &sharing->links[members.items[i]];
        link->routine = whole_function(sharing, members.items[i]);
        count_sites(sharing, &link->routine, &members);
    }

    Chain chain = {.sharing = sharing};
    ARRAY_PUSH(context, chain.levels, (ChainLevel){0});
    place_callees(&chain, stretch, 0);
    for (uint32_t level = 1; level < chain.levels.count; level++) {
        for (uint32_t i = 0; i < chain.levels.items[level].open.count; i++) {
            uint32_t function = chain.levels.items[level].open.items[i];
            place_callees(&chain, &sharing->links[function].routine, level);
        }
    }
    if (chain.levels.count == 1 && chain.levels.items[0].closed.count == 0) return false;

    schedule_chain(&chain);
    share_schedule(sharing->shader, stretch, &chain.levels.items[0].saved);
    for (uint32_t level = chain.levels.count; --level > 0;)
        machine_add_level(&chain, level);
    machine_emit_host(&chain, stretch, copier);
    return true;
}

// ---- Stretches ---------------------------------------------------------------------------------

typedef struct {
    const Function *source;
    uint32_t *sites_before, *pins_before; // by instruction
} HostSurvey;

static HostSurvey survey_host(const Sharing *sharing, const Function *source) {
    Context *context = sharing->shader->context;
    HostSurvey survey = {source, NEW(context, uint32_t, source->insts.count + 1),
                         NEW(context, uint32_t, source->insts.count + 1)};
    for (Value at = 0; at < source->insts.count; at++) {
        const Inst *inst = &source->insts.items[at];
        survey.sites_before[at + 1] = survey.sites_before[at] + is_shared_call(sharing, inst);
        survey.pins_before[at + 1] = survey.pins_before[at] + ((inst->flags & INST_PINNED) != 0);
    }
    return survey;
}

static Value statement_end(const Function *source, Value statement) {
    const Inst *inst = &source->insts.items[statement];
    return (op_has(inst->op, OPENS_REGION) ? inst->c : statement) + 1;
}

static bool holds_sites(const HostSurvey *survey, Value begin, Value end) {
    return survey->sites_before[end] > survey->sites_before[begin];
}

// A loop, or a branch with all its sites in one arm, stays as it is and gets its loop inside.
static bool has_sites_in_two_arms(const HostSurvey *survey, Value opener) {
    const Inst *insts = survey->source->insts.items, *region = &insts[opener];
    if (region->op == OP_IF || region->op == OP_LOOP)
        return region->b && holds_sites(survey, opener, region->b) &&
               holds_sites(survey, region->b, region->c);
    if (region->op != OP_SWITCH) return false;
    uint32_t arms = 0;
    for (Value arm = opener + 1; arm != region->c; arm = insts[arm].a)
        arms += holds_sites(survey, arm, insts[arm].a);
    return arms > 1;
}

// The end of the stretch that starts at `first`, or 0 if none does. It runs to the last statement
// with a site that comes before any with a pin, and takes in a return of that call's result.
static Value find_stretch(const HostSurvey *survey, Value first) {
    const Function *source = survey->source;
    Value end = 0;
    for (Value at = first, next; at < source->insts.count; at = next) {
        next = statement_end(source, at);
        if (op_has(source->insts.items[at].op, DIVIDES_REGION | CLOSES_REGION) ||
            survey->pins_before[next] > survey->pins_before[at])
            break;
        if (holds_sites(survey, at, next)) end = next;
        if (!end) break;
    }
    bool is_one_region = end > first + 1 && end == statement_end(source, first);
    if (!end || (is_one_region && !has_sites_in_two_arms(survey, first))) return 0;
    const Inst *next = &source->insts.items[end];
    bool returns_last_call = end < source->insts.count && next->op == OP_RETURN &&
                             next->a == end - 1 && !(next->flags & INST_PINNED);
    return end + returns_last_call;
}

void share_host(Sharing *sharing, Function *host) {
    Shader *shader = sharing->shader;
    const Function *source = function_take_body(shader, host);
    HostSurvey survey = survey_host(sharing, source);
    Builder ir = ir_begin(shader, host);
    Copier copier = copier_begin(&ir, source);
    ShareNote *notes = NEW(shader->context, ShareNote, source->insts.count);
    const Value *final_uses = function_last_uses(shader, source, share_is_retraced);
    for (Value at = 1, plain_until = 0; at < source->insts.count;) {
        Routine stretch = {.source = source,
                           .begin = at,
                           .end = at < plain_until ? 0 : find_stretch(&survey, at),
                           .is_host = true,
                           .notes = notes,
                           .final_uses = final_uses};
        if (stretch.end && emit_chain(sharing, &stretch, &copier)) {
            at = stretch.end;
            continue;
        }
        plain_until = max_u32(plain_until, stretch.end);
        machine_copy(&copier, notes, at++);
    }
}
