// Large arrays, and structs that hold them, are zeroed and copied by loops.
#include "lower/walk.h"

static Type aggregate_pointee(const Builder *ir, Value pointer) {
    return type_element(ir->pool, ir_type(ir, pointer));
}

// With 0 for `from`, writes zeros. It recurses as deep as the type.
static void aggregate_transfer(Walk *walk, Value to, Value from) {
    Builder *ir = &walk->ir;
    Type type = aggregate_pointee(ir, to);
    TypeInfo info = *type_info(ir->pool, type);
    if (!type_is_large(walk, type)) {
        ir_store(ir, to, from ? ir_load(ir, from) : constant_zero(ir->pool, type));
    } else if (info.kind == KIND_ARRAY) {
        CountingLoop loop = counting_loop_begin(ir, ir_u32(ir, 0), 1, info.count);
        Value element = ir_element(ir, to, loop.index);
        aggregate_transfer(walk, element, from ? ir_element(ir, from, loop.index) : 0);
        counting_loop_end(ir, loop);
    } else {
        for (uint32_t i = 0; i < info.count; i++) {
            Value member = ir_member(ir, to, i);
            aggregate_transfer(walk, member, from ? ir_member(ir, from, i) : 0);
        }
    }
}

// A private variable that holds a constant and is never written.
static Value constant_home(Walk *walk, Value constant) {
    uint32_t hash = hash_word(0, constant);
    TableProbe probe = table_probe(&walk->constant_home_table, hash);
    for (Value global; (global = table_next(&probe));) {
        if (shader_global(walk->shader, global)->initializer == constant) return global;
    }
    Pool *pool = walk->ir.pool;
    Type type = type_pointer(pool, SPACE_PRIVATE, constant_type(pool, constant), ACCESS_READ_WRITE);
    Global home = {.name = TEXT_LITERAL("table"),
                   .type = type,
                   .space = SPACE_PRIVATE,
                   .initializer = constant};
    Value global = shader_add_global(walk->shader, home);
    table_add(walk->context, &walk->constant_home_table, hash, global);
    return global;
}

// Whether storing `value` takes loops.
static bool takes_loops(const Walk *walk, Value value) {
    Type type = ir_type(&walk->ir, value);
    if (type < FIXED_TYPE_COUNT) return false;
    if (constant_is_zero(walk->ir.pool, value)) return type_is_large(walk, type);
    if (value_is_constant(value)) return type_stays_in_memory(walk, type);
    return type_kind(walk->ir.pool, type) == KIND_POINTER;
}

void aggregate_store(Walk *walk, Value pointer, Value value) {
    if (!takes_loops(walk, value))
        ir_store(&walk->ir, pointer, value);
    else if (constant_is_zero(walk->ir.pool, value))
        aggregate_transfer(walk, pointer, 0);
    else
        aggregate_transfer(walk, pointer,
                           value_is_constant(value) ? constant_home(walk, value) : value);
}

Value aggregate_variable(Walk *walk, Inst var) {
    Value initial = var.a;
    if (!takes_loops(walk, initial)) return ir_append(&walk->ir, var);
    var.a = 0;
    Value variable = ir_append(&walk->ir, var);
    aggregate_store(walk, variable, initial);
    return variable;
}

// A part of a large value, which is a pointer into the same memory, counts as a use of it.
static bool is_large_part(const Pool *pool, const Inst *inst) {
    return (inst->op == OP_EXTRACT || inst->op == OP_INDEX || inst->op == OP_LET) &&
           type_is_large_array(pool, inst->type);
}

static bool passes_pointers(const Walk *walk, const Inst *call) {
    const Function *function = walk->source->copier.source;
    for (uint32_t i = 0; i < call->c; i++) {
        Type type = value_type(walk->shader, function, inst_list(function, call)[i]);
        if (type_kind(walk->ir.pool, type) == KIND_POINTER) return true;
    }
    return false;
}

// Whether what a LOAD reads stays as it is for as long as the value is used.
static bool outlasts_uses(Walk *walk, Value load, const TypeInfo *pointer) {
    enum { LOOK_AHEAD = 256 };
    if (pointer->access == ACCESS_READ) return true;
    WalkSource *source = walk->source;
    if (!source->last_uses)
        source->last_uses = function_last_uses(walk->shader, source->copier.source, is_large_part);
    Value last_use = source->last_uses[load];
    if (last_use > load + LOOK_AHEAD) return false;
    for (Value old = load + 1; old <= last_use; old++) {
        const Inst *inst = walk_source_inst(walk, old);
        if (inst->op == OP_STORE && old == last_use) break; // one type: all or nothing overlaps
        if (inst->op == OP_CALL && pointer->space == SPACE_FUNCTION && !passes_pointers(walk, inst))
            continue;
        if (inst->op == OP_LOOP || op_has(inst->op, WRITES_MEMORY)) return false;
    }
    return true;
}

Value aggregate_load(Walk *walk, Value old, Value pointer) {
    Builder *ir = &walk->ir;
    if (old && outlasts_uses(walk, old, type_info(ir->pool, ir_type(ir, pointer)))) return pointer;
    Value copy = ir_var(ir, aggregate_pointee(ir, pointer), 0);
    aggregate_transfer(walk, copy, pointer);
    return copy;
}

Value aggregate_construct(Walk *walk, Type type, const Value *parts) {
    Builder *ir = &walk->ir;
    TypeInfo info = *type_info(ir->pool, type);
    uint32_t constants = 0;
    while (constants < info.count && value_is_constant(parts[constants]))
        constants++;
    if (constants == info.count) return constant_composite(ir->pool, type, parts);
    Value variable = ir_var(ir, type, 0);
    for (uint32_t i = 0; i < info.count; i++) {
        Value part = info.kind == KIND_ARRAY ? ir_element(ir, variable, ir_u32(ir, i))
                                             : ir_member(ir, variable, i);
        aggregate_store(walk, part, parts[i]);
    }
    return variable;
}

Value aggregate_part(Walk *walk, Inst inst) {
    Builder *ir = &walk->ir;
    if (constant_is_zero(ir->pool, inst.a)) return constant_zero(ir->pool, inst.type);
    if (value_is_constant(inst.a) && inst.op == OP_INDEX && !value_is_constant(inst.b))
        inst.a = constant_home(walk, inst.a);
    if (type_kind(ir->pool, ir_type(ir, inst.a)) != KIND_POINTER) return ir_emit(ir, inst);
    Value part;
    if (type_kind(ir->pool, aggregate_pointee(ir, inst.a)) == KIND_STRUCT)
        part = ir_member(ir, inst.a, inst.b);
    else
        part = ir_element(ir, inst.a, inst.op == OP_INDEX ? inst.b : ir_u32(ir, inst.b));
    return type_is_large(walk, inst.type) ? part : ir_load(ir, part);
}
