// Calls of built-in functions (WGSL 17): what each needs, and those that overloads.def cannot say.
#include "wgsl/checker.h"

static UmberWgslFeature checker_builtin_feature(Op op) {
    if (op_has(op, IS_SUBGROUP)) return UMBER_WGSL_SUBGROUPS;
    switch (op) {
    case OP_DOT4_U8_PACKED:
    case OP_DOT4_I8_PACKED:
    case OP_PACK_4X_I8:
    case OP_PACK_4X_U8:
    case OP_PACK_4X_I8_CLAMP:
    case OP_PACK_4X_U8_CLAMP:
    case OP_UNPACK_4X_I8:
    case OP_UNPACK_4X_U8: return UMBER_WGSL_PACKED_4X8_INTEGER_DOT_PRODUCT;
    case OP_TEXTURE_BARRIER: return UMBER_WGSL_READONLY_AND_READWRITE_STORAGE_TEXTURES;
    case OP_ATOMIC_STORE_MAX:
    case OP_ATOMIC_STORE_MIN: return UMBER_WGSL_ATOMIC_VEC2U_MIN_MAX;
    default: return 0;
    }
}

static void checker_builtin_stages(Checker *checker, const WgslNode *node) {
    if (op_has(node->op, IS_BARRIER)) {
        checker->uses |= WGSL_USES_BARRIER;
        checker_bar_stages(checker, CHECKER_VERTEX | CHECKER_FRAGMENT, node);
    } else if (op_has(node->op, IS_DERIVATIVE)) {
        checker->uses |= WGSL_USES_DERIVATIVE;
        checker_bar_stages(checker, CHECKER_VERTEX | CHECKER_COMPUTE, node);
    } else if (op_has(node->op, IS_SUBGROUP | IS_ATOMIC)) {
        if (op_has(node->op, IS_SUBGROUP)) checker->uses |= WGSL_USES_SUBGROUP;
        checker_bar_stages(checker, CHECKER_VERTEX, node);
    }
}

static bool checker_is_negative_abstract(const Checker *checker, const WgslNode *node) {
    if (type_scalar(node->type) != SCALAR_ABSTRACT_INT || !node->constant) return false;
    uint64_t bits = 0;
    for (uint32_t i = 0; i < type_width(node->type); i++)
        bits |= constant_component_bits(checker->pool, node->constant, i);
    return bits >> 63;
}

static void checker_bitcast(Checker *checker, WgslNode *node, const WgslNode *callee) {
    checker_operand_count(checker, node, "bitcast", 1);
    WgslNode *operand = checker_operand(checker, node, 0);
    Type to = node->type = callee->type;
    if (!checker_is_number_or_vector(to))
        context_fail(checker->context, callee->span,
                     "'bitcast' gives a scalar or vector of numbers, not '%s'",
                     checker_type_name(checker, to));
    // An abstract value goes straight to f16, and to u32 so that all 32 bits can be written. If it
    // is negative it goes by way of i32, as in Tint.
    if (type_scalar(to) == SCALAR_F16 ||
        (type_scalar(to) == SCALAR_U32 && !checker_is_negative_abstract(checker, operand)))
        checker_try_convert(checker, operand, to);
    Type from = checker_concretize(checker, operand)->type;
    if (!checker_is_number_or_vector(from) || fixed_types[from].size != fixed_types[to].size)
        context_fail(
            checker->context, operand->span,
            "'bitcast<%s>' takes a scalar or vector of numbers of %u bits in all, not '%s'",
            checker_type_name(checker, to), 8 * fixed_types[to].size,
            checker_type_name(checker, from));
}

// ---- Functions that take a pointer first -------------------------------------------------------

static _Noreturn void checker_fail_pointer(const Checker *checker, const WgslNode *node,
                                           const char *target) {
    const WgslNode *operand = checker_operand(checker, node, 0);
    context_fail(checker->context, operand->span, "'%s' takes a pointer to %s, not '%s'",
                 op_wgsl_name(node->op), target, checker_type_name(checker, operand->type));
}

// What the first of `count` operands points to; TYPE_VOID if it is no pointer.
static Type checker_pointee(const Checker *checker, const WgslNode *node, uint32_t count) {
    if (node->b != count) checker_operand_count(checker, node, op_wgsl_name(node->op), count);
    const TypeInfo *info = type_info(checker->pool, checker_operand(checker, node, 0)->type);
    return info->kind == KIND_POINTER ? info->element : TYPE_VOID;
}

static void checker_atomic(Checker *checker, WgslNode *node) {
    Op op = (Op)node->op;
    uint32_t count = op == OP_ATOMIC_LOAD ? 1 : 2;
    if (op == OP_ATOMIC_COMPARE_EXCHANGE) count = 3;
    const TypeInfo *atomic = type_info(checker->pool, checker_pointee(checker, node, count));
    bool is_wide = op == OP_ATOMIC_STORE_MAX || op == OP_ATOMIC_STORE_MIN;
    Type held = atomic->element;
    if (atomic->kind != KIND_ATOMIC || is_wide != (held == TYPE_VEC2U))
        checker_fail_pointer(checker, node,
                             is_wide ? "an 'atomic<vec2u>'" : "an 'atomic<i32>' or 'atomic<u32>'");
    for (uint32_t i = 1; i < count; i++)
        checker_typed_value(checker, checker->operands[node->a + i], held,
                            "a value for this atomic");
    if (op == OP_ATOMIC_COMPARE_EXCHANGE)
        node->type = type_result_struct(checker->pool, RESULT_COMPARE_EXCHANGE, held);
    else if (op != OP_ATOMIC_STORE && !is_wide)
        node->type = held;
}

