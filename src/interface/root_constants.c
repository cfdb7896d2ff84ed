// Root constants: which ones the pipeline needs, where each goes, and the buffers that hold them.
#include "interface/interface.h"

#include <stdlib.h>

static const char *const root_constant_names[ROOT_CONSTANT_KIND_COUNT] = {
    [UMBER_IMMEDIATES] = "immediates",           [UMBER_FIRST_VERTEX] = "first_vertex",
    [UMBER_FIRST_INSTANCE] = "first_instance",   [UMBER_WORKGROUP_COUNT] = "workgroup_count",
    [UMBER_DYNAMIC_OFFSET] = "dynamic_offset",   [UMBER_BUFFER_SIZE] = "buffer_size",
    [UMBER_FIRST_WORKGROUP] = "first_workgroup", [UMBER_FLIP_MASK] = "flip_mask",
    [UMBER_DRAW_INDEX] = "draw_index",           [UMBER_VIEW_INDEX] = "view_index",
};

enum { LARGEST_CONSTANT_BUFFER = 65536 };

uint32_t root_constants_immediate_size(const Interface *interface) {
    if (interface->options->immediate_size) return interface->options->immediate_size;
    return max_u32(interface->own.immediate_size, interface->linked.immediate_size);
}

static uint32_t root_constant_add(Interface *interface, UmberRootConstantKind kind, uint32_t stages,
                                  const Resource *buffer) {
    RootConstant constant = {.place = {.kind = kind, .size = 4}, .stages = stages};
    if (kind == UMBER_WORKGROUP_COUNT || kind == UMBER_FIRST_WORKGROUP) constant.place.size = 12;
    if (kind == UMBER_IMMEDIATES) constant.place.size = root_constants_immediate_size(interface);
    if (buffer) {
        constant.place.group = buffer->group;
        constant.place.binding = buffer->binding;
    }
    ARRAY_PUSH(interface->context, interface->constants, constant);
    return interface->constants.count;
}

// Vulkan and GL have dynamic offsets and buffer sizes of their own.
static uint32_t root_constant_of_buffer(Interface *interface, Resource *buffer,
                                        UmberRootConstantKind kind) {
    if (!interface->is_d3d || !buffer || !buffer->stages) return 0;
    if (!buffer->global && registers_are_per_stage(interface->options)) return 0;
    if (!resource_is_storage_buffer(buffer) || buffer->count != 1)
        context_fail(interface->context, buffer->span,
                     "%s is not one storage buffer, so it has no %s",
                     resource_describe(interface->context, buffer), root_constant_names[kind]);
    uint32_t *number =
        kind == UMBER_DYNAMIC_OFFSET ? &buffer->offset_constant : &buffer->size_constant;
    if (!*number) *number = root_constant_add(interface, kind, buffer->stages, buffer);
    return *number;
}

void root_constant_place(Interface *interface, uint32_t number, UmberRegister buffer,
                         uint32_t offset) {
    if (number == 0) return;
    RootConstant *constant = &interface->constants.items[number - 1];
    if (constant->is_placed) return;
    constant->is_placed = true;
    constant->place.buffer = buffer;
    constant->place.offset = offset;
}

// Whether root constants are in constant buffers, and not in the target's one block of immediates.
static bool root_constants_are_uniform(const Interface *interface) {
    return interface->is_d3d || interface->options->runtime == UMBER_RUNTIME_SDL;
}

UmberRegister root_constants_choose_buffer(Interface *interface, UmberRegister usual) {
    const UmberRegister *chosen = interface->options->constant_buffer;
    if (root_constants_are_uniform(interface))
        interface->constant_buffer = chosen ? *chosen : usual;
    return interface->constant_buffer;
}

