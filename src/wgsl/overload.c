// Overload resolution (WGSL 6.1.3) for the rows of overloads.def, and the message when none fits.
#include "wgsl/checker.h"

// A pattern is a shape and a scalar, laid out as a Type is, with more of each.
enum {
    PATTERN_ONE,
    PATTERN_VEC2,
    PATTERN_VEC3,
    PATTERN_VEC4,
    PATTERN_EACH,
    PATTERN_VECTOR,
    PATTERN_MATRIX,
    PATTERN_SQUARE,
    PATTERN_TRANSPOSED, // as a result
    PATTERN_PARTS,      // the struct that frexp or modf gives
};
enum {
    PATTERN_BOOL = SCALAR_BOOL,
    PATTERN_I32 = SCALAR_I32,
    PATTERN_U32 = SCALAR_U32,
    PATTERN_F32 = SCALAR_F32,
    PATTERN_T = SCALAR_COUNT,
    PATTERN_INT,
    PATTERN_EXPONENT,
};
_Static_assert(PATTERN_EXPONENT *SHAPE_COUNT < 256, "a pattern is a byte");

enum { OVERLOAD_MOST_PARAMETERS = 4, OVERLOAD_FITS = -1, OVERLOAD_WRONG_COUNT = -2 };

typedef struct {
    uint16_t op;      // Op
    uint16_t scalars; // what T may be
    uint8_t result;
    uint8_t parameters[OVERLOAD_MOST_PARAMETERS + 1]; // then 0
} Overload;

// The row of each function's first overload.
enum {
#define OVERLOAD(op, ...) OVERLOAD_ROW_##op,
#define OR_OVERLOAD(op, ...) OVERLOAD_SECOND_ROW_##op,
#include "wgsl/overloads.def"
#undef OVERLOAD
#undef OR_OVERLOAD
    OVERLOAD_ROW_COUNT
};

static const uint8_t overload_rows[OP_COUNT] = {
#define OVERLOAD(op, ...) [OP_##op] = OVERLOAD_ROW_##op,
#define OR_OVERLOAD(...)
#include "wgsl/overloads.def"
#undef OVERLOAD
#undef OR_OVERLOAD
};

// Ends with a row for no operation.
static const Overload overloads[OVERLOAD_ROW_COUNT + 1] = {
#define OVERLOAD(op, scalars, result, ...) {OP_##op, CHECKER_##scalars, result, {__VA_ARGS__}},
#define OR_OVERLOAD OVERLOAD
#define NOTHING 0
#define ONE(scalar) (PATTERN_##scalar * SHAPE_COUNT + PATTERN_ONE)
#define VEC2(scalar) (PATTERN_##scalar * SHAPE_COUNT + PATTERN_VEC2)
#define VEC3(scalar) (PATTERN_##scalar * SHAPE_COUNT + PATTERN_VEC3)
#define VEC4(scalar) (PATTERN_##scalar * SHAPE_COUNT + PATTERN_VEC4)
#define EACH(scalar) (PATTERN_##scalar * SHAPE_COUNT + PATTERN_EACH)
#define VECTOR(scalar) (PATTERN_##scalar * SHAPE_COUNT + PATTERN_VECTOR)
#define MATRIX(scalar) (PATTERN_##scalar * SHAPE_COUNT + PATTERN_MATRIX)
#define SQUARE(scalar) (PATTERN_##scalar * SHAPE_COUNT + PATTERN_SQUARE)
#define TRANSPOSED(scalar) (PATTERN_##scalar * SHAPE_COUNT + PATTERN_TRANSPOSED)
#define PARTS(scalar) (PATTERN_##scalar * SHAPE_COUNT + PATTERN_PARTS)
#include "wgsl/overloads.def"
#undef OVERLOAD
#undef OR_OVERLOAD
#undef NOTHING
#undef ONE
#undef VEC2
#undef VEC3
#undef VEC4
#undef EACH
#undef VECTOR
#undef MATRIX
#undef SQUARE
#undef TRANSPOSED
#undef PARTS
};

// What T and the open shape stand for in one call.
typedef struct {
    Scalar scalar;
    uint32_t shape; // SHAPE_COUNT until it is known
} OverloadBinding;

// ---- Matching ----------------------------------------------------------------------------------

