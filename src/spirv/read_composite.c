// Instructions that take composites apart, put them together, copy or choose them.
#include "spirv/reader.h"

static void composite_check_index(Reader *reader, Type type, uint32_t index) {
    if (index >= type_info(reader->pool, type)->count)
        spirv_fail(&reader->at, "'%s' has no part %u", type_name(reader->pool, type), index);
}

static void composite_read_construct(Reader *reader) {
    Type type = reader_result_type(reader);
    uint32_t base = reader->parts.count, expected = reader_type(reader, 1)->count, count = 0;
    for (uint32_t word = 3; word < reader->at.count; word++) {
        composite_check_index(reader, type, count);
        Type part = type_part(reader->pool, type, count);
        Value value = reader_value(reader, word);
        bool is_several = type_is_vector(type) && type_is_vector(reader_ir_type(reader, value));
        if (is_several) part = type_with_scalar(reader_ir_type(reader, value), type_scalar(type));
        count += is_several ? type_width(part) : 1;
        value = reader_cast(reader, value, part);
        ARRAY_PUSH(reader->context, reader->parts, value);
    }
    if (count != expected || type_is_scalar(type))
        spirv_fail(&reader->at, "'%s' does not have %u parts", type_name(reader->pool, type),
                   count);

    const Value *parts = reader->parts.items + base;
    bool is_splat = type_is_vector(type) && reader->parts.count - base == count;
    for (uint32_t i = 1; is_splat && i < count; i++)
        is_splat = parts[i] == parts[0];
    if (is_splat) reader->parts.count = base;
    reader_define(reader, is_splat ? ir_splat(&reader->ir, count, parts[0])
                                   : reader_construct_from_parts(reader, type, base));
}

static void composite_read_extract(Reader *reader) {
    Meaning whole = reader_meaning(reader, 3);
    if (whole.kind == MEANING_HANDLE) {
        Value index = ir_u32(&reader->ir, spirv_word(&reader->at, 4));
        reader_bind(reader, reader_part_of(reader, whole, index));
        return;
    }
    Value value = reader_value(reader, 3);
    for (uint32_t word = 4; word < reader->at.count; word++) {
        composite_check_index(reader, reader_ir_type(reader, value), reader->at.words[word]);
        value = ir_extract(&reader->ir, value, reader->at.words[word]);
    }
    reader_define(reader, value);
}

// `whole` with the part that the words from `word` on lead to replaced. Recurses as types nest.
static Value composite_insert(Reader *reader, Value whole, uint32_t word, Value part) {
    Builder *ir = &reader->ir;
    Type type = ir_type(ir, whole);
    if (word == reader->at.count) return reader_cast(reader, part, type);
    uint32_t index = reader->at.words[word], count = type_info(reader->pool, type)->count;
    composite_check_index(reader, type, index);
    bool is_last = word + 1 == reader->at.count;
    part = is_last ? reader_cast(reader, part, type_part(reader->pool, type, index))
                   : composite_insert(reader, ir_extract(ir, whole, index), word + 1, part);

    if (count > READER_LONGEST_UNROLL && reader->scope) {
        Value copy = ir_var(ir, type, whole);
        bool is_struct = type_kind(reader->pool, type) == KIND_STRUCT;
        ir_store(ir,
                 is_struct ? ir_member(ir, copy, index) : ir_element(ir, copy, ir_u32(ir, index)),
                 part);
        return ir_load(ir, copy);
    }
    reader_charge(reader, count);
    uint32_t base = reader->parts.count;
    for (uint32_t i = 0; i < count; i++) {
        Value kept = i == index ? part : ir_extract(ir, whole, i);
        ARRAY_PUSH(reader->context, reader->parts, kept);
    }
    return reader_construct_from_parts(reader, type, base);
}

// Each run of components from one vector is one swizzle.
static void composite_read_shuffle(Reader *reader) {
    Type type = reader_result_of(reader, OF_ANY);
    uint32_t width = type_width(type), widths[2];
    if (reader->at.count != 5 + width) spirv_fail(&reader->at, "it needs %u components", width);
    Value sources[2], runs[4];
    for (uint32_t i = 0; i < 2; i++) {
        sources[i] = reader_vector(reader, 3 + i, OF_ANY);
        widths[i] = type_width(reader_ir_type(reader, sources[i]));
        sources[i] = reader_cast(reader, sources[i], type_vector(type_scalar(type), widths[i]));
    }
    uint32_t run_count = 0, pattern = 0, length = 0;
    Value source = 0;
    for (uint32_t i = 0; i < width; i++) {
        uint32_t component = reader->at.words[5 + i];
        if (component == UINT32_MAX) component = 0; // any will do
        if (component >= widths[0] + widths[1])
            spirv_fail(&reader->at, "the vectors have no component %u", component);
        bool is_second = component >= widths[0];
        if (length && source != sources[is_second]) {
            runs[run_count++] = ir_swizzle(&reader->ir, source, pattern, length);
            pattern = length = 0;
        }
        source = sources[is_second];
        pattern |= (is_second ? component - widths[0] : component) << 2 * length++;
    }
    runs[run_count++] = ir_swizzle(&reader->ir, source, pattern, length);
    reader_define(reader, ir_construct(&reader->ir, type, runs, run_count));
}

