// Finds what is live, and lays it out. A value is live if an effect needs it; a region, with its
// branches, if it holds a live value or leaves a live region around it.
#include "dxil/code.h"

typedef struct {
    DxCode *code;
    DxValue cursor; // the sweep, which runs backwards, has yet to visit all up to here
    Words missed;   // live nodes that it has passed
    Words regions;  // live regions whose consequences are still to be drawn
} Liveness;

static inline void keep_node(Liveness *liveness, DxValue value) {
    DxNode *node = dx_node(liveness->code, value);
    if (node->flags & DX_LIVE) return;
    node->flags |= DX_LIVE;
    if (value > liveness->cursor) ARRAY_PUSH(liveness->code->context, liveness->missed, value);
}

// Whether the validator rejects some constants as operands of a node, even where it never runs.
static bool restricts_constants(const DxNode *node) {
    if (node->kind == DX_CALL)
        return dx_families[dx_intrinsics[node->code].family].behaviour < DX_WRITES;
    if (node->kind == DX_BINARY) return node->code >= DX_UDIV && node->code <= DX_SREM;
    return node->kind == DX_ADDRESS;
}

// A loop's phi may turn out to be a constant after its users were checked for such constants. For
// them it stays an instruction.
static NEVER_INLINE DxValue resolve_for(DxCode *code, const DxNode *user, DxValue alias) {
    DxValue value = dx_resolve(code, alias);
    if (!dx_is_constant(code, value) || !restricts_constants(user)) return value;
    *dx_node(code, alias) = (DxNode){.kind = DX_CAST,
                                     .code = DX_BITCAST,
                                     .flags = DX_HOISTED,
                                     .type = dx_type_of(code, value),
                                     .a = value};
    return alias;
}

static inline void keep_operand(Liveness *liveness, const DxNode *user, uint32_t *operand) {
    if (dx_node(liveness->code, *operand)->kind == DX_ALIAS)
        *operand = resolve_for(liveness->code, user, *operand);
    keep_node(liveness, *operand);
}

static NEVER_INLINE void keep_region(Liveness *liveness, uint32_t first) {
    DxCode *code = liveness->code;
    ARRAY_PUSH(code->context, liveness->regions, first);
    while (liveness->regions.count) {
        DxRegion *region = &code->regions.items[ARRAY_POP(liveness->regions)];
        if (region->is_live) continue;
        region->is_live = true;
        if (region->branch) keep_node(liveness, region->branch);
        ARRAY_PUSH(code->context, liveness->regions, region->parent);
        for (uint32_t exit = region->last_exit; exit; exit = code->exits.items[exit].previous)
            ARRAY_PUSH(code->context, liveness->regions, code->exits.items[exit].source);
    }
}

static void keep_inputs(Liveness *liveness, DxNode *node) {
    DxCode *code = liveness->code;
    if (!code->regions.items[node->region].is_live) keep_region(liveness, node->region);
    switch ((DxKind)node->kind) {
    case DX_SELECT:
    case DX_ADDRESS:
    case DX_EXCHANGE:
        keep_operand(liveness, node, &node->c);
        // fall through
    case DX_BINARY:
    case DX_COMPARE:
    case DX_ATOMIC:
    case DX_STORE:
        keep_operand(liveness, node, &node->b);
        // fall through
    case DX_CAST:
    case DX_EXTRACT:
    case DX_LOAD:
    case DX_BRANCH: keep_operand(liveness, node, &node->a); break;
    case DX_CALL:
        keep_node(liveness, node->c);
        // fall through
    case DX_AGGREGATE:
    case DX_PHI:
        for (uint32_t i = 0; i < node->b; i++)
            keep_operand(liveness, node, &dx_list(code, node)[i]);
        break;
    case DX_SWITCH:
        keep_operand(liveness, node, &node->c);
        for (uint32_t i = 1; i < node->b; i += 2)
            keep_node(liveness, dx_list(code, node)[i]);
        break;
    case DX_GLOBAL:
    case DX_ALLOCA: // its stores matter only once something reads it
        if (node->a) keep_node(liveness, node->a);
        for (DxValue store = node->c; store; store = dx_node(code, store)->c)
            keep_node(liveness, store);
        break;
    default: break;
    }
}

static void find_live_nodes(DxCode *code) {
    Liveness liveness = {.code = code, .cursor = code->nodes.count - 1};
    code->regions.items[0].is_live = false;
    keep_region(&liveness, 0);
    while (liveness.cursor) {
        DxNode *node = dx_node(code, liveness.cursor--);
        if (node->flags & DX_LIVE) keep_inputs(&liveness, node);
        while (liveness.missed.count)
            keep_inputs(&liveness, dx_node(code, ARRAY_POP(liveness.missed)));
    }
}

static void note_features(DxCode *code, uint64_t features, uint32_t basic_types) {
    if (basic_types & (1 << DX_F16 | 1 << DX_I16))
        features |= 1 << DX_FEATURE_LOW_PRECISION | 1 << DX_FEATURE_NATIVE_16_BITS;
    if (basic_types & 1 << DX_I64) features |= 1 << DX_FEATURE_INT64;
    if (basic_types & 1 << DX_F64) features |= 1 << DX_FEATURE_DOUBLES;
    code->features |= features & ~(uint64_t)(1 << DX_FEATURE_NONE);
}

