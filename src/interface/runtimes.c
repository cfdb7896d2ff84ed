// Where Dawn, wgpu, SDL and Mesa's callers bind things. Each rule names the source it follows.
#include "interface/interface.h"

static uint32_t runtime_constant(const Interface *interface, UmberRootConstantKind kind) {
    return interface->constant_of_kind[kind];
}

// ---- Dawn --------------------------------------------------------------------------------------

// SortBindingsCompare in src/dawn/native/BindGroupLayoutInternal.cpp.
enum {
    DAWN_DYNAMIC_BUFFERS,
    DAWN_BUFFERS,
    DAWN_TEXTURES,
    DAWN_STORAGE_TEXTURES,
    DAWN_SAMPLERS,
    DAWN_RANK_COUNT
};

static uint32_t runtime_dawn_rank(const Resource *resource) {
    if (resource->kind == UMBER_UNIFORM_BUFFER || resource_is_storage_buffer(resource))
        return resource->has_dynamic_offset ? DAWN_DYNAMIC_BUFFERS : DAWN_BUFFERS;
    if (resource_is_sampler(resource)) return DAWN_SAMPLERS;
    return resource->kind == UMBER_TEXTURE ? DAWN_TEXTURES : DAWN_STORAGE_TEXTURES;
}

// A register is the entry's place in its sorted group, whatever its letter. The parts of external
// textures have binding numbers that count down from the largest, so they come last and backwards.
static void runtime_lay_out_dawn_group(Resource *first, Resource *end) {
    UmberRegister next = {0, first->group};
    for (uint32_t rank = 0; rank < DAWN_RANK_COUNT; rank++) {
        for (Resource *resource = first; resource < end; resource++)
            if (!resource->is_external && runtime_dawn_rank(resource) == rank)
                registers_take(resource, &next);
        for (Resource *resource = end; resource-- > first;)
            if (resource->is_external && runtime_dawn_rank(resource) == rank)
                registers_take(resource, &next);
    }
}

// src/dawn/native/d3d12/ImmediatesLayoutD3D12.h, less the members that the pipeline does not use.
void runtime_lay_out_dawn(Interface *interface) {
    FOR_EACH_GROUP(first, end, interface) runtime_lay_out_dawn_group(first, end);

    UmberRegister buffer = root_constants_choose_buffer(interface, (UmberRegister){0, 8});
    root_constant_place(interface, runtime_constant(interface, UMBER_IMMEDIATES), buffer, 0);
    uint32_t offset = root_constants_immediate_size(interface);
    root_constant_place(interface, runtime_constant(interface, UMBER_WORKGROUP_COUNT), buffer,
                        offset);
    root_constant_place(interface, runtime_constant(interface, UMBER_FIRST_VERTEX), buffer, offset);
    root_constant_place(interface, runtime_constant(interface, UMBER_FIRST_INSTANCE), buffer,
                        offset + 4);
    if (runtime_constant(interface, UMBER_WORKGROUP_COUNT)) offset += 12;
    if (runtime_constant(interface, UMBER_FIRST_VERTEX) ||
        runtime_constant(interface, UMBER_FIRST_INSTANCE))
        offset += 8;

    uint32_t all_sizes = 0;
    FOR_EACH_RESOURCE(resource, interface) {
        if (resource_is_dynamic_storage(resource)) all_sizes += 4;
    }
    bool knows_offset =
        interface->shader->entry->stage != UMBER_FRAGMENT || interface->linked.shader;
    FOR_EACH_RESOURCE(resource, interface) {
        if (!resource_is_dynamic_storage(resource)) continue;
        if (!knows_offset && resource->global &&
            !interface->constants.items[resource->offset_constant - 1].is_placed)
            context_fail(
                interface->context, resource->span,
                "where Dawn puts the dynamic offset of %s depends on the vertex stage: link it",
                resource_describe(interface->context, resource));
        root_constant_place(interface, resource->size_constant, buffer, offset);
        root_constant_place(interface, resource->offset_constant, buffer, offset + all_sizes);
        offset += 4;
    }
}

