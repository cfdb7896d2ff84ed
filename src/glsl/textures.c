// Prints GLSL's texture types and functions. A 1D texture is a 2D one with one row, as GLSL ES
// needs.
#include "glsl/writer.h"

typedef struct {
    Printer *printer;
    const Inst *inst;
    const Value *slots; // by TextureOperand
    Value image;
    TextureInfo texture;
    bool is_storage, is_1d;
} GlslTextureCall;

static GlslTextureCall glsl_texture_call(Printer *printer, const Inst *inst, const Value *slots) {
    Value image = slots[TEXTURE_IMAGE];
    TextureInfo texture = type_info(printer->pool, printer_type(printer, image))->texture;
    return (GlslTextureCall){printer,
                             inst,
                             slots,
                             image,
                             texture,
                             texture.texture_class == TEXTURE_STORAGE,
                             texture.dimension == DIMENSION_1D};
}

static void glsl_texture_require(const GlslTextureCall *call, GlslFeature feature) {
    Printer *printer = call->printer;
    glsl_require(printer, feature,
                 shader_global(printer->shader, value_root(printer->function, call->image))->span);
}

void glsl_put_texture_type(Printer *printer, TextureInfo texture, bool compares, Span span) {
    static const char *const dimensions[] = {[DIMENSION_1D] = "2D",
                                             [DIMENSION_2D] = "2D",
                                             [DIMENSION_3D] = "3D",
                                             [DIMENSION_CUBE] = "Cube",
                                             [DIMENSION_BUFFER] = "Buffer"};
    if (texture.dimension == DIMENSION_BUFFER) glsl_require(printer, GLSL_TEXEL_BUFFERS, span);
    if (texture.dimension == DIMENSION_CUBE && texture.arrayed)
        glsl_require(printer, GLSL_CUBE_ARRAYS, span);
    if (texture.multisampled)
        glsl_require(printer, texture.arrayed ? GLSL_MULTISAMPLED_ARRAYS : GLSL_MULTISAMPLED, span);
    if (!scalar_is_float(texture.texel))
        put_char(printer, scalar_is_signed(texture.texel) ? 'i' : 'u');
    put_format(printer, "%s%s%s%s%s",
               texture.texture_class == TEXTURE_STORAGE ? "image" : "sampler",
               dimensions[texture.dimension], texture.multisampled ? "MS" : "",
               texture.arrayed ? "Array" : "", compares ? "Shadow" : "");
}

static bool glsl_gathers(Op op) {
    return op == OP_TEXTURE_GATHER || op == OP_TEXTURE_GATHER_COMPARE;
}

// No version has `textureOffset` for sampler2DArrayShadow that drivers agree on.
static bool glsl_derives_gradients(const GlslTextureCall *call) {
    return call->inst->op == OP_TEXTURE_SAMPLE_COMPARE && call->texture.arrayed &&
           call->slots[TEXTURE_OFFSET] && !call->slots[TEXTURE_LEVEL];
}

uint32_t glsl_texture_needs(Printer *printer, const Inst *inst) {
    GlslTextureCall call = glsl_texture_call(printer, inst, inst_list(printer->function, inst));
    bool repeats_operands = glsl_derives_gradients(&call) ||
                            (glsl_gathers(inst->op) && !glsl_has(printer, GLSL_GATHER));
    return repeats_operands ? NEEDS_NAMED_OPERANDS : 0;
}

// ---- Arguments ---------------------------------------------------------------------------------

// A slot as GLSL's vector of that scalar. For one row it gains `row`; 0 leaves a slot out.
static void glsl_put_vector(const GlslTextureCall *call, Scalar scalar, TextureOperand slot,
                            const char *row, Value layer, Value reference) {
    Printer *printer = call->printer;
    Value first = call->slots[slot];
    if (!call->is_1d && !layer && !reference) {
        glsl_put_as(printer, scalar, first);
        return;
    }
    uint32_t width = type_width(printer_type(printer, first)) + call->is_1d + !!layer + !!reference;
    put_format(printer, "%T(%v", type_vector(scalar, width), first);
    if (call->is_1d) put_format(printer, ", %s", row);
    if (layer) put_format(printer, ", %v", layer);
    if (reference) put_format(printer, ", %v", reference);
    put_char(printer, ')');
}

