// Prints GLSL's expressions, and the operations that take statements.
#include "glsl/writer.h"

static Span glsl_span(const Printer *printer) {
    return printer->function->span;
}

// glslang follows `precise` back through `s = f(s.m)` for ever, unless the result is precise
// itself.
bool glsl_is_precise_call(const Printer *printer, const Inst *inst) {
    return inst->op == OP_CALL && inst->type >= FIXED_TYPE_COUNT && printer->marks_precise;
}

uint32_t glsl_needs(Printer *printer, const Inst *inst) {
    switch (inst->op) {
    case OP_CALL: return glsl_is_precise_call(printer, inst) ? NEEDS_NAME : 0;
    case OP_VAR: return glsl_is_large_zero(printer, inst->a) ? NEEDS_STATEMENT : 0;
    case OP_STORE:
        return glsl_is_large_zero(printer, inst->b) ? NEEDS_STATEMENT | NEEDS_NAMED_OPERANDS : 0;
    case OP_FREXP:
    case OP_STORAGE_BARRIER:
    case OP_TEXTURE_BARRIER:
    case OP_WORKGROUP_BARRIER: return NEEDS_STATEMENT;
    case OP_ATOMIC_COMPARE_EXCHANGE: return NEEDS_STATEMENT | NEEDS_NAMED_OPERANDS;
    case OP_UNPACK_2X16_FLOAT: // its result is mediump, and so would be what is computed from it
        return glsl_writer(printer)->is_es ? NEEDS_NAME : 0;
    default: return op_has(inst->op, IS_TEXTURE) ? glsl_texture_needs(printer, inst) : 0;
    }
}

void glsl_put_as(Printer *printer, Scalar scalar, Value value) {
    Type type = printer_type(printer, value);
    Type wanted = type_with_scalar(type, scalar);
    if (type_scalar(type) == scalar)
        put_value(printer, value, BINDS_ANYHOW);
    else if (value_is_constant(value) && type_is_scalar(type) &&
             scalar_is_integer(type_scalar(type)))
        put_value(
            printer,
            constant_integer(printer->pool, wanted, constant_to_integer(printer->pool, value)),
            BINDS_ANYHOW);
    else
        put_format(printer, "%T(%v)", wanted, value);
}

static void glsl_put_helper_call(Printer *printer, GlslHelperKind kind, Type type, Type other,
                                 const Inst *inst) {
    put_text(printer, glsl_helper(printer, kind, type, other));
    put_call(printer, "", inst);
}

// ---- Values ------------------------------------------------------------------------------------

static void glsl_put_constructor(Printer *printer, const Inst *inst) {
    glsl_put_type(printer, inst->type);
    put_char(printer, '(');
    for (uint32_t i = 0; i < inst->c; i++) {
        if (i > 0) put(printer, ", ");
        glsl_put_part(printer, inst->type, inst_list(printer->function, inst)[i]);
    }
    put_char(printer, ')');
}

static void glsl_put_element(Printer *printer, Value value, Binding binding) {
    const Inst *inst = printer_inst(printer, value);
    Type whole = printer_type(printer, inst->a);
    if (inst->op == OP_ELEMENT) {
        whole = type_element(printer->pool, whole);
    } else if (type_info(printer->pool, whole)->holds & (HOLDS_HANDLE | HOLDS_POINTER)) {
        glsl_put_descriptor(printer, inst);
        return;
    }
    put_common(printer, value, binding);
    glsl_put_row_member(printer, whole);
}

static void glsl_put_bitcast(Printer *printer, const Inst *inst) {
    Type source = printer_type(printer, inst->a);
    Scalar from = type_scalar(source), to = type_scalar(inst->type);
    if (type_width(source) == type_width(inst->type) && scalar_is_integer(from) &&
        scalar_is_integer(to))
        glsl_put_as(printer, to, inst->a);
    else if (from == SCALAR_F32 && scalar_bits(to) == 32)
        put_call(printer, to == SCALAR_I32 ? "floatBitsToInt" : "floatBitsToUint", inst);
    else if (to == SCALAR_F32 && scalar_bits(from) == 32)
        put_call(printer, from == SCALAR_I32 ? "intBitsToFloat" : "uintBitsToFloat", inst);
    else
        glsl_put_helper_call(printer, GLSL_HELPER_BITCAST, source, inst->type, inst);
}

