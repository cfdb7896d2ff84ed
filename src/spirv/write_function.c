// Writes a SPIR-V function: its blocks, its variables, and the values and addresses in it.
#include "lower/layout.h"
#include "spirv/writer.h"

enum { SPV_MAX_PARAMETERS = 255, SPV_MAX_SELECTORS = 16383 };

static const Inst *spv_inst(const SpvWriter *writer, Value value) {
    return &writer->function->insts.items[value];
}

// A handle has no id of its own either: it is loaded where it is used.
static bool spv_is_address(const SpvWriter *writer, Type type) {
    return !type_is_numeric(type) &&
           type_info(writer->pool, type)->holds & (HOLDS_POINTER | HOLDS_HANDLE);
}

// ---- What is needed ----------------------------------------------------------------------------

// Whether the instruction only picks a part of its first operand, or renames it.
static bool spv_is_step(Op op) {
    return op == OP_MEMBER || op == OP_ELEMENT || op == OP_EXTRACT || op == OP_INDEX ||
           op == OP_LET;
}

// SPIR-V indexes a vector at run time, but an array or a matrix only in memory.
static bool spv_indexes_in_memory(const SpvWriter *writer, const Inst *inst) {
    return inst->op == OP_INDEX && !type_is_vector(spv_type_of(writer, inst->a)) &&
           !spv_is_address(writer, inst->type);
}

static inline void spv_use(SpvWriter *writer, Value value) {
    if (value < VALUE_CONSTANT) writer->locals[value].is_used = true;
}

// Marks the instructions whose results are used, and lists the function's variables.
static void spv_find_uses(SpvWriter *writer) {
    const Function *function = writer->function;
    memset(writer->locals, 0, function->insts.count * sizeof *writer->locals);
    writer->variables.count = 0;
    for (Value value = function->insts.count - 1; value > 0; value--) {
        const Inst *inst = spv_inst(writer, value);
        SpvLocal *local = &writer->locals[value];
        local->is_used |= op_has(inst->op, WRITES_MEMORY | IS_CONTROL);
        if (!local->is_used && !local->is_indexed) continue;

        bool is_step = spv_is_step(inst->op);
        if (inst->op == OP_VAR || (local->is_indexed && !is_step)) {
            local->is_used = true;
            ARRAY_PUSH(writer->context, writer->variables, value);
        } else if (is_step && (local->is_indexed || spv_indexes_in_memory(writer, inst))) {
            if (value_is_inst(inst->a)) writer->locals[inst->a].is_indexed = true;
            if (inst->op == OP_INDEX) spv_use(writer, inst->b);
            if (!local->is_used || spv_indexes_in_memory(writer, inst)) continue;
        }
        Value scratch[3];
        uint32_t count;
        const Value *operands = inst_operands(function, inst, scratch, &count);
        for (uint32_t i = 0; i < count; i++)
            spv_use(writer, operands[i]);
    }
}

// ---- Addresses ---------------------------------------------------------------------------------

static Value spv_skip_lets(const SpvWriter *writer, Value value) {
    while (value_is_inst(value) && spv_inst(writer, value)->op == OP_LET)
        value = spv_inst(writer, value)->a;
    return value;
}

bool spv_is_non_uniform(const SpvWriter *writer, Value value) {
    for (; value_is_inst(value); value = spv_inst(writer, value)->a) {
        const Inst *step = spv_inst(writer, value);
        if (!spv_is_step(step->op)) break;
        if (step->op == OP_INDEX && step->flags & INST_NON_UNIFORM) return true;
    }
    return false;
}

// Whether a global is a buffer whose block has the contents as its one member.
static bool spv_is_wrapped(const SpvWriter *writer, const Global *global) {
    if (global->space != SPACE_UNIFORM && global->space != SPACE_STORAGE &&
        global->space != SPACE_IMMEDIATE)
        return false;
    return type_kind(writer->pool, global_contents(writer->pool, global)) != KIND_STRUCT;
}

