// Regions become blocks, and slots become phis.
//
// The slots hold the variables' values at the current point. A write is logged, so that an arm can
// be undone; an edge to the end of a scope keeps what changed since the scope began; and where the
// edges join, the slots that differ get phis. A loop gets its phis at its start, from a list of
// the stores in it.
#include "dxil/translate.h"

// A choice becomes selects when its arms cost no more than this.
enum { FLATTENED_COST = 8, FLATTENED_NODES = 64 };

enum { LONGEST_MOVED_TEST = 8 }; // in instructions

// Of the scope that a return leaves.
enum { BODY_DEPTH = 1 };

static DxScope *innermost_scope(const DxTranslator *translator) {
    return &ARRAY_LAST(translator->scopes);
}

// ---- Slots -------------------------------------------------------------------------------------

uint32_t dx_new_slots(DxTranslator *translator, DxType type, uint32_t count) {
    ARRAY_RESERVE(translator->context, translator->slots, count);
    for (uint32_t i = 0; i < count; i++)
        translator->slots.items[translator->slots.count++] = (DxSlot){.type = type};
    return translator->slots.count - count;
}

DxValue dx_read_slot(DxTranslator *translator, uint32_t slot) {
    const DxSlot *current = &translator->slots.items[slot];
    // The validator rejects a use of undef.
    return current->value ? current->value : dx_constant(translator->code, current->type, 0);
}

void dx_write_slot(DxTranslator *translator, uint32_t slot, DxValue value) {
    const DxScope *scope = innermost_scope(translator);
    DxSlot *current = &translator->slots.items[slot];
    if (slot < scope->first_slot && current->last_undo <= scope->first_undo &&
        current->value != value) {
        ARRAY_PUSH(translator->context, translator->undo,
                   (DxChange){slot, current->value, current->last_undo});
        current->last_undo = translator->undo.count;
    }
    current->value = value;
}

void dx_note_declaration(DxTranslator *translator) {
    DxScope *scope = innermost_scope(translator);
    bool is_loop_body =
        translator->function->insts.items[scope->opener].op == OP_LOOP && !scope->header;
    if (is_loop_body && scope->edge_count == 0) scope->first_slot = translator->slots.count;
}

static void undo_scope(DxTranslator *translator, const DxScope *scope) {
    while (translator->undo.count > scope->first_undo) {
        DxChange change = ARRAY_POP(translator->undo);
        translator->slots.items[change.slot].value = change.value;
        translator->slots.items[change.slot].last_undo = change.previous_undo;
    }
    translator->slots.count = scope->first_slot;
}

// ---- Scopes and edges --------------------------------------------------------------------------

static DxScope *open_scope(DxTranslator *translator, Value opener) {
    DxCode *code = translator->code;
    ARRAY_PUSH(code->context, code->regions, (DxRegion){.parent = code->region});
    code->region = code->regions.count - 1;
    DxScope scope = {
        .opener = opener,
        .region = code->region,
        .first_slot = translator->slots.count,
        .first_undo = translator->undo.count,
        .join = dx_new_block(code),
        .outermost_exit = UINT32_MAX,
        .loop = innermost_scope(translator)->loop,
        .subgroup_count = translator->subgroup_count,
    };
    ARRAY_PUSH(code->context, translator->scopes, scope);
    return innermost_scope(translator);
}

// Records an edge from the current block to the end of the scope at `depth`.
static void add_exit_edge(DxTranslator *translator, uint32_t depth) {
    DxCode *code = translator->code;
    DxScope *target = &translator->scopes.items[depth], *source = innermost_scope(translator);
    DxEdge edge = {.block = code->block, .first_change = translator->changes.count};
    for (uint32_t i = target->first_undo; i < translator->undo.count; i++) {
        const DxChange *logged = &translator->undo.items[i];
        if (logged->slot < target->first_slot && logged->previous_undo <= target->first_undo) {
            DxChange change = {.slot = logged->slot,
                               .value = translator->slots.items[logged->slot].value};
            ARRAY_PUSH(code->context, translator->changes, change);
        }
    }
    edge.change_count = translator->changes.count - edge.first_change;
    if (target->edge_count++)
        translator->edges.items[target->last_edge].next = translator->edges.count;
    else
        target->first_edge = translator->edges.count;
    target->last_edge = translator->edges.count;
    ARRAY_PUSH(code->context, translator->edges, edge);
    dx_link(code, target->join);

    if (source != target) {
        DxRegion *region = &code->regions.items[target->region];
        ARRAY_PUSH(code->context, code->exits, (DxExit){source->region, region->last_exit});
        region->last_exit = code->exits.count - 1;
        source->outermost_exit = min_u32(source->outermost_exit, depth);
    }
}

