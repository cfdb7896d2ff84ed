// Gathers the resources of a pipeline into one sorted list: those of this stage, those of the
// linked stage, and the entries of the layout that neither uses.
#include "interface/interface.h"

#include <stdlib.h>

static const char *const resource_kind_phrases[] = {
    [UMBER_UNIFORM_BUFFER] = "a uniform buffer",
    [UMBER_STORAGE_BUFFER] = "a writable storage buffer",
    [UMBER_READ_ONLY_STORAGE_BUFFER] = "a read-only storage buffer",
    [UMBER_SAMPLER] = "a sampler",
    [UMBER_COMPARISON_SAMPLER] = "a comparison sampler",
    [UMBER_TEXTURE] = "a texture",
    [UMBER_STORAGE_TEXTURE] = "a writable storage texture",
    [UMBER_READ_ONLY_STORAGE_TEXTURE] = "a read-only storage texture",
    [UMBER_EXTERNAL_TEXTURE] = "an external texture",
};

const char *resource_describe(Context *context, const Resource *resource) {
    static const char *const parts[] = {"", "plane 1 of ", "plane 2 of ", "the parameters of ",
                                        "the sampler of "};
    unsigned group = resource->group, binding = resource->binding;
    if (resource->part == UMBER_PART_SAMPLER_INDICES)
        return text_format(context, "the sampler table of @group(%u)", group).data;
    if (resource->name.length == 0)
        return text_format(context, "%s@group(%u) @binding(%u)", parts[resource->part], group,
                           binding)
            .data;
    return text_format(context, "%s'%.*s' at @group(%u) @binding(%u)", parts[resource->part],
                       TEXT_ARGUMENTS(resource->name), group, binding)
        .data;
}

static char resource_register_class(const Interface *interface, UmberBindingKind kind) {
    switch (kind) {
    case UMBER_UNIFORM_BUFFER: return 'b';
    case UMBER_SAMPLER:
    case UMBER_COMPARISON_SAMPLER: return 's';
    case UMBER_STORAGE_BUFFER:
    case UMBER_STORAGE_TEXTURE: return 'u';
    case UMBER_READ_ONLY_STORAGE_TEXTURE:
        return interface->options->read_only_images == UMBER_READ_ONLY_AS_UAV ? 'u' : 't';
    default: return 't';
    }
}

static void resources_add_part(Interface *interface, Resource resource, UmberBindingPart part,
                               UmberBindingKind kind) {
    if (part != resource.part) resource.global = 0;
    resource.part = part;
    resource.kind = kind;
    resource.register_class = resource_register_class(interface, kind);
    resource.order = interface->resources.count;
    ARRAY_PUSH(interface->context, interface->resources, resource);
}

static void resources_add(Interface *interface, Resource resource) {
    resource.is_external = resource.kind == UMBER_EXTERNAL_TEXTURE;
    resources_add_part(interface, resource, resource.part,
                       resource.is_external ? UMBER_TEXTURE : resource.kind);
    if (resource.is_external) {
        resources_add_part(interface, resource, UMBER_PART_PLANE_1, UMBER_TEXTURE);
        if (interface->options->external_textures == UMBER_EXTERNAL_WGPU)
            resources_add_part(interface, resource, UMBER_PART_PLANE_2, UMBER_TEXTURE);
        resources_add_part(interface, resource, UMBER_PART_PARAMETERS, UMBER_UNIFORM_BUFFER);
    } else if (interface->options->sampler_heap && resource_is_sampler(&resource)) {
        Resource table = {.group = resource.group,
                          .count = 1,
                          .stages = resource.stages,
                          .in_layout = resource.in_layout};
        resources_add_part(interface, table, UMBER_PART_SAMPLER_INDICES,
                           UMBER_READ_ONLY_STORAGE_BUFFER);
    }
}

