// Writes a GLSL shader: the passes before it, its functions, and the order of its parts.
#include "glsl/write.h"

#include "glsl/writer.h"
#include "lower/demote.h"
#include "lower/jumps.h"
#include "lower/layout.h"

// Longer chains of `else if` are flattened. ANGLE allows 256 levels of statements in all.
enum { GLSL_CHAIN_DEPTH = 48 };

static void glsl_declare_local(Printer *printer, Value value, Text name) {
    const Inst *inst = printer_inst(printer, value);
    if (printer_plan(printer, value)->is_precise || glsl_is_precise_call(printer, inst))
        put(printer, "precise ");
    glsl_put_declarator(
        printer, inst->op == OP_VAR ? type_element(printer->pool, inst->type) : inst->type, name);
}

// A struct waits until its type is printed, which that of a block never is.
static void glsl_defer_struct(Printer *printer, Type type) {
    (void)printer, (void)type;
}

static const Dialect glsl_dialect = {
    .is_reserved = glsl_is_reserved,
    .take_names = glsl_name_interface,
    .needs = glsl_needs,
    .type = glsl_put_type,
    .constant = glsl_put_constant,
    .expression = glsl_put_expression,
    .statement = glsl_put_statement,
    .declare = glsl_declare_local,
    .declare_struct = glsl_defer_struct,
    .declare_constant = glsl_declare_constant,
};

static void glsl_put_function(Printer *printer, uint32_t index) {
    Function *function = printer->shader->functions.items[index];
    bool is_entry = function == printer->shader->entry;
    printer_begin_function(printer, function);
    if (is_entry) function->name = printer->function_names[index] = TEXT_LITERAL("main");
    put_format(printer, "\n%T %t(", function->result, printer->function_names[index]);
    for (Value parameter = 1; parameter <= function->parameter_count; parameter++) {
        Type type = printer_type(printer, parameter);
        if (parameter > 1) put(printer, ", ");
        if (type_kind(printer->pool, type) == KIND_POINTER) {
            put(printer, "inout ");
            type = type_element(printer->pool, type);
        }
        glsl_put_declarator(printer, type, printer_name_local(printer, parameter));
    }
    put_char(printer, ')');
    put_open(printer);
    if (is_entry) glsl_put_prologue(printer);
    put_body(printer);
    put_close(printer);
}

static bool glsl_has_strict_floats(const Shader *shader) {
    if (!shader->options->fast_math) return true;
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        const Function *function = shader->functions.items[i];
        for (Value value = 1; value < function->insts.count; value++) {
            if (function->insts.items[value].flags & INST_PRECISE) return true;
        }
    }
    return false;
}

Buffer glsl_write(Shader *shader) {
    lower_layouts(shader, LAYOUTS_IMPLIED);
    lower_demote(shader);
    lower_jumps(shader,
                (JumpRules){.continue_leaves_switch = true, .chain_depth = GLSL_CHAIN_DEPTH});
#ifdef UMBER_VALIDATE_IR
    shader_validate(shader, "the passes for GLSL");
#endif

    GlslWriter writer = {.version = shader->options->glsl_version};
    Printer *printer = &writer.printer;
    writer.is_es = glsl_version_is_es(writer.version);
    writer.sampler_uses = NEW(shader->context, uint8_t, shader->globals.count + 1);
    shader->version = writer.version;
    printer_begin(printer, shader, &glsl_dialect);
    printer->marks_precise = glsl_has(printer, GLSL_PRECISE) && glsl_has_strict_floats(shader);
    if (shader->entry->stage == UMBER_COMPUTE)
        glsl_require(printer, GLSL_COMPUTE, shader->entry->span);
    for (uint32_t i = 0; i < shader->functions.count; i++)
        glsl_put_function(printer, i);

    // Each part is printed after those that follow it, since they decide what it must hold.
    Buffer functions = printer->out;
    printer->out = (Buffer){.context = shader->context};
    glsl_put_interface(printer);
    Buffer interface = printer->out;
    printer->out = (Buffer){.context = shader->context};
    glsl_put_preamble(printer);
    buffer_grow(&printer->out, printer->declarations.size + interface.size + functions.size);
    buffer_add(&printer->out, printer->declarations.data, printer->declarations.size);
    buffer_add(&printer->out, interface.data, interface.size);
    buffer_add(&printer->out, functions.data, functions.size);
    return printer->out;
}
