// Buffers, textures and samplers: their descriptions and their handles.
#include "dxil/translate.h"

#include "lower/d3d_limits.h"

enum { FEW_UAVS = 8 };

static DxShape texture_shape(TextureInfo texture) {
    static const uint8_t shapes[][2] = {
        [DIMENSION_1D] = {DX_TEXTURE_1D, DX_TEXTURE_1D_ARRAY},
        [DIMENSION_2D] = {DX_TEXTURE_2D, DX_TEXTURE_2D_ARRAY},
        [DIMENSION_3D] = {DX_TEXTURE_3D, DX_TEXTURE_3D},
        [DIMENSION_CUBE] = {DX_TEXTURE_CUBE, DX_TEXTURE_CUBE_ARRAY},
        [DIMENSION_BUFFER] = {DX_TYPED_BUFFER, DX_TYPED_BUFFER},
    };
    if (texture.multisampled) return texture.arrayed ? DX_TEXTURE_2D_MS_ARRAY : DX_TEXTURE_2D_MS;
    return shapes[texture.dimension][texture.arrayed];
}

static void describe_texture(DxResource *resource, TextureInfo texture) {
    Scalar texel = texture.texture_class == TEXTURE_DEPTH ? SCALAR_F32 : texture.texel;
    resource->shape = texture_shape(texture);
    resource->texel = dx_scalar_type(texel);
    resource->component = dx_component_type(texel);
    resource->channels = texture.texture_class == TEXTURE_DEPTH ? 1 : 4;
    if (resource->resource_class != DX_UAV) return;
    ChannelKind kind = texel_formats[texture.format].kind;
    if (kind == CHANNEL_UNORM || kind == CHANNEL_SNORM)
        resource->component = kind == CHANNEL_UNORM ? DX_COMPONENT_UNORM : DX_COMPONENT_SNORM;
    // Every device loads these, and atomics need them, if they are declared as one channel.
    if (texture.format == FORMAT_R32UINT || texture.format == FORMAT_R32SINT ||
        texture.format == FORMAT_R32FLOAT)
        resource->channels = 1;
}

static void describe_buffer(DxTranslator *translator, DxResource *resource,
                            const TypeInfo *contents) {
    if (resource->resource_class != DX_CBV) {
        bool is_structured = resource->global->part == UMBER_PART_SAMPLER_INDICES;
        resource->shape = is_structured ? DX_STRUCTURED_BUFFER : DX_RAW_BUFFER;
        resource->size = is_structured ? sizeof(uint32_t) : 0;
        return;
    }
    d3d_check_uniform_buffer(translator->shader, resource->global, contents->size);
    resource->shape = DX_CONSTANT_BUFFER;
    resource->size = contents->holds & HOLDS_RUNTIME_SIZE
                         ? D3D_LARGEST_UNIFORM_BUFFER
                         : (uint32_t)align_up(max_u32(contents->size, 1), 16);
}

// The two words of DXIL's DxilResourceProperties.
static DxValue resource_properties(DxCode *code, const DxResource *resource) {
    enum { IS_UAV = 1 << 12, IS_COHERENT = 1 << 14, IS_COMPARISON = 1 << 15 };
    uint32_t kind = resource->shape | (resource->is_comparison ? IS_COMPARISON : 0);
    if (resource->resource_class == DX_UAV)
        kind |= IS_UAV | (resource->global->coherent ? IS_COHERENT : 0);
    DxValue words[2];
    words[0] = dx_u32(code, kind);
    words[1] = dx_u32(code, resource->channels ? resource->component | resource->channels << 8
                                               : resource->size);
    return dx_aggregate(code, dx_signature_type(code, 'P', DX_VOID), words, COUNT_OF(words));
}

static DxValue resource_binding(DxCode *code, const DxResource *resource) {
    DxValue fields[4];
    fields[0] = dx_u32(code, resource->global->target.index);
    fields[1] = dx_u32(code, dx_last_register(resource));
    fields[2] = dx_u32(code, resource->global->target.space);
    fields[3] = dx_constant(code, DX_I8, resource->resource_class);
    return dx_aggregate(code, dx_signature_type(code, 'B', DX_VOID), fields, COUNT_OF(fields));
}