static void glsl_put_coordinates(const GlslTextureCall *call, Value reference) {
    glsl_put_vector(call, SCALAR_F32, TEXTURE_COORDINATES, "0.5", call->slots[TEXTURE_LAYER],
                    reference);
}

// ", level", which is 0 if the operation has none.
static void glsl_put_level(const GlslTextureCall *call, Scalar scalar) {
    Value level = call->slots[TEXTURE_LEVEL];
    put(call->printer, ", ");
    glsl_put_as(call->printer, scalar,
                level ? level : constant_zero(call->printer->pool, type_of_scalar(scalar)));
}

static void glsl_put_offset(const GlslTextureCall *call) {
    Value offset = call->slots[TEXTURE_OFFSET];
    if (!offset) return;
    if (!value_is_constant(offset)) glsl_texture_require(call, GLSL_RUN_TIME_OFFSETS);
    put(call->printer, ", ");
    glsl_put_vector(call, SCALAR_I32, TEXTURE_OFFSET, "0", 0, 0);
}

static const char *glsl_offset_suffix(const GlslTextureCall *call) {
    return call->slots[TEXTURE_OFFSET] ? "Offset" : "";
}

void glsl_put_texel(Printer *printer, const Value *slots) {
    GlslTextureCall call = glsl_texture_call(printer, NULL, slots);
    put_format(printer, "%v, ", call.image);
    glsl_put_vector(&call, SCALAR_I32, TEXTURE_COORDINATES, "0", slots[TEXTURE_LAYER], 0);
    if (call.texture.multisampled || texture_has_levels(call.texture))
        glsl_put_level(&call, SCALAR_I32);
}

// What takes the operation's result from four channels.
static void glsl_put_channels(const GlslTextureCall *call) {
    if (type_is_scalar(call->inst->type)) put(call->printer, ".x");
    if (call->texture.format == FORMAT_BGRA8UNORM) put(call->printer, ".bgra");
}

// ---- Operations --------------------------------------------------------------------------------

static void glsl_put_size(const GlslTextureCall *call) {
    Printer *printer = call->printer;
    put_format(printer, "%T(%sSize(%v", call->inst->type, call->is_storage ? "image" : "texture",
               call->image);
    if (texture_has_levels(call->texture)) glsl_put_level(call, SCALAR_I32);
    put(printer, call->inst->op == OP_TEXTURE_NUM_LAYERS ? ").z)" : "))");
}

// Four samples, at the centres of the texels that a gather reads, in its order.
static void glsl_put_gather_by_samples(const GlslTextureCall *call) {
    static const char *const corners[] = {"0.5, 1.5", "1.5, 1.5", "1.5, 0.5", "0.5, 0.5"};
    Printer *printer = call->printer;
    const Value *slots = call->slots;
    Value operand = slots[TEXTURE_VALUE];
    bool compares = call->inst->op == OP_TEXTURE_GATHER_COMPARE;
    put_format(printer, "%T(", call->inst->type);
    for (uint32_t i = 0; i < COUNT_OF(corners); i++) {
        put_format(printer, "%s%s(%v, vec%u((floor(%o * vec2(textureSize(%v, 0)) - 0.5) + vec2(%s)",
                   i ? ", " : "", compares ? "textureGrad" : "textureLod", call->image,
                   2u + call->texture.arrayed + compares, slots[TEXTURE_COORDINATES], call->image,
                   corners[i]);
        if (slots[TEXTURE_OFFSET]) put_format(printer, " + vec2(%v)", slots[TEXTURE_OFFSET]);
        put_format(printer, ") / vec2(textureSize(%v, 0))", call->image);
        if (slots[TEXTURE_LAYER]) put_format(printer, ", %v", slots[TEXTURE_LAYER]);
        if (compares)
            put_format(printer, ", %v), vec2(0.0), vec2(0.0))", operand);
        else
            put_format(printer, "), 0.0)[%v]", operand ? operand : constant_u32(printer->pool, 0));
    }
    put_char(printer, ')');
}

