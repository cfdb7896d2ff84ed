// What an entry point declares as inputs and outputs, and how two stages fit together.
#include "interface/interface.h"

#include <stdlib.h>

_Static_assert(BUILTIN_COUNT <= 64, "StageInterface has a bit for each builtin");

static int stage_compare_varyings(const void *first, const void *second) {
    const Io *a = &((const Varying *)first)->io, *b = &((const Varying *)second)->io;
    if (a->builtin != b->builtin) return compare_u32(a->builtin, b->builtin);
    if (a->location != b->location) return compare_u32(a->location, b->location);
    return compare_u32(a->blend_source, b->blend_source);
}

static void stage_add_declared(Context *context, const Pool *pool, Varyings *list, Varying whole) {
    const TypeInfo *info = type_info(pool, whole.type);
    if (info->kind != KIND_STRUCT) {
        ARRAY_PUSH(context, *list, whole);
        return;
    }
    for (uint32_t i = 0; i < info->count; i++) {
        const Member *member = &info->members[i];
        ARRAY_PUSH(context, *list, (Varying){member->name, member->type, member->io});
    }
}

void stage_sort(Varyings *list) {
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, stage_compare_varyings);
}

StageInterface stage_declared(Context *context, const Shader *shader) {
    const Function *entry = shader->entry;
    const Pool *pool = &shader->pool;
    StageInterface stage = {.shader = shader};
    for (uint32_t i = 0; i < entry->parameter_count; i++) {
        const Inst *parameter = &entry->insts.items[i + 1];
        Varying input = {inst_origin(shader, parameter)->name, parameter->type,
                         entry->parameter_io[i]};
        stage_add_declared(context, pool, &stage.inputs, input);
    }
    if (entry->result != TYPE_VOID)
        stage_add_declared(context, pool, &stage.outputs,
                           (Varying){.type = entry->result, .io = entry->result_io});
    stage_sort(&stage.inputs);
    stage_sort(&stage.outputs);
    for (uint32_t i = 0; i < stage.inputs.count; i++)
        stage.builtin_inputs |= (uint64_t)1 << stage.inputs.items[i].io.builtin;

    for (uint32_t i = 0; i < shader->globals.count; i++) {
        const Global *global = &shader->globals.items[i];
        if (global->space != SPACE_IMMEDIATE) continue;
        stage.immediates = VALUE_GLOBAL | i;
        stage.immediate_size =
            saturate_u32(align_up(type_info(pool, type_element(pool, global->type))->size, 4));
    }
    return stage;
}

Interpolation stage_interpolation(const Varying *varying) {
    if (varying->io.interpolation != INTERPOLATE_DEFAULT)
        return (Interpolation)varying->io.interpolation;
    return scalar_is_integer(type_scalar(varying->type)) ? INTERPOLATE_FLAT
                                                         : INTERPOLATE_PERSPECTIVE;
}

Sampling stage_sampling(const Varying *varying) {
    if (varying->io.sampling != SAMPLING_DEFAULT) return (Sampling)varying->io.sampling;
    return stage_interpolation(varying) == INTERPOLATE_FLAT ? SAMPLING_FIRST : SAMPLING_CENTER;
}

const char *stage_interpolation_name(const Varying *varying) {
    static const char *const names[] = {NULL, "perspective", "linear", "flat"};
    return names[stage_interpolation(varying)];
}

const char *stage_sampling_name(const Varying *varying) {
    static const char *const names[] = {NULL, "center", "centroid", "sample", "first", "either"};
    return names[stage_sampling(varying)];
}

const Varying *stage_find(const Varyings *sorted, Io io) {
    Varying key = {.io = io};
    if (sorted->count == 0) return NULL;
    return bsearch(&key, sorted->items, sorted->count, sizeof key, stage_compare_varyings);
}

// Why an output does not serve an input, or NULL.
static const char *stage_mismatch(Interface *interface, const Varying *output, const Varying *input,
                                  LinkKind link) {
    Context *context = interface->context;
    const Pool *pool = &interface->shader->pool;
    if (!output) return "the vertex stage does not write it";
    bool is_narrower = link == LINK_SPIRV &&
                       type_scalar(output->type) == type_scalar(input->type) &&
                       type_width(input->type) < type_width(output->type);
    if (output->type != input->type && !is_narrower) {
        const char *read = type_name(pool, input->type);
        return text_format(context, "it is read as %s and written as %s", read,
                           type_name(pool, output->type))
            .data;
    }
    if (link == LINK_SPIRV) return NULL;
    if (stage_interpolation(output) == stage_interpolation(input) &&
        stage_sampling(output) == stage_sampling(input))
        return NULL;
    return text_format(context,
                       "it is read with @interpolate(%s, %s) and written with @interpolate(%s, %s)",
                       stage_interpolation_name(input), stage_sampling_name(input),
                       stage_interpolation_name(output), stage_sampling_name(output))
        .data;
}

bool stage_link(Interface *interface, LinkKind link) {
    bool is_vertex = interface->shader->entry->stage == UMBER_VERTEX;
    const StageInterface *vertex = is_vertex ? &interface->own : &interface->linked;
    const StageInterface *fragment = is_vertex ? &interface->linked : &interface->own;
    for (uint32_t i = 0; i < fragment->inputs.count; i++) {
        const Varying *input = &fragment->inputs.items[i];
        if (input->io.builtin) break;
        const char *why =
            stage_mismatch(interface, stage_find(&vertex->outputs, input->io), input, link);
        if (!why) continue;
        if (link == LINK_LAYOUT_ONLY) return false;
        context_fail(interface->context, interface->shader->entry->span,
                     "the vertex stage '%.*s' and the fragment stage '%.*s' do not match at "
                     "@location(%u) '%.*s': %s",
                     TEXT_ARGUMENTS(vertex->shader->entry->name),
                     TEXT_ARGUMENTS(fragment->shader->entry->name), (unsigned)input->io.location,
                     TEXT_ARGUMENTS(input->name), why);
    }
    return true;
}

// Some drivers want a vertex output to carry the interpolation of the input that reads it.
void stage_trim_outputs(Interface *interface, LinkKind link) {
    const UmberEmitOptions *options = interface->options;
    if (interface->shader->entry->stage != UMBER_VERTEX) return;
    bool is_linked = interface->linked.shader && link != LINK_LAYOUT_ONLY;
    Varyings *outputs = &interface->own.outputs;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < outputs->count; i++) {
        Varying output = outputs->items[i];
        uint32_t location = output.io.location;
        if (!output.io.builtin && is_linked) {
            const Varying *input = stage_find(&interface->linked.inputs, output.io);
            if (!input) continue;
            output.io.interpolation = input->io.interpolation;
            output.io.sampling = input->io.sampling;
        } else if (!output.io.builtin && options->trim_outputs) {
            if (location >= 32 || !(options->kept_locations >> location & 1)) continue;
        }
        outputs->items[kept++] = output;
    }
    outputs->count = kept;
}
