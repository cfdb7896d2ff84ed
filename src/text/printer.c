// A module's names and declarations, and the printing of characters.
#include "text/plan.h"

// Deeper lines are indented no further, which keeps the output linear in the input.
enum { INDENT_WIDTH = 4, DEEPEST_INDENT = 40 };

// The host looks these up by name. WGSL's interface is the author's, even where it hides a builtin.
static Text printer_claim_interface(Printer *printer, Text name) {
    const Dialect *dialect = printer->dialect;
    if (!dialect->is_wgsl || name.length == 0 || !dialect->is_identifier(name) ||
        dialect->is_reserved(name, true) || !dialect->is_reserved(name, false))
        return names_claim_visible(&printer->names, name);
    return name;
}

static void printer_name_interface(Printer *printer) {
    const Shader *shader = printer->shader;
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        const Function *function = shader->functions.items[i];
        if (function->stage == UMBER_STAGE_NONE) continue;
        printer->function_names[i] = printer_claim_interface(printer, function->name);
    }
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        const Global *global = &shader->globals.items[i];
        if (global->space == SPACE_OVERRIDE)
            printer->global_names[i] = printer_claim_interface(printer, global->name);
    }
}

void printer_begin(Printer *printer, Shader *shader, const Dialect *dialect) {
    Context *context = shader->context;
    bool strip = shader->options->strip_names || (shader->options->minify && dialect->is_wgsl);
    *printer = (Printer){
        .out = {.context = context},
        .declarations = {.context = context},
        .shader = shader,
        .pool = &shader->pool,
        .dialect = dialect,
    };
    names_begin(&printer->names, context,
                (NameRules){dialect->is_reserved, dialect->is_identifier, strip});
    printer->global_names = NEW(context, Text, shader->globals.count + 1);
    printer->function_names = NEW(context, Text, shader->functions.count + 1);
    printer->function_effects = NEW(context, uint8_t, shader->functions.count + 1);

    size_t instructions = 0;
    for (uint32_t i = 0; i < shader->functions.count; i++)
        instructions += shader->functions.items[i]->insts.count;
    enum { BYTES_PER_INSTRUCTION = 16 };
    size_t estimate = BYTES_PER_INSTRUCTION * instructions;
    if (estimate < context->limits.output_size) buffer_grow(&printer->out, estimate);

    printer_name_interface(printer);
    if (dialect->take_names) dialect->take_names(printer);
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        if (printer->global_names[i].length == 0)
            printer->global_names[i] = names_claim(&printer->names, shader->globals.items[i].name);
    }
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        if (printer->function_names[i].length == 0)
            printer->function_names[i] =
                names_claim(&printer->names, shader->functions.items[i]->name);
    }
}

void printer_begin_function(Printer *printer, Function *function) {
    printer->function = function;
    names_begin_function(&printer->names);
    plan_function(printer);
}

Text printer_name_local(Printer *printer, Value value) {
    Text wanted = inst_origin(printer->shader, printer_inst(printer, value))->name;
    return printer_plan(printer, value)->name = names_claim_local(&printer->names, wanted);
}

static uint32_t hash_helper(Helper key) {
    return hash_word(key.kind + 16 * key.variant, (uint64_t)key.type << 32 | key.subject);
}

Text printer_find_helper(const Printer *printer, Helper key) {
    TableProbe probe = table_probe(&printer->helper_table, hash_helper(key));
    for (uint32_t id; (id = table_next(&probe));) {
        const Helper *helper = &printer->helpers.items[id - 1];
        if (helper->kind == key.kind && helper->type == key.type &&
            helper->subject == key.subject && helper->variant == key.variant)
            return helper->name;
    }
    return (Text){0};
}

void printer_add_helper(Printer *printer, Helper helper) {
    Context *context = printer->shader->context;
    ARRAY_PUSH(context, printer->helpers, helper);
    table_add(context, &printer->helper_table, hash_helper(helper), printer->helpers.count);
}

Diversion printer_divert(Printer *printer) {
    Diversion diversion = {printer->out, printer->indent};
    printer->out = (Buffer){.context = printer->out.context};
    printer->indent = 0;
    return diversion;
}

void printer_resume(Printer *printer, const Diversion *diversion, Buffer *destination) {
    if (destination) buffer_add(destination, printer->out.data, printer->out.size);
    printer->out = diversion->out;
    printer->indent = diversion->indent;
}

// Makes `array`, which is indexed by type or constant, as long as `length`, with zeros.
#define PRINTER_COVER(context, array, length)                                                      \
    if ((array).count < (length)) {                                                                \
        ARRAY_RESERVE(context, array, (length) - (array).count);                                   \
        memset((array).items + (array).count, 0,                                                   \
               ((length) - (array).count) * sizeof *(array).items);                                \
        (array).count = (length);                                                                  \
    }

