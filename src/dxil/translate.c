// The walk over the entry point, and the operations on composite values.
#include "dxil/translate.h"

// An array value with up to this many elements is indexed by selects rather than through memory.
enum { LONGEST_SELECTED_ARRAY = 4 };

// ---- Values ------------------------------------------------------------------------------------

DxValue *dx_new_scalars(DxTranslator *translator, Type type) {
    uint32_t count = type_info(translator->pool, type)->scalar_count;
    size_t limit = translator->context->limits.instructions;
    if (count > limit)
        context_fail_limit(translator->context, NO_SPAN, "the number of scalars in a value", limit);
    return NEW_UNINITIALIZED(translator->context, DxValue, max_u32(count, 1));
}

// Writes the scalars of a constant, or zeros for 0, and gives the end of them.
static DxValue *flatten_constant(DxTranslator *translator, Type type, Value constant,
                                 DxValue *scalars) {
    const Constant *known = constant ? constant_info(translator->pool, constant) : NULL;
    const TypeInfo *info = type_info(translator->pool, type);
    bool is_zero = !known || known->is_zero;
    if (info->kind == KIND_SCALAR) {
        *scalars = dx_constant(translator->code, dx_scalar_type(type_scalar(type)),
                               is_zero ? 0 : known->bits);
        return scalars + 1;
    }
    if (info->kind == KIND_ATOMIC) return flatten_constant(translator, info->element, 0, scalars);
    for (uint32_t i = 0; i < info->count; i++)
        scalars = flatten_constant(translator, type_part(translator->pool, type, i),
                                   is_zero ? 0 : known->parts[i], scalars);
    return scalars;
}

const DxValue *dx_other_scalars(DxTranslator *translator, Value value) {
    DxResult *results =
        value_is_constant(value) ? translator->constant_results : translator->global_results;
    DxResult *known = &results[value_index(value)];
    if (known->scalars) return known->scalars;
    Type type = dx_source_type(translator, value);
    DxValue *scalars = dx_new_scalars(translator, type);
    if (value_is_constant(value))
        flatten_constant(translator, type, value, scalars);
    else
        scalars[0] = dx_handle(translator, dx_resource_of(translator, value), 0, false);
    return known->scalars = scalars;
}

DxValue dx_index(DxTranslator *translator, Value index) {
    Scalar scalar = type_scalar(dx_source_type(translator, index));
    return dx_convert(translator->code, SCALAR_U32, scalar, dx_scalar(translator, index));
}

const DxPrefix *dx_prefixes(DxTranslator *translator, Type structure) {
    const DxPrefix **known = &translator->prefixes[structure - FIXED_TYPE_COUNT];
    if (*known) return *known;
    const TypeInfo *info = type_info(translator->pool, structure);
    DxPrefix *prefixes = NEW(translator->context, DxPrefix, info->count + 1);
    for (uint32_t i = 0; i < info->count; i++) {
        Type member = info->members[i].type;
        prefixes[i + 1].scalars =
            prefixes[i].scalars + type_info(translator->pool, member)->scalar_count;
        prefixes[i + 1].leaves =
            saturate_u32((uint64_t)prefixes[i].leaves + dx_leaf_count(translator, member));
    }
    return *known = prefixes;
}

uint32_t dx_leaf_count(DxTranslator *translator, Type type) {
    while (type_kind(translator->pool, type) == KIND_ARRAY)
        type = type_element(translator->pool, type);
    const TypeInfo *info = type_info(translator->pool, type);
    return info->kind == KIND_STRUCT ? dx_prefixes(translator, type)[info->count].leaves : 1;
}

static uint32_t scalar_count_of(const DxTranslator *translator, Type type) {
    return type_info(translator->pool, type)->scalar_count;
}

// ---- Composites --------------------------------------------------------------------------------

static const DxValue *translate_extract(DxTranslator *translator, const Inst *inst) {
    Type whole = dx_source_type(translator, inst->a);
    bool is_struct = type_kind(translator->pool, whole) == KIND_STRUCT;
    uint32_t before = is_struct ? dx_prefixes(translator, whole)[inst->b].scalars
                                : inst->b * scalar_count_of(translator, inst->type);
    return dx_scalars(translator, inst->a) + before;
}

