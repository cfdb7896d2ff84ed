// Instructions on images. SPIR-V packs the layer and the projection into the coordinates, and the
// IR has a slot for each operand.
#include "spirv/reader.h"

// One access, while its operands are gathered.
typedef struct {
    Value slots[TEXTURE_OPERAND_COUNT];
    TextureInfo texture;
    const ReaderType *type;
    uint32_t width; // of the coordinates, without the layer
    Value bias;     // kept apart from a level, whose slot it shares
    Value offsets;  // of a gather: four of them
} ImageAccess;

static Meaning image_handle(Reader *reader, uint32_t word, SpvOp expected) {
    Meaning handle = reader_meaning(reader, word);
    SpvOp op = handle.kind == MEANING_HANDLE ? reader_type_of(reader, handle.type)->op : SpvOpNop;
    if (op != expected)
        spirv_fail(&reader->at, "%%%u is not of an %s", reader->at.words[word],
                   spirv_name(reader->context, &spirv_opcode_names, expected));
    return handle;
}

static ImageAccess image_access_to(Reader *reader, Meaning handle) {
    ImageAccess access = {.slots = {handle.value, handle.second}};
    access.type = reader_type_of(reader, handle.type);
    if (access.type->op == SpvOpTypeSampledImage)
        access.type = reader_type_of(reader, access.type->element);
    access.texture = type_info(reader->pool, reader_ir_type(reader, handle.value))->texture;
    access.width = texture_coordinate_count(access.texture);
    return access;
}

static void image_require(Reader *reader, bool holds) {
    if (!holds) spirv_fail(&reader->at, "it does not apply to such an image or with such operands");
}

static Value image_emit(Reader *reader, Op op, Type type, const ImageAccess *access) {
    if (op_has(op, IS_DERIVATIVE)) reader_require_stage(reader, UMBER_FRAGMENT);
    return ir_emit_list(&reader->ir, (Inst){.op = op, .type = type}, access->slots,
                        TEXTURE_OPERAND_COUNT);
}

// A query takes the image alone.
static Value image_ask(Reader *reader, Op op, const ImageAccess *access, Value level) {
    ImageAccess query = {
        .slots = {[TEXTURE_IMAGE] = access->slots[TEXTURE_IMAGE], [TEXTURE_LEVEL] = level}};
    bool is_cube = access->texture.dimension == DIMENSION_CUBE;
    uint32_t width = op != OP_TEXTURE_DIMENSIONS ? 1 : is_cube ? 2 : access->width;
    return image_emit(reader, op, type_vector(SCALAR_U32, width), &query);
}

// ---- Operands ----------------------------------------------------------------------------------

static Value image_floats(Reader *reader, uint32_t word, uint32_t width) {
    Value value = ir_convert(&reader->ir, SCALAR_F32, reader_operand(reader, word, OF_FLOATS));
    return reader_components(reader, value, 0, width);
}

static Value image_integers(Reader *reader, uint32_t word) {
    Value value = reader_operand(reader, word, OF_INTEGERS);
    bool has_32_bits = scalar_bits(type_scalar(reader_ir_type(reader, value))) == 32;
    return has_32_bits ? value : ir_convert(&reader->ir, SCALAR_I32, value);
}

static Value image_offset(Reader *reader, const ImageAccess *access, Value offset) {
    image_require(reader, access->texture.dimension != DIMENSION_CUBE);
    return reader_cast(reader, offset, type_vector(SCALAR_I32, access->width));
}

