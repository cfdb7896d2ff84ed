// Types. A Type is a small number, and equal types have equal numbers.
//
// Scalars, vectors and matrices have fixed numbers, 16 * scalar + shape, so most questions about
// them are arithmetic. The others are interned in a Pool, which a reader and the IR share.
#ifndef UMBER_IR_TYPE_H
#define UMBER_IR_TYPE_H

#include "base/array.h"
#include "base/buffer.h"
#include "base/table.h"

typedef uint32_t Type;

typedef enum {
    SCALAR_NONE,
    SCALAR_BOOL,
    SCALAR_I32,
    SCALAR_U32,
    SCALAR_F32,
    SCALAR_F16,
    SCALAR_I16, // this and the next four come from SPIR-V alone
    SCALAR_U16,
    SCALAR_I64,
    SCALAR_U64,
    SCALAR_F64,
    SCALAR_ABSTRACT_INT, // these two stay in WGSL's tree
    SCALAR_ABSTRACT_FLOAT,
    SCALAR_COUNT
} Scalar;

// Shapes 0 to 3 have 1 to 4 components; the nine matrices follow.
enum { SHAPE_COUNT = 16, FIRST_MATRIX_SHAPE = 4 };

enum {
    TYPE_VOID,
    TYPE_SAMPLER,
    TYPE_SAMPLER_COMPARISON,
    TYPE_BOOL = SCALAR_BOOL * SHAPE_COUNT,
    TYPE_I32 = SCALAR_I32 * SHAPE_COUNT,
    TYPE_VEC2I,
    TYPE_VEC3I,
    TYPE_VEC4I,
    TYPE_U32 = SCALAR_U32 * SHAPE_COUNT,
    TYPE_VEC2U,
    TYPE_VEC3U,
    TYPE_VEC4U,
    TYPE_F32 = SCALAR_F32 * SHAPE_COUNT,
    TYPE_VEC2F,
    TYPE_VEC3F,
    TYPE_VEC4F,
    TYPE_F16 = SCALAR_F16 * SHAPE_COUNT,
    TYPE_I16 = SCALAR_I16 * SHAPE_COUNT,
    TYPE_U16 = SCALAR_U16 * SHAPE_COUNT,
    TYPE_I64 = SCALAR_I64 * SHAPE_COUNT,
    TYPE_U64 = SCALAR_U64 * SHAPE_COUNT,
    TYPE_F64 = SCALAR_F64 * SHAPE_COUNT,
    TYPE_ABSTRACT_INT = SCALAR_ABSTRACT_INT * SHAPE_COUNT,
    TYPE_ABSTRACT_FLOAT = SCALAR_ABSTRACT_FLOAT * SHAPE_COUNT,
    FIXED_TYPE_COUNT = SCALAR_COUNT * SHAPE_COUNT
};

typedef enum {
    KIND_VOID,
    KIND_SCALAR,
    KIND_VECTOR,
    KIND_MATRIX,
    KIND_ARRAY,
    KIND_STRUCT,
    KIND_ATOMIC,
    KIND_BUFFER, // WGSL's untyped `buffer`, of `count` bytes if that is not 0
    KIND_POINTER,
    KIND_SAMPLER,
    KIND_TEXTURE,
} TypeKind;

typedef enum {
    SPACE_FUNCTION,
    SPACE_PRIVATE,
    SPACE_WORKGROUP,
    SPACE_UNIFORM,
    SPACE_STORAGE,
    SPACE_IMMEDIATE,
    SPACE_HANDLE,
    SPACE_OVERRIDE, // no memory: the Global is an override that was left open
} AddressSpace;

typedef enum { ACCESS_READ = 1, ACCESS_WRITE = 2, ACCESS_READ_WRITE = 3 } Access;

typedef enum { TEXTURE_SAMPLED, TEXTURE_DEPTH, TEXTURE_STORAGE, TEXTURE_EXTERNAL } TextureClass;
typedef enum {
    DIMENSION_1D,
    DIMENSION_2D,
    DIMENSION_3D,
    DIMENSION_CUBE,
    DIMENSION_BUFFER, // SPIR-V's texel buffer
} TextureDimension;

typedef enum {
    CHANNEL_FLOAT,
    CHANNEL_UNORM,
    CHANNEL_SNORM,
    CHANNEL_UINT,
    CHANNEL_SINT
} ChannelKind;

typedef enum {
    FORMAT_UNKNOWN,
#define X(id, ...) FORMAT_##id,
#include "ir/texel_formats.def"
#undef X
    FORMAT_COUNT
} TexelFormat;

typedef struct {
    const char *name;
    ChannelKind kind;
    uint32_t channels;
} TexelFormatInfo;

typedef struct {
    uint8_t texture_class; // TextureClass
    uint8_t dimension;     // TextureDimension
    bool arrayed, multisampled;
    uint8_t texel;  // Scalar
    uint8_t format; // TexelFormat, of a storage texture
    uint8_t access; // Access, of a storage texture
} TextureInfo;

