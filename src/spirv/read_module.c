// Parsing: one walk finds each id's definition and each function's blocks, and a second reads the
// instructions that describe those ids.
#include "spirv/read_module.h"

#include "base/unicode.h"

#include <stdio.h>

enum {
    SPIRV_HEADER_WORDS = 5,
    SPIRV_LARGEST_BOUND = 4194303, // the specification's universal limit
};

typedef struct {
    SpirvCursor at;
    SpirvModule *module;
    SpirvFunction *function;                          // the open one, or NULL
    SpirvBlock *block;                                // likewise
    Words descriptions;                               // offsets of what the second walk reads
    uint32_t foreign_entry_point, foreign_capability; // offsets of the first that Umber lacks
} ModuleIndexer;

// ---- What all of the reader shares -------------------------------------------------------------

void spirv_fail(const SpirvCursor *at, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *opcode = spirv_name(at->context, &spirv_opcode_names, at->op);
    context_fail(at->context, spirv_span(at), "word %u (%s%s): %s", at->offset,
                 opcode[0] == 'O' ? "" : "opcode ", opcode, text);
}

void spirv_refuse(const SpirvCursor *at, const char *what, const SpirvNames *names,
                  uint32_t value) {
    spirv_fail(at, "the %s %s is not supported", what, spirv_name(at->context, names, value));
}

uint32_t spirv_block_index(const SpirvCursor *at, uint32_t index, const SpirvFunction *within) {
    uint32_t id = spirv_id(at, index);
    uint32_t block = at->module->ids[id].index;
    if (spirv_definition(at, id).op != SpvOpLabel ||
        block - within->blocks.first >= within->blocks.count)
        spirv_fail(at, "%%%u is not a block of this function", id);
    return block;
}

uint32_t spirv_function_index(const SpirvCursor *at, uint32_t index) {
    uint32_t id = spirv_id(at, index);
    if (spirv_definition(at, id).op != SpvOpFunction) spirv_fail(at, "%%%u is not a function", id);
    return at->module->ids[id].index;
}

uint32_t spirv_literal(const SpirvModule *module, const SpirvAnnotations *annotations,
                       SpvDecoration decoration, uint32_t absent) {
    if (!spirv_is_decorated(annotations, decoration)) return absent;
    const SpirvLiteral *literal = &module->literals.items[annotations->literals];
    while (literal->decoration != decoration)
        literal = &module->literals.items[literal->next];
    return literal->value;
}

// A copy of the string that starts at a word, with its NUL.
static Text module_string(const SpirvCursor *at, uint32_t first) {
    uint32_t last = first;
    while (spirv_word(at, last) >> 24)
        last++;
    char *bytes = NEW_UNINITIALIZED(at->context, char, 4 * (last + 1 - first));
    for (uint32_t i = first; i <= last; i++)
        store_u32(bytes + 4 * (i - first), at->words[i]);
    return text_from(bytes);
}

// The length of the longest start of `text` that is printable UTF-8.
static uint32_t module_printable_length(Text text) {
    const uint8_t *start = (const uint8_t *)text.data, *end = start + text.length;
    for (const uint8_t *next = start; next < end;) {
        const uint8_t *character = next;
        if (*next >= ' ' && *next <= '~')
            next++;
        else if (unicode_is_control(utf8_decode(&next, end)))
            return (uint32_t)(character - start);
    }
    return text.length;
}

Text spirv_source_name(const SpirvCursor *at, const SpirvAnnotations *annotations) {
    if (!annotations->name) return TEXT_LITERAL("");
    SpirvCursor name = *at;
    spirv_seek(&name, annotations->name);
    Text text = module_string(&name, name.op == SpvOpName ? 2 : 3);
    text.length = (uint32_t)strcspn(text.data, "("); // glslang appends a function's signature
    text.length = module_printable_length(text);
    ((char *)text.data)[text.length] = '\0';
    while (text.data[0] == '_' && text.data[1] == '_') // such names are the IR's own
        text = (Text){text.data + 1, text.length - 1};
    return text;
}

// ---- The first walk ----------------------------------------------------------------------------

static uint32_t module_swap_bytes(uint32_t word) {
    return word << 24 | (word & 0xFF00) << 8 | (word >> 8 & 0xFF00) | word >> 24;
}