// ---- wgpu --------------------------------------------------------------------------------------

static void runtime_lay_out_wgpu_group(Interface *interface, Resource *first, Resource *end,
                                       UmberRegister *next) {
    UmberRegister next_sampler = {0, 0}; // in the group's table
    Resource *table = NULL;
    for (Resource *resource = first; resource < end; resource++) {
        if (resource->part == UMBER_PART_SAMPLER_INDICES) {
            table = resource;
        } else if (resource_is_sampler(resource)) {
            registers_take(resource, &next_sampler);
        } else if (resource->kind != UMBER_UNIFORM_BUFFER || !resource->has_dynamic_offset) {
            registers_take(resource, &next[resource_class_index(resource)]);
        }
    }
    if (table) registers_take(table, &next[CLASS_T]);
    for (Resource *resource = first; resource < end; resource++)
        if (resource->kind == UMBER_UNIFORM_BUFFER && resource->has_dynamic_offset)
            registers_take(resource, &next[CLASS_B]);

    uint32_t offset = 0;
    for (Resource *resource = first; resource < end; resource++) {
        if (!resource_is_dynamic_storage(resource)) continue;
        root_constant_place(interface, resource->offset_constant, next[CLASS_B], offset);
        offset += 4;
    }
    next[CLASS_B].index += offset != 0;
}

// create_pipeline_layout in wgpu-hal/src/dx12/device.rs: each letter counts through all the groups.
void runtime_lay_out_wgpu(Interface *interface) {
    UmberRegister next[CLASS_COUNT] = {{0}};
    if (root_constants_immediate_size(interface)) {
        root_constant_place(interface, runtime_constant(interface, UMBER_IMMEDIATES), next[CLASS_B],
                            0);
        next[CLASS_B] = (UmberRegister){1, 1};
    }
    FOR_EACH_GROUP(first, end, interface) runtime_lay_out_wgpu_group(interface, first, end, next);

    UmberRegister special = root_constants_choose_buffer(interface, next[CLASS_B]);
    root_constant_place(interface, runtime_constant(interface, UMBER_WORKGROUP_COUNT), special, 0);
    root_constant_place(interface, runtime_constant(interface, UMBER_FIRST_VERTEX), special, 0);
    root_constant_place(interface, runtime_constant(interface, UMBER_FIRST_INSTANCE), special, 4);
}

// ---- SDL ---------------------------------------------------------------------------------------

static void runtime_check_sdl_count(const Interface *interface, uint32_t count, uint32_t most,
                                    const char *what) {
    if (count <= most) return;
    const Function *entry = interface->shader->entry;
    context_fail(interface->context, entry->span,
                 "SDL binds at most %u %s to a stage, and '%.*s' needs %u", (unsigned)most, what,
                 TEXT_ARGUMENTS(entry->name), (unsigned)count);
}

// Gives slots to the resources of one kind, and counts them.
static uint32_t runtime_take_sdl_slots(Interface *interface, UmberBindingKind kind,
                                       UmberRegister *next) {
    uint32_t first = next->index;
    FOR_EACH_RESOURCE(resource, interface) {
        if (resource->global && resource->kind == kind && !resource->first_pair)
            registers_take(resource, next);
    }
    return next->index - first;
}

static void runtime_check_sdl_resource(const Interface *interface, const Resource *resource) {
    const TypeInfo *info = type_info(&interface->shader->pool, resource->type);
    const char *cause = NULL;
    if (resource->register_class == 'u' && interface->shader->entry->stage != UMBER_COMPUTE) {
        cause = "only a compute stage may write to buffers and textures";
    } else if (resource->count == 0 || (resource->count > 1 && !interface->is_d3d)) {
        cause = "it has no arrays of descriptors";
    } else if (resource->count > 1 && resource_is_sampler(resource) &&
               resource->part == UMBER_PART_MAIN) {
        cause = "each sampler must be paired with a texture, so they cannot be an array";
    } else if (info->kind == KIND_TEXTURE && info->texture.multisampled) {
        cause = "shaders cannot read multisampled textures";
    } else if (info->kind == KIND_TEXTURE && info->texture.dimension == DIMENSION_BUFFER) {
        cause = "it has no texel buffers";
    }
    if (cause)
        context_fail(interface->context, resource->span, "SDL cannot bind %s: %s",
                     resource_describe(interface->context, resource), cause);
}

