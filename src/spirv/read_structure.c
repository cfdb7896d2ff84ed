// Turns a function's graph of blocks into nested regions: see SpirvStep.
//
// Merge instructions give the regions, so invocations reconverge where the module says. A block
// with several predecessors that no header names, such as a case that another falls into, is a
// "join": it follows a BLOCK that is put around the branch of its immediate dominator.
#include "spirv/read_module.h"

typedef enum { ROLE_PLAIN, ROLE_JOIN, ROLE_DECLARED } PlanRole;

// Blocks are numbered from 1 here, so that 0 is none.
typedef struct {
    SpirvRange successors;      // in RegionPlanner.edges; a switch's default comes first
    uint32_t merge, continuing; // where it is a header
    uint32_t dominator, depth;  // in the tree of dominators
    uint32_t last_join, previous_join;
    uint32_t edges_seen; // by the search
    uint32_t named_by;   // the last block whose terminator was seen to name it
    uint32_t case_count; // for sorting the literals of the switch at hand
    uint32_t exit;       // 1 + the step whose region one leaves to get here, or 0
    uint8_t role;        // PlanRole
    bool is_open, is_ordered, is_reachable, is_placed, has_arrival;
} PlanBlock;

typedef enum {
    FRAME_BLOCK,
    FRAME_THEN,
    FRAME_ELSE,
    FRAME_SWITCH,
    FRAME_BODY,
    FRAME_CONTINUING
} PlanFrameKind;

// An open region.
typedef struct {
    PlanFrameKind kind;
    uint32_t header;
    uint32_t next;    // the block that one gets to by running off the end
    uint32_t opener;  // a step
    uint32_t pending; // the other arm of an IF; the cases done; the step of a CONTINUING
    uint32_t reach;   // the least PlanBlock.exit that a jump from within took; 0 for a return
    uint32_t depth;
    uint32_t first_case; // in RegionPlanner.cases
} PlanFrame;

typedef struct {
    SpirvCursor at;
    SpirvModule *module;
    const SpirvFunction *function;
    PlanBlock *blocks;
    Words edges;
    ARRAY(SpirvRange) cases; // the literals of each successor of each switch
    ARRAY(PlanFrame) frames;
    uint64_t climbs_left; // bounds the search for dominators, which odd graphs make quadratic
} RegionPlanner;

static const SpirvBlock *plan_source(const RegionPlanner *planner, uint32_t block) {
    return &planner->module->blocks.items[planner->function->blocks.first + block - 1];
}

static uint32_t plan_named_block(const RegionPlanner *planner, uint32_t word) {
    const SpirvFunction *function = planner->function;
    return spirv_block_index(&planner->at, word, function) - function->blocks.first + 1;
}

static _Noreturn void plan_fail(const RegionPlanner *planner, uint32_t target) {
    uint32_t label = planner->module->words[plan_source(planner, target)->label + 1];
    spirv_fail(&planner->at, "the way to %%%u breaks the rules of structured control flow", label);
}

// ---- The graph ---------------------------------------------------------------------------------

// The words in a literal of the OpSwitch at hand.
static uint32_t plan_literal_words(const SpirvCursor *at) {
    SpirvCursor selector = spirv_definition(at, spirv_id(at, 1));
    if (spirv_result_words(selector.op) == 2) {
        SpirvCursor type = spirv_definition(at, spirv_id(&selector, 1));
        if (type.op == SpvOpTypeInt) return spirv_word(&type, 2) > 32 ? 2 : 1;
    }
    spirv_fail(at, "the selector is not an integer");
}

static void plan_add_edge(RegionPlanner *planner, uint32_t block, uint32_t word) {
    uint32_t target = plan_named_block(planner, word);
    if (target == 1) plan_fail(planner, target);
    if (planner->blocks[target].named_by == block) return;
    planner->blocks[target].named_by = block;
    planner->blocks[block].successors.count++;
    ARRAY_PUSH(planner->at.context, planner->edges, target);
}

