// Calls of a user's functions (WGSL 11.2) and of value constructors (WGSL 17.1).
#include "wgsl/checker.h"

const char *checker_call_text(const Checker *checker, const WgslNode *call, Text name) {
    enum { MOST_SHOWN = 16 };
    Buffer text = {.context = checker->context};
    buffer_add_text(&text, name);
    buffer_add_char(&text, '(');
    for (uint32_t i = 0; i < min_u32(call->b, MOST_SHOWN); i++) {
        if (i) buffer_add_string(&text, ", ");
        type_print(&text, checker->pool, checker_operand(checker, call, i)->type);
    }
    buffer_add_string(&text, call->b > MOST_SHOWN ? ", ...)" : ")");
    return buffer_string(&text);
}

void checker_operand_count(const Checker *checker, const WgslNode *call, const char *callee,
                           uint32_t wanted) {
    if (call->b == wanted) return;
    Span span = call->b > wanted ? checker_operand(checker, call, wanted)->span : call->span;
    context_fail(checker->context, span, "'%s' takes %u argument%s, not %u", callee, wanted,
                 wanted == 1 ? "" : "s", call->b);
}

// ---- A user's functions ------------------------------------------------------------------------

// A pointer to a buffer of fixed size may stand for one to a smaller buffer, or to one of any size.
static bool checker_buffer_converts(const Checker *checker, Type from, Type to) {
    const TypeInfo *given = type_info(checker->pool, from), *wanted = type_info(checker->pool, to);
    if (given->kind != KIND_POINTER || wanted->kind != KIND_POINTER ||
        given->space != wanted->space || given->access != wanted->access)
        return false;
    given = type_info(checker->pool, given->element);
    wanted = type_info(checker->pool, wanted->element);
    return given->kind == KIND_BUFFER && wanted->kind == KIND_BUFFER &&
           (wanted->holds & HOLDS_RUNTIME_SIZE || (wanted->count && wanted->count < given->count));
}

static void checker_argument(Checker *checker, WgslNode *argument, const WgslLocal *parameter) {
    if (!checker_try_convert(checker, argument, parameter->type) &&
        !checker_buffer_converts(checker, argument->type, parameter->type)) {
        Text subject = text_format(checker->context, "the argument for '%.*s'",
                                   WGSL_QUOTE(checker->module, parameter->span));
        checker_fail_type(checker, argument, parameter->type, subject.data);
    }
    if (type_kind(checker->pool, parameter->type) != KIND_POINTER) return;
    checker->uses |= WGSL_USES_POINTER_ARGUMENT;
    if (argument->flags & CHECKER_IS_PART)
        wgsl_require(checker->module, UMBER_WGSL_UNRESTRICTED_POINTER_PARAMETERS, argument->span,
                     "passing a pointer to a part of a variable");
}

static void checker_user_call(Checker *checker, WgslNode *node, uint32_t callee) {
    const WgslDeclaration *function = &checker->declarations[callee];
    if (function->entry_point)
        wgsl_fail_with_note(checker->context, function->span, "it is declared here", node->span,
                            "'%.*s' is an entry point, which cannot be called",
                            WGSL_QUOTE(checker->module, function->span));
    if (node->b != function->parameter_count)
        checker_operand_count(
            checker, node,
            text_to_string(checker->context, wgsl_text(checker->module, function->span)),
            function->parameter_count);
    for (uint32_t i = 0; i < node->b; i++)
        checker_argument(checker, checker_operand(checker, node, i),
                         &checker->locals[function->first_local + i]);
    node->kind = WGSL_CALL;
    node->op = OP_CALL;
    node->callee = callee;
    node->time = WGSL_RUN_TIME;
    node->type = function->type;
    checker->uses |= function->uses;
    checker_bar_stages(checker, checker->facts[callee].barred_stages, node);
}

// ---- Constructors ------------------------------------------------------------------------------

