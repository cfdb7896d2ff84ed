// Operations on whole constants: vectors, matrices and composites, and WGSL's errors.
#include "ir/fold.h"

#include "base/number.h"
#include "ir/expand.h"
#include "ir/fold_component.h"

#include <math.h>
#include <stdio.h>

enum { FOLD_MAX_LANES = 128, FOLD_QUAD_LANES = 4 };

// One call of fold_exact or fold_evaluate. After a failure the steps of an expansion go on with
// zeros, and their result is dropped.
typedef struct {
    Expander expander; // first, so that a step finds its way back
    FoldError *error;  // NULL for a run-time expression
    Op expanding;      // the outermost operation that is being expanded, or NOP
    bool failed;
} Folder;

// ---- Messages ----------------------------------------------------------------------------------

static const char *fold_number_text(Context *context, Scalar scalar, uint64_t bits) {
    if (!scalar_is_float(scalar))
        return text_format(context, "%lld", (long long)scalar_to_integer(scalar, bits)).data;

    char digits[48];
    int precision = scalar_bits(scalar) == 64 ? 15 : 8;
    snprintf(digits, sizeof digits, "%.*g", precision, scalar_to_double(scalar, bits));
    // Whatever the locale's decimal point is, it lies between the first two runs of digits.
    int whole = (int)strspn(digits, "-0123456789");
    const char *rest = digits + whole + strcspn(digits + whole, "0123456789e");
    const char *point = rest == digits + whole ? "" : ".";
    return text_format(context, "%.*s%s%s", whole, digits, point, rest).data;
}

static const char *fold_component_text(Pool *pool, Value constant, uint32_t index) {
    return fold_number_text(pool->context, type_scalar(constant_type(pool, constant)),
                            constant_component_bits(pool, constant, index));
}

static bool fold_reject(FoldError *error, int operand, Text text) {
    *error = (FoldError){text.data, operand};
    return false;
}

// As the author would write one component of it.
static void fold_describe(Buffer *text, Pool *pool, Op op, const Value *operands, uint32_t count,
                          uint32_t index) {
    const char *first = fold_component_text(pool, operands[0], index);
    const char *second = count > 1 ? fold_component_text(pool, operands[1], index) : NULL;
    if (!op_wgsl_name(op))
        buffer_format(text, "the value %s", first);
    else if (!second)
        buffer_format(text, "'%s(%s)'", op_name(op), first);
    else if (op_has(op, IS_OPERATOR))
        buffer_format(text, "'%s %s %s'", first, op_name(op), second);
    else
        buffer_format(text, "'%s(%s, %s)'", op_name(op), first, second);
}

static void fold_explain(Folder *folder, FoldOutcome outcome, Op op, Scalar result,
                         const Value *operands, uint32_t count, uint32_t index) {
    Pool *pool = folder->expander.pool;
    Buffer text = {.context = pool->context};
    if (op == OP_BITCAST || op == OP_FROM_HALF_BITS) {
        buffer_add_string(&text, "these bits are an infinity or NaN");
    } else {
        fold_describe(&text, pool, op, operands, count, index);
        if (outcome == FOLD_UNDEFINED)
            buffer_add_string(&text, " is undefined");
        else
            buffer_format(&text, " cannot be represented as '%s'",
                          scalar_name(op == OP_TO_HALF_BITS ? SCALAR_F16 : result));
    }
    if (folder->expanding) buffer_format(&text, " (a step of '%s')", op_name(folder->expanding));
    *folder->error = (FoldError){buffer_string(&text), FOLD_NO_OPERAND};
}

// ---- Rules on single operands ------------------------------------------------------------------

static uint32_t fold_width(const Pool *pool, Value constant) {
    return type_width(constant_type(pool, constant));
}

static int64_t fold_integer_at(const Pool *pool, Value constant, uint32_t index) {
    return scalar_to_integer(type_scalar(constant_type(pool, constant)),
                             constant_component_bits(pool, constant, index));
}

