// umber_parse, and what a module can be asked.
#include "api/call.h"
#include "api/options.h"

const char *umber_version(void) {
    return UMBER_VERSION;
}

UmberLimits umber_default_limits(void) {
    Context context;
    context_init(&context, NULL, NULL);
    return context.limits;
}

Stopwatch stopwatch_start(UmberClock clock) {
    return (Stopwatch){.clock = clock, .last = clock ? clock() : 0};
}

void stopwatch_lap(Stopwatch *stopwatch, const char *phase) {
    if (!stopwatch->clock || stopwatch->count == COUNT_OF(stopwatch->phases)) return;
    uint64_t now = stopwatch->clock();
    stopwatch->phases[stopwatch->count++] = (UmberPhase){phase, now - stopwatch->last};
    stopwatch->last = now;
}

static void module_read_wgsl(UmberModule *module) {
    Context *context = &module->context;
#ifdef UMBER_NO_WGSL_READER
    context_fail(context, NO_SPAN, "this build of Umber does not read WGSL");
#else
    const WgslModule *wgsl =
        wgsl_parse(context, module->source.bytes, module->options.denied_features);
    UmberEntryPoint *entries = NEW(context, UmberEntryPoint, wgsl->entry_points.count + 1);
    for (uint32_t i = 0; i < wgsl->entry_points.count; i++) {
        const WgslDeclaration *function = &wgsl->declarations.items[wgsl->entry_points.items[i]];
        entries[i].name = text_to_string(context, wgsl_text(wgsl, function->span));
        entries[i].stage = function->entry_point->stage;
    }
    module->wgsl = wgsl;
    module->source.bytes.data = wgsl->source;
    module->entry_points = (UmberEntryPoints){entries, wgsl->entry_points.count};
#endif
}

static void module_read_spirv(UmberModule *module) {
#ifdef UMBER_NO_SPIRV_READER
    (void)module;
#else
    Context *context = &module->context;
    Text *bytes = &module->source.bytes;
    module->spirv = spirv_parse(context, (UmberBytes){bytes->data, bytes->length});
    module->entry_points = spirv_entry_points(module->spirv);
    bytes->data = arena_copy(context, bytes->data, bytes->length);
#endif
}

static void module_read_source(void *argument) {
    UmberModule *module = argument;
    Context *context = &module->context;
    Source *source = &module->source;
    source->file = text_to_string(context, text_from(source->file));
    size_t limit =
        context->limits.source_size < INT32_MAX ? context->limits.source_size : INT32_MAX;
    if (source->bytes.length > limit)
        context_fail_limit(context, NO_SPAN, "the size of the source, in bytes,", limit);
    if (source->is_text) {
        module_read_wgsl(module);
    } else {
        module_read_spirv(module);
    }
}

void module_init(UmberModule *module, UmberBytes source, const UmberParseOptions *options) {
    *module = (UmberModule){0};
    option_copy_struct(&module->options, sizeof module->options, options);
    context_init(&module->context, &module->options.allocator, &module->options.limits);
    module->source.file = module->options.file_name ? module->options.file_name : "";
    module->source.bytes = (Text){source.size ? source.data : "", saturate_u32(source.size)};
#ifdef UMBER_NO_SPIRV_READER
    module->source.is_text = true;
#else
    module->source.is_text = !spirv_has_magic(source);
#endif
}

UmberStatus module_read(UmberModule *module) {
    module->stopwatch = stopwatch_start(module->options.clock);
    module->status = context_run(&module->context, module_read_source, module);
    stopwatch_lap(&module->stopwatch, "parse");
    return module->status;
}

static void module_locate_messages(void *argument) {
    UmberModule *module = argument;
    module->messages = message_locate_all(&module->context, &module->source, &module->context);
}

UmberStatus umber_parse(UmberBytes source, const UmberParseOptions *options, UmberModule **result) {
    UmberModule empty;
    module_init(&empty, source, options);
    UmberAllocator allocator = empty.context.allocator;
    UmberModule *module = *result = allocator.allocate(allocator.user, sizeof *module);
    if (!module) return UMBER_NO_MEMORY;
    *module = empty;
    module_read(module);
    if (module->context.messages.count) {
        message_lift_limits(&module->context);
        if (context_run(&module->context, module_locate_messages, module) != UMBER_OK)
            module->status = UMBER_NO_MEMORY;
    }
    if (module->status != UMBER_OK) { // the caller's bytes are all that it has
        module->source = (Source){.file = ""};
        module->entry_points = (UmberEntryPoints){0};
    }
    return module->status;
}

UmberMessages umber_module_messages(const UmberModule *module) {
    return module ? module->messages : (UmberMessages){0};
}

UmberEntryPoints umber_module_entry_points(const UmberModule *module) {
    return module ? module->entry_points : (UmberEntryPoints){0};
}

UmberTarget umber_module_language(const UmberModule *module) {
    return module && module->spirv ? UMBER_SPIRV : UMBER_WGSL;
}

UmberPhases umber_module_phases(const UmberModule *module) {
    return module ? (UmberPhases){module->stopwatch.phases, module->stopwatch.count}
                  : (UmberPhases){0};
}

void umber_module_free(UmberModule *module) {
    if (module) context_release_owner(&module->context, module, sizeof *module);
}