static _Noreturn void checker_fail_constructor(const Checker *checker, const WgslNode *node,
                                               Span span, Type shape, Span name) {
    Context *context = checker->context;
    context_report(context, UMBER_ERROR, span, "no constructor matches '%s'",
                   checker_call_text(checker, node, wgsl_text(checker->module, name)));
    if (shape == 0) {
        context_report(context, UMBER_NOTE, NO_SPAN, "it takes one scalar of any type, or nothing");
    } else if (shape < FIRST_MATRIX_SHAPE) {
        context_report(context, UMBER_NOTE, NO_SPAN,
                       "it takes scalars and vectors with %u components in all, one scalar for all "
                       "of them, one 'vec%u' to convert, or nothing",
                       type_width(shape), type_width(shape));
    } else {
        uint32_t columns = type_columns(TYPE_F32 + shape), rows = type_rows(TYPE_F32 + shape);
        context_report(context, UMBER_NOTE, NO_SPAN,
                       "it takes %u columns of 'vec%u', %u scalars, or one 'mat%ux%u' to convert, "
                       "all of floats",
                       columns, rows, columns * rows, columns, rows);
    }
    context_stop(context, UMBER_INVALID);
}

// Whether the operands have the shapes that make up a vector or matrix of this shape.
static bool checker_shapes_fit(const Checker *checker, const WgslNode *node, Type shape) {
    uint32_t components = 0, scalars = 0, columns = 0;
    const TypeInfo *info = &fixed_types[TYPE_F32 + shape];
    for (uint32_t i = 0; i < node->b; i++) {
        Type type = checker_operand(checker, node, i)->type;
        if (!type_is_numeric(type) || type_is_matrix(type)) return false;
        components += type_width(type);
        scalars += type_is_scalar(type);
        columns += type % SHAPE_COUNT == info->element % SHAPE_COUNT;
    }
    if (info->kind == KIND_VECTOR) return components == info->count || components == 1;
    return info->kind == KIND_MATRIX && components == info->scalar_count &&
           (scalars == node->b || columns == node->b);
}

// The scalar of a `vec3(...)` or `mat2x2(...)`.
static Scalar checker_infer_scalar(const Checker *checker, const WgslNode *node, Type shape) {
    Scalar scalar = shape < FIRST_MATRIX_SHAPE ? SCALAR_ABSTRACT_INT : SCALAR_ABSTRACT_FLOAT;
    for (uint32_t i = 0; i < node->b; i++) {
        Scalar next = type_scalar(checker_operand(checker, node, i)->type);
        bool is_first_of_vector = i == 0 && shape < FIRST_MATRIX_SHAPE;
        Scalar common = is_first_of_vector ? next : checker_common_scalar(scalar, next);
        if (!common) break; // the operand will be reported
        scalar = common;
    }
    return scalar;
}

// Of a scalar, vector or matrix. `type` lacks its scalar where that is to be inferred.
static void checker_numeric_constructor(Checker *checker, WgslNode *node, Type type, Span name) {
    Type shape = type % SHAPE_COUNT;
    Type first = node->b ? checker_operand(checker, node, 0)->type : TYPE_VOID;
    Scalar scalar = type == shape ? checker_infer_scalar(checker, node, shape) : type_scalar(type);
    node->type = type_with_scalar(shape, scalar);
    if (node->b == 1 && type_is_numeric(first) && first % SHAPE_COUNT == shape) {
        node->kind = WGSL_CONVERT;
        return;
    }
    if (node->b == 0 && (type != shape || shape < FIRST_MATRIX_SHAPE)) return;
    if (!checker_shapes_fit(checker, node, shape))
        checker_fail_constructor(checker, node, node->span, shape, name);
    for (uint32_t i = 0; i < node->b; i++) {
        WgslNode *operand = checker_operand(checker, node, i);
        Type wanted = type_with_scalar(operand->type, scalar);
        if (checker_try_convert(checker, operand, wanted)) continue;
        if (checker_scalar_is_abstract(scalar))
            checker_fail_constructor(checker, node, operand->span, shape, name);
        Text subject = text_format(checker->context, "this part of a '%s'",
                                   checker_type_name(checker, node->type));
        checker_fail_type(checker, operand, wanted, subject.data);
    }
}

