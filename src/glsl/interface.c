// Declares what a GLSL shader shares with its host and with the other stage, and its globals.
#include "glsl/writer.h"
#include "lower/layout.h"
#include "lower/varyings.h"

typedef struct {
    const char *input, *output;
    bool is_signed; // an `int` in GLSL
    GlslFeature input_feature, output_feature;
} GlslBuiltin;

// clang-format off
static const GlslBuiltin glsl_builtins[BUILTIN_COUNT] = {
    [BUILTIN_POSITION] = {"gl_FragCoord", .output = "gl_Position"},
    [BUILTIN_VERTEX_INDEX] = {"gl_VertexID", .is_signed = true},
    [BUILTIN_INSTANCE_INDEX] = {"gl_InstanceID", .is_signed = true},
    [BUILTIN_CLIP_DISTANCES] = {"gl_ClipDistance", "gl_ClipDistance", false, GLSL_CLIP_DISTANCES, GLSL_CLIP_DISTANCES},
    [BUILTIN_FRONT_FACING] = {.input = "gl_FrontFacing"},
    [BUILTIN_FRAG_DEPTH] = {.output = "gl_FragDepth"},
    [BUILTIN_PRIMITIVE_INDEX] = {"gl_PrimitiveID", .is_signed = true, GLSL_PRIMITIVE_INDEX},
    [BUILTIN_SAMPLE_INDEX] = {"gl_SampleID", .is_signed = true, GLSL_SAMPLE_VARIABLES},
    [BUILTIN_SAMPLE_MASK] = {"gl_SampleMaskIn[0]", "gl_SampleMask[0]", true, GLSL_SAMPLE_VARIABLES, GLSL_SAMPLE_VARIABLES},
    [BUILTIN_LOCAL_INVOCATION_ID] = {.input = "gl_LocalInvocationID"},
    [BUILTIN_LOCAL_INVOCATION_INDEX] = {.input = "gl_LocalInvocationIndex"},
    [BUILTIN_GLOBAL_INVOCATION_ID] = {.input = "gl_GlobalInvocationID"},
    [BUILTIN_WORKGROUP_ID] = {.input = "gl_WorkGroupID"},
    [BUILTIN_NUM_WORKGROUPS] = {.input = "gl_NumWorkGroups"},
    [BUILTIN_SUBGROUP_INVOCATION_ID] = {"gl_SubgroupInvocationID", .input_feature = GLSL_SUBGROUP_BASIC},
    [BUILTIN_SUBGROUP_SIZE] = {"gl_SubgroupSize", .input_feature = GLSL_SUBGROUP_BASIC},
    [BUILTIN_SUBGROUP_ID] = {"gl_SubgroupID", .input_feature = GLSL_SUBGROUP_BASIC},
    [BUILTIN_NUM_SUBGROUPS] = {"gl_NumSubgroups", .input_feature = GLSL_SUBGROUP_BASIC},
    [BUILTIN_POINT_SIZE] = {.output = "gl_PointSize"},
    [BUILTIN_POINT_COORD] = {.input = "gl_PointCoord"},
    [BUILTIN_CULL_DISTANCES] = {"gl_CullDistance", "gl_CullDistance", false, GLSL_CULL_DISTANCES, GLSL_CULL_DISTANCES},
    [BUILTIN_BASE_VERTEX] = {"gl_BaseVertexARB", .is_signed = true, GLSL_DRAW_PARAMETERS},
    [BUILTIN_BASE_INSTANCE] = {"gl_BaseInstanceARB", .is_signed = true, GLSL_DRAW_PARAMETERS},
    [BUILTIN_DRAW_INDEX] = {"gl_DrawIDARB", .is_signed = true, GLSL_DRAW_PARAMETERS},
    [BUILTIN_VIEW_INDEX] = {.input_feature = GLSL_MULTIVIEW},
    [BUILTIN_LAYER] = {"gl_Layer", "gl_Layer", true, GLSL_LAYER_INPUT, GLSL_LAYER_OUTPUT},
    [BUILTIN_VIEWPORT_INDEX] = {"gl_ViewportIndex", "gl_ViewportIndex", true, GLSL_VIEWPORT_INPUT, GLSL_LAYER_OUTPUT},
    [BUILTIN_SAMPLE_POSITION] = {"gl_SamplePosition", .input_feature = GLSL_SAMPLE_VARIABLES},
    [BUILTIN_STENCIL_REFERENCE] = {.output = "gl_FragStencilRefARB", true, .output_feature = GLSL_STENCIL_EXPORT},
    [BUILTIN_BARYCENTRICS] = {"gl_BaryCoordEXT", .input_feature = GLSL_BARYCENTRICS},
    [BUILTIN_SHADING_RATE] = {.input_feature = GLSL_SHADING_RATE, GLSL_SHADING_RATE},
};
// clang-format on