static DxResult index_descriptors(DxTranslator *translator, const Inst *inst) {
    uint32_t resource = dx_resource_of(translator, value_root(translator->function, inst->a));
    DxValue *handle = dx_new_scalars(translator, inst->type);
    *handle = dx_handle(translator, resource, dx_index(translator, inst->b),
                        inst->flags & INST_NON_UNIFORM);
    if (type_kind(translator->pool, inst->type) == KIND_POINTER)
        return (DxResult){.place = dx_buffer_place(translator, resource, *handle, inst->type)};
    return (DxResult){.scalars = handle};
}

static DxResult translate_index(DxTranslator *translator, const Inst *inst) {
    DxCode *code = translator->code;
    const TypeInfo *whole = type_info(translator->pool, dx_source_type(translator, inst->a));
    if (whole->holds & (HOLDS_HANDLE | HOLDS_POINTER)) return index_descriptors(translator, inst);
    DxValue index = dx_index(translator, inst->b);
    DxValue *results = dx_new_scalars(translator, inst->type);
    bool is_table = whole->kind == KIND_ARRAY && value_is_constant(inst->a);
    if (is_table || (whole->count > LONGEST_SELECTED_ARRAY && !dx_is_constant(code, index))) {
        DxPlace element = dx_element_of(translator, dx_spill(translator, inst->a), index);
        dx_load(translator, &element, results);
        return (DxResult){.scalars = results};
    }
    const DxValue *parts = dx_scalars(translator, inst->a);
    uint32_t width = scalar_count_of(translator, inst->type);
    if (dx_is_constant(code, index)) {
        uint32_t chosen = min_u32((uint32_t)dx_constant_bits(code, index), whole->count - 1);
        return (DxResult){.scalars = parts + width * chosen};
    }
    memcpy(results, parts, width * sizeof *parts);
    for (uint32_t choice = 1; choice < whole->count; choice++) {
        DxValue is_chosen = dx_with_number(code, OP_EQUAL, index, choice);
        for (uint32_t i = 0; i < width; i++)
            results[i] = dx_select(code, is_chosen, parts[choice * width + i], results[i]);
    }
    return (DxResult){.scalars = results};
}

static void translate_construct(DxTranslator *translator, const Inst *inst, DxValue *results) {
    for (uint32_t i = 0; i < inst->c; i++) {
        Value part = inst_list(translator->function, inst)[i];
        const DxValue *scalars = dx_scalars(translator, part);
        uint32_t count = scalar_count_of(translator, dx_source_type(translator, part));
        for (uint32_t j = 0; j < count; j++)
            *results++ = scalars[j];
    }
}

static void translate_componentwise(DxTranslator *translator, const Inst *inst, DxValue *results) {
    static const DxValue none[4] = {0};
    Operands operands = op_operands(inst->op);
    const DxValue *a = dx_scalars(translator, inst->a);
    const DxValue *b = operands >= OPERANDS_AB ? dx_scalars(translator, inst->b) : none;
    const DxValue *c = operands >= OPERANDS_ABC ? dx_scalars(translator, inst->c) : none;
    bool has_one_condition =
        inst->op == OP_SELECT && dx_source_type(translator, inst->c) == TYPE_BOOL;
    Scalar operand = type_scalar(dx_source_type(translator, inst->a));
    for (uint32_t i = 0; i < type_width(inst->type); i++)
        results[i] = dx_operate(translator->code, inst->op, operand,
                                (DxValue[]){a[i], b[i], c[has_one_condition ? 0 : i]});
}

// ---- Products ----------------------------------------------------------------------------------

// Of `count` pairs, where those of `a` are `stride` apart.
static DxValue sum_of_products(DxCode *code, Scalar scalar, const DxValue *a, uint32_t stride,
                               const DxValue *b, uint32_t count) {
    DxValue sum = dx_binary(code, OP_MULTIPLY, scalar, a[0], b[0]);
    for (uint32_t i = 1; i < count; i++) {
        if (scalar_is_float(scalar))
            sum = dx_operate(code, OP_FMA, scalar, (DxValue[]){a[i * stride], b[i], sum});
        else
            sum = dx_binary(code, OP_ADD, scalar, sum,
                            dx_binary(code, OP_MULTIPLY, scalar, a[i * stride], b[i]));
    }
    return sum;
}

