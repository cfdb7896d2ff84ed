// Two steps, each taken only where a scan finds work. The first settles which regions there are:
// it drops needless jumps and blocks, and adds blocks for long chains and for CONTINUING parts.
// The second carries each jump that the target cannot make through flags, a region at a time.
#include "lower/jumps.h"

#include "ir/build.h"

// The longest CONTINUING part that may be repeated at each CONTINUE.
enum { LONGEST_REPEATED_CONTINUING = 32 };
// Flattening a shorter chain would add as many levels as it saves.
enum { SHORTEST_FLATTENED_CHAIN = 4 };

static bool jump_names_region(Op op) {
    return op == OP_BREAK || op == OP_CONTINUE;
}

// ---- Settling the regions ----------------------------------------------------------------------

typedef struct {
    Value destination;     // the next instruction with an effect, for control that arrives here
    Value block;           // of an opener: the new BLOCK that its jumps leave instead
    Value wrapped_loop;    // of an opener: a BLOCK for this loop's CONTINUEs starts before it
    uint32_t depth;        // of an opener
    uint32_t chain_length; // of an IF: itself and the `else if`s after it
    bool is_dropped;       // a needless jump or bracket
    bool is_named;         // of an opener: a BREAK of it, or for a LOOP a CONTINUE, is kept
} RegionFacts;

typedef struct {
    Shader *shader;
    JumpRules rules;
    const Inst *insts;
    uint32_t count;
    RegionFacts *facts;
    Words stack;
} RegionScan;

// Marks the jumps that go where control would fall anyway. Gives whether there are any.
static bool find_needless_jumps(RegionScan *scan) {
    RegionFacts *facts = scan->facts;
    bool found = false;
    facts[scan->count].destination = scan->count;
    for (Value value = scan->count - 1; value > 0; value--) {
        const Inst *inst = &scan->insts[value];
        Value destination = value;
        if (inst->op == OP_END) ARRAY_PUSH(scan->shader->context, scan->stack, value);
        if (op_has(inst->op, OPENS_REGION)) scan->stack.count--;

        if (inst->op == OP_NOP || (inst->op == OP_END && scan->insts[inst->a].op != OP_LOOP)) {
            destination = facts[value + 1].destination;
        } else if (inst->op == OP_ELSE || inst->op == OP_CASE) {
            destination = facts[ARRAY_LAST(scan->stack)].destination;
        } else if (jump_names_region(inst->op)) {
            const Inst *region = &scan->insts[inst->a];
            destination = inst->op == OP_CONTINUE ? region->b : facts[region->c + 1].destination;
            facts[value].is_dropped = destination == facts[value + 1].destination;
            found |= facts[value].is_dropped;
        }
        facts[value].destination = destination;
    }
    return found;
}

static bool continuing_may_be_repeated(const RegionScan *scan, const Inst *loop) {
    if (loop->c - loop->b > LONGEST_REPEATED_CONTINUING) return false;
    for (Value value = loop->b + 1; value < loop->c; value++) {
        Op op = scan->insts[value].op;
        if (op == OP_CALL || op_has(op, IS_CONTROL | IS_CONVERGENT)) return false;
    }
    return true;
}

// FXC miscompiles a switch that has only a default.
static bool switch_becomes_block(const RegionScan *scan, Value opener) {
    const Inst *inst = &scan->insts[opener];
    return inst->op == OP_SWITCH && !scan->rules.has_continuing && inst[1].a == inst->c;
}

