// WGSL's types, constants and expressions as text.
//
// An i32 or f32 is printed with no suffix. That is safe because those are the types that abstract
// numbers default to, and because no operation has only constants for operands.
#include "wgsl/writer.h"

#include "base/number.h"

#include <math.h>

// A constant array or struct with more scalars than this is declared once, at module scope.
enum { LARGEST_INLINE_CONSTANT = 4 };

// ---- Types -------------------------------------------------------------------------------------

static void wgsl_require_scalar(Printer *printer, Scalar scalar) {
    if (scalar > SCALAR_F16)
        context_fail(printer->shader->context, NO_SPAN, "WGSL has no type %s", scalar_name(scalar));
    if (scalar == SCALAR_F16) wgsl_writer_of(printer)->extensions |= UMBER_WGSL_F16;
}

static void wgsl_put_numeric_type(Printer *printer, Type type) {
    static const char suffixes[] = {
        [SCALAR_I32] = 'i', [SCALAR_U32] = 'u', [SCALAR_F32] = 'f', [SCALAR_F16] = 'h'};
    Scalar scalar = type_scalar(type);
    wgsl_require_scalar(printer, scalar);
    if (type_is_scalar(type) || scalar == SCALAR_BOOL) {
        type_print(&printer->out, printer->pool, type);
        return;
    }
    if (type_is_vector(type)) {
        put(printer, "vec");
        put_char(printer, (char)('0' + type_width(type)));
    } else {
        put_format(printer, "mat%ux%u", type_columns(type), type_rows(type));
    }
    put_char(printer, suffixes[scalar]);
}

static NEVER_INLINE Text wgsl_result_copy_name(Printer *printer, Type type) {
    WgslWriter *writer = wgsl_writer_of(printer);
    for (uint32_t i = 0; i < writer->result_copies.count; i++) {
        if (writer->result_copies.items[i].type == type) return writer->result_copies.items[i].name;
    }
    const TypeInfo *info = type_info(printer->pool, type);
    Text name =
        names_claim_type(&printer->names, (Text){info->name.data + 2, info->name.length - 2});
    ARRAY_PUSH(printer->shader->context, writer->result_copies, (WgslResultCopy){type, name});
    Diversion diversion = printer_divert(printer);
    put_format(printer, "struct %t {\n\t%t: %T,\n\t%t: %T,\n\t}\n\n", name, info->members[0].name,
               info->members[0].type, info->members[1].name, info->members[1].type);
    printer_resume(printer, &diversion, &printer->declarations);
    return name;
}

static void wgsl_put_count(Printer *printer, const char *before, Type type) {
    const TypeInfo *info = type_info(printer->pool, type);
    if (!info->count && !info->open_count) return;
    put(printer, before);
    if (info->count)
        put_format(printer, info->count > INT32_MAX ? "%uu" : "%u", info->count);
    else
        wgsl_put_module_value(printer, info->open_count);
}

void wgsl_put_type(Printer *printer, Type type) {
    TypeInfo info = *type_info(printer->pool, type);
    switch ((TypeKind)info.kind) {
    case KIND_SCALAR:
    case KIND_VECTOR:
    case KIND_MATRIX: wgsl_put_numeric_type(printer, type); break;
    case KIND_ARRAY:
        put(printer, "array<");
        wgsl_put_type(printer, info.element);
        wgsl_put_count(printer, ", ", type);
        put_char(printer, '>');
        break;
    case KIND_STRUCT:
        put_text(printer, printer_is_result_struct(printer, type)
                              ? wgsl_result_copy_name(printer, type)
                              : printer_struct(printer, type)->name);
        break;
    case KIND_BUFFER:
        put(printer, "buffer");
        wgsl_put_count(printer, "<", type);
        if (info.count || info.open_count) put_char(printer, '>');
        break;
    case KIND_POINTER:
        put_format(printer, "ptr<%s, %T%s>", address_space_name(info.space), info.element,
                   info.space == SPACE_STORAGE && info.access != ACCESS_READ ? ", read_write" : "");
        break;
    case KIND_ATOMIC:
        if (info.element == TYPE_VEC2U)
            wgsl_writer_of(printer)->extensions |= UMBER_WGSL_ATOMIC_VEC2U_MIN_MAX;
        put_format(printer, "atomic<%T>", info.element);
        break;
    default: type_print(&printer->out, printer->pool, type); break;
    }
}

// ---- Constants ---------------------------------------------------------------------------------

