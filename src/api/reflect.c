// Describes a compiled entry point to its host. All that it makes is in the output's arena.
#include "api/call.h"

typedef struct {
    Context *context; // the output's
    const Interface *interface;
    const Pool *pool;
    const UmberType **types; // by Type, once described
    ARRAY(const UmberType *) structs;
    Buffer name;
} Reflector;

static const char *reflect_type_name(Reflector *reflector, Type type) {
    reflector->name.size = 0;
    type_print(&reflector->name, reflector->pool, type);
    return text_to_string(reflector->context,
                          (Text){reflector->name.data, (uint32_t)reflector->name.size});
}

// The limit on nesting bounds the recursion.
static const UmberType *reflect_type(Reflector *reflector, Type type) {
    if (reflector->types[type]) return reflector->types[type];
    const TypeInfo *info = type_info(reflector->pool, type);
    UmberType *result = NEW(reflector->context, UmberType, 1);
    *result = (UmberType){
        .name = reflect_type_name(reflector, type), .size = info->size, .alignment = info->align};
    if (info->kind == KIND_ARRAY || info->kind == KIND_MATRIX) {
        result->element = reflect_type(reflector, info->element);
        result->count = info->count;
        result->stride = info->stride;
    } else if (info->kind == KIND_STRUCT) {
        UmberMember *members = NEW(reflector->context, UmberMember, info->count + 1);
        for (uint32_t i = 0; i < info->count; i++) {
            members[i].name = text_to_string(reflector->context, info->members[i].name);
            members[i].offset = info->members[i].offset;
            members[i].type = reflect_type(reflector, info->members[i].type);
        }
        result->members = members;
        result->member_count = info->count;
        result->struct_index = reflector->structs.count;
        ARRAY_PUSH(reflector->context, reflector->structs, result);
    }
    return reflector->types[type] = result;
}

static const char *reflect_sample_type(TextureInfo texture) {
    if (texture.texture_class == TEXTURE_DEPTH) return "depth";
    if (scalar_is_signed(texture.texel)) return "sint";
    return scalar_is_unsigned(texture.texel) ? "uint" : "float";
}

static void reflect_texture(UmberBinding *binding, TextureInfo texture) {
    static const char *const dimensions[][2] = {
        [DIMENSION_1D] = {"1d", "1d-array"},
        [DIMENSION_2D] = {"2d", "2d-array"},
        [DIMENSION_3D] = {"3d", "3d"},
        [DIMENSION_CUBE] = {"cube", "cube-array"},
        [DIMENSION_BUFFER] = {"buffer", "buffer"},
    };
    static const char *const accesses[] = {[ACCESS_READ] = "read-only",
                                           [ACCESS_WRITE] = "write-only",
                                           [ACCESS_READ_WRITE] = "read-write"};
    binding->view_dimension = dimensions[texture.dimension][texture.arrayed];
    binding->multisampled = texture.multisampled;
    binding->sample_type = reflect_sample_type(texture);
    if (texture.texture_class != TEXTURE_STORAGE) return;
    binding->format = texture.format ? texel_formats[texture.format].name : NULL;
    binding->access = accesses[texture.access];
}

// The GLSL writer leaves in each global the name that a host binds it by.
static const char *reflect_name_in_code(Reflector *reflector, Value value) {
    const Global *global = shader_global(reflector->interface->shader, value);
    if (reflector->interface->options->target != UMBER_GLSL || !global->in_code) return NULL;
    return text_to_string(reflector->context, global->name);
}

static UmberBinding reflect_binding(Reflector *reflector, const Resource *resource) {
    const TypeInfo *info = type_info(reflector->pool, resource->type);
    bool is_main_of_external = resource->is_external && resource->part == UMBER_PART_MAIN;
    UmberBinding binding = {
        .name = text_to_string(reflector->context, resource->name),
        .group = resource->group,
        .binding = resource->binding,
        .part = resource->part,
        .kind = is_main_of_external ? UMBER_EXTERNAL_TEXTURE : resource->kind,
        .count = resource->count,
        .register_class = resource->register_class,
        .target = resource->target,
        .in_code = resource->in_code ||
                   shader_global(reflector->interface->shader, resource->global)->in_code,
    };
    binding.name_in_code = reflect_name_in_code(reflector, resource->global);
    binding.type = reflect_type(reflector, resource->type);
    if (info->kind == KIND_TEXTURE) reflect_texture(&binding, info->texture);
    if (info->kind != KIND_TEXTURE && info->kind != KIND_SAMPLER) binding.minimum_size = info->size;
    return binding;
}

static void reflect_bindings(Reflector *reflector, UmberReflection *reflection) {
    const Interface *interface = reflector->interface;
    UmberBinding *bindings =
        NEW_UNINITIALIZED(reflector->context, UmberBinding, interface->resources.count + 1);
    FOR_EACH_RESOURCE(resource, interface) {
        if (resource->global)
            bindings[reflection->binding_count++] = reflect_binding(reflector, resource);
    }
    reflection->bindings = bindings;
}

