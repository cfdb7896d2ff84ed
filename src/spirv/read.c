// Selection: builds the IR of the functions that one entry point reaches, by following the steps
// that parsing planned for each.
#include "spirv/reader.h"

void reader_begin_function(Reader *reader, Function *function, uint32_t expected) {
    if (expected < reader->context->limits.instructions / 2)
        ARRAY_RESERVE(reader->context, function->insts, expected);
    Builder ir = ir_begin(reader->shader, function);
    ir.regions = reader->ir.regions;
    ir.regions.count = 0;
    reader->ir = ir;
}

// ---- Leaving the shader ------------------------------------------------------------------------

// OpKill ends the invocation and the IR's DISCARD does not, so each function on the way returns.
static void body_return_early(Reader *reader) {
    Type result = reader->ir.function->result;
    ir_return(&reader->ir, result ? constant_zero(reader->pool, result) : 0);
}

static void body_read_kill(Reader *reader, const SpirvFunction *function) {
    Builder *ir = &reader->ir;
    reader_require_stage(reader, UMBER_FRAGMENT);
    ir_append(ir, (Inst){.op = OP_DISCARD, .flags = INST_TERMINATES});
    if (function->id != reader->entry_function)
        ir_store(ir, reader->is_terminated, constant_bool(reader->pool, true));
    body_return_early(reader);
}

static void body_read_exit(Reader *reader, const SpirvFunction *function, bool is_last) {
    Builder *ir = &reader->ir;
    switch (reader->at.op) {
    case SpvOpReturn:
        if (ir->function->result) spirv_fail(&reader->at, "the function must return a value");
        if (!is_last) ir_return(ir, 0);
        break;
    case SpvOpReturnValue: ir_return(ir, reader_value_as(reader, 1, ir->function->result)); break;
    case SpvOpKill:
    case SpvOpTerminateInvocation: body_read_kill(reader, function); break;
    case SpvOpUnreachable: ir_append(ir, (Inst){.op = OP_UNREACHABLE}); break;
    default: spirv_fail(&reader->at, "the instruction is not supported");
    }
}

// ---- Calls -------------------------------------------------------------------------------------

static void body_push_argument(Reader *reader, const Function *callee, uint32_t base, Value value) {
    uint32_t position = reader->parts.count - base;
    if (position >= callee->parameter_count)
        spirv_fail(&reader->at, "there are too many arguments");
    value = reader_cast(reader, value, callee->insts.items[position + 1].type);
    ARRAY_PUSH(reader->context, reader->parts, value);
}

static void body_read_call(Reader *reader) {
    Builder *ir = &reader->ir;
    uint32_t called = spirv_function_index(&reader->at, 3),
             index = reader->function_indices[called];
    const Function *callee = reader->shader->functions.items[index];
    uint32_t base = reader->parts.count;
    for (uint32_t word = 4; word < reader->at.count; word++) {
        Meaning argument = reader_meaning(reader, word);
        if (argument.kind != MEANING_POINTER && argument.kind != MEANING_HANDLE)
            argument = (Meaning){.value = reader_value(reader, word)};
        if (argument.is_row_major || ir_is(ir, argument.value, OP_TEXEL_POINTER))
            spirv_fail(&reader->at, "a pointer to a texel or a row-major matrix cannot be passed");
        body_push_argument(reader, callee, base, argument.value);
        if (argument.second) body_push_argument(reader, callee, base, argument.second);
    }
    if (reader->parts.count - base < callee->parameter_count)
        spirv_fail(&reader->at, "there are too few arguments");
    reader->parts.count = base;
    Value call = ir_call(ir, index, reader->parts.items + base);
    ir_name(ir, call, (Text){0}, spirv_span(&reader->at));
    if (callee->result) reader_define(reader, call);

    const SpirvFunction *source = &reader->module->functions.items[called];
    if (source->has_kill || source->calls_kill) {
        ir_if(ir, ir_load(ir, reader->is_terminated));
        body_return_early(reader);
        ir_end(ir);
    }
}

// ---- Phis --------------------------------------------------------------------------------------