static bool glsl_is_between_stages(const Printer *printer, bool is_output) {
    return printer->shader->entry->stage == (is_output ? UMBER_VERTEX : UMBER_FRAGMENT);
}

// ---- Names -------------------------------------------------------------------------------------

// Before locations, stages are linked by name. So such names come from the location alone.
static Text *glsl_name_varyings(Printer *printer, const Varyings *varyings, bool is_output) {
    Context *context = printer->shader->context;
    Text *names = NEW(context, Text, varyings->count + 1);
    for (uint32_t i = 0; i < varyings->count; i++) {
        const Varying *varying = &varyings->items[i];
        const GlslBuiltin *builtin = &glsl_builtins[varying->io.builtin];
        if (varying->io.builtin) {
            glsl_require(printer, is_output ? builtin->output_feature : builtin->input_feature,
                         printer->shader->entry->span);
            names[i] = text_from(is_output ? builtin->output : builtin->input);
            if (varying->io.builtin == BUILTIN_BARYCENTRICS &&
                varying->io.interpolation == INTERPOLATE_LINEAR)
                names[i] = TEXT_LITERAL("gl_BaryCoordNoPerspEXT");
        } else if (glsl_is_between_stages(printer, is_output) &&
                   !glsl_has(printer, GLSL_VARYING_LOCATIONS)) {
            Text name = text_format(context, "varying%u", varying->io.location);
            names[i] = names_claim_visible(&printer->names, name);
        }
    }
    return names;
}

static void glsl_name_other_varyings(Printer *printer, const Varyings *varyings, Text *names,
                                     Text fallback) {
    for (uint32_t i = 0; i < varyings->count; i++) {
        Text wanted = varyings->items[i].name;
        if (!names[i].length)
            names[i] = names_claim(&printer->names, wanted.length ? wanted : fallback);
    }
}

// GL takes uniforms of one name in two stages for the same uniform, so each stage has its suffix.
static Text glsl_claim_in_stage(Printer *printer, Text name, const char *role) {
    static const char *const suffixes[] = {
        [UMBER_VERTEX] = "_vs", [UMBER_FRAGMENT] = "_fs", [UMBER_COMPUTE] = ""};
    Buffer wanted = {.context = printer->shader->context};
    buffer_add_text(&wanted, printer->names.rules.strip || !name.length ? TEXT_LITERAL("u") : name);
    buffer_add_string(&wanted, role);
    buffer_add_string(&wanted, suffixes[printer->shader->entry->stage]);
    return names_claim_visible(&printer->names, (Text){wanted.data, (uint32_t)wanted.size});
}

static bool glsl_is_block(const Global *global) {
    return global->space == SPACE_UNIFORM || global->space == SPACE_STORAGE;
}

static bool glsl_is_descriptor_array(const Printer *printer, const Global *global) {
    return type_kind(printer->pool, global->type) == KIND_ARRAY;
}

// A block of anything but a struct has no instance, so its one member is named as a uniform is.
static bool glsl_has_instance(const Printer *printer, const Global *global) {
    return glsl_is_block(global) &&
           (glsl_is_descriptor_array(printer, global) ||
            type_kind(printer->pool, global_contents(printer->pool, global)) == KIND_STRUCT);
}

void glsl_name_interface(Printer *printer) {
    GlslWriter *writer = glsl_writer(printer);
    const Shader *shader = printer->shader;
    writer->input_names = glsl_name_varyings(printer, &shader->inputs, false);
    writer->output_names = glsl_name_varyings(printer, &shader->outputs, true);
    writer->block_names = NEW(shader->context, Text, shader->globals.count + 1);
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        const Global *global = &shader->globals.items[i];
        if (global->space == SPACE_PRIVATE || global->space == SPACE_WORKGROUP ||
            type_kind(printer->pool, global->type) == KIND_SAMPLER)
            continue;
        if (glsl_is_block(global))
            writer->block_names[i] = glsl_claim_in_stage(printer, global->name, "_block");
        if (!glsl_has_instance(printer, global))
            printer->global_names[i] = glsl_claim_in_stage(printer, global->name, "");
    }
    glsl_name_other_varyings(printer, &shader->inputs, writer->input_names, TEXT_LITERAL("value"));
    glsl_name_other_varyings(printer, &shader->outputs, writer->output_names,
                             TEXT_LITERAL("result"));
}

