// Atomic instructions and barriers.
#include "spirv/reader.h"

// ---- Barriers ----------------------------------------------------------------------------------

// The Fence bits for a scope and the semantics in the word after it.
static uint32_t barrier_fences(Reader *reader, uint32_t scope_word) {
    if (reader_constant_u32(reader, scope_word) == SpvScopeInvocation) return 0;
    uint32_t semantics = reader_constant_u32(reader, scope_word + 1), fences = 0;
    if (semantics & (SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsImageMemoryMask))
        fences |= FENCE_DEVICE;
    if (semantics & SpvMemorySemanticsWorkgroupMemoryMask && reader->stage == UMBER_COMPUTE)
        fences |= FENCE_WORKGROUP;
    return fences;
}

// Takes back the memory barrier just before, if there is one, and gives its fences.
static uint32_t barrier_absorb_previous(Reader *reader) {
    Function *function = reader->ir.function;
    if (ARRAY_LAST(function->insts).op != OP_MEMORY_BARRIER) return 0;
    return ARRAY_POP(function->insts).b;
}

static void barrier_order_memory(Reader *reader, uint32_t fences) {
    if (!fences) return;
    fences |= barrier_absorb_previous(reader);
    ir_append(&reader->ir, (Inst){.op = OP_MEMORY_BARRIER, .b = fences});
}

static void barrier_read_control(Reader *reader) {
    uint32_t fences = barrier_fences(reader, 2);
    if (reader_constant_u32(reader, 1) != SpvScopeWorkgroup) { // a subgroup runs in step
        barrier_order_memory(reader, fences);
        return;
    }
    reader_require_stage(reader, UMBER_COMPUTE);
    uint32_t earlier = barrier_absorb_previous(reader), semantics = reader_constant_u32(reader, 3);
    if (earlier & FENCE_DEVICE)
        semantics |= SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsImageMemoryMask;
    fences |= earlier;
    if (fences & FENCE_DEVICE && semantics & SpvMemorySemanticsUniformMemoryMask)
        ir_append(&reader->ir, (Inst){.op = OP_STORAGE_BARRIER});
    if (fences & FENCE_DEVICE && semantics & SpvMemorySemanticsImageMemoryMask)
        ir_append(&reader->ir, (Inst){.op = OP_TEXTURE_BARRIER});
    if (fences != FENCE_DEVICE) ir_append(&reader->ir, (Inst){.op = OP_WORKGROUP_BARRIER});
}

// ---- Atomics -----------------------------------------------------------------------------------

static const ReaderRule atomic_rules[] = {
    [SpvOpAtomicLoad] = {OP_ATOMIC_LOAD, OF_ANY},
    [SpvOpAtomicStore] = {OP_ATOMIC_STORE, OF_ANY},
    [SpvOpAtomicExchange] = {OP_ATOMIC_EXCHANGE, OF_ANY},
    [SpvOpAtomicCompareExchange] = {OP_ATOMIC_COMPARE_EXCHANGE, OF_INTEGERS},
    [SpvOpAtomicCompareExchangeWeak] = {OP_ATOMIC_COMPARE_EXCHANGE, OF_INTEGERS},
    [SpvOpAtomicIIncrement] = {OP_ATOMIC_ADD, OF_INTEGERS},
    [SpvOpAtomicIDecrement] = {OP_ATOMIC_SUB, OF_INTEGERS},
    [SpvOpAtomicIAdd] = {OP_ATOMIC_ADD, OF_INTEGERS},
    [SpvOpAtomicISub] = {OP_ATOMIC_SUB, OF_INTEGERS},
    [SpvOpAtomicSMin] = {OP_ATOMIC_MIN, OF_SIGNED},
    [SpvOpAtomicUMin] = {OP_ATOMIC_MIN, OF_UNSIGNED},
    [SpvOpAtomicSMax] = {OP_ATOMIC_MAX, OF_SIGNED},
    [SpvOpAtomicUMax] = {OP_ATOMIC_MAX, OF_UNSIGNED},
    [SpvOpAtomicAnd] = {OP_ATOMIC_AND, OF_INTEGERS},
    [SpvOpAtomicOr] = {OP_ATOMIC_OR, OF_INTEGERS},
    [SpvOpAtomicXor] = {OP_ATOMIC_XOR, OF_INTEGERS},
};

// Gives an OP_NOP for an instruction that is not atomic.
static ReaderRule atomic_rule(SpvOp op) {
    if (op < COUNT_OF(atomic_rules)) return atomic_rules[op];
    if (op == SpvOpAtomicFAddEXT) return (ReaderRule){OP_ATOMIC_ADD, OF_FLOATS};
    if (op == SpvOpAtomicFMinEXT) return (ReaderRule){OP_ATOMIC_MIN, OF_FLOATS};
    return (ReaderRule){op == SpvOpAtomicFMaxEXT ? OP_ATOMIC_MAX : OP_NOP, OF_FLOATS};
}