bool spirv_has_magic(UmberBytes source) {
    if (source.size < 4) return false;
    uint32_t word = load_u32(source.data);
    return word == SpvMagicNumber || module_swap_bytes(word) == SpvMagicNumber;
}

static void module_copy_words(Context *context, SpirvModule *module, UmberBytes source) {
    if (source.size > UINT32_MAX)
        context_fail_limit(context, NO_SPAN, "the source's size in bytes", UINT32_MAX);
    uint32_t count = (uint32_t)(source.size / 4);
    if (source.size % 4)
        context_fail(context, NO_SPAN, "word %u: the SPIR-V module ends within a word", count);
    if (count < SPIRV_HEADER_WORDS)
        context_fail(context, NO_SPAN, "word %u: the SPIR-V module ends within its header", count);

    uint32_t *words = NEW_UNINITIALIZED(context, uint32_t, count);
    memcpy(words, source.data, source.size);
    bool is_swapped = words[0] != SpvMagicNumber;
    for (uint32_t i = 0; is_swapped && i < count; i++)
        words[i] = module_swap_bytes(words[i]);

    uint32_t major = words[1] >> 16, minor = words[1] >> 8 & 0xFF;
    if (major != 1 || minor > 6)
        context_fail(context, (Span){4, 4}, "word 1: SPIR-V %u.%u is not among 1.0 to 1.6", major,
                     minor);
    if (words[3] > SPIRV_LARGEST_BOUND)
        context_fail_limit(context, (Span){12, 4}, "word 3: the bound on ids", SPIRV_LARGEST_BOUND);
    module->words = words;
    module->word_count = count;
    module->bound = words[3];
    module->ids = NEW(context, SpirvId, module->bound + 1);
}

// Gives the record of the instruction's result, or NULL if it has none.
static SpirvId *module_define_result(ModuleIndexer *indexer) {
    SpirvCursor *at = &indexer->at;
    int position = spirv_result_words(at->op);
    if (position < 0) spirv_fail(at, "the opcode is not one of Vulkan's that Umber knows");
    if (position == 0) return NULL;
    uint32_t id = spirv_word(at, (uint32_t)position);
    if (id == 0 || id >= indexer->module->bound)
        spirv_fail(at, "%%%u is outside the module's bound of %u", id, indexer->module->bound);
    SpirvId *record = &indexer->module->ids[id];
    if (record->definition) spirv_fail(at, "%%%u is defined twice", id);
    record->definition = at->offset;
    return record;
}

