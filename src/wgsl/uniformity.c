// Searches each function's uniformity graph, sums the function up for its callers, and explains a
// failure by the path that the search took.
#include "wgsl/uniformity.h"

#include "wgsl/uniformity_graph.h"
#include "wgsl/uses.h"

// ---- Searching ---------------------------------------------------------------------------------

static void uniformity_begin_search(Uniformity *analysis) {
    analysis->search++;
    analysis->queue.count = 0;
    ARRAY_RESERVE(analysis->context, analysis->queue, analysis->vertices.count);
}

static bool uniformity_is_reached(const Uniformity *analysis, Vertex vertex) {
    return analysis->vertices.items[vertex].search == analysis->search;
}

static void uniformity_reach(Uniformity *analysis, Vertex vertex, Vertex from) {
    if (!vertex || uniformity_is_reached(analysis, vertex)) return;
    analysis->vertices.items[vertex].search = analysis->search;
    analysis->vertices.items[vertex].reached_from = from;
    analysis->queue.items[analysis->queue.count++] = vertex;
}

// Breadth first, so that an explanation is as short as can be. It adds what it reaches to the
// queue, and passes over what this search has reached before.
static void uniformity_search_from(Uniformity *analysis, Vertex start) {
    uint32_t next = analysis->queue.count;
    uniformity_reach(analysis, start, 0);
    for (; next < analysis->queue.count; next++) {
        Vertex vertex = analysis->queue.items[next];
        uniformity_reach(analysis, analysis->vertices.items[vertex].edges[0], vertex);
        uniformity_reach(analysis, analysis->vertices.items[vertex].edges[1], vertex);
    }
}

static Vertex uniformity_reached_source(const Uniformity *analysis) {
    return analysis->vertices.items[VERTEX_NON_UNIFORM].reached_from;
}

// ---- Messages ----------------------------------------------------------------------------------

enum { UNIFORMITY_MOST_NOTES = 8 }; // of each kind

static Text uniformity_callee_name(const WgslModule *module, const WgslNode *call) {
    if (call->kind == WGSL_BUILTIN) return text_from(op_name(call->op));
    return wgsl_text(module, module->declarations.items[call->callee].span);
}

static Span uniformity_input_span(const WgslModule *module, const UniformityNeed *need) {
    const WgslNode *call = &module->nodes[need->call];
    if (need->input == VERTEX_CALL_SITE) return call->span;
    return module->nodes[wgsl_operands(module, call)[vertex_parameter(need->input)]].span;
}

static const char *uniformity_demand(Vertex input) {
    if (input == VERTEX_CALL_SITE) return "must only be called from uniform control flow";
    return input == vertex_of_parameter(vertex_parameter(input))
               ? "requires this argument to be uniform"
               : "requires what this argument points to to be uniform";
}

// The builtin that has the requirement, and then the calls that pass it on, from the inside out.
static void uniformity_report_calls(const Uniformity *analysis, const UniformityNeed *failed) {
    static const UmberSeverity severities[] = {
        [WGSL_ERROR] = UMBER_ERROR, [WGSL_WARNING] = UMBER_WARNING, [WGSL_INFO] = UMBER_INFO};
    const WgslModule *module = analysis->module;
    ARRAY(const UniformityNeed *) chain = {0};
    for (const UniformityNeed *need = failed;;) {
        ARRAY_PUSH(analysis->context, chain, need);
        const WgslNode *call = &module->nodes[need->call];
        if (call->kind == WGSL_BUILTIN) break;
        need = &analysis->summaries[call->callee].needs[need->input];
    }
    for (uint32_t shown = 0; chain.count > 0; shown++) {
        const UniformityNeed *need = ARRAY_POP(chain);
        if (shown >= UNIFORMITY_MOST_NOTES && chain.count > 0) continue;
        context_report(analysis->context, shown ? UMBER_NOTE : severities[failed->severity],
                       uniformity_input_span(module, need), "%s'%.*s' %s", shown ? "so " : "",
                       TEXT_ARGUMENTS(uniformity_callee_name(module, &module->nodes[need->call])),
                       uniformity_demand(need->input));
    }
}

