// Places: how pointers are followed, and what holds for every kind of memory.
#include "dxil/translate.h"

const DxPlace *dx_keep_place(DxTranslator *translator, DxPlace place) {
    DxPlace *kept = NEW_UNINITIALIZED(translator->context, DxPlace, 1);
    *kept = place;
    return kept;
}

const DxPlace *dx_place(DxTranslator *translator, Value pointer) {
    if (value_is_inst(pointer)) return translator->results[pointer].place;
    DxResult *known = &translator->global_results[value_index(pointer)];
    if (!known->place) {
        uint32_t resource = dx_resource_of(translator, pointer);
        DxValue handle = dx_handle(translator, resource, 0, false);
        known->place =
            dx_buffer_place(translator, resource, handle, dx_source_type(translator, pointer));
    }
    return known->place;
}

DxValue dx_position(DxCode *code, DxValue dynamic, uint32_t scale, uint32_t offset) {
    if (!dynamic) return dx_u32(code, offset);
    DxValue scaled = scale == 1 ? dynamic : dx_with_number(code, OP_MULTIPLY, dynamic, scale);
    return offset ? dx_with_number(code, OP_ADD, scaled, offset) : scaled;
}

DxPlace dx_part_of(DxTranslator *translator, const DxPlace *whole, uint32_t index) {
    const TypeInfo *info = type_info(translator->pool, whole->type);
    DxPlace part = *whole;
    part.type = type_part(translator->pool, whole->type, index);
    if (whole->kind != DX_IN_VARIABLE) {
        part.offset += info->members ? info->members[index].offset : index * info->stride;
    } else if (info->members) {
        part.base += dx_prefixes(translator, whole->type)[index].leaves;
    } else {
        part.scale *= info->count;
        part.offset = whole->offset * info->count + index;
    }
    return part;
}

