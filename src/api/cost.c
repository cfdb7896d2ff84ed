// What code costs: the trial compile that call sharing measures by, umber_cost, and its JSON.
#include "api/call.h"

#include "api/sink.h"
#include "share/share.h"
#ifndef UMBER_NO_DXIL_WRITER
#include "dxil/write.h"
#endif

// A shader that has more of either when inlined is large enough to share. Branches never merge, and
// take most of a trial's memory.
enum { LONGEST_TRIAL = 100000, MOST_TRIAL_BRANCHES = 4000 };

typedef struct {
    Call call;
    size_t size;
} CostTrial;

static void cost_run_trial(void *argument) {
    CostTrial *trial = argument;
    call_resolve_options(&trial->call);
#ifndef UMBER_NO_DXIL_WRITER
    Shader *shader = call_select(&trial->call);
    LowerHooks hooks = interface_bind(call_check_pipeline(&trial->call, shader));
    lower_shader(shader, &dxil_target, &hooks);
    uint32_t branches = 0;
    for (Value value = 1; value < shader->entry->insts.count; value++)
        branches += shader->entry->insts.items[value].op == OP_IF;
    if (branches <= MOST_TRIAL_BRANCHES) trial->size = dxil_write(shader).size;
#endif
}

// With default options, whatever the target: its code may well end as DXIL.
static size_t cost_measure_inlined(void *user, const Function *entry) {
    Call *call = user;
    Context *context = call->context;
    bool is_renamed = call->options.rename_entry_point;
    CostTrial trial = {.call = *call};
    trial.call.options = (UmberEmitOptions){
        .entry_point =
            is_renamed ? call->options.entry_point : text_to_string(context, entry->name),
        .stage = entry->stage,
        .overrides = call->options.overrides,
        .override_count = call->options.override_count,
        .assume_overrides = true,
        .share_calls = UMBER_SHARE_NEVER,
    };
    // Its memory is freed before the real compile needs any.
    UmberLimits limits = context->limits;
    if (limits.instructions > LONGEST_TRIAL) limits.instructions = LONGEST_TRIAL;
    limits.memory -= context->reserved - 1; // never 0, which would select the default
    Context scratch;
    context_init(&scratch, &context->allocator, &limits);
    trial.call.context = &scratch;
    UmberStatus status = context_run(&scratch, cost_run_trial, &trial);
    context_release(&scratch);
    if (status == UMBER_NO_MEMORY) context_stop(context, status);
    bool hit_memory_limit = scratch.limits.memory != limits.memory; // which lifts it
    if (hit_memory_limit) context_fail_memory_limit(context);
    return trial.size;
}

void call_share(Call *call, Shader *shader) {
    share_calls(shader, &(InlinedGauge){call, cost_measure_inlined});
}

static const char *cost_keep_name(Call *call, Text name) {
    const char *raw = text_to_string(call->context, name);
    Sink sink = {0};
    sink_add_printable(&sink, raw, false);
    sink = (Sink){.buffer = arena_allocate(&call->output->context, sink.size + 1),
                  .capacity = sink.size + 1};
    sink_add_printable(&sink, raw, false);
    sink_finish(&sink);
    return sink.buffer;
}

// The lines of the functions and then of the paths, found as those of messages are.
static const UmberMessage *cost_locate(Call *call, const Shader *shader, CallPaths paths) {
    Context places = {0};
    for (uint32_t i = 0; i < shader->functions.count; i++)
        ARRAY_PUSH(call->context, places.messages,
                   (Message){UMBER_NOTE, shader->functions.items[i]->span, ""});
    for (uint32_t i = 0; i < paths.count; i++)
        ARRAY_PUSH(call->context, places.messages,
                   (Message){UMBER_NOTE, paths.items[i].first_call, ""});
    return message_locate_all(call->context, &call->module->source, &places).items;
}

