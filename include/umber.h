// Umber compiles WGSL and SPIR-V to signed DXIL, HLSL, SPIR-V, GLSL and WGSL.
//
//     UmberOutput *output;
//     if (umber_compile((UmberBytes){text, size}, NULL, NULL, &output) == UMBER_OK)
//         use(umber_output_code(output));
//     umber_output_free(output);
//
// As in WebGPU there are two steps, which umber_compile joins: umber_parse checks a source and
// gives a module; umber_emit turns one entry point of a module into code and reflection.
//
// Ownership  Arguments are borrowed for the call alone. What an accessor returns lives as long as
//            the module or output that it came from. Strings are UTF-8 and end in a NUL.
// Threads    There is no global state. Modules and outputs never change once made, so any number
//            of threads may use one at a time.
// Options    A zero field selects its default, and a NULL pointer to options selects all of them.
// Failure    The library never prints or exits. A call that fails still gives a module or an
//            output, which holds the messages, unless memory ran out before there was one. Then
//            it gives NULL, which every accessor and every umber_*_free accepts.
#ifndef UMBER_H
#define UMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define UMBER_VERSION "0.1.0"

// Define UMBER_BUILD_SHARED while building a shared library. Its users need define nothing.
#ifndef UMBER_API
#if defined(UMBER_BUILD_SHARED) && defined(_WIN32)
#define UMBER_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define UMBER_API __attribute__((visibility("default")))
#else
#define UMBER_API
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

// ---- Basics ------------------------------------------------------------------------------------

typedef struct UmberModule UmberModule;
typedef struct UmberOutput UmberOutput;

typedef struct {
    const void *data;
    size_t size;
} UmberBytes;

typedef enum {
    UMBER_OK,
    UMBER_INVALID,     // the shader is at fault, or does not fit the pipeline or the target
    UMBER_LIMIT,       // over one of UmberLimits, or over the budget
    UMBER_NO_MEMORY,   // the allocator returned NULL
    UMBER_BAD_OPTIONS, // the options are wrong in themselves, or misname the entry point
} UmberStatus;

typedef enum { UMBER_STAGE_NONE, UMBER_VERTEX, UMBER_FRAGMENT, UMBER_COMPUTE } UmberStage;
#define UMBER_STAGE_BIT(stage) (1u << ((stage)-1)) // the values of GPUShaderStage

typedef enum { UMBER_DXIL, UMBER_HLSL, UMBER_SPIRV, UMBER_GLSL, UMBER_WGSL } UmberTarget;

// Umber asks for a few large blocks, aligned as malloc aligns them. Default: malloc and free.
typedef struct {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory, size_t size);
    void *user;
} UmberAllocator;

// Bounds on what one call may consume. docs/limits.md gives the defaults.
typedef struct {
    size_t source_size;   // bytes of WGSL or SPIR-V
    size_t nesting;       // depth of statements, expressions and types
    size_t type_size;     // bytes in one type
    size_t constant_size; // scalars in one constant
    size_t instructions;  // instructions of IR, after inlining
    size_t output_size;   // bytes of code
    size_t memory;        // bytes held from the allocator
    size_t messages;      // messages kept
} UmberLimits;

UMBER_API UmberLimits umber_default_limits(void);

// A steady clock in nanoseconds. With one, a call records the time of each of its phases.
typedef uint64_t (*UmberClock)(void);

typedef struct {
    const char *name;
    uint64_t nanoseconds;
} UmberPhase;

typedef struct {
    const UmberPhase *items;
    size_t count;
} UmberPhases;

// The version of the library, which a shared library may have newer than UMBER_VERSION.
UMBER_API const char *umber_version(void);

// ---- Messages ----------------------------------------------------------------------------------

typedef enum { UMBER_ERROR, UMBER_WARNING, UMBER_INFO, UMBER_NOTE } UmberSeverity;