static void jump_to_end(DxTranslator *translator, uint32_t depth) {
    if (!translator->code->block) return;
    add_exit_edge(translator, depth);
    dx_append(translator->code,
              (DxNode){.kind = DX_JUMP, .b = translator->scopes.items[depth].join});
    translator->code->block = 0;
}

static void end_arm(DxTranslator *translator) {
    jump_to_end(translator, translator->scopes.count - 1);
    undo_scope(translator, innermost_scope(translator));
}

static void append_branch(DxCode *code, DxValue condition, uint32_t if_true, uint32_t if_false) {
    DxValue opposite = dx_negated(code, condition);
    DxNode branch = {.kind = DX_BRANCH, .a = condition, .b = if_true, .c = if_false};
    if (opposite) branch = (DxNode){.kind = DX_BRANCH, .a = opposite, .b = if_false, .c = if_true};
    code->regions.items[code->region].branch = dx_append(code, branch);
}

// ---- Joins -------------------------------------------------------------------------------------

static bool divides_safely(const DxCode *code, const DxNode *division) {
    bool is_unsigned = division->code == DX_UDIV || division->code == DX_UREM;
    return is_unsigned && dx_is_constant(code, division->b); // which is never 0
}

// What it costs to run a node on both paths, or more than any limit if that is not allowed.
static uint32_t speculation_cost(const DxCode *code, const DxNode *node, const DxScope *scope,
                                 const DxNode *branch) {
    enum { FORBIDDEN = FLATTENED_COST + 1 };
    if (node->kind <= DX_GLOBAL || node->kind == DX_EXTRACT || node->flags & DX_HOISTED) return 0;
    if (node->kind == DX_LABEL || node->kind == DX_JUMP)
        return node->region == scope->region || node->region == branch->region ? 0 : FORBIDDEN;
    if (node->kind == DX_CALL) {
        bool is_derivative = node->code >= DX_DerivCoarseX && node->code <= DX_DerivFineY;
        bool is_pure = dx_families[dx_intrinsics[node->code].family].behaviour == DX_PURE;
        return is_pure && !is_derivative ? 2 : FORBIDDEN;
    }
    if (node->kind == DX_BINARY && node->code >= DX_UDIV && node->code <= DX_SREM)
        return dx_type_is_float(node->type) || divides_safely(code, node) ? 2 : FORBIDDEN;
    return node->kind >= DX_BINARY && node->kind <= DX_SELECT ? 1 : FORBIDDEN;
}

// The branch that tells a scope's two edges apart, or 0: an IF's own, or that of a BLOCK's last IF
// if one of its arms is the first to leave, as an early return does.
static DxValue deciding_branch(const DxTranslator *translator, const DxScope *scope) {
    const DxCode *code = translator->code;
    if (scope->edge_count != 2 || scope->outermost_exit != UINT32_MAX) return 0;
    Op op = (Op)translator->function->insts.items[scope->opener].op;
    if (op != OP_BLOCK) return op == OP_IF ? code->regions.items[scope->region].branch : 0;
    uint32_t first = translator->edges.items[scope->first_edge].block;
    const DxRegion *inner = &code->regions.items[ARRAY_LAST(code->exits).source];
    const DxNode *branch = dx_node(code, inner->branch);
    bool decides = inner->parent == scope->region && branch->kind == DX_BRANCH &&
                   (branch->b == first || branch->c == first);
    return decides ? inner->branch : 0;
}

