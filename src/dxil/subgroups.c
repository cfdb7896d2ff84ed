// Subgroup and quad operations, which D3D calls wave operations.
#include "dxil/translate.h"

typedef struct {
    uint8_t intrinsic; // DxIntrinsic
    uint8_t kind;      // its own number for the operation
} WaveSpelling;

static WaveSpelling wave_spelling(Op op) {
    static const WaveSpelling spellings[OP_COUNT] = {
        [OP_SUBGROUP_ADD] = {DX_WaveActiveOp, 0},
        [OP_SUBGROUP_MUL] = {DX_WaveActiveOp, 1},
        [OP_SUBGROUP_MIN] = {DX_WaveActiveOp, 2},
        [OP_SUBGROUP_MAX] = {DX_WaveActiveOp, 3},
        [OP_SUBGROUP_EXCLUSIVE_ADD] = {DX_WavePrefixOp, 0},
        [OP_SUBGROUP_EXCLUSIVE_MUL] = {DX_WavePrefixOp, 1},
        [OP_SUBGROUP_AND] = {DX_WaveActiveBit, 0},
        [OP_SUBGROUP_OR] = {DX_WaveActiveBit, 1},
        [OP_SUBGROUP_XOR] = {DX_WaveActiveBit, 2},
        [OP_SUBGROUP_BROADCAST] = {DX_WaveReadLaneAt, 0},
        [OP_SUBGROUP_SHUFFLE] = {DX_WaveReadLaneAt, 0},
        [OP_SUBGROUP_SHUFFLE_DOWN] = {DX_WaveReadLaneAt, 0},
        [OP_SUBGROUP_SHUFFLE_UP] = {DX_WaveReadLaneAt, 0},
        [OP_SUBGROUP_SHUFFLE_XOR] = {DX_WaveReadLaneAt, 0},
        [OP_QUAD_BROADCAST] = {DX_QuadReadLaneAt, 0},
        [OP_QUAD_SWAP_X] = {DX_QuadOp, 0},
        [OP_QUAD_SWAP_Y] = {DX_QuadOp, 1},
        [OP_QUAD_SWAP_DIAGONAL] = {DX_QuadOp, 2},
    };
    return spellings[op];
}

// The lane that a broadcast or shuffle reads.
static DxValue source_lane(DxTranslator *translator, const Inst *inst) {
    DxValue operand = dx_index(translator, inst->b);
    Op op;
    switch (inst->op) {
    case OP_SUBGROUP_SHUFFLE_DOWN: op = OP_ADD; break;
    case OP_SUBGROUP_SHUFFLE_UP: op = OP_SUBTRACT; break;
    case OP_SUBGROUP_SHUFFLE_XOR: op = OP_XOR; break;
    default: return operand;
    }
    DxValue own = dx_call(translator->code, DX_WaveGetLaneIndex, DX_VOID, NULL);
    return dx_binary(translator->code, op, SCALAR_U32, own, operand);
}

void dx_translate_subgroup(DxTranslator *translator, const Inst *inst, DxValue *results) {
    DxCode *code = translator->code;
    translator->subgroup_count++;
    if (inst->op == OP_SUBGROUP_ELECT) {
        results[0] = dx_call(code, DX_WaveIsFirstLane, DX_VOID, NULL);
        return;
    }
    const DxValue *values = dx_scalars(translator, inst->a);
    Scalar scalar = type_scalar(inst->type);
    if (inst->op == OP_SUBGROUP_BALLOT) {
        DxValue ballot = dx_call(code, DX_WaveActiveBallot, DX_VOID, values);
        for (uint32_t i = 0; i < 4; i++)
            results[i] = dx_member(ballot, i);
        return;
    }
    WaveSpelling spelling = wave_spelling(inst->op);
    DxValue arguments[3] = {0};
    if (spelling.intrinsic) {
        bool names_lane = op_operands(inst->op) == OPERANDS_AB;
        arguments[1] =
            names_lane ? source_lane(translator, inst) : dx_constant(code, DX_I8, spelling.kind);
        arguments[2] = dx_constant(code, DX_I8, scalar_is_unsigned(scalar));
    }
    for (uint32_t i = 0; i < type_width(inst->type); i++) {
        arguments[0] = values[i];
        results[i] = spelling.intrinsic
                         ? dx_call(code, spelling.intrinsic, dx_scalar_type(scalar), arguments)
                         : dx_operate(code, inst->op, scalar, arguments);
    }
}
