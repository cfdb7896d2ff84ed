// Values, and the constants among them. Equal constants are the same Value.
#ifndef UMBER_IR_CONSTANT_H
#define UMBER_IR_CONSTANT_H

#include "ir/type.h"

// An instruction of the function at hand (its index), a constant or a global. 0 is no value.
typedef uint32_t Value;

enum { VALUE_CONSTANT = 1 << 29, VALUE_GLOBAL = 1 << 30, VALUE_INDEX_MASK = VALUE_CONSTANT - 1 };

static inline bool value_is_constant(Value value) {
    return value & VALUE_CONSTANT;
}
static inline bool value_is_global(Value value) {
    return value & VALUE_GLOBAL;
}
static inline bool value_is_inst(Value value) {
    return value != 0 && value < VALUE_CONSTANT;
}
static inline uint32_t value_index(Value value) {
    return value & VALUE_INDEX_MASK;
}

struct Constant {
    Type type;
    bool is_zero; // all bits, at any depth; a composite that is zero has no parts
    union {
        // A scalar in its own format, zero-extended: a bool is 0 or 1, an abstract number is an
        // i64 or f64.
        uint64_t bits;
        const Value *parts;
    };
};

static inline const Constant *constant_info(const Pool *pool, Value constant) {
    return &pool->constants.items[value_index(constant)];
}
static inline Type constant_type(const Pool *pool, Value constant) {
    return constant_info(pool, constant)->type;
}
static inline uint64_t constant_bits(const Pool *pool, Value scalar) {
    return constant_info(pool, scalar)->bits;
}
// Takes any value.
static inline bool constant_is_zero(const Pool *pool, Value value) {
    return value_is_constant(value) && constant_info(pool, value)->is_zero;
}

// Between a scalar's bits and its number. Integers wrap; floats round once, to nearest even.
int64_t scalar_to_integer(Scalar scalar, uint64_t bits);
double scalar_to_double(Scalar scalar, uint64_t bits);
uint64_t scalar_from_integer(Scalar scalar, int64_t number);
uint64_t scalar_from_double(Scalar float_scalar, double number);

Value constant_scalar(Pool *pool, Scalar scalar, uint64_t bits);
Value constant_zero(Pool *pool, Type type);
// One part for each component, column, element or member. Copies `parts`.
Value constant_composite(Pool *pool, Type type, const Value *parts);
// A scalar, vector or matrix with `scalar` everywhere.
Value constant_splat(Pool *pool, Type type, Value scalar);
// A scalar or splat of any numeric type.
Value constant_integer(Pool *pool, Type type, int64_t number);
// A scalar or splat of a float type.
Value constant_float(Pool *pool, Type type, double number);

static inline Value constant_u32(Pool *pool, uint32_t number) {
    return constant_scalar(pool, SCALAR_U32, number);
}
static inline Value constant_bool(Pool *pool, bool truth) {
    return constant_scalar(pool, SCALAR_BOOL, truth);
}

Value constant_part(Pool *pool, Value composite, uint32_t index);
// The bits of a component of a vector, or of a scalar.
uint64_t constant_component_bits(const Pool *pool, Value constant, uint32_t index);

static inline int64_t constant_to_integer(const Pool *pool, Value scalar) {
    return scalar_to_integer(type_scalar(constant_type(pool, scalar)), constant_bits(pool, scalar));
}
static inline double constant_to_double(const Pool *pool, Value scalar) {
    return scalar_to_double(type_scalar(constant_type(pool, scalar)), constant_bits(pool, scalar));
}

#endif
