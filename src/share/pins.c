// Finds what no shared loop may hold.
//
// A loop keeps invocations in step, so barriers and derivatives may run inside one. Subgroup
// operations may not: calls from two arms of a branch share a turn, and would see each other.
//
// WGSL and FXC also want uniformity proved, and to them all that passes through a loop's variables
// is mixed. There every convergent operation is pinned, with the branches that it depends on and
// the values that those depend on.
#include "share/share.h"

enum { PIN_SWEEPS = 16 }; // before a function is pinned whole

typedef struct {
    Value opener;
    Value pinned_loop; // the innermost, among this region and those around it
} PinRegion;

typedef struct {
    Shader *shader;
    bool proves_uniformity;
    bool *is_collective; // by function: it holds or calls what is pinned for its own sake
    bool *is_frozen;     // by function: a caller's uniformity depends on what it computes
    Function *function;
    ARRAY(PinRegion) regions;
    bool has_changed;
} Pinner;

static Inst *pin_inst(const Pinner *pinner, Value value) {
    return &pinner->function->insts.items[value];
}

static void pin_set(Pinner *pinner, Value value, uint16_t flags) {
    if (!value_is_inst(value)) return;
    pinner->has_changed |= (pin_inst(pinner, value)->flags & flags) != flags;
    pin_inst(pinner, value)->flags |= flags;
}

static void pin_value(Pinner *pinner, Value value) {
    pin_set(pinner, value, INST_PINNED | INST_STAYS_UNIFORM);
}

static bool root_stays_uniform(const Pinner *pinner, Value value) {
    const Function *function = pinner->function;
    if (!share_is_reference(&pinner->shader->pool, value_type(pinner->shader, function, value)))
        return false;
    Value root = value_root(function, value);
    return value_is_inst(root) && pin_inst(pinner, root)->flags & INST_STAYS_UNIFORM;
}

static bool is_collective(const Pinner *pinner, const Inst *inst) {
    if (inst->op == OP_CALL) return pinner->is_collective[inst->a];
    return op_has(inst->op, pinner->proves_uniformity ? IS_CONVERGENT : IS_SUBGROUP);
}

// A jump matters if it can skip something pinned, in this turn of a loop or in a later one.
static bool jump_matters(const Pinner *pinner, const Inst *jump, Value next_pinned) {
    bool returns = jump->op == OP_RETURN || jump->op == OP_UNREACHABLE;
    Value loop = pinner->regions.count ? ARRAY_LAST(pinner->regions).pinned_loop : 0;
    if (loop && (returns || loop >= jump->a)) return true;
    return next_pinned && (returns || next_pinned < pin_inst(pinner, jump->a)->c);
}

static void pin_control(Pinner *pinner, Value value, Value next_pinned) {
    const Inst *inst = pin_inst(pinner, value);
    if (inst->op == OP_END) {
        const Inst *opener = pin_inst(pinner, inst->a);
        PinRegion region = {.opener = inst->a};
        if (pinner->regions.count) region.pinned_loop = ARRAY_LAST(pinner->regions).pinned_loop;
        if (opener->op == OP_LOOP && opener->flags & INST_PINNED) region.pinned_loop = inst->a;
        ARRAY_PUSH(pinner->shader->context, pinner->regions, region);
    } else if (op_has(inst->op, OPENS_REGION)) {
        pinner->regions.count--;
        if (inst->flags & INST_PINNED && op_operands(inst->op) == OPERANDS_A)
            pin_value(pinner, inst->a);
    } else if (inst->op == OP_BREAK_IF) {
        if (pin_inst(pinner, ARRAY_LAST(pinner->regions).opener)->flags & INST_PINNED)
            pin_value(pinner, inst->a);
    } else if (op_has(inst->op, IS_JUMP) && jump_matters(pinner, inst, next_pinned)) {
        pin_set(pinner, value, INST_PINNED);
    }
}

static void pin_data(Pinner *pinner, Value value) {
    const Inst *inst = pin_inst(pinner, value);
    Value scratch[3];
    uint32_t count;
    const Value *operands = inst_operands(pinner->function, inst, scratch, &count);
    for (uint32_t i = 0; i < count && (inst->op == OP_STORE || inst->op == OP_CALL); i++) {
        if (root_stays_uniform(pinner, operands[i])) pin_value(pinner, value);
    }
    if (!(inst->flags & INST_PINNED)) return;
    for (uint32_t i = 0; i < count; i++) {
        bool is_needed = inst->flags & INST_STAYS_UNIFORM || op_has(inst->op, IS_BARRIER) ||
                         (op_has(inst->op, IS_SUBGROUP) && i > 0);
        if (inst->op == OP_CALL) {
            const Function *callee = pinner->shader->functions.items[inst->a];
            is_needed |= (callee->insts.items[i + 1].flags & INST_STAYS_UNIFORM) != 0;
        }
        if (is_needed) pin_value(pinner, operands[i]);
    }
}

static void pin_sweep(Pinner *pinner) {
    Value next_pinned = 0;
    for (Value value = pinner->function->insts.count - 1; value > 0; value--) {
        if (op_has(pin_inst(pinner, value)->op, IS_CONTROL))
            pin_control(pinner, value, next_pinned);
        else
            pin_data(pinner, value);
        if (!(pin_inst(pinner, value)->flags & INST_PINNED)) continue;
        next_pinned = value;
        if (pinner->regions.count) pin_set(pinner, ARRAY_LAST(pinner->regions).opener, INST_PINNED);
    }
}

static void pin_all(Pinner *pinner) {
    for (Value value = 1; value < pinner->function->insts.count; value++)
        pin_value(pinner, value);
}

static bool pin_function(Pinner *pinner) {
    bool has_pins = false;
    for (Value value = 1; value < pinner->function->insts.count; value++) {
        if (!is_collective(pinner, pin_inst(pinner, value))) continue;
        pin_set(pinner, value, INST_PINNED);
        has_pins = true;
    }
    pinner->has_changed = has_pins;
    if (!pinner->proves_uniformity) return has_pins;
    for (uint32_t sweep = 0; pinner->has_changed && sweep < PIN_SWEEPS; sweep++) {
        pinner->has_changed = false;
        pin_sweep(pinner);
    }
    if (pinner->has_changed) pin_all(pinner);
    return has_pins;
}

void share_pin(Shader *shader, const CallGraph *graph, ShareRole *roles) {
    const UmberEmitOptions *options = shader->options;
    uint32_t count = shader->functions.count;
    bool is_for_fxc =
        options->target == UMBER_HLSL && options->shader_model && options->shader_model < 60;
    Pinner pinner = {.shader = shader,
                     .proves_uniformity = options->target == UMBER_WGSL || is_for_fxc,
                     .is_collective = NEW(shader->context, bool, count),
                     .is_frozen = NEW(shader->context, bool, count)};
    for (uint32_t i = 0; i < count; i++) {
        pinner.function = shader->functions.items[i];
        pinner.is_collective[i] = pin_function(&pinner);
    }
    for (uint32_t i = count; i-- > 0;) {
        pinner.function = shader->functions.items[i];
        if (pinner.is_frozen[i]) pin_all(&pinner);
        roles[i].is_sealed = pinner.is_collective[i] || pinner.is_frozen[i];
        for (uint32_t call = 0; call < graph->functions[i].call_count; call++) {
            CallSite site = call_graph_calls(graph, i)[call];
            if (pin_inst(&pinner, site.inst)->flags & INST_STAYS_UNIFORM)
                pinner.is_frozen[site.callee] = true;
        }
    }
}
