// Compiles WGSL at run time, builds a Direct3D 12 pipeline from Umber's reflection and root
// signature, and draws a picture. No register, semantic or root parameter is written out here.
//
//     cc -Iinclude examples/d3d12_draw.c build/libumber.a -ld3d12 -o d3d12_draw
//     d3d12_draw examples/d3d12_draw.wgsl picture.ppm
//
// Away from Windows it builds on vkd3d (-lvkd3d-utils -lm). It leaves releasing to the process's
// end.
#define COBJMACROS
#define INITGUID
#ifdef _WIN32
#include <d3d12.h>
#else
#include <vkd3d_utils.h>
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <umber.h>

enum { SIDE = 128, ROW_BYTES = 4 * SIDE, PATTERN_SIDE = 2, FIRST_INSTANCE = 1, INSTANCES = 2 };

static ID3D12Device *device;
static ID3D12GraphicsCommandList *list;

#define CHECK(call) require(SUCCEEDED(call), #call)

static void require(bool condition, const char *what) {
    if (condition) return;
    fprintf(stderr, "failed: %s\n", what);
    exit(1);
}

// ---- Umber -------------------------------------------------------------------------------------

static void print_messages(UmberMessages messages) {
    char text[4096];
    umber_format_messages(messages, UMBER_PLAIN_TEXT, text, sizeof text);
    fputs(text, stderr);
}

static UmberModule *parse_file(const char *path) {
    static char source[1 << 16];
    FILE *file = fopen(path, "rb");
    require(file != NULL, "opening the shader");
    size_t size = fread(source, 1, sizeof source, file);
    fclose(file);

    UmberModule *module;
    UmberStatus status =
        umber_parse((UmberBytes){source, size}, &(UmberParseOptions){.file_name = path}, &module);
    print_messages(umber_module_messages(module));
    require(status == UMBER_OK, "parsing the shader");
    return module;
}

// Linked to the module's other stage, each stage gets the root signature that serves them both.
static UmberOutput *emit_stage(const UmberModule *module, UmberStage stage) {
    UmberEmitOptions options = {.stage = stage, .linked_module = module, .root_signature = true};
    UmberOutput *output;
    UmberStatus status = umber_emit(module, &options, &output);
    print_messages(umber_output_messages(output));
    require(status == UMBER_OK, "compiling the shader");
    return output;
}

static D3D12_SHADER_BYTECODE bytecode_of(const UmberOutput *output) {
    UmberBytes code = umber_output_code(output);
    return (D3D12_SHADER_BYTECODE){code.data, code.size};
}

// Every attribute of this program's vertices is two floats.
static ID3D12PipelineState *create_pipeline(const UmberOutput *vertex, const UmberOutput *fragment,
                                            ID3D12RootSignature *root) {
    const UmberReflection *reflection = umber_output_reflection(vertex);
    D3D12_INPUT_ELEMENT_DESC attributes[D3D12_VS_INPUT_REGISTER_COUNT];
    UINT count = 0;
    for (size_t i = 0; i < reflection->input_count; i++) {
        const UmberStageVariable *input = &reflection->inputs[i];
        if (input->builtin) continue;
        attributes[count++] =
            (D3D12_INPUT_ELEMENT_DESC){.SemanticName = input->semantic,
                                       .SemanticIndex = input->location,
                                       .Format = DXGI_FORMAT_R32G32_FLOAT,
                                       .AlignedByteOffset = D3D12_APPEND_ALIGNED_ELEMENT};
    }
    D3D12_GRAPHICS_PIPELINE_STATE_DESC description = {
        .pRootSignature = root,
        .VS = bytecode_of(vertex),
        .PS = bytecode_of(fragment),
        .BlendState.RenderTarget[0].RenderTargetWriteMask = D3D12_COLOR_WRITE_ENABLE_ALL,
        .SampleMask = ~0u,
        .RasterizerState = {.FillMode = D3D12_FILL_MODE_SOLID,
                            .CullMode = D3D12_CULL_MODE_NONE,
                            .DepthClipEnable = TRUE},
        .InputLayout = {attributes, count},
        .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
        .NumRenderTargets = 1,
        .RTVFormats[0] = DXGI_FORMAT_R8G8B8A8_UNORM,
        .SampleDesc.Count = 1,
    };
    ID3D12PipelineState *pipeline;
    CHECK(ID3D12Device_CreateGraphicsPipelineState(device, &description, &IID_ID3D12PipelineState,
                                                   (void **)&pipeline));
    return pipeline;
}

// ---- Resources ---------------------------------------------------------------------------------