// Looks at a region once all of it has been seen. Gives whether it must change.
static bool settle_region(RegionScan *scan, Value opener) {
    const Inst *inst = &scan->insts[opener];
    RegionFacts *facts = scan->facts;
    const Inst *last = &scan->insts[inst->c - 1];
    if (inst->op == OP_IF) {
        bool is_link = inst->b && last->op == OP_END && scan->insts[last->a].op == OP_IF;
        facts[opener].chain_length = 1 + (is_link ? facts[last->a].chain_length : 0);
        return scan->rules.chain_depth && facts[opener].depth >= scan->rules.chain_depth;
    }
    bool becomes_block = switch_becomes_block(scan, opener);
    if (inst->op != OP_BLOCK && !becomes_block) return false;
    // Nothing may follow a jump but a bracket, so a block that ends in one stays.
    bool ends_in_jump = op_has(last->op, IS_JUMP) && !facts[inst->c - 1].is_dropped;
    facts[opener].is_dropped = facts[inst->c].is_dropped = !facts[opener].is_named && !ends_in_jump;
    if (becomes_block) facts[opener + 1].is_dropped = true;
    return becomes_block || facts[opener].is_dropped;
}

static bool find_regions_to_change(RegionScan *scan) {
    RegionFacts *facts = scan->facts;
    bool found = false;
    for (Value value = 1; value < scan->count; value++) {
        const Inst *inst = &scan->insts[value];
        if (op_has(inst->op, OPENS_REGION)) {
            facts[value].depth = scan->stack.count;
            ARRAY_PUSH(scan->shader->context, scan->stack, value);
        } else if (inst->op == OP_END) {
            found |= settle_region(scan, ARRAY_POP(scan->stack));
        } else if (jump_names_region(inst->op) && !facts[value].is_dropped) {
            const Inst *region = &scan->insts[inst->a];
            if (facts[inst->a].is_named || (region->op == OP_LOOP && inst->op == OP_BREAK))
                continue;
            facts[inst->a].is_named = true;
            if (inst->op == OP_BREAK || scan->rules.has_continuing ||
                continuing_may_be_repeated(scan, region))
                continue;
            // The block starts as late as it can: the CONTINUING part sees what comes before.
            facts[scan->stack.items[facts[inst->a].depth + 1]].wrapped_loop = inst->a;
            found = true;
        }
    }
    return found;
}

// Starts an IF. A link of a flattened chain becomes `if c { ..; break; }` and its ELSE part.
static void settle_if(RegionScan *scan, Builder *ir, Value branch) {
    RegionFacts *facts = scan->facts;
    uint32_t length = facts[branch].chain_length;
    if (!facts[branch].block && scan->rules.chain_depth && length >= SHORTEST_FLATTENED_CHAIN &&
        ir->regions.count + length > scan->rules.chain_depth)
        facts[branch].block = ir_block(ir);
    if (!facts[branch].block) return;

    const Inst *inst = &scan->insts[branch];
    facts[inst->b].block = facts[branch].block;
    if (length == 2) return;
    Value next_link = scan->insts[inst->c - 1].a;
    facts[next_link].block = facts[branch].block;
    facts[inst->c - 1].is_dropped = true;
}

static void copy_settled_regions(RegionScan *scan, Function *function) {
    Builder ir = ir_begin(scan->shader, function);
    Copier copier = copier_begin(&ir, function_take_body(scan->shader, function));
    RegionFacts *facts = scan->facts;
    for (Value value = 1; value < scan->count; value++) {
        const Inst *inst = &scan->insts[value];
        Value loop = facts[value].wrapped_loop;
        if (loop) facts[loop].block = facts[scan->insts[loop].b].block = ir_block(&ir);
        if (facts[value].is_dropped) continue;

        if (inst->op == OP_IF) settle_if(scan, &ir, value);
        if (inst->op == OP_ELSE && facts[value].block) {
            if (!ir_has_jumped(&ir)) ir_break(&ir, facts[value].block);
            ir_end(&ir);
        } else if (inst->op == OP_CONTINUE && facts[inst->a].block) {
            ir_break(&ir, facts[inst->a].block);
        } else if (switch_becomes_block(scan, value)) {
            copier.map[value] = ir_block(&ir);
        } else {
            if (inst->op == OP_CONTINUING && facts[value].block) ir_end(&ir);
            copier_copy(&copier, value);
        }
    }
}