static void checker_uniform_load(Checker *checker, WgslNode *node) {
    Type type = checker_pointee(checker, node, 1);
    const WgslNode *pointer = checker_operand(checker, node, 0);
    if (!type || type_info(checker->pool, pointer->type)->space != SPACE_WORKGROUP)
        checker_fail_pointer(checker, node, "'workgroup' memory");
    if (type_kind(checker->pool, type) == KIND_ATOMIC) type = type_element(checker->pool, type);
    checker_constructible(checker, type, pointer->span, "what 'workgroupUniformLoad' loads");
    node->type = type;
}

static void checker_array_length(Checker *checker, WgslNode *node) {
    const TypeInfo *array = type_info(checker->pool, checker_pointee(checker, node, 1));
    if (array->kind != KIND_ARRAY || !(array->holds & HOLDS_RUNTIME_SIZE))
        checker_fail_pointer(checker, node, "an array of run-time size");
    node->type = TYPE_U32;
}

static Type checker_buffer_operand(const Checker *checker, const WgslNode *node, uint32_t count) {
    Type buffer = checker_pointee(checker, node, count);
    if (type_kind(checker->pool, buffer) != KIND_BUFFER)
        checker_fail_pointer(checker, node, "a 'buffer'");
    return buffer;
}

static void checker_buffer_view(Checker *checker, WgslNode *node, const WgslNode *callee) {
    Type buffer = checker_buffer_operand(checker, node, node->op == OP_BUFFER_VIEW ? 2 : 3);
    TypeInfo pointer = *type_info(checker->pool, checker_operand(checker, node, 0)->type);
    Type view = callee->type;
    checker_view_type(checker, view, pointer.space, callee->span);
    if (node->op == OP_BUFFER_ARRAY_VIEW && !(checker_holds(checker, view) & HOLDS_RUNTIME_SIZE))
        context_fail(checker->context, callee->span,
                     "'bufferArrayView' needs a type of run-time size, not '%s'",
                     checker_type_name(checker, view));

    Value known[3] = {0};
    for (uint32_t i = 1; i < node->b; i++) {
        const WgslNode *operand = checker_integer_value(
            checker, checker->operands[node->a + i], i == 1 ? "a view's offset" : "a view's size");
        if (operand->time == WGSL_CONST_TIME) known[i] = operand->constant;
    }
    FoldError error;
    uint32_t alignment = wgsl_required_alignment(checker->module, view, pointer.space);
    if (!fold_check_view(checker->pool, buffer, view, alignment, known[1], known[2], &error))
        checker_fold_error(checker, &error, node, checker->operands + node->a);
    node->type = type_pointer(checker->pool, pointer.space, view, pointer.access);
    node->flags = CHECKER_IS_PART;
}

// ---- Any built-in function ---------------------------------------------------------------------

// Gives false for a function that has a row in overloads.def.
static bool checker_irregular_builtin(Checker *checker, WgslNode *node, const WgslNode *callee) {
    if (op_has(node->op, IS_TEXTURE)) {
        checker_texture_builtin(checker, node);
    } else if (op_has(node->op, IS_ATOMIC)) {
        checker_atomic(checker, node);
    } else if (node->op == OP_WORKGROUP_UNIFORM_LOAD) {
        checker_uniform_load(checker, node);
    } else if (node->op == OP_ARRAY_LENGTH) {
        checker_array_length(checker, node);
    } else if (node->op == OP_BUFFER_LENGTH) {
        checker_buffer_operand(checker, node, 1);
        node->type = TYPE_U32;
    } else if (node->op == OP_BUFFER_VIEW || node->op == OP_BUFFER_ARRAY_VIEW) {
        checker_buffer_view(checker, node, callee);
    } else {
        return false;
    }
    return true;
}

void checker_builtin(Checker *checker, WgslNode *node, const WgslNode *callee) {
    Op op = (Op)callee->a;
    node->kind = WGSL_BUILTIN;
    node->op = (uint16_t)op;
    UmberWgslFeature feature = checker_builtin_feature(op);
    if (feature) wgsl_require(checker->module, feature, callee->span, NULL);
    if (!callee->type && checker_takes_template(callee))
        context_fail(checker->context, callee->span, "'%s' needs a type, as in '%s<u32>(...)'",
                     op_wgsl_name(op), op_wgsl_name(op));
    if (!op_has(op, IS_CONST)) {
        node->time = WGSL_RUN_TIME;
        checker_builtin_stages(checker, node);
        if (checker_irregular_builtin(checker, node, callee)) return;
    }

    if (op == OP_BITCAST)
        checker_bitcast(checker, node, callee);
    else
        checker_resolve_overload(checker, node);
    if (op == OP_SUBGROUP_BROADCAST || op == OP_QUAD_BROADCAST)
        checker_known_by(checker, checker_operand(checker, node, 1), WGSL_CONST_TIME,
                         "the invocation to broadcast from");
    checker_evaluate(checker, node, op, checker->operands + node->a, node->b);
}