// The allowed scalar that `scalar` converts to with the lowest rank, or SCALAR_NONE.
static Scalar overload_nearest_scalar(Scalar scalar, uint32_t allowed) {
    static const uint8_t by_rank[] = {SCALAR_I32, SCALAR_U32, SCALAR_ABSTRACT_FLOAT, SCALAR_F32};
    if (allowed >> scalar & 1) return scalar;
    for (size_t i = 0; i < COUNT_OF(by_rank); i++) {
        if (allowed >> by_rank[i] & 1 && checker_common_scalar(scalar, by_rank[i]) == by_rank[i])
            return by_rank[i];
    }
    return SCALAR_NONE;
}

static bool overload_bind_shape(OverloadBinding *binding, uint32_t pattern, Type type) {
    uint32_t shape = type % SHAPE_COUNT;
    if (pattern <= PATTERN_VEC4) return shape == pattern;
    if ((shape >= FIRST_MATRIX_SHAPE) != (pattern >= PATTERN_MATRIX)) return false;
    if (pattern == PATTERN_VECTOR && shape == 0) return false;
    if (pattern == PATTERN_SQUARE && type_columns(type) != type_rows(type)) return false;
    if (binding->shape == SHAPE_COUNT) binding->shape = shape;
    return binding->shape == shape;
}

// The scalar that an operand takes, or SCALAR_NONE.
static Scalar overload_operand_scalar(uint32_t pattern, Scalar given, Scalar bound) {
    if (pattern == PATTERN_T) return bound;
    if (pattern == PATTERN_INT) return overload_nearest_scalar(given, CHECKER_CONCRETE_INTEGERS);
    if (pattern == PATTERN_EXPONENT && checker_scalar_is_abstract(bound))
        return SCALAR_ABSTRACT_INT;
    if (pattern == PATTERN_EXPONENT) pattern = SCALAR_I32;
    return overload_nearest_scalar(given, 1u << pattern);
}

// Gives OVERLOAD_FITS, OVERLOAD_WRONG_COUNT, or the first operand that does not fit.
static int overload_match(const Checker *checker, const WgslNode *call, const Overload *overload,
                          OverloadBinding *binding) {
    uint32_t count = call->b;
    if (count > OVERLOAD_MOST_PARAMETERS || overload->parameters[count] ||
        (count && !overload->parameters[count - 1]))
        return OVERLOAD_WRONG_COUNT;
    uint32_t allowed = overload->scalars;
    if (call->time != WGSL_CONST_TIME) allowed &= ~CHECKER_ABSTRACT;

    *binding = (OverloadBinding){SCALAR_NONE, SHAPE_COUNT};
    for (uint32_t i = 0; i < count; i++) {
        Type type = checker_operand(checker, call, i)->type;
        uint32_t pattern = overload->parameters[i] / SHAPE_COUNT;
        Scalar scalar = type_scalar(type);
        if (!scalar || !overload_bind_shape(binding, overload->parameters[i] % SHAPE_COUNT, type))
            return (int)i;
        if (pattern == PATTERN_T) {
            if (binding->scalar && binding->scalar != scalar)
                scalar = checker_common_scalar(binding->scalar, scalar);
            if (!overload_nearest_scalar(scalar, allowed)) return (int)i;
            binding->scalar = scalar;
        } else if (!overload_operand_scalar(pattern, scalar, SCALAR_NONE)) {
            return (int)i;
        }
    }
    if (binding->scalar) binding->scalar = overload_nearest_scalar(binding->scalar, allowed);
    return OVERLOAD_FITS;
}

static Type overload_result(Checker *checker, const Overload *overload, OverloadBinding binding) {
    uint32_t shape = overload->result % SHAPE_COUNT, pattern = overload->result / SHAPE_COUNT;
    Scalar scalar = pattern == PATTERN_T ? binding.scalar : (Scalar)pattern;
    Type type = type_with_scalar(shape <= PATTERN_VEC4 ? shape : binding.shape, scalar);
    if (shape == PATTERN_TRANSPOSED)
        return type_matrix(scalar, type_rows(type), type_columns(type));
    if (shape != PATTERN_PARTS) return type;
    return type_result_struct(checker->pool, overload->op == OP_FREXP ? RESULT_FREXP : RESULT_MODF,
                              type);
}

