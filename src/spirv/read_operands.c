// Checked access to operands and results.
#include "spirv/reader.h"

static const char *const operand_class_names[] = {
    [OF_FLOATS] = "floats",     [OF_INTEGERS] = "integers", [OF_SIGNED] = "integers",
    [OF_UNSIGNED] = "integers", [OF_BOOLS] = "bools",       [OF_ANY] = "numbers or bools",
};

Meaning reader_meaning(Reader *reader, uint32_t word) {
    uint32_t id = spirv_word(&reader->at, word);
    const Meaning *meaning = &reader->meanings[id < reader->module->bound ? id : 0];
    if (meaning->kind == MEANING_UNUSED_VARIABLE) read_global_variable(reader, id);
    if (meaning->kind == MEANING_NONE || (meaning->scope && meaning->scope != reader->scope))
        spirv_fail(&reader->at, "%%%u has no usable definition here", id);
    return *meaning;
}

ReaderType *reader_type(Reader *reader, uint32_t word) {
    uint32_t id = spirv_word(&reader->at, word);
    if (id >= reader->module->bound || reader->meanings[id].kind != MEANING_TYPE)
        spirv_fail(&reader->at, "%%%u is not a type", id);
    return reader_type_of(reader, id);
}

Meaning reader_pointer(Reader *reader, uint32_t word) {
    Meaning meaning = reader_meaning(reader, word);
    if (meaning.kind != MEANING_POINTER)
        spirv_fail(&reader->at, "%%%u is not a pointer", reader->at.words[word]);
    return meaning;
}

Value reader_value(Reader *reader, uint32_t word) {
    Meaning meaning = reader_meaning(reader, word);
    if (meaning.kind == MEANING_VALUE) return meaning.value;
    bool is_reference = meaning.kind == MEANING_POINTER || meaning.kind == MEANING_HANDLE;
    spirv_fail(&reader->at,
               is_reference ? "%%%u is a pointer or a handle, which Umber cannot use as data"
                            : "%%%u is not a value",
               reader->at.words[word]);
}

Type reader_signed_type(Type integers, bool is_signed) {
    static const Scalar scalars[3][2] = {
        {SCALAR_U16, SCALAR_I16}, {SCALAR_U32, SCALAR_I32}, {SCALAR_U64, SCALAR_I64}};
    return type_with_scalar(integers, scalars[scalar_bits(type_scalar(integers)) / 32][is_signed]);
}

int64_t reader_largest_signed(Scalar scalar) {
    return INT64_MAX >> (64 - scalar_bits(scalar));
}

Type reader_transposed(Type matrix) {
    return type_matrix(type_scalar(matrix), type_rows(matrix), type_columns(matrix));
}

Value reader_cast(Reader *reader, Value value, Type type) {
    Type actual = reader_ir_type(reader, value);
    if (actual == type) return value;
    if (!scalar_is_integer(type_scalar(actual)) || !scalar_is_integer(type_scalar(type)) ||
        reader_signed_type(actual, true) != reader_signed_type(type, true)) {
        const char *found = type_name(reader->pool, actual);
        spirv_fail(&reader->at, "'%s' and '%s' should be one type", found,
                   type_name(reader->pool, type));
    }
    if (ir_is(&reader->ir, value, OP_BITCAST)) value = ir_inst(&reader->ir, value)->a;
    return ir_bitcast(&reader->ir, type, value);
}

Value reader_value_as(Reader *reader, uint32_t word, Type type) {
    return reader_cast(reader, reader_value(reader, word), type);
}

// The type that an operand or result of the class is worked on as.
static Type operand_working_type(Reader *reader, Type type, OperandClass operand_class) {
    Scalar scalar = type_scalar(type);
    bool fits = operand_class == OF_FLOATS  ? scalar_is_float(scalar)
                : operand_class == OF_BOOLS ? scalar == SCALAR_BOOL
                : operand_class == OF_ANY   ? scalar != SCALAR_NONE
                                            : scalar_is_integer(scalar);
    if (!fits || type_is_matrix(type))
        spirv_fail(&reader->at, "'%s' is not a scalar or vector of %s",
                   type_name(reader->pool, type), operand_class_names[operand_class]);
    if (operand_class != OF_SIGNED && operand_class != OF_UNSIGNED) return type;
    return reader_signed_type(type, operand_class == OF_SIGNED);
}

Value reader_operand(Reader *reader, uint32_t word, OperandClass operand_class) {
    Value value = reader_value(reader, word);
    Type type = reader_ir_type(reader, value);
    Type wanted = operand_working_type(reader, type, operand_class);
    return type == wanted ? value : reader_cast(reader, value, wanted);
}

Value reader_scalar(Reader *reader, uint32_t word, OperandClass operand_class) {
    Value value = reader_operand(reader, word, operand_class);
    if (!type_is_scalar(reader_ir_type(reader, value)))
        spirv_fail(&reader->at, "%%%u is not a scalar", reader->at.words[word]);
    return value;
}

Value reader_vector(Reader *reader, uint32_t word, OperandClass operand_class) {
    Value vector = reader_operand(reader, word, operand_class);
    if (!type_is_vector(reader_ir_type(reader, vector)))
        spirv_fail(&reader->at, "%%%u is not a vector", reader->at.words[word]);
    return vector;
}

