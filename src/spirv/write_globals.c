// Declares SPIR-V's variables at module scope: memory, descriptors, and the stage's inputs and
// outputs.
#include "lower/layout.h"
#include "lower/varyings.h"
#include "spirv/writer.h"

SpvStorageClass spv_storage_class(const SpvWriter *writer, AddressSpace space) {
    static const uint8_t classes[] = {
        [SPACE_FUNCTION] = SpvStorageClassFunction,
        [SPACE_PRIVATE] = SpvStorageClassPrivate,
        [SPACE_WORKGROUP] = SpvStorageClassWorkgroup,
        [SPACE_UNIFORM] = SpvStorageClassUniform,
        [SPACE_STORAGE] = SpvStorageClassStorageBuffer,
        [SPACE_IMMEDIATE] = SpvStorageClassPushConstant,
        [SPACE_HANDLE] = SpvStorageClassUniformConstant,
    };
    return space == SPACE_STORAGE && writer->version < 13 ? SpvStorageClassUniform : classes[space];
}

SpvId spv_variable(SpvWriter *writer, SpvStorageClass storage, SpvId type, SpvId initializer) {
    SpvId pointer = spv_pointer_type(writer, storage, type);
    const uint32_t operands[] = {pointer, spv_new_id(writer), storage, initializer};
    spv_add(writer, &writer->declarations, SpvOpVariable, operands, initializer ? 4 : 3);
    if (writer->version >= 14 || storage == SpvStorageClassInput ||
        storage == SpvStorageClassOutput)
        ARRAY_PUSH(writer->context, writer->interface, operands[1]);
    return operands[1];
}

// ---- Memory and descriptors --------------------------------------------------------------------

void spv_require_indexing(SpvWriter *writer, const Global *global, bool non_uniform) {
    static const struct {
        uint16_t dynamic, non_uniform;
    } capabilities[] = {{SpvCapabilityUniformBufferArrayDynamicIndexing,
                         SpvCapabilityUniformBufferArrayNonUniformIndexing},
                        {SpvCapabilityStorageBufferArrayDynamicIndexing,
                         SpvCapabilityStorageBufferArrayNonUniformIndexing},
                        {SpvCapabilitySampledImageArrayDynamicIndexing,
                         SpvCapabilitySampledImageArrayNonUniformIndexing},
                        {SpvCapabilityStorageImageArrayDynamicIndexing,
                         SpvCapabilityStorageImageArrayNonUniformIndexing},
                        {SpvCapabilityUniformTexelBufferArrayDynamicIndexing,
                         SpvCapabilityUniformTexelBufferArrayNonUniformIndexing},
                        {SpvCapabilityStorageTexelBufferArrayDynamicIndexing,
                         SpvCapabilityStorageTexelBufferArrayNonUniformIndexing}};
    uint32_t row = global->space == SPACE_STORAGE;
    if (global->space == SPACE_HANDLE) {
        TextureInfo texture =
            type_info(writer->pool, type_element(writer->pool, global->type))->texture;
        row = (texture.dimension == DIMENSION_BUFFER ? 4 : 2) +
              (texture.texture_class == TEXTURE_STORAGE);
    }
    if (non_uniform) spv_require(writer, SpvCapabilityShaderNonUniform);
    spv_require(writer, non_uniform ? capabilities[row].non_uniform : capabilities[row].dynamic);
}

static SpvId spv_descriptor_type(SpvWriter *writer, const Global *global, Type descriptor) {
    if (global->space == SPACE_HANDLE) {
        SpvId handle = spv_type(writer, descriptor);
        return global->sampler ? spv_intern(writer, SpvOpTypeSampledImage, &handle, 1) : handle;
    }
    Type contents = type_element(writer->pool, descriptor);
    if (type_info(writer->pool, contents)->holds & HOLDS_16_BITS)
        spv_require(writer, global->space == SPACE_STORAGE ? SpvCapabilityStorageBuffer16BitAccess
                            : global->space == SPACE_UNIFORM
                                ? SpvCapabilityUniformAndStorageBuffer16BitAccess
                                : SpvCapabilityStoragePushConstant16);
    bool is_buffer_block = global->space == SPACE_STORAGE && writer->version < 13;
    return spv_block_type(writer, contents,
                          is_buffer_block ? SpvDecorationBufferBlock : SpvDecorationBlock);
}

