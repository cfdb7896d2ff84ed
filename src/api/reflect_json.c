// Reflection as JSON. Keys are the names of the C fields; docs/reflection.md describes them.
#include "api/options.h"
#include "api/sink.h"

#include <stdio.h>

static void json_name(Sink *sink, const char *key, const char *names, uint32_t index) {
    char name[40];
    snprintf(name, sizeof name, "%.*s", TEXT_ARGUMENTS(option_name_of(names, index)));
    json_string(sink, key, name);
}

static void json_register(Sink *sink, const char *key, UmberRegister target) {
    json_open_line(sink, key, "{");
    json_number(sink, "index", target.index);
    json_number(sink, "space", target.space);
    json_close(sink, "}");
}

static void json_register_class(Sink *sink, char letter) {
    json_string(sink, "register_class", (char[]){letter, '\0'});
}

// A struct is described once, under "structs", and elsewhere by its place there.
static void json_type(Sink *sink, const char *key, const UmberType *type) {
    uint32_t depth = 0;
    for (; type; type = type->element, key = "element", depth++) {
        json_open_line(sink, key, "{");
        json_string(sink, "name", type->name);
        if (type->size) {
            json_number(sink, "size", type->size);
            json_number(sink, "alignment", type->alignment);
        }
        if (type->members) json_number(sink, "struct", type->struct_index);
        if (!type->element) continue;
        json_number(sink, "count", type->count);
        json_number(sink, "stride", type->stride);
    }
    while (depth--)
        json_close(sink, "}");
}

static void json_struct(Sink *sink, const UmberType *type) {
    json_open(sink, NULL, "{");
    json_string(sink, "name", type->name);
    json_number(sink, "size", type->size);
    json_number(sink, "alignment", type->alignment);
    json_open(sink, "members", "[");
    for (size_t i = 0; i < type->member_count; i++) {
        json_open_line(sink, NULL, "{");
        json_string(sink, "name", type->members[i].name);
        json_number(sink, "offset", type->members[i].offset);
        json_type(sink, "type", type->members[i].type);
        json_close(sink, "}");
    }
    json_close(sink, "]");
    json_close(sink, "}");
}

static void json_binding(Sink *sink, const UmberBinding *binding) {
    json_open(sink, NULL, "{");
    json_string(sink, "name", binding->name);
    if (binding->name_in_code) json_string(sink, "name_in_code", binding->name_in_code);
    json_number(sink, "group", binding->group);
    json_number(sink, "binding", binding->binding);
    json_name(sink, "part", NAMES_OF_BINDING_PARTS, binding->part);
    json_name(sink, "kind", NAMES_OF_BINDING_KINDS, binding->kind);
    json_type(sink, "type", binding->type);
    json_number(sink, "count", binding->count);
    json_number(sink, "minimum_size", binding->minimum_size);
    if (binding->view_dimension) {
        json_string(sink, "view_dimension", binding->view_dimension);
        json_string(sink, "sample_type", binding->sample_type);
        json_bool(sink, "multisampled", binding->multisampled);
    }
    if (binding->access) {
        json_string(sink, "format", binding->format);
        json_string(sink, "access", binding->access);
    }
    json_register_class(sink, binding->register_class);
    json_register(sink, "target", binding->target);
    json_bool(sink, "in_code", binding->in_code);
    json_close(sink, "}");
}

static void json_binding_point(Sink *sink, const char *key, UmberBindingPoint point) {
    json_open_line(sink, key, "{");
    json_number(sink, "group", point.group);
    json_number(sink, "binding", point.binding);
    json_close(sink, "}");
}

static void json_sampler_pair(Sink *sink, const UmberSamplerPair *pair) {
    json_open_line(sink, NULL, "{");
    json_binding_point(sink, "texture", pair->texture);
    json_name(sink, "part", NAMES_OF_BINDING_PARTS, pair->part);
    if (pair->has_sampler) {
        json_binding_point(sink, "sampler", pair->sampler);
    } else {
        json_string(sink, "sampler", NULL);
    }
    if (pair->name) {
        json_string(sink, "name", pair->name);
        json_register(sink, "target", pair->target);
    }
    json_close(sink, "}");
}

static void json_root_constant(Sink *sink, const UmberRootConstant *constant) {
    json_open_line(sink, NULL, "{");
    json_name(sink, "kind", NAMES_OF_ROOT_CONSTANTS, constant->kind);
    if (constant->kind == UMBER_DYNAMIC_OFFSET || constant->kind == UMBER_BUFFER_SIZE) {
        json_number(sink, "group", constant->group);
        json_number(sink, "binding", constant->binding);
    }
    json_register(sink, "buffer", constant->buffer);
    json_number(sink, "offset", constant->offset);
    json_number(sink, "size", constant->size);
    json_close(sink, "}");
}

static void json_stage_variable(Sink *sink, const UmberStageVariable *variable) {
    json_open_line(sink, NULL, "{");
    json_string(sink, "name", variable->name);
    json_string(sink, "type", variable->type);
    if (variable->builtin) {
        json_string(sink, "builtin", variable->builtin);
    } else {
        json_number(sink, "location", variable->location);
        if (variable->blend_source) json_number(sink, "blend_source", variable->blend_source);
        json_string(sink, "interpolation", variable->interpolation);
        json_string(sink, "sampling", variable->sampling);
        if (variable->semantic) json_string(sink, "semantic", variable->semantic);
    }
    json_close(sink, "}");
}

static void json_override(Sink *sink, const UmberOverrideInfo *override) {
    json_open_line(sink, NULL, "{");
    json_string(sink, "name", override->name);
    if (override->has_id) json_number(sink, "id", override->id);
    json_string(sink, "type", override->type);
    json_bool(sink, "has_default", override->has_default);
    json_close(sink, "}");
}