// Reads the mask at `word`, if there is one, and the operands that it announces. `allowed` are
// those that carry a value and suit the instruction.
static void image_read_operands(Reader *reader, ImageAccess *access, uint32_t word,
                                uint32_t allowed, bool has_sampler) {
    enum {
        COHERENT = SpvImageOperandsMakeTexelAvailableMask | SpvImageOperandsMakeTexelVisibleMask |
                   SpvImageOperandsVolatileTexelMask,
        HINTS = SpvImageOperandsNonPrivateTexelMask | SpvImageOperandsSignExtendMask |
                SpvImageOperandsZeroExtendMask | SpvImageOperandsNontemporalMask
    };
    uint32_t mask = word < reader->at.count ? reader->at.words[word++] : 0;
    image_require(reader, !(mask & ~(allowed | COHERENT | HINTS)));
    Value *slots = access->slots;
    if (mask & SpvImageOperandsBiasMask) access->bias = image_floats(reader, word++, 1);
    if (mask & SpvImageOperandsLodMask) {
        slots[TEXTURE_LEVEL] =
            has_sampler ? image_floats(reader, word, 1) : reader_index(reader, word);
        word++;
    }
    if (mask & SpvImageOperandsGradMask) {
        slots[TEXTURE_DDX] = image_floats(reader, word++, access->width);
        slots[TEXTURE_DDY] = image_floats(reader, word++, access->width);
    }
    if (mask & (SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask))
        slots[TEXTURE_OFFSET] = image_offset(reader, access, image_integers(reader, word++));
    if (mask & SpvImageOperandsConstOffsetsMask) access->offsets = reader_value(reader, word++);
    if (mask & SpvImageOperandsSampleMask) slots[TEXTURE_LEVEL] = reader_index(reader, word++);
    if (mask & SpvImageOperandsMinLodMask) slots[TEXTURE_MIN_LEVEL] = image_floats(reader, word, 1);
    if (mask & COHERENT) reader_make_coherent(reader, slots[TEXTURE_IMAGE]);
}

// A layer or level that is a float, as the nearest integer.
static Value image_nearest(Reader *reader, Value value) {
    Builder *ir = &reader->ir;
    if (ir_is(ir, value, OP_CONVERT)) {
        Value source = ir_inst(ir, value)->a;
        if (ir_type(ir, source) == TYPE_I32 || ir_type(ir, source) == TYPE_U32) return source;
    }
    return ir_convert(ir, SCALAR_I32, ir_unary(ir, OP_ROUND, value));
}

// ---- Sampling ----------------------------------------------------------------------------------

// Reads the sampled image and the coordinates, and with `compares` the reference.
static ImageAccess image_begin_sampling(Reader *reader, bool compares, bool projects) {
    Builder *ir = &reader->ir;
    ImageAccess access = image_access_to(reader, image_handle(reader, 3, SpvOpTypeSampledImage));
    TextureInfo texture = access.texture;
    Value *slots = access.slots;
    image_require(reader, slots[TEXTURE_SAMPLER] && texture_has_levels(texture) &&
                              !(projects && texture.arrayed));
    bool is_query = reader->at.op == SpvOpImageQueryLod;
    if (!is_query && compares != (ir_type(ir, slots[TEXTURE_SAMPLER]) == TYPE_SAMPLER_COMPARISON))
        spirv_fail(&reader->at, "one sampler is used both with and without a depth reference");
    if (compares) {
        image_require(reader, texture.texel == SCALAR_F32 && texture.dimension != DIMENSION_3D &&
                                  (texture.texture_class == TEXTURE_DEPTH ||
                                   reader_compares_any_texture(reader)));
        slots[TEXTURE_VALUE] = image_floats(reader, 5, 1);
    }

    Value all = ir_convert(ir, SCALAR_F32, reader_operand(reader, 4, OF_FLOATS));
    slots[TEXTURE_COORDINATES] = reader_components(reader, all, 0, access.width);
    if (!projects && (!texture.arrayed || is_query)) return access;
    Value last = reader_components(reader, all, access.width, 1);
    if (!projects) {
        slots[TEXTURE_LAYER] = image_nearest(reader, last);
        return access;
    }
    slots[TEXTURE_COORDINATES] =
        ir_binary(ir, OP_DIVIDE, slots[TEXTURE_COORDINATES], ir_splat(ir, access.width, last));
    if (compares) slots[TEXTURE_VALUE] = ir_binary(ir, OP_DIVIDE, slots[TEXTURE_VALUE], last);
    return access;
}