static void spv_decorate_access(SpvWriter *writer, SpvId id, const Global *global,
                                Type descriptor) {
    const TypeInfo *info = type_info(writer->pool, descriptor);
    bool is_image = info->kind == KIND_TEXTURE && info->texture.texture_class == TEXTURE_STORAGE;
    if (!is_image && global->space != SPACE_STORAGE) return;
    Access access = is_image ? info->texture.access : info->access;
    if (access == ACCESS_READ) SPV_DECORATE(writer, id, SpvDecorationNonWritable);
    if (access == ACCESS_WRITE && is_image) SPV_DECORATE(writer, id, SpvDecorationNonReadable);
    // In the GLSL450 memory model, a barrier orders only the accesses that are coherent.
    if (global->coherent || (writer->synchronizes_storage && access == ACCESS_READ_WRITE))
        SPV_DECORATE(writer, id, SpvDecorationCoherent);
}

static SpvGlobal spv_declare_resource(SpvWriter *writer, const Global *global) {
    Type descriptor = global_pointer_type(writer->pool, global);
    SpvGlobal made = {.descriptor_type = spv_descriptor_type(writer, global, descriptor)};
    SpvId type = made.descriptor_type;
    uint32_t count = type_info(writer->pool, global->type)->count;
    if (descriptor != global->type && count) {
        type = spv_intern(writer, SpvOpTypeArray, SPV_WORDS(type, spv_u32(writer, count)));
    } else if (descriptor != global->type) {
        spv_require(writer, SpvCapabilityRuntimeDescriptorArray);
        type = spv_intern(writer, SpvOpTypeRuntimeArray, &type, 1);
    }
    made.id = spv_variable(writer, spv_storage_class(writer, global->space), type, 0);
    if (global->space == SPACE_IMMEDIATE) return made;
    SPV_DECORATE(writer, made.id, SpvDecorationDescriptorSet, global->target.space);
    SPV_DECORATE(writer, made.id, SpvDecorationBinding, global->target.index);
    spv_decorate_access(writer, made.id, global, descriptor);
    return made;
}

const SpvGlobal *spv_global(SpvWriter *writer, Value value) {
    SpvGlobal *declared = &writer->globals[value_index(value)];
    if (declared->id) return declared;
    Global *global = shader_global(writer->shader, value);
    global->in_code = true;
    if (global->space == SPACE_PRIVATE || global->space == SPACE_WORKGROUP) {
        Type contents = type_element(writer->pool, global->type);
        SpvId type = spv_type(writer, contents), initializer = 0;
        if (global->space == SPACE_PRIVATE)
            initializer =
                spv_constant(writer, global->initializer ? global->initializer
                                                         : constant_zero(writer->pool, contents));
        declared->id =
            spv_variable(writer, spv_storage_class(writer, global->space), type, initializer);
    } else {
        *declared = spv_declare_resource(writer, global);
    }
    spv_name(writer, declared->id, global->name);
    return declared;
}

// ---- Inputs and outputs ------------------------------------------------------------------------