static void plan_read_edges(RegionPlanner *planner, uint32_t block) {
    SpirvCursor *at = &planner->at;
    PlanBlock *info = &planner->blocks[block];
    const SpirvBlock *source = plan_source(planner, block);
    if (source->merge) {
        spirv_seek(at, source->merge);
        info->merge = plan_named_block(planner, 1);
        if (at->op == SpvOpLoopMerge) info->continuing = plan_named_block(planner, 2);
        if (info->continuing && block == 1) plan_fail(planner, block);
    }
    spirv_seek(at, source->terminator);
    info->successors.first = planner->edges.count;
    if (at->op == SpvOpBranch) plan_add_edge(planner, block, 1);
    if (at->op == SpvOpBranchConditional || at->op == SpvOpSwitch) plan_add_edge(planner, block, 2);
    if (at->op == SpvOpBranchConditional) plan_add_edge(planner, block, 3);
    if (at->op != SpvOpSwitch) return;
    if (!info->merge || info->continuing) spirv_fail(at, "no OpSelectionMerge comes before it");
    uint32_t literal_words = plan_literal_words(at);
    for (uint32_t word = 3; word < at->count; word += literal_words + 1)
        plan_add_edge(planner, block, word + literal_words);
}

// A header's edges to its merge block and continue target come before its real ones.
static uint32_t plan_next_edge(const RegionPlanner *planner, PlanBlock *info) {
    while (info->edges_seen < 2 + info->successors.count) {
        uint32_t edge = info->edges_seen++;
        if (edge >= 2) return planner->edges.items[info->successors.first + edge - 2];
        uint32_t target = edge == 0 ? info->merge : info->continuing;
        if (target) return target;
    }
    return 0;
}

// Gives the blocks that a search from the entry finds, each before all of its predecessors.
static Words plan_post_order(RegionPlanner *planner) {
    Context *context = planner->at.context;
    Words order = {0}, stack = {0};
    ARRAY_RESERVE(context, order, planner->function->blocks.count);
    ARRAY_PUSH(context, stack, 1);
    while (stack.count) {
        uint32_t block = ARRAY_LAST(stack);
        PlanBlock *info = &planner->blocks[block];
        if (!info->is_open) plan_read_edges(planner, block);
        info->is_open = true;
        uint32_t target = plan_next_edge(planner, info);
        if (!target)
            order.items[order.count++] = ARRAY_POP(stack);
        else if (!planner->blocks[target].is_open)
            ARRAY_PUSH(context, stack, target);
    }
    return order;
}

static uint32_t plan_common_dominator(RegionPlanner *planner, uint32_t a, uint32_t b) {
    while (a != b) {
        if (planner->climbs_left-- == 0)
            spirv_fail(&planner->at, "too many branches meet outside any merge block");
        if (planner->blocks[a].depth >= planner->blocks[b].depth)
            a = planner->blocks[a].dominator;
        else
            b = planner->blocks[b].dominator;
    }
    return a;
}

static void plan_declare(RegionPlanner *planner, uint32_t header, uint32_t target) {
    PlanBlock *info = &planner->blocks[target];
    if (info->dominator || info->is_ordered) plan_fail(planner, target);
    info->role = ROLE_DECLARED;
    info->dominator = header;
}

// Blocks come here after their predecessors, but for those along back edges.
static void plan_find_roles(RegionPlanner *planner, uint32_t block) {
    PlanBlock *info = &planner->blocks[block];
    info->is_ordered = true;
    if (!info->is_reachable) return;
    PlanBlock *dominator = &planner->blocks[info->dominator];
    info->depth = dominator->depth + 1;
    if (info->role == ROLE_JOIN) {
        info->previous_join = dominator->last_join;
        dominator->last_join = block;
    }
    spirv_seek(&planner->at, plan_source(planner, block)->terminator);
    if (info->merge) plan_declare(planner, block, info->merge);
    if (info->continuing && info->continuing != block)
        plan_declare(planner, block, info->continuing);
    for (uint32_t i = 0; i < info->successors.count; i++) {
        PlanBlock *target = &planner->blocks[planner->edges.items[info->successors.first + i]];
        if (target->is_ordered) continue;
        target->is_reachable = true;
        if (target->role == ROLE_DECLARED) continue;
        if (target->dominator) target->role = ROLE_JOIN;
        target->dominator =
            target->dominator ? plan_common_dominator(planner, target->dominator, block) : block;
    }
}