typedef struct {
    ID3D12DescriptorHeap *heap;
    D3D12_CPU_DESCRIPTOR_HANDLE cpu;
    D3D12_GPU_DESCRIPTOR_HANDLE gpu;
    UINT step;
} Heap;

static Heap create_heap(D3D12_DESCRIPTOR_HEAP_TYPE type) {
    bool is_visible = type != D3D12_DESCRIPTOR_HEAP_TYPE_RTV;
    D3D12_DESCRIPTOR_HEAP_DESC description = {.Type = type, .NumDescriptors = 64};
    if (is_visible) description.Flags = D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE;
    Heap made = {.step = ID3D12Device_GetDescriptorHandleIncrementSize(device, type)};
    CHECK(ID3D12Device_CreateDescriptorHeap(device, &description, &IID_ID3D12DescriptorHeap,
                                            (void **)&made.heap));
    made.heap->lpVtbl->GetCPUDescriptorHandleForHeapStart(made.heap, &made.cpu);
    if (is_visible) made.heap->lpVtbl->GetGPUDescriptorHandleForHeapStart(made.heap, &made.gpu);
    return made;
}

static ID3D12Resource *create_resource(D3D12_HEAP_TYPE type, D3D12_RESOURCE_DESC description,
                                       D3D12_RESOURCE_STATES state) {
    description.DepthOrArraySize = description.MipLevels = description.SampleDesc.Count = 1;
    ID3D12Resource *resource;
    CHECK(ID3D12Device_CreateCommittedResource(device, &(D3D12_HEAP_PROPERTIES){.Type = type}, 0,
                                               &description, state, NULL, &IID_ID3D12Resource,
                                               (void **)&resource));
    return resource;
}

static ID3D12Resource *create_texture(UINT size, D3D12_RESOURCE_FLAGS flags,
                                      D3D12_RESOURCE_STATES state) {
    D3D12_RESOURCE_DESC description = {.Dimension = D3D12_RESOURCE_DIMENSION_TEXTURE2D,
                                       .Width = size,
                                       .Height = size,
                                       .Format = DXGI_FORMAT_R8G8B8A8_UNORM,
                                       .Flags = flags};
    return create_resource(D3D12_HEAP_TYPE_DEFAULT, description, state);
}

