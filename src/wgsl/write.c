// A module as WGSL: its names, directives, declarations and functions.
#include "wgsl/write.h"

#include "base/unicode.h"
#include "ir/build.h"
#include "lower/jumps.h"
#include "wgsl/words.h"
#include "wgsl/writer.h"

// Tint allows 127 levels and counts `else if` as one, and a block as another.
enum { WGSL_CHAIN_DEPTH = 48 };

// Of expressions at module scope that the printer would have split. Tint allows a depth of 512.
enum { WGSL_MOST_JOINS = 16 };

// ---- Names -------------------------------------------------------------------------------------

// Builtin functions are free to take, unless the module calls them; see wgsl_take_builtin_names.
static bool wgsl_name_is_reserved(Text name, bool is_member) {
    uint64_t head[2] = {0, 0};
    for (uint32_t i = 0; i < name.length && i < sizeof head; i++)
        head[i / 8] |= (uint64_t)(uint8_t)name.data[i] << i % 8 * 8;
    WgslWordRole role = wgsl_words[wgsl_find_word(name, wgsl_hash_head(head))].role;
    if (role == WORD_KEYWORD || role == WORD_RESERVED) return true;
    return !is_member && role >= WORD_TYPE && role <= WORD_TEXEL_FORMAT && role != WORD_FUNCTION;
}

static bool wgsl_name_is_identifier(Text name) {
    const uint8_t *start = (const uint8_t *)name.data, *end = start + name.length;
    if (start[0] == '_' && (name.length == 1 || start[1] == '_')) return false;
    for (const uint8_t *next = start; next < end;) {
        bool is_first = next == start;
        uint32_t code_point = utf8_decode(&next, end), lower_case = code_point | 0x20;
        WgslLetterClass letter_class = WGSL_NO_LETTER;
        if (code_point >= 0x80)
            letter_class = wgsl_letter_class(code_point);
        else if ((lower_case >= 'a' && lower_case <= 'z') || code_point == '_')
            letter_class = WGSL_FIRST_LETTER;
        else if (code_point >= '0' && code_point <= '9')
            letter_class = WGSL_LATER_LETTER;
        if (letter_class < (is_first ? WGSL_FIRST_LETTER : WGSL_LATER_LETTER)) return false;
    }
    return true;
}

// Whether a result of frexp or its like is ever more than taken apart.
static bool wgsl_stores_results(const Printer *printer) {
    const Pool *pool = printer->pool;
    for (uint32_t i = 0; i < pool->types.count; i++) {
        const TypeInfo *info = &pool->types.items[i];
        if (printer_is_result_struct(printer, info->element)) return true;
        for (uint32_t j = 0; info->members && j < info->count; j++) {
            if (printer_is_result_struct(printer, info->members[j].type)) return true;
        }
    }
    for (uint32_t i = 0; i < printer->shader->functions.count; i++) {
        const Function *function = printer->shader->functions.items[i];
        if (printer_is_result_struct(printer, function->result)) return true;
        for (Value value = 1; value <= function->parameter_count; value++) {
            if (printer_is_result_struct(printer, function->insts.items[value].type)) return true;
        }
    }
    return false;
}

static void wgsl_note_operations(const Function *function, bool *is_used) {
    for (Value value = 1; value < function->insts.count; value++)
        is_used[function->insts.items[value].op] = true;
}

static void wgsl_take_builtin_names(Printer *printer) {
    const Shader *shader = printer->shader;
    bool is_used[OP_COUNT] = {[OP_BITCAST] = true};
    for (uint32_t i = 0; i < shader->functions.count; i++)
        wgsl_note_operations(shader->functions.items[i], is_used);
    if (shader->module_scope) wgsl_note_operations(shader->module_scope, is_used);
    for (Op op = OP_BITCAST; op < OP_COUNT; op++) {
        if (is_used[op]) wgsl_writer_of(printer)->traits |= op_table[op].traits;
        if (is_used[op] && op_wgsl_name(op) && !op_has(op, IS_OPERATOR))
            names_take(&printer->names, text_from(op_wgsl_name(op)));
    }
    if (is_used[OP_FREXP] || is_used[OP_MODF] || is_used[OP_ATOMIC_COMPARE_EXCHANGE])
        wgsl_writer_of(printer)->copies_results = wgsl_stores_results(printer);
}

// ---- Declarations ------------------------------------------------------------------------------

