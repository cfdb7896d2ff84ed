// Checks the caller's options, and fills in what the preset and the defaults decide, so that no
// pass or writer has to.
#include "api/call.h"
#include "api/options.h"

static bool resolve_is_d3d(const UmberEmitOptions *options) {
    return options->target == UMBER_DXIL || options->target == UMBER_HLSL;
}

static bool resolve_is_identifier(const char *name) {
    size_t letters =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
    return letters && !name[letters] && !(name[0] >= '0' && name[0] <= '9');
}

// D3D splits a name from the digits after it, and keeps the prefix SV_ for itself.
static bool resolve_is_semantic(const char *name) {
    if (!resolve_is_identifier(name)) return false;
    char last = name[strlen(name) - 1];
    bool is_system = (name[0] | 0x20) == 's' && (name[1] | 0x20) == 'v' && name[2] == '_';
    return !(last >= '0' && last <= '9') && !is_system;
}

static void resolve_check_lists(Context *context, const UmberEmitOptions *options) {
    if ((options->override_count && !options->overrides) ||
        (options->layout_count && !options->layout) ||
        (options->unchecked_binding_count && !options->unchecked_bindings) ||
        (options->register_count && !options->registers) ||
        (options->root_constant_count && !options->root_constants))
        option_fail(context, "a list in the options has a count and no items");
    for (size_t i = 0; i < options->override_count; i++)
        if (!options->overrides[i].name)
            option_fail(context, "an override in the options has no name");
    for (size_t i = 0; i < options->layout_count; i++) {
        UmberLayoutEntry entry = options->layout[i];
        unsigned group = entry.group, binding = entry.binding;
        if ((unsigned)entry.kind > UMBER_EXTERNAL_TEXTURE)
            option_fail(context, "the layout's @group(%u) @binding(%u) is of no known kind", group,
                        binding);
        if (entry.dynamic_offset && entry.kind > UMBER_READ_ONLY_STORAGE_BUFFER)
            option_fail(
                context,
                "the layout's @group(%u) @binding(%u) is no buffer, so it has no dynamic offset",
                group, binding);
    }
    for (size_t i = 0; i < options->root_constant_count; i++) {
        UmberRootConstant constant = options->root_constants[i];
        if ((unsigned)constant.kind >= ROOT_CONSTANT_KIND_COUNT)
            option_fail(context, "a root constant is of no known kind");
        uint32_t alignment = constant.kind == UMBER_IMMEDIATES ? 16 : 4;
        if (constant.offset % alignment)
            option_fail(context, "the offset of the root constant '%.*s' must be a multiple of %u",
                        TEXT_ARGUMENTS(option_name_of(NAMES_OF_ROOT_CONSTANTS, constant.kind)),
                        (unsigned)alignment);
    }
}

static void resolve_check_combinations(Context *context, const UmberEmitOptions *options) {
    uint32_t model = options->shader_model;
    bool is_d3d = resolve_is_d3d(options);
    if (options->target == UMBER_DXIL && model && model < 60)
        option_fail(context, "DXIL starts at shader model 6.0; for 5.0 and 5.1 write HLSL");
    if (options->root_signature && options->target != UMBER_DXIL)
        option_fail(context, "a root signature needs the DXIL target");
    if (options->root_signature && options->runtime == UMBER_RUNTIME_SDL)
        option_fail(context, "SDL makes its own root signatures");
    if (options->sampler_heap && (!is_d3d || model == 50 || options->runtime == UMBER_RUNTIME_SDL ||
                                  options->runtime == UMBER_RUNTIME_DAWN))
        option_fail(context, "a sampler heap needs D3D12, and neither Dawn nor SDL has one");
    if (options->runtime == UMBER_RUNTIME_SDL &&
        (options->target == UMBER_GLSL || (is_d3d && model == 50)))
        option_fail(context, "SDL takes DXIL, HLSL from shader model 5.1, or SPIR-V");
    if (options->draw_bases == UMBER_BASES_NATIVE && is_d3d && model && model < 68)
        option_fail(context, "native draw bases need shader model 6.8");
    if (options->immediate_size % 4)
        option_fail(context, "the immediate size must be a multiple of 4");
    if (options->semantic && !resolve_is_semantic(options->semantic))
        option_fail(context,
                    "'%s' cannot be a semantic: it must be an identifier that neither starts with "
                    "SV_ nor ends in a digit",
                    options->semantic);
    if (options->rename_entry_point && !resolve_is_identifier(options->rename_entry_point))
        option_fail(context, "the entry point's new name '%s' is not an ASCII identifier",
                    options->rename_entry_point);
}

static void resolve_preset(UmberEmitOptions *options, bool is_d3d) {
    bool is_wgpu = options->runtime == UMBER_RUNTIME_WGPU;
    if (!options->semantic) options->semantic = is_wgpu ? "LOC" : "TEXCOORD";
    if (!options->external_textures)
        options->external_textures = is_wgpu ? UMBER_EXTERNAL_WGPU : UMBER_EXTERNAL_DAWN;
    if (is_wgpu && is_d3d && options->shader_model != 50) options->sampler_heap = true;
    options->combine_samplers = options->runtime == UMBER_RUNTIME_SDL ||
                                options->target == UMBER_GLSL ||
                                (options->combine_samplers && options->target == UMBER_SPIRV);
}

static void resolve_language(UmberEmitOptions *options, bool is_wgsl) {
    options->guard_spirv |= is_wgsl;
    if (!options->guard_spirv) {
        options->no_bounds_checks = options->no_loop_bounds = true;
        options->no_workgroup_zeroing = options->no_division_guards = true;
    }
    bool is_as_declared = is_wgsl || (options->runtime != UMBER_RUNTIME_PLAIN &&
                                      options->runtime != UMBER_RUNTIME_MESA);
    if (!options->read_only_images)
        options->read_only_images =
            is_as_declared ? UMBER_READ_ONLY_DECLARED : UMBER_READ_ONLY_AS_UAV;
}

void call_resolve_options(Call *call) {
    UmberEmitOptions *options = &call->options;
    option_check_ranges(call->context, options);
    resolve_check_lists(call->context, options);
    resolve_check_combinations(call->context, options);

    bool is_d3d = resolve_is_d3d(options);
    if (!is_d3d) options->shader_model = 0;
    if (is_d3d && options->draw_bases == UMBER_BASES_NATIVE) options->shader_model = 68;
    if (!options->glsl_version) options->glsl_version = 450;
    if (!options->share_calls) options->share_calls = is_d3d ? UMBER_SHARE_AUTO : UMBER_SHARE_NEVER;
    options->view_index_from_constant |= options->view_index_to_layer;
    resolve_preset(options, is_d3d);
    resolve_language(options, call->module->wgsl != NULL);
}