// Each phi has a variable, which its block loads on arrival. A predecessor stores to it before it
// branches, whichever way it goes: any other way there passes a later store.
static void body_declare_phis(Reader *reader, const SpirvFunction *function) {
    SpirvCursor *at = &reader->at;
    for (uint32_t i = 0; i < function->phis.count; i++) {
        spirv_seek(at, reader->module->phis.items[function->phis.first + i]);
        Value variable = ir_var(&reader->ir, reader_result_type(reader), 0);
        reader_bind(reader, (Meaning){.kind = MEANING_PHI, .value = variable});
        for (uint32_t word = 3; word < at->count; word += 2) {
            uint32_t *first = &reader->first_moves[spirv_block_index(at, word + 1, function)];
            ARRAY_PUSH(reader->context, reader->moves,
                       (PhiMove){variable, at->offset, word, *first});
            *first = reader->moves.count;
        }
    }
}

static void body_store_phis(Reader *reader, uint32_t block) {
    for (uint32_t next = reader->first_moves[block]; next;) {
        PhiMove move = reader->moves.items[next - 1];
        spirv_seek(&reader->at, move.phi);
        ir_store(&reader->ir, move.variable,
                 reader_value_as(reader, move.word, reader_result_type(reader)));
        next = move.next;
    }
}

// ---- Blocks ------------------------------------------------------------------------------------

static void body_read_computation(Reader *reader) {
    const SpirvCursor *at = &reader->at;
    uint32_t result = at->count > 2 && at->words[2] < reader->module->bound ? at->words[2] : 0;
    if (spirv_is_decorated(reader_annotations(reader, result), SpvDecorationNoContraction))
        reader->ir.flags |= INST_PRECISE;
    if (at->op == SpvOpExtInst)
        read_extended(reader);
    else if (!read_arithmetic(reader) && !read_image(reader) && !read_synchronization(reader) &&
             !read_subgroup(reader))
        spirv_fail(at, "the instruction is not supported here");
    reader->ir.flags = 0;
}

static void body_read_instruction(Reader *reader) {
    Builder *ir = &reader->ir;
    switch ((uint32_t)reader->at.op) {
    case SPIRV_OP_EXT_INST_WITH_FORWARD_REFS:
    case SpvOpNop:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpLabel:
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
    case SpvOpAssumeTrueKHR: break;
    case SpvOpPhi: reader_define(reader, ir_load(ir, reader_meaning(reader, 2).value)); break;
    case SpvOpFunctionCall: body_read_call(reader); break;
    case SpvOpDemoteToHelperInvocation:
        reader_require_stage(reader, UMBER_FRAGMENT);
        ir_append(ir, (Inst){.op = OP_DISCARD});
        break;
    case SpvOpIsHelperInvocationEXT:
        reader_require_stage(reader, UMBER_FRAGMENT);
        reader_define(reader, reader_emit(reader, OP_IS_HELPER_INVOCATION, TYPE_BOOL, 0, 0));
        break;
    default:
        if (!read_memory(reader) && !read_composite(reader)) body_read_computation(reader);
    }
}

static void body_read_block(Reader *reader, uint32_t index) {
    const SpirvBlock *block = &reader->module->blocks.items[index];
    for (uint32_t offset = block->label; offset < block->terminator; offset += reader->at.count) {
        spirv_seek(&reader->at, offset);
        body_read_instruction(reader);
    }
    body_store_phis(reader, index);
}

static Value body_condition(Reader *reader, bool is_opposite) {
    Builder *ir = &reader->ir;
    Value condition = reader_value_as(reader, 1, TYPE_BOOL);
    if (!is_opposite) return condition;
    return ir_is(ir, condition, OP_NOT) ? ir_inst(ir, condition)->a
                                        : ir_unary(ir, OP_NOT, condition);
}

// ---- Switches ----------------------------------------------------------------------------------

static Value body_case_constant(Reader *reader, Scalar scalar, uint32_t offset) {
    const uint32_t *words = reader->module->words + offset;
    uint64_t bits = scalar_bits(scalar) == 64 ? (uint64_t)words[1] << 32 | words[0] : words[0];
    return constant_scalar(reader->pool, scalar, scalar_from_integer(scalar, (int64_t)bits));
}

