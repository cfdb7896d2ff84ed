// The module's metadata, in which DXIL describes the shader's interface.
#include "dxil/bitcode.h"

enum { VALIDATOR_MINOR_VERSION = 8 };

// ---- Building ----------------------------------------------------------------------------------

static uint32_t add_metadata(LlvmWriter *writer, LlvmMetadata item) {
    ARRAY_PUSH(writer->code->context, writer->metadata, item);
    return writer->metadata.count;
}

static uint32_t meta_text(LlvmWriter *writer, const char *text) {
    return add_metadata(writer, (LlvmMetadata){.text = text_from(text)});
}

static uint32_t meta_value(LlvmWriter *writer, DxValue constant) {
    DxNode *node = dx_node(writer->code, dx_declare(writer->code, constant));
    if (!node->metadata)
        node->metadata = add_metadata(writer, (LlvmMetadata){.constant = constant});
    return node->metadata;
}

static uint32_t meta_tuple(LlvmWriter *writer, const uint32_t *items, uint32_t count) {
    LlvmMetadata tuple = {.first = writer->tuples.count, .count = count};
    ARRAY_APPEND(writer->code->context, writer->tuples, items, count);
    return add_metadata(writer, tuple);
}

static uint32_t meta_field(LlvmWriter *writer, char letter, uint64_t field) {
    switch (letter) {
    case 'b': return meta_value(writer, dx_constant(writer->code, DX_I1, field));
    case 'c': return meta_value(writer, dx_constant(writer->code, DX_I8, field));
    case 'i': return meta_value(writer, dx_u32(writer->code, (uint32_t)field));
    case 'l': return meta_value(writer, dx_constant(writer->code, DX_I64, field));
    default: return (uint32_t)field;
    }
}

// A tuple from a letter for each field: b, c, i and l are numbers of 1, 8, 32 and 64 bits, and m is
// other metadata. The fields are plain numbers, so the order of their evaluation does not matter.
static uint32_t meta_record(LlvmWriter *writer, const char *letters, const uint64_t *fields) {
    uint32_t items[12], count = 0;
    for (; letters[count]; count++)
        items[count] = meta_field(writer, letters[count], fields[count]);
    return meta_tuple(writer, items, count);
}

static void meta_name(LlvmWriter *writer, const char *name, uint32_t tuple) {
    ARRAY_PUSH(writer->code->context, writer->named, (LlvmNamedMetadata){name, tuple});
}

// ---- The shader --------------------------------------------------------------------------------

// The list of tags and values that ends a resource's record.
static uint32_t describe_resource_tags(LlvmWriter *writer, const DxResource *resource) {
    enum { ELEMENT_TYPE_TAG = 0, STRIDE_TAG = 1, ATOMIC64_TAG = 3 };
    uint64_t fields[] = {ELEMENT_TYPE_TAG, resource->component, ATOMIC64_TAG, 1};
    if (resource->shape == DX_STRUCTURED_BUFFER)
        return meta_record(writer, "ii", (uint64_t[]){STRIDE_TAG, resource->size});
    if (resource->channels)
        return meta_record(writer, resource->has_atomic64 ? "iiii" : "ii", fields);
    return resource->has_atomic64 ? meta_record(writer, "ii", fields + 2) : 0;
}

static uint32_t describe_resource(LlvmWriter *writer, const DxResource *resource, uint32_t name) {
    uint32_t symbol =
        meta_value(writer, dx_undefined(writer->code, dx_resource_type(writer->code, resource)));
    uint32_t tags = describe_resource_tags(writer, resource);
    UmberRegister target = resource->global->target;
    uint64_t fields[11] = {resource->id,   symbol,
                           name,           target.space,
                           target.index,   resource->count ? resource->count : UINT32_MAX,
                           resource->shape};
    switch (resource->resource_class) {
    case DX_SRV: // then the sample count and the tags
        fields[8] = tags;
        return meta_record(writer, "immiiiiim", fields);
    case DX_UAV: // then whether it is coherent, has a counter, is rasterizer-ordered; and the tags
        fields[7] = resource->global->coherent;
        fields[10] = tags;
        return meta_record(writer, "immiiiibbbm", fields);
    default: // these have no shape
        fields[6] = resource->resource_class == DX_CBV ? resource->size : resource->is_comparison;
        return meta_record(writer, "immiiiim", fields);
    }
}

