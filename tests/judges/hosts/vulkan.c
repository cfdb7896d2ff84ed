// Runs jobs on Vulkan 1.3, on the first GPU or else the first device. Robust access stays off, so
// a shader's own guards are what is tested. Every image stays in the general layout.
#include <dlfcn.h>
#include <time.h>
#include <vulkan/vulkan.h>

#include "job.h"

enum { MAX_SETS = 32, MAX_OWNED = 2048, MAX_DESCRIPTORS = 4096 };

typedef void (*Destroy)(VkDevice, void *, const VkAllocationCallbacks *);
typedef struct {
    Destroy destroy;
    void *object;
} Owned;

typedef struct {
    VkBuffer buffer;
    void *mapped; // of a staging buffer
} Buffer;

typedef struct {
    VkPipelineLayout layout;
    VkDescriptorSet sets[MAX_SETS];
    uint32_t set_count;
    const JobBinding *constants;
} Layout;

static VkDevice device;
static VkPhysicalDeviceMemoryProperties memories;
static double timestamp_seconds;
static VkQueue queue;
static VkCommandBuffer commands;
static VkDescriptorPool descriptor_pool;
static VkQueryPool timestamps;

static Job job;
static VkBuffer buffers[JOB_MAX_RESOURCES];
static VkImage images[JOB_MAX_RESOURCES];
static Buffer staged_buffers[JOB_MAX_RESOURCES], staged_images[JOB_MAX_RESOURCES];
static VkSampler samplers[JOB_MAX_RESOURCES];
static Owned owned[MAX_OWNED]; // destroyed when the job ends
static uint32_t owned_count;

#define CHECK(call) check(call, #call)
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CREATE(Kind, info, object)                                                                 \
    (CHECK(vkCreate##Kind(device, info, NULL, &(object))), own((Destroy)vkDestroy##Kind, object))

static void check(VkResult result, const char *what) {
    if (result < 0) wire_fail(what, result);
}

static void own(Destroy destroy, void *object) {
    if (owned_count == MAX_OWNED) wire_fail("holding so many objects", 0);
    owned[owned_count++] = (Owned){destroy, object};
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void begin_commands(void) {
    VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO)};
    CHECK(vkBeginCommandBuffer(commands, &begin));
}

// Makes all that has been recorded visible to all that follows, the host included.
static void barrier(void) {
    VkMemoryBarrier all = {TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                           .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    vkCmdPipelineBarrier(commands, stages, stages | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0, NULL,
                         0, NULL);
}

// Runs what has been recorded, and waits for it.
static void submit(void) {
    barrier();
    CHECK(vkEndCommandBuffer(commands));
    VkSubmitInfo info = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
    begin_commands();
}

// Resources

static VkDeviceMemory allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags properties) {
    VkMemoryAllocateInfo info = {TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size};
    while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
           (memories.memoryTypes[info.memoryTypeIndex].propertyFlags & properties) != properties)
        if (++info.memoryTypeIndex == memories.memoryTypeCount) wire_fail("finding memory", 0);
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory(device, &info, NULL, &memory));
    own((Destroy)vkFreeMemory, memory);
    return memory;
}

// With `contents`, a staging buffer that holds them.
static Buffer create_buffer(uint32_t size, const void *contents) {
    VkBufferUsageFlags every_use = (VK_BUFFER_USAGE_VERTEX_BUFFER_BIT << 1) - 1;
    VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = size + 4, .usage = every_use};
    Buffer made = {0};
    CREATE(Buffer, &info, made.buffer);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, made.buffer, &needs);
    VkMemoryPropertyFlags host =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkDeviceMemory memory = allocate(needs, contents ? host : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    CHECK(vkBindBufferMemory(device, made.buffer, memory, 0));
    if (contents) {
        CHECK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &made.mapped));
        memcpy(made.mapped, contents, size);
    }
    return made;
}

static void copy_buffer(VkBuffer from, VkBuffer to, uint32_t size) {
    if (size) vkCmdCopyBuffer(commands, from, to, 1, &(VkBufferCopy){.size = size});
}