static Type checker_infer_array(Checker *checker, const WgslNode *node) {
    if (node->b == 0)
        context_fail(checker->context, node->span,
                     "'array()' needs elements, or a template list as in 'array<f32, 4>()'");
    Type element = checker_operand(checker, node, 0)->type;
    for (uint32_t i = 1; i < node->b; i++) {
        const WgslNode *operand = checker_operand(checker, node, i);
        Type common = checker_common_type(checker, element, operand->type);
        if (!common)
            checker_fail_type(checker, operand, element, "this element, like those before,");
        element = common;
    }
    checker_constructible(checker, element, node->span, "the type of an array's elements");
    Type type = type_array(checker->pool, element, node->b);
    checker_type_limits(checker, type, node->span);
    return type;
}

// Of an array or a struct.
static void checker_aggregate_constructor(Checker *checker, WgslNode *node, Type type) {
    node->type = type;
    checker_constructible(checker, type, node->span, "the type of a constructed value");
    if (node->b == 0) return;
    uint32_t count = type_info(checker->pool, type)->count;
    if (node->b != count)
        checker_operand_count(checker, node, checker_type_name(checker, type), count);
    const Member *members = type_info(checker->pool, type)->members;
    for (uint32_t i = 0; i < count; i++) {
        WgslNode *operand = checker_operand(checker, node, i);
        Type part = type_part(checker->pool, type, i);
        if (checker_try_convert(checker, operand, part)) continue;
        Text subject = members ? text_format(checker->context, "the member '%.*s'",
                                             TEXT_ARGUMENTS(members[i].name))
                               : TEXT_LITERAL("this element");
        checker_fail_type(checker, operand, part, subject.data);
    }
    size_t limit = checker->context->limits.constant_size;
    if (node->time != WGSL_RUN_TIME && type_info(checker->pool, type)->scalar_count > limit)
        context_fail_limit(checker->context, node->span, "the number of scalars in this constant",
                           limit);
}

static void checker_constructor(Checker *checker, WgslNode *node, const WgslNode *callee) {
    node->kind = node->b ? WGSL_CONSTRUCT : WGSL_ZERO;
    if (callee->op == WORD_VECTOR || callee->op == WORD_MATRIX)
        checker_numeric_constructor(checker, node, callee->a, callee->span);
    else if (callee->op == WORD_ARRAY)
        checker_aggregate_constructor(checker, node, checker_infer_array(checker, node));
    else if (callee->op != WORD_TYPE)
        checker_fail_meaning(checker, callee, "a function or a constructible type");
    else if (type_is_numeric(callee->type))
        checker_numeric_constructor(checker, node, callee->type, callee->span);
    else
        checker_aggregate_constructor(checker, node, callee->type);

    const uint32_t *operands = checker->operands + node->a;
    node->op = node->kind == WGSL_CONVERT ? OP_CONVERT : OP_CONSTRUCT;
    if (node->kind == WGSL_ZERO)
        node->constant = constant_zero(checker->pool, node->type);
    else if (node->time == WGSL_CONST_TIME)
        checker_evaluate(checker, node, node->op, operands, node->b);
    if (node->kind == WGSL_CONVERT) node->a = operands[0];
}

void checker_call(Checker *checker, WgslNode *node) {
    const WgslNode *callee = &checker->nodes[node->syntax];
    if (callee->kind != WGSL_INERT) checker_fail_meaning(checker, callee, "a function or a type");
    node->syntax = 0;
    uint32_t time = WGSL_CONST_TIME;
    for (uint32_t i = 0; i < node->b; i++)
        time = max_u32(time, checker_value(checker, checker->operands[node->a + i])->time);
    node->time = (uint8_t)time;

    if (callee->op != WORD_FUNCTION)
        checker_constructor(checker, node, callee);
    else if (callee->a == OP_CALL)
        checker_user_call(checker, node, callee->b);
    else
        checker_builtin(checker, node, callee);
    if (node->type == TYPE_VOID) node->flags |= CHECKER_HAS_NO_VALUE;
}
