// The order of the interface's steps, the device's limits, and what stands for a resource.
#include "interface/interface.h"

#include "lower/ranges.h"

static void interface_check_limit(const Interface *interface, Span span, const char *what,
                                  uint64_t value, uint32_t limit) {
    if (limit == 0 || value <= limit) return;
    context_fail(interface->context, span, "%s is %llu, over the device's limit of %u", what,
                 (unsigned long long)value, (unsigned)limit);
}

static void interface_measure_workgroup(Interface *interface) {
    static const char *const axes[] = {"the workgroup's size in x", "the workgroup's size in y",
                                       "the workgroup's size in z"};
    const Shader *shader = interface->shader;
    const Function *entry = shader->entry;
    const UmberDeviceLimits *device = &interface->options->device;
    const uint32_t limits[] = {device->workgroup_size_x, device->workgroup_size_y,
                               device->workgroup_size_z};
    uint64_t invocations = 1, storage = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t size = shader_workgroup_size(shader, axis);
        interface_check_limit(interface, entry->span, axes[axis], size, limits[axis]);
        interface->workgroup_size[axis] = size;
        invocations = invocations > UINT64_MAX / max_u32(size, 1) ? UINT64_MAX : invocations * size;
    }
    interface_check_limit(interface, entry->span, "the number of invocations in a workgroup",
                          invocations, device->workgroup_invocations);

    for (uint32_t i = 0; i < shader->globals.count; i++) {
        const Global *global = &shader->globals.items[i];
        if (global->space != SPACE_WORKGROUP) continue;
        Type contents = type_element(&shader->pool, global->type);
        storage += align_up(type_info(&shader->pool, contents)->size, 16);
    }
    interface_check_limit(interface, entry->span, "the workgroup storage, in bytes,", storage,
                          device->workgroup_storage);
    interface->workgroup_storage = saturate_u32(storage);

    if (!entry->subgroup_size) return;
    uint32_t subgroup = (uint32_t)constant_bits(&shader->pool, entry->subgroup_size);
    interface->subgroup_size = subgroup;
    interface_check_limit(interface, entry->span, "the subgroup size", subgroup,
                          device->max_subgroup_size);
    if (subgroup && subgroup < device->min_subgroup_size)
        context_fail(interface->context, entry->span,
                     "the subgroup size is %u, under the device's minimum of %u",
                     (unsigned)subgroup, (unsigned)device->min_subgroup_size);
}

static void interface_check_immediates(const Interface *interface) {
    const UmberEmitOptions *options = interface->options;
    const StageInterface *own = &interface->own;
    Span span = own->immediates ? shader_global(own->shader, own->immediates)->span : NO_SPAN;
    if (options->immediate_size && own->immediate_size > options->immediate_size)
        context_fail(interface->context, span,
                     "the immediates take %u bytes, and the pipeline layout has %u",
                     (unsigned)own->immediate_size, (unsigned)options->immediate_size);
    interface_check_limit(interface, span, "the size of the immediates, in bytes,",
                          max_u32(own->immediate_size, options->immediate_size),
                          options->device.immediate_size);
}

Interface *interface_check(Shader *shader, const Shader *linked, LinkKind link) {
    Interface *interface = NEW(shader->context, Interface, 1);
    interface->shader = shader;
    interface->context = shader->context;
    interface->options = shader->options;
    interface->is_d3d =
        shader->options->target == UMBER_DXIL || shader->options->target == UMBER_HLSL;
    interface->source_name = shader->entry->name;
    interface->own = stage_declared(shader->context, shader);
    if (shader->entry->stage == UMBER_COMPUTE) interface_measure_workgroup(interface);
    interface_check_immediates(interface);

    if (linked) interface->linked = stage_declared(shader->context, linked);
    if (linked && !stage_link(interface, link)) interface->linked = (StageInterface){0};
    if (!resources_gather(interface, link != LINK_LAYOUT_ONLY)) {
        interface->linked = (StageInterface){0};
        resources_gather(interface, true);
    }
    stage_trim_outputs(interface, link);
    return interface;
}