// The IR switches on 32 bits, so any other selector is turned into the offset of its literal.
static Value body_switch_selector(Reader *reader) {
    Builder *ir = &reader->ir;
    const SpirvCursor *at = &reader->at;
    Value selector = reader_scalar(reader, 1, OF_INTEGERS);
    Scalar scalar = type_scalar(ir_type(ir, selector));
    Value result = scalar_bits(scalar) == 32 ? selector : ir_u32(ir, 0);
    Table seen = {0};
    for (uint32_t word = 3; word < at->count; word += scalar_bits(scalar) == 64 ? 3 : 2) {
        Value literal = body_case_constant(reader, scalar, at->offset + word);
        TableProbe probe = table_probe(&seen, hash_word(0, literal));
        for (Value other; (other = table_next(&probe));) {
            if (other == literal) spirv_fail(at, "two cases have the same literal");
        }
        table_add(reader->context, &seen, probe.hash, literal);
        if (scalar_bits(scalar) != 32)
            result = ir_select(ir, ir_compare(ir, OP_EQUAL, selector, literal),
                               ir_u32(ir, at->offset + word), result);
    }
    return result;
}

static void body_read_case(Reader *reader, const SpirvStep *step) {
    Scalar scalar = type_scalar(reader_ir_type(reader, reader_value(reader, 1)));
    uint32_t base = reader->parts.count, count = step->flag ? 0 : step->count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t offset = reader->module->case_literals.items[step->target + i];
        Value literal = scalar_bits(scalar) == 32 ? body_case_constant(reader, scalar, offset)
                                                  : ir_u32(&reader->ir, offset);
        ARRAY_PUSH(reader->context, reader->parts, literal);
    }
    reader->parts.count = base;
    ir_case(&reader->ir, reader->parts.items + base, count, step->flag);
}

// ---- Functions ---------------------------------------------------------------------------------

static Value body_open_loop(Reader *reader, const SpirvBlock *header) {
    spirv_seek(&reader->at, header->merge);
    Value loop = ir_loop(&reader->ir);
    if (spirv_word(&reader->at, 3) & SpvLoopControlDontUnrollMask)
        ir_inst(&reader->ir, loop)->flags |= INST_NO_UNROLL;
    return loop;
}

// Gives the region that the step opens, if any. `regions` has those of the steps before it.
static Value body_take_step(Reader *reader, const SpirvFunction *function, uint32_t index,
                            const Value *regions) {
    Builder *ir = &reader->ir;
    const SpirvStep *steps = reader->module->steps.items + function->steps.first;
    const SpirvStep *step = &steps[index];
    const SpirvBlock *block = &reader->module->blocks.items[step->block];
    spirv_seek(&reader->at, block->terminator);
    switch ((SpirvStepKind)step->kind) {
    case STEP_CODE: body_read_block(reader, step->block); break;
    case STEP_EXIT: body_read_exit(reader, function, index + 1 == function->steps.count); break;
    case STEP_IF: ir_if(ir, body_condition(reader, step->flag)); break;
    case STEP_BREAK_IF: ir_break_if(ir, body_condition(reader, step->flag)); break;
    case STEP_SWITCH: return ir_switch(ir, body_switch_selector(reader));
    case STEP_CASE: body_read_case(reader, step); break;
    case STEP_LOOP: return body_open_loop(reader, block);
    case STEP_LOOP_BODY:
    case STEP_BLOCK: return step->flag ? ir_block(ir) : 0;
    case STEP_ELSE: ir_else(ir); break;
    case STEP_CONTINUING: ir_continuing(ir); break;
    case STEP_END: ir_end(ir); break;
    case STEP_JUMP:
        if (steps[step->target].kind == STEP_LOOP_BODY && !steps[step->target].flag)
            ir_continue(ir, regions[step->target - 1]);
        else
            ir_break(ir, regions[step->target]);
        break;
    case STEP_UNREACHABLE:
        if (!ir_has_jumped(ir)) ir_append(ir, (Inst){.op = OP_UNREACHABLE});
        break;
    }
    return 0;
}

// What WebGPU guards, SPIR-V leaves undefined; but signed integers wrap in both.
static void body_waive_guards(Function *function) {
    for (Value value = 1; value < function->insts.count; value++) {
        Inst *inst = &function->insts.items[value];
        bool wraps = inst->op == OP_ADD || inst->op == OP_SUBTRACT || inst->op == OP_MULTIPLY ||
                     inst->op == OP_NEGATE;
        if (!wraps) inst->flags |= INST_UNGUARDED;
    }
}