void root_constants_gather(Interface *interface) {
    const UmberEmitOptions *options = interface->options;
    uint32_t own = stage_root_constants(interface, &interface->own);
    uint32_t linked = stage_root_constants(interface, &interface->linked);
    if (options->immediate_size) linked |= 1 << UMBER_IMMEDIATES; // the others come after them
    if (registers_are_per_stage(options)) linked = 0;
    for (UmberRootConstantKind kind = 0; (own | linked) >> kind; kind++) {
        if (!((own | linked) >> kind & 1)) continue;
        uint32_t stages = own >> kind & 1 ? interface_stage_bit(interface->shader) : 0;
        interface->constant_of_kind[kind] = root_constant_add(interface, kind, stages, NULL);
    }
    FOR_EACH_RESOURCE(resource, interface) {
        if (!resource_is_dynamic_storage(resource)) continue;
        root_constant_of_buffer(interface, resource, UMBER_DYNAMIC_OFFSET);
        if (options->runtime != UMBER_RUNTIME_WGPU) // which passes no sizes
            root_constant_of_buffer(interface, resource, UMBER_BUFFER_SIZE);
    }
    for (size_t i = options->root_constant_count; i-- > 0;) { // the last mention wins
        UmberRootConstant given = options->root_constants[i];
        uint32_t number = interface->constant_of_kind[given.kind];
        if (given.kind == UMBER_DYNAMIC_OFFSET || given.kind == UMBER_BUFFER_SIZE) {
            Resource *buffer =
                resources_find(interface, given.group, given.binding, UMBER_PART_MAIN);
            number = root_constant_of_buffer(interface, buffer, given.kind);
        }
        if (!root_constants_are_uniform(interface)) given.buffer = (UmberRegister){0};
        root_constant_place(interface, number, given.buffer, given.offset);
    }
}

bool root_constant_is_used(const Interface *interface, const RootConstant *constant) {
    return constant->stages & interface_stage_bit(interface->shader);
}

static void root_constants_append_rest(Interface *interface) {
    uint64_t end = 0;
    for (uint32_t i = 0; i < interface->constants.count; i++) {
        UmberRootConstant place = interface->constants.items[i].place;
        bool is_here = interface->constants.items[i].is_placed &&
                       compare_registers(place.buffer, interface->constant_buffer) == 0;
        if (is_here && (uint64_t)place.offset + place.size > end)
            end = (uint64_t)place.offset + place.size;
    }
    for (uint32_t i = 0; i < interface->constants.count; i++) {
        const RootConstant *constant = &interface->constants.items[i];
        if (!constant->is_placed) {
            if (constant->place.kind == UMBER_IMMEDIATES) end = align_up(end, 16);
            root_constant_place(interface, i + 1, interface->constant_buffer, saturate_u32(end));
            end += constant->place.size;
        }
        if ((uint64_t)constant->place.offset + constant->place.size > LARGEST_CONSTANT_BUFFER)
            context_fail(interface->context, NO_SPAN,
                         "the root constant %s ends past the %u bytes of a constant buffer",
                         root_constant_names[constant->place.kind], LARGEST_CONSTANT_BUFFER);
    }
}

static int root_constants_compare(const void *first, const void *second) {
    const RootConstant *a = *(const RootConstant *const *)first,
                       *b = *(const RootConstant *const *)second;
    int order = compare_registers(a->place.buffer, b->place.buffer);
    if (!order) order = compare_u32(a->place.offset, b->place.offset);
    return order ? order : (a > b) - (a < b);
}

// A constant buffer is uniform memory, so each pointer into the immediates changes its type.
static void root_constants_make_immediates_uniform(Shader *shader, Global *immediates) {
    Pool *pool = &shader->pool;
    immediates->space = SPACE_UNIFORM;
    immediates->type =
        type_pointer(pool, SPACE_UNIFORM, type_element(pool, immediates->type), ACCESS_READ);
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        Function *function = shader->functions.items[i];
        for (Inst *inst = function->insts.items;
             inst < function->insts.items + function->insts.count; inst++) {
            const TypeInfo *info = type_info(pool, inst->type);
            if (info->kind == KIND_POINTER && info->space == SPACE_IMMEDIATE)
                inst->type = type_pointer(pool, SPACE_UNIFORM, info->element, ACCESS_READ);
        }
    }
}