typedef struct {
    UmberSeverity severity; // a note explains the nearest message before it that is not a note
    const char *text;
    const char *file; // UmberParseOptions.file_name, or ""

    // The place in the source. Lines and columns count from 1, columns in code points. The line
    // is 0 where there is no place, and in SPIR-V, which has offsets alone.
    uint32_t offset, length; // in bytes
    uint32_t line, column;
    uint32_t utf16_offset, utf16_length, utf16_column; // as GPUCompilationMessage counts

    // The line, safe to print and cut short if long, and a row of carets to print under it.
    const char *source_line, *carets;
} UmberMessage;

typedef struct {
    const UmberMessage *items;
    size_t count;
} UmberMessages;

typedef enum { UMBER_PLAIN_TEXT, UMBER_COLOR_TEXT, UMBER_JSON } UmberMessageStyle;

// Writes messages for a person, for a terminal, or as a JSON array. Like snprintf, it returns the
// length of the whole text and stores as much as fits, with a NUL.
UMBER_API size_t umber_format_messages(UmberMessages messages, UmberMessageStyle style,
                                       char *buffer, size_t capacity);

// ---- Parsing -----------------------------------------------------------------------------------

// What a WGSL source may ask for with `enable` and `requires`.
typedef enum {
    UMBER_WGSL_F16 = 1 << 0,
    UMBER_WGSL_CLIP_DISTANCES = 1 << 1,
    UMBER_WGSL_DUAL_SOURCE_BLENDING = 1 << 2,
    UMBER_WGSL_SUBGROUPS = 1 << 3,
    UMBER_WGSL_PRIMITIVE_INDEX = 1 << 4,
    UMBER_WGSL_SUBGROUP_SIZE_CONTROL = 1 << 5,
    UMBER_WGSL_ATOMIC_VEC2U_MIN_MAX = 1 << 6,

    UMBER_WGSL_READONLY_AND_READWRITE_STORAGE_TEXTURES = 1 << 12,
    UMBER_WGSL_PACKED_4X8_INTEGER_DOT_PRODUCT = 1 << 13,
    UMBER_WGSL_UNRESTRICTED_POINTER_PARAMETERS = 1 << 14,
    UMBER_WGSL_POINTER_COMPOSITE_ACCESS = 1 << 15,
    UMBER_WGSL_UNIFORM_BUFFER_STANDARD_LAYOUT = 1 << 16,
    UMBER_WGSL_SUBGROUP_ID = 1 << 17,
    UMBER_WGSL_SUBGROUP_UNIFORMITY = 1 << 18,
    UMBER_WGSL_TEXTURE_AND_SAMPLER_LET = 1 << 19,
    UMBER_WGSL_TEXTURE_FORMATS_TIER1 = 1 << 20,
    UMBER_WGSL_LINEAR_INDEXING = 1 << 21,
    UMBER_WGSL_IMMEDIATE_ADDRESS_SPACE = 1 << 22,
    UMBER_WGSL_FRAGMENT_DEPTH = 1 << 23,
    UMBER_WGSL_BUFFER_VIEW = 1 << 24,
    UMBER_WGSL_SWIZZLE_ASSIGNMENT = 1 << 25,
} UmberWgslFeature;

typedef struct {
    size_t struct_size;       // sizeof this struct, for programs that load a newer shared library
    const char *file_name;    // a label for messages; never opened
    uint32_t denied_features; // UmberWgslFeature bits that the source may not use
    UmberLimits limits;
    UmberAllocator allocator;
    UmberClock clock;
} UmberParseOptions;

typedef struct {
    const char *name;
    UmberStage stage;
} UmberEntryPoint;

typedef struct {
    const UmberEntryPoint *items;
    size_t count;
} UmberEntryPoints;

// Reads and checks WGSL, or SPIR-V if the source starts with its magic number. Needs no NUL.
// SPIR-V's types depend on its overrides, so its functions are checked by umber_emit or
// umber_check.
UMBER_API UmberStatus umber_parse(UmberBytes source, const UmberParseOptions *options,
                                  UmberModule **module);
