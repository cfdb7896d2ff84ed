// An entry point's interface with its pipeline: stage inputs and outputs, resources and their
// registers, and root constants. It is the same work for every target but WGSL.
//
// interface_check gathers the interface and checks it. interface_bind then gives everything a
// place, editing the shader in place, and the hooks emit the rest during lower_shader's one walk.
#ifndef UMBER_INTERFACE_INTERFACE_H
#define UMBER_INTERFACE_INTERFACE_H

#include "lower/lower.h"

// One register of the pipeline: a binding, or one part of a binding that has several.
typedef struct {
    uint32_t group, binding;
    UmberBindingPart part;
    UmberBindingKind kind; // of this part
    bool is_external;      // a part of an external texture
    bool in_layout, has_dynamic_offset;
    uint32_t visibility; // in the layout
    uint32_t count;      // of descriptors; 0 if it has no bound
    uint32_t stages;     // the UMBER_STAGE_BITs of its users; 0 if it is only in the layout
    uint32_t order;      // among resources with one binding, which SPIR-V allows
    // If this stage uses it. `type` is one descriptor's: a handle, or what a buffer holds.
    Value global;
    Type type;
    Text name;
    Span span;

    char register_class;
    UmberRegister target;
    bool is_mapped;                          // the caller chose `target`
    bool in_code;                            // the code uses it, though not by way of `global`
    uint32_t offset_constant, size_constant; // numbers of root constants, from 1, or 0
    uint32_t first_pair;                     // the number of a pair that it is in, from 1, or 0
} Resource;

typedef struct {
    Resource *texture, *sampler;      // `sampler` may be NULL where pairs are combined
    Value texture_copy, sampler_copy; // its own globals, where pairs are combined
    UmberRegister target;
    uint32_t next_of_texture; // the number of the texture's next pair, or 0
} SamplerPair;

typedef struct {
    UmberRootConstant place;
    uint32_t stages; // of its users
    bool is_placed;
    Value buffer;    // the global that holds it, if this stage uses it
    uint32_t member; // the first of its words there
} RootConstant;

// A constant buffer that holds root constants of either stage.
typedef struct {
    UmberRegister target;
    uint32_t size;
} ConstantBuffer;

enum { ROOT_CONSTANT_KIND_COUNT = UMBER_VIEW_INDEX + 1, SAMPLER_HEAP_SIZE = 2048 };

// What an entry point declares.
typedef struct {
    const Shader *shader;     // NULL if there is no such stage
    Varyings inputs, outputs; // locations in rising order, and then builtins
    uint64_t builtin_inputs;  // a bit for each BuiltinValue
    Value immediates;         // a global, or 0
    uint32_t immediate_size;
} StageInterface;

typedef struct {
    Shader *shader;
    Context *context;
    const UmberEmitOptions *options;
    bool is_d3d;
    Text source_name; // the entry point's
    StageInterface own, linked;
    uint32_t workgroup_size[3], workgroup_storage, subgroup_size;

    ARRAY(Resource) resources;     // by group, binding and part
    Resource **resource_of_global; // for the first `mapped_global_count` globals; else NULL
    uint32_t mapped_global_count;
    ARRAY(SamplerPair) pairs;
    Table pair_numbers;
    Value sampler_heaps[2];   // plain and comparison
    Type external_parameters; // once there is an external texture
    UmberSdlCounts sdl;

    ARRAY(RootConstant) constants;
    uint32_t constant_of_kind[ROOT_CONSTANT_KIND_COUNT]; // numbers from 1, or 0; not of buffers
    ARRAY(ConstantBuffer) constant_buffers;
    UmberRegister constant_buffer; // for those that have no other place
    Type immediates_type;          // as declared

    // While the walk runs.
    const Function *signature; // the entry point before lowering
    Value subgroup_counter;    // a workgroup global, or 0
} Interface;

// How the other stage of a pipeline counts.
typedef enum {
    LINK_WGSL,        // the stages must match, by WebGPU's rules
    LINK_SPIRV,       // by Vulkan's, where the fragment stage alone decides interpolation
    LINK_LAYOUT_ONLY, // it adds to the automatic layout, if the two could be one pipeline
} LinkKind;

// Checks the device's limits, the link and the layout. `linked` may be NULL.
Interface *interface_check(Shader *shader, const Shader *linked, LinkKind link);
// Gives the hooks for lower_shader.
LowerHooks interface_bind(Interface *interface);

// In place of interface_bind, for WGSL from SPIR-V: the sampler of a combined image gets a
// binding of its own, after the last one of its group.
void interface_separate_samplers(Interface *interface);

typedef ARRAY(UmberRootParameter) RootParameters;
// After interface_bind: a root signature that serves both stages. The ranges are in `context`.
RootParameters interface_root_parameters(Interface *interface, Context *context);

// ---- Between the files of the interface --------------------------------------------------------