static DxValue dot_product(DxCode *code, Scalar scalar, const DxValue *a, const DxValue *b,
                           uint32_t count) {
    if (count == 1 || (scalar != SCALAR_F32 && scalar != SCALAR_F16))
        return sum_of_products(code, scalar, a, 1, b, count);
    DxValue arguments[8];
    memcpy(arguments, a, count * sizeof *a);
    memcpy(arguments + count, b, count * sizeof *b);
    return dx_call(code, DX_Dot2 + (count - 2), dx_scalar_type(scalar), arguments);
}

static void translate_product(DxTranslator *translator, const Inst *inst, DxValue *results) {
    Type left = dx_source_type(translator, inst->a);
    const DxValue *a = dx_scalars(translator, inst->a), *b = dx_scalars(translator, inst->b);
    Scalar scalar = type_scalar(left);
    for (uint32_t i = 0; i < fixed_types[inst->type].scalar_count; i++) {
        if (type_is_matrix(left)) {
            uint32_t rows = type_rows(left), columns = type_columns(left);
            results[i] = sum_of_products(translator->code, scalar, a + i % rows, rows,
                                         b + i / rows * columns, columns);
        } else {
            results[i] = dot_product(translator->code, scalar, a, b + i * type_width(left),
                                     type_width(left));
        }
    }
}

// The operations on four bytes in a word, from shader models 6.4 and 6.6.
static void translate_packed(DxTranslator *translator, const Inst *inst, DxValue *results) {
    enum { PACK_TRUNCATED = 0, PACK_CLAMPED_SIGNED = 2 };
    DxCode *code = translator->code;
    const DxValue *a = dx_scalars(translator, inst->a);
    if (inst->op == OP_DOT4_I8_PACKED || inst->op == OP_DOT4_U8_PACKED) {
        DxValue zero = dx_u32(code, 0), b = dx_scalar(translator, inst->b);
        DxIntrinsic intrinsic =
            inst->op == OP_DOT4_I8_PACKED ? DX_Dot4AddI8Packed : DX_Dot4AddU8Packed;
        results[0] = dx_call(code, intrinsic, DX_I32, (DxValue[]){zero, a[0], b});
    } else if (inst->op == OP_UNPACK_4X_I8 || inst->op == OP_UNPACK_4X_U8) {
        DxValue is_signed = dx_constant(code, DX_I8, inst->op == OP_UNPACK_4X_I8);
        DxValue bytes = dx_call(code, DX_Unpack4x8, DX_I32, (DxValue[]){is_signed, a[0]});
        for (uint32_t i = 0; i < 4; i++)
            results[i] = dx_member(bytes, i);
    } else {
        DxValue mode = dx_constant(
            code, DX_I8, inst->op == OP_PACK_4X_I8_CLAMP ? PACK_CLAMPED_SIGNED : PACK_TRUNCATED);
        results[0] = dx_call(code, DX_Pack4x8, DX_I32, (DxValue[]){mode, a[0], a[1], a[2], a[3]});
    }
}

// ---- The walk ----------------------------------------------------------------------------------

// The operations that rearrange, convert or combine the scalars of their first operand.
static void translate_reshaping(DxTranslator *translator, const Inst *inst, DxValue *results) {
    DxCode *code = translator->code;
    const DxValue *a = dx_scalars(translator, inst->a);
    Type from = dx_source_type(translator, inst->a);
    Scalar scalar = type_scalar(inst->type);
    if (inst->op == OP_BITCAST) {
        dx_reinterpret(code, dx_scalar_type(scalar), results, a, type_width(from));
        return;
    }
    if (inst->op == OP_ALL || inst->op == OP_ANY) {
        results[0] = a[0];
        for (uint32_t i = 1; i < type_width(from); i++)
            results[0] =
                dx_binary(code, inst->op == OP_ALL ? OP_AND : OP_OR, SCALAR_BOOL, results[0], a[i]);
        return;
    }
    for (uint32_t i = 0; i < fixed_types[inst->type].scalar_count; i++) {
        if (inst->op == OP_SWIZZLE)
            results[i] = a[swizzle_component(inst->b, i)];
        else if (inst->op == OP_SPLAT)
            results[i] = a[0];
        else if (inst->op == OP_TRANSPOSE)
            results[i] = a[i % type_columns(from) * type_rows(from) + i / type_columns(from)];
        else
            results[i] = dx_convert(code, scalar, type_scalar(from), a[i]);
    }
}

