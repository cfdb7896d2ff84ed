// The container, and the parts that repeat the metadata for the runtime. The validator compares
// them with the module byte for byte. The layouts are those of validator 1.8.
#include "dxil/module.h"
#include "dxil/root_signature.h"

enum { CONTAINER_SIZE_OFFSET = 24, CONTAINER_HEADER_SIZE = 32 };

typedef struct {
    Buffer out;
    uint32_t part_count;
    size_t part_start;
} Container;

static void add_zeros(Buffer *out, size_t count) {
    memset(buffer_extend(out, count), 0, count);
}

static void pad_to_word(Buffer *out) {
    add_zeros(out, (0 - out->size) % 4);
}

static void add_words(Buffer *out, const uint32_t *words, size_t count) {
    char *bytes = buffer_extend(out, 4 * count);
    for (size_t i = 0; i < count; i++)
        store_u32(bytes + 4 * i, words[i]);
}

static Container start_container(Context *context, uint32_t part_count, size_t expected_size) {
    Container container = {.out = {.context = context}};
    buffer_grow(&container.out, expected_size < context->limits.output_size ? expected_size : 0);
    buffer_add(&container.out, "DXBC", 4);
    add_zeros(&container.out, 16);                                // the digest
    add_words(&container.out, (uint32_t[]){1, 0, part_count}, 3); // version 1.0, and the size
    add_zeros(&container.out, 4 * part_count);
    return container;
}

static void start_part(Container *container, const char *tag) {
    Buffer *out = &container->out;
    store_u32(out->data + CONTAINER_HEADER_SIZE + 4 * container->part_count++, (uint32_t)out->size);
    add_words(out, (uint32_t[]){load_u32(tag), 0}, 2);
    container->part_start = out->size;
}

static void end_part(Container *container) {
    Buffer *out = &container->out;
    pad_to_word(out);
    store_u32(out->data + container->part_start - 4, (uint32_t)(out->size - container->part_start));
}

static void add_whole_part(Container *container, const char *tag, Text part) {
    start_part(container, tag);
    buffer_add_text(&container->out, part);
    end_part(container);
}

static Buffer finish_container(Container *container) {
    store_u32(container->out.data + CONTAINER_SIZE_OFFSET, (uint32_t)container->out.size);
    dx_sign((uint8_t *)container->out.data, (uint32_t)container->out.size);
    return container->out;
}

Buffer dxil_root_signature_alone(Context *context, Text part) {
    Container container = start_container(context, 1, part.length + 64);
    add_whole_part(&container, "RTS0", part);
    return finish_container(&container);
}

// ---- SFI0 --------------------------------------------------------------------------------------

