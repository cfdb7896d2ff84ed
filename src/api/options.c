// Options as text: one table serves flags, options files, bindings, --help and the cache key.
#include "api/options.h"

#include "base/array.h"
#include "base/spelling.h"
#include "base/table.h"
#include "base/unicode.h"
#include "wgsl/number.h"

#include <math.h>

struct UmberOptions {
    OptionValues values;
    Context context;
    const char *error;
    ARRAY(UmberOverride) overrides;
    Table override_numbers; // by name, from 1
    ARRAY(UmberBindingPoint) unchecked_bindings;
    ARRAY(UmberLayoutEntry) layout;
    ARRAY(UmberBindingRegister) registers;
    ARRAY(UmberRootConstant) root_constants;
    UmberRegister constant_buffer;

    // What is being read.
    UmberBytes file;
    uint32_t line; // of the file, or 0
    const char *name, *value;
    const OptionRow *row;
    const char *next; // in `value`
};

void option_fail(Context *context, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    context_report_list(context, UMBER_ERROR, NO_SPAN, format, arguments);
    va_end(arguments);
    context_stop(context, UMBER_BAD_OPTIONS);
}

Text option_name_of(const char *names, uint32_t index) {
    for (; index; index--) {
        const char *separator = strchr(names, '|');
        if (!separator) return (Text){0};
        names = separator + 1;
    }
    return (Text){names, (uint32_t)strcspn(names, "|")};
}

static uint32_t option_name_count(const char *names) {
    uint32_t count = 1;
    for (; *names; names++)
        count += *names == '|';
    return count;
}

const char *option_stage_name(UmberStage stage) {
    static const char *const names[] = {"none", "vertex", "fragment", "compute"};
    return names[stage];
}

uint64_t option_load(const void *field, size_t size) {
    if (size == sizeof(uint8_t)) return *(const uint8_t *)field;
    return size == sizeof(uint32_t) ? *(const uint32_t *)field : *(const size_t *)field;
}

static void option_store(void *field, size_t size, uint64_t value) {
    if (size == sizeof(uint8_t)) {
        *(uint8_t *)field = (uint8_t)value;
    } else if (size == sizeof(uint32_t)) {
        *(uint32_t *)field = (uint32_t)value;
    } else {
        *(size_t *)field = (size_t)value;
    }
}

void option_copy_struct(void *ours, size_t size, const void *callers) {
    size_t given = callers ? *(const size_t *)callers : 0; // `struct_size` comes first
    if (callers && (given == 0 || given > size)) given = size;
    if (given) memcpy(ours, callers, given);
    memset((char *)ours + given, 0, size - given);
}

// ---- The pieces of a value ---------------------------------------------------------------------

static _Noreturn void option_fail_form(UmberOptions *options) {
    const char *form = options->row->info.value;
    option_fail(&options->context, "'%s' takes %s, not '%s'", options->name,
                form ? form : "true or false", options->value);
}

static bool option_accept(UmberOptions *options, char mark) {
    if (*options->next != mark) return false;
    options->next += 1 + strspn(options->next + 1, " ");
    return true;
}

static void option_expect(UmberOptions *options, char mark) {
    if (!option_accept(options, mark)) option_fail_form(options);
}

static void option_expect_end(UmberOptions *options) {
    if (*options->next) option_fail_form(options);
}

static uint64_t option_read_number(UmberOptions *options, uint64_t largest) {
    const char *start = options->next;
    uint64_t number = 0;
    for (; *options->next >= '0' && *options->next <= '9'; options->next++) {
        uint64_t digit = (uint64_t)(*options->next - '0');
        if (digit > largest || number > (largest - digit) / 10)
            option_fail(&options->context,
                        "a number in '%s' is over %llu, the most that '%s' takes", options->value,
                        (unsigned long long)largest, options->name);
        number = number * 10 + digit;
    }
    if (options->next == start) option_fail_form(options);
    return number;
}