UMBER_API UmberMessages umber_module_messages(const UmberModule *module);
UMBER_API UmberEntryPoints umber_module_entry_points(const UmberModule *module);
UMBER_API UmberTarget umber_module_language(const UmberModule *module); // WGSL or SPIR-V
UMBER_API UmberPhases umber_module_phases(const UmberModule *module);
UMBER_API void umber_module_free(UmberModule *module);

// ---- Bindings ----------------------------------------------------------------------------------

// A place where the host binds something. In D3D, a register and its space: the letter follows
// from what is bound. In SPIR-V, a binding and its descriptor set. In GLSL, a binding alone.
typedef struct {
    uint32_t index, space;
} UmberRegister;

typedef struct {
    uint32_t group, binding;
} UmberBindingPoint;

typedef enum {
    UMBER_UNIFORM_BUFFER,
    UMBER_STORAGE_BUFFER,
    UMBER_READ_ONLY_STORAGE_BUFFER,
    UMBER_SAMPLER,
    UMBER_COMPARISON_SAMPLER,
    UMBER_TEXTURE,
    UMBER_STORAGE_TEXTURE, // written, or read and written
    UMBER_READ_ONLY_STORAGE_TEXTURE,
    UMBER_EXTERNAL_TEXTURE,
} UmberBindingKind;

// Some bindings take several registers, one for each part.
typedef enum {
    UMBER_PART_MAIN,
    UMBER_PART_PLANE_1,         // of an external texture, whose main part is plane 0
    UMBER_PART_PLANE_2,         // in wgpu's form only
    UMBER_PART_PARAMETERS,      // an external texture's uniform buffer
    UMBER_PART_SAMPLER,         // of a combined image sampler in SPIR-V input
    UMBER_PART_SAMPLER_INDICES, // with a sampler heap, a group's table; its binding is 0
} UmberBindingPart;

// One row of a map from bindings to registers. With a sampler heap, a sampler's `index` is its
// place in its group's table.
typedef struct {
    uint32_t group, binding;
    UmberBindingPart part;
    UmberRegister target;
} UmberBindingRegister;

// One entry of a bind group layout, whether or not the shader uses it.
typedef struct {
    uint32_t group, binding;
    UmberBindingKind kind;
    uint32_t visibility; // UMBER_STAGE_BITs; default: every stage
    uint32_t count;      // elements of a binding array; default: not an array
    bool dynamic_offset;
} UmberLayoutEntry;

// Values that D3D does not give a shader, so the host must. Each is one 32-bit word unless noted.
typedef enum {
    UMBER_IMMEDIATES,   // the shader's own var<immediate> or push constants, of any size
    UMBER_FIRST_VERTEX, // or the base vertex of an indexed draw
    UMBER_FIRST_INSTANCE,
    UMBER_WORKGROUP_COUNT, // three words
    UMBER_DYNAMIC_OFFSET,  // bytes to add to each address in a storage buffer
    UMBER_BUFFER_SIZE,     // bytes bound of a storage buffer, for arrayLength and bounds checks
    // For SPIR-V input, with the meanings that Mesa gives them:
    UMBER_FIRST_WORKGROUP, // three words
    UMBER_FLIP_MASK,       // bit n flips Y in viewport n; bit 16 + n flips Z
    UMBER_DRAW_INDEX,
    UMBER_VIEW_INDEX,
} UmberRootConstantKind;

typedef struct {
    UmberRootConstantKind kind;
    uint32_t group, binding; // the storage buffer of a dynamic offset or a buffer size
    UmberRegister buffer;    // the constant buffer that holds the value
    uint32_t offset;         // in bytes, a multiple of 4
    uint32_t size;           // in bytes; reflection sets it, and options need not
} UmberRootConstant;

