// Gives each resource its register: the caller's map first, then the target's or runtime's rule.
#include "interface/interface.h"

#include <stdlib.h>

enum { FIRST_ROOT_CONSTANT_SPACE = 8 };
#define FIRST_RESERVED_SPACE 0xFFFFFFF0u // D3D keeps the last sixteen

bool registers_are_per_stage(const UmberEmitOptions *options) {
    return options->target == UMBER_GLSL || options->shader_model == 50 ||
           options->runtime == UMBER_RUNTIME_SDL;
}

void registers_take(Resource *resource, UmberRegister *next) {
    if (!resource->is_mapped) resource->target = *next;
    next->index = saturate_u32((uint64_t)next->index + max_u32(resource->count, 1));
}

void registers_take_for_pairs(Interface *interface, UmberRegister *next) {
    for (uint32_t i = 0; i < interface->pairs.count; i++) {
        SamplerPair *pair = &interface->pairs.items[i];
        if (pair->texture->first_pair == i + 1) {
            registers_take(pair->texture, next);
            pair->target = pair->texture->target;
        } else {
            Resource copy = {.count = pair->texture->count};
            registers_take(&copy, next);
            pair->target = copy.target;
        }
    }
}

static void registers_apply_map(Interface *interface) {
    const UmberEmitOptions *options = interface->options;
    for (size_t i = 0; i < options->register_count; i++) {
        UmberBindingRegister row = options->registers[i];
        Resource *resource = resources_find(interface, row.group, row.binding, row.part);
        if (!resource) continue;
        resource->target = row.target;
        resource->is_mapped = true;
    }
    if (options->register_count == 0 || options->allow_unmapped) return;
    FOR_EACH_RESOURCE(resource, interface) {
        if (resource->is_mapped || !resource->global ||
            (options->combine_samplers && resource_is_sampler(resource)))
            continue;
        context_fail(interface->context, resource->span, "the map of registers lacks %s",
                     resource_describe(interface->context, resource));
    }
}

// ---- Ranges of registers -----------------------------------------------------------------------

typedef struct {
    uint32_t family; // see registers_family
    UmberRegister first;
    uint32_t count, order;
    Resource *resource; // NULL for root constants
} RegisterRange;

typedef ARRAY(RegisterRange) RegisterRanges;

// What must not share numbers: in D3D what has one letter; in SPIR-V everything; in GL one kind.
static uint32_t registers_family(const Interface *interface, const Resource *resource) {
    if (interface->is_d3d) return (uint32_t)resource->register_class;
    if (interface->options->target == UMBER_SPIRV) return 0;
    if (resource_is_storage_buffer(resource)) return UMBER_STORAGE_BUFFER;
    return resource->kind == UMBER_READ_ONLY_STORAGE_TEXTURE ? UMBER_STORAGE_TEXTURE
                                                             : resource->kind;
}

// A SPIR-V array is one binding, however long.
static uint64_t registers_end(const RegisterRange *range, bool arrays_are_one) {
    if (arrays_are_one) return (uint64_t)range->first.index + 1;
    return range->count ? (uint64_t)range->first.index + range->count : UINT64_MAX;
}

static int registers_compare_ranges(const void *first, const void *second) {
    const RegisterRange *a = first, *b = second;
    int order = compare_u32(a->family, b->family);
    if (!order) order = compare_registers(a->first, b->first);
    return order ? order : compare_u32(a->order, b->order);
}

static void registers_add_range(Interface *interface, RegisterRanges *ranges, Resource *resource,
                                UmberRegister first) {
    RegisterRange range = {registers_family(interface, resource), first, resource->count,
                           ranges->count, resource};
    ARRAY_PUSH(interface->context, *ranges, range);
}

