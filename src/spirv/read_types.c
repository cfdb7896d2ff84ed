// Types, their layouts in memory, and constants, with specialisation applied.
#include "spirv/reader.h"

#include "ir/fold.h"

#include <stdio.h>
#include <stdlib.h>

// ---- Types -------------------------------------------------------------------------------------

static Type declared_number_type(Reader *reader) {
    const SpirvCursor *at = &reader->at;
    uint32_t bits = spirv_word(at, 2);
    if (bits != 16 && bits != 32 && bits != 64)
        spirv_fail(at, "numbers of %u bits are not supported", bits);
    if (at->op == SpvOpTypeFloat) return bits == 16 ? TYPE_F16 : bits == 32 ? TYPE_F32 : TYPE_F64;
    return reader_signed_type(bits == 16   ? TYPE_U16
                              : bits == 32 ? TYPE_U32
                                           : TYPE_U64,
                              spirv_word(at, 3) != 0);
}

static void declare_part(Reader *reader, ReaderType *type, const ReaderType *part) {
    if (part->op == SpvOpTypeVoid || part->op == SpvOpTypeFunction || part->op == SpvOpTypePointer)
        spirv_fail(&reader->at, "%%%u cannot be a part of another type", part->id);
    type->element = part->id;
    type->depth = max_u32(type->depth, part->depth + 1);
    type->scalar_size = max_u32(type->scalar_size, part->scalar_size);
    type->holds_handle |= part->holds_handle;
    if (type->depth > reader->context->limits.nesting)
        context_fail_limit(reader->context, spirv_span(&reader->at), "the nesting of a type",
                           reader->context->limits.nesting);
}

static void declare_vector_or_matrix(Reader *reader, ReaderType *type) {
    const ReaderType *part = reader_type(reader, 2);
    declare_part(reader, type, part);
    type->count = spirv_word(&reader->at, 3);
    Scalar scalar = type_scalar(part->value);
    bool is_vector = type->op == SpvOpTypeVector;
    bool fits = is_vector ? type_is_scalar(part->value)
                          : type_is_vector(part->value) && scalar_is_float(scalar);
    if (!fits || type->count < 2 || type->count > 4)
        spirv_fail(&reader->at, "it needs 2 to 4 %s", is_vector ? "scalars" : "vectors of floats");
    type->value = is_vector ? type_vector(scalar, type->count)
                            : type_matrix(scalar, type->count, type_width(part->value));
}

static void declare_array_type(Reader *reader, ReaderType *type) {
    const ReaderType *element = reader_type(reader, 2);
    declare_part(reader, type, element);
    if (type->op == SpvOpTypeRuntimeArray) return;
    type->count = reader_constant_u32(reader, 3);
    if (constant_to_integer(reader->pool, reader_value(reader, 3)) <= 0)
        spirv_fail(&reader->at, "the array's length is not above zero");
    if (element->value) type->value = type_array(reader->pool, element->value, type->count);
}

static Member *declared_members(Reader *reader, const ReaderType *type) {
    Member *members = NEW(reader->context, Member, type->count + 1);
    for (uint32_t i = 0; i < type->count; i++)
        members[i].name = spirv_source_name(&reader->at, reader_member(reader, type, i));
    return members;
}

static Text declared_name(Reader *reader, const ReaderType *type) {
    Text name = spirv_source_name(&reader->at, reader_annotations(reader, type->id));
    return name.length ? name : text_format(reader->context, "Struct%u", type->id);
}

static void declare_struct(Reader *reader, ReaderType *type) {
    type->count = reader->at.count - 2;
    type->members = reader->at.words + 2;
    bool has_values = true;
    for (uint32_t i = 0; i < type->count; i++) {
        const ReaderType *member = reader_type(reader, 2 + i);
        declare_part(reader, type, member);
        has_values &= member->value != TYPE_VOID;
    }
    if (!has_values) return;
    Member *members = declared_members(reader, type);
    members[0].type = TYPE_U32; // no target has empty structs
    for (uint32_t i = 0; i < type->count; i++)
        members[i].type = reader_type_of(reader, type->members[i])->value;
    type->value =
        type_struct(reader->pool, declared_name(reader, type), members, max_u32(type->count, 1));
}

