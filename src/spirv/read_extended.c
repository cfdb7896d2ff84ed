// The instructions of GLSL.std.450.
#include "spirv/reader.h"

#include "base/number.h"

enum { EXTENDED_FIRST = 5 }; // the word of the first operand

static const ReaderRule extended_rules[] = {
    [GLSLstd450Round] = {OP_ROUND, OF_FLOATS},
    [GLSLstd450RoundEven] = {OP_ROUND, OF_FLOATS},
    [GLSLstd450Trunc] = {OP_TRUNC, OF_FLOATS},
    [GLSLstd450FAbs] = {OP_ABS, OF_FLOATS},
    [GLSLstd450SAbs] = {OP_ABS, OF_SIGNED},
    [GLSLstd450FSign] = {OP_SIGN, OF_FLOATS},
    [GLSLstd450SSign] = {OP_SIGN, OF_SIGNED},
    [GLSLstd450Floor] = {OP_FLOOR, OF_FLOATS},
    [GLSLstd450Ceil] = {OP_CEIL, OF_FLOATS},
    [GLSLstd450Fract] = {OP_FRACT, OF_FLOATS},
    [GLSLstd450Radians] = {OP_RADIANS, OF_FLOATS},
    [GLSLstd450Degrees] = {OP_DEGREES, OF_FLOATS},
    [GLSLstd450Sin] = {OP_SIN, OF_FLOATS},
    [GLSLstd450Cos] = {OP_COS, OF_FLOATS},
    [GLSLstd450Tan] = {OP_TAN, OF_FLOATS},
    [GLSLstd450Asin] = {OP_ASIN, OF_FLOATS},
    [GLSLstd450Acos] = {OP_ACOS, OF_FLOATS},
    [GLSLstd450Atan] = {OP_ATAN, OF_FLOATS},
    [GLSLstd450Sinh] = {OP_SINH, OF_FLOATS},
    [GLSLstd450Cosh] = {OP_COSH, OF_FLOATS},
    [GLSLstd450Tanh] = {OP_TANH, OF_FLOATS},
    [GLSLstd450Asinh] = {OP_ASINH, OF_FLOATS},
    [GLSLstd450Acosh] = {OP_ACOSH, OF_FLOATS},
    [GLSLstd450Atanh] = {OP_ATANH, OF_FLOATS},
    [GLSLstd450Atan2] = {OP_ATAN2, OF_FLOATS},
    [GLSLstd450Pow] = {OP_POW, OF_FLOATS},
    [GLSLstd450Exp] = {OP_EXP, OF_FLOATS},
    [GLSLstd450Log] = {OP_LOG, OF_FLOATS},
    [GLSLstd450Exp2] = {OP_EXP2, OF_FLOATS},
    [GLSLstd450Log2] = {OP_LOG2, OF_FLOATS},
    [GLSLstd450Sqrt] = {OP_SQRT, OF_FLOATS},
    [GLSLstd450InverseSqrt] = {OP_INVERSE_SQRT, OF_FLOATS},
    [GLSLstd450FMin] = {OP_MIN, OF_FLOATS},
    [GLSLstd450UMin] = {OP_MIN, OF_UNSIGNED},
    [GLSLstd450SMin] = {OP_MIN, OF_SIGNED},
    [GLSLstd450FMax] = {OP_MAX, OF_FLOATS},
    [GLSLstd450UMax] = {OP_MAX, OF_UNSIGNED},
    [GLSLstd450SMax] = {OP_MAX, OF_SIGNED},
    [GLSLstd450FClamp] = {OP_CLAMP, OF_FLOATS},
    [GLSLstd450UClamp] = {OP_CLAMP, OF_UNSIGNED},
    [GLSLstd450SClamp] = {OP_CLAMP, OF_SIGNED},
    [GLSLstd450FMix] = {OP_MIX, OF_FLOATS},
    [GLSLstd450Step] = {OP_STEP, OF_FLOATS},
    [GLSLstd450SmoothStep] = {OP_SMOOTHSTEP, OF_FLOATS},
    [GLSLstd450Fma] = {OP_FMA, OF_FLOATS},
    [GLSLstd450FindILsb] = {OP_FIRST_TRAILING_BIT, OF_INTEGERS},
    [GLSLstd450FindSMsb] = {OP_FIRST_LEADING_BIT, OF_SIGNED},
    [GLSLstd450FindUMsb] = {OP_FIRST_LEADING_BIT, OF_UNSIGNED},
    [GLSLstd450NMin] = {OP_MIN, OF_FLOATS},
    [GLSLstd450NMax] = {OP_MAX, OF_FLOATS},
    [GLSLstd450NClamp] = {OP_CLAMP, OF_FLOATS},
};