static uint32_t describe_resources(LlvmWriter *writer) {
    const DxModule *module = writer->module;
    if (!module->resources.count) return 0;
    uint32_t name = meta_text(writer, ""), classes[DX_CLASS_COUNT];
    uint32_t *records = NEW_UNINITIALIZED(writer->code->context, uint32_t, module->resources.count);
    for (DxClass resource_class = 0; resource_class < DX_CLASS_COUNT; resource_class++) {
        uint32_t count = 0;
        for (uint32_t i = 0; i < module->resources.count; i++) {
            if (module->resources.items[i].resource_class == resource_class)
                records[count++] = describe_resource(writer, &module->resources.items[i], name);
        }
        classes[resource_class] = count ? meta_tuple(writer, records, count) : 0;
    }
    return meta_tuple(writer, classes, DX_CLASS_COUNT);
}

static uint32_t describe_signature(LlvmWriter *writer, const DxSignature *signature) {
    enum { USAGE_MASK_TAG = 3 };
    uint32_t *records =
        NEW_UNINITIALIZED(writer->code->context, uint32_t, signature->elements.count);
    uint32_t name = 0;
    for (uint32_t i = 0; i < signature->elements.count; i++) {
        const DxElement *element = &signature->elements.items[i];
        if (i == 0 || element->name != element[-1].name) name = meta_text(writer, element->name);
        uint32_t indices = meta_record(writer, "i", (uint64_t[]){element->index});
        uint32_t tags = element->used
                            ? meta_record(writer, "ii", (uint64_t[]){USAGE_MASK_TAG, element->used})
                            : 0;
        uint8_t column = element->row == DX_NO_ROW ? UINT8_MAX : element->column;
        uint64_t fields[] = {i,
                             name,
                             element->component,
                             element->semantic,
                             indices,
                             element->interpolation,
                             1,
                             element->width,
                             (uint32_t)element->row,
                             column,
                             tags};
        records[i] = meta_record(writer, "imccmcicicm", fields);
    }
    return signature->elements.count ? meta_tuple(writer, records, signature->elements.count) : 0;
}

static uint32_t describe_properties(LlvmWriter *writer) {
    enum { FLAGS_TAG = 0, THREAD_COUNTS_TAG = 4, WAVE_SIZE_TAG = 11, WAVE_SIZE_RANGE_TAG = 23 };
    const DxModule *module = writer->module;
    const uint32_t *size = module->workgroup_size;
    uint64_t fields[6] = {FLAGS_TAG, writer->code->features, THREAD_COUNTS_TAG};
    if (module->shader->entry->stage != UMBER_COMPUTE)
        return writer->code->features ? meta_record(writer, "il", fields) : 0;
    fields[3] = meta_record(writer, "iii", (uint64_t[]){size[0], size[1], size[2]});
    if (!module->wave_size) return meta_record(writer, "ilim", fields);
    bool has_range = module->shader_model >= 68;
    fields[4] = has_range ? WAVE_SIZE_RANGE_TAG : WAVE_SIZE_TAG;
    fields[5] = meta_record(writer, has_range ? "iii" : "i", (uint64_t[]){module->wave_size, 0, 0});
    return meta_record(writer, "ilimim", fields);
}

static void describe_dependencies(LlvmWriter *writer) {
    const Words *words = &writer->module->dependencies;
    uint64_t *data = NEW_UNINITIALIZED(writer->code->context, uint64_t, words->count);
    for (uint32_t i = 0; i < words->count; i++)
        data[i] = words->items[i];
    uint32_t table = meta_value(writer, dx_data(writer->code, DX_I32, data, words->count));
    meta_name(writer, "dx.viewIdState", meta_tuple(writer, &table, 1));
}

static void describe_entry_point(LlvmWriter *writer, uint32_t resources) {
    const DxModule *module = writer->module;
    uint32_t signatures[3] = {0}, fields[5] = {0};
    signatures[0] = describe_signature(writer, &module->inputs);
    signatures[1] = describe_signature(writer, &module->outputs);
    fields[0] = meta_value(writer, writer->entry);
    fields[1] = meta_text(writer, module->entry_name);
    fields[2] =
        signatures[0] || signatures[1] ? meta_tuple(writer, signatures, COUNT_OF(signatures)) : 0;
    fields[3] = resources;
    fields[4] = describe_properties(writer);
    meta_name(writer, "dx.entryPoints", meta_tuple(writer, fields, COUNT_OF(fields)));
}

static void describe_instructions(LlvmWriter *writer) {
    const DxCode *code = writer->code;
    uint32_t flags = 0;
    for (uint32_t i = 0; i < code->order.count; i++)
        flags |= dx_node(code, code->order.items[i])->flags;
    if (flags & DX_PRECISE) writer->precise = meta_record(writer, "i", (uint64_t[]){1});
    if (!(flags & DX_ROLLED)) return;
    uint32_t hint =
        meta_record(writer, "m", (uint64_t[]){meta_text(writer, "llvm.loop.unroll.disable")});
    // The tuple starts with itself. All loops share it, as the copies of an inlined one do in LLVM.
    writer->rolled_loop = meta_tuple(writer, (uint32_t[]){writer->metadata.count + 1, hint}, 2);
    ARRAY_LAST(writer->metadata).is_distinct = true;
}

