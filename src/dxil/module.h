// A DXIL module: its code, and the interface that the metadata and the container both describe.
#ifndef UMBER_DXIL_MODULE_H
#define UMBER_DXIL_MODULE_H

#include "dxil/code.h"

// The numbers of these enumerations are DXIL's.
typedef enum { DX_SRV, DX_UAV, DX_CBV, DX_SAMPLER, DX_CLASS_COUNT } DxClass;

typedef enum {
    DX_TEXTURE_1D = 1,
    DX_TEXTURE_2D,
    DX_TEXTURE_2D_MS,
    DX_TEXTURE_3D,
    DX_TEXTURE_CUBE,
    DX_TEXTURE_1D_ARRAY,
    DX_TEXTURE_2D_ARRAY,
    DX_TEXTURE_2D_MS_ARRAY,
    DX_TEXTURE_CUBE_ARRAY,
    DX_TYPED_BUFFER,
    DX_RAW_BUFFER,
    DX_STRUCTURED_BUFFER,
    DX_CONSTANT_BUFFER,
    DX_SAMPLER_STATE
} DxShape;

typedef enum {
    DX_COMPONENT_I16 = 2,
    DX_COMPONENT_U16,
    DX_COMPONENT_I32,
    DX_COMPONENT_U32,
    DX_COMPONENT_I64,
    DX_COMPONENT_U64,
    DX_COMPONENT_F16,
    DX_COMPONENT_F32,
    DX_COMPONENT_F64,
    DX_COMPONENT_SNORM = 13,
    DX_COMPONENT_UNORM
} DxComponent;

typedef enum {
    DX_ARBITRARY,
    DX_VERTEX_ID,
    DX_INSTANCE_ID,
    DX_POSITION,
    DX_TARGET_ARRAY_INDEX,
    DX_VIEWPORT_INDEX,
    DX_CLIP_DISTANCE,
    DX_CULL_DISTANCE,
    DX_PRIMITIVE_ID = 10,
    DX_SAMPLE_INDEX = 12,
    DX_IS_FRONT_FACE,
    DX_COVERAGE,
    DX_TARGET = 16,
    DX_DEPTH,
    DX_DEPTH_LESS_EQUAL,
    DX_DEPTH_GREATER_EQUAL,
    DX_STENCIL_REFERENCE,
    DX_BARYCENTRICS = 28,
    DX_SHADING_RATE,
    DX_SEMANTIC_COUNT
} DxSemantic;

typedef enum {
    DX_NOT_INTERPOLATED,
    DX_FLAT,
    DX_PERSPECTIVE,
    DX_PERSPECTIVE_CENTROID,
    DX_LINEAR,
    DX_LINEAR_CENTROID,
    DX_PERSPECTIVE_SAMPLE,
    DX_LINEAR_SAMPLE
} DxInterpolation;

typedef struct {
    Global *global;
    DxClass resource_class;
    DxShape shape;
    uint32_t count; // of descriptors; 0 if they have no bound
    bool is_array, is_comparison, has_atomic64;
    DxComponent component; // of a texture
    uint32_t channels;     // of a texture
    DxType texel;          // of a texture
    uint32_t size;         // in bytes, of a constant buffer or of a structured buffer's element
    DxValue identity;      // a constant in each of its handles, so it is live if they are
    DxValue properties;    // from shader model 6.6
    uint32_t id;           // within its class, once it is known to be live
} DxResource;

enum { DX_NO_ROW = -1 };

// An element of a signature. Each takes one row at most.
typedef struct {
    const char *name;
    uint32_t index;
    DxSemantic semantic;
    DxComponent component;
    DxInterpolation interpolation;
    int32_t row;
    uint32_t column, width;
    uint32_t used; // a bit for each of its components that the code reads or writes
} DxElement;

// Where a Varying's first scalar is. Distances run on into the next element.
typedef struct {
    uint32_t element, component;
} DxPlacement;

typedef struct {
    ARRAY(DxElement) elements;
    DxPlacement *placements;          // one for each Varying
    uint32_t row_count, scalar_count; // up to the last one in use
} DxSignature;

typedef struct {
    Shader *shader;
    DxCode code;
    uint32_t shader_model;
    uint32_t needed_model; // the highest that anything has asked for
    const char *entry_name;
    uint32_t workgroup_size[3], wave_size;
    ARRAY(DxResource) resources; // after dx_list_resources the live ones alone
    DxSignature inputs, outputs;
    Words dependencies; // of outputs on inputs, as dx.viewIdState has them
} DxModule;

static inline bool dx_has_feature(const DxModule *module, DxFeature feature) {
    return module->code.features >> feature & 1;
}
static inline void dx_add_feature(DxModule *module, DxFeature feature) {
    module->code.features |= (uint64_t)1 << feature;
}
static inline uint32_t dx_last_register(const DxResource *resource) {
    return resource->count ? resource->global->target.index + resource->count - 1 : UINT32_MAX;
}
// DXIL's number for the stage.
static inline uint32_t dx_shader_kind(UmberStage stage) {
    static const uint8_t kinds[] = {[UMBER_FRAGMENT] = 0, [UMBER_VERTEX] = 1, [UMBER_COMPUTE] = 5};
    return kinds[stage];
}

// write.c: fails, naming `what`, if the caller asked for a lower shader model.
void dx_require_model(DxModule *module, uint32_t shader_model, const char *what);

// signature.c
void dx_lay_out_signatures(DxModule *module);
// After pruning: finds which inputs are read, and from that the dependencies.
void dx_note_signature_use(DxModule *module);
DxComponent dx_component_type(Scalar scalar);

// translate.c: fills in the code and the resources.
void dx_translate(DxModule *module);

// resources.c
// After pruning: keeps the live resources, numbers them and notes the features that they need.
void dx_list_resources(DxModule *module);
// The type by which the metadata describes a resource.
DxType dx_resource_type(DxCode *code, const DxResource *resource);

// bitcode.c: appends the LLVM module.
void dx_write_bitcode(DxModule *module, Buffer *out);

// container.c
Buffer dx_write_container(DxModule *module);

// hash.c: fills in a container's digest.
void dx_sign(uint8_t *container, uint32_t size);

#endif