static void cost_describe(Call *call, Shader *shader, UmberCost *cost) {
    Context *kept = &call->output->context;
    uint32_t count = shader->functions.count;
    CallGraph graph = call_graph_of(shader);
    cost->inlined_bytes = cost_add(call_graph_weigh(shader, &graph), cost_of_container(shader));
    CallPaths paths = call_graph_paths(shader, &graph);
    const UmberMessage *places = cost_locate(call, shader, paths);
    InlinedGauge gauge = {call, cost_measure_inlined};
    const ShareRole *roles = share_is_promising(shader) ? share_plan(shader, &gauge) : NULL;

    UmberFunctionCost *functions = NEW(kept, UmberFunctionCost, count);
    for (uint32_t i = 0; i < count; i++)
        functions[count - 1 - i] = (UmberFunctionCost){
            .name = cost_keep_name(call, shader->functions.items[i]->name),
            .line = places[i].line,
            .copies = graph.functions[i].copies,
            .own_bytes = graph.functions[i].own_bytes,
            .inlined_bytes = graph.functions[i].inlined_bytes,
            .shared = roles && roles[i].is_shared,
        };
    UmberPathCost *rows = NEW(kept, UmberPathCost, paths.count);
    for (uint32_t i = 0; i < paths.count; i++) {
        const CallPath *path = &paths.items[i];
        rows[i] = (UmberPathCost){.function = &functions[count - 1 - path->function],
                                  .depth = path->depth,
                                  .calls = path->calls,
                                  .line = places[count + i].line,
                                  .copies = path->copies,
                                  .bytes = path->bytes};
    }
    cost->functions = functions;
    cost->function_count = count;
    cost->paths = rows;
    cost->path_count = paths.count;
}

static void cost_work(Call *call) {
    if (call->options.share_calls == UMBER_SHARE_NEVER)
        call->options.share_calls = UMBER_SHARE_AUTO;
    UmberCost *cost = NEW(&call->output->context, UmberCost, 1);
    Shader *shader = call_select(call);
    cost_describe(call, shader, cost);
    call_share(call, shader);
    CallGraph graph = call_graph_of(shader);
    cost->shared_bytes = cost_add(call_graph_weigh(shader, &graph), cost_of_container(shader));
    call->output->cost = cost;
}

UmberStatus umber_cost(const UmberModule *module, const UmberEmitOptions *options,
                       UmberOutput **output) {
    return call_run(module, options, output, cost_work);
}

const UmberCost *umber_output_cost(const UmberOutput *output) {
    return output ? output->cost : NULL;
}

// A whole number of any size.
static void json_amount(Sink *sink, const char *key, double amount) {
    uint32_t exponent = 0;
    for (; amount >= 1e15; exponent++)
        amount /= 10;
    json_number(sink, key, (uint64_t)amount);
    if (exponent == 0) return;
    sink_add(sink, "e");
    sink_add_number(sink, exponent);
}

size_t umber_format_cost(const UmberCost *cost, char *buffer, size_t capacity) {
    Sink sink = {.buffer = buffer, .capacity = capacity};
    if (!cost) {
        json_string(&sink, NULL, NULL);
        return sink_finish(&sink);
    }
    json_open(&sink, NULL, "{");
    json_amount(&sink, "inlined_bytes", cost->inlined_bytes);
    json_amount(&sink, "shared_bytes", cost->shared_bytes);
    json_open(&sink, "functions", "[");
    for (size_t i = 0; i < cost->function_count; i++) {
        const UmberFunctionCost *function = &cost->functions[i];
        json_open_line(&sink, NULL, "{");
        json_string(&sink, "name", function->name);
        json_number(&sink, "line", function->line);
        json_amount(&sink, "copies", function->copies);
        json_amount(&sink, "own_bytes", function->own_bytes);
        json_amount(&sink, "inlined_bytes", function->inlined_bytes);
        json_bool(&sink, "shared", function->shared);
        json_close(&sink, "}");
    }
    json_close(&sink, "]");
    json_open(&sink, "paths", "[");
    for (size_t i = 0; i < cost->path_count; i++) {
        const UmberPathCost *path = &cost->paths[i];
        json_open_line(&sink, NULL, "{");
        json_string(&sink, "function", path->function->name);
        json_number(&sink, "depth", path->depth);
        json_number(&sink, "calls", path->calls);
        json_number(&sink, "line", path->line);
        json_amount(&sink, "copies", path->copies);
        json_amount(&sink, "bytes", path->bytes);
        json_close(&sink, "}");
    }
    json_close(&sink, "]");
    json_close(&sink, "}");
    return sink_finish(&sink);
}