// Defines the result from what a sample or load gave.
static void image_define_texel(Reader *reader, const ImageAccess *access, Op op) {
    Builder *ir = &reader->ir;
    Type type = type_vector(access->texture.texel, 4);
    bool is_depth = access->texture.texture_class == TEXTURE_DEPTH;
    Value texel = image_emit(reader, op, is_depth ? TYPE_F32 : type, access);
    if (is_depth) {
        Value zero = constant_zero(reader->pool, TYPE_F32);
        texel = ir_construct(ir, type, (Value[]){texel, zero, zero, ir_float_like(ir, zero, 1)}, 4);
    }
    uint32_t width = type_width(reader_result_of(reader, OF_ANY));
    reader_define(reader, reader_components(reader, texel, 0, width));
}

static void image_check_offset(Reader *reader, Value offset, int64_t reach) {
    if (!value_is_constant(offset)) spirv_fail(&reader->at, "the offset is not a constant");
    for (uint32_t i = 0; i < type_width(reader_ir_type(reader, offset)); i++) {
        int64_t texels = (int32_t)constant_component_bits(reader->pool, offset, i);
        if (texels < -reach || texels >= reach)
            spirv_fail(&reader->at, "the offset is outside %d to %d", (int)-reach, (int)reach - 1);
    }
}

static void image_define_sample(Reader *reader, ImageAccess *access) {
    Value *slots = access->slots;
    Op op = slots[TEXTURE_LEVEL] ? OP_TEXTURE_SAMPLE_LEVEL
            : slots[TEXTURE_DDX] ? OP_TEXTURE_SAMPLE_GRAD
            : access->bias       ? OP_TEXTURE_SAMPLE_BIAS
                                 : OP_TEXTURE_SAMPLE;
    if (access->bias) slots[TEXTURE_LEVEL] = access->bias;
    if (access->texture.texture_class == TEXTURE_DEPTH && op != OP_TEXTURE_SAMPLE) {
        if (op != OP_TEXTURE_SAMPLE_LEVEL)
            spirv_fail(&reader->at, "WGSL samples a depth texture with no bias or gradients");
        slots[TEXTURE_LEVEL] = image_nearest(reader, slots[TEXTURE_LEVEL]);
    }
    image_define_texel(reader, access, op);
}

// Only level 0 needs no recent shader model, and shaders often ask for it by gradients of zero.
static void image_define_comparison(Reader *reader, ImageAccess *access, bool is_explicit) {
    Value *slots = access->slots;
    if (constant_is_zero(reader->pool, slots[TEXTURE_DDX]) &&
        constant_is_zero(reader->pool, slots[TEXTURE_DDY]) && !slots[TEXTURE_MIN_LEVEL])
        slots[TEXTURE_DDX] = slots[TEXTURE_DDY] = 0;
    if (constant_is_zero(reader->pool, slots[TEXTURE_LEVEL])) slots[TEXTURE_LEVEL] = 0;
    if (access->bias) slots[TEXTURE_LEVEL] = access->bias;
    if ((slots[TEXTURE_LEVEL] || slots[TEXTURE_DDX]) && !reader_compares_any_texture(reader))
        spirv_fail(&reader->at, "WGSL compares depth with no bias, gradients or level but 0");
    Op op = slots[TEXTURE_DDX] ? OP_TEXTURE_SAMPLE_GRAD
            : is_explicit      ? OP_TEXTURE_SAMPLE_COMPARE_LEVEL
                               : OP_TEXTURE_SAMPLE_COMPARE;
    reader_define(reader, image_emit(reader, op, TYPE_F32, access));
}

