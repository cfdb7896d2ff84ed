// FXC keeps vectors, matrices and the members of structs in registers that it cannot index when
// storing. It then unrolls the loops around until the index is constant, or fails (X3500, X3511).
// This pass gives each such store constant indices, or a whole variable to index.
#include "hlsl/writer.h"
#include "ir/build.h"

static Type fxc_pointee(const Builder *ir, Value pointer) {
    return type_element(ir->pool, ir_type(ir, pointer));
}

// Whether this step of a pointer is one that FXC cannot store through.
static bool fxc_refuses_step(const Shader *shader, const Function *function, const Inst *step) {
    if (step->op != OP_ELEMENT || value_is_constant(step->b)) return false;
    const TypeInfo *pointer = type_info(&shader->pool, value_type(shader, function, step->a));
    if (pointer->space != SPACE_FUNCTION && pointer->space != SPACE_PRIVATE) return false;
    return type_is_numeric(pointer->element);
}

// The refused step nearest to the variable, or 0.
static Value fxc_refused_step(const Shader *shader, const Function *function, Value pointer) {
    Value refused = 0;
    while (value_is_inst(pointer)) {
        const Inst *step = &function->insts.items[pointer];
        if (step->op != OP_ELEMENT && step->op != OP_MEMBER) break;
        if (fxc_refuses_step(shader, function, step)) refused = pointer;
        pointer = step->a;
    }
    return refused;
}

// `vector` with its component at `index` replaced.
static Value fxc_with_component(Builder *ir, Value vector, Value index, Value component) {
    uint32_t width = type_width(ir_type(ir, vector));
    Type index_type = ir_type(ir, index);
    Value positions[4];
    for (uint32_t i = 0; i < width; i++)
        positions[i] = constant_integer(ir->pool, index_type, i);
    Value all =
        constant_composite(ir->pool, type_vector(type_scalar(index_type), width), positions);
    Value is_chosen = ir_compare(ir, OP_EQUAL, ir_splat(ir, width, index), all);
    return ir_select(ir, is_chosen, ir_splat(ir, width, component), vector);
}

static void fxc_store(Builder *ir, Value pointer, Value value) {
    Value refused = fxc_refused_step(ir->shader, ir->function, pointer);
    if (!refused) {
        ir_store(ir, pointer, value);
        return;
    }
    Inst step = *ir_inst(ir, refused);
    Type whole = fxc_pointee(ir, step.a);
    if (type_is_vector(whole)) {
        ir_store(ir, step.a, fxc_with_component(ir, ir_load(ir, step.a), step.b, value));
        return;
    }
    if (pointer != refused)
        value = fxc_with_component(ir, ir_load(ir, refused), ir_inst(ir, pointer)->b, value);
    for (uint32_t i = 0; i < type_columns(whole); i++) {
        Value column = ir_element(ir, step.a, ir_u32(ir, i));
        Value is_chosen = ir_compare(ir, OP_EQUAL, step.b, ir_integer_like(ir, step.b, i));
        ir_store(ir, column, ir_select(ir, is_chosen, value, ir_load(ir, column)));
    }
}

static bool fxc_refuses_function(const Shader *shader, const Function *function) {
    for (Value value = 1; value < function->insts.count; value++) {
        const Inst *inst = &function->insts.items[value];
        if (inst->op == OP_STORE && fxc_refused_step(shader, function, inst->a)) return true;
    }
    return false;
}

void hlsl_rewrite_for_fxc(Shader *shader) {
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        Function *function = shader->functions.items[i];
        if (!fxc_refuses_function(shader, function)) continue;
        Builder ir = ir_begin(shader, function);
        Copier copier = copier_begin(&ir, function_take_body(shader, function));
        for (Value old = 1; old < copier.source->insts.count; old++) {
            Inst inst = copier_map(&copier, old);
            if (inst.op == OP_STORE)
                fxc_store(&ir, inst.a, inst.b);
            else
                copier.map[old] = copier_emit(&copier, inst);
        }
    }
}
