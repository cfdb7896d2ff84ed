// WebGPU's guarantees for single operations, left out where a range or the hardware gives them.
#include "lower/views.h"
#include "lower/walk.h"

#include <float.h>
#include <math.h>

static bool is_unchecked_binding(const Walk *walk, const Global *global) {
    const UmberEmitOptions *options = walk->shader->options;
    if (global->space != SPACE_UNIFORM && global->space != SPACE_STORAGE &&
        global->space != SPACE_HANDLE)
        return false;
    for (size_t i = 0; i < options->unchecked_binding_count; i++) {
        const UmberBindingPoint *point = &options->unchecked_bindings[i];
        if (point->group == global->group && point->binding == global->binding) return true;
    }
    return false;
}

// Of a pointer or handle.
static bool needs_bounds(const Walk *walk, Value access) {
    Value root = value_root(walk->ir.function, access);
    if (!value_is_global(root)) return true;
    const Global *global = shader_global(walk->shader, root);
    if (is_unchecked_binding(walk, global)) return false;
    if (global->space != SPACE_STORAGE || !walk->target->bounds_storage_buffers) return true;
    return walk->hooks.is_open_ended && walk->hooks.is_open_ended(walk->hooks.user, root);
}

// A negative index is a large one.
static Value clamp_below(Builder *ir, Value index, Value count) {
    Value last = ir_binary(ir, OP_SUBTRACT, count, ir_integer_like(ir, count, 1));
    return ir_binary(ir, OP_MIN, ir_convert(ir, SCALAR_U32, index), last);
}

void guard_index(Walk *walk, Inst *inst) {
    Builder *ir = &walk->ir;
    bool is_checked = !walk->shader->options->no_bounds_checks && !(inst->flags & INST_UNGUARDED);
    // Compilers refuse a constant index that is out of range, so that is clamped in any case.
    if (!is_checked && !value_is_constant(inst->b)) return;
    const TypeInfo *whole = type_info(ir->pool, ir_type(ir, inst->a));
    bool is_pointer = whole->kind == KIND_POINTER;
    if (is_pointer) whole = type_info(ir->pool, whole->element);
    uint32_t count = whole->count;
    if (value_is_constant(inst->b)) {
        uint64_t index = constant_bits(ir->pool, inst->b);
        uint32_t last = max_u32(count, 1) - 1; // a run-time length is at least 1
        if (index <= last) return;
        if (count || index > INT32_MAX) {
            inst->b = ir_u32(ir, last);
            return;
        }
    }
    // An array of descriptors with no bound has no length to ask for.
    if (whole->holds & (HOLDS_HANDLE | HOLDS_POINTER) && count == 0) return;
    if (!is_checked) return;
    if ((is_pointer || whole->holds & HOLDS_HANDLE) && !needs_bounds(walk, inst->a)) return;
    bool is_in_range = count ? range_is_within(range_of(&walk->ranges, inst->b), 0, count - 1)
                             : range_is_below_length(&walk->ranges, inst->b, inst->a);
    if (is_in_range) return;
    Value length = count ? ir_u32(ir, count) : view_array_length(ir, inst->a);
    inst->b = clamp_below(ir, inst->b, length);
}

void guard_view(Walk *walk, Inst *inst) {
    bool is_bounded = !walk->shader->options->no_bounds_checks && needs_bounds(walk, inst->a);
    view_guard(&walk->ir, inst, is_bounded);
}

// x / 0 and MIN / -1 divide by 1, which gives WGSL's quotients and remainders.
void guard_division(Walk *walk, Inst *inst) {
    Builder *ir = &walk->ir;
    Scalar scalar = type_scalar(inst->type);
    if (!scalar_is_integer(scalar) || walk->shader->options->no_division_guards) return;
    Range divisor = range_of(&walk->ranges, inst->b);
    bool may_be_zero = range_holds(divisor, 0);
    if (scalar_is_unsigned(scalar)) {
        if (may_be_zero) inst->b = ir_binary(ir, OP_MAX, inst->b, ir_integer_like(ir, inst->b, 1));
        return;
    }
    int64_t least = scalar_to_integer(scalar, (uint64_t)1 << (scalar_bits(scalar) - 1));
    Value is_bad = 0;
    if (range_holds(divisor, -1) && range_holds(range_of(&walk->ranges, inst->a), least)) {
        Value is_least = ir_compare(ir, OP_EQUAL, inst->a, ir_integer_like(ir, inst->a, least));
        Value negates = ir_compare(ir, OP_EQUAL, inst->b, ir_integer_like(ir, inst->b, -1));
        is_bad = ir_binary(ir, OP_AND, is_least, negates);
    }
    if (may_be_zero) {
        Value is_zero = ir_compare(ir, OP_EQUAL, inst->b, ir_integer_like(ir, inst->b, 0));
        is_bad = is_bad ? ir_binary(ir, OP_OR, is_zero, is_bad) : is_zero;
    }
    if (is_bad) inst->b = ir_select(ir, is_bad, ir_integer_like(ir, inst->b, 1), inst->b);
}

