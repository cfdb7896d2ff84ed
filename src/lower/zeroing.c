// Zeroing of workgroup memory, shared among the invocations.
//
// A variable is a tree whose leaves hold no array. A leaf occurs as many times as the product of
// the lengths above it, and all leaves that occur equally often share one strided loop.
#include "lower/walk.h"

CountingLoop counting_loop_begin(Builder *ir, Value first, uint32_t stride, uint32_t end) {
    CountingLoop loop = {.variable = ir_var(ir, TYPE_U32, first), .stride = stride, .end = end};
    ir_name(ir, loop.variable, TEXT_LITERAL("i"), NO_SPAN);
    ir_append(ir, (Inst){.op = OP_LOOP, .flags = INST_UNGUARDED | INST_NO_UNROLL});
    loop.index = ir_load(ir, loop.variable);
    return loop;
}

void counting_loop_end(Builder *ir, CountingLoop loop) {
    ir_continuing(ir);
    Value next = ir_binary(ir, OP_ADD, loop.index, ir_u32(ir, loop.stride));
    ir_store(ir, loop.variable, next);
    ir_break_if(ir, ir_compare(ir, OP_GREATER_EQUAL, next, ir_u32(ir, loop.end)));
    ir_end(ir);
}

typedef struct {
    Value global;    // of a root; else 0
    uint32_t parent; // a place in the list of nodes
    uint32_t member; // of a parent that is a struct
    Type type;
    uint32_t occurrences;
    bool is_pending; // a leaf that has not been zeroed
} ZeroingNode;

typedef ARRAY(ZeroingNode) ZeroingNodes;

// Appends the nodes below each root, breadth first.
static void list_zeroing_nodes(Builder *ir, ZeroingNodes *nodes) {
    Context *context = ir->shader->context;
    for (uint32_t i = 0; i < nodes->count; i++) {
        ZeroingNode node = nodes->items[i];
        const TypeInfo *info = type_info(ir->pool, node.type);
        if (info->kind == KIND_ATOMIC || !(info->holds & (HOLDS_ARRAY | HOLDS_ATOMIC))) {
            nodes->items[i].is_pending = true;
            continue;
        }
        bool is_array = info->kind == KIND_ARRAY;
        for (uint32_t part = 0; part < (is_array ? 1 : info->count); part++) {
            uint64_t occurrences = (uint64_t)node.occurrences * (is_array ? info->count : 1);
            ZeroingNode child = {.parent = i,
                                 .member = part,
                                 .type = type_part(ir->pool, node.type, part),
                                 .occurrences = saturate_u32(occurrences)};
            ARRAY_PUSH(context, *nodes, child);
        }
        if (nodes->count > context->limits.instructions)
            context_fail_limit(context, NO_SPAN, "the number of parts of workgroup memory",
                               context->limits.instructions);
    }
}

// A pointer to one occurrence of a node. It recurses as deep as the type.
static Value point_at_occurrence(Builder *ir, const ZeroingNodes *nodes, uint32_t place,
                                 Value occurrence) {
    const ZeroingNode *node = &nodes->items[place];
    if (node->global) return node->global;
    const ZeroingNode *parent = &nodes->items[node->parent];
    if (type_kind(ir->pool, parent->type) == KIND_STRUCT)
        return ir_member(ir, point_at_occurrence(ir, nodes, node->parent, occurrence),
                         node->member);
    Value index = occurrence, outer = ir_u32(ir, 0);
    if (parent->occurrences > 1) {
        Value length = ir_u32(ir, type_info(ir->pool, parent->type)->count);
        index = ir_binary(ir, OP_REMAINDER, occurrence, length);
        outer = ir_binary(ir, OP_DIVIDE, occurrence, length);
    }
    return ir_element(ir, point_at_occurrence(ir, nodes, node->parent, outer), index);
}