static UmberBindingKind resource_kind_of(const Pool *pool, Type type) {
    const TypeInfo *info = type_info(pool, type);
    if (info->kind == KIND_SAMPLER)
        return type == TYPE_SAMPLER ? UMBER_SAMPLER : UMBER_COMPARISON_SAMPLER;
    if (info->kind == KIND_POINTER) {
        if (info->space == SPACE_UNIFORM) return UMBER_UNIFORM_BUFFER;
        return info->access == ACCESS_READ ? UMBER_READ_ONLY_STORAGE_BUFFER : UMBER_STORAGE_BUFFER;
    }
    if (info->texture.texture_class == TEXTURE_EXTERNAL) return UMBER_EXTERNAL_TEXTURE;
    if (info->texture.texture_class != TEXTURE_STORAGE) return UMBER_TEXTURE;
    return info->texture.access == ACCESS_READ ? UMBER_READ_ONLY_STORAGE_TEXTURE
                                               : UMBER_STORAGE_TEXTURE;
}

static void resources_add_stage(Interface *interface, const Shader *shader) {
    const Pool *pool = &shader->pool;
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        const Global *global = &shader->globals.items[i];
        if (global->space != SPACE_UNIFORM && global->space != SPACE_STORAGE &&
            global->space != SPACE_HANDLE)
            continue;
        Resource resource = {.group = global->group,
                             .binding = global->binding,
                             .part = global->part,
                             .count = 1,
                             .stages = interface_stage_bit(shader),
                             .name = global->name};
        Type type = global->type;
        if (type_kind(pool, type) == KIND_ARRAY) {
            resource.count = type_info(pool, type)->count;
            type = type_element(pool, type);
        }
        resource.kind = resource_kind_of(pool, type);
        if (shader == interface->shader) {
            resource.global = VALUE_GLOBAL | i;
            resource.type = type_kind(pool, type) == KIND_POINTER ? type_element(pool, type) : type;
            resource.span = global->span;
        }
        resources_add(interface, resource);
    }
}

static void resources_add_layout(Interface *interface) {
    for (size_t i = 0; i < interface->options->layout_count; i++) {
        const UmberLayoutEntry *entry = &interface->options->layout[i];
        resources_add(interface,
                      (Resource){.group = entry->group,
                                 .binding = entry->binding,
                                 .kind = entry->kind,
                                 .in_layout = true,
                                 .has_dynamic_offset = entry->dynamic_offset,
                                 .visibility = entry->visibility ? entry->visibility : ~0u,
                                 .count = max_u32(entry->count, 1)});
    }
}

static int resources_compare_keys(const void *first, const void *second) {
    const Resource *a = first, *b = second;
    if (a->group != b->group) return compare_u32(a->group, b->group);
    return a->binding != b->binding ? compare_u32(a->binding, b->binding)
                                    : compare_u32(a->part, b->part);
}

static int resources_compare(const void *first, const void *second) {
    const Resource *a = first, *b = second;
    int by_key = resources_compare_keys(a, b);
    return by_key ? by_key : compare_u32(a->order, b->order);
}

