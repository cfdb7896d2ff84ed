// Estimates of DXIL's size, from the call graph alone. They are doubles because inlining is
// exponential, and stop growing at COST_CEILING.
#ifndef UMBER_LOWER_COST_H
#define UMBER_LOWER_COST_H

#include "ir/ir.h"

#define COST_CEILING 1e300

typedef struct {
    Value inst;
    uint32_t callee;
} CallSite;

typedef struct {
    bool is_entry;
    uint32_t first_call, call_count; // its calls, in CallGraph.calls
    uint32_t site_count;             // calls of it
    double copies;                   // with every call inlined; 0 if no entry point reaches it
    double own_bytes, inlined_bytes; // of one copy, without and with what it calls
} FunctionCost;

typedef struct {
    FunctionCost *functions; // as Shader.functions
    ARRAY(CallSite) calls;
} CallGraph;

// Finds the calls that entry points lead to, and counts the copies.
CallGraph call_graph_of(const Shader *shader);
// Fills in the bytes, and gives those of the largest entry point.
double call_graph_weigh(const Shader *shader, CallGraph *graph);

static inline const CallSite *call_graph_calls(const CallGraph *graph, uint32_t function) {
    return graph->calls.items + graph->functions[function].first_call;
}
static inline double cost_add(double a, double b) {
    return a + b < COST_CEILING ? a + b : COST_CEILING;
}

double cost_of_function(const Shader *shader, const Function *function);
// What a container holds beside the code.
double cost_of_container(const Shader *shader);

// A path from a root of the call graph. Calls of one function from one caller count as one.
typedef struct {
    uint32_t function, depth;
    uint32_t calls;
    Span first_call;
    double copies, bytes;
} CallPath;

typedef ARRAY(CallPath) CallPaths;

// The paths that matter in a weighed graph, each before those that extend it, the costliest first.
CallPaths call_graph_paths(const Shader *shader, const CallGraph *graph);

// What share_blame_calls reports, for a shader as it stands.
void cost_blame(const Shader *shader);

#endif