// ---- Steps -------------------------------------------------------------------------------------

static uint32_t plan_step(RegionPlanner *planner, SpirvStepKind kind, uint32_t block, bool flag) {
    SpirvStep step = {.kind = kind, .flag = flag};
    if (block) step.block = planner->function->blocks.first + block - 1;
    ARRAY_PUSH(planner->at.context, planner->module->steps, step);
    return planner->module->steps.count - 1 - planner->function->steps.first;
}

static SpirvStep *plan_step_at(const RegionPlanner *planner, uint32_t step) {
    return &planner->module->steps.items[planner->function->steps.first + step];
}

static PlanFrame *plan_frame(const RegionPlanner *planner) {
    return &ARRAY_LAST(planner->frames);
}

// SPIR-V allows four times the depth that Umber's default allows WGSL. The blocks around merges
// are mostly left out, and `else if` is flat in any source, so neither counts.
static void plan_open(RegionPlanner *planner, PlanFrame frame) {
    Context *context = planner->at.context;
    bool counts = frame.kind != FRAME_BLOCK || planner->blocks[frame.next].role == ROLE_JOIN;
    frame.depth = plan_frame(planner)->depth + counts;
    frame.reach = UINT32_MAX;
    if ((frame.depth + 3) / 4 > context->limits.nesting)
        context_fail_limit(context, spirv_span(&planner->at), "the nesting of control flow",
                           4 * context->limits.nesting);
    ARRAY_PUSH(context, planner->frames, frame);
}

static void plan_note_reach(RegionPlanner *planner, uint32_t exit) {
    plan_frame(planner)->reach = min_u32(plan_frame(planner)->reach, exit);
}

static void plan_open_block(RegionPlanner *planner, uint32_t header, uint32_t follower) {
    uint32_t opener = plan_step(planner, STEP_BLOCK, 0, false);
    planner->blocks[follower].exit = opener + 1;
    plan_open(
        planner,
        (PlanFrame){.kind = FRAME_BLOCK, .header = header, .next = follower, .opener = opener});
}

static void plan_jump(RegionPlanner *planner, uint32_t target) {
    PlanBlock *info = &planner->blocks[target];
    if (!info->exit) plan_fail(planner, target);
    info->has_arrival = true;
    SpirvStep *opener = plan_step_at(planner, info->exit - 1);
    if (opener->kind == STEP_BLOCK) opener->flag = true;
    uint32_t jump = plan_step(planner, STEP_JUMP, 0, false);
    plan_step_at(planner, jump)->target = info->exit - 1;
    plan_note_reach(planner, info->exit);
}

// Whether the block's code goes right where its only predecessor branches to it.
static bool plan_is_inline(const RegionPlanner *planner, uint32_t block) {
    return planner->blocks[block].role == ROLE_PLAIN && !planner->blocks[block].is_placed;
}

// Takes a branch that ends an arm of the innermost region. Gives the block to place next, or 0.
static uint32_t plan_branch(RegionPlanner *planner, uint32_t target) {
    if (plan_is_inline(planner, target)) return target;
    if (target == plan_frame(planner)->next)
        planner->blocks[target].has_arrival = true;
    else
        plan_jump(planner, target);
    return 0;
}

static uint32_t plan_conditional(RegionPlanner *planner, uint32_t block) {
    const PlanBlock *info = &planner->blocks[block];
    const uint32_t *arms = planner->edges.items + info->successors.first;
    PlanFrame *frame = plan_frame(planner);
    bool is_selection = info->merge && !info->continuing;
    if (is_selection || (plan_is_inline(planner, arms[0]) && plan_is_inline(planner, arms[1]))) {
        bool swaps = arms[0] == frame->next;
        plan_step(planner, STEP_IF, block, swaps);
        plan_open(planner, (PlanFrame){.kind = FRAME_THEN,
                                       .header = block,
                                       .next = frame->next,
                                       .pending = arms[!swaps]});
        return plan_branch(planner, arms[swaps]);
    }

    // One arm is a jump, and the other goes on at this depth.
    bool swaps = plan_is_inline(planner, arms[0]) ||
                 (arms[0] == frame->next && !plan_is_inline(planner, arms[1]));
    if (frame->kind == FRAME_CONTINUING && frame->reach > frame->opener + 1 &&
        arms[swaps] == planner->blocks[frame->header].merge && arms[!swaps] == frame->header) {
        plan_step(planner, STEP_BREAK_IF, block, swaps);
        planner->blocks[arms[swaps]].has_arrival = true;
        return 0;
    }
    plan_step(planner, STEP_IF, block, swaps);
    plan_jump(planner, arms[swaps]);
    plan_step(planner, STEP_END, 0, false);
    return plan_branch(planner, arms[!swaps]);
}