static void image_read_sample(Reader *reader) {
    // The eight opcodes count through these three bits.
    uint32_t form = reader->at.op - SpvOpImageSampleImplicitLod;
    bool is_explicit = form & 1, compares = form & 2, projects = form & 4;
    ImageAccess access = image_begin_sampling(reader, compares, projects);
    Value *slots = access.slots;
    uint32_t allowed = SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask |
                       SpvImageOperandsMinLodMask |
                       (is_explicit ? SpvImageOperandsLodMask | SpvImageOperandsGradMask
                                    : SpvImageOperandsBiasMask);
    image_read_operands(reader, &access, 5 + compares, allowed, true);
    image_require(reader, !is_explicit || !slots[TEXTURE_LEVEL] != !slots[TEXTURE_DDX]);
    if (slots[TEXTURE_OFFSET]) image_check_offset(reader, slots[TEXTURE_OFFSET], 8);
    if (constant_is_zero(reader->pool, access.bias)) access.bias = 0;

    image_require(reader, !slots[TEXTURE_LEVEL] || !slots[TEXTURE_MIN_LEVEL]);

    if (compares)
        image_define_comparison(reader, &access, is_explicit);
    else
        image_define_sample(reader, &access);
}

static void image_read_gather(Reader *reader) {
    Builder *ir = &reader->ir;
    bool compares = reader->at.op == SpvOpImageDrefGather;
    ImageAccess access = image_begin_sampling(reader, compares, false);
    image_require(reader, access.texture.dimension == DIMENSION_2D ||
                              access.texture.dimension == DIMENSION_CUBE);
    Type type = type_vector(access.texture.texel, 4);
    if (!compares) {
        uint32_t component = reader_constant_u32(reader, 5);
        bool is_depth = access.texture.texture_class == TEXTURE_DEPTH;
        image_require(reader, component < (is_depth ? 1 : 4));
        if (!is_depth) access.slots[TEXTURE_VALUE] = ir_u32(ir, component);
    }
    image_read_operands(reader, &access, 6,
                        SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask |
                            SpvImageOperandsConstOffsetsMask,
                        true);
    Op op = compares ? OP_TEXTURE_GATHER_COMPARE : OP_TEXTURE_GATHER;
    if (!access.offsets) {
        reader_define(reader, image_emit(reader, op, type, &access));
        return;
    }
    // Each offset gives the texel at the origin of its own footprint, which is gathered last.
    const TypeInfo *offsets = type_info(reader->pool, ir_type(ir, access.offsets));
    image_require(reader, offsets->kind == KIND_ARRAY && offsets->count == 4);
    Value texels[4];
    for (uint32_t i = 0; i < 4; i++) {
        access.slots[TEXTURE_OFFSET] =
            image_offset(reader, &access, ir_extract(ir, access.offsets, i));
        texels[i] = ir_extract(ir, image_emit(reader, op, type, &access), 3);
    }
    reader_define(reader, ir_construct(ir, type, texels, 4));
}

// ---- Single texels -----------------------------------------------------------------------------

static void image_read_position(Reader *reader, ImageAccess *access, uint32_t word) {
    Builder *ir = &reader->ir;
    image_require(reader, access->texture.dimension != DIMENSION_CUBE);
    Value all = image_integers(reader, word), *slots = access->slots;
    slots[TEXTURE_COORDINATES] = reader_components(reader, all, 0, access->width);
    if (access->type->dimension != SpvDimSubpassData) {
        if (access->texture.arrayed)
            slots[TEXTURE_LAYER] = reader_components(reader, all, access->width, 1);
        return;
    }
    // An input attachment is read relative to the fragment.
    reader_require_stage(reader, UMBER_FRAGMENT);
    Value pixel = reader_components(reader, reader_builtin_input(reader, BUILTIN_POSITION), 0, 2);
    pixel = ir_convert(ir, SCALAR_I32, pixel);
    slots[TEXTURE_COORDINATES] =
        ir_binary(ir, OP_ADD, pixel, reader_cast(reader, slots[TEXTURE_COORDINATES], TYPE_VEC2I));
    if (access->texture.arrayed)
        slots[TEXTURE_LAYER] = reader_builtin_input(reader, BUILTIN_VIEW_INDEX);
}