static void translate_value(DxTranslator *translator, const Inst *inst, DxValue *results) {
    switch (inst->op) {
    case OP_LOAD: dx_load(translator, dx_place(translator, inst->a), results); break;
    case OP_INPUT: dx_read_input(translator, inst->b, results); break;
    case OP_INTERPOLATE_AT_CENTROID:
    case OP_INTERPOLATE_AT_SAMPLE:
    case OP_INTERPOLATE_AT_OFFSET: results[0] = dx_interpolate_input(translator, inst); break;
    case OP_CONSTRUCT: translate_construct(translator, inst, results); break;
    case OP_SWIZZLE:
    case OP_SPLAT:
    case OP_CONVERT:
    case OP_BITCAST:
    case OP_TRANSPOSE:
    case OP_ALL:
    case OP_ANY: translate_reshaping(translator, inst, results); break;
    case OP_DOT:
    case OP_MATRIX_TIMES_VECTOR:
    case OP_VECTOR_TIMES_MATRIX:
    case OP_MATRIX_TIMES_MATRIX: translate_product(translator, inst, results); break;
    case OP_DOT4_I8_PACKED:
    case OP_DOT4_U8_PACKED:
    case OP_PACK_4X_I8:
    case OP_PACK_4X_U8:
    case OP_PACK_4X_I8_CLAMP:
    case OP_UNPACK_4X_I8:
    case OP_UNPACK_4X_U8: translate_packed(translator, inst, results); break;
    case OP_ARRAY_LENGTH:
    case OP_BUFFER_LENGTH: results[0] = dx_buffer_length(translator, inst); break;
    case OP_IS_HELPER_INVOCATION:
        dx_require_model(translator->module, dx_intrinsics[DX_IsHelperLane].shader_model,
                         "HelperInvocation");
        results[0] =
            dx_call_in_epoch(translator->code, DX_IsHelperLane, DX_I1, NULL, ++translator->epoch);
        break;
    default:
        if (op_has(inst->op, IS_ATOMIC))
            dx_translate_atomic(translator, inst, results);
        else if (op_has(inst->op, IS_SUBGROUP))
            dx_translate_subgroup(translator, inst, results);
        else if (op_has(inst->op, IS_COMPONENTWISE | IS_DERIVATIVE))
            translate_componentwise(translator, inst, results);
        else
            context_fail(translator->context, NO_SPAN,
                         "internal error: '%s' was not lowered for DXIL", op_name(inst->op));
    }
}

static void translate_discard(DxTranslator *translator, const Inst *inst) {
    dx_call(translator->code, DX_Discard, DX_VOID,
            (DxValue[]){dx_constant(translator->code, DX_I1, 1)});
    // D3D goes on as a helper, which could keep it in a loop that OpKill was the way out of.
    if (inst->flags & INST_TERMINATES && dx_is_in_loop(translator)) dx_return(translator);
}

static void translate_output(DxTranslator *translator, const Inst *inst) {
    const DxValue *scalars = dx_scalars(translator, inst->a);
    for (uint32_t i = 0; i < scalar_count_of(translator, dx_source_type(translator, inst->a)); i++)
        dx_write_slot(translator, translator->output_slots[inst->b] + i, scalars[i]);
}

static DxResult as_place(DxTranslator *translator, DxPlace place) {
    return (DxResult){.place = dx_keep_place(translator, place)};
}