static TexelFormat declared_format(Reader *reader, uint32_t format) {
    static const uint8_t formats[FORMAT_COUNT] = {
#define X(id, wgsl, kind, channels, glsl, spirv) [FORMAT_##id] = SpvImageFormat##spirv,
#include "ir/texel_formats.def"
#undef X
    };
    for (uint32_t i = 0; i < FORMAT_COUNT; i++) {
        if (formats[i] == format) return (TexelFormat)i;
    }
    spirv_fail(&reader->at, "the image format %u is not supported", format);
}

static void declare_image(Reader *reader, ReaderType *type) {
    const SpirvCursor *at = &reader->at;
    Type texel = reader_type(reader, 2)->value;
    if (texel != TYPE_F32 && texel != TYPE_I32 && texel != TYPE_U32)
        spirv_fail(at, "texels must be 32-bit numbers");
    type->dimension = (SpvDim)spirv_word(at, 3);
    TextureInfo texture = {.arrayed = spirv_word(at, 5) != 0, .texel = type_scalar(texel)};
    texture.multisampled = spirv_word(at, 6) != 0;
    switch (type->dimension) {
    case SpvDim1D: texture.dimension = DIMENSION_1D; break;
    case SpvDimSubpassData:
    case SpvDim2D: texture.dimension = DIMENSION_2D; break;
    case SpvDim3D: texture.dimension = DIMENSION_3D; break;
    case SpvDimCube: texture.dimension = DIMENSION_CUBE; break;
    case SpvDimBuffer: texture.dimension = DIMENSION_BUFFER; break;
    default: spirv_fail(at, "the dimensionality %u is not Vulkan's", type->dimension);
    }
    bool is_storage = spirv_word(at, 7) == 2 && type->dimension != SpvDimSubpassData;
    bool is_flat = texture.dimension != DIMENSION_3D && texture.dimension != DIMENSION_BUFFER;
    if ((texture.arrayed && !is_flat) ||
        (texture.multisampled && (is_storage || texture.dimension != DIMENSION_2D)))
        spirv_fail(at, "such an image cannot be %s",
                   texture.multisampled ? "multisampled" : "arrayed");

    if (type->dimension == SpvDimSubpassData) // each view has a layer of the attachment
        texture.arrayed =
            reader->module->has_multiview || reader->shader->options->view_index_from_constant;
    if (is_storage) {
        texture.texture_class = TEXTURE_STORAGE;
        texture.format = declared_format(reader, spirv_word(at, 8));
        ChannelKind kind = texel_formats[texture.format].kind;
        if (texture.format && (kind >= CHANNEL_UINT) != (texel != TYPE_F32))
            spirv_fail(at, "the format does not fit the type of texels");
        if (kind >= CHANNEL_UINT) texture.texel = kind == CHANNEL_UINT ? SCALAR_U32 : SCALAR_I32;
        if (texture.dimension == DIMENSION_CUBE) { // its faces are addressed as layers
            type->is_cube_array = texture.arrayed;
            texture.dimension = DIMENSION_2D;
            texture.arrayed = true;
        }
    }
    type->texture = texture;
}

static void declared_check_size(Reader *reader, Type type) {
    size_t limit = reader->context->limits.type_size;
    if (type_info(reader->pool, type)->size > limit)
        context_fail_limit(reader->context, spirv_span(&reader->at), "the size of a type in bytes",
                           limit);
}