// Moves the arms of a small choice before it. Gives its condition, true on the first edge, or 0.
static DxValue flatten_choice(DxTranslator *translator, const DxScope *scope) {
    DxCode *code = translator->code;
    DxValue branch = deciding_branch(translator, scope);
    if (!branch || code->nodes.count - branch > FLATTENED_NODES) return 0;
    DxNode choice = *dx_node(code, branch);
    uint32_t cost = 0;
    for (DxValue value = branch + 1; value < code->nodes.count; value++)
        cost += speculation_cost(code, dx_node(code, value), scope, &choice);
    if (cost > FLATTENED_COST) return 0;

    for (DxValue value = branch; value < code->nodes.count; value++) {
        DxNode *node = dx_node(code, value);
        if (node->kind >= DX_LABEL)
            node->kind = DX_NOTHING;
        else if (node->block)
            node->block = choice.block;
    }
    code->regions.items[choice.region].branch = 0;
    dx_resume_block(code, choice.block);
    uint32_t first = translator->edges.items[scope->first_edge].block;
    bool first_is_true = choice.b == (first == choice.block ? scope->join : first);
    return first_is_true ? choice.a : dx_not(code, choice.a);
}

static void start_join(DxTranslator *translator, const DxScope *scope) {
    DxCode *code = translator->code;
    const DxNode *last = &ARRAY_LAST(code->nodes);
    if (scope->edge_count == 1 && last->kind == DX_JUMP && last->b == scope->join) {
        code->block = last->block; // the only way here is to run on
        code->nodes.count--;
        return;
    }
    uint32_t list = dx_new_list(code, scope->edge_count);
    code->blocks.items[scope->join].predecessors = list;
    for (uint32_t i = 0, edge = scope->first_edge; i < scope->edge_count; i++) {
        code->lists.items[list + i] = translator->edges.items[edge].block;
        edge = translator->edges.items[edge].next;
    }
    dx_start_block(code, scope->join);
}

// Gives each slot that some edge changes a row with its value on every edge.
static void gather_rows(DxTranslator *translator, const DxScope *scope) {
    DxCode *code = translator->code;
    translator->joined.count = 0;
    for (uint32_t i = 0, index = scope->first_edge; i < scope->edge_count; i++) {
        const DxEdge *edge = &translator->edges.items[index];
        for (uint32_t j = 0; j < edge->change_count; j++) {
            DxChange change = translator->changes.items[edge->first_change + j];
            DxSlot *slot = &translator->slots.items[change.slot];
            if (!slot->row) {
                slot->row = dx_new_list(code, scope->edge_count);
                DxValue unchanged = dx_resolve(code, slot->value);
                for (uint32_t k = 0; k < scope->edge_count; k++)
                    code->lists.items[slot->row + k] = unchanged;
                ARRAY_PUSH(code->context, translator->joined, change.slot);
            }
            code->lists.items[slot->row + i] = dx_resolve(code, change.value);
        }
        index = edge->next;
    }
}

static DxValue join_row(DxCode *code, const DxSlot *slot, uint32_t count, DxValue condition) {
    uint32_t *row = code->lists.items + slot->row;
    DxValue only = 0;
    bool differs = false, has_undefined = false;
    for (uint32_t i = 0; i < count; i++) {
        has_undefined |= !row[i];
        differs |= only && row[i] && row[i] != only;
        only = row[i] ? row[i] : only;
    }
    // An undefined path may take the others' value, provided that it is visible here.
    if (!differs &&
        (!has_undefined || code->blocks.items[dx_node(code, only)->block].dominates_current))
        return only;
    if (condition) return dx_select(code, condition, row[0], row[1]);
    for (uint32_t i = 0; has_undefined && i < count; i++)
        row[i] = row[i] ? row[i] : dx_undefined(code, slot->type);
    return dx_append(code,
                     (DxNode){.kind = DX_PHI, .type = slot->type, .a = slot->row, .b = count});
}

static void close_scope(DxTranslator *translator) {
    DxCode *code = translator->code;
    end_arm(translator);
    DxScope scope = ARRAY_POP(translator->scopes);
    if (scope.outermost_exit < translator->scopes.count - 1) {
        DxScope *outer = innermost_scope(translator);
        outer->outermost_exit = min_u32(outer->outermost_exit, scope.outermost_exit);
    }
    if (scope.edge_count) {
        DxValue condition = flatten_choice(translator, &scope);
        if (!condition) start_join(translator, &scope);
        gather_rows(translator, &scope);
        for (uint32_t i = 0; i < translator->joined.count; i++) {
            DxSlot *slot = &translator->slots.items[translator->joined.items[i]];
            dx_write_slot(translator, translator->joined.items[i],
                          join_row(code, slot, scope.edge_count, condition));
            slot->row = 0;
        }
    }
    code->region = code->regions.items[scope.region].parent;
}