// ---- Emitting ----------------------------------------------------------------------------------

// A preset fills in the options that a runtime fixes. docs/runtimes.md has the details.
typedef enum {
    UMBER_RUNTIME_PLAIN, // a group is a space and a binding is a register
    UMBER_RUNTIME_DAWN,
    UMBER_RUNTIME_WGPU,
    UMBER_RUNTIME_SDL,
    UMBER_RUNTIME_MESA, // as spirv_to_dxil
} UmberRuntime;

// D3D inlines every call. Sharing keeps one copy of a heavy function and reaches it by a loop.
typedef enum {
    UMBER_SHARE_DEFAULT, // auto for DXIL and HLSL, never for the other targets
    UMBER_SHARE_AUTO,    // where a cost model says that it pays
    UMBER_SHARE_NEVER,
    UMBER_SHARE_ALWAYS, // wherever it is legal
} UmberShareCalls;

// The value of an `override` or a specialisation constant.
typedef struct {
    const char *name; // or its id in decimal
    double value;
} UmberOverride;

// The device's limits, checked once overrides are known. Default: no limit but the target's own.
typedef struct {
    uint32_t workgroup_size_x, workgroup_size_y, workgroup_size_z;
    uint32_t workgroup_invocations;
    uint32_t workgroup_storage; // bytes, with each variable rounded up to 16
    uint32_t min_subgroup_size, max_subgroup_size;
    uint32_t immediate_size; // bytes
} UmberDeviceLimits;

// Other code for the same result, for drivers that get the plain form wrong.
typedef enum {
    UMBER_POLYFILL_REFLECT_VEC2_F32 = 1 << 0,
    UMBER_SCALARIZE_MAX_MIN_CLAMP = 1 << 1,
    UMBER_POLYFILL_SUBGROUP_BROADCAST_F16 = 1 << 2,
    UMBER_COLLAPSE_SUBGROUP_MIN_MAX = 1 << 3,
    UMBER_DECOMPOSE_WORKGROUP_ACCESS = 1 << 4,
    UMBER_POLYFILL_DOT_4X8_PACKED = 1 << 5,  // implied below shader model 6.4
    UMBER_POLYFILL_PACK_UNPACK_4X8 = 1 << 6, // implied below shader model 6.6
} UmberWorkaround;

typedef enum {
    UMBER_EXTERNAL_DEFAULT, // the runtime's form, or else Dawn's
    UMBER_EXTERNAL_DAWN,    // two planes and Dawn's parameters
    UMBER_EXTERNAL_WGPU,    // three planes and wgpu's parameters
} UmberExternalTextureForm;

// Where the first vertex and instance come from, which D3D leaves out of its indices.
typedef enum {
    UMBER_BASES_FROM_CONSTANTS,
    UMBER_BASES_ZERO,   // the host draws from 0
    UMBER_BASES_NATIVE, // from the device, in shader model 6.8
} UmberDrawBases;

typedef enum {
    UMBER_FLIP_NEVER,
    UMBER_FLIP_ALWAYS,
    UMBER_FLIP_BY_CONSTANT, // as UMBER_FLIP_MASK says at run time
} UmberFlip;

// The registers of storage textures that are only read.
typedef enum {
    UMBER_READ_ONLY_DEFAULT,  // as declared, but `u` for SPIR-V under plain and Mesa
    UMBER_READ_ONLY_AS_UAV,   // always `u`
    UMBER_READ_ONLY_DECLARED, // `t` where declared so
    UMBER_READ_ONLY_INFERRED, // `t` also where the entry point never writes them
} UmberReadOnlyImages;