static void json_descriptor_range(Sink *sink, const UmberDescriptorRange *range) {
    json_open_line(sink, NULL, "{");
    json_register_class(sink, range->register_class);
    json_register(sink, "first", range->first);
    json_number(sink, "count", range->count);
    json_number(sink, "table_offset", range->table_offset);
    json_close(sink, "}");
}

#define JSON_LIST(sink, key, items, count, write)                                                  \
    do {                                                                                           \
        json_open(sink, key, "[");                                                                 \
        for (size_t item = 0; item < (count); item++)                                              \
            write(sink, &(items)[item]);                                                           \
        json_close(sink, "]");                                                                     \
    } while (0)

static void json_root_parameter(Sink *sink, const UmberRootParameter *parameter) {
    json_open(sink, NULL, "{");
    json_name(sink, "kind", "constants|resource-table|sampler-table", parameter->kind);
    if (parameter->kind == UMBER_ROOT_CONSTANTS) {
        json_register(sink, "buffer", parameter->buffer);
        json_number(sink, "word_count", parameter->word_count);
    } else {
        JSON_LIST(sink, "ranges", parameter->ranges, parameter->range_count, json_descriptor_range);
    }
    json_close(sink, "}");
}

static void json_requirements(Sink *sink, const UmberReflection *reflection) {
    static const char needs[] =
        "16-bit-types|64-bit-integers|64-bit-floats|subgroups|clip-distances|"
        "dual-source-blending|primitive-index|multiview";
    unsigned version = reflection->version;
    char text[24];
    if (reflection->target == UMBER_GLSL) {
        snprintf(text, sizeof text, "%u%s", version, version < 330 ? "es" : "");
    } else {
        snprintf(text, sizeof text, "%u.%u", version / 10, version % 10);
    }
    json_name(sink, "target", NAMES_OF_TARGETS, reflection->target);
    const char *key = reflection->target == UMBER_SPIRV ? "spirv_version" : "shader_model";
    json_string(sink, reflection->target == UMBER_GLSL ? "glsl_version" : key, text);
    json_open_line(sink, "needs", "[");
    for (uint32_t bit = 0; bit < 32; bit++)
        if (reflection->needs >> bit & 1) json_name(sink, NULL, needs, bit);
    json_close(sink, "]");
}

static void json_workgroup(Sink *sink, const UmberReflection *reflection) {
    json_open_line(sink, "workgroup_size", "[");
    for (uint32_t axis = 0; axis < 3; axis++)
        json_number(sink, NULL, reflection->workgroup_size[axis]);
    json_close(sink, "]");
    json_number(sink, "workgroup_storage", reflection->workgroup_storage);
    json_number(sink, "subgroup_size", reflection->subgroup_size);
}

static void json_sdl_counts(Sink *sink, const UmberSdlCounts *counts) {
    json_open(sink, "sdl", "{");
    json_number(sink, "samplers", counts->samplers);
    json_number(sink, "read_only_storage_textures", counts->read_only_storage_textures);
    json_number(sink, "read_only_storage_buffers", counts->read_only_storage_buffers);
    json_number(sink, "read_write_storage_textures", counts->read_write_storage_textures);
    json_number(sink, "read_write_storage_buffers", counts->read_write_storage_buffers);
    json_number(sink, "uniform_buffers", counts->uniform_buffers);
    json_close(sink, "}");
}

static void json_reflection(Sink *sink, const UmberReflection *reflection) {
    json_open(sink, NULL, "{");
    json_string(sink, "entry_point", reflection->entry_point);
    json_string(sink, "name", reflection->name);
    json_string(sink, "stage", option_stage_name(reflection->stage));
    json_requirements(sink, reflection);
    if (reflection->stage == UMBER_COMPUTE) json_workgroup(sink, reflection);
    json_bool(sink, "uses_vertex_index", reflection->uses_vertex_index);
    json_bool(sink, "uses_instance_index", reflection->uses_instance_index);
    json_bool(sink, "uses_num_workgroups", reflection->uses_num_workgroups);
    JSON_LIST(sink, "overrides", reflection->overrides, reflection->override_count, json_override);
    JSON_LIST(sink, "inputs", reflection->inputs, reflection->input_count, json_stage_variable);
    JSON_LIST(sink, "outputs", reflection->outputs, reflection->output_count, json_stage_variable);
    JSON_LIST(sink, "bindings", reflection->bindings, reflection->binding_count, json_binding);
    json_bool(sink, "sampler_heap", reflection->sampler_heap);
    JSON_LIST(sink, "sampler_pairs", reflection->sampler_pairs, reflection->sampler_pair_count,
              json_sampler_pair);
    JSON_LIST(sink, "root_constants", reflection->root_constants, reflection->root_constant_count,
              json_root_constant);
    if (reflection->root_constants_name)
        json_string(sink, "root_constants_name", reflection->root_constants_name);
    if (reflection->immediates) json_type(sink, "immediates", reflection->immediates);
    json_open(sink, "structs", "[");
    for (size_t i = 0; i < reflection->struct_count; i++)
        json_struct(sink, reflection->structs[i]);
    json_close(sink, "]");
    if (reflection->sdl) json_sdl_counts(sink, reflection->sdl);
    if (reflection->root_parameter_count)
        JSON_LIST(sink, "root_parameters", reflection->root_parameters,
                  reflection->root_parameter_count, json_root_parameter);
    json_close(sink, "}");
}

size_t umber_format_reflection(const UmberReflection *reflection, char *buffer, size_t capacity) {
    Sink sink = {.buffer = buffer, .capacity = capacity};
    if (reflection) {
        json_reflection(&sink, reflection);
    } else {
        json_string(&sink, NULL, NULL);
    }
    return sink_finish(&sink);
}
