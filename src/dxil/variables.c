// Function, private and workgroup variables, as slots or as arrays in memory.
#include "dxil/translate.h"

// A longer leaf is in memory even if all its indices are constant.
enum { LONGEST_LEAF_IN_SLOTS = 256 };

static bool is_variable_space(AddressSpace space) {
    return space <= SPACE_WORKGROUP;
}

// The scalar that stands for a leaf's in memory, which holds no bools.
static Scalar stored_scalar(const DxLeaf *leaf) {
    return leaf->scalar == SCALAR_BOOL ? SCALAR_U32 : leaf->scalar;
}

// ---- Planning ----------------------------------------------------------------------------------

static void add_leaves(DxTranslator *translator, Type type, uint32_t length, bool in_memory) {
    const TypeInfo *info = type_info(translator->pool, type);
    if (info->kind == KIND_STRUCT) {
        for (uint32_t i = 0; i < info->count; i++)
            add_leaves(translator, info->members[i].type, length, in_memory);
        return;
    }
    if (info->kind == KIND_ARRAY || info->kind == KIND_ATOMIC) {
        add_leaves(translator, info->element,
                   saturate_u32((uint64_t)length * max_u32(info->count, 1)), in_memory);
        return;
    }
    DxLeaf leaf = {.scalar = type_scalar(type),
                   .length = saturate_u32((uint64_t)length * info->scalar_count)};
    if (info->kind == KIND_BUFFER)
        leaf = (DxLeaf){.scalar = SCALAR_U32, .length = (info->size + 3) / 4};
    leaf.in_memory = in_memory || leaf.length > LONGEST_LEAF_IN_SLOTS;
    ARRAY_PUSH(translator->context, translator->leaves, leaf);
}

static uint32_t split_variable(DxTranslator *translator, Type type, bool in_memory) {
    size_t limit = translator->context->limits.instructions;
    uint32_t first = translator->leaves.count;
    if (!type_is_numeric(type) && (size_t)first + dx_leaf_count(translator, type) > limit)
        context_fail_limit(translator->context, NO_SPAN, "the number of members in variables",
                           limit);
    add_leaves(translator, type, 1, in_memory);
    return first;
}

static Type pointee_type(const DxTranslator *translator, Value pointer) {
    return type_element(translator->pool, dx_source_type(translator, pointer));
}

static DxPath path_of(DxTranslator *translator, Value pointer) {
    if (value_is_inst(pointer)) return translator->paths[pointer];
    const Global *global = shader_global(translator->shader, pointer);
    DxPath *path = &translator->global_paths[value_index(pointer)];
    if (!path->variable && is_variable_space(global->space)) {
        path->variable = pointer;
        path->first_leaf = split_variable(translator, pointee_type(translator, pointer),
                                          global->space == SPACE_WORKGROUP);
    }
    return *path;
}

static void plan_variable_access(DxTranslator *translator, Value value, const Inst *inst) {
    DxPath path = path_of(translator, inst->a);
    bool writes = inst->op != OP_LOAD;
    if (!path.variable || (!path.is_indexed && !writes)) return;
    uint32_t count = dx_leaf_count(translator, pointee_type(translator, inst->a));
    for (uint32_t i = 0; i < count; i++) {
        translator->leaves.items[path.first_leaf + i].in_memory |= path.is_indexed;
        translator->leaves.items[path.first_leaf + i].is_written |= writes;
    }
    if (writes)
        ARRAY_PUSH(translator->context, translator->stores,
                   (DxStore){value, path.variable, path.first_leaf, count});
}

// A workgroup buffer is an array of words, or of half words if a view needs to store those alone.
static void plan_view(DxTranslator *translator, const Inst *view) {
    DxPath path = path_of(translator, view->a);
    if (!path.variable) return;
    DxLeaf *leaf = &translator->leaves.items[path.first_leaf];
    leaf->is_written = true;
    Type viewed = type_element(translator->pool, view->type);
    if (type_info(translator->pool, viewed)->holds & HOLDS_16_BITS && leaf->scalar == SCALAR_U32) {
        leaf->scalar = SCALAR_U16;
        leaf->length *= 2;
    }
}