typedef struct {
    size_t struct_size; // sizeof this struct, for programs that load a newer shared library

    // What to compile.
    const char *entry_point; // default: the only one. The WGSL target keeps them all
    UmberStage stage;        // picks among entry points of one name, or with no name given
    const UmberOverride *overrides;
    size_t override_count;
    bool assume_overrides; // one with no value and no default is 1, with a warning, for reflection

    // What to write. A version is 10 * major + minor, and by default the lowest that will do.
    UmberTarget target;
    uint32_t shader_model;  // 60 to 68, and for HLSL also 50 and 51; by default from 60
    uint32_t spirv_version; // 10 to 16
    uint32_t glsl_version;  // 300, 310 and 320, which are ES; 330, 400, 430 and 450 (the default)
    const char *rename_entry_point;
    bool strip_names; // leave the author's other names out of the code
    bool minify;      // WGSL without blanks and with short names

    // Optimisation.
    bool fast_math; // let the driver reassociate and contract floats
    bool no_unroll; // ask the driver to leave loops rolled
    UmberShareCalls share_calls;
    size_t budget; // fail with UMBER_LIMIT past this many bytes of code, and name the calls

    // WebGPU's guarantees. WGSL input has them all unless they are switched off here; SPIR-V input
    // has none unless `guard_spirv` is set.
    bool guard_spirv;
    bool no_bounds_checks;
    bool no_loop_bounds;
    bool no_workgroup_zeroing;
    bool no_division_guards;
    bool no_range_analysis;                      // keep even the guards that are provably needless
    const UmberBindingPoint *unchecked_bindings; // no bounds checks on these
    size_t unchecked_binding_count;

    // The device.
    UmberDeviceLimits device;
    uint32_t workarounds; // UmberWorkaround bits

    // The pipeline layout, from which the Dawn and wgpu presets derive registers. Default: the
    // automatic layout of this entry point and the linked one. With no link, those presets take the
    // module's one entry point of the other stage, if it has just one, unless `no_automatic_link`.
    UmberRuntime runtime;
    const UmberLayoutEntry *layout;
    size_t layout_count;
    uint32_t immediate_size; // bytes; default: what the shader declares

    // Registers, in place of the preset's. A map must cover every binding that the entry point
    // uses, unless `allow_unmapped` leaves the others to the preset.
    const UmberBindingRegister *registers;
    size_t register_count;
    bool allow_unmapped;
    bool sampler_heap;     // samplers come from two arrays of 2,048, by a table for each group
    bool combine_samplers; // SPIR-V: one binding for each texture and sampler pair, as in GLSL
    UmberExternalTextureForm external_textures;
    UmberReadOnlyImages read_only_images;

    // The places of root constants, in place of the preset's. Listing a dynamic offset or a buffer
    // size also asks for it. What is needed and has no place is appended to `constant_buffer`.
    const UmberRootConstant *root_constants;
    size_t root_constant_count;
    const UmberRegister *constant_buffer; // default: b0 in the first unused space from 8
    UmberDrawBases draw_bases;
    bool root_signature; // put one for this stage and the linked one in the DXIL container

    // The pipeline's other stage. The two are checked against each other, and the vertex stage
    // keeps only the outputs that the fragment stage declares.
    const char *linked_entry_point;   // default: none, or the only one that fits in `linked_module`
    const UmberModule *linked_module; // default: this module
    bool no_automatic_link;           // see `layout`
    bool trim_outputs;                // keep only the vertex outputs in `kept_locations`
    uint32_t kept_locations;          // bit n is @location(n)

    // Stage inputs and outputs.
    const char *semantic;               // location n is this name and n; default: the preset's
    uint32_t snorm10_10_10_2_locations; // vertex inputs that arrive as unorm10-10-10-2
    UmberFlip flip_y, flip_z;           // of the position: y becomes -y; z becomes w - z
    bool gl_depth_range;                // z becomes 2z - w, for clip space from -1 to 1
    bool force_sample_rate_shading;
    bool first_workgroup;          // add UMBER_FIRST_WORKGROUP to workgroup ids
    bool view_index_from_constant; // UMBER_VIEW_INDEX in place of view instancing
    bool view_index_to_layer;      // and write it as the render target's layer

    // The call itself.
    bool list_ir;             // keep a listing of the lowered IR, for umber_output_listing
    UmberLimits limits;       // default: the module's
    UmberAllocator allocator; // default: the module's
    UmberClock clock;         // default: the module's
} UmberEmitOptions;