static bool module_has_capability(uint32_t capability) {
    // Geometry and Tessellation also give fragment shaders their layer and primitive index.
    // clang-format off
    static const uint16_t supported[] = {
        SpvCapabilityShader, SpvCapabilityMatrix, SpvCapabilityGeometry, SpvCapabilityTessellation,
        SpvCapabilityLinkage, SpvCapabilityFloat16, SpvCapabilityFloat64, SpvCapabilityInt64,
        SpvCapabilityInt64Atomics, SpvCapabilityInt16, SpvCapabilityTessellationPointSize,
        SpvCapabilityGeometryPointSize, SpvCapabilityImageGatherExtended,
        SpvCapabilityUniformBufferArrayDynamicIndexing,
        SpvCapabilitySampledImageArrayDynamicIndexing,
        SpvCapabilityStorageBufferArrayDynamicIndexing,
        SpvCapabilityStorageImageArrayDynamicIndexing, SpvCapabilityClipDistance,
        SpvCapabilityCullDistance, SpvCapabilityImageCubeArray, SpvCapabilitySampleRateShading,
        SpvCapabilityInputAttachment, SpvCapabilityMinLod, SpvCapabilitySampled1D,
        SpvCapabilityImage1D, SpvCapabilitySampledCubeArray, SpvCapabilitySampledBuffer,
        SpvCapabilityImageBuffer, SpvCapabilityImageMSArray,
        SpvCapabilityStorageImageExtendedFormats, SpvCapabilityImageQuery,
        SpvCapabilityDerivativeControl, SpvCapabilityInterpolationFunction,
        SpvCapabilityStorageImageReadWithoutFormat, SpvCapabilityStorageImageWriteWithoutFormat,
        SpvCapabilityMultiViewport, SpvCapabilityGroupNonUniform, SpvCapabilityGroupNonUniformVote,
        SpvCapabilityGroupNonUniformArithmetic, SpvCapabilityGroupNonUniformBallot,
        SpvCapabilityGroupNonUniformShuffle, SpvCapabilityGroupNonUniformShuffleRelative,
        SpvCapabilityGroupNonUniformClustered, SpvCapabilityGroupNonUniformQuad,
        SpvCapabilityGroupNonUniformRotateKHR, SpvCapabilityShaderLayer,
        SpvCapabilityShaderViewportIndex, SpvCapabilityUniformDecoration,
        SpvCapabilityFragmentShadingRateKHR, SpvCapabilitySubgroupBallotKHR,
        SpvCapabilityDrawParameters, SpvCapabilitySubgroupVoteKHR,
        SpvCapabilityStorageBuffer16BitAccess, SpvCapabilityUniformAndStorageBuffer16BitAccess,
        SpvCapabilityStoragePushConstant16, SpvCapabilityStorageInputOutput16,
        SpvCapabilityDeviceGroup, SpvCapabilityMultiView,
        SpvCapabilityVariablePointersStorageBuffer, SpvCapabilityVariablePointers,
        SpvCapabilityDenormPreserve, SpvCapabilityDenormFlushToZero,
        SpvCapabilitySignedZeroInfNanPreserve, SpvCapabilityRoundingModeRTE,
        SpvCapabilityStencilExportEXT, SpvCapabilityShaderViewportIndexLayerEXT,
        SpvCapabilityFragmentBarycentricKHR, SpvCapabilityVulkanMemoryModel,
        SpvCapabilityVulkanMemoryModelDeviceScope, SpvCapabilityDemoteToHelperInvocation,
        SpvCapabilityAtomicFloat32MinMaxEXT, SpvCapabilityAtomicFloat32AddEXT,
        SpvCapabilityExpectAssumeKHR, SpvCapabilityDotProduct, SpvCapabilityDotProductInputAll,
        SpvCapabilityDotProductInput4x8BitPacked, SPIRV_CAPABILITY_FLOAT_CONTROLS_2,
    };
    // clang-format on
    for (size_t i = 0; i < COUNT_OF(supported); i++) {
        if (supported[i] == capability) return true;
    }
    return capability >= SpvCapabilityShaderNonUniform &&
           capability <= SpvCapabilityStorageTexelBufferArrayNonUniformIndexing;
}

static SpirvInstructionSet module_instruction_set(const SpirvCursor *at) {
    const char *name = module_string(at, 2).data;
    if (strcmp(name, "GLSL.std.450") == 0) return SPIRV_SET_GLSL;
    bool means_nothing = strncmp(name, "NonSemantic.", strlen("NonSemantic.")) == 0 ||
                         strcmp(name, "OpenCL.DebugInfo.100") == 0 ||
                         strcmp(name, "DebugInfo") == 0;
    return means_nothing ? SPIRV_SET_NON_SEMANTIC : SPIRV_SET_UNKNOWN;
}

static void module_index_outside_functions(ModuleIndexer *indexer, SpirvId *result) {
    SpirvCursor *at = &indexer->at;
    SpirvModule *module = indexer->module;
    switch (at->op) {
    case SpvOpNop:
    case SpvOpSourceContinued:
    case SpvOpSource:
    case SpvOpSourceExtension:
    case SpvOpString:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpModuleProcessed:
    case SpvOpExtension:
    case SpvOpMemoryModel: // the capabilities say as much
    case SpvOpExtInst:
    case SpvOpDecorationGroup:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorateString: return;
    case SpvOpCapability:
        if (!module_has_capability(spirv_word(at, 1)) && !indexer->foreign_capability)
            indexer->foreign_capability = at->offset;
        module->has_multiview |= at->words[1] == SpvCapabilityMultiView;
        return;
    case SpvOpExtInstImport: result->index = module_instruction_set(at); return;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: ARRAY_PUSH(at->context, module->execution_modes, at->offset); return;
    case SpvOpEntryPoint:
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpDecorate:
    case SpvOpMemberDecorate:
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        ARRAY_PUSH(at->context, indexer->descriptions, at->offset);
        return;
    case SpvOpFunction:
        result->index = module->functions.count;
        ARRAY_PUSH(at->context, module->functions,
                   (SpirvFunction){.id = at->words[2],
                                   .blocks.first = module->blocks.count,
                                   .phis.first = module->phis.count,
                                   .calls.first = module->calls.count});
        indexer->function = &ARRAY_LAST(module->functions);
        return;
    case SpvOpTypeStruct:
        result->index = module->member_count;
        module->member_count += at->count - 2;
        break;
    default: break;
    }
    module->type_count += at->op >= SpvOpTypeVoid && at->op <= SpvOpTypeFunction;
    ARRAY_PUSH(at->context, module->declarations, at->offset);
}