static void settle_regions(Shader *shader, Function *function, JumpRules rules) {
    RegionScan scan = {shader, rules, function->insts.items, .count = function->insts.count};
    scan.facts = NEW(shader->context, RegionFacts, scan.count + 1);
    bool has_needless_jumps = find_needless_jumps(&scan);
    if (find_regions_to_change(&scan) || has_needless_jumps) copy_settled_regions(&scan, function);
}

// ---- Flags -------------------------------------------------------------------------------------

// What a jump does once it is past the outermost region in its way, which with that region says
// where it goes.
typedef enum { THEN_BREAK, THEN_BREAK_LOOP, THEN_CONTINUE, THEN_COUNT } Onward;

typedef struct {
    Value flags[THEN_COUNT]; // declared before the region; 1 until then, if one is needed
    Words passing;           // a jump for each flag to test after the region
} RegionFlags;

typedef struct {
    Shader *shader;
    JumpRules rules;
    const Inst *insts;
    Words open;    // the loops, switches and blocks around, the innermost last
    uint32_t *ids; // by opener: from 1, in `regions`
    ARRAY(RegionFlags) regions;
} Flagger;

static Onward jump_onward(const Flagger *flagger, const Inst *jump) {
    if (jump->op == OP_CONTINUE) return THEN_CONTINUE;
    return flagger->insts[jump->a].op == OP_LOOP ? THEN_BREAK_LOOP : THEN_BREAK;
}

// The outermost region that the target does not let the jump pass, or 0.
static Value jump_obstacle(const Flagger *flagger, const Inst *jump) {
    const JumpRules *rules = &flagger->rules;
    Onward onward = jump_onward(flagger, jump);
    Value obstacle = 0;
    for (uint32_t i = flagger->open.count - 1; flagger->open.items[i] != jump->a; i--) {
        Op op = flagger->insts[flagger->open.items[i]].op;
        bool continue_passes =
            op == OP_SWITCH ? rules->continue_leaves_switch : rules->continue_leaves_block;
        bool break_passes = onward == THEN_BREAK_LOOP && rules->break_leaves_switch;
        bool passes = onward == THEN_CONTINUE ? continue_passes : break_passes;
        if (op == OP_LOOP || !passes) obstacle = flagger->open.items[i];
    }
    return obstacle;
}

static RegionFlags *region_flags(Flagger *flagger, Value opener) {
    if (!flagger->ids[opener]) {
        ARRAY_PUSH(flagger->shader->context, flagger->regions, (RegionFlags){.flags = {0}});
        flagger->ids[opener] = flagger->regions.count;
    }
    return &flagger->regions.items[flagger->ids[opener] - 1];
}

static void track_open_regions(Flagger *flagger, Value value) {
    const Inst *inst = &flagger->insts[value];
    if (op_has(inst->op, OPENS_REGION) && inst->op != OP_IF)
        ARRAY_PUSH(flagger->shader->context, flagger->open, value);
    if (inst->op == OP_END && flagger->insts[inst->a].op != OP_IF) flagger->open.count--;
}

// Makes as much of a jump as the target can from here.
static void emit_jump_step(Flagger *flagger, Copier *copier, Value jump) {
    const Inst *inst = &flagger->insts[jump];
    if (!jump_obstacle(flagger, inst)) {
        copier_emit(copier, copier_map(copier, jump));
        return;
    }
    Value innermost = ARRAY_LAST(flagger->open);
    ir_break(copier->ir, copier->map[innermost]);
    Words *passing = &region_flags(flagger, innermost)->passing;
    for (uint32_t i = 0; i < passing->count; i++) {
        const Inst *other = &flagger->insts[passing->items[i]];
        if (other->op == inst->op && other->a == inst->a) return;
    }
    ARRAY_PUSH(flagger->shader->context, *passing, jump);
}