// Pushes the variable that `value` leads back to, then the indices from there, and gives its
// storage class. With `enters_block`, a buffer's contents are meant rather than its block.
static SpvStorageClass spv_push_path(SpvWriter *writer, Value value, bool enters_block) {
    value = spv_skip_lets(writer, value);
    if (value_is_constant(value)) {
        spv_push(writer, spv_constant_copy(writer, value));
        return SpvStorageClassPrivate;
    }
    const Inst *step = value_is_inst(value) ? spv_inst(writer, value) : NULL;
    if (step && !spv_is_step(step->op)) {
        const SpvLocal *local = &writer->locals[value];
        spv_push(writer, local->is_indexed ? local->copy : local->id);
        return SpvStorageClassFunction;
    }
    if (step && (step->op != OP_INDEX || !spv_is_address(writer, step->type))) {
        SpvStorageClass storage = spv_push_path(writer, step->a, true);
        bool is_fixed = step->op == OP_MEMBER || step->op == OP_EXTRACT;
        spv_push(writer, is_fixed ? spv_u32(writer, step->b) : spv_value(writer, step->b));
        return storage;
    }
    Value root = step ? spv_skip_lets(writer, step->a) : value;
    const Global *global = shader_global(writer->shader, root);
    spv_push(writer, spv_global(writer, root)->id);
    if (step) {
        spv_push(writer, spv_value(writer, step->b));
        if (!value_is_constant(step->b) || step->flags & INST_NON_UNIFORM)
            spv_require_indexing(writer, global, step->flags & INST_NON_UNIFORM);
    }
    if (enters_block && spv_is_wrapped(writer, global)) spv_push(writer, spv_u32(writer, 0));
    return spv_storage_class(writer, global->space);
}

// The address of a global's block, texture or sampler.
static SpvId spv_descriptor_address(SpvWriter *writer, Value value) {
    Value root = value_root(writer->function, value);
    const SpvGlobal *global = spv_global(writer, root);
    if (spv_skip_lets(writer, value) == root) return global->id;
    uint32_t start = writer->operands.count;
    SpvStorageClass storage = spv_push_path(writer, value, false);
    SpvId type = spv_pointer_type(writer, storage, global->descriptor_type);
    SpvId address = spv_compute_pushed(writer, SpvOpAccessChain, type, start);
    if (spv_is_non_uniform(writer, value)) SPV_DECORATE(writer, address, SpvDecorationNonUniform);
    return address;
}

SpvId spv_address(SpvWriter *writer, Value value) {
    SpvLocal *local = value_is_inst(value) ? &writer->locals[value] : NULL;
    if (local && local->block == writer->block) return local->id;
    Type type = spv_type_of(writer, value);
    const TypeInfo *info = type_info(writer->pool, type);
    if (info->holds & HOLDS_HANDLE) return spv_descriptor_address(writer, value);
    bool is_pointer = info->kind == KIND_POINTER;
    if (is_pointer) type = info->element;

    uint32_t start = writer->operands.count;
    SpvStorageClass storage = spv_push_path(writer, value, true);
    if (writer->operands.count == start + 1) return ARRAY_POP(writer->operands);
    SpvId pointer = spv_pointer_type(writer, storage, spv_type_in(writer, storage, type));
    SpvId address = spv_compute_pushed(writer, SpvOpAccessChain, pointer, start);
    if (storage != SpvStorageClassFunction && spv_is_non_uniform(writer, value))
        SPV_DECORATE(writer, address, SpvDecorationNonUniform);
    if (local && is_pointer) {
        local->block = writer->block;
        local->id = address;
    }
    return address;
}

static SpvId spv_array_length(SpvWriter *writer, Value array) {
    array = spv_skip_lets(writer, array);
    bool is_member = value_is_inst(array) && spv_inst(writer, array)->op == OP_MEMBER;
    SpvId block = spv_descriptor_address(writer, is_member ? spv_inst(writer, array)->a : array);
    return spv_compute(writer, SpvOpArrayLength, spv_type(writer, TYPE_U32),
                       SPV_WORDS(block, is_member ? spv_inst(writer, array)->b : 0));
}

// ---- Control flow ------------------------------------------------------------------------------

// The label after a bracket: an END's is the merge block, and a LOOP's is its header.
static SpvId spv_label_of(SpvWriter *writer, Value bracket) {
    SpvLocal *local = &writer->locals[bracket];
    if (!local->id) local->id = spv_new_id(writer);
    return local->id;
}

static SpvId spv_reach(SpvWriter *writer, Value bracket) {
    writer->locals[bracket].is_reached = true;
    return spv_label_of(writer, bracket);
}

static void spv_open_block(SpvWriter *writer, SpvId label) {
    SPV_CODE(writer, SpvOpLabel, label);
    writer->block = label;
}

