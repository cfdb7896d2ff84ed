// Interning and layout of types.
#include "ir/type.h"

#include "ir/constant.h"

#define VECTOR_ALIGN(bytes, width) ((bytes) * ((width) == 2 ? 2 : 4))
#define FIXED_VECTOR(scalar, bytes, traits, width)                                                 \
    [(scalar)*SHAPE_COUNT + (width)-1] = {.kind = KIND_VECTOR,                                     \
                                          .holds = (traits),                                       \
                                          .depth = 1,                                              \
                                          .element = (scalar)*SHAPE_COUNT,                         \
                                          .count = (width),                                        \
                                          .stride = (bytes),                                       \
                                          .size = (bytes) * (width),                               \
                                          .align = VECTOR_ALIGN(bytes, width),                     \
                                          .scalar_count = (width)}
#define FIXED_MATRIX(scalar, bytes, traits, columns, rows)                                         \
    [(scalar)*SHAPE_COUNT + FIRST_MATRIX_SHAPE + ((columns)-2) * 3 +                               \
        (rows)-2] = {.kind = KIND_MATRIX,                                                          \
                     .holds = (traits),                                                            \
                     .depth = 2,                                                                   \
                     .element = (scalar)*SHAPE_COUNT + (rows)-1,                                   \
                     .count = (columns),                                                           \
                     .stride = VECTOR_ALIGN(bytes, rows),                                          \
                     .size = (columns)*VECTOR_ALIGN(bytes, rows),                                  \
                     .align = VECTOR_ALIGN(bytes, rows),                                           \
                     .scalar_count = (columns) * (rows)}
#define FIXED_VECTORS(scalar, bytes, traits)                                                       \
    [(scalar)*SHAPE_COUNT] = {.kind = KIND_SCALAR,                                                 \
                              .holds = (traits),                                                   \
                              .size = (bytes),                                                     \
                              .align = (bytes),                                                    \
                              .scalar_count = 1},                                                  \
    FIXED_VECTOR(scalar, bytes, traits, 2), FIXED_VECTOR(scalar, bytes, traits, 3),                \
    FIXED_VECTOR(scalar, bytes, traits, 4)
#define FIXED_MATRICES(scalar, bytes, traits, columns)                                             \
    FIXED_MATRIX(scalar, bytes, traits, columns, 2),                                               \
        FIXED_MATRIX(scalar, bytes, traits, columns, 3),                                           \
        FIXED_MATRIX(scalar, bytes, traits, columns, 4)
#define FIXED_SHAPES(scalar, bytes, traits)                                                        \
    FIXED_VECTORS(scalar, bytes, traits), FIXED_MATRICES(scalar, bytes, traits, 2),                \
        FIXED_MATRICES(scalar, bytes, traits, 3), FIXED_MATRICES(scalar, bytes, traits, 4)

const TypeInfo fixed_types[FIXED_TYPE_COUNT] = {
    [TYPE_SAMPLER] = {.kind = KIND_SAMPLER, .holds = HOLDS_HANDLE, .align = 1},
    [TYPE_SAMPLER_COMPARISON] = {.kind = KIND_SAMPLER, .holds = HOLDS_HANDLE, .align = 1},
    FIXED_VECTORS(SCALAR_BOOL, 4, HOLDS_BOOL),
    FIXED_VECTORS(SCALAR_I32, 4, 0),
    FIXED_VECTORS(SCALAR_U32, 4, 0),
    FIXED_SHAPES(SCALAR_F32, 4, 0),
    FIXED_SHAPES(SCALAR_F16, 2, HOLDS_16_BITS),
    FIXED_VECTORS(SCALAR_I16, 2, HOLDS_16_BITS),
    FIXED_VECTORS(SCALAR_U16, 2, HOLDS_16_BITS),
    FIXED_VECTORS(SCALAR_I64, 8, HOLDS_64_BITS),
    FIXED_VECTORS(SCALAR_U64, 8, HOLDS_64_BITS),
    FIXED_SHAPES(SCALAR_F64, 8, HOLDS_64_BITS),
    FIXED_VECTORS(SCALAR_ABSTRACT_INT, 8, HOLDS_ABSTRACT),
    FIXED_SHAPES(SCALAR_ABSTRACT_FLOAT, 8, HOLDS_ABSTRACT),
};