// The validator assigns this flag at each of these calls where it means to add it, so only the last
// one counts.
static bool resets_comparison_gradients(const DxNode *node) {
    return node->kind == DX_CALL && (node->code == DX_Sample || node->code == DX_SampleBias ||
                                     node->code == DX_SampleGrad || node->code == DX_SampleCmp);
}

// Hoisted instructions come first, after the label of the entry.
static void order_live_nodes(DxCode *code) {
    Words hoisted = {0};
    uint32_t *order = NEW_UNINITIALIZED(code->context, uint32_t, code->nodes.count);
    uint32_t count = 0, block = 0, basic_types = 0;
    uint64_t features = 0;
    ARRAY_RESERVE(code->context, code->declarations, 128);
    for (DxValue value = 1; value < code->nodes.count; value++) {
        DxNode *node = dx_node(code, value);
        bool is_control = node->kind >= DX_LABEL;
        if (is_control ? !code->regions.items[node->region].is_live : !(node->flags & DX_LIVE)) {
            if (node->kind == DX_LABEL) code->blocks.items[node->block].merged_into = block;
            continue;
        }
        if (resets_comparison_gradients(node))
            features &= ~((uint64_t)1 << DX_FEATURE_COMPARISON_GRADIENTS);
        features |= (uint64_t)1 << node->feature;
        basic_types |= node->type < DX_BASIC_TYPE_COUNT ? 1 << node->type : 0;
        if (node->kind <= DX_GLOBAL) {
            ARRAY_PUSH(code->context, code->declarations, value);
            continue;
        }
        if (node->flags & DX_HOISTED) {
            ARRAY_PUSH(code->context, hoisted, value);
            continue;
        }
        if (node->kind == DX_LABEL) block = node->block;
        if (node->kind == DX_PHI) code->blocks.items[block].has_phis = true;
        order[count++] = value;
    }
    if (hoisted.count) {
        memmove(order + 1 + hoisted.count, order + 1, (count - 1) * sizeof *order);
        memcpy(order + 1, hoisted.items, hoisted.count * sizeof *order);
    }
    code->order = (Words){order, count + hoisted.count, code->nodes.count};
    note_features(code, features, basic_types);
}

static uint32_t final_target(const DxCode *code, uint32_t block) {
    uint32_t forward = code->blocks.items[block].forwards_to;
    return forward ? forward : block;
}

// Where a block that does nothing but jump forward leads, or 0.
static uint32_t empty_block_target(const DxCode *code, uint32_t block) {
    const DxNode *first = dx_node(code, code->order.items[code->blocks.items[block].position + 1]);
    if (first->kind != DX_JUMP || code->blocks.items[first->b].is_loop_header) return 0;
    return first->b;
}

// Lets one side of a branch skip an empty block. The phis beyond it then name the branch's own
// block, which they may do only once.
static void bypass_empty_side(DxCode *code, const DxNode *branch, uint32_t *side,
                              uint32_t other_side) {
    DxBlock *block = &code->blocks.items[*side];
    uint32_t target = block->is_loop_header ? 0 : empty_block_target(code, *side);
    if (!target || target == other_side || block->predecessor_count != 1) return;
    block->merged_into = branch->block;
    *side = block->forwards_to = target;
}

// Backwards, so that the targets of forward edges are final.
static void bypass_empty_blocks(DxCode *code) {
    for (uint32_t position = code->order.count - 1; position > 0; position--) {
        DxNode *node = dx_node(code, code->order.items[position]);
        if (node->kind < DX_LABEL) continue;
        if (node->kind == DX_LABEL) {
            DxBlock *block = &code->blocks.items[node->block];
            block->position = position;
            uint32_t target = block->is_loop_header ? 0 : empty_block_target(code, node->block);
            if (target && !code->blocks.items[target].has_phis) {
                block->forwards_to = target;
                code->blocks.items[target].predecessor_count++;
            }
        } else if (node->kind == DX_JUMP) {
            node->b = final_target(code, node->b);
        } else if (node->kind == DX_BRANCH) {
            node->b = final_target(code, node->b);
            node->c = final_target(code, node->c);
            bypass_empty_side(code, node, &node->b, node->c);
            bypass_empty_side(code, node, &node->c, node->b);
        } else if (node->kind == DX_SWITCH) {
            for (uint32_t i = 0; i < node->b; i += 2)
                dx_list(code, node)[i] = final_target(code, dx_list(code, node)[i]);
        }
    }
}

static void number_blocks(DxCode *code) {
    uint32_t kept = 0;
    for (uint32_t position = 0; position < code->order.count; position++) {
        const DxNode *node = dx_node(code, code->order.items[position]);
        if (node->kind != DX_LABEL)
            code->order.items[kept++] = code->order.items[position];
        else if (code->blocks.items[node->block].forwards_to)
            position++; // its jump
        else
            code->blocks.items[node->block].number = code->block_count++;
    }
    code->order.count = kept;
}

void dx_prune(DxCode *code) {
    find_live_nodes(code);
    order_live_nodes(code);
    bypass_empty_blocks(code);
    number_blocks(code);
}

DxValue dx_declare(DxCode *code, DxValue constant) {
    DxNode *node = dx_node(code, constant);
    if (!(node->flags & DX_LIVE)) ARRAY_PUSH(code->context, code->declarations, constant);
    node->flags |= DX_LIVE;
    return constant;
}