static void declare_type(Reader *reader) {
    const SpirvCursor *at = &reader->at;
    ReaderType type = {.op = at->op, .id = at->words[1]};
    switch (at->op) {
    case SpvOpTypeVoid:
    case SpvOpTypeFunction: break;
    case SpvOpTypeBool: type.value = TYPE_BOOL; break;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        type.value = declared_number_type(reader);
        type.scalar_size = fixed_types[type.value].size;
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix: declare_vector_or_matrix(reader, &type); break;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray: declare_array_type(reader, &type); break;
    case SpvOpTypeStruct: declare_struct(reader, &type); break;
    case SpvOpTypeImage: declare_image(reader, &type); // fall through
    case SpvOpTypeSampler: type.holds_handle = true; break;
    case SpvOpTypeSampledImage:
        declare_part(reader, &type, reader_type(reader, 2));
        if (reader_type(reader, 2)->op != SpvOpTypeImage) spirv_fail(at, "it needs an image type");
        break;
    case SpvOpTypePointer:
        type.storage = (SpvStorageClass)spirv_word(at, 2);
        type.element = reader_type(reader, 3)->id;
        break;
    default: spirv_fail(at, "the type is not supported");
    }
    declared_check_size(reader, type.value);
    reader->meanings[type.id] = (Meaning){.kind = MEANING_TYPE, .value = reader->types.count};
    reader->types.items[reader->types.count++] = type;
}

// ---- Layouts -----------------------------------------------------------------------------------

typedef struct {
    bool is_explicit, allows_atomics;
    // These reach through arrays, as far as the next struct.
    bool is_atomic, is_row_major;
    uint32_t matrix_stride;
} MemoryLayout;

static Type layout_type(Reader *reader, ReaderType *type, MemoryLayout layout);

// The size without the padding at its end, which scalar layouts use for what follows.
static uint64_t layout_extent(const Pool *pool, Type type) {
    const TypeInfo *info = type_info(pool, type);
    if (info->kind == KIND_STRUCT) {
        const Member *last = &info->members[info->count - 1];
        return last->offset + layout_extent(pool, last->type);
    }
    if (info->kind != KIND_ARRAY && info->kind != KIND_MATRIX) return info->size;
    return (uint64_t)(max_u32(info->count, 1) - 1) * info->stride +
           layout_extent(pool, info->element);
}

static void layout_check_stride(Reader *reader, const ReaderType *type, Type part,
                                uint32_t stride) {
    if (stride < layout_extent(reader->pool, part) || stride % max_u32(type->scalar_size, 1))
        spirv_fail(&reader->at, "the stride of %%%u is missing, too small or misaligned", type->id);
}

// A matrix that WGSL would lay out otherwise becomes an array of vectors.
static Type layout_matrix(Reader *reader, const ReaderType *type, MemoryLayout layout) {
    Type matrix = layout.is_row_major ? reader_transposed(type->value) : type->value;
    const TypeInfo *natural = &fixed_types[matrix];
    layout_check_stride(reader, type, natural->element, layout.matrix_stride);
    if (layout.matrix_stride == natural->stride) return matrix;
    return type_strided_array(reader->pool, natural->element, natural->count, layout.matrix_stride);
}

static Type layout_array(Reader *reader, const ReaderType *type, MemoryLayout layout) {
    ReaderType *declared = reader_type_of(reader, type->element);
    if (!declared->value) spirv_fail(&reader->at, "the elements of %%%u have no size", type->id);
    Type element = layout_type(reader, declared, layout);
    if (!layout.is_explicit) return type_array(reader->pool, element, type->count);
    uint32_t stride = spirv_literal(reader->module, reader_annotations(reader, type->id),
                                    SpvDecorationArrayStride, 0);
    layout_check_stride(reader, type, element, stride);
    return type_strided_array(reader->pool, element, type->count, stride);
}

bool reader_is_row_major(const Reader *reader, const ReaderType *type, uint32_t index) {
    if (!spirv_is_decorated(reader_member(reader, type, index), SpvDecorationRowMajor))
        return false;
    const ReaderType *part = reader_type_of(reader, type->members[index]);
    while (spirv_is_array_type(part->op))
        part = reader_type_of(reader, part->element);
    return part->op == SpvOpTypeMatrix;
}