static SpvCapability spv_builtin_capability(BuiltinValue builtin, bool is_output) {
    switch (builtin) {
    case BUILTIN_CLIP_DISTANCES: return SpvCapabilityClipDistance;
    case BUILTIN_CULL_DISTANCES: return SpvCapabilityCullDistance;
    case BUILTIN_PRIMITIVE_INDEX: return SpvCapabilityGeometry;
    case BUILTIN_SAMPLE_INDEX:
    case BUILTIN_SAMPLE_POSITION: return SpvCapabilitySampleRateShading;
    case BUILTIN_SUBGROUP_INVOCATION_ID:
    case BUILTIN_SUBGROUP_SIZE:
    case BUILTIN_SUBGROUP_ID:
    case BUILTIN_NUM_SUBGROUPS: return SpvCapabilityGroupNonUniform;
    case BUILTIN_BASE_VERTEX:
    case BUILTIN_BASE_INSTANCE:
    case BUILTIN_DRAW_INDEX: return SpvCapabilityDrawParameters;
    case BUILTIN_VIEW_INDEX: return SpvCapabilityMultiView;
    case BUILTIN_LAYER:
        return is_output ? SpvCapabilityShaderViewportIndexLayerEXT : SpvCapabilityGeometry;
    case BUILTIN_VIEWPORT_INDEX:
        return is_output ? SpvCapabilityShaderViewportIndexLayerEXT : SpvCapabilityMultiViewport;
    case BUILTIN_STENCIL_REFERENCE: return SpvCapabilityStencilExportEXT;
    case BUILTIN_BARYCENTRICS: return SpvCapabilityFragmentBarycentricKHR;
    case BUILTIN_SHADING_RATE: return SpvCapabilityFragmentShadingRateKHR;
    default: return SpvCapabilityShader;
    }
}

static void spv_decorate_builtin(SpvWriter *writer, SpvId id, Io io, bool is_output) {
    static const uint16_t builtins[BUILTIN_COUNT] = {
#define SPV(name) SpvBuiltIn##name
#define X(id, wgsl, type, inputs, outputs, hlsl, spirv) [BUILTIN_##id] = spirv,
#include "ir/builtin_values.def"
#undef X
#undef SPV
    };
    SpvBuiltIn builtin = builtins[io.builtin];
    if (io.builtin == BUILTIN_POSITION && !is_output) builtin = SpvBuiltInFragCoord;
    if (io.builtin == BUILTIN_BARYCENTRICS && io.interpolation == INTERPOLATE_LINEAR)
        builtin = SpvBuiltInBaryCoordNoPerspKHR;
    if (io.builtin == BUILTIN_SHADING_RATE && is_output)
        builtin = SpvBuiltInPrimitiveShadingRateKHR;
    SPV_DECORATE(writer, id, SpvDecorationBuiltIn, builtin);
    spv_require(writer, spv_builtin_capability(io.builtin, is_output));
    if (io.builtin == BUILTIN_PRIMITIVE_INDEX) writer->shader->needs |= UMBER_NEEDS_PRIMITIVE_INDEX;
    if (io.builtin == BUILTIN_STENCIL_REFERENCE)
        ARRAY_PUSH(writer->context, writer->modes, SpvExecutionModeStencilRefReplacingEXT);
    if (io.builtin != BUILTIN_FRAG_DEPTH) return;
    ARRAY_PUSH(writer->context, writer->modes, SpvExecutionModeDepthReplacing);
    if (io.depth_mode != DEPTH_ANY)
        ARRAY_PUSH(writer->context, writer->modes,
                   io.depth_mode == DEPTH_LESS ? SpvExecutionModeDepthLess
                                               : SpvExecutionModeDepthGreater);
}

static void spv_decorate_interpolation(SpvWriter *writer, SpvId id, const Varying *varying) {
    Io io = varying->io;
    if (varying_is_flat(varying)) {
        SPV_DECORATE(writer, id, SpvDecorationFlat);
        return;
    }
    if (io.builtin) return;
    if (io.interpolation == INTERPOLATE_LINEAR)
        SPV_DECORATE(writer, id, SpvDecorationNoPerspective);
    if (io.sampling == SAMPLING_CENTROID) SPV_DECORATE(writer, id, SpvDecorationCentroid);
    if (io.sampling == SAMPLING_SAMPLE) {
        spv_require(writer, SpvCapabilitySampleRateShading);
        SPV_DECORATE(writer, id, SpvDecorationSample);
    }
}