// No constant expression may be an infinity or NaN, so a function makes it from its bits.
static NEVER_INLINE void wgsl_put_non_finite(Printer *printer, Scalar scalar, uint64_t bits) {
    WgslWriter *writer = wgsl_writer_of(printer);
    if (!printer->function || printer->function == printer->shader->module_scope)
        context_fail(printer->shader->context, NO_SPAN,
                     "WGSL cannot initialise a module-scope variable with an infinity or NaN");
    if (writer->from_bits.length == 0) {
        writer->from_bits = names_claim(&printer->names, TEXT_LITERAL("f32_from_bits"));
        buffer_format(&printer->declarations,
                      "fn %.*s(_1: u32) -> f32 {\n    return bitcast<f32>(_1);\n}\n\n",
                      TEXT_ARGUMENTS(writer->from_bits));
    }
    put_format(printer, "%T(%t(", type_of_scalar(scalar), writer->from_bits);
    put_hexadecimal(
        printer, scalar == SCALAR_F32 ? bits : bits_of_f32((float)scalar_to_double(scalar, bits)));
    put(printer, "u))");
}

static bool wgsl_constant_is_finite(const Pool *pool, Value constant) {
    const Constant *info = constant_info(pool, constant);
    if (info->is_zero) return true;
    if (type_is_scalar(info->type)) return isfinite(constant_to_double(pool, constant));
    for (uint32_t i = 0; i < type_info(pool, info->type)->count; i++) {
        if (!wgsl_constant_is_finite(pool, info->parts[i])) return false;
    }
    return true;
}

static void wgsl_put_scalar(Printer *printer, Scalar scalar, uint64_t bits, Binding binding) {
    wgsl_require_scalar(printer, scalar);
    if (scalar_is_float(scalar) && !isfinite(scalar_to_double(scalar, bits))) {
        wgsl_put_non_finite(printer, scalar, bits);
        return;
    }
    bool grouped = number_is_negative(scalar, bits) && put_group(printer, BINDS_AS_PREFIX, binding);
    put_number(printer, scalar, bits);
    if (scalar == SCALAR_U32) put_char(printer, 'u');
    if (scalar == SCALAR_F16) put_char(printer, 'h');
    put_group_end(printer, grouped);
}

static void wgsl_put_literal(Printer *printer, Value constant) {
    Constant info = *constant_info(printer->pool, constant);
    if (type_is_scalar(info.type)) {
        wgsl_put_scalar(printer, type_scalar(info.type), info.bits, BINDS_ANYHOW);
        return;
    }
    wgsl_put_type(printer, info.type);
    put_char(printer, '(');
    uint32_t count = info.is_zero ? 0 : type_info(printer->pool, info.type)->count;
    if (count && printer_splat_scalar(printer, constant)) count = 1;
    for (uint32_t i = 0; i < count; i++) {
        if (i > 0) put(printer, ", ");
        wgsl_put_literal(printer, info.parts[i]);
    }
    put_char(printer, ')');
}

void wgsl_put_constant(Printer *printer, Value constant, Binding binding) {
    const Constant *info = constant_info(printer->pool, constant);
    if (type_is_scalar(info->type))
        wgsl_put_scalar(printer, type_scalar(info->type), info->bits, binding);
    else if (type_is_numeric(info->type) || info->is_zero ||
             type_info(printer->pool, info->type)->scalar_count <= LARGEST_INLINE_CONSTANT ||
             !(printer_has_constant_name(printer, constant) ||
               wgsl_constant_is_finite(printer->pool, constant)))
        wgsl_put_literal(printer, constant);
    else
        put_text(printer, printer_constant_name(printer, constant));
}

void wgsl_declare_constant(Printer *printer, Value constant, Text name) {
    wgsl_check_declared_type(printer, constant_type(printer->pool, constant), NO_SPAN);
    put_format(printer, "const %t = ", name);
    wgsl_put_literal(printer, constant);
    put(printer, ";\n\n");
}

void wgsl_put_module_value(Printer *printer, Value value) {
    if (value_is_inst(value))
        put_text(printer, wgsl_writer_of(printer)->module_texts[value]);
    else
        put_value(printer, value, BINDS_ANYHOW);
}

// ---- Expressions -------------------------------------------------------------------------------

static void wgsl_put_texture_call(Printer *printer, const Inst *inst) {
    Value operands[1 + TEXTURE_OPERAND_COUNT] = {0};
    Value *slots = operands + 1;
    memcpy(slots, inst_list(printer->function, inst), TEXTURE_OPERAND_COUNT * sizeof(Value));
    TextureInfo texture =
        type_info(printer->pool, printer_type(printer, slots[TEXTURE_IMAGE]))->texture;
    bool has_levels =
        texture.texture_class == TEXTURE_SAMPLED || texture.texture_class == TEXTURE_DEPTH;
    if (!slots[TEXTURE_LEVEL] && has_levels &&
        (inst->op == OP_TEXTURE_LOAD || inst->op == OP_TEXTURE_SAMPLE_LEVEL))
        slots[TEXTURE_LEVEL] = constant_zero(printer->pool, TYPE_I32);
    if (inst->op == OP_TEXTURE_GATHER) {
        if (texture.texture_class != TEXTURE_DEPTH) operands[0] = slots[TEXTURE_VALUE];
        slots[TEXTURE_VALUE] = 0;
    }
    put(printer, op_wgsl_name(inst->op));
    put_arguments(printer, operands, COUNT_OF(operands));
}

