// The table of operations, and the making of shaders and functions.
#include "ir/ir.h"

const OpInfo op_table[OP_COUNT] = {
#define X(id, wgsl, operands, traits, ...) [OP_##id] = {traits, OPERANDS_##operands},
#include "ir/ops.def"
#undef X
};

const char *op_wgsl_name(Op op) {
    static const char *const names[OP_COUNT] = {
#define X(id, wgsl, ...) [OP_##id] = wgsl,
#include "ir/ops.def"
#undef X
    };
    return names[op];
}

const char *op_name(Op op) {
    static const char *const ids[OP_COUNT] = {
#define X(id, ...) [OP_##id] = #id,
#include "ir/ops.def"
#undef X
    };
    return op_wgsl_name(op) ? op_wgsl_name(op) : ids[op];
}

Shader *shader_new(Context *context, const Pool *base, const UmberEmitOptions *options) {
    Shader *shader = NEW(context, Shader, 1);
    shader->context = context;
    shader->pool = base ? pool_extend(context, base) : (Pool){.context = context};
    shader->options = options;
    shader_add_origin(shader, (Text){0}, NO_SPAN);
    return shader;
}

Value shader_add_global(Shader *shader, Global global) {
    ARRAY_PUSH(shader->context, shader->globals, global);
    return VALUE_GLOBAL | (shader->globals.count - 1);
}

uint32_t shader_add_origin(Shader *shader, Text name, Span span) {
    ARRAY_PUSH(shader->context, shader->origins, (Origin){name, span});
    return shader->origins.count - 1;
}

void function_reserve(Context *context, Function *function, uint32_t extra) {
    uint32_t limit = min_u32(saturate_u32(context->limits.instructions), VALUE_INDEX_MASK / 4);
    extra = min_u32(extra, limit - function->insts.count);
    ARRAY_RESERVE(context, function->insts, extra);
    function->insts.capacity = min_u32(function->insts.capacity, limit);
}

Function *function_new(Shader *shader, Text name, Type result) {
    Function *function = NEW(shader->context, Function, 1);
    function->name = name;
    function->result = result;
    function_reserve(shader->context, function, 1);
    ARRAY_PUSH(shader->context, function->insts, (Inst){.op = OP_NOP});
    return function;
}

uint32_t shader_add_function(Shader *shader, Function *function) {
    ARRAY_PUSH(shader->context, shader->functions, function);
    return shader->functions.count - 1;
}

Value value_root(const Function *function, Value value) {
    while (value_is_inst(value)) {
        const Inst *inst = &function->insts.items[value];
        if (inst->op == OP_VAR || inst->op == OP_PARAMETER) break;
        value = inst->op == OP_TEXEL_POINTER ? inst_list(function, inst)[TEXTURE_IMAGE] : inst->a;
    }
    return value;
}

Value *function_last_uses(const Shader *shader, const Function *function,
                          bool (*is_alias)(const Pool *pool, const Inst *inst)) {
    Value *uses = NEW(shader->context, Value, function->insts.count);
    for (Value at = function->insts.count - 1; at > 0; at--) {
        const Inst *inst = &function->insts.items[at];
        Value use = is_alias(&shader->pool, inst) ? max_u32(at, uses[at]) : at, scratch[3];
        uint32_t count;
        const Value *operands = inst_operands(function, inst, scratch, &count);
        for (uint32_t i = 0; i < count; i++) {
            if (value_is_inst(operands[i])) uses[operands[i]] = max_u32(uses[operands[i]], use);
        }
    }
    return uses;
}