// ---- The message -------------------------------------------------------------------------------

const char *checker_scalar_choices(const Checker *checker, uint32_t scalars) {
    Buffer text = {.context = checker->context};
    scalars &= ~CHECKER_ABSTRACT;
    for (Scalar scalar = SCALAR_BOOL; scalars >> scalar; scalar++) {
        if (!(scalars >> scalar & 1)) continue;
        if (text.size) buffer_add_string(&text, scalars >> (scalar + 1) ? ", " : " or ");
        buffer_add_string(&text, scalar_name(scalar));
    }
    return buffer_string(&text);
}

static void overload_print_pattern(Buffer *text, uint32_t pattern, bool is_vector) {
    static const char *const shapes[] = {NULL,   "vec2",   "vec3",   "vec4",   NULL,
                                         "vecN", "matCxR", "matNxN", "matRxC", "struct"};
    static const char *const variables[] = {"T", "i32 or u32", "i32"};
    uint32_t shape = pattern % SHAPE_COUNT, scalar = pattern / SHAPE_COUNT;
    const char *outer = shapes[shape == PATTERN_EACH && is_vector ? PATTERN_VECTOR : shape];
    const char *inner = scalar >= PATTERN_T ? variables[scalar - PATTERN_T] : scalar_name(scalar);
    if (shape == PATTERN_PARTS || !outer)
        buffer_add_string(text, outer ? outer : inner);
    else
        buffer_format(text, "%s<%s>", outer, inner);
}

static void overload_note(const Checker *checker, const Overload *overload, bool is_vector) {
    Buffer text = {.context = checker->context};
    buffer_format(&text, "%s(", op_wgsl_name(overload->op));
    for (uint32_t i = 0; overload->parameters[i]; i++) {
        if (i) buffer_add_string(&text, ", ");
        overload_print_pattern(&text, overload->parameters[i], is_vector);
    }
    buffer_add_string(&text, overload->result ? ") -> " : ")");
    if (overload->result) overload_print_pattern(&text, overload->result, is_vector);
    if (overload->scalars)
        buffer_format(&text, ", where T is %s", checker_scalar_choices(checker, overload->scalars));
    context_report(checker->context, UMBER_NOTE, NO_SPAN, "candidate: %s", buffer_string(&text));
}

void checker_report_no_overload(const Checker *checker, const WgslNode *call, int operand) {
    Span span = operand < 0 ? call->span : checker_operand(checker, call, (uint32_t)operand)->span;
    context_report(checker->context, UMBER_ERROR, span, "no overload matches '%s'",
                   checker_call_text(checker, call, text_from(op_wgsl_name(call->op))));
}

// Points at the operand where the overload that got furthest stopped.
static _Noreturn void overload_fail(const Checker *checker, const WgslNode *call, int furthest) {
    checker_report_no_overload(checker, call, furthest);
    for (const Overload *row = &overloads[overload_rows[call->op]]; row->op == call->op; row++) {
        overload_note(checker, row, false);
        if (row->parameters[0] % SHAPE_COUNT == PATTERN_EACH) overload_note(checker, row, true);
    }
    context_stop(checker->context, UMBER_INVALID);
}

void checker_resolve_overload(Checker *checker, WgslNode *call) {
    const Overload *overload = &overloads[overload_rows[call->op]];
    OverloadBinding binding;
    int furthest = OVERLOAD_WRONG_COUNT;
    for (int stop; (stop = overload_match(checker, call, overload, &binding)) != OVERLOAD_FITS;) {
        if (stop > furthest) furthest = stop;
        if ((++overload)->op != call->op) overload_fail(checker, call, furthest);
    }
    for (uint32_t i = 0; i < call->b; i++) {
        WgslNode *operand = checker_operand(checker, call, i);
        Scalar scalar = type_scalar(operand->type);
        if (operand->time != WGSL_CONST_TIME) continue;
        scalar =
            overload_operand_scalar(overload->parameters[i] / SHAPE_COUNT, scalar, binding.scalar);
        if (scalar != type_scalar(operand->type))
            checker_convert(checker, operand, type_with_scalar(operand->type, scalar));
    }
    call->type = overload_result(checker, overload, binding);
}
