// Chooses which values get a temporary.
//
// Every value starts out named, which is always right: it is computed where the IR computes it.
// Its one user may then take it in, if that moves it within one run of straight code and past no
// access that it conflicts with. No expression holds two parts that conflict, so the order in
// which a language evaluates operands never matters.
#include "text/plan.h"

#include "base/number.h"

// Far below any compiler's limit, and it bounds the printer's recursion.
enum { DEEPEST_EXPRESSION = 24 };

// Scalars. Lowering zeroes a larger variable with a loop, where it must be zero.
enum { LARGEST_ZEROED_VARIABLE = 64 };

// Memory falls into classes. Local variables share out all but the first, which holds the rest of
// what can change.
enum { MEMORY_CLASS_COUNT = 32, OUTER_MEMORY = 1 };

// Plan.contains, and for the first three Printer.function_effects.
enum {
    CONTAINS_READ = 1 << 0,
    CONTAINS_WRITE = 1 << 1,
    CONTAINS_CONVERGENT = 1 << 2,
    CONTAINS_GUARDED = 1 << 3,  // what is unsafe or costly to evaluate when its guard says no
    CONTAINS_STRICT = 1 << 4,   // arithmetic that must reach a `precise` variable
    CONTAINS_RUN_TIME = 1 << 5, // so WGSL takes it for no constant or override expression
};

typedef struct {
    Printer *printer;
    Inst *insts;
    Plan *plans;
    uint32_t run, run_count, variable_count;
    uint8_t effects; // of the function, on outer memory
    Value last_convergent;
    Value last_read[MEMORY_CLASS_COUNT], last_write[MEMORY_CLASS_COUNT];
} Planner;

// ---- Uses --------------------------------------------------------------------------------------

static bool plan_is_kept_unused(const Printer *printer, const Inst *inst) {
    // WGSL keeps what the author declared or called, since a mention makes a binding part of the
    // interface.
    if (printer->dialect->is_wgsl && (inst->op == OP_LET || inst->op == OP_CALL)) return true;
    if (printer->dialect->is_wgsl && inst->op == OP_VAR) return inst->origin != 0;
    if (inst->op == OP_CALL) return printer->function_effects[inst->a] & CONTAINS_WRITE;
    return inst->op != OP_UNREACHABLE && op_has(inst->op, IS_CONTROL | WRITES_MEMORY);
}

static void plan_count_uses(const Planner *planner) {
    const Printer *printer = planner->printer;
    Value last = printer->function->insts.count - 1;
    if (planner->insts[last].op == OP_RETURN && !planner->insts[last].a) last--;
    for (Value value = last; value > 0; value--) {
        const Inst *inst = &planner->insts[value];
        Plan *plan = &planner->plans[value];
        if (!plan->uses && !plan_is_kept_unused(printer, inst)) continue;
        plan->role = ROLE_STATEMENT;
        if (inst->op == OP_CONTINUE || inst->op == OP_BREAK) continue;

        Value scratch[3];
        uint32_t count;
        const Value *operands = inst_operands(printer->function, inst, scratch, &count);
        for (uint32_t i = 0; i < count; i++) {
            if (value_is_inst(operands[i]) && planner->plans[operands[i]].uses++ == 0)
                planner->plans[operands[i]].last_use = value;
        }
    }
}

// ---- Memory ------------------------------------------------------------------------------------

// A pointer or handle, which is spelled out at each use.
static bool plan_is_place(const Planner *planner, const Inst *inst) {
    return inst->type >= FIXED_TYPE_COUNT
               ? type_info(planner->printer->pool, inst->type)->holds &
                     (HOLDS_POINTER | HOLDS_HANDLE)
               : inst->type == TYPE_SAMPLER || inst->type == TYPE_SAMPLER_COMPARISON;
}

// The classes that a pointer or texture gives access to: none if it can never change.
static uint32_t plan_memory_behind(const Planner *planner, Value place) {
    const Printer *printer = planner->printer;
    const TypeInfo *info = type_info(printer->pool, printer_type(printer, place));
    if (info->kind == KIND_TEXTURE)
        return info->texture.texture_class == TEXTURE_STORAGE ? OUTER_MEMORY : 0;
    if (info->kind != KIND_POINTER || !(info->access & ACCESS_WRITE)) return 0;
    return value_is_inst(place) ? planner->plans[place].memory : OUTER_MEMORY;
}

