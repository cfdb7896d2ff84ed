// What happens to a value on the way to its user: the load rule, automatic conversion
// (WGSL 6.1.2), and constant evaluation.
#include "wgsl/checker.h"

void checker_load(Checker *checker, WgslNode *node) {
    if (node->flags & CHECKER_HAS_NO_VALUE) {
        if (node->kind == WGSL_INERT) checker_fail_meaning(checker, node, "a value");
        context_fail(checker->context, node->span, "this call gives no value");
    }
    WgslNode *base = &checker->nodes[node->kind == WGSL_SWIZZLE ? node->a : 0];
    if (base->flags & WGSL_IS_REFERENCE) { // read the vector, then swizzle it
        base->flags |= WGSL_IS_LOADED;
        node->flags = 0;
        return;
    }
    node->flags |= WGSL_IS_LOADED;
    if (node->type < FIXED_TYPE_COUNT) return;
    uint32_t holds = checker_holds(checker, node->type);
    if (holds & CHECKER_NOT_CONSTRUCTIBLE & ~HOLDS_HANDLE)
        context_fail(checker->context, node->span, "'%s' cannot be read as a value; %s",
                     checker_type_name(checker, node->type),
                     type_kind(checker->pool, node->type) == KIND_ATOMIC
                         ? "pass its address to an atomic function, as in 'atomicLoad(&x)'"
                         : "use a part of it, or take its address with '&'");
}

// ---- Automatic conversion ----------------------------------------------------------------------

static bool checker_scalar_converts(Scalar from, Scalar to) {
    if (from == SCALAR_ABSTRACT_INT) return to > SCALAR_BOOL;
    return from == SCALAR_ABSTRACT_FLOAT && scalar_is_float(to);
}

Scalar checker_common_scalar(Scalar a, Scalar b) {
    if (a == b || checker_scalar_converts(a, b)) return b;
    return checker_scalar_converts(b, a) ? a : SCALAR_NONE;
}

// An abstract type is made of one scalar, be it in arrays or in the result of frexp or modf.
static Scalar checker_first_scalar(const Checker *checker, Type type) {
    while (type >= FIXED_TYPE_COUNT)
        type = type_part(checker->pool, type, 0);
    return type_scalar(type);
}

static Type checker_with_scalar(Checker *checker, Type abstract, Scalar scalar) {
    if (abstract < FIXED_TYPE_COUNT) return type_with_scalar(abstract, scalar);
    const TypeInfo *info = type_info(checker->pool, abstract);
    if (info->kind == KIND_ARRAY) {
        uint32_t count = info->count;
        return type_array(checker->pool, checker_with_scalar(checker, info->element, scalar),
                          count);
    }
    Type fraction = info->members[0].type;
    ResultStruct which = info->members[1].type == fraction ? RESULT_MODF : RESULT_FREXP;
    return type_result_struct(checker->pool, which, type_with_scalar(fraction, scalar));
}

static inline bool checker_type_converts(Checker *checker, Type from, Type to) {
    if (from < FIXED_TYPE_COUNT)
        return from % SHAPE_COUNT == to % SHAPE_COUNT &&
               checker_scalar_converts(type_scalar(from), type_scalar(to));
    if (!(checker_holds(checker, from) & HOLDS_ABSTRACT)) return false;
    Scalar scalar = checker_first_scalar(checker, to);
    return checker_scalar_converts(checker_first_scalar(checker, from), scalar) &&
           checker_with_scalar(checker, from, scalar) == to;
}

Type checker_common_type(Checker *checker, Type a, Type b) {
    if (a == b || checker_type_converts(checker, a, b)) return b;
    return checker_type_converts(checker, b, a) ? a : TYPE_VOID;
}

void checker_fold_error(const Checker *checker, const FoldError *error, const WgslNode *node,
                        const uint32_t *operands) {
    if (operands && error->operand != FOLD_NO_OPERAND)
        node = &checker->nodes[operands[error->operand]];
    if (!checker->skip_marker) context_fail(checker->context, node->span, "%s", error->text);
}

// Remembered, as one large table may be converted at each of many uses.
static Value *checker_conversion(Checker *checker, Value constant, Scalar scalar) {
    enum { SPARE = 32 };
    uint32_t known = checker->conversions.count;
    if (value_index(constant) >= known) {
        uint32_t extra = checker->pool->constants.count + SPARE - known;
        ARRAY_RESERVE(checker->context, checker->conversions, extra);
        memset(checker->conversions.items + known, 0, extra * sizeof(CheckerConversions));
        checker->conversions.count += extra;
    }
    return &checker->conversions.items[value_index(constant)].to[scalar - SCALAR_I32];
}