// Compiles one entry point. The output may outlive the module.
UMBER_API UmberStatus umber_emit(const UmberModule *module, const UmberEmitOptions *options,
                                 UmberOutput **output);

// Parses and emits. The output holds the messages and phases of both steps.
UMBER_API UmberStatus umber_compile(UmberBytes source, const UmberParseOptions *parse_options,
                                    const UmberEmitOptions *emit_options, UmberOutput **output);

// Makes the checks of pipeline creation that hold for every target: overrides, what depends on
// them, the device's limits and the link. The output has messages alone.
UMBER_API UmberStatus umber_check(const UmberModule *module, const UmberEmitOptions *options,
                                  UmberOutput **output);

// The code, aligned for 32-bit words and followed by a NUL that `size` leaves out.
UMBER_API UmberBytes umber_output_code(const UmberOutput *output);
UMBER_API UmberMessages umber_output_messages(const UmberOutput *output);
UMBER_API UmberPhases umber_output_phases(const UmberOutput *output);
UMBER_API const char *umber_output_listing(const UmberOutput *output); // "" without `list_ir`
// With `root_signature`, that alone, for ID3D12Device::CreateRootSignature.
UMBER_API UmberBytes umber_output_root_signature(const UmberOutput *output);
UMBER_API void umber_output_free(UmberOutput *output);

// A key for the host's cache, over the source, the options that shape the output, the linked
// module and Umber's version. It is the same on every machine.
typedef struct {
    uint8_t bytes[32];
} UmberKey;

UMBER_API UmberKey umber_cache_key(UmberBytes source, const UmberParseOptions *parse_options,
                                   const UmberEmitOptions *emit_options);

// ---- Reflection --------------------------------------------------------------------------------

typedef struct UmberType UmberType;

typedef struct {
    const char *name;
    uint32_t offset;
    const UmberType *type;
} UmberMember;

struct UmberType {
    const char *name;         // as WGSL spells it: "vec3<f32>", "Light", "texture_2d<f32>"
    uint32_t size, alignment; // an array of run-time length counts as one element
    const UmberType *element; // of an array, or the column of a matrix; else NULL
    uint32_t count, stride;   // of those elements; the count is 0 for a run-time length
    const UmberMember *members;
    size_t member_count;
    size_t struct_index; // of a struct, its place in UmberReflection.structs
};

// One register that the host fills. A binding of several parts has a row for each.
typedef struct {
    const char *name;
    const char *name_in_code; // in GLSL, the uniform or block to look up; else NULL
    uint32_t group, binding;
    UmberBindingPart part;
    UmberBindingKind kind;
    const UmberType *type;
    uint32_t count;        // elements of a binding array, or 1; 0 if the array has no bound
    uint32_t minimum_size; // of a buffer, in bytes
    // Of a texture, as WebGPU's layouts spell them; NULL where they do not apply.
    const char *view_dimension, *sample_type, *format, *access;
    bool multisampled;
    char register_class; // 'b', 't', 'u' or 's'
    UmberRegister target;
    bool in_code; // false if it is statically used, as WebGPU's layouts count, but optimised away
} UmberBinding;

// A texture and a sampler that are used together.
typedef struct {
    const char *name; // where the target combines them, its name in the code; else NULL
    UmberBindingPoint texture, sampler;
    UmberBindingPart part; // of the texture
    bool has_sampler;      // false where the target combines them and the texture is only loaded
    UmberRegister target;  // where the target combines them, or SDL's slot
} UmberSamplerPair;

