// Finds which textures are used with which samplers. GL and SDL bind the two together, so there
// each pair gets a texture and a sampler of its own.
//
// Needs: no function takes a handle.
#include "interface/interface.h"

#include <stdlib.h>

typedef void PairVisitor(Interface *interface, Function *function, Inst *inst);

static void pairs_visit_uses(Interface *interface, PairVisitor *visit) {
    for (uint32_t i = 0; i < interface->shader->functions.count; i++) {
        Function *function = interface->shader->functions.items[i];
        for (Inst *inst = function->insts.items, *end = inst + function->insts.count; inst < end;
             inst++)
            if (op_has(inst->op, IS_TEXTURE)) visit(interface, function, inst);
    }
}

// The resource in a slot of a texture operation, or NULL.
static Resource *pairs_operand(const Interface *interface, const Function *function,
                               const Inst *inst, TextureOperand slot) {
    Value value = inst_list(function, inst)[slot];
    return value ? interface_resource(interface, value_root(function, value)) : NULL;
}

static uint32_t pairs_hash(const Resource *texture, const Resource *sampler) {
    return hash_word(texture->global, sampler ? sampler->global : 0);
}

// From 1; 0 if there is no such pair.
static uint32_t pairs_number(const Interface *interface, const Resource *texture,
                             const Resource *sampler) {
    TableProbe probe = table_probe(&interface->pair_numbers, pairs_hash(texture, sampler));
    for (uint32_t number; (number = table_next(&probe));) {
        const SamplerPair *pair = &interface->pairs.items[number - 1];
        if (pair->texture == texture && pair->sampler == sampler) return number;
    }
    return 0;
}

static void pairs_add(Interface *interface, Resource *texture, Resource *sampler) {
    if (pairs_number(interface, texture, sampler)) return;
    ARRAY_PUSH(interface->context, interface->pairs,
               (SamplerPair){.texture = texture, .sampler = sampler});
    table_add(interface->context, &interface->pair_numbers, pairs_hash(texture, sampler),
              interface->pairs.count);
}

static void pairs_note_sampling(Interface *interface, Function *function, Inst *inst) {
    Resource *sampler = pairs_operand(interface, function, inst, TEXTURE_SAMPLER);
    if (sampler)
        pairs_add(interface, pairs_operand(interface, function, inst, TEXTURE_IMAGE), sampler);
}

// The pair that serves an operation with no sampler, or 0. GL cannot fetch through one that
// compares.
static uint32_t pairs_lender(const Interface *interface, const Resource *texture, Op op) {
    bool may_compare = op != OP_TEXTURE_LOAD || interface->options->target != UMBER_GLSL;
    for (uint32_t number = texture->first_pair; number;
         number = interface->pairs.items[number - 1].next_of_texture) {
        const Resource *sampler = interface->pairs.items[number - 1].sampler;
        if (may_compare || !sampler || sampler->kind == UMBER_SAMPLER) return number;
    }
    return 0;
}

static void pairs_note_other_use(Interface *interface, Function *function, Inst *inst) {
    Resource *texture = pairs_operand(interface, function, inst, TEXTURE_IMAGE);
    if (inst_list(function, inst)[TEXTURE_SAMPLER] || texture->kind != UMBER_TEXTURE) return;
    if (!pairs_lender(interface, texture, inst->op)) pairs_add(interface, texture, NULL);
}

static int pairs_compare(const void *first, const void *second) {
    const SamplerPair *a = first, *b = second;
    if (a->texture != b->texture) return a->texture < b->texture ? -1 : 1;
    if (!a->sampler || !b->sampler) return !a->sampler - !b->sampler;
    return (a->sampler > b->sampler) - (a->sampler < b->sampler);
}

// Sorts the pairs by their bindings, so that slots do not depend on the order of the code.
static void pairs_sort(Interface *interface) {
    uint32_t count = interface->pairs.count;
    if (count > 1) qsort(interface->pairs.items, count, sizeof(SamplerPair), pairs_compare);
    interface->pair_numbers = (Table){0};
    for (uint32_t number = count; number > 0; number--) {
        SamplerPair *pair = &interface->pairs.items[number - 1];
        pair->next_of_texture = number < count && pair[1].texture == pair->texture ? number + 1 : 0;
        pair->texture->first_pair = number;
        if (pair->sampler) pair->sampler->first_pair = number;
        if (interface->options->combine_samplers)
            table_add(interface->context, &interface->pair_numbers,
                      pairs_hash(pair->texture, pair->sampler), number);
    }
}