// ---- Choices -----------------------------------------------------------------------------------

static void start_arm(DxTranslator *translator, Value bracket) {
    DxScope *scope = innermost_scope(translator);
    if (scope->next_arm)
        dx_start_block(translator->code, scope->next_arm++);
    else
        translator->code->block = bracket == scope->taken ? scope->header : 0;
}

static uint32_t new_arm(DxCode *code) {
    uint32_t block = dx_new_block(code);
    dx_link(code, block);
    return block;
}

static void open_if(DxTranslator *translator, Value value, const Inst *inst) {
    DxCode *code = translator->code;
    DxValue condition = dx_scalar(translator, inst->a);
    if (value == translator->scopes.items[innermost_scope(translator)->loop].moved_test)
        condition = dx_constant(code, DX_I1, inst->b != 0);
    DxScope *scope = open_scope(translator, value);
    scope->header = code->block;
    if (dx_is_constant(code, condition)) {
        scope->taken = dx_constant_bits(code, condition) ? value : inst->b;
        if (!scope->taken) jump_to_end(translator, translator->scopes.count - 1);
    } else {
        scope->next_arm = new_arm(code);
        uint32_t if_false = inst->b ? new_arm(code) : scope->join;
        if (!inst->b) add_exit_edge(translator, translator->scopes.count - 1);
        append_branch(code, condition, scope->next_arm, if_false);
    }
    start_arm(translator, value);
}

// The CASE that a constant selects.
static Value taken_case(const DxTranslator *translator, Value first, uint64_t selector) {
    const Inst *insts = translator->function->insts.items;
    Value fallback = 0;
    for (Value arm = first; insts[arm].op == OP_CASE; arm = insts[arm].a) {
        if (insts[arm].flags & INST_DEFAULT) fallback = arm;
        for (uint32_t i = 0; i < insts[arm].c; i++) {
            if (constant_bits(translator->pool, inst_list(translator->function, &insts[arm])[i]) ==
                selector)
                return arm;
        }
    }
    return fallback;
}

// How many of a case's 32-bit selectors from `first` on count up by one, if they are many; else 1.
static uint32_t long_selector_run(DxTranslator *translator, const Inst *arm, uint32_t first) {
    enum { SHORTEST_RUN = 8 };
    const Value *selectors = inst_list(translator->function, arm) + first;
    DxValue lowest = dx_scalar(translator, selectors[0]);
    if (dx_type_of(translator->code, lowest) != DX_I32) return 1;
    uint32_t length = 1;
    while (first + length < arm->c &&
           dx_constant_bits(translator->code, dx_scalar(translator, selectors[length])) ==
               dx_constant_bits(translator->code, lowest) + length)
        length++;
    return length < SHORTEST_RUN ? 1 : length;
}

// Maps each long run of a case's selectors to its first, as one test of a range. That is smaller,
// and vkd3d nests an `if` for each selector, which lavapipe gets wrong when they are hundreds.
static DxValue fold_selector_runs(DxTranslator *translator, Value first_arm, DxValue selector) {
    DxCode *code = translator->code;
    const Inst *insts = translator->function->insts.items;
    for (const Inst *arm = &insts[first_arm]; arm->op == OP_CASE; arm = &insts[arm->a]) {
        for (uint32_t i = 0, run; i < arm->c && !(arm->flags & INST_DEFAULT); i += run) {
            run = long_selector_run(translator, arm, i);
            if (run == 1) continue;
            DxValue lowest = dx_scalar(translator, inst_list(translator->function, arm)[i]);
            DxValue distance = dx_binary(code, OP_SUBTRACT, SCALAR_U32, selector, lowest);
            DxValue is_inside = dx_with_number(code, OP_LESS, distance, run);
            selector = dx_select(code, is_inside, lowest, selector);
        }
    }
    return selector;
}

