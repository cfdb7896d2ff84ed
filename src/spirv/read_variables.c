// Variables and parameters: their address spaces, and the IR's types for their handles.
#include "spirv/reader.h"

// The IR's types of one SPIR-V handle. Only a combined image sampler has a second.
typedef struct {
    Type first, second;
} HandleTypes;

static const ReaderType *variable_without_array(const Reader *reader, const ReaderType *type) {
    return spirv_is_array_type(type->op) ? reader_type_of(reader, type->element) : type;
}

static Type variable_texture_type(Reader *reader, TextureInfo texture, uint32_t uses) {
    if (texture.texture_class == TEXTURE_STORAGE) {
        bool infers = reader->shader->options->read_only_images == UMBER_READ_ONLY_INFERRED;
        bool is_written = uses & SPIRV_TEXELS_WRITTEN || (uses & SPIRV_WRITABLE && !infers);
        texture.access = is_written ? ACCESS_WRITE : ACCESS_READ;
        if (uses & SPIRV_TEXELS_READ) texture.access |= ACCESS_READ;
    } else if (uses & SPIRV_TEXELS_COMPARED && texture.texel == SCALAR_F32 &&
               (texture.dimension == DIMENSION_2D || texture.dimension == DIMENSION_CUBE)) {
        // A depth texture has one channel and few operations, so one that is also read in other
        // ways is made one only where the target compares nothing else.
        if (!(uses & SPIRV_TEXELS_READ) || !reader_compares_any_texture(reader))
            texture.texture_class = TEXTURE_DEPTH;
    }
    return type_texture(reader->pool, texture);
}

static HandleTypes variable_handle_types(Reader *reader, const ReaderType *whole, uint32_t uses) {
    const ReaderType *type = variable_without_array(reader, whole);
    Type sampler = uses & SPIRV_SAMPLER_COMPARES ? TYPE_SAMPLER_COMPARISON : TYPE_SAMPLER;
    HandleTypes types = {sampler, TYPE_VOID};
    if (type->op == SpvOpTypeSampledImage) {
        type = reader_type_of(reader, type->element);
        if (type->dimension != SpvDimBuffer) types.second = sampler;
    }
    if (type->op == SpvOpTypeImage)
        types.first = variable_texture_type(reader, type->texture, uses);
    else if (type->op != SpvOpTypeSampler)
        spirv_fail(&reader->at, "%%%u is not an image, a sampler or one array of those", whole->id);
    if (!spirv_is_array_type(whole->op)) return types;
    types.first = type_array(reader->pool, types.first, whole->count);
    if (types.second) types.second = type_array(reader->pool, types.second, whole->count);
    return types;
}

static const ReaderType *variable_pointer_type(Reader *reader) {
    const ReaderType *pointer = reader_type(reader, 1);
    if (pointer->op != SpvOpTypePointer) spirv_fail(&reader->at, "its type is not a pointer");
    return pointer;
}

// Inputs and outputs are private variables, which the entry point fills and empties.
static AddressSpace variable_space(Reader *reader, const ReaderType *pointer) {
    switch (pointer->storage) {
    case SpvStorageClassFunction: return SPACE_FUNCTION;
    case SpvStorageClassInput:
    case SpvStorageClassOutput:
    case SpvStorageClassPrivate: return SPACE_PRIVATE;
    case SpvStorageClassWorkgroup:
        reader_require_stage(reader, UMBER_COMPUTE);
        return SPACE_WORKGROUP;
    case SpvStorageClassUniformConstant: return SPACE_HANDLE;
    case SpvStorageClassPushConstant: return SPACE_IMMEDIATE;
    case SpvStorageClassStorageBuffer: return SPACE_STORAGE;
    case SpvStorageClassUniform: {
        const ReaderType *pointee = reader_type_of(reader, pointer->element);
        uint32_t block = variable_without_array(reader, pointee)->id;
        bool is_storage =
            spirv_is_decorated(reader_annotations(reader, block), SpvDecorationBufferBlock);
        return is_storage ? SPACE_STORAGE : SPACE_UNIFORM;
    }
    default:
        spirv_refuse(&reader->at, "storage class", &spirv_storage_class_names, pointer->storage);
    }
}

static Type variable_ir_pointer(Reader *reader, uint32_t pointee, AddressSpace space,
                                uint32_t uses) {
    bool is_read_only =
        space == SPACE_STORAGE ? !(uses & SPIRV_WRITABLE) : reader_has_explicit_layout(space);
    Type stored = reader_memory_type(reader, pointee, space, uses);
    return type_pointer(reader->pool, space, stored,
                        is_read_only ? ACCESS_READ : ACCESS_READ_WRITE);
}

static Value variable_initializer(Reader *reader, Type type) {
    if (reader->at.count <= 4) return 0;
    // Looked at first, since a variable that names another would be made within this one.
    const Meaning *meaning = &reader->meanings[spirv_id(&reader->at, 4)];
    if (meaning->kind != MEANING_VALUE || !value_is_constant(meaning->value))
        spirv_fail(&reader->at, "the initializer is not a constant");
    return reader_value_as(reader, 4, type);
}

// A buffer, an array of buffers, or the push constants.
static void variable_describe_buffer(Reader *reader, Global *global, const ReaderType *whole,
                                     uint32_t uses) {
    const ReaderType *block = variable_without_array(reader, whole);
    bool is_immediate = global->space == SPACE_IMMEDIATE;
    if (block->op != SpvOpTypeStruct || (is_immediate && block != whole))
        spirv_fail(&reader->at, "%%%u is not a block%s", whole->id,
                   is_immediate ? "" : " or one array of blocks");
    if (is_immediate && reader->has_push_constants)
        spirv_fail(&reader->at, "the entry point uses two blocks of push constants");
    reader->has_push_constants |= is_immediate;
    const SpirvAnnotations *annotations = reader_annotations(reader, block->id);
    if (!global->name.length) global->name = spirv_source_name(&reader->at, annotations);
    global->coherent |= spirv_is_decorated(annotations, SpvDecorationCoherent);
    global->type = variable_ir_pointer(reader, block->id, global->space, uses);
    if (block != whole) global->type = type_array(reader->pool, global->type, whole->count);
}