static void glsl_put_select(Printer *printer, const Inst *inst, Binding binding) {
    if (printer_type(printer, inst->c) == TYPE_BOOL) {
        bool grouped = put_group(printer, BINDS_ANYHOW, binding);
        put_format(printer, "%a ? %a : %a", inst->c, inst->b, inst->a);
        put_group_end(printer, grouped);
    } else if (scalar_is_float(type_scalar(inst->type)) || glsl_has(printer, GLSL_INTEGER_MIX)) {
        put_call(printer, "mix", inst);
    } else {
        glsl_put_helper_call(printer, GLSL_HELPER_SELECT, inst->type, 0, inst);
    }
}

// GLSL's operators neither compare vectors by component, nor take vectors of bools.
static void glsl_put_operator(Printer *printer, Value value, Binding binding) {
    static const char *const comparisons[] = {"equal",         "notEqual",    "lessThan",
                                              "lessThanEqual", "greaterThan", "greaterThanEqual"};
    const Inst *inst = printer_inst(printer, value);
    Op op = inst->op;
    if (type_scalar(inst->type) != SCALAR_BOOL) {
        put_common(printer, value, binding);
        return;
    }
    if (op == OP_XOR) op = OP_NOT_EQUAL;
    bool is_logical = op == OP_AND || op == OP_OR;
    Type numbers = type_with_scalar(inst->type, SCALAR_U32);
    if (inst->type == TYPE_BOOL && is_logical)
        put_logical(printer, op, inst->a, inst->b, binding);
    else if (inst->type == TYPE_BOOL && op == OP_NOT)
        put_common(printer, value, binding);
    else if (inst->type == TYPE_BOOL)
        put_binary(printer, op, inst->a, inst->b, binding);
    else if (is_logical)
        put_format(printer, "%T(%T(%v) %s %T(%v))", inst->type, numbers, inst->a,
                   glsl_spellings[op], numbers, inst->b);
    else
        put_call(printer, op == OP_NOT ? "not" : comparisons[op - OP_EQUAL], inst);
}

// ---- Atomics and subgroups ---------------------------------------------------------------------

// `atomicAdd(place, `, or `imageAtomicAdd(image, coordinates, `.
static void glsl_open_atomic(Printer *printer, const char *name, Value place) {
    if (!printer_inlines(printer, place, OP_TEXEL_POINTER)) {
        put_format(printer, "%s(%v, ", name, place);
        return;
    }
    glsl_require(printer, GLSL_TEXEL_ATOMICS, glsl_span(printer));
    put_format(printer, "imageA%s(", name + 1);
    glsl_put_texel(printer, inst_list(printer->function, printer_inst(printer, place)));
    put(printer, ", ");
}

static void glsl_put_atomic(Printer *printer, const Inst *inst, Binding binding) {
    Type held = inst->op == OP_ATOMIC_LOAD ? inst->type : printer_type(printer, inst->b);
    if (type_info(printer->pool, held)->size == 8)
        glsl_require(printer, GLSL_WIDE_ATOMICS, glsl_span(printer));
    switch (inst->op) {
    case OP_ATOMIC_LOAD:
        if (inst->flags & INST_PLAIN) {
            put_value(printer, inst->a, binding);
            return;
        }
        glsl_open_atomic(printer, "atomicOr", inst->a);
        put_value(printer, constant_zero(printer->pool, held), BINDS_ANYHOW);
        break;
    case OP_ATOMIC_STORE:
        if (inst->flags & INST_PLAIN) {
            put_format(printer, "%v = %v", inst->a, inst->b);
            return;
        }
        glsl_open_atomic(printer, "atomicExchange", inst->a);
        put_value(printer, inst->b, BINDS_ANYHOW);
        break;
    case OP_ATOMIC_SUB:
        glsl_open_atomic(printer, "atomicAdd", inst->a);
        put_prefix(printer, "-", inst->b, BINDS_ANYHOW);
        break;
    default:
        glsl_open_atomic(printer, glsl_spellings[inst->op], inst->a);
        put_value(printer, inst->b, BINDS_ANYHOW);
    }
    put_char(printer, ')');
}

static GlslFeature glsl_subgroup_feature(Op op) {
    switch (op) {
    case OP_SUBGROUP_ELECT: return GLSL_SUBGROUP_BASIC;
    case OP_SUBGROUP_ALL:
    case OP_SUBGROUP_ANY: return GLSL_SUBGROUP_VOTE;
    case OP_SUBGROUP_BALLOT:
    case OP_SUBGROUP_BROADCAST:
    case OP_SUBGROUP_BROADCAST_FIRST: return GLSL_SUBGROUP_BALLOT;
    case OP_SUBGROUP_SHUFFLE:
    case OP_SUBGROUP_SHUFFLE_XOR: return GLSL_SUBGROUP_SHUFFLE;
    case OP_SUBGROUP_SHUFFLE_DOWN:
    case OP_SUBGROUP_SHUFFLE_UP: return GLSL_SUBGROUP_SHUFFLE_RELATIVE;
    default: return op >= OP_QUAD_BROADCAST ? GLSL_SUBGROUP_QUAD : GLSL_SUBGROUP_ARITHMETIC;
    }
}