// Of both stages, in order.
static RegisterRanges registers_in_use(Interface *interface) {
    const UmberEmitOptions *options = interface->options;
    RegisterRanges ranges = {0};
    FOR_EACH_RESOURCE(resource, interface) {
        bool is_indirect =
            resource_is_sampler(resource) && (options->sampler_heap || options->combine_samplers);
        bool is_used = registers_are_per_stage(options) ? resource->global : resource->stages;
        if (is_used && !is_indirect)
            registers_add_range(interface, &ranges, resource, resource->target);
    }
    for (uint32_t i = 0; options->combine_samplers && i < interface->pairs.count; i++) {
        SamplerPair *pair = &interface->pairs.items[i];
        if (pair->texture->first_pair != i + 1)
            registers_add_range(interface, &ranges, pair->texture, pair->target);
        if (!interface->is_d3d || !pair->sampler) continue;
        registers_add_range(interface, &ranges, pair->sampler, pair->target);
        ARRAY_LAST(ranges).count = pair->texture->count;
    }
    for (uint32_t i = 0; i < interface->constant_buffers.count; i++) {
        uint32_t family = registers_family(interface, &(Resource){.register_class = 'b'});
        RegisterRange range = {family, interface->constant_buffers.items[i].target, 1, ranges.count,
                               NULL};
        ARRAY_PUSH(interface->context, ranges, range);
    }
    if (ranges.count > 1)
        qsort(ranges.items, ranges.count, sizeof *ranges.items, registers_compare_ranges);
    return ranges;
}

static bool registers_overlap(const Interface *interface, const RegisterRange *a,
                              const RegisterRange *b) {
    if (a->family != b->family || a->first.space != b->first.space) return false;
    if (interface->is_d3d) return b->first.index < registers_end(a, false);
    // Outside D3D one binding may be declared in several ways.
    bool is_alias = a->resource && b->resource && a->resource != b->resource &&
                    !a->resource->is_external && a->resource->group == b->resource->group &&
                    a->resource->binding == b->resource->binding;
    return !is_alias &&
           b->first.index < registers_end(a, interface->options->target == UMBER_SPIRV);
}

static const char *registers_describe(Context *context, const RegisterRange *range) {
    return range->resource ? resource_describe(context, range->resource)
                           : "the buffer of root constants";
}

static void registers_check(Interface *interface) {
    Context *context = interface->context;
    RegisterRanges ranges = registers_in_use(interface);
    for (uint32_t i = 0; i < ranges.count; i++) {
        const RegisterRange *range = &ranges.items[i];
        UmberRegister first = range->first;
        Span span = range->resource ? range->resource->span : NO_SPAN;
        bool is_outside = first.space >= FIRST_RESERVED_SPACE ||
                          (uint64_t)first.index + range->count >= UINT32_MAX;
        if (interface->is_d3d && is_outside)
            context_fail(
                context, span, "%s would be in register %u of space %u, which D3D does not have",
                registers_describe(context, range), (unsigned)first.index, (unsigned)first.space);
        if (interface->options->shader_model == 50 && first.space)
            context_fail(context, span,
                         "%s would be in space %u, and shader model 5.0 has no spaces",
                         registers_describe(context, range), (unsigned)first.space);
        if (i == 0 || !registers_overlap(interface, range - 1, range)) continue;
        Text place = interface->is_d3d
                         ? text_format(context, "register %c%u of space %u", (char)range->family,
                                       (unsigned)first.index, (unsigned)first.space)
                         : text_format(context, "binding %u of set %u", (unsigned)first.index,
                                       (unsigned)first.space);
        const char *other = registers_describe(context, range - 1);
        context_fail(context, span, "%s and %s are both in %s", other,
                     registers_describe(context, range), place.data);
    }
}

// ---- The plain rule ----------------------------------------------------------------------------

static uint32_t registers_free_space(const Interface *interface, uint32_t from) {
    FOR_EACH_RESOURCE(resource, interface) { // in the order of their groups
        if (resource->group == from) from++;
    }
    return from;
}

// In SPIR-V an array has one binding number, and two variables may have the same. In D3D they
// would overlap their neighbours, so each that would takes a space of its own.
static void registers_separate(Interface *interface) {
    RegisterRanges ranges = registers_in_use(interface);
    uint32_t space = interface->constant_buffer.space;
    for (uint32_t i = 0; i < ranges.count; i++)
        space = max_u32(space, ranges.items[i].first.space);
    for (uint32_t i = 1, kept = 0; i < ranges.count; i++) {
        const RegisterRange *earlier = &ranges.items[kept], *later = &ranges.items[i];
        bool overlaps = registers_overlap(interface, earlier, later);
        Resource *moved = earlier->count == 1 ? later->resource : earlier->resource;
        if (!overlaps || earlier->count != 1) kept = i;
        if (!overlaps || earlier->resource->is_mapped || later->resource->is_mapped) continue;
        space = saturate_u32((uint64_t)space + 1);
        moved->target = (UmberRegister){0, space};
    }
}