static void variable_describe_memory(Reader *reader, Global *global, const ReaderType *type,
                                     uint32_t uses) {
    global->type = variable_ir_pointer(reader, type->id, global->space, uses);
    Value initializer = variable_initializer(reader, type->value);
    if (global->space == SPACE_PRIVATE)
        global->initializer = initializer;
    else if (initializer && !constant_is_zero(reader->pool, initializer))
        spirv_fail(&reader->at, "workgroup memory can start only with zeros");
    else if (initializer)
        reader->zeroes_workgroup_memory = true;
}

void read_global_variable(Reader *reader, uint32_t id) {
    const SpirvModule *module = reader->module;
    SpirvCursor user = reader->at;
    spirv_seek(&reader->at, module->ids[id].definition);
    const SpirvAnnotations *annotations = reader_annotations(reader, id);
    const ReaderType *pointer = variable_pointer_type(reader);
    const ReaderType *type = reader_type_of(reader, pointer->element);
    Global global = {.name = spirv_source_name(&reader->at, annotations),
                     .span = spirv_span(&reader->at),
                     .space = variable_space(reader, pointer),
                     .coherent = spirv_is_decorated(annotations, SpvDecorationCoherent) ||
                                 spirv_is_decorated(annotations, SpvDecorationVolatile)};
    if (global.space == SPACE_FUNCTION) spirv_fail(&reader->at, "it is outside any function");

    bool is_handle = global.space == SPACE_HANDLE;
    if (is_handle || global.space == SPACE_UNIFORM || global.space == SPACE_STORAGE) {
        if (!spirv_is_decorated(annotations, SpvDecorationBinding))
            spirv_fail(&reader->at, "the resource has no Binding decoration");
        global.group = spirv_literal(module, annotations, SpvDecorationDescriptorSet, 0);
        global.binding = spirv_literal(module, annotations, SpvDecorationBinding, 0);
    }
    HandleTypes handles = {0};
    if (is_handle) {
        handles = variable_handle_types(reader, type, module->uses[id]);
        global.type = handles.first;
    } else if (reader_has_explicit_layout(global.space)) {
        variable_describe_buffer(reader, &global, type, module->uses[id]);
    } else {
        variable_describe_memory(reader, &global, type, module->uses[id]);
    }

    Meaning meaning = {.kind = MEANING_POINTER, .type = type->id};
    meaning.value = shader_add_global(reader->shader, global);
    if (handles.second) {
        global.name = text_format(reader->context, "%.*s_sampler", TEXT_ARGUMENTS(global.name));
        global.type = handles.second;
        global.part = UMBER_PART_SAMPLER;
        meaning.second = shader_add_global(reader->shader, global);
    }
    if (pointer->storage == SpvStorageClassInput || pointer->storage == SpvStorageClassOutput)
        ARRAY_PUSH(reader->context, reader->stage_variables, id);
    reader->meanings[id] = meaning;
    reader->at = user;
}

static Value variable_named(Reader *reader, Value value) {
    Text name = spirv_source_name(&reader->at, reader_annotations(reader, reader->at.words[2]));
    ir_name(&reader->ir, value, name, spirv_span(&reader->at));
    return value;
}

void read_local_variable(Reader *reader) {
    const ReaderType *pointer = variable_pointer_type(reader);
    if (pointer->storage != SpvStorageClassFunction || reader->ir.regions.count)
        spirv_fail(&reader->at, "it is not a Function variable at the start of its function");
    if (reader_type_of(reader, pointer->element)->holds_handle)
        spirv_fail(&reader->at,
                   "a variable holds a handle: the module is not legalised for Vulkan");
    Type type = reader_memory_type(reader, pointer->element, SPACE_FUNCTION, 0);
    Value initializer = variable_initializer(reader, type);
    if (!initializer && reader->shader->options->guard_spirv)
        initializer = constant_zero(reader->pool, type);
    Value variable = ir_var(&reader->ir, type, initializer);
    reader_bind(reader, (Meaning){.kind = MEANING_POINTER,
                                  .type = pointer->element,
                                  .value = variable_named(reader, variable)});
}

void read_parameter(Reader *reader) {
    const ReaderType *declared = reader_type(reader, 1);
    bool is_pointer = declared->op == SpvOpTypePointer;
    const ReaderType *type = is_pointer ? reader_type_of(reader, declared->element) : declared;
    uint32_t uses = reader->module->uses[reader->at.words[2]];
    Meaning meaning = {.kind = is_pointer ? MEANING_POINTER : MEANING_VALUE, .type = type->id};
    HandleTypes types = {0};
    if (type->holds_handle) {
        types = variable_handle_types(reader, type, uses);
        if (!is_pointer) meaning.kind = MEANING_HANDLE;
    } else if (is_pointer) {
        AddressSpace space = variable_space(reader, declared);
        if (space == SPACE_HANDLE) spirv_fail(&reader->at, "it does not point to a handle");
        types.first = variable_ir_pointer(reader, type->id, space, uses | SPIRV_WRITABLE);
    } else {
        types.first = reader_result_type(reader);
    }
    meaning.value = variable_named(reader, ir_parameter(&reader->ir, types.first));
    if (types.second)
        meaning.second = variable_named(reader, ir_parameter(&reader->ir, types.second));
    reader_bind(reader, meaning);
}