// ---- Inputs and outputs ------------------------------------------------------------------------

static Type glsl_varying_type(const Varying *varying) {
    return glsl_builtins[varying->io.builtin].is_signed ? TYPE_I32 : varying_wide_type(varying);
}

void glsl_put_input(Printer *printer, uint32_t index) {
    const Varying *varying = &printer->shader->inputs.items[index];
    Text name = glsl_writer(printer)->input_names[index];
    if (glsl_varying_type(varying) == varying->type)
        put_text(printer, name);
    else
        put_format(printer, "%T(%t)", varying->type, name);
}

void glsl_put_output(Printer *printer, uint32_t index, Value value) {
    put_format(printer, "%t = ", glsl_writer(printer)->output_names[index]);
    glsl_put_as(printer, type_scalar(glsl_varying_type(&printer->shader->outputs.items[index])),
                value);
}

static void glsl_put_interpolation(Printer *printer, const Varying *varying) {
    Span span = printer->shader->entry->span;
    if (varying_is_flat(varying)) {
        put(printer, "flat ");
        return;
    }
    if (varying->io.interpolation == INTERPOLATE_LINEAR) {
        glsl_require(printer, GLSL_LINEAR_INTERPOLATION, span);
        put(printer, "noperspective ");
    }
    if (varying->io.sampling == SAMPLING_CENTROID) put(printer, "centroid ");
    if (varying->io.sampling == SAMPLING_SAMPLE) {
        glsl_require(printer, GLSL_SAMPLE_INTERPOLATION, span);
        put(printer, "sample ");
    }
}

static void glsl_redeclare_builtin(Printer *printer, const Varying *varying, Text name,
                                   bool is_output) {
    Io io = varying->io;
    if (io.invariant && is_output) put_format(printer, "invariant %t;\n", name);
    if (io.depth_mode != DEPTH_ANY && glsl_has(printer, GLSL_DEPTH_MODE))
        put_format(printer, "layout(depth_%s) out float gl_FragDepth;\n",
                   io.depth_mode == DEPTH_LESS ? "less" : "greater");
    if (type_kind(printer->pool, varying->type) == KIND_ARRAY)
        put_format(printer, "%s float %t[%u];\n", is_output ? "out" : "in", name,
                   type_info(printer->pool, varying->type)->count);
}

// Those of the reference compiler. Drivers have fewer.
enum { GLSL_LAST_TARGET = 31, GLSL_LAST_LOCATION = 4094 };

static void glsl_declare_varying(Printer *printer, const Varying *varying, Text name,
                                 bool is_output) {
    Io io = varying->io;
    Span span = printer->shader->entry->span;
    bool is_between_stages = glsl_is_between_stages(printer, is_output);
    if (io.builtin) {
        glsl_redeclare_builtin(printer, varying, name, is_output);
        return;
    }
    if (io.component) glsl_require(printer, GLSL_COMPONENTS, span);
    if (io.has_blend_source) glsl_require(printer, GLSL_DUAL_SOURCE, span);
    if (!is_between_stages || glsl_has(printer, GLSL_VARYING_LOCATIONS)) {
        uint32_t most = is_output && !is_between_stages ? GLSL_LAST_TARGET : GLSL_LAST_LOCATION;
        if (io.location > most)
            context_fail(printer->shader->context, span,
                         "GLSL cannot express location %u; the last is %u", io.location, most);
        put_format(printer, "layout(location = %u", io.location);
        if (io.component) put_format(printer, ", component = %u", io.component);
        if (io.has_blend_source) put_format(printer, ", index = %u", io.blend_source);
        put(printer, ") ");
    }
    if (is_between_stages) glsl_put_interpolation(printer, varying);
    put_format(printer, "%s %T %t;\n", is_output ? "out" : "in", glsl_varying_type(varying), name);
}

