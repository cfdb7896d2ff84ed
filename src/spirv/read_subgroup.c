// Subgroup instructions. The IR has WGSL's, which take no bools; the others are made from those.
#include "spirv/reader.h"

#include <math.h>

typedef struct {
    uint8_t plain, reduce, inclusive, exclusive; // Op; the IR may lack the scans
    uint8_t operand_class;
} ReductionRule;

// In the order of the opcodes, from OpGroupNonUniformIAdd.
static const ReductionRule subgroup_reductions[] = {
    {OP_ADD, OP_SUBGROUP_ADD, OP_SUBGROUP_INCLUSIVE_ADD, OP_SUBGROUP_EXCLUSIVE_ADD, OF_INTEGERS},
    {OP_ADD, OP_SUBGROUP_ADD, OP_SUBGROUP_INCLUSIVE_ADD, OP_SUBGROUP_EXCLUSIVE_ADD, OF_FLOATS},
    {OP_MULTIPLY, OP_SUBGROUP_MUL, OP_SUBGROUP_INCLUSIVE_MUL, OP_SUBGROUP_EXCLUSIVE_MUL,
     OF_INTEGERS},
    {OP_MULTIPLY, OP_SUBGROUP_MUL, OP_SUBGROUP_INCLUSIVE_MUL, OP_SUBGROUP_EXCLUSIVE_MUL, OF_FLOATS},
    {OP_MIN, OP_SUBGROUP_MIN, OP_NOP, OP_NOP, OF_SIGNED},
    {OP_MIN, OP_SUBGROUP_MIN, OP_NOP, OP_NOP, OF_UNSIGNED},
    {OP_MIN, OP_SUBGROUP_MIN, OP_NOP, OP_NOP, OF_FLOATS},
    {OP_MAX, OP_SUBGROUP_MAX, OP_NOP, OP_NOP, OF_SIGNED},
    {OP_MAX, OP_SUBGROUP_MAX, OP_NOP, OP_NOP, OF_UNSIGNED},
    {OP_MAX, OP_SUBGROUP_MAX, OP_NOP, OP_NOP, OF_FLOATS},
    {OP_AND, OP_SUBGROUP_AND, OP_NOP, OP_NOP, OF_INTEGERS},
    {OP_OR, OP_SUBGROUP_OR, OP_NOP, OP_NOP, OF_INTEGERS},
    {OP_XOR, OP_SUBGROUP_XOR, OP_NOP, OP_NOP, OF_INTEGERS},
    {OP_AND, OP_SUBGROUP_AND, OP_NOP, OP_NOP, OF_BOOLS},
    {OP_OR, OP_SUBGROUP_OR, OP_NOP, OP_NOP, OF_BOOLS},
    {OP_XOR, OP_SUBGROUP_XOR, OP_NOP, OP_NOP, OF_BOOLS},
};

static Value subgroup_lane(Reader *reader) {
    return reader_builtin_input(reader, BUILTIN_SUBGROUP_INVOCATION_ID);
}

static Value subgroup_u32(Reader *reader, uint32_t word) {
    return reader_cast(reader, reader_index(reader, word), TYPE_U32);
}

// An operation that gives the type of `value`, which may hold bools.
static Value subgroup_apply(Reader *reader, Op op, Value value, Value lane) {
    Builder *ir = &reader->ir;
    Scalar scalar = type_scalar(ir_type(ir, value));
    if (scalar == SCALAR_BOOL) value = ir_convert(ir, SCALAR_U32, value);
    return ir_convert(ir, scalar, ir_binary(ir, op, value, lane));
}

// ---- Ballots -----------------------------------------------------------------------------------

// The index of the first lane in each word of a ballot.
static Value subgroup_word_starts(Builder *ir) {
    Value starts[4];
    for (uint32_t i = 0; i < 4; i++)
        starts[i] = ir_u32(ir, 32 * i);
    return constant_composite(ir->pool, TYPE_VEC4U, starts);
}

Value reader_lanes_below(Reader *reader, Value count) {
    Builder *ir = &reader->ir;
    Value starts = subgroup_word_starts(ir);
    Value bits = ir_binary(ir, OP_MAX, ir_splat(ir, 4, count), starts);
    bits = ir_binary(ir, OP_SUBTRACT, bits, starts);
    Value last = ir_integer_like(ir, bits, 31);
    Value all = ir_integer_like(ir, bits, -1);
    Value above = ir_binary(ir, OP_SHIFT_LEFT, all, ir_binary(ir, OP_AND, bits, last));
    Value is_full = ir_compare(ir, OP_GREATER, bits, last);
    return ir_select(ir, is_full, all, ir_unary(ir, OP_NOT, above));
}

