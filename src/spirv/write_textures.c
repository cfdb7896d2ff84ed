// Writes SPIR-V's image instructions.
#include "spirv/writer.h"

enum { SPV_SWIZZLE_ZYXW = 2 | 1 << 2 | 3 << 6 };

// A texture operation, and the instruction that is being made of it.
typedef struct {
    SpvWriter *writer;
    const Inst *inst;
    const Value *slots; // by TextureOperand
    TextureInfo texture;
    uint32_t operands[12], count;
    uint32_t mask_position; // where `operands` has the mask of the optional ones, or 0
} SpvImageCall;

static void spv_image_add(SpvImageCall *call, SpvId operand) {
    call->operands[call->count++] = operand;
}

// Optional operands must come in the order of their bits.
static void spv_image_add_optional(SpvImageCall *call, SpvImageOperands bit, SpvId operand) {
    if (!call->mask_position) call->mask_position = call->count++;
    call->operands[call->mask_position] |= bit;
    spv_image_add(call, operand);
}

static SpvId spv_image_finish(const SpvImageCall *call, SpvOp op, Type type) {
    return spv_compute(call->writer, op, spv_type(call->writer, type), call->operands, call->count);
}

static SpvId spv_image_slot(const SpvImageCall *call, TextureOperand slot) {
    return spv_value(call->writer, call->slots[slot]);
}

// An operand as that kind of scalar, or a constant zero if it is absent.
static SpvId spv_image_slot_as(const SpvImageCall *call, TextureOperand slot, Scalar scalar) {
    SpvWriter *writer = call->writer;
    Value value = call->slots[slot];
    if (!value) return spv_constant(writer, constant_zero(writer->pool, type_of_scalar(scalar)));
    return spv_convert(writer, spv_value(writer, value), spv_type_of(writer, value), scalar);
}

static SpvId spv_image_level(const SpvImageCall *call) {
    if (!call->slots[TEXTURE_LEVEL]) return spv_u32(call->writer, 0);
    return spv_image_slot(call, TEXTURE_LEVEL);
}

// ---- Handles -----------------------------------------------------------------------------------

static SpvId spv_load_handle(SpvWriter *writer, Value handle) {
    SpvId address = spv_address(writer, handle);
    SpvId type = spv_global(writer, value_root(writer->function, handle))->descriptor_type;
    SpvId loaded = spv_compute(writer, SpvOpLoad, type, &address, 1);
    if (spv_is_non_uniform(writer, handle)) SPV_DECORATE(writer, loaded, SpvDecorationNonUniform);
    return loaded;
}

// The image alone, or with its sampler, whichever of the two its descriptor is.
static SpvId spv_image_handle(const SpvImageCall *call, bool with_sampler) {
    SpvWriter *writer = call->writer;
    Value image = call->slots[TEXTURE_IMAGE], sampler = call->slots[TEXTURE_SAMPLER];
    bool is_combined = shader_global(writer->shader, value_root(writer->function, image))->sampler;
    SpvId handle = spv_load_handle(writer, image);
    if (is_combined == with_sampler) return handle;

    SpvId type = spv_type(writer, spv_type_of(writer, image));
    if (with_sampler) {
        type = spv_intern(writer, SpvOpTypeSampledImage, &type, 1);
        handle = spv_compute(writer, SpvOpSampledImage, type,
                             SPV_WORDS(handle, spv_load_handle(writer, sampler)));
    } else {
        handle = spv_compute(writer, SpvOpImage, type, &handle, 1);
    }
    if (spv_is_non_uniform(writer, image) || spv_is_non_uniform(writer, sampler))
        SPV_DECORATE(writer, handle, SpvDecorationNonUniform);
    return handle;
}

// With the layer as the last component.
static SpvId spv_image_coordinates(const SpvImageCall *call) {
    SpvId coordinates = spv_image_slot(call, TEXTURE_COORDINATES);
    if (!call->slots[TEXTURE_LAYER]) return coordinates;
    Type type = spv_type_of(call->writer, call->slots[TEXTURE_COORDINATES]);
    SpvId layer = spv_image_slot_as(call, TEXTURE_LAYER, type_scalar(type));
    Type wider = type_vector(type_scalar(type), type_width(type) + 1);
    return spv_compute(call->writer, SpvOpCompositeConstruct, spv_type(call->writer, wider),
                       SPV_WORDS(coordinates, layer));
}