void guard_shift(Walk *walk, Inst *inst) {
    Builder *ir = &walk->ir;
    if (!walk->shader->options->guard_spirv) return;
    if (walk->target->masks_shift_counts && !value_is_constant(inst->b)) return;
    uint32_t largest = scalar_bits(type_scalar(inst->type)) - 1;
    if (!range_is_within(range_of(&walk->ranges, inst->b), 0, largest))
        inst->b = ir_binary(ir, OP_AND, inst->b, ir_integer_like(ir, inst->b, largest));
}

static int significand_bits(Scalar scalar) {
    if (scalar == SCALAR_F16) return 11;
    return scalar == SCALAR_F32 ? FLT_MANT_DIG : DBL_MANT_DIG;
}

// A float is clamped to the least and greatest that both its type and the integer's can hold.
void guard_conversion(Walk *walk, Inst *inst) {
    Builder *ir = &walk->ir;
    Scalar from = type_scalar(ir_type(ir, inst->a)), to = type_scalar(inst->type);
    if (!scalar_is_float(from) || !scalar_is_integer(to) || !walk->shader->options->guard_spirv)
        return;
    const double largest_f16 = 65504;
    int precision = significand_bits(from);
    int bits = (int)scalar_bits(to) - scalar_is_signed(to);
    double high = ldexp(1, bits) - ldexp(1, bits > precision ? bits - precision : 0);
    double low = scalar_is_signed(to) ? -ldexp(1, bits) : 0;
    if (from == SCALAR_F16) {
        high = fmin(high, largest_f16);
        low = fmax(low, -largest_f16);
    }
    inst->a = ir_binary(ir, OP_MAX, inst->a, ir_float_like(ir, inst->a, low));
    inst->a = ir_binary(ir, OP_MIN, inst->a, ir_float_like(ir, inst->a, high));
}

static Value query_texture(Builder *ir, Op op, Type type, Value image, Value level) {
    Value list[TEXTURE_OPERAND_COUNT] = {[TEXTURE_IMAGE] = image, [TEXTURE_LEVEL] = level};
    return ir_emit_list(ir, (Inst){.op = op, .type = type}, list, TEXTURE_OPERAND_COUNT);
}

// Only loads: every API drops a store that is out of bounds.
void guard_texel(Walk *walk, Value *list) {
    Builder *ir = &walk->ir;
    Value image = list[TEXTURE_IMAGE];
    if (walk->target->bounds_texels || walk->shader->options->no_bounds_checks ||
        !needs_bounds(walk, image))
        return;
    Type type = ir_type(ir, image);
    bool is_multisampled = type_info(ir->pool, type)->texture.multisampled;
    Op level_count = is_multisampled ? OP_TEXTURE_NUM_SAMPLES : OP_TEXTURE_NUM_LEVELS;
    Value *level = &list[TEXTURE_LEVEL];
    if (*level && !constant_is_zero(ir->pool, *level) &&
        walk->target->has(walk->shader, level_count, type))
        *level = clamp_below(ir, *level, query_texture(ir, level_count, TYPE_U32, image, 0));
    if (list[TEXTURE_LAYER]) {
        Value layers = query_texture(ir, OP_TEXTURE_NUM_LAYERS, TYPE_U32, image, 0);
        list[TEXTURE_LAYER] = clamp_below(ir, list[TEXTURE_LAYER], layers);
    }
    Type size_type = type_with_scalar(ir_type(ir, list[TEXTURE_COORDINATES]), SCALAR_U32);
    Value size =
        query_texture(ir, OP_TEXTURE_DIMENSIONS, size_type, image, is_multisampled ? 0 : *level);
    list[TEXTURE_COORDINATES] = clamp_below(ir, list[TEXTURE_COORDINATES], size);
}
