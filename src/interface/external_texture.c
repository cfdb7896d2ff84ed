// Replaces each use of an external texture by a call to a function that reads its planes and
// converts the colour. The parameters and the arithmetic are those of Dawn or of wgpu, since the
// runtime fills the buffer.
//
// Needs: no function takes a handle; each part of the texture has a global.
#include "interface/interface.h"

// ---- The parameters ----------------------------------------------------------------------------

typedef struct {
    const char *name;
    Type type; // TYPE_VOID for a transfer function
} ExternalField;

#define EXTERNAL_MATRIX(columns, rows)                                                             \
    (TYPE_F32 + FIRST_MATRIX_SHAPE + ((columns)-2) * 3 + (rows)-2)

// Dawn's src/tint/lang/core/ir/transform/multiplanar_external_texture.cc.
#define DAWN_FIELDS(X)                                                                             \
    X(DAWN_PLANE_COUNT, "plane_count", TYPE_U32)                                                   \
    X(DAWN_YUV_ONLY, "converts_yuv_only", TYPE_U32)                                                \
    X(DAWN_YUV_MATRIX, "yuv_matrix", EXTERNAL_MATRIX(3, 4))                                        \
    X(DAWN_DECODING, "source_transfer", TYPE_VOID)                                                 \
    X(DAWN_ENCODING, "destination_transfer", TYPE_VOID)                                            \
    X(DAWN_GAMUT_MATRIX, "gamut_matrix", EXTERNAL_MATRIX(3, 3))                                    \
    X(DAWN_SAMPLE_TRANSFORM, "sample_transform", EXTERNAL_MATRIX(3, 2))                            \
    X(DAWN_LOAD_TRANSFORM, "load_transform", EXTERNAL_MATRIX(3, 2))                                \
    X(DAWN_PLANE_0_MIN, "plane0_min", TYPE_VEC2F)                                                  \
    X(DAWN_PLANE_0_MAX, "plane0_max", TYPE_VEC2F)                                                  \
    X(DAWN_PLANE_1_MIN, "plane1_min", TYPE_VEC2F)                                                  \
    X(DAWN_PLANE_1_MAX, "plane1_max", TYPE_VEC2F)                                                  \
    X(DAWN_LAST_TEXEL, "last_texel", TYPE_VEC2U)                                                   \
    X(DAWN_PLANE_1_SCALE, "plane1_scale", TYPE_VEC2F)                                              \
    X(DAWN_OOTF, "ootf", TYPE_VEC4F)

// generate_external_texture_types in naga's src/front/type_gen.rs.
#define WGPU_FIELDS(X)                                                                             \
    X(WGPU_YUV_MATRIX, "yuv_matrix", EXTERNAL_MATRIX(4, 4))                                        \
    X(WGPU_GAMUT_MATRIX, "gamut_matrix", EXTERNAL_MATRIX(3, 3))                                    \
    X(WGPU_DECODING, "source_transfer", TYPE_VOID)                                                 \
    X(WGPU_ENCODING, "destination_transfer", TYPE_VOID)                                            \
    X(WGPU_SAMPLE_TRANSFORM, "sample_transform", EXTERNAL_MATRIX(3, 2))                            \
    X(WGPU_LOAD_TRANSFORM, "load_transform", EXTERNAL_MATRIX(3, 2))                                \
    X(WGPU_SIZE, "size", TYPE_VEC2U)                                                               \
    X(WGPU_PLANE_COUNT, "plane_count", TYPE_U32)

#define EXTERNAL_ID(id, name, type) id,
#define EXTERNAL_FIELD(id, name, type) {name, type},
enum { DAWN_FIELDS(EXTERNAL_ID) };
enum { WGPU_FIELDS(EXTERNAL_ID) };
enum { DAWN_MODE, DAWN_A, DAWN_B, DAWN_C, DAWN_D, DAWN_E, DAWN_F, DAWN_G };
enum { DAWN_MODE_GAMMA, DAWN_MODE_HLG }; // any other is PQ
enum { WGPU_A, WGPU_B, WGPU_G, WGPU_K };

