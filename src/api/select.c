// Finds the entry points that the options name, and makes their IR.
#include "wgsl/select.h"

#include "api/call.h"
#include "api/options.h"
#include "base/spelling.h"

enum { MOST_ENTRY_POINTS_LISTED = 12 };

static bool entry_fits(UmberEntryPoint entry, const char *name, UmberStage stage) {
    return (!stage || entry.stage == stage) && (!name || strcmp(entry.name, name) == 0);
}

// Counts the entry points that fit, and gives the last of them.
static uint32_t entry_count_fitting(const UmberModule *module, const char *name, UmberStage stage,
                                    uint32_t *index) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        if (!entry_fits(module->entry_points.items[i], name, stage)) continue;
        *index = i;
        count++;
    }
    return count;
}

static void entry_note_choices(Context *context, UmberEntryPoints entries) {
    Buffer list = {.context = context};
    for (size_t i = 0; i < entries.count && i < MOST_ENTRY_POINTS_LISTED; i++)
        buffer_format(&list, "%s'%.200s' (%s)", i ? ", " : "", entries.items[i].name,
                      option_stage_name(entries.items[i].stage));
    if (entries.count > MOST_ENTRY_POINTS_LISTED)
        buffer_format(&list, " and %u more", (unsigned)entries.count - MOST_ENTRY_POINTS_LISTED);
    if (entries.count)
        context_report(context, UMBER_NOTE, NO_SPAN, "the module has %s", buffer_string(&list));
}

static uint32_t entry_find(Context *context, const UmberModule *module, const char *name,
                           UmberStage stage) {
    uint32_t index = 0, count = entry_count_fitting(module, name, stage, &index);
    if (count == 1) return index;

    UmberEntryPoints entries = module->entry_points;
    const char *kind = stage ? text_format(context, "%s entry point", option_stage_name(stage)).data
                             : "entry point";
    Suggestion suggestion = {.mistyped = text_from(name ? name : "")};
    for (size_t i = 0; name && i < entries.count; i++)
        if (entry_fits(entries.items[i], NULL, stage))
            suggestion_consider(&suggestion, text_from(entries.items[i].name));
    if (count > 1 && name) {
        context_report(context, UMBER_ERROR, NO_SPAN,
                       "several entry points are named '%s': name the stage too", name);
    } else if (count > 1) {
        context_report(context, UMBER_ERROR, NO_SPAN, "there is more than one %s: name one", kind);
    } else if (!name) {
        context_report(context, UMBER_ERROR, NO_SPAN, "there is no %s", kind);
    } else if (suggestion.nearest.length) {
        context_report(context, UMBER_ERROR, NO_SPAN, "there is no %s '%s'; did you mean '%.*s'?",
                       kind, name, TEXT_ARGUMENTS(suggestion.nearest));
    } else {
        context_report(context, UMBER_ERROR, NO_SPAN, "there is no %s '%s'", kind, name);
    }
    entry_note_choices(context, entries);
    bool another_name_would_do = entry_count_fitting(module, NULL, stage, &index) > 0;
    context_stop(context, another_name_would_do ? UMBER_BAD_OPTIONS : UMBER_INVALID);
}

static Shader *entry_select(Context *context, const UmberModule *module, uint32_t index,
                            const UmberEmitOptions *options) {
    Shader *shader = NULL;
#ifndef UMBER_NO_WGSL_READER
    if (module->wgsl) shader = wgsl_select(context, module->wgsl, index, options);
#endif
#ifndef UMBER_NO_SPIRV_READER
    if (module->spirv) shader = spirv_select(context, module->spirv, index, options);
#endif
    return shader;
}

Shader *call_select(Call *call) {
    uint32_t index =
        entry_find(call->context, call->module, call->options.entry_point, call->options.stage);
    return entry_select(call->context, call->module, index, &call->options);
}

Shader *call_select_all(Call *call) {
#ifdef UMBER_NO_WGSL_READER
    return call_select(call);
#else
    return wgsl_select_all(call->context, call->module->wgsl, &call->options);
#endif
}

// ---- The linked stage --------------------------------------------------------------------------

typedef struct {
    Context *context;
    const UmberModule *module;
    uint32_t index;
    const UmberEmitOptions *options;
    Shader *shader;
} LinkedStage;

static void entry_select_linked_stage(void *argument) {
    LinkedStage *linked = argument;
    linked->shader = entry_select(linked->context, linked->module, linked->index, linked->options);
}

// Only its interface counts, on which overrides have no bearing. Its messages are dropped: they are
// for its own compile, and may be about another source. NULL if it has errors.
static const Shader *entry_select_linked(Call *call, const UmberModule *module, uint32_t index) {
    Context *context = call->context;
    UmberEmitOptions *options = arena_copy(context, &call->options, sizeof *options);
    options->assume_overrides = true;
    if (module != call->module) options->override_count = 0;
    LinkedStage linked = {context, module, index, options, NULL};
    uint32_t message_count = context->messages.count;
    UmberStatus status = context_run(context, entry_select_linked_stage, &linked);
    if (status != UMBER_OK && status != UMBER_INVALID) {
        for (uint32_t i = message_count; i < context->messages.count; i++)
            context->messages.items[i].span = NO_SPAN;
        context_stop(context, status);
    }
    context->messages.count = message_count;
    context->status = UMBER_OK;
    return linked.shader;
}

static bool entry_links_automatically(const UmberEmitOptions *options) {
    bool derives = options->runtime == UMBER_RUNTIME_DAWN || options->runtime == UMBER_RUNTIME_WGPU;
    return derives && !options->no_automatic_link && !options->layout_count;
}

Interface *call_check_pipeline(Call *call, Shader *shader) {
    const UmberEmitOptions *options = &call->options;
    const UmberModule *module = options->linked_module ? options->linked_module : call->module;
    UmberStage stage = shader->entry->stage;
    UmberStage other = stage == UMBER_VERTEX ? UMBER_FRAGMENT : UMBER_VERTEX;
    uint32_t index = 0;
    if (!options->linked_entry_point && !options->linked_module) {
        bool has_partner = stage != UMBER_COMPUTE && entry_links_automatically(options) &&
                           entry_count_fitting(module, NULL, other, &index) == 1;
        return interface_check(shader,
                               has_partner ? entry_select_linked(call, module, index) : NULL,
                               LINK_LAYOUT_ONLY);
    }

    if (stage == UMBER_COMPUTE)
        context_fail(call->context, shader->entry->span,
                     "a compute stage has no other stage to link");
    if (module->status != UMBER_OK)
        context_fail(call->context, NO_SPAN, "the linked module has errors");
    index = entry_find(call->context, module, options->linked_entry_point, other);
    const Shader *linked = entry_select_linked(call, module, index);
    if (!linked)
        context_fail(call->context, NO_SPAN,
                     "the linked entry point '%s' has errors: compile it to see them",
                     module->entry_points.items[index].name);
    return interface_check(shader, linked,
                           module->wgsl && call->module->wgsl ? LINK_WGSL : LINK_SPIRV);
}