static int layout_compare_offsets(const void *left, const void *right) {
    const Member *a = left, *b = right;
    if (a->offset != b->offset) return a->offset < b->offset ? -1 : 1;
    return a->align < b->align ? -1 : 1;
}

// Puts members in the order of their offsets, and gives each the room and alignment that it has.
static void layout_place_members(Reader *reader, ReaderType *type, Member *members) {
    bool is_sorted = true;
    for (uint32_t i = 0; i < type->count; i++) {
        members[i].align = i; // until they are sorted
        is_sorted &= i == 0 || members[i - 1].offset < members[i].offset;
    }
    if (!is_sorted) qsort(members, type->count, sizeof *members, layout_compare_offsets);
    type->positions = NEW_UNINITIALIZED(reader->context, uint32_t, type->count);
    for (uint32_t i = 0; i < type->count; i++) {
        Member *member = &members[i];
        type->positions[member->align] = i;
        const TypeInfo *info = type_info(reader->pool, member->type);
        if (info->kind == KIND_STRUCT && info->holds & HOLDS_RUNTIME_SIZE)
            spirv_fail(&reader->at, "%%%u holds a struct with a runtime-sized array", type->id);
        member->size = info->size;
        for (member->align = info->align; member->offset % member->align;)
            member->align /= 2;
        if (i + 1 == type->count) break;
        uint32_t room = member[1].offset - member->offset;
        if (layout_extent(reader->pool, member->type) > room || info->holds & HOLDS_RUNTIME_SIZE)
            spirv_fail(&reader->at, "members of %%%u overlap at offset %u", type->id,
                       member[1].offset);
        member->size = min_u32(member->size, room);
    }
}

static NEVER_INLINE Type layout_struct(Reader *reader, ReaderType *type, MemoryLayout layout) {
    const SpirvModule *module = reader->module;
    const uint8_t *uses = module->uses + module->bound + module->ids[type->id].index;
    Member *members = NEW(reader->context, Member, type->count);
    bool is_as_value = type->value != TYPE_VOID;
    for (uint32_t i = 0; i < type->count; i++) {
        const SpirvAnnotations *annotations = reader_member(reader, type, i);
        ReaderType *part = reader_type_of(reader, type->members[i]);
        layout.is_atomic = layout.allows_atomics && uses[i] & SPIRV_ATOMIC;
        layout.is_row_major = layout.is_explicit && reader_is_row_major(reader, type, i);
        layout.matrix_stride = spirv_literal(module, annotations, SpvDecorationMatrixStride, 0);
        members[i].type = layout_type(reader, part, layout);
        members[i].offset = spirv_literal(module, annotations, SpvDecorationOffset, UINT32_MAX);
        if (layout.is_explicit &&
            (members[i].offset > INT32_MAX || members[i].offset % max_u32(part->scalar_size, 1)))
            spirv_fail(&reader->at, "the offset of member %u of %%%u is missing or misaligned", i,
                       type->id);

        if (!type->value) {
            members[i].name = spirv_source_name(&reader->at, annotations);
            continue;
        }
        const Member *natural = &type_info(reader->pool, type->value)->members[i];
        members[i].name = natural->name;
        is_as_value &= members[i].type == natural->type && !layout.is_row_major &&
                       (!layout.is_explicit || members[i].offset == natural->offset);
    }
    if (is_as_value) return type->value;
    Text name = declared_name(reader, type);
    if (!layout.is_explicit) return type_struct(reader->pool, name, members, type->count);
    layout_place_members(reader, type, members);
    return type_struct_at_offsets(reader->pool, name, members, type->count);
}

