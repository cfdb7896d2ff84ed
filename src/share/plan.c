// The cost model: which functions to share.
//
// A shared call costs a few dozen instructions each time it runs. A heavy function hides that. A
// light one is shared only among the calls that run seldom, which its callers' numbers of copies
// stand for. The model tries falling thresholds of weight, and takes the highest that makes the
// shader small. Each shared function belongs to its dominator in the call graph.
#include "share/share.h"

// In estimated bytes of DXIL.
enum {
    ORDINARY_SIZE = 44000,   // `auto` leaves alone a shader that is no larger
    TOLERABLE_SIZE = 120000, // or this, where sharing would slow it down
    LEAST_GROWTH = 30000,    // and one that copies add less to
    SIZE_GOAL = 40000,       // it shares no more than it takes to get down to this
    LARGEST_MEASURED = 600000,
    SITE_BYTES = 40, // a call through a loop
    PASSED_SCALAR_BYTES = 5,
    SPLIT_BRANCH_BYTES = 50, // a region of the source that such a call cuts into turns
    SPLIT_LOOP_BYTES = 250,
    HEAVIEST_THRESHOLD = 2048,
    THRESHOLD_COUNT = 5, // each half of the one before
    SELDOM = 12,         // a call is, if a heavy function there would be under 1/SELDOM of the code
    OPEN_SAVING = 8,     // the threshold is this many times what an open function must save
};

typedef struct {
    uint32_t parent, depth; // the immediate dominator; the root is past the last function
    uint32_t leap;          // an ancestor, spaced so that any is O(log n) steps away
    bool has_parent;
} DominatorNode;

typedef struct {
    Shader *shader;
    CallGraph graph;
    ShareRole *roles;
    DominatorNode *dominators;
    double inlined_bytes, threshold; // a threshold of 0 shares all that it can
    bool inlines_no_open; // where the goal is out of reach, even small ones are not repeated
    uint32_t *seldom_sites;
    double *site_bytes;
    double *sizes;   // of one copy, with the calls that are not shared inlined
    double *hosted;  // the shared functions that it dominates, which a closed function holds
    uint32_t *reach; // the least depth of a dominator whose shared functions it calls
} SharePlanner;

static uint32_t common_dominator(const DominatorNode *nodes, uint32_t a, uint32_t b) {
    while (a != b) {
        if (nodes[a].depth < nodes[b].depth) {
            b = nodes[nodes[b].leap].depth < nodes[a].depth ? nodes[b].parent : nodes[b].leap;
        } else if (nodes[b].depth < nodes[a].depth) {
            a = nodes[nodes[a].leap].depth < nodes[b].depth ? nodes[a].parent : nodes[a].leap;
        } else {
            bool leaps = nodes[a].leap != nodes[b].leap;
            a = leaps ? nodes[a].leap : nodes[a].parent;
            b = leaps ? nodes[b].leap : nodes[b].parent;
        }
    }
    return a;
}

static DominatorNode *find_dominators(const Shader *shader, const CallGraph *graph) {
    uint32_t root = shader->functions.count;
    DominatorNode *nodes = NEW(shader->context, DominatorNode, root + 1);
    nodes[root].parent = nodes[root].leap = root;
    for (uint32_t i = root; i-- > 0;) {
        DominatorNode *node = &nodes[i];
        if (!node->has_parent) node->parent = root;
        const DominatorNode *parent = &nodes[node->parent], *above = &nodes[parent->leap];
        bool is_even = parent->depth - above->depth == above->depth - nodes[above->leap].depth;
        node->depth = parent->depth + 1;
        node->leap = is_even ? above->leap : node->parent;
        for (uint32_t call = 0; call < graph->functions[i].call_count; call++) {
            DominatorNode *callee = &nodes[call_graph_calls(graph, i)[call].callee];
            callee->parent = callee->has_parent ? common_dominator(nodes, callee->parent, i) : i;
            callee->has_parent = true;
        }
    }
    return nodes;
}

static double shared_site_bytes(const Pool *pool, const Function *function) {
    double scalars = type_info(pool, function->result)->scalar_count;
    for (Value parameter = 1; parameter <= function->parameter_count; parameter++) {
        const TypeInfo *info = type_info(pool, function->insts.items[parameter].type);
        if (info->kind != KIND_POINTER)
            scalars += info->scalar_count;
        else if (info->space == SPACE_FUNCTION) // there and back
            scalars += 2.0 * type_info(pool, info->element)->scalar_count;
    }
    return SITE_BYTES + PASSED_SCALAR_BYTES * scalars;
}

