// Access chains, loads and stores. Memory may hold a value in another form than the value's own
// type: with an explicit layout, transposed, or as atomics. Such values move part by part.
#include "spirv/reader.h"

Value reader_begin_count(Reader *reader, uint32_t count) {
    Builder *ir = &reader->ir;
    Value counter = ir_var(ir, TYPE_U32, ir_u32(ir, 0));
    Value loop = ir_loop(ir);
    Value index = ir_load(ir, counter);
    ir_if(ir, ir_compare(ir, OP_GREATER_EQUAL, index, ir_u32(ir, count)));
    ir_break(ir, loop);
    ir_end(ir);
    return index;
}

void reader_end_count(Reader *reader, Value index) {
    Builder *ir = &reader->ir;
    Value counter = ir_inst(ir, index)->a;
    ir_continuing(ir);
    Value current = ir_load(ir, counter);
    ir_store(ir, counter, ir_binary(ir, OP_ADD, current, ir_u32(ir, 1)));
    ir_end(ir);
}

static Meaning memory_member_of(Reader *reader, Meaning pointer, Value index) {
    const ReaderType *type = reader_type_of(reader, pointer.type);
    if (!value_is_constant(index) || constant_bits(reader->pool, index) >= type->count)
        spirv_fail(&reader->at, "the index of a member of %%%u is not a constant in range",
                   type->id);
    uint32_t member = (uint32_t)constant_bits(reader->pool, index), position = member;
    const TypeInfo *info = type_info(reader->pool, reader_ir_type(reader, pointer.value));
    if (reader_has_explicit_layout(info->space)) {
        pointer.is_row_major = reader_is_row_major(reader, type, member);
        if (type->positions) position = type->positions[member];
    }
    reader->member_is_named[reader->module->ids[type->id].index + member] = true;
    pointer.type = type->members[member];
    pointer.value = ir_member(&reader->ir, pointer.value, position);
    return pointer;
}

Meaning reader_part_of(Reader *reader, Meaning pointer, Value index) {
    Builder *ir = &reader->ir;
    const ReaderType *type = reader_type_of(reader, pointer.type);
    if (type->op == SpvOpTypeStruct) return memory_member_of(reader, pointer, index);
    if (!type->element || type->op == SpvOpTypeSampledImage)
        spirv_fail(&reader->at, "there are too many indices");
    // The result of such an access is undefined, but targets refuse to compile it.
    if (value_is_constant(index) && type->count &&
        constant_bits(reader->pool, index) >= type->count)
        index = ir_u32(ir, type->count - 1);

    pointer.type = type->element;
    if (type_kind(reader->pool, ir_type(ir, pointer.value)) == KIND_ARRAY) { // of descriptors
        pointer.value = ir_index(ir, pointer.value, index);
        if (pointer.second) pointer.second = ir_index(ir, pointer.second, index);
    } else if (pointer.is_row_major && type->op == SpvOpTypeMatrix) {
        pointer.second = index;
    } else if (pointer.is_row_major && type->op == SpvOpTypeVector) {
        Value row = ir_element(ir, pointer.value, index);
        pointer.value = ir_element(ir, row, pointer.second);
        pointer.second = 0;
        pointer.is_row_major = false;
    } else {
        pointer.value = ir_element(ir, pointer.value, index);
    }
    return pointer;
}

// What the IR's pointer points to, once the access is known to be allowed.
static Type memory_stored_type(Reader *reader, Meaning pointer, Access access) {
    const TypeInfo *info = type_info(reader->pool, reader_ir_type(reader, pointer.value));
    if (info->kind != KIND_POINTER || !reader_type_of(reader, pointer.type)->value)
        spirv_fail(&reader->at, "%%%u cannot be loaded or stored whole", pointer.type);
    if (ir_is(&reader->ir, pointer.value, OP_TEXEL_POINTER))
        spirv_fail(&reader->at, "only atomic instructions may use a pointer to a texel");
    if (!(info->access & access)) spirv_fail(&reader->at, "the memory is read-only");
    reader_charge(reader, 1);
    return info->element;
}

static Value memory_load_row_major(Reader *reader, Value pointer, Type stored, Type matrix) {
    Builder *ir = &reader->ir;
    if (type_is_matrix(stored))
        return reader_emit(reader, OP_TRANSPOSE, matrix, ir_load(ir, pointer), 0);
    Value rows[4];
    for (uint32_t i = 0; i < type_rows(matrix); i++)
        rows[i] = ir_load(ir, ir_element(ir, pointer, ir_u32(ir, i)));
    Value transposed = ir_construct(ir, reader_transposed(matrix), rows, type_rows(matrix));
    return reader_emit(reader, OP_TRANSPOSE, matrix, transposed, 0);
}