static void checker_count_conversion(Checker *checker, const WgslNode *node) {
    enum { LARGEST_CONSTANTS = 8 };
    size_t largest = checker->context->limits.constant_size;
    checker->converted_scalars += type_info(checker->pool, node->type)->scalar_count;
    if (checker->converted_scalars / LARGEST_CONSTANTS > largest)
        context_fail_limit(checker->context, node->span,
                           "the number of scalars in abstract arrays that are converted",
                           LARGEST_CONSTANTS * largest);
}

void checker_convert(Checker *checker, WgslNode *node, Type type) {
    node->type = type;
    if (!node->constant) return;
    Scalar scalar = checker_first_scalar(checker, type);
    Value unkept = 0;
    Value *converted = checker_scalar_is_abstract(scalar)
                           ? &unkept
                           : checker_conversion(checker, node->constant, scalar);
    if (!*converted) {
        if (type >= FIXED_TYPE_COUNT) checker_count_conversion(checker, node);
        FoldError error;
        *converted = fold_evaluate(checker->pool, OP_CONVERT, type, &node->constant, 1, &error);
        if (!*converted) checker_fold_error(checker, &error, node, NULL);
    }
    node->constant = *converted;
}

bool checker_try_abstract(Checker *checker, WgslNode *node, Type type) {
    if (!checker_type_converts(checker, node->type, type)) return false;
    checker_convert(checker, node, type);
    return true;
}

void checker_concretize_abstract(Checker *checker, WgslNode *node) {
    if (!(checker_holds(checker, node->type) & HOLDS_ABSTRACT)) return;
    bool is_integer = checker_first_scalar(checker, node->type) == SCALAR_ABSTRACT_INT;
    Type type = checker_with_scalar(checker, node->type, is_integer ? SCALAR_I32 : SCALAR_F32);
    checker_convert(checker, node, type);
}

void checker_fail_type(const Checker *checker, const WgslNode *node, Type wanted,
                       const char *subject) {
    const char *name = checker_type_name(checker, wanted), *hint = "";
    const TypeInfo *info = type_info(checker->pool, wanted);
    if (type_is_numeric(wanted) && type_is_numeric(node->type) && wanted != TYPE_BOOL &&
        wanted % SHAPE_COUNT == node->type % SHAPE_COUNT)
        hint = text_format(checker->context, "; convert it with '%s(...)'", name).data;
    else if (info->kind == KIND_POINTER && info->element == node->type)
        hint = "; take its address with '&'";
    context_fail(checker->context, node->span, "%s must be '%s', not '%s'%s", subject, name,
                 checker_type_name(checker, node->type), hint);
}

// ---- Constant evaluation -----------------------------------------------------------------------

void checker_fail_time(const Checker *checker, const WgslNode *node, WgslTime latest,
                       const char *subject) {
    uint32_t root = (uint32_t)(node - checker->nodes);
    const WgslNode *cause = &checker->nodes[wgsl_first_node(checker->module, root)];
    while (cause->time <= latest || cause->kind == WGSL_INERT)
        cause++;
    context_fail(checker->context, cause->span, "%s must be %s expression, but '%.*s' is %s",
                 subject, latest == WGSL_CONST_TIME ? "a const" : "a const or override",
                 WGSL_QUOTE(checker->module, cause->span),
                 cause->time == WGSL_RUN_TIME ? "only known at run time" : "an override");
}

void checker_evaluate(Checker *checker, WgslNode *node, Op op, const uint32_t *operands,
                      uint32_t count) {
    ARRAY_RESERVE(checker->context, checker->values, count);
    Value *values = checker->values.items;
    uint32_t known = 0;
    for (uint32_t i = 0; i < count; i++) {
        const WgslNode *operand = &checker->nodes[operands[i]];
        values[i] = operand->time == WGSL_CONST_TIME ? operand->constant : 0;
        known += values[i] != 0;
    }

    FoldError error;
    node->constant = 0;
    if (node->time == WGSL_CONST_TIME) {
        if (known < count) return; // an operand was skipped
        node->constant = fold_evaluate(checker->pool, op, node->type, values, count, &error);
        if (node->constant) return;
    } else {
        if (known == 0) return;
        const WgslNode *first = &checker->nodes[operands[0]];
        const TypeInfo *info = type_info(checker->pool, first->type);
        Type type = info->kind == KIND_POINTER ? info->element : first->type;
        if (fold_check(checker->pool, op, type, values, count, &error)) return;
    }
    checker_fold_error(checker, &error, node, operands);
}

int64_t checker_integer(const Checker *checker, const WgslNode *node) {
    if (!node->constant)
        context_fail(checker->context, node->span, "evaluating this expression gives an error");
    return constant_to_integer(checker->pool, node->constant);
}