void sampler_pairs_find(Interface *interface) {
    bool combines = interface->options->combine_samplers, has_samplers = false;
    FOR_EACH_RESOURCE(resource, interface) {
        has_samplers |= resource->global && resource_is_sampler(resource);
    }
    if (!has_samplers && !combines) return;
    pairs_visit_uses(interface, pairs_note_sampling);
    pairs_sort(interface);
    if (!combines) return;
    pairs_visit_uses(interface, pairs_note_other_use);
    pairs_sort(interface);
}

// ---- Combining ---------------------------------------------------------------------------------

// The first pair of a resource keeps its global; each further one gets a copy.
static Value pairs_own_global(Interface *interface, const SamplerPair *pair, Resource *resource) {
    Shader *shader = interface->shader;
    Value global = resource->global;
    if (&interface->pairs.items[resource->first_pair - 1] == pair) {
        resource->target = pair->target;
    } else {
        Global copy = *shader_global(shader, global);
        if (pair->sampler)
            copy.name =
                text_format(interface->context, "%.*s_%.*s", TEXT_ARGUMENTS(pair->texture->name),
                            TEXT_ARGUMENTS(pair->sampler->name));
        global = shader_add_global(shader, copy);
    }
    shader_global(shader, global)->target = pair->target;
    return global;
}

static void pairs_redirect_operand(Interface *interface, Value *operand, const Resource *resource,
                                   Value global) {
    if (global == resource->global) return;
    Type type = shader_global(interface->shader, global)->type;
    if (type_kind(&interface->shader->pool, type) == KIND_ARRAY)
        context_fail(interface->context, resource->span,
                     "%s is an array, which can be combined with one partner only",
                     resource_describe(interface->context, resource));
    *operand = global;
}

static void pairs_redirect_use(Interface *interface, Function *function, Inst *inst) {
    const Resource *texture = pairs_operand(interface, function, inst, TEXTURE_IMAGE);
    const Resource *sampler = pairs_operand(interface, function, inst, TEXTURE_SAMPLER);
    if (texture->kind != UMBER_TEXTURE) return;
    uint32_t number = sampler ? pairs_number(interface, texture, sampler)
                              : pairs_lender(interface, texture, inst->op);
    const SamplerPair *pair = &interface->pairs.items[number - 1];
    Value *operands = inst_list(function, inst);
    pairs_redirect_operand(interface, &operands[TEXTURE_IMAGE], texture, pair->texture_copy);
    if (sampler)
        pairs_redirect_operand(interface, &operands[TEXTURE_SAMPLER], sampler, pair->sampler_copy);
}

// SDL's Vulkan back end binds a read-only storage texture as a sampled image.
static void pairs_sample_storage_textures(Interface *interface) {
    Pool *pool = &interface->shader->pool;
    FOR_EACH_RESOURCE(resource, interface) {
        if (!resource->global || resource->kind != UMBER_READ_ONLY_STORAGE_TEXTURE) continue;
        TextureInfo texture = type_info(pool, resource->type)->texture;
        texture.texture_class = TEXTURE_SAMPLED;
        texture.format = FORMAT_UNKNOWN;
        texture.access = 0;
        shader_global(interface->shader, resource->global)->type = type_texture(pool, texture);
    }
}

void sampler_pairs_declare(Interface *interface) {
    const UmberEmitOptions *options = interface->options;
    if (!options->combine_samplers) return;
    for (uint32_t i = 0; i < interface->pairs.count; i++) {
        SamplerPair *pair = &interface->pairs.items[i];
        if (pair->sampler && pair->sampler->count != 1 && pair->sampler->part != UMBER_PART_SAMPLER)
            context_fail(interface->context, pair->sampler->span,
                         "%s is an array of samplers, which cannot be combined with textures",
                         resource_describe(interface->context, pair->sampler));
        pair->texture_copy = pairs_own_global(interface, pair, pair->texture);
        if (pair->sampler) pair->sampler_copy = pairs_own_global(interface, pair, pair->sampler);
        shader_global(interface->shader, pair->texture_copy)->sampler = pair->sampler_copy;
    }
    pairs_visit_uses(interface, pairs_redirect_use);
    if (options->runtime == UMBER_RUNTIME_SDL && options->target == UMBER_SPIRV)
        pairs_sample_storage_textures(interface);
}
