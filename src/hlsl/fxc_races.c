// FXC refuses a store that it can prove all of a workgroup to make to one place (X3694, X3695),
// even of a value that they all read from one place. WGSL allows it. FXC proves nothing within a
// loop, so this pass puts each such store in a loop of one turn.
#include "hlsl/writer.h"
#include "ir/build.h"

typedef struct {
    const Shader *shader;
    const Function *function;
    bool *is_same; // by instruction: plainly the same for every invocation
    bool *races;   // by instruction
} RaceScan;

static bool race_is_same(const RaceScan *scan, Value value) {
    return !value_is_inst(value) || scan->is_same[value];
}

static const TypeInfo *race_pointer(const RaceScan *scan, Value pointer) {
    return type_info(&scan->shader->pool, value_type(scan->shader, scan->function, pointer));
}

static bool race_gives_same(const RaceScan *scan, const Inst *inst) {
    if (inst->op == OP_INPUT)
        return scan->shader->inputs.items[inst->b].io.builtin == BUILTIN_WORKGROUP_ID;
    if (inst->op == OP_LOAD)
        return race_is_same(scan, inst->a) && race_pointer(scan, inst->a)->access == ACCESS_READ;
    if (inst->op == OP_PARAMETER || op_has(inst->op, READS_MEMORY | IS_VARIABLE)) return false;
    Value scratch[3];
    uint32_t count;
    const Value *operands = inst_operands(scan->function, inst, scratch, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (!race_is_same(scan, operands[i])) return false;
    }
    return true;
}

// FXC only warns where it sees that the value is the same too.
static bool race_is_plain(const RaceScan *scan, const Inst *inst) {
    if (inst->op == OP_TEXTURE_STORE) {
        const Value *slots = inst_list(scan->function, inst);
        return race_is_same(scan, slots[TEXTURE_COORDINATES]) &&
               race_is_same(scan, slots[TEXTURE_LAYER]) && !value_is_constant(slots[TEXTURE_VALUE]);
    }
    if (inst->op != OP_STORE || !race_is_same(scan, inst->a) || value_is_constant(inst->b))
        return false;
    return race_pointer(scan, inst->a)->space > SPACE_PRIVATE;
}

static bool race_scan_function(const RaceScan *scan) {
    bool has_races = false;
    for (Value value = 1; value < scan->function->insts.count; value++) {
        const Inst *inst = &scan->function->insts.items[value];
        bool is_branch = inst->op == OP_IF || inst->op == OP_SWITCH;
        if (inst->op == OP_LOOP || (is_branch && !race_is_same(scan, inst->a))) {
            value = inst->c;
        } else {
            scan->is_same[value] = race_gives_same(scan, inst);
            scan->races[value] = race_is_plain(scan, inst);
            has_races |= scan->races[value];
        }
    }
    return has_races;
}

static void race_hide_store(Copier *copier, Value store) {
    Builder *ir = copier->ir;
    Value turn = ir_var(ir, TYPE_U32, ir_u32(ir, 0));
    ir_name(ir, turn, TEXT_LITERAL("once"), NO_SPAN);
    Value loop = ir_loop(ir);
    ir_if(ir, ir_compare(ir, OP_GREATER_EQUAL, ir_load(ir, turn), ir_u32(ir, 1)));
    ir_break(ir, loop);
    ir_end(ir);
    copier_copy(copier, store);
    ir_continuing(ir);
    ir_store(ir, turn, ir_binary(ir, OP_ADD, ir_load(ir, turn), ir_u32(ir, 1)));
    ir_end(ir);
}

void hlsl_hide_races_from_fxc(Shader *shader) {
    bool has_company = false;
    for (uint32_t axis = 0; axis < 3; axis++)
        has_company |= shader_workgroup_size(shader, axis) > 1;
    for (uint32_t i = 0; has_company && i < shader->functions.count; i++) {
        Function *function = shader->functions.items[i];
        RaceScan scan = {shader, function,
                         .is_same = NEW(shader->context, bool, function->insts.count)};
        scan.races = NEW(shader->context, bool, function->insts.count);
        if (!race_scan_function(&scan)) continue;
        Builder ir = ir_begin(shader, function);
        Copier copier = copier_begin(&ir, function_take_body(shader, function));
        for (Value old = 1; old < copier.source->insts.count; old++) {
            if (scan.races[old])
                race_hide_store(&copier, old);
            else
                copier_copy(&copier, old);
        }
    }
}