static void plan_variable_use(DxTranslator *translator, Value value, const Inst *inst) {
    DxPath *path = &translator->paths[value];
    switch (inst->op) {
    case OP_VAR:
        *path = (DxPath){.variable = value};
        path->first_leaf =
            split_variable(translator, type_element(translator->pool, inst->type), false);
        break;
    case OP_MEMBER:
        *path = path_of(translator, inst->a);
        if (path->variable)
            path->first_leaf +=
                dx_prefixes(translator, pointee_type(translator, inst->a))[inst->b].leaves;
        break;
    case OP_ELEMENT:
        *path = path_of(translator, inst->a);
        if (path->variable && !value_is_constant(inst->b))
            path->is_indexed |= !type_is_numeric(pointee_type(translator, inst->a));
        break;
    case OP_LET:
        if (type_kind(translator->pool, inst->type) == KIND_POINTER)
            *path = path_of(translator, inst->a);
        break;
    case OP_BUFFER_VIEW:
    case OP_BUFFER_ARRAY_VIEW:
    case OP_BUFFER_LENGTH: plan_view(translator, inst); break;
    default:
        if (inst->op == OP_LOAD || inst->op == OP_STORE || op_has(inst->op, IS_ATOMIC))
            plan_variable_access(translator, value, inst);
    }
}

// ---- Declaring ---------------------------------------------------------------------------------

// Copies the scalars of a constant that belong to one of its leaves.
static void gather_leaf(DxTranslator *translator, Value constant, uint32_t leaf, uint64_t *data,
                        uint32_t length) {
    const Constant *info = constant_info(translator->pool, constant);
    const TypeInfo *type = type_info(translator->pool, info->type);
    if (info->is_zero) return;
    if (type->kind == KIND_SCALAR) {
        *data = info->bits;
    } else if (type->kind == KIND_STRUCT) {
        const DxPrefix *prefixes = dx_prefixes(translator, info->type);
        uint32_t low = 0, high = type->count;
        while (high - low > 1) {
            uint32_t middle = (low + high) / 2;
            if (prefixes[middle].leaves <= leaf)
                low = middle;
            else
                high = middle;
        }
        gather_leaf(translator, info->parts[low], leaf - prefixes[low].leaves, data, length);
    } else {
        for (uint32_t i = 0; i < type->count; i++)
            gather_leaf(translator, info->parts[i], leaf, data + i * (length / type->count),
                        length / type->count);
    }
}

static const uint64_t *leaf_data(DxTranslator *translator, Value constant, uint32_t leaf,
                                 uint32_t length) {
    if (!constant || constant_is_zero(translator->pool, constant)) return NULL;
    uint64_t *data = NEW(translator->context, uint64_t, length);
    gather_leaf(translator, constant, leaf, data, length);
    return data;
}

typedef enum { ON_STACK, IN_PRIVATE_GLOBAL, IN_WORKGROUP_GLOBAL } LeafHome;

static void declare_array(DxTranslator *translator, DxLeaf *leaf, LeafHome home) {
    DxCode *code = translator->code;
    DxType element = dx_scalar_type(stored_scalar(leaf));
    DxType array = dx_array_type(code, element, leaf->length);
    uint32_t space = home == IN_WORKGROUP_GLOBAL ? DX_WORKGROUP_SPACE : DX_PRIVATE_SPACE;
    DxNode node = {.kind = DX_GLOBAL, .type = dx_pointer_type(code, array, space)};
    if (home == ON_STACK) {
        node.kind = DX_ALLOCA;
        node.flags = DX_HOISTED;
        node.a = dx_u32(code, 1);
    } else if (home == IN_PRIVATE_GLOBAL) {
        node.a = leaf->data ? dx_data(code, element, leaf->data, leaf->length)
                            : dx_constant(code, array, 0);
        node.flags = leaf->is_written ? 0 : DX_READ_ONLY;
    }
    leaf->array = dx_append(code, node);
    leaf->pointer_type = dx_pointer_type(code, element, space);
}

