// Writes a SPIR-V module: its version, its sections and its entry point.
#include "spirv/write.h"

#include "lower/demote.h"
#include "lower/jumps.h"
#include "lower/layout.h"
#include "spirv/writer.h"

// SPIR-V's universal limits.
enum { SPV_MAX_WORD_COUNT = 0xFFFF, SPV_MAX_ID = 0x3FFFFF };
// Longer chains of `else if` are flattened, which leaves room under SPIR-V's 1,023 levels.
enum { SPV_CHAIN_DEPTH = 256 };
// A longer name is left out of the debug information.
enum { SPV_MAX_NAME_LENGTH = 1024 };

// ---- Words -------------------------------------------------------------------------------------

// Gives the place for the operands.
static inline uint32_t *spv_begin(SpvWriter *writer, Words *section, SpvOp op, uint32_t count) {
    if (count >= SPV_MAX_WORD_COUNT)
        context_fail_limit(writer->context, NO_SPAN, "the number of words in a SPIR-V instruction",
                           SPV_MAX_WORD_COUNT);
    ARRAY_RESERVE(writer->context, *section, count + 1);
    uint32_t *words = section->items + section->count;
    section->count += count + 1;
    words[0] = (count + 1) << 16 | op;
    return words + 1;
}

void spv_add(SpvWriter *writer, Words *section, SpvOp op, const uint32_t *operands,
             uint32_t count) {
    uint32_t *words = spv_begin(writer, section, op, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] = operands[i];
}

SpvId spv_compute(SpvWriter *writer, SpvOp op, SpvId type, const uint32_t *operands,
                  uint32_t count) {
    uint32_t *words = spv_begin(writer, &writer->code, op, count + 2);
    words[0] = type;
    for (uint32_t i = 0; i < count; i++)
        words[2 + i] = operands[i];
    return words[1] = spv_new_id(writer);
}

SpvId spv_compute_pushed(SpvWriter *writer, SpvOp op, SpvId type, uint32_t start) {
    uint32_t count = writer->operands.count - start;
    writer->operands.count = start;
    return spv_compute(writer, op, type, writer->operands.items + start, count);
}

// An instruction whose operands are `before`, a string and `after`, which may be NULL.
static void spv_add_with_string(SpvWriter *writer, Words *section, SpvOp op, const uint32_t *before,
                                uint32_t before_count, Text string, const Words *after) {
    uint32_t whole_words = string.length / 4, after_count = after ? after->count : 0;
    uint32_t *words = spv_begin(writer, section, op, before_count + whole_words + 1 + after_count);
    for (uint32_t i = 0; i < before_count; i++)
        *words++ = before[i];
    for (uint32_t i = 0; i < whole_words; i++)
        *words++ = load_u32(string.data + 4 * i);
    *words = 0;
    for (uint32_t i = 4 * whole_words; i < string.length; i++)
        *words |= (uint32_t)(uint8_t)string.data[i] << i % 4 * 8;
    for (uint32_t i = 0; i < after_count; i++)
        *++words = after->items[i];
}

static bool spv_keeps_name(const SpvWriter *writer, Text name) {
    return !writer->shader->options->strip_names && name.length &&
           name.length <= SPV_MAX_NAME_LENGTH;
}

void spv_name(SpvWriter *writer, SpvId id, Text name) {
    if (spv_keeps_name(writer, name))
        spv_add_with_string(writer, &writer->names, SpvOpName, &id, 1, name, NULL);
}

void spv_name_member(SpvWriter *writer, SpvId structure, uint32_t member, Text name) {
    if (spv_keeps_name(writer, name))
        spv_add_with_string(writer, &writer->names, SpvOpMemberName, SPV_WORDS(structure, member),
                            name, NULL);
}

// ---- Capabilities and versions -----------------------------------------------------------------

// The capabilities from `first` to `last` need the extension before version `core`.
static const struct {
    uint16_t first, last;
    uint8_t core;
    const char *name;
} spv_extensions[] = {
    {SpvCapabilityDrawParameters, SpvCapabilityDrawParameters, 13,
     "SPV_KHR_shader_draw_parameters"},
    {SpvCapabilityStorageBuffer16BitAccess, SpvCapabilityStoragePushConstant16, 13,
     "SPV_KHR_16bit_storage"},
    {SpvCapabilityMultiView, SpvCapabilityMultiView, 13, "SPV_KHR_multiview"},
    {SpvCapabilityShaderNonUniform, SpvCapabilityStorageTexelBufferArrayNonUniformIndexing, 15,
     "SPV_EXT_descriptor_indexing"},
    {SpvCapabilityFragmentShadingRateKHR, SpvCapabilityFragmentShadingRateKHR, UINT8_MAX,
     "SPV_KHR_fragment_shading_rate"},
    {SpvCapabilityStencilExportEXT, SpvCapabilityStencilExportEXT, UINT8_MAX,
     "SPV_EXT_shader_stencil_export"},
    {SpvCapabilityInt64ImageEXT, SpvCapabilityInt64ImageEXT, UINT8_MAX,
     "SPV_EXT_shader_image_int64"},
    {SpvCapabilityShaderViewportIndexLayerEXT, SpvCapabilityShaderViewportIndexLayerEXT, UINT8_MAX,
     "SPV_EXT_shader_viewport_index_layer"},
    {SpvCapabilityFragmentBarycentricKHR, SpvCapabilityFragmentBarycentricKHR, UINT8_MAX,
     "SPV_KHR_fragment_shader_barycentric"},
};