static void glsl_put_subgroup(Printer *printer, const Inst *inst) {
    bool has_lane = op_operands(inst->op) == OPERANDS_AB;
    bool broadcasts = inst->op == OP_SUBGROUP_BROADCAST || inst->op == OP_QUAD_BROADCAST;
    // A broadcast's lane must be a constant.
    Op op = broadcasts && !value_is_constant(inst->b) ? OP_SUBGROUP_SHUFFLE : inst->op;
    Scalar scalar = type_scalar(inst->type);
    glsl_require(printer, GLSL_SUBGROUP_BASIC, glsl_span(printer));
    glsl_require(printer, glsl_subgroup_feature(op), glsl_span(printer));
    if (scalar_bits(scalar) != 32 && scalar != SCALAR_F64) {
        GlslFeature integers = scalar_bits(scalar) == 16 ? GLSL_SUBGROUP_I16 : GLSL_SUBGROUP_I64;
        glsl_require(printer, scalar == SCALAR_F16 ? GLSL_SUBGROUP_F16 : integers,
                     glsl_span(printer));
    }
    if (!has_lane) {
        put_call(printer, glsl_spellings[op], inst);
        return;
    }
    put_format(printer, "%s(%v, ", glsl_spellings[op], inst->a);
    if (op != inst->op && inst->op == OP_QUAD_BROADCAST)
        put_format(printer, "(gl_SubgroupInvocationID & ~3u) + uint(%v)", inst->b);
    else
        glsl_put_as(printer, SCALAR_U32, inst->b);
    put_char(printer, ')');
}

// ---- The rest ----------------------------------------------------------------------------------

// Where a version has one kind of derivative, it serves for all three.
static const char *glsl_derivative_name(Printer *printer, Op op) {
    if (glsl_has(printer, GLSL_DERIVATIVE_CONTROL)) return glsl_spellings[op];
    return glsl_spellings[op >= OP_FWIDTH ? OP_FWIDTH : op >= OP_DPDY ? OP_DPDY : OP_DPDX];
}

// In GLSL ES the native functions give `lowp int`, so a helper widens that first.
static void glsl_put_bit_function(Printer *printer, const Inst *inst, GlslHelperKind helper,
                                  const char *native) {
    if (glsl_writer(printer)->is_es || !glsl_has(printer, GLSL_BIT_FUNCTIONS))
        glsl_put_helper_call(printer, helper, inst->type, 0, inst);
    else
        put_format(printer, "%T(%s(%v))", inst->type, native, inst->a);
}

static void glsl_put_function_or(Printer *printer, const Inst *inst, GlslFeature feature,
                                 GlslHelperKind helper) {
    if (glsl_has(printer, feature))
        put_call(printer, glsl_spellings[inst->op], inst);
    else
        glsl_put_helper_call(printer, helper, inst->type, 0, inst);
}

static void glsl_put_by_traits(Printer *printer, Value value, Binding binding) {
    const Inst *inst = printer_inst(printer, value);
    const char *spelling = glsl_spellings[inst->op];
    if (op_has(inst->op, IS_OPERATOR))
        glsl_put_operator(printer, value, binding);
    else if (op_has(inst->op, IS_TEXTURE))
        glsl_put_texture_operation(printer, inst);
    else if (op_has(inst->op, IS_ATOMIC))
        glsl_put_atomic(printer, inst, binding);
    else if (op_has(inst->op, IS_SUBGROUP))
        glsl_put_subgroup(printer, inst);
    else if (op_has(inst->op, IS_DERIVATIVE))
        put_call(printer, glsl_derivative_name(printer, inst->op), inst);
    else if (spelling && *spelling)
        put_call(printer, spelling, inst);
    else if (!put_common(printer, value, binding))
        context_fail(printer->shader->context, glsl_span(printer), "GLSL cannot express '%s'",
                     op_name(inst->op));
}