static Value composite_dynamic_extract(Reader *reader) {
    Value vector = reader_vector(reader, 3, OF_ANY);
    Value index = reader_index(reader, 4);
    if (!value_is_constant(index)) return ir_index(&reader->ir, vector, index);
    uint32_t last = type_width(reader_ir_type(reader, vector)) - 1;
    return ir_extract(&reader->ir, vector,
                      min_u32(last, (uint32_t)constant_bits(reader->pool, index)));
}

static Value composite_dynamic_insert(Reader *reader) {
    Builder *ir = &reader->ir;
    Value vector = reader_vector(reader, 3, OF_ANY);
    Type type = ir_type(ir, vector);
    uint32_t width = type_width(type);
    Value part = ir_splat(ir, width, reader_value_as(reader, 4, type_element(reader->pool, type)));
    Value index = ir_splat(ir, width, reader_cast(reader, reader_index(reader, 5), TYPE_U32));
    Value positions[4];
    for (uint32_t i = 0; i < width; i++)
        positions[i] = ir_u32(ir, i);
    Value each = constant_composite(reader->pool, ir_type(ir, index), positions);
    return ir_select(ir, ir_compare(ir, OP_EQUAL, index, each), part, vector);
}

// To a type of the same shape, whose structs are other declarations. Recurses as types nest.
static Value composite_copy_logical(Reader *reader, Value value, Type type) {
    Builder *ir = &reader->ir;
    Type source = ir_type(ir, value);
    TypeKind kind = type_kind(reader->pool, type);
    uint32_t count = type_info(reader->pool, type)->count;
    if (source == type || (kind != KIND_STRUCT && kind != KIND_ARRAY) ||
        kind != type_kind(reader->pool, source) || count != type_info(reader->pool, source)->count)
        return reader_cast(reader, value, type);

    if (kind == KIND_ARRAY && count > READER_LONGEST_UNROLL && reader->scope) {
        Value from = ir_var(ir, source, value);
        Value to = ir_var(ir, type, 0);
        Value index = reader_begin_count(reader, count);
        Value element = ir_load(ir, ir_element(ir, from, index));
        element = composite_copy_logical(reader, element, type_element(reader->pool, type));
        ir_store(ir, ir_element(ir, to, index), element);
        reader_end_count(reader, index);
        return ir_load(ir, to);
    }
    reader_charge(reader, count);
    uint32_t base = reader->parts.count;
    for (uint32_t i = 0; i < count; i++) {
        Value part = ir_extract(ir, value, i);
        part = composite_copy_logical(reader, part, type_part(reader->pool, type, i));
        ARRAY_PUSH(reader->context, reader->parts, part);
    }
    return reader_construct_from_parts(reader, type, base);
}

static Value composite_select(Reader *reader) {
    Builder *ir = &reader->ir;
    Type type = reader_result_type(reader);
    Value condition = reader_operand(reader, 3, OF_BOOLS);
    Value if_true = reader_value_as(reader, 4, type);
    Value if_false = reader_value_as(reader, 5, type);
    bool is_simple = type_is_numeric(type) && !type_is_matrix(type);
    if (ir_type(ir, condition) != TYPE_BOOL)
        reader_cast(reader, condition, is_simple ? type_with_scalar(type, SCALAR_BOOL) : TYPE_BOOL);
    if (is_simple) return ir_select(ir, condition, if_true, if_false);
    if (value_is_constant(condition))
        return constant_bits(reader->pool, condition) ? if_true : if_false;
    Value chosen = ir_var(ir, type, if_false);
    ir_if(ir, condition);
    ir_store(ir, chosen, if_true);
    ir_end(ir);
    return ir_load(ir, chosen);
}

static void composite_read_copy(Reader *reader) {
    Meaning source = reader_meaning(reader, 3);
    if (source.kind != MEANING_POINTER && source.kind != MEANING_HANDLE) {
        reader_define(reader, reader_value(reader, 3));
        return;
    }
    reader_note_non_uniform(reader, source);
    reader_bind(reader, source);
}

bool read_composite(Reader *reader) {
    switch (reader->at.op) {
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvOpCompositeConstruct: composite_read_construct(reader); return true;
    case SpvOpCompositeExtract: composite_read_extract(reader); return true;
    case SpvOpVectorShuffle: composite_read_shuffle(reader); return true;
    case SpvOpExpectKHR:
    case SpvOpCopyObject: composite_read_copy(reader); return true;
    case SpvOpSelect: reader_define(reader, composite_select(reader)); return true;
    case SpvOpVectorExtractDynamic:
        reader_define(reader, composite_dynamic_extract(reader));
        return true;
    case SpvOpVectorInsertDynamic:
        reader_define(reader, composite_dynamic_insert(reader));
        return true;
    case SpvOpCompositeInsert: {
        Value part = reader_value(reader, 3);
        reader_define(reader, composite_insert(reader, reader_value(reader, 4), 5, part));
        return true;
    }
    case SpvOpCopyLogical: {
        Type type = reader_result_type(reader);
        reader_define(reader, composite_copy_logical(reader, reader_value(reader, 3), type));
        return true;
    }
    case SpvOpUndef: reader_define_zero(reader); return true;
    default: return false;
    }
}