const TexelFormatInfo texel_formats[FORMAT_COUNT] = {
    [FORMAT_UNKNOWN] = {"unknown", CHANNEL_FLOAT, 4},
#define X(id, wgsl, kind, channels, ...) [FORMAT_##id] = {wgsl, kind, channels},
#include "ir/texel_formats.def"
#undef X
};

Pool pool_extend(Context *context, const Pool *base) {
    Pool pool = {.context = context};
    ARRAY_RESERVE(context, pool.types, base->types.count + 16);
    ARRAY_APPEND(context, pool.types, base->types.items, base->types.count);
    ARRAY_RESERVE(context, pool.constants, base->constants.count * 5 / 4 + 32);
    ARRAY_APPEND(context, pool.constants, base->constants.items, base->constants.count);
    pool.type_table = table_copy(context, &base->type_table);
    pool.constant_table = table_copy(context, &base->constant_table);
    return pool;
}

static Type add_type(Pool *pool, const TypeInfo *info) {
    ARRAY_PUSH(pool->context, pool->types, *info);
    return FIXED_TYPE_COUNT + pool->types.count - 1;
}

// For every kind but structs, which are told apart by their declaration.
static Type intern_type(Pool *pool, const TypeInfo *info) {
    uint32_t hash = hash_word(info->kind | info->space << 8 | info->access << 16,
                              (uint64_t)(info->count + info->open_count) << 32 | info->element);
    if (info->kind == KIND_TEXTURE)
        hash = hash_bytes(&info->texture, sizeof info->texture);
    else if (info->stride)
        hash = hash_word(hash, info->stride);
    TableProbe probe = table_probe(&pool->type_table, hash);
    for (Type type; (type = table_next(&probe));) {
        const TypeInfo *known = type_info(pool, type);
        if (known->kind == info->kind && known->element == info->element &&
            known->space == info->space && known->access == info->access &&
            known->count == info->count && known->open_count == info->open_count &&
            known->stride == info->stride &&
            memcmp(&known->texture, &info->texture, sizeof info->texture) == 0)
            return type;
    }
    Type type = add_type(pool, info);
    table_add(pool->context, &pool->type_table, hash, type);
    return type;
}

static uint16_t holds_of_count(uint32_t count, uint32_t open_count) {
    if (open_count) return HOLDS_OPEN_SIZE;
    return count ? 0 : HOLDS_RUNTIME_SIZE;
}

static Type intern_array(Pool *pool, Type element, uint32_t count, uint32_t open_count,
                         uint32_t stride) {
    const TypeInfo *inner = type_info(pool, element);
    if (stride == 0) stride = saturate_u32(align_up(inner->size, inner->align));
    uint64_t length = max_u32(count, 1);
    TypeInfo info = {
        .kind = KIND_ARRAY,
        .holds = inner->holds | HOLDS_ARRAY | holds_of_count(count, open_count) |
                 (count >= LONG_ARRAY_COUNT ? HOLDS_LONG_ARRAY : 0),
        .depth = inner->depth + 1,
        .element = element,
        .count = count,
        .open_count = open_count,
        .stride = stride,
        .size = saturate_u32(length * stride),
        .align = inner->align,
        .scalar_count = saturate_u32(length * inner->scalar_count),
    };
    return intern_type(pool, &info);
}

Type type_array(Pool *pool, Type element, uint32_t count) {
    return intern_array(pool, element, count, 0, 0);
}

Type type_strided_array(Pool *pool, Type element, uint32_t count, uint32_t stride) {
    return intern_array(pool, element, count, 0, stride);
}

Type type_open_array(Pool *pool, Type element, uint32_t open_count) {
    return intern_array(pool, element, 0, open_count, 0);
}

Type type_buffer(Pool *pool, uint32_t size, uint32_t open_count) {
    TypeInfo info = {
        .kind = KIND_BUFFER, .count = size, .open_count = open_count, .size = size, .align = 4};
    info.holds = HOLDS_BUFFER | holds_of_count(size, open_count);
    return intern_type(pool, &info);
}

Type type_atomic(Pool *pool, Type element) {
    const TypeInfo *inner = type_info(pool, element);
    TypeInfo info = {
        .kind = KIND_ATOMIC,
        .holds = inner->holds | HOLDS_ATOMIC | (type_is_vector(element) ? HOLDS_WIDE_ATOMIC : 0),
        .element = element,
        .size = inner->size,
        .align = inner->align,
        .scalar_count = inner->scalar_count,
    };
    return intern_type(pool, &info);
}

