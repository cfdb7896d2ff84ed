// Expressions. Parentheses follow WGSL's rules, which are stricter than C's.
#include "text/plan.h"

bool put_group(Printer *printer, Binding own, Binding binding) {
    if (own < binding) put_char(printer, '(');
    return own < binding;
}

static void put_name(Printer *printer, Value value, Binding binding) {
    const Inst *inst = printer_inst(printer, value);
    bool dereferences = printer->dialect->is_wgsl && inst->op != OP_VAR &&
                        type_kind(printer->pool, inst->type) == KIND_POINTER;
    bool grouped = dereferences && put_group(printer, BINDS_AS_PREFIX, binding);
    if (dereferences) put_char(printer, '*');
    put_text(printer, printer_plan(printer, value)->name);
    put_group_end(printer, grouped);
}

void put_value(Printer *printer, Value value, Binding binding) {
    while (printer_inlines(printer, value, OP_LET))
        value = printer_inst(printer, value)->a;
    if (value_is_constant(value)) {
        printer->dialect->constant(printer, value, binding);
    } else if (value_is_global(value)) {
        shader_global(printer->shader, value)->in_code = true;
        put_text(printer, printer->global_names[value_index(value)]);
    } else if (printer_plan(printer, value)->role != ROLE_INLINE) {
        put_name(printer, value, binding);
    } else {
        put_definition(printer, value, binding);
    }
}

void put_definition(Printer *printer, Value value, Binding binding) {
    const Inst *inst = printer_inst(printer, value);
    if (printer_plan(printer, value)->is_logical)
        put_logical(printer, inst->op, inst->a, inst->b, binding);
    else
        printer->dialect->expression(printer, value, binding);
}

void put_passed(Printer *printer, Value value, Binding binding) {
    if (!printer->dialect->is_wgsl ||
        type_kind(printer->pool, printer_type(printer, value)) != KIND_POINTER) {
        put_value(printer, value, binding);
    } else if (value_is_inst(value) && printer_plan(printer, value)->role == ROLE_NAMED &&
               printer_inst(printer, value)->op != OP_VAR) {
        put_text(printer, printer_plan(printer, value)->name);
    } else {
        put_char(printer, '&');
        put_value(printer, value, BINDS_AS_PREFIX);
    }
}

Value printer_splat_scalar(Printer *printer, Value value) {
    if (printer_inlines(printer, value, OP_SPLAT)) return printer_inst(printer, value)->a;
    if (!value_is_constant(value) || !type_is_vector(constant_type(printer->pool, value))) return 0;
    Value first = constant_part(printer->pool, value, 0);
    const Constant *info = constant_info(printer->pool, value);
    for (uint32_t i = 1; !info->is_zero && i < type_width(info->type); i++) {
        if (info->parts[i] != first) return 0;
    }
    return first;
}

static Binding binding_of_operator(Op op) {
    switch (op) {
    case OP_AND:
    case OP_OR:
    case OP_XOR: return BINDS_AS_ARGUMENT;
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT: return BINDS_AS_SHIFT;
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MATRIX_ADD:
    case OP_MATRIX_SUBTRACT: return BINDS_AS_SUM;
    default:
        return op >= OP_EQUAL && op <= OP_GREATER_EQUAL ? BINDS_AS_COMPARISON : BINDS_AS_PRODUCT;
    }
}

static Value without_splat(Printer *printer, Op op, Value operand) {
    Value scalar = op >= OP_ADD && op <= OP_DIVIDE ? printer_splat_scalar(printer, operand) : 0;
    return scalar ? scalar : operand;
}

void put_binary(Printer *printer, Op op, Value a, Value b, Binding binding) {
    Binding own = binding_of_operator(op), left = own, right = (Binding)(own + 1);
    if (own == BINDS_AS_COMPARISON) left = right;
    if (own == BINDS_AS_ARGUMENT || own == BINDS_AS_SHIFT) left = right = BINDS_AS_PREFIX;
    if (own == BINDS_AS_ARGUMENT && printer_inlines(printer, a, op)) left = own;
    // WGSL would find a template in `a < b >> c` and in `f(a < b, c > d)`.
    if (op == OP_LESS && printer->dialect->is_wgsl) {
        right = BINDS_AS_SUM;
        if (binding == BINDS_AS_ARGUMENT) own = BINDS_ANYHOW;
    }

    if (type_is_vector(printer_type(printer, a))) {
        Value scalar = without_splat(printer, op, b);
        if (scalar == b) a = without_splat(printer, op, a);
        b = scalar;
    }
    bool grouped = put_group(printer, own, binding);
    put_value(printer, a, left);
    put_char(printer, ' ');
    put(printer, op_wgsl_name(op));
    put_char(printer, ' ');
    put_value(printer, b, right);
    put_group_end(printer, grouped);
}

void put_logical(Printer *printer, Op op, Value a, Value b, Binding binding) {
    bool grouped = put_group(printer, BINDS_ANYHOW, binding);
    bool is_chain = printer_inlines(printer, a, op) && printer_plan(printer, a)->is_logical;
    put_value(printer, a, is_chain ? BINDS_ANYHOW : BINDS_AS_COMPARISON);
    put(printer, op == OP_AND ? " && " : " || ");
    put_value(printer, b, BINDS_AS_COMPARISON);
    put_group_end(printer, grouped);
}