static bool plan_any_after(const Value *accesses, uint32_t memory, Value position) {
    for (; memory; memory &= memory - 1) {
        if (accesses[bit_length(memory & (0 - memory)) - 1] > position) return true;
    }
    return false;
}

static void plan_access(Planner *planner, Value value, uint32_t memory, uint8_t effects) {
    if (!memory) return;
    planner->plans[value].memory |= memory;
    planner->plans[value].contains |= effects;
    if (effects & CONTAINS_CONVERGENT) planner->last_convergent = value;
    if (memory & OUTER_MEMORY) planner->effects |= effects;
    Value *accesses = effects & CONTAINS_WRITE ? planner->last_write : planner->last_read;
    for (; memory; memory &= memory - 1)
        accesses[bit_length(memory & (0 - memory)) - 1] = value;
}

static void plan_effects(Planner *planner, Value value) {
    const Printer *printer = planner->printer;
    const Inst *inst = &planner->insts[value];
    if (inst->op == OP_LOAD) {
        plan_access(planner, value, plan_memory_behind(planner, inst->a), CONTAINS_READ);
    } else if (inst->op == OP_STORE) {
        plan_access(planner, value, plan_memory_behind(planner, inst->a), CONTAINS_WRITE);
    } else if (inst->op == OP_TEXTURE_LOAD) {
        Value texture = inst_list(printer->function, inst)[TEXTURE_IMAGE];
        plan_access(planner, value, plan_memory_behind(planner, texture), CONTAINS_READ);
    } else if (inst->op == OP_CALL) {
        uint8_t effects = printer->function_effects[inst->a];
        uint32_t memory = effects ? OUTER_MEMORY : 0;
        for (uint32_t i = 0; effects && i < inst->c; i++)
            memory |= plan_memory_behind(planner, inst_list(printer->function, inst)[i]);
        plan_access(planner, value, memory, effects);
    } else {
        // A convergent operation counts as a read, so that it stays on its side of a DISCARD.
        uint8_t effects = op_has(inst->op, WRITES_MEMORY) ? CONTAINS_WRITE : CONTAINS_READ;
        if (op_has(inst->op, IS_CONVERGENT)) effects |= CONTAINS_CONVERGENT;
        plan_access(planner, value, OUTER_MEMORY, effects);
    }
}

// ---- Taking operands in ------------------------------------------------------------------------

static bool plan_can_move_here(const Planner *planner, Value value) {
    const Plan *plan = &planner->plans[value];
    if (plan->run != planner->run || plan_any_after(planner->last_write, plan->memory, value))
        return false;
    return !(plan->contains & CONTAINS_WRITE) ||
           !plan_any_after(planner->last_read, plan->memory, value);
}

static bool plan_wants_name(const Planner *planner, Value value) {
    const Printer *printer = planner->printer;
    const Inst *inst = &planner->insts[value];
    const Plan *plan = &planner->plans[value];
    if (plan->needs & (NEEDS_STATEMENT | NEEDS_NAME) || plan->depth >= DEEPEST_EXPRESSION)
        return true;
    if (inst->op == OP_LET && printer->dialect->is_wgsl && !(plan->contains & CONTAINS_RUN_TIME))
        return true;
    return !printer->names.rules.strip && inst_origin(printer->shader, inst)->name.length;
}

// Inlines `operand` in `user` if it may move here and contains nothing in `refused`.
static void plan_take_value(Planner *planner, Plan *user, Value operand, uint8_t refused) {
    Plan *plan = &planner->plans[operand];
    if (plan->role != ROLE_NAMED || plan->uses != 1 || plan->contains & refused ||
        plan_wants_name(planner, operand) || !plan_can_move_here(planner, operand)) {
        user->contains |= CONTAINS_RUN_TIME;
        return;
    }
    plan->role = ROLE_INLINE;
    user->memory |= plan->memory;
    user->contains |= plan->contains;
    if (user->depth <= plan->depth) user->depth = plan->depth + 1;
}