static bool runs_seldom(const SharePlanner *planner, uint32_t function) {
    double copies = planner->graph.functions[function].copies;
    return copies * planner->threshold <= planner->inlined_bytes / SELDOM;
}

static bool is_light(const SharePlanner *planner, uint32_t function) {
    return !planner->roles[function].is_open &&
           planner->sizes[function] < planner->threshold + planner->site_bytes[function];
}

static bool is_worth_sharing(const SharePlanner *planner, uint32_t function) {
    uint32_t sites = planner->graph.functions[function].site_count;
    double size = planner->sizes[function], site_bytes = planner->site_bytes[function];
    bool is_open = planner->roles[function].is_open;
    if (sites < 2 || planner->threshold == 0 || (is_open && planner->inlines_no_open))
        return sites >= 2;
    if (size < 2 * site_bytes) return false;
    // An open function already runs in a loop, and inlining it would add to that loop's turns.
    if (is_open) return (sites - 1) * (size - site_bytes) * OPEN_SAVING >= planner->threshold;
    if (!is_light(planner, function)) return true;
    double saving = (planner->seldom_sites[function] - 1.0) * (size - site_bytes);
    return size >= planner->threshold / 4 && saving >= 2 * planner->threshold;
}

static void count_seldom_sites(SharePlanner *planner) {
    const CallGraph *graph = &planner->graph;
    uint32_t count = planner->shader->functions.count;
    memset(planner->seldom_sites, 0, count * sizeof *planner->seldom_sites);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t call = 0; call < graph->functions[i].call_count; call++)
            planner->seldom_sites[call_graph_calls(graph, i)[call].callee] +=
                runs_seldom(planner, i);
    }
}

static bool goes_through_loop(const SharePlanner *planner, const Inst *inst) {
    if (inst->op != OP_CALL || inst->flags & INST_NOT_SHARED) return false;
    return planner->roles[inst->a].is_shared || planner->roles[inst->a].is_open;
}

static double split_region_bytes(const SharePlanner *planner, const Function *function) {
    double bytes = 0;
    for (Value value = 1, last_site = 0; value < function->insts.count; value++) {
        const Inst *inst = &function->insts.items[value];
        if (goes_through_loop(planner, inst)) last_site = value;
        if (inst->op != OP_END || last_site < inst->a) continue;
        bytes +=
            function->insts.items[inst->a].op == OP_LOOP ? SPLIT_LOOP_BYTES : SPLIT_BRANCH_BYTES;
    }
    return bytes;
}

static void share_plan_function(SharePlanner *planner, uint32_t function) {
    const FunctionCost *cost = &planner->graph.functions[function];
    double size = cost->own_bytes;
    uint32_t reach = UINT32_MAX;
    for (uint32_t call = 0; call < cost->call_count; call++) {
        CallSite site = call_graph_calls(&planner->graph, function)[call];
        Inst *inst = &planner->shader->functions.items[function]->insts.items[site.inst];
        const ShareRole *callee = &planner->roles[site.callee];
        inst->flags &= (uint16_t)~INST_DIRECT;
        if (is_light(planner, site.callee) && !runs_seldom(planner, function))
            inst->flags |= INST_DIRECT;
        bool is_shared = callee->is_shared && !(inst->flags & INST_NOT_SHARED);
        size = cost_add(size, (is_shared ? planner->site_bytes : planner->sizes)[site.callee]);
        if (is_shared) reach = min_u32(reach, planner->dominators[site.callee].depth - 1);
        if (callee->is_open) reach = min_u32(reach, planner->reach[site.callee]);
    }
    ShareRole *role = &planner->roles[function];
    planner->reach[function] = reach;
    role->is_unused = cost->copies == 0;
    role->is_open =
        reach < planner->dominators[function].depth && !role->is_sealed && !cost->is_entry;
    if (role->is_open)
        size =
            cost_add(size, split_region_bytes(planner, planner->shader->functions.items[function]));
    double hosted = planner->hosted[function];
    planner->sizes[function] = role->is_open ? size : cost_add(size, hosted);
    role->is_shared = is_worth_sharing(planner, function);
    double *above = &planner->hosted[planner->dominators[function].parent];
    if (role->is_open) *above = cost_add(*above, hosted);
    if (role->is_shared || cost->is_entry) *above = cost_add(*above, planner->sizes[function]);
}