static void module_index_between_blocks(ModuleIndexer *indexer, SpirvId *result) {
    SpirvCursor *at = &indexer->at;
    SpirvModule *module = indexer->module;
    SpirvFunction *function = indexer->function;
    if (at->op == SpvOpLabel) {
        result->index = module->blocks.count;
        ARRAY_PUSH(at->context, module->blocks, (SpirvBlock){.label = at->offset});
        indexer->block = &ARRAY_LAST(module->blocks);
        function->blocks.count++;
    } else if (at->op == SpvOpFunctionEnd) {
        if (!function->blocks.count) spirv_fail(at, "the function has no body");
        function->phis.count = module->phis.count - function->phis.first;
        function->calls.count = module->calls.count - function->calls.first;
        indexer->function = NULL;
    } else if (at->op != SpvOpLine && at->op != SpvOpNoLine && at->op != SpvOpExtInst &&
               (at->op != SpvOpFunctionParameter || function->blocks.count)) {
        spirv_fail(at, "the instruction is outside any block");
    }
}

static void module_index_in_block(ModuleIndexer *indexer) {
    SpirvCursor *at = &indexer->at;
    SpirvModule *module = indexer->module;
    switch (at->op) {
    case SpvOpLabel:
    case SpvOpFunctionEnd: spirv_fail(at, "the block before has no terminator");
    case SpvOpPhi: ARRAY_PUSH(at->context, module->phis, at->offset); break;
    case SpvOpFunctionCall:
        ARRAY_PUSH(at->context, module->calls, at->offset);
        indexer->block->has_call = true;
        break;
    case SpvOpLoopMerge:
    case SpvOpSelectionMerge:
        if (indexer->block->merge) spirv_fail(at, "the block has two merge instructions");
        indexer->block->merge = at->offset;
        break;
    case SpvOpKill:
    case SpvOpTerminateInvocation: indexer->function->has_kill = true; // fall through
    case SpvOpBranch:
    case SpvOpBranchConditional:
    case SpvOpSwitch:
    case SpvOpReturn:
    case SpvOpReturnValue:
    case SpvOpUnreachable:
    case SpvOpIgnoreIntersectionKHR: // these three are refused with their stages
    case SpvOpTerminateRayKHR:
    case SpvOpEmitMeshTasksEXT:
        indexer->block->terminator = at->offset;
        indexer->block = NULL;
        break;
    default: break;
    }
}

static void module_index(ModuleIndexer *indexer) {
    SpirvCursor *at = &indexer->at;
    const SpirvModule *module = indexer->module;
    for (uint32_t offset = SPIRV_HEADER_WORDS; offset < module->word_count; offset += at->count) {
        spirv_seek(at, offset);
        uint32_t left = module->word_count - offset;
        if (at->count == 0 || at->count > left) {
            uint32_t claimed = at->count;
            at->count = 1;
            spirv_fail(at, "the instruction has %u words, and %u are left", claimed, left);
        }
        if ((uint32_t)at->op == SPIRV_OP_EXT_INST_WITH_FORWARD_REFS) continue; // debug information
        // What follows from a capability that Umber lacks is best reported as that capability.
        if (indexer->foreign_capability && spirv_result_words(at->op) < 0) continue;

        SpirvId *result = module_define_result(indexer);
        if (indexer->block)
            module_index_in_block(indexer);
        else if (indexer->function)
            module_index_between_blocks(indexer, result);
        else
            module_index_outside_functions(indexer, result);
    }
    if (indexer->function) spirv_fail(at, "the module ends here, within a function");
}

// ---- The second walk ---------------------------------------------------------------------------

static SpirvAnnotations *module_id_annotations(ModuleIndexer *indexer, uint32_t index) {
    uint32_t id = spirv_word(&indexer->at, index);
    if (id >= indexer->module->bound) spirv_fail(&indexer->at, "%%%u is not defined", id);
    return &indexer->module->ids[id].annotations;
}