static bool spv_requires_any(const SpvWriter *writer, uint32_t first, uint32_t last) {
    for (uint32_t i = 0; i < writer->capabilities.count; i++) {
        if (writer->capabilities.items[i] >= first && writer->capabilities.items[i] <= last)
            return true;
    }
    return false;
}

static uint32_t spv_need_of(SpvCapability capability) {
    switch (capability) {
    case SpvCapabilityFloat16:
    case SpvCapabilityInt16: return UMBER_NEEDS_16_BIT_TYPES;
    case SpvCapabilityInt64: return UMBER_NEEDS_64_BIT_INTEGERS;
    case SpvCapabilityFloat64: return UMBER_NEEDS_64_BIT_FLOATS;
    case SpvCapabilityGroupNonUniform: return UMBER_NEEDS_SUBGROUPS;
    case SpvCapabilityClipDistance: return UMBER_NEEDS_CLIP_DISTANCES;
    case SpvCapabilityMultiView: return UMBER_NEEDS_MULTIVIEW;
    default: return 0;
    }
}

void spv_require(SpvWriter *writer, SpvCapability capability) {
    if (spv_requires_any(writer, capability, capability)) return;
    ARRAY_PUSH(writer->context, writer->capabilities, capability);
    writer->shader->needs |= spv_need_of(capability);
}

static void spv_need_version(SpvWriter *writer, uint32_t version, const char *feature) {
    uint32_t asked = writer->shader->options->spirv_version;
    if (asked && asked < version)
        context_fail(writer->context, NO_SPAN, "%s needs SPIR-V 1.%u, but 1.%u was asked for",
                     feature, version % 10, asked % 10);
    writer->version = max_u32(writer->version, version);
}

// Finds what must be known before anything is declared. Gives the instructions in all functions.
static uint32_t spv_survey(SpvWriter *writer) {
    const Shader *shader = writer->shader;
    writer->version = max_u32(shader->options->spirv_version, 10);
    for (uint32_t i = 0; i < shader->inputs.count; i++) {
        BuiltinValue builtin = shader->inputs.items[i].io.builtin;
        if (builtin >= BUILTIN_SUBGROUP_INVOCATION_ID && builtin <= BUILTIN_NUM_SUBGROUPS)
            spv_need_version(writer, 13, builtin_value_name(builtin));
    }
    uint32_t total = 0, longest = 0;
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        const Function *function = shader->functions.items[i];
        total += function->insts.count;
        longest = max_u32(longest, function->insts.count);
        const Inst *end = function->insts.items + function->insts.count;
        for (const Inst *inst = function->insts.items; inst < end; inst++) {
            if (!op_has(inst->op, IS_SUBGROUP | IS_BARRIER)) continue;
            if (inst->op == OP_STORAGE_BARRIER || inst->op == OP_TEXTURE_BARRIER)
                writer->synchronizes_storage = true;
            else if (inst->op == OP_QUAD_BROADCAST && !value_is_constant(inst->b))
                spv_need_version(writer, 15, "quadBroadcast from a lane that is no constant");
            else if (op_has(inst->op, IS_SUBGROUP))
                spv_need_version(writer, 13, op_name(inst->op));
        }
    }
    writer->locals = NEW_UNINITIALIZED(writer->context, SpvLocal, longest);
    return total;
}

// ---- The module --------------------------------------------------------------------------------

