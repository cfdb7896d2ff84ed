// Interning of constants.
#include "ir/constant.h"

#include "base/number.h"

int64_t scalar_to_integer(Scalar scalar, uint64_t bits) {
    if (scalar == SCALAR_I32) return (int32_t)bits;
    return scalar == SCALAR_I16 ? (int16_t)bits : (int64_t)bits;
}

double scalar_to_double(Scalar scalar, uint64_t bits) {
    switch (scalar) {
    case SCALAR_F16: return f16_from_bits((uint16_t)bits);
    case SCALAR_F32: return f32_from_bits((uint32_t)bits);
    case SCALAR_F64:
    case SCALAR_ABSTRACT_FLOAT: return f64_from_bits(bits);
    case SCALAR_U64: return (double)bits;
    default: return (double)scalar_to_integer(scalar, bits);
    }
}

uint64_t scalar_from_double(Scalar float_scalar, double number) {
    if (float_scalar == SCALAR_F32) return bits_of_f32((float)number);
    return float_scalar == SCALAR_F16 ? bits_of_f16(number) : bits_of_f64(number);
}

uint64_t scalar_from_integer(Scalar scalar, int64_t number) {
    if (scalar == SCALAR_F32) // by way of a double it would round twice
        return bits_of_f32((float)number);
    if (scalar_is_float(scalar)) return scalar_from_double(scalar, (double)number);
    if (scalar == SCALAR_BOOL) return number != 0;
    return (uint64_t)number & UINT64_MAX >> (64 - scalar_bits(scalar));
}

static Value add_constant(Pool *pool, const TableProbe *probe, Constant constant) {
    Value value = VALUE_CONSTANT | pool->constants.count;
    ARRAY_PUSH(pool->context, pool->constants, constant);
    table_add_after(pool->context, &pool->constant_table, probe, value);
    return value;
}

// A scalar, or a composite that is zero.
static Value intern_bits(Pool *pool, Type type, uint64_t bits) {
    uint32_t hash = hash_word(type << 24 ^ type, bits);
    TableProbe probe = table_probe(&pool->constant_table, hash);
    for (Value value; (value = table_next(&probe));) {
        const Constant *known = constant_info(pool, value);
        if (known->type == type && (bits ? known->bits == bits : known->is_zero)) return value;
    }
    return add_constant(pool, &probe, (Constant){.type = type, .is_zero = bits == 0, .bits = bits});
}

Value constant_scalar(Pool *pool, Scalar scalar, uint64_t bits) {
    return intern_bits(pool, type_of_scalar(scalar), bits);
}

Value constant_zero(Pool *pool, Type type) {
    return intern_bits(pool, type, 0);
}

Value constant_composite(Pool *pool, Type type, const Value *parts) {
    uint32_t count = type_info(pool, type)->count;
    uint32_t zeros = 0;
    while (zeros < count && constant_info(pool, parts[zeros])->is_zero)
        zeros++;
    if (zeros == count) return constant_zero(pool, type);

    size_t size = count * sizeof *parts;
    uint32_t hash = hash_word(hash_bytes(parts, size), type);
    TableProbe probe = table_probe(&pool->constant_table, hash);
    for (Value value; (value = table_next(&probe));) {
        const Constant *known = constant_info(pool, value);
        if (known->type == type && !known->is_zero && memcmp(known->parts, parts, size) == 0)
            return value;
    }
    const Value *copy = arena_copy(pool->context, parts, size);
    return add_constant(pool, &probe, (Constant){.type = type, .parts = copy});
}

Value constant_splat(Pool *pool, Type type, Value scalar) {
    if (type_is_scalar(type)) return scalar;
    Value part = constant_splat(pool, type_element(pool, type), scalar);
    return constant_composite(pool, type, (Value[]){part, part, part, part});
}

Value constant_integer(Pool *pool, Type type, int64_t number) {
    Scalar scalar = type_scalar(type);
    return constant_splat(pool, type,
                          constant_scalar(pool, scalar, scalar_from_integer(scalar, number)));
}

Value constant_float(Pool *pool, Type type, double number) {
    Scalar scalar = type_scalar(type);
    return constant_splat(pool, type,
                          constant_scalar(pool, scalar, scalar_from_double(scalar, number)));
}

Value constant_part(Pool *pool, Value composite, uint32_t index) {
    const Constant *constant = constant_info(pool, composite);
    if (constant->is_zero) return constant_zero(pool, type_part(pool, constant->type, index));
    return constant->parts[index];
}

uint64_t constant_component_bits(const Pool *pool, Value constant, uint32_t index) {
    const Constant *info = constant_info(pool, constant);
    if (info->is_zero) return 0;
    return type_is_scalar(info->type) ? info->bits : constant_bits(pool, info->parts[index]);
}