// Of the second operand, where it is known.
static bool fold_check_range(Pool *pool, const Value *operands, const char *what, int64_t lowest,
                             int64_t highest, FoldError *error) {
    for (uint32_t i = 0; operands[1] && i < fold_width(pool, operands[1]); i++) {
        int64_t number = fold_integer_at(pool, operands[1], i);
        if (number >= lowest && number <= highest) continue;
        return fold_reject(error, 1,
                           text_format(pool->context,
                                       "%s %lld is out of bounds: it must be %s %lld", what,
                                       (long long)number, number < lowest ? "at least" : "at most",
                                       (long long)(number < lowest ? lowest : highest)));
    }
    return true;
}

static bool fold_check_divisor(Pool *pool, Value divisor, FoldError *error) {
    for (uint32_t i = 0; divisor && i < fold_width(pool, divisor); i++)
        if (constant_component_bits(pool, divisor, i) == 0)
            return fold_reject(error, 1, TEXT_LITERAL("integer division by zero"));
    return true;
}

// Rejects the operands `low` and `low + 1` if `forbidden` holds between them.
static bool fold_check_bounds(Pool *pool, Op op, const Value *operands, int low, Op forbidden,
                              FoldError *error) {
    Value first = operands[low], second = operands[low + 1];
    for (uint32_t i = 0; first && second && i < fold_width(pool, first); i++) {
        uint64_t bits[3] = {constant_component_bits(pool, first, i),
                            constant_component_bits(pool, second, i)};
        Scalar scalar = type_scalar(constant_type(pool, first));
        if (!fold_component(forbidden, SCALAR_BOOL, scalar, bits).bits) continue;
        const char *relation = forbidden == OP_EQUAL ? "equal to" : "greater than";
        return fold_reject(error, low,
                           text_format(pool->context,
                                       "the low bound of '%s' (%s) is %s its high bound (%s)",
                                       op_name(op), fold_component_text(pool, first, i), relation,
                                       fold_component_text(pool, second, i)));
    }
    return true;
}

// The operand `offset` is followed by the count.
static bool fold_check_bit_field(Pool *pool, const Value *operands, int offset, uint32_t width,
                                 FoldError *error) {
    if (!operands[offset] || !operands[offset + 1]) return true;
    uint64_t end =
        constant_bits(pool, operands[offset]) + constant_bits(pool, operands[offset + 1]);
    if (end <= width) return true;
    return fold_reject(error, offset,
                       text_format(pool->context,
                                   "offset + count is %llu, but there are only %u bits",
                                   (unsigned long long)end, width));
}

bool fold_check(Pool *pool, Op op, Type first, const Value *operands, uint32_t count,
                FoldError *error) {
    if (count < 2) return true;
    Scalar scalar = type_scalar(first);
    switch (op) {
    case OP_DIVIDE:
    case OP_REMAINDER:
        return scalar_is_float(scalar) || fold_check_divisor(pool, operands[1], error);
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return scalar == SCALAR_ABSTRACT_INT ||
               fold_check_range(pool, operands, "shift count", 0, scalar_bits(scalar) - 1, error);
    case OP_INDEX: {
        int64_t length = type_info(pool, first)->count;
        return fold_check_range(pool, operands, "index", 0, length ? length - 1 : INT64_MAX, error);
    }
    case OP_LDEXP:
        return fold_check_range(pool, operands, "exponent", INT64_MIN,
                                float_format(scalar)->bias + 1, error);
    case OP_SUBGROUP_BROADCAST:
    case OP_SUBGROUP_SHUFFLE:
        return fold_check_range(pool, operands, "invocation", 0, FOLD_MAX_LANES - 1, error);
    case OP_SUBGROUP_SHUFFLE_DOWN:
    case OP_SUBGROUP_SHUFFLE_UP:
        return fold_check_range(pool, operands, "delta", 0, FOLD_MAX_LANES - 1, error);
    case OP_SUBGROUP_SHUFFLE_XOR:
        return fold_check_range(pool, operands, "mask", 0, FOLD_MAX_LANES - 1, error);
    case OP_QUAD_BROADCAST:
        return fold_check_range(pool, operands, "invocation", 0, FOLD_QUAD_LANES - 1, error);
    case OP_CLAMP: return fold_check_bounds(pool, op, operands, 1, OP_GREATER, error);
    case OP_SMOOTHSTEP: return fold_check_bounds(pool, op, operands, 0, OP_EQUAL, error);
    case OP_EXTRACT_BITS:
        return fold_check_bit_field(pool, operands, 1, scalar_bits(scalar), error);
    case OP_INSERT_BITS: return fold_check_bit_field(pool, operands, 2, scalar_bits(scalar), error);
    default: return true;
    }
}

