// The overloads of texture functions (WGSL 17.7), which follow from the kind of the texture.
#include "wgsl/checker.h"

enum { SIGNATURE_LOWEST_OFFSET = -8, SIGNATURE_HIGHEST_OFFSET = 7 };

typedef struct {
    const char *name;
    Type type; // of abstract integers where either i32 or u32 will do
    TextureOperand slot;
} SignatureParameter;

typedef struct {
    SignatureParameter parameters[TEXTURE_OPERAND_COUNT];
    uint32_t count;
    bool last_is_optional;
    Type result;
} TextureSignature;

static void signature_add(TextureSignature *signature, const char *name, Type type,
                          TextureOperand slot) {
    signature->parameters[signature->count++] = (SignatureParameter){name, type, slot};
}

static bool signature_exists(Op op, TextureInfo texture) {
    bool is_depth = texture.texture_class == TEXTURE_DEPTH;
    bool has_levels =
        !texture.multisampled && (is_depth || texture.texture_class == TEXTURE_SAMPLED);
    bool is_float = has_levels && texture.texel == SCALAR_F32;
    switch (op) {
    case OP_TEXTURE_DIMENSIONS: return true;
    case OP_TEXTURE_NUM_LAYERS: return texture.arrayed;
    case OP_TEXTURE_NUM_LEVELS: return has_levels;
    case OP_TEXTURE_NUM_SAMPLES: return texture.multisampled;
    case OP_TEXTURE_LOAD:
        return texture.dimension != DIMENSION_CUBE && texture.access != ACCESS_WRITE;
    case OP_TEXTURE_STORE: return texture.access & ACCESS_WRITE;
    case OP_TEXTURE_GATHER:
        return has_levels && texture.dimension != DIMENSION_1D && texture.dimension != DIMENSION_3D;
    case OP_TEXTURE_SAMPLE:
    case OP_TEXTURE_SAMPLE_LEVEL: return is_float;
    case OP_TEXTURE_SAMPLE_BIAS:
    case OP_TEXTURE_SAMPLE_GRAD: return is_float && !is_depth && texture.dimension != DIMENSION_1D;
    case OP_TEXTURE_SAMPLE_BASE_CLAMP_TO_EDGE:
        return texture.texture_class == TEXTURE_EXTERNAL ||
               (is_float && !is_depth && texture.dimension == DIMENSION_2D && !texture.arrayed);
    default: return is_depth && has_levels; // those that compare
    }
}

// For a message: the textures for which signature_exists.
static const char *signature_textures(Op op) {
    switch (op) {
    case OP_TEXTURE_DIMENSIONS: return "a texture";
    case OP_TEXTURE_NUM_LAYERS: return "an arrayed texture";
    case OP_TEXTURE_NUM_LEVELS: return "a sampled or depth texture that is not multisampled";
    case OP_TEXTURE_NUM_SAMPLES: return "a multisampled texture";
    case OP_TEXTURE_LOAD: return "a texture that can be read and is not a cube";
    case OP_TEXTURE_STORE: return "a storage texture with 'write' or 'read_write' access";
    case OP_TEXTURE_GATHER: return "a 2D or cube texture, sampled or depth, not multisampled";
    case OP_TEXTURE_SAMPLE:
    case OP_TEXTURE_SAMPLE_LEVEL:
        return "a sampled texture of 'f32' or a depth texture, not multisampled";
    case OP_TEXTURE_SAMPLE_BIAS:
    case OP_TEXTURE_SAMPLE_GRAD:
        return "a 2D, 3D or cube sampled texture of 'f32', not multisampled";
    case OP_TEXTURE_SAMPLE_BASE_CLAMP_TO_EDGE: return "'texture_2d<f32>' or 'texture_external'";
    default: return "a depth texture that is not multisampled";
    }
}

static void signature_add_position(TextureSignature *signature, TextureInfo texture,
                                   Scalar scalar) {
    signature_add(signature, "coords", type_vector(scalar, texture_coordinate_count(texture)),
                  TEXTURE_COORDINATES);
    if (texture.arrayed) signature_add(signature, "array_index", TYPE_ABSTRACT_INT, TEXTURE_LAYER);
}