// Sets the roles, and gives the size that they lead to.
static double plan_with_threshold(SharePlanner *planner, double threshold) {
    planner->threshold = threshold;
    count_seldom_sites(planner);
    uint32_t count = planner->shader->functions.count;
    memset(planner->hosted, 0, (count + 1) * sizeof *planner->hosted);
    for (uint32_t i = 0; i < count; i++)
        share_plan_function(planner, i);
    return planner->hosted[count];
}

// Cheap for an ordinary shader, where few functions have more than one copy.
static bool has_many_copies(const Shader *shader, const CallGraph *graph, double least_bytes) {
    double added = 0;
    for (uint32_t i = 0; i < shader->functions.count && added < least_bytes; i++) {
        if (graph->functions[i].copies <= 1) continue;
        double bytes = cost_of_function(shader, shader->functions.items[i]);
        added += (graph->functions[i].copies - 1) * (bytes + 1);
    }
    return added >= least_bytes;
}

bool share_is_promising(const Shader *shader) {
    CallGraph graph = call_graph_of(shader);
    bool always = shader->options->share_calls == UMBER_SHARE_ALWAYS;
    return has_many_copies(shader, &graph, always ? 1 : LEAST_GROWTH);
}

static bool saves_enough(double inlined, double shared) {
    return shared * (inlined > TOLERABLE_SIZE ? 1.25 : 2) <= inlined;
}

// Where most of the estimate proves false, most calls fold or merge once they are inlined, and a
// loop would run them all.
static bool sharing_pays(const SharePlanner *planner, double shared_bytes,
                         const InlinedGauge *gauge) {
    double estimate = planner->inlined_bytes;
    if (!saves_enough(estimate, shared_bytes)) return false;
    if (!gauge || estimate > LARGEST_MEASURED) return true;
    uint32_t entry = 0;
    while (!planner->graph.functions[entry].is_entry ||
           planner->graph.functions[entry].inlined_bytes < estimate)
        entry++;
    double measured = (double)gauge->measure(gauge->user, planner->shader->functions.items[entry]);
    if (measured == 0) return true;
    return measured > (3 * measured < estimate ? TOLERABLE_SIZE : ORDINARY_SIZE) &&
           saves_enough(measured, shared_bytes);
}

ShareRole *share_plan(Shader *shader, const InlinedGauge *gauge) {
    Context *context = shader->context;
    uint32_t count = shader->functions.count;
    SharePlanner planner = {.shader = shader,
                            .graph = call_graph_of(shader),
                            .roles = NEW(context, ShareRole, count),
                            .site_bytes = NEW(context, double, count),
                            .seldom_sites = NEW(context, uint32_t, count),
                            .hosted = NEW(context, double, count + 1),
                            .sizes = NEW(context, double, count),
                            .reach = NEW(context, uint32_t, count)};
    double inlined = planner.inlined_bytes = call_graph_weigh(shader, &planner.graph);
    planner.dominators = find_dominators(shader, &planner.graph);
    for (uint32_t i = 0; i < count; i++)
        planner.site_bytes[i] = shared_site_bytes(&shader->pool, shader->functions.items[i]);
    share_pin(shader, &planner.graph, planner.roles);
    if (shader->options->share_calls == UMBER_SHARE_ALWAYS) {
        plan_with_threshold(&planner, 0);
        return planner.roles;
    }

    double totals[THRESHOLD_COUNT], least = inlined;
    for (uint32_t i = 0; i < THRESHOLD_COUNT; i++) {
        totals[i] = plan_with_threshold(&planner, HEAVIEST_THRESHOLD >> i);
        if (totals[i] < least) least = totals[i];
    }
    if (!sharing_pays(&planner, least, gauge)) return NULL;
    uint32_t choice = 0;
    while (totals[choice] > SIZE_GOAL && 4 * totals[choice] > 5 * least)
        choice++;
    planner.inlines_no_open = least > SIZE_GOAL;
    plan_with_threshold(&planner, HEAVIEST_THRESHOLD >> choice);
    return planner.roles;
}
