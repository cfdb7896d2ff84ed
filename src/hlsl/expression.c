// Operators and intrinsics. Most are a name in ops.def; here are the rest.
#include "hlsl/writer.h"
#include "ir/expand_doubles.h"

#define OWN ""
static const char *const hlsl_spellings[OP_COUNT] = {
#define X(id, wgsl, operands, traits, hlsl, ...) [OP_##id] = hlsl,
#include "ir/ops.def"
#undef X
};
#undef OWN

static Type hlsl_unsigned_type(Type type) {
    uint32_t bits = scalar_bits(type_scalar(type));
    return type_with_scalar(type, bits == 16 ? SCALAR_U16 : bits == 32 ? SCALAR_U32 : SCALAR_U64);
}

static void hlsl_put_intrinsic(Printer *printer, const char *name, const Inst *inst) {
    const Value operands[3] = {inst->a, inst->b, inst->c};
    put(printer, name);
    put_char(printer, '(');
    for (uint32_t i = 0; i < op_operands(inst->op); i++) {
        if (i > 0) put(printer, ", ");
        hlsl_put_typed(printer, operands[i], BINDS_ANYHOW);
    }
    put_char(printer, ')');
}

// ---- Signed integers ---------------------------------------------------------------------------

// WGSL's wrap, but DXC assumes that they never overflow. FXC assumes nothing.
static bool hlsl_must_wrap(Printer *printer, const Inst *inst) {
    return (inst->op == OP_ADD || inst->op == OP_SUBTRACT || inst->op == OP_MULTIPLY ||
            inst->op == OP_NEGATE) &&
           scalar_is_signed(type_scalar(inst->type)) && !(inst->flags & INST_UNGUARDED) &&
           !hlsl_writer_of(printer)->is_for_fxc;
}

static void hlsl_put_wrapping(Printer *printer, const Inst *inst, Binding binding);

void hlsl_put_unsigned(Printer *printer, Value value, Binding binding) {
    Type type = printer_type(printer, value);
    if (value_is_inst(value) && printer_plan(printer, value)->role == ROLE_INLINE &&
        hlsl_must_wrap(printer, printer_inst(printer, value)))
        hlsl_put_wrapping(printer, printer_inst(printer, value), binding);
    else if (value_is_constant(value) && type == TYPE_I32 &&
             constant_to_integer(printer->pool, value) >= 0)
        put_format(printer, "%vu", value);
    else
        put_format(printer, "%T(%v)", hlsl_unsigned_type(type), value);
}

static void hlsl_put_wrapping(Printer *printer, const Inst *inst, Binding binding) {
    Binding own = inst->op == OP_MULTIPLY ? BINDS_AS_PRODUCT : BINDS_AS_SUM;
    bool grouped = put_group(printer, own, binding);
    if (inst->op == OP_NEGATE) {
        Scalar scalar = type_scalar(hlsl_unsigned_type(inst->type));
        put_format(printer, "%v - ", constant_zero(printer->pool, type_of_scalar(scalar)));
        hlsl_put_unsigned(printer, inst->a, BINDS_AS_PRODUCT);
    } else {
        Value scalar = printer_splat_scalar(printer, inst->b);
        hlsl_put_unsigned(printer, inst->a, own);
        put_format(printer, " %s ", op_wgsl_name(inst->op));
        hlsl_put_unsigned(printer, scalar ? scalar : inst->b, (Binding)(own + 1));
    }
    put_group_end(printer, grouped);
}

// For an intrinsic that takes only unsigned integers.
static void hlsl_put_unsigned_intrinsic(Printer *printer, const Inst *inst) {
    Type operand = printer_type(printer, inst->a);
    if (type_scalar(operand) == SCALAR_U32) {
        hlsl_put_intrinsic(printer, hlsl_spellings[inst->op], inst);
        return;
    }
    put_format(printer, "%T(%s(%T(%v)))", inst->type, hlsl_spellings[inst->op],
               hlsl_unsigned_type(operand), inst->a);
}

// ---- Bits as another type ----------------------------------------------------------------------

const char *hlsl_bitcast_name(Scalar scalar) {
    static const char *const names[SCALAR_COUNT] = {
        [SCALAR_I32] = "asint",     [SCALAR_U32] = "asuint",  [SCALAR_F32] = "asfloat",
        [SCALAR_F16] = "asfloat16", [SCALAR_I16] = "asint16", [SCALAR_U16] = "asuint16",
        [SCALAR_I64] = "int64_t",   [SCALAR_U64] = "uint64_t"};
    return names[scalar];
}