// What follows the texture in a function that takes a sampler.
static void signature_add_sampling(TextureSignature *signature, Op op, TextureInfo texture) {
    bool compares = op == OP_TEXTURE_GATHER_COMPARE || op == OP_TEXTURE_SAMPLE_COMPARE ||
                    op == OP_TEXTURE_SAMPLE_COMPARE_LEVEL;
    uint32_t width = texture_coordinate_count(texture);
    signature_add(signature, "s", compares ? TYPE_SAMPLER_COMPARISON : TYPE_SAMPLER,
                  TEXTURE_SAMPLER);
    signature_add_position(signature, texture, SCALAR_F32);
    if (compares) signature_add(signature, "depth_ref", TYPE_F32, TEXTURE_VALUE);
    if (op == OP_TEXTURE_SAMPLE_BIAS) signature_add(signature, "bias", TYPE_F32, TEXTURE_LEVEL);
    if (op == OP_TEXTURE_SAMPLE_LEVEL)
        signature_add(signature, "level",
                      texture.texture_class == TEXTURE_DEPTH ? TYPE_ABSTRACT_INT : TYPE_F32,
                      TEXTURE_LEVEL);
    if (op == OP_TEXTURE_SAMPLE_GRAD) {
        signature_add(signature, "ddx", type_vector(SCALAR_F32, width), TEXTURE_DDX);
        signature_add(signature, "ddy", type_vector(SCALAR_F32, width), TEXTURE_DDY);
    }
    signature->last_is_optional = op != OP_TEXTURE_SAMPLE_BASE_CLAMP_TO_EDGE &&
                                  texture.dimension != DIMENSION_1D &&
                                  texture.dimension != DIMENSION_CUBE;
    if (signature->last_is_optional)
        signature_add(signature, "offset", type_vector(SCALAR_I32, width), TEXTURE_OFFSET);
}

static void signature_build(TextureSignature *signature, Op op, Type type, TextureInfo texture) {
    bool is_depth = texture.texture_class == TEXTURE_DEPTH;
    bool gathers = op == OP_TEXTURE_GATHER || op == OP_TEXTURE_GATHER_COMPARE;
    bool has_levels = signature_exists(OP_TEXTURE_NUM_LEVELS, texture);
    signature->count = 0;
    signature->last_is_optional = false;
    signature->result = type_vector(texture.texel, is_depth && !gathers ? 1 : 4);
    if (gathers && !is_depth)
        signature_add(signature, "component", TYPE_ABSTRACT_INT, TEXTURE_VALUE);
    signature_add(signature, "t", type, TEXTURE_IMAGE);
    switch (op) {
    case OP_TEXTURE_DIMENSIONS:
        signature->last_is_optional = has_levels;
        if (has_levels) signature_add(signature, "level", TYPE_ABSTRACT_INT, TEXTURE_LEVEL);
        signature->result = texture.dimension == DIMENSION_CUBE
                                ? TYPE_VEC2U
                                : type_vector(SCALAR_U32, texture_coordinate_count(texture));
        break;
    case OP_TEXTURE_NUM_LAYERS:
    case OP_TEXTURE_NUM_LEVELS:
    case OP_TEXTURE_NUM_SAMPLES: signature->result = TYPE_U32; break;
    case OP_TEXTURE_LOAD:
        signature_add_position(signature, texture, SCALAR_ABSTRACT_INT);
        if (has_levels || texture.multisampled)
            signature_add(signature, has_levels ? "level" : "sample_index", TYPE_ABSTRACT_INT,
                          TEXTURE_LEVEL);
        break;
    case OP_TEXTURE_STORE:
        signature_add_position(signature, texture, SCALAR_ABSTRACT_INT);
        signature_add(signature, "value", signature->result, TEXTURE_VALUE);
        signature->result = TYPE_VOID;
        break;
    default: signature_add_sampling(signature, op, texture); break;
    }
}

