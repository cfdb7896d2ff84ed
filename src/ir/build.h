// Appends instructions to a function. The builder links the brackets of regions and folds as it
// goes, so a call may give a constant or an older value and append nothing.
//
// C leaves the order of arguments open: nest at most one emitting call in an argument list.
#ifndef UMBER_IR_BUILD_H
#define UMBER_IR_BUILD_H

#include "ir/ir.h"

typedef struct {
    Value opener;
    Value last_case; // of a SWITCH
} OpenRegion;

typedef struct {
    Shader *shader;
    Pool *pool;
    Function *function;
    ARRAY(OpenRegion) regions; // the innermost last
    uint16_t flags;            // added to each instruction, such as INST_UNGUARDED
} Builder;

Builder ir_begin(Shader *shader, Function *function);

static inline Type ir_type(const Builder *ir, Value value) {
    return value_type(ir->shader, ir->function, value);
}
// Lasts until the next instruction is appended.
static inline Inst *ir_inst(const Builder *ir, Value value) {
    return &ir->function->insts.items[value];
}
// Whether `value` is an instruction with this operation.
static inline bool ir_is(const Builder *ir, Value value, Op op) {
    return value_is_inst(value) && ir_inst(ir, value)->op == op;
}
// After a jump, the caller skips what would come before the next bracket.
static inline bool ir_has_jumped(const Builder *ir) {
    return op_has(ARRAY_LAST(ir->function->insts).op, IS_JUMP);
}

// Appends as it is, with no folding. A list must be in the function's `extra` already.
Value ir_append(Builder *ir, Inst inst);
// Folds, or else appends. Not for lists.
Value ir_emit(Builder *ir, Inst inst);
// Likewise with a list, which it copies and which must not lie in the function's own `extra`.
Value ir_emit_list(Builder *ir, Inst inst, const Value *list, uint32_t count);
// Records the author's name for a value, unless it is no instruction or has one.
void ir_name(Builder *ir, Value value, Text name, Span span);

// Operations whose result has the type of the first operand.
Value ir_unary(Builder *ir, Op op, Value a);
Value ir_binary(Builder *ir, Op op, Value a, Value b);
Value ir_ternary(Builder *ir, Op op, Value a, Value b, Value c);
Value ir_compare(Builder *ir, Op op, Value a, Value b);
Value ir_select(Builder *ir, Value condition, Value if_true, Value if_false);
// To the same shape of another scalar. These three give `value` back if it has the type already.
Value ir_convert(Builder *ir, Scalar scalar, Value value);
Value ir_bitcast(Builder *ir, Type type, Value value);
Value ir_splat(Builder *ir, uint32_t width, Value value);

// A constant scalar or splat with the type of `like`.
Value ir_integer_like(Builder *ir, Value like, int64_t number);
Value ir_float_like(Builder *ir, Value like, double number);
static inline Value ir_u32(Builder *ir, uint32_t number) {
    return constant_u32(ir->pool, number);
}

Value ir_construct(Builder *ir, Type type, const Value *parts, uint32_t count);
// A scalar is its own part 0.
Value ir_extract(Builder *ir, Value composite, uint32_t index);
Value ir_index(Builder *ir, Value composite, Value index);
// `pattern` has two bits for each of `width` components. A width of 1 gives a scalar.
Value ir_swizzle(Builder *ir, Value vector, uint32_t pattern, uint32_t width);

// Parameters come before any other instruction.
Value ir_parameter(Builder *ir, Type type);
// `initial` may be 0.
Value ir_var(Builder *ir, Type type, Value initial);
Value ir_load(Builder *ir, Value pointer);
void ir_store(Builder *ir, Value pointer, Value value);
Value ir_member(Builder *ir, Value pointer, uint32_t index);
Value ir_element(Builder *ir, Value pointer, Value index);
Value ir_call(Builder *ir, uint32_t function, const Value *arguments);

// Each opener gives the value that BREAK and CONTINUE name.
Value ir_if(Builder *ir, Value condition);
void ir_else(Builder *ir);
Value ir_loop(Builder *ir);
void ir_continuing(Builder *ir);
void ir_break_if(Builder *ir, Value condition);
Value ir_switch(Builder *ir, Value selector);
void ir_case(Builder *ir, const Value *selectors, uint32_t count, bool is_default);
Value ir_block(Builder *ir);
// Closes the innermost region. A loop that has no CONTINUING gets an empty one.
void ir_end(Builder *ir);
void ir_break(Builder *ir, Value region);
void ir_continue(Builder *ir, Value loop);
void ir_return(Builder *ir, Value result);

// ---- Copying -----------------------------------------------------------------------------------

// Copies one function's instructions through a builder. A pass looks at each instruction of
// `source` and sets its entry in `map`, by copier_copy or by emitting something else. Several
// copiers may feed one builder, which is how calls are inlined.
typedef struct {
    Builder *ir;
    const Function *source;
    Value *map; // from the source's instructions to values of the new function
    Words list; // scratch
} Copier;

Copier copier_begin(Builder *ir, const Function *source);
// Empties `function`, keeping its signature, and gives its old body to copy from.
const Function *function_take_body(Shader *shader, Function *function);

static inline Value copier_value(const Copier *copier, Value old) {
    return old < VALUE_CONSTANT ? copier->map[old] : old;
}
// The instruction with its operands mapped. A list's are in `copier->list` until the next call.
Inst copier_map(Copier *copier, Value old);
// Emits what copier_map gave, changed or not.
Value copier_emit(Copier *copier, Inst mapped);
// Both steps; records and gives the result.
Value copier_copy(Copier *copier, Value old);

#endif