// Takes in the indices along a place that is spelled out once.
static void plan_take_place(Planner *planner, Plan *user, Value place, uint8_t refused) {
    uint32_t length = 0;
    bool is_single = true;
    refused |= CONTAINS_STRICT;
    // FXC calls f twice in a[f()]++.
    if (!planner->printer->dialect->is_wgsl) refused |= CONTAINS_WRITE;
    user->contains |= CONTAINS_RUN_TIME;
    while (value_is_inst(place) && planner->plans[place].role == ROLE_INLINE) {
        const Inst *step = &planner->insts[place];
        if (op_operands(step->op) == OPERANDS_LIST) break;
        is_single &= planner->plans[place].uses == 1;
        if (op_operands(step->op) >= OPERANDS_AB && value_is_inst(step->b)) {
            user->contains |= CONTAINS_GUARDED;
            if (is_single) plan_take_value(planner, user, step->b, refused);
        }
        place = step->a;
        length++;
    }
    user->depth = (uint8_t)min_u32(user->depth + length / 2, DEEPEST_EXPRESSION);
}

static void plan_take(Planner *planner, Plan *user, Value operand, uint8_t refused) {
    if (!value_is_inst(operand)) return;
    if (plan_is_place(planner, &planner->insts[operand]))
        plan_take_place(planner, user, operand, refused);
    else
        plan_take_value(planner, user, operand, refused);
}

// The local variable of numbers that a VAR or STORE assigns to, or 0.
static Value plan_assigned_variable(const Planner *planner, Value value) {
    const Inst *inst = &planner->insts[value];
    if (inst->op == OP_STORE) value = value_root(planner->printer->function, inst->a);
    if (!value_is_inst(value) || planner->insts[value].op != OP_VAR) return 0;
    Type type = type_element(planner->printer->pool, planner->insts[value].type);
    return type_is_numeric(type) ? value : 0;
}

// Whether `precise` on what an instruction gives or assigns to reaches its operands.
static bool plan_passes_precision(const Planner *planner, Value value) {
    const Inst *inst = &planner->insts[value];
    if (inst->op == OP_VAR || inst->op == OP_STORE) return plan_assigned_variable(planner, value);
    return scalar_is_float(type_scalar(inst->type)) && !planner->plans[value].needs &&
           !op_has(inst->op, IS_TEXTURE | IS_CONVERGENT | READS_MEMORY);
}

// What an instruction's operands may not contain.
static uint8_t plan_refusals(const Planner *planner, Value value) {
    const Printer *printer = planner->printer;
    if (printer->dialect->is_wgsl) return 0;
    uint8_t refused = 0;
    if (printer->marks_precise && !plan_passes_precision(planner, value))
        refused |= CONTAINS_STRICT;
    Op op = planner->insts[value].op;
    // These may be printed as operators that skip an operand.
    if (op == OP_SELECT || op == OP_AND || op == OP_OR)
        return refused | CONTAINS_WRITE | CONTAINS_CONVERGENT;
    // Compilers of C's kin expand much else in ways that repeat or reorder an operand's effects.
    bool is_plain = op == OP_VAR || op == OP_STORE || op == OP_CONVERT || op_has(op, IS_CONTROL) ||
                    (op_has(op, IS_OPERATOR) && type_is_scalar(planner->insts[value].type));
    return is_plain ? refused : refused | CONTAINS_WRITE;
}

static bool plan_is_strict(const Printer *printer, const Inst *inst) {
    if (!scalar_is_float(type_scalar(inst->type))) return false;
    if (printer->shader->options->fast_math && !(inst->flags & INST_PRECISE)) return false;
    return (op_has(inst->op, IS_OPERATOR) && inst->op != OP_NEGATE) || inst->op == OP_FMA ||
           inst->op == OP_DOT || inst->op == OP_MIX;
}

static uint8_t plan_own_contents(const Printer *printer, const Inst *inst) {
    uint8_t contains =
        printer->marks_precise && plan_is_strict(printer, inst) ? CONTAINS_STRICT : 0;
    switch (inst->op) {
    case OP_DIVIDE:
    case OP_REMAINDER:
        return scalar_is_float(type_scalar(inst->type)) || value_is_constant(inst->b)
                   ? contains
                   : CONTAINS_GUARDED;
    case OP_INDEX: return CONTAINS_GUARDED;
    case OP_LOAD:
    case OP_INPUT: return CONTAINS_RUN_TIME;
    default:
        return op_has(inst->op, IS_TEXTURE | READS_MEMORY) ? CONTAINS_GUARDED | CONTAINS_RUN_TIME
                                                           : contains;
    }
}