void interface_separate_samplers(Interface *interface) {
    FOR_EACH_GROUP(first, end, interface) {
        uint32_t last = end[-1].binding;
        for (const Resource *resource = first; resource < end; resource++)
            if (resource->global && resource->part == UMBER_PART_SAMPLER)
                shader_global(interface->shader, resource->global)->binding = ++last;
    }
}

// ---- The hooks ---------------------------------------------------------------------------------

static Value interface_sampler_from_heap(const Interface *interface, Builder *ir,
                                         Resource *sampler) {
    const Resource *table =
        resources_find(interface, sampler->group, 0, UMBER_PART_SAMPLER_INDICES);
    Value place = ir_element(ir, table->global, ir_u32(ir, sampler->target.index));
    Value heap = interface->sampler_heaps[sampler->kind == UMBER_COMPARISON_SAMPLER];
    sampler->in_code = true;
    return ir_index(ir, heap, ir_load(ir, place));
}

// The part of a storage buffer that is bound, where the descriptor reaches further.
static Value interface_view_of(const Interface *interface, Builder *ir, const Resource *buffer) {
    Inst view = {.op = OP_BUFFER_VIEW, .type = ir_type(ir, buffer->global), .a = buffer->global};
    view.b = buffer->offset_constant ? root_constant_load(interface, ir, buffer->offset_constant)
                                     : ir_u32(ir, 0);
    if (!(type_info(ir->pool, buffer->type)->holds & (HOLDS_RUNTIME_SIZE | HOLDS_BUFFER)))
        return ir_append(ir, view);
    view.op = OP_BUFFER_ARRAY_VIEW;
    if (buffer->size_constant) {
        view.c = root_constant_load(interface, ir, buffer->size_constant);
    } else {
        Value whole =
            ir_append(ir, (Inst){.op = OP_BUFFER_LENGTH, .type = TYPE_U32, .a = buffer->global});
        view.c = ir_binary(ir, OP_SUBTRACT, whole, view.b);
    }
    return ir_append(ir, view);
}

static Value interface_use_global(void *user, Builder *ir, Value global) {
    const Interface *interface = user;
    if (global == interface->own.immediates) {
        const RootConstant *constant =
            &interface->constants.items[interface->constant_of_kind[UMBER_IMMEDIATES] - 1];
        return constant->buffer == global ? global
                                          : ir_member(ir, constant->buffer, constant->member);
    }
    Resource *resource = interface_resource(interface, global);
    if (!resource) return global;
    if (interface->options->sampler_heap && resource_is_sampler(resource))
        return interface_sampler_from_heap(interface, ir, resource);
    if (resource_is_open_ended(resource)) return interface_view_of(interface, ir, resource);
    return global;
}

static bool interface_is_open_ended(void *user, Value global) {
    const Resource *resource = interface_resource(user, global);
    return resource && resource_is_open_ended(resource);
}

static bool interface_passes_handles(const Shader *shader) {
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        const Function *function = shader->functions.items[i];
        for (Value parameter = 1; parameter <= function->parameter_count; parameter++)
            if (type_info(&shader->pool, function->insts.items[parameter].type)->holds &
                HOLDS_HANDLE)
                return true;
    }
    return false;
}

LowerHooks interface_bind(Interface *interface) {
    Shader *shader = interface->shader;
    if (interface_passes_handles(shader)) lower_specialize(shader, false);
    resources_add_globals(interface);
    external_textures_expand(interface);
    sampler_pairs_find(interface);
    root_constants_gather(interface);
    registers_assign(interface);
    sampler_pairs_declare(interface);
    stage_prepare(interface);

    LowerHooks hooks = {.user = interface, .enter = stage_enter, .leave = stage_leave};
    bool replaces_globals = interface->own.immediates || interface->options->sampler_heap;
    FOR_EACH_RESOURCE(resource, interface) {
        if (!resource_is_open_ended(resource)) continue;
        replaces_globals = true;
        hooks.is_open_ended = interface_is_open_ended;
    }
    if (replaces_globals) hooks.use_global = interface_use_global;
    return hooks;
}