void llvm_describe_module(LlvmWriter *writer) {
    static const char *const stages[] = {
        [UMBER_VERTEX] = "vs", [UMBER_FRAGMENT] = "ps", [UMBER_COMPUTE] = "cs"};
    const DxModule *module = writer->module;
    uint32_t minor = module->shader_model % 10;
    ARRAY_RESERVE(writer->code->context, writer->metadata, 96);
    ARRAY_RESERVE(writer->code->context, writer->tuples, 256);
    meta_name(writer, "llvm.ident",
              meta_record(writer, "m", (uint64_t[]){meta_text(writer, "umber " UMBER_VERSION)}));
    meta_name(writer, "dx.version", meta_record(writer, "ii", (uint64_t[]){1, minor}));
    meta_name(writer, "dx.valver",
              meta_record(writer, "ii", (uint64_t[]){1, VALIDATOR_MINOR_VERSION}));
    uint32_t stage = meta_text(writer, stages[module->shader->entry->stage]);
    meta_name(writer, "dx.shaderModel", meta_record(writer, "mii", (uint64_t[]){stage, 6, minor}));
    uint32_t resources = describe_resources(writer);
    if (resources) meta_name(writer, "dx.resources", resources);
    if (module->inputs.scalar_count || module->outputs.scalar_count) describe_dependencies(writer);
    describe_entry_point(writer, resources);
    describe_instructions(writer);
}

// ---- Writing -----------------------------------------------------------------------------------

enum {
    META_STRING = 1,
    META_VALUE,
    META_TUPLE,
    META_NAME,
    META_DISTINCT_TUPLE,
    META_KIND,
    META_NAMED_TUPLES = 10,
};

static void write_metadata_kinds(BitWriter *bits) {
    static const char *const kinds[LLVM_KIND_COUNT] = {"dbg",
                                                       "tbaa",
                                                       "prof",
                                                       "fpmath",
                                                       "range",
                                                       "tbaa.struct",
                                                       "invariant.load",
                                                       "alias.scope",
                                                       "noalias",
                                                       "nontemporal",
                                                       "llvm.mem.parallel_loop_access",
                                                       "nonnull",
                                                       "dereferenceable",
                                                       "dereferenceable_or_null",
                                                       [LLVM_PRECISE_KIND] = "dx.precise",
                                                       [LLVM_LOOP_KIND] = "llvm.loop"};
    static const BitsField kind[] = {{BITS_LITERAL, META_KIND},
                                     {BITS_FIXED, 4},
                                     {BITS_ARRAY, 0},
                                     {BITS_FIXED, 8},
                                     {BITS_END, 0}};
    size_t block = bits_start_block(bits, LLVM_METADATA_BLOCK, false);
    bits_define_abbreviation(bits, kind);
    for (uint32_t i = 0; i < LLVM_KIND_COUNT; i++) {
        bits_put(bits, BITS_FIRST_ABBREVIATION | i << BITS_ID_WIDTH, BITS_ID_WIDTH + 4);
        bits_put_text(bits, text_from(kinds[i]));
    }
    bits_end_block(bits, block);
}

void llvm_write_metadata(LlvmWriter *writer) {
    BitWriter *bits = &writer->bits;
    size_t block = bits_start_block(bits, LLVM_METADATA_BLOCK, false);
    llvm_define_text(bits);
    for (uint32_t i = 0; i < writer->metadata.count; i++) {
        const LlvmMetadata *item = &writer->metadata.items[i];
        if (item->text.data) {
            llvm_write_text(bits, META_STRING, item->text);
        } else if (item->constant) {
            const DxNode *constant = dx_node(writer->code, item->constant);
            bits_record(bits, META_VALUE,
                        (uint32_t[]){llvm_type_number(writer, constant->type), constant->number},
                        2);
        } else {
            bits_record(bits, item->is_distinct ? META_DISTINCT_TUPLE : META_TUPLE,
                        writer->tuples.items + item->first, item->count);
        }
    }
    for (uint32_t i = 0; i < writer->named.count; i++) {
        llvm_write_text(bits, META_NAME, text_from(writer->named.items[i].name));
        bits_record(bits, META_NAMED_TUPLES, (uint32_t[]){writer->named.items[i].tuple - 1}, 1);
    }
    bits_end_block(bits, block);
    write_metadata_kinds(bits);
}