static Value subgroup_join_words(Builder *ir, Op op, Value words) {
    Value result = ir_extract(ir, words, 0);
    for (uint32_t i = 1; i < 4; i++)
        result = ir_binary(ir, op, result, ir_extract(ir, words, i));
    return result;
}

static Value subgroup_ballot_bit(Builder *ir, Value ballot, Value lane) {
    Value word_index = ir_binary(ir, OP_SHIFT_RIGHT, lane, ir_u32(ir, 5));
    Value word = ir_index(ir, ballot, ir_binary(ir, OP_AND, word_index, ir_u32(ir, 3)));
    word = ir_binary(ir, OP_SHIFT_RIGHT, word, ir_binary(ir, OP_AND, lane, ir_u32(ir, 31)));
    return ir_convert(ir, SCALAR_BOOL, ir_binary(ir, OP_AND, word, ir_u32(ir, 1)));
}

// A word with no bit gives all ones, which is last without a sign and first with one.
static Value subgroup_ballot_find(Builder *ir, Value ballot, bool finds_last) {
    Value bits = ir_unary(ir, finds_last ? OP_FIRST_LEADING_BIT : OP_FIRST_TRAILING_BIT, ballot);
    Value lanes = ir_binary(ir, OP_OR, bits, subgroup_word_starts(ir));
    if (!finds_last) return subgroup_join_words(ir, OP_MIN, lanes);
    return ir_bitcast(ir, TYPE_U32,
                      subgroup_join_words(ir, OP_MAX, ir_bitcast(ir, TYPE_VEC4I, lanes)));
}

static Value subgroup_ballot_number(Reader *reader) {
    Builder *ir = &reader->ir;
    bool counts = reader->at.op == SpvOpGroupNonUniformBallotBitCount;
    uint32_t operation = counts ? spirv_word(&reader->at, 4) : SpvGroupOperationReduce;
    Value ballot = reader_value_as(reader, counts ? 5 : 4, TYPE_VEC4U);
    Value end = operation == SpvGroupOperationReduce
                    ? reader_builtin_input(reader, BUILTIN_SUBGROUP_SIZE)
                    : subgroup_lane(reader);
    if (operation == SpvGroupOperationInclusiveScan)
        end = ir_binary(ir, OP_ADD, end, ir_u32(ir, 1));
    ballot = ir_binary(ir, OP_AND, ballot, reader_lanes_below(reader, end));
    Value number =
        counts
            ? subgroup_join_words(ir, OP_ADD, ir_unary(ir, OP_COUNT_ONE_BITS, ballot))
            : subgroup_ballot_find(ir, ballot, reader->at.op == SpvOpGroupNonUniformBallotFindMSB);
    return ir_convert(ir, type_scalar(reader_result_of(reader, OF_UNSIGNED)), number);
}

// ---- Reductions --------------------------------------------------------------------------------

static Value subgroup_identity(Builder *ir, Op op, Value like) {
    Scalar scalar = type_scalar(ir_type(ir, like));
    if (op == OP_AND) return ir_integer_like(ir, like, -1);
    if (op != OP_MIN && op != OP_MAX) return ir_integer_like(ir, like, op == OP_MULTIPLY);
    if (scalar_is_float(scalar))
        return ir_float_like(ir, like, op == OP_MIN ? INFINITY : -INFINITY);
    if (!scalar_is_signed(scalar)) return ir_integer_like(ir, like, op == OP_MIN ? -1 : 0);
    int64_t largest = reader_largest_signed(scalar);
    return ir_integer_like(ir, like, op == OP_MIN ? largest : -largest - 1);
}

// All active lanes visit each active lane together, and take its value if it counts for them.
static Value subgroup_reduce_by_loop(Reader *reader, Op op, Value value, uint32_t operation) {
    Builder *ir = &reader->ir;
    Value lane = subgroup_lane(reader);
    Value total = ir_var(ir, ir_type(ir, value), subgroup_identity(ir, op, value));
    Value active =
        reader_emit(reader, OP_SUBGROUP_BALLOT, TYPE_VEC4U, constant_bool(ir->pool, true), 0);
    Value remaining = ir_var(ir, TYPE_VEC4U, active);
    ir_loop(ir);
    Value lanes = ir_load(ir, remaining);
    Value source = subgroup_ballot_find(ir, lanes, false);
    Value counts;
    if (operation == SpvGroupOperationClusteredReduce) {
        Value cluster = ir_u32(ir, reader_constant_u32(reader, 6));
        counts = ir_compare(ir, OP_LESS, ir_binary(ir, OP_XOR, source, lane), cluster);
    } else {
        bool is_inclusive = operation == SpvGroupOperationInclusiveScan;
        counts = ir_compare(ir, is_inclusive ? OP_LESS_EQUAL : OP_LESS, source, lane);
    }
    Value theirs = subgroup_apply(reader, OP_SUBGROUP_SHUFFLE, value, source);
    Value so_far = ir_load(ir, total);
    ir_store(ir, total, ir_select(ir, counts, ir_binary(ir, op, so_far, theirs), so_far));
    Value visited = reader_lanes_below(reader, ir_binary(ir, OP_ADD, source, ir_u32(ir, 1)));
    lanes = ir_binary(ir, OP_AND, lanes, ir_unary(ir, OP_NOT, visited));
    ir_store(ir, remaining, lanes);
    ir_continuing(ir);
    ir_break_if(ir, ir_compare(ir, OP_EQUAL, subgroup_join_words(ir, OP_OR, lanes), ir_u32(ir, 0)));
    ir_end(ir);
    return ir_load(ir, total);
}