// Recurses as deep as types nest.
static Type layout_type(Reader *reader, ReaderType *type, MemoryLayout layout) {
    reader_charge(reader, 1);
    if (type->op == SpvOpTypeStruct) {
        Type *known = &type->in_memory[layout.is_explicit][layout.allows_atomics];
        if (!*known) *known = layout_struct(reader, type, layout);
        return *known;
    }
    if (spirv_is_array_type(type->op)) return layout_array(reader, type, layout);
    if (type->op == SpvOpTypeMatrix)
        return layout.is_explicit ? layout_matrix(reader, type, layout) : type->value;

    Scalar scalar = type_scalar(type->value);
    if (scalar == SCALAR_BOOL && layout.is_explicit)
        spirv_fail(&reader->at, "a buffer cannot hold bools");
    if (!layout.is_atomic || type->scalar_size < 4 || scalar == SCALAR_F64) return type->value;
    // Atomic operations on floats are loops on their bits.
    Type atomic =
        type_atomic(reader->pool, scalar == SCALAR_F32 ? TYPE_U32 : type_of_scalar(scalar));
    return type->op == SpvOpTypeVector ? type_array(reader->pool, atomic, type->count) : atomic;
}

Type reader_memory_type(Reader *reader, uint32_t id, AddressSpace space, uint32_t uses) {
    ReaderType *type = reader_type_of(reader, id);
    bool may_be_unsized = space == SPACE_STORAGE && !type->holds_handle &&
                          (type->op == SpvOpTypeStruct || type->op == SpvOpTypeRuntimeArray);
    if (!type->value && !may_be_unsized)
        spirv_fail(&reader->at, "'%s' memory cannot hold %%%u", address_space_name(space), id);
    MemoryLayout layout = {.is_explicit = reader_has_explicit_layout(space)};
    layout.allows_atomics =
        reader->module->has_atomics &&
        (space == SPACE_WORKGROUP || (space == SPACE_STORAGE && uses & SPIRV_WRITABLE));
    layout.is_atomic = layout.allows_atomics && uses & SPIRV_ATOMIC;
    if (!layout.is_explicit && !layout.allows_atomics) return type->value;

    Type laid_out = layout_type(reader, type, layout);
    declared_check_size(reader, laid_out);
    return laid_out;
}

// ---- Constants ---------------------------------------------------------------------------------

static bool override_is_for(const UmberOverride *given, const Global *override) {
    char decimal[16];
    (void)snprintf(decimal, sizeof decimal, "%u", override->id);
    return strcmp(given->name, decimal) == 0 ||
           (override->name.length && text_equal(text_from(given->name), override->name));
}

// As in Vulkan, one list of ids may serve several modules, so only an unknown name is an error.
static void override_check_names(Reader *reader) {
    const Shader *shader = reader->shader;
    for (size_t i = 0; i < shader->options->override_count; i++) {
        const UmberOverride *given = &shader->options->overrides[i];
        bool is_known = false;
        for (uint32_t j = 0; j < shader->overrides.count && !is_known; j++)
            is_known = override_is_for(given, &shader->overrides.items[j]);
        if (is_known) continue;
        bool is_id = *given->name && !given->name[strspn(given->name, "0123456789")];
        context_report(reader->context, is_id ? UMBER_WARNING : UMBER_ERROR, NO_SPAN,
                       "the module has no specialisation constant '%s'", given->name);
        if (!is_id) context_stop(reader->context, UMBER_INVALID);
    }
}

// The host's value for the specialisation constant at hand, or else its default.
static Value override_value(Reader *reader, Value value) {
    const UmberEmitOptions *options = reader->shader->options;
    const SpirvAnnotations *annotations = reader_annotations(reader, reader->at.words[2]);
    if (!spirv_is_decorated(annotations, SpvDecorationSpecId)) return value;
    Global override = {.name = spirv_source_name(&reader->at, annotations),
                       .span = spirv_span(&reader->at),
                       .type = constant_type(reader->pool, value),
                       .space = SPACE_OVERRIDE,
                       .has_id = true,
                       .id = spirv_literal(reader->module, annotations, SpvDecorationSpecId, 0)};
    for (size_t i = 0; i < options->override_count; i++) {
        const UmberOverride *given = &options->overrides[i];
        if (!override_is_for(given, &override)) continue;
        FoldError error;
        value = fold_host_number(reader->pool, type_scalar(override.type), given->value, &error);
        if (!value) spirv_fail(&reader->at, "override '%s': %s", given->name, error.text);
    }
    override.initializer = value;
    ARRAY_PUSH(reader->context, reader->shader->overrides, override);
    return value;
}