static void uniformity_report_source(const Uniformity *analysis, uint32_t index) {
    Context *context = analysis->context;
    const WgslModule *module = analysis->module;
    const WgslNode *node = &module->nodes[index];
    if (node->flags & WGSL_IS_REFERENCE) {
        Text name = wgsl_root_name(module, wgsl_root(&analysis->roots, index));
        context_report(context, UMBER_NOTE, node->span,
                       "'%.*s' is %s memory that can be written, so its value may be non-uniform",
                       TEXT_ARGUMENTS(name), address_space_name(node->space));
    } else if (node->kind == WGSL_BUILTIN) {
        context_report(context, UMBER_NOTE, node->span, "the result of '%s' may be non-uniform",
                       op_name(node->op));
    } else {
        context_report(context, UMBER_NOTE, node->span,
                       "the input '%.*s' may differ between invocations",
                       TEXT_ARGUMENTS(wgsl_text(module, module->locals.items[node->a].span)));
    }
}

static void uniformity_report(Uniformity *analysis, const UniformityNeed *failed) {
    const WgslModule *module = analysis->module;
    const VertexInfo *vertices = analysis->vertices.items;
    uniformity_report_calls(analysis, failed);

    Vertex source = uniformity_reached_source(analysis);
    Words path = {0};
    for (Vertex step = vertices[source].reached_from; step; step = vertices[step].reached_from)
        if (vertices[step].node) ARRAY_PUSH(analysis->context, path, step);
    for (uint32_t shown = 0; path.count > 0; shown++) {
        const VertexInfo *step = &vertices[ARRAY_POP(path)];
        const WgslNode *node = &module->nodes[step->node];
        if (shown >= UNIFORMITY_MOST_NOTES && path.count > 0) continue;
        if (step->is_effect)
            context_report(analysis->context, UMBER_NOTE, node->span,
                           "'%.*s' may give a non-uniform value",
                           TEXT_ARGUMENTS(uniformity_callee_name(module, node)));
        else
            context_report(analysis->context, UMBER_NOTE, node->span,
                           "control flow depends on this value, which may be non-uniform");
    }
    uniformity_report_source(analysis, vertices[source].node);
    if (failed->severity == WGSL_ERROR) context_stop(analysis->context, UMBER_INVALID);
}

// ---- Functions ---------------------------------------------------------------------------------

// An input gets the most severe requirement that reaches it. One failure is enough for a function.
static void uniformity_check_needs(Uniformity *analysis, UniformitySummary *summary,
                                   Vertex input_end) {
    uniformity_begin_search(analysis);
    for (WgslSeverity severity = WGSL_ERROR; severity < WGSL_OFF; severity++) {
        for (uint32_t i = 0; i < analysis->needs.count; i++) {
            const UniformityNeed *need = &analysis->needs.items[i];
            if (need->severity != severity) continue;
            uint32_t first_new = analysis->queue.count;
            uniformity_search_from(analysis, need->vertex);
            if (uniformity_is_reached(analysis, VERTEX_NON_UNIFORM)) {
                uniformity_report(analysis, need);
                return;
            }
            for (uint32_t j = first_new; j < analysis->queue.count; j++)
                if (analysis->queue.items[j] < input_end)
                    summary->needs[analysis->queue.items[j]] = *need;
        }
    }
}

static UniformityEffect uniformity_effect(Uniformity *analysis, Vertex vertex, Vertex input_end) {
    UniformityEffect effect = {0};
    uniformity_begin_search(analysis);
    uniformity_search_from(analysis, vertex);
    if (uniformity_is_reached(analysis, VERTEX_NON_UNIFORM)) {
        effect.source = analysis->vertices.items[uniformity_reached_source(analysis)].node;
        return effect;
    }
    for (Vertex value = VERTEX_FIRST_PARAMETER; value < input_end; value += 2) {
        // What a caller passes for the contents depends on the pointer too.
        Vertex input = uniformity_is_reached(analysis, value + 1) ? value + 1 : value;
        if (uniformity_is_reached(analysis, input))
            ARRAY_PUSH(analysis->context, effect.inputs, input);
    }
    return effect;
}

static void uniformity_check_function(Uniformity *analysis, uint32_t index) {
    const WgslDeclaration *function = &analysis->module->declarations.items[index];
    Vertex input_end = vertex_of_parameter(function->parameter_count);
    UniformitySummary *summary = &analysis->summaries[index];
    summary->needs = NEW(analysis->context, UniformityNeed, input_end);
    summary->contents = NEW(analysis->context, UniformityEffect, function->parameter_count + 1);

    uniformity_build_graph(analysis, function);
    uniformity_check_needs(analysis, summary, input_end);
    if (function->entry_point) return;
    summary->result = uniformity_effect(analysis, analysis->result, input_end);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        Vertex contents = analysis->locals[function->first_local + i];
        if (contents) summary->contents[i] = uniformity_effect(analysis, contents, input_end);
    }
}

