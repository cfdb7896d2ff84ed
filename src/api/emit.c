// umber_emit, umber_compile and umber_check: the pipeline, from a module to code.
#include "api/call.h"
#include "api/options.h"

#include "dxil/root_signature.h"
#include "lower/layout.h"
#include "share/share.h"
#ifndef UMBER_NO_DXIL_WRITER
#include "dxil/write.h"
#endif
#ifndef UMBER_NO_GLSL_WRITER
#include "glsl/write.h"
#endif
#ifndef UMBER_NO_HLSL_WRITER
#include "hlsl/write.h"
#endif
#ifndef UMBER_NO_SPIRV_WRITER
#include "spirv/write.h"
#endif
#ifndef UMBER_NO_WGSL_WRITER
#include "wgsl/write.h"
#endif

typedef struct {
    const LowerTarget *lowering; // NULL for WGSL, which is written as it was read
    Buffer (*write)(Shader *shader);
} Backend;

static Backend emit_backend(const Call *call) {
    switch (call->options.target) {
#ifndef UMBER_NO_DXIL_WRITER
    case UMBER_DXIL: return (Backend){&dxil_target, dxil_write};
#endif
#ifndef UMBER_NO_HLSL_WRITER
    case UMBER_HLSL: return (Backend){&hlsl_target, hlsl_write};
#endif
#ifndef UMBER_NO_SPIRV_WRITER
    case UMBER_SPIRV: return (Backend){&spirv_target, spirv_write};
#endif
#ifndef UMBER_NO_GLSL_WRITER
    case UMBER_GLSL: return (Backend){&glsl_target, glsl_write};
#endif
#ifndef UMBER_NO_WGSL_WRITER
    case UMBER_WGSL: return (Backend){NULL, call->module->spirv ? wgsl_write_foreign : wgsl_write};
#endif
    default:
        option_fail(call->context, "this build of Umber does not write %.*s",
                    TEXT_ARGUMENTS(option_name_of(NAMES_OF_TARGETS, call->options.target)));
    }
}

static void emit_end_phase(Call *call, const Shader *shader, const char *phase) {
#ifdef UMBER_VALIDATE_IR
    shader_validate(shader, phase);
#endif
    (void)shader;
    stopwatch_lap(&call->output->stopwatch, phase);
}

static UmberBytes emit_keep(Call *call, Buffer buffer) {
    Text text = {buffer.data, (uint32_t)buffer.size};
    return (UmberBytes){text_to_string(&call->output->context, text), buffer.size};
}

static void emit_listing(Call *call, const Shader *shader) {
    Buffer listing = {.context = call->context};
    shader_print(&listing, shader);
    call->output->listing = emit_keep(call, listing).data;
}

static RootParameters emit_root_signature(Call *call, Interface *interface) {
    RootParameters parameters = interface_root_parameters(interface, &call->output->context);
#ifndef UMBER_NO_DXIL_WRITER
    Shader *shader = interface->shader;
    shader->root_signature = dxil_root_signature_part(call->context, parameters.items,
                                                      parameters.count, shader->entry->stage);
    call->output->root_signature =
        emit_keep(call, dxil_root_signature_alone(call->context, shader->root_signature));
#endif
    return parameters;
}

// WGSL keeps all its entry points, unless the options are about one.
static Shader *emit_select(Call *call) {
    const UmberEmitOptions *options = &call->options;
    bool is_about_one = options->entry_point || options->stage || options->rename_entry_point;
    bool keeps_all = options->target == UMBER_WGSL && call->module->wgsl && !is_about_one;
    return keeps_all ? call_select_all(call) : call_select(call);
}

static void emit_check_budget(Call *call, size_t size) {
    if (size <= call->options.budget) return;
    context_report(call->context, UMBER_ERROR, NO_SPAN,
                   "the code takes %llu bytes, over the budget of %llu", (unsigned long long)size,
                   (unsigned long long)call->options.budget);
    share_blame_calls(emit_select(call)); // afresh, since lowering has inlined the calls
    context_stop(call->context, UMBER_LIMIT);
}

#ifndef UMBER_NO_WGSL_READER
typedef struct {
    Context *context;
    Text text;
} WrittenWgsl;

static void emit_parse_written(void *argument) {
    const WrittenWgsl *written = argument;
    wgsl_parse(written->context, written->text, 0);
}
#endif

// SPIR-V can say much that WGSL cannot, and WGSL's own checker knows best what.
static void emit_check_translation(Context *context, Buffer code) {
#ifdef UMBER_NO_WGSL_READER
    (void)context;
    (void)code;
#else
    uint32_t earlier = context->messages.count;
    WrittenWgsl written = {context, {code.data, (uint32_t)code.size}};
    UmberStatus status = context_run(context, emit_parse_written, &written);
    const char *error = NULL;
    for (uint32_t i = earlier; i < context->messages.count && !error; i++)
        if (context->messages.items[i].severity == UMBER_ERROR)
            error = context->messages.items[i].text;
    context->messages.count = earlier;
    if (error)
        context_report(context, UMBER_ERROR, NO_SPAN, "WGSL cannot express this module: %s", error);
    if (status != UMBER_OK) context_stop(context, status);
#endif
}

static void emit_pipeline(Call *call) {
    const UmberEmitOptions *options = &call->options;
    Backend backend = emit_backend(call);

    Shader *shader = emit_select(call);
    Interface *interface = shader->entry ? call_check_pipeline(call, shader) : NULL;
    if (options->rename_entry_point) shader->entry->name = text_from(options->rename_entry_point);
    emit_end_phase(call, shader, "select");

    if (options->share_calls != UMBER_SHARE_NEVER) call_share(call, shader);
    emit_end_phase(call, shader, "share");

    RootParameters root_parameters = {0};
    if (backend.lowering) {
        LowerHooks hooks = interface_bind(interface);
        if (options->root_signature) root_parameters = emit_root_signature(call, interface);
        emit_end_phase(call, shader, "bind");
        lower_shader(shader, backend.lowering, &hooks);
        if (options->workarounds & UMBER_DECOMPOSE_WORKGROUP_ACCESS)
            lower_workgroup_to_words(shader);
        emit_end_phase(call, shader, "lower");
    } else if (call->module->spirv) {
        interface_separate_samplers(interface);
    }
    if (options->list_ir) emit_listing(call, shader);

    Buffer code = backend.write(shader);
    if (!backend.lowering && call->module->spirv) emit_check_translation(call->context, code);
    if (options->budget) emit_check_budget(call, code.size);
    call->output->code = emit_keep(call, code);
    stopwatch_lap(&call->output->stopwatch, "write");

    if (!backend.lowering) return;
    call->output->reflection = call_reflect(call, interface, root_parameters);
    stopwatch_lap(&call->output->stopwatch, "reflect");
}

static void emit_checks(Call *call) {
    Shader *shader = call_select(call);
    call_check_pipeline(call, shader);
    emit_end_phase(call, shader, "select");
}

UmberStatus umber_emit(const UmberModule *module, const UmberEmitOptions *options,
                       UmberOutput **output) {
    return call_run(module, options, output, emit_pipeline);
}

UmberStatus umber_check(const UmberModule *module, const UmberEmitOptions *options,
                        UmberOutput **output) {
    return call_run(module, options, output, emit_checks);
}

UmberStatus umber_compile(UmberBytes source, const UmberParseOptions *parse_options,
                          const UmberEmitOptions *emit_options, UmberOutput **output) {
    return call_parse_and_run(source, parse_options, emit_options, output, emit_pipeline);
}