static void declare_jump_flags(Flagger *flagger, Builder *ir, Value opener) {
    for (Onward onward = 0; onward < THEN_COUNT; onward++) {
        Value *flag = &region_flags(flagger, opener)->flags[onward];
        if (!*flag) continue;
        *flag = ir_var(ir, TYPE_BOOL, constant_bool(ir->pool, false));
        ir_name(ir, *flag, text_from(onward == THEN_CONTINUE ? "must_continue" : "must_break"),
                NO_SPAN);
    }
}

// A jump's entry in the copier's map, which nothing else reads, holds its flag.
static void copy_with_flags(Flagger *flagger, Function *function) {
    Builder ir = ir_begin(flagger->shader, function);
    Copier copier = copier_begin(&ir, function_take_body(flagger->shader, function));
    for (Value value = 1; value < copier.source->insts.count; value++) {
        const Inst *inst = &flagger->insts[value];
        Value obstacle = jump_names_region(inst->op) ? jump_obstacle(flagger, inst) : 0;
        if (obstacle) {
            copier.map[value] = region_flags(flagger, obstacle)->flags[jump_onward(flagger, inst)];
            ir_store(&ir, copier.map[value], constant_bool(ir.pool, true));
            emit_jump_step(flagger, &copier, value);
            continue;
        }
        if (flagger->ids[value]) declare_jump_flags(flagger, &ir, value);
        copier_copy(&copier, value);
        track_open_regions(flagger, value);
        if (inst->op != OP_END || !flagger->ids[inst->a]) continue;

        Words passing = region_flags(flagger, inst->a)->passing;
        for (uint32_t i = 0; i < passing.count; i++) {
            ir_if(&ir, ir_load(&ir, copier.map[passing.items[i]]));
            emit_jump_step(flagger, &copier, passing.items[i]);
            ir_end(&ir);
        }
    }
}

static void flag_jumps(Shader *shader, Function *function, JumpRules rules) {
    Flagger flagger = {shader, rules, .insts = function->insts.items};
    for (Value value = 1; value < function->insts.count; value++) {
        const Inst *inst = &flagger.insts[value];
        if (!op_has(inst->op, IS_CONTROL)) continue;
        track_open_regions(&flagger, value);
        Value obstacle = jump_names_region(inst->op) ? jump_obstacle(&flagger, inst) : 0;
        if (!obstacle) continue;
        if (!flagger.ids) flagger.ids = NEW(shader->context, uint32_t, function->insts.count);
        region_flags(&flagger, obstacle)->flags[jump_onward(&flagger, inst)] = 1;
    }
    if (flagger.ids) copy_with_flags(&flagger, function);
}

// ---- The pass ----------------------------------------------------------------------------------

// Most functions have only branches, and loops that are left by BREAK.
static bool has_only_plain_jumps(const Function *function, JumpRules rules) {
    uint32_t depth = 0, loops = 0;
    Value newest_loop = 0;
    for (Value value = 1; value < function->insts.count; value++) {
        const Inst *inst = &function->insts.items[value];
        if (!op_has(inst->op, IS_CONTROL)) continue;
        if (inst->op == OP_BLOCK || inst->op == OP_SWITCH || inst->op == OP_CONTINUE) return false;
        if (inst->op == OP_LOOP) newest_loop = value;
        if (inst->op == OP_BREAK && inst->a != newest_loop && loops > 1) return false;
        loops += inst->op == OP_LOOP;
        if (op_has(inst->op, OPENS_REGION) && depth++ == rules.chain_depth && rules.chain_depth)
            return false;
        if (inst->op != OP_END) continue;
        depth--;
        loops -= function->insts.items[inst->a].op == OP_LOOP;
    }
    return true;
}

void lower_jumps(Shader *shader, JumpRules rules) {
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        Function *function = shader->functions.items[i];
        if (has_only_plain_jumps(function, rules)) continue;
        settle_regions(shader, function, rules);
        flag_jumps(shader, function, rules);
    }
}