bool fold_check_view(Pool *pool, Type buffer, Type view, uint32_t alignment, Value offset,
                     Value size, FoldError *error) {
    Context *context = pool->context;
    const TypeInfo *tail = type_info(pool, view);
    long long tail_offset = 0;
    if (tail->members && tail->holds & HOLDS_RUNTIME_SIZE) {
        tail_offset = tail->members[tail->count - 1].offset;
        tail = type_info(pool, tail->members[tail->count - 1].type);
    }
    long long least = tail_offset + (tail->holds & HOLDS_RUNTIME_SIZE ? tail->stride : tail->size);
    long long start = offset ? constant_to_integer(pool, offset) : 0;
    long long length = size ? constant_to_integer(pool, size) : least;
    if (type_kind(pool, buffer) == KIND_POINTER) buffer = type_element(pool, buffer);
    long long available = type_info(pool, buffer)->count;

    if (start < 0)
        return fold_reject(error, 1, text_format(context, "offset %lld is negative", start));
    if (start % alignment != 0)
        return fold_reject(error, 1,
                           text_format(context,
                                       "offset %lld is not a multiple of %u, as '%s' needs", start,
                                       alignment, type_name(pool, view)));
    if (length < least)
        return fold_reject(error, 2,
                           text_format(context, "size %lld is less than the %lld bytes of '%s'",
                                       length, least, type_name(pool, view)));
    if (size && (length - tail_offset) % tail->stride != 0)
        return fold_reject(error, 2,
                           text_format(context, "size %lld ends within an element of '%s'", length,
                                       type_name(pool, view)));
    if (available && start + length > available)
        return fold_reject(error, FOLD_NO_OPERAND,
                           text_format(context, "the view ends at byte %lld of a buffer of %lld",
                                       start + length, available));
    return true;
}

// ---- Values ------------------------------------------------------------------------------------

static Value fold_give_up(Folder *folder, Type result) {
    folder->failed = true;
    return constant_zero(folder->expander.pool, result);
}

static bool fold_accepts(const Folder *folder, FoldOutcome outcome) {
    // The expansions of bit operations count on wrapping.
    if (outcome == FOLD_WRAPPED) return !folder->error || folder->expanding;
    return outcome == FOLD_EXACT || (outcome == FOLD_APPROXIMATE && folder->error);
}

// Whether GPUs agree with the expansion wherever its steps are exact. They may fuse or reorder
// float arithmetic.
static bool fold_expands_exactly(Op op, Scalar operand) {
    return !scalar_is_float(operand) || op == OP_TRANSPOSE || op == OP_MATRIX_ADD ||
           op == OP_MATRIX_SUBTRACT || op == OP_MATRIX_SCALE || op == OP_STEP;
}

static Value fold_expansion(Folder *folder, Op op, Type result, const Value *operands) {
    Scalar operand = type_scalar(constant_type(folder->expander.pool, operands[0]));
    if (!folder->error && !fold_expands_exactly(op, operand)) return fold_give_up(folder, result);
    Op outer = folder->expanding;
    if (!outer) folder->expanding = op;
    Value value = expand_op(&folder->expander, op, result, operands);
    folder->expanding = outer;
    return value ? value : fold_give_up(folder, result);
}

static Value fold_vector(Pool *pool, Type type, const Value *components) {
    return type_is_scalar(type) ? components[0] : constant_composite(pool, type, components);
}

static Value fold_componentwise(Folder *folder, Op op, Type result, const Value *operands,
                                uint32_t count) {
    Pool *pool = folder->expander.pool;
    Scalar operand = type_scalar(constant_type(pool, operands[0]));
    Scalar scalar = type_scalar(result);
    Value components[4] = {0};
    for (uint32_t i = 0; i < type_width(result); i++) {
        uint64_t bits[3] = {0};
        for (uint32_t j = 0; j < count; j++)
            bits[j] = constant_component_bits(pool, operands[j], i);
        Folded folded = fold_component(op, scalar, operand, bits);
        if (folded.outcome == FOLD_COMPOSITE) return fold_expansion(folder, op, result, operands);
        if (!fold_accepts(folder, folded.outcome)) {
            if (folder->error && !folder->failed)
                fold_explain(folder, folded.outcome, op, scalar, operands, count, i);
            return fold_give_up(folder, result);
        }
        components[i] = constant_scalar(pool, scalar, folded.bits);
    }
    return fold_vector(pool, result, components);
}