Value reader_matrix(Reader *reader, uint32_t word) {
    Value matrix = reader_value(reader, word);
    if (!type_is_matrix(reader_ir_type(reader, matrix)))
        spirv_fail(&reader->at, "%%%u is not a matrix", reader->at.words[word]);
    return matrix;
}

Value reader_32_bits(Reader *reader, uint32_t word, OperandClass operand_class) {
    Value value = reader_operand(reader, word, operand_class);
    if (scalar_bits(type_scalar(reader_ir_type(reader, value))) != 32)
        spirv_fail(&reader->at, "%%%u does not have 32 bits", reader->at.words[word]);
    return value;
}

Value reader_index(Reader *reader, uint32_t word) {
    Value index = reader_scalar(reader, word, OF_INTEGERS);
    Scalar scalar = type_scalar(reader_ir_type(reader, index));
    if (scalar_bits(scalar) == 32) return index;
    return ir_convert(&reader->ir, scalar_is_signed(scalar) ? SCALAR_I32 : SCALAR_U32, index);
}

uint32_t reader_constant_u32(Reader *reader, uint32_t word) {
    Value value = reader_value(reader, word);
    Type type = reader_ir_type(reader, value);
    if (!value_is_constant(value) || !type_is_scalar(type) || !scalar_is_integer(type_scalar(type)))
        spirv_fail(&reader->at, "%%%u is not an integer constant", reader->at.words[word]);
    return saturate_u32(constant_bits(reader->pool, value));
}

Type reader_result_type(Reader *reader) {
    const ReaderType *type = reader_type(reader, 1);
    if (type->value) return type->value;
    spirv_fail(&reader->at,
               type->op == SpvOpTypePointer || type->holds_handle
                   ? "%%%u is a pointer or a handle, which Umber cannot use as data"
                   : "%%%u is not a type of values",
               type->id);
}

Type reader_result_of(Reader *reader, OperandClass operand_class) {
    return operand_working_type(reader, reader_result_type(reader), operand_class);
}

void reader_bind(Reader *reader, Meaning meaning) {
    meaning.scope = reader->scope;
    reader->meanings[reader->at.words[2]] = meaning;
}

void reader_define(Reader *reader, Value value) {
    value = reader_cast(reader, value, reader_result_type(reader));
    const SpirvAnnotations *annotations = reader_annotations(reader, reader->at.words[2]);
    if (annotations->name && value_is_inst(value))
        ir_name(&reader->ir, value, spirv_source_name(&reader->at, annotations),
                spirv_span(&reader->at));
    reader_bind(reader,
                (Meaning){.kind = MEANING_VALUE, .type = reader->at.words[1], .value = value});
}

void reader_define_pair(Reader *reader, Value first, Value second) {
    Type type = reader_result_type(reader);
    if (type_kind(reader->pool, type) != KIND_STRUCT || type_info(reader->pool, type)->count != 2)
        spirv_fail(&reader->at, "the result is not a struct of two members");
    Value parts[2];
    parts[0] = reader_cast(reader, first, type_part(reader->pool, type, 0));
    parts[1] = reader_cast(reader, second, type_part(reader->pool, type, 1));
    reader_define(reader, ir_construct(&reader->ir, type, parts, 2));
}

void reader_define_zero(Reader *reader) {
    Type type = reader_type(reader, 1)->value;
    if (type) reader_define(reader, constant_zero(reader->pool, type));
}

Value reader_emit(Reader *reader, Op op, Type type, Value a, Value b) {
    return ir_emit(&reader->ir, (Inst){.op = op, .type = type, .a = a, .b = b});
}

Value reader_components(Reader *reader, Value vector, uint32_t first, uint32_t count) {
    Type type = reader_ir_type(reader, vector);
    if (first + count > type_width(type))
        spirv_fail(&reader->at, "'%s' has too few components", type_name(reader->pool, type));
    return ir_swizzle(&reader->ir, vector, SWIZZLE_IN_ORDER >> 2 * first, count);
}

Value reader_construct_from_parts(Reader *reader, Type type, uint32_t base) {
    uint32_t count = reader->parts.count - base;
    reader->parts.count = base;
    if (count == 0) return constant_zero(reader->pool, type); // an empty struct
    return ir_construct(&reader->ir, type, reader->parts.items + base, count);
}

void reader_require_stage(Reader *reader, UmberStage stage) {
    if (reader->stage != stage)
        spirv_fail(&reader->at, "only %s shaders may use it",
                   stage == UMBER_FRAGMENT ? "fragment" : "compute");
}

void reader_charge(Reader *reader, uint64_t amount) {
    reader->work += amount;
    size_t limit = reader->context->limits.instructions;
    if (reader->work > limit)
        context_fail_limit(reader->context, spirv_span(&reader->at), "the number of instructions",
                           limit);
}

void reader_apply_rule(Reader *reader, ReaderRule rule, uint32_t word) {
    Inst inst = {.op = rule.op, .a = reader_operand(reader, word, rule.operand_class)};
    inst.type = reader_ir_type(reader, inst.a);
    Operands operands = op_operands(inst.op);
    if (operands >= OPERANDS_AB) inst.b = reader_value_as(reader, word + 1, inst.type);
    if (operands == OPERANDS_ABC) inst.c = reader_value_as(reader, word + 2, inst.type);
    if (inst.op >= OP_EQUAL && inst.op <= OP_GREATER_EQUAL)
        inst.type = type_with_scalar(inst.type, SCALAR_BOOL);
    reader_define(reader, ir_emit(&reader->ir, inst));
}