typedef struct {
    uint8_t instruction, op; // GLSLstd450, Op
    uint8_t from, to;        // Type
} PackingRule;

static const PackingRule extended_packings[] = {
    {GLSLstd450PackSnorm4x8, OP_PACK_4X8_SNORM, TYPE_VEC4F, TYPE_U32},
    {GLSLstd450PackUnorm4x8, OP_PACK_4X8_UNORM, TYPE_VEC4F, TYPE_U32},
    {GLSLstd450PackSnorm2x16, OP_PACK_2X16_SNORM, TYPE_VEC2F, TYPE_U32},
    {GLSLstd450PackUnorm2x16, OP_PACK_2X16_UNORM, TYPE_VEC2F, TYPE_U32},
    {GLSLstd450PackHalf2x16, OP_PACK_2X16_FLOAT, TYPE_VEC2F, TYPE_U32},
    {GLSLstd450PackDouble2x32, OP_BITCAST, TYPE_VEC2U, TYPE_F64},
    {GLSLstd450UnpackSnorm2x16, OP_UNPACK_2X16_SNORM, TYPE_U32, TYPE_VEC2F},
    {GLSLstd450UnpackUnorm2x16, OP_UNPACK_2X16_UNORM, TYPE_U32, TYPE_VEC2F},
    {GLSLstd450UnpackHalf2x16, OP_UNPACK_2X16_FLOAT, TYPE_U32, TYPE_VEC2F},
    {GLSLstd450UnpackSnorm4x8, OP_UNPACK_4X8_SNORM, TYPE_U32, TYPE_VEC4F},
    {GLSLstd450UnpackUnorm4x8, OP_UNPACK_4X8_UNORM, TYPE_U32, TYPE_VEC4F},
    {GLSLstd450UnpackDouble2x32, OP_BITCAST, TYPE_F64, TYPE_VEC2U},
};

// ---- Matrices ----------------------------------------------------------------------------------

static Value extended_square_matrix(Reader *reader) {
    Value matrix = reader_matrix(reader, EXTENDED_FIRST);
    Type type = reader_ir_type(reader, matrix);
    if (type_columns(type) != type_rows(type)) spirv_fail(&reader->at, "the matrix is not square");
    return matrix;
}

// The minors of a matrix, by the sets of columns and of rows that they keep. Each is made once.
typedef struct {
    Builder *ir;
    Value values[16][16];
} MatrixMinors;

// Expands along a column of the pair, 0 and 1 or 2 and 3, that is not kept whole. Minors of the
// other pair then serve several cofactors. Recurses once for each column.
static Value extended_minor(MatrixMinors *minors, uint32_t columns, uint32_t rows) {
    Value *minor = &minors->values[columns][rows];
    if (*minor) return *minor;
    bool takes_last = (columns & 3) == 3 && columns != 3;
    uint32_t column = takes_last ? 1u << (bit_length(columns) - 1) : columns & (0 - columns);
    bool is_negative = takes_last && columns == 15;
    Value terms[2] = {0}; // the sums of the positive and of the negative ones
    for (uint32_t row = 1; row <= rows; row *= 2) {
        if (!(rows & row)) continue;
        Value rest = extended_minor(minors, columns ^ column, rows ^ row);
        Value term = ir_binary(minors->ir, OP_MULTIPLY, minors->values[column][row], rest);
        Value *sum = &terms[is_negative];
        *sum = *sum ? ir_binary(minors->ir, OP_ADD, *sum, term) : term;
        is_negative = !is_negative;
    }
    return *minor = ir_binary(minors->ir, OP_SUBTRACT, terms[0], terms[1]);
}

