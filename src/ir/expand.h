// Composite operations in terms of simpler ones, for the targets that lack them. Constant
// evaluation runs the same expansions, which is how it finds an overflow in an intermediate result.
#ifndef UMBER_IR_EXPAND_H
#define UMBER_IR_EXPAND_H

#include "ir/build.h"

// Whether the target has `op` for a first operand of this type.
typedef bool TargetHasOp(const void *target, Op op, Type operand);

// Emits the expansion of `inst`, expanding in turn each step that the target lacks. A LIST's
// operands are in `list`. What it emits needs no guards.
//
// Gives 0, and emits nothing, if there is no expansion. There is one for each 0 in ops.def, and for
// the matrix operations, ALL, ANY, ABS, SIGN, CLAMP, DOT, FMA, FRACT, REMAINDER and the packed
// 4x8 integer operations.
Value expand_inst(Builder *ir, TargetHasOp *has, const void *target, const Inst *inst,
                  const Value *list);

// What carries out the steps of an expansion: a builder, or the evaluator of constants.
typedef struct Expander Expander;
struct Expander {
    Pool *pool;
    Builder *ir; // NULL if all values are constants
    // For EXTRACT and SWIZZLE, operands[1] is the plain number.
    Value (*step)(Expander *expander, Op op, Type result, const Value *operands, uint32_t count);
};

// Gives 0 if there is no expansion.
Value expand_op(Expander *expander, Op op, Type result, const Value *operands);

#endif