static Value subgroup_reduce(Reader *reader) {
    ReductionRule rule = subgroup_reductions[reader->at.op - SpvOpGroupNonUniformIAdd];
    uint32_t operation = spirv_word(&reader->at, 4);
    if (operation > SpvGroupOperationClusteredReduce)
        spirv_fail(&reader->at, "the group operation %u is not supported", operation);
    Value value = reader_operand(reader, 5, rule.operand_class);
    const Op ops[] = {rule.reduce, rule.inclusive, rule.exclusive, OP_NOP};
    if (ops[operation]) return subgroup_apply(reader, ops[operation], value, 0);
    Scalar scalar = type_scalar(reader_ir_type(reader, value));
    if (scalar == SCALAR_BOOL) value = ir_convert(&reader->ir, SCALAR_U32, value);
    return ir_convert(&reader->ir, scalar,
                      subgroup_reduce_by_loop(reader, rule.plain, value, operation));
}

// ---- Moving values between lanes ---------------------------------------------------------------

static Value subgroup_move(Reader *reader, Op op, uint32_t word) {
    Value value = reader_operand(reader, word, OF_ANY);
    Value lane = op_operands(op) == OPERANDS_AB ? subgroup_u32(reader, word + 1) : 0;
    if (op == OP_SUBGROUP_BROADCAST &&
        (!value_is_constant(lane) || constant_bits(reader->pool, lane) >= 128))
        op = OP_SUBGROUP_SHUFFLE;
    return subgroup_apply(reader, op, value, lane);
}

// The IR's takes only a constant.
static Value subgroup_quad_broadcast(Reader *reader) {
    Builder *ir = &reader->ir;
    Value value = reader_operand(reader, 4, OF_ANY);
    Value index = ir_binary(ir, OP_AND, subgroup_u32(reader, 5), ir_u32(ir, 3));
    if (value_is_constant(index)) return subgroup_apply(reader, OP_QUAD_BROADCAST, value, index);
    Value result = subgroup_apply(reader, OP_QUAD_BROADCAST, value, ir_u32(ir, 0));
    for (uint32_t i = 1; i < 4; i++) {
        Value theirs = subgroup_apply(reader, OP_QUAD_BROADCAST, value, ir_u32(ir, i));
        result = ir_select(ir, ir_compare(ir, OP_EQUAL, index, ir_u32(ir, i)), theirs, result);
    }
    return result;
}

static Value subgroup_rotate(Reader *reader) {
    Builder *ir = &reader->ir;
    Value value = reader_operand(reader, 4, OF_ANY);
    Value lane = subgroup_lane(reader);
    Value size = reader->at.count > 6 ? subgroup_u32(reader, 6)
                                      : reader_builtin_input(reader, BUILTIN_SUBGROUP_SIZE);
    Value mask = ir_binary(ir, OP_SUBTRACT, size, ir_u32(ir, 1));
    Value moved = ir_binary(ir, OP_ADD, lane, subgroup_u32(reader, 5));
    Value change = ir_binary(ir, OP_AND, ir_binary(ir, OP_XOR, moved, lane), mask);
    return subgroup_apply(reader, OP_SUBGROUP_SHUFFLE, value, ir_binary(ir, OP_XOR, lane, change));
}

static Value subgroup_all_equal(Reader *reader, uint32_t word) {
    Value value = reader_operand(reader, word, OF_ANY);
    Value first = subgroup_apply(reader, OP_SUBGROUP_BROADCAST_FIRST, value, 0);
    Value is_equal = ir_compare(&reader->ir, OP_EQUAL, value, first);
    if (reader_ir_type(reader, is_equal) != TYPE_BOOL)
        is_equal = reader_emit(reader, OP_ALL, TYPE_BOOL, is_equal, 0);
    return ir_unary(&reader->ir, OP_SUBGROUP_ALL, is_equal);
}