static inline uint32_t interface_stage_bit(const Shader *shader) {
    return UMBER_STAGE_BIT(shader->entry->stage);
}
static inline bool stage_reads(const StageInterface *stage, BuiltinValue builtin) {
    return stage->builtin_inputs >> builtin & 1;
}
static inline bool stage_reads_linear_index(const StageInterface *stage) {
    return stage_reads(stage, BUILTIN_GLOBAL_INVOCATION_INDEX) ||
           stage_reads(stage, BUILTIN_WORKGROUP_INDEX);
}
static inline bool stage_needs_workgroup_count(const StageInterface *stage) {
    return stage_reads_linear_index(stage) || stage_reads(stage, BUILTIN_NUM_WORKGROUPS);
}
static inline bool resource_is_sampler(const Resource *resource) {
    return resource->kind == UMBER_SAMPLER || resource->kind == UMBER_COMPARISON_SAMPLER;
}
static inline bool resource_is_storage_buffer(const Resource *resource) {
    return resource->kind == UMBER_STORAGE_BUFFER ||
           resource->kind == UMBER_READ_ONLY_STORAGE_BUFFER;
}
static inline bool resource_is_dynamic_storage(const Resource *resource) {
    return resource->has_dynamic_offset && resource_is_storage_buffer(resource);
}
// Whether root constants say which part of a storage buffer's descriptor is bound.
static inline bool resource_is_open_ended(const Resource *resource) {
    return resource->offset_constant || resource->size_constant;
}
// D3D's classes of register, by their letters.
enum { CLASS_B, CLASS_T, CLASS_U, CLASS_S, CLASS_COUNT };
static inline uint32_t resource_class_index(const Resource *resource) {
    switch (resource->register_class) {
    case 'b': return CLASS_B;
    case 't': return CLASS_T;
    case 'u': return CLASS_U;
    default: return CLASS_S;
    }
}
static inline Resource *interface_resource(const Interface *interface, Value global) {
    uint32_t index = value_index(global);
    return index < interface->mapped_global_count ? interface->resource_of_global[index] : NULL;
}
#define FOR_EACH_RESOURCE(resource, interface)                                                     \
    for (Resource *resource = (interface)->resources.items;                                        \
         resource != (interface)->resources.items + (interface)->resources.count; resource++)

// The end of the run of resources that have the group of `first`, or NULL past the last.
Resource *resources_end_of_group(const Interface *interface, Resource *first);
#define FOR_EACH_GROUP(first, end, interface)                                                      \
    for (Resource *first = (interface)->resources.items, *end;                                     \
         (end = resources_end_of_group(interface, first)) != NULL; first = end)

// -1, 0 or 1, for the comparisons of qsort.
static inline int compare_u32(uint32_t a, uint32_t b) {
    return (a > b) - (a < b);
}
static inline int compare_registers(UmberRegister a, UmberRegister b) {
    return a.space != b.space ? compare_u32(a.space, b.space) : compare_u32(a.index, b.index);
}

// stage_link.c
StageInterface stage_declared(Context *context, const Shader *shader);
// Whether the stages match. If not, and unless the link is for the layout only, it fails.
bool stage_link(Interface *interface, LinkKind link);
void stage_trim_outputs(Interface *interface, LinkKind link);
Interpolation stage_interpolation(const Varying *varying); // never the default
Sampling stage_sampling(const Varying *varying);           // likewise
void stage_sort(Varyings *list);
const Varying *stage_find(const Varyings *sorted, Io io); // or NULL
const char *stage_interpolation_name(const Varying *varying);
const char *stage_sampling_name(const Varying *varying);

// stage_io.c
// A bit for each kind of root constant that a stage needs.
uint32_t stage_root_constants(const Interface *interface, const StageInterface *stage);
void stage_prepare(Interface *interface);
void stage_enter(void *user, Builder *ir, Value *arguments);
void stage_leave(void *user, Builder *ir, Value result);

// resources.c
// Whether the two stages agree on each binding. If not, and if `must_agree`, it fails.
bool resources_gather(Interface *interface, bool must_agree);
// The first with this binding and part, or NULL.
Resource *resources_find(const Interface *interface, uint32_t group, uint32_t binding,
                         UmberBindingPart part);
void resources_add_globals(Interface *interface); // for the parts that the source does not declare
const char *resource_describe(Context *context, const Resource *resource);

// registers.c
// Whether a stage is laid out with no regard to the other.
bool registers_are_per_stage(const UmberEmitOptions *options);
void registers_assign(Interface *interface); // of root constants too
// Gives a resource the registers from `*next` on, unless it is mapped, and moves `*next` past them.
void registers_take(Resource *resource, UmberRegister *next);
void registers_take_for_pairs(Interface *interface, UmberRegister *next);

// runtimes.c: each gives a register to every resource, and places to root constants.
void runtime_lay_out_dawn(Interface *interface);
void runtime_lay_out_wgpu(Interface *interface);
void runtime_lay_out_sdl(Interface *interface);
void runtime_place_mesa_constants(Interface *interface);

// root_constants.c
void root_constants_gather(Interface *interface);
// Gives a place to the constant with this number, unless the number is 0 or it has a place.
void root_constant_place(Interface *interface, uint32_t number, UmberRegister buffer,
                         uint32_t offset);
// Sets and gives the buffer for those with no other place: the caller's choice, or else `usual`.
UmberRegister root_constants_choose_buffer(Interface *interface, UmberRegister usual);
uint32_t root_constants_immediate_size(const Interface *interface);
// Whether this stage uses it.
bool root_constant_is_used(const Interface *interface, const RootConstant *constant);
void root_constants_declare(Interface *interface);
Value root_constant_load(const Interface *interface, Builder *ir, uint32_t number);

// sampler_pairs.c
void sampler_pairs_find(Interface *interface);
void sampler_pairs_declare(Interface *interface);

// external_texture.c
Type external_texture_parameters(Interface *interface);
void external_textures_expand(Interface *interface);

#endif