static void open_switch(DxTranslator *translator, Value value, const Inst *inst) {
    DxCode *code = translator->code;
    const Inst *insts = translator->function->insts.items;
    DxValue selector = dx_scalar(translator, inst->a);
    DxScope *scope = open_scope(translator, value);
    scope->header = code->block;
    bool has_one_arm = insts[value + 1].a == inst->c;
    if (has_one_arm || dx_is_constant(code, selector)) {
        scope->taken = has_one_arm
                           ? value + 1
                           : taken_case(translator, value + 1, dx_constant_bits(code, selector));
        code->block = 0;
        return;
    }
    selector = fold_selector_runs(translator, value + 1, selector);
    scope->next_arm = code->blocks.count;
    DxNode node = {.kind = DX_SWITCH, .a = dx_new_list(code, 1), .c = selector};
    for (Value arm = value + 1; insts[arm].op == OP_CASE; arm = insts[arm].a) {
        uint32_t block = new_arm(code);
        if (insts[arm].flags & INST_DEFAULT) code->lists.items[node.a] = block;
        for (uint32_t i = 0; i < insts[arm].c && !(insts[arm].flags & INST_DEFAULT);
             i += long_selector_run(translator, &insts[arm], i)) {
            DxValue constant =
                dx_scalar(translator, inst_list(translator->function, &insts[arm])[i]);
            ARRAY_PUSH(code->context, code->lists, constant);
            ARRAY_PUSH(code->context, code->lists, block);
        }
    }
    node.b = code->lists.count - node.a;
    code->regions.items[code->region].branch = dx_append(code, node);
    code->block = 0;
}

// ---- Loops -------------------------------------------------------------------------------------

static void add_loop_phis(DxTranslator *translator, const DxLeaf *leaf) {
    DxCode *code = translator->code;
    for (uint32_t slot = leaf->first_slot; slot < leaf->first_slot + leaf->length; slot++) {
        DxSlot entering = translator->slots.items[slot];
        uint32_t list = dx_new_list(code, 2);
        code->lists.items[list] =
            entering.value ? entering.value : dx_undefined(code, entering.type);
        DxValue phi =
            dx_append(code, (DxNode){.kind = DX_PHI, .type = entering.type, .a = list, .b = 2});
        dx_write_slot(translator, slot, phi);
        ARRAY_PUSH(code->context, translator->changes, (DxChange){.slot = slot, .value = phi});
    }
}

// The IF that a loop starts with, if a few steps on variables decide it and it only leaves. Else 0.
static Value leading_test(const DxTranslator *translator, Value loop) {
    const Inst *insts = translator->function->insts.items;
    Value test = loop + 1;
    while (test - loop < LONGEST_MOVED_TEST &&
           (op_has(insts[test].op, IS_COMPONENTWISE) ||
            (insts[test].op == OP_LOAD && value_is_inst(insts[test].a) &&
             translator->paths[insts[test].a].variable)))
        test++;
    if (insts[test].op != OP_IF) return 0;
    Value exit = insts[test].b == test + 1 ? test + 2 : test + 1;
    bool only_leaves =
        insts[exit].op == OP_BREAK && insts[exit].a == loop && insts[test].c == exit + 1;
    return only_leaves ? test : 0;
}

// Translates the steps of a leading test here, and gives whether it leaves.
static DxValue test_leaves(DxTranslator *translator, Value loop, Value test) {
    const Inst *branch = &translator->function->insts.items[test];
    for (Value value = loop + 1; value < test; value++)
        dx_translate_plain(translator, value);
    DxValue condition = dx_scalar(translator, branch->a);
    return branch->b ? dx_not(translator->code, condition) : condition;
}

// A test that is known to pass the first time goes to the loop's end, which is the form that DXC
// gives drivers. NVIDIA's takes up to twice as long to compile the other.
static Value test_to_move(DxTranslator *translator, Value loop) {
    const Inst *insts = translator->function->insts.items;
    Value test = insts[insts[loop].c - 1].op == OP_BREAK_IF ? 0 : leading_test(translator, loop);
    if (!test) return 0;
    DxValue leaves = test_leaves(translator, loop, test);
    return leaves == dx_constant(translator->code, DX_I1, 0) ? test : 0;
}

