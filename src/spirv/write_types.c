// Declares SPIR-V's types and constants.
#include "spirv/writer.h"

// The id that a list keeps for a type or a constant. The pool may grow, so the list does.
static inline SpvId spv_known(const Words *ids, uint32_t index) {
    return index < ids->count ? ids->items[index] : 0;
}

static SpvId spv_remember(SpvWriter *writer, Words *ids, uint32_t index, uint32_t expected_count,
                          SpvId id) {
    if (index >= ids->count) {
        uint32_t extra = max_u32(index + 16, expected_count) - ids->count;
        ARRAY_RESERVE(writer->context, *ids, extra);
        memset(ids->items + ids->count, 0, extra * sizeof *ids->items);
        ids->count += extra;
    }
    return ids->items[index] = id;
}

// Declares what was pushed since the stack had `start` words, which it pops.
static void spv_declare_pushed(SpvWriter *writer, SpvOp op, uint32_t start) {
    spv_add(writer, &writer->declarations, op, writer->operands.items + start,
            writer->operands.count - start);
    writer->operands.count = start;
}

// ---- Types -------------------------------------------------------------------------------------

SpvId spv_intern(SpvWriter *writer, SpvOp op, const uint32_t *operands, uint32_t count) {
    uint64_t key = op;
    for (uint32_t i = 0; i < count; i++)
        key = key * 0x10001003u + operands[i];
    uint32_t hash = hash_word(0, key);
    TableProbe probe = table_probe(&writer->interned, hash);
    for (uint32_t found; (found = table_next(&probe));) {
        const uint32_t *words = &writer->declarations.items[found - 1];
        uint32_t same = 0;
        if (words[0] != ((count + 2) << 16 | op)) continue;
        while (same < count && words[2 + same] == operands[same])
            same++;
        if (same == count) return words[1];
    }
    table_add(writer->context, &writer->interned, hash, writer->declarations.count + 1);
    SpvId id = spv_new_id(writer);
    ARRAY_PUSH(writer->context, writer->declarations, (count + 2) << 16 | op);
    ARRAY_PUSH(writer->context, writer->declarations, id);
    ARRAY_APPEND(writer->context, writer->declarations, operands, count);
    return id;
}

static SpvId spv_scalar_type(SpvWriter *writer, Scalar scalar) {
    if (scalar == SCALAR_BOOL) return spv_intern(writer, SpvOpTypeBool, NULL, 0);
    uint32_t bits = scalar_bits(scalar);
    bool is_float = scalar_is_float(scalar);
    if (bits == 16) spv_require(writer, is_float ? SpvCapabilityFloat16 : SpvCapabilityInt16);
    if (bits == 64) spv_require(writer, is_float ? SpvCapabilityFloat64 : SpvCapabilityInt64);
    if (is_float) return spv_intern(writer, SpvOpTypeFloat, &bits, 1);
    return spv_intern(writer, SpvOpTypeInt, SPV_WORDS(bits, scalar_is_signed(scalar)));
}

static bool spv_is_extended_format(SpvImageFormat format) {
    return (format >= SpvImageFormatRg32f && format <= SpvImageFormatR8Snorm) ||
           (format >= SpvImageFormatRg32i && format <= SpvImageFormatR8i) ||
           format >= SpvImageFormatRgb10a2ui;
}

static SpvId spv_image_type(SpvWriter *writer, TextureInfo texture) {
    static const uint8_t formats[FORMAT_COUNT] = {
#define X(id, wgsl, kind, channels, glsl, spirv) [FORMAT_##id] = SpvImageFormat##spirv,
#include "ir/texel_formats.def"
#undef X
    };
    static const uint8_t dimensions[] = {[DIMENSION_1D] = SpvDim1D,
                                         [DIMENSION_2D] = SpvDim2D,
                                         [DIMENSION_3D] = SpvDim3D,
                                         [DIMENSION_CUBE] = SpvDimCube,
                                         [DIMENSION_BUFFER] = SpvDimBuffer};
    bool is_storage = texture.texture_class == TEXTURE_STORAGE;
    SpvImageFormat format = is_storage ? formats[texture.format] : SpvImageFormatUnknown;
    if (texture.dimension == DIMENSION_1D)
        spv_require(writer, is_storage ? SpvCapabilityImage1D : SpvCapabilitySampled1D);
    if (texture.dimension == DIMENSION_BUFFER)
        spv_require(writer, is_storage ? SpvCapabilityImageBuffer : SpvCapabilitySampledBuffer);
    if (texture.dimension == DIMENSION_CUBE && texture.arrayed)
        spv_require(writer,
                    is_storage ? SpvCapabilityImageCubeArray : SpvCapabilitySampledCubeArray);
    if (is_storage && texture.multisampled) {
        spv_require(writer, SpvCapabilityStorageImageMultisample);
        if (texture.arrayed) spv_require(writer, SpvCapabilityImageMSArray);
    }
    if (spv_is_extended_format(format))
        spv_require(writer, SpvCapabilityStorageImageExtendedFormats);
    if (scalar_bits(texture.texel) == 64) {
        spv_require(writer, SpvCapabilityInt64ImageEXT);
        format = scalar_is_signed(texture.texel) ? SpvImageFormatR64i : SpvImageFormatR64ui;
    }
    SpvId texel = spv_type(writer, type_of_scalar(texture.texel));
    return spv_intern(writer, SpvOpTypeImage,
                      SPV_WORDS(texel, dimensions[texture.dimension],
                                texture.texture_class == TEXTURE_DEPTH, texture.arrayed,
                                texture.multisampled, is_storage ? 2 : 1, format));
}

