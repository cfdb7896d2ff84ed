// One component of an operation on constants: the arithmetic behind ir/fold.h.
#ifndef UMBER_IR_FOLD_COMPONENT_H
#define UMBER_IR_FOLD_COMPONENT_H

#include "ir/ir.h"

typedef enum {
    FOLD_EXACT,       // every GPU gives these bits
    FOLD_WRAPPED,     // likewise, but in a constant expression it is an overflow
    FOLD_APPROXIMATE, // right for a constant expression; a GPU may round or flush otherwise
    FOLD_OUT_OF_RANGE,
    FOLD_UNDEFINED, // outside the domain
    FOLD_COMPOSITE, // its expansion defines it
} FoldOutcome;

typedef struct {
    FoldOutcome outcome;
    uint64_t bits;
} Folded;

// `operand` is the type of the first of `operands`. Those that the operation lacks are 0.
Folded fold_component(Op op, Scalar result, Scalar operand, const uint64_t operands[3]);
// Its CONVERT, which does not ask whether a GPU would flush the operand.
Folded fold_convert(Scalar result, Scalar operand, uint64_t bits);

typedef struct {
    int precision; // significant bits
    int bias;      // of the exponent
    double smallest_normal, largest;
} FloatFormat;

const FloatFormat *float_format(Scalar scalar);

#endif