// ---- Idioms ------------------------------------------------------------------------------------

// Finds `*p = *p + x`, and with that one use fewer, takes in the indices of `p`.
static void plan_compound_assignment(Planner *planner, Value store) {
    const Printer *printer = planner->printer;
    Value place = planner->insts[store].a, result = planner->insts[store].b;
    if (!value_is_inst(result) || planner->plans[result].role != ROLE_INLINE) return;
    const Inst *operation = &planner->insts[result];
    if (operation->op < OP_ADD || operation->op > OP_SHIFT_RIGHT ||
        planner->plans[result].needs & ~NEEDS_OWN_OPERAND ||
        type_scalar(operation->type) == SCALAR_BOOL || planner->plans[store].needs ||
        !printer_inlines(printer, operation->a, OP_LOAD) || planner->insts[operation->a].a != place)
        return;
    planner->plans[store].is_compound = true;
    if (value_is_inst(place) && planner->plans[place].role == ROLE_INLINE &&
        --planner->plans[place].uses == 1)
        plan_take_place(planner, &planner->plans[store], place, 0);
}

// Whether what a branch stores, in its last instruction, is one expression that `&&` can guard.
static bool plan_fits_right_side(const Planner *planner, Value first, Value store) {
    const Plan *plan = &planner->plans[store];
    if (planner->printer->dialect->evaluates_both &&
        plan->contains & (CONTAINS_GUARDED | CONTAINS_CONVERGENT))
        return false;
    for (Value value = first; value < store; value++) {
        if (planner->plans[value].role > ROLE_INLINE) return false;
    }
    return plan->depth < DEEPEST_EXPRESSION && !plan->is_compound;
}

// Turns `var t = a; if a { t = b; }` and a load of `t` into `a && b`, and likewise for `||`. The
// load takes the operator's place. Where `b` takes statements, it at least spares `a` its name.
static bool plan_short_circuit(Planner *planner, Value load) {
    Inst *insts = planner->insts;
    Plan *plans = planner->plans;
    Value variable = insts[load].a, end = load - 1, store = load - 2;
    if (insts[end].op != OP_END || insts[store].op != OP_STORE || insts[store].a != variable ||
        !value_is_inst(variable) || insts[variable].op != OP_VAR || plans[variable].uses != 2)
        return false;
    Value branch = insts[end].a, left = insts[variable].a, condition = insts[branch].a;
    if (insts[branch].op != OP_IF || !value_is_inst(left) ||
        plans[variable].run != plans[branch].run)
        return false;
    bool is_negated =
        printer_inlines(planner->printer, condition, OP_NOT) && insts[condition].a == left;
    bool is_in_else = insts[branch].b == branch + 1;
    if ((condition != left && !is_negated) || (insts[branch].b && !is_in_else)) return false;
    if (!plan_fits_right_side(planner, branch + 1 + is_in_else, store)) {
        if (left + 1 == variable && plans[left].uses == 2 && !plan_wants_name(planner, left) &&
            insts[left].op != OP_PARAMETER) {
            plans[left].role = ROLE_INLINE;
            insts[is_negated ? condition : branch].a = variable;
        }
        return false;
    }

    Value right = insts[store].b;
    plans[variable].role = plans[branch].role = plans[store].role = plans[end].role = ROLE_NONE;
    if (is_negated) plans[condition].role = ROLE_NONE;
    if (is_in_else) plans[branch + 1].role = ROLE_NONE;
    insts[load].op = is_negated != is_in_else ? OP_OR : OP_AND;
    insts[load].a = left;
    insts[load].b = right;

    Plan *plan = &plans[load];
    plan->is_logical = true;
    plan->run = planner->run = plans[branch].run;
    if (value_is_inst(right) && plans[right].role == ROLE_INLINE) {
        plan->memory = plans[right].memory;
        plan->contains = plans[right].contains;
        plan->depth = plans[store].depth;
    }
    plans[left].uses--;
    plan_take_value(planner, plan, left, 0);
    return true;
}

// ---- The walk ----------------------------------------------------------------------------------