Resource *resources_find(const Interface *interface, uint32_t group, uint32_t binding,
                         UmberBindingPart part) {
    Resource key = {.group = group, .binding = binding, .part = part};
    Resource *rows = interface->resources.items;
    uint32_t low = 0, high = interface->resources.count;
    while (low < high) { // not bsearch, which may give any of several
        uint32_t middle = low + (high - low) / 2;
        if (resources_compare_keys(&rows[middle], &key) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    bool is_found =
        low < interface->resources.count && resources_compare_keys(&rows[low], &key) == 0;
    return is_found ? &rows[low] : NULL;
}

Resource *resources_end_of_group(const Interface *interface, Resource *first) {
    Resource *end = first, *last = interface->resources.items + interface->resources.count;
    while (end < last && end->group == first->group)
        end++;
    return end == first ? NULL : end;
}

static const char *resource_kind_phrase(const Resource *resource) {
    return resource_kind_phrases[resource->is_external ? UMBER_EXTERNAL_TEXTURE : resource->kind];
}

// Folds a row from the linked stage or the layout into the row of the same binding before it.
static bool resources_merge(Interface *interface, Resource *kept, const Resource *other,
                            bool must_agree) {
    Context *context = interface->context;
    if (kept->in_layout && kept->part == UMBER_PART_MAIN) {
        context_report(context, UMBER_ERROR, NO_SPAN,
                       "the layout has @group(%u) @binding(%u) twice", (unsigned)kept->group,
                       (unsigned)kept->binding);
        context_stop(context, UMBER_BAD_OPTIONS);
    }
    // SPIR-V tells a comparison sampler only by its uses, and the register is the same.
    bool agrees =
        (kept->kind == other->kind || (resource_is_sampler(kept) && resource_is_sampler(other))) &&
        kept->is_external == other->is_external;
    if (!agrees && !must_agree && !other->in_layout) return false;
    if (!agrees)
        context_fail(context, kept->span, "%s is %s, but %s in %s",
                     resource_describe(context, kept), resource_kind_phrase(kept),
                     resource_kind_phrase(other),
                     other->in_layout ? "the layout" : "the linked stage");
    if (other->in_layout && kept->count > other->count)
        context_fail(context, kept->span, "%s has %u elements, but %u in the layout",
                     resource_describe(context, kept), (unsigned)kept->count,
                     (unsigned)other->count);
    if (other->in_layout || !other->count || (kept->count && other->count > kept->count))
        kept->count = other->count;
    kept->stages |= other->stages;
    kept->in_layout = other->in_layout;
    kept->visibility = other->visibility;
    kept->has_dynamic_offset = other->has_dynamic_offset;
    return true;
}

static void resources_check_layout(const Interface *interface) {
    Context *context = interface->context;
    FOR_EACH_RESOURCE(resource, interface) {
        if (!resource->stages || resource->part != UMBER_PART_MAIN) continue;
        const Resource *first =
            resources_find(interface, resource->group, resource->binding, resource->part);
        if (!first->in_layout)
            context_fail(context, resource->span, "%s is not in the layout",
                         resource_describe(context, resource));
        if (resource->stages & ~first->visibility)
            context_fail(context, resource->span, "the layout hides %s from a stage that uses it",
                         resource_describe(context, resource));
    }
}

// DXC declares a combined image sampler as a texture and a sampler with one binding. Gives whether
// it found one among the sorted rows.
static bool resources_mark_combined_samplers(Resource *rows, uint32_t count) {
    bool found = false;
    for (uint32_t first = 0, end; first < count; first = end) {
        uint32_t texture_stages = 0;
        for (end = first; end < count && resources_compare_keys(&rows[first], &rows[end]) == 0;
             end++)
            if (rows[end].kind == UMBER_TEXTURE) texture_stages |= rows[end].stages;
        for (uint32_t i = first; i < end; i++) {
            if (!resource_is_sampler(&rows[i]) || !(rows[i].stages & texture_stages)) continue;
            rows[i].part = UMBER_PART_SAMPLER;
            found = true;
        }
    }
    return found;
}

bool resources_gather(Interface *interface, bool must_agree) {
    interface->resources.count = 0;
    ARRAY_RESERVE(interface->context, interface->resources, interface->shader->globals.count + 1);
    resources_add_stage(interface, interface->shader);
    if (interface->linked.shader) resources_add_stage(interface, interface->linked.shader);
    resources_add_layout(interface);

    Resource *rows = interface->resources.items, *first_of_key = NULL;
    qsort(rows, interface->resources.count, sizeof *rows, resources_compare);
    if (resources_mark_combined_samplers(rows, interface->resources.count))
        qsort(rows, interface->resources.count, sizeof *rows, resources_compare);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < interface->resources.count; i++) {
        bool is_new = !first_of_key || resources_compare_keys(first_of_key, &rows[i]) != 0;
        if (is_new) first_of_key = &rows[kept];
        if (is_new || rows[i].global) { // SPIR-V may declare one binding in several ways
            rows[kept++] = rows[i];
        } else if (!resources_merge(interface, first_of_key, &rows[i], must_agree)) {
            return false;
        }
    }
    interface->resources.count = kept;
    if (interface->options->layout_count) resources_check_layout(interface);
    return true;
}

static void resources_add_global(Interface *interface, Resource *resource, Text name,
                                 AddressSpace space) {
    Global global = {.name = name,
                     .span = resource->span,
                     .type = resource->type,
                     .space = space,
                     .group = resource->group,
                     .binding = resource->binding,
                     .part = resource->part};
    if (space != SPACE_HANDLE)
        global.type = type_pointer(&interface->shader->pool, space, resource->type, ACCESS_READ);
    resource->global = shader_add_global(interface->shader, global);
}

static void resources_add_external_part(Interface *interface, Resource *resource) {
    static const char *const suffixes[] = {"", "plane1", "plane2", "parameters"};
    TextureInfo plane = {
        .texture_class = TEXTURE_SAMPLED, .dimension = DIMENSION_2D, .texel = SCALAR_F32};
    Type plane_type = type_texture(&interface->shader->pool, plane);
    if (resource->part == UMBER_PART_MAIN) {
        shader_global(interface->shader, resource->global)->type = plane_type;
        return;
    }
    bool is_plane = resource->part != UMBER_PART_PARAMETERS;
    resource->type = is_plane ? plane_type : external_texture_parameters(interface);
    Text name = text_format(interface->context, "%.*s_%s", TEXT_ARGUMENTS(resource->name),
                            suffixes[resource->part]);
    resources_add_global(interface, resource, name, is_plane ? SPACE_HANDLE : SPACE_UNIFORM);
}

static void resources_add_heap(Interface *interface, const Resource *sampler) {
    if (sampler->count != 1)
        context_fail(interface->context, sampler->span,
                     "%s is an array, which cannot come from the sampler heap",
                     resource_describe(interface->context, sampler));
    bool compares = sampler->kind == UMBER_COMPARISON_SAMPLER;
    if (interface->sampler_heaps[compares]) return;
    Global heap = {.name = text_from(compares ? "comparison_sampler_heap" : "sampler_heap"),
                   .space = SPACE_HANDLE,
                   .register_class = 's',
                   .target = {compares * SAMPLER_HEAP_SIZE, 0}};
    heap.type = type_array(&interface->shader->pool, sampler->type, SAMPLER_HEAP_SIZE);
    interface->sampler_heaps[compares] = shader_add_global(interface->shader, heap);
}

void resources_add_globals(Interface *interface) {
    Shader *shader = interface->shader;
    FOR_EACH_RESOURCE(resource, interface) {
        if (!(resource->stages & interface_stage_bit(shader))) continue;
        if (resource->is_external) {
            resources_add_external_part(interface, resource);
        } else if (resource->part == UMBER_PART_SAMPLER_INDICES) {
            resource->type = type_array(&shader->pool, TYPE_U32, 0);
            resource->name =
                text_format(interface->context, "sampler_indices_%u", (unsigned)resource->group);
            resources_add_global(interface, resource, resource->name, SPACE_STORAGE);
        } else if (interface->options->sampler_heap && resource_is_sampler(resource)) {
            resources_add_heap(interface, resource);
        }
    }
    interface->mapped_global_count = shader->globals.count;
    interface->resource_of_global = NEW(interface->context, Resource *, shader->globals.count + 1);
    FOR_EACH_RESOURCE(resource, interface) {
        if (resource->global)
            interface->resource_of_global[value_index(resource->global)] = resource;
    }
}