static void reflect_sampler_pairs(Reflector *reflector, UmberReflection *reflection) {
    const Interface *interface = reflector->interface;
    UmberSamplerPair *pairs = NEW(reflector->context, UmberSamplerPair, interface->pairs.count + 1);
    for (uint32_t i = 0; i < interface->pairs.count; i++) {
        const SamplerPair *pair = &interface->pairs.items[i];
        pairs[i].texture = (UmberBindingPoint){pair->texture->group, pair->texture->binding};
        pairs[i].part = pair->texture->part;
        pairs[i].has_sampler = pair->sampler != NULL;
        if (pair->sampler)
            pairs[i].sampler = (UmberBindingPoint){pair->sampler->group, pair->sampler->binding};
        if (!pair->texture_copy) continue;
        const Global *combined = shader_global(interface->shader, pair->texture_copy);
        pairs[i].name = text_to_string(reflector->context, combined->name);
        pairs[i].target = pair->target;
        pair->texture->in_code |= combined->in_code;
        if (pair->sampler) pair->sampler->in_code |= combined->in_code;
    }
    reflection->sampler_pairs = pairs;
    reflection->sampler_pair_count = interface->pairs.count;
}

static void reflect_root_constants(Reflector *reflector, UmberReflection *reflection) {
    const Interface *interface = reflector->interface;
    UmberRootConstant *constants =
        NEW(reflector->context, UmberRootConstant, interface->constants.count + 1);
    for (uint32_t i = 0; i < interface->constants.count; i++) {
        const RootConstant *constant = &interface->constants.items[i];
        if (!root_constant_is_used(interface, constant)) continue;
        constants[reflection->root_constant_count++] = constant->place;
        reflection->root_constants_name = reflect_name_in_code(reflector, constant->buffer);
    }
    reflection->root_constants = constants;
    if (interface->own.immediates)
        reflection->immediates = reflect_type(reflector, interface->immediates_type);
}

static const UmberStageVariable *reflect_variables(Reflector *reflector, const Varyings *list,
                                                   bool are_targets) {
    const Interface *interface = reflector->interface;
    UmberStageVariable *variables = NEW(reflector->context, UmberStageVariable, list->count + 1);
    const char *semantic =
        are_targets ? "SV_Target"
                    : text_to_string(reflector->context, text_from(interface->options->semantic));
    for (uint32_t i = 0; i < list->count; i++) {
        const Varying *varying = &list->items[i];
        UmberStageVariable *variable = &variables[i];
        variable->name = text_to_string(reflector->context, varying->name);
        variable->type = reflect_type(reflector, varying->type)->name;
        variable->builtin = varying->io.builtin ? builtin_value_name(varying->io.builtin) : NULL;
        variable->location = varying->io.location;
        variable->blend_source = varying->io.blend_source;
        variable->interpolation = stage_interpolation_name(varying);
        variable->sampling = stage_sampling_name(varying);
        variable->semantic = interface->is_d3d && !varying->io.builtin ? semantic : NULL;
    }
    return variables;
}

static void reflect_overrides(Reflector *reflector, UmberReflection *reflection) {
    const Shader *shader = reflector->interface->shader;
    UmberOverrideInfo *overrides =
        NEW(reflector->context, UmberOverrideInfo, shader->overrides.count + 1);
    for (uint32_t i = 0; i < shader->overrides.count; i++) {
        const Global *global = &shader->overrides.items[i];
        overrides[i] = (UmberOverrideInfo){
            .id = global->id, .has_id = global->has_id, .has_default = global->initializer != 0};
        overrides[i].name = text_to_string(reflector->context, global->name);
        overrides[i].type = reflect_type(reflector, global->type)->name;
    }
    reflection->overrides = overrides;
    reflection->override_count = shader->overrides.count;
}

UmberReflection *call_reflect(Call *call, const Interface *interface,
                              RootParameters root_parameters) {
    const Shader *shader = interface->shader;
    const StageInterface *stage = &interface->own;
    Context *context = &call->output->context;
    Reflector reflector = {.context = context,
                           .interface = interface,
                           .pool = &shader->pool,
                           .name = {.context = context}};
    reflector.types =
        NEW(call->context, const UmberType *, FIXED_TYPE_COUNT + shader->pool.types.count);
    UmberReflection *reflection = NEW(context, UmberReflection, 1);
    reflection->entry_point = text_to_string(context, interface->source_name);
    reflection->name = text_to_string(context, shader->entry->name);
    reflection->stage = shader->entry->stage;
    reflection->target = call->options.target;
    reflection->version = shader->version;
    reflection->needs = shader->needs;
    memcpy(reflection->workgroup_size, interface->workgroup_size,
           sizeof reflection->workgroup_size);
    reflection->workgroup_storage = interface->workgroup_storage;
    reflection->subgroup_size = interface->subgroup_size;
    reflection->uses_vertex_index = stage_reads(stage, BUILTIN_VERTEX_INDEX);
    reflection->uses_instance_index = stage_reads(stage, BUILTIN_INSTANCE_INDEX);
    reflection->uses_num_workgroups = stage_needs_workgroup_count(stage);
    reflection->sampler_heap = call->options.sampler_heap;
    if (call->options.runtime == UMBER_RUNTIME_SDL)
        reflection->sdl = arena_copy(context, &interface->sdl, sizeof interface->sdl);

    // Pairs come first, since a binding may be in the code through one.
    reflect_sampler_pairs(&reflector, reflection);
    reflect_bindings(&reflector, reflection);
    reflect_root_constants(&reflector, reflection);
    reflect_overrides(&reflector, reflection);
    reflection->inputs = reflect_variables(&reflector, &stage->inputs, false);
    reflection->input_count = stage->inputs.count;
    reflection->outputs =
        reflect_variables(&reflector, &stage->outputs, reflection->stage == UMBER_FRAGMENT);
    reflection->output_count = stage->outputs.count;
    reflection->structs = reflector.structs.items;
    reflection->struct_count = reflector.structs.count;
    reflection->root_parameters = root_parameters.items;
    reflection->root_parameter_count = root_parameters.count;
    return reflection;
}