// With data it is for uploading, and without for reading back.
static ID3D12Resource *create_buffer(const void *data, size_t size) {
    D3D12_RESOURCE_DESC description = {.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
                                       .Width = (size + 255) / 256 * 256,
                                       .Height = 1,
                                       .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    if (!data)
        return create_resource(D3D12_HEAP_TYPE_READBACK, description,
                               D3D12_RESOURCE_STATE_COPY_DEST);
    ID3D12Resource *buffer =
        create_resource(D3D12_HEAP_TYPE_UPLOAD, description, D3D12_RESOURCE_STATE_GENERIC_READ);
    void *memory;
    CHECK(ID3D12Resource_Map(buffer, 0, NULL, &memory));
    memcpy(memory, data, size);
    ID3D12Resource_Unmap(buffer, 0, NULL);
    return buffer;
}

static void transition(ID3D12Resource *resource, D3D12_RESOURCE_STATES from,
                       D3D12_RESOURCE_STATES to) {
    D3D12_RESOURCE_BARRIER barrier = {
        .Transition = {resource, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, from, to}};
    ID3D12GraphicsCommandList_ResourceBarrier(list, 1, &barrier);
}

static void copy_texels(ID3D12Resource *texture, ID3D12Resource *buffer, UINT size,
                        bool to_texture) {
    D3D12_TEXTURE_COPY_LOCATION image = {.pResource = texture};
    D3D12_TEXTURE_COPY_LOCATION rows = {
        .pResource = buffer,
        .Type = D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT,
        .PlacedFootprint.Footprint = {DXGI_FORMAT_R8G8B8A8_UNORM, size, size, 1, ROW_BYTES}};
    ID3D12GraphicsCommandList_CopyTextureRegion(list, to_texture ? &image : &rows, 0, 0, 0,
                                                to_texture ? &rows : &image, NULL);
}

// Fills a descriptor with this program's resource of that kind.
static void create_view(UmberBindingKind kind, D3D12_CPU_DESCRIPTOR_HANDLE descriptor) {
    if (kind == UMBER_UNIFORM_BUFFER) {
        const float tint[4] = {1, 1, 0.5f, 1};
        D3D12_CONSTANT_BUFFER_VIEW_DESC view = {
            ID3D12Resource_GetGPUVirtualAddress(create_buffer(tint, sizeof tint)), 256};
        ID3D12Device_CreateConstantBufferView(device, &view, descriptor);
    } else if (kind == UMBER_TEXTURE) {
        const uint32_t texels[PATTERN_SIDE][ROW_BYTES / 4] = {{0xFF0000FF, 0xFF00FF00},
                                                              {0xFFFE0000, 0xFFFEFFFF}};
        ID3D12Resource *texture = create_texture(PATTERN_SIDE, 0, D3D12_RESOURCE_STATE_COPY_DEST);
        copy_texels(texture, create_buffer(texels, sizeof texels), PATTERN_SIDE, true);
        transition(texture, D3D12_RESOURCE_STATE_COPY_DEST,
                   D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE);
        ID3D12Device_CreateShaderResourceView(device, texture, NULL, descriptor);
    } else {
        require(kind == UMBER_SAMPLER, "binding a kind of resource that this program lacks");
        D3D12_TEXTURE_ADDRESS_MODE clamp = D3D12_TEXTURE_ADDRESS_MODE_CLAMP;
        D3D12_SAMPLER_DESC sampler = {.Filter = D3D12_FILTER_MIN_MAG_MIP_POINT,
                                      .AddressU = clamp,
                                      .AddressV = clamp,
                                      .AddressW = clamp};
        ID3D12Device_CreateSampler(device, &sampler, descriptor);
    }
}

// ---- Binding by reflection ---------------------------------------------------------------------

static bool same_register(UmberRegister a, UmberRegister b) {
    return a.index == b.index && a.space == b.space;
}

static void set_constants(const UmberReflection *stage, UINT parameter) {
    const float placement[4] = {-1.5f, 0, 1, 0};
    const uint32_t first_instance = FIRST_INSTANCE;
    for (size_t i = 0; i < stage->root_constant_count; i++) {
        const UmberRootConstant *constant = &stage->root_constants[i];
        if (!same_register(constant->buffer, stage->root_parameters[parameter].buffer)) continue;
        bool is_placement =
            constant->kind == UMBER_IMMEDIATES && constant->size <= sizeof placement;
        require(is_placement || constant->kind == UMBER_FIRST_INSTANCE,
                "supplying a root constant");
        const void *value = is_placement ? (const void *)placement : &first_instance;
        ID3D12GraphicsCommandList_SetGraphicsRoot32BitConstants(list, parameter, constant->size / 4,
                                                                value, constant->offset / 4);
    }
}

static void fill_table(const UmberReflection *stage, const UmberRootParameter *table, Heap heap) {
    for (size_t i = 0; i < stage->binding_count; i++) {
        const UmberBinding *binding = &stage->bindings[i];
        for (const UmberDescriptorRange *range = table->ranges;
             range < table->ranges + table->range_count; range++) {
            if (range->register_class == binding->register_class &&
                same_register(range->first, binding->target))
                create_view(binding->kind, (D3D12_CPU_DESCRIPTOR_HANDLE){
                                               heap.cpu.ptr + range->table_offset * heap.step});
        }
    }
}

static void bind_stage(const UmberReflection *stage, Heap views, Heap samplers) {
    for (UINT i = 0; i < stage->root_parameter_count; i++) {
        const UmberRootParameter *parameter = &stage->root_parameters[i];
        if (parameter->kind == UMBER_ROOT_CONSTANTS) {
            set_constants(stage, i);
            continue;
        }
        Heap heap = parameter->kind == UMBER_ROOT_SAMPLER_TABLE ? samplers : views;
        fill_table(stage, parameter, heap);
        ID3D12GraphicsCommandList_SetGraphicsRootDescriptorTable(list, i, heap.gpu);
    }
}

// ---- Drawing -----------------------------------------------------------------------------------

static void record_draw(const UmberOutput *vertex, const UmberOutput *fragment,
                        ID3D12Resource *target) {
    UmberBytes signature = umber_output_root_signature(vertex);
    ID3D12RootSignature *root;
    CHECK(ID3D12Device_CreateRootSignature(device, 0, signature.data, signature.size,
                                           &IID_ID3D12RootSignature, (void **)&root));
    ID3D12GraphicsCommandList_SetPipelineState(list, create_pipeline(vertex, fragment, root));
    ID3D12GraphicsCommandList_SetGraphicsRootSignature(list, root);

    Heap views = create_heap(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV),
         samplers = create_heap(D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER);
    ID3D12DescriptorHeap *heaps[] = {views.heap, samplers.heap};
    ID3D12GraphicsCommandList_SetDescriptorHeaps(list, 2, heaps);
    bind_stage(umber_output_reflection(vertex), views, samplers);
    bind_stage(umber_output_reflection(fragment), views, samplers);

    const float corners[4][4] = {{-0.375f, 0.375f, 0, 0},
                                 {0.375f, 0.375f, 1, 0},
                                 {-0.375f, -0.375f, 0, 1},
                                 {0.375f, -0.375f, 1, 1}};
    D3D12_VERTEX_BUFFER_VIEW vertices = {
        ID3D12Resource_GetGPUVirtualAddress(create_buffer(corners, sizeof corners)), sizeof corners,
        sizeof corners[0]};
    ID3D12GraphicsCommandList_IASetVertexBuffers(list, 0, 1, &vertices);
    ID3D12GraphicsCommandList_IASetPrimitiveTopology(list, D3D_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);

    const float black[4] = {0, 0, 0, 1};
    D3D12_VIEWPORT viewport = {0, 0, SIDE, SIDE, 0, 1};
    D3D12_RECT scissor = {0, 0, SIDE, SIDE};
    D3D12_CPU_DESCRIPTOR_HANDLE target_view = create_heap(D3D12_DESCRIPTOR_HEAP_TYPE_RTV).cpu;
    ID3D12Device_CreateRenderTargetView(device, target, NULL, target_view);
    ID3D12GraphicsCommandList_OMSetRenderTargets(list, 1, &target_view, FALSE, NULL);
    ID3D12GraphicsCommandList_ClearRenderTargetView(list, target_view, black, 0, NULL);
    ID3D12GraphicsCommandList_RSSetViewports(list, 1, &viewport);
    ID3D12GraphicsCommandList_RSSetScissorRects(list, 1, &scissor);
    ID3D12GraphicsCommandList_DrawInstanced(list, 4, INSTANCES, 0, FIRST_INSTANCE);
}

static void start_device(void) {
    ID3D12CommandAllocator *allocator;
    D3D12_COMMAND_LIST_TYPE direct = D3D12_COMMAND_LIST_TYPE_DIRECT;
    CHECK(D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&device));
    CHECK(ID3D12Device_CreateCommandAllocator(device, direct, &IID_ID3D12CommandAllocator,
                                              (void **)&allocator));
    CHECK(ID3D12Device_CreateCommandList(device, 0, direct, allocator, NULL,
                                         &IID_ID3D12GraphicsCommandList, (void **)&list));
}

