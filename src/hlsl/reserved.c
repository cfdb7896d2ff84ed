// The names that FXC or DXC keep for themselves. Each list is in strcmp's order.
#include "hlsl/writer.h"

// clang-format off
// `select` may be a macro of ours.
static const char *const hlsl_keywords[] = {
    "AppendStructuredBuffer", "BlendState", "Buffer", "ByteAddressBuffer", "CompileShader",
    "ComputeShader", "ConstantBuffer", "ConsumeStructuredBuffer", "DepthStencilState",
    "DepthStencilView", "DomainShader", "FeedbackTexture2D", "FeedbackTexture2DArray",
    "GeometryShader", "HullShader", "Hullshader", "InputPatch", "LineStream", "NULL", "OutputPatch",
    "PixelShader", "PointStream", "RWBuffer", "RWByteAddressBuffer", "RWStructuredBuffer",
    "RWTexture1D", "RWTexture1DArray", "RWTexture2D", "RWTexture2DArray", "RWTexture2DMS",
    "RWTexture2DMSArray", "RWTexture3D", "RWTextureCube", "RWTextureCubeArray",
    "RasterizerOrderedBuffer", "RasterizerOrderedByteAddressBuffer",
    "RasterizerOrderedStructuredBuffer", "RasterizerOrderedTexture1D",
    "RasterizerOrderedTexture1DArray", "RasterizerOrderedTexture2D",
    "RasterizerOrderedTexture2DArray", "RasterizerOrderedTexture3D", "RasterizerState",
    "RenderTargetView", "SamplerComparisonState", "SamplerState", "StructuredBuffer",
    "Texture1DArray", "Texture2DArray", "Texture2DMS", "Texture2DMSArray", "TextureBuffer",
    "TextureCubeArray", "TriangleStream", "VertexShader", "_Alignas", "_Alignof", "_Atomic",
    "_Bool", "_Complex", "_Decimal128", "_Decimal32", "_Decimal64", "_Generic", "_Imaginary",
    "_Nonnull", "_Noreturn", "_Null_unspecified", "_Nullable", "_Pragma", "_Static_assert",
    "_Thread_local", "_asm", "_declspec", "alignas", "alignof", "asm_fragment", "auto", "break",
    "case", "catch", "cbuffer", "center", "centroid", "char", "char16_t", "char32_t", "class",
    "column_major", "compile", "compile_fragment", "const", "const_cast", "constexpr", "continue",
    "decltype", "default", "defined", "delete", "discard", "do", "dynamic_cast", "else", "enum",
    "explicit", "export", "extern", "false", "for", "friend", "fxgroup", "globallycoherent", "goto",
    "groupshared", "if", "in", "indices", "inline", "inout", "int8_t4_packed", "interface", "line",
    "lineadj", "linear", "long", "matrix", "mutable", "namespace", "new", "noexcept",
    "nointerpolation", "noperspective", "nullptr", "operator", "out", "packoffset", "payload",
    "pixelfragment", "point", "precise", "primitives", "private", "protected", "public", "register",
    "reinterpret_cast", "reordercoherent", "return", "row_major", "sample", "sampler", "sampler1D",
    "sampler2D", "sampler3D", "samplerCUBE", "sampler_state", "select", "shared", "short", "signed",
    "sizeof", "snorm", "stateblock", "stateblock_state", "static", "static_assert", "static_cast",
    "string", "struct", "switch", "tbuffer", "technique10", "technique11", "template", "this",
    "thread_local", "throw", "triangle", "triangleadj", "true", "try", "typedef", "typeid",
    "typename", "typeof", "uint8_t4_packed", "uniform", "union", "unorm", "unsigned", "using",
    "vector", "vertexfragment", "vertices", "virtual", "void", "volatile", "wchar_t", "while",
};