static _Noreturn void signature_fail(const Checker *checker, const WgslNode *node,
                                     const TextureSignature *signature, int operand) {
    checker_report_no_overload(checker, node, operand);
    Buffer text = {.context = checker->context};
    for (uint32_t i = 0; i < signature->count; i++) {
        const SignatureParameter *parameter = &signature->parameters[i];
        bool is_optional = signature->last_is_optional && i + 1 == signature->count;
        buffer_format(&text, "%s%s%s: ", is_optional ? "[" : "", i ? ", " : "", parameter->name);
        if (parameter->type == TYPE_ABSTRACT_INT)
            buffer_add_string(&text, "i32 or u32");
        else if (type_scalar(parameter->type) == SCALAR_ABSTRACT_INT)
            buffer_format(&text, "vec%u<i32 or u32>", type_width(parameter->type));
        else
            type_print(&text, checker->pool, parameter->type);
        if (is_optional) buffer_add_char(&text, ']');
    }
    context_report(checker->context, UMBER_NOTE, NO_SPAN, "candidate: %s(%s)%s%s",
                   op_wgsl_name(node->op), buffer_string(&text), signature->result ? " -> " : "",
                   signature->result ? checker_type_name(checker, signature->result) : "");
    context_stop(checker->context, UMBER_INVALID);
}

static void signature_check_range(const Checker *checker, const WgslNode *operand,
                                  const char *subject, int lowest, int highest) {
    checker_known_by(checker, operand, WGSL_CONST_TIME, subject);
    for (uint32_t i = 0; operand->constant && i < type_width(operand->type); i++) {
        uint64_t bits = constant_component_bits(checker->pool, operand->constant, i);
        int64_t number = scalar_to_integer(type_scalar(operand->type), bits);
        if (number < lowest || number > highest)
            context_fail(checker->context, operand->span, "%s must be from %d to %d, not %lld",
                         subject, lowest, highest, (long long)number);
    }
}

static bool signature_convert(Checker *checker, WgslNode *operand, Type type) {
    if (type_scalar(type) != SCALAR_ABSTRACT_INT)
        return checker_try_convert(checker, operand, type);
    return operand->type == type_with_scalar(type, SCALAR_U32) ||
           checker_try_convert(checker, operand, type_with_scalar(type, SCALAR_I32));
}

// The texture comes first, or for a gather after the component.
static Type signature_find_texture(const Checker *checker, const WgslNode *node) {
    const WgslNode *operand = node->b ? checker_operand(checker, node, 0) : node;
    if (node->op == OP_TEXTURE_GATHER && node->b > 1 && type_is_numeric(operand->type))
        operand = checker_operand(checker, node, 1);
    const TypeInfo *info = type_info(checker->pool, operand->type);
    if (info->kind == KIND_TEXTURE && signature_exists(node->op, info->texture))
        return operand->type;
    Text found =
        text_format(checker->context, ", not '%s'", checker_type_name(checker, operand->type));
    context_fail(checker->context, operand->span, "'%s' takes %s%s", op_wgsl_name(node->op),
                 signature_textures(node->op), node->b ? found.data : "");
}

void checker_texture_builtin(Checker *checker, WgslNode *node) {
    Type type = signature_find_texture(checker, node);
    TextureSignature signature;
    signature_build(&signature, node->op, type, type_info(checker->pool, type)->texture);
    if (node->b != signature.count && node->b != signature.count - signature.last_is_optional)
        signature_fail(checker, node, &signature, -1);

    for (uint32_t i = 0; i < node->b; i++) {
        WgslNode *operand = checker_operand(checker, node, i);
        TextureOperand slot = signature.parameters[i].slot;
        if (!signature_convert(checker, operand, signature.parameters[i].type))
            signature_fail(checker, node, &signature, (int)i);
        if (slot == TEXTURE_OFFSET)
            signature_check_range(checker, operand, "a texel offset", SIGNATURE_LOWEST_OFFSET,
                                  SIGNATURE_HIGHEST_OFFSET);
        if (slot == TEXTURE_VALUE && i == 0)
            signature_check_range(checker, operand, "the component to gather", 0, 3);
        node->texture_slots |= 1u << slot;
    }
    node->type = signature.result;
}