static VkImageSubresourceRange whole_image(const JobTexture *texture) {
    bool depth = texture->format.type == JOB_DEPTH;
    return (VkImageSubresourceRange){depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT,
                                     0, texture->levels, 0,
                                     texture->dimension == JOB_3D ? 1 : texture->depth};
}

static VkExtent3D level_extent(const JobTexture *texture, uint32_t level) {
    return (VkExtent3D){job_level_length(texture->width, level),
                        job_level_length(texture->height, level),
                        texture->dimension == JOB_3D ? job_level_length(texture->depth, level) : 1};
}

static void copy_image(uint32_t index, bool upload) {
    const JobTexture *texture = &job.textures[index];
    VkImageSubresourceRange whole = whole_image(texture);
    VkBuffer staging = staged_images[index].buffer;
    VkBufferImageCopy copy = {.imageSubresource = {whole.aspectMask, 0, 0, whole.layerCount}};
    for (uint32_t level = 0; level < texture->levels; level++) {
        VkExtent3D size = copy.imageExtent = level_extent(texture, level);
        copy.imageSubresource.mipLevel = level;
        if (upload)
            vkCmdCopyBufferToImage(commands, staging, images[index], VK_IMAGE_LAYOUT_GENERAL, 1,
                                   &copy);
        else
            vkCmdCopyImageToBuffer(commands, images[index], VK_IMAGE_LAYOUT_GENERAL, staging, 1,
                                   &copy);
        copy.bufferOffset +=
            size.width * size.height * size.depth * whole.layerCount * texture->format.texel_size;
    }
}

static void create_image(uint32_t index) {
    const JobTexture *texture = &job.textures[index];
    VkImageCreateInfo info = {
        TYPE(IMAGE_CREATE_INFO),
        .imageType = texture->dimension == JOB_1D   ? VK_IMAGE_TYPE_1D
                     : texture->dimension == JOB_3D ? VK_IMAGE_TYPE_3D
                                                    : VK_IMAGE_TYPE_2D,
        .format = texture->format.native,
        .extent = level_extent(texture, 0),
        .mipLevels = texture->levels,
        .arrayLayers = whole_image(texture).layerCount,
        .samples = texture->samples,
        .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    if (texture->dimension == JOB_CUBE || texture->dimension == JOB_CUBE_ARRAY)
        info.flags |= VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
    if (info.format == VK_FORMAT_B8G8R8A8_UNORM) info.flags |= VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
    if (texture->usage & JOB_USE_SAMPLED) info.usage |= VK_IMAGE_USAGE_SAMPLED_BIT;
    if (texture->usage & JOB_USE_STORAGE) info.usage |= VK_IMAGE_USAGE_STORAGE_BIT;
    if (texture->usage & JOB_USE_TARGET)
        info.usage |= texture->format.type == JOB_DEPTH
                          ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                          : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    CREATE(Image, &info, images[index]);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, images[index], &needs);
    VkDeviceMemory memory = allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    CHECK(vkBindImageMemory(device, images[index], memory, 0));

    VkImageMemoryBarrier to_general = {TYPE(IMAGE_MEMORY_BARRIER),
                                       .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                       .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = images[index],
                                       .subresourceRange = whole_image(texture)};
    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    vkCmdPipelineBarrier(commands, stages, stages, 0, 0, NULL, 0, NULL, 1, &to_general);
    if (texture->samples > 1) return;
    staged_images[index] = create_buffer(texture->data.size, texture->data.data);
    copy_image(index, true);
}

// SPIR-V has no BGRA storage format, so a shader sees such an image as RGBA.
static VkImageView create_view(uint32_t index, bool storage) {
    static const VkImageViewType types[] = {VK_IMAGE_VIEW_TYPE_1D,         VK_IMAGE_VIEW_TYPE_2D,
                                            VK_IMAGE_VIEW_TYPE_2D_ARRAY,   VK_IMAGE_VIEW_TYPE_CUBE,
                                            VK_IMAGE_VIEW_TYPE_CUBE_ARRAY, VK_IMAGE_VIEW_TYPE_3D};
    const JobTexture *texture = &job.textures[index];
    VkImageViewCreateInfo info = {
        TYPE(IMAGE_VIEW_CREATE_INFO), .image = images[index], .viewType = types[texture->dimension],
        .format = texture->format.native, .subresourceRange = whole_image(texture)};
    if (storage && info.format == VK_FORMAT_B8G8R8A8_UNORM) info.format = VK_FORMAT_R8G8B8A8_UNORM;
    VkImageView view;
    CREATE(ImageView, &info, view);
    return view;
}