// Gives each leaf its home and its part of `constant`, or leaves it undefined if that is 0.
// `runs_once` lets a leaf in memory be a global that starts with its contents.
static void declare_leaves(DxTranslator *translator, const DxPlace *place, Value constant,
                           bool runs_once) {
    uint32_t count = dx_leaf_count(translator, place->type);
    for (uint32_t i = 0; i < count; i++) {
        DxLeaf *leaf = &translator->leaves.items[place->base + i];
        const uint64_t *data = leaf_data(translator, constant, i, leaf->length);
        if (leaf->in_memory && constant && (runs_once || !leaf->is_written)) {
            leaf->data = data;
            declare_array(translator, leaf, IN_PRIVATE_GLOBAL);
            continue;
        }
        DxType type = dx_scalar_type(leaf->scalar);
        if (leaf->in_memory)
            declare_array(translator, leaf, ON_STACK);
        else
            leaf->first_slot = dx_new_slots(translator, type, leaf->length);
        for (uint32_t j = 0; constant && j < leaf->length; j++) {
            DxValue scalar = dx_constant(translator->code, type, data ? data[j] : 0);
            DxPlace one = {
                .type = type_of_scalar(leaf->scalar), .base = place->base + i, .offset = j};
            dx_store_variable(translator, &one, &scalar);
        }
    }
}

const DxPlace *dx_declare_variable(DxTranslator *translator, Value variable) {
    Value initial = translator->function->insts.items[variable].a;
    DxPlace place = {.type = pointee_type(translator, variable),
                     .base = translator->paths[variable].first_leaf};
    declare_leaves(translator, &place, value_is_constant(initial) ? initial : 0,
                   !dx_is_in_loop(translator));
    if (value_is_inst(initial)) dx_store(translator, &place, dx_scalars(translator, initial));
    dx_note_declaration(translator);
    return dx_keep_place(translator, place);
}

const DxPlace *dx_spill(DxTranslator *translator, Value array) {
    const DxPlace **table =
        value_is_constant(array) ? &translator->constant_tables[value_index(array)] : NULL;
    if (table && *table) return *table;
    DxPlace place = {.type = dx_source_type(translator, array)};
    place.base = split_variable(translator, place.type, true);
    declare_leaves(translator, &place, table ? array : 0, true);
    if (table) return *table = dx_keep_place(translator, place);
    dx_store(translator, &place, dx_scalars(translator, array));
    return dx_keep_place(translator, place);
}

static const DxPlace *declare_global(DxTranslator *translator, const Global *global,
                                     uint32_t first_leaf) {
    DxPlace place = {.type = type_element(translator->pool, global->type), .base = first_leaf};
    if (global->space == SPACE_PRIVATE) {
        Value initial =
            global->initializer ? global->initializer : constant_zero(translator->pool, place.type);
        declare_leaves(translator, &place, initial, true);
        return dx_keep_place(translator, place);
    }
    for (uint32_t i = 0; i < dx_leaf_count(translator, place.type); i++)
        declare_array(translator, &translator->leaves.items[first_leaf + i], IN_WORKGROUP_GLOBAL);
    if (type_kind(translator->pool, place.type) == KIND_BUFFER) place.kind = DX_IN_WORKGROUP_BUFFER;
    return dx_keep_place(translator, place);
}

void dx_plan_variables(DxTranslator *translator) {
    const Function *function = translator->function;
    const Shader *shader = translator->shader;
    translator->paths = NEW(translator->context, DxPath, function->insts.count);
    translator->global_paths = NEW(translator->context, DxPath, shader->globals.count);
    for (Value value = 1; value < function->insts.count; value++)
        plan_variable_use(translator, value, &function->insts.items[value]);
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        const DxPath *path = &translator->global_paths[i];
        if (path->variable)
            translator->global_results[i].place =
                declare_global(translator, &shader->globals.items[i], path->first_leaf);
    }
}

// ---- Access ------------------------------------------------------------------------------------

DxValue dx_leaf_address(DxTranslator *translator, uint32_t leaf, DxValue position) {
    DxCode *code = translator->code;
    const DxLeaf *home = &translator->leaves.items[leaf];
    // The validator rejects a constant position that is out of range, even where it never runs.
    if (dx_is_constant(code, position) && dx_constant_bits(code, position) >= home->length)
        position = dx_u32(code, home->length - 1);
    DxValue zero = dx_u32(code, 0);
    return dx_pure(code, (DxNode){.kind = DX_ADDRESS,
                                  .type = home->pointer_type,
                                  .a = home->array,
                                  .b = zero,
                                  .c = position});
}