static uint32_t option_read_u32(UmberOptions *options) {
    return (uint32_t)option_read_number(options, UINT32_MAX);
}

// Reads one of `names`, and gives its place among them.
static uint32_t option_read_name(UmberOptions *options, const char *names) {
    Suggestion suggestion = {.mistyped = {options->next, (uint32_t)strcspn(options->next, ",=@")}};
    Text word = suggestion.mistyped;
    options->next += word.length;
    Buffer choices = {.context = &options->context};
    for (uint32_t i = 0, count = option_name_count(names); i < count; i++) {
        Text name = option_name_of(names, i);
        if (name.length == 0) continue;
        if (text_equal(name, word)) return i;
        suggestion_consider(&suggestion, name);
        buffer_add_string(&choices, choices.size ? ", " : "");
        buffer_add_text(&choices, name);
    }
    if (suggestion.nearest.length && options->row->kind != OPTION_VERSION)
        option_fail(&options->context, "'%s' does not take '%.*s'; did you mean '%.*s'?",
                    options->name, TEXT_ARGUMENTS(word), TEXT_ARGUMENTS(suggestion.nearest));
    option_fail(&options->context, "'%s' does not take '%.*s'; the choices are %s", options->name,
                TEXT_ARGUMENTS(word), buffer_string(&choices));
}

static UmberBindingPoint option_read_binding_point(UmberOptions *options) {
    UmberBindingPoint point = {.group = option_read_u32(options)};
    option_expect(options, ':');
    point.binding = option_read_u32(options);
    return point;
}

static UmberRegister option_read_register(UmberOptions *options) {
    UmberRegister target = {.index = option_read_u32(options)};
    if (option_accept(options, ',')) target.space = option_read_u32(options);
    return target;
}

// "6.2" is 62, and "300es" is 300.
static uint32_t option_version_number(Text name) {
    uint32_t number = 0;
    for (uint32_t i = 0; i < name.length; i++)
        if (name.data[i] >= '0' && name.data[i] <= '9') number = number * 10 + (name.data[i] - '0');
    return number;
}

// ---- Options with code of their own ------------------------------------------------------------

// Adds to a list, and points the emit options at it.
#define OPTION_APPEND(options, list, count_field, item)                                            \
    (ARRAY_PUSH(&(options)->context, (options)->list, item),                                       \
     (options)->values.emit.list = (options)->list.items,                                          \
     (options)->values.emit.count_field = (options)->list.count)

// A number as WGSL writes it, with a sign, or a bool.
static double option_read_real(UmberOptions *options) {
    double sign = option_accept(options, '-') ? -1 : 1;
    if (sign > 0) option_accept(options, '+');
    const char *digits = options->next + (*options->next == '.');
    if (*digits < '0' || *digits > '9') {
        const double named[] = {0, 1, INFINITY, NAN};
        return sign * named[option_read_name(options, "false|true|inf|nan")];
    }
    // A whole number is read as a float, since it may be too large for an integer.
    if (options->next[strspn(options->next, "0123456789")] == '\0')
        options->next = text_format(&options->context, "%s.", options->next).data;
    WgslNumber number;
    wgsl_read_number((const uint8_t *)options->next, &number);
    if (number.error) option_fail(&options->context, "in '%s': %s", options->value, number.error);
    options->next = (const char *)number.end;
    return sign * (number.is_float ? number.real : (double)number.integer);
}

static void option_read_override(UmberOptions *options) {
    const char *equals = strrchr(options->value, '=');
    if (!equals || equals == options->value) option_fail_form(options);
    Text name = {options->value, (uint32_t)(equals - options->value)};
    options->next = equals + 1;
    UmberOverride override = {.name = text_to_string(&options->context, name)};
    override.value = option_read_real(options);
    option_expect_end(options);
    uint32_t hash = hash_bytes(name.data, name.length);
    TableProbe probe = table_probe(&options->override_numbers, hash);
    for (uint32_t number; (number = table_next(&probe));) {
        UmberOverride *earlier = &options->overrides.items[number - 1];
        if (strcmp(earlier->name, override.name) != 0) continue;
        *earlier = override;
        return;
    }
    OPTION_APPEND(options, overrides, override_count, override);
    table_add(&options->context, &options->override_numbers, hash, options->overrides.count);
}

