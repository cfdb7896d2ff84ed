// A shader as HLSL: its globals, functions and helpers, and the shader model that they need.
#include "hlsl/write.h"

#include "hlsl/writer.h"
#include "lower/d3d_limits.h"
#include "lower/demote.h"
#include "lower/jumps.h"

// Both compilers parse `else if` by recursion, on their host's stack.
enum { HLSL_CHAIN_DEPTH = 48 };

const LowerTarget hlsl_target = {
    .has = hlsl_has_operation,
    .large_aggregates = LARGE_ZEROED_BY_LOOPS,
    .bounds_storage_buffers = true,
    .bounds_texels = true,
    .masks_shift_counts = true,
};

void hlsl_require(Printer *printer, uint32_t version, uint32_t needs, const char *feature) {
    Shader *shader = printer->shader;
    uint32_t asked = shader->options->shader_model;
    if (asked && asked < version)
        context_fail(shader->context, NO_SPAN, "%s needs shader model %u.%u, not %u.%u", feature,
                     (unsigned)version / 10, (unsigned)version % 10, (unsigned)asked / 10,
                     (unsigned)asked % 10);
    shader->version = max_u32(shader->version, version);
    shader->needs |= needs;
}

// ---- Helpers -----------------------------------------------------------------------------------

Text hlsl_add_helper(Printer *printer, Helper key, Text wanted) {
    key.name = key.kind == HELPER_ARRAY_TYPE ? names_claim_type(&printer->names, wanted)
                                             : names_claim(&printer->names, wanted);
    printer_add_helper(printer, key);
    return key.name;
}

void hlsl_end_helper(Printer *printer, const Diversion *diversion) {
    put(printer, "}\n\n");
    printer_resume(printer, diversion, &hlsl_writer_of(printer)->helper_text);
}

// ---- Globals -----------------------------------------------------------------------------------

static void hlsl_put_register(Printer *printer, const Global *global) {
    put_format(printer, " : register(%t%u", (Text){&global->register_class, 1},
               global->target.index);
    if (printer->shader->options->shader_model != 50)
        put_format(printer, ", space%u", global->target.space);
    put_char(printer, ')');
}

static uint32_t hlsl_row_count(const Pool *pool, const Global *global) {
    uint32_t size = type_info(pool, global_contents(pool, global))->size;
    return (uint32_t)(align_up(size, HLSL_ROW_SIZE) / HLSL_ROW_SIZE);
}

static void hlsl_put_constant_buffer(Printer *printer, uint32_t index) {
    const Global *global = &printer->shader->globals.items[index];
    Text name = printer->global_names[index];
    Text block = text_format(printer->shader->context, "%.*s_block", TEXT_ARGUMENTS(name));
    put_format(printer, "cbuffer %t", names_claim(&printer->names, block));
    hlsl_put_register(printer, global);
    put_format(printer, " {\n\t");
    if (hlsl_writer_of(printer)->is_typed_buffer[index])
        hlsl_put_declarator(printer, type_element(printer->pool, global->type), name);
    else
        put_format(printer, "uint4 %t[%u]", name, hlsl_row_count(printer->pool, global));
    put_format(printer, ";\n\t};\n");
}

static void hlsl_put_resource_type(Printer *printer, const Global *global) {
    Type type = global_pointer_type(printer->pool, global);
    if (global->coherent && global->register_class == 'u') put(printer, "globallycoherent ");
    if (global->space == SPACE_UNIFORM) {
        Text rows = names_claim_type(&printer->names, TEXT_LITERAL("Rows"));
        put_format(printer, "struct %t {\n\tuint4 rows[%u];\n\t};\nConstantBuffer<%t>", rows,
                   hlsl_row_count(printer->pool, global), rows);
    } else if (global->part == UMBER_PART_SAMPLER_INDICES) {
        put(printer, "StructuredBuffer<uint>");
    } else if (global->space == SPACE_STORAGE) {
        put(printer, global->register_class == 'u' ? "RWByteAddressBuffer" : "ByteAddressBuffer");
    } else if (type_kind(printer->pool, type) == KIND_SAMPLER) {
        put(printer, type == TYPE_SAMPLER ? "SamplerState" : "SamplerComparisonState");
    } else {
        hlsl_put_texture_type(printer, global);
    }
}

static void hlsl_put_variable(Printer *printer, uint32_t index) {
    Global global = printer->shader->globals.items[index];
    Type type = type_element(printer->pool, global.type);
    put(printer, global.space == SPACE_PRIVATE ? "static " : "groupshared ");
    hlsl_put_declarator(printer, type, printer->global_names[index]);
    // A static variable starts as zeros by itself.
    if (global.space == SPACE_PRIVATE && global.initializer &&
        !constant_is_zero(printer->pool, global.initializer)) {
        put(printer, " = ");
        hlsl_put_part(printer, global.initializer);
    }
    put(printer, ";\n");
}