// Sets `_bits`, an array of words, from `_value`.
static void hlsl_put_words_of(Printer *printer, Type type) {
    Scalar scalar = type_scalar(type);
    for (uint32_t i = 0; i < type_width(type); i++) {
        if (scalar == SCALAR_F64)
            put_format(printer, "\tasuint(_value[%u], _bits[%u], _bits[%u]);\n", i, 2 * i,
                       2 * i + 1);
        else if (scalar_bits(scalar) == 64)
            put_format(printer,
                       "\t_bits[%u] = uint(_value[%u]);\n\t_bits[%u] = uint(_value[%u] >> 32u);\n",
                       2 * i, i, 2 * i + 1, i);
        else if (scalar_bits(scalar) == 32)
            put_format(printer, "\t_bits[%u] = asuint(_value[%u]);\n", i, i);
        else
            put_format(printer, "\t_bits[%u] %s uint(asuint16(_value[%u]))%s;\n", i / 2,
                       i % 2 ? "|=" : "=", i, i % 2 ? " << 16u" : "");
    }
}

static void hlsl_put_component_of_words(Printer *printer, Scalar scalar, uint32_t index) {
    const char *name = hlsl_bitcast_name(scalar);
    if (scalar == SCALAR_F64)
        put_format(printer, "asdouble(_bits[%u], _bits[%u])", 2 * index, 2 * index + 1);
    else if (scalar_bits(scalar) == 64)
        put_format(printer, "%s(uint64_t(_bits[%u]) << 32u | _bits[%u])", name, 2 * index + 1,
                   2 * index);
    else if (scalar_bits(scalar) == 32)
        put_format(printer, "%s(_bits[%u])", name, index);
    else
        put_format(printer, "%s(uint16_t(_bits[%u]%s))", name, index / 2,
                   index % 2 ? " >> 16u" : "");
}

// Between components of different sizes, and to or from doubles, which no one intrinsic does.
static Text hlsl_bitcast_helper(Printer *printer, Type to, Type from) {
    Helper key = {HELPER_BITCAST, to, .subject = from};
    Text name = printer_find_helper(printer, key);
    if (name.length) return name;
    name = hlsl_add_helper(printer, key, TEXT_LITERAL("bitcast"));
    Diversion diversion = printer_divert(printer);
    put_format(printer, "%T %t(%T%s _value) {\n", to, name, from, type_is_scalar(from) ? "1" : "");
    put_format(printer, "\tuint _bits[%u];\n", type_info(printer->pool, from)->size / 4);
    hlsl_put_words_of(printer, from);
    put_format(printer, "\treturn %T(", to);
    for (uint32_t i = 0; i < type_width(to); i++) {
        if (i > 0) put(printer, ", ");
        hlsl_put_component_of_words(printer, type_scalar(to), i);
    }
    put(printer, ");\n");
    hlsl_end_helper(printer, &diversion);
    return name;
}

// FXC moves a float's `-` or `abs` into the integer instruction that uses its bits, where they mean
// something else. It does not look through an exclusive or.
static bool hlsl_must_hide_bitcast(Printer *printer, const Inst *inst) {
    return hlsl_writer_of(printer)->is_for_fxc && scalar_is_integer(type_scalar(inst->type)) &&
           type_scalar(printer_type(printer, inst->a)) == SCALAR_F32;
}

static void hlsl_put_bitcast(Printer *printer, const Inst *inst) {
    Type from = printer_type(printer, inst->a);
    Scalar scalar = type_scalar(inst->type);
    if (scalar > SCALAR_F32) hlsl_require_scalar(printer, scalar);
    if (type_width(from) != type_width(inst->type) || scalar == SCALAR_F64 ||
        type_scalar(from) == SCALAR_F64)
        put_format(printer, "%t(%v)", hlsl_bitcast_helper(printer, inst->type, from), inst->a);
    else if (scalar_is_integer(scalar) && scalar_is_integer(type_scalar(from)))
        put_format(printer, "%T(%v)", inst->type, inst->a);
    else if (hlsl_must_hide_bitcast(printer, inst))
        put_format(printer, "(%s(%v) ^ 0)", hlsl_bitcast_name(scalar), inst->a);
    else
        hlsl_put_intrinsic(printer, hlsl_bitcast_name(scalar), inst);
}

// ---- Logic -------------------------------------------------------------------------------------

// HLSL 2021 has `?:` for a scalar condition only, and 2018 has no `select`, so that is a macro.
static void hlsl_put_select(Printer *printer, const Inst *inst, Binding binding) {
    HlslWriter *writer = hlsl_writer_of(printer);
    if (type_is_vector(printer_type(printer, inst->c)) && !writer->is_for_fxc) {
        writer->uses_select = true;
        put_format(printer, "select(%v, %v, %v)", inst->c, inst->b, inst->a);
        return;
    }
    bool grouped = put_group(printer, BINDS_ANYHOW, binding);
    put_value(printer, inst->c, BINDS_AS_COMPARISON);
    put(printer, " ? ");
    hlsl_put_typed(printer, inst->b, BINDS_AS_COMPARISON);
    put(printer, " : ");
    hlsl_put_typed(printer, inst->a, BINDS_AS_COMPARISON);
    put_group_end(printer, grouped);
}