static void create_resources(void) {
    for (uint32_t i = 0; i < job.buffer_count; i++) {
        WireBytes data = job.buffers[i].data;
        staged_buffers[i] = create_buffer(data.size, data.data);
        buffers[i] = create_buffer(data.size, NULL).buffer;
        copy_buffer(staged_buffers[i].buffer, buffers[i], data.size);
    }
    for (uint32_t i = 0; i < job.texture_count; i++)
        create_image(i);
    for (uint32_t i = 0; i < job.sampler_count; i++) {
        JobSampler sampler = job.samplers[i];
        VkSamplerCreateInfo info = {
            TYPE(SAMPLER_CREATE_INFO),       .magFilter = sampler.linear,
            .minFilter = sampler.linear,     .mipmapMode = sampler.linear,
            .addressModeU = sampler.address, .addressModeV = sampler.address,
            .addressModeW = sampler.address, .maxLod = VK_LOD_CLAMP_NONE};
        info.compareEnable = sampler.compare != JOB_NONE;
        if (info.compareEnable) info.compareOp = sampler.compare;
        CREATE(Sampler, &info, samplers[i]);
    }
    barrier();
}

// Descriptors

// A texture and a sampler at one binding are a combined image sampler.
static const JobBinding *partner_of(const JobPass *pass, const JobBinding *binding) {
    for (const JobBinding *other = pass->bindings; other < pass->bindings + pass->binding_count;
         other++)
        if (other != binding && other->kind != JOB_CONSTANTS && other->group == binding->group &&
            other->binding == binding->binding)
            return other;
    return NULL;
}

static bool has_descriptor(const JobPass *pass, const JobBinding *binding) {
    return binding->kind != JOB_CONSTANTS &&
           !(binding->kind == JOB_SAMPLER && partner_of(pass, binding));
}

static VkDescriptorType descriptor_type(const JobPass *pass, const JobBinding *binding) {
    bool texels = binding->format.texel_size;
    switch (binding->kind) {
    case JOB_UNIFORM: return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case JOB_READ:
        return texels ? VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    case JOB_WRITE:
        return texels ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    case JOB_SAMPLER: return VK_DESCRIPTOR_TYPE_SAMPLER;
    case JOB_SAMPLED:
        return partner_of(pass, binding) ? VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
                                         : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    default: return VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    }
}

static void write_descriptor(const JobPass *pass, const JobBinding *binding, uint32_t element,
                             VkDescriptorSet set) {
    uint32_t resource = binding->elements[element];
    VkDescriptorBufferInfo buffer = {buffers[resource], binding->offset, binding->size};
    VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkBufferView texels = VK_NULL_HANDLE;
    if (binding->format.texel_size) {
        VkBufferViewCreateInfo info = {TYPE(BUFFER_VIEW_CREATE_INFO), .buffer = buffer.buffer,
                                       .format = binding->format.native, .offset = buffer.offset,
                                       .range = buffer.range};
        CREATE(BufferView, &info, texels);
    } else if (binding->kind == JOB_SAMPLER) {
        image.sampler = samplers[resource];
    } else if (binding->kind >= JOB_SAMPLED) {
        const JobBinding *sampler = partner_of(pass, binding);
        image.imageView = create_view(resource, binding->kind != JOB_SAMPLED);
        if (sampler) image.sampler = samplers[sampler->elements[element % sampler->element_count]];
    }
    VkWriteDescriptorSet write = {
        TYPE(WRITE_DESCRIPTOR_SET),     .dstSet = set,
        .dstBinding = binding->binding, .dstArrayElement = element,
        .descriptorCount = 1,           .descriptorType = descriptor_type(pass, binding),
        .pImageInfo = &image,           .pBufferInfo = &buffer,
        .pTexelBufferView = &texels};
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
}