static void open_loop_scopes(DxTranslator *translator, Value value, const Inst *inst) {
    DxCode *code = translator->code;
    Value moved_test = test_to_move(translator, value);
    DxScope *scope = open_scope(translator, value);
    scope->moved_test = moved_test;
    scope->loop = translator->scopes.count - 1;
    scope->header = new_arm(code);
    DxBlock *header = &code->blocks.items[scope->header];
    header->is_loop_header = true;
    header->predecessors = dx_new_list(code, 2);
    code->lists.items[header->predecessors] = code->block;
    dx_append(code, (DxNode){.kind = DX_JUMP, .b = scope->header});
    dx_start_block(code, scope->header);

    scope->first_phi = translator->changes.count;
    const DxStore *stores = translator->stores.items;
    while (translator->next_store < translator->stores.count &&
           stores[translator->next_store].inst < value)
        translator->next_store++;
    for (uint32_t i = translator->next_store;
         i < translator->stores.count && stores[i].inst < inst->c; i++) {
        if (value_is_inst(stores[i].variable) && stores[i].variable > value) continue;
        for (uint32_t j = 0; j < stores[i].leaf_count; j++) {
            DxLeaf *leaf = &translator->leaves.items[stores[i].first_leaf + j];
            if (!leaf->in_memory && leaf->last_loop != value) add_loop_phis(translator, leaf);
            leaf->last_loop = value;
        }
    }
    scope->phi_count = translator->changes.count - scope->first_phi;
    translator->general_epoch = ++translator->epoch;

    open_scope(translator, value);
}

// Phis take their values all at once, but vkd3d assigns them in turn, which would break a swap.
static DxValue copy_if_earlier_phi(DxCode *code, DxValue value, DxValue phi) {
    DxNode source = *dx_node(code, value);
    if (source.kind != DX_PHI || value > phi || source.block != dx_node(code, phi)->block)
        return value;
    DxValue always = dx_constant(code, DX_I1, 1);
    return dx_append(
        code,
        (DxNode){.kind = DX_SELECT, .type = source.type, .a = value, .b = value, .c = always});
}

// Completes the header's phis. One whose slot comes back unchanged is its first value.
static void finish_loop_phis(DxTranslator *translator, const DxScope *scope, bool repeats) {
    DxCode *code = translator->code;
    for (uint32_t i = 0; i < scope->phi_count; i++) {
        DxChange phi = translator->changes.items[scope->first_phi + i];
        uint32_t *incoming = dx_list(code, dx_node(code, phi.value));
        DxValue first = dx_resolve(code, incoming[0]);
        incoming[1] = repeats ? dx_resolve(code, dx_read_slot(translator, phi.slot)) : first;
        if (incoming[1] != first && incoming[1] != phi.value) {
            incoming[1] = copy_if_earlier_phi(code, incoming[1], phi.value);
            continue;
        }
        if (dx_node(code, first)->kind == DX_UNDEFINED)
            first = dx_constant(code, dx_type_of(code, first), 0);
        *dx_node(code, phi.value) =
            (DxNode){.kind = DX_ALIAS, .type = dx_type_of(code, first), .a = first};
    }
}

static void close_loop(DxTranslator *translator, Value end) {
    DxCode *code = translator->code;
    const Inst *insts = translator->function->insts.items;
    DxScope *scope = innermost_scope(translator);
    DxValue leaves = 0;
    if (code->block && insts[end - 1].op == OP_BREAK_IF)
        leaves = dx_scalar(translator, insts[end - 1].a);
    if (code->block && scope->moved_test)
        leaves = test_leaves(translator, scope->opener, scope->moved_test);
    bool is_decided = !leaves || dx_is_constant(code, leaves);
    bool always_leaves = leaves && is_decided && dx_constant_bits(code, leaves);
    bool repeats = code->block && !always_leaves;
    finish_loop_phis(translator, scope, repeats);
    if (repeats) {
        // The validator wants an exit even from a loop that never ends.
        if (!is_decided || (!scope->edge_count && scope->outermost_exit == UINT32_MAX)) {
            // Without a block on the back edge, vkd3d would advance the phis on leaving too.
            uint32_t latch = new_arm(code);
            add_exit_edge(translator, translator->scopes.count - 1);
            append_branch(code, leaves ? leaves : dx_constant(code, DX_I1, 0), scope->join, latch);
            dx_start_block(code, latch);
        }
        bool is_rolled =
            insts[scope->opener].flags & INST_NO_UNROLL || translator->shader->options->no_unroll;
        code->lists.items[code->blocks.items[scope->header].predecessors + 1] = code->block;
        dx_append(
            code,
            (DxNode){.kind = DX_JUMP, .flags = is_rolled ? DX_ROLLED : 0, .b = scope->header});
        code->block = 0;
    }

    close_scope(translator);
}

