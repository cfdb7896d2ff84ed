// Runs a discarded fragment on as a helper invocation, where anything could tell the difference.
#include "lower/demote.h"

#include "ir/build.h"

enum { MAY_DEMOTE = 1, MAY_NEED_HELPERS = 2 };

static uint8_t demote_facts(const uint8_t *of_functions, const Inst *inst) {
    if (inst->op == OP_CALL) return of_functions[inst->a];
    if (inst->op == OP_DISCARD) return inst->flags & INST_TERMINATES ? 0 : MAY_DEMOTE;
    bool needs_helpers = op_has(inst->op, IS_CONVERGENT) || inst->op == OP_IS_HELPER_INVOCATION;
    return needs_helpers ? MAY_NEED_HELPERS : 0;
}

// Whether some discard cannot just end the invocation. Fills in the facts of each function.
static bool demote_needs_flag(const Shader *shader, uint8_t *facts) {
    bool needs_flag = false;
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        const Function *function = shader->functions.items[i];
        Value loop_end = 0, last_discard = 0;
        uint8_t in_loop = 0; // the facts of the outermost loop so far, any of which may repeat
        for (Value value = 1; value < function->insts.count; value++) {
            const Inst *inst = &function->insts.items[value];
            if (inst->op == OP_LOOP && value > loop_end) {
                loop_end = inst->c;
                in_loop = 0;
            }
            if (inst->op == OP_END && function->insts.items[inst->a].op == OP_LOOP)
                needs_flag |= last_discard > function->insts.items[inst->a].b; // in CONTINUING
            uint8_t own = demote_facts(facts, inst);
            if (inst->op == OP_DISCARD && own) last_discard = value;
            if (value < loop_end) in_loop |= own;
            needs_flag |= own & MAY_NEED_HELPERS && facts[i] & MAY_DEMOTE;
            needs_flag |= in_loop == (MAY_DEMOTE | MAY_NEED_HELPERS);
            facts[i] |= own;
        }
    }
    return needs_flag;
}

static bool demote_holds_back(const Builder *ir, const Inst *inst) {
    if (inst->op == OP_STORE)
        return type_info(ir->pool, ir_type(ir, inst->a))->space == SPACE_STORAGE;
    return inst->op == OP_TEXTURE_STORE ||
           (op_has(inst->op, IS_ATOMIC) && inst->op != OP_ATOMIC_LOAD);
}

// A helper's atomic operation gives zero.
static Value demote_write(Copier *copier, Inst inst, Value flag) {
    Builder *ir = copier->ir;
    Value result = inst.type ? ir_var(ir, inst.type, constant_zero(ir->pool, inst.type)) : 0;
    ir_if(ir, ir_unary(ir, OP_NOT, ir_load(ir, flag)));
    Value written = copier_emit(copier, inst);
    if (result) ir_store(ir, result, written);
    ir_end(ir);
    return result ? ir_load(ir, result) : 0;
}

static void demote_finish(Builder *ir, Value flag) {
    ir_if(ir, ir_load(ir, flag));
    ir_append(ir, (Inst){.op = OP_DISCARD, .flags = INST_TERMINATES});
    ir_end(ir);
}

static void demote_function(Shader *shader, Function *function, Value flag) {
    bool is_entry = function == shader->entry;
    const Function *source = function_take_body(shader, function);
    Builder ir = ir_begin(shader, function);
    Copier copier = copier_begin(&ir, source);
    for (Value old = 1; old < source->insts.count; old++) {
        Inst inst = copier_map(&copier, old);
        if (inst.op == OP_RETURN && is_entry) demote_finish(&ir, flag);
        if (inst.op == OP_DISCARD && !(inst.flags & INST_TERMINATES))
            ir_store(&ir, flag, constant_bool(ir.pool, true));
        else if (demote_holds_back(&ir, &inst))
            copier.map[old] = demote_write(&copier, inst, flag);
        else
            copier.map[old] = copier_emit(&copier, inst);
        if (inst.op == OP_IS_HELPER_INVOCATION)
            copier.map[old] = ir_binary(&ir, OP_OR, copier.map[old], ir_load(&ir, flag));
    }
    if (is_entry && !ir_has_jumped(&ir)) demote_finish(&ir, flag);
}

static void demote_terminate_at_once(Function *function) {
    for (Value value = 1; value < function->insts.count; value++) {
        Inst *inst = &function->insts.items[value];
        if (inst->op == OP_DISCARD) inst->flags |= INST_TERMINATES;
    }
}

void lower_demote(Shader *shader) {
    if (shader->entry->stage != UMBER_FRAGMENT) return;
    uint8_t *facts = NEW(shader->context, uint8_t, shader->functions.count);
    Value flag = 0;
    if (demote_needs_flag(shader, facts)) {
        Global global = {.name = TEXT_LITERAL("discarded"), .space = SPACE_PRIVATE};
        global.type = type_pointer(&shader->pool, SPACE_PRIVATE, TYPE_BOOL, ACCESS_READ_WRITE);
        flag = shader_add_global(shader, global);
    }
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        if (flag)
            demote_function(shader, shader->functions.items[i], flag);
        else if (facts[i] & MAY_DEMOTE)
            demote_terminate_at_once(shader->functions.items[i]);
    }
}