static VkDescriptorSetLayout create_set_layout(const JobPass *pass, uint32_t group) {
    VkDescriptorSetLayoutBinding entries[JOB_MAX_RESOURCES];
    VkDescriptorSetLayoutCreateInfo info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                            .pBindings = entries};
    for (uint32_t i = 0; i < pass->binding_count; i++) {
        const JobBinding *binding = &pass->bindings[i];
        if (binding->group == group && has_descriptor(pass, binding))
            entries[info.bindingCount++] =
                (VkDescriptorSetLayoutBinding){binding->binding, descriptor_type(pass, binding),
                                               binding->declared_count, VK_SHADER_STAGE_ALL, NULL};
    }
    VkDescriptorSetLayout layout;
    CREATE(DescriptorSetLayout, &info, layout);
    return layout;
}

static Layout create_layout(const JobPass *pass) {
    Layout made = {.set_count = 1};
    for (uint32_t i = 0; i < pass->binding_count; i++) {
        const JobBinding *binding = &pass->bindings[i];
        if (binding->kind == JOB_CONSTANTS)
            made.constants = binding;
        else if (binding->group >= made.set_count)
            made.set_count = binding->group + 1;
    }
    if (made.set_count > MAX_SETS) wire_fail("binding so high a set", made.set_count);
    VkDescriptorSetLayout set_layouts[MAX_SETS];
    for (uint32_t group = 0; group < made.set_count; group++)
        set_layouts[group] = create_set_layout(pass, group);
    VkPushConstantRange range = {VK_SHADER_STAGE_ALL, 0, made.constants ? made.constants->size : 0};
    VkPipelineLayoutCreateInfo info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO),
                                       .setLayoutCount = made.set_count, .pSetLayouts = set_layouts,
                                       .pushConstantRangeCount = made.constants != NULL,
                                       .pPushConstantRanges = &range};
    CREATE(PipelineLayout, &info, made.layout);

    VkDescriptorSetAllocateInfo sets = {
        TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = descriptor_pool,
        .descriptorSetCount = made.set_count, .pSetLayouts = set_layouts};
    CHECK(vkAllocateDescriptorSets(device, &sets, made.sets));
    for (uint32_t i = 0; i < pass->binding_count; i++) {
        const JobBinding *binding = &pass->bindings[i];
        if (!has_descriptor(pass, binding)) continue;
        for (uint32_t element = 0; element < binding->element_count; element++)
            write_descriptor(pass, binding, element, made.sets[binding->group]);
    }
    return made;
}

// Pipelines

static VkPipelineShaderStageCreateInfo create_stage(JobShader shader, VkShaderStageFlagBits stage) {
    VkShaderModuleCreateInfo module = {TYPE(SHADER_MODULE_CREATE_INFO),
                                       .codeSize = shader.code.size, .pCode = shader.code.data};
    VkPipelineShaderStageCreateInfo info = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = stage,
                                            .pName = shader.entry};
    CREATE(ShaderModule, &module, info.module);
    return info;
}