static void declare_scalar_constant(Reader *reader) {
    const SpirvCursor *at = &reader->at;
    Scalar scalar = SCALAR_BOOL;
    uint64_t bits = at->op == SpvOpConstantTrue || at->op == SpvOpSpecConstantTrue;
    if (at->op == SpvOpConstant || at->op == SpvOpSpecConstant) {
        Type type = reader_result_type(reader);
        if (!type_is_scalar(type) || type == TYPE_BOOL) spirv_fail(at, "its type is not a number");
        scalar = type_scalar(type);
        bits = spirv_word(at, 3);
        if (scalar_bits(scalar) == 16) bits &= UINT16_MAX;
        if (scalar_bits(scalar) == 64) bits |= (uint64_t)spirv_word(at, 4) << 32;
    }
    Value value = constant_scalar(reader->pool, scalar, bits);
    reader_define(reader, at->op >= SpvOpSpecConstantTrue ? override_value(reader, value) : value);
}

// Reads the instruction as a function's, and leaves it to the builder to fold.
static void declare_folded_constant(Reader *reader) {
    const SpirvCursor *at = &reader->at;
    if (!read_composite(reader) && !read_arithmetic(reader))
        spirv_fail(at, "it cannot make a constant");
    Meaning result = reader->meanings[at->words[2]];
    if (result.kind != MEANING_VALUE || !value_is_constant(result.value))
        spirv_fail(at, "its result is not a constant that every device agrees on");
    size_t limit = reader->context->limits.constant_size;
    if (type_info(reader->pool, reader_result_type(reader))->scalar_count > limit)
        context_fail_limit(reader->context, spirv_span(at), "the number of scalars in a constant",
                           limit);
    if (spirv_literal(reader->module, reader_annotations(reader, at->words[2]),
                      SpvDecorationBuiltIn, 0) == SpvBuiltInWorkgroupSize)
        reader->workgroup_size = reader_cast(reader, result.value, TYPE_VEC3U);
}

// Reads an OpSpecConstantOp as the instruction that it wraps, from a copy without the opcode's
// word.
static void declare_constant_operation(Reader *reader) {
    SpirvCursor *at = &reader->at;
    SpvOp op = (SpvOp)(spirv_word(at, 3) & UINT16_MAX);
    uint32_t *words = arena_copy(reader->context, at->words + 1, (at->count - 1) * sizeof *words);
    words[1] = at->words[1];
    words[2] = at->words[2];
    at->words = words;
    at->count--;
    at->op = op;
    declare_folded_constant(reader);
}

void read_declarations(Reader *reader) {
    SpirvCursor *at = &reader->at;
    ARRAY_RESERVE(reader->context, reader->types, reader->module->type_count);
    for (uint32_t i = 0; i < reader->module->declarations.count; i++) {
        spirv_seek(at, reader->module->declarations.items[i]);
        switch (at->op) {
        case SpvOpConstantTrue:
        case SpvOpConstantFalse:
        case SpvOpConstant:
        case SpvOpSpecConstantTrue:
        case SpvOpSpecConstantFalse:
        case SpvOpSpecConstant: declare_scalar_constant(reader); break;
        case SpvOpConstantComposite:
        case SpvOpSpecConstantComposite: declare_folded_constant(reader); break;
        case SpvOpSpecConstantOp: declare_constant_operation(reader); break;
        case SpvOpUndef:
        case SpvOpConstantNull: reader_define_zero(reader); break;
        case SpvOpVariable: reader->meanings[at->words[2]].kind = MEANING_UNUSED_VARIABLE; break;
        default:
            if (at->op < SpvOpTypeVoid || at->op > SpvOpTypeFunction)
                spirv_fail(at, "it is not supported outside a function");
            declare_type(reader);
        }
    }
    override_check_names(reader);
}