static uint32_t wgsl_extension_of_builtin(BuiltinValue builtin) {
    switch (builtin) {
    case BUILTIN_CLIP_DISTANCES: return UMBER_WGSL_CLIP_DISTANCES;
    case BUILTIN_PRIMITIVE_INDEX: return UMBER_WGSL_PRIMITIVE_INDEX;
    case BUILTIN_SUBGROUP_INVOCATION_ID:
    case BUILTIN_SUBGROUP_SIZE:
    case BUILTIN_SUBGROUP_ID:
    case BUILTIN_NUM_SUBGROUPS: return UMBER_WGSL_SUBGROUPS;
    default: return 0;
    }
}

// A number with no suffix is an i32 there.
static void wgsl_put_number_attribute(Printer *printer, const char *name, uint32_t value) {
    put_format(printer, "@%s(%u%s) ", name, value, value > INT32_MAX ? "u" : "");
}

// Each attribute has a blank after it.
static void wgsl_put_io(Printer *printer, Io io) {
    static const char *const depth_modes[] = {"", ", less", ", greater"};
    static const char *const interpolations[] = {"perspective", "perspective", "linear", "flat"};
    static const char *const samplings[] = {"",         ", center", ", centroid",
                                            ", sample", ", first",  ", either"};
    WgslWriter *writer = wgsl_writer_of(printer);
    if (io.builtin >= BUILTIN_POINT_SIZE)
        context_fail(printer->shader->context, NO_SPAN, "WGSL has no builtin value like %s",
                     builtin_value_name(io.builtin));
    if (io.builtin)
        put_format(printer, "@builtin(%s%s) ", builtin_value_name(io.builtin),
                   depth_modes[io.depth_mode]);
    writer->extensions |= wgsl_extension_of_builtin(io.builtin);
    if (io.has_location) wgsl_put_number_attribute(printer, "location", io.location);
    if (io.has_blend_source) {
        put_format(printer, "@blend_src(%u) ", (uint32_t)io.blend_source);
        writer->extensions |= UMBER_WGSL_DUAL_SOURCE_BLENDING;
    }
    if (io.has_location && (io.interpolation || io.sampling))
        put_format(printer, "@interpolate(%s%s) ", interpolations[io.interpolation],
                   samplings[io.sampling]);
    if (io.invariant) put(printer, "@invariant ");
}

// With the gap after it, where SPIR-V's offsets leave one that alignment does not.
static uint32_t wgsl_member_size(const TypeInfo *info, uint32_t index) {
    const Member *member = &info->members[index];
    if (index + 1 == info->count ||
        align_up(member->offset + member->size, member[1].align) == member[1].offset)
        return member->size;
    return member[1].offset - member->offset;
}

static void wgsl_declare_struct(Printer *printer, Type type) {
    StructNames names = *printer_struct(printer, type);
    TypeInfo info = *type_info(printer->pool, type);
    put_format(printer, "struct %t {\n", names.name);
    if (info.members[0].offset) {
        put_indent(printer);
        wgsl_put_number_attribute(printer, "size", info.members[0].offset);
        put(printer, "_0: u32,\n");
    }
    for (uint32_t i = 0; i < info.count; i++) {
        const Member *member = &info.members[i];
        const TypeInfo *own = type_info(printer->pool, member->type);
        put_indent(printer);
        if (member->align != own->align) wgsl_put_number_attribute(printer, "align", member->align);
        uint32_t size = wgsl_member_size(&info, i);
        if (size != own->size) wgsl_put_number_attribute(printer, "size", size);
        wgsl_put_io(printer, member->io);
        put_format(printer, "%t: %T,\n", names.members[i], member->type);
    }
    put_format(printer, "\t}\n\n");
}

static void wgsl_put_global(Printer *printer, uint32_t index) {
    Global global = printer->shader->globals.items[index];
    Type type = global.type;
    wgsl_check_declared_type(printer, type, global.span);
    if (global.space == SPACE_UNIFORM || global.space == SPACE_STORAGE ||
        global.space == SPACE_HANDLE) {
        wgsl_put_number_attribute(printer, "group", global.group);
        wgsl_put_number_attribute(printer, "binding", global.binding);
    }
    if (global.space == SPACE_OVERRIDE) {
        if (global.has_id) put_format(printer, "@id(%u) ", global.id);
        put(printer, "override");
    } else if (global.space == SPACE_HANDLE) {
        put(printer, "var");
    } else {
        bool is_written =
            global.space == SPACE_STORAGE && type_info(printer->pool, type)->access != ACCESS_READ;
        put_format(printer, "var<%s%s>", address_space_name(global.space),
                   is_written ? ", read_write" : "");
        type = type_element(printer->pool, type);
    }
    put_format(printer, " %t: %T", printer->global_names[index], type);
    if (global.initializer) {
        put(printer, " = ");
        wgsl_put_module_value(printer, global.initializer);
    }
    put(printer, ";\n");
}

