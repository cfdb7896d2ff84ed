// Buffer views: their offsets and sizes, and the lengths that follow from them.
#include "lower/views.h"

static const TypeInfo *view_pointee(const Builder *ir, Type pointer) {
    return type_info(ir->pool, type_element(ir->pool, pointer));
}

static Value view_align(Builder *ir, Type view, Value offset) {
    uint32_t alignment = view_pointee(ir, view)->align;
    return ir_binary(ir, OP_AND, ir_convert(ir, SCALAR_U32, offset), ir_u32(ir, 0 - alignment));
}

// WGSL's MinTypeSize.
static uint32_t view_least_size(const Builder *ir, Type view) {
    const TypeInfo *info = view_pointee(ir, view);
    if (info->kind != KIND_STRUCT || !(info->holds & HOLDS_RUNTIME_SIZE)) return info->size;
    const Member *last = &info->members[info->count - 1];
    return last->offset + type_info(ir->pool, last->type)->size;
}

Value view_within(Builder *ir, Inst inst, uint32_t size) {
    if (inst.op == OP_BUFFER_LENGTH) return ir_u32(ir, size);
    if (view_pointee(ir, inst.type)->holds & HOLDS_RUNTIME_SIZE) {
        inst.op = OP_BUFFER_ARRAY_VIEW;
        inst.b = view_align(ir, inst.type, inst.b);
        inst.c = ir_binary(ir, OP_SUBTRACT, ir_u32(ir, size), inst.b);
    }
    return ir_append(ir, inst);
}

static bool is_view(const Builder *ir, Value pointer) {
    return ir_is(ir, pointer, OP_BUFFER_VIEW) || ir_is(ir, pointer, OP_BUFFER_ARRAY_VIEW);
}

static Value view_size(Builder *ir, Inst view) {
    if (view.op == OP_BUFFER_ARRAY_VIEW) return view.c;
    return ir_binary(ir, OP_SUBTRACT, view_buffer_length(ir, view.a), view.b);
}

// A buffer with a dynamic offset is itself a view.
Value view_buffer_length(Builder *ir, Value buffer) {
    uint32_t size = view_pointee(ir, ir_type(ir, buffer))->count;
    if (size) return ir_u32(ir, size);
    if (is_view(ir, buffer)) return view_size(ir, *ir_inst(ir, buffer));
    return ir_append(ir, (Inst){.op = OP_BUFFER_LENGTH, .type = TYPE_U32, .a = buffer});
}

Value view_array_length(Builder *ir, Value array) {
    Value whole = array;
    uint32_t offset = 0;
    if (ir_is(ir, array, OP_MEMBER)) {
        whole = ir_inst(ir, array)->a;
        offset = view_pointee(ir, ir_type(ir, whole))->members[ir_inst(ir, array)->b].offset;
    }
    if (!is_view(ir, whole))
        return ir_append(ir, (Inst){.op = OP_ARRAY_LENGTH, .type = TYPE_U32, .a = array});
    Value size = view_size(ir, *ir_inst(ir, whole));
    size = ir_binary(ir, OP_SUBTRACT, size, ir_u32(ir, offset));
    return ir_binary(ir, OP_DIVIDE, size, ir_u32(ir, view_pointee(ir, ir_type(ir, array))->stride));
}

static void view_confine(Builder *ir, Inst *view, bool needs_bounds) {
    bool has_size = view->op == OP_BUFFER_ARRAY_VIEW;
    view->b = ir_convert(ir, SCALAR_U32, view->b);
    if (has_size) view->c = ir_convert(ir, SCALAR_U32, view->c);
    if (!needs_bounds) {
        view->b = view_align(ir, view->type, view->b);
        return;
    }
    Value length = view_buffer_length(ir, view->a);
    Value least_size = ir_u32(ir, view_least_size(ir, view->type));
    view->b = ir_binary(ir, OP_MIN, view->b, ir_binary(ir, OP_SUBTRACT, length, least_size));
    view->b = view_align(ir, view->type, view->b);
    if (!has_size) return;
    view->c = ir_binary(ir, OP_MAX, view->c, least_size);
    view->c = ir_binary(ir, OP_MIN, view->c, ir_binary(ir, OP_SUBTRACT, length, view->b));
}

void view_guard(Builder *ir, Inst *view, bool needs_bounds) {
    view_confine(ir, view, needs_bounds);
    if (!is_view(ir, view->a)) return;
    if (view_pointee(ir, view->type)->holds & HOLDS_RUNTIME_SIZE) {
        view->c = view_size(ir, *view);
        view->op = OP_BUFFER_ARRAY_VIEW;
    }
    Inst outer = *ir_inst(ir, view->a);
    view->a = outer.a;
    view->b = ir_binary(ir, OP_ADD, outer.b, view->b);
}
