// Finds what the module does with each variable, parameter and member: see SpirvModule.uses.
//
// A pointer or handle joins the set of what it was made from, and an argument that of its
// parameter, so all that flows together gets one type. An access chain through a struct joins the
// last member that it names instead. The types here are unchecked: what makes no sense is passed
// over, and selection reports it.
#include "spirv/read_module.h"

// Uses that pass one way alone, between a sampled image and its two halves.
typedef struct {
    uint32_t from, to, mask;
} UseFlow;

typedef struct {
    SpirvCursor at;
    SpirvModule *module;
    uint32_t *leaders;   // of each id and member: another in its set, or 0 for the set's leader
    uint32_t *variables; // of each access chain: where it starts
    ARRAY(UseFlow) flows;
} UseFinder;

static uint32_t uses_leader(UseFinder *finder, uint32_t node) {
    uint32_t *leaders = finder->leaders;
    for (; leaders[node]; node = leaders[node]) {
        if (leaders[leaders[node]]) leaders[node] = leaders[leaders[node]];
    }
    return node;
}

static void uses_add(UseFinder *finder, uint32_t node, uint32_t uses) {
    finder->module->uses[uses_leader(finder, node)] |= uses;
}

static void uses_join(UseFinder *finder, uint32_t node, uint32_t other) {
    node = uses_leader(finder, node);
    other = uses_leader(finder, other);
    if (node == other) return;
    finder->leaders[node] = other;
    finder->module->uses[other] |= finder->module->uses[node];
}

// The type of an id that has one, else its own definition.
static SpirvCursor uses_type_of(const SpirvCursor *at, uint32_t id) {
    SpirvCursor definition = spirv_definition(at, id);
    if (spirv_result_words(definition.op) < 2) return definition;
    return spirv_definition(at, spirv_id(&definition, 1));
}

// The last member that an access chain passes, or else its base.
static uint32_t uses_holder_of_chain(const UseFinder *finder, uint32_t base) {
    const SpirvCursor *at = &finder->at;
    SpirvCursor type = uses_type_of(at, base);
    if (type.op != SpvOpTypePointer) return base;
    uint32_t holder = base, part = spirv_id(&type, 3);
    for (uint32_t i = 4; i < at->count; i++) {
        type = spirv_definition(at, part);
        if (spirv_is_array_type(type.op)) {
            part = spirv_id(&type, 2);
            continue;
        }
        SpirvCursor index = spirv_definition(at, spirv_id(at, i));
        uint32_t member = index.op == SpvOpConstant ? spirv_word(&index, 3) : 0;
        if (type.op != SpvOpTypeStruct || member >= type.count - 2) break;
        member += finder->module->ids[part].index;
        if (member >= finder->module->member_count) break;
        holder = finder->module->bound + member;
        part = spirv_id(&type, 2 + member - finder->module->ids[part].index);
    }
    return holder;
}

static uint32_t uses_variable_of(const UseFinder *finder, uint32_t pointer) {
    return finder->variables[pointer] ? finder->variables[pointer] : pointer;
}

static void uses_of_call(UseFinder *finder) {
    const SpirvCursor *at = &finder->at;
    const SpirvModule *module = finder->module;
    const SpirvFunction *callee = &module->functions.items[spirv_function_index(at, 3)];
    uint32_t body = module->blocks.items[callee->blocks.first].label;
    SpirvCursor parameter = spirv_definition(at, callee->id);
    for (uint32_t i = 4; i < at->count && parameter.offset < body;) {
        uint32_t argument = spirv_id(at, i);
        spirv_seek(&parameter, parameter.offset + parameter.count);
        if (parameter.op != SpvOpFunctionParameter) continue;
        uses_join(finder, parameter.words[2], argument);
        SpirvCursor type = uses_type_of(at, argument);
        // A parameter says nothing of access, so its buffers are all bound for writing.
        if (type.op == SpvOpTypePointer && spirv_word(&type, 2) == SpvStorageClassStorageBuffer)
            uses_add(finder, uses_variable_of(finder, argument), SPIRV_WRITABLE);
        i++;
    }
}

static void uses_flow(UseFinder *finder, uint32_t operand, uint32_t mask) {
    UseFlow flow = {finder->at.words[2], spirv_id(&finder->at, operand), mask};
    ARRAY_PUSH(finder->at.context, finder->flows, flow);
}

static void uses_of_atomic(UseFinder *finder, uint32_t pointer) {
    finder->module->has_atomics = true;
    uses_add(finder, pointer, SPIRV_ATOMIC);
}