// ---- Expressions at module scope ---------------------------------------------------------------

static void wgsl_use_module_value(Builder *ir, Value value) {
    if (value_is_inst(value)) ir_unary(ir, OP_LET, value);
}

// Gives the values that declarations need a user each, a LET at the end, so that the printer can
// plan them as it plans a function's.
static void wgsl_use_module_values(Shader *shader) {
    Builder ir = ir_begin(shader, shader->module_scope);
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        const Global *global = &shader->globals.items[i];
        wgsl_use_module_value(&ir, global->initializer);
        if (global->space == SPACE_WORKGROUP)
            wgsl_use_module_value(
                &ir, type_info(ir.pool, type_element(ir.pool, global->type))->open_count);
    }
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        const Function *function = shader->functions.items[i];
        for (uint32_t axis = 0; axis < 3; axis++)
            wgsl_use_module_value(&ir, function->workgroup_size[axis]);
        wgsl_use_module_value(&ir, function->subgroup_size);
    }
}

// Fills in `module_texts`. What cannot be inlined is declared as one more override.
static void wgsl_put_module_scope(WgslWriter *writer) {
    Printer *printer = &writer->printer;
    Function *scope = printer->shader->module_scope;
    Value first_user = scope->insts.count;
    wgsl_use_module_values(printer->shader);
    printer_begin_function(printer, scope);
    writer->module_texts = NEW(printer->shader->context, Text, first_user);
    uint32_t joins = 0;
    for (Value value = 1; value < scope->insts.count; value++) {
        const Inst *inst = printer_inst(printer, value);
        Plan *plan = printer_plan(printer, value);
        plan->is_logical = inst->type == TYPE_BOOL && (inst->op == OP_AND || inst->op == OP_OR);
        if (value >= first_user) {
            Buffer text = {.context = printer->shader->context};
            Diversion diversion = printer_divert(printer);
            put_value(printer, inst->a, BINDS_AS_SUM); // as a template's argument may be
            printer_resume(printer, &diversion, &text);
            writer->module_texts[inst->a] = (Text){text.data, (uint32_t)text.size};
        } else if (plan->role == ROLE_NAMED && type_is_scalar(inst->type)) {
            plan->name = names_claim(&printer->names, TEXT_LITERAL("derived"));
            put_format(printer, "override %t = ", plan->name);
            put_definition(printer, value, BINDS_ANYHOW);
            put(printer, ";\n");
        } else if (plan->role == ROLE_NAMED && inst->op != OP_VAR && joins++ < WGSL_MOST_JOINS) {
            plan->role = ROLE_INLINE; // an override is a scalar
        } else if (plan->role > ROLE_INLINE) {
            context_fail(printer->shader->context, NO_SPAN,
                         "an override expression is too deep to write");
        }
    }
}

// ---- Functions ---------------------------------------------------------------------------------

static void wgsl_put_stage(Printer *printer, const Function *function) {
    static const char *const stages[] = {"", "@vertex", "@fragment", "@compute @workgroup_size("};
    put(printer, stages[function->stage]);
    if (function->stage == UMBER_COMPUTE) {
        wgsl_check_workgroup_size(printer, function);
        for (uint32_t axis = 0; axis < 3 && function->workgroup_size[axis]; axis++) {
            if (axis > 0) put(printer, ", ");
            Value size = function->workgroup_size[axis];
            // With no suffix a constant suits overrides of either sign.
            if (value_is_constant(size) && constant_bits(printer->pool, size) <= INT32_MAX)
                put_decimal(printer, constant_bits(printer->pool, size));
            else
                wgsl_put_module_value(printer, size);
        }
        put_char(printer, ')');
    }
    if (function->subgroup_size) {
        wgsl_writer_of(printer)->extensions |=
            UMBER_WGSL_SUBGROUPS | UMBER_WGSL_SUBGROUP_SIZE_CONTROL;
        put(printer, " @subgroup_size(");
        wgsl_put_module_value(printer, function->subgroup_size);
        put_char(printer, ')');
    }
    put_char(printer, '\n');
}

