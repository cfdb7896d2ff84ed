// Stores at run-time indices that FXC refuses (X3500), or for which it unrolls the loops around
// until the index is constant (X3511). It can index only within a variable that is an array, and
// there only the arrays.
#include "hlsl/writer.h"
#include "ir/build.h"

// ---- Vectors and matrices ----------------------------------------------------------------------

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

// ---- Arrays within structs ---------------------------------------------------------------------

// The struct that a pointer starts from, if it then indexes an array at run time. Else void.
static Type fxc_indexed_struct(const Shader *shader, const Function *function, Value pointer) {
    const Pool *pool = &shader->pool;
    bool indexes_array = false;
    while (value_is_inst(pointer)) {
        const Inst *step = &function->insts.items[pointer];
        if (step->op != OP_ELEMENT && step->op != OP_MEMBER) break;
        pointer = step->a;
        indexes_array |=
            step->op == OP_ELEMENT && !value_is_constant(step->b) &&
            !type_is_numeric(type_element(pool, value_type(shader, function, pointer)));
    }
    const TypeInfo *root = type_info(pool, value_type(shader, function, pointer));
    bool is_own = root->space == SPACE_FUNCTION || root->space == SPACE_PRIVATE;
    return indexes_array && is_own && type_kind(pool, root->element) == KIND_STRUCT ? root->element
                                                                                    : TYPE_VOID;
}

// Every variable and pointer parameter of such a struct becomes an array of one.
typedef struct {
    Shader *shader;
    bool *is_wrapped; // by type
    uint32_t type_count;
    bool *is_wrapped_global;
} FxcWrapper;

static bool fxc_wraps(const FxcWrapper *wrapper, Type pointer) {
    const TypeInfo *info = type_info(&wrapper->shader->pool, pointer);
    return info->kind == KIND_POINTER && info->space <= SPACE_PRIVATE &&
           info->element < wrapper->type_count && wrapper->is_wrapped[info->element];
}

static Type fxc_wrapped_type(Pool *pool, Type pointer) {
    TypeInfo info = *type_info(pool, pointer);
    return type_pointer(pool, info.space, type_array(pool, info.element, 1), info.access);
}

static bool fxc_is_wrapped_root(const FxcWrapper *wrapper, const Function *source, Value old) {
    if (value_is_global(old)) return wrapper->is_wrapped_global[value_index(old)];
    if (!value_is_inst(old)) return false;
    const Inst *inst = &source->insts.items[old];
    return (inst->op == OP_VAR || inst->op == OP_PARAMETER) && fxc_wraps(wrapper, inst->type);
}

static void fxc_wrap_globals(const FxcWrapper *wrapper) {
    Pool *pool = &wrapper->shader->pool;
    for (uint32_t i = 0; i < wrapper->shader->globals.count; i++) {
        Global *global = &wrapper->shader->globals.items[i];
        if (!fxc_wraps(wrapper, global->type)) continue;
        wrapper->is_wrapped_global[i] = true;
        global->type = fxc_wrapped_type(pool, global->type);
        if (global->initializer)
            global->initializer =
                constant_composite(pool, type_element(pool, global->type), &global->initializer);
    }
}

// ---- The pass ----------------------------------------------------------------------------------

static void fxc_rewrite_function(const FxcWrapper *wrapper, Function *function) {
    Builder ir = ir_begin(wrapper->shader, function);
    Copier copier = copier_begin(&ir, function_take_body(wrapper->shader, function));
    for (Value old = 1; old < copier.source->insts.count; old++) {
        Inst inst = copier_map(&copier, old);
        Operands operands = op_operands(inst.op);
        if (fxc_is_wrapped_root(wrapper, copier.source, old)) {
            inst.type = fxc_wrapped_type(ir.pool, inst.type);
            if (inst.op == OP_VAR && inst.a) {
                Inst array = {.op = OP_CONSTRUCT, .type = type_element(ir.pool, inst.type)};
                inst.a = ir_emit_list(&ir, array, &inst.a, 1);
            }
        } else if (operands != OPERANDS_NONE && operands != OPERANDS_LIST &&
                   fxc_is_wrapped_root(wrapper, copier.source, copier.source->insts.items[old].a)) {
            inst.a = ir_element(&ir, inst.a, ir_u32(&ir, 0));
        }
        if (inst.op == OP_STORE)
            fxc_store(&ir, inst.a, inst.b);
        else
            copier.map[old] = copier_emit(&copier, inst);
    }
}

void hlsl_rewrite_stores_for_fxc(Shader *shader) {
    FxcWrapper wrapper = {shader, .type_count = FIXED_TYPE_COUNT + shader->pool.types.count};
    wrapper.is_wrapped = NEW(shader->context, bool, wrapper.type_count);
    wrapper.is_wrapped_global = NEW(shader->context, bool, shader->globals.count + 1);
    bool has_work = false;
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        const Function *function = shader->functions.items[i];
        for (Value value = 1; value < function->insts.count; value++) {
            const Inst *inst = &function->insts.items[value];
            if (inst->op != OP_STORE) continue;
            Type indexed = fxc_indexed_struct(shader, function, inst->a);
            if (indexed != TYPE_VOID) wrapper.is_wrapped[indexed] = true;
            has_work |= indexed != TYPE_VOID || fxc_refused_step(shader, function, inst->a);
        }
    }
    if (!has_work) return;
    fxc_wrap_globals(&wrapper);
    for (uint32_t i = 0; i < shader->functions.count; i++)
        fxc_rewrite_function(&wrapper, shader->functions.items[i]);
}
