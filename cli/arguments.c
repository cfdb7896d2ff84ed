// Reads the command line. Flags that are not the command's own go to the library by name.
#include "cli.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define ANY_COMMAND (~0u)
#define FIELD(name) offsetof(Arguments, name)

static const Flag flags[] = {
    {"output", 'o', "PATH", COMMAND_COMPILE | COMMAND_REFLECT, FIELD(output),
     "where to write (default: stdout); a folder for several outputs"},
    {"all-entries", 0, NULL, COMMAND_COMPILE | COMMAND_CHECK, FIELD(all_entries),
     "take every entry point"},
    {"header", 0, NULL, COMMAND_COMPILE, FIELD(header), "write a C array, as for a PATH in .h"},
    {"header-name", 0, "NAME", COMMAND_COMPILE, FIELD(header_name),
     "the array's name (default: the file's)"},
    {"reflection", 0, "PATH", COMMAND_COMPILE, FIELD(reflection_output),
     "also write the reflection, as JSON"},
    {"root-signature-output", 0, "PATH", COMMAND_COMPILE, FIELD(root_signature_output),
     "also write the root signature alone"},
    {"svg", 0, "PATH", COMMAND_COST, FIELD(svg_output), "also draw a flame graph"},
    {"link-file", 0, "FILE", ANY_COMMAND, FIELD(link_file), "the file with the other stage"},
    {"options", 0, "FILE", ANY_COMMAND, FIELD(options_file),
     "read `name = value` lines; later flags win"},
    {"json", 0, NULL, COMMAND_COMPILE | COMMAND_CHECK | COMMAND_COST, FIELD(json),
     "report as JSON, on stdout unless the code goes there"},
    {"color", 0, "auto|always|never", ANY_COMMAND, FIELD(color), "colour in messages"},
    {"jobs", 'j', "N", COMMAND_COMPILE | COMMAND_CHECK, FIELD(jobs),
     "files at a time (default: one for each core)"},
    {"quiet", 'q', NULL, COMMAND_COMPILE | COMMAND_CHECK, FIELD(quiet), "no progress or summary"},
    {"time", 0, NULL, COMMAND_COMPILE | COMMAND_CHECK, FIELD(time), "print each phase's time"},
    {"help", 'h', NULL, ANY_COMMAND, FIELD(help), "show this text"},
};
enum { FLAG_COUNT = sizeof flags / sizeof *flags };

static const char *const extensions[] = {
    [UMBER_DXIL] = ".dxil", [UMBER_HLSL] = ".hlsl", [UMBER_SPIRV] = ".spv",
    [UMBER_GLSL] = ".glsl", [UMBER_WGSL] = ".wgsl",
};

const Flag *cli_flag(size_t index) {
    return index < FLAG_COUNT ? &flags[index] : NULL;
}

char cli_option_letter(const char *name) {
    return strcmp(name, "entry") == 0 || strcmp(name, "target") == 0 ? name[0] : '\0';
}

const char *cli_target_extension(UmberTarget target) {
    return extensions[target];
}

bool cli_has_extension(const char *path, const char *extension) {
    size_t length = strlen(path), wanted = strlen(extension);
    if (length < wanted) return false;
    for (size_t i = 0; i < wanted; i++)
        if (tolower((unsigned char)path[length - wanted + i]) != extension[i]) return false;
    return true;
}

// A word that starts with a dash, taken apart.
typedef struct {
    Text name;   // with its dashes
    char letter; // of a short flag
    const char *value;
} Word;

static Word split_word(const char *text) {
    Word word = {0};
    bool is_long = text[1] == '-';
    size_t length = is_long ? strcspn(text, "=") : 2;
    if (!is_long) word.letter = text[1];
    if (text[length]) word.value = text + length + (text[length] == '=');
    cli_append(&word.name, text, length);
    return word;
}

static bool word_is(const Word *word, const char *name, char letter) {
    return word->letter ? word->letter == letter : strcmp(word->name.data + 2, name) == 0;
}

static bool fail_unknown_flag(Report *report, CommandBit command, const char *text) {
    size_t count = 0, option_count = 0;
    while (umber_option_info(option_count).name)
        option_count++;
    const char **names = cli_allocate(FLAG_COUNT + option_count, sizeof *names);
    for (size_t i = 0; i < FLAG_COUNT; i++)
        if (flags[i].commands & command) names[count++] = flags[i].name;
    for (size_t i = 0; i < option_count; i++)
        names[count++] = umber_option_info(i).name;
    const char *nearest = umber_nearest_name(text + strspn(text, "-"), names, count);
    free(names);
    if (nearest) return cli_fail(report, "unknown flag '%s'; did you mean '--%s'?", text, nearest);
    return cli_fail(report, "unknown flag '%s'; --help lists the flags", text);
}

static bool read_options_file(Report *report, Arguments *arguments, const char *path) {
    size_t limit = umber_default_limits().source_size;
    Text text = {0};
    bool ok = cli_read(report, path, limit, &text);
    if (ok && text.size > limit)
        ok = cli_fail(report, "'%s' is too large for an options file", path);
    if (ok && umber_options_read(arguments->options, cli_bytes(&text)) != UMBER_OK)
        ok = cli_fail(report, "%s: %s", path, umber_options_error(arguments->options));
    cli_text_free(&text);
    return ok;
}

