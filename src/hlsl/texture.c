// Textures: their types, and the methods that sample, load, store and measure them.
#include "hlsl/writer.h"

// A texture as HLSL has it.
typedef struct {
    TextureInfo info;
    bool is_writable; // in a `u` register
    bool has_levels;
    uint32_t channels; // in its declaration: 1 or 4
} HlslTexture;

static HlslTexture hlsl_texture_of_global(const Printer *printer, const Global *global) {
    HlslTexture texture = {
        type_info(printer->pool, global_pointer_type(printer->pool, global))->texture,
        .is_writable = global->register_class == 'u'};
    TextureInfo *info = &texture.info;
    if (info->dimension == DIMENSION_CUBE && info->texture_class == TEXTURE_STORAGE) {
        info->dimension = DIMENSION_2D;
        info->arrayed = true;
    }
    texture.has_levels =
        !texture.is_writable && !info->multisampled && info->dimension != DIMENSION_BUFFER;
    // Every device can load one 32-bit channel from a writable texture, and atomics need just one.
    bool is_one_word = info->format == FORMAT_R32UINT || info->format == FORMAT_R32SINT ||
                       info->format == FORMAT_R32FLOAT;
    texture.channels =
        info->texture_class == TEXTURE_DEPTH || (texture.is_writable && is_one_word) ? 1 : 4;
    return texture;
}

void hlsl_put_texture_type(Printer *printer, const Global *global) {
    static const char *const shapes[] = {"Texture1D", "Texture2D", "Texture3D", "TextureCube",
                                         "Buffer"};
    HlslTexture texture = hlsl_texture_of_global(printer, global);
    TextureInfo info = texture.info;
    ChannelKind kind =
        texture.is_writable && info.format ? texel_formats[info.format].kind : CHANNEL_FLOAT;
    if (texture.is_writable && info.multisampled)
        hlsl_require(printer, 67, 0, "a multisampled storage texture");
    put_format(printer, "%s%s%s%s<%s%T>", texture.is_writable ? "RW" : "", shapes[info.dimension],
               info.multisampled ? "MS" : "", info.arrayed ? "Array" : "",
               kind == CHANNEL_UNORM   ? "unorm "
               : kind == CHANNEL_SNORM ? "snorm "
                                       : "",
               type_vector(info.texture_class == TEXTURE_DEPTH ? SCALAR_F32 : info.texel,
                           texture.channels));
}

// ---- Sizes -------------------------------------------------------------------------------------

// A function that gives the size in x, y and z, or the layers in z, and the levels or samples in w.
static Text hlsl_texture_query(Printer *printer, const Global *global) {
    HlslTexture texture = hlsl_texture_of_global(printer, global);
    Helper key = {HELPER_TEXTURE_QUERY, global_pointer_type(printer->pool, global),
                  .variant = texture.is_writable};
    Text name = printer_find_helper(printer, key);
    if (name.length) return name;
    name = hlsl_add_helper(printer, key, TEXT_LITERAL("texture_size"));

    Diversion diversion = printer_divert(printer);
    put_format(printer, "uint4 %t(", name);
    hlsl_put_texture_type(printer, global);
    put_format(printer, " _texture%s) {\n\tuint4 _result = 1u;\n",
               texture.has_levels ? ", uint _level" : "");
    put_format(printer, "\t_texture.GetDimensions(%s_result.x",
               texture.has_levels ? "_level, " : "");
    TextureDimension dimension = texture.info.dimension;
    if (dimension != DIMENSION_1D && dimension != DIMENSION_BUFFER) put(printer, ", _result.y");
    if (dimension == DIMENSION_3D || texture.info.arrayed) put(printer, ", _result.z");
    if (texture.has_levels || texture.info.multisampled) put(printer, ", _result.w");
    put_format(printer, ");\n\treturn _result;\n");
    hlsl_end_helper(printer, &diversion);
    return name;
}

static void hlsl_put_texture_size(Printer *printer, const Inst *inst, const Global *global) {
    const Value *slots = inst_list(printer->function, inst);
    put_format(printer, "%t(%v", hlsl_texture_query(printer, global), slots[TEXTURE_IMAGE]);
    if (hlsl_texture_of_global(printer, global).has_levels)
        put_format(printer, slots[TEXTURE_LEVEL] ? ", %v" : ", 0u", slots[TEXTURE_LEVEL]);
    if (inst->op == OP_TEXTURE_DIMENSIONS)
        put_format(printer, ").%t", (Text){"xyz", type_width(inst->type)});
    else
        put(printer, inst->op == OP_TEXTURE_NUM_LAYERS ? ").z" : ").w");
}

