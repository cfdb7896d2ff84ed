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
}

void dx_code_init(DxCode *code, Context *context, uint32_t expected) {
    *code = (DxCode){.context = context};
    dx_types_init(code);
    reserve_nodes(code, expected);
    ARRAY_RESERVE(context, code->lists, expected);
    table_reserve(context, &code->node_table, expected / 2);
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

DxValue dx_pure(DxCode *code, DxNode node) {
    uint32_t header = node.kind | node.code << 8 | node.type << 16;
    uint64_t operands = ((uint64_t)node.b << 32 | node.a) + ((uint64_t)(node.c + node.epoch) << 18);
    uint32_t hash = hash_word(header, operands);
    TableProbe probe = table_probe(&code->node_table, hash);
    for (DxValue value; (value = table_next(&probe));) {
        const DxNode *known = dx_node(code, value);
        if (known->kind != node.kind || known->code != node.code ||
            (known->flags ^ node.flags) & DX_FAST || known->type != node.type ||
            known->a != node.a || known->b != node.b || known->c != node.c ||
            known->epoch != node.epoch)
            continue;
        if (is_available(code, known)) return value;
        table_replace(&code->node_table, &probe, code->nodes.count);
        return dx_append(code, node);
    }
    table_add(code->context, &code->node_table, hash, code->nodes.count);
    return dx_append(code, node);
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
    uint64_t mixed = epoch;
    for (uint32_t i = 1; i < call.b; i++) {
        list[i] = arguments[i - 1];
        if (!list[i])
            list[i] = dx_undefined(code, dx_signature_type(code, family->signature[i], overload));
        mixed = mixed * 0x10000001B3u + list[i];
    }
    if (family->behaviour >= DX_WRITES) call.flags |= DX_LIVE;
    if (family->behaviour >= DX_SEES_LANES) return append_call(code, call);

    uint32_t hash = hash_word(intrinsic << 8 | overload, mixed);
    TableProbe probe = table_probe(&code->node_table, hash);
    for (DxValue value; (value = table_next(&probe));) {
        const DxNode *known = dx_node(code, value);
        if (known->kind != DX_CALL || known->c != call.c || known->epoch != epoch ||
            (call.flags & ~known->flags) ||
            memcmp(dx_list(code, known), list, call.b * sizeof *list) != 0)
            continue;
        if (is_available(code, known)) {
            code->lists.count = call.a;
            return value;
        }
        table_replace(&code->node_table, &probe, code->nodes.count);
        return append_call(code, call);
    }
    table_add(code->context, &code->node_table, hash, code->nodes.count);
    return append_call(code, call);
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