static VkPipeline create_compute_pipeline(const JobPass *pass, VkPipelineLayout layout) {
    VkComputePipelineCreateInfo info = {
        TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .stage = create_stage(pass->shaders[0], VK_SHADER_STAGE_COMPUTE_BIT), .layout = layout};
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

static VkPipelineColorBlendAttachmentState blend_state(const JobTarget *target) {
    static const VkBlendFactor factors[] = {
        VK_BLEND_FACTOR_ZERO,       VK_BLEND_FACTOR_ONE,
        VK_BLEND_FACTOR_SRC_ALPHA,  VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        VK_BLEND_FACTOR_SRC1_COLOR, VK_BLEND_FACTOR_ONE_MINUS_SRC1_COLOR,
        VK_BLEND_FACTOR_SRC1_ALPHA, VK_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA};
    VkPipelineColorBlendAttachmentState state = {.colorWriteMask = 0xF};
    if (target->source_factor == JOB_NONE) return state;
    state.blendEnable = true;
    state.srcColorBlendFactor = state.srcAlphaBlendFactor = factors[target->source_factor];
    state.dstColorBlendFactor = state.dstAlphaBlendFactor = factors[target->destination_factor];
    return state;
}

static const JobTexture *first_attachment(const JobDraw *draw) {
    return &job.textures[draw->target_count ? draw->targets[0].texture : draw->depth_texture];
}

static VkPipeline create_graphics_pipeline(const JobPass *pass, VkPipelineLayout layout) {
    const JobDraw *draw = &pass->draw;
    const JobTexture *frame = first_attachment(draw);
    bool has_depth = draw->depth_texture != JOB_NONE;

    VkVertexInputBindingDescription slots[JOB_MAX_INPUTS];
    VkVertexInputAttributeDescription attributes[JOB_MAX_INPUTS];
    VkPipelineColorBlendAttachmentState blends[JOB_MAX_TARGETS];
    VkFormat formats[JOB_MAX_TARGETS];
    for (uint32_t i = 0; i < draw->vertices_count; i++)
        slots[i] = (VkVertexInputBindingDescription){i, draw->vertices[i].stride,
                                                     draw->vertices[i].per_instance};
    for (uint32_t i = 0; i < draw->attribute_count; i++) {
        JobAttribute given = draw->attributes[i];
        attributes[i] = (VkVertexInputAttributeDescription){given.location, given.slot,
                                                            given.format.native, given.offset};
    }
    for (uint32_t i = 0; i < draw->target_count; i++) {
        blends[i] = blend_state(&draw->targets[i]);
        formats[i] = job.textures[draw->targets[i].texture].format.native;
    }

    VkPipelineShaderStageCreateInfo stages[] = {
        create_stage(pass->shaders[0], VK_SHADER_STAGE_VERTEX_BIT),
        create_stage(pass->shaders[1], VK_SHADER_STAGE_FRAGMENT_BIT)};
    VkPipelineVertexInputStateCreateInfo inputs = {
        TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
        .vertexBindingDescriptionCount = draw->vertices_count, .pVertexBindingDescriptions = slots,
        .vertexAttributeDescriptionCount = draw->attribute_count,
        .pVertexAttributeDescriptions = attributes};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO), .topology = draw->topology};
    // Upside down, as WebGPU's clip space needs.
    VkViewport viewport = {0, frame->height, frame->width, -(float)frame->height, 0, 1};
    VkRect2D scissor = {.extent = {frame->width, frame->height}};
    VkPipelineViewportStateCreateInfo view = {TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
                                              .viewportCount = 1, .pViewports = &viewport,
                                              .scissorCount = 1, .pScissors = &scissor};
    VkPipelineRasterizationStateCreateInfo raster = {TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
                                                     .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo multisample = {
        TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO), .rasterizationSamples = frame->samples};
    VkPipelineDepthStencilStateCreateInfo depth = {
        TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO), .depthTestEnable = has_depth,
        .depthWriteEnable = has_depth, .depthCompareOp = has_depth ? draw->depth_compare : 0};
    VkPipelineColorBlendStateCreateInfo blend = {TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
                                                 .attachmentCount = draw->target_count,
                                                 .pAttachments = blends};
    VkPipelineRenderingCreateInfo rendering = {
        TYPE(PIPELINE_RENDERING_CREATE_INFO), .colorAttachmentCount = draw->target_count,
        .pColorAttachmentFormats = formats,
        .depthAttachmentFormat = has_depth ? job.textures[draw->depth_texture].format.native : 0};
    VkGraphicsPipelineCreateInfo info = {TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
                                         .pNext = &rendering,
                                         .stageCount = 2,
                                         .pStages = stages,
                                         .pVertexInputState = &inputs,
                                         .pInputAssemblyState = &assembly,
                                         .pViewportState = &view,
                                         .pRasterizationState = &raster,
                                         .pMultisampleState = &multisample,
                                         .pDepthStencilState = &depth,
                                         .pColorBlendState = &blend,
                                         .layout = layout};
    VkPipeline pipeline;
    CHECK(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

// Passes

static VkRenderingAttachmentInfo attachment(uint32_t texture, bool clears, const float clear[4]) {
    VkRenderingAttachmentInfo info = {
        TYPE(RENDERING_ATTACHMENT_INFO), .imageView = create_view(texture, false),
        .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
        .loadOp = clears ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD};
    JobSampleType type = job.textures[texture].format.type;
    for (int i = 0; i < 4; i++) {
        if (type == JOB_UINT || type == JOB_SINT)
            info.clearValue.color.uint32[i] = (uint32_t)(int64_t)clear[i];
        else
            info.clearValue.color.float32[i] = clear[i];
    }
    return info;
}

static void record_draw(const JobDraw *draw) {
    const JobTexture *frame = first_attachment(draw);
    VkRenderingAttachmentInfo colors[JOB_MAX_TARGETS], depth;
    VkRenderingInfo info = {
        TYPE(RENDERING_INFO), .renderArea.extent = {frame->width, frame->height}, .layerCount = 1,
        .colorAttachmentCount = draw->target_count, .pColorAttachments = colors};
    for (uint32_t i = 0; i < draw->target_count; i++) {
        const JobTarget *target = &draw->targets[i];
        colors[i] = attachment(target->texture, target->clears, target->clear);
    }
    if (draw->depth_texture != JOB_NONE) {
        depth = attachment(draw->depth_texture, draw->depth_clears, (float[4]){draw->depth_clear});
        info.pDepthAttachment = &depth;
    }
    vkCmdBeginRendering(commands, &info);
    for (uint32_t i = 0; i < draw->vertices_count; i++)
        vkCmdBindVertexBuffers(commands, i, 1, &buffers[draw->vertices[i].buffer],
                               &(VkDeviceSize){0});
    if (draw->index_buffer == JOB_NONE) {
        vkCmdDraw(commands, draw->count, draw->instances, draw->first_vertex, draw->first_instance);
    } else {
        vkCmdBindIndexBuffer(commands, buffers[draw->index_buffer], 0, VK_INDEX_TYPE_UINT32);
        vkCmdDrawIndexed(commands, draw->count, draw->instances, 0, (int32_t)draw->first_vertex,
                         draw->first_instance);
    }
    vkCmdEndRendering(commands);
}

// Gives the seconds that the GPU took.
static double run_once(const JobPass *pass, const Layout *layout, VkPipeline pipeline) {
    VkPipelineBindPoint point =
        pass->is_draw ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE;
    vkCmdBindPipeline(commands, point, pipeline);
    vkCmdBindDescriptorSets(commands, point, layout->layout, 0, layout->set_count, layout->sets, 0,
                            NULL);
    const JobBinding *constants = layout->constants;
    if (constants)
        vkCmdPushConstants(commands, layout->layout, VK_SHADER_STAGE_ALL, 0, constants->size,
                           (char *)job.buffers[constants->elements[0]].data.data +
                               constants->offset);
    vkCmdResetQueryPool(commands, timestamps, 0, 2);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps, 0);
    if (pass->is_draw)
        record_draw(&pass->draw);
    else
        vkCmdDispatch(commands, pass->groups[0], pass->groups[1], pass->groups[2]);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps, 1);
    submit();
    uint64_t ticks[2];
    CHECK(vkGetQueryPoolResults(device, timestamps, 0, 2, sizeof ticks, ticks, sizeof *ticks,
                                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    return (double)(ticks[1] - ticks[0]) * timestamp_seconds;
}

static void run_pass(const JobPass *pass, double seconds[2]) {
    Layout layout = create_layout(pass);
    double start = now();
    VkPipeline pipeline = pass->is_draw ? create_graphics_pipeline(pass, layout.layout)
                                        : create_compute_pipeline(pass, layout.layout);
    seconds[0] = now() - start;
    own((Destroy)vkDestroyPipeline, pipeline);
    for (uint32_t i = 0; i < pass->repeats; i++) {
        double taken = run_once(pass, &layout, pipeline);
        if (i == 0 || taken < seconds[1]) seconds[1] = taken;
    }
}

static void run_job(void) {
    double seconds[JOB_MAX_PASSES][2] = {{0}};
    create_resources();
    for (uint32_t i = 0; i < job.pass_count; i++)
        run_pass(&job.passes[i], seconds[i]);

    for (uint32_t i = 0; i < job.buffer_count; i++)
        if (job.buffers[i].read_back)
            copy_buffer(buffers[i], staged_buffers[i].buffer, job.buffers[i].data.size);
    for (uint32_t i = 0; i < job.texture_count; i++)
        if (job.textures[i].read_back) copy_image(i, false);
    submit();

    wire_reply_text("");
    for (uint32_t i = 0; i < job.buffer_count; i++)
        if (job.buffers[i].read_back)
            wire_reply(staged_buffers[i].mapped, job.buffers[i].data.size);
    for (uint32_t i = 0; i < job.texture_count; i++)
        if (job.textures[i].read_back)
            wire_reply(staged_images[i].mapped, job.textures[i].data.size);
    for (uint32_t i = 0; i < 2 * job.pass_count; i++)
        wire_reply_seconds(seconds[i / 2][i % 2]);
    wire_end_reply();

    CHECK(vkResetDescriptorPool(device, descriptor_pool, 0));
    while (owned_count) {
        Owned last = owned[--owned_count];
        last.destroy(device, last.object, NULL);
    }
}

// The device

static VkPhysicalDevice choose_adapter(void) {
    VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application};
    VkInstance instance;
    CHECK(vkCreateInstance(&info, NULL, &instance));
    VkPhysicalDevice adapters[16];
    uint32_t count = 16;
    CHECK(vkEnumeratePhysicalDevices(instance, &count, adapters));
    if (!count) wire_fail("finding a device", 0);
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(adapters[i], &properties);
        if (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) return adapters[i];
    }
    return adapters[0];
}