static SpvId spv_laid_out_type(SpvWriter *writer, Type type);

static void spv_decorate_member(SpvWriter *writer, SpvId structure, uint32_t index,
                                const Member *member) {
    Words *section = &writer->decorations;
    spv_add(writer, section, SpvOpMemberDecorate,
            SPV_WORDS(structure, index, SpvDecorationOffset, member->offset));
    Type inner = member->type;
    while (type_kind(writer->pool, inner) == KIND_ARRAY)
        inner = type_element(writer->pool, inner);
    if (!type_is_matrix(inner)) return;
    spv_add(writer, section, SpvOpMemberDecorate,
            SPV_WORDS(structure, index, SpvDecorationColMajor));
    spv_add(writer, section, SpvOpMemberDecorate,
            SPV_WORDS(structure, index, SpvDecorationMatrixStride, fixed_types[inner].stride));
}

static SpvId spv_struct_type(SpvWriter *writer, Text name, const Member *members, uint32_t count,
                             bool laid_out) {
    SpvId id = spv_new_id(writer);
    uint32_t start = writer->operands.count;
    spv_name(writer, id, name);
    spv_push(writer, id);
    for (uint32_t i = 0; i < count; i++) {
        Type type = members[i].type;
        spv_push(writer, laid_out ? spv_laid_out_type(writer, type) : spv_type(writer, type));
        spv_name_member(writer, id, i, members[i].name);
        if (laid_out) spv_decorate_member(writer, id, i, &members[i]);
    }
    spv_declare_pushed(writer, SpvOpTypeStruct, start);
    return id;
}

static SpvId spv_aggregate_type(SpvWriter *writer, Type type, bool laid_out) {
    TypeInfo info = *type_info(writer->pool, type);
    if (info.kind == KIND_STRUCT)
        return spv_struct_type(writer, info.name, info.members, info.count, laid_out);
    SpvId element =
        laid_out ? spv_laid_out_type(writer, info.element) : spv_type(writer, info.element);
    SpvId length = info.count ? spv_u32(writer, info.count) : 0;
    SpvId id = spv_new_id(writer);
    if (length)
        spv_add(writer, &writer->declarations, SpvOpTypeArray, SPV_WORDS(id, element, length));
    else
        spv_add(writer, &writer->declarations, SpvOpTypeRuntimeArray, SPV_WORDS(id, element));
    if (laid_out) SPV_DECORATE(writer, id, SpvDecorationArrayStride, info.stride);
    return id;
}

static SpvId spv_declare_type(SpvWriter *writer, Type type) {
    TypeInfo info = *type_info(writer->pool, type);
    switch (info.kind) {
    case KIND_VOID: return spv_intern(writer, SpvOpTypeVoid, NULL, 0);
    case KIND_SCALAR: return spv_scalar_type(writer, type_scalar(type));
    case KIND_VECTOR:
    case KIND_MATRIX:
        return spv_intern(writer, info.kind == KIND_VECTOR ? SpvOpTypeVector : SpvOpTypeMatrix,
                          SPV_WORDS(spv_type(writer, info.element), info.count));
    case KIND_ATOMIC: return spv_type(writer, info.element == TYPE_VEC2U ? TYPE_U64 : info.element);
    case KIND_POINTER:
        return spv_pointer_type(writer, SpvStorageClassFunction, spv_type(writer, info.element));
    case KIND_SAMPLER: return spv_intern(writer, SpvOpTypeSampler, NULL, 0);
    case KIND_TEXTURE: return spv_image_type(writer, info.texture);
    default: return spv_aggregate_type(writer, type, false);
    }
}