Type type_pointer(Pool *pool, AddressSpace space, Type element, Access access) {
    TypeInfo info = {.kind = KIND_POINTER,
                     .space = space,
                     .access = access,
                     .holds = HOLDS_POINTER,
                     .element = element,
                     .align = 1};
    return intern_type(pool, &info);
}

Type type_texture(Pool *pool, TextureInfo texture) {
    TypeInfo info = {.kind = KIND_TEXTURE, .texture = texture, .holds = HOLDS_HANDLE, .align = 1};
    return intern_type(pool, &info);
}

static void default_member_layout(const Pool *pool, Member *member) {
    const TypeInfo *inner = type_info(pool, member->type);
    if (member->align == 0) member->align = inner->align;
    if (member->size == 0) member->size = inner->size;
}

Type type_struct_at_offsets(Pool *pool, Text name, Member *members, uint32_t count) {
    TypeInfo info = {
        .kind = KIND_STRUCT, .count = count, .align = 1, .members = members, .name = name};
    uint64_t end = 0;
    for (uint32_t i = 0; i < count; i++) {
        const TypeInfo *inner = type_info(pool, members[i].type);
        default_member_layout(pool, &members[i]);
        info.holds |= inner->holds;
        info.depth = max_u32(info.depth, inner->depth + 1);
        info.align = max_u32(info.align, members[i].align);
        info.scalar_count = saturate_u32((uint64_t)info.scalar_count + inner->scalar_count);
        end = (uint64_t)members[i].offset + members[i].size;
    }
    info.size = saturate_u32(align_up(end, info.align));
    return add_type(pool, &info);
}

Type type_struct(Pool *pool, Text name, Member *members, uint32_t count) {
    uint64_t end = 0;
    for (uint32_t i = 0; i < count; i++) {
        default_member_layout(pool, &members[i]);
        members[i].offset = saturate_u32(align_up(end, members[i].align));
        end = (uint64_t)members[i].offset + members[i].size;
    }
    return type_struct_at_offsets(pool, name, members, count);
}

Type type_result_struct(Pool *pool, ResultStruct which, Type operand) {
    static const struct {
        const char *name, *first, *second;
    } spellings[] = {
        [RESULT_FREXP] = {"__frexp_result_", "fract", "exp"},
        [RESULT_MODF] = {"__modf_result_", "fract", "whole"},
        [RESULT_COMPARE_EXCHANGE] = {"__atomic_compare_exchange_result_", "old_value", "exchanged"},
    };
    Scalar scalar = type_scalar(operand);
    bool is_abstract = scalar == SCALAR_ABSTRACT_FLOAT;
    Type second = which == RESULT_MODF ? operand : TYPE_BOOL;
    if (which == RESULT_FREXP)
        second = type_with_scalar(operand, is_abstract ? SCALAR_ABSTRACT_INT : SCALAR_I32);

    // These are the only structs in the table, and their members' types tell them apart.
    uint32_t hash = hash_word(KIND_STRUCT, (uint64_t)second << 32 | operand);
    TableProbe probe = table_probe(&pool->type_table, hash);
    for (Type type; (type = table_next(&probe));) {
        const Member *known = type_info(pool, type)->members;
        if (known && known[0].type == operand && known[1].type == second) return type;
    }

    Buffer name = {.context = pool->context};
    buffer_add_string(&name, spellings[which].name);
    if (type_is_vector(operand)) buffer_format(&name, "vec%u_", type_width(operand));
    buffer_add_string(&name, is_abstract ? "abstract" : scalar_name(scalar));
    Member *members = NEW(pool->context, Member, 2);
    members[0] = (Member){.name = text_from(spellings[which].first), .type = operand};
    members[1] = (Member){.name = text_from(spellings[which].second), .type = second};
    Type type = type_struct(pool, (Text){name.data, (uint32_t)name.size}, members, 2);
    table_add(pool->context, &pool->type_table, hash, type);
    return type;
}

uint32_t texture_coordinate_count(TextureInfo texture) {
    static const uint8_t counts[] = {[DIMENSION_1D] = 1,
                                     [DIMENSION_2D] = 2,
                                     [DIMENSION_3D] = 3,
                                     [DIMENSION_CUBE] = 3,
                                     [DIMENSION_BUFFER] = 1};
    return counts[texture.dimension];
}