// The first family of queues does everything, on every driver that this has met.
static void create_device(void) {
    VkPhysicalDevice adapter = choose_adapter();
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(adapter, &properties);
    vkGetPhysicalDeviceMemoryProperties(adapter, &memories);
    timestamp_seconds = properties.limits.timestampPeriod * 1e-9;

    VkPhysicalDeviceVulkan13Features features_13 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES)};
    VkPhysicalDeviceVulkan12Features features_12 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                                    .pNext = &features_13};
    VkPhysicalDeviceVulkan11Features features_11 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES),
                                                    .pNext = &features_12};
    VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &features_11};
    vkGetPhysicalDeviceFeatures2(adapter, &features);
    features.features.robustBufferAccess = features_13.robustImageAccess = false;

    VkDeviceQueueCreateInfo queues = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                      .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO), .pNext = &features,
                               .queueCreateInfoCount = 1, .pQueueCreateInfos = &queues};
    CHECK(vkCreateDevice(adapter, &info, NULL, &device));
    vkGetDeviceQueue(device, 0, 0, &queue);
}

static void create_pools(void) {
    VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO),
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandBufferAllocateInfo buffer = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                          .commandBufferCount = 1};
    CHECK(vkCreateCommandPool(device, &pool, NULL, &buffer.commandPool));
    CHECK(vkAllocateCommandBuffers(device, &buffer, &commands));
    begin_commands();

    enum { TYPE_COUNT = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER + 1 };
    VkDescriptorPoolSize sizes[TYPE_COUNT];
    for (uint32_t type = 0; type < TYPE_COUNT; type++)
        sizes[type] = (VkDescriptorPoolSize){type, MAX_DESCRIPTORS};
    VkDescriptorPoolCreateInfo descriptors = {TYPE(DESCRIPTOR_POOL_CREATE_INFO),
                                              .maxSets = MAX_SETS * JOB_MAX_PASSES,
                                              .poolSizeCount = TYPE_COUNT, .pPoolSizes = sizes};
    CHECK(vkCreateDescriptorPool(device, &descriptors, NULL, &descriptor_pool));

    VkQueryPoolCreateInfo queries = {TYPE(QUERY_POOL_CREATE_INFO),
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2};
    CHECK(vkCreateQueryPool(device, &queries, NULL, &timestamps));
}

int main(void) {
    // The code that lavapipe makes for f16 calls libm, and crashes unless its symbols are global.
    if (!dlopen("libm.so.6", RTLD_NOW | RTLD_GLOBAL)) wire_fail("loading libm", 0);
    create_device();
    create_pools();
    while (job_receive(&job))
        run_job();
    return 0;
}