// The instruction's value, or 0 if it is not about subgroups. `word` is its first operand.
static Value subgroup_result(Reader *reader, uint32_t word) {
    Builder *ir = &reader->ir;
    SpvOp op = reader->at.op;
    switch (op) {
    case SpvOpGroupNonUniformElect: return reader_emit(reader, OP_SUBGROUP_ELECT, TYPE_BOOL, 0, 0);
    case SpvOpSubgroupAllKHR:
    case SpvOpGroupNonUniformAll:
        return ir_unary(ir, OP_SUBGROUP_ALL, reader_value_as(reader, word, TYPE_BOOL));
    case SpvOpSubgroupAnyKHR:
    case SpvOpGroupNonUniformAny:
        return ir_unary(ir, OP_SUBGROUP_ANY, reader_value_as(reader, word, TYPE_BOOL));
    case SpvOpSubgroupAllEqualKHR:
    case SpvOpGroupNonUniformAllEqual: return subgroup_all_equal(reader, word);
    case SpvOpSubgroupBallotKHR:
    case SpvOpGroupNonUniformBallot:
        return reader_emit(reader, OP_SUBGROUP_BALLOT, TYPE_VEC4U,
                           reader_value_as(reader, word, TYPE_BOOL), 0);
    case SpvOpSubgroupReadInvocationKHR:
    case SpvOpGroupNonUniformBroadcast: return subgroup_move(reader, OP_SUBGROUP_BROADCAST, word);
    case SpvOpSubgroupFirstInvocationKHR:
    case SpvOpGroupNonUniformBroadcastFirst:
        return subgroup_move(reader, OP_SUBGROUP_BROADCAST_FIRST, word);
    case SpvOpGroupNonUniformShuffle: return subgroup_move(reader, OP_SUBGROUP_SHUFFLE, word);
    case SpvOpGroupNonUniformShuffleXor:
        return subgroup_move(reader, OP_SUBGROUP_SHUFFLE_XOR, word);
    case SpvOpGroupNonUniformShuffleUp: return subgroup_move(reader, OP_SUBGROUP_SHUFFLE_UP, word);
    case SpvOpGroupNonUniformShuffleDown:
        return subgroup_move(reader, OP_SUBGROUP_SHUFFLE_DOWN, word);
    case SpvOpGroupNonUniformRotateKHR: return subgroup_rotate(reader);
    case SpvOpGroupNonUniformQuadBroadcast: return subgroup_quad_broadcast(reader);
    case SpvOpGroupNonUniformQuadSwap: {
        static const Op swaps[] = {OP_QUAD_SWAP_X, OP_QUAD_SWAP_Y, OP_QUAD_SWAP_DIAGONAL};
        uint32_t direction = reader_constant_u32(reader, 5);
        if (direction >= COUNT_OF(swaps)) spirv_fail(&reader->at, "there is no such direction");
        return subgroup_move(reader, swaps[direction], word);
    }
    case SpvOpGroupNonUniformInverseBallot:
    case SpvOpGroupNonUniformBallotBitExtract: {
        Value ballot = reader_value_as(reader, word, TYPE_VEC4U);
        bool is_own = op == SpvOpGroupNonUniformInverseBallot;
        return subgroup_ballot_bit(ir, ballot,
                                   is_own ? subgroup_lane(reader) : subgroup_u32(reader, 5));
    }
    case SpvOpGroupNonUniformBallotBitCount:
    case SpvOpGroupNonUniformBallotFindLSB:
    case SpvOpGroupNonUniformBallotFindMSB: return subgroup_ballot_number(reader);
    default:
        if (op < SpvOpGroupNonUniformIAdd || op > SpvOpGroupNonUniformLogicalXor) return 0;
        return subgroup_reduce(reader);
    }
}

bool read_subgroup(Reader *reader) {
    SpvOp op = reader->at.op;
    bool has_scope = op == SpvOpGroupNonUniformRotateKHR ||
                     (op >= SpvOpGroupNonUniformElect && op <= SpvOpGroupNonUniformQuadSwap);
    if (has_scope && reader_constant_u32(reader, 3) != SpvScopeSubgroup)
        spirv_fail(&reader->at, "its scope is not Subgroup");
    if (op == SpvOpGroupNonUniformQuadBroadcast || op == SpvOpGroupNonUniformQuadSwap) {
        if (reader->stage == UMBER_VERTEX) spirv_fail(&reader->at, "a vertex shader has no quads");
    }
    Value value = subgroup_result(reader, has_scope ? 4 : 3);
    if (value) reader_define(reader, value);
    return value != 0;
}