// ---- Resources ---------------------------------------------------------------------------------

void glsl_put_descriptor(Printer *printer, const Inst *index) {
    const Global *global = shader_global(printer->shader, value_root(printer->function, index->a));
    const TypeInfo *one = type_info(printer->pool, index->type);
    bool is_storage = global->space == SPACE_STORAGE ||
                      (one->kind == KIND_TEXTURE && one->texture.texture_class == TEXTURE_STORAGE);
    if (!value_is_constant(index->b)) {
        GlslFeature feature = is_storage ? GLSL_INDEXED_STORAGE : GLSL_INDEXED_DESCRIPTORS;
        glsl_require(printer, index->flags & INST_NON_UNIFORM ? GLSL_BINDLESS : feature,
                     global->span);
    }
    put_format(printer, "%p[%v]", index->a, index->b);
    if (glsl_is_block(global) &&
        type_kind(printer->pool, global_contents(printer->pool, global)) != KIND_STRUCT)
        put(printer, ".contents");
}

// `layout(qualifier, binding = n) `, or as much of that as there is.
static void glsl_put_layout(Printer *printer, const Global *global, const char *qualifier) {
    if (glsl_has(printer, GLSL_BINDING_LAYOUT))
        put_format(printer, "layout(%s%sbinding = %u) ", qualifier, *qualifier ? ", " : "",
                   global->target.index);
    else if (*qualifier)
        put_format(printer, "layout(%s) ", qualifier);
}

static void glsl_put_access(Printer *printer, const Global *global, Access access) {
    if (access == ACCESS_READ) put(printer, "readonly ");
    if (access == ACCESS_WRITE) put(printer, "writeonly ");
    if (global->coherent ||
        (glsl_writer(printer)->synchronizes_storage && access == ACCESS_READ_WRITE))
        put(printer, "coherent ");
}

// The end of a resource's declaration.
static void glsl_put_instance(Printer *printer, const Global *global, Text name) {
    put_format(printer, " %t", name);
    if (glsl_is_descriptor_array(printer, global)) {
        uint32_t count = type_info(printer->pool, global->type)->count;
        if (!count) glsl_require(printer, GLSL_BINDLESS, global->span);
        put_format(printer, "[%u]", count);
    }
    put(printer, ";\n");
}

static void glsl_declare_block(Printer *printer, const Global *global, Text block, Text name) {
    bool is_storage = global->space == SPACE_STORAGE;
    bool has_instance = glsl_has_instance(printer, global);
    Type contents = global_contents(printer->pool, global);
    glsl_put_layout(printer, global, is_storage ? "std430" : "std140");
    if (is_storage) {
        glsl_require(printer, GLSL_STORAGE_BUFFERS, global->span);
        Type pointer = global_pointer_type(printer->pool, global);
        glsl_put_access(printer, global, type_info(printer->pool, pointer)->access);
    }
    put_format(printer, "%s %t {\n", is_storage ? "buffer" : "uniform", block);
    if (type_kind(printer->pool, contents) == KIND_STRUCT) {
        glsl_put_members(printer, contents);
    } else {
        put_indent(printer);
        glsl_put_declarator(printer, contents, has_instance ? TEXT_LITERAL("contents") : name);
        put(printer, ";\n");
    }
    put_format(printer, has_instance ? "\t}" : "\t};\n");
    if (has_instance) glsl_put_instance(printer, global, name);
}

static const char *glsl_storage_format(Printer *printer, const Global *global,
                                       TextureInfo texture) {
    static const char *const formats[FORMAT_COUNT] = {
        [FORMAT_UNKNOWN] = "",
#define X(id, wgsl, kind, channels, glsl, spirv) [FORMAT_##id] = glsl,
#include "ir/texel_formats.def"
#undef X
    };
    TexelFormat format = texture.format;
    bool is_one_word = format >= FORMAT_R32UINT && format <= FORMAT_R32FLOAT;
    bool is_in_es = is_one_word || (format >= FORMAT_RGBA8UNORM && format <= FORMAT_BGRA8UNORM &&
                                    format != FORMAT_RGBA16UNORM && format != FORMAT_RGBA16SNORM);
    glsl_require(printer, GLSL_STORAGE_TEXTURES, global->span);
    if (!is_in_es) glsl_require(printer, GLSL_ALL_TEXEL_FORMATS, global->span);
    if (texture.access == ACCESS_READ_WRITE && !is_one_word)
        glsl_require(printer, GLSL_READ_WRITE_TEXELS, global->span);
    if (format == FORMAT_UNKNOWN && texture.access & ACCESS_READ)
        glsl_require(printer, GLSL_UNFORMATTED_LOADS, global->span);
    if (texture.multisampled) glsl_require(printer, GLSL_MULTISAMPLED_STORAGE, global->span);
    return formats[format];
}