static void glsl_put_gather(const GlslTextureCall *call) {
    Printer *printer = call->printer;
    Value operand = call->slots[TEXTURE_VALUE];
    bool compares = call->inst->op == OP_TEXTURE_GATHER_COMPARE;
    if (call->texture.dimension == DIMENSION_CUBE) glsl_texture_require(call, GLSL_GATHER);
    if (!glsl_has(printer, GLSL_GATHER)) {
        glsl_put_gather_by_samples(call);
        return;
    }
    put_format(printer, "textureGather%s(%v, ", glsl_offset_suffix(call), call->image);
    glsl_put_coordinates(call, 0);
    if (compares) put_format(printer, ", %v", operand);
    glsl_put_offset(call);
    if (operand && !compares) {
        put(printer, ", ");
        glsl_put_as(printer, SCALAR_I32, operand);
    }
    put_char(printer, ')');
}

typedef enum {
    GLSL_IMPLICIT_LEVEL,
    GLSL_GIVEN_LEVEL,
    GLSL_GIVEN_GRADIENTS,
    GLSL_ZERO_GRADIENTS,
    GLSL_DERIVED_GRADIENTS,
} GlslLevelForm;

// Of the shadow samplers, only sampler2DShadow has a function for every form.
static GlslLevelForm glsl_level_form(const GlslTextureCall *call, bool compares) {
    bool is_cube = call->texture.dimension == DIMENSION_CUBE, is_array = call->texture.arrayed;
    Value level = call->slots[TEXTURE_LEVEL];
    if (call->slots[TEXTURE_DDX]) return GLSL_GIVEN_GRADIENTS;
    if (glsl_derives_gradients(call)) return GLSL_DERIVED_GRADIENTS;
    if (op_has(call->inst->op, IS_DERIVATIVE)) {
        if (compares && level && is_array) glsl_texture_require(call, GLSL_SHADOW_LEVEL);
        return GLSL_IMPLICIT_LEVEL;
    }
    if (!compares || (!is_cube && !is_array)) return GLSL_GIVEN_LEVEL;
    if (!level && !(is_cube && is_array)) return GLSL_ZERO_GRADIENTS;
    if (!level && call->printer->shader->entry->stage != UMBER_FRAGMENT) return GLSL_IMPLICIT_LEVEL;
    glsl_texture_require(call, GLSL_SHADOW_LEVEL);
    return GLSL_GIVEN_LEVEL;
}

static void glsl_put_level_arguments(const GlslTextureCall *call, GlslLevelForm form) {
    Printer *printer = call->printer;
    Value coordinates = call->slots[TEXTURE_COORDINATES];
    if (form == GLSL_GIVEN_LEVEL) glsl_put_level(call, SCALAR_F32);
    if (form == GLSL_DERIVED_GRADIENTS)
        put_format(printer, ", vec2(dFdx(%v)), vec2(dFdy(%v))", coordinates, coordinates);
    for (TextureOperand slot = TEXTURE_DDX; slot <= TEXTURE_DDY; slot++) {
        if (form == GLSL_ZERO_GRADIENTS)
            put_format(printer, ", vec%u(0.0)",
                       call->texture.dimension == DIMENSION_CUBE ? 3u : 2u);
        if (form != GLSL_GIVEN_GRADIENTS) continue;
        put(printer, ", ");
        glsl_put_vector(call, SCALAR_F32, slot, "0.0", 0, 0);
    }
}

