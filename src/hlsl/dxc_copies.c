// DXC replaces a global that is only ever copied to by the source of that copy. If the source is
// the global itself, by however many steps, it hangs or makes the contents undefined. It does so
// for each array within a struct too. A store to one element of each keeps it from trying.
#include "hlsl/writer.h"
#include "ir/build.h"

enum { IS_COPIED_FROM = 1, IS_COPIED_TO = 2, IS_COPIED_BOTH_WAYS = 3 };

// The private or workgroup variable in which a LOAD or STORE reaches an array or struct, or 0.
static Value dxc_copied_global(const Shader *shader, const Function *function, const Inst *inst) {
    if (inst->op != OP_LOAD && inst->op != OP_STORE) return 0;
    const TypeInfo *pointer = type_info(&shader->pool, value_type(shader, function, inst->a));
    if (type_is_numeric(pointer->element)) return 0;
    if (pointer->space != SPACE_PRIVATE && pointer->space != SPACE_WORKGROUP) return 0;
    return value_root(function, inst->a);
}

static void dxc_store_first_parts(Builder *ir, Value pointer, Value value, bool is_in_array) {
    TypeInfo info = *type_info(ir->pool, ir_type(ir, value));
    if (info.kind == KIND_ARRAY) {
        Value element = ir_element(ir, pointer, ir_u32(ir, 0));
        dxc_store_first_parts(ir, element, ir_extract(ir, value, 0), true);
    } else if (info.kind != KIND_STRUCT) {
        ir_store(ir, pointer, value);
    }
    for (uint32_t i = 0; info.kind == KIND_STRUCT && i < info.count; i++) {
        if (i > 0 && !is_in_array &&
            !(type_info(ir->pool, info.members[i].type)->holds & HOLDS_ARRAY))
            continue;
        Value member = ir_member(ir, pointer, i);
        dxc_store_first_parts(ir, member, ir_extract(ir, value, i), is_in_array);
    }
}

static void dxc_rewrite_copies(Shader *shader, Function *function, const uint8_t *copies) {
    Builder ir = ir_begin(shader, function);
    Copier copier = copier_begin(&ir, function_take_body(shader, function));
    for (Value old = 1; old < copier.source->insts.count; old++) {
        const Inst *inst = &copier.source->insts.items[old];
        Value global = inst->op == OP_STORE ? dxc_copied_global(shader, copier.source, inst) : 0;
        if (global && copies[value_index(global)] == IS_COPIED_BOTH_WAYS)
            dxc_store_first_parts(&ir, copier_value(&copier, inst->a),
                                  copier_value(&copier, inst->b), false);
        copier_copy(&copier, old);
    }
}

void hlsl_break_copy_cycles_for_dxc(Shader *shader) {
    uint8_t *copies = NEW(shader->context, uint8_t, shader->globals.count + 1);
    bool has_work = false;
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        const Function *function = shader->functions.items[i];
        for (Value value = 1; value < function->insts.count; value++) {
            const Inst *inst = &function->insts.items[value];
            Value global = dxc_copied_global(shader, function, inst);
            if (!global) continue;
            copies[value_index(global)] |= inst->op == OP_LOAD ? IS_COPIED_FROM : IS_COPIED_TO;
            has_work |= copies[value_index(global)] == IS_COPIED_BOTH_WAYS;
        }
    }
    for (uint32_t i = 0; has_work && i < shader->functions.count; i++)
        dxc_rewrite_copies(shader, shader->functions.items[i], copies);
}