static uint32_t greatest_common_divisor(uint32_t a, uint32_t b) {
    while (b) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

// Adds `term * step` to a place, keeping in `scale` the largest factor that is known.
static void advance_place(DxCode *code, DxPlace *place, DxValue term, uint32_t step) {
    if (dx_is_constant(code, term)) {
        place->offset += (uint32_t)dx_constant_bits(code, term) * step;
        return;
    }
    if (!place->dynamic) {
        place->dynamic = term;
        place->scale = step;
        return;
    }
    uint32_t common = greatest_common_divisor(place->scale, step);
    DxValue before = dx_position(code, place->dynamic, place->scale / common, 0);
    DxValue added = dx_position(code, term, step / common, 0);
    place->dynamic = dx_binary(code, OP_ADD, SCALAR_U32, before, added);
    place->scale = common;
}

DxPlace dx_element_of(DxTranslator *translator, const DxPlace *whole, DxValue index) {
    const TypeInfo *info = type_info(translator->pool, whole->type);
    DxPlace element = dx_part_of(translator, whole, 0);
    bool in_variable = whole->kind == DX_IN_VARIABLE;
    if (in_variable && !dx_is_constant(translator->code, index))
        element.range =
            whole->dynamic ? saturate_u32((uint64_t)whole->range * element.scale) : info->count;
    advance_place(translator->code, &element, index, in_variable ? 1 : info->stride);
    return element;
}

DxPlace dx_view_of(DxTranslator *translator, const Inst *view) {
    DxCode *code = translator->code;
    DxPlace place = *dx_place(translator, view->a);
    place.type = type_element(translator->pool, view->type);
    DxValue offset = dx_index(translator, view->b);
    // Uniform and workgroup memory are read by rows and words, so it pays to know the alignment.
    uint32_t alignment =
        place.kind == DX_IN_STORAGE ? 1 : type_info(translator->pool, place.type)->align;
    advance_place(code, &place, dx_with_number(code, OP_DIVIDE, offset, alignment), alignment);
    if (view->op == OP_BUFFER_ARRAY_VIEW) {
        DxValue start = dx_position(code, place.dynamic, place.scale, place.offset);
        place.end = dx_binary(code, OP_ADD, SCALAR_U32, start, dx_index(translator, view->c));
    }
    return place;
}

// Loads into `loaded`, or else stores from `stored`, part by part.
static void transfer(DxTranslator *translator, const DxPlace *place, DxValue *loaded,
                     const DxValue *stored) {
    const TypeInfo *info = type_info(translator->pool, place->type);
    if (place->kind == DX_IN_VARIABLE && type_is_numeric(place->type)) {
        if (loaded)
            dx_load_variable(translator, place, loaded);
        else
            dx_store_variable(translator, place, stored);
    } else if (info->kind == KIND_SCALAR || info->kind == KIND_VECTOR) {
        if (loaded)
            dx_load_buffer(translator, place, loaded);
        else
            dx_store_buffer(translator, place, stored);
    } else if (info->kind == KIND_ATOMIC) {
        DxPlace inner = *place;
        inner.type = info->element;
        transfer(translator, &inner, loaded, stored);
    } else {
        for (uint32_t i = 0, done = 0; i < info->count; i++) {
            DxPlace part = dx_part_of(translator, place, i);
            transfer(translator, &part, loaded ? loaded + done : NULL,
                     loaded ? NULL : stored + done);
            done += type_info(translator->pool, part.type)->scalar_count;
        }
    }
}

void dx_load(DxTranslator *translator, const DxPlace *place, DxValue *scalars) {
    transfer(translator, place, scalars, NULL);
}

void dx_store(DxTranslator *translator, const DxPlace *place, const DxValue *scalars) {
    transfer(translator, place, NULL, scalars);
}

// ---- Atomics and barriers ----------------------------------------------------------------------

typedef struct {
    uint8_t on_resource, on_workgroup; // the operations of atomicBinOp and of LLVM's atomicrmw
} DxAtomicCodes;

static DxAtomicCodes atomic_codes(Op op, bool is_signed) {
    switch (op) {
    case OP_ATOMIC_ADD:
    case OP_ATOMIC_SUB: // of the negated operand
        return (DxAtomicCodes){0, 1};
    case OP_ATOMIC_AND: return (DxAtomicCodes){1, 3};
    case OP_ATOMIC_OR:
    case OP_ATOMIC_LOAD: // with zero
        return (DxAtomicCodes){2, 5};
    case OP_ATOMIC_XOR: return (DxAtomicCodes){3, 6};
    case OP_ATOMIC_MIN:
    case OP_ATOMIC_STORE_MIN: return is_signed ? (DxAtomicCodes){4, 8} : (DxAtomicCodes){6, 10};
    case OP_ATOMIC_MAX:
    case OP_ATOMIC_STORE_MAX: return is_signed ? (DxAtomicCodes){5, 7} : (DxAtomicCodes){7, 9};
    default: // an exchange
        return (DxAtomicCodes){8, 0};
    }
}

// `compared` is 0 unless it is a compare-and-exchange. Both give the old value.
static DxValue workgroup_atomic(DxTranslator *translator, const DxPlace *place, uint8_t operation,
                                DxValue compared, DxValue value) {
    DxCode *code = translator->code;
    DxType type = dx_type_of(code, value);
    DxValue position = dx_position(code, place->dynamic, place->scale, place->offset);
    DxNode node = {
        .kind = DX_ATOMIC, .code = operation, .flags = DX_LIVE, .type = type, .b = value};
    node.a = dx_leaf_address(translator, place->base, position);
    node.feature = type == DX_I64 ? DX_FEATURE_WORKGROUP_ATOMIC64 : DX_FEATURE_NONE;
    translator->general_epoch = ++translator->epoch;
    if (!compared) return dx_append(code, node);
    node.kind = DX_EXCHANGE;
    node.type = dx_struct_type(code, (Text){0}, (DxType[]){type, DX_I1}, 2);
    node.b = compared;
    node.c = value;
    DxValue pair = dx_append(code, node);
    return dx_append(code, (DxNode){.kind = DX_EXTRACT, .type = type, .a = pair});
}

static DxValue resource_atomic(DxTranslator *translator, const DxPlace *place, uint8_t operation,
                               DxValue compared, DxValue value) {
    DxCode *code = translator->code;
    DxType type = dx_type_of(code, value);
    DxValue address[3] = {0};
    if (place->kind == DX_IN_TEXEL)
        memcpy(address, place->coordinates, sizeof address);
    else
        address[0] = dx_position(code, place->dynamic, place->scale, place->offset);
    if (type == DX_I64) {
        translator->module->resources.items[place->base].has_atomic64 = true;
        if (place->kind == DX_IN_TEXEL)
            dx_add_feature(translator->module, DX_FEATURE_TYPED_ATOMIC64);
    }
    // It may be how another invocation's writes become visible.
    translator->general_epoch = ++translator->epoch;
    if (compared)
        return dx_call(
            code, DX_AtomicCompareExchange, type,
            (DxValue[]){place->handle, address[0], address[1], address[2], compared, value});
    DxValue operation_code = dx_u32(code, operation);
    return dx_call(
        code, DX_AtomicBinOp, type,
        (DxValue[]){place->handle, operation_code, address[0], address[1], address[2], value});
}

void dx_translate_atomic(DxTranslator *translator, const Inst *inst, DxValue *results) {
    DxCode *code = translator->code;
    const DxPlace *place = dx_place(translator, inst->a);
    Type held = type_kind(translator->pool, place->type) == KIND_ATOMIC
                    ? type_element(translator->pool, place->type)
                    : place->type;
    Scalar scalar = type_scalar(held);
    bool in_workgroup = place->kind == DX_IN_VARIABLE;
    bool is_read_only =
        !in_workgroup && translator->module->resources.items[place->base].resource_class != DX_UAV;
    bool is_workgroup_float = in_workgroup && scalar_is_float(scalar);
    bool may_be_plain = inst->flags & INST_PLAIN || is_read_only || is_workgroup_float;
    if (may_be_plain && place->kind != DX_IN_TEXEL &&
        (inst->op == OP_ATOMIC_LOAD || inst->op == OP_ATOMIC_STORE)) {
        if (inst->op == OP_ATOMIC_LOAD)
            dx_load(translator, place, results);
        else
            dx_store(translator, place, dx_scalars(translator, inst->b));
        return;
    }
    if (is_workgroup_float)
        context_fail(translator->context, NO_SPAN,
                     "D3D12 has no '%s' on a float in workgroup memory", op_name(inst->op));

    DxType type = dx_integer_type(8 * fixed_types[held].size);
    if (type == DX_I64) dx_require_model(translator->module, 66, "a 64-bit atomic");
    bool compares = inst->op == OP_ATOMIC_COMPARE_EXCHANGE;
    DxValue compared = compares ? dx_scalar(translator, inst->b) : 0;
    DxValue value = dx_constant(code, type, 0);
    if (inst->op != OP_ATOMIC_LOAD)
        dx_reinterpret(code, type, &value, dx_scalars(translator, compares ? inst->c : inst->b),
                       type_width(held));
    if (inst->op == OP_ATOMIC_SUB) value = dx_binary(code, OP_NEGATE, scalar, value, 0);

    DxAtomicCodes codes = atomic_codes(inst->op, scalar_is_signed(scalar));
    DxValue old = in_workgroup
                      ? workgroup_atomic(translator, place, codes.on_workgroup, compared, value)
                      : resource_atomic(translator, place, codes.on_resource, compared, value);
    if (inst->type != TYPE_VOID) dx_reinterpret(code, dx_scalar_type(scalar), results, &old, 1);
    if (compares) results[1] = dx_binary(code, OP_EQUAL, scalar, old, compared);
}

void dx_translate_barrier(DxTranslator *translator, const Inst *inst) {
    enum { WAITS = 1, FENCES_UAVS = 2, FENCES_WORKGROUP = 8 };
    uint32_t mode = WAITS | (inst->op == OP_WORKGROUP_BARRIER ? FENCES_WORKGROUP : FENCES_UAVS);
    if (inst->op == OP_MEMORY_BARRIER)
        mode = (inst->b & FENCE_DEVICE ? FENCES_UAVS : 0) |
               (inst->b & FENCE_WORKGROUP ? FENCES_WORKGROUP : 0);
    if (translator->function->stage != UMBER_COMPUTE) mode &= FENCES_UAVS;
    translator->general_epoch = ++translator->epoch;
    if (mode)
        dx_call(translator->code, DX_Barrier, DX_VOID, (DxValue[]){dx_u32(translator->code, mode)});
}