static void spv_image_add_offset(SpvImageCall *call) {
    Value offset = call->slots[TEXTURE_OFFSET];
    if (!offset) return;
    bool is_constant = value_is_constant(offset);
    if (!is_constant) spv_require(call->writer, SpvCapabilityImageGatherExtended);
    spv_image_add_optional(
        call, is_constant ? SpvImageOperandsConstOffsetMask : SpvImageOperandsOffsetMask,
        spv_image_slot(call, TEXTURE_OFFSET));
}

// Finishes an instruction that gives four channels, and takes from them what the operation gives.
static SpvId spv_image_texel(const SpvImageCall *call, SpvOp op) {
    Type result = call->inst->type;
    SpvId texel = spv_image_finish(call, op, type_vector(type_scalar(result), 4));
    if (call->texture.format == FORMAT_BGRA8UNORM)
        return spv_swizzle(call->writer, result, texel, SPV_SWIZZLE_ZYXW);
    return type_is_scalar(result) ? spv_extract(call->writer, result, texel, 0) : texel;
}

// ---- Operations --------------------------------------------------------------------------------

static SpvId spv_image_query(SpvImageCall *call) {
    SpvWriter *writer = call->writer;
    TextureInfo texture = call->texture;
    Op op = call->inst->op;
    Type result = call->inst->type;
    spv_require(writer, SpvCapabilityImageQuery);
    spv_image_add(call, spv_image_handle(call, op == OP_TEXTURE_QUERY_LEVEL));
    if (op == OP_TEXTURE_NUM_LEVELS) return spv_image_finish(call, SpvOpImageQueryLevels, result);
    if (op == OP_TEXTURE_NUM_SAMPLES) return spv_image_finish(call, SpvOpImageQuerySamples, result);
    if (op == OP_TEXTURE_QUERY_LEVEL) {
        spv_image_add(call, spv_image_slot(call, TEXTURE_COORDINATES));
        return spv_image_finish(call, SpvOpImageQueryLod, result);
    }
    bool has_levels = texture_has_levels(texture);
    if (has_levels) spv_image_add(call, spv_image_level(call));
    uint32_t width = texture.dimension == DIMENSION_CUBE ? 2 : texture_coordinate_count(texture);
    SpvId size = spv_image_finish(call, has_levels ? SpvOpImageQuerySizeLod : SpvOpImageQuerySize,
                                  type_vector(SCALAR_U32, width + texture.arrayed));
    if (op == OP_TEXTURE_NUM_LAYERS) return spv_extract(writer, result, size, width);
    return texture.arrayed ? spv_swizzle(writer, result, size, SWIZZLE_IN_ORDER) : size;
}

static SpvId spv_image_load(SpvImageCall *call) {
    TextureInfo texture = call->texture;
    bool is_storage = texture.texture_class == TEXTURE_STORAGE;
    if (is_storage && texture.format == FORMAT_UNKNOWN)
        spv_require(call->writer, SpvCapabilityStorageImageReadWithoutFormat);
    spv_image_add(call, spv_image_handle(call, false));
    spv_image_add(call, spv_image_coordinates(call));
    if (texture_has_levels(texture))
        spv_image_add_optional(call, SpvImageOperandsLodMask, spv_image_level(call));
    spv_image_add_offset(call);
    if (texture.multisampled)
        spv_image_add_optional(call, SpvImageOperandsSampleMask, spv_image_level(call));
    return spv_image_texel(call, is_storage ? SpvOpImageRead : SpvOpImageFetch);
}

static void spv_image_store(SpvImageCall *call) {
    SpvWriter *writer = call->writer;
    if (call->texture.format == FORMAT_UNKNOWN)
        spv_require(writer, SpvCapabilityStorageImageWriteWithoutFormat);
    spv_image_add(call, spv_image_handle(call, false));
    spv_image_add(call, spv_image_coordinates(call));
    SpvId texel = spv_image_slot(call, TEXTURE_VALUE);
    if (call->texture.format == FORMAT_BGRA8UNORM)
        texel = spv_swizzle(writer, TYPE_VEC4F, texel, SPV_SWIZZLE_ZYXW);
    spv_image_add(call, texel);
    if (call->texture.multisampled)
        spv_image_add_optional(call, SpvImageOperandsSampleMask, spv_image_level(call));
    spv_add(writer, &writer->code, SpvOpImageWrite, call->operands, call->count);
}

