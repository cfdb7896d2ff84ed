// Texture operations. DXIL has a place for every coordinate, and wants undef in those not used.
#include "dxil/translate.h"

#include "base/number.h"

typedef struct {
    DxTranslator *translator;
    DxCode *code;
    const Value *operands; // by TextureOperand
    TextureInfo texture;
    uint32_t resource;
    DxType texel;
    DxValue arguments[20];
    uint32_t count;
} TextureCall;

static void add_argument(TextureCall *call, DxValue value) {
    call->arguments[call->count++] = value;
}

// Adds an operand's components as `scalar`s, if it is there.
static void add_components(TextureCall *call, TextureOperand operand, Scalar scalar) {
    Value value = call->operands[operand];
    if (!value) return;
    Type type = dx_source_type(call->translator, value);
    const DxValue *components = dx_scalars(call->translator, value);
    for (uint32_t i = 0; i < type_width(type); i++)
        add_argument(call, dx_convert(call->code, scalar, type_scalar(type), components[i]));
}

// Likewise, in a field of `places` arguments.
static void add_field(TextureCall *call, TextureOperand operand, Scalar scalar, uint32_t places) {
    uint32_t end = call->count + places;
    add_components(call, operand, scalar);
    if (operand == TEXTURE_COORDINATES) add_components(call, TEXTURE_LAYER, scalar);
    call->count = end;
}

static void add_level(TextureCall *call, Scalar scalar) {
    if (call->operands[TEXTURE_LEVEL])
        add_components(call, TEXTURE_LEVEL, scalar);
    else
        add_argument(call, dx_constant(call->code, dx_scalar_type(scalar), 0));
}

// The validator rejects a constant bias outside the range that WGSL clamps it to.
static void add_bias(TextureCall *call) {
    add_level(call, SCALAR_F32);
    DxValue *bias = &call->arguments[call->count - 1];
    *bias = dx_binary(call->code, OP_MAX, SCALAR_F32, *bias,
                      dx_constant(call->code, DX_F32, bits_of_f32(-16.0f)));
    *bias = dx_binary(call->code, OP_MIN, SCALAR_F32, *bias,
                      dx_constant(call->code, DX_F32, bits_of_f32(15.99f)));
}

// The sampler, the coordinates and `offset_places` offsets.
static void add_sampling_arguments(TextureCall *call, uint32_t offset_places) {
    add_argument(call, dx_scalar(call->translator, call->operands[TEXTURE_SAMPLER]));
    add_field(call, TEXTURE_COORDINATES, SCALAR_F32, 4);
    uint32_t offsets =
        call->texture.dimension == DIMENSION_CUBE ? 0 : texture_coordinate_count(call->texture);
    for (uint32_t i = 0; i < offsets; i++)
        call->arguments[call->count + i] = dx_u32(call->code, 0);
    add_field(call, TEXTURE_OFFSET, SCALAR_I32, offset_places);
}

static DxIntrinsic sampling_intrinsic(const TextureCall *call, Op op) {
    bool compares = call->operands[TEXTURE_VALUE] != 0;
    Value level = call->operands[TEXTURE_LEVEL];
    switch (op) {
    case OP_TEXTURE_SAMPLE_BIAS: return compares ? DX_SampleCmpBias : DX_SampleBias;
    case OP_TEXTURE_SAMPLE_GRAD: return compares ? DX_SampleCmpGrad : DX_SampleGrad;
    case OP_TEXTURE_SAMPLE_LEVEL: return DX_SampleLevel;
    case OP_TEXTURE_SAMPLE_COMPARE_LEVEL:
        return level && !constant_is_zero(call->translator->pool, level) ? DX_SampleCmpLevel
                                                                         : DX_SampleCmpLevelZero;
    case OP_TEXTURE_SAMPLE_COMPARE: return level ? DX_SampleCmpBias : DX_SampleCmp;
    default: return DX_Sample;
    }
}

static DxValue sample_texture(TextureCall *call, Op op) {
    DxIntrinsic intrinsic = sampling_intrinsic(call, op);
    dx_require_model(call->translator->module, dx_intrinsics[intrinsic].shader_model,
                     "a depth comparison with a level, bias or gradient");
    if (call->texel != DX_F32)
        dx_require_model(call->translator->module, 67, "sampling an integer texture");
    add_sampling_arguments(call, 3);
    add_components(call, TEXTURE_VALUE, SCALAR_F32);
    if (intrinsic == DX_SampleBias || intrinsic == DX_SampleCmpBias) add_bias(call);
    if (intrinsic == DX_SampleLevel || intrinsic == DX_SampleCmpLevel) add_level(call, SCALAR_F32);
    if (op == OP_TEXTURE_SAMPLE_GRAD) {
        add_field(call, TEXTURE_DDX, SCALAR_F32, 3);
        add_field(call, TEXTURE_DDY, SCALAR_F32, 3);
    }
    add_components(call, TEXTURE_MIN_LEVEL, SCALAR_F32);
    DxValue result = dx_call(call->code, intrinsic, call->texel, call->arguments);
    if (call->operands[TEXTURE_MIN_LEVEL])
        dx_node(call->code, result)->feature = DX_FEATURE_TILED_RESOURCES;
    return result;
}

static DxValue gather_texture(TextureCall *call, Op op) {
    add_sampling_arguments(call, 2);
    bool compares = op == OP_TEXTURE_GATHER_COMPARE;
    if (compares || !call->operands[TEXTURE_VALUE]) add_argument(call, dx_u32(call->code, 0));
    add_components(call, TEXTURE_VALUE, compares ? SCALAR_F32 : SCALAR_I32);
    return dx_call(call->code, compares ? DX_TextureGatherCmp : DX_TextureGather, call->texel,
                   call->arguments);
}