// Zeroes one occurrence of each pending leaf that occurs as often as the first does.
static void zero_leaves(Builder *ir, ZeroingNodes *nodes, uint32_t first, Value occurrence) {
    for (uint32_t i = first; i < nodes->count; i++) {
        ZeroingNode *leaf = &nodes->items[i];
        if (!leaf->is_pending || leaf->occurrences != nodes->items[first].occurrences) continue;
        leaf->is_pending = false;
        bool is_atomic = type_kind(ir->pool, leaf->type) == KIND_ATOMIC;
        Value zero =
            constant_zero(ir->pool, is_atomic ? type_element(ir->pool, leaf->type) : leaf->type);
        Value pointer = point_at_occurrence(ir, nodes, i, occurrence);
        // A barrier follows. FXC would take an exchange for a read of what is not yet set (X4000).
        if (is_atomic)
            ir_append(ir,
                      (Inst){.op = OP_ATOMIC_STORE, .flags = INST_PLAIN, .a = pointer, .b = zero});
        else
            ir_append(ir, (Inst){.op = OP_STORE, .a = pointer, .b = zero});
    }
}

static Value emit_local_index(Builder *ir) {
    Varyings *inputs = &ir->shader->inputs;
    uint32_t place = 0;
    while (place < inputs->count &&
           inputs->items[place].io.builtin != BUILTIN_LOCAL_INVOCATION_INDEX)
        place++;
    if (place == inputs->count) {
        Varying index = {.name = TEXT_LITERAL("local_invocation_index"),
                         .type = TYPE_U32,
                         .io.builtin = BUILTIN_LOCAL_INVOCATION_INDEX};
        ARRAY_PUSH(ir->shader->context, *inputs, index);
    }
    Value input =
        ir_append(ir, (Inst){.op = OP_INPUT, .type = inputs->items[place].type, .b = place});
    return ir_convert(ir, SCALAR_U32, input);
}

// The words that will hold a buffer cover its last half word too.
static void view_buffer_as_words(Builder *ir, ZeroingNode *root) {
    uint64_t size = align_up(type_info(ir->pool, root->type)->size, 4);
    root->type = type_array(ir->pool, TYPE_U32, (uint32_t)(size / 4));
    Inst view = {.op = OP_BUFFER_VIEW, .a = root->global, .b = ir_u32(ir, 0)};
    view.type = type_pointer(ir->pool, SPACE_WORKGROUP, root->type, ACCESS_READ_WRITE);
    root->global = ir_append(ir, view);
}

void zero_workgroup_memory(Builder *ir) {
    Shader *shader = ir->shader;
    ZeroingNodes nodes = {0};
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        const Global *global = &shader->globals.items[i];
        if (global->space != SPACE_WORKGROUP) continue;
        ZeroingNode root = {.global = VALUE_GLOBAL | i,
                            .type = type_element(ir->pool, global->type),
                            .occurrences = 1};
        if (type_kind(ir->pool, root.type) == KIND_BUFFER) view_buffer_as_words(ir, &root);
        ARRAY_PUSH(shader->context, nodes, root);
    }
    if (nodes.count == 0) return;
    list_zeroing_nodes(ir, &nodes);

    uint32_t invocations = workgroup_invocation_count(shader);
    Value index = emit_local_index(ir);
    for (uint32_t i = 0; i < nodes.count; i++) {
        if (!nodes.items[i].is_pending) continue;
        uint32_t occurrences = nodes.items[i].occurrences;
        if (occurrences > invocations) {
            CountingLoop loop = counting_loop_begin(ir, index, invocations, occurrences);
            zero_leaves(ir, &nodes, i, loop.index);
            counting_loop_end(ir, loop);
        } else if (occurrences == invocations) {
            zero_leaves(ir, &nodes, i, index);
        } else {
            ir_if(ir, ir_compare(ir, OP_LESS, index, ir_u32(ir, occurrences)));
            zero_leaves(ir, &nodes, i, index);
            ir_end(ir);
        }
    }
    ir_append(ir, (Inst){.op = OP_WORKGROUP_BARRIER});
}
