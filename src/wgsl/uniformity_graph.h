// What the parts of the uniformity analysis (WGSL 15.2) share.
//
// Each function becomes a graph. A vertex stands for "this value, or this point of control, is
// uniform", and its edges lead to what that depends on. A requirement fails if it reaches
// NON_UNIFORM. What it reaches among the function's inputs becomes a requirement on the callers.
#ifndef UMBER_WGSL_UNIFORMITY_GRAPH_H
#define UMBER_WGSL_UNIFORMITY_GRAPH_H

#include "ir/ir.h"
#include "wgsl/roots.h"

typedef uint32_t Vertex; // 0 is none

// A function's inputs are its first vertices: the control flow of the call, and then for each
// parameter its value and, if it is a pointer, what it points to.
enum { VERTEX_NON_UNIFORM = 1, VERTEX_CALL_SITE, VERTEX_FIRST_PARAMETER };

static inline Vertex vertex_of_parameter(uint32_t parameter) {
    return VERTEX_FIRST_PARAMETER + 2 * parameter;
}
static inline Vertex vertex_of_contents(uint32_t parameter) {
    return vertex_of_parameter(parameter) + 1;
}
static inline uint32_t vertex_parameter(Vertex input) {
    return (input - VERTEX_FIRST_PARAMETER) / 2;
}

typedef struct {
    Vertex edges[2]; // more make a chain of vertices
    // For messages. Beside an edge to NON_UNIFORM, the node that is the source; for an effect, the
    // call; else the condition that control flow depends on here, or 0.
    uint32_t node : 31;
    uint32_t is_effect : 1;
    Vertex reached_from; // in the search numbered `search`; 0 where that began
    uint32_t search;
} VertexInfo;

// A call, of a builtin or a function, needs one of its inputs to be uniform.
typedef struct {
    uint32_t call; // 0 if there is no requirement
    Vertex input;  // as the callee numbers it
    Vertex vertex; // what the caller passes
    WgslSeverity severity;
} UniformityNeed;

// What a function's result depends on, or what it leaves behind a pointer.
typedef struct {
    uint32_t source; // a node that makes it non-uniform, or 0
    Words inputs;
} UniformityEffect;

typedef struct {
    UniformityNeed *needs; // for each input, a call within that needs it
    UniformityEffect result;
    UniformityEffect *contents; // for each parameter
} UniformitySummary;

typedef struct {
    uint32_t local;
    Vertex old;
} VariableChange;

typedef struct UniformityStatement UniformityStatement;

typedef struct {
    Context *context;
    const WgslModule *module;
    uint32_t checked;             // the WGSL_USES_* whose requirements hold in this scope
    bool is_subgroup_scope;       // invocations need only agree within a subgroup
    UniformitySummary *summaries; // for each declaration
    WgslRoots roots;

    // The function at hand.
    ARRAY(VertexInfo) vertices;
    ARRAY(UniformityNeed) needs;
    Vertex result;
    Vertex *locals; // a value; of a var or function pointer parameter, its contents at this point

    // While its graph is built.
    const WgslDeclaration *function;
    Vertex *values; // for each node
    Vertex control;
    Vertex updated; // what the target of the current UPDATE held
    Words passed;   // by the current call, for each input of its callee
    ARRAY(UniformityStatement) statements;
    ARRAY(VariableChange) changes; // in order
    uint32_t *stamps, stamp;       // for each local, to take it once in a scan

    // While it is searched.
    Words queue;
    uint32_t search;
} Uniformity;

// Builds the graph of a function whose callees have their summaries.
void uniformity_build_graph(Uniformity *analysis, const WgslDeclaration *function);

// The severity of a builtin's requirements in this scope, or OFF if it has none.
WgslSeverity uniformity_severity(const Uniformity *analysis, const WgslNode *builtin);
// The operand of a builtin that must be uniform too, as an input, or 0.
Vertex uniformity_uniform_operand(Op op);

static inline bool uniformity_is_function_pointer(const WgslModule *module, Type type) {
    const TypeInfo *info = type_info(&module->pool, type);
    return info->kind == KIND_POINTER && info->space == SPACE_FUNCTION;
}

#endif