static void spv_close_block(SpvWriter *writer, SpvOp op, const uint32_t *operands, uint32_t count) {
    spv_add(writer, &writer->code, op, operands, count);
    writer->block = 0;
}

static void spv_branch(SpvWriter *writer, Value bracket) {
    if (writer->block) spv_close_block(writer, SpvOpBranch, SPV_WORDS(spv_reach(writer, bracket)));
}

static void spv_open_if(SpvWriter *writer, const Inst *inst) {
    SpvId condition = spv_value(writer, inst->a);
    SpvId if_true = spv_new_id(writer);
    SpvId if_false = spv_reach(writer, inst->b ? inst->b : inst->c);
    SPV_CODE(writer, SpvOpSelectionMerge, spv_label_of(writer, inst->c), 0);
    SPV_CODE(writer, SpvOpBranchConditional, condition, if_true, if_false);
    spv_open_block(writer, if_true);
}

static void spv_open_loop(SpvWriter *writer, Value loop, const Inst *inst) {
    spv_branch(writer, loop);
    spv_open_block(writer, spv_label_of(writer, loop));
    SpvId body = spv_new_id(writer);
    SpvId continuing = spv_label_of(writer, inst->b);
    bool stays_rolled = inst->flags & INST_NO_UNROLL || writer->shader->options->no_unroll;
    SPV_CODE(writer, SpvOpLoopMerge, spv_label_of(writer, inst->c), continuing,
             stays_rolled ? SpvLoopControlDontUnrollMask : 0);
    SPV_CODE(writer, SpvOpBranch, body);
    spv_open_block(writer, body);
}

static void spv_open_switch(SpvWriter *writer, Value opener, const Inst *inst) {
    uint32_t start = writer->operands.count, selector_count = 0;
    spv_push(writer, spv_value(writer, inst->a));
    spv_push(writer, 0);
    for (Value part = opener + 1; part != inst->c; part = spv_inst(writer, part)->a) {
        const Inst *clause = spv_inst(writer, part);
        SpvId label = spv_reach(writer, part);
        if (clause->flags & INST_DEFAULT) {
            writer->operands.items[start + 1] = label;
            continue;
        }
        selector_count += clause->c;
        for (uint32_t i = 0; i < clause->c; i++) {
            spv_push_literal(writer, inst_list(writer->function, clause)[i]);
            spv_push(writer, label);
        }
    }
    if (selector_count > SPV_MAX_SELECTORS)
        context_fail_limit(writer->context, writer->function->span,
                           "the number of selectors in a SPIR-V switch", SPV_MAX_SELECTORS);
    SPV_CODE(writer, SpvOpSelectionMerge, spv_label_of(writer, inst->c), 0);
    spv_close_block(writer, SpvOpSwitch, writer->operands.items + start,
                    writer->operands.count - start);
    writer->operands.count = start;
}

// A switch with only a default, which a branch may leave.
static void spv_open_plain_block(SpvWriter *writer, const Inst *inst) {
    SpvId selector = spv_u32(writer, 0);
    SpvId body = spv_new_id(writer);
    SPV_CODE(writer, SpvOpSelectionMerge, spv_label_of(writer, inst->c), 0);
    SPV_CODE(writer, SpvOpSwitch, selector, body);
    spv_open_block(writer, body);
}

// Every loop must have its back edge, even if nothing reaches it.
static void spv_open_continuing(SpvWriter *writer, Value continuing, Value loop) {
    spv_branch(writer, continuing);
    spv_open_block(writer, spv_label_of(writer, continuing));
    if (!writer->locals[continuing].is_reached) spv_branch(writer, loop);
    writer->continuing_depth++;
}

// What follows a region that nothing leaves is dropped, unless it holds a loop's back edge.
static void spv_close_region(SpvWriter *writer, Value end, Value opener) {
    bool is_loop = spv_inst(writer, opener)->op == OP_LOOP;
    spv_branch(writer, is_loop ? opener : end);
    writer->continuing_depth -= is_loop;
    spv_open_block(writer, spv_label_of(writer, end));
    if (!writer->locals[end].is_reached && !writer->continuing_depth)
        spv_close_block(writer, SpvOpUnreachable, NULL, 0);
}