static void image_read_load(Reader *reader) {
    Builder *ir = &reader->ir;
    ImageAccess access = image_access_to(reader, image_handle(reader, 3, SpvOpTypeImage));
    TextureInfo texture = access.texture;
    Value *slots = access.slots;
    image_require(reader, texture.texture_class != TEXTURE_STORAGE || texture.access & ACCESS_READ);
    image_read_position(reader, &access, 4);
    uint32_t allowed =
        SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask |
        (texture.multisampled ? SpvImageOperandsSampleMask : SpvImageOperandsLodMask);
    image_read_operands(reader, &access, 5, allowed, false);
    if (slots[TEXTURE_OFFSET]) {
        Value offset =
            reader_cast(reader, slots[TEXTURE_OFFSET], ir_type(ir, slots[TEXTURE_COORDINATES]));
        slots[TEXTURE_COORDINATES] = ir_binary(ir, OP_ADD, slots[TEXTURE_COORDINATES], offset);
        slots[TEXTURE_OFFSET] = 0;
    }
    if (!texture_has_levels(texture) && !texture.multisampled)
        slots[TEXTURE_LEVEL] = 0;
    else if (!slots[TEXTURE_LEVEL])
        slots[TEXTURE_LEVEL] = constant_zero(reader->pool, TYPE_I32);
    image_define_texel(reader, &access, OP_TEXTURE_LOAD);
}

static void image_read_store(Reader *reader) {
    ImageAccess access = image_access_to(reader, image_handle(reader, 1, SpvOpTypeImage));
    image_require(reader, access.texture.access & ACCESS_WRITE);
    image_read_position(reader, &access, 2);
    Value texel = reader_operand(reader, 3, OF_ANY);
    uint32_t width = type_width(reader_ir_type(reader, texel));
    texel = reader_cast(reader, texel, type_vector(access.texture.texel, width));
    Value zero = constant_zero(reader->pool, type_of_scalar(access.texture.texel));
    access.slots[TEXTURE_VALUE] = ir_construct(&reader->ir, type_vector(access.texture.texel, 4),
                                               (Value[]){texel, zero, zero, zero}, 5 - width);
    image_read_operands(reader, &access, 4, 0, false);
    image_emit(reader, OP_TEXTURE_STORE, TYPE_VOID, &access);
}

static void image_read_texel_pointer(Reader *reader) {
    Meaning image = reader_pointer(reader, 3);
    image_require(reader, reader_type_of(reader, image.type)->op == SpvOpTypeImage);
    reader_note_non_uniform(reader, image);
    ImageAccess access = image_access_to(reader, image);
    TextureInfo texture = access.texture;
    bool holds_words = texture.format == FORMAT_R32UINT || texture.format == FORMAT_R32SINT;
    image_require(reader, texture.access == ACCESS_READ_WRITE && holds_words);
    image_read_position(reader, &access, 4);
    const ReaderType *declared = reader_type(reader, 1);
    image_require(reader, declared->op == SpvOpTypePointer &&
                              reader_type_of(reader, declared->element)->op == SpvOpTypeInt &&
                              reader_type_of(reader, declared->element)->scalar_size == 4);
    Type atomic = type_atomic(reader->pool, type_of_scalar(texture.texel));
    Type type = type_pointer(reader->pool, SPACE_STORAGE, atomic, ACCESS_READ_WRITE);
    reader_bind(reader, (Meaning){.kind = MEANING_POINTER,
                                  .type = declared->element,
                                  .value = image_emit(reader, OP_TEXEL_POINTER, type, &access)});
}

// ---- Queries and handles -----------------------------------------------------------------------

