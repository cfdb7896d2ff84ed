// Adding nodes and blocks, with value numbering over a dominator tree that is kept as it grows.
#include "dxil/code.h"

const DxFamilyInfo dx_families[DX_FAMILY_COUNT] = {
#define FAMILY(id, name, signature, behaviour)                                                     \
    {name, signature, sizeof(signature) - 2, DX_##behaviour},
#define INTRINSIC(...)
#include "dxil/intrinsics.def"
#undef FAMILY
#undef INTRINSIC
};

const DxIntrinsicInfo dx_intrinsics[DX_INTRINSIC_COUNT] = {
#define FAMILY(...)
#define INTRINSIC(id, opcode, family, model, feature)                                              \
    [DX_##id] = {opcode, DX_FAMILY_##family, model, DX_FEATURE_##feature},
#include "dxil/intrinsics.def"
#undef FAMILY
#undef INTRINSIC
};

// The capacity stays within the limit, so that only growing has to check it.
static void reserve_nodes(DxCode *code, uint32_t extra) {
    ARRAY_RESERVE(code->context, code->nodes, extra);
    code->nodes.capacity =
        min_u32(code->nodes.capacity, saturate_u32(code->context->limits.instructions));
    DxValue *first_users = NEW_UNINITIALIZED(code->context, DxValue, code->nodes.capacity);
    if (code->nodes.count)
        memcpy(first_users, code->first_users, code->nodes.count * sizeof(DxValue));
    code->first_users = first_users;
}

void dx_code_init(DxCode *code, Context *context, uint32_t expected) {
    *code = (DxCode){.context = context};
    dx_types_init(code);
    reserve_nodes(code, expected);
    ARRAY_RESERVE(context, code->lists, expected);
    table_reserve(context, &code->node_table, expected / 8);
    // Index 0 of each array means "none".
    dx_append(code, (DxNode){.kind = DX_NOTHING});
    dx_new_list(code, 1);
    ARRAY_PUSH(context, code->exits, (DxExit){0});
    ARRAY_PUSH(context, code->regions, (DxRegion){.is_live = true});
    ARRAY_PUSH(context, code->blocks, (DxBlock){.dominates_current = true});
    dx_start_block(code, dx_new_block(code));
}

static NEVER_INLINE void grow_nodes(DxCode *code) {
    size_t limit = code->context->limits.instructions;
    if (code->nodes.count >= limit)
        context_fail_limit(code->context, NO_SPAN, "the number of instructions", limit);
    reserve_nodes(code, 1);
}

DxValue dx_append(DxCode *code, DxNode node) {
    if (code->nodes.count == code->nodes.capacity) grow_nodes(code);
    if (node.kind > DX_GLOBAL && !(node.flags & DX_HOISTED)) {
        node.block = code->block;
        node.region = code->region;
    }
    code->nodes.items[code->nodes.count] = node;
    code->first_users[code->nodes.count] = 0;
    return code->nodes.count++;
}

uint32_t dx_new_list(DxCode *code, uint32_t count) {
    ARRAY_RESERVE(code->context, code->lists, count);
    code->lists.count += count;
    return code->lists.count - count;
}

static bool is_available(const DxCode *code, const DxNode *node) {
    return code->blocks.items[node->block].dominates_current;
}

static ALWAYS_INLINE bool nodes_are_equal(const DxCode *code, const DxNode *known,
                                          const DxNode *node) {
    if (known->kind != node->kind || known->c != node->c || known->epoch != node->epoch)
        return false;
    if (node->kind == DX_CALL)
        return !(node->flags & ~known->flags) &&
               memcmp(dx_list(code, known), dx_list(code, node), node->b * sizeof(DxValue)) == 0;
    return known->code == node->code && !((known->flags ^ node->flags) & DX_FAST) &&
           known->type == node->type && known->a == node->a && known->b == node->b;
}

static ALWAYS_INLINE uint32_t hash_node(const DxCode *code, const DxNode *node) {
    uint64_t operands = (uint64_t)(node->c + node->epoch) << 18;
    if (node->kind != DX_CALL) operands += (uint64_t)node->b << 32 | node->a;
    for (uint32_t i = 1; node->kind == DX_CALL && i < node->b; i++)
        operands = operands * 0x10000001B3u + dx_list(code, node)[i];
    return hash_word(node->kind | node->code << 8 | node->type << 16, operands);
}

// An equal node that dominates the current place. Else 0, and the node must be appended next.
//
// The first node to have a value as its newest operand is recorded beside that value, where it is
// in the processor's cache. Only later ones, and constants, need the table.
static ALWAYS_INLINE DxValue find_or_record(DxCode *code, const DxNode *node, DxValue newest) {
    DxValue *first = &code->first_users[newest];
    if (newest && (!*first || nodes_are_equal(code, dx_node(code, *first), node))) {
        if (*first && is_available(code, dx_node(code, *first))) return *first;
        *first = code->nodes.count;
        return 0;
    }
    TableProbe probe = table_probe(&code->node_table, hash_node(code, node));
    for (DxValue value; (value = table_next(&probe));) {
        if (!nodes_are_equal(code, dx_node(code, value), node)) continue;
        if (is_available(code, dx_node(code, value))) return value;
        table_replace(&code->node_table, &probe, code->nodes.count);
        return 0;
    }
    table_add_after(code->context, &code->node_table, &probe, code->nodes.count);
    return 0;
}

DxValue dx_pure(DxCode *code, DxNode node) {
    DxValue newest = node.kind == DX_CONSTANT ? 0 : max_u32(max_u32(node.a, node.b), node.c);
    DxValue known = find_or_record(code, &node, newest);
    return known ? known : dx_append(code, node);
}

DxValue dx_constant(DxCode *code, DxType type, uint64_t bits) {
    DxValue value = dx_pure(code, (DxNode){.kind = DX_CONSTANT,
                                           .type = type,
                                           .a = (uint32_t)bits,
                                           .b = (uint32_t)(bits >> 32)});
    if (type == DX_I32 && bits < DX_CACHED_NUMBERS) code->numbers[bits] = value;
    return value;
}

DxValue dx_undefined(DxCode *code, DxType type) {
    DxNode node = {.kind = DX_UNDEFINED, .type = type};
    if (type >= DX_BASIC_TYPE_COUNT) return dx_pure(code, node);
    if (!code->undefined[type]) code->undefined[type] = dx_append(code, node);
    return code->undefined[type];
}

DxValue dx_aggregate(DxCode *code, DxType type, const DxValue *parts, uint32_t count) {
    uint32_t list = code->lists.count;
    ARRAY_APPEND(code->context, code->lists, parts, count);
    return dx_append(code, (DxNode){.kind = DX_AGGREGATE, .type = type, .a = list, .b = count});
}

DxValue dx_data(DxCode *code, DxType element, const uint64_t *bits, uint32_t count) {
    // LLVM 3.7 has no packed form for an array of halves.
    bool is_packed = element != DX_F16;
    DxNode node = {.kind = is_packed ? DX_DATA : DX_AGGREGATE, .b = is_packed ? 2 * count : count};
    node.type = dx_array_type(code, element, count);
    node.a = dx_new_list(code, node.b);
    uint32_t *words = dx_list(code, &node);
    for (uint32_t i = 0; i < count; i++) {
        if (is_packed) {
            *words++ = (uint32_t)bits[i];
            *words++ = (uint32_t)(bits[i] >> 32);
        } else {
            *words++ = dx_constant(code, element, bits[i]);
        }
    }
    return dx_append(code, node);
}

static DxValue declared_function(DxCode *code, DxFamily family, DxType overload) {
    DxValue *function = &code->functions[family][overload];
    if (!*function) {
        DxType result = dx_signature_type(code, dx_families[family].signature[0], overload);
        *function = dx_append(
            code, (DxNode){.kind = DX_FUNCTION, .code = family, .type = result, .a = overload});
    }
    return *function;
}

// The members of a struct result follow their call at once; most die in pruning.
static DxValue append_call(DxCode *code, DxNode call) {
    DxValue value = dx_append(code, call);
    const DxTypeInfo *result = &code->types.items[call.type];
    bool is_handle = result->count == 1;
    if (is_handle) return value;
    for (uint32_t i = 0; i < result->count && result->members[i] == result->members[0]; i++)
        dx_append(code,
                  (DxNode){.kind = DX_EXTRACT, .code = i, .type = result->members[i], .a = value});
    return value;
}

DxValue dx_call_in_epoch(DxCode *code, DxIntrinsic intrinsic, DxType overload,
                         const DxValue *arguments, uint32_t epoch) {
    const DxIntrinsicInfo *info = &dx_intrinsics[intrinsic];
    const DxFamilyInfo *family = &dx_families[info->family];
    DxNode call = {.kind = DX_CALL, .code = intrinsic, .feature = info->feature, .epoch = epoch};
    call.c = declared_function(code, info->family, overload);
    call.type = dx_type_of(code, call.c);
    call.b = family->argument_count + 1;
    call.a = dx_new_list(code, call.b);
    if (dx_type_is_float(call.type) && !code->is_fast && intrinsic != DX_LoadInput)
        call.flags |= DX_PRECISE;

    uint32_t *list = dx_list(code, &call);
    list[0] = dx_u32(code, info->opcode);
    DxValue newest = 0;
    for (uint32_t i = 1; i < call.b; i++) {
        list[i] = arguments[i - 1];
        if (!list[i])
            list[i] = dx_undefined(code, dx_signature_type(code, family->signature[i], overload));
        newest = max_u32(newest, list[i]);
    }
    if (family->behaviour >= DX_WRITES) call.flags |= DX_LIVE;
    if (family->behaviour >= DX_SEES_LANES) return append_call(code, call);

    DxValue known = find_or_record(code, &call, newest);
    if (known) code->lists.count = call.a;
    return known ? known : append_call(code, call);
}

uint32_t dx_new_block(DxCode *code) {
    ARRAY_PUSH(code->context, code->blocks, (DxBlock){0});
    return code->blocks.count - 1;
}

// The nearest block that dominates both `block` and the current one.
static uint32_t dominator_with_current(const DxCode *code, uint32_t block) {
    while (!code->blocks.items[block].dominates_current)
        block = code->blocks.items[block].dominator;
    return block;
}

void dx_link(DxCode *code, uint32_t target) {
    DxBlock *block = &code->blocks.items[target];
    block->dominator =
        block->predecessor_count++ ? dominator_with_current(code, block->dominator) : code->block;
}

void dx_resume_block(DxCode *code, uint32_t block) {
    DxBlock *blocks = code->blocks.items;
    uint32_t common = dominator_with_current(code, block);
    for (uint32_t left = code->last_block; left != common; left = blocks[left].dominator)
        blocks[left].dominates_current = false;
    for (uint32_t entered = block; entered != common; entered = blocks[entered].dominator)
        blocks[entered].dominates_current = true;
    code->block = code->last_block = block;
}

void dx_start_block(DxCode *code, uint32_t block) {
    dx_resume_block(code, block);
    dx_append(code, (DxNode){.kind = DX_LABEL});
}