typedef enum {
    BUILTIN_NONE,
#define X(id, ...) BUILTIN_##id,
#include "ir/builtin_values.def"
#undef X
    BUILTIN_COUNT
} BuiltinValue;

typedef enum {
    INTERPOLATE_DEFAULT, // flat for integers, else perspective
    INTERPOLATE_PERSPECTIVE,
    INTERPOLATE_LINEAR,
    INTERPOLATE_FLAT
} Interpolation;
typedef enum {
    SAMPLING_DEFAULT,
    SAMPLING_CENTER,
    SAMPLING_CENTROID,
    SAMPLING_SAMPLE,
    SAMPLING_FIRST,
    SAMPLING_EITHER
} Sampling;
typedef enum { DEPTH_ANY, DEPTH_LESS, DEPTH_GREATER } DepthMode;

// The attributes of a stage's input or output; all zeros for anything else.
typedef struct {
    uint32_t location;
    bool has_location, has_blend_source, invariant;
    uint8_t builtin;       // BuiltinValue
    uint8_t interpolation; // Interpolation
    uint8_t sampling;      // Sampling
    uint8_t depth_mode;    // DepthMode, of frag_depth
    uint8_t blend_source;
    uint8_t component; // the first one within the location, from SPIR-V
} Io;

typedef struct {
    Text name;
    Span span;
    Type type;
    uint32_t offset;
    uint32_t align, size; // as @align and @size give them, else the type's
    Io io;
} Member;

// What a type is, or holds at any depth.
enum {
    HOLDS_BOOL = 1 << 0,
    HOLDS_16_BITS = 1 << 1,
    HOLDS_64_BITS = 1 << 2,
    HOLDS_ABSTRACT = 1 << 3,
    HOLDS_ATOMIC = 1 << 4,
    HOLDS_ARRAY = 1 << 5,
    HOLDS_RUNTIME_SIZE = 1 << 6,
    HOLDS_OPEN_SIZE = 1 << 7, // a count that waits for an override
    HOLDS_BUFFER = 1 << 8,
    HOLDS_HANDLE = 1 << 9,
    HOLDS_POINTER = 1 << 10,
    HOLDS_WIDE_ATOMIC = 1 << 11, // an atomic<vec2u>
    HOLDS_LONG_ARRAY = 1 << 12,  // of LONG_ARRAY_COUNT elements or more
};

enum { LONG_ARRAY_COUNT = 1 << 16 };

typedef struct {
    uint8_t kind;   // TypeKind
    uint8_t space;  // AddressSpace, of a pointer
    uint8_t access; // Access, of a pointer
    TextureInfo texture;
    uint16_t holds;
    uint32_t depth; // of nesting; 0 for a scalar
    // A vector's component, a matrix's column, an array's element, what an atomic holds or a
    // pointer points to.
    Type element;
    uint32_t count; // components, columns, elements or members; 0 if the size is not fixed
    // For a count that waits for an override: in WGSL's tree the reader's own key, and in the IR
    // a Value of Shader.module_scope.
    uint32_t open_count;
    // The layout in bytes. An array with no fixed size counts as one element. Sizes saturate.
    uint32_t stride, size, align;
    uint32_t scalar_count; // when taken apart; saturates
    const Member *members;
    Text name; // of a struct
} TypeInfo;

typedef struct Constant Constant;

// Owns the types and constants of a module. Pointers into it last until it next grows.
typedef struct {
    Context *context;
    ARRAY(TypeInfo) types;
    ARRAY(Constant) constants;
    Table type_table, constant_table;
} Pool;

// A pool in `context` that starts with all of `base`, under the same numbers, and leaves it
// untouched. `base` must outlive it. An empty pool is `(Pool){.context = context}`.
Pool pool_extend(Context *context, const Pool *base);

extern const TypeInfo fixed_types[FIXED_TYPE_COUNT];
extern const TexelFormatInfo texel_formats[FORMAT_COUNT];

static inline const TypeInfo *type_info(const Pool *pool, Type type) {
    return type < FIXED_TYPE_COUNT ? &fixed_types[type]
                                   : &pool->types.items[type - FIXED_TYPE_COUNT];
}
static inline TypeKind type_kind(const Pool *pool, Type type) {
    return (TypeKind)type_info(pool, type)->kind;
}
static inline Type type_element(const Pool *pool, Type type) {
    return type_info(pool, type)->element;
}
// The type of a composite's component, column, element or member.
static inline Type type_part(const Pool *pool, Type type, uint32_t index) {
    const TypeInfo *info = type_info(pool, type);
    return info->members ? info->members[index].type : info->element;
}