// ---- The module --------------------------------------------------------------------------------

// False if the function only needs its own call site to be uniform: each call with a requirement
// lies outside all branches and loops, before any early return, and needs no uniform operand.
static bool uniformity_may_fail(const Uniformity *analysis, const WgslDeclaration *function) {
    const WgslModule *module = analysis->module;
    uint32_t depth = 0;
    bool has_returned = false;
    for (uint32_t i = function->body_node; i < function->end_node; i++) {
        const WgslNode *node = &module->nodes[i];
        switch (node->kind) {
        case WGSL_SHORT_CIRCUIT:
        case WGSL_IF:
        case WGSL_SWITCH:
        case WGSL_LOOP: depth++; break;
        case WGSL_LOGICAL:
        case WGSL_END_IF:
        case WGSL_END_SWITCH:
        case WGSL_END_LOOP: depth--; break;
        case WGSL_RETURN: has_returned = true; break;
        case WGSL_BUILTIN:
            if (uniformity_severity(analysis, node) == WGSL_OFF) break;
            if (depth > 0 || has_returned || uniformity_uniform_operand(node->op)) return true;
            break;
        case WGSL_CALL:
            if (!(module->declarations.items[node->callee].uses & analysis->checked)) break;
            if (depth > 0 || has_returned) return true;
            break;
        default: break;
        }
    }
    return false;
}

static bool uniformity_has_requirements(const Uniformity *analysis,
                                        const WgslDeclaration *declaration) {
    return declaration->kind == WGSL_DECLARE_FUNCTION && declaration->uses & analysis->checked;
}

// The functions with requirements and all that they call, or NULL if none can fail.
static bool *uniformity_find_relevant(const Uniformity *analysis) {
    const WgslModule *module = analysis->module;
    const WgslDeclaration *declarations = module->declarations.items;
    bool may_fail = false;
    for (uint32_t i = 1; i < module->declarations.count && !may_fail; i++)
        may_fail = uniformity_has_requirements(analysis, &declarations[i]) &&
                   uniformity_may_fail(analysis, &declarations[i]);
    if (!may_fail) return NULL;

    bool *relevant = NEW(analysis->context, bool, module->declarations.count);
    for (uint32_t i = 1; i < module->declarations.count; i++)
        relevant[i] = uniformity_has_requirements(analysis, &declarations[i]);
    wgsl_mark_uses(module, relevant);
    return relevant;
}

static void uniformity_check_scope(Context *context, const WgslModule *module, uint32_t checked,
                                   bool is_subgroup_scope) {
    if (!(module->uses & checked)) return;
    Uniformity analysis = {.context = context,
                           .module = module,
                           .checked = checked,
                           .is_subgroup_scope = is_subgroup_scope};
    const bool *relevant = uniformity_find_relevant(&analysis);
    if (!relevant) return;

    analysis.summaries = NEW(context, UniformitySummary, module->declarations.count);
    analysis.roots = wgsl_find_roots(context, module);
    analysis.values = NEW(context, Vertex, module->node_count);
    analysis.locals = NEW(context, Vertex, module->locals.count);
    analysis.stamps = NEW(context, uint32_t, module->locals.count);
    for (uint32_t position = 0; position + 1 < module->declarations.count; position++) {
        uint32_t index = module->order[position];
        if (relevant[index] && module->declarations.items[index].kind == WGSL_DECLARE_FUNCTION)
            uniformity_check_function(&analysis, index);
    }
}

void wgsl_check_uniformity(Context *context, const WgslModule *module) {
    uint32_t widest = WGSL_USES_BARRIER | WGSL_USES_DERIVATIVE;
    if (module->features & UMBER_WGSL_SUBGROUP_UNIFORMITY) {
        uniformity_check_scope(context, module, widest, false);
        uniformity_check_scope(context, module, WGSL_USES_SUBGROUP, true);
    } else {
        uniformity_check_scope(context, module, widest | WGSL_USES_SUBGROUP, false);
    }
}
