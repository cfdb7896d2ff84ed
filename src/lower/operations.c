// One operation at a time: its guard, the drivers' workarounds, and its expansion.
#include "lower/views.h"
#include "lower/walk.h"

static bool workaround_replaces(uint32_t workarounds, Op op, Type operand) {
    switch (op) {
    case OP_REFLECT: return workarounds & UMBER_POLYFILL_REFLECT_VEC2_F32 && operand == TYPE_VEC2F;
    case OP_DOT4_U8_PACKED:
    case OP_DOT4_I8_PACKED: return workarounds & UMBER_POLYFILL_DOT_4X8_PACKED;
    case OP_PACK_4X_I8:
    case OP_PACK_4X_U8:
    case OP_PACK_4X_I8_CLAMP:
    case OP_UNPACK_4X_I8:
    case OP_UNPACK_4X_U8: return workarounds & UMBER_POLYFILL_PACK_UNPACK_4X8;
    default: return false;
    }
}

static bool walk_target_has(const void *argument, Op op, Type operand) {
    const Walk *walk = argument;
    uint32_t workarounds = walk->shader->options->workarounds;
    if (workarounds && workaround_replaces(workarounds, op, operand)) return false;
    // HLSL, GLSL and Vulkan leave it undefined below zero, and drivers make use of that.
    if (op == OP_REMAINDER && scalar_is_signed(type_scalar(operand))) return false;
    return op < OP_CONVERT || walk->target->has(walk->shader, op, operand);
}

static bool is_remainder_of_naturals(const Walk *walk, Inst inst) {
    return inst.op == OP_REMAINDER && type_scalar(inst.type) == SCALAR_I32 &&
           range_of(&walk->ranges, inst.a).low >= 0 && range_of(&walk->ranges, inst.b).low >= 0;
}

static Value emit_or_expand(Walk *walk, Inst inst) {
    Builder *ir = &walk->ir;
    Copier *copier = &walk->source->copier;
    Operands operands = op_operands(inst.op);
    Value first = operands == OPERANDS_LIST ? copier->list.items[0] : inst.a;
    Type type = operands == OPERANDS_NONE ? TYPE_VOID : ir_type(ir, first);
    if (!walk_target_has(walk, (Op)inst.op, type)) {
        uint16_t flags = ir->flags;
        ir->flags |= inst.flags & INST_PRECISE;
        Value expanded = expand_inst(ir, walk_target_has, walk, &inst, copier->list.items);
        ir->flags = flags;
        if (value_is_inst(expanded) && !ir_inst(ir, expanded)->origin)
            ir_inst(ir, expanded)->origin = inst.origin;
        if (expanded) return expanded;
    }
    return copier_emit(copier, inst);
}

static Value emit_by_component(Walk *walk, Inst inst) {
    Builder *ir = &walk->ir;
    Value parts[4];
    for (uint32_t i = 0; i < type_width(inst.type); i++) {
        Inst part = inst;
        part.type = type_element(ir->pool, inst.type);
        part.a = ir_extract(ir, inst.a, i);
        part.b = ir_extract(ir, inst.b, i);
        if (inst.op == OP_CLAMP) part.c = ir_extract(ir, inst.c, i);
        parts[i] = emit_or_expand(walk, part);
    }
    return ir_construct(ir, inst.type, parts, type_width(inst.type));
}

static Value emit_with_workarounds(Walk *walk, Inst inst) {
    Builder *ir = &walk->ir;
    uint32_t workarounds = walk->shader->options->workarounds;
    switch (inst.op) {
    case OP_MIN:
    case OP_MAX:
    case OP_CLAMP:
        if (workarounds & UMBER_SCALARIZE_MAX_MIN_CLAMP && type_is_vector(inst.type))
            return emit_by_component(walk, inst);
        break;
    case OP_SUBGROUP_BROADCAST:
    case OP_SUBGROUP_BROADCAST_FIRST:
        if (workarounds & UMBER_POLYFILL_SUBGROUP_BROADCAST_F16 &&
            type_scalar(inst.type) == SCALAR_F16) {
            inst.a = ir_convert(ir, SCALAR_F32, inst.a);
            inst.type = ir_type(ir, inst.a);
            return ir_convert(ir, SCALAR_F16, emit_or_expand(walk, inst));
        }
        break;
    case OP_SUBGROUP_MIN:
    case OP_SUBGROUP_MAX: // the inner one gave all these invocations the same value
        if (workarounds & UMBER_COLLAPSE_SUBGROUP_MIN_MAX &&
            (ir_is(ir, inst.a, OP_SUBGROUP_MIN) || ir_is(ir, inst.a, OP_SUBGROUP_MAX)))
            return inst.a;
        break;
    default: break;
    }
    return emit_or_expand(walk, inst);
}

static Value emit_large_uniform_load(Walk *walk, Value pointer) {
    ir_append(&walk->ir, (Inst){.op = OP_WORKGROUP_BARRIER});
    Value copy = aggregate_load(walk, 0, pointer);
    ir_append(&walk->ir, (Inst){.op = OP_WORKGROUP_BARRIER});
    return copy;
}

Value walk_operation(Walk *walk, Inst inst) {
    Builder *ir = &walk->ir;
    Copier *copier = &walk->source->copier;
    bool is_guarded = !(inst.flags & INST_UNGUARDED);
    switch (inst.op) {
    case OP_ELEMENT: guard_index(walk, &inst); return ir_append(ir, inst);
    case OP_INDEX:
    case OP_EXTRACT: {
        if (inst.op == OP_INDEX) guard_index(walk, &inst);
        Type whole = ir_type(ir, inst.a);
        if (whole >= FIXED_TYPE_COUNT &&
            (type_kind(ir->pool, whole) == KIND_POINTER || type_stays_in_memory(walk, inst.type)))
            return aggregate_part(walk, inst);
        return ir_emit(ir, inst);
    }
    case OP_CONSTRUCT:
        if (type_stays_in_memory(walk, inst.type))
            return aggregate_construct(walk, inst.type, copier->list.items);
        break;
    case OP_WORKGROUP_UNIFORM_LOAD:
        if (type_stays_in_memory(walk, inst.type)) return emit_large_uniform_load(walk, inst.a);
        break;
    case OP_ARRAY_LENGTH: return view_array_length(ir, inst.a);
    case OP_BUFFER_LENGTH: return view_buffer_length(ir, inst.a);
    case OP_BUFFER_VIEW:
    case OP_BUFFER_ARRAY_VIEW:
        if (is_guarded) guard_view(walk, &inst);
        break;
    case OP_DIVIDE:
    case OP_REMAINDER:
        if (is_guarded) guard_division(walk, &inst);
        if (is_remainder_of_naturals(walk, inst)) return copier_emit(copier, inst);
        break;
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        if (is_guarded) guard_shift(walk, &inst);
        break;
    case OP_CONVERT:
        if (is_guarded) guard_conversion(walk, &inst);
        break;
    case OP_TEXTURE_LOAD:
        if (is_guarded) guard_texel(walk, copier->list.items);
        break;
    default: break;
    }
    if (inst.op < OP_CONVERT) return copier_emit(copier, inst);
    return walk->shader->options->workarounds ? emit_with_workarounds(walk, inst)
                                              : emit_or_expand(walk, inst);
}
