// DXC replaces a global that is only ever assigned whole, or an array within it, by the source of
// that copy. It can then lose the assignment or the initial value, and hangs if the source is the
// global itself. A store to one element of each array first keeps it from trying.
#include "hlsl/writer.h"
#include "ir/build.h"

static bool dxc_copies_to_global(const Shader *shader, const Function *function, const Inst *inst) {
    if (inst->op != OP_STORE || constant_is_zero(&shader->pool, inst->b)) return false;
    const TypeInfo *pointer = type_info(&shader->pool, value_type(shader, function, inst->a));
    return !type_is_numeric(pointer->element) &&
           (pointer->space == SPACE_PRIVATE || pointer->space == SPACE_WORKGROUP);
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

static void dxc_rewrite_copies(Shader *shader, Function *function) {
    Builder ir = ir_begin(shader, function);
    Copier copier = copier_begin(&ir, function_take_body(shader, function));
    for (Value old = 1; old < copier.source->insts.count; old++) {
        const Inst *inst = &copier.source->insts.items[old];
        if (dxc_copies_to_global(shader, copier.source, inst))
            dxc_store_first_parts(&ir, copier_value(&copier, inst->a),
                                  copier_value(&copier, inst->b), false);
        copier_copy(&copier, old);
    }
}

void hlsl_keep_copies_from_dxc(Shader *shader) {
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        Function *function = shader->functions.items[i];
        bool has_work = false;
        for (Value value = 1; value < function->insts.count && !has_work; value++)
            has_work = dxc_copies_to_global(shader, function, &function->insts.items[value]);
        if (has_work) dxc_rewrite_copies(shader, function);
    }
}