// SDL_CreateGPUShader and SDL_CreateGPUComputePipeline in SDL_gpu.h; the limits of SDL_sysgpu.h.
void runtime_lay_out_sdl(Interface *interface) {
    FOR_EACH_RESOURCE(resource, interface) {
        if (resource->global) runtime_check_sdl_resource(interface, resource);
    }
    UmberStage stage = interface->shader->entry->stage;
    UmberRegister readable = {0, stage == UMBER_FRAGMENT ? 2 : 0}, writable = {0, 1};
    UmberRegister uniform = {0, stage == UMBER_COMPUTE ? 2 : readable.space + 1};
    UmberSdlCounts *counts = &interface->sdl;
    registers_take_for_pairs(interface, &readable);
    runtime_take_sdl_slots(interface, UMBER_TEXTURE, &readable);
    counts->samplers = readable.index;
    counts->read_only_storage_textures =
        runtime_take_sdl_slots(interface, UMBER_READ_ONLY_STORAGE_TEXTURE, &readable);
    counts->read_only_storage_buffers =
        runtime_take_sdl_slots(interface, UMBER_READ_ONLY_STORAGE_BUFFER, &readable);
    counts->read_write_storage_textures =
        runtime_take_sdl_slots(interface, UMBER_STORAGE_TEXTURE, &writable);
    counts->read_write_storage_buffers =
        runtime_take_sdl_slots(interface, UMBER_STORAGE_BUFFER, &writable);
    counts->uniform_buffers = runtime_take_sdl_slots(interface, UMBER_UNIFORM_BUFFER, &uniform);
    root_constants_choose_buffer(interface, uniform);
    bool has_constants = false;
    for (uint32_t i = 0; i < interface->constants.count; i++)
        has_constants |= root_constant_is_used(interface, &interface->constants.items[i]);
    counts->uniform_buffers += has_constants;

    runtime_check_sdl_count(interface, counts->samplers, 16, "pairs of a texture and a sampler");
    runtime_check_sdl_count(interface, counts->read_only_storage_textures, 8,
                            "read-only storage textures");
    runtime_check_sdl_count(interface, counts->read_only_storage_buffers, 8,
                            "read-only storage buffers");
    runtime_check_sdl_count(interface, counts->read_write_storage_textures, 8,
                            "writable storage textures");
    runtime_check_sdl_count(interface, counts->read_write_storage_buffers, 8,
                            "writable storage buffers");
    runtime_check_sdl_count(interface, counts->uniform_buffers, 4,
                            has_constants
                                ? "uniform buffers, the one for root constants among them,"
                                : "uniform buffers");
}

// ---- Mesa --------------------------------------------------------------------------------------

// The runtime data of spirv_to_dxil.h, in the registers that Mesa's own command gives it.
void runtime_place_mesa_constants(Interface *interface) {
    static const struct {
        UmberRootConstantKind kind;
        uint32_t offset;
    } members[] = {
        {UMBER_FIRST_VERTEX, 0},     {UMBER_FIRST_INSTANCE, 4}, {UMBER_FLIP_MASK, 12},
        {UMBER_DRAW_INDEX, 16},      {UMBER_VIEW_INDEX, 28},    {UMBER_WORKGROUP_COUNT, 0},
        {UMBER_FIRST_WORKGROUP, 16},
    };
    if (!interface->is_d3d) return;
    UmberRegister buffer = root_constants_choose_buffer(interface, (UmberRegister){0, 31});
    root_constant_place(interface, runtime_constant(interface, UMBER_IMMEDIATES),
                        (UmberRegister){0, 30}, 0);
    for (size_t i = 0; i < COUNT_OF(members); i++)
        root_constant_place(interface, runtime_constant(interface, members[i].kind), buffer,
                            members[i].offset);
}