// Groups the literals of a switch by successor. Gives the first group's place in `cases`.
static uint32_t plan_group_cases(RegionPlanner *planner, uint32_t block) {
    SpirvCursor *at = &planner->at;
    uint32_t literal_words = plan_literal_words(at), first = planner->cases.count;
    SpirvRange successors = planner->blocks[block].successors;
    const uint32_t *targets = planner->edges.items + successors.first;
    Words *literals = &planner->module->case_literals;

    for (uint32_t i = 0; i < successors.count; i++)
        planner->blocks[targets[i]].case_count = 0;
    for (uint32_t word = 3; word < at->count; word += literal_words + 1)
        planner->blocks[plan_named_block(planner, word + literal_words)].case_count++;
    ARRAY_RESERVE(at->context, *literals, at->count);
    for (uint32_t i = 0; i < successors.count; i++) {
        PlanBlock *target = &planner->blocks[targets[i]];
        ARRAY_PUSH(at->context, planner->cases, (SpirvRange){literals->count, target->case_count});
        literals->count += target->case_count;
        target->case_count = literals->count - target->case_count;
    }
    for (uint32_t word = 3; word < at->count; word += literal_words + 1) {
        PlanBlock *target = &planner->blocks[plan_named_block(planner, word + literal_words)];
        literals->items[target->case_count++] = at->offset + word;
    }
    return first;
}

// The default goes last.
static uint32_t plan_next_case(RegionPlanner *planner) {
    PlanFrame *frame = plan_frame(planner);
    SpirvRange successors = planner->blocks[frame->header].successors;
    uint32_t index = ++frame->pending % successors.count;
    SpirvRange literals = planner->cases.items[frame->first_case + index];
    uint32_t step = plan_step(planner, STEP_CASE, frame->header, index == 0);
    plan_step_at(planner, step)->target = literals.first;
    plan_step_at(planner, step)->count = literals.count;
    return plan_branch(planner, planner->edges.items[successors.first + index]);
}

static uint32_t plan_switch(RegionPlanner *planner, uint32_t block) {
    uint32_t next = plan_frame(planner)->next;
    uint32_t opener = plan_step(planner, STEP_SWITCH, block, false);
    planner->blocks[next].exit = opener + 1;
    uint32_t first_case = plan_group_cases(planner, block);
    plan_open(planner, (PlanFrame){.kind = FRAME_SWITCH,
                                   .header = block,
                                   .next = next,
                                   .opener = opener,
                                   .first_case = first_case});
    return plan_next_case(planner);
}

// Adds a block's code and opens the regions that it heads. Gives the block to place next, or 0.
static uint32_t plan_place_block(RegionPlanner *planner, uint32_t block) {
    PlanBlock *info = &planner->blocks[block];
    const SpirvBlock *source = plan_source(planner, block);
    spirv_seek(&planner->at, source->terminator);
    if (!info->is_reachable) plan_fail(planner, block); // but for a back edge
    info->is_placed = true;
    if (info->continuing) {
        uint32_t opener = plan_step(planner, STEP_LOOP, block, false);
        planner->blocks[info->merge].exit = opener + 1;
        planner->blocks[info->continuing].exit = plan_step(planner, STEP_LOOP_BODY, 0, false) + 1;
        plan_open(planner, (PlanFrame){.kind = FRAME_BODY,
                                       .header = block,
                                       .next = info->continuing,
                                       .opener = opener});
    }
    plan_step(planner, STEP_CODE, block, false);
    if (source->has_call && planner->function->calls_kill) plan_note_reach(planner, 0);
    if (info->merge && !info->continuing) plan_open_block(planner, block, info->merge);
    for (uint32_t join = info->last_join; join; join = planner->blocks[join].previous_join)
        plan_open_block(planner, block, join);

    if (info->successors.count == 0) {
        plan_step(planner, STEP_EXIT, block, false);
        plan_note_reach(planner, 0);
        return 0;
    }
    if (info->successors.count == 1)
        return plan_branch(planner, planner->edges.items[info->successors.first]);
    return planner->at.op == SpvOpSwitch ? plan_switch(planner, block)
                                         : plan_conditional(planner, block);
}