// ---- Texels ------------------------------------------------------------------------------------

// The coordinates, then the layer, and then if asked the level, as one vector.
static void hlsl_put_location(Printer *printer, const Value *slots, Scalar scalar, bool has_level) {
    Type type = printer_type(printer, slots[TEXTURE_COORDINATES]);
    uint32_t width = type_width(type) + (slots[TEXTURE_LAYER] != 0) + has_level;
    if (width == type_width(type)) {
        put_value(printer, slots[TEXTURE_COORDINATES], BINDS_ANYHOW);
        return;
    }
    put_format(printer, "%T(%v", type_vector(scalar, width), slots[TEXTURE_COORDINATES]);
    if (slots[TEXTURE_LAYER]) put_format(printer, ", %v", slots[TEXTURE_LAYER]);
    if (has_level) put_format(printer, slots[TEXTURE_LEVEL] ? ", %v" : ", 0", slots[TEXTURE_LEVEL]);
    put_char(printer, ')');
}

// As a place that may be assigned to.
static void hlsl_put_texel(Printer *printer, const Value *slots, HlslTexture texture) {
    put_value(printer, slots[TEXTURE_IMAGE], BINDS_AS_POSTFIX);
    if (texture.info.multisampled) put_format(printer, ".sample[%v]", slots[TEXTURE_LEVEL]);
    put_char(printer, '[');
    hlsl_put_location(printer, slots, SCALAR_U32, false);
    put_char(printer, ']');
}

static void hlsl_put_texel_load(Printer *printer, const Inst *inst, HlslTexture texture) {
    const Value *slots = inst_list(printer->function, inst);
    if (texture.is_writable) {
        if (texture.channels == 1) put_format(printer, "%T(", inst->type);
        hlsl_put_texel(printer, slots, texture);
        if (texture.channels == 1) put(printer, ", 0, 0, 1)");
        return;
    }
    put_format(printer, "%p.Load(", slots[TEXTURE_IMAGE]);
    hlsl_put_location(printer, slots, SCALAR_I32, texture.has_levels);
    if (texture.info.multisampled)
        put_format(printer, slots[TEXTURE_LEVEL] ? ", %v" : ", 0", slots[TEXTURE_LEVEL]);
    if (slots[TEXTURE_OFFSET]) put_format(printer, ", %v", slots[TEXTURE_OFFSET]);
    put_char(printer, ')');
}

// ---- Sampling ----------------------------------------------------------------------------------

static bool hlsl_has_level(const Printer *printer, const Value *slots) {
    return slots[TEXTURE_LEVEL] && !constant_is_zero(printer->pool, slots[TEXTURE_LEVEL]);
}

// SPIR-V can compare at any level, with a bias or with gradients.
static const char *hlsl_comparison_method(Printer *printer, Op op, const Value *slots) {
    bool has_level = hlsl_has_level(printer, slots);
    if (slots[TEXTURE_DDX] || (has_level && op == OP_TEXTURE_SAMPLE_COMPARE)) {
        hlsl_require(printer, 68, 0, "a depth comparison with a bias or gradients");
        return slots[TEXTURE_DDX] ? "SampleCmpGrad" : "SampleCmpBias";
    }
    if (op == OP_TEXTURE_SAMPLE_COMPARE) return "SampleCmp";
    if (has_level) hlsl_require(printer, 67, 0, "a depth comparison at a level other than 0");
    return has_level ? "SampleCmpLevel" : "SampleCmpLevelZero";
}

static const char *hlsl_sample_method(Printer *printer, Op op, const Value *slots) {
    static const char *const gathers[] = {"GatherRed", "GatherGreen", "GatherBlue", "GatherAlpha"};
    switch (op) {
    case OP_TEXTURE_GATHER:
        return gathers[slots[TEXTURE_VALUE] ? constant_bits(printer->pool, slots[TEXTURE_VALUE]) & 3
                                            : 0];
    case OP_TEXTURE_GATHER_COMPARE: return "GatherCmp";
    case OP_TEXTURE_SAMPLE: return "Sample";
    case OP_TEXTURE_SAMPLE_BIAS: return "SampleBias";
    case OP_TEXTURE_SAMPLE_GRAD:
        return slots[TEXTURE_VALUE] ? hlsl_comparison_method(printer, op, slots) : "SampleGrad";
    case OP_TEXTURE_SAMPLE_LEVEL: return "SampleLevel";
    default: return hlsl_comparison_method(printer, op, slots);
    }
}