// Cuts the bits anew as unsigned components of the result's size, and casts each.
static Value fold_bitcast(Folder *folder, Type result, Value operand) {
    Pool *pool = folder->expander.pool;
    Scalar from = type_scalar(constant_type(pool, operand));
    if (from == SCALAR_ABSTRACT_INT)
        return fold_componentwise(folder, OP_CONVERT, result, &operand, 1);

    uint32_t from_bits = scalar_bits(from), to_bits = scalar_bits(type_scalar(result));
    uint32_t piece_bits = min_u32(from_bits, to_bits);
    uint64_t cut[4] = {0};
    for (uint32_t bit = 0; bit < to_bits * type_width(result); bit += piece_bits) {
        uint64_t piece = constant_component_bits(pool, operand, bit / from_bits) >> bit % from_bits;
        cut[bit / to_bits] |= (piece & UINT64_MAX >> (64 - piece_bits)) << bit % to_bits;
    }
    Value components[4] = {0};
    for (uint32_t i = 0; i < type_width(result); i++) {
        Value bits = constant_scalar(pool, SCALAR_U64, cut[i]);
        components[i] =
            fold_componentwise(folder, OP_BITCAST, type_of_scalar(type_scalar(result)), &bits, 1);
    }
    return fold_vector(pool, result, components);
}

static Value fold_convert_parts(Folder *folder, Type result, Value operand) {
    Pool *pool = folder->expander.pool;
    if (constant_type(pool, operand) == result) return operand;
    if (constant_is_zero(pool, operand)) return constant_zero(pool, result);
    if (type_is_numeric(result) && !type_is_matrix(result))
        return fold_componentwise(folder, OP_CONVERT, result, &operand, 1);

    uint32_t count = type_info(pool, result)->count;
    Value *parts = NEW_UNINITIALIZED(pool->context, Value, count);
    for (uint32_t i = 0; i < count; i++) {
        Value part = constant_part(pool, operand, i);
        parts[i] = fold_convert_parts(folder, type_part(pool, result, i), part);
    }
    return constant_composite(pool, result, parts);
}

static Value fold_construct(Pool *pool, Type result, const Value *operands, uint32_t count) {
    if (count == 0) return constant_zero(pool, result);
    if (constant_type(pool, operands[0]) == result) return operands[0];
    if (count == type_info(pool, result)->count) return constant_composite(pool, result, operands);

    Value parts[4];
    if (type_is_matrix(result)) {
        for (size_t column = 0; column < type_columns(result); column++)
            parts[column] = constant_composite(pool, type_element(pool, result),
                                               operands + column * type_rows(result));
        return constant_composite(pool, result, parts);
    }
    if (count == 1) return constant_splat(pool, result, operands[0]);
    uint32_t filled = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t width = fold_width(pool, operands[i]);
        for (uint32_t j = 0; j < width; j++)
            parts[filled++] = width == 1 ? operands[i] : constant_part(pool, operands[i], j);
    }
    return constant_composite(pool, result, parts);
}

static Value fold_swizzle(Pool *pool, Type result, Value vector, uint32_t pattern) {
    Value components[4] = {0};
    for (uint32_t i = 0; i < type_width(result); i++)
        components[i] = constant_part(pool, vector, swizzle_component(pattern, i));
    return fold_vector(pool, result, components);
}

