// Runs jobs on Direct3D 12, as vkd3d implements it. vkd3d.py writes each pass's `extra`.
#define COBJMACROS
#define INITGUID
#define WIDL_C_INLINE_WRAPPERS
#include <time.h>
#include <vkd3d_utils.h>

#include "job.h"

enum { VIEW_HEAP_SIZE = 16384, SAMPLER_HEAP_SIZE = 2048, MAX_OWNED = 1024, MAX_PARAMETERS = 64 };

typedef struct {
    ID3D12Resource *resource;
    D3D12_RESOURCE_STATES state;
} Resource;

typedef struct {
    ID3D12DescriptorHeap *heap;
    uint32_t increment, size, used;
} Heap;

// Either a table of some of the pass's bindings, or one binding that lies in the root.
typedef struct {
    bool is_table;
    uint32_t count;
    const JobBinding *bindings;
    const uint32_t *offsets;
} Parameter;

typedef struct {
    WireBytes signature;
    uint32_t count;
    Parameter parameters[MAX_PARAMETERS];
} Root;

static ID3D12Device *device;
static ID3D12CommandQueue *queue;
static ID3D12CommandAllocator *allocator;
static ID3D12GraphicsCommandList *list;
static ID3D12Fence *fence;
static ID3D12QueryHeap *timestamps;
static Resource timestamp_buffer;
static Heap heaps[D3D12_DESCRIPTOR_HEAP_TYPE_NUM_TYPES];

static Job job;
static Resource buffers[JOB_MAX_RESOURCES], textures[JOB_MAX_RESOURCES];
static IUnknown *owned[MAX_OWNED]; // released when the job ends
static uint32_t owned_count;

#define CHECK(call) check(call, #call)

static void check(HRESULT status, const char *what) {
    if (FAILED(status)) wire_fail(what, status);
}

static void own(void *object) {
    if (owned_count == MAX_OWNED) wire_fail("holding so many objects", 0);
    owned[owned_count++] = object;
}

