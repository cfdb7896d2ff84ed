// The value of each operation on constants. Floats are computed in double and rounded once.
#ifndef UMBER_IR_FOLD_H
#define UMBER_IR_FOLD_H

#include "ir/ir.h"

// ---- Run-time expressions ----------------------------------------------------------------------
//
// These fold only what every GPU computes to the same bits, so inlining never changes a result.
// They give no error, and no infinity or NaN. Integer division, shifts and conversions have their
// guarded meaning.

// One component of an IS_COMPONENTWISE operation, or a BITCAST between scalars. `operand` is the
// type of the first operand. All three `operands` are read, in the format of Constant.bits.
bool fold_scalar(Op op, Scalar result, Scalar operand, const uint64_t operands[3], uint64_t *bits);

// An operation that fold_evaluate takes, on constants. Gives 0 if it stays as it is.
Value fold_exact(Pool *pool, Op op, Type result, const Value *operands, uint32_t count);

// ---- WGSL's constant and override expressions --------------------------------------------------

enum { FOLD_NO_OPERAND = -1 };

typedef struct {
    const char *text; // in the pool's arena
    int operand;      // the one at fault, or FOLD_NO_OPERAND for the whole expression
} FoldError;

// Gives the value, or 0 and the error. It takes every IS_CONST operation and those below, with
// operands as WGSL writes them: a scalar may stand beside vectors, or on either side of a matrix.
//
//     CONVERT      any composite, part by part, abstract ones included
//     CONSTRUCT    also a vector from one scalar, and a matrix from scalars
//     INDEX
//     EXTRACT, SWIZZLE    operands[1] is the plain number
Value fold_evaluate(Pool *pool, Op op, Type result, const Value *operands, uint32_t count,
                    FoldError *error);

// The rules that hold when only some operands are known early, such as `x / 0`; the others are 0
// in `operands`. `first` is the type of the first operand: for INDEX that of the composite, be it
// behind a pointer or not. Takes any operation, and gives false with the error.
// fold_evaluate applies these rules too.
bool fold_check(Pool *pool, Op op, Type first, const Value *operands, uint32_t count,
                FoldError *error);

// The same for bufferView and bufferArrayView, whose pointer has the type `buffer`. An `offset` or
// `size` is 0 unless it is known. `alignment` is what `view` requires in the address space.
bool fold_check_view(Pool *pool, Type buffer, Type view, uint32_t alignment, Value offset,
                     Value size, FoldError *error);

// The value that the host gives an override, converted as WebGPU does; or 0 and the error.
Value fold_host_number(Pool *pool, Scalar scalar, double number, FoldError *error);

#endif