static DxResult translate_inst(DxTranslator *translator, Value value, const Inst *inst) {
    switch (inst->op) {
    case OP_NOP: break;
    case OP_LET:
        if (type_kind(translator->pool, inst->type) == KIND_POINTER)
            return (DxResult){.place = dx_place(translator, inst->a)};
        return (DxResult){.scalars = dx_scalars(translator, inst->a)};
    case OP_VAR: return (DxResult){.place = dx_declare_variable(translator, value)};
    case OP_MEMBER:
        return as_place(translator, dx_part_of(translator, dx_place(translator, inst->a), inst->b));
    case OP_ELEMENT: {
        const DxPlace *whole = dx_place(translator, inst->a);
        return as_place(translator,
                        dx_element_of(translator, whole, dx_index(translator, inst->b)));
    }
    case OP_BUFFER_VIEW:
    case OP_BUFFER_ARRAY_VIEW: return as_place(translator, dx_view_of(translator, inst));
    case OP_EXTRACT: return (DxResult){.scalars = translate_extract(translator, inst)};
    case OP_INDEX: return translate_index(translator, inst);
    case OP_STORE: {
        const DxPlace *place = dx_place(translator, inst->a);
        dx_store(translator, place, dx_scalars(translator, inst->b));
        break;
    }
    case OP_OUTPUT: translate_output(translator, inst); break;
    case OP_DISCARD: translate_discard(translator, inst); break;
    case OP_STORAGE_BARRIER:
    case OP_TEXTURE_BARRIER:
    case OP_WORKGROUP_BARRIER:
    case OP_MEMORY_BARRIER: dx_translate_barrier(translator, inst); break;
    default: {
        if (op_has(inst->op, IS_DERIVATIVE) && translator->function->stage == UMBER_COMPUTE)
            dx_require_model(translator->module, 66, "a derivative in a compute shader");
        if (op_has(inst->op, IS_TEXTURE)) return dx_translate_texture(translator, inst);
        DxValue *results = dx_new_scalars(translator, inst->type);
        translate_value(translator, inst, results);
        return (DxResult){.scalars = results};
    }
    }
    return (DxResult){0};
}

void dx_translate_plain(DxTranslator *translator, Value value) {
    const Inst *inst = &translator->function->insts.items[value];
    translator->code->is_fast = translator->is_fast && !(inst->flags & INST_PRECISE);
    translator->results[value] = translate_inst(translator, value, inst);
}

static void translate_body(DxTranslator *translator) {
    DxCode *code = translator->code;
    const Function *function = translator->function;
    for (Value value = 1; value < function->insts.count; value++) {
        const Inst *inst = &function->insts.items[value];
        if (!code->block && !op_has(inst->op, DIVIDES_REGION | CLOSES_REGION)) {
            if (op_has(inst->op, OPENS_REGION)) value = inst->c;
        } else if (op_has(inst->op, IS_CONTROL)) {
            dx_translate_control(translator, value);
        } else {
            dx_translate_plain(translator, value);
        }
    }
}

void dx_translate(DxModule *module) {
    Shader *shader = module->shader;
    Context *context = shader->context;
    DxTranslator translator = {
        .module = module,
        .code = &module->code,
        .context = context,
        .shader = shader,
        .pool = &shader->pool,
        .function = shader->entry,
        .is_fast = module->code.is_fast,
    };
    translator.results = NEW_UNINITIALIZED(context, DxResult, shader->entry->insts.count);
    translator.constant_results = NEW(context, DxResult, shader->pool.constants.count);
    translator.constant_tables = NEW(context, const DxPlace *, shader->pool.constants.count);
    translator.global_results = NEW(context, DxResult, shader->globals.count);
    translator.global_resources = NEW(context, uint32_t, shader->globals.count);
    translator.prefixes = NEW(context, const DxPrefix *, shader->pool.types.count);
    ARRAY_PUSH(context, translator.scopes, (DxScope){0});

    dx_plan_variables(&translator);
    dx_declare_outputs(&translator);
    dx_begin_function(&translator);
    translate_body(&translator);
    dx_end_function(&translator);
    dx_store_outputs(&translator);
    dx_append(&module->code, (DxNode){.kind = DX_RETURN});
}