// For the struct and the member that two words name.
static SpirvAnnotations *module_member_annotations(ModuleIndexer *indexer, uint32_t index) {
    SpirvCursor *at = &indexer->at;
    uint32_t id = spirv_id(at, index), member = spirv_word(at, index + 1);
    SpirvCursor type = spirv_definition(at, id);
    uint32_t position = indexer->module->ids[id].index + member;
    if (type.op != SpvOpTypeStruct || member >= type.count - 2 ||
        position >= indexer->module->member_count)
        spirv_fail(at, "%%%u has no member %u", id, member);
    return &indexer->module->members[position];
}

static bool module_keeps_literal(SpvDecoration decoration) {
    return decoration == SpvDecorationSpecId || decoration == SpvDecorationArrayStride ||
           decoration == SpvDecorationMatrixStride || decoration == SpvDecorationBuiltIn ||
           (decoration >= SpvDecorationLocation && decoration <= SpvDecorationOffset);
}

// The first of two equal decorations counts, which keeps each list short.
static void module_decorate(ModuleIndexer *indexer, SpirvAnnotations *target,
                            SpvDecoration decoration, uint32_t value) {
    if (spirv_is_decorated(target, decoration)) return;
    target->decorations |= spirv_decoration_bit(decoration);
    if (!module_keeps_literal(decoration)) return;
    SpirvModule *module = indexer->module;
    ARRAY_PUSH(indexer->at.context, module->literals,
               (SpirvLiteral){decoration, value, target->literals});
    target->literals = module->literals.count - 1;
}

static void module_read_decoration(ModuleIndexer *indexer, SpirvAnnotations *target,
                                   uint32_t index) {
    SpirvCursor *at = &indexer->at;
    SpvDecoration decoration = (SpvDecoration)spirv_word(at, index);
    if (decoration == SpvDecorationPerVertexKHR)
        spirv_refuse(at, "decoration", &spirv_decoration_names, decoration);
    uint32_t value = module_keeps_literal(decoration) ? spirv_word(at, index + 1) : 0;
    module_decorate(indexer, target, decoration, value);
}

static void module_apply_group(ModuleIndexer *indexer) {
    SpirvAnnotations group = *module_id_annotations(indexer, 1);
    bool is_of_members = indexer->at.op == SpvOpGroupMemberDecorate;
    for (uint32_t i = 2; i < indexer->at.count; i += is_of_members ? 2 : 1) {
        SpirvAnnotations *target = is_of_members ? module_member_annotations(indexer, i)
                                                 : module_id_annotations(indexer, i);
        for (uint32_t next = group.literals; next;) {
            SpirvLiteral literal = indexer->module->literals.items[next];
            module_decorate(indexer, target, literal.decoration, literal.value);
            next = literal.next;
        }
        target->decorations |= group.decorations;
    }
}

static void module_read_entry_point(ModuleIndexer *indexer) {
    SpirvCursor *at = &indexer->at;
    UmberStage stage;
    switch (spirv_word(at, 1)) {
    case SpvExecutionModelVertex: stage = UMBER_VERTEX; break;
    case SpvExecutionModelFragment: stage = UMBER_FRAGMENT; break;
    case SpvExecutionModelGLCompute: stage = UMBER_COMPUTE; break;
    default:
        if (!indexer->foreign_entry_point) indexer->foreign_entry_point = at->offset;
        return;
    }
    spirv_function_index(at, 2);
    Text name = module_string(at, 3);
    if (name.length == 0 || module_printable_length(name) < name.length)
        spirv_fail(at, "the entry point's name is not printable UTF-8");
    ARRAY_PUSH(at->context, indexer->module->entry_points, (UmberEntryPoint){name.data, stage});
    ARRAY_PUSH(at->context, indexer->module->entry_point_sources,
               (SpirvEntryPoint){at->offset, 3 + name.length / 4 + 1});
}