// A stage input or output, after trimming.
typedef struct {
    const char *name;
    const char *type;
    const char *builtin; // NULL for a location
    uint32_t location, blend_source;
    const char *interpolation; // "perspective", "linear" or "flat"
    const char *sampling;      // "center", "centroid", "sample", "first" or "either"
    const char *semantic;      // of a location in D3D, whose index is the location; else NULL
} UmberStageVariable;

typedef struct {
    const char *name;
    uint32_t id;
    const char *type;
    bool has_id, has_default;
} UmberOverrideInfo;

// What the code needs from the device, beyond its version.
typedef enum {
    UMBER_NEEDS_16_BIT_TYPES = 1 << 0,
    UMBER_NEEDS_64_BIT_INTEGERS = 1 << 1,
    UMBER_NEEDS_64_BIT_FLOATS = 1 << 2,
    UMBER_NEEDS_SUBGROUPS = 1 << 3,
    UMBER_NEEDS_CLIP_DISTANCES = 1 << 4,
    UMBER_NEEDS_DUAL_SOURCE_BLENDING = 1 << 5,
    UMBER_NEEDS_PRIMITIVE_INDEX = 1 << 6,
    UMBER_NEEDS_MULTIVIEW = 1 << 7,
} UmberNeed;

// The counts that SDL_GPUShaderCreateInfo and SDL_GPUComputePipelineCreateInfo ask for.
typedef struct {
    uint32_t samplers;
    uint32_t read_only_storage_textures, read_only_storage_buffers;
    uint32_t read_write_storage_textures, read_write_storage_buffers;
    uint32_t uniform_buffers;
} UmberSdlCounts;

typedef enum {
    UMBER_ROOT_CONSTANTS,      // SetGraphicsRoot32BitConstants
    UMBER_ROOT_RESOURCE_TABLE, // a table in the CBV, SRV and UAV heap
    UMBER_ROOT_SAMPLER_TABLE,  // a table in the sampler heap
} UmberRootParameterKind;

// Consecutive registers, which take consecutive descriptors of a table.
typedef struct {
    char register_class;
    UmberRegister first;
    uint32_t count; // 0 if it has no bound
    uint32_t table_offset;
} UmberDescriptorRange;

// One parameter of a root signature.
typedef struct {
    UmberRootParameterKind kind;
    UmberRegister buffer; // of constants
    uint32_t word_count;
    const UmberDescriptorRange *ranges; // of a table
    size_t range_count;
} UmberRootParameter;

typedef struct {
    const char *entry_point; // in the source
    const char *name;        // in the code
    UmberStage stage;
    UmberTarget target;
    uint32_t version; // the shader model, SPIR-V version or GLSL version that was written
    uint32_t needs;   // UmberNeed bits

    uint32_t workgroup_size[3];
    uint32_t workgroup_storage; // bytes, with each variable rounded up to 16
    uint32_t subgroup_size;     // 0 unless the shader asks for one
    bool uses_vertex_index, uses_instance_index, uses_num_workgroups;

    bool sampler_heap; // each sampler's `target.index` is its place in its group's table

    const UmberBinding *bindings; // by group, binding and part
    size_t binding_count;
    const UmberSamplerPair *sampler_pairs;
    size_t sampler_pair_count;
    const UmberRootConstant *root_constants; // those that the host must supply
    size_t root_constant_count;
    const char *root_constants_name; // in GLSL, the array of uint that holds them; else NULL
    const UmberType *immediates;     // or NULL
    const UmberType *const *structs; // those in bindings and immediates, each after its members'
    size_t struct_count;
    const UmberStageVariable *inputs, *outputs;
    size_t input_count, output_count;
    const UmberOverrideInfo *overrides; // those that the entry point uses
    size_t override_count;
    const UmberSdlCounts *sdl;                 // with the SDL preset; else NULL
    const UmberRootParameter *root_parameters; // with `root_signature`
    size_t root_parameter_count;
} UmberReflection;