void put_prefix(Printer *printer, const char *prefix, Value operand, Binding binding) {
    bool grouped = put_group(printer, BINDS_AS_PREFIX, binding);
    put(printer, prefix);
    put_value(printer, operand, BINDS_AS_POSTFIX);
    put_group_end(printer, grouped);
}

void put_compound_assignment(Printer *printer, const Inst *store) {
    const Inst *operation = printer_inst(printer, store->b);
    bool is_own = printer_plan(printer, store->b)->needs & NEEDS_OWN_OPERAND;
    bool is_step =
        !is_own && (operation->op == OP_ADD || operation->op == OP_SUBTRACT) &&
        type_is_scalar(operation->type) && scalar_is_integer(type_scalar(operation->type)) &&
        value_is_constant(operation->b) && constant_bits(printer->pool, operation->b) == 1;
    put_value(printer, store->a, is_step ? BINDS_AS_POSTFIX : BINDS_ANYHOW);
    if (is_step) {
        put(printer, operation->op == OP_ADD ? "++" : "--");
        return;
    }
    put_char(printer, ' ');
    put(printer, op_wgsl_name(operation->op));
    put(printer, "= ");
    if (is_own)
        printer->dialect->compound_operand(printer, operation->b, BINDS_ANYHOW);
    else
        put_value(printer, without_splat(printer, operation->op, operation->b), BINDS_ANYHOW);
}

void put_arguments(Printer *printer, const Value *values, uint32_t count) {
    while (count && !values[count - 1])
        count--;
    put_char(printer, '(');
    for (uint32_t i = 0; i < count; i++) {
        if (!values[i]) continue;
        put_passed(printer, values[i], i + 1 < count ? BINDS_AS_ARGUMENT : BINDS_ANYHOW);
        if (i + 1 < count) put(printer, ", ");
    }
    put_char(printer, ')');
}

void put_call(Printer *printer, const char *name, const Inst *inst) {
    Value scratch[3];
    uint32_t count;
    const Value *operands = inst_operands(printer->function, inst, scratch, &count);
    put(printer, name);
    put_arguments(printer, operands, count);
}

// `whole.x`, `whole.member` or `whole[3]`, where `whole` has, or points to, this type.
static void put_part(Printer *printer, Value whole, Type type, uint32_t index) {
    put_value(printer, whole, BINDS_AS_POSTFIX);
    if (type_is_vector(type)) {
        put_char(printer, '.');
        put_char(printer, "xyzw"[index]);
    } else if (type_kind(printer->pool, type) == KIND_STRUCT) {
        put_char(printer, '.');
        put_text(printer, printer_struct(printer, type)->members[index]);
    } else {
        put_char(printer, '[');
        put_decimal(printer, index);
        put_char(printer, ']');
    }
}

static void put_indexing(Printer *printer, const Inst *inst, Type type) {
    if (value_is_constant(inst->b)) {
        uint64_t index = constant_bits(printer->pool, inst->b);
        if (index < (type_is_vector(type) ? type_width(type) : INT32_MAX)) {
            put_part(printer, inst->a, type, (uint32_t)index);
            return;
        }
    }
    put_value(printer, inst->a, BINDS_AS_POSTFIX);
    put_char(printer, '[');
    put_value(printer, inst->b, BINDS_ANYHOW);
    put_char(printer, ']');
}

bool put_common(Printer *printer, Value value, Binding binding) {
    const Inst *inst = printer_inst(printer, value);
    const Pool *pool = printer->pool;
    switch (inst->op) {
    case OP_LOAD: put_value(printer, inst->a, binding); return true;
    case OP_MEMBER:
        put_part(printer, inst->a, type_element(pool, printer_type(printer, inst->a)), inst->b);
        return true;
    case OP_EXTRACT:
        put_part(printer, inst->a, printer_type(printer, inst->a), inst->b);
        return true;
    case OP_ELEMENT:
        put_indexing(printer, inst, type_element(pool, printer_type(printer, inst->a)));
        return true;
    case OP_INDEX: put_indexing(printer, inst, printer_type(printer, inst->a)); return true;
    case OP_SWIZZLE:
        put_value(printer, inst->a, BINDS_AS_POSTFIX);
        put_char(printer, '.');
        for (uint32_t i = 0; i < type_width(inst->type); i++)
            put_char(printer, "xyzw"[swizzle_component(inst->b, i)]);
        return true;
    case OP_CALL:
        put_text(printer, printer->function_names[inst->a]);
        put_call(printer, "", inst);
        return true;
    case OP_NEGATE: put_prefix(printer, "-", inst->a, binding); return true;
    case OP_NOT:
        put_prefix(printer, type_scalar(inst->type) == SCALAR_BOOL ? "!" : "~", inst->a, binding);
        return true;
    default:
        if (!op_has(inst->op, IS_OPERATOR)) return false;
        put_binary(printer, inst->op, inst->a, inst->b, binding);
        return true;
    }
}
