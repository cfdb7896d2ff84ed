// Call sharing, from the plan to the new list of functions.
#include "share/share.h"

static bool takes_pointers(const Pool *pool, const Function *function) {
    for (Value parameter = 1; parameter <= function->parameter_count; parameter++) {
        if (parameter_is_pointer(pool, function, parameter)) return true;
    }
    return false;
}

static bool calls_into_loops(const Sharing *sharing, const Function *function) {
    for (Value value = 1; value < function->insts.count; value++) {
        const Inst *inst = &function->insts.items[value];
        if (inst->op != OP_CALL || inst->flags & INST_NOT_SHARED) continue;
        const ShareRole *callee = &sharing->roles[inst->a];
        if (callee->is_shared || callee->is_open || callee->by_value) return true;
    }
    return false;
}

// A shared function that takes pointers hands its role to one that takes values.
static ShareRole *add_by_value_functions(Shader *shader, const ShareRole *planned) {
    uint32_t count = shader->functions.count;
    ShareRole *roles = NEW(shader->context, ShareRole, 2 * (size_t)count);
    for (uint32_t i = 0; i < count; i++) {
        roles[i] = planned[i];
        if (!roles[i].is_shared || !takes_pointers(&shader->pool, shader->functions.items[i]))
            continue;
        roles[i].by_value = share_add_by_value(shader, i);
        roles[i].is_shared = false;
        roles[roles[i].by_value] = planned[i];
    }
    return roles;
}

static void share_in_function(Sharing *sharing, uint32_t index) {
    Shader *shader = sharing->shader;
    ShareRole role = sharing->roles[index];
    Function *function = shader->functions.items[index];
    if (role.is_unused || (role.is_open && !role.is_shared)) return;
    if (calls_into_loops(sharing, function)) {
        share_flatten(shader, sharing->roles, function);
        if (!role.is_open) share_host(sharing, function);
    }
    if (!role.is_open) ARRAY_PUSH(shader->context, sharing->order, index);
}

static void install_shared_functions(Shader *shader, Words order) {
    uint32_t count = shader->functions.count;
    Function **old = arena_copy(shader->context, shader->functions.items, count * sizeof *old);
    uint32_t *places = NEW(shader->context, uint32_t, count);
    for (uint32_t i = 0; i < order.count; i++) {
        places[order.items[i]] = i;
        shader->functions.items[i] = old[order.items[i]];
        function_renumber_calls(shader->functions.items[i], places);
    }
    shader->functions.count = order.count;
}

static void share_as_planned(Shader *shader, const ShareRole *planned) {
    uint32_t count = shader->functions.count;
    Sharing sharing = {.shader = shader, .roles = add_by_value_functions(shader, planned)};
    sharing.links = NEW(shader->context, ChainLink, shader->functions.count);
    for (uint32_t i = 0; i < count; i++) {
        share_in_function(&sharing, i);
        if (sharing.roles[i].by_value) share_in_function(&sharing, sharing.roles[i].by_value);
    }
    install_shared_functions(shader, sharing.order);
}

void share_calls(Shader *shader, const InlinedGauge *gauge) {
    if (shader->options->share_calls == UMBER_SHARE_NEVER || shader->functions.count < 2 ||
        !share_is_promising(shader))
        return;
    lower_specialize(shader, false);
    const ShareRole *roles = share_plan(shader, gauge);
    if (roles) share_as_planned(shader, roles);
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        Function *function = shader->functions.items[i];
        for (Value value = 1; value < function->insts.count; value++)
            function->insts.items[value].flags &=
                (uint16_t) ~(INST_NOT_SHARED | INST_STAYS_UNIFORM);
    }
}
