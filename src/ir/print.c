// The listing of the IR.
#include "ir/ir.h"

// A constant shows this many parts; the rest become an ellipsis.
enum { LISTED_PARTS = 16, LISTED_DEPTH = 3 };

// Floats are listed by their bits, which are exact in every locale.
static void list_constant(Buffer *out, const Pool *pool, Value value, uint32_t depth) {
    const Constant *constant = constant_info(pool, value);
    Scalar scalar = type_scalar(constant->type);
    if (constant->type == TYPE_BOOL) {
        buffer_add_string(out, constant->bits ? "true" : "false");
    } else if (type_is_scalar(constant->type) && scalar_is_float(scalar)) {
        buffer_format(out, "%s:0x%llx", scalar_name(scalar), (unsigned long long)constant->bits);
    } else if (type_is_scalar(constant->type)) {
        buffer_format(out, "%lld%c", (long long)constant_to_integer(pool, value),
                      scalar_name(scalar)[0]);
    } else {
        type_print(out, pool, constant->type);
        buffer_add_char(out, '(');
        uint32_t count = constant->is_zero ? 0 : type_info(pool, constant->type)->count;
        for (uint32_t i = 0; i < count; i++) {
            buffer_add_string(out, i ? ", " : "");
            if (i == LISTED_PARTS || depth == LISTED_DEPTH) {
                buffer_add_string(out, "...");
                break;
            }
            list_constant(out, pool, constant->parts[i], depth + 1);
        }
        buffer_add_char(out, ')');
    }
}

static void list_value(Buffer *out, const Shader *shader, Value value) {
    if (value == 0)
        buffer_add_char(out, '_');
    else if (value_is_constant(value))
        list_constant(out, &shader->pool, value, 0);
    else if (value_is_global(value))
        buffer_format(out, "@%.*s", TEXT_ARGUMENTS(shader_global(shader, value)->name));
    else
        buffer_format(out, "%%%u", value);
}

// What the fields that are no values mean.
static void list_numbers(Buffer *out, const Shader *shader, const Inst *inst) {
    switch (inst->op) {
    case OP_CALL:
        buffer_format(out, " -> %.*s", TEXT_ARGUMENTS(shader->functions.items[inst->a]->name));
        break;
    case OP_SWIZZLE:
        buffer_add_string(out, " .");
        for (uint32_t i = 0; i < type_width(inst->type); i++)
            buffer_add_char(out, "xyzw"[swizzle_component(inst->b, i)]);
        break;
    case OP_MEMBER:
    case OP_EXTRACT:
    case OP_INPUT:
    case OP_OUTPUT:
    case OP_MEMORY_BARRIER: buffer_format(out, " #%u", inst->b); break;
    case OP_CASE: buffer_add_string(out, inst->flags & INST_DEFAULT ? " default" : ""); break;
    default: break;
    }
}

static void list_inst(Buffer *out, const Shader *shader, const Function *function, Value value) {
    const Inst *inst = &function->insts.items[value];
    if (inst->type != TYPE_VOID)
        buffer_format(out, "%%%u: %s = ", value, type_name(&shader->pool, inst->type));
    else if (op_has(inst->op, OPENS_REGION) && inst->op != OP_IF)
        buffer_format(out, "%%%u = ", value);
    buffer_add_string(out, op_name(inst->op));
    Value scratch[3];
    uint32_t count;
    const Value *operands = inst_operands(function, inst, scratch, &count);
    for (uint32_t i = 0; i < count; i++) {
        buffer_add_string(out, i ? ", " : " ");
        list_value(out, shader, operands[i]);
    }
    list_numbers(out, shader, inst);
    Text name = inst_origin(shader, inst)->name;
    if (name.length) buffer_format(out, "  // %.*s", TEXT_ARGUMENTS(name));
    buffer_add_char(out, '\n');
}

static void list_function(Buffer *out, const Shader *shader, const Function *function) {
    enum { DEEPEST_INDENT = 40 };
    buffer_format(out, "\n%s %.*s -> %s\n", function->stage ? "entry" : "function",
                  TEXT_ARGUMENTS(function->name), type_name(&shader->pool, function->result));
    uint32_t depth = 1;
    for (Value value = 1; value < function->insts.count; value++) {
        Op op = function->insts.items[value].op;
        if (op == OP_NOP) continue;
        depth -= op_has(op, DIVIDES_REGION | CLOSES_REGION);
        buffer_format(out, "%*s", 2 * (int)min_u32(depth, DEEPEST_INDENT), "");
        list_inst(out, shader, function, value);
        depth += op_has(op, OPENS_REGION | DIVIDES_REGION);
    }
}

static void list_global(Buffer *out, const Shader *shader, const Global *global) {
    buffer_format(out, "@%.*s: %s", TEXT_ARGUMENTS(global->name),
                  type_name(&shader->pool, global->type));
    if (global->register_class)
        buffer_format(out, " at %c%u, space%u", global->register_class, global->target.index,
                      global->target.space);
    if (global->initializer) {
        buffer_add_string(out, " = ");
        list_value(out, shader, global->initializer);
    }
    buffer_add_char(out, '\n');
}

static void list_varyings(Buffer *out, const Shader *shader, const char *title,
                          const Varyings *varyings) {
    for (uint32_t i = 0; i < varyings->count; i++) {
        const Varying *varying = &varyings->items[i];
        buffer_format(out, "%s #%u: %s ", title, i, type_name(&shader->pool, varying->type));
        if (varying->io.builtin)
            buffer_format(out, "builtin %s\n", builtin_value_name(varying->io.builtin));
        else
            buffer_format(out, "location %u\n", varying->io.location);
    }
}

void shader_print(Buffer *buffer, const Shader *shader) {
    for (uint32_t i = 0; i < shader->globals.count; i++)
        list_global(buffer, shader, &shader->globals.items[i]);
    list_varyings(buffer, shader, "input", &shader->inputs);
    list_varyings(buffer, shader, "output", &shader->outputs);
    if (shader->module_scope) list_function(buffer, shader, shader->module_scope);
    for (uint32_t i = 0; i < shader->functions.count; i++)
        list_function(buffer, shader, shader->functions.items[i]);
}