static void memory_store_row_major(Reader *reader, Value pointer, Type stored, Value matrix) {
    Builder *ir = &reader->ir;
    Type type = reader_transposed(ir_type(ir, matrix));
    Value transposed = reader_emit(reader, OP_TRANSPOSE, type, matrix, 0);
    if (stored == type) {
        ir_store(ir, pointer, transposed);
        return;
    }
    for (uint32_t i = 0; i < type_columns(type); i++) {
        Value row = ir_extract(ir, transposed, i);
        ir_store(ir, ir_element(ir, pointer, ir_u32(ir, i)), row);
    }
}

static bool memory_is_long_array(const ReaderType *type) {
    return type->op == SpvOpTypeArray && type->count > READER_LONGEST_UNROLL;
}

// This and reader_store recurse as deep as types nest.
Value reader_load(Reader *reader, Meaning pointer) {
    Builder *ir = &reader->ir;
    Type stored = memory_stored_type(reader, pointer, ACCESS_READ);
    const ReaderType *type = reader_type_of(reader, pointer.type);
    if (stored == type->value && !pointer.is_row_major) return ir_load(ir, pointer.value);
    if (type_kind(reader->pool, stored) == KIND_ATOMIC) {
        Inst load = {.op = OP_ATOMIC_LOAD, .flags = INST_PLAIN, .a = pointer.value};
        load.type = type_element(reader->pool, stored);
        return ir_bitcast(ir, type->value, ir_append(ir, load));
    }
    if (pointer.is_row_major && type->op == SpvOpTypeMatrix)
        return memory_load_row_major(reader, pointer.value, stored, type->value);
    if (memory_is_long_array(type)) {
        Value copy = ir_var(ir, type->value, 0);
        Value index = reader_begin_count(reader, type->count);
        Value element = reader_load(reader, reader_part_of(reader, pointer, index));
        ir_store(ir, ir_element(ir, copy, index), element);
        reader_end_count(reader, index);
        return ir_load(ir, copy);
    }
    uint32_t base = reader->parts.count;
    for (uint32_t i = 0; i < type->count; i++) {
        Value part = reader_load(reader, reader_part_of(reader, pointer, ir_u32(ir, i)));
        ARRAY_PUSH(reader->context, reader->parts, part);
    }
    return reader_construct_from_parts(reader, type->value, base);
}

void reader_store(Reader *reader, Meaning pointer, Value value) {
    Builder *ir = &reader->ir;
    Type stored = memory_stored_type(reader, pointer, ACCESS_WRITE);
    const ReaderType *type = reader_type_of(reader, pointer.type);
    value = reader_cast(reader, value, type->value);
    if (stored == type->value && !pointer.is_row_major) {
        ir_store(ir, pointer.value, value);
    } else if (type_kind(reader->pool, stored) == KIND_ATOMIC) {
        value = ir_bitcast(ir, type_element(reader->pool, stored), value);
        ir_append(
            ir, (Inst){.op = OP_ATOMIC_STORE, .flags = INST_PLAIN, .a = pointer.value, .b = value});
    } else if (pointer.is_row_major && type->op == SpvOpTypeMatrix) {
        memory_store_row_major(reader, pointer.value, stored, value);
    } else if (memory_is_long_array(type)) {
        Value copy = ir_var(ir, type->value, value);
        Value index = reader_begin_count(reader, type->count);
        Value element = ir_load(ir, ir_element(ir, copy, index));
        reader_store(reader, reader_part_of(reader, pointer, index), element);
        reader_end_count(reader, index);
    } else {
        for (uint32_t i = 0; i < type->count; i++) {
            Value part = ir_extract(ir, value, i);
            reader_store(reader, reader_part_of(reader, pointer, ir_u32(ir, i)), part);
        }
    }
}

static void memory_mark_non_uniform(Reader *reader, Value value) {
    while (ir_is(&reader->ir, value, OP_MEMBER) || ir_is(&reader->ir, value, OP_ELEMENT))
        value = ir_inst(&reader->ir, value)->a;
    if (ir_is(&reader->ir, value, OP_INDEX)) ir_inst(&reader->ir, value)->flags |= INST_NON_UNIFORM;
}