static bool set_flag(Report *report, Arguments *arguments, const Flag *flag, const char *value) {
    void *field = (char *)arguments + flag->field;
    if (!flag->value) {
        *(bool *)field = true;
        return !value || cli_fail(report, "--%s takes no value", flag->name);
    }
    *(const char **)field = value;
    return field != &arguments->options_file || read_options_file(report, arguments, value);
}

// Such as `-entry`, which would otherwise be read as `-e ntry`.
static bool lacks_second_dash(const char *text) {
    for (size_t i = 0; i < FLAG_COUNT; i++)
        if (strcmp(text + 1, flags[i].name) == 0) return true;
    for (size_t i = 0; umber_option_info(i).name; i++)
        if (strcmp(text + 1, umber_option_info(i).name) == 0) return true;
    return false;
}

// Applies the flag at `*next`, and moves past it and its value.
static bool read_flag(Report *report, Arguments *arguments, CommandBit command, char ***next) {
    const char *text = *(*next)++;
    if (lacks_second_dash(text)) return fail_unknown_flag(report, command, text);
    Word word = split_word(text);
    const Flag *flag = NULL;
    for (size_t i = 0; i < FLAG_COUNT; i++)
        if (word_is(&word, flags[i].name, flags[i].letter)) flag = &flags[i];
    UmberOptionInfo option = {0};
    for (size_t i = 0; !flag && (option = umber_option_info(i)).name; i++)
        if (word_is(&word, option.name, cli_option_letter(option.name))) break;

    const char *form = flag ? flag->value : option.value;
    bool value_follows = **next && strncmp(**next, "--", 2) != 0;
    if (form && !word.value && value_follows) word.value = *(*next)++;
    bool ok;
    if (!flag && !option.name) {
        ok = fail_unknown_flag(report, command, word.letter ? text : word.name.data);
    } else if (flag && !(flag->commands & command)) {
        ok = cli_fail(report, "this command does not take %s", word.name.data);
    } else if (form && !word.value) {
        ok = cli_fail(report, "%s needs a value: %s", word.name.data, form);
    } else if (flag) {
        ok = set_flag(report, arguments, flag, word.value);
    } else {
        ok = umber_options_set(arguments->options, option.name, word.value) == UMBER_OK ||
             cli_fail(report, "%s", umber_options_error(arguments->options));
    }
    cli_text_free(&word.name);
    return ok;
}

static bool check_values(Report *report, Arguments *arguments) {
    const char *color = arguments->color, *jobs = arguments->jobs;
    if (color && strcmp(color, "auto") && strcmp(color, "always") && strcmp(color, "never"))
        return cli_fail(report, "--color takes auto, always or never, not '%s'", color);
    if (!jobs) return true;
    char *end;
    long count = strtol(jobs, &end, 10);
    if (*end || count < 1) return cli_fail(report, "--jobs takes a count from 1, not '%s'", jobs);
    arguments->thread_count = (size_t)count;
    return true;
}

static bool check_outputs(Report *report, const Arguments *arguments) {
    const char *outputs[] = {arguments->output, arguments->reflection_output,
                             arguments->root_signature_output, arguments->svg_output};
    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++) {
        if (!cli_spares_source(report, outputs[i], arguments->link_file)) return false;
        for (size_t j = 0; j < arguments->file_count; j++)
            if (!cli_spares_source(report, outputs[i], arguments->files[j])) return false;
    }
    return true;
}

static UmberTarget target_of_path(const char *path) {
    for (size_t i = 0; path && i < sizeof extensions / sizeof *extensions; i++)
        if (cli_has_extension(path, extensions[i])) return (UmberTarget)i;
    bool names_stage =
        path && (cli_has_extension(path, ".vert") || cli_has_extension(path, ".frag") ||
                 cli_has_extension(path, ".comp"));
    return names_stage ? UMBER_GLSL : UMBER_DXIL;
}

bool cli_parse_arguments(Report *report, CommandBit command, char **words, Arguments *arguments) {
    size_t count = 0;
    while (words[count])
        count++;
    arguments->files = cli_allocate(count, sizeof *arguments->files);
    arguments->options = umber_options_new(NULL);
    if (!arguments->options) return cli_fail(report, "out of memory");

    // A value that no flag can set shows afterwards whether a flag or a file named the target.
    const UmberTarget unnamed = (UmberTarget)(UMBER_WGSL + 1);
    UmberEmitOptions *emit = umber_options_for_emit(arguments->options);
    emit->target = unnamed;
    for (bool only_files = false; *words;) {
        if (only_files || (*words)[0] != '-' || (*words)[1] == '\0') {
            arguments->files[arguments->file_count++] = *words++;
        } else if (strcmp(*words, "--") == 0) {
            only_files = true;
            words++;
        } else if (!read_flag(report, arguments, command, &words)) {
            return false;
        }
    }
    if (emit->target == unnamed)
        emit->target = target_of_path(command == COMMAND_COMPILE ? arguments->output : NULL);
    if (arguments->root_signature_output) emit->root_signature = true;
    return check_values(report, arguments) && check_outputs(report, arguments);
}

void cli_free_arguments(Arguments *arguments) {
    free(arguments->files);
    umber_options_free(arguments->options);
}