// Builtins, and the names that our helper functions use within.
static const char *const hlsl_predeclared[] = {
    "AcceptHitAndEndSearch", "AddUint64", "AllMemoryBarrier", "AllMemoryBarrierWithGroupSync",
    "AllocateRayQuery", "Barrier", "BuiltInTriangleIntersectionAttributes", "CallShader",
    "CheckAccessFullyMapped", "CreateResourceFromHeap", "D3DCOLORtoUBYTE4", "DeviceMemoryBarrier",
    "DeviceMemoryBarrierWithGroupSync", "DispatchMesh", "DispatchNodeInputRecord",
    "DispatchRaysDimensions", "DispatchRaysIndex", "EmptyNodeInput", "EmptyNodeOutput",
    "EmptyNodeOutputArray", "EvaluateAttributeAtSample", "EvaluateAttributeCentroid",
    "EvaluateAttributeSnapped", "GeometryIndex", "GetAttributeAtVertex",
    "GetRemainingRecursionLevels", "GetRenderTargetSampleCount", "GetRenderTargetSamplePosition",
    "GlobalRootSignature", "GroupMemoryBarrier", "GroupMemoryBarrierWithGroupSync",
    "GroupNodeInputRecords", "GroupNodeOutputRecords", "HitKind", "IgnoreHit", "InstanceID",
    "InstanceIndex", "IsHelperLane", "LocalRootSignature", "NodeOutput", "NodeOutputArray",
    "NonUniformResourceIndex", "ObjectRayDirection", "ObjectRayOrigin", "ObjectToWorld",
    "ObjectToWorld3x4", "ObjectToWorld4x3", "PrimitiveIndex", "ProceduralPrimitiveHitGroup",
    "QuadAll", "QuadAny", "QuadReadAcrossDiagonal", "QuadReadAcrossX", "QuadReadAcrossY",
    "QuadReadLaneAt", "RWDispatchNodeInputRecord", "RWGroupNodeInputRecords",
    "RWThreadNodeInputRecord", "RayDesc", "RayFlags", "RayQuery", "RayTCurrent", "RayTMin",
    "RaytracingAccelerationStructure", "RaytracingPipelineConfig", "RaytracingPipelineConfig1",
    "RaytracingShaderConfig", "ReportHit", "ResourceDescriptorHeap", "SamplerDescriptorHeap",
    "SetMeshOutputCounts", "StateObjectConfig", "SubobjectToExportsAssociation", "SubpassInput",
    "SubpassInputMS", "ThreadNodeInputRecord", "ThreadNodeOutputRecords", "TraceRay",
    "TriangleHitGroup", "WaveGetLaneCount", "WaveGetLaneIndex", "WaveIsFirstLane", "WaveMatch",
    "WaveReadLaneAt", "WaveReadLaneFirst", "WorldRayDirection", "WorldRayOrigin", "WorldToObject",
    "WorldToObject3x4", "WorldToObject4x3", "_bits", "_element", "_index", "_level", "_offset",
    "_result", "_texture", "_value", "abort", "abs", "acos", "all", "and", "any", "asdouble",
    "asfloat", "asfloat16", "asin", "asint", "asint16", "asuint", "asuint16", "atan", "atan2",
    "ceil", "clamp", "clip", "cos", "cosh", "countbits", "cross", "ddx", "ddx_coarse", "ddx_fine",
    "ddy", "ddy_coarse", "ddy_fine", "degrees", "determinant", "distance", "dot", "dot2add",
    "dot4add_i8packed", "dot4add_u8packed", "dst", "dx", "errorf", "exp", "exp2", "f16tof32",
    "f32tof16", "faceforward", "firstbithigh", "firstbitlow", "floor", "fma", "fmod", "frac",
    "frexp", "fwidth", "hlsl", "isfinite", "isinf", "isnan", "isnormal", "ldexp", "length", "lerp",
    "lit", "log", "log10", "log2", "mad", "max", "min", "modf", "msad4", "mul", "noise",
    "normalize", "or", "pack_clamp_s8", "pack_clamp_u8", "pack_s8", "pack_u8", "pow", "printf",
    "radians", "rcp", "reflect", "refract", "reversebits", "round", "rsqrt", "saturate", "sign",
    "sin", "sincos", "sinh", "smoothstep", "source_mark", "sqrt", "std", "step", "tan", "tanh",
    "tex1D", "tex1Dbias", "tex1Dgrad", "tex1Dlod", "tex1Dproj", "tex2D", "tex2Dbias", "tex2Dgrad",
    "tex2Dlod", "tex2Dproj", "tex3D", "tex3Dbias", "tex3Dgrad", "tex3Dlod", "tex3Dproj", "texCUBE",
    "texCUBEbias", "texCUBEgrad", "texCUBElod", "texCUBEproj", "transpose", "trunc", "unpack_s8s16",
    "unpack_s8s32", "unpack_u8u16", "unpack_u8u32", "vk",
};