// The place of a resource among the four counters that a space needs.
static uint32_t registers_counter(const Interface *interface, const Resource *resource) {
    return interface->is_d3d ? resource_class_index(resource) : 0;
}

static bool registers_is_added_part(const Resource *resource) {
    return resource->part != UMBER_PART_MAIN && resource->part != UMBER_PART_SAMPLER;
}

// A texture's first pair has its register, and each further one takes the next.
static void registers_place_pairs(Interface *interface, const Resource *texture,
                                  UmberRegister *next) {
    for (uint32_t number = texture->first_pair; number;) {
        SamplerPair *pair = &interface->pairs.items[number - 1];
        if (number == texture->first_pair) {
            pair->target = texture->target;
        } else {
            pair->target = *next;
            next->index++;
        }
        number = pair->next_of_texture;
    }
}

// Parts that the source does not number take the registers after the last one of their group.
static void registers_lay_out_plain_group(Interface *interface, Resource *first, Resource *end) {
    uint32_t next[CLASS_COUNT] = {0};
    for (Resource *resource = first; resource < end; resource++) {
        if (registers_is_added_part(resource)) continue;
        UmberRegister place = {resource->binding, resource->group};
        registers_take(resource, &place);
        uint32_t *counter = &next[registers_counter(interface, resource)];
        *counter = max_u32(*counter, place.index);
    }
    for (Resource *resource = first; resource < end; resource++) {
        uint32_t *counter = &next[registers_counter(interface, resource)];
        UmberRegister place = {*counter, resource->group};
        if (registers_is_added_part(resource)) registers_take(resource, &place);
        if (interface->options->combine_samplers && !resource_is_sampler(resource))
            registers_place_pairs(interface, resource, &place);
        *counter = place.index;
    }
}

static void registers_lay_out_plain(Interface *interface) {
    root_constants_choose_buffer(
        interface, (UmberRegister){0, registers_free_space(interface, FIRST_ROOT_CONSTANT_SPACE)});
    bool may_overlap = false;
    FOR_EACH_GROUP(first, end, interface) registers_lay_out_plain_group(interface, first, end);
    FOR_EACH_RESOURCE(resource, interface) {
        bool is_alias = resource != resources_find(interface, resource->group, resource->binding,
                                                   resource->part);
        may_overlap |= resource->count != 1 || is_alias;
    }
    if (interface->is_d3d && may_overlap) registers_separate(interface);
    if (interface->options->runtime == UMBER_RUNTIME_MESA) runtime_place_mesa_constants(interface);
}

// ---- Targets with no spaces --------------------------------------------------------------------

// D3D11 binds each stage by itself. Its pixel stage counts render targets among the `u` registers.
static void registers_lay_out_d3d11(Interface *interface) {
    UmberRegister next[CLASS_COUNT] = {{0}};
    bool is_fragment = interface->shader->entry->stage == UMBER_FRAGMENT;
    for (uint32_t i = 0; is_fragment && i < interface->own.outputs.count; i++) {
        Io io = interface->own.outputs.items[i].io;
        if (!io.builtin) next[CLASS_U].index = io.location + io.blend_source + 1;
    }
    FOR_EACH_RESOURCE(resource, interface) {
        if (resource->global)
            registers_take(resource, &next[registers_counter(interface, resource)]);
    }
    root_constants_choose_buffer(interface, next[CLASS_B]);
}

// GL's stages share their binding points. The vertex stage takes those above the least that GL
// grants one stage, so that stages compiled apart never clash.
static void registers_lay_out_gl(Interface *interface) {
    UmberRegister next[UMBER_EXTERNAL_TEXTURE] = {{0}}; // by kind; no part is of that last one
    if (interface->shader->entry->stage == UMBER_VERTEX) {
        next[UMBER_UNIFORM_BUFFER].index = 12;
        next[UMBER_STORAGE_BUFFER].index = 8;
        next[UMBER_TEXTURE].index = 16;
        next[UMBER_STORAGE_TEXTURE].index = 4;
    }
    registers_take_for_pairs(interface, &next[UMBER_TEXTURE]);
    FOR_EACH_RESOURCE(resource, interface) {
        if (resource->global && !resource->first_pair)
            registers_take(resource, &next[registers_family(interface, resource)]);
    }
}