static SpvId spv_image_texel_pointer(SpvImageCall *call) {
    SpvWriter *writer = call->writer;
    spv_image_add(call, spv_address(writer, call->slots[TEXTURE_IMAGE]));
    spv_image_add(call, spv_image_coordinates(call));
    spv_image_add(call, spv_image_level(call));
    SpvId texel = spv_type(writer, type_of_scalar(call->texture.texel));
    SpvId type = spv_pointer_type(writer, SpvStorageClassImage, texel);
    SpvId pointer = spv_compute(writer, SpvOpImageTexelPointer, type, call->operands, call->count);
    if (spv_is_non_uniform(writer, call->slots[TEXTURE_IMAGE]))
        SPV_DECORATE(writer, pointer, SpvDecorationNonUniform);
    return pointer;
}

static SpvId spv_image_gather(SpvImageCall *call) {
    bool compares = call->inst->op == OP_TEXTURE_GATHER_COMPARE;
    spv_image_add(call, spv_image_handle(call, true));
    spv_image_add(call, spv_image_coordinates(call));
    spv_image_add(call, call->slots[TEXTURE_VALUE] ? spv_image_slot(call, TEXTURE_VALUE)
                                                   : spv_u32(call->writer, 0));
    spv_image_add_offset(call);
    return spv_image_texel(call, compares ? SpvOpImageDrefGather : SpvOpImageGather);
}

static SpvId spv_image_sample(SpvImageCall *call) {
    const Value *slots = call->slots;
    bool is_implicit = op_has(call->inst->op, IS_DERIVATIVE), compares = slots[TEXTURE_VALUE];
    spv_image_add(call, spv_image_handle(call, true));
    spv_image_add(call, spv_image_coordinates(call));
    if (compares) spv_image_add(call, spv_image_slot(call, TEXTURE_VALUE));
    if (slots[TEXTURE_DDX]) {
        spv_image_add_optional(call, SpvImageOperandsGradMask, spv_image_slot(call, TEXTURE_DDX));
        spv_image_add(call, spv_image_slot(call, TEXTURE_DDY));
    } else if (slots[TEXTURE_LEVEL] || !is_implicit) {
        spv_image_add_optional(call,
                               is_implicit ? SpvImageOperandsBiasMask : SpvImageOperandsLodMask,
                               spv_image_slot_as(call, TEXTURE_LEVEL, SCALAR_F32));
    }
    spv_image_add_offset(call);
    if (slots[TEXTURE_MIN_LEVEL]) {
        spv_require(call->writer, SpvCapabilityMinLod);
        spv_image_add_optional(call, SpvImageOperandsMinLodMask,
                               spv_image_slot(call, TEXTURE_MIN_LEVEL));
    }
    if (compares)
        return spv_image_finish(
            call, is_implicit ? SpvOpImageSampleDrefImplicitLod : SpvOpImageSampleDrefExplicitLod,
            TYPE_F32);
    return spv_image_texel(call,
                           is_implicit ? SpvOpImageSampleImplicitLod : SpvOpImageSampleExplicitLod);
}

SpvId spv_texture_operation(SpvWriter *writer, const Inst *inst) {
    SpvImageCall call = {
        .writer = writer, .inst = inst, .slots = inst_list(writer->function, inst)};
    call.texture = type_info(writer->pool, spv_type_of(writer, call.slots[TEXTURE_IMAGE]))->texture;
    switch (inst->op) {
    case OP_TEXTURE_DIMENSIONS:
    case OP_TEXTURE_NUM_LAYERS:
    case OP_TEXTURE_NUM_LEVELS:
    case OP_TEXTURE_NUM_SAMPLES:
    case OP_TEXTURE_QUERY_LEVEL: return spv_image_query(&call);
    case OP_TEXTURE_LOAD: return spv_image_load(&call);
    case OP_TEXTURE_STORE: spv_image_store(&call); return 0;
    case OP_TEXEL_POINTER: return spv_image_texel_pointer(&call);
    case OP_TEXTURE_GATHER:
    case OP_TEXTURE_GATHER_COMPARE: return spv_image_gather(&call);
    default: return spv_image_sample(&call);
    }
}