static Value atomic_compare_exchange(Builder *ir, Value pointer, Value expected, Value desired) {
    Type type = type_result_struct(ir->pool, RESULT_COMPARE_EXCHANGE, ir_type(ir, expected));
    return ir_append(ir, (Inst){.op = OP_ATOMIC_COMPARE_EXCHANGE,
                                .type = type,
                                .a = pointer,
                                .b = expected,
                                .c = desired});
}

// For an operand that the atomic's own type cannot stand for: a float, or an integer that compares
// with the other signedness. Gives the bits that were replaced.
static Value atomic_by_retrying(Reader *reader, Op op, Value pointer, Type stored, Value operand) {
    Builder *ir = &reader->ir;
    Value seen = ir_var(ir, stored, reader_emit(reader, OP_ATOMIC_LOAD, stored, pointer, 0));
    ir_loop(ir);
    Value old = ir_load(ir, seen);
    Op plain = op == OP_ATOMIC_ADD ? OP_ADD : op == OP_ATOMIC_MIN ? OP_MIN : OP_MAX;
    Value result = ir_binary(ir, plain, ir_bitcast(ir, ir_type(ir, operand), old), operand);
    Value outcome = atomic_compare_exchange(ir, pointer, old, ir_bitcast(ir, stored, result));
    ir_store(ir, seen, ir_extract(ir, outcome, 0));
    ir_continuing(ir);
    ir_break_if(ir, ir_extract(ir, outcome, 1));
    ir_end(ir);
    return ir_load(ir, seen);
}

// `word` is the first after the semantics. Gives the old value, with the atomic's type.
static Value atomic_operate(Reader *reader, ReaderRule rule, Meaning pointer, uint32_t word) {
    Builder *ir = &reader->ir;
    Type atomic = type_element(reader->pool, ir_type(ir, pointer.value));
    bool is_read_only = type_info(reader->pool, ir_type(ir, pointer.value))->access == ACCESS_READ;
    if (rule.op == OP_ATOMIC_LOAD && is_read_only && type_is_scalar(atomic))
        return ir_load(ir, pointer.value);
    if (type_kind(reader->pool, atomic) != KIND_ATOMIC)
        spirv_fail(&reader->at, "it needs 32 or 64 bits in writable storage or workgroup memory");
    Type stored = type_element(reader->pool, atomic);
    Type declared = reader_type_of(reader, pointer.type)->value;
    switch (reader->at.op) {
    case SpvOpAtomicLoad: return reader_emit(reader, rule.op, stored, pointer.value, 0);
    case SpvOpAtomicIIncrement:
    case SpvOpAtomicIDecrement:
        return reader_emit(reader, rule.op, stored, pointer.value,
                           constant_integer(reader->pool, stored, 1));
    case SpvOpAtomicCompareExchange:
    case SpvOpAtomicCompareExchangeWeak: {
        Value desired = reader_value_as(reader, word + 1, stored);
        Value expected = reader_value_as(reader, word + 2, stored);
        return ir_extract(ir, atomic_compare_exchange(ir, pointer.value, expected, desired), 0);
    }
    default: break;
    }
    reader_value_as(reader, word, declared);
    Value operand = reader_operand(reader, word, rule.operand_class);
    bool minds_type = rule.operand_class != OF_ANY && rule.operand_class != OF_INTEGERS;
    if (minds_type && ir_type(ir, operand) != stored)
        return atomic_by_retrying(reader, rule.op, pointer.value, stored, operand);
    return reader_emit(reader, rule.op, rule.op == OP_ATOMIC_STORE ? TYPE_VOID : stored,
                       pointer.value, ir_bitcast(ir, stored, operand));
}

static void atomic_read(Reader *reader, ReaderRule rule) {
    enum {
        BOTH = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask
    };
    uint32_t word = rule.op == OP_ATOMIC_STORE ? 1 : 3;
    Meaning pointer = reader_pointer(reader, word);
    uint32_t fences = barrier_fences(reader, word + 1);
    uint32_t semantics = reader_constant_u32(reader, word + 2);
    if (semantics & (BOTH | SpvMemorySemanticsReleaseMask)) barrier_order_memory(reader, fences);
    Value old = atomic_operate(reader, rule, pointer, word + 3);
    if (semantics & (BOTH | SpvMemorySemanticsAcquireMask)) barrier_order_memory(reader, fences);
    if (rule.op != OP_ATOMIC_STORE)
        reader_define(reader,
                      ir_bitcast(&reader->ir, reader_type_of(reader, pointer.type)->value, old));
}

bool read_synchronization(Reader *reader) {
    ReaderRule rule = atomic_rule(reader->at.op);
    if (rule.op)
        atomic_read(reader, rule);
    else if (reader->at.op == SpvOpControlBarrier)
        barrier_read_control(reader);
    else if (reader->at.op == SpvOpMemoryBarrier)
        barrier_order_memory(reader, barrier_fences(reader, 1));
    else
        return false;
    return true;
}
