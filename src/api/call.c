// The frame around a call's work, and what an output can be asked.
#include "api/call.h"

#include "api/options.h"

enum { OUTPUT_SMALLEST_CHUNK = 4 << 10 };

typedef struct {
    Call call;
    void (*work)(Call *call);
    UmberStatus status;
} CallFrame;

static void call_work(void *argument) {
    CallFrame *frame = argument;
    const UmberModule *module = frame->call.module;
    if (!module) context_stop(frame->call.context, UMBER_NO_MEMORY);
    if (module->status != UMBER_OK) {
        context_report(frame->call.context, UMBER_ERROR, NO_SPAN, "the module has errors");
        context_stop(frame->call.context, module->status);
    }
    call_resolve_options(&frame->call);
    frame->work(&frame->call);
}

// Runs in the output's context, around the run of the call's own.
static void call_fill_output(void *argument) {
    CallFrame *frame = argument;
    Call *call = &frame->call;
    UmberOutput *output = call->output;
    if (frame->status == UMBER_OK) frame->status = context_run(call->context, call_work, frame);
    if (call->module)
        output->messages =
            message_locate_all(&output->context, &call->module->source, call->context);
}

static UmberStatus call_finish(CallFrame *frame, Stopwatch stopwatch, UmberOutput **result) {
    UmberAllocator allocator = frame->call.context->allocator;
    UmberOutput *output = allocator.allocate(allocator.user, sizeof *output);
    frame->call.output = *result = output;
    if (!output) return UMBER_NO_MEMORY;
    *output = (UmberOutput){.listing = "", .stopwatch = stopwatch};
    context_init(&output->context, &allocator, NULL);
    output->context.smallest_chunk = OUTPUT_SMALLEST_CHUNK;
    message_lift_limits(&output->context); // it holds copies of what was made within them
    if (context_run(&output->context, call_fill_output, frame) != UMBER_OK)
        frame->status = UMBER_NO_MEMORY;
    if (frame->status != UMBER_OK) {
        output->code = output->root_signature = (UmberBytes){0};
        output->reflection = NULL;
        output->cost = NULL;
    }
    return frame->status;
}

static void call_inherit_limit(size_t *limit, size_t inherited) {
    if (*limit == 0) *limit = inherited;
}

// Copies the caller's options, and takes from the parse options what they leave open.
static void call_take_options(Call *call, const UmberEmitOptions *given,
                              const UmberParseOptions *parse) {
    UmberEmitOptions *options = &call->options;
    option_copy_struct(options, sizeof *options, given);
    if (!options->allocator.allocate) options->allocator = parse->allocator;
    if (!options->clock) options->clock = parse->clock;
    for (size_t offset = 0; offset < sizeof options->limits; offset += sizeof(size_t))
        call_inherit_limit((size_t *)((char *)&options->limits + offset),
                           *(const size_t *)((const char *)&parse->limits + offset));
}

UmberStatus call_run(const UmberModule *module, const UmberEmitOptions *options,
                     UmberOutput **output, void (*work)(Call *call)) {
    Context context;
    CallFrame frame = {.call = {.context = &context, .module = module}, .work = work};
    call_take_options(&frame.call, options, module ? &module->options : &(UmberParseOptions){0});
    context_init(&context, &frame.call.options.allocator, &frame.call.options.limits);
    UmberStatus status = call_finish(&frame, stopwatch_start(frame.call.options.clock), output);
    context_release(&context);
    return status;
}

UmberStatus call_parse_and_run(UmberBytes source, const UmberParseOptions *parse_options,
                               const UmberEmitOptions *options, UmberOutput **output,
                               void (*work)(Call *call)) {
    UmberModule module;
    module_init(&module, source, parse_options);
    CallFrame frame = {.call = {.context = &module.context, .module = &module}, .work = work};
    call_take_options(&frame.call, options, &module.options);
    Context emitting; // for its defaults alone
    context_init(&emitting, &frame.call.options.allocator, &frame.call.options.limits);
    module.context.allocator = emitting.allocator;
    module.options.clock = frame.call.options.clock;

    frame.status = module_read(&module);
    module.context.limits = emitting.limits;
    UmberStatus status = call_finish(&frame, module.stopwatch, output);
    context_release(&module.context);
    return status;
}

UmberBytes umber_output_code(const UmberOutput *output) {
    return output && output->code.data ? output->code : (UmberBytes){"", 0};
}

UmberBytes umber_output_root_signature(const UmberOutput *output) {
    return output && output->root_signature.data ? output->root_signature : (UmberBytes){"", 0};
}

UmberMessages umber_output_messages(const UmberOutput *output) {
    return output ? output->messages : (UmberMessages){0};
}

UmberPhases umber_output_phases(const UmberOutput *output) {
    return output ? (UmberPhases){output->stopwatch.phases, output->stopwatch.count}
                  : (UmberPhases){0};
}

const char *umber_output_listing(const UmberOutput *output) {
    return output ? output->listing : "";
}

const UmberReflection *umber_output_reflection(const UmberOutput *output) {
    return output ? output->reflection : NULL;
}

void umber_output_free(UmberOutput *output) {
    if (output) context_release_owner(&output->context, output, sizeof *output);
}