static void uses_of_instruction(UseFinder *finder) {
    const SpirvCursor *at = &finder->at;
    enum { OF_TEXTURE = SPIRV_TEXELS_COMPARED | SPIRV_TEXELS_READ };
    switch (at->op) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpCopyObject: {
        uint32_t base = spirv_id(at, 3);
        finder->variables[at->words[2]] = uses_variable_of(finder, base);
        uses_join(finder, at->words[2], uses_holder_of_chain(finder, base));
        break;
    }
    case SpvOpLoad:
    case SpvOpCompositeExtract: {
        SpvOp type = spirv_definition(at, spirv_id(at, 1)).op;
        if (type >= SpvOpTypeImage && type <= SpvOpTypeArray)
            uses_join(finder, at->words[2], spirv_id(at, 3));
        break;
    }
    case SpvOpFunctionCall: uses_of_call(finder); break;
    case SpvOpSampledImage:
        uses_flow(finder, 3, OF_TEXTURE);
        uses_flow(finder, 4, SPIRV_SAMPLER_COMPARES);
        break;
    case SpvOpImage: uses_flow(finder, 3, OF_TEXTURE); break;
    case SpvOpImageSampleDrefImplicitLod:
    case SpvOpImageSampleDrefExplicitLod:
    case SpvOpImageSampleProjDrefImplicitLod:
    case SpvOpImageSampleProjDrefExplicitLod:
    case SpvOpImageDrefGather:
        uses_add(finder, spirv_id(at, 3), SPIRV_TEXELS_COMPARED | SPIRV_SAMPLER_COMPARES);
        break;
    case SpvOpImageSampleImplicitLod:
    case SpvOpImageSampleExplicitLod:
    case SpvOpImageSampleProjImplicitLod:
    case SpvOpImageSampleProjExplicitLod:
    case SpvOpImageFetch:
    case SpvOpImageGather:
    case SpvOpImageRead: uses_add(finder, spirv_id(at, 3), SPIRV_TEXELS_READ); break;
    case SpvOpImageTexelPointer:
        uses_add(finder, spirv_id(at, 3), SPIRV_TEXELS_READ | SPIRV_TEXELS_WRITTEN);
        break;
    case SpvOpImageWrite: uses_add(finder, spirv_id(at, 1), SPIRV_TEXELS_WRITTEN); break;
    case SpvOpAtomicStore: uses_of_atomic(finder, spirv_id(at, 1)); break;
    case SpvOpAtomicFAddEXT:
    case SpvOpAtomicFMinEXT:
    case SpvOpAtomicFMaxEXT: uses_of_atomic(finder, spirv_id(at, 3)); break;
    default:
        if (at->op >= SpvOpAtomicLoad && at->op <= SpvOpAtomicXor)
            uses_of_atomic(finder, spirv_id(at, 3));
    }
}

static bool uses_declared_writable(const SpirvCursor *at, uint32_t variable) {
    const SpirvModule *module = at->module;
    if (spirv_is_decorated(&module->ids[variable].annotations, SpvDecorationNonWritable))
        return false;
    SpirvCursor type = uses_type_of(at, variable);
    if (type.op != SpvOpTypePointer) return true;
    type = spirv_definition(at, spirv_id(&type, 3));
    if (spirv_is_array_type(type.op)) type = spirv_definition(at, spirv_id(&type, 2));
    return type.op != SpvOpTypeStruct ||
           !spirv_is_decorated(&module->ids[type.words[1]].annotations, SpvDecorationNonWritable);
}

// Also gives each struct the decorations of its members that concern a buffer as a whole.
static void uses_of_declaration(UseFinder *finder) {
    const SpirvCursor *at = &finder->at;
    if (at->op == SpvOpVariable && uses_declared_writable(at, at->words[2]))
        uses_add(finder, at->words[2], SPIRV_WRITABLE);
    if (at->op != SpvOpTypeStruct) return;
    SpirvId *type = &finder->module->ids[at->words[1]];
    uint64_t on_all = spirv_decoration_bit(SpvDecorationNonWritable), on_any = 0;
    for (uint32_t i = 0; i < at->count - 2; i++) {
        on_all &= finder->module->members[type->index + i].decorations;
        on_any |= finder->module->members[type->index + i].decorations;
    }
    type->annotations.decorations |=
        on_all | (on_any & spirv_decoration_bit(SpvDecorationCoherent));
    if (on_any & spirv_decoration_bit(SpvDecorationVolatile))
        type->annotations.decorations |= spirv_decoration_bit(SpvDecorationCoherent);
}

void spirv_find_uses(Context *context, SpirvModule *module) {
    uint32_t node_count = module->bound + module->member_count;
    UseFinder finder = {.at = {.context = context, .module = module}, .module = module};
    finder.leaders = NEW(context, uint32_t, node_count);
    finder.variables = NEW(context, uint32_t, module->bound);
    module->uses = NEW(context, uint8_t, node_count);

    for (uint32_t i = 0; i < module->declarations.count; i++) {
        spirv_seek(&finder.at, module->declarations.items[i]);
        uses_of_declaration(&finder);
    }
    for (uint32_t i = 0; i < module->blocks.count; i++) {
        const SpirvBlock *block = &module->blocks.items[i];
        for (uint32_t offset = block->label; offset < block->terminator;
             offset += finder.at.count) {
            spirv_seek(&finder.at, offset);
            uses_of_instruction(&finder);
        }
    }
    while (finder.flows.count) {
        UseFlow flow = ARRAY_POP(finder.flows);
        uses_add(&finder, flow.to, module->uses[uses_leader(&finder, flow.from)] & flow.mask);
    }
    for (uint32_t node = 1; node < node_count; node++) {
        if (finder.leaders[node]) module->uses[node] = module->uses[uses_leader(&finder, node)];
    }
}