static void wgsl_put_function(Printer *printer, uint32_t index) {
    Function *function = printer->shader->functions.items[index];
    printer_begin_function(printer, function);
    put_char(printer, '\n');
    if (function->stage) wgsl_put_stage(printer, function);
    put_format(printer, "fn %t(", printer->function_names[index]);
    for (Value value = 1; value <= function->parameter_count; value++) {
        wgsl_check_declared_type(printer, printer_type(printer, value), function->span);
        if (value > 1) put(printer, ", ");
        if (function->parameter_io) wgsl_put_io(printer, function->parameter_io[value - 1]);
        put_text(printer, printer_name_local(printer, value));
        put(printer, ": ");
        wgsl_put_type(printer, printer_type(printer, value));
    }
    put_char(printer, ')');
    if (function->result != TYPE_VOID) {
        wgsl_check_declared_type(printer, function->result, function->span);
        put(printer, " -> ");
        wgsl_put_io(printer, function->result_io);
        wgsl_put_type(printer, function->result);
    }
    put_open(printer);
    put_body(printer);
    put_close(printer);
}

// ---- The module --------------------------------------------------------------------------------

static void wgsl_put_directives(const WgslWriter *writer, Buffer *text) {
    const Shader *shader = writer->printer.shader;
    for (uint32_t bit = 1; bit <= writer->extensions; bit <<= 1) {
        if (writer->extensions & bit)
            buffer_format(text, "enable %s;\n", wgsl_spelling(WORD_EXTENSION, bit));
    }
    if (shader->has_nonuniform_derivatives && writer->traits & IS_DERIVATIVE)
        buffer_add_string(text, "diagnostic(off, derivative_uniformity);\n");
    if (shader->has_nonuniform_subgroups && writer->traits & IS_SUBGROUP)
        buffer_add_string(text, "diagnostic(off, subgroup_uniformity);\n");
    if (text->size) buffer_add_char(text, '\n');
}

static bool wgsl_character_joins_words(char character) {
    uint8_t lower_case = (uint8_t)character | 0x20;
    return (lower_case >= 'a' && lower_case <= 'z') || (character >= '0' && character <= '9') ||
           character == '_' || (uint8_t)character >= 0x80;
}

// Whether two tokens that end and start so would be read as others with no blank between them.
static bool wgsl_tokens_fuse(char last, char next) {
    if (wgsl_character_joins_words(last)) return wgsl_character_joins_words(next);
    return (last == next && (next == '-' || next == '&')) || (last == '>' && next == '=') ||
           (last == '/' && next == '*');
}

static void wgsl_remove_blanks(Buffer *text) {
    char *data = text->data;
    size_t size = 0;
    bool follows_blank = false;
    for (size_t i = 0; i < text->size; i++) {
        char next = data[i];
        if (next == ' ' || next == '\n') {
            follows_blank = size > 0;
            continue;
        }
        if (follows_blank && wgsl_tokens_fuse(data[size - 1], next)) data[size++] = ' ';
        if (next == '}' && data[size - 1] == ',') size--;
        data[size++] = next;
        follows_blank = false;
    }
    text->size = size;
}

static const Dialect wgsl_dialect = {
    .is_wgsl = true,
    .is_reserved = wgsl_name_is_reserved,
    .is_identifier = wgsl_name_is_identifier,
    .take_names = wgsl_take_builtin_names,
    .needs = wgsl_inst_needs,
    .type = wgsl_put_type,
    .constant = wgsl_put_constant,
    .expression = wgsl_put_expression,
    .statement = wgsl_put_statement,
    .declare = wgsl_declare_local,
    .declare_struct = wgsl_declare_struct,
    .declare_constant = wgsl_declare_constant,
};

Buffer wgsl_write(Shader *shader) {
    shader->keeps_runtime_values = true;
    lower_jumps(shader, (JumpRules){.continue_leaves_switch = true,
                                    .continue_leaves_block = true,
                                    .has_continuing = true,
                                    .chain_depth = WGSL_CHAIN_DEPTH});
    wgsl_keep_run_time_values(shader);

    WgslWriter writer = {.extensions = 0};
    Printer *printer = &writer.printer;
    printer_begin(printer, shader, &wgsl_dialect);
    if (shader->module_scope) wgsl_put_module_scope(&writer);
    for (uint32_t i = 0; i < shader->globals.count; i++)
        wgsl_put_global(printer, i);
    for (uint32_t i = 0; i < shader->functions.count; i++)
        wgsl_put_function(printer, i);

    Buffer text = {.context = shader->context};
    wgsl_put_directives(&writer, &text);
    size_t blank_line = printer->out.size && printer->out.data[0] == '\n';
    buffer_add(&text, printer->declarations.data, printer->declarations.size);
    if (printer->out.size)
        buffer_add(&text, printer->out.data + blank_line, printer->out.size - blank_line);
    if (shader->options->minify) wgsl_remove_blanks(&text);
    return text;
}