void glsl_put_expression(Printer *printer, Value value, Binding binding) {
    const Inst *inst = printer_inst(printer, value);
    switch (inst->op) {
    case OP_LOAD: put_value(printer, inst->a, binding); break;
    case OP_MEMBER:
    case OP_SWIZZLE: put_common(printer, value, binding); break;
    case OP_ELEMENT:
    case OP_EXTRACT:
    case OP_INDEX: glsl_put_element(printer, value, binding); break;
    case OP_INPUT: glsl_put_input(printer, inst->b); break;
    case OP_OUTPUT: glsl_put_output(printer, inst->b, inst->a); break;
    case OP_CONSTRUCT: glsl_put_constructor(printer, inst); break;
    case OP_SPLAT:
    case OP_CONVERT:
    case OP_MATRIX_CONVERT: put_format(printer, "%T(%v)", inst->type, inst->a); break;
    case OP_BITCAST: glsl_put_bitcast(printer, inst); break;
    case OP_SELECT: glsl_put_select(printer, inst, binding); break;
    case OP_ARRAY_LENGTH: put_format(printer, "uint(%p.length())", inst->a); break;
    case OP_FMA:
        glsl_writer(printer)->calls_fma = true;
        put_call(printer, glsl_spellings[OP_FMA], inst);
        break;
    case OP_COUNT_ONE_BITS:
        glsl_put_bit_function(printer, inst, GLSL_HELPER_COUNT_ONE_BITS, "bitCount");
        break;
    case OP_FIRST_LEADING_BIT:
        glsl_put_bit_function(printer, inst, GLSL_HELPER_FIRST_LEADING_BIT, "findMSB");
        break;
    case OP_FIRST_TRAILING_BIT:
        glsl_put_bit_function(printer, inst, GLSL_HELPER_FIRST_TRAILING_BIT, "findLSB");
        break;
    case OP_REVERSE_BITS:
        glsl_put_function_or(printer, inst, GLSL_BIT_FUNCTIONS, GLSL_HELPER_REVERSE_BITS);
        break;
    case OP_PACK_2X16_FLOAT:
        glsl_put_function_or(printer, inst, GLSL_PACK_2X16, GLSL_HELPER_PACK_HALVES);
        break;
    case OP_UNPACK_2X16_FLOAT:
        glsl_put_function_or(printer, inst, GLSL_PACK_2X16, GLSL_HELPER_UNPACK_HALVES);
        break;
    case OP_IS_HELPER_INVOCATION:
        glsl_require(printer, GLSL_HELPER_INVOCATION, glsl_span(printer));
        put(printer, "gl_HelperInvocation");
        break;
    case OP_MEMORY_BARRIER:
        glsl_require(printer, GLSL_MEMORY_BARRIER, glsl_span(printer));
        put(printer, inst->b & FENCE_DEVICE ? "memoryBarrier()" : "groupMemoryBarrier()");
        break;
    default: glsl_put_by_traits(printer, value, binding);
    }
}

// GLSL gives the second member of these results another way.
static void glsl_put_result_struct(Printer *printer, Value value) {
    const Inst *inst = printer_inst(printer, value);
    put_declaration(printer, value);
    Text name = printer_plan(printer, value)->name;
    const Text *members = printer_struct(printer, inst->type)->members;
    put_format(printer, ";\n\t%t.%t = ", name, members[0]);
    if (inst->op == OP_FREXP) {
        put_format(printer, "frexp(%v, %t.%t);\n", inst->a, name, members[1]);
        return;
    }
    glsl_open_atomic(printer, "atomicCompSwap", inst->a);
    put_format(printer, "%v, %v);\n\t%t.%t = %t.%t == %o;\n", inst->b, inst->c, name, members[1],
               name, members[0], inst->b);
}

static void glsl_put_barrier(Printer *printer, Op op) {
    glsl_writer(printer)->synchronizes_storage |= op != OP_WORKGROUP_BARRIER;
    put_format(printer, "\tmemoryBarrier%s();\n\tbarrier();\n",
               op == OP_WORKGROUP_BARRIER ? "Shared"
               : op == OP_STORAGE_BARRIER ? "Buffer"
                                          : "Image");
}

void glsl_put_statement(Printer *printer, Value value) {
    const Inst *inst = printer_inst(printer, value);
    switch (inst->op) {
    case OP_VAR:
        put_declaration(printer, value);
        put(printer, ";\n");
        glsl_put_zeroing(printer, value);
        break;
    case OP_STORE: glsl_put_zeroing(printer, inst->a); break;
    case OP_FREXP:
    case OP_ATOMIC_COMPARE_EXCHANGE: glsl_put_result_struct(printer, value); break;
    default: glsl_put_barrier(printer, inst->op);
    }
}