// NULL after a failure, and for the WGSL target, which leaves the interface as it is.
UMBER_API const UmberReflection *umber_output_reflection(const UmberOutput *output);

// Writes a JSON object, in the manner of umber_format_messages.
UMBER_API size_t umber_format_reflection(const UmberReflection *reflection, char *buffer,
                                         size_t capacity);

// ---- Cost --------------------------------------------------------------------------------------

// Sizes are estimates in bytes of DXIL, and docs/call-sharing.md gives their error. They are
// doubles because inlining is exponential.
typedef struct {
    const char *name; // safe to print
    uint32_t line;
    double copies;        // with every call inlined
    double own_bytes;     // of one copy, without what it calls
    double inlined_bytes; // and with it
    bool shared;          // call sharing would reach it through a loop
} UmberFunctionCost;

// A path through the call graph. Calls of one function from one caller count as one path.
typedef struct {
    const UmberFunctionCost *function; // at its end
    uint32_t depth;                    // 0 for the entry point
    uint32_t calls, line;              // from the function before, and the line of the first
    double copies, bytes;              // that the path accounts for, with every call inlined
} UmberPathCost;

typedef struct {
    double inlined_bytes; // the container, with every call inlined
    double shared_bytes;  // and with calls shared as the options say, or else by `auto`
    const UmberFunctionCost *functions; // each before those that it calls
    size_t function_count;
    // Each path is followed by those that extend it, the costliest first. Small ones are left out.
    const UmberPathCost *paths;
    size_t path_count;
} UmberCost;

// Estimates an entry point's size from its call graph, in a time that does not depend on the
// answer. The output has the cost and messages alone.
UMBER_API UmberStatus umber_cost(const UmberModule *module, const UmberEmitOptions *options,
                                 UmberOutput **output);
UMBER_API const UmberCost *umber_output_cost(const UmberOutput *output); // or NULL

// Writes a JSON object, in the manner of umber_format_messages.
UMBER_API size_t umber_format_cost(const UmberCost *cost, char *buffer, size_t capacity);

// ---- Options as text ---------------------------------------------------------------------------

// Options set by name, as the command's flags and options files set them (docs/options.md). One
// thread may change them at a time.
typedef struct UmberOptions UmberOptions;

// NULL if memory ran out. The allocator may be NULL; it also becomes that of the parse options.
UMBER_API UmberOptions *umber_options_new(const UmberAllocator *allocator);

// Sets one option, such as "shader-model" to "6.2", or adds to one that is a list. A switch takes
// "true", "false", or NULL for true.
UMBER_API UmberStatus umber_options_set(UmberOptions *options, const char *name, const char *value);

// Sets the options in a file of `name = value` lines. A `#` starts a comment.
UMBER_API UmberStatus umber_options_read(UmberOptions *options, UmberBytes text);

// Why the last of those two calls failed, or "".
UMBER_API const char *umber_options_error(const UmberOptions *options);

// Sets `linked_module`, which has no form as text. The module must outlive its use here.
UMBER_API void umber_options_link(UmberOptions *options, const UmberModule *module);

// The options so far, to pass on or to change. They live as long as `options`.
UMBER_API UmberParseOptions *umber_options_for_parse(UmberOptions *options);
UMBER_API UmberEmitOptions *umber_options_for_emit(UmberOptions *options);
UMBER_API void umber_options_free(UmberOptions *options);

typedef struct {
    const char *name;
    const char *value; // the form of its value, or NULL for a switch
    const char *help;
    const char *topic;
} UmberOptionInfo;

// Describes the option at an index from 0. Past the last one, the name is NULL.
UMBER_API UmberOptionInfo umber_option_info(size_t index);

// The one of `names` that `mistyped` most likely stands for, or NULL if none is near.
UMBER_API const char *umber_nearest_name(const char *mistyped, const char *const *names,
                                         size_t count);

#ifdef __cplusplus
}
#endif
#endif
