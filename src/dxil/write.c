// The DXIL writer from end to end, and the choice of shader model.
#include "dxil/write.h"

#include "dxil/module.h"
#include "ir/expand_doubles.h"
#include "lower/d3d_limits.h"

enum { LOWEST_DXIL_MODEL = 60 };

static bool dxil_has(const void *shader, Op op, Type operand) {
    const UmberEmitOptions *options = ((const Shader *)shader)->options;
    if (type_scalar(operand) == SCALAR_F64 && d3d_lacks_for_doubles(op)) return false;
    switch (op) {
    case OP_DOT4_I8_PACKED:
    case OP_DOT4_U8_PACKED:
        return options->shader_model >= dx_intrinsics[DX_Dot4AddI8Packed].shader_model &&
               !(options->workarounds & UMBER_POLYFILL_DOT_4X8_PACKED);
    case OP_PACK_4X_I8:
    case OP_PACK_4X_U8:
    case OP_PACK_4X_I8_CLAMP:
    case OP_UNPACK_4X_I8:
    case OP_UNPACK_4X_U8:
        return options->shader_model >= dx_intrinsics[DX_Pack4x8].shader_model &&
               !(options->workarounds & UMBER_POLYFILL_PACK_UNPACK_4X8);
    default: return dx_has_operation(op, type_scalar(operand));
    }
}

const LowerTarget dxil_target = {
    .has = dxil_has,
    .inlines_calls = true,
    .large_aggregates = LARGE_IN_MEMORY,
    .bounds_storage_buffers = true,
    .bounds_texels = true,
};

void dx_require_model(DxModule *module, uint32_t shader_model, const char *what) {
    const Shader *shader = module->shader;
    uint32_t asked = shader->options->shader_model;
    if (asked && asked < shader_model)
        context_fail(shader->context, shader->entry->span,
                     "%s needs shader model %u.%u, but %u.%u was asked for", what,
                     shader_model / 10, shader_model % 10, asked / 10, asked % 10);
    module->needed_model = max_u32(module->needed_model, shader_model);
}

static bool uses_16_bits(const Shader *shader) {
    uint32_t holds = 0;
    for (uint32_t i = 0; i < shader->entry->insts.count; i++)
        holds |= type_info(&shader->pool, shader->entry->insts.items[i].type)->holds;
    return holds & HOLDS_16_BITS;
}

// An invariant output must not depend on how the driver rearranges the code around it.
static bool allows_fast_math(const Shader *shader) {
    for (uint32_t i = 0; i < shader->outputs.count; i++) {
        if (shader->outputs.items[i].io.invariant) return false;
    }
    return shader->options->fast_math;
}

static void read_workgroup_size(DxModule *module) {
    const Shader *shader = module->shader;
    for (uint32_t i = 0; i < 3; i++)
        module->workgroup_size[i] = shader_workgroup_size(shader, i);
    if (!shader->entry->subgroup_size) return;
    dx_require_model(module, 66, "@subgroup_size");
    module->wave_size = (uint32_t)constant_bits(&shader->pool, shader->entry->subgroup_size);
}

static void check_workgroup_storage(const DxModule *module) {
    const DxCode *code = &module->code;
    uint64_t size = 0;
    for (uint32_t i = 0; i < code->declarations.count; i++) {
        const DxTypeInfo *type = &code->types.items[dx_type_of(code, code->declarations.items[i])];
        if (type->kind == DX_POINTER && type->count == DX_WORKGROUP_SPACE) {
            const DxTypeInfo *array = &code->types.items[type->element];
            size += (uint64_t)array->count * dx_type_bits(array->element) / 8;
        }
    }
    d3d_check_workgroup_storage(module->shader, size);
}

// Loads and stores of variables, which are most of what inlining leaves, mostly add nothing.
static uint32_t expected_node_count(const Function *function) {
    uint32_t count = 160;
    for (uint32_t i = 0; i < function->insts.count; i++) {
        Op op = function->insts.items[i].op;
        count += op == OP_LOAD || op == OP_STORE || op == OP_VAR ? 0 : 3;
    }
    return count;
}

static void build_module(DxModule *module, Shader *shader, uint32_t shader_model) {
    *module =
        (DxModule){.shader = shader, .shader_model = shader_model, .needed_model = shader_model};
    module->entry_name = text_to_string(shader->context, shader->entry->name);
    dx_code_init(&module->code, shader->context, expected_node_count(shader->entry));
    module->code.is_fast = allows_fast_math(shader);
    if (shader->entry->stage == UMBER_COMPUTE) read_workgroup_size(module);
    if (shader->entry->early_fragment_tests) dx_add_feature(module, DX_FEATURE_EARLY_DEPTH);
    dx_lay_out_signatures(module);
    dx_translate(module);
    dx_prune(&module->code);
    if (dx_has_feature(module, DX_FEATURE_NATIVE_16_BITS))
        dx_require_model(module, 62, "a 16-bit type, such as f16,");
}

Buffer dxil_write(Shader *shader) {
    d3d_check_stage(shader);
    DxModule *module = NEW_UNINITIALIZED(shader->context, DxModule, 1);
    uint32_t shader_model = shader->options->shader_model;
    if (!shader_model) shader_model = uses_16_bits(shader) ? 62 : LOWEST_DXIL_MODEL;
    build_module(module, shader, shader_model);
    // Other needs are rare enough to be found by trying. A model decides how resources are reached.
    if (module->needed_model > shader_model) build_module(module, shader, module->needed_model);

    check_workgroup_storage(module);
    dx_list_resources(module);
    dx_note_signature_use(module);
    shader->version = module->shader_model;
#define X(id, bit, in_part, need)                                                                  \
    shader->needs |= dx_has_feature(module, DX_FEATURE_##id) ? (need) : 0;
#include "dxil/features.def"
#undef X
    return dx_write_container(module);
}