// DXC's `dx.break`, which drivers know: a load from a constant that holds zero.
static DxValue opaque_truth(DxTranslator *translator) {
    DxCode *code = translator->code;
    if (translator->opaque_truth) return translator->opaque_truth;
    DxType array = dx_array_type(code, DX_I32, 1);
    DxValue zero = dx_u32(code, 0);
    DxNode flag = {
        .kind = DX_GLOBAL, .flags = DX_READ_ONLY | DX_BREAK_FLAG, .a = dx_constant(code, array, 0)};
    flag.type = dx_pointer_type(code, array, DX_PRIVATE_SPACE);
    DxNode address = {
        .kind = DX_ADDRESS, .flags = DX_HOISTED, .a = dx_append(code, flag), .b = zero, .c = zero};
    address.type = dx_pointer_type(code, DX_I32, DX_PRIVATE_SPACE);
    DxNode load = {
        .kind = DX_LOAD, .flags = DX_HOISTED, .type = DX_I32, .a = dx_append(code, address)};
    DxNode is_zero = {.kind = DX_COMPARE,
                      .code = DX_EQ,
                      .flags = DX_HOISTED,
                      .type = DX_I1,
                      .a = dx_append(code, load),
                      .b = zero};
    return translator->opaque_truth = dx_append(code, is_zero);
}

// To a driver, an arm that always leaves a loop comes after the loop, where all lanes have joined
// again. So an arm with a subgroup operation must seem able to stay.
static void translate_jump(DxTranslator *translator, uint32_t depth) {
    DxCode *code = translator->code;
    uint32_t loop = innermost_scope(translator)->loop, arm = loop + 2; // past the loop's body
    if (depth > loop || arm >= translator->scopes.count ||
        translator->scopes.items[arm].subgroup_count == translator->subgroup_count) {
        jump_to_end(translator, depth);
        return;
    }
    uint32_t stay = open_scope(translator, 0)->join;
    uint32_t leave = new_arm(code);
    add_exit_edge(translator, translator->scopes.count - 1);
    append_branch(code, opaque_truth(translator), leave, stay);
    dx_start_block(code, leave);
    jump_to_end(translator, depth);
    close_scope(translator);
}

// ---- The function ------------------------------------------------------------------------------

// Opens the scope that returns leave. It shares the function's region, which is always live.
void dx_begin_function(DxTranslator *translator) {
    DxScope *body = open_scope(translator, 0);
    body->region = translator->code->region = 0;
    translator->code->regions.count--;
}

void dx_end_function(DxTranslator *translator) {
    close_scope(translator);
}

void dx_return(DxTranslator *translator) {
    jump_to_end(translator, BODY_DEPTH);
}

void dx_translate_control(DxTranslator *translator, Value value) {
    const Inst *insts = translator->function->insts.items, *inst = &insts[value];
    if (op_has(inst->op, OPENS_REGION)) translator->results[value].depth = translator->scopes.count;
    switch (inst->op) {
    case OP_IF: open_if(translator, value, inst); break;
    case OP_SWITCH: open_switch(translator, value, inst); break;
    case OP_LOOP: open_loop_scopes(translator, value, inst); break;
    case OP_BLOCK: open_scope(translator, value); break;
    case OP_ELSE:
    case OP_CASE:
        end_arm(translator);
        start_arm(translator, value);
        break;
    case OP_CONTINUING: close_scope(translator); break;
    case OP_END:
        if (insts[inst->a].op == OP_LOOP)
            close_loop(translator, value);
        else
            close_scope(translator);
        break;
    case OP_BREAK:
    case OP_CONTINUE:
        translate_jump(translator, translator->results[inst->a].depth + (inst->op == OP_CONTINUE));
        break;
    case OP_RETURN:
    case OP_UNREACHABLE: translate_jump(translator, BODY_DEPTH); break;
    default: // BREAK_IF is part of the END after it
        break;
    }
}
