// Writes SPIR-V's arithmetic, atomics, barriers and subgroup operations, and says which it has.
#include "spirv/write.h"
#include "spirv/writer.h"

typedef enum { SPV_EXPANDED, SPV_OWN_CODE, SPV_CORE, SPV_EXTENDED } SpvForm;

typedef struct {
    uint16_t form;       // SpvForm
    uint16_t opcodes[3]; // for floats, signed integers, and the rest; 0 where there is none
} SpvOperation;

enum { GLSLstd450Bad }; // for the gaps in ops.def

static const SpvOperation spv_operations[OP_COUNT] = {
#define OWN SPV_OWN_CODE
#define SPV(floats, signeds, others)                                                               \
    SPV_CORE, .opcodes = {SpvOp##floats, SpvOp##signeds, SpvOp##others}
#define STD(floats, signeds, others)                                                               \
    SPV_EXTENDED, .opcodes = {GLSLstd450##floats, GLSLstd450##signeds, GLSLstd450##others}
#define X(id, wgsl, operands, traits, hlsl, glsl, spirv, dxil) [OP_##id] = {.form = spirv},
#include "ir/ops.def"
#undef X
#undef STD
#undef SPV
#undef OWN
};

static uint32_t spv_opcode(Op op, Scalar scalar) {
    if (scalar == SCALAR_BOOL) {
        switch (op) {
        case OP_AND: return SpvOpLogicalAnd;
        case OP_OR: return SpvOpLogicalOr;
        case OP_NOT: return SpvOpLogicalNot;
        case OP_EQUAL: return SpvOpLogicalEqual;
        case OP_XOR:
        case OP_NOT_EQUAL: return SpvOpLogicalNotEqual;
        case OP_SUBGROUP_AND: return SpvOpGroupNonUniformLogicalAnd;
        case OP_SUBGROUP_OR: return SpvOpGroupNonUniformLogicalOr;
        case OP_SUBGROUP_XOR: return SpvOpGroupNonUniformLogicalXor;
        default: break;
        }
    }
    const uint16_t *opcodes = spv_operations[op].opcodes;
    if (scalar_is_float(scalar)) return opcodes[0];
    return scalar_is_signed(scalar) ? opcodes[1] : opcodes[2];
}

static bool spirv_has(const void *shader, Op op, Type operand) {
    (void)shader;
    Scalar scalar = type_scalar(operand);
    switch (op) {
    case OP_ALL:
    case OP_ANY: return type_is_vector(operand);
    case OP_COUNT_ONE_BITS:
    case OP_FIRST_LEADING_BIT:
    case OP_FIRST_TRAILING_BIT:
    case OP_REVERSE_BITS: return scalar_bits(scalar) == 32;
    default:
        return spv_operations[op].form == SPV_OWN_CODE || op_has(op, IS_ATOMIC) ||
               spv_opcode(op, scalar);
    }
}

const LowerTarget spirv_target = {
    .has = spirv_has,
    .passes_whole_variables = true,
    .large_aggregates = LARGE_ZEROED_BY_LOOPS,
};

// ---- Vectors and conversions -------------------------------------------------------------------

SpvId spv_extract(SpvWriter *writer, Type type, SpvId composite, uint32_t index) {
    return spv_compute(writer, SpvOpCompositeExtract, spv_type(writer, type),
                       SPV_WORDS(composite, index));
}

SpvId spv_swizzle(SpvWriter *writer, Type type, SpvId vector, uint32_t pattern) {
    if (type_is_scalar(type))
        return spv_extract(writer, type, vector, swizzle_component(pattern, 0));
    uint32_t operands[6] = {vector, vector};
    for (uint32_t i = 0; i < 4; i++)
        operands[2 + i] = swizzle_component(pattern, i);
    return spv_compute(writer, SpvOpVectorShuffle, spv_type(writer, type), operands,
                       2 + type_width(type));
}

SpvId spv_splat(SpvWriter *writer, Type type, SpvId scalar) {
    const uint32_t components[] = {scalar, scalar, scalar, scalar};
    return spv_compute(writer, SpvOpCompositeConstruct, spv_type(writer, type), components,
                       type_width(type));
}

static SpvOp spv_conversion(Scalar from, Scalar to) {
    if (scalar_is_float(from) && scalar_is_float(to)) return SpvOpFConvert;
    if (scalar_is_float(from)) return scalar_is_signed(to) ? SpvOpConvertFToS : SpvOpConvertFToU;
    if (scalar_is_float(to)) return scalar_is_signed(from) ? SpvOpConvertSToF : SpvOpConvertUToF;
    if (scalar_bits(from) == scalar_bits(to)) return SpvOpBitcast;
    return scalar_is_signed(from) ? SpvOpSConvert : SpvOpUConvert;
}

SpvId spv_convert(SpvWriter *writer, SpvId value, Type from, Scalar to) {
    Scalar source = type_scalar(from);
    if (source == to) return value;
    Type result = type_with_scalar(from, to);
    SpvId type = spv_type(writer, result);
    if (to == SCALAR_BOOL) {
        SpvId zero = spv_constant(writer, constant_zero(writer->pool, from));
        return spv_compute(writer, spv_opcode(OP_NOT_EQUAL, source), type, SPV_WORDS(value, zero));
    }
    if (source == SCALAR_BOOL) {
        SpvId one = spv_constant(writer, constant_integer(writer->pool, result, 1));
        SpvId zero = spv_constant(writer, constant_zero(writer->pool, result));
        return spv_compute(writer, SpvOpSelect, type, SPV_WORDS(value, one, zero));
    }
    SpvOp op = spv_conversion(source, to);
    if (op == SpvOpUConvert && scalar_is_signed(to)) { // its result must be unsigned
        Scalar twin = to == SCALAR_I16 ? SCALAR_U16 : to == SCALAR_I32 ? SCALAR_U32 : SCALAR_U64;
        value = spv_convert(writer, value, from, twin);
        op = SpvOpBitcast;
    }
    return spv_compute(writer, op, type, &value, 1);
}

static SpvId spv_select(SpvWriter *writer, const Inst *inst) {
    SpvId condition = spv_value(writer, inst->c);
    if (type_is_vector(inst->type) && spv_type_of(writer, inst->c) == TYPE_BOOL &&
        writer->version < 14)
        condition = spv_splat(writer, type_with_scalar(inst->type, SCALAR_BOOL), condition);
    SpvId if_true = spv_value(writer, inst->b);
    SpvId if_false = spv_value(writer, inst->a);
    return spv_compute(writer, SpvOpSelect, spv_type(writer, inst->type),
                       SPV_WORDS(condition, if_true, if_false));
}

// ---- Arithmetic --------------------------------------------------------------------------------

static SpvId spv_arithmetic(SpvWriter *writer, const Inst *inst) {
    Scalar scalar = type_scalar(spv_type_of(writer, inst->a));
    uint32_t opcode = inst->op == OP_BITCAST ? SpvOpBitcast : spv_opcode(inst->op, scalar);
    if (!opcode || !spirv_has(NULL, inst->op, spv_type_of(writer, inst->a)))
        context_fail(writer->context, writer->function->span, "SPIR-V has no '%s' for '%s'",
                     op_name(inst->op), type_name(writer->pool, spv_type_of(writer, inst->a)));
    uint32_t operands[5], count = 0;
    if (spv_operations[inst->op].form == SPV_EXTENDED) {
        if (!writer->extended_set) writer->extended_set = spv_new_id(writer);
        operands[count++] = writer->extended_set;
        operands[count++] = opcode;
        opcode = SpvOpExtInst;
    }
    operands[count++] = spv_value(writer, inst->a);
    if (op_operands(inst->op) >= OPERANDS_AB) operands[count++] = spv_value(writer, inst->b);
    if (op_operands(inst->op) >= OPERANDS_ABC) operands[count++] = spv_value(writer, inst->c);
    if (opcode >= SpvOpDPdxFine && opcode <= SpvOpFwidthCoarse)
        spv_require(writer, SpvCapabilityDerivativeControl);
    SpvId result = spv_compute(writer, opcode, spv_type(writer, inst->type), operands, count);

    bool may_contract = op_has(inst->op, IS_OPERATOR) || inst->op == OP_DOT || inst->op == OP_FMA;
    if (may_contract && scalar_is_float(type_scalar(inst->type)) &&
        (!writer->shader->options->fast_math || inst->flags & INST_PRECISE))
        SPV_DECORATE(writer, result, SpvDecorationNoContraction);
    return result;
}

// ---- Atomics and barriers ----------------------------------------------------------------------

static SpvId spv_compare_exchange(SpvWriter *writer, const Inst *inst, SpvId address, SpvId scope) {
    SpvId relaxed = spv_u32(writer, SpvMemorySemanticsRelaxedMask);
    SpvId expected = spv_value(writer, inst->b);
    SpvId desired = spv_value(writer, inst->c);
    SpvId old = spv_compute(writer, SpvOpAtomicCompareExchange,
                            spv_type(writer, spv_type_of(writer, inst->b)),
                            SPV_WORDS(address, scope, relaxed, relaxed, desired, expected));
    SpvId exchanged =
        spv_compute(writer, SpvOpIEqual, spv_type(writer, TYPE_BOOL), SPV_WORDS(old, expected));
    return spv_compute(writer, SpvOpCompositeConstruct, spv_type(writer, inst->type),
                       SPV_WORDS(old, exchanged));
}

static SpvId spv_atomic(SpvWriter *writer, const Inst *inst) {
    Type held = inst->op == OP_ATOMIC_LOAD ? inst->type : spv_type_of(writer, inst->b);
    bool is_shared =
        type_info(writer->pool, spv_type_of(writer, inst->a))->space == SPACE_WORKGROUP;
    SpvId address = spv_address(writer, inst->a);
    if (inst->flags & INST_PLAIN) {
        if (inst->op == OP_ATOMIC_LOAD)
            return spv_compute(writer, SpvOpLoad, spv_type(writer, held), &address, 1);
        SPV_CODE(writer, SpvOpStore, address, spv_value(writer, inst->b));
        return 0;
    }
    if (type_info(writer->pool, held)->size == 8) spv_require(writer, SpvCapabilityInt64Atomics);
    SpvId scope = spv_u32(writer, is_shared ? SpvScopeWorkgroup : SpvScopeDevice);
    if (inst->op == OP_ATOMIC_COMPARE_EXCHANGE)
        return spv_compare_exchange(writer, inst, address, scope);

    uint32_t operands[4] = {address, scope, spv_u32(writer, SpvMemorySemanticsRelaxedMask)};
    if (inst->op == OP_ATOMIC_LOAD)
        return spv_compute(writer, SpvOpAtomicLoad, spv_type(writer, held), operands, 3);
    operands[3] = spv_value(writer, inst->b);
    if (inst->op == OP_ATOMIC_STORE) {
        spv_add(writer, &writer->code, SpvOpAtomicStore, operands, 4);
        return 0;
    }
    SpvOp opcode = spv_opcode(inst->op, type_scalar(held));
    if (held == TYPE_VEC2U) {
        held = TYPE_U64;
        operands[3] = spv_compute(writer, SpvOpBitcast, spv_type(writer, held), &operands[3], 1);
        opcode = inst->op == OP_ATOMIC_STORE_MAX ? SpvOpAtomicUMax : SpvOpAtomicUMin;
    }
    return spv_compute(writer, opcode, spv_type(writer, held), operands, 4);
}

static void spv_control_barrier(SpvWriter *writer, uint32_t memory) {
    SpvId scope = spv_u32(writer, SpvScopeWorkgroup);
    SPV_CODE(writer, SpvOpControlBarrier, scope, scope,
             spv_u32(writer, SpvMemorySemanticsAcquireReleaseMask | memory));
}

static void spv_memory_barrier(SpvWriter *writer, uint32_t fences) {
    uint32_t semantics = SpvMemorySemanticsAcquireReleaseMask;
    if (fences & FENCE_WORKGROUP) semantics |= SpvMemorySemanticsWorkgroupMemoryMask;
    if (fences & FENCE_DEVICE)
        semantics |= SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsImageMemoryMask;
    SpvId scope = spv_u32(writer, fences & FENCE_DEVICE ? SpvScopeDevice : SpvScopeWorkgroup);
    SPV_CODE(writer, SpvOpMemoryBarrier, scope, spv_u32(writer, semantics));
}

// ---- Subgroups ---------------------------------------------------------------------------------

static SpvOp spv_subgroup_opcode(const SpvWriter *writer, const Inst *inst) {
    switch (inst->op) {
    case OP_SUBGROUP_ELECT: return SpvOpGroupNonUniformElect;
    case OP_SUBGROUP_BROADCAST: // before SPIR-V 1.5, only from a constant lane
        return value_is_constant(inst->b) ? SpvOpGroupNonUniformBroadcast
                                          : SpvOpGroupNonUniformShuffle;
    case OP_SUBGROUP_BROADCAST_FIRST: return SpvOpGroupNonUniformBroadcastFirst;
    case OP_SUBGROUP_SHUFFLE: return SpvOpGroupNonUniformShuffle;
    case OP_SUBGROUP_SHUFFLE_DOWN: return SpvOpGroupNonUniformShuffleDown;
    case OP_SUBGROUP_SHUFFLE_UP: return SpvOpGroupNonUniformShuffleUp;
    case OP_SUBGROUP_SHUFFLE_XOR: return SpvOpGroupNonUniformShuffleXor;
    case OP_QUAD_BROADCAST: return SpvOpGroupNonUniformQuadBroadcast;
    case OP_QUAD_SWAP_X:
    case OP_QUAD_SWAP_Y:
    case OP_QUAD_SWAP_DIAGONAL: return SpvOpGroupNonUniformQuadSwap;
    default: return spv_opcode(inst->op, type_scalar(spv_type_of(writer, inst->a)));
    }
}

// The opcodes of each capability are consecutive.
static SpvCapability spv_subgroup_capability(SpvOp opcode) {
    if (opcode == SpvOpGroupNonUniformElect) return SpvCapabilityGroupNonUniform;
    if (opcode < SpvOpGroupNonUniformBroadcast) return SpvCapabilityGroupNonUniformVote;
    if (opcode < SpvOpGroupNonUniformShuffle) return SpvCapabilityGroupNonUniformBallot;
    if (opcode < SpvOpGroupNonUniformShuffleUp) return SpvCapabilityGroupNonUniformShuffle;
    if (opcode < SpvOpGroupNonUniformIAdd) return SpvCapabilityGroupNonUniformShuffleRelative;
    if (opcode < SpvOpGroupNonUniformQuadBroadcast) return SpvCapabilityGroupNonUniformArithmetic;
    return SpvCapabilityGroupNonUniformQuad;
}

static SpvGroupOperation spv_group_operation(Op op) {
    if (op == OP_SUBGROUP_EXCLUSIVE_ADD || op == OP_SUBGROUP_EXCLUSIVE_MUL)
        return SpvGroupOperationExclusiveScan;
    if (op == OP_SUBGROUP_INCLUSIVE_ADD || op == OP_SUBGROUP_INCLUSIVE_MUL)
        return SpvGroupOperationInclusiveScan;
    return SpvGroupOperationReduce;
}

static SpvId spv_lane(SpvWriter *writer, Value lane) {
    if (value_is_constant(lane))
        return spv_u32(writer, (uint32_t)constant_bits(writer->pool, lane));
    return spv_convert(writer, spv_value(writer, lane), spv_type_of(writer, lane), SCALAR_U32);
}

static SpvId spv_subgroup(SpvWriter *writer, const Inst *inst) {
    SpvOp opcode = spv_subgroup_opcode(writer, inst);
    SpvCapability capability = spv_subgroup_capability(opcode);
    spv_require(writer, SpvCapabilityGroupNonUniform);
    spv_require(writer, capability);
    uint32_t operands[3] = {spv_u32(writer, SpvScopeSubgroup)}, count = 1;
    if (capability == SpvCapabilityGroupNonUniformArithmetic)
        operands[count++] = spv_group_operation(inst->op);
    if (inst->op != OP_SUBGROUP_ELECT) operands[count++] = spv_value(writer, inst->a);
    if (op_operands(inst->op) == OPERANDS_AB) operands[count++] = spv_lane(writer, inst->b);
    if (opcode == SpvOpGroupNonUniformQuadSwap)
        operands[count++] = spv_u32(writer, inst->op - OP_QUAD_SWAP_X);
    return spv_compute(writer, opcode, spv_type(writer, inst->type), operands, count);
}

SpvId spv_operation(SpvWriter *writer, const Inst *inst) {
    switch (inst->op) {
    case OP_CONVERT:
        return spv_convert(writer, spv_value(writer, inst->a), spv_type_of(writer, inst->a),
                           type_scalar(inst->type));
    case OP_SELECT: return spv_select(writer, inst);
    case OP_IS_HELPER_INVOCATION: return spv_is_helper_invocation(writer);
    case OP_STORAGE_BARRIER:
        spv_control_barrier(writer, SpvMemorySemanticsUniformMemoryMask);
        break;
    case OP_TEXTURE_BARRIER: spv_control_barrier(writer, SpvMemorySemanticsImageMemoryMask); break;
    case OP_WORKGROUP_BARRIER:
        spv_control_barrier(writer, SpvMemorySemanticsWorkgroupMemoryMask);
        break;
    case OP_MEMORY_BARRIER: spv_memory_barrier(writer, inst->b); break;
    default:
        if (op_has(inst->op, IS_ATOMIC)) return spv_atomic(writer, inst);
        if (op_has(inst->op, IS_SUBGROUP)) return spv_subgroup(writer, inst);
        return spv_arithmetic(writer, inst);
    }
    return 0;
}