// FXC reserves these in any case.
static const char *const hlsl_caseless_keywords[] = {
    "asm", "decl", "pass", "pixelshader", "technique", "texture", "texture1d", "texture2d",
    "texture3d", "texturecube", "vertexshader",
};

// Each may have a width, or two, after it.
static const char *const hlsl_scalar_types[] = {
    "bool", "double", "dword", "float", "float16_t", "float32_t", "float64_t", "half", "int",
    "int16_t", "int32_t", "int64_t", "min10float", "min12int", "min16float", "min16int",
    "min16uint", "uint", "uint16_t", "uint32_t", "uint64_t",
};

// Families of builtins and of DXC's constants.
static const char *const hlsl_predeclared_prefixes[] = {
    "ALL_MEMORY", "BARRIER_", "CANDIDATE_", "COMMITTED_", "DEVICE_SCOPE", "GROUP_SCOPE",
    "GROUP_SHARED_MEMORY", "GROUP_SYNC", "HIT_KIND_", "Interlocked", "MEMORY_TYPE_",
    "NODE_INPUT_MEMORY", "NODE_OUTPUT_MEMORY", "RAYQUERY_FLAG", "RAYTRACING_PIPELINE_FLAG",
    "RAY_FLAG", "REORDER_SCOPE", "SAMPLER_FEEDBACK_", "STATE_OBJECT_FLAGS", "UAV_MEMORY",
    "WaveActive", "WaveMulti", "WavePrefix",
};
// clang-format on

static bool hlsl_is_caseless_keyword(Text name) {
    char lower_case[sizeof "vertexshader"] = {0};
    if (name.length >= sizeof lower_case) return false;
    for (uint32_t i = 0; i < name.length; i++)
        lower_case[i] = (char)(name.data[i] | 0x20);
    return name_is_among((Text){lower_case, name.length}, hlsl_caseless_keywords,
                         COUNT_OF(hlsl_caseless_keywords));
}

static bool hlsl_ends_in_width(Text name) {
    return name.length > 1 && name.data[name.length - 1] >= '1' &&
           name.data[name.length - 1] <= '4';
}

static bool hlsl_is_numeric_type(Text name) {
    if (hlsl_ends_in_width(name)) {
        name.length--;
        Text before_x = {name.data, name.length - 1};
        if (name.data[name.length - 1] == 'x' && hlsl_ends_in_width(before_x)) name.length -= 2;
    }
    return name_is_among(name, hlsl_scalar_types, COUNT_OF(hlsl_scalar_types));
}

static bool hlsl_has_predeclared_prefix(Text name) {
    for (size_t i = 0; i < COUNT_OF(hlsl_predeclared_prefixes); i++) {
        const char *prefix = hlsl_predeclared_prefixes[i];
        if (prefix[0] == name.data[0] && strlen(prefix) <= name.length &&
            memcmp(prefix, name.data, strlen(prefix)) == 0)
            return true;
    }
    return false;
}

bool hlsl_name_is_reserved(Text name, bool is_member) {
    if (name_is_among(name, hlsl_keywords, COUNT_OF(hlsl_keywords)) ||
        hlsl_is_caseless_keyword(name) || hlsl_is_numeric_type(name))
        return true;
    return !is_member && (name_is_among(name, hlsl_predeclared, COUNT_OF(hlsl_predeclared)) ||
                          (name.data[0] <= 'Z' && hlsl_has_predeclared_prefix(name)));
}