static void option_read_unchecked_binding(UmberOptions *options) {
    UmberBindingPoint point = option_read_binding_point(options);
    option_expect_end(options);
    OPTION_APPEND(options, unchecked_bindings, unchecked_binding_count, point);
}

static void option_read_layout_entry(UmberOptions *options) {
    enum { DYNAMIC, COUNT = UMBER_COMPUTE + 1 }; // the words between them are the stages
    UmberBindingPoint point = option_read_binding_point(options);
    UmberLayoutEntry entry = {.group = point.group, .binding = point.binding};
    option_expect(options, '=');
    entry.kind = (UmberBindingKind)option_read_name(options, NAMES_OF_BINDING_KINDS);
    while (option_accept(options, ',')) {
        uint32_t word = option_read_name(options, "dynamic|vertex|fragment|compute|count");
        if (word == DYNAMIC) {
            entry.dynamic_offset = true;
        } else if (word == COUNT) {
            option_expect(options, '=');
            entry.count = option_read_u32(options);
        } else {
            entry.visibility |= UMBER_STAGE_BIT(word);
        }
    }
    option_expect_end(options);
    OPTION_APPEND(options, layout, layout_count, entry);
}

static void option_read_binding_register(UmberOptions *options) {
    UmberBindingPoint point = option_read_binding_point(options);
    UmberBindingRegister row = {.group = point.group, .binding = point.binding};
    if (option_accept(options, '.'))
        row.part = (UmberBindingPart)option_read_name(options, NAMES_OF_BINDING_PARTS);
    option_expect(options, '=');
    row.target = option_read_register(options);
    option_expect_end(options);
    OPTION_APPEND(options, registers, register_count, row);
}

static void option_read_root_constant(UmberOptions *options) {
    UmberRootConstant constant = {0};
    constant.kind = (UmberRootConstantKind)option_read_name(options, NAMES_OF_ROOT_CONSTANTS);
    if (constant.kind == UMBER_DYNAMIC_OFFSET || constant.kind == UMBER_BUFFER_SIZE) {
        option_expect(options, '@');
        UmberBindingPoint point = option_read_binding_point(options);
        constant.group = point.group;
        constant.binding = point.binding;
    }
    option_expect(options, '=');
    constant.buffer = option_read_register(options);
    if (option_accept(options, '+')) constant.offset = option_read_u32(options);
    option_expect_end(options);
    OPTION_APPEND(options, root_constants, root_constant_count, constant);
}

static void option_read_constant_buffer(UmberOptions *options) {
    UmberRegister target = option_read_register(options);
    option_expect_end(options);
    options->constant_buffer = target;
    options->values.emit.constant_buffer = &options->constant_buffer;
}

// ---- The table ---------------------------------------------------------------------------------

#define OPTION_FIELD(field) offsetof(OptionValues, field), sizeof(((OptionValues *)0)->field)
#define OPTION_ROW(kind, field, name, form, names, help)                                           \
    {                                                                                              \
        {name, form, help, OPTION_TOPIC}, names, OPTION_##kind, OPTION_FIELD(field),               \
            OPTION_SHAPES, NULL                                                                    \
    }