static void glsl_put_sample(const GlslTextureCall *call) {
    Printer *printer = call->printer;
    const Value *slots = call->slots;
    Value reference = slots[TEXTURE_VALUE], least = slots[TEXTURE_MIN_LEVEL];
    GlslLevelForm form = glsl_level_form(call, reference);
    if (least) glsl_texture_require(call, GLSL_MIN_LEVEL);
    put_format(printer, "texture%s%s%s(%v, ",
               form == GLSL_IMPLICIT_LEVEL ? ""
               : form == GLSL_GIVEN_LEVEL  ? "Lod"
                                           : "Grad",
               glsl_offset_suffix(call), least ? "ClampARB" : "", call->image);
    // A cube array's coordinates fill a vec4, so its reference is an argument of its own.
    bool is_full = call->texture.dimension == DIMENSION_CUBE && call->texture.arrayed;
    glsl_put_coordinates(call, is_full ? 0 : reference);
    if (is_full && reference) put_format(printer, ", %v", reference);
    glsl_put_level_arguments(call, form);
    glsl_put_offset(call);
    if (least) put_format(printer, ", %v", least);
    if (form == GLSL_IMPLICIT_LEVEL && slots[TEXTURE_LEVEL]) glsl_put_level(call, SCALAR_F32);
    put_char(printer, ')');
    if (!reference) glsl_put_channels(call);
}

// A sampler's type says whether it compares, so all its uses must agree.
static void glsl_note_comparison(const GlslTextureCall *call) {
    Printer *printer = call->printer;
    Op op = call->inst->op;
    bool compares = op != OP_TEXTURE_GATHER && call->slots[TEXTURE_VALUE];
    Value root = value_root(printer->function, call->image);
    uint8_t *uses = &glsl_writer(printer)->sampler_uses[value_index(root)];
    *uses |= compares ? GLSL_COMPARES : GLSL_READS_TEXELS;
    if (*uses != (GLSL_COMPARES | GLSL_READS_TEXELS)) return;
    const Global *global = shader_global(printer->shader, root);
    context_fail(printer->shader->context, global->span,
                 "GLSL cannot both compare and read '%.*s' through one sampler",
                 TEXT_ARGUMENTS(global->name));
}

void glsl_put_texture_operation(Printer *printer, const Inst *inst) {
    GlslTextureCall call = glsl_texture_call(printer, inst, inst_list(printer->function, inst));
    switch (inst->op) {
    case OP_TEXTURE_DIMENSIONS:
    case OP_TEXTURE_NUM_LAYERS: glsl_put_size(&call); break;
    case OP_TEXTURE_NUM_LEVELS:
        glsl_texture_require(&call, GLSL_LEVEL_COUNT);
        put_format(printer, "uint(textureQueryLevels(%v))", call.image);
        break;
    case OP_TEXTURE_NUM_SAMPLES:
        glsl_texture_require(&call, GLSL_SAMPLE_COUNT);
        put_format(printer, "uint(%sSamples(%v))", call.is_storage ? "image" : "texture",
                   call.image);
        break;
    case OP_TEXTURE_QUERY_LEVEL:
        glsl_texture_require(&call, GLSL_QUERY_LEVEL);
        put_format(printer, "textureQueryLod(%v, ", call.image);
        glsl_put_vector(&call, SCALAR_F32, TEXTURE_COORDINATES, "0.5", 0, 0);
        put_char(printer, ')');
        break;
    case OP_TEXTURE_LOAD:
        glsl_note_comparison(&call);
        put_format(printer, "%s%s(", call.is_storage ? "imageLoad" : "texelFetch",
                   glsl_offset_suffix(&call));
        glsl_put_texel(printer, call.slots);
        glsl_put_offset(&call);
        put_char(printer, ')');
        glsl_put_channels(&call);
        break;
    case OP_TEXTURE_STORE:
        put(printer, "imageStore(");
        glsl_put_texel(printer, call.slots);
        put_format(printer, call.texture.format == FORMAT_BGRA8UNORM ? ", %p.bgra)" : ", %v)",
                   call.slots[TEXTURE_VALUE]);
        break;
    default:
        glsl_note_comparison(&call);
        if (glsl_gathers(inst->op))
            glsl_put_gather(&call);
        else
            glsl_put_sample(&call);
    }
}