uint32_t dx_resource_of(DxTranslator *translator, Value global) {
    uint32_t *known = &translator->global_resources[value_index(global)];
    if (*known) return *known - 1;
    static const char letters[DX_CLASS_COUNT] = {
        [DX_SRV] = 't', [DX_UAV] = 'u', [DX_CBV] = 'b', [DX_SAMPLER] = 's'};
    DxCode *code = translator->code;
    DxResource resource = {.global = shader_global(translator->shader, global), .count = 1};
    while (resource.resource_class < DX_SAMPLER &&
           letters[resource.resource_class] != resource.global->register_class)
        resource.resource_class++;
    Type type = resource.global->type;
    const TypeInfo *info = type_info(translator->pool, type);
    if (info->kind == KIND_ARRAY) {
        resource.is_array = true;
        resource.count = info->count;
        type = info->element;
        info = type_info(translator->pool, type);
    }
    if (info->kind == KIND_TEXTURE) {
        describe_texture(&resource, info->texture);
    } else if (info->kind == KIND_SAMPLER) {
        resource.shape = DX_SAMPLER_STATE;
        resource.is_comparison = type == TYPE_SAMPLER_COMPARISON;
    } else {
        describe_buffer(translator, &resource, type_info(translator->pool, info->element));
    }
    if (translator->module->shader_model >= 66) {
        resource.identity = resource_binding(code, &resource);
        resource.properties = resource_properties(code, &resource);
    } else {
        // A constant of its own, which dx_list_resources sets to the id.
        resource.identity = dx_append(code, (DxNode){.kind = DX_CONSTANT, .type = DX_I32});
    }
    ARRAY_PUSH(translator->context, translator->module->resources, resource);
    *known = translator->module->resources.count;
    return *known - 1;
}

static DxValue hoist_if(DxCode *code, bool is_hoisted, DxValue value) {
    if (is_hoisted) {
        DxNode *node = dx_node(code, value);
        node->flags |= DX_HOISTED;
        node->block = node->region = 0;
    }
    return value;
}

DxValue dx_handle(DxTranslator *translator, uint32_t resource, DxValue index, bool is_non_uniform) {
    DxCode *code = translator->code;
    const DxResource *described = &translator->module->resources.items[resource];
    bool is_fixed = !index || dx_is_constant(code, index);
    uint32_t first = described->global->target.index;
    DxValue slot = dx_position(code, index, 1, first);
    // The validator rejects a constant index out of range.
    if (is_fixed && dx_constant_bits(code, slot) - first > dx_last_register(described) - first)
        slot = dx_u32(code, first);
    DxValue varies = dx_constant(code, DX_I1, is_non_uniform && !is_fixed);
    if (translator->module->shader_model < 66) {
        DxValue resource_class = dx_constant(code, DX_I8, described->resource_class);
        return hoist_if(code, is_fixed,
                        dx_call(code, DX_CreateHandle, DX_VOID,
                                (DxValue[]){resource_class, described->identity, slot, varies}));
    }
    DxValue bare = hoist_if(code, is_fixed,
                            dx_call(code, DX_CreateHandleFromBinding, DX_VOID,
                                    (DxValue[]){described->identity, slot, varies}));
    return hoist_if(
        code, is_fixed,
        dx_call(code, DX_AnnotateHandle, DX_VOID, (DxValue[]){bare, described->properties}));
}

const DxPlace *dx_buffer_place(DxTranslator *translator, uint32_t resource, DxValue handle,
                               Type pointer) {
    bool is_uniform = translator->module->resources.items[resource].resource_class == DX_CBV;
    DxPlace place = {
        .kind = is_uniform ? DX_IN_UNIFORM : DX_IN_STORAGE, .base = resource, .handle = handle};
    place.type = type_element(translator->pool, pointer);
    return dx_keep_place(translator, place);
}

