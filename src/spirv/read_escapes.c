// Repairs uses of values outside the region that defines them.
// Needs:  a function that keeps every rule of ir.h but that one, with no such use of a VAR.
// Leaves: each such value in a variable of its own. A pointer or handle, which cannot be stored, is
//         computed again at the use.
#include "spirv/reader.h"

typedef struct {
    const Pool *pool;
    const Function *source;
    Value *hidden_at; // the bracket after which a value is out of sight, or 0
    Value *variables; // of the values that escape; 1 until the variable is made
    bool has_escapes;
    Copier copier;
} EscapeRepair;

static bool escape_is_hidden(const EscapeRepair *repair, Value value, Value user) {
    return value_is_inst(value) && repair->hidden_at[value] && repair->hidden_at[value] < user;
}

static bool escape_is_recomputed(const EscapeRepair *repair, Value value) {
    Type type = repair->source->insts.items[value].type;
    return type_info(repair->pool, type)->holds & (HOLDS_POINTER | HOLDS_HANDLE);
}

// Notes which operands of `value` are out of sight at `user`. This and escape_restore_operands
// recurse along an access chain, which is no longer than types nest.
static void escape_note_operands(EscapeRepair *repair, Value value, Value user) {
    Value scratch[3];
    uint32_t count;
    const Value *operands =
        inst_operands(repair->source, &repair->source->insts.items[value], scratch, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (!escape_is_hidden(repair, operands[i], user)) continue;
        repair->has_escapes = true;
        if (escape_is_recomputed(repair, operands[i]))
            escape_note_operands(repair, operands[i], user);
        else
            repair->variables[operands[i]] = 1;
    }
}

static void escape_find(Context *context, EscapeRepair *repair) {
    const Inst *insts = repair->source->insts.items;
    uint32_t count = repair->source->insts.count, visible_count = 0, depth = 0;
    Value *visible = NEW_UNINITIALIZED(context, Value, count);
    Value *openers = NEW_UNINITIALIZED(context, Value, count);
    Value *first_continue = NEW(context, Value, count);
    for (Value value = 1; value < count; value++) {
        const Inst *inst = &insts[value];
        escape_note_operands(repair, value, value);
        if (inst->type != TYPE_VOID) visible[visible_count++] = value;
        if (!op_has(inst->op, IS_CONTROL)) continue;
        if (op_has(inst->op, OPENS_REGION)) openers[depth++] = value;
        if (inst->op == OP_CONTINUE && !first_continue[inst->a]) first_continue[inst->a] = value;
        if (!op_has(inst->op, DIVIDES_REGION | CLOSES_REGION)) continue;

        Value last_kept = openers[depth - 1];
        if (inst->op == OP_CONTINUING)
            last_kept = first_continue[last_kept] ? first_continue[last_kept] : value;
        while (visible_count && visible[visible_count - 1] > last_kept)
            repair->hidden_at[visible[--visible_count]] = value;
        depth -= inst->op == OP_END;
    }
}

static void escape_restore_operands(EscapeRepair *repair, Value value, Value user) {
    Value scratch[3];
    uint32_t count;
    const Value *operands =
        inst_operands(repair->source, &repair->source->insts.items[value], scratch, &count);
    for (uint32_t i = 0; i < count; i++) {
        Value operand = operands[i];
        if (!escape_is_hidden(repair, operand, user)) continue;
        if (repair->variables[operand]) {
            repair->copier.map[operand] = ir_load(repair->copier.ir, repair->variables[operand]);
        } else {
            escape_restore_operands(repair, operand, user);
            copier_copy(&repair->copier, operand);
        }
    }
}

void read_repair_escapes(Shader *shader, Function *function) {
    uint32_t count = function->insts.count;
    EscapeRepair repair = {.pool = &shader->pool, .source = function};
    repair.hidden_at = NEW(shader->context, Value, count);
    repair.variables = NEW(shader->context, Value, count);
    escape_find(shader->context, &repair);
    if (!repair.has_escapes) return;

    repair.source = function_take_body(shader, function);
    Builder ir = ir_begin(shader, function);
    repair.copier = copier_begin(&ir, repair.source);
    Value body = function->parameter_count + 1;
    for (Value value = 1; value < body; value++)
        copier_copy(&repair.copier, value);
    for (Value value = body; value < count; value++) {
        if (repair.variables[value])
            repair.variables[value] = ir_var(&ir, repair.source->insts.items[value].type, 0);
    }
    for (Value value = body; value < count; value++) {
        escape_restore_operands(&repair, value, value);
        Value copy = copier_copy(&repair.copier, value);
        if (repair.variables[value]) ir_store(&ir, repair.variables[value], copy);
    }
}