static NEVER_INLINE void printer_declare_struct(Printer *printer, Type type) {
    Context *context = printer->shader->context;
    const Member *members = type_info(printer->pool, type)->members;
    uint32_t count = type_info(printer->pool, type)->count;
    for (uint32_t i = 0; i < count; i++) {
        Type inner = members[i].type;
        while (type_kind(printer->pool, inner) == KIND_ARRAY)
            inner = type_element(printer->pool, inner);
        if (type_kind(printer->pool, inner) == KIND_STRUCT) printer_struct(printer, inner);
    }

    Text name = type_info(printer->pool, type)->name;
    bool is_predeclared = printer->dialect->is_wgsl && printer_is_result_struct(printer, type);
    if (!is_predeclared) name = names_claim_type(&printer->names, name);
    Text *member_names = NEW_UNINITIALIZED(context, Text, count);
    names_begin_struct(&printer->names);
    for (uint32_t i = 0; i < count; i++)
        member_names[i] = is_predeclared ? members[i].name
                                         : names_claim_member(&printer->names, members[i].name, i);
    printer->structs.items[type - FIXED_TYPE_COUNT] = (StructNames){name, member_names};
    if (is_predeclared) return;

    Diversion diversion = printer_divert(printer);
    printer->dialect->declare_struct(printer, type);
    printer_resume(printer, &diversion, &printer->declarations);
}

bool printer_is_result_struct(const Printer *printer, Type type) {
    const TypeInfo *info = type_info(printer->pool, type);
    if (info->kind != KIND_STRUCT || info->count != 2 || info->name.length < 2 ||
        memcmp(info->name.data, "__", 2) != 0)
        return false;
    return type_is_numeric(info->members[0].type) && type_is_numeric(info->members[1].type);
}

const StructNames *printer_struct(Printer *printer, Type type) {
    PRINTER_COVER(printer->shader->context, printer->structs, printer->pool->types.count)
    if (printer->structs.items[type - FIXED_TYPE_COUNT].name.length == 0)
        printer_declare_struct(printer, type);
    return &printer->structs.items[type - FIXED_TYPE_COUNT];
}

Text printer_constant_name(Printer *printer, Value constant) {
    PRINTER_COVER(printer->shader->context, printer->constant_names, printer->pool->constants.count)
    Text name = printer->constant_names.items[value_index(constant)];
    if (name.length) return name;
    bool is_array = type_kind(printer->pool, constant_type(printer->pool, constant)) == KIND_ARRAY;
    name =
        names_claim(&printer->names, is_array ? TEXT_LITERAL("TABLE") : TEXT_LITERAL("CONSTANT"));
    printer->constant_names.items[value_index(constant)] = name;

    Diversion diversion = printer_divert(printer);
    printer->dialect->declare_constant(printer, constant, name);
    printer_resume(printer, &diversion, &printer->declarations);
    return name;
}

void put_indent(Printer *printer) {
    size_t width = INDENT_WIDTH * min_u32(printer->indent, DEEPEST_INDENT);
    memset(buffer_extend(&printer->out, width), ' ', width);
}

void put_open(Printer *printer) {
    put(printer, " {\n");
    printer->indent++;
}

void put_close(Printer *printer) {
    printer->indent--;
    put_indent(printer);
    put(printer, "}\n");
}

void put_format(Printer *printer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    for (const char *next = format; *next; next++) {
        if (*next == '\t') {
            printer->indent -= next[1] == '}';
            put_indent(printer);
            continue;
        }
        if (*next != '%') {
            printer->indent += next[0] == '{' && next[1] == '\n';
            put_char(printer, *next);
            continue;
        }
        switch (*++next) {
        case 's': put(printer, va_arg(arguments, const char *)); break;
        case 't': put_text(printer, va_arg(arguments, Text)); break;
        case 'u': put_decimal(printer, va_arg(arguments, uint32_t)); break;
        case 'v': put_value(printer, va_arg(arguments, Value), BINDS_ANYHOW); break;
        case 'a': put_value(printer, va_arg(arguments, Value), BINDS_AS_ARGUMENT); break;
        case 'o': put_value(printer, va_arg(arguments, Value), BINDS_AS_PREFIX); break;
        case 'p': put_value(printer, va_arg(arguments, Value), BINDS_AS_POSTFIX); break;
        case 'T': printer->dialect->type(printer, va_arg(arguments, Type)); break;
        default: put_char(printer, *next); break;
        }
    }
    va_end(arguments);
}
