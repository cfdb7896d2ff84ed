// The paths through the call graph that cost most, and the notes that blame them.
#include "share/share.h"

enum {
    PATH_DEEPEST = 40,
    PATH_SMALLEST_SHARE = 200, // one part in this many of the whole
    PATH_MOST_BLAMED = 8,
};

typedef struct {
    const Shader *shader;
    const CallGraph *graph;
    double least_bytes;
    uint32_t *call_counts; // by function: scratch, zero between uses
    CallPaths paths;
} PathFinder;

static double cost_times(double a, double b) {
    return a > COST_CEILING / (b + 1) ? COST_CEILING : a * b;
}

// Keeps the list in falling order of bytes, and no longer than shares that matter can make it.
static void insert_path(Context *context, CallPaths *paths, CallPath path) {
    ARRAY_PUSH(context, *paths, path);
    uint32_t place = paths->count - 1;
    for (; place > 0 && paths->items[place - 1].bytes < path.bytes; place--)
        paths->items[place] = paths->items[place - 1];
    paths->items[place] = path;
    paths->count = min_u32(paths->count, PATH_SMALLEST_SHARE);
}

static CallPaths extensions_of(PathFinder *finder, CallPath path) {
    const Function *caller = finder->shader->functions.items[path.function];
    const CallSite *sites = call_graph_calls(finder->graph, path.function);
    uint32_t count = finder->graph->functions[path.function].call_count;
    CallPaths extensions = {0};
    for (uint32_t i = 0; i < count; i++)
        finder->call_counts[sites[i].callee]++;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t callee = sites[i].callee;
        CallPath next = {
            .function = callee,
            .depth = path.depth + 1,
            .calls = finder->call_counts[callee],
            .first_call = inst_origin(finder->shader, &caller->insts.items[sites[i].inst])->span,
            .copies = cost_times(path.copies, finder->call_counts[callee]),
        };
        finder->call_counts[callee] = 0;
        next.bytes = cost_times(next.copies, finder->graph->functions[callee].inlined_bytes);
        if (next.calls && next.bytes >= finder->least_bytes)
            insert_path(finder->shader->context, &extensions, next);
    }
    return extensions;
}

static void add_path(PathFinder *finder, CallPath path) {
    ARRAY_PUSH(finder->shader->context, finder->paths, path);
    // Sizes that have stopped growing no longer add up, so the count needs a bound of its own.
    uint32_t most = PATH_DEEPEST * PATH_SMALLEST_SHARE;
    if (path.depth == PATH_DEEPEST) return;
    CallPaths extensions = extensions_of(finder, path);
    for (uint32_t i = 0; i < extensions.count && finder->paths.count < most; i++)
        add_path(finder, extensions.items[i]);
}

CallPaths call_graph_paths(const Shader *shader, const CallGraph *graph) {
    PathFinder finder = {.shader = shader,
                         .graph = graph,
                         .call_counts = NEW(shader->context, uint32_t, shader->functions.count)};
    CallPaths roots = {0};
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        CallPath root = {.function = i,
                         .calls = 1,
                         .first_call = shader->functions.items[i]->span,
                         .copies = 1,
                         .bytes = graph->functions[i].inlined_bytes};
        if (graph->functions[i].is_entry) insert_path(shader->context, &roots, root);
    }
    if (roots.count == 0) return roots;
    finder.least_bytes = 1 + roots.items[0].bytes / PATH_SMALLEST_SHARE;
    add_path(&finder, roots.items[0]);
    return finder.paths;
}

// Such as "66 KB" or "3e20 bytes". Whole numbers are spelt alike in every locale.
static const char *spell_amount(Context *context, double amount, bool is_bytes) {
    static const char *const units[] = {" bytes", " KB", " MB", " GB", " TB"};
    uint32_t exponent = 0;
    for (; amount >= (is_bytes ? 10000 : 1e9); exponent += 3)
        amount /= 1000;
    if (is_bytes ? exponent / 3 < COUNT_OF(units) : exponent == 0)
        return text_format(context, "%u%s", (unsigned)amount, is_bytes ? units[exponent / 3] : "")
            .data;
    return text_format(context, "%ue%u%s", (unsigned)amount, exponent, is_bytes ? units[0] : "")
        .data;
}

// The costliest path, by the calls on it that multiply the code and by its first.
void cost_blame(const Shader *shader) {
    Context *context = shader->context;
    CallGraph graph = call_graph_of(shader);
    call_graph_weigh(shader, &graph);
    CallPaths paths = call_graph_paths(shader, &graph);
    uint32_t blamed = 0;
    for (uint32_t i = 1; i < paths.count && paths.items[i].depth == i; i++) {
        const CallPath *path = &paths.items[i];
        if (path->calls == 1 && i > 1) continue;
        const Function *callee = shader->functions.items[path->function];
        context_report(
            context, UMBER_NOTE, path->first_call.length ? path->first_call : callee->span,
            "'%.*s' calls '%.*s' %s; %s %s about %s",
            TEXT_ARGUMENTS(shader->functions.items[path[-1].function]->name),
            TEXT_ARGUMENTS(callee->name),
            path->calls == 1 ? "once" : text_format(context, "%u times", path->calls).data,
            spell_amount(context, path->copies, false),
            path->copies == 1 ? "inlined copy takes" : "inlined copies take",
            spell_amount(context, path->bytes, true));
        if (++blamed == PATH_MOST_BLAMED) break;
    }
    if (blamed && shader->options->share_calls == UMBER_SHARE_NEVER)
        context_report(context, UMBER_NOTE, NO_SPAN,
                       "call sharing is off; with 'auto', a heavy function has one copy");
}

void share_blame_calls(Shader *shader) {
    share_calls(shader, NULL);
    cost_blame(shader);
}