// Gives false for what needs no more than its spelling.
static bool hlsl_put_operator(Printer *printer, const Inst *inst, Binding binding) {
    if (hlsl_must_wrap(printer, inst)) {
        put_format(printer, "%T(", inst->type);
        hlsl_put_wrapping(printer, inst, BINDS_ANYHOW);
        put_char(printer, ')');
        return true;
    }
    switch (inst->op) {
    case OP_XOR:
        if (type_scalar(inst->type) != SCALAR_BOOL) return false;
        put_binary(printer, OP_NOT_EQUAL, inst->a, inst->b, binding);
        return true;
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        if (inst->type != TYPE_I32 || !value_is_constant(inst->a)) return false;
        put_format(printer, "(int(%v) %s %o)", inst->a, op_wgsl_name(inst->op), inst->b);
        return true;
    case OP_MATRIX_TIMES_VECTOR:
    case OP_VECTOR_TIMES_MATRIX:
    case OP_MATRIX_TIMES_MATRIX: put_format(printer, "mul(%v, %v)", inst->b, inst->a); return true;
    default: return false;
    }
}

// ---- The rest ----------------------------------------------------------------------------------

static void hlsl_put_subgroup_operation(Printer *printer, const Inst *inst) {
    hlsl_require(printer, 60, UMBER_NEEDS_SUBGROUPS, op_name(inst->op));
    switch (inst->op) {
    case OP_SUBGROUP_AND:
    case OP_SUBGROUP_OR:
    case OP_SUBGROUP_XOR: hlsl_put_unsigned_intrinsic(printer, inst); break;
    case OP_SUBGROUP_SHUFFLE_DOWN:
    case OP_SUBGROUP_SHUFFLE_UP:
    case OP_SUBGROUP_SHUFFLE_XOR:
        put(printer, "WaveReadLaneAt(");
        hlsl_put_typed(printer, inst->a, BINDS_ANYHOW);
        put_format(printer, ", WaveGetLaneIndex() %s %o)",
                   inst->op == OP_SUBGROUP_SHUFFLE_XOR  ? "^"
                   : inst->op == OP_SUBGROUP_SHUFFLE_UP ? "-"
                                                        : "+",
                   inst->b);
        break;
    default: hlsl_put_intrinsic(printer, hlsl_spellings[inst->op], inst); break;
    }
}

// The put_format of an operation's first two operands, or NULL.
static const char *hlsl_pattern(Op op) {
    switch (op) {
    case OP_DOT4_U8_PACKED: return "dot4add_u8packed(%v, %v, 0u)";
    case OP_DOT4_I8_PACKED: return "dot4add_i8packed(%v, %v, int(0))";
    case OP_PACK_4X_I8: return "uint(pack_s8(%v))";
    case OP_PACK_4X_U8: return "uint(pack_u8(%v))";
    case OP_PACK_4X_I8_CLAMP: return "uint(pack_clamp_s8(%v))";
    case OP_UNPACK_4X_I8: return "unpack_s8s32(int8_t4_packed(%v))";
    case OP_UNPACK_4X_U8: return "unpack_u8u32(uint8_t4_packed(%v))";
    default: return NULL;
    }
}

bool hlsl_has_operation(const void *shader, Op op, Type operand) {
    uint32_t model = ((const Shader *)shader)->options->shader_model;
    Scalar scalar = type_scalar(operand);
    if (scalar == SCALAR_F64 && d3d_lacks_for_doubles(op)) return false;
    switch (op) {
    case OP_REMAINDER: return scalar_is_integer(scalar); // HLSL leaves the rest open
    case OP_ABS: // FXC assumes that it is never negative, but that of the least integer is
        return scalar_is_float(scalar) ||
               (scalar_is_signed(scalar) && !hlsl_model_is_for_fxc(model));
    case OP_FRACT: return hlsl_model_is_for_fxc(model); // DXC folds frac(-0.25) to 0.25
    case OP_CLAMP: return scalar_is_float(scalar);
    case OP_DOT4_U8_PACKED:
    case OP_DOT4_I8_PACKED: return model >= 64;
    default: break;
    }
    if (hlsl_pattern(op)) return model >= 66;
    return hlsl_spellings[op] != NULL;
}

