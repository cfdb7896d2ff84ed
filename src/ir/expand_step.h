// The vocabulary that expansions are written in. Each call is one step, and C leaves the order of
// arguments open, so an argument list holds at most one.
#ifndef UMBER_IR_EXPAND_STEP_H
#define UMBER_IR_EXPAND_STEP_H

#include "ir/expand.h"

Type step_type(const Expander *expander, Value value);
// A scalar or splat with the type of `like`.
Value step_number(Expander *expander, Value like, double number);

// These give the type of `a`. A scalar beside a vector is splatted.
Value step_unary(Expander *expander, Op op, Value a);
Value step_binary(Expander *expander, Op op, Value a, Value b);
Value step_with_number(Expander *expander, Op op, Value a, double b);
Value step_clamp(Expander *expander, Value a, double low, double high);
// `a` is a number of the type of `b`.
Value step_number_with(Expander *expander, Op op, double a, Value b);

// An operation on one operand that gives another type.
Value step_as(Expander *expander, Op op, Type result, Value a);
// To the same shape of another scalar.
Value step_convert(Expander *expander, Scalar scalar, Value value);
Value step_bitcast(Expander *expander, Scalar scalar, Value value);

Value step_compare(Expander *expander, Op op, Value a, double b);
Value step_select(Expander *expander, Value condition, Value if_true, Value if_false);

Value step_splat(Expander *expander, uint32_t width, Value value);
// Any part of a scalar is that scalar.
Value step_extract(Expander *expander, Value composite, uint32_t index);
// One operand for each part; a scalar is its one part.
Value step_construct(Expander *expander, Type type, const Value *parts);
// Joins the components with `op`, from the first to the last.
Value step_reduce(Expander *expander, Op op, Value vector);
Value step_dot(Expander *expander, Value a, Value b);

// The groups of expand_op. Each gives 0 for an operation that is not its own.
Value expand_number_op(Expander *expander, Op op, Type result, const Value *operands);
Value expand_bit_op(Expander *expander, Op op, Type result, const Value *operands);

#endif