static Value image_size(Reader *reader, const ImageAccess *access) {
    Builder *ir = &reader->ir;
    Value level = reader->at.op == SpvOpImageQuerySizeLod ? reader_index(reader, 4) : 0;
    Value parts[2] = {image_ask(reader, OP_TEXTURE_DIMENSIONS, access,
                                texture_has_levels(access->texture) ? level : 0)};
    bool is_storage_cube = access->type->dimension == SpvDimCube && access->width == 2;
    if (!(is_storage_cube ? access->type->is_cube_array : access->texture.arrayed)) return parts[0];
    parts[1] = image_ask(reader, OP_TEXTURE_NUM_LAYERS, access, 0);
    if (is_storage_cube) parts[1] = ir_binary(ir, OP_DIVIDE, parts[1], ir_u32(ir, 6));
    return ir_construct(ir, type_vector(SCALAR_U32, type_width(ir_type(ir, parts[0])) + 1), parts,
                        2);
}

static void image_read_query(Reader *reader) {
    ImageAccess access = image_access_to(reader, image_handle(reader, 3, SpvOpTypeImage));
    Value answer;
    if (reader->at.op == SpvOpImageQueryLevels) {
        image_require(reader, texture_has_levels(access.texture));
        answer = image_ask(reader, OP_TEXTURE_NUM_LEVELS, &access, 0);
    } else if (reader->at.op == SpvOpImageQuerySamples) {
        image_require(reader, access.texture.multisampled);
        answer = image_ask(reader, OP_TEXTURE_NUM_SAMPLES, &access, 0);
    } else {
        answer = image_size(reader, &access);
    }
    Scalar scalar = type_scalar(reader_result_of(reader, OF_UNSIGNED));
    reader_define(reader, ir_convert(&reader->ir, scalar, answer));
}

static void image_read_combination(Reader *reader) {
    Meaning combined = image_handle(reader, 3, SpvOpTypeImage);
    combined.second = image_handle(reader, 4, SpvOpTypeSampler).value;
    const ReaderType *type = reader_type(reader, 1);
    if (type->op != SpvOpTypeSampledImage || reader_type_of(reader, type->element)->dimension !=
                                                 reader_type_of(reader, combined.type)->dimension)
        spirv_fail(&reader->at, "its type does not go with the image");
    combined.type = type->id;
    reader_note_non_uniform(reader, combined);
    reader_bind(reader, combined);
}

static void image_read_separation(Reader *reader) {
    Meaning image = image_handle(reader, 3, SpvOpTypeSampledImage);
    image.type = reader_type_of(reader, image.type)->element;
    image.second = 0;
    reader_note_non_uniform(reader, image);
    reader_bind(reader, image);
}

bool read_image(Reader *reader) {
    SpvOp op = reader->at.op;
    switch (op) {
    case SpvOpSampledImage: image_read_combination(reader); return true;
    case SpvOpImage: image_read_separation(reader); return true;
    case SpvOpImageGather:
    case SpvOpImageDrefGather: image_read_gather(reader); return true;
    case SpvOpImageFetch:
    case SpvOpImageRead: image_read_load(reader); return true;
    case SpvOpImageWrite: image_read_store(reader); return true;
    case SpvOpImageTexelPointer: image_read_texel_pointer(reader); return true;
    case SpvOpImageQuerySizeLod:
    case SpvOpImageQuerySize:
    case SpvOpImageQueryLevels:
    case SpvOpImageQuerySamples: image_read_query(reader); return true;
    case SpvOpImageQueryLod: {
        ImageAccess access = image_begin_sampling(reader, false, false);
        reader_define(reader, image_emit(reader, OP_TEXTURE_QUERY_LEVEL, TYPE_VEC2F, &access));
        return true;
    }
    default:
        if (op < SpvOpImageSampleImplicitLod || op > SpvOpImageSampleProjDrefExplicitLod)
            return false;
        image_read_sample(reader);
        return true;
    }
}
