// Types as WGSL spells them, for messages and listings.
#include "ir/type.h"

const char *scalar_name(Scalar scalar) {
    static const char *const names[SCALAR_COUNT] = {
        "void", "bool", "i32", "u32", "f32",          "f16",           "i16",
        "u16",  "i64",  "u64", "f64", "abstract-int", "abstract-float"};
    return names[scalar];
}

const char *address_space_name(AddressSpace space) {
    static const char *const names[] = {"function", "private",   "workgroup", "uniform",
                                        "storage",  "immediate", "handle",    "override"};
    return names[space];
}

const char *access_name(Access access) {
    static const char *const names[] = {"none", "read", "write", "read_write"};
    return names[access];
}

const char *builtin_value_name(BuiltinValue builtin) {
    static const struct {
        const char *wgsl, *id;
    } names[BUILTIN_COUNT] = {
#define X(id, wgsl, ...) [BUILTIN_##id] = {wgsl, #id},
#include "ir/builtin_values.def"
#undef X
    };
    return names[builtin].wgsl ? names[builtin].wgsl : names[builtin].id;
}

static void print_texture_type(Buffer *buffer, TextureInfo texture) {
    static const char *const classes[] = {"", "depth_", "storage_"};
    static const char *const dimensions[] = {"1d", "2d", "3d", "cube", "buffer"};
    if (texture.texture_class == TEXTURE_EXTERNAL) {
        buffer_add_string(buffer, "texture_external");
        return;
    }
    buffer_format(buffer, "texture_%s%s%s%s", classes[texture.texture_class],
                  texture.multisampled ? "multisampled_" : "", dimensions[texture.dimension],
                  texture.arrayed ? "_array" : "");
    if (texture.texture_class == TEXTURE_SAMPLED)
        buffer_format(buffer, "<%s>", scalar_name(texture.texel));
    if (texture.texture_class == TEXTURE_STORAGE)
        buffer_format(buffer, "<%s, %s>", texel_formats[texture.format].name,
                      access_name(texture.access));
}

static void print_numeric_type(Buffer *buffer, Type type) {
    if (type_is_scalar(type)) {
        buffer_add_string(buffer, scalar_name(type_scalar(type)));
        return;
    }
    if (type_is_vector(type)) {
        buffer_add_string(buffer, "vec");
        buffer_add_decimal(buffer, type_width(type));
    } else {
        buffer_add_string(buffer, "mat");
        buffer_add_decimal(buffer, type_columns(type));
        buffer_add_char(buffer, 'x');
        buffer_add_decimal(buffer, type_rows(type));
    }
    buffer_add_char(buffer, '<');
    buffer_add_string(buffer, scalar_name(type_scalar(type)));
    buffer_add_char(buffer, '>');
}

// The count of an array or buffer, where it has one.
static void print_type_count(Buffer *buffer, const char *before, const TypeInfo *info) {
    if (!info->count && !info->open_count) return;
    buffer_add_string(buffer, before);
    if (info->count)
        buffer_add_decimal(buffer, info->count);
    else
        buffer_add_string(buffer, "[override]");
}

void type_print(Buffer *buffer, const Pool *pool, Type type) {
    const TypeInfo *info = type_info(pool, type);
    switch ((TypeKind)info->kind) {
    case KIND_VOID: buffer_add_string(buffer, "void"); break;
    case KIND_SCALAR:
    case KIND_VECTOR:
    case KIND_MATRIX: print_numeric_type(buffer, type); break;
    case KIND_ARRAY:
        buffer_add_string(buffer, "array<");
        type_print(buffer, pool, info->element);
        print_type_count(buffer, ", ", info);
        buffer_add_char(buffer, '>');
        break;
    case KIND_STRUCT: buffer_add_text(buffer, info->name); break;
    case KIND_ATOMIC:
        buffer_add_string(buffer, "atomic<");
        type_print(buffer, pool, info->element);
        buffer_add_char(buffer, '>');
        break;
    case KIND_BUFFER:
        buffer_add_string(buffer, "buffer");
        print_type_count(buffer, "<", info);
        buffer_add_string(buffer, info->holds & HOLDS_RUNTIME_SIZE ? "" : ">");
        break;
    case KIND_POINTER:
        buffer_format(buffer, "ptr<%s, ", address_space_name(info->space));
        type_print(buffer, pool, info->element);
        if (info->space == SPACE_STORAGE) buffer_format(buffer, ", %s", access_name(info->access));
        buffer_add_char(buffer, '>');
        break;
    case KIND_SAMPLER:
        buffer_add_string(buffer, type == TYPE_SAMPLER ? "sampler" : "sampler_comparison");
        break;
    case KIND_TEXTURE: print_texture_type(buffer, info->texture); break;
    }
}

const char *type_name(const Pool *pool, Type type) {
    Buffer buffer = {.context = pool->context};
    type_print(&buffer, pool, type);
    return buffer_string(&buffer);
}
