// The names that some version of GLSL, or an extension that Umber uses, keeps for itself.
#include "glsl/writer.h"

// clang-format off
static const char *const glsl_keywords[] = {
    "active", "asm", "atomic_uint", "attribute", "bool", "break", "buffer", "case", "cast",
    "centroid", "class", "coherent", "common", "const", "continue", "default", "defined", "demote",
    "devicecoherent", "discard", "do", "double", "else", "enum", "extern", "external", "false",
    "filter", "fixed", "flat", "float", "float16_t", "float32_t", "float64_t", "for", "goto",
    "half", "highp", "if", "in", "inline", "inout", "input", "int", "int16_t", "int32_t", "int64_t",
    "int8_t", "interface", "invariant", "layout", "long", "lowp", "mediump", "namespace",
    "noinline", "nonprivate", "nonuniformEXT", "noperspective", "out", "output", "packed",
    "partition", "patch", "perprimitiveEXT", "perprimitiveNV", "pervertexEXT", "pervertexNV",
    "precise", "precision", "public", "queuefamilycoherent", "readonly", "resource", "restrict",
    "return", "row_major", "sample", "shadercallcoherent", "shared", "short", "sizeof", "smooth",
    "static", "struct", "subgroupcoherent", "subroutine", "superp", "switch", "template",
    "terminateInvocation", "this", "true", "typedef", "uint", "uint16_t", "uint32_t", "uint64_t",
    "uint8_t", "uniform", "union", "unsigned", "using", "varying", "void", "volatile", "while",
    "workgroupcoherent", "writeonly",
};

// GLSL ES forbids a second function of one of these names.
static const char *const glsl_functions[] = {
    "EmitStreamVertex", "EmitVertex", "EndPrimitive", "EndStreamPrimitive", "abs", "acos", "acosh",
    "all", "allInvocations", "allInvocationsEqual", "any", "anyInvocation", "asin", "asinh", "atan",
    "atanh", "barrier", "bitCount", "ceil", "clamp", "controlBarrier", "cos", "cosh", "cross",
    "degrees", "determinant", "distance", "dot", "doubleBitsToInt64", "doubleBitsToUint64", "equal",
    "exp", "exp2", "faceforward", "findLSB", "findMSB", "float16BitsToInt16", "float16BitsToUint16",
    "floatBitsToInt", "floatBitsToUint", "floor", "fma", "fract", "frexp", "ftransform", "fwidth",
    "fwidthCoarse", "fwidthFine", "greaterThan", "greaterThanEqual", "groupMemoryBarrier",
    "imulExtended", "int16BitsToFloat16", "int64BitsToDouble", "intBitsToFloat", "inverse",
    "inversesqrt", "isinf", "isnan", "ldexp", "length", "lessThan", "lessThanEqual", "log", "log2",
    "main", "matrixCompMult", "max", "max3", "mid3", "min", "min3", "mix", "mod", "modf", "noise1",
    "noise2", "noise3", "noise4", "normalize", "not", "notEqual", "outerProduct", "pow", "radians",
    "reflect", "refract", "round", "roundEven", "sign", "sin", "sinh", "smoothstep", "sqrt", "step",
    "tan", "tanh", "transpose", "trunc", "uaddCarry", "uint16BitsToFloat16", "uint64BitsToDouble",
    "uintBitsToFloat", "umulExtended", "usubBorrow",
};
// clang-format on

// Whether the name starts with one of `prefixes`, which are sorted. If so, gives what follows.
static bool glsl_starts_with_any(Text name, const char *const *prefixes, size_t count, Text *rest) {
    for (size_t i = 0; i < count && prefixes[i][0] <= name.data[0]; i++) {
        uint32_t same = 0;
        while (same < name.length && name.data[same] == prefixes[i][same])
            same++;
        if (prefixes[i][same]) continue;
        *rest = (Text){name.data + same, name.length - same};
        return true;
    }
    return false;
}

static bool glsl_starts_with_digit(Text name) {
    return name.length && name.data[0] >= '0' && name.data[0] <= '9';
}

static bool glsl_is_plain_type_name(Text name) {
    static const char *const shapes[] = {"mat", "vec"};
    static const char *const handles[] = {"image", "sampler", "subpassInput", "texture"};
    static const char *const handle_kinds[] = {"Buffer", "Cube", "External", "MS", "Shadow"};
    Text rest, kind;
    if (glsl_starts_with_any(name, shapes, COUNT_OF(shapes), &rest))
        return glsl_starts_with_digit(rest) && (rest.length == 1 || rest.data[1] == 'x');
    if (!glsl_starts_with_any(name, handles, COUNT_OF(handles), &rest)) return false;
    return rest.length == 0 || glsl_starts_with_digit(rest) ||
           glsl_starts_with_any(rest, handle_kinds, COUNT_OF(handle_kinds), &kind);
}

// vec2, dmat3x4, f16vec3, usampler2DArray and so on.
static bool glsl_is_type_name(Text name) {
    if (glsl_is_plain_type_name(name)) return true;
    if (name.length < 2 || !strchr("bdfhiu", name.data[0])) return false;
    do
        name = (Text){name.data + 1, name.length - 1};
    while (name.length > 1 && glsl_starts_with_digit(name));
    return glsl_is_plain_type_name(name);
}

// The large families of functions, by how their names start.
static bool glsl_is_in_family(Text name) {
    // clang-format off
    static const char *const families[] = {
        "atomicA", "atomicCo", "atomicExchange", "atomicLoad", "atomicM", "atomicOr", "atomicStore",
        "atomicXor", "bitfield", "dFd", "imageAtomic", "imageLoad", "imageSamples", "imageSize",
        "imageStore", "interpolateAt", "memoryBarrier", "packDouble", "packFloat", "packHalf",
        "packInt", "packSnorm", "packUint", "packUnorm", "shadow1D", "shadow2D", "subgroup",
        "texelFetch", "textureGather", "textureGrad", "textureLod", "textureOffset", "textureProj",
        "textureQuery", "textureSamples", "textureSize", "unpackDouble", "unpackFloat",
        "unpackHalf", "unpackInt", "unpackSnorm", "unpackUint", "unpackUnorm",
    };
    // clang-format on
    Text rest;
    return glsl_starts_with_any(name, families, COUNT_OF(families), &rest);
}

bool glsl_is_reserved(Text name, bool is_member) {
    static const char *const prefixes[] = {"GL_", "_webgl_", "gl_", "webgl_"};
    bool has_capital = false, has_underscore = false;
    for (uint32_t i = 0; i < name.length; i++) {
        has_capital |= name.data[i] >= 'A' && name.data[i] <= 'Z';
        has_underscore |= name.data[i] == '_';
    }
    Text rest;
    if (name_is_among(name, glsl_keywords, COUNT_OF(glsl_keywords))) return true;
    if (has_underscore) return glsl_starts_with_any(name, prefixes, COUNT_OF(prefixes), &rest);
    if (glsl_is_type_name(name)) return true;
    // Mesa takes every `.length` for the method.
    if (is_member) return text_equal(name, TEXT_LITERAL("length"));
    return name_is_among(name, glsl_functions, COUNT_OF(glsl_functions)) ||
           (has_capital && glsl_is_in_family(name));
}