// The adjugate over the determinant.
static NEVER_INLINE Value extended_inverse(Reader *reader) {
    Builder *ir = &reader->ir;
    Value matrix = extended_square_matrix(reader);
    Type type = ir_type(ir, matrix);
    uint32_t size = type_columns(type), all = (1u << size) - 1;
    MatrixMinors minors = {.ir = ir};
    for (uint32_t column = 0; column < size; column++) {
        Value vector = ir_extract(ir, matrix, column);
        for (uint32_t row = 0; row < size; row++)
            minors.values[1 << column][1 << row] = ir_extract(ir, vector, row);
    }
    Value determinant = extended_minor(&minors, all, all);
    Value scales[2] = {ir_binary(ir, OP_DIVIDE, ir_float_like(ir, determinant, 1), determinant)};
    scales[1] = ir_unary(ir, OP_NEGATE, scales[0]);
    Value columns[4], parts[4];
    for (uint32_t column = 0; column < size; column++) {
        for (uint32_t row = 0; row < size; row++) {
            Value minor = extended_minor(&minors, all ^ 1 << row, all ^ 1 << column);
            parts[row] = ir_binary(ir, OP_MULTIPLY, minor, scales[(row + column) % 2]);
        }
        columns[column] = ir_construct(ir, type_element(reader->pool, type), parts, size);
    }
    return ir_construct(ir, type, columns, size);
}

// ---- Vectors -----------------------------------------------------------------------------------

// The IR's geometry takes no scalars, so a scalar becomes a vector whose other component is 0.
static Value extended_direction(Reader *reader, uint32_t operand, Type type) {
    Value value = reader_value_as(reader, EXTENDED_FIRST + operand, type);
    if (!type_is_scalar(type)) return value;
    Value parts[] = {value, constant_zero(reader->pool, type)};
    return ir_construct(&reader->ir, type_vector(type_scalar(type), 2), parts, 2);
}

static Value extended_geometry(Reader *reader, Op op) {
    Builder *ir = &reader->ir;
    Type type = reader_result_of(reader, OF_FLOATS);
    if (op == OP_CROSS && type_width(type) != 3) spirv_fail(&reader->at, "it needs 3 components");
    Value operands[3] = {0};
    for (uint32_t i = 0; i < (uint32_t)op_operands(op); i++) {
        bool is_ratio = op == OP_REFRACT && i == 2;
        operands[i] = is_ratio ? ir_convert(ir, type_scalar(type),
                                            reader_scalar(reader, EXTENDED_FIRST + i, OF_FLOATS))
                               : extended_direction(reader, i, type);
    }
    Value result = ir_ternary(ir, op, operands[0], operands[1], operands[2]);
    return type_is_scalar(type) ? ir_extract(ir, result, 0) : result;
}

static Value extended_length(Reader *reader, Op op) {
    Value a = reader_operand(reader, EXTENDED_FIRST, OF_FLOATS);
    Type type = reader_ir_type(reader, a);
    Value b = op == OP_DISTANCE ? reader_value_as(reader, EXTENDED_FIRST + 1, type) : 0;
    return reader_emit(reader, op, type_of_scalar(type_scalar(type)), a, b);
}

// ---- Parts of floats ---------------------------------------------------------------------------

// The second part goes in the result, or else where a pointer says.
static void extended_read_split(Reader *reader, Op op, bool gives_struct) {
    Builder *ir = &reader->ir;
    Value value = reader_operand(reader, EXTENDED_FIRST, OF_FLOATS);
    Type type = type_result_struct(reader->pool, op == OP_MODF ? RESULT_MODF : RESULT_FREXP,
                                   ir_type(ir, value));
    Value parts = reader_emit(reader, op, type, value, 0);
    Value first = ir_extract(ir, parts, 0);
    Value second = ir_extract(ir, parts, 1);
    if (gives_struct) {
        reader_define_pair(reader, first, second);
        return;
    }
    reader_store(reader, reader_pointer(reader, EXTENDED_FIRST + 1), second);
    reader_define(reader, first);
}

static Value extended_ldexp(Reader *reader) {
    Value value = reader_operand(reader, EXTENDED_FIRST, OF_FLOATS);
    Value exponent = reader_operand(reader, EXTENDED_FIRST + 1, OF_SIGNED);
    exponent = reader_cast(reader, ir_convert(&reader->ir, SCALAR_I32, exponent),
                           type_with_scalar(reader_ir_type(reader, value), SCALAR_I32));
    return ir_binary(&reader->ir, OP_LDEXP, value, exponent);
}

// ---- Inputs ------------------------------------------------------------------------------------

