// What each version of GLSL has, and the preamble that asks for it.
#include "glsl/write.h"
#include "glsl/writer.h"

typedef struct {
    uint16_t core, extended; // versions, or 0
    const char *extension;
} GlslSupport;

static const struct {
    const char *name;
    GlslSupport es, desktop;
} glsl_features[GLSL_FEATURE_COUNT] = {
    [GLSL_ALWAYS] = {"", {300, 0, NULL}, {330, 0, NULL}},
#define X(id, name, es, es_extended, es_extension, desktop, desktop_extended, desktop_extension)   \
    [GLSL_##id] = {                                                                                \
        name, {es, es_extended, es_extension}, {desktop, desktop_extended, desktop_extension}},
#include "glsl/features.def"
#undef X
};

static const GlslSupport *glsl_support(uint32_t version, GlslFeature feature) {
    return glsl_version_is_es(version) ? &glsl_features[feature].es
                                       : &glsl_features[feature].desktop;
}

bool glsl_version_has(uint32_t version, GlslFeature feature) {
    uint32_t core = glsl_support(version, feature)->core;
    return core && version >= core;
}

static uint32_t glsl_first_version(const GlslSupport *support) {
    return support->extended ? support->extended : support->core;
}

static _Noreturn void glsl_refuse(Printer *printer, GlslFeature feature, Span span) {
    Context *context = printer->shader->context;
    const GlslWriter *writer = glsl_writer(printer);
    const char *name = glsl_features[feature].name;
    uint32_t es = glsl_first_version(&glsl_features[feature].es);
    uint32_t desktop = glsl_first_version(&glsl_features[feature].desktop);
    if (!desktop) context_fail(context, span, "GLSL cannot express %s", name);
    const char *in_es = es ? text_format(context, "%u es or ", es).data : "";
    context_fail(context, span, "%s needs GLSL %s%u, but %u%s was asked for", name, in_es, desktop,
                 writer->version, writer->is_es ? " es" : "");
}

static uint32_t glsl_need_of(GlslFeature feature) {
    switch (feature) {
    case GLSL_F16:
    case GLSL_I16: return UMBER_NEEDS_16_BIT_TYPES;
    case GLSL_I64: return UMBER_NEEDS_64_BIT_INTEGERS;
    case GLSL_F64: return UMBER_NEEDS_64_BIT_FLOATS;
    case GLSL_SUBGROUP_BASIC: return UMBER_NEEDS_SUBGROUPS;
    case GLSL_CLIP_DISTANCES: return UMBER_NEEDS_CLIP_DISTANCES;
    case GLSL_DUAL_SOURCE: return UMBER_NEEDS_DUAL_SOURCE_BLENDING;
    case GLSL_PRIMITIVE_INDEX: return UMBER_NEEDS_PRIMITIVE_INDEX;
    default: return 0;
    }
}

void glsl_require(Printer *printer, GlslFeature feature, Span span) {
    GlslWriter *writer = glsl_writer(printer);
    if (writer->uses[feature]) return;
    uint32_t first = glsl_first_version(glsl_support(writer->version, feature));
    if (!first || writer->version < first) glsl_refuse(printer, feature, span);
    writer->uses[feature] = true;
    printer->shader->needs |= glsl_need_of(feature);
}

// Whether 310 es has `fma` is up to the device, so only the preprocessor can tell.
static const char glsl_optional_fma[] = "#ifdef GL_EXT_gpu_shader5\n"
                                        "#extension GL_EXT_gpu_shader5 : enable\n"
                                        "#elif defined(GL_OES_gpu_shader5)\n"
                                        "#extension GL_OES_gpu_shader5 : enable\n"
                                        "#else\n"
                                        "#define fma(a, b, c) ((a) * (b) + (c))\n"
                                        "#endif\n";

void glsl_put_preamble(Printer *printer) {
    const GlslWriter *writer = glsl_writer(printer);
    put_format(printer, "#version %u %s\n", writer->version, writer->is_es ? "es" : "core");
    for (uint32_t feature = 0; feature < GLSL_FEATURE_COUNT; feature++) {
        if (writer->uses[feature] && !glsl_has(printer, feature))
            put_format(printer, "#extension %s : require\n",
                       glsl_support(writer->version, feature)->extension);
    }
    if (writer->calls_fma && !glsl_has(printer, GLSL_FMA)) put(printer, glsl_optional_fma);
    if (writer->is_es) put(printer, "precision highp float;\nprecision highp int;\n");
    put_char(printer, '\n');
}

// ---- Operations --------------------------------------------------------------------------------

const char *const glsl_spellings[OP_COUNT] = {
#define OWN ""
#define X(id, wgsl, operands, traits, hlsl, glsl, ...) [OP_##id] = glsl,
#include "ir/ops.def"
#undef X
#undef OWN
};

static bool glsl_has_operation(const void *argument, Op op, Type operand) {
    uint32_t version = ((const Shader *)argument)->options->glsl_version;
    Scalar scalar = type_scalar(operand);
    switch (op) {
    case OP_REMAINDER: return scalar_is_integer(scalar);
    case OP_ABS:
    case OP_SIGN: return !scalar_is_unsigned(scalar);
    case OP_CLAMP:
    case OP_DOT: return scalar_is_float(scalar);
    case OP_ALL:
    case OP_ANY: return type_is_vector(operand);
    case OP_FMA: return version == 310 || glsl_version_has(version, GLSL_FMA);
    case OP_FREXP:
    case OP_LDEXP: return glsl_version_has(version, GLSL_EXPONENT_FUNCTIONS);
    case OP_PACK_4X8_SNORM:
    case OP_PACK_4X8_UNORM:
    case OP_UNPACK_4X8_SNORM:
    case OP_UNPACK_4X8_UNORM: return glsl_version_has(version, GLSL_PACK_4X8);
    case OP_PACK_2X16_SNORM:
    case OP_PACK_2X16_UNORM:
    case OP_UNPACK_2X16_SNORM:
    case OP_UNPACK_2X16_UNORM: return glsl_version_has(version, GLSL_PACK_2X16);
    case OP_TEXTURE_NUM_LEVELS: return glsl_version_has(version, GLSL_LEVEL_COUNT);
    case OP_TEXTURE_NUM_SAMPLES: return glsl_version_has(version, GLSL_SAMPLE_COUNT);
    default: return glsl_spellings[op] != NULL;
    }
}

const LowerTarget glsl_target = {.has = glsl_has_operation};