// Gives the block that follows a region, or 0 if nothing leads there.
static uint32_t plan_enter(RegionPlanner *planner, uint32_t block) {
    planner->blocks[block].exit = 0;
    if (planner->blocks[block].has_arrival) return block;
    plan_step(planner, STEP_UNREACHABLE, 0, false);
    plan_note_reach(planner, 0);
    return 0;
}

static uint32_t plan_close(RegionPlanner *planner) {
    PlanFrame frame = ARRAY_POP(planner->frames);
    plan_note_reach(planner, frame.reach);
    if (frame.kind != FRAME_BLOCK || plan_step_at(planner, frame.opener)->flag)
        plan_step(planner, STEP_END, 0, false);
    if (frame.kind == FRAME_BLOCK) return plan_enter(planner, frame.next);
    if (frame.kind != FRAME_BODY && frame.kind != FRAME_CONTINUING) return 0;

    // The IR lets nothing jump out of a CONTINUING part, so such a part follows a BLOCK instead.
    if (frame.kind == FRAME_CONTINUING && frame.reach <= frame.opener + 1) {
        plan_step_at(planner, frame.opener + 1)->flag = true;
        plan_step_at(planner, frame.pending)->kind = STEP_END;
    }
    return plan_enter(planner, planner->blocks[frame.header].merge);
}

// Goes on to the next arm of the innermost region, or past its end. Gives a block to place, or 0.
static uint32_t plan_advance(RegionPlanner *planner) {
    PlanFrame *frame = plan_frame(planner);
    spirv_seek(&planner->at, plan_source(planner, frame->header)->terminator);
    if (frame->kind == FRAME_THEN) {
        frame->kind = FRAME_ELSE;
        frame->depth--;
        if (frame->pending != frame->next) plan_step(planner, STEP_ELSE, 0, false);
        return plan_branch(planner, frame->pending);
    }
    if (frame->kind == FRAME_SWITCH &&
        frame->pending < planner->blocks[frame->header].successors.count)
        return plan_next_case(planner);
    if (frame->kind == FRAME_BODY) {
        uint32_t continuing = frame->next;
        planner->blocks[continuing].exit = 0;
        if (continuing != frame->header && planner->blocks[continuing].has_arrival) {
            frame[-1].reach = min_u32(frame[-1].reach, frame->reach);
            frame->reach = UINT32_MAX;
            frame->kind = FRAME_CONTINUING;
            frame->next = frame->header;
            frame->pending = plan_step(planner, STEP_CONTINUING, 0, false);
            return continuing;
        }
    }
    return plan_close(planner);
}

void spirv_plan_function(Context *context, SpirvModule *module, SpirvFunction *function) {
    RegionPlanner planner = {.at = {.context = context, .module = module},
                             .module = module,
                             .function = function,
                             .blocks = NEW(context, PlanBlock, function->blocks.count + 1),
                             .climbs_left = 256 * (uint64_t)function->blocks.count};
    Words order = plan_post_order(&planner);
    planner.blocks[1].is_reachable = true;
    while (order.count)
        plan_find_roles(&planner, ARRAY_POP(order));

    function->steps.first = module->steps.count;
    ARRAY_PUSH(context, planner.frames, (PlanFrame){.kind = FRAME_BLOCK}); // the function itself
    for (uint32_t block = 1; block || planner.frames.count > 1;)
        block = block ? plan_place_block(&planner, block) : plan_advance(&planner);
    function->steps.count = module->steps.count - function->steps.first;
}