SpvId spv_type(SpvWriter *writer, Type type) {
    SpvId known = spv_known(&writer->types, type);
    if (known) return known;
    return spv_remember(writer, &writer->types, type, FIXED_TYPE_COUNT + writer->pool->types.count,
                        spv_declare_type(writer, type));
}

static SpvId spv_laid_out_type(SpvWriter *writer, Type type) {
    TypeKind kind = type_kind(writer->pool, type);
    if (kind != KIND_ARRAY && kind != KIND_STRUCT) return spv_type(writer, type);
    uint32_t index = type - FIXED_TYPE_COUNT;
    SpvId known = spv_known(&writer->laid_out_types, index);
    if (known) return known;
    return spv_remember(writer, &writer->laid_out_types, index, writer->pool->types.count,
                        spv_aggregate_type(writer, type, true));
}

SpvId spv_type_in(SpvWriter *writer, SpvStorageClass storage, Type type) {
    bool is_buffer = storage == SpvStorageClassUniform || storage == SpvStorageClassPushConstant ||
                     storage == SpvStorageClassStorageBuffer;
    return is_buffer ? spv_laid_out_type(writer, type) : spv_type(writer, type);
}

SpvId spv_pointer_type(SpvWriter *writer, SpvStorageClass storage, SpvId pointee) {
    return spv_intern(writer, SpvOpTypePointer, SPV_WORDS(storage, pointee));
}

SpvId spv_block_type(SpvWriter *writer, Type contents, SpvDecoration block) {
    Member whole = {.type = contents};
    SpvId id = type_kind(writer->pool, contents) == KIND_STRUCT
                   ? spv_aggregate_type(writer, contents, true)
                   : spv_struct_type(writer, (Text){0}, &whole, 1, true);
    SPV_DECORATE(writer, id, block);
    return id;
}

// ---- Constants ---------------------------------------------------------------------------------

void spv_push_literal(SpvWriter *writer, Value constant) {
    Scalar scalar = type_scalar(constant_type(writer->pool, constant));
    uint64_t bits = constant_bits(writer->pool, constant);
    if (scalar == SCALAR_I16) bits = (uint64_t)scalar_to_integer(scalar, bits);
    spv_push(writer, (uint32_t)bits);
    if (scalar_bits(scalar) == 64) spv_push(writer, (uint32_t)(bits >> 32));
}

static SpvId spv_declare_constant(SpvWriter *writer, Value value) {
    Constant constant = *constant_info(writer->pool, value);
    uint32_t start = writer->operands.count;
    spv_push(writer, spv_type(writer, constant.type));
    SpvId id = spv_new_id(writer);
    spv_push(writer, id);
    SpvOp op = SpvOpConstantNull;
    if (constant.type == TYPE_BOOL) {
        op = constant.is_zero ? SpvOpConstantFalse : SpvOpConstantTrue;
    } else if (type_is_scalar(constant.type)) {
        op = SpvOpConstant;
        spv_push_literal(writer, value);
    } else if (!constant.is_zero) {
        op = SpvOpConstantComposite;
        for (uint32_t i = 0; i < type_info(writer->pool, constant.type)->count; i++)
            spv_push(writer, spv_constant(writer, constant.parts[i]));
    }
    spv_declare_pushed(writer, op, start);
    return id;
}

SpvId spv_constant(SpvWriter *writer, Value constant) {
    SpvId known = spv_known(&writer->constants, value_index(constant));
    if (known) return known;
    return spv_remember(writer, &writer->constants, value_index(constant),
                        writer->pool->constants.count, spv_declare_constant(writer, constant));
}

SpvId spv_u32(SpvWriter *writer, uint32_t number) {
    if (number < SPV_SMALL_NUMBERS && writer->small_numbers[number])
        return writer->small_numbers[number];
    SpvId id = spv_constant(writer, constant_u32(writer->pool, number));
    if (number < SPV_SMALL_NUMBERS) writer->small_numbers[number] = id;
    return id;
}

SpvId spv_constant_copy(SpvWriter *writer, Value constant) {
    SpvId known = spv_known(&writer->constant_copies, value_index(constant));
    if (known) return known;
    SpvId initializer = spv_constant(writer, constant);
    SpvId type = spv_type(writer, constant_type(writer->pool, constant));
    return spv_remember(writer, &writer->constant_copies, value_index(constant), 0,
                        spv_variable(writer, SpvStorageClassPrivate, type, initializer));
}