uint32_t dx_resource_epoch(DxTranslator *translator, uint32_t resource) {
    const DxResource *described = &translator->module->resources.items[resource];
    if (described->resource_class != DX_UAV) return 0;
    return described->global->coherent
               ? ++translator->epoch
               : max_u32(translator->buffer_epoch, translator->general_epoch);
}

void dx_list_resources(DxModule *module) {
    uint32_t counts[DX_CLASS_COUNT] = {0}, kept = 0;
    uint64_t uav_descriptors = 0;
    for (uint32_t i = 0; i < module->resources.count; i++) {
        DxResource resource = module->resources.items[i];
        DxNode *identity = dx_node(&module->code, resource.identity);
        if (!(identity->flags & DX_LIVE)) continue;
        resource.global->in_code = true;
        resource.id = counts[resource.resource_class]++;
        if (identity->kind == DX_CONSTANT) identity->a = resource.id;
        if (resource.resource_class == DX_UAV)
            uav_descriptors += resource.count ? resource.count : UINT32_MAX;
        if (resource.shape == DX_RAW_BUFFER || resource.shape == DX_STRUCTURED_BUFFER)
            dx_add_feature(module, DX_FEATURE_RAW_BUFFERS);
        module->resources.items[kept++] = resource;
    }
    module->resources.count = kept;
    if (uav_descriptors > FEW_UAVS) dx_add_feature(module, DX_FEATURE_MANY_UAVS);
    if (uav_descriptors && module->shader->entry->stage == UMBER_VERTEX)
        dx_add_feature(module, DX_FEATURE_UAVS_IN_VERTEX);
    if (uav_descriptors && module->shader_model >= 67)
        dx_add_feature(module, DX_FEATURE_NO_ALIASING);
}

static const char *texel_type_name(DxType texel) {
    if (texel == DX_F32) return "float";
    return texel == DX_I32 ? "int" : "long long";
}

// The names follow DXC's, for tools that read them.
static DxType descriptor_type(DxCode *code, const DxResource *resource) {
    static const char *const shapes[] = {"",
                                         "Texture1D",
                                         "Texture2D",
                                         "Texture2DMS",
                                         "Texture3D",
                                         "TextureCube",
                                         "Texture1DArray",
                                         "Texture2DArray",
                                         "Texture2DMSArray",
                                         "TextureCubeArray",
                                         "Buffer",
                                         "ByteAddressBuffer",
                                         "StructuredBuffer<int>",
                                         "Constants",
                                         "SamplerState"};
    Buffer name = {.context = code->context};
    DxType member = DX_I32;
    buffer_add_string(&name, resource->channels || resource->shape == DX_STRUCTURED_BUFFER
                                 ? "class."
                                 : "struct.");
    buffer_add_string(&name, resource->resource_class == DX_UAV ? "RW" : "");
    buffer_add_string(&name,
                      resource->is_comparison ? "SamplerComparisonState" : shapes[resource->shape]);
    if (resource->shape == DX_CONSTANT_BUFFER) {
        buffer_add_decimal(&name, resource->size);
        member = dx_array_type(code, dx_vector_type(code, DX_I32, 4), resource->size / 16);
    } else if (resource->channels) {
        bool is_vector = resource->channels > 1;
        buffer_add_string(&name, is_vector ? "<vector<" : "<");
        buffer_add_string(&name, texel_type_name(resource->texel));
        buffer_add_string(&name, is_vector ? ", 4> >" : ">");
        member =
            is_vector ? dx_vector_type(code, resource->texel, resource->channels) : resource->texel;
    }
    return dx_struct_type(code, (Text){name.data, (uint32_t)name.size}, &member, 1);
}

DxType dx_resource_type(DxCode *code, const DxResource *resource) {
    DxType type = descriptor_type(code, resource);
    return dx_pointer_type(code,
                           resource->is_array ? dx_array_type(code, type, resource->count) : type,
                           DX_PRIVATE_SPACE);
}