static void submit_and_wait(void) {
    D3D12_COMMAND_QUEUE_DESC description = {.Type = D3D12_COMMAND_LIST_TYPE_DIRECT};
    ID3D12CommandQueue *queue;
    ID3D12Fence *fence;
    CHECK(ID3D12Device_CreateCommandQueue(device, &description, &IID_ID3D12CommandQueue,
                                          (void **)&queue));
    CHECK(ID3D12Device_CreateFence(device, 0, 0, &IID_ID3D12Fence, (void **)&fence));
    CHECK(ID3D12GraphicsCommandList_Close(list));
    ID3D12CommandQueue_ExecuteCommandLists(queue, 1, (ID3D12CommandList **)&list);
    CHECK(ID3D12CommandQueue_Signal(queue, fence, 1));
    CHECK(ID3D12Fence_SetEventOnCompletion(fence, 1, NULL));
}

static void save_picture(ID3D12Resource *buffer, const char *path) {
    const unsigned char *texels;
    CHECK(ID3D12Resource_Map(buffer, 0, NULL, (void **)&texels));
    FILE *file = fopen(path, "wb");
    require(file != NULL, "creating the picture");
    fprintf(file, "P6 %d %d 255\n", SIDE, SIDE);
    for (int i = 0; i < SIDE * SIDE; i++)
        fwrite(texels + 4 * i, 1, 3, file);
    require(fclose(file) == 0, "writing the picture");
}

int main(int count, char **arguments) {
    require(count == 3, "usage: d3d12_draw SHADER.wgsl PICTURE.ppm");
    UmberModule *module = parse_file(arguments[1]);
    UmberOutput *vertex = emit_stage(module, UMBER_VERTEX);
    UmberOutput *fragment = emit_stage(module, UMBER_FRAGMENT);
    umber_module_free(module);

    start_device();
    ID3D12Resource *target = create_texture(SIDE, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET,
                                            D3D12_RESOURCE_STATE_RENDER_TARGET);
    ID3D12Resource *readback = create_buffer(NULL, SIDE * ROW_BYTES);
    record_draw(vertex, fragment, target);
    umber_output_free(vertex);
    umber_output_free(fragment);

    transition(target, D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_COPY_SOURCE);
    copy_texels(target, readback, SIDE, false);
    submit_and_wait();
    save_picture(readback, arguments[2]);
    return 0;
}
