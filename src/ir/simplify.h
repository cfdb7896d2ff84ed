// The builder's folding. It keeps every bit of a result: floats get no algebra.
#ifndef UMBER_IR_SIMPLIFY_H
#define UMBER_IR_SIMPLIFY_H

#include "ir/build.h"

// A constant or an older value that equals the instruction, or 0. They append nothing, but may
// change the instruction to a simpler one.
Value simplify_inst(Builder *ir, Inst *inst);
Value simplify_list(Builder *ir, const Inst *inst, const Value *list, uint32_t count);

#endif