static void module_describe(ModuleIndexer *indexer) {
    SpirvCursor *at = &indexer->at;
    SpirvModule *module = indexer->module;
    module->members = NEW(at->context, SpirvAnnotations, module->member_count + 1);
    ARRAY_RESERVE(at->context, module->literals, indexer->descriptions.count + 1);
    ARRAY_PUSH(at->context, module->literals, (SpirvLiteral){0});
    for (uint32_t i = 0; i < indexer->descriptions.count; i++) {
        spirv_seek(at, indexer->descriptions.items[i]);
        switch (at->op) {
        case SpvOpEntryPoint: module_read_entry_point(indexer); break;
        case SpvOpName: module_id_annotations(indexer, 1)->name = at->offset; break;
        case SpvOpMemberName: module_member_annotations(indexer, 1)->name = at->offset; break;
        case SpvOpDecorate:
            module_read_decoration(indexer, module_id_annotations(indexer, 1), 2);
            break;
        case SpvOpMemberDecorate:
            module_read_decoration(indexer, module_member_annotations(indexer, 1), 3);
            break;
        default: module_apply_group(indexer);
        }
    }
}

// ---- The module as a whole ---------------------------------------------------------------------

// An entry point of a stage that Umber lacks is passed over, unless there is no other.
static void module_refuse_foreign(ModuleIndexer *indexer) {
    SpirvCursor *at = &indexer->at;
    bool has_entry_point = indexer->module->entry_points.count > 0;
    if (indexer->foreign_entry_point) {
        spirv_seek(at, indexer->foreign_entry_point);
        if (!has_entry_point) spirv_refuse(at, "stage", &spirv_execution_model_names, at->words[1]);
        context_report(at->context, UMBER_WARNING, spirv_span(at),
                       "word %u (OpEntryPoint): the stage %s is not supported, and is left out",
                       at->offset,
                       spirv_name(at->context, &spirv_execution_model_names, at->words[1]));
    }
    if (indexer->foreign_capability) {
        spirv_seek(at, indexer->foreign_capability);
        spirv_refuse(at, "capability", &spirv_capability_names, at->words[1]);
    }
    if (!has_entry_point)
        context_fail(at->context, NO_SPAN, "word %u: the SPIR-V module ends with no entry point",
                     indexer->module->word_count);
}

static void module_order_functions(SpirvCursor *at, SpirvModule *module) {
    uint32_t count = module->functions.count, ordered = 0, depth = 0;
    enum { UNSEEN, OPEN, DONE };
    uint8_t *states = NEW(at->context, uint8_t, count);
    uint32_t *calls_seen = NEW(at->context, uint32_t, count);
    uint32_t *stack = NEW_UNINITIALIZED(at->context, uint32_t, count);
    module->callees_first = NEW_UNINITIALIZED(at->context, uint32_t, count);
    for (uint32_t root = 0; root < count; root++) {
        if (states[root] == UNSEEN) stack[depth++] = root;
        while (depth) {
            uint32_t index = stack[depth - 1];
            SpirvFunction *function = &module->functions.items[index];
            states[index] = OPEN;
            if (calls_seen[index] == function->calls.count) {
                states[index] = DONE;
                module->callees_first[ordered++] = stack[--depth];
                continue;
            }
            spirv_seek(at, module->calls.items[function->calls.first + calls_seen[index]]);
            uint32_t called = spirv_function_index(at, 3);
            const SpirvFunction *callee = &module->functions.items[called];
            if (states[called] == OPEN) spirv_fail(at, "the call is recursive");
            if (states[called] == UNSEEN) {
                stack[depth++] = called;
                continue;
            }
            function->calls_kill |= callee->has_kill || callee->calls_kill;
            calls_seen[index]++;
        }
    }
}

const SpirvModule *spirv_parse(Context *context, UmberBytes source) {
    SpirvModule *module = NEW(context, SpirvModule, 1);
    module_copy_words(context, module, source);
    ModuleIndexer indexer = {.at = {.context = context, .module = module}, .module = module};
    ARRAY_RESERVE(context, indexer.descriptions, 128);
    ARRAY_RESERVE(context, module->declarations, 128);
    module_index(&indexer);
    module_describe(&indexer);
    module_refuse_foreign(&indexer);
    module_order_functions(&indexer.at, module);
    spirv_find_uses(context, module);
    for (uint32_t i = 0; i < module->functions.count; i++)
        spirv_plan_function(context, module, &module->functions.items[i]);
    return module;
}

UmberEntryPoints spirv_entry_points(const SpirvModule *module) {
    return (UmberEntryPoints){module->entry_points.items, module->entry_points.count};
}