static void hlsl_put_bias(Printer *printer, Value bias) {
    bool is_in_range = value_is_constant(bias) && constant_to_double(printer->pool, bias) >= -16 &&
                       constant_to_double(printer->pool, bias) <= 15.99;
    put_format(printer, is_in_range ? ", %v" : ", clamp(%v, -16.0f, 15.99f)", bias);
}

static void hlsl_put_sample(Printer *printer, const Inst *inst, HlslTexture texture) {
    const Value *slots = inst_list(printer->function, inst);
    bool is_gather = inst->op == OP_TEXTURE_GATHER || inst->op == OP_TEXTURE_GATHER_COMPARE;
    if (!is_gather && scalar_is_integer(type_scalar(inst->type)))
        hlsl_require(printer, 67, 0, "sampling a texture of integers");
    put_format(printer, "%p.%s(%v, ", slots[TEXTURE_IMAGE],
               hlsl_sample_method(printer, inst->op, slots), slots[TEXTURE_SAMPLER]);
    hlsl_put_location(printer, slots, SCALAR_F32, false);
    if (slots[TEXTURE_VALUE] && inst->op != OP_TEXTURE_GATHER)
        put_format(printer, ", %v", slots[TEXTURE_VALUE]);
    if (inst->op == OP_TEXTURE_SAMPLE_BIAS)
        hlsl_put_bias(printer, slots[TEXTURE_LEVEL]);
    else if (hlsl_has_level(printer, slots))
        put_format(printer, ", %v", slots[TEXTURE_LEVEL]);
    else if (inst->op == OP_TEXTURE_SAMPLE_LEVEL)
        put(printer, ", 0.0f");
    if (slots[TEXTURE_DDX]) put_format(printer, ", %v, %v", slots[TEXTURE_DDX], slots[TEXTURE_DDY]);
    if (slots[TEXTURE_OFFSET])
        put_format(printer, ", %v", slots[TEXTURE_OFFSET]);
    else if (slots[TEXTURE_MIN_LEVEL] && texture.info.dimension != DIMENSION_CUBE)
        put(printer, ", 0");
    if (slots[TEXTURE_MIN_LEVEL]) put_format(printer, ", %v", slots[TEXTURE_MIN_LEVEL]);
    put_char(printer, ')');
}

void hlsl_put_texture_operation(Printer *printer, const Inst *inst) {
    const Value *slots = inst_list(printer->function, inst);
    const Global *global =
        shader_global(printer->shader, value_root(printer->function, slots[TEXTURE_IMAGE]));
    HlslTexture texture = hlsl_texture_of_global(printer, global);
    switch (inst->op) {
    case OP_TEXTURE_DIMENSIONS:
    case OP_TEXTURE_NUM_LAYERS:
    case OP_TEXTURE_NUM_LEVELS:
    case OP_TEXTURE_NUM_SAMPLES: hlsl_put_texture_size(printer, inst, global); break;
    case OP_TEXTURE_LOAD: hlsl_put_texel_load(printer, inst, texture); break;
    case OP_TEXEL_POINTER: hlsl_put_texel(printer, slots, texture); break;
    case OP_TEXTURE_STORE:
        hlsl_put_texel(printer, slots, texture);
        put_format(printer, texture.channels == 1 ? " = %p.x" : " = %v", slots[TEXTURE_VALUE]);
        break;
    case OP_TEXTURE_QUERY_LEVEL:
        for (uint32_t i = 0; i < 2; i++)
            put_format(printer, "%s%p.CalculateLevelOfDetail%s(%v, %v)", i ? ", " : "float2(",
                       slots[TEXTURE_IMAGE], i ? "Unclamped" : "", slots[TEXTURE_SAMPLER],
                       slots[TEXTURE_COORDINATES]);
        put_char(printer, ')');
        break;
    default: hlsl_put_sample(printer, inst, texture); break;
    }
}