static Type external_struct(Pool *pool, const char *name, const ExternalField *fields,
                            uint32_t count, Type transfer) {
    Member *members = NEW(pool->context, Member, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = (Member){.name = text_from(fields[i].name),
                              .type = fields[i].type ? fields[i].type : transfer};
    return type_struct(pool, text_from(name), members, count);
}

Type external_texture_parameters(Interface *interface) {
    static const ExternalField dawn[] = {DAWN_FIELDS(EXTERNAL_FIELD)},
                               wgpu[] = {WGPU_FIELDS(EXTERNAL_FIELD)};
    static const ExternalField dawn_transfer[] = {
        {"mode", TYPE_U32}, {"a", TYPE_F32}, {"b", TYPE_F32}, {"c", TYPE_F32},
        {"d", TYPE_F32},    {"e", TYPE_F32}, {"f", TYPE_F32}, {"g", TYPE_F32}};
    static const ExternalField wgpu_transfer[] = {
        {"a", TYPE_F32}, {"b", TYPE_F32}, {"g", TYPE_F32}, {"k", TYPE_F32}};
    if (interface->external_parameters) return interface->external_parameters;
    Pool *pool = &interface->shader->pool;
    bool is_dawn = interface->options->external_textures == UMBER_EXTERNAL_DAWN;
    Type transfer =
        external_struct(pool, "TransferFunction", is_dawn ? dawn_transfer : wgpu_transfer,
                        is_dawn ? COUNT_OF(dawn_transfer) : COUNT_OF(wgpu_transfer), TYPE_VOID);
    return interface->external_parameters =
               external_struct(pool, "ExternalTextureParameters", is_dawn ? dawn : wgpu,
                               is_dawn ? COUNT_OF(dawn) : COUNT_OF(wgpu), transfer);
}

// ---- Pieces of code ----------------------------------------------------------------------------

// The function that is being built for one texture and sampler.
typedef struct {
    Builder *ir;
    Value planes[3], parameters;
    Value sampler; // 0 for textureLoad
} ExternalReader;

static Value external_field(Builder *ir, Value pointer, uint32_t field) {
    return ir_load(ir, ir_member(ir, pointer, field));
}

static Value external_parameter(const ExternalReader *reader, uint32_t field) {
    return external_field(reader->ir, reader->parameters, field);
}

// A field of a transfer function, for all three channels.
static Value external_coefficient(Builder *ir, Value transfer, uint32_t field) {
    return ir_splat(ir, 3, external_field(ir, transfer, field));
}

// `value op field`
static Value external_apply(Builder *ir, Op op, Value value, Value transfer, uint32_t field) {
    return ir_binary(ir, op, value, external_coefficient(ir, transfer, field));
}

static Value external_leading(Builder *ir, Value vector, uint32_t width) {
    return ir_swizzle(ir, vector, SWIZZLE_IN_ORDER, width);
}

// The vector with one more component.
static Value external_extend(Builder *ir, Value vector, Value last) {
    Type type = type_vector(SCALAR_F32, type_width(ir_type(ir, vector)) + 1);
    return ir_construct(ir, type, (Value[]){vector, last}, 2);
}

static Value external_with_one(Builder *ir, Value vector) {
    return external_extend(ir, vector, constant_float(ir->pool, TYPE_F32, 1));
}

static Value external_transform(const ExternalReader *reader, uint32_t matrix_field, Value vector) {
    Builder *ir = reader->ir;
    Value matrix = external_parameter(reader, matrix_field);
    Type column = type_element(ir->pool, ir_type(ir, matrix));
    return ir_emit(ir,
                   (Inst){.op = OP_MATRIX_TIMES_VECTOR, .type = column, .a = matrix, .b = vector});
}

static Value external_plane_size(const ExternalReader *reader, uint32_t plane) {
    Value operands[TEXTURE_OPERAND_COUNT] = {[TEXTURE_IMAGE] = reader->planes[plane]};
    return ir_emit_list(reader->ir, (Inst){.op = OP_TEXTURE_DIMENSIONS, .type = TYPE_VEC2U},
                        operands, TEXTURE_OPERAND_COUNT);
}

// Samples at `place`, or loads the texel that it lies in.
static Value external_read_plane(const ExternalReader *reader, uint32_t plane, Value place) {
    Builder *ir = reader->ir;
    Value operands[TEXTURE_OPERAND_COUNT] = {
        [TEXTURE_IMAGE] = reader->planes[plane], [TEXTURE_SAMPLER] = reader->sampler};
    operands[TEXTURE_COORDINATES] = reader->sampler ? place : ir_convert(ir, SCALAR_U32, place);
    operands[TEXTURE_LEVEL] = constant_zero(ir->pool, reader->sampler ? TYPE_F32 : TYPE_U32);
    Inst read = {.op = reader->sampler ? OP_TEXTURE_SAMPLE_LEVEL : OP_TEXTURE_LOAD,
                 .type = TYPE_VEC4F};
    return ir_emit_list(ir, read, operands, TEXTURE_OPERAND_COUNT);
}

static Value external_load_place(const ExternalReader *reader, uint32_t transform, Value texel,
                                 Value last) {
    Builder *ir = reader->ir;
    Value clamped = ir_convert(ir, SCALAR_F32, ir_binary(ir, OP_MIN, texel, last));
    return ir_unary(ir, OP_ROUND,
                    external_transform(reader, transform, external_with_one(ir, clamped)));
}

static void external_if_field_is(Builder *ir, Value pointer, uint32_t field, uint32_t number) {
    Value value = external_field(ir, pointer, field);
    ir_if(ir, ir_compare(ir, OP_EQUAL, value, ir_u32(ir, number)));
}

// (y, u, v, 1)
static Value external_yuv(Builder *ir, Value luma, Value chroma) {
    Value parts[] = {ir_extract(ir, luma, 0), chroma, 0};
    parts[2] = constant_float(ir->pool, TYPE_F32, 1);
    return ir_construct(ir, TYPE_VEC4F, parts, 3);
}

// ---- Dawn's form -------------------------------------------------------------------------------

// sign(x) * (|x| < d ? c|x| + f : (a|x| + b)^g + e)
static Value external_dawn_gamma(Builder *ir, Value color, Value transfer) {
    Value size = ir_unary(ir, OP_ABS, color);
    Value line = external_apply(ir, OP_MULTIPLY, size, transfer, DAWN_C);
    line = external_apply(ir, OP_ADD, line, transfer, DAWN_F);
    Value curve = external_apply(ir, OP_MULTIPLY, size, transfer, DAWN_A);
    curve = external_apply(ir, OP_ADD, curve, transfer, DAWN_B);
    curve = external_apply(ir, OP_POW, curve, transfer, DAWN_G);
    curve = external_apply(ir, OP_ADD, curve, transfer, DAWN_E);
    Value is_low = ir_compare(ir, OP_LESS, size, external_coefficient(ir, transfer, DAWN_D));
    Value sign = ir_unary(ir, OP_SIGN, color);
    return ir_binary(ir, OP_MULTIPLY, sign, ir_select(ir, is_low, line, curve));
}

// x <= d ? x^2 / e : (b + exp((x - c) / a)) / f
static Value external_dawn_hlg(Builder *ir, Value color, Value transfer) {
    Value low =
        external_apply(ir, OP_DIVIDE, ir_binary(ir, OP_MULTIPLY, color, color), transfer, DAWN_E);
    Value high = external_apply(ir, OP_SUBTRACT, color, transfer, DAWN_C);
    high = ir_unary(ir, OP_EXP, external_apply(ir, OP_DIVIDE, high, transfer, DAWN_A));
    high = external_apply(ir, OP_ADD, high, transfer, DAWN_B);
    high = external_apply(ir, OP_DIVIDE, high, transfer, DAWN_F);
    Value is_low = ir_compare(ir, OP_LESS_EQUAL, color, external_coefficient(ir, transfer, DAWN_D));
    return ir_select(ir, is_low, low, high);
}

// value^(1 / field)
static Value external_root(Builder *ir, Value value, Value transfer, uint32_t field) {
    Value exponent = external_apply(ir, OP_DIVIDE, ir_float_like(ir, value, 1), transfer, field);
    return ir_binary(ir, OP_POW, value, exponent);
}

// (max(p - c, 0) / (d - e p))^(1 / a), where p = saturate(x)^(1 / b)
static Value external_dawn_pq(Builder *ir, Value color, Value transfer) {
    Value power = external_root(ir, ir_unary(ir, OP_SATURATE, color), transfer, DAWN_B);
    Value above = external_apply(ir, OP_SUBTRACT, power, transfer, DAWN_C);
    above = ir_binary(ir, OP_MAX, above, ir_float_like(ir, above, 0));
    Value scaled = external_apply(ir, OP_MULTIPLY, power, transfer, DAWN_E);
    Value below = ir_binary(ir, OP_SUBTRACT, external_coefficient(ir, transfer, DAWN_D), scaled);
    return external_root(ir, ir_binary(ir, OP_DIVIDE, above, below), transfer, DAWN_A);
}

static Value external_dawn_decode(const ExternalReader *reader, Value color) {
    Builder *ir = reader->ir;
    Value transfer = ir_member(ir, reader->parameters, DAWN_DECODING);
    Value linear = ir_var(ir, TYPE_VEC3F, 0);
    external_if_field_is(ir, transfer, DAWN_MODE, DAWN_MODE_GAMMA);
    ir_store(ir, linear, external_dawn_gamma(ir, color, transfer));
    ir_else(ir);
    external_if_field_is(ir, transfer, DAWN_MODE, DAWN_MODE_HLG);
    ir_store(ir, linear, external_dawn_hlg(ir, color, transfer));
    ir_else(ir);
    ir_store(ir, linear, external_dawn_pq(ir, color, transfer));
    ir_end(ir);
    ir_end(ir);

    // From scene light to display light: scale by a power of the luminance, unless that power is 0.
    Value ootf = external_parameter(reader, DAWN_OOTF);
    Value exponent = ir_extract(ir, ootf, 3);
    ir_if(ir, ir_compare(ir, OP_NOT_EQUAL, exponent, ir_float_like(ir, exponent, 0)));
    Value scene = ir_load(ir, linear);
    Value weights = external_leading(ir, ootf, 3);
    Value luminance = ir_emit(ir, (Inst){.op = OP_DOT, .type = TYPE_F32, .a = weights, .b = scene});
    Value scale = ir_binary(ir, OP_POW, ir_unary(ir, OP_ABS, luminance), exponent);
    scale = ir_binary(ir, OP_MULTIPLY, ir_unary(ir, OP_SIGN, luminance), scale);
    ir_store(ir, linear, ir_binary(ir, OP_MULTIPLY, scene, ir_splat(ir, 3, scale)));
    ir_end(ir);
    return ir_load(ir, linear);
}

static Value external_dawn_place(const ExternalReader *reader, uint32_t plane, Value place) {
    Builder *ir = reader->ir;
    if (!reader->sampler && plane == 0) return place;
    if (!reader->sampler)
        return ir_binary(ir, OP_MULTIPLY, place, external_parameter(reader, DAWN_PLANE_1_SCALE));
    Value low = external_parameter(reader, plane ? DAWN_PLANE_1_MIN : DAWN_PLANE_0_MIN);
    Value high = external_parameter(reader, plane ? DAWN_PLANE_1_MAX : DAWN_PLANE_0_MAX);
    return ir_ternary(ir, OP_CLAMP, place, low, high);
}

static void external_dawn_read(const ExternalReader *reader, Value coordinates) {
    Builder *ir = reader->ir;
    Value place;
    if (reader->sampler) {
        place =
            external_transform(reader, DAWN_SAMPLE_TRANSFORM, external_with_one(ir, coordinates));
    } else {
        Value last = external_parameter(reader, DAWN_LAST_TEXEL);
        place = external_load_place(reader, DAWN_LOAD_TRANSFORM, coordinates, last);
    }
    Value first = external_read_plane(reader, 0, external_dawn_place(reader, 0, place));
    Value texel = ir_var(ir, TYPE_VEC4F, first);
    Value plane_count = external_parameter(reader, DAWN_PLANE_COUNT);
    ir_if(ir, ir_compare(ir, OP_NOT_EQUAL, plane_count, ir_u32(ir, 1)));
    Value second = external_read_plane(reader, 1, external_dawn_place(reader, 1, place));
    Inst to_rgb = {.op = OP_VECTOR_TIMES_MATRIX, .type = TYPE_VEC3F};
    to_rgb.a = external_yuv(ir, first, external_leading(ir, second, 2));
    to_rgb.b = external_parameter(reader, DAWN_YUV_MATRIX);
    ir_store(ir, texel, external_with_one(ir, ir_emit(ir, to_rgb)));
    ir_end(ir);

    external_if_field_is(ir, reader->parameters, DAWN_YUV_ONLY, 0);
    Value encoded = ir_load(ir, texel);
    Value color = external_dawn_decode(reader, external_leading(ir, encoded, 3));
    color = external_transform(reader, DAWN_GAMUT_MATRIX, color);
    color = external_dawn_gamma(ir, color, ir_member(ir, reader->parameters, DAWN_ENCODING));
    ir_store(ir, texel, external_extend(ir, color, ir_extract(ir, encoded, 3)));
    ir_end(ir);
    ir_return(ir, ir_load(ir, texel));
}

static Value external_dawn_size(const ExternalReader *reader) {
    Value last = external_parameter(reader, DAWN_LAST_TEXEL);
    return ir_binary(reader->ir, OP_ADD, last, ir_integer_like(reader->ir, last, 1));
}

// ---- wgpu's form -------------------------------------------------------------------------------

// A size of zero stands for that of the first plane.
static Value external_wgpu_size(const ExternalReader *reader) {
    Builder *ir = reader->ir;
    Value size = external_parameter(reader, WGPU_SIZE);
    Value nonzero = ir_compare(ir, OP_NOT_EQUAL, size, ir_integer_like(ir, size, 0));
    Value is_given = ir_emit(ir, (Inst){.op = OP_ANY, .type = TYPE_BOOL, .a = nonzero});
    return ir_select(ir, is_given, size, external_plane_size(reader, 0));
}

// A sample stays half a texel inside the transformed unit square.
static Value external_wgpu_place(const ExternalReader *reader, uint32_t plane, Value place) {
    Builder *ir = reader->ir;
    if (!reader->sampler && plane == 0) return place;
    Value size = ir_convert(ir, SCALAR_F32, external_plane_size(reader, plane));
    if (!reader->sampler) {
        Value scaled = ir_binary(ir, OP_MULTIPLY, place, size);
        return ir_binary(ir, OP_DIVIDE, scaled,
                         ir_convert(ir, SCALAR_F32, external_plane_size(reader, 0)));
    }
    Value corners[2];
    for (uint32_t i = 0; i < 2; i++)
        corners[i] = external_transform(reader, WGPU_SAMPLE_TRANSFORM,
                                        external_with_one(ir, ir_float_like(ir, place, i)));
    Value half_texel = ir_binary(ir, OP_DIVIDE, ir_float_like(ir, size, 0.5), size);
    Value low = ir_binary(ir, OP_ADD, ir_binary(ir, OP_MIN, corners[0], corners[1]), half_texel);
    Value high =
        ir_binary(ir, OP_SUBTRACT, ir_binary(ir, OP_MAX, corners[0], corners[1]), half_texel);
    return ir_ternary(ir, OP_CLAMP, place, low, high);
}

// x < k b ? x / k : ((x + a - 1) / a)^g
static Value external_wgpu_decode(Builder *ir, Value color, Value transfer) {
    Value line = external_apply(ir, OP_DIVIDE, color, transfer, WGPU_K);
    Value curve = external_apply(ir, OP_ADD, color, transfer, WGPU_A);
    curve = ir_binary(ir, OP_SUBTRACT, curve, ir_float_like(ir, curve, 1));
    curve = external_apply(ir, OP_DIVIDE, curve, transfer, WGPU_A);
    curve = external_apply(ir, OP_POW, curve, transfer, WGPU_G);
    Value knee = external_apply(ir, OP_MULTIPLY, external_coefficient(ir, transfer, WGPU_K),
                                transfer, WGPU_B);
    return ir_select(ir, ir_compare(ir, OP_LESS, color, knee), line, curve);
}

// x < b ? k x : a x^(1 / g) - (a - 1)
static Value external_wgpu_encode(Builder *ir, Value color, Value transfer) {
    Value line = external_apply(ir, OP_MULTIPLY, color, transfer, WGPU_K);
    Value scale = external_coefficient(ir, transfer, WGPU_A);
    Value curve = ir_binary(ir, OP_MULTIPLY, scale, external_root(ir, color, transfer, WGPU_G));
    curve = ir_binary(ir, OP_SUBTRACT, curve,
                      ir_binary(ir, OP_SUBTRACT, scale, ir_float_like(ir, scale, 1)));
    Value is_low = ir_compare(ir, OP_LESS, color, external_coefficient(ir, transfer, WGPU_B));
    return ir_select(ir, is_low, line, curve);
}

static void external_wgpu_read(const ExternalReader *reader, Value coordinates) {
    Builder *ir = reader->ir;
    Value place;
    if (reader->sampler) {
        place =
            external_transform(reader, WGPU_SAMPLE_TRANSFORM, external_with_one(ir, coordinates));
    } else {
        Value size = external_wgpu_size(reader);
        Value last = ir_binary(ir, OP_SUBTRACT, size, ir_integer_like(ir, size, 1));
        place = external_load_place(reader, WGPU_LOAD_TRANSFORM, coordinates, last);
    }
    Value first = external_read_plane(reader, 0, external_wgpu_place(reader, 0, place));
    external_if_field_is(ir, reader->parameters, WGPU_PLANE_COUNT, 1);
    ir_return(ir, first);
    ir_end(ir);

    Value second = external_read_plane(reader, 1, external_wgpu_place(reader, 1, place));
    Value chroma = ir_var(ir, TYPE_VEC2F, external_leading(ir, second, 2));
    Value plane_count = external_parameter(reader, WGPU_PLANE_COUNT);
    ir_if(ir, ir_compare(ir, OP_NOT_EQUAL, plane_count, ir_u32(ir, 2)));
    Value third = external_read_plane(reader, 2, external_wgpu_place(reader, 2, place));
    Value u = ir_extract(ir, second, 0);
    ir_store(ir, chroma, external_extend(ir, u, ir_extract(ir, third, 0)));
    ir_end(ir);

    Value yuv = external_yuv(ir, first, ir_load(ir, chroma));
    Value color = external_leading(ir, external_transform(reader, WGPU_YUV_MATRIX, yuv), 3);
    color = external_wgpu_decode(ir, color, ir_member(ir, reader->parameters, WGPU_DECODING));
    color = external_transform(reader, WGPU_GAMUT_MATRIX, color);
    color = external_wgpu_encode(ir, color, ir_member(ir, reader->parameters, WGPU_ENCODING));
    ir_return(ir, external_with_one(ir, color));
}

// ---- The pass ----------------------------------------------------------------------------------

// What one function stands for.
typedef struct {
    Op op;
    Value texture, sampler;
    Type coordinates;
} ExternalUse;

static Function *external_build(Interface *interface, ExternalUse use) {
    const Resource *texture = interface_resource(interface, use.texture);
    bool is_dawn = interface->options->external_textures == UMBER_EXTERNAL_DAWN;
    bool is_size = use.op == OP_TEXTURE_DIMENSIONS;
    const char *verb = use.sampler ? "sample" : "load";
    if (is_size) verb = "size_of";
    Text name = text_format(interface->context, "%s_%.*s", verb, TEXT_ARGUMENTS(texture->name));
    Function *function = function_new(interface->shader, name, is_size ? TYPE_VEC2U : TYPE_VEC4F);
    Builder ir = ir_begin(interface->shader, function);

    // The parts of a binding are neighbours.
    uint32_t plane_count = is_dawn ? 2 : 3;
    ExternalReader reader = {
        .ir = &ir, .sampler = use.sampler, .parameters = texture[plane_count].global};
    for (uint32_t plane = 0; plane < plane_count; plane++)
        reader.planes[plane] = texture[plane].global;
    if (is_size) {
        ir_return(&ir, is_dawn ? external_dawn_size(&reader) : external_wgpu_size(&reader));
        return function;
    }
    Value coordinates = ir_parameter(&ir, use.coordinates);
    ir_name(&ir, coordinates, TEXT_LITERAL("coordinates"), NO_SPAN);
    if (!use.sampler) coordinates = ir_convert(&ir, SCALAR_U32, coordinates);
    if (is_dawn)
        external_dawn_read(&reader, coordinates);
    else
        external_wgpu_read(&reader, coordinates);
    return function;
}

// The functions made so far, which follow the shader's first `old_count`.
typedef struct {
    Interface *interface;
    uint32_t old_count;
    ARRAY(ExternalUse) uses;
    Table numbers;
} ExternalFunctions;

static uint32_t external_function_for(ExternalFunctions *made, ExternalUse use) {
    uint32_t hash = hash_word(hash_word(use.texture, use.sampler), use.coordinates);
    TableProbe probe = table_probe(&made->numbers, hash);
    for (uint32_t number; (number = table_next(&probe));) {
        ExternalUse known = made->uses.items[number - 1];
        if (known.texture == use.texture && known.sampler == use.sampler &&
            known.coordinates == use.coordinates)
            return made->old_count + number - 1;
    }
    ARRAY_PUSH(made->interface->context, made->uses, use);
    table_add(made->interface->context, &made->numbers, hash, made->uses.count);
    return shader_add_function(made->interface->shader, external_build(made->interface, use));
}

static void external_replace_uses(ExternalFunctions *made, Function *function) {
    for (Inst *inst = function->insts.items, *end = inst + function->insts.count; inst < end;
         inst++) {
        if (inst->op == OP_LET &&
            type_kind(&made->interface->shader->pool, inst->type) == KIND_TEXTURE)
            inst->type = value_type(made->interface->shader, function, inst->a);
        if (!op_has(inst->op, IS_TEXTURE)) continue;
        Value *operands = inst_list(function, inst), coordinates = operands[TEXTURE_COORDINATES];
        ExternalUse use = {.op = inst->op,
                           .texture = value_root(function, operands[TEXTURE_IMAGE])};
        if (!interface_resource(made->interface, use.texture)->is_external) continue;
        use.sampler = value_root(function, operands[TEXTURE_SAMPLER]);
        use.coordinates = value_type(made->interface->shader, function, coordinates);
        operands[0] = coordinates;
        inst->op = OP_CALL;
        inst->a = external_function_for(made, use);
        inst->c = coordinates != 0;
    }
}

void external_textures_expand(Interface *interface) {
    if (!interface->external_parameters) return;
    Shader *shader = interface->shader;
    ExternalFunctions made = {.interface = interface, .old_count = shader->functions.count};
    for (uint32_t i = 0; i < made.old_count; i++)
        external_replace_uses(&made, shader->functions.items[i]);

    // A function comes before its callers, so the new ones move to the front.
    uint32_t count = shader->functions.count;
    uint32_t *new_index = NEW_UNINITIALIZED(interface->context, uint32_t, count);
    Function **old_order =
        arena_copy(interface->context, shader->functions.items, count * sizeof *old_order);
    for (uint32_t i = 0; i < count; i++)
        new_index[i] = (i + made.uses.count) % count;
    for (uint32_t i = 0; i < count; i++) {
        function_renumber_calls(old_order[i], new_index);
        shader->functions.items[new_index[i]] = old_order[i];
    }
}