static DxValue load_texel(TextureCall *call) {
    const DxResource *resource = &call->translator->module->resources.items[call->resource];
    bool is_buffer = resource->shape == DX_TYPED_BUFFER;
    bool is_uav = resource->resource_class == DX_UAV;
    if (!is_buffer && !is_uav)
        add_level(call, SCALAR_I32);
    else if (!is_buffer)
        add_argument(call, 0);
    add_field(call, TEXTURE_COORDINATES, SCALAR_I32, 3);
    uint32_t epoch = dx_resource_epoch(call->translator, call->resource);
    DxValue result = dx_call_in_epoch(call->code, is_buffer ? DX_BufferLoad : DX_TextureLoad,
                                      call->texel, call->arguments, epoch);
    if (is_uav && resource->channels > 1)
        dx_node(call->code, result)->feature = DX_FEATURE_TYPED_LOADS;
    return result;
}

static void store_texel(TextureCall *call) {
    bool is_buffer = call->texture.dimension == DIMENSION_BUFFER;
    add_field(call, TEXTURE_COORDINATES, SCALAR_I32, is_buffer ? 2 : 3);
    add_components(call, TEXTURE_VALUE, call->texture.texel);
    add_argument(call, dx_constant(call->code, DX_I8, 0xF));
    dx_call(call->code, is_buffer ? DX_BufferStore : DX_TextureStore, call->texel, call->arguments);
    call->translator->buffer_epoch = ++call->translator->epoch;
}

// Gives the first of the sizes that `op` asks for.
static DxValue measure_texture(TextureCall *call, Op op) {
    if (!call->texture.multisampled && call->texture.dimension != DIMENSION_BUFFER)
        add_level(call, SCALAR_I32);
    DxValue sizes = dx_call(call->code, DX_GetDimensions, DX_VOID, call->arguments);
    if (op == OP_TEXTURE_NUM_LAYERS)
        return dx_member(sizes, call->texture.dimension == DIMENSION_1D ? 1 : 2);
    return dx_member(sizes, op == OP_TEXTURE_DIMENSIONS ? 0 : 3);
}

static void query_level(TextureCall *call, DxValue *results) {
    if (dx_source_type(call->translator, call->operands[TEXTURE_SAMPLER]) ==
        TYPE_SAMPLER_COMPARISON)
        dx_require_model(call->translator->module, 68, "querying the level of a comparison");
    add_argument(call, dx_scalar(call->translator, call->operands[TEXTURE_SAMPLER]));
    add_field(call, TEXTURE_COORDINATES, SCALAR_F32, 3);
    for (uint32_t i = 0; i < 2; i++) {
        call->arguments[call->count] = dx_constant(call->code, DX_I1, i == 0);
        results[i] = dx_call(call->code, DX_CalculateLOD, DX_F32, call->arguments);
    }
}

static const DxPlace *texel_place(TextureCall *call, Type pointer) {
    add_field(call, TEXTURE_COORDINATES, SCALAR_I32, 3);
    DxPlace place = {.kind = DX_IN_TEXEL, .base = call->resource, .handle = call->arguments[0]};
    place.type = type_element(call->translator->pool, pointer);
    place.coordinates = arena_copy(call->code->context, &call->arguments[1], 3 * sizeof(DxValue));
    return dx_keep_place(call->translator, place);
}

DxResult dx_translate_texture(DxTranslator *translator, const Inst *inst) {
    TextureCall call = {.translator = translator, .code = translator->code};
    call.operands = inst_list(translator->function, inst);
    Value image = call.operands[TEXTURE_IMAGE];
    call.texture = type_info(translator->pool, dx_source_type(translator, image))->texture;
    call.resource = dx_resource_of(translator, value_root(translator->function, image));
    call.texel = translator->module->resources.items[call.resource].texel;
    add_argument(&call, dx_scalar(translator, image));
    if (inst->op == OP_TEXEL_POINTER) return (DxResult){.place = texel_place(&call, inst->type)};

    DxValue *results = dx_new_scalars(translator, inst->type), first;
    uint32_t channels = 4;
    switch (inst->op) {
    case OP_TEXTURE_STORE: store_texel(&call); return (DxResult){0};
    case OP_TEXTURE_QUERY_LEVEL: query_level(&call, results); return (DxResult){.scalars = results};
    case OP_TEXTURE_DIMENSIONS:
    case OP_TEXTURE_NUM_LAYERS:
    case OP_TEXTURE_NUM_LEVELS:
    case OP_TEXTURE_NUM_SAMPLES: first = measure_texture(&call, inst->op); break;
    case OP_TEXTURE_LOAD:
        first = dx_member(load_texel(&call), 0);
        channels = translator->module->resources.items[call.resource].channels;
        break;
    case OP_TEXTURE_GATHER:
    case OP_TEXTURE_GATHER_COMPARE: first = dx_member(gather_texture(&call, inst->op), 0); break;
    default: first = dx_member(sample_texture(&call, inst->op), 0);
    }
    // The channels that a format lacks read as 0, 0, 1.
    for (uint32_t i = 0; i < type_width(inst->type); i++)
        results[i] = i < channels
                         ? first + i
                         : dx_constant(call.code, call.texel,
                                       scalar_from_integer(type_scalar(inst->type), i == 3));
    return (DxResult){.scalars = results};
}