static void glsl_declare_texture(Printer *printer, const Global *global, Text name, bool compares) {
    TextureInfo texture =
        type_info(printer->pool, global_pointer_type(printer->pool, global))->texture;
    bool is_storage = texture.texture_class == TEXTURE_STORAGE;
    glsl_put_layout(printer, global,
                    is_storage ? glsl_storage_format(printer, global, texture) : "");
    if (is_storage) glsl_put_access(printer, global, texture.access);
    put(printer, glsl_writer(printer)->is_es ? "uniform highp " : "uniform ");
    glsl_put_texture_type(printer, texture, compares, global->span);
    glsl_put_instance(printer, global, name);
}

// ---- Globals -----------------------------------------------------------------------------------

static Value glsl_initializer(Printer *printer, const Global *global) {
    if (global->initializer) return global->initializer;
    return constant_zero(printer->pool, type_element(printer->pool, global->type));
}

static void glsl_declare_variable(Printer *printer, const Global *global, Text name) {
    if (global->space != SPACE_PRIVATE)
        put(printer, global->space == SPACE_WORKGROUP ? "shared " : "uniform ");
    glsl_put_declarator(printer, type_element(printer->pool, global->type), name);
    Value initializer = global->space == SPACE_PRIVATE ? glsl_initializer(printer, global) : 0;
    if (initializer && !glsl_is_large_zero(printer, initializer))
        put_format(printer, " = %v", initializer);
    put(printer, ";\n");
}

static void glsl_put_stage_layout(Printer *printer) {
    const Function *entry = printer->shader->entry;
    if (entry->early_fragment_tests) {
        glsl_require(printer, GLSL_EARLY_TESTS, entry->span);
        put(printer, "layout(early_fragment_tests) in;\n");
    }
    if (entry->stage != UMBER_COMPUTE) return;
    for (uint32_t i = 0; i < 3; i++) {
        static const char *const heads[] = {"layout(local_size_x", ", local_size_y",
                                            ", local_size_z"};
        uint32_t size = shader_workgroup_size(printer->shader, i);
        if (size > INT32_MAX)
            context_fail(printer->shader->context, entry->span,
                         "GLSL cannot express a workgroup size of %u", size);
        put_format(printer, "%s = %u", heads[i], size);
    }
    put(printer, ") in;\n");
}

void glsl_put_interface(Printer *printer) {
    const GlslWriter *writer = glsl_writer(printer);
    const Shader *shader = printer->shader;
    glsl_put_stage_layout(printer);
    for (uint32_t i = 0; i < shader->inputs.count; i++)
        glsl_declare_varying(printer, &shader->inputs.items[i], writer->input_names[i], false);
    for (uint32_t i = 0; i < shader->outputs.count; i++)
        glsl_declare_varying(printer, &shader->outputs.items[i], writer->output_names[i], true);
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        Global *global = &shader->globals.items[i];
        Text name = printer->global_names[i];
        if (!global->in_code) continue;
        if (glsl_is_block(global))
            glsl_declare_block(printer, global, writer->block_names[i], name);
        else if (global->space == SPACE_HANDLE)
            glsl_declare_texture(printer, global, name, writer->sampler_uses[i] & GLSL_COMPARES);
        else
            glsl_declare_variable(printer, global, name);
        global->name = glsl_is_block(global) ? writer->block_names[i] : name;
    }
}

void glsl_put_prologue(Printer *printer) {
    const Shader *shader = printer->shader;
    if (shader_lacks_point_size(shader)) put_format(printer, "\tgl_PointSize = 1.0;\n");
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        const Global *global = &shader->globals.items[i];
        if (global->space == SPACE_PRIVATE &&
            glsl_is_large_zero(printer, glsl_initializer(printer, global)))
            glsl_put_zeroing(printer, VALUE_GLOBAL | i);
    }
}
