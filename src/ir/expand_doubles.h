// Operations on 64-bit floats, of which D3D has little beyond arithmetic and comparisons.
#ifndef UMBER_IR_EXPAND_DOUBLES_H
#define UMBER_IR_EXPAND_DOUBLES_H

#include "ir/expand.h"

// Whether DXIL and HLSL need the operation expanded when its operands are doubles.
bool d3d_lacks_for_doubles(Op op);

// A group of expand_op. Gives 0 for an operation that is not its own.
Value expand_double_op(Expander *expander, Op op, Type result, const Value *operands);

#endif