static SpvId spv_declare_varying(SpvWriter *writer, const Varying *varying, bool is_output) {
    Io io = varying->io;
    Type type = varying_wide_type(varying);
    if (io.builtin == BUILTIN_SAMPLE_MASK) type = type_array(writer->pool, type, 1);
    SpvId id = spv_variable(writer, is_output ? SpvStorageClassOutput : SpvStorageClassInput,
                            spv_type(writer, type), 0);
    spv_name(writer, id, varying->name);
    if (io.builtin)
        spv_decorate_builtin(writer, id, io, is_output);
    else
        SPV_DECORATE(writer, id, SpvDecorationLocation, io.location);
    if (io.component) SPV_DECORATE(writer, id, SpvDecorationComponent, io.component);
    if (io.has_blend_source) {
        SPV_DECORATE(writer, id, SpvDecorationIndex, io.blend_source);
        if (io.blend_source) writer->shader->needs |= UMBER_NEEDS_DUAL_SOURCE_BLENDING;
    }
    if (io.invariant && is_output) SPV_DECORATE(writer, id, SpvDecorationInvariant);
    UmberStage stage = writer->shader->entry->stage;
    if (is_output ? stage == UMBER_VERTEX && !io.builtin : stage == UMBER_FRAGMENT)
        spv_decorate_interpolation(writer, id, varying);
    return id;
}

void spv_declare_varyings(SpvWriter *writer) {
    const Shader *shader = writer->shader;
    writer->inputs = NEW(writer->context, SpvId, shader->inputs.count + shader->outputs.count + 1);
    writer->outputs = writer->inputs + shader->inputs.count;
    for (uint32_t i = 0; i < shader->inputs.count; i++)
        writer->inputs[i] = spv_declare_varying(writer, &shader->inputs.items[i], false);
    for (uint32_t i = 0; i < shader->outputs.count; i++)
        writer->outputs[i] = spv_declare_varying(writer, &shader->outputs.items[i], true);
}

void spv_write_default_outputs(SpvWriter *writer) {
    if (!shader_lacks_point_size(writer->shader)) return;
    Varying point_size = {.type = TYPE_F32, .io.builtin = BUILTIN_POINT_SIZE};
    SpvId variable = spv_declare_varying(writer, &point_size, true);
    SpvId one = spv_constant(writer, constant_float(writer->pool, TYPE_F32, 1));
    SPV_CODE(writer, SpvOpStore, variable, one);
}

static SpvId spv_varying_address(SpvWriter *writer, const Varying *varying, SpvStorageClass storage,
                                 SpvId variable) {
    if (varying->io.builtin != BUILTIN_SAMPLE_MASK) return variable;
    SpvId pointer = spv_pointer_type(writer, storage, spv_type(writer, varying->type));
    return spv_compute(writer, SpvOpAccessChain, pointer, SPV_WORDS(variable, spv_u32(writer, 0)));
}

SpvId spv_input(SpvWriter *writer, uint32_t index) {
    const Varying *varying = &writer->shader->inputs.items[index];
    Type type = varying_wide_type(varying);
    SpvId address =
        spv_varying_address(writer, varying, SpvStorageClassInput, writer->inputs[index]);
    SpvId value = spv_compute(writer, SpvOpLoad, spv_type(writer, type), &address, 1);
    return spv_convert(writer, value, type, type_scalar(varying->type));
}

void spv_output(SpvWriter *writer, uint32_t index, SpvId value) {
    const Varying *varying = &writer->shader->outputs.items[index];
    value = spv_convert(writer, value, varying->type, type_scalar(varying_wide_type(varying)));
    SpvId address =
        spv_varying_address(writer, varying, SpvStorageClassOutput, writer->outputs[index]);
    SPV_CODE(writer, SpvOpStore, address, value);
}

SpvId spv_is_helper_invocation(SpvWriter *writer) {
    SpvId type = spv_type(writer, TYPE_BOOL);
    if (!writer->helper_invocation) {
        SpvId id = writer->helper_invocation = spv_variable(writer, SpvStorageClassInput, type, 0);
        SPV_DECORATE(writer, id, SpvDecorationBuiltIn, SpvBuiltInHelperInvocation);
        if (writer->version >= 16) SPV_DECORATE(writer, id, SpvDecorationVolatile);
    }
    return spv_compute(writer, SpvOpLoad, type, &writer->helper_invocation, 1);
}