static void wgsl_put_view(Printer *printer, const Inst *inst, Binding binding) {
    bool grouped = put_group(printer, BINDS_AS_PREFIX, binding);
    put_format(printer, "*%s<%T>", op_wgsl_name(inst->op), type_element(printer->pool, inst->type));
    put_call(printer, "", inst);
    put_group_end(printer, grouped);
}

// The same as wgsl_put_statement does, at module scope, which has no statements.
static void wgsl_put_copied_result(Printer *printer, const Inst *inst) {
    const Member *members = type_info(printer->pool, inst->type)->members;
    put_format(printer, "%T(", inst->type);
    for (uint32_t i = 0; i < 2; i++) {
        put_call(printer, op_wgsl_name(inst->op), inst);
        put_format(printer, ".%t%s", members[i].name, i == 0 ? ", " : ")");
    }
}

void wgsl_put_expression(Printer *printer, Value value, Binding binding) {
    const Inst *inst = printer_inst(printer, value);
    if (inst->op == OP_XOR && type_scalar(inst->type) == SCALAR_BOOL) {
        put_binary(printer, OP_NOT_EQUAL, inst->a, inst->b, binding);
        return;
    }
    if ((inst->op == OP_FREXP || inst->op == OP_MODF) && wgsl_writer_of(printer)->copies_results &&
        printer->function == printer->shader->module_scope) {
        wgsl_put_copied_result(printer, inst);
        return;
    }
    if (put_common(printer, value, binding)) return;
    switch (inst->op) {
    case OP_SPLAT:
    case OP_CONSTRUCT:
    case OP_CONVERT:
    case OP_MATRIX_CONVERT:
        wgsl_put_type(printer, inst->type);
        put_call(printer, "", inst);
        return;
    case OP_BITCAST: put_format(printer, "bitcast<%T>(%v)", inst->type, inst->a); return;
    case OP_BUFFER_VIEW:
    case OP_BUFFER_ARRAY_VIEW: wgsl_put_view(printer, inst, binding); return;
    default: break;
    }
    const char *name = op_wgsl_name(inst->op);
    if (!name)
        context_fail(printer->shader->context, inst_origin(printer->shader, inst)->span,
                     "WGSL has no operation like %s", op_name(inst->op));
    if (op_has(inst->op, IS_SUBGROUP)) wgsl_writer_of(printer)->extensions |= UMBER_WGSL_SUBGROUPS;
    if (op_has(inst->op, IS_TEXTURE))
        wgsl_put_texture_call(printer, inst);
    else
        put_call(printer, name, inst);
}

// ---- Statements --------------------------------------------------------------------------------

uint32_t wgsl_inst_needs(Printer *printer, const Inst *inst) {
    bool gives_result_struct =
        inst->op == OP_FREXP || inst->op == OP_MODF || inst->op == OP_ATOMIC_COMPARE_EXCHANGE;
    return gives_result_struct && wgsl_writer_of(printer)->copies_results &&
                   printer->function != printer->shader->module_scope
               ? NEEDS_STATEMENT
               : 0;
}

// Makes the result of frexp or its like, and copies it to a struct that has a name.
void wgsl_put_statement(Printer *printer, Value value) {
    Type type = printer_inst(printer, value)->type;
    Text result = names_claim_local(&printer->names, (Text){0});
    put_format(printer, "\tlet %t = ", result);
    put_definition(printer, value, BINDS_ANYHOW);
    put(printer, ";\n");
    const Member *members = type_info(printer->pool, type)->members;
    put_declaration(printer, value);
    put_format(printer, " = %T(%t.%t, %t.%t);\n", type, result, members[0].name, result,
               members[1].name);
}

void wgsl_declare_local(Printer *printer, Value value, Text name) {
    Inst *inst = &printer->function->insts.items[value];
    wgsl_check_declared_type(printer, inst->type, inst_origin(printer->shader, inst)->span);
    put(printer, inst->op == OP_VAR ? "var " : "let ");
    put_text(printer, name);
    if (inst->op != OP_VAR) return;
    Type type = type_element(printer->pool, inst->type);
    if (constant_is_zero(printer->pool, inst->a) && !type_is_scalar(type)) inst->a = 0;
    if (!inst->a) put_format(printer, ": %T", type);
}