static void hlsl_put_global(Printer *printer, uint32_t index) {
    const Global *global = &printer->shader->globals.items[index];
    bool is_array = type_kind(printer->pool, global->type) == KIND_ARRAY;
    if (global->space == SPACE_PRIVATE || global->space == SPACE_WORKGROUP) {
        hlsl_put_variable(printer, index);
    } else if (global->space == SPACE_UNIFORM && !is_array) {
        hlsl_put_constant_buffer(printer, index);
    } else {
        hlsl_put_resource_type(printer, global);
        put_format(printer, " %t", printer->global_names[index]);
        if (is_array) {
            uint32_t count = type_info(printer->pool, global->type)->count;
            hlsl_require(printer, 51, 0, "an array of descriptors");
            put_format(printer, count ? "[%u]" : "[]", count);
        }
        hlsl_put_register(printer, global);
        put(printer, ";\n");
    }
}

// It stops counting members once they are far too many.
static uint64_t hlsl_unpadded_size(const Pool *pool, Type type) {
    const TypeInfo *info = type_info(pool, type);
    if (type_is_numeric(type))
        return (uint64_t)info->scalar_count *
               type_info(pool, type_of_scalar(type_scalar(type)))->size;
    if (info->kind != KIND_STRUCT)
        return max_u32(info->count, 1) * hlsl_unpadded_size(pool, info->element);
    uint64_t size = 0;
    for (uint32_t i = 0; i < info->count && size <= UINT16_MAX; i++)
        size += hlsl_unpadded_size(pool, info->members[i].type);
    return size;
}

static void hlsl_check_sizes(const Shader *shader) {
    const Pool *pool = &shader->pool;
    uint64_t workgroup_bytes = 0;
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        const Global *global = &shader->globals.items[i];
        if (global->in_code && global->space == SPACE_UNIFORM)
            d3d_check_uniform_buffer(shader, global,
                                     type_info(pool, global_contents(pool, global))->size);
        if (global->in_code && global->space == SPACE_WORKGROUP) {
            workgroup_bytes += hlsl_unpadded_size(pool, global_contents(pool, global));
            d3d_check_workgroup_storage(shader, workgroup_bytes);
        }
    }
}

static void hlsl_choose_typed_buffers(HlslWriter *writer) {
    Printer *printer = &writer->printer;
    const Shader *shader = printer->shader;
    writer->is_typed_buffer = NEW(shader->context, bool, shader->globals.count + 1);
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        const Global *global = &shader->globals.items[i];
        if (global->space == SPACE_UNIFORM &&
            type_kind(printer->pool, global->type) == KIND_POINTER)
            writer->is_typed_buffer[i] =
                hlsl_pack_as_uniform(printer, type_element(printer->pool, global->type));
        if (global->part == UMBER_PART_SAMPLER_INDICES) writer->is_typed_buffer[i] = true;
    }
}

// ---- Functions ---------------------------------------------------------------------------------

static uint32_t hlsl_inst_needs(Printer *printer, const Inst *inst) {
    switch (inst->op) {
    case OP_STORE: return hlsl_is_in_raw_buffer(printer, inst->a) ? NEEDS_STATEMENT : 0;
    case OP_DISCARD: return hlsl_writer_of(printer)->is_for_fxc ? NEEDS_STATEMENT : 0;
    case OP_INPUT:
    case OP_OUTPUT:
    case OP_RETURN: return hlsl_stage_needs(printer, inst);
    case OP_ATOMIC_COMPARE_EXCHANGE:
    case OP_ATOMIC_STORE_MAX:
    case OP_ATOMIC_STORE_MIN: return NEEDS_STATEMENT | NEEDS_NAMED_OPERANDS;
    default:
        return op_has(inst->op, IS_ATOMIC) ? NEEDS_STATEMENT : hlsl_operation_needs(printer, inst);
    }
}

static void hlsl_put_statement(Printer *printer, Value value) {
    const Inst *inst = printer_inst(printer, value);
    if (inst->op == OP_STORE)
        hlsl_put_raw_store(printer, inst);
    else if (inst->op == OP_DISCARD) // FXC takes `discard` for a return with no value (X3507)
        put_format(printer, "\tclip(-1.0f);\n");
    else if (op_has(inst->op, IS_ATOMIC))
        hlsl_put_atomic(printer, value);
    else
        hlsl_put_stage_statement(printer, value);
}

static void hlsl_declare_local(Printer *printer, Value value, Text name) {
    const Inst *inst = printer_inst(printer, value);
    if (printer_plan(printer, value)->is_precise) put(printer, "precise ");
    hlsl_put_declarator(
        printer, inst->op == OP_VAR ? type_element(printer->pool, inst->type) : inst->type, name);
}

// Left to itself FXC tries to unroll every loop, which can take minutes. Only `[loop]` stops it
// where there is a derivative, but that fails (X3531) on a loop that FXC finds to run once.
static const char *hlsl_loop_attribute(Printer *printer, Value loop) {
    if (!hlsl_writer_of(printer)->is_for_fxc)
        return printer_inst(printer, loop)->flags & INST_NO_UNROLL ? "[loop]" : NULL;
    return printer_plan(printer, loop)->is_convergent ? "[loop]" : "[fastopt]";
}