// Declares the buffer of some constants, which are in the order of their offsets.
static void root_constants_declare_buffer(Interface *interface, RootConstant **constants,
                                          uint32_t count) {
    Shader *shader = interface->shader;
    Context *context = interface->context;
    ARRAY(Member) members = {0};
    for (uint32_t i = 0; i < count; i++) {
        UmberRootConstant place = constants[i]->place;
        if (!root_constant_is_used(interface, constants[i])) continue;
        constants[i]->member = members.count;
        Member member = {.name = text_from(root_constant_names[place.kind]),
                         .type = TYPE_U32,
                         .offset = place.offset};
        if (place.kind == UMBER_IMMEDIATES) {
            member.name = shader_global(shader, interface->own.immediates)->name;
            member.type = interface->immediates_type;
            ARRAY_PUSH(context, members, member);
            continue;
        }
        // Single words, since a vector could not straddle two rows of a constant buffer.
        for (uint32_t word = 0; word < place.size / 4; word++, member.offset += 4) {
            const char *name = root_constant_names[place.kind];
            if (place.size > 4) member.name = text_format(context, "%s_%c", name, "xyz"[word]);
            if (place.kind == UMBER_DYNAMIC_OFFSET || place.kind == UMBER_BUFFER_SIZE)
                member.name = text_format(context, "%s_%u_%u", name, (unsigned)place.group,
                                          (unsigned)place.binding);
            ARRAY_PUSH(context, members, member);
        }
    }
    if (members.count == 0) return;

    Value buffer = interface->own.immediates;
    if (members.count > 1 || members.items[0].offset ||
        constants[0]->place.kind != UMBER_IMMEDIATES) {
        AddressSpace space =
            root_constants_are_uniform(interface) ? SPACE_UNIFORM : SPACE_IMMEDIATE;
        Type type = type_struct_at_offsets(&shader->pool, TEXT_LITERAL("RootConstants"),
                                           members.items, members.count);
        Global global = {.name = TEXT_LITERAL("root_constants"), .space = space};
        global.type = type_pointer(&shader->pool, space, type, ACCESS_READ);
        buffer = shader_add_global(shader, global);
    }
    shader_global(shader, buffer)->register_class = 'b';
    shader_global(shader, buffer)->target = constants[0]->place.buffer;
    for (uint32_t i = 0; i < count; i++)
        constants[i]->buffer = buffer;
}

void root_constants_declare(Interface *interface) {
    uint32_t count = interface->constants.count;
    if (count == 0) return;
    root_constants_append_rest(interface);
    if (interface->own.immediates) {
        Global *immediates = shader_global(interface->shader, interface->own.immediates);
        interface->immediates_type = type_element(&interface->shader->pool, immediates->type);
        if (root_constants_are_uniform(interface))
            root_constants_make_immediates_uniform(interface->shader, immediates);
    }

    RootConstant **sorted = NEW_UNINITIALIZED(interface->context, RootConstant *, count);
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = &interface->constants.items[i];
    qsort(sorted, count, sizeof *sorted, root_constants_compare);
    for (uint32_t first = 0, next = 1; first < count; next++) {
        UmberRootConstant last = sorted[next - 1]->place;
        if (next < count && compare_registers(last.buffer, sorted[next]->place.buffer) == 0) {
            if (last.offset + last.size <= sorted[next]->place.offset) continue;
            context_fail(interface->context, NO_SPAN,
                         "the root constants %s and %s overlap at byte %u of their buffer",
                         root_constant_names[last.kind],
                         root_constant_names[sorted[next]->place.kind],
                         (unsigned)sorted[next]->place.offset);
        }
        root_constants_declare_buffer(interface, sorted + first, next - first);
        ConstantBuffer buffer = {last.buffer, last.offset + last.size};
        if (root_constants_are_uniform(interface))
            ARRAY_PUSH(interface->context, interface->constant_buffers, buffer);
        first = next;
    }
}

Value root_constant_load(const Interface *interface, Builder *ir, uint32_t number) {
    const RootConstant *constant = &interface->constants.items[number - 1];
    uint32_t count = constant->place.size / 4;
    Value words[3];
    for (uint32_t i = 0; i < count; i++)
        words[i] = ir_load(ir, ir_member(ir, constant->buffer, constant->member + i));
    return ir_construct(ir, type_vector(SCALAR_U32, count), words, count);
}