#define OPTION_SWITCH_ROW(field, name, help) OPTION_ROW(SWITCH, emit.field, name, NULL, NULL, help)
#define OPTION_OTHER_ROW(read, name, form, help)                                                   \
    { {name, form, help, OPTION_TOPIC}, NULL, OPTION_OTHER, 0, 0, true, option_read_##read }

static const OptionRow option_rows[] = {
#include "api/options.def"
};

const OptionRow *option_row(size_t index) {
    return index < COUNT_OF(option_rows) ? &option_rows[index] : NULL;
}

UmberOptionInfo umber_option_info(size_t index) {
    return index < COUNT_OF(option_rows) ? option_rows[index].info : (UmberOptionInfo){0};
}

static bool option_is_in_range(const OptionRow *row, uint64_t value) {
    uint32_t count = option_name_count(row->names);
    if (row->kind == OPTION_CHOICE) return value < count;
    if (row->kind == OPTION_FLAGS) return value >> count == 0;
    for (uint32_t i = 0; i < count; i++)
        if (option_version_number(option_name_of(row->names, i)) == value) return true;
    return false;
}

void option_check_ranges(Context *context, const UmberEmitOptions *options) {
    for (const OptionRow *row = option_rows; row < option_rows + COUNT_OF(option_rows); row++) {
        if (!row->names || row->kind == OPTION_FIELDS || row->offset < offsetof(OptionValues, emit))
            continue;
        const char *field = (const char *)options + (row->offset - offsetof(OptionValues, emit));
        uint64_t value = option_load(field, row->size);
        if (value && !option_is_in_range(row, value))
            option_fail(context, "%llu is no value of the option '%s'", (unsigned long long)value,
                        row->info.name);
    }
}

// ---- Setting -----------------------------------------------------------------------------------

static uint32_t option_read_bits(UmberOptions *options, const OptionRow *row) {
    if (strcmp(options->value, "none") == 0) {
        options->next += strlen("none");
        return 0;
    }
    uint32_t bits = 0;
    do {
        uint64_t bit =
            row->names ? option_read_name(options, row->names) : option_read_number(options, 31);
        bits |= 1u << bit;
    } while (option_accept(options, ','));
    return bits;
}

// A value that is refused changes nothing.
static void option_read_value(UmberOptions *options, const OptionRow *row) {
    char *field = (char *)&options->values + row->offset;
    size_t size = row->size;
    uint64_t value = 0;
    switch (row->kind) {
    case OPTION_OTHER: row->read(options); return;
    case OPTION_STRING:
        if (!*options->value) option_fail_form(options);
        *(const char **)field = text_to_string(&options->context, text_from(options->value));
        return;
    case OPTION_SWITCH: value = option_read_name(options, "false|true"); break;
    case OPTION_CHOICE: value = option_read_name(options, row->names); break;
    case OPTION_MASK: value = option_read_bits(options, row); break;
    case OPTION_FLAGS:
        value = option_read_bits(options, row);
        if (value) value |= option_load(field, size);
        break;
    case OPTION_VERSION:
        value = option_read_name(options, row->names);
        value = option_version_number(option_name_of(row->names, (uint32_t)value));
        break;
    case OPTION_FIELDS:
        size /= option_name_count(row->names);
        field += size * option_read_name(options, row->names);
        option_expect(options, '=');
        // fall through
    case OPTION_NUMBER:
        value = option_read_number(options, size == sizeof(uint32_t) ? UINT32_MAX : SIZE_MAX);
        break;
    }
    option_expect_end(options);
    option_store(field, size, value);
    if (field == (char *)&options->values.emit.kept_locations)
        options->values.emit.trim_outputs = true;
}

static void option_set(void *argument) {
    UmberOptions *options = argument;
    Suggestion suggestion = {.mistyped = text_from(options->name)};
    for (const OptionRow *row = option_rows; row < option_rows + COUNT_OF(option_rows); row++) {
        if (strcmp(row->info.name, options->name) != 0) continue;
        if (!options->value && row->kind != OPTION_SWITCH)
            option_fail(&options->context, "'%s' needs a value: %s", options->name,
                        row->info.value);
        options->row = row;
        options->next = options->value = options->value ? options->value : "true";
        option_read_value(options, row);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(option_rows); i++)
        suggestion_consider(&suggestion, text_from(option_rows[i].info.name));
    if (suggestion.nearest.length)
        option_fail(&options->context, "unknown option '%s'; did you mean '%.*s'?", options->name,
                    TEXT_ARGUMENTS(suggestion.nearest));
    option_fail(&options->context, "unknown option '%s'", options->name);
}

static const char *option_trimmed(Context *context, const char *start, const char *end) {
    while (start < end && strchr(" \t\r", *start))
        start++;
    while (start < end && strchr(" \t\r", end[-1]))
        end--;
    return text_to_string(context, (Text){start, (uint32_t)(end - start)});
}

static void option_read_lines(void *argument) {
    UmberOptions *options = argument;
    Context *context = &options->context;
    UmberBytes file = options->file;
    if (file.size == 0) return;
    if (file.size > context->limits.source_size) option_fail(context, "the options are too long");
    if (memchr(file.data, 0, file.size)) option_fail(context, "the options are not UTF-8 text");
    const char *next = text_to_string(context, (Text){file.data, (uint32_t)file.size});
    next += utf8_mark_length(next, file.size);
    for (options->line = 1; *next; options->line++) {
        const char *end = next + strcspn(next, "#\r\n"), *equals = next + strcspn(next, "=#\r\n");
        options->name = option_trimmed(context, next, equals);
        options->value = equals < end ? option_trimmed(context, equals + 1, end) : NULL;
        if (*options->name || options->value) option_set(options);
        next = end + strcspn(end, "\r\n");
        next += *next == '\r';
        next += *next == '\n';
    }
}

static void option_describe_error(void *argument) {
    UmberOptions *options = argument;
    Context *context = &options->context;
    if (context->messages.count == 0) return;
    const char *text = ARRAY_LAST(context->messages).text;
    options->error = options->line
                         ? text_format(context, "line %u: %s", (unsigned)options->line, text).data
                         : text;
}

static UmberStatus option_run(UmberOptions *options, void (*work)(void *argument)) {
    options->context.messages.count = 0;
    options->line = 0;
    UmberStatus status = context_run(&options->context, work, options);
    options->error = status == UMBER_OK ? "" : "out of memory";
    if (status != UMBER_OK) context_run(&options->context, option_describe_error, options);
    return status;
}

UmberStatus umber_options_set(UmberOptions *options, const char *name, const char *value) {
    options->name = name;
    options->value = value;
    return option_run(options, option_set);
}

UmberStatus umber_options_read(UmberOptions *options, UmberBytes text) {
    options->file = text;
    return option_run(options, option_read_lines);
}

UmberOptions *umber_options_new(const UmberAllocator *allocator) {
    Context context;
    context_init(&context, allocator, NULL);
    UmberOptions *options = context.allocator.allocate(context.allocator.user, sizeof *options);
    if (!options) return NULL;
    *options = (UmberOptions){.context = context, .error = ""};
    options->values.parse.struct_size = sizeof options->values.parse;
    options->values.emit.struct_size = sizeof options->values.emit;
    if (allocator) options->values.parse.allocator = *allocator;
    return options;
}

void umber_options_free(UmberOptions *options) {
    if (options) context_release_owner(&options->context, options, sizeof *options);
}

const char *umber_options_error(const UmberOptions *options) {
    return options->error;
}

void umber_options_link(UmberOptions *options, const UmberModule *module) {
    options->values.emit.linked_module = module;
}

UmberParseOptions *umber_options_for_parse(UmberOptions *options) {
    return &options->values.parse;
}

UmberEmitOptions *umber_options_for_emit(UmberOptions *options) {
    return &options->values.emit;
}

const char *umber_nearest_name(const char *mistyped, const char *const *names, size_t count) {
    Suggestion suggestion = {.mistyped = text_from(mistyped)};
    for (size_t i = 0; i < count; i++)
        suggestion_consider(&suggestion, text_from(names[i]));
    return suggestion.nearest.data;
}