static DxValue load_element(DxTranslator *translator, uint32_t index, DxValue position) {
    DxCode *code = translator->code;
    const DxLeaf *leaf = &translator->leaves.items[index];
    if (dx_node(code, leaf->array)->flags & DX_READ_ONLY &&
        (!leaf->data || dx_is_constant(code, position))) {
        uint64_t at = leaf->data ? dx_constant_bits(code, position) : leaf->length;
        return dx_constant(code, dx_scalar_type(leaf->scalar),
                           at < leaf->length ? leaf->data[at] : 0);
    }
    DxNode load = {.kind = DX_LOAD, .type = dx_scalar_type(stored_scalar(leaf))};
    load.a = dx_leaf_address(translator, index, position);
    load.epoch = max_u32(leaf->epoch, leaf->is_written ? translator->general_epoch : 0);
    return dx_convert(code, leaf->scalar, stored_scalar(leaf), dx_pure(code, load));
}

static void store_element(DxTranslator *translator, uint32_t index, DxValue position,
                          DxValue value) {
    DxCode *code = translator->code;
    DxLeaf *leaf = &translator->leaves.items[index];
    DxNode store = {.kind = DX_STORE, .c = dx_node(code, leaf->array)->c};
    store.a = dx_leaf_address(translator, index, position);
    store.b = dx_convert(code, stored_scalar(leaf), leaf->scalar, value);
    DxValue stored = dx_append(code, store);
    dx_node(code, leaf->array)->c = stored;
    leaf->epoch = ++translator->epoch;
}

// Where scalar number `scalar` of a place that has `width` of them lies in its leaf.
static DxValue scalar_position(DxCode *code, const DxPlace *place, uint32_t width,
                               uint32_t scalar) {
    return dx_position(code, place->dynamic, place->scale * width, place->offset * width + scalar);
}

// The slot of scalar number `scalar` of the place when its dynamic part is `choice`, if it has one.
static bool slot_for_choice(const DxLeaf *leaf, const DxPlace *place, uint32_t width,
                            uint32_t choice, uint32_t scalar, uint32_t *slot) {
    uint64_t position = ((uint64_t)choice * place->scale + place->offset) * width + scalar;
    *slot = leaf->first_slot + (uint32_t)position;
    return position < leaf->length;
}

void dx_load_variable(DxTranslator *translator, const DxPlace *place, DxValue *scalars) {
    DxCode *code = translator->code;
    const DxLeaf *leaf = &translator->leaves.items[place->base];
    uint32_t width = fixed_types[place->type].scalar_count, slot;
    for (uint32_t i = 0; i < width; i++) {
        if (leaf->in_memory) {
            scalars[i] =
                load_element(translator, place->base, scalar_position(code, place, width, i));
            continue;
        }
        scalars[i] = dx_read_slot(
            translator, slot_for_choice(leaf, place, width, 0, i, &slot) ? slot : leaf->first_slot);
        for (uint32_t choice = 1;
             choice < place->range && slot_for_choice(leaf, place, width, choice, i, &slot);
             choice++) {
            DxValue is_chosen = dx_with_number(code, OP_EQUAL, place->dynamic, choice);
            scalars[i] = dx_select(code, is_chosen, dx_read_slot(translator, slot), scalars[i]);
        }
    }
}

void dx_store_variable(DxTranslator *translator, const DxPlace *place, const DxValue *scalars) {
    DxCode *code = translator->code;
    const DxLeaf *leaf = &translator->leaves.items[place->base];
    uint32_t width = fixed_types[place->type].scalar_count, slot;
    for (uint32_t i = 0; i < width; i++) {
        if (leaf->in_memory) {
            store_element(translator, place->base, scalar_position(code, place, width, i),
                          scalars[i]);
            continue;
        }
        if (!place->dynamic && slot_for_choice(leaf, place, width, 0, i, &slot))
            dx_write_slot(translator, slot, scalars[i]);
        for (uint32_t choice = 0;
             choice < place->range && slot_for_choice(leaf, place, width, choice, i, &slot);
             choice++) {
            DxValue is_chosen = dx_with_number(code, OP_EQUAL, place->dynamic, choice);
            dx_write_slot(translator, slot,
                          dx_select(code, is_chosen, scalars[i], dx_read_slot(translator, slot)));
        }
    }
}