static void spv_write_entry_point(SpvWriter *writer, Words *header, SpvId id) {
    static const SpvExecutionModel models[] = {[UMBER_VERTEX] = SpvExecutionModelVertex,
                                               [UMBER_FRAGMENT] = SpvExecutionModelFragment,
                                               [UMBER_COMPUTE] = SpvExecutionModelGLCompute};
    const Function *entry = writer->shader->entry;
    spv_add_with_string(writer, header, SpvOpEntryPoint, SPV_WORDS(models[entry->stage], id),
                        entry->name, &writer->interface);
    if (entry->stage == UMBER_COMPUTE) {
        if (workgroup_invocation_count(writer->shader) == UINT32_MAX)
            context_fail(writer->context, entry->span,
                         "the workgroup has too many invocations for SPIR-V to count in 32 bits");
        uint32_t mode[5] = {id, SpvExecutionModeLocalSize};
        for (uint32_t i = 0; i < 3; i++)
            mode[2 + i] = shader_workgroup_size(writer->shader, i);
        spv_add(writer, header, SpvOpExecutionMode, mode, COUNT_OF(mode));
    }
    if (entry->stage == UMBER_FRAGMENT)
        ARRAY_PUSH(writer->context, writer->modes, SpvExecutionModeOriginUpperLeft);
    if (entry->early_fragment_tests)
        ARRAY_PUSH(writer->context, writer->modes, SpvExecutionModeEarlyFragmentTests);
    for (uint32_t i = 0; i < writer->modes.count; i++)
        spv_add(writer, header, SpvOpExecutionMode, SPV_WORDS(id, writer->modes.items[i]));
}

static Words spv_write_header(SpvWriter *writer, SpvId entry) {
    Words header = {0};
    const uint32_t start[] = {SpvMagicNumber, 1 << 16 | writer->version % 10 << 8, 0,
                              writer->next_id, 0};
    ARRAY_RESERVE(writer->context, header, 64);
    ARRAY_APPEND(writer->context, header, start, COUNT_OF(start));
    for (uint32_t i = 0; i < writer->capabilities.count; i++)
        spv_add(writer, &header, SpvOpCapability, &writer->capabilities.items[i], 1);
    for (uint32_t i = 0; i < COUNT_OF(spv_extensions); i++) {
        if (writer->version < spv_extensions[i].core &&
            spv_requires_any(writer, spv_extensions[i].first, spv_extensions[i].last))
            spv_add_with_string(writer, &header, SpvOpExtension, NULL, 0,
                                text_from(spv_extensions[i].name), NULL);
    }
    if (writer->extended_set)
        spv_add_with_string(writer, &header, SpvOpExtInstImport, &writer->extended_set, 1,
                            TEXT_LITERAL("GLSL.std.450"), NULL);
    spv_add(writer, &header, SpvOpMemoryModel,
            SPV_WORDS(SpvAddressingModelLogical, SpvMemoryModelGLSL450));
    spv_write_entry_point(writer, &header, entry);
    return header;
}

static Buffer spv_join_sections(SpvWriter *writer, SpvId entry) {
    if (writer->next_id > SPV_MAX_ID)
        context_fail_limit(writer->context, NO_SPAN, "the number of SPIR-V ids", SPV_MAX_ID);
    const Words sections[] = {spv_write_header(writer, entry), writer->names, writer->decorations,
                              writer->declarations, writer->code};
    size_t total = 0;
    for (uint32_t i = 0; i < COUNT_OF(sections); i++)
        total += sections[i].count;
    Buffer module = {.context = writer->context};
    char *next = buffer_extend(&module, total * sizeof(uint32_t));
    for (uint32_t i = 0; i < COUNT_OF(sections); i++) {
        size_t size = sections[i].count * sizeof(uint32_t);
        if (size) memcpy(next, sections[i].items, size);
        next += size;
    }
    return module;
}

Buffer spirv_write(Shader *shader) {
    Context *context = shader->context;
    lower_layouts(shader, LAYOUTS_STATED);
    if (shader->options->spirv_version < 16) lower_demote(shader);
    lower_jumps(shader, (JumpRules){.continue_leaves_switch = true,
                                    .continue_leaves_block = true,
                                    .break_leaves_switch = true,
                                    .has_continuing = true,
                                    .chain_depth = SPV_CHAIN_DEPTH});
#ifdef UMBER_VALIDATE_IR
    shader_validate(shader, "the passes for SPIR-V");
#endif

    SpvWriter writer = {.shader = shader, .context = context, .pool = &shader->pool, .next_id = 1};
    uint32_t inst_count = spv_survey(&writer);
    shader->version = writer.version;
    writer.globals = NEW(context, SpvGlobal, shader->globals.count + 1);
    writer.functions = NEW(context, SpvId, shader->functions.count);
    ARRAY_RESERVE(context, writer.code, 5 * (size_t)inst_count);
    ARRAY_RESERVE(context, writer.decorations, 128 + inst_count);
    ARRAY_RESERVE(context, writer.declarations, 512);
    ARRAY_RESERVE(context, writer.names, 256);
    ARRAY_RESERVE(context, writer.operands, 32);
    spv_require(&writer, SpvCapabilityShader);
    spv_declare_varyings(&writer);

    // Callers first, so that a function which nothing calls has no id, and is left out.
    SpvId entry = spv_new_id(&writer);
    for (uint32_t i = shader->functions.count; i-- > 0;) {
        if (shader->functions.items[i] == shader->entry) writer.functions[i] = entry;
        if (writer.functions[i]) spv_write_function(&writer, i);
    }
    return spv_join_sections(&writer, entry);
}