static void spv_write_control(SpvWriter *writer, Value value, const Inst *inst) {
    if (op_has(inst->op, OPENS_REGION)) ARRAY_PUSH(writer->context, writer->regions, value);
    switch (inst->op) {
    case OP_IF: spv_open_if(writer, inst); break;
    case OP_LOOP: spv_open_loop(writer, value, inst); break;
    case OP_SWITCH: spv_open_switch(writer, value, inst); break;
    case OP_BLOCK: spv_open_plain_block(writer, inst); break;
    case OP_ELSE:
    case OP_CASE:
        spv_branch(writer, spv_inst(writer, ARRAY_LAST(writer->regions))->c);
        spv_open_block(writer, spv_label_of(writer, value));
        break;
    case OP_CONTINUING: spv_open_continuing(writer, value, ARRAY_LAST(writer->regions)); break;
    case OP_END: spv_close_region(writer, value, ARRAY_POP(writer->regions)); break;
    case OP_BREAK_IF: {
        SpvId condition = spv_value(writer, inst->a);
        SpvId header = writer->locals[ARRAY_LAST(writer->regions)].id;
        spv_close_block(writer, SpvOpBranchConditional,
                        SPV_WORDS(condition, spv_reach(writer, value + 1), header));
        break;
    }
    case OP_BREAK: spv_branch(writer, spv_inst(writer, inst->a)->c); break;
    case OP_CONTINUE: spv_branch(writer, spv_inst(writer, inst->a)->b); break;
    case OP_RETURN:
        if (inst->a)
            spv_close_block(writer, SpvOpReturnValue, SPV_WORDS(spv_value(writer, inst->a)));
        else
            spv_close_block(writer, SpvOpReturn, NULL, 0);
        break;
    default: spv_close_block(writer, SpvOpUnreachable, NULL, 0);
    }
}

static void spv_discard(SpvWriter *writer, const Inst *inst) {
    if (inst->flags & INST_TERMINATES) {
        spv_close_block(writer, writer->version < 16 ? SpvOpKill : SpvOpTerminateInvocation, NULL,
                        0);
        return;
    }
    spv_require(writer, SpvCapabilityDemoteToHelperInvocation);
    spv_add(writer, &writer->code, SpvOpDemoteToHelperInvocation, NULL, 0);
}

// ---- Values ------------------------------------------------------------------------------------

static SpvId spv_write_list(SpvWriter *writer, const Inst *inst) {
    uint32_t start = writer->operands.count;
    bool is_call = inst->op == OP_CALL;
    if (is_call) {
        if (!writer->functions[inst->a]) writer->functions[inst->a] = spv_new_id(writer);
        spv_push(writer, writer->functions[inst->a]);
    }
    for (uint32_t i = 0; i < inst->c; i++) {
        Value operand = inst_list(writer->function, inst)[i];
        bool is_pointer = is_call && spv_is_address(writer, spv_type_of(writer, operand));
        spv_push(writer, is_pointer ? spv_address(writer, operand) : spv_value(writer, operand));
    }
    return spv_compute_pushed(writer, is_call ? SpvOpFunctionCall : SpvOpCompositeConstruct,
                              spv_type(writer, inst->type), start);
}

static SpvId spv_load(SpvWriter *writer, Type type, Value place) {
    SpvId address = spv_address(writer, place);
    return spv_compute(writer, SpvOpLoad, spv_type(writer, type), &address, 1);
}

static SpvId spv_index(SpvWriter *writer, Value value, const Inst *inst) {
    if (spv_is_address(writer, inst->type)) return 0;
    if (spv_indexes_in_memory(writer, inst)) return spv_load(writer, inst->type, value);
    SpvId vector = spv_value(writer, inst->a);
    SpvId index = spv_value(writer, inst->b);
    return spv_compute(writer, SpvOpVectorExtractDynamic, spv_type(writer, inst->type),
                       SPV_WORDS(vector, index));
}