static inline bool scalar_is_float(Scalar scalar) {
    return scalar == SCALAR_F32 || scalar == SCALAR_F16 || scalar == SCALAR_F64 ||
           scalar == SCALAR_ABSTRACT_FLOAT;
}
// Of integers alone.
static inline bool scalar_is_signed(Scalar scalar) {
    return scalar == SCALAR_I32 || scalar == SCALAR_I16 || scalar == SCALAR_I64 ||
           scalar == SCALAR_ABSTRACT_INT;
}
static inline bool scalar_is_unsigned(Scalar scalar) {
    return scalar == SCALAR_U32 || scalar == SCALAR_U16 || scalar == SCALAR_U64;
}
static inline bool scalar_is_integer(Scalar scalar) {
    return scalar_is_signed(scalar) || scalar_is_unsigned(scalar);
}
// In memory, where a bool takes 32.
static inline uint32_t scalar_bits(Scalar scalar) {
    return 8 * fixed_types[scalar * SHAPE_COUNT].size;
}

// Whether it is a scalar, vector or matrix.
static inline bool type_is_numeric(Type type) {
    return type >= TYPE_BOOL && type < FIXED_TYPE_COUNT;
}
// What a scalar, vector or matrix is made of; SCALAR_NONE for the rest.
static inline Scalar type_scalar(Type type) {
    return type < FIXED_TYPE_COUNT ? (Scalar)(type / SHAPE_COUNT) : SCALAR_NONE;
}
static inline bool type_is_scalar(Type type) {
    return type_is_numeric(type) && type % SHAPE_COUNT == 0;
}
static inline bool type_is_matrix(Type type) {
    return type_is_numeric(type) && type % SHAPE_COUNT >= FIRST_MATRIX_SHAPE;
}
static inline bool type_is_vector(Type type) {
    return type_is_numeric(type) && !type_is_scalar(type) && !type_is_matrix(type);
}
// The components of a scalar (1) or vector.
static inline uint32_t type_width(Type type) {
    return type % SHAPE_COUNT + 1;
}
static inline uint32_t type_columns(Type matrix) {
    return fixed_types[matrix].count;
}
static inline uint32_t type_rows(Type matrix) {
    return type_width(fixed_types[matrix].element);
}

// A width of 1 gives the scalar.
static inline Type type_vector(Scalar scalar, uint32_t width) {
    return scalar * SHAPE_COUNT + width - 1;
}
static inline Type type_of_scalar(Scalar scalar) {
    return type_vector(scalar, 1);
}
static inline Type type_matrix(Scalar scalar, uint32_t columns, uint32_t rows) {
    return scalar * SHAPE_COUNT + FIRST_MATRIX_SHAPE + (columns - 2) * 3 + (rows - 2);
}
// The same shape, made of another scalar.
static inline Type type_with_scalar(Type type, Scalar scalar) {
    return scalar * SHAPE_COUNT + type % SHAPE_COUNT;
}

// A count of 0 makes it runtime-sized. An array of handles is an array of descriptors.
Type type_array(Pool *pool, Type element, uint32_t count);
// With a stride from SPIR-V; 0 selects WGSL's.
Type type_strided_array(Pool *pool, Type element, uint32_t count, uint32_t stride);
Type type_open_array(Pool *pool, Type element, uint32_t open_count);
Type type_buffer(Pool *pool, uint32_t size, uint32_t open_count);
Type type_atomic(Pool *pool, Type element);
Type type_pointer(Pool *pool, AddressSpace space, Type element, Access access);
Type type_texture(Pool *pool, TextureInfo texture);
// A new struct, laid out by WGSL's rules: fills in each offset, and each `align` and `size` that is
// 0. Keeps `members`.
Type type_struct(Pool *pool, Text name, Member *members, uint32_t count);
// A new struct whose members have their offsets already, rising and at any alignment.
Type type_struct_at_offsets(Pool *pool, Text name, Member *members, uint32_t count);
// The struct of two members that frexp, modf or atomicCompareExchangeWeak gives for `operand`.
// Its name is WGSL's, which starts with "__".
typedef enum { RESULT_FREXP, RESULT_MODF, RESULT_COMPARE_EXCHANGE } ResultStruct;
Type type_result_struct(Pool *pool, ResultStruct which, Type operand);

// Whether it has mip levels.
static inline bool texture_has_levels(TextureInfo texture) {
    return texture.texture_class != TEXTURE_STORAGE && !texture.multisampled &&
           texture.dimension != DIMENSION_BUFFER;
}
// The components of a texture's coordinates, without the layer.
uint32_t texture_coordinate_count(TextureInfo texture);

// WGSL's spellings.
const char *scalar_name(Scalar scalar);
const char *address_space_name(AddressSpace space);
const char *access_name(Access access);
const char *builtin_value_name(BuiltinValue builtin); // its id where WGSL lacks it
void type_print(Buffer *buffer, const Pool *pool, Type type);
const char *type_name(const Pool *pool, Type type); // in the pool's arena, for messages

#endif
