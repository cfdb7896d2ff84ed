// The overloads of unary and binary operators (WGSL 8.6 to 8.9).
#include "wgsl/checker.h"

typedef enum {
    OPERATOR_ARITHMETIC,
    OPERATOR_SHIFT,
    OPERATOR_COMPARISON,
    OPERATOR_BITWISE
} OperatorGroup;

typedef struct {
    uint16_t op;      // Op, on scalars and vectors
    uint16_t scalars; // those that it takes
    uint8_t group;    // OperatorGroup
} OperatorRule;

static const OperatorRule operator_rules[TOKEN_XOR + 1] = {
    [TOKEN_STAR] = {OP_MULTIPLY, CHECKER_NUMBERS, OPERATOR_ARITHMETIC},
    [TOKEN_SLASH] = {OP_DIVIDE, CHECKER_NUMBERS, OPERATOR_ARITHMETIC},
    [TOKEN_PERCENT] = {OP_REMAINDER, CHECKER_NUMBERS, OPERATOR_ARITHMETIC},
    [TOKEN_PLUS] = {OP_ADD, CHECKER_NUMBERS, OPERATOR_ARITHMETIC},
    [TOKEN_MINUS] = {OP_SUBTRACT, CHECKER_NUMBERS, OPERATOR_ARITHMETIC},
    [TOKEN_SHIFT_LEFT] = {OP_SHIFT_LEFT, CHECKER_INTEGERS, OPERATOR_SHIFT},
    [TOKEN_SHIFT_RIGHT] = {OP_SHIFT_RIGHT, CHECKER_INTEGERS, OPERATOR_SHIFT},
    [TOKEN_LESS] = {OP_LESS, CHECKER_NUMBERS, OPERATOR_COMPARISON},
    [TOKEN_LESS_EQUAL] = {OP_LESS_EQUAL, CHECKER_NUMBERS, OPERATOR_COMPARISON},
    [TOKEN_GREATER] = {OP_GREATER, CHECKER_NUMBERS, OPERATOR_COMPARISON},
    [TOKEN_GREATER_EQUAL] = {OP_GREATER_EQUAL, CHECKER_NUMBERS, OPERATOR_COMPARISON},
    [TOKEN_EQUAL_EQUAL] = {OP_EQUAL, CHECKER_NUMBERS | CHECKER_BOOLS, OPERATOR_COMPARISON},
    [TOKEN_NOT_EQUAL] = {OP_NOT_EQUAL, CHECKER_NUMBERS | CHECKER_BOOLS, OPERATOR_COMPARISON},
    [TOKEN_AND] = {OP_AND, CHECKER_INTEGERS | CHECKER_BOOLS, OPERATOR_BITWISE},
    [TOKEN_OR] = {OP_OR, CHECKER_INTEGERS | CHECKER_BOOLS, OPERATOR_BITWISE},
    [TOKEN_XOR] = {OP_XOR, CHECKER_INTEGERS, OPERATOR_BITWISE},
};

static bool operator_takes(uint32_t scalars, Type type) {
    return scalars >> type_scalar(type) & 1;
}

void checker_unary(Checker *checker, WgslNode *node) {
    const WgslNode *operand = checker_value(checker, node->a);
    uint32_t scalars = CHECKER_SIGNED;
    if (node->op == TOKEN_BANG) scalars = CHECKER_BOOLS;
    if (node->op == TOKEN_TILDE) scalars = CHECKER_INTEGERS;
    if (!operator_takes(scalars, operand->type) || type_is_matrix(operand->type))
        context_fail(checker->context, operand->span,
                     "unary '%s' takes a scalar or vector of %s, not '%s'",
                     wgsl_operator_spelling(node->op), checker_scalar_choices(checker, scalars),
                     checker_type_name(checker, operand->type));
    node->op = node->op == TOKEN_MINUS ? OP_NEGATE : OP_NOT;
    node->type = operand->type;
    node->time = operand->time;
    if (node->time == WGSL_CONST_TIME) checker_evaluate(checker, node, node->op, &node->a, 1);
}

static void operator_note_candidates(const Checker *checker, uint32_t token) {
    const OperatorRule *rule = &operator_rules[token];
    Context *context = checker->context;
    const char *sign = wgsl_operator_spelling(token);
    const char *scalars = checker_scalar_choices(checker, rule->scalars);
    bool is_shift = rule->group == OPERATOR_SHIFT;
    context_report(context, UMBER_NOTE, NO_SPAN,
                   "candidates: T %s %s, vecN<T> %s vecN<%s>%s, where T is %s", sign,
                   is_shift ? "u32" : "T", sign, is_shift ? "u32" : "T",
                   rule->group == OPERATOR_ARITHMETIC
                       ? text_format(context, ", vecN<T> %s T, T %s vecN<T>", sign, sign).data
                       : "",
                   scalars);
    if (token == TOKEN_PLUS || token == TOKEN_MINUS)
        context_report(context, UMBER_NOTE, NO_SPAN,
                       "candidate: matCxR<T> %s matCxR<T>, where T is f32 or f16", sign);
    if (token == TOKEN_STAR)
        context_report(context, UMBER_NOTE, NO_SPAN,
                       "candidates: matCxR<T> * vecC<T>, vecR<T> * matCxR<T>, matKxR<T> * "
                       "matCxK<T>, matCxR<T> * T, T * matCxR<T>, where T is f32 or f16");
}