static Value extended_interpolate(Reader *reader, Op op) {
    Builder *ir = &reader->ir;
    reader_require_stage(reader, UMBER_FRAGMENT);
    if (reader->shader->options->target != UMBER_DXIL)
        spirv_fail(&reader->at, "interpolation functions are supported only for DXIL");
    Inst interpolation = {.op = op};
    if (op == OP_INTERPOLATE_AT_SAMPLE) interpolation.a = reader_index(reader, EXTENDED_FIRST + 1);
    if (op == OP_INTERPOLATE_AT_OFFSET) {
        Value offset = reader_operand(reader, EXTENDED_FIRST + 1, OF_FLOATS);
        offset = reader_cast(reader, ir_convert(ir, SCALAR_F32, offset), TYPE_VEC2F);
        offset = ir_binary(ir, OP_MULTIPLY, offset, ir_float_like(ir, offset, 16));
        offset = ir_binary(ir, OP_MAX, offset, ir_float_like(ir, offset, -8));
        offset = ir_binary(ir, OP_MIN, offset, ir_float_like(ir, offset, 7));
        interpolation.a = ir_convert(ir, SCALAR_I32, ir_unary(ir, OP_FLOOR, offset));
    }
    return reader_interpolate(reader, reader_pointer(reader, EXTENDED_FIRST), interpolation);
}

static Value extended_irregular(Reader *reader, GLSLstd450 instruction) {
    switch (instruction) {
    case GLSLstd450Determinant: {
        Value matrix = extended_square_matrix(reader);
        Type type = type_of_scalar(type_scalar(reader_ir_type(reader, matrix)));
        return reader_emit(reader, OP_DETERMINANT, type, matrix, 0);
    }
    case GLSLstd450MatrixInverse: return extended_inverse(reader);
    case GLSLstd450InterpolateAtCentroid:
        return extended_interpolate(reader, OP_INTERPOLATE_AT_CENTROID);
    case GLSLstd450InterpolateAtSample:
        return extended_interpolate(reader, OP_INTERPOLATE_AT_SAMPLE);
    case GLSLstd450InterpolateAtOffset:
        return extended_interpolate(reader, OP_INTERPOLATE_AT_OFFSET);
    case GLSLstd450Ldexp: return extended_ldexp(reader);
    case GLSLstd450Length: return extended_length(reader, OP_LENGTH);
    case GLSLstd450Distance: return extended_length(reader, OP_DISTANCE);
    case GLSLstd450Cross: return extended_geometry(reader, OP_CROSS);
    case GLSLstd450Normalize: return extended_geometry(reader, OP_NORMALIZE);
    case GLSLstd450FaceForward: return extended_geometry(reader, OP_FACE_FORWARD);
    case GLSLstd450Reflect: return extended_geometry(reader, OP_REFLECT);
    case GLSLstd450Refract: return extended_geometry(reader, OP_REFRACT);
    default: break;
    }
    for (size_t i = 0; i < COUNT_OF(extended_packings); i++) {
        const PackingRule *rule = &extended_packings[i];
        if (rule->instruction == instruction)
            return reader_emit(reader, rule->op, rule->to,
                               reader_value_as(reader, EXTENDED_FIRST, rule->from), 0);
    }
    spirv_refuse(&reader->at, "instruction", &spirv_extended_names, instruction);
}

void read_extended(Reader *reader) {
    const SpirvCursor *at = &reader->at;
    uint32_t set = spirv_id(at, 3);
    if (spirv_definition(at, set).op != SpvOpExtInstImport || !reader->module->ids[set].index)
        spirv_fail(at, "of the instruction sets, only GLSL.std.450 is supported");
    if (reader->module->ids[set].index == SPIRV_SET_NON_SEMANTIC) return;

    uint32_t instruction = spirv_word(at, 4);
    if (instruction >= GLSLstd450FindILsb && instruction <= GLSLstd450FindUMsb)
        reader_32_bits(reader, EXTENDED_FIRST, extended_rules[instruction].operand_class);
    if (instruction >= GLSLstd450Radians && instruction <= GLSLstd450Log2 &&
        type_scalar(reader_result_type(reader)) == SCALAR_F64)
        spirv_fail(at, "it takes no 64-bit floats");

    if (instruction < COUNT_OF(extended_rules) && extended_rules[instruction].op)
        reader_apply_rule(reader, extended_rules[instruction], EXTENDED_FIRST);
    else if (instruction == GLSLstd450Modf || instruction == GLSLstd450ModfStruct)
        extended_read_split(reader, OP_MODF, instruction == GLSLstd450ModfStruct);
    else if (instruction == GLSLstd450Frexp || instruction == GLSLstd450FrexpStruct)
        extended_read_split(reader, OP_FREXP, instruction == GLSLstd450FrexpStruct);
    else
        reader_define(reader, extended_irregular(reader, (GLSLstd450)instruction));
}