uint32_t hlsl_operation_needs(Printer *printer, const Inst *inst) {
    if (hlsl_must_wrap(printer, inst))
        return inst->type == TYPE_I32 ? NEEDS_OWN_OPERAND : NEEDS_LONG_FORM;
    switch (inst->op) {
    case OP_CONSTRUCT: return type_is_numeric(inst->type) ? 0 : NEEDS_NAME;
    case OP_TRUNC: return hlsl_writer_of(printer)->is_for_fxc ? NEEDS_NAMED_OPERANDS : 0;
    case OP_TEXTURE_QUERY_LEVEL: return NEEDS_NAMED_OPERANDS;
    default: return 0;
    }
}

static void hlsl_put_cast(Printer *printer, const Inst *inst, Binding binding) {
    bool grouped = put_group(printer, BINDS_AS_PREFIX, binding);
    put_format(printer, "(%T)%p", inst->type, inst->a);
    put_group_end(printer, grouped);
}

// Gives false for what needs no more than its spelling.
static bool hlsl_put_own_form(Printer *printer, const Inst *inst, Binding binding) {
    static const char *const fences[] = {[FENCE_WORKGROUP] = "Group",
                                         [FENCE_DEVICE] = "Device",
                                         [FENCE_WORKGROUP | FENCE_DEVICE] = "All"};
    switch (inst->op) {
    case OP_LOAD:
        if (!hlsl_is_in_raw_buffer(printer, inst->a)) return false;
        hlsl_put_raw_load(printer, inst->a);
        break;
    case OP_INDEX:
        if (constant_is_zero(printer->pool, inst->a)) // DXC cannot index a cast to an array
            hlsl_put_typed(printer, constant_zero(printer->pool, inst->type), binding);
        else if (inst->flags & INST_NON_UNIFORM)
            put_format(printer, "%v[NonUniformResourceIndex(%v)]", inst->a, inst->b);
        else
            return false;
        break;
    case OP_INPUT:
    case OP_OUTPUT: hlsl_put_stage_access(printer, inst); break;
    case OP_ARRAY_LENGTH:
    case OP_BUFFER_LENGTH: hlsl_put_length(printer, inst); break;
    case OP_SPLAT:
    case OP_MATRIX_CONVERT: hlsl_put_cast(printer, inst, binding); break;
    case OP_CONSTRUCT:
    case OP_CONVERT:
        if (!type_is_numeric(inst->type)) {
            hlsl_put_initializer(printer, inst->type, inst_list(printer->function, inst));
            break;
        }
        hlsl_put_type(printer, inst->type);
        put_call(printer, "", inst);
        break;
    case OP_BITCAST: hlsl_put_bitcast(printer, inst); break;
    case OP_SELECT: hlsl_put_select(printer, inst, binding); break;
    case OP_SIGN: put_format(printer, "%T(sign(%v))", inst->type, inst->a); break;
    case OP_TRUNC: // FXC's goes through an int
        if (!hlsl_writer_of(printer)->is_for_fxc) return false;
        put_format(printer, "(%o < 0.0f ? ceil(%v) : floor(%v))", inst->a, inst->a, inst->a);
        break;
    case OP_COUNT_ONE_BITS:
    case OP_REVERSE_BITS:
    case OP_FIRST_TRAILING_BIT: hlsl_put_unsigned_intrinsic(printer, inst); break;
    case OP_FIRST_LEADING_BIT:
        put_format(printer, "%T(", inst->type);
        hlsl_put_intrinsic(printer, hlsl_spellings[inst->op], inst);
        put_char(printer, ')');
        break;
    case OP_MEMORY_BARRIER: put_format(printer, "%sMemoryBarrier()", fences[inst->b]); break;
    case OP_IS_HELPER_INVOCATION:
        hlsl_require(printer, 66, 0, "asking whether an invocation is a helper");
        put(printer, "IsHelperLane()");
        break;
    default: return op_has(inst->op, IS_OPERATOR) && hlsl_put_operator(printer, inst, binding);
    }
    return true;
}

void hlsl_put_expression(Printer *printer, Value value, Binding binding) {
    const Inst *inst = printer_inst(printer, value);
    if (hlsl_put_own_form(printer, inst, binding) || put_common(printer, value, binding)) return;
    if (op_has(inst->op, IS_DERIVATIVE) && printer->shader->entry->stage == UMBER_COMPUTE)
        hlsl_require(printer, 66, 0, "a derivative in a compute shader");
    if (op_has(inst->op, IS_TEXTURE))
        hlsl_put_texture_operation(printer, inst);
    else if (op_has(inst->op, IS_SUBGROUP))
        hlsl_put_subgroup_operation(printer, inst);
    else if (hlsl_pattern(inst->op))
        put_format(printer, hlsl_pattern(inst->op), inst->a, inst->b);
    else if (hlsl_spellings[inst->op])
        hlsl_put_intrinsic(printer, hlsl_spellings[inst->op], inst);
    else
        context_fail(printer->shader->context, inst_origin(printer->shader, inst)->span,
                     "HLSL has no operation like %s for this type", op_name(inst->op));
}