// Gives the result's id, or 0.
static SpvId spv_write_inst(SpvWriter *writer, Value value, const Inst *inst) {
    switch (inst->op) {
    case OP_PARAMETER: return writer->locals[value].id;
    case OP_MEMBER:
    case OP_ELEMENT: return 0;
    case OP_LET: return spv_is_address(writer, inst->type) ? 0 : spv_value(writer, inst->a);
    case OP_INPUT: return spv_input(writer, inst->b);
    case OP_OUTPUT: spv_output(writer, inst->b, spv_value(writer, inst->a)); return 0;
    case OP_DISCARD: spv_discard(writer, inst); return 0;
    case OP_VAR:
        if (inst->a)
            SPV_CODE(writer, SpvOpStore, writer->locals[value].id, spv_value(writer, inst->a));
        return writer->locals[value].id;
    case OP_LOAD: return spv_load(writer, inst->type, inst->a);
    case OP_STORE: {
        SpvId address = spv_address(writer, inst->a);
        SPV_CODE(writer, SpvOpStore, address, spv_value(writer, inst->b));
        return 0;
    }
    case OP_EXTRACT: return spv_extract(writer, inst->type, spv_value(writer, inst->a), inst->b);
    case OP_INDEX: return spv_index(writer, value, inst);
    case OP_SWIZZLE: return spv_swizzle(writer, inst->type, spv_value(writer, inst->a), inst->b);
    case OP_SPLAT: return spv_splat(writer, inst->type, spv_value(writer, inst->a));
    case OP_CALL:
    case OP_CONSTRUCT: return spv_write_list(writer, inst);
    case OP_ARRAY_LENGTH: return spv_array_length(writer, inst->a);
    default:
        return op_has(inst->op, IS_TEXTURE) ? spv_texture_operation(writer, inst)
                                            : spv_operation(writer, inst);
    }
}

// ---- Functions ---------------------------------------------------------------------------------

static void spv_write_signature(SpvWriter *writer, SpvId id) {
    const Function *function = writer->function;
    if (function->parameter_count > SPV_MAX_PARAMETERS)
        context_fail_limit(writer->context, function->span,
                           "the number of parameters of a SPIR-V function", SPV_MAX_PARAMETERS);
    SpvId types[1 + SPV_MAX_PARAMETERS];
    types[0] = spv_type(writer, function->result);
    for (Value parameter = 1; parameter <= function->parameter_count; parameter++)
        types[parameter] = spv_type(writer, spv_inst(writer, parameter)->type);
    SpvId signature = spv_intern(writer, SpvOpTypeFunction, types, 1 + function->parameter_count);
    SPV_CODE(writer, SpvOpFunction, types[0], id, 0, signature);
    spv_name(writer, id, function->name);
    for (Value parameter = 1; parameter <= function->parameter_count; parameter++) {
        SpvId result = spv_compute(writer, SpvOpFunctionParameter, types[parameter], NULL, 0);
        writer->locals[parameter].id = result;
        spv_name(writer, result, inst_origin(writer->shader, spv_inst(writer, parameter))->name);
    }
}

static void spv_write_variables(SpvWriter *writer) {
    while (writer->variables.count) {
        Value value = ARRAY_POP(writer->variables);
        const Inst *inst = spv_inst(writer, value);
        SpvId type = spv_type(writer, inst->type);
        if (inst->op != OP_VAR) type = spv_pointer_type(writer, SpvStorageClassFunction, type);
        SpvId id = spv_compute(writer, SpvOpVariable, type, SPV_WORDS(SpvStorageClassFunction));
        if (inst->op == OP_VAR)
            writer->locals[value].id = id;
        else
            writer->locals[value].copy = id;
        spv_name(writer, id, inst_origin(writer->shader, inst)->name);
    }
}

void spv_write_function(SpvWriter *writer, uint32_t index) {
    const Function *function = writer->function = writer->shader->functions.items[index];
    spv_find_uses(writer);
    spv_write_signature(writer, writer->functions[index]);
    spv_open_block(writer, spv_new_id(writer));
    spv_write_variables(writer);
    if (function == writer->shader->entry) spv_write_default_outputs(writer);

    for (Value value = 1; value < function->insts.count; value++) {
        const Inst *inst = spv_inst(writer, value);
        SpvLocal *local = &writer->locals[value];
        if (!writer->block && !op_has(inst->op, DIVIDES_REGION | CLOSES_REGION)) {
            if (op_has(inst->op, OPENS_REGION)) value = inst->c;
        } else if (op_has(inst->op, IS_CONTROL)) {
            spv_write_control(writer, value, inst);
        } else if (local->is_used) {
            local->id = spv_write_inst(writer, value, inst);
            if (local->copy) SPV_CODE(writer, SpvOpStore, local->copy, local->id);
        }
    }
    if (writer->block)
        spv_close_block(writer, function->result ? SpvOpUnreachable : SpvOpReturn, NULL, 0);
    spv_add(writer, &writer->code, SpvOpFunctionEnd, NULL, 0);
}