static void body_read_function(Reader *reader, uint32_t index) {
    const SpirvModule *module = reader->module;
    const SpirvFunction *source = &module->functions.items[index];
    const SpirvBlock *blocks = module->blocks.items + source->blocks.first;
    SpirvCursor *at = &reader->at;
    spirv_seek(at, module->ids[source->id].definition);
    reader->scope = index + 1;
    Type result =
        reader_type(reader, 1)->op == SpvOpTypeVoid ? TYPE_VOID : reader_result_type(reader);
    Text name = spirv_source_name(at, reader_annotations(reader, source->id));
    if (source->id == reader->entry_function) name = TEXT_LITERAL("main_body");
    Function *function = function_new(reader->shader, name, result);
    function->span = spirv_span(at);
    reader_begin_function(reader, function,
                          (blocks[source->blocks.count - 1].terminator - at->offset) / 3);

    for (; at->offset < blocks[0].label; spirv_seek(at, at->offset + at->count)) {
        if (at->op == SpvOpFunctionParameter) read_parameter(reader);
    }
    body_declare_phis(reader, source);
    Value *regions = NEW_UNINITIALIZED(reader->context, Value, source->steps.count);
    for (uint32_t i = 0; i < source->steps.count; i++)
        regions[i] = body_take_step(reader, source, i, regions);
    if (source->blocks.count > 1) read_repair_escapes(reader->shader, function);
    if (!reader->shader->options->guard_spirv) body_waive_guards(function);
    reader->function_indices[index] = shader_add_function(reader->shader, function);
}

static void body_read_reachable_functions(Reader *reader) {
    const SpirvModule *module = reader->module;
    uint32_t count = module->functions.count;
    bool *is_reached = NEW(reader->context, bool, count);
    is_reached[module->ids[reader->entry_function].index] = true;
    for (uint32_t i = count; i-- > 0;) {
        if (!is_reached[module->callees_first[i]]) continue;
        const SpirvFunction *function = &module->functions.items[module->callees_first[i]];
        for (uint32_t j = 0; j < function->calls.count; j++) {
            spirv_seek(&reader->at, module->calls.items[function->calls.first + j]);
            is_reached[spirv_function_index(&reader->at, 3)] = true;
        }
    }
    if (module->functions.items[module->ids[reader->entry_function].index].calls_kill) {
        Type type = type_pointer(reader->pool, SPACE_PRIVATE, TYPE_BOOL, ACCESS_READ_WRITE);
        Global flag = {.name = TEXT_LITERAL("is_terminated"), .type = type, .space = SPACE_PRIVATE};
        reader->is_terminated = shader_add_global(reader->shader, flag);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (is_reached[module->callees_first[i]])
            body_read_function(reader, module->callees_first[i]);
    }
}

Shader *spirv_select(Context *context, const SpirvModule *module, uint32_t entry_point,
                     const UmberEmitOptions *options) {
    Shader *shader = shader_new(context, NULL, options);
    shader->has_nonuniform_derivatives = shader->has_nonuniform_subgroups = true;
    Reader reader = {
        .at = {.context = context, .module = module},
        .context = context,
        .module = module,
        .shader = shader,
        .pool = &shader->pool,
        .stage = module->entry_points.items[entry_point].stage,
        .entry_function = module->words[module->entry_point_sources.items[entry_point].offset + 2],
    };
    reader.meanings = NEW(context, Meaning, module->bound);
    reader.function_indices = NEW(context, uint32_t, module->functions.count);
    reader.first_moves = NEW(context, uint32_t, module->blocks.count);
    reader.member_is_named = NEW(context, bool, module->member_count + 1);
    ARRAY_RESERVE(context, reader.parts, 32);

    // Constants are folded in a function that stays empty.
    reader_begin_function(&reader, function_new(shader, (Text){0}, TYPE_VOID), 0);
    read_declarations(&reader);
    body_read_reachable_functions(&reader);
    read_entry_point(&reader, entry_point);
    if (reader.zeroes_workgroup_memory) {
        UmberEmitOptions *zeroing = arena_copy(context, options, sizeof *options);
        zeroing->no_workgroup_zeroing = false;
        shader->options = zeroing;
    }
    return shader;
}