static void add_features(Container *container, const DxModule *module) {
    uint64_t mask = 0;
#define X(id, bit, in_part, ...)                                                                   \
    mask |= dx_has_feature(module, DX_FEATURE_##id) ? (uint64_t)(in_part) : 0;
#include "dxil/features.def"
#undef X
    start_part(container, "SFI0");
    add_words(&container->out, (uint32_t[]){(uint32_t)mask, (uint32_t)(mask >> 32)}, 2);
    end_part(container);
}

// ---- ISG1 and OSG1 -----------------------------------------------------------------------------

// D3D_NAME.
static uint32_t system_value_name(DxSemantic semantic) {
    static const uint8_t names[DX_SEMANTIC_COUNT] = {
        [DX_POSITION] = 1,          [DX_CLIP_DISTANCE] = 2,
        [DX_CULL_DISTANCE] = 3,     [DX_TARGET_ARRAY_INDEX] = 4,
        [DX_VIEWPORT_INDEX] = 5,    [DX_VERTEX_ID] = 6,
        [DX_PRIMITIVE_ID] = 7,      [DX_INSTANCE_ID] = 8,
        [DX_IS_FRONT_FACE] = 9,     [DX_SAMPLE_INDEX] = 10,
        [DX_BARYCENTRICS] = 23,     [DX_SHADING_RATE] = 24,
        [DX_TARGET] = 64,           [DX_DEPTH] = 65,
        [DX_COVERAGE] = 66,         [DX_DEPTH_GREATER_EQUAL] = 67,
        [DX_DEPTH_LESS_EQUAL] = 68, [DX_STENCIL_REFERENCE] = 69};
    return names[semantic];
}

// D3D_REGISTER_COMPONENT_TYPE.
static uint32_t register_component_type(DxComponent component) {
    static const uint8_t types[] = {
        [DX_COMPONENT_U32] = 1, [DX_COMPONENT_I32] = 2, [DX_COMPONENT_F32] = 3,
        [DX_COMPONENT_U16] = 4, [DX_COMPONENT_I16] = 5, [DX_COMPONENT_F16] = 6};
    return types[component];
}

static void add_signature(Container *container, const char *tag, const DxSignature *signature,
                          bool is_input) {
    enum { HEADER_SIZE = 8, ELEMENT_SIZE = 32 };
    Buffer *out = &container->out, names = {.context = out->context};
    const DxElement *elements = signature->elements.items;
    uint32_t count = signature->elements.count, name_offsets[DX_SEMANTIC_COUNT] = {0};
    // The elements go by row, with those that have none last.
    uint32_t *order = NEW_UNINITIALIZED(out->context, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        if (!name_offsets[elements[i].semantic]) {
            name_offsets[elements[i].semantic] =
                HEADER_SIZE + count * ELEMENT_SIZE + (uint32_t)names.size;
            buffer_add(&names, elements[i].name, strlen(elements[i].name) + 1);
        }
        uint32_t place = i;
        for (; place && (uint32_t)elements[order[place - 1]].row > (uint32_t)elements[i].row;
             place--)
            order[place] = order[place - 1];
        order[place] = i;
    }
    start_part(container, tag);
    add_words(out, (uint32_t[]){count, HEADER_SIZE}, 2);
    for (uint32_t i = 0; i < count; i++) {
        const DxElement *element = &elements[order[i]];
        uint32_t mask = ((1u << element->width) - 1) << element->column;
        uint32_t used = element->used << element->column;
        const uint32_t words[ELEMENT_SIZE / 4] = {
            0, // the stream
            name_offsets[element->semantic],
            element->index,
            system_value_name(element->semantic),
            register_component_type(element->component),
            (uint32_t)element->row,
            mask | (is_input ? used : used ^ 0xF) << 8, // always read, or never written
        };
        add_words(out, words, COUNT_OF(words));
    }
    buffer_add(out, names.data, names.size);
    end_part(container);
}

// ---- PSV0 --------------------------------------------------------------------------------------

// The first word of the part for the stage: flags, a byte each.
static uint32_t stage_flags(const DxModule *module) {
    enum { WRITES_POSITION = 1, WRITES_DEPTH = 1, RUNS_PER_SAMPLE = 1 << 8 };
    uint32_t flags = 0;
    for (uint32_t i = 0; i < module->outputs.elements.count; i++) {
        DxSemantic semantic = module->outputs.elements.items[i].semantic;
        flags |= semantic == DX_POSITION ? WRITES_POSITION : 0;
        flags |= semantic >= DX_DEPTH && semantic <= DX_DEPTH_GREATER_EQUAL ? WRITES_DEPTH : 0;
    }
    for (uint32_t i = 0; i < module->inputs.elements.count; i++) {
        const DxElement *element = &module->inputs.elements.items[i];
        if (element->semantic == DX_SAMPLE_INDEX || element->interpolation >= DX_PERSPECTIVE_SAMPLE)
            flags |= RUNS_PER_SAMPLE;
    }
    return flags;
}

static void add_runtime_info(Buffer *out, const DxModule *module, uint32_t entry_name) {
    uint32_t uses_view = dx_has_feature(module, DX_FEATURE_VIEW_ID);
    const uint32_t words[] = {
        stage_flags(module),
        0, // three words for other stages
        0,
        0,
        module->wave_size, // the fewest lanes, and the most
        module->wave_size ? module->wave_size : UINT32_MAX,
        dx_shader_kind(module->shader->entry->stage) | uses_view << 8,
        module->inputs.elements.count | module->outputs.elements.count << 8 |
            module->inputs.row_count << 24,
        module->outputs.row_count,
        module->workgroup_size[0],
        module->workgroup_size[1],
        module->workgroup_size[2],
        entry_name,
    };
    buffer_add_u32(out, sizeof words);
    add_words(out, words, COUNT_OF(words));
}

static uint32_t runtime_resource_type(const DxResource *resource) {
    // The raw and structured types follow each typed one.
    enum { SAMPLER = 1, CONSTANTS, TYPED_SRV, TYPED_UAV = 6 };
    if (resource->resource_class == DX_SAMPLER || resource->resource_class == DX_CBV)
        return resource->resource_class == DX_CBV ? CONSTANTS : SAMPLER;
    uint32_t typed = resource->resource_class == DX_UAV ? TYPED_UAV : TYPED_SRV;
    return resource->shape > DX_TYPED_BUFFER ? typed + resource->shape - DX_TYPED_BUFFER : typed;
}

static void add_runtime_resources(Buffer *out, const DxModule *module) {
    enum { RECORD_WORDS = 6 };
    static const DxClass order[] = {DX_CBV, DX_SAMPLER, DX_SRV, DX_UAV};
    buffer_add_u32(out, module->resources.count);
    if (module->resources.count) buffer_add_u32(out, 4 * RECORD_WORDS);
    for (uint32_t i = 0; i < DX_CLASS_COUNT; i++) {
        for (uint32_t j = 0; j < module->resources.count; j++) {
            const DxResource *resource = &module->resources.items[j];
            if (resource->resource_class != order[i]) continue;
            UmberRegister target = resource->global->target;
            const uint32_t words[RECORD_WORDS] = {
                runtime_resource_type(resource), target.space,    target.index,
                dx_last_register(resource),      resource->shape, resource->has_atomic64};
            add_words(out, words, RECORD_WORDS);
        }
    }
}

// Element n has entry n of the table of semantic indices.
static void add_runtime_elements(Buffer *out, const DxSignature *signature, uint32_t first_index) {
    enum { HAS_ROW = 0x40, ARBITRARY_NAME = 1 }; // it follows the empty string
    for (uint32_t i = 0; i < signature->elements.count; i++) {
        const DxElement *element = &signature->elements.items[i];
        uint32_t place = element->width << 16;
        if (element->row != DX_NO_ROW)
            place |= (uint32_t)element->row << 8 | (HAS_ROW | element->column << 4) << 16;
        const uint32_t words[] = {
            element->semantic == DX_ARBITRARY ? ARBITRARY_NAME : 0,
            first_index + i,
            1 | place | element->semantic << 24,
            register_component_type(element->component) | element->interpolation << 8,
        };
        add_words(out, words, COUNT_OF(words));
    }
}

static bool has_arbitrary_element(const DxSignature *signature) {
    for (uint32_t i = 0; i < signature->elements.count; i++) {
        if (signature->elements.items[i].semantic == DX_ARBITRARY) return true;
    }
    return false;
}

// The same table as in the metadata, without its sizes and padded to whole rows of inputs.
static void add_runtime_dependencies(Buffer *out, const DxModule *module) {
    enum { SIZE_WORDS = 2 };
    if (!module->dependencies.count) return;
    uint32_t words_per_input = (module->outputs.row_count + 7) / 8;
    add_words(out, module->dependencies.items + SIZE_WORDS,
              module->dependencies.count - SIZE_WORDS);
    add_zeros(out,
              4 * words_per_input * (4 * module->inputs.row_count - module->inputs.scalar_count));
}

static void add_pipeline_state(Container *container, const DxModule *module) {
    enum { ELEMENT_SIZE = 16 };
    Buffer *out = &container->out, strings = {.context = out->context};
    const DxSignature *inputs = &module->inputs, *outputs = &module->outputs;
    const char *semantic = module->shader->options->semantic;
    buffer_add_char(&strings, '\0');
    if (has_arbitrary_element(inputs) || has_arbitrary_element(outputs))
        buffer_add(&strings, semantic, strlen(semantic) + 1);
    uint32_t entry_name = (uint32_t)strings.size;
    buffer_add(&strings, module->entry_name, strlen(module->entry_name) + 1);
    pad_to_word(&strings);

    start_part(container, "PSV0");
    add_runtime_info(out, module, entry_name);
    add_runtime_resources(out, module);
    buffer_add_u32(out, (uint32_t)strings.size);
    buffer_add(out, strings.data, strings.size);
    buffer_add_u32(out, inputs->elements.count + outputs->elements.count);
    for (uint32_t i = 0; i < inputs->elements.count; i++)
        buffer_add_u32(out, inputs->elements.items[i].index);
    for (uint32_t i = 0; i < outputs->elements.count; i++)
        buffer_add_u32(out, outputs->elements.items[i].index);
    if (inputs->elements.count || outputs->elements.count) buffer_add_u32(out, ELEMENT_SIZE);
    add_runtime_elements(out, inputs, 0);
    add_runtime_elements(out, outputs, inputs->elements.count);
    add_runtime_dependencies(out, module);
    end_part(container);
}

// ---- DXIL --------------------------------------------------------------------------------------

static void add_program(Container *container, DxModule *module) {
    enum { BITCODE_HEADER_SIZE = 16 };
    Buffer *out = &container->out;
    uint32_t minor = module->shader_model % 10;
    const uint32_t header[] = {
        dx_shader_kind(module->shader->entry->stage) << 16 | 6 << 4 | minor,
        0, // the part's size in words
        load_u32("DXIL"),
        1 << 8 | minor,
        BITCODE_HEADER_SIZE,
        0, // the bitcode's size in bytes
    };
    start_part(container, "DXIL");
    add_words(out, header, COUNT_OF(header));
    dx_write_bitcode(module, out);
    uint32_t size = (uint32_t)(out->size - container->part_start);
    store_u32(out->data + container->part_start + 4, size / 4);
    store_u32(out->data + container->part_start + sizeof header - 4, size - sizeof header);
    end_part(container);
}

Buffer dx_write_container(DxModule *module) {
    Text root_signature = module->shader->root_signature;
    size_t expected_size = 4096 + 8 * (size_t)module->code.order.count;
    Container container =
        start_container(module->shader->context, root_signature.length ? 6 : 5, expected_size);
    add_features(&container, module);
    add_signature(&container, "ISG1", &module->inputs, true);
    add_signature(&container, "OSG1", &module->outputs, false);
    add_pipeline_state(&container, module);
    if (root_signature.length) add_whole_part(&container, "RTS0", root_signature);
    add_program(&container, module);
    return finish_container(&container);
}