static void plan_place(Planner *planner, Value value) {
    const Inst *inst = &planner->insts[value];
    Plan *plan = &planner->plans[value];
    if (inst->op == OP_VAR)
        plan->memory = 2u << planner->variable_count++ % (MEMORY_CLASS_COUNT - 1);
    else if (op_operands(inst->op) != OPERANDS_LIST && value_is_inst(inst->a))
        plan->memory = planner->plans[inst->a].memory;
    else
        plan->memory = OUTER_MEMORY;
}

static void plan_operands(Planner *planner, Value value) {
    const Printer *printer = planner->printer;
    const Inst *inst = &planner->insts[value];
    Plan *plan = &planner->plans[value];
    if (plan->needs & NEEDS_NAMED_OPERANDS) {
        plan->contains |= CONTAINS_GUARDED | CONTAINS_RUN_TIME;
        return;
    }
    Value scratch[3];
    uint32_t count;
    const Value *operands = inst_operands(printer->function, inst, scratch, &count);
    uint8_t refused = count ? plan_refusals(planner, value) : 0;
    for (uint32_t i = 0; i < count; i++)
        plan_take(planner, plan, operands[i], refused);
}

static void plan_inst(Planner *planner, Value value) {
    Printer *printer = planner->printer;
    Inst *inst = &planner->insts[value];
    Plan *plan = &planner->plans[value];
    bool is_declared = inst->op == OP_VAR || (inst->op == OP_LET && printer->dialect->is_wgsl);
    bool is_place = plan_is_place(planner, inst);
    plan->run = planner->run;
    if (plan->uses || inst->op == OP_VAR) plan->role = ROLE_NAMED;
    if (is_place && !is_declared) {
        plan->role = ROLE_INLINE;
        plan_place(planner, value);
        return;
    }
    if (inst->op == OP_LOAD && inst->type == TYPE_BOOL && value > 2 &&
        plan_short_circuit(planner, value))
        return;
    // FXC and DXC both refuse some uses of a variable that they cannot prove to be set.
    if (inst->op == OP_VAR && !inst->a && !printer->dialect->is_wgsl) {
        Type type = type_element(printer->pool, inst->type);
        if (type_info(printer->pool, type)->scalar_count <= LARGEST_ZEROED_VARIABLE)
            inst->a = constant_zero(printer->pool, type);
    }

    plan->needs = (uint8_t)printer->dialect->needs(printer, inst);
    plan->contains = plan_own_contents(printer, inst);
    if (inst->op != OP_BREAK && inst->op != OP_CONTINUE) plan_operands(planner, value);
    if (inst->op == OP_STORE) plan_compound_assignment(planner, value);
    if (plan->contains & CONTAINS_STRICT) {
        Value variable = plan_assigned_variable(planner, value);
        planner->plans[variable ? variable : value].is_precise = true;
    }
    if (is_place)
        plan_place(planner, value);
    else if (op_has(inst->op, READS_MEMORY | WRITES_MEMORY | IS_CONVERGENT))
        plan_effects(planner, value);
    if (inst->op == OP_END)
        planner->plans[inst->a].is_convergent = planner->last_convergent > inst->a;
    if (op_has(inst->op, IS_BRACKET)) planner->run = ++planner->run_count;
}

void plan_function(Printer *printer) {
    Function *function = printer->function;
    printer->plans.count = 0;
    ARRAY_RESERVE(printer->shader->context, printer->plans, function->insts.count);
    printer->plans.count = function->insts.count;
    memset(printer->plans.items, 0, function->insts.count * sizeof(Plan));

    // Parameters are in run 0, so nothing takes them in.
    Planner planner = {printer, function->insts.items, printer->plans.items, .run = 1,
                       .run_count = 1};
    plan_count_uses(&planner);
    for (Value value = 1; value <= function->parameter_count; value++) {
        planner.plans[value].role = ROLE_NAMED;
        planner.plans[value].memory = OUTER_MEMORY;
    }
    for (Value value = function->parameter_count + 1; value < function->insts.count; value++) {
        if (planner.plans[value].role != ROLE_NONE) plan_inst(&planner, value);
    }

    // Functions are printed in order, so the search is short.
    const Shader *shader = printer->shader;
    for (uint32_t i = printer->next_function; i < shader->functions.count; i++) {
        if (shader->functions.items[i] != function) continue;
        printer->function_effects[i] = planner.effects;
        printer->next_function = i + 1;
        break;
    }
}