// What FXC's optimiser makes of a `switch` can run the wrong case. `[branch]` makes it a nest of
// `if`s, whose depth is limited.
static const char *hlsl_switch_attribute(Printer *printer, Value opener) {
    enum { MOST_CASES_AS_BRANCHES = 8 };
    if (!hlsl_writer_of(printer)->is_for_fxc) return NULL;
    uint32_t cases = 0;
    for (Value arm = opener + 1; printer_inst(printer, arm)->op == OP_CASE; cases++)
        arm = printer_inst(printer, arm)->a;
    return cases <= MOST_CASES_AS_BRANCHES ? "[branch]" : NULL;
}

static const char *hlsl_attribute(Printer *printer, Value opener) {
    bool is_loop = printer_inst(printer, opener)->op == OP_LOOP;
    return is_loop ? hlsl_loop_attribute(printer, opener) : hlsl_switch_attribute(printer, opener);
}

// A pointer becomes `inout`. Copying in and out is the same as pointing, since WGSL forbids
// aliases.
static void hlsl_put_function(Printer *printer, Text name) {
    const Function *function = printer->function;
    put_format(printer, "%T %t(", function->result, name);
    for (Value value = 1; value <= function->parameter_count; value++) {
        Type type = printer_type(printer, value);
        bool is_pointer = type_kind(printer->pool, type) == KIND_POINTER;
        if (value > 1) put(printer, ", ");
        if (is_pointer) put(printer, "inout ");
        hlsl_put_declarator(printer, is_pointer ? type_element(printer->pool, type) : type,
                            printer_name_local(printer, value));
    }
    put_format(printer, ") {\n");
    put_body(printer);
    put_format(printer, "\t}\n\n");
}

// ---- The shader --------------------------------------------------------------------------------

static const Dialect hlsl_dialect = {
    .evaluates_both = true,
    .loop_variable_leaks = true,
    .is_reserved = hlsl_name_is_reserved,
    .needs = hlsl_inst_needs,
    .type = hlsl_put_type,
    .constant = hlsl_put_constant,
    .expression = hlsl_put_expression,
    .statement = hlsl_put_statement,
    .declare = hlsl_declare_local,
    .compound_operand = hlsl_put_unsigned,
    .attribute = hlsl_attribute,
    .declare_struct = hlsl_declare_struct,
    .declare_constant = hlsl_declare_constant,
};

static Buffer hlsl_assemble(HlslWriter *writer) {
    Printer *printer = &writer->printer;
    Diversion functions = printer_divert(printer);
    hlsl_check_sizes(printer->shader);
    for (uint32_t i = 0; i < printer->shader->globals.count; i++) {
        if (printer->shader->globals.items[i].in_code) hlsl_put_global(printer, i);
    }
    if (printer->out.size) put_char(printer, '\n');

    Buffer text = {.context = printer->shader->context};
    if (writer->has_uniform_matrices)
        buffer_add_string(&text, "#pragma pack_matrix(row_major)\n\n");
    if (writer->uses_select)
        buffer_add_string(
            &text,
            "#if __HLSL_VERSION < 2021\n#define select(c, a, b) ((c) ? (a) : (b))\n#endif\n\n");
    const Buffer *parts[] = {&printer->declarations, &printer->out, &writer->helper_text,
                             &functions.out};
    buffer_grow(&text, parts[0]->size + parts[1]->size + parts[2]->size + parts[3]->size);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        buffer_add(&text, parts[i]->data, parts[i]->size);
    return text;
}

Buffer hlsl_write(Shader *shader) {
    d3d_check_stage(shader);
    uint32_t model = shader->options->shader_model;
    bool is_for_fxc = hlsl_model_is_for_fxc(model);
    lower_buffers_to_words(shader, 1 << SPACE_WORKGROUP | 1 << SPACE_UNIFORM);
    if (is_for_fxc) {
        lower_specialize(shader, true); // `inout` stores to its argument, at the indices in it
        lower_demote(shader);
        hlsl_rewrite_stores_for_fxc(shader);
        hlsl_hide_races_from_fxc(shader);
    } else {
        hlsl_keep_copies_from_dxc(shader);
    }
    lower_jumps(shader, (JumpRules){.continue_leaves_switch = !is_for_fxc,
                                    .chain_depth = HLSL_CHAIN_DEPTH});

    HlslWriter writer = {.is_for_fxc = is_for_fxc, .helper_text = {.context = shader->context}};
    Printer *printer = &writer.printer;
    printer_begin(printer, shader, &hlsl_dialect);
    printer->marks_precise = true;
    printer->counts_blocks = is_for_fxc;
    shader->version = model ? model : FIRST_DXC_MODEL;
    hlsl_choose_typed_buffers(&writer);

    for (uint32_t i = 0; i < shader->functions.count; i++) {
        Function *function = shader->functions.items[i];
        printer_begin_function(printer, function);
        if (function == shader->entry) {
            hlsl_put_entry_point(printer, printer->function_names[i]);
            function->name = printer->function_names[i];
        } else {
            hlsl_put_function(printer, printer->function_names[i]);
        }
    }
    return hlsl_assemble(&writer);
}