static Value fold_frexp(Pool *pool, Type result, Value operand) {
    Type fraction_type = type_part(pool, result, 0), exponent_type = type_part(pool, result, 1);
    Scalar scalar = type_scalar(fraction_type);
    Value fractions[4] = {0}, exponents[4] = {0};
    for (uint32_t i = 0; i < type_width(fraction_type); i++) {
        int exponent;
        double number = scalar_to_double(scalar, constant_component_bits(pool, operand, i));
        fractions[i] = constant_float(pool, type_of_scalar(scalar), frexp(number, &exponent));
        exponents[i] = constant_integer(pool, type_of_scalar(type_scalar(exponent_type)), exponent);
    }
    Value members[2];
    members[0] = fold_vector(pool, fraction_type, fractions);
    members[1] = fold_vector(pool, exponent_type, exponents);
    return constant_composite(pool, result, members);
}

static Value fold_step(Expander *expander, Op op, Type result, const Value *operands,
                       uint32_t count) {
    Folder *folder = (Folder *)expander;
    Pool *pool = expander->pool;
    switch (op) {
    case OP_CONSTRUCT:
    case OP_SPLAT: return fold_construct(pool, result, operands, count);
    case OP_EXTRACT: return constant_part(pool, operands[0], operands[1]);
    case OP_SWIZZLE: return fold_swizzle(pool, result, operands[0], operands[1]);
    case OP_INDEX: {
        uint64_t index = constant_bits(pool, operands[1]);
        if (index >= type_info(pool, constant_type(pool, operands[0]))->count)
            return fold_give_up(folder, result);
        return constant_part(pool, operands[0], (uint32_t)index);
    }
    case OP_CONVERT:
    case OP_MATRIX_CONVERT: return fold_convert_parts(folder, result, operands[0]);
    case OP_BITCAST: return fold_bitcast(folder, result, operands[0]);
    case OP_FREXP:
        return folder->error ? fold_frexp(pool, result, operands[0]) : fold_give_up(folder, result);
    default:
        if (op_has(op, IS_COMPONENTWISE))
            return fold_componentwise(folder, op, result, operands, count);
        return fold_expansion(folder, op, result, operands);
    }
}

static Value fold_run(Pool *pool, Op op, Type result, const Value *operands, uint32_t count,
                      FoldError *error) {
    Folder folder = {.expander = {.pool = pool, .step = fold_step}, .error = error};
    Value value = fold_step(&folder.expander, op, result, operands, count);
    return folder.failed ? 0 : value;
}

Value fold_exact(Pool *pool, Op op, Type result, const Value *operands, uint32_t count) {
    return fold_run(pool, op, result, operands, count, NULL);
}

Value fold_evaluate(Pool *pool, Op op, Type result, const Value *operands, uint32_t count,
                    FoldError *error) {
    if (op == OP_CONVERT && type_is_scalar(result)) { // as nearly every literal is
        const Constant *number = constant_info(pool, operands[0]);
        Folded folded = fold_convert(type_scalar(result), type_scalar(number->type), number->bits);
        if (folded.outcome <= FOLD_APPROXIMATE)
            return constant_scalar(pool, type_scalar(result), folded.bits);
    }
    Type first = count ? constant_type(pool, operands[0]) : TYPE_VOID;
    if (!fold_check(pool, op, first, operands, count, error)) return 0;
    return fold_run(pool, op, result, operands, count, error);
}

Value fold_host_number(Pool *pool, Scalar scalar, double number, FoldError *error) {
    Type type = type_of_scalar(scalar);
    if (scalar_is_float(scalar)) {
        Value rounded = constant_float(pool, type, number);
        if (isfinite(constant_to_double(pool, rounded))) return rounded;
    } else if (scalar == SCALAR_BOOL) {
        if (isfinite(number)) return constant_bool(pool, number != 0);
    } else {
        bool is_signed = scalar_is_signed(scalar);
        double limit = ldexp(1, (int)scalar_bits(scalar) - is_signed);
        double whole = trunc(number);
        if (whole >= (is_signed ? -limit : 0) && whole < limit)
            return is_signed ? constant_integer(pool, type, (int64_t)whole)
                             : constant_scalar(pool, scalar, (uint64_t)whole);
    }
    const char *text = isfinite(number)
                           ? fold_number_text(pool->context, SCALAR_F64, bits_of_f64(number))
                           : "given";
    fold_reject(error, FOLD_NO_OPERAND,
                text_format(pool->context, "the value %s cannot be represented as '%s'", text,
                            scalar_name(scalar)));
    return 0;
}