static void memory_follow_decoration(Reader *reader, uint32_t id, Meaning descriptor) {
    if (!spirv_is_decorated(reader_annotations(reader, id), SpvDecorationNonUniform)) return;
    memory_mark_non_uniform(reader, descriptor.value);
    if (!descriptor.is_row_major) memory_mark_non_uniform(reader, descriptor.second);
}

void reader_note_non_uniform(Reader *reader, Meaning result) {
    memory_follow_decoration(reader, reader->at.words[2], result);
}

void reader_make_coherent(Reader *reader, Value pointer_or_handle) {
    Value root = value_root(reader->ir.function, pointer_or_handle);
    if (value_is_global(root)) shader_global(reader->shader, root)->coherent = true;
}

// Vulkan's memory model asks for coherence at each access, in place of a decoration.
static void memory_read_access_mask(Reader *reader, uint32_t word, Meaning pointer) {
    enum {
        COHERENT = SpvMemoryAccessVolatileMask | SpvMemoryAccessMakePointerAvailableMask |
                   SpvMemoryAccessMakePointerVisibleMask
    };
    if (word < reader->at.count && reader->at.words[word] & COHERENT)
        reader_make_coherent(reader, pointer.value);
}

static void memory_read_access_chain(Reader *reader) {
    Meaning pointer = reader_pointer(reader, 3);
    for (uint32_t word = 4; word < reader->at.count; word++) {
        pointer = reader_part_of(reader, pointer, reader_index(reader, word));
        if (word == 4) memory_follow_decoration(reader, reader->at.words[word], pointer);
    }
    const ReaderType *declared = reader_type(reader, 1);
    if (declared->op != SpvOpTypePointer || reader_type_of(reader, declared->element)->value !=
                                                reader_type_of(reader, pointer.type)->value)
        spirv_fail(&reader->at, "its type is not a pointer to %%%u", pointer.type);
    reader_note_non_uniform(reader, pointer);
    reader_bind(reader, pointer);
}

static void memory_read_load(Reader *reader) {
    Meaning pointer = reader_pointer(reader, 3);
    reader_note_non_uniform(reader, pointer);
    if (reader_type_of(reader, pointer.type)->holds_handle) {
        pointer.kind = MEANING_HANDLE;
        reader_bind(reader, pointer);
        return;
    }
    memory_read_access_mask(reader, 4, pointer);
    const SpirvAnnotations *annotations = reader_annotations(reader, reader->at.words[3]);
    if (spirv_literal(reader->module, annotations, SpvDecorationBuiltIn, 0) ==
        SpvBuiltInHelperInvocation) { // it changes when the invocation is demoted
        reader_require_stage(reader, UMBER_FRAGMENT);
        reader_define(reader, reader_emit(reader, OP_IS_HELPER_INVOCATION, TYPE_BOOL, 0, 0));
        return;
    }
    reader_define(reader, reader_load(reader, pointer));
}

static void memory_read_array_length(Reader *reader) {
    Meaning block = reader_pointer(reader, 3);
    if (reader_type_of(reader, block.type)->op != SpvOpTypeStruct)
        spirv_fail(&reader->at, "the operand is not a pointer to a struct");
    Meaning array = reader_part_of(reader, block, ir_u32(&reader->ir, spirv_word(&reader->at, 4)));
    if (reader_type_of(reader, array.type)->op != SpvOpTypeRuntimeArray)
        spirv_fail(&reader->at, "the member is not a runtime array");
    reader_define(reader, reader_emit(reader, OP_ARRAY_LENGTH, TYPE_U32, array.value, 0));
}

bool read_memory(Reader *reader) {
    switch (reader->at.op) {
    case SpvOpVariable: read_local_variable(reader); return true;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain: memory_read_access_chain(reader); return true;
    case SpvOpLoad: memory_read_load(reader); return true;
    case SpvOpArrayLength: memory_read_array_length(reader); return true;
    case SpvOpStore: {
        Meaning pointer = reader_pointer(reader, 1);
        memory_read_access_mask(reader, 3, pointer);
        reader_store(reader, pointer, reader_value(reader, 2));
        return true;
    }
    case SpvOpCopyMemory: {
        Meaning target = reader_pointer(reader, 1);
        Meaning source = reader_pointer(reader, 2);
        memory_read_access_mask(reader, 3, target);
        memory_read_access_mask(reader, 3, source);
        reader_store(reader, target, reader_load(reader, source));
        return true;
    }
    default: return false;
    }
}
