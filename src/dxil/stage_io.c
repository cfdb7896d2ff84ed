// Reading a stage's inputs and writing its outputs.
#include "dxil/translate.h"

#include "base/number.h"

static Scalar varying_scalar(const Pool *pool, const Varying *varying) {
    return type_scalar(type_is_numeric(varying->type) ? varying->type
                                                      : type_element(pool, varying->type));
}

// The first three arguments of loadInput and storeOutput, for one scalar of a Varying.
static void name_component(DxCode *code, const DxSignature *signature, uint32_t varying,
                           uint32_t scalar, DxValue *arguments) {
    DxPlacement at = signature->placements[varying];
    const DxElement *elements = signature->elements.items;
    at.component += scalar;
    for (; at.component >= elements[at.element].width; at.element++)
        at.component -= elements[at.element].width;
    arguments[0] = dx_u32(code, at.element);
    arguments[1] = dx_u32(code, 0);
    arguments[2] = dx_constant(code, DX_I8, at.component);
}

// The intrinsic that gives a builtin which loadInput does not.
static DxIntrinsic builtin_intrinsic(BuiltinValue builtin) {
    static const uint8_t intrinsics[BUILTIN_COUNT] = {
        [BUILTIN_SAMPLE_INDEX] = DX_SampleIndex,
        [BUILTIN_SAMPLE_MASK] = DX_Coverage,
        [BUILTIN_LOCAL_INVOCATION_ID] = DX_ThreadIdInGroup,
        [BUILTIN_LOCAL_INVOCATION_INDEX] = DX_FlattenedThreadIdInGroup,
        [BUILTIN_GLOBAL_INVOCATION_ID] = DX_ThreadId,
        [BUILTIN_WORKGROUP_ID] = DX_GroupId,
        [BUILTIN_SUBGROUP_INVOCATION_ID] = DX_WaveGetLaneIndex,
        [BUILTIN_SUBGROUP_SIZE] = DX_WaveGetLaneCount,
        [BUILTIN_BASE_VERTEX] = DX_StartVertexLocation,
        [BUILTIN_BASE_INSTANCE] = DX_StartInstanceLocation,
        [BUILTIN_VIEW_INDEX] = DX_ViewID,
    };
    return intrinsics[builtin];
}

// D3D counts from the pixel's centre, and Vulkan from its corner.
static DxValue sample_position(DxCode *code, uint32_t axis) {
    DxValue sample = dx_call(code, DX_SampleIndex, DX_I32, NULL);
    DxValue position = dx_call(code, DX_RenderTargetGetSamplePosition, DX_VOID, &sample);
    return dx_binary(code, OP_ADD, SCALAR_F32, dx_member(position, axis),
                     dx_constant(code, DX_F32, bits_of_f32(0.5f)));
}

void dx_read_input(DxTranslator *translator, uint32_t input, DxValue *results) {
    DxCode *code = translator->code;
    const Varying *varying = &translator->shader->inputs.items[input];
    DxIntrinsic intrinsic = builtin_intrinsic(varying->io.builtin);
    Scalar scalar = varying_scalar(translator->pool, varying);
    Scalar stored = scalar == SCALAR_BOOL ? SCALAR_U32 : scalar;
    if (intrinsic)
        dx_require_model(translator->module, dx_intrinsics[intrinsic].shader_model,
                         builtin_value_name(varying->io.builtin));
    for (uint32_t i = 0; i < type_info(translator->pool, varying->type)->scalar_count; i++) {
        DxValue arguments[4] = {0};
        if (intrinsic) {
            bool is_overloaded = dx_families[dx_intrinsics[intrinsic].family].signature[0] == 'o';
            arguments[0] = dx_u32(code, i);
            results[i] = dx_call(code, intrinsic, is_overloaded ? DX_I32 : DX_VOID, arguments);
        } else if (varying->io.builtin == BUILTIN_SAMPLE_POSITION) {
            results[i] = sample_position(code, i);
        } else {
            name_component(code, &translator->module->inputs, input, i, arguments);
            results[i] = dx_convert(code, scalar, stored,
                                    dx_call(code, DX_LoadInput, dx_scalar_type(stored), arguments));
        }
    }
}

DxValue dx_interpolate_input(DxTranslator *translator, const Inst *inst) {
    const Varying *inputs = translator->shader->inputs.items;
    uint32_t input = 0;
    while (inputs[input].io.location != inst->b / 4)
        input++;
    DxValue arguments[5] = {0};
    name_component(translator->code, &translator->module->inputs, input, inst->b % 4, arguments);
    for (uint32_t i = 0; inst->a && i < type_width(dx_source_type(translator, inst->a)); i++)
        arguments[3 + i] = dx_scalars(translator, inst->a)[i];
    DxIntrinsic intrinsic = DX_EvalCentroid;
    if (inst->op == OP_INTERPOLATE_AT_OFFSET) intrinsic = DX_EvalSnapped;
    if (inst->op == OP_INTERPOLATE_AT_SAMPLE) intrinsic = DX_EvalSampleIndex;
    return dx_call(translator->code, intrinsic, dx_scalar_type(type_scalar(inst->type)), arguments);
}

void dx_declare_outputs(DxTranslator *translator) {
    const Varyings *outputs = &translator->shader->outputs;
    translator->output_slots = NEW(translator->context, uint32_t, outputs->count);
    for (uint32_t i = 0; i < outputs->count; i++) {
        DxType type = dx_scalar_type(varying_scalar(translator->pool, &outputs->items[i]));
        translator->output_slots[i] = dx_new_slots(
            translator, type, type_info(translator->pool, outputs->items[i].type)->scalar_count);
    }
}

void dx_store_outputs(DxTranslator *translator) {
    DxCode *code = translator->code;
    const Varyings *outputs = &translator->shader->outputs;
    for (uint32_t i = 0; i < outputs->count; i++) {
        if (outputs->items[i].io.builtin == BUILTIN_POINT_SIZE) // D3D's points have one size
            continue;
        for (uint32_t j = 0; j < type_info(translator->pool, outputs->items[i].type)->scalar_count;
             j++) {
            DxValue arguments[4];
            name_component(code, &translator->module->outputs, i, j, arguments);
            arguments[3] = dx_read_slot(translator, translator->output_slots[i] + j);
            dx_call(code, DX_StoreOutput, dx_type_of(code, arguments[3]), arguments);
        }
    }
}