void registers_assign(Interface *interface) {
    const UmberEmitOptions *options = interface->options;
    registers_apply_map(interface);
    if (options->target == UMBER_GLSL) {
        registers_lay_out_gl(interface);
    } else if (options->shader_model == 50) {
        registers_lay_out_d3d11(interface);
    } else if (options->runtime == UMBER_RUNTIME_SDL) {
        runtime_lay_out_sdl(interface);
    } else if (options->runtime == UMBER_RUNTIME_DAWN && interface->is_d3d) {
        runtime_lay_out_dawn(interface);
    } else if (options->runtime == UMBER_RUNTIME_WGPU && interface->is_d3d) {
        runtime_lay_out_wgpu(interface);
    } else {
        registers_lay_out_plain(interface);
    }
    root_constants_declare(interface);
    registers_check(interface);

    FOR_EACH_RESOURCE(resource, interface) {
        if (!resource->global) continue;
        Global *global = shader_global(interface->shader, resource->global);
        global->register_class = resource->register_class;
        global->target = resource->target;
    }
}

// ---- Root signatures ---------------------------------------------------------------------------

typedef ARRAY(UmberDescriptorRange) DescriptorRanges;

static void registers_add_table(Context *context, RootParameters *parameters,
                                DescriptorRanges ranges) {
    if (ranges.count == 0) return;
    UmberRootParameter table = {.ranges = ranges.items, .range_count = ranges.count};
    table.kind = ranges.items[0].register_class == 's' ? UMBER_ROOT_SAMPLER_TABLE
                                                       : UMBER_ROOT_RESOURCE_TABLE;
    ARRAY_PUSH(context, *parameters, table);
}

RootParameters interface_root_parameters(Interface *interface, Context *context) {
    enum { MOST_ROOT_WORDS = 64 };
    RootParameters parameters = {0};
    uint32_t words = 0;
    for (uint32_t i = 0; i < interface->constant_buffers.count; i++) {
        ConstantBuffer buffer = interface->constant_buffers.items[i];
        UmberRootParameter constants = {
            .kind = UMBER_ROOT_CONSTANTS, .buffer = buffer.target, .word_count = buffer.size / 4};
        ARRAY_PUSH(context, parameters, constants);
        words = saturate_u32((uint64_t)words + constants.word_count);
    }

    // One table for resources and one for samplers, and one more for each range with no bound.
    RegisterRanges used = registers_in_use(interface);
    DescriptorRanges tables[2] = {{0}};
    uint32_t table_sizes[2] = {0};
    for (uint32_t i = 0; i < used.count; i++) {
        const RegisterRange *range = &used.items[i];
        if (!range->resource || range->count == 0) continue;
        bool is_sampler = range->family == 's';
        UmberDescriptorRange added = {(char)range->family, range->first, range->count,
                                      table_sizes[is_sampler]};
        ARRAY_PUSH(context, tables[is_sampler], added);
        table_sizes[is_sampler] = saturate_u32((uint64_t)added.table_offset + added.count);
    }
    FOR_EACH_RESOURCE(resource, interface) {
        if (resource->part != UMBER_PART_SAMPLER_INDICES || !resource->stages || tables[1].count)
            continue;
        for (uint32_t compares = 0; compares < 2; compares++) { // two views of the same descriptors
            UmberDescriptorRange heap = {
                's', {compares * SAMPLER_HEAP_SIZE, 0}, SAMPLER_HEAP_SIZE, 0};
            ARRAY_PUSH(context, tables[1], heap);
        }
    }
    registers_add_table(context, &parameters, tables[0]);
    registers_add_table(context, &parameters, tables[1]);
    for (uint32_t i = 0; i < used.count; i++) {
        if (used.items[i].count) continue;
        DescriptorRanges alone = {0};
        ARRAY_PUSH(context, alone,
                   (UmberDescriptorRange){(char)used.items[i].family, used.items[i].first, 0, 0});
        registers_add_table(context, &parameters, alone);
    }

    words = saturate_u32((uint64_t)words + parameters.count - interface->constant_buffers.count);
    if (words > MOST_ROOT_WORDS)
        context_fail(interface->context, NO_SPAN,
                     "the root signature takes %u words, over D3D12's limit of %u", (unsigned)words,
                     MOST_ROOT_WORDS);
    return parameters;
}