static _Noreturn void operator_fail(const Checker *checker, const WgslNode *node) {
    const WgslNode *left = &checker->nodes[node->a], *right = &checker->nodes[node->b];
    uint32_t scalars = operator_rules[node->op].scalars;
    // The right side is at fault unless the left is wrong by itself, or is what must adapt.
    bool is_left = !operator_takes(scalars, left->type) ||
                   (operator_takes(scalars, right->type) &&
                    checker_scalar_is_abstract(type_scalar(left->type)) &&
                    operator_rules[node->op].group != OPERATOR_SHIFT);
    context_report(checker->context, UMBER_ERROR, (is_left ? left : right)->span,
                   "no overload of '%s' takes '%s' and '%s'", wgsl_operator_spelling(node->op),
                   checker_type_name(checker, left->type), checker_type_name(checker, right->type));
    operator_note_candidates(checker, node->op);
    context_stop(checker->context, UMBER_INVALID);
}

// For operands of one scalar, at least one of them a matrix. Gives TYPE_VOID if none fits.
static Type operator_on_matrix(Op *op, Type left, Type right) {
    if (*op == OP_ADD || *op == OP_SUBTRACT) {
        *op = *op == OP_ADD ? OP_MATRIX_ADD : OP_MATRIX_SUBTRACT;
        return left == right ? left : TYPE_VOID;
    }
    if (*op != OP_MULTIPLY) return TYPE_VOID;
    if (type_is_scalar(left) || type_is_scalar(right)) {
        *op = OP_MATRIX_SCALE;
        return type_is_scalar(left) ? right : left;
    }
    Scalar scalar = type_scalar(left);
    if (type_is_vector(left)) {
        *op = OP_VECTOR_TIMES_MATRIX;
        bool fits = type_width(left) == type_rows(right);
        return fits ? type_vector(scalar, type_columns(right)) : TYPE_VOID;
    }
    if (type_is_vector(right)) {
        *op = OP_MATRIX_TIMES_VECTOR;
        bool fits = type_columns(left) == type_width(right);
        return fits ? type_vector(scalar, type_rows(left)) : TYPE_VOID;
    }
    *op = OP_MATRIX_TIMES_MATRIX;
    bool fits = type_columns(left) == type_rows(right);
    return fits ? type_matrix(scalar, type_columns(right), type_rows(left)) : TYPE_VOID;
}

static NEVER_INLINE Type operator_resolve_shift(Checker *checker, const WgslNode *node) {
    WgslNode *left = &checker->nodes[node->a], *right = &checker->nodes[node->b];
    if (!operator_takes(CHECKER_INTEGERS, left->type) ||
        !checker_try_convert(checker, right, type_with_scalar(left->type, SCALAR_U32)))
        operator_fail(checker, node);
    if (right->time != WGSL_CONST_TIME) checker_concretize(checker, left);
    return left->type;
}

// Converts the operands and gives the type of the result, or of the comparison's operands.
static NEVER_INLINE Type operator_resolve(Checker *checker, const WgslNode *node,
                                          const OperatorRule *rule, Op *op) {
    WgslNode *left = &checker->nodes[node->a], *right = &checker->nodes[node->b];
    Scalar scalar = checker_common_scalar(type_scalar(left->type), type_scalar(right->type));
    if (!(rule->scalars >> scalar & 1)) operator_fail(checker, node);
    Type left_type = type_with_scalar(left->type, scalar);
    Type right_type = type_with_scalar(right->type, scalar);

    Type result = TYPE_VOID;
    if (type_is_matrix(left_type) || type_is_matrix(right_type))
        result = operator_on_matrix(op, left_type, right_type);
    else if (left_type == right_type)
        result = left_type;
    else if (rule->group == OPERATOR_ARITHMETIC && type_is_scalar(min_u32(left_type, right_type)))
        result = max_u32(left_type, right_type); // a vector's number is above its scalar's
    if (!result) operator_fail(checker, node);
    checker_try_convert(checker, left, left_type);
    checker_try_convert(checker, right, right_type);
    return result;
}

void checker_binary(Checker *checker, WgslNode *node) {
    const OperatorRule *rule = &operator_rules[node->op];
    const WgslNode *left = &checker->nodes[node->a];
    const WgslNode *right = checker_value(checker, node->b);
    Op op = (Op)rule->op;
    Type type = left->type;
    if (rule->group == OPERATOR_SHIFT)
        type = operator_resolve_shift(checker, node);
    else if (type != right->type || !operator_takes(rule->scalars, type) || type_is_matrix(type))
        type = operator_resolve(checker, node, rule, &op);

    node->op = (uint16_t)op;
    node->type = rule->group == OPERATOR_COMPARISON ? type_with_scalar(type, SCALAR_BOOL) : type;
    node->time = (uint8_t)max_u32(left->time, right->time);
    // A constant on the right can be wrong by itself only as a divisor or a shift count.
    bool is_partial = op == OP_DIVIDE || op == OP_REMAINDER || rule->group == OPERATOR_SHIFT;
    if (node->time == WGSL_CONST_TIME || (is_partial && right->time == WGSL_CONST_TIME))
        checker_evaluate(checker, node, op, (uint32_t[]){node->a, node->b}, 2);
}