static uint32_t round_up(uint32_t size, uint32_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

// Runs what has been recorded, and waits for it.
static void submit(void) {
    static uint64_t submissions;
    CHECK(ID3D12GraphicsCommandList_Close(list));
    ID3D12CommandQueue_ExecuteCommandLists(queue, 1, (ID3D12CommandList **)&list);
    CHECK(ID3D12CommandQueue_Signal(queue, fence, ++submissions));
    CHECK(ID3D12Fence_SetEventOnCompletion(fence, submissions, NULL));
    CHECK(ID3D12CommandAllocator_Reset(allocator));
    CHECK(ID3D12GraphicsCommandList_Reset(list, allocator, NULL));
}

// Resources

static Resource create_resource(D3D12_HEAP_TYPE type, const D3D12_RESOURCE_DESC *description) {
    D3D12_HEAP_PROPERTIES heap = {.Type = type};
    Resource made = {NULL, type == D3D12_HEAP_TYPE_UPLOAD ? D3D12_RESOURCE_STATE_GENERIC_READ
                                                          : D3D12_RESOURCE_STATE_COPY_DEST};
    CHECK(ID3D12Device_CreateCommittedResource(device, &heap, 0, description, made.state, NULL,
                                               &IID_ID3D12Resource, (void **)&made.resource));
    own(made.resource);
    return made;
}

// Rounded up, so that a constant buffer's view fits.
static Resource create_buffer(D3D12_HEAP_TYPE type, uint32_t size) {
    D3D12_RESOURCE_DESC description = {
        .Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
        .Width = round_up(size ? size : 1, 256),
        .Height = 1,
        .DepthOrArraySize = 1,
        .MipLevels = 1,
        .SampleDesc.Count = 1,
        .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR,
        .Flags = type == D3D12_HEAP_TYPE_DEFAULT ? D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS : 0,
    };
    return create_resource(type, &description);
}

static char *map(Resource buffer) {
    void *data;
    CHECK(ID3D12Resource_Map(buffer.resource, 0, NULL, &data));
    return data;
}

static void unmap(Resource buffer) {
    ID3D12Resource_Unmap(buffer.resource, 0, NULL);
}

static D3D12_GPU_VIRTUAL_ADDRESS buffer_address(uint32_t index) {
    return ID3D12Resource_GetGPUVirtualAddress(buffers[index].resource);
}

static void transition(Resource *resource, D3D12_RESOURCE_STATES state) {
    D3D12_RESOURCE_BARRIER barrier = {
        .Transition = {resource->resource, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, resource->state,
                       state},
    };
    if (resource->state == state) {
        if (state != D3D12_RESOURCE_STATE_UNORDERED_ACCESS) return;
        barrier.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV;
    }
    ID3D12GraphicsCommandList_ResourceBarrier(list, 1, &barrier);
    resource->state = state;
}

static Resource upload_buffer(WireBytes data) {
    Resource staging = create_buffer(D3D12_HEAP_TYPE_UPLOAD, data.size);
    Resource buffer = create_buffer(D3D12_HEAP_TYPE_DEFAULT, data.size);
    memcpy(map(staging), data.data, data.size);
    unmap(staging);
    ID3D12GraphicsCommandList_CopyBufferRegion(list, buffer.resource, 0, staging.resource, 0,
                                               data.size);
    return buffer;
}

static void download_buffer(Resource *buffer, WireBytes data) {
    Resource staging = create_buffer(D3D12_HEAP_TYPE_READBACK, data.size);
    transition(buffer, D3D12_RESOURCE_STATE_COPY_SOURCE);
    ID3D12GraphicsCommandList_CopyBufferRegion(list, staging.resource, 0, buffer->resource, 0,
                                               data.size);
    submit();
    memcpy(data.data, map(staging), data.size);
    unmap(staging);
}

static D3D12_RESOURCE_DESC describe_texture(const JobTexture *texture) {
    bool is_depth = texture->format.type == JOB_DEPTH;
    D3D12_RESOURCE_DESC description = {
        .Dimension = texture->dimension == JOB_1D   ? D3D12_RESOURCE_DIMENSION_TEXTURE1D
                     : texture->dimension == JOB_3D ? D3D12_RESOURCE_DIMENSION_TEXTURE3D
                                                    : D3D12_RESOURCE_DIMENSION_TEXTURE2D,
        .Width = texture->width,
        .Height = texture->height,
        .DepthOrArraySize = texture->depth,
        .MipLevels = texture->levels,
        .Format = texture->format.native,
        .SampleDesc.Count = texture->samples,
    };
    if (texture->usage & JOB_USE_STORAGE)
        description.Flags |= D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
    if (is_depth) {
        description.Format =
            texture->format.texel_size == 2 ? DXGI_FORMAT_R16_TYPELESS : DXGI_FORMAT_R32_TYPELESS;
        description.Flags |= D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL;
    } else if (texture->usage & JOB_USE_TARGET || texture->samples > 1) {
        description.Flags |= D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET;
    }
    return description;
}

static DXGI_FORMAT view_format(const JobTexture *texture) {
    if (texture->format.type != JOB_DEPTH) return texture->format.native;
    return texture->format.texel_size == 2 ? DXGI_FORMAT_R16_UNORM : DXGI_FORMAT_R32_FLOAT;
}

// Copies one subresource from or to packed rows, and returns the end of those.
static char *copy_subresource(uint32_t index, uint32_t subresource, char *packed, bool upload) {
    D3D12_RESOURCE_DESC description = describe_texture(&job.textures[index]);
    D3D12_TEXTURE_COPY_LOCATION image = {textures[index].resource, .SubresourceIndex = subresource};
    D3D12_TEXTURE_COPY_LOCATION rows = {.Type = D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT};
    UINT64 row_size, size;
    ID3D12Device_GetCopyableFootprints(device, &description, subresource, 1, 0,
                                       &rows.PlacedFootprint, NULL, &row_size, &size);
    Resource staging =
        create_buffer(upload ? D3D12_HEAP_TYPE_UPLOAD : D3D12_HEAP_TYPE_READBACK, size);
    rows.pResource = staging.resource;
    ID3D12GraphicsCommandList_CopyTextureRegion(list, upload ? &image : &rows, 0, 0, 0,
                                                upload ? &rows : &image, NULL);
    if (!upload) submit();

    D3D12_SUBRESOURCE_FOOTPRINT layout = rows.PlacedFootprint.Footprint;
    char *padded = map(staging);
    for (uint32_t row = 0; row < layout.Height * layout.Depth; row++) {
        memcpy(upload ? padded : packed, upload ? packed : padded, row_size);
        padded += layout.RowPitch;
        packed += row_size;
    }
    unmap(staging);
    return packed;
}

static void copy_texture(uint32_t index, bool upload) {
    const JobTexture *texture = &job.textures[index];
    uint32_t layers = texture->dimension == JOB_3D ? 1 : texture->depth;
    char *packed = texture->data.data;
    if (!upload) transition(&textures[index], D3D12_RESOURCE_STATE_COPY_SOURCE);
    for (uint32_t level = 0; level < texture->levels; level++)
        for (uint32_t layer = 0; layer < layers; layer++)
            packed = copy_subresource(index, layer * texture->levels + level, packed, upload);
}

// Descriptors

static uint32_t reserve_descriptors(Heap *heap, uint32_t count) {
    if (count > heap->size - heap->used) wire_fail("reserving descriptors", (long)count);
    heap->used += count;
    return heap->used - count;
}

static D3D12_CPU_DESCRIPTOR_HANDLE cpu_descriptor(const Heap *heap, uint32_t index) {
    D3D12_CPU_DESCRIPTOR_HANDLE handle =
        ID3D12DescriptorHeap_GetCPUDescriptorHandleForHeapStart(heap->heap);
    handle.ptr += (size_t)index * heap->increment;
    return handle;
}

static D3D12_DESCRIPTOR_RANGE_TYPE range_type(JobKind kind) {
    switch (kind) {
    case JOB_UNIFORM: return D3D12_DESCRIPTOR_RANGE_TYPE_CBV;
    case JOB_SAMPLER: return D3D12_DESCRIPTOR_RANGE_TYPE_SAMPLER;
    case JOB_READ:
    case JOB_SAMPLED:
    case JOB_READ_ONLY: return D3D12_DESCRIPTOR_RANGE_TYPE_SRV;
    default: return D3D12_DESCRIPTOR_RANGE_TYPE_UAV;
    }
}

static void prepare_for_binding(JobKind kind, uint32_t index) {
    if (kind == JOB_SAMPLER || kind == JOB_CONSTANTS) return;
    D3D12_RESOURCE_STATES state = D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
    if (kind == JOB_UNIFORM || kind == JOB_READ)
        state = D3D12_RESOURCE_STATE_GENERIC_READ;
    else if (range_type(kind) == D3D12_DESCRIPTOR_RANGE_TYPE_SRV)
        state = D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE |
                D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;
    transition(kind <= JOB_WRITE ? &buffers[index] : &textures[index], state);
}

static void write_buffer_view(const JobBinding *binding, uint32_t index,
                              D3D12_CPU_DESCRIPTOR_HANDLE handle) {
    bool is_raw = !binding->stride && !binding->format.native;
    uint32_t unit = is_raw ? 4 : binding->stride + binding->format.texel_size;
    DXGI_FORMAT format = is_raw ? DXGI_FORMAT_R32_TYPELESS : binding->format.native;
    uint32_t first = binding->offset / unit, count = binding->size / unit;
    if (binding->kind == JOB_UNIFORM) {
        D3D12_CONSTANT_BUFFER_VIEW_DESC view = {buffer_address(index) + binding->offset,
                                                round_up(binding->size, 256)};
        ID3D12Device_CreateConstantBufferView(device, &view, handle);
    } else if (binding->kind == JOB_READ) {
        D3D12_SHADER_RESOURCE_VIEW_DESC view = {
            format, D3D12_SRV_DIMENSION_BUFFER, D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING,
            .Buffer = {first, count, binding->stride, is_raw ? D3D12_BUFFER_SRV_FLAG_RAW : 0}};
        ID3D12Device_CreateShaderResourceView(device, buffers[index].resource, &view, handle);
    } else {
        D3D12_UNORDERED_ACCESS_VIEW_DESC view = {
            format, D3D12_UAV_DIMENSION_BUFFER,
            .Buffer = {first, count, binding->stride, 0, is_raw ? D3D12_BUFFER_UAV_FLAG_RAW : 0}};
        ID3D12Device_CreateUnorderedAccessView(device, buffers[index].resource, NULL, &view,
                                               handle);
    }
}

static void write_sampled_view(uint32_t index, D3D12_CPU_DESCRIPTOR_HANDLE handle) {
    static const D3D12_SRV_DIMENSION dimensions[] = {
        D3D12_SRV_DIMENSION_TEXTURE1D,        D3D12_SRV_DIMENSION_TEXTURE2D,
        D3D12_SRV_DIMENSION_TEXTURE2DARRAY,   D3D12_SRV_DIMENSION_TEXTURECUBE,
        D3D12_SRV_DIMENSION_TEXTURECUBEARRAY, D3D12_SRV_DIMENSION_TEXTURE3D};
    const JobTexture *texture = &job.textures[index];
    // The views of all dimensions begin alike.
    D3D12_SHADER_RESOURCE_VIEW_DESC view = {view_format(texture), dimensions[texture->dimension],
                                            D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING,
                                            .Texture2DArray.MipLevels = texture->levels};
    if (texture->samples > 1) view.ViewDimension = D3D12_SRV_DIMENSION_TEXTURE2DMS;
    if (texture->dimension == JOB_2D_ARRAY) view.Texture2DArray.ArraySize = texture->depth;
    if (texture->dimension == JOB_CUBE_ARRAY) view.TextureCubeArray.NumCubes = texture->depth / 6;
    ID3D12Device_CreateShaderResourceView(device, textures[index].resource, &view, handle);
}

static void write_storage_view(uint32_t index, D3D12_CPU_DESCRIPTOR_HANDLE handle) {
    const JobTexture *texture = &job.textures[index];
    D3D12_UNORDERED_ACCESS_VIEW_DESC view = {.Format = view_format(texture)};
    switch (texture->dimension) {
    case JOB_1D: view.ViewDimension = D3D12_UAV_DIMENSION_TEXTURE1D; break;
    case JOB_2D: view.ViewDimension = D3D12_UAV_DIMENSION_TEXTURE2D; break;
    case JOB_3D:
        view.ViewDimension = D3D12_UAV_DIMENSION_TEXTURE3D;
        view.Texture3D.WSize = texture->depth;
        break;
    default:
        view.ViewDimension = D3D12_UAV_DIMENSION_TEXTURE2DARRAY;
        view.Texture2DArray.ArraySize = texture->depth;
    }
    ID3D12Device_CreateUnorderedAccessView(device, textures[index].resource, NULL, &view, handle);
}

static void write_sampler(const JobSampler *sampler, D3D12_CPU_DESCRIPTOR_HANDLE handle) {
    D3D12_TEXTURE_ADDRESS_MODE address = D3D12_TEXTURE_ADDRESS_MODE_WRAP + sampler->address;
    D3D12_SAMPLER_DESC description = {sampler->linear ? D3D12_FILTER_MIN_MAG_MIP_LINEAR
                                                      : D3D12_FILTER_MIN_MAG_MIP_POINT,
                                      address, address, address, .MaxLOD = 32};
    if (sampler->compare != JOB_NONE) {
        description.Filter |= D3D12_FILTER_COMPARISON_MIN_MAG_MIP_POINT;
        description.ComparisonFunc = D3D12_COMPARISON_FUNC_NEVER + sampler->compare;
    }
    ID3D12Device_CreateSampler(device, &description, handle);
}

static void write_descriptor(const JobBinding *binding, uint32_t index,
                             D3D12_CPU_DESCRIPTOR_HANDLE handle) {
    prepare_for_binding(binding->kind, index);
    switch (binding->kind) {
    case JOB_SAMPLER: write_sampler(&job.samplers[index], handle); break;
    case JOB_SAMPLED:
    case JOB_READ_ONLY: write_sampled_view(index, handle); break;
    case JOB_WRITE_ONLY:
    case JOB_READ_WRITE: write_storage_view(index, handle); break;
    default: write_buffer_view(binding, index, handle);
    }
}

static D3D12_GPU_DESCRIPTOR_HANDLE write_table(const Parameter *table) {
    Heap *heap =
        &heaps[table->bindings->kind == JOB_SAMPLER ? D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER
                                                    : D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV];
    uint32_t length = 0;
    for (uint32_t i = 0; i < table->count; i++) {
        uint32_t end = table->offsets[i] + table->bindings[i].element_count;
        if (end > length) length = end;
    }
    uint32_t start = reserve_descriptors(heap, length);
    for (uint32_t i = 0; i < table->count; i++) {
        const JobBinding *binding = &table->bindings[i];
        for (uint32_t element = 0; element < binding->element_count; element++)
            write_descriptor(binding, binding->elements[element],
                             cpu_descriptor(heap, start + table->offsets[i] + element));
    }
    D3D12_GPU_DESCRIPTOR_HANDLE handle =
        ID3D12DescriptorHeap_GetGPUDescriptorHandleForHeapStart(heap->heap);
    handle.ptr += (uint64_t)start * heap->increment;
    return handle;
}

// The root

static Root read_root(const JobPass *pass) {
    Root root;
    const JobBinding *next = pass->bindings;
    wire_cursor = pass->extra.data;
    root.signature = wire_bytes();
    root.count = job_read_count(MAX_PARAMETERS);
    for (Parameter *parameter = root.parameters; parameter < root.parameters + root.count;
         parameter++) {
        parameter->is_table = wire_word();
        parameter->count = wire_word();
        parameter->offsets = wire_cursor;
        parameter->bindings = next;
        wire_cursor += parameter->count;
        next += parameter->count;
    }
    return root;
}

static D3D12_ROOT_PARAMETER describe_parameter(const Parameter *parameter,
                                               D3D12_DESCRIPTOR_RANGE *ranges) {
    const JobBinding *binding = parameter->bindings;
    if (parameter->is_table) {
        for (uint32_t i = 0; i < parameter->count; i++)
            ranges[i] = (D3D12_DESCRIPTOR_RANGE){range_type(binding[i].kind),
                                                 binding[i].declared_count, binding[i].binding,
                                                 binding[i].group, parameter->offsets[i]};
        return (D3D12_ROOT_PARAMETER){.DescriptorTable = {parameter->count, ranges}};
    }
    if (binding->kind == JOB_CONSTANTS)
        return (D3D12_ROOT_PARAMETER){
            D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS,
            .Constants = {binding->binding, binding->group, binding->size / 4}};
    // The three kinds of buffer are in the order of their parameter types.
    return (D3D12_ROOT_PARAMETER){D3D12_ROOT_PARAMETER_TYPE_CBV + binding->kind,
                                  .Descriptor = {binding->binding, binding->group}};
}

static ID3D12RootSignature *create_root_signature(const Root *root) {
    WireBytes serialised = root->signature;
    if (!serialised.size) {
        D3D12_ROOT_PARAMETER parameters[MAX_PARAMETERS];
        D3D12_DESCRIPTOR_RANGE ranges[JOB_MAX_RESOURCES], *next = ranges;
        for (uint32_t i = 0; i < root->count; i++) {
            parameters[i] = describe_parameter(&root->parameters[i], next);
            next += root->parameters[i].count;
        }
        D3D12_ROOT_SIGNATURE_DESC description = {
            root->count, parameters,
            .Flags = D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT};
        ID3DBlob *blob;
        CHECK(D3D12SerializeRootSignature(&description, D3D_ROOT_SIGNATURE_VERSION_1, &blob, NULL));
        own(blob);
        serialised = (WireBytes){ID3D10Blob_GetBufferPointer(blob), ID3D10Blob_GetBufferSize(blob)};
    }
    ID3D12RootSignature *signature;
    CHECK(ID3D12Device_CreateRootSignature(device, 0, serialised.data, serialised.size,
                                           &IID_ID3D12RootSignature, (void **)&signature));
    own(signature);
    return signature;
}

#define SET_ROOT(pass, what, ...)                                                                  \
    ((pass)->is_draw ? ID3D12GraphicsCommandList_SetGraphicsRoot##what(list, __VA_ARGS__)          \
                     : ID3D12GraphicsCommandList_SetComputeRoot##what(list, __VA_ARGS__))

static void bind_parameter(const JobPass *pass, uint32_t slot, const Parameter *parameter) {
    if (parameter->is_table) {
        SET_ROOT(pass, DescriptorTable, slot, write_table(parameter));
        return;
    }
    const JobBinding *binding = parameter->bindings;
    uint32_t index = binding->elements[0];
    D3D12_GPU_VIRTUAL_ADDRESS address = buffer_address(index) + binding->offset;
    prepare_for_binding(binding->kind, index);
    switch (binding->kind) {
    case JOB_UNIFORM: SET_ROOT(pass, ConstantBufferView, slot, address); break;
    case JOB_READ: SET_ROOT(pass, ShaderResourceView, slot, address); break;
    case JOB_WRITE: SET_ROOT(pass, UnorderedAccessView, slot, address); break;
    default:
        SET_ROOT(pass, 32BitConstants, slot, binding->size / 4, job.buffers[index].data.data, 0);
    }
}

// Passes

static D3D12_SHADER_BYTECODE bytecode(JobShader shader) {
    return (D3D12_SHADER_BYTECODE){shader.code.data, shader.code.size};
}

static D3D12_RENDER_TARGET_BLEND_DESC describe_blend(const JobTarget *target) {
    static const struct {
        D3D12_BLEND colour, alpha;
    } factors[] = {
        {D3D12_BLEND_ZERO, D3D12_BLEND_ZERO},
        {D3D12_BLEND_ONE, D3D12_BLEND_ONE},
        {D3D12_BLEND_SRC_ALPHA, D3D12_BLEND_SRC_ALPHA},
        {D3D12_BLEND_INV_SRC_ALPHA, D3D12_BLEND_INV_SRC_ALPHA},
        {D3D12_BLEND_SRC1_COLOR, D3D12_BLEND_SRC1_ALPHA},
        {D3D12_BLEND_INV_SRC1_COLOR, D3D12_BLEND_INV_SRC1_ALPHA},
        {D3D12_BLEND_SRC1_ALPHA, D3D12_BLEND_SRC1_ALPHA},
        {D3D12_BLEND_INV_SRC1_ALPHA, D3D12_BLEND_INV_SRC1_ALPHA},
    };
    D3D12_RENDER_TARGET_BLEND_DESC blend = {.RenderTargetWriteMask = D3D12_COLOR_WRITE_ENABLE_ALL};
    if (target->source_factor == JOB_NONE) return blend;
    blend.BlendEnable = TRUE;
    blend.SrcBlend = factors[target->source_factor].colour;
    blend.SrcBlendAlpha = factors[target->source_factor].alpha;
    blend.DestBlend = factors[target->destination_factor].colour;
    blend.DestBlendAlpha = factors[target->destination_factor].alpha;
    blend.BlendOp = blend.BlendOpAlpha = D3D12_BLEND_OP_ADD;
    return blend;
}

static const JobTexture *first_attachment(const JobDraw *draw) {
    return &job.textures[draw->target_count ? draw->targets[0].texture : draw->depth_texture];
}

static ID3D12PipelineState *create_draw_pipeline(const JobPass *pass, ID3D12RootSignature *root) {
    const JobDraw *draw = &pass->draw;
    D3D12_INPUT_ELEMENT_DESC inputs[JOB_MAX_INPUTS];
    for (uint32_t i = 0; i < draw->attribute_count; i++) {
        const JobAttribute *input = &draw->attributes[i];
        uint32_t per_instance = draw->vertices[input->slot].per_instance;
        inputs[i] = (D3D12_INPUT_ELEMENT_DESC){
            draw->semantic, input->location, input->format.native, input->slot,
            input->offset,  per_instance,    per_instance};
    }
    D3D12_GRAPHICS_PIPELINE_STATE_DESC description = {
        .pRootSignature = root,
        .VS = bytecode(pass->shaders[0]),
        .PS = bytecode(pass->shaders[1]),
        .BlendState.IndependentBlendEnable = TRUE,
        .SampleMask = UINT32_MAX,
        .RasterizerState = {D3D12_FILL_MODE_SOLID, D3D12_CULL_MODE_NONE,
                            .FrontCounterClockwise = TRUE, .DepthClipEnable = TRUE},
        .InputLayout = {inputs, draw->attribute_count},
        .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_POINT + (draw->topology + 1) / 2,
        .NumRenderTargets = draw->target_count,
        .SampleDesc.Count = first_attachment(draw)->samples,
    };
    for (uint32_t i = 0; i < draw->target_count; i++) {
        description.RTVFormats[i] = job.textures[draw->targets[i].texture].format.native;
        description.BlendState.RenderTarget[i] = describe_blend(&draw->targets[i]);
    }
    if (draw->depth_texture != JOB_NONE) {
        description.DSVFormat = job.textures[draw->depth_texture].format.native;
        description.DepthStencilState = (D3D12_DEPTH_STENCIL_DESC){
            TRUE, D3D12_DEPTH_WRITE_MASK_ALL,
            .DepthFunc = D3D12_COMPARISON_FUNC_NEVER + draw->depth_compare};
    }
    void *pipeline;
    CHECK(ID3D12Device_CreateGraphicsPipelineState(device, &description, &IID_ID3D12PipelineState,
                                                   &pipeline));
    return pipeline;
}

static ID3D12PipelineState *create_pipeline(const JobPass *pass, ID3D12RootSignature *root) {
    if (pass->is_draw) return create_draw_pipeline(pass, root);
    D3D12_COMPUTE_PIPELINE_STATE_DESC description = {root, .CS = bytecode(pass->shaders[0])};
    void *pipeline;
    CHECK(ID3D12Device_CreateComputePipelineState(device, &description, &IID_ID3D12PipelineState,
                                                  &pipeline));
    return pipeline;
}

static D3D12_CPU_DESCRIPTOR_HANDLE prepare_depth(const JobDraw *draw) {
    const JobTexture *texture = &job.textures[draw->depth_texture];
    Resource *resource = &textures[draw->depth_texture];
    D3D12_CPU_DESCRIPTOR_HANDLE handle = cpu_descriptor(&heaps[D3D12_DESCRIPTOR_HEAP_TYPE_DSV], 0);
    D3D12_DEPTH_STENCIL_VIEW_DESC view = {texture->format.native,
                                          .ViewDimension = texture->samples > 1
                                                               ? D3D12_DSV_DIMENSION_TEXTURE2DMS
                                                               : D3D12_DSV_DIMENSION_TEXTURE2D};
    transition(resource, D3D12_RESOURCE_STATE_DEPTH_WRITE);
    ID3D12Device_CreateDepthStencilView(device, resource->resource, &view, handle);
    if (draw->depth_clears)
        ID3D12GraphicsCommandList_ClearDepthStencilView(list, handle, D3D12_CLEAR_FLAG_DEPTH,
                                                        draw->depth_clear, 0, 0, NULL);
    return handle;
}

static void bind_attachments(const JobDraw *draw) {
    D3D12_CPU_DESCRIPTOR_HANDLE targets[JOB_MAX_TARGETS], depth = {0};
    for (uint32_t i = 0; i < draw->target_count; i++) {
        const JobTarget *target = &draw->targets[i];
        Resource *resource = &textures[target->texture];
        targets[i] = cpu_descriptor(&heaps[D3D12_DESCRIPTOR_HEAP_TYPE_RTV], i);
        transition(resource, D3D12_RESOURCE_STATE_RENDER_TARGET);
        ID3D12Device_CreateRenderTargetView(device, resource->resource, NULL, targets[i]);
        if (target->clears)
            ID3D12GraphicsCommandList_ClearRenderTargetView(list, targets[i], target->clear, 0,
                                                            NULL);
    }
    if (draw->depth_texture != JOB_NONE) depth = prepare_depth(draw);
    ID3D12GraphicsCommandList_OMSetRenderTargets(list, draw->target_count, targets, FALSE,
                                                 depth.ptr ? &depth : NULL);
    const JobTexture *first = first_attachment(draw);
    D3D12_VIEWPORT viewport = {0, 0, (float)first->width, (float)first->height, 0, 1};
    D3D12_RECT scissor = {0, 0, (LONG)first->width, (LONG)first->height};
    ID3D12GraphicsCommandList_RSSetViewports(list, 1, &viewport);
    ID3D12GraphicsCommandList_RSSetScissorRects(list, 1, &scissor);
}

static void bind_geometry(const JobDraw *draw) {
    ID3D12GraphicsCommandList_IASetPrimitiveTopology(list, D3D_PRIMITIVE_TOPOLOGY_POINTLIST +
                                                               draw->topology);
    for (uint32_t slot = 0; slot < draw->vertices_count; slot++) {
        uint32_t index = draw->vertices[slot].buffer;
        D3D12_VERTEX_BUFFER_VIEW view = {buffer_address(index), job.buffers[index].data.size,
                                         draw->vertices[slot].stride};
        transition(&buffers[index], D3D12_RESOURCE_STATE_GENERIC_READ);
        ID3D12GraphicsCommandList_IASetVertexBuffers(list, slot, 1, &view);
    }
    uint32_t index = draw->index_buffer;
    if (index == JOB_NONE) return;
    D3D12_INDEX_BUFFER_VIEW view = {buffer_address(index), job.buffers[index].data.size,
                                    DXGI_FORMAT_R32_UINT};
    transition(&buffers[index], D3D12_RESOURCE_STATE_GENERIC_READ);
    ID3D12GraphicsCommandList_IASetIndexBuffer(list, &view);
}

static void record_work(const JobPass *pass) {
    const JobDraw *draw = &pass->draw;
    if (!pass->is_draw)
        ID3D12GraphicsCommandList_Dispatch(list, pass->groups[0], pass->groups[1], pass->groups[2]);
    else if (draw->index_buffer == JOB_NONE)
        ID3D12GraphicsCommandList_DrawInstanced(list, draw->count, draw->instances,
                                                draw->first_vertex, draw->first_instance);
    else
        ID3D12GraphicsCommandList_DrawIndexedInstanced(
            list, draw->count, draw->instances, 0, (INT)draw->first_vertex, draw->first_instance);
}

// Returns the seconds that the GPU took.
static double run_timed(const JobPass *pass) {
    ID3D12GraphicsCommandList_EndQuery(list, timestamps, D3D12_QUERY_TYPE_TIMESTAMP, 0);
    record_work(pass);
    ID3D12GraphicsCommandList_EndQuery(list, timestamps, D3D12_QUERY_TYPE_TIMESTAMP, 1);
    ID3D12GraphicsCommandList_ResolveQueryData(list, timestamps, D3D12_QUERY_TYPE_TIMESTAMP, 0, 2,
                                               timestamp_buffer.resource, 0);
    submit();
    UINT64 ticks[2], frequency;
    memcpy(ticks, map(timestamp_buffer), sizeof ticks);
    unmap(timestamp_buffer);
    CHECK(ID3D12CommandQueue_GetTimestampFrequency(queue, &frequency));
    return (double)(ticks[1] - ticks[0]) / (double)frequency;
}

typedef struct {
    double create, run;
} Timing;

static Timing run_pass(const JobPass *pass) {
    Root root = read_root(pass);
    ID3D12RootSignature *signature = create_root_signature(&root);
    double start = now();
    ID3D12PipelineState *pipeline = create_pipeline(pass, signature);
    Timing timing = {now() - start, 1e9};
    own(pipeline);
    for (uint32_t repeat = 0; repeat < pass->repeats; repeat++) {
        ID3D12DescriptorHeap *visible[] = {heaps[0].heap, heaps[1].heap};
        heaps[0].used = heaps[1].used = 0;
        ID3D12GraphicsCommandList_SetDescriptorHeaps(list, 2, visible);
        ID3D12GraphicsCommandList_SetPipelineState(list, pipeline);
        SET_ROOT(pass, Signature, signature);
        for (uint32_t i = 0; i < root.count; i++)
            bind_parameter(pass, i, &root.parameters[i]);
        if (pass->is_draw) {
            bind_attachments(&pass->draw);
            bind_geometry(&pass->draw);
        }
        double seconds = run_timed(pass);
        if (seconds < timing.run) timing.run = seconds;
    }
    return timing;
}

static void run_job(void) {
    for (uint32_t i = 0; i < job.buffer_count; i++)
        buffers[i] = upload_buffer(job.buffers[i].data);
    for (uint32_t i = 0; i < job.texture_count; i++) {
        D3D12_RESOURCE_DESC description = describe_texture(&job.textures[i]);
        textures[i] = create_resource(D3D12_HEAP_TYPE_DEFAULT, &description);
        if (job.textures[i].samples == 1) copy_texture(i, true);
    }
    Timing timings[JOB_MAX_PASSES] = {0};
    for (uint32_t i = 0; i < job.pass_count; i++)
        timings[i] = run_pass(&job.passes[i]);

    wire_reply_text("");
    for (uint32_t i = 0; i < job.buffer_count; i++) {
        if (!job.buffers[i].read_back) continue;
        download_buffer(&buffers[i], job.buffers[i].data);
        wire_reply(job.buffers[i].data.data, job.buffers[i].data.size);
    }
    for (uint32_t i = 0; i < job.texture_count; i++) {
        if (!job.textures[i].read_back) continue;
        copy_texture(i, false);
        wire_reply(job.textures[i].data.data, job.textures[i].data.size);
    }
    for (uint32_t i = 0; i < job.pass_count; i++) {
        wire_reply_seconds(timings[i].create);
        wire_reply_seconds(timings[i].run);
    }
    wire_end_reply();
    while (owned_count)
        IUnknown_Release(owned[--owned_count]);
}

static void create_heap(D3D12_DESCRIPTOR_HEAP_TYPE type, uint32_t size) {
    bool is_visible = type <= D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER;
    D3D12_DESCRIPTOR_HEAP_DESC description = {
        type, size, .Flags = is_visible ? D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE : 0};
    CHECK(ID3D12Device_CreateDescriptorHeap(device, &description, &IID_ID3D12DescriptorHeap,
                                            (void **)&heaps[type].heap));
    heaps[type].increment = ID3D12Device_GetDescriptorHandleIncrementSize(device, type);
    heaps[type].size = size;
}

static void create_device(void) {
    D3D12_COMMAND_QUEUE_DESC direct = {.Type = D3D12_COMMAND_LIST_TYPE_DIRECT};
    D3D12_QUERY_HEAP_DESC queries = {D3D12_QUERY_HEAP_TYPE_TIMESTAMP, .Count = 2};
    CHECK(D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&device));
    CHECK(
        ID3D12Device_CreateCommandQueue(device, &direct, &IID_ID3D12CommandQueue, (void **)&queue));
    CHECK(ID3D12Device_CreateCommandAllocator(device, direct.Type, &IID_ID3D12CommandAllocator,
                                              (void **)&allocator));
    CHECK(ID3D12Device_CreateCommandList(device, 0, direct.Type, allocator, NULL,
                                         &IID_ID3D12GraphicsCommandList, (void **)&list));
    CHECK(ID3D12Device_CreateFence(device, 0, 0, &IID_ID3D12Fence, (void **)&fence));
    CHECK(
        ID3D12Device_CreateQueryHeap(device, &queries, &IID_ID3D12QueryHeap, (void **)&timestamps));
    timestamp_buffer = create_buffer(D3D12_HEAP_TYPE_READBACK, 16);
    owned_count = 0; // It outlives the jobs.
    create_heap(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, VIEW_HEAP_SIZE);
    create_heap(D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER, SAMPLER_HEAP_SIZE);
    create_heap(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, JOB_MAX_TARGETS);
    create_heap(D3D12_DESCRIPTOR_HEAP_TYPE_DSV, 1);
}

int main(void) {
    create_device();
    while (job_receive(&job))
        run_job();
    return 0;
}
