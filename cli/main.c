// The `umber` command: picks a subcommand and runs it.
#include "cli.h"

#include <string.h>

static const Command commands[] = {
    {"compile", COMMAND_COMPILE, true, cli_compile, "FILE... [-o PATH] [-t TARGET] [-e ENTRY]",
     "compile WGSL or SPIR-V",
     "The target follows PATH's extension: .dxil, .hlsl, .spv, .glsl or .wgsl. With several\n"
     "files, --all-entries or a folder as PATH, each entry point becomes\n"
     "PATH/FILE.ENTRY.EXTENSION.\n\n"
     "  umber compile blur.wgsl -o blur.dxil\n"
     "  umber compile scene.wgsl -e vertex_main --link fragment_main -o scene.hlsl\n"
     "  umber compile shaders/*.wgsl -t spirv -o build/shaders"},
    {"check", COMMAND_CHECK, true, cli_check, "FILE... [-e ENTRY]",
     "report errors and write nothing",
     "With -e, --all-entries, --override, --device-limit or a link, also makes the checks of\n"
     "pipeline creation."},
    {"reflect", COMMAND_REFLECT, false, cli_reflect, "FILE [-e ENTRY]",
     "describe entry points, bindings and layouts, as JSON",
     "Give it the options that you compile with: they decide the registers."},
    {"cost", COMMAND_COST, false, cli_cost, "FILE [-e ENTRY] [--share-calls MODE] [--budget BYTES]",
     "show which calls make the code large",
     "With --budget, also compiles, and fails with status 1 if the code is larger."},
    {"bench", COMMAND_BENCH, false, cli_bench, "FILE [-t TARGET] [-e ENTRY]",
     "time a compile, from source to output", "The last line is the best time in milliseconds."},
    {"key", COMMAND_KEY, false, cli_key, "FILE [-t TARGET] [-e ENTRY]",
     "print a cache key for a compile", "The key covers the source, the options and the version."},
};
enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static const Command *find_command(Report *report, const char *name) {
    const char *names[COMMAND_COUNT];
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        if (strcmp(name, commands[i].name) == 0) return &commands[i];
        names[i] = commands[i].name;
    }
    const char *nearest = umber_nearest_name(name, names, COMMAND_COUNT);
    if (nearest) {
        cli_fail(report, "unknown command '%s'; did you mean '%s'?", name, nearest);
    } else if (strchr(name, '.')) {
        cli_fail(report, "a command comes first; did you mean 'umber compile %s'?", name);
    } else {
        cli_fail(report, "unknown command '%s'; 'umber --help' lists the commands", name);
    }
    return NULL;
}

// The linked file's errors come in the style that the flags ask for, on the command's own stream.
static UmberModule *load_linked(const Command *command, const Arguments *arguments, Exit *exit) {
    Report report = cli_new_report(arguments);
    UmberModule *linked = cli_load(&report, arguments, arguments->link_file);
    if (linked && arguments->json) { // the command's own array must be the only one
        cli_text_free(&report.shader);
        report.style = UMBER_PLAIN_TEXT;
    }
    *exit = cli_finish_report(&report, cli_json_stream(command->bit, arguments));
    return linked;
}

static void run_command(Report *report, const Command *command, char **words, Text *help) {
    Arguments arguments = {0};
    if (!cli_parse_arguments(report, command->bit, words, &arguments)) {
        // Already reported.
    } else if (arguments.help) {
        cli_describe_command(help, command);
    } else if (arguments.file_count == 0) {
        cli_fail(report, "no file given; usage: umber %s %s", command->name, command->usage);
    } else if (arguments.file_count > 1 && !command->many_files) {
        cli_fail(report, "'umber %s' takes one file", command->name);
    } else {
        UmberModule *linked = NULL;
        if (arguments.link_file) linked = load_linked(command, &arguments, &report->exit);
        umber_options_link(arguments.options, linked);
        if (report->exit == EXIT_OK) report->exit = command->run(&arguments);
        umber_module_free(linked);
    }
    cli_free_arguments(&arguments);
}

int main(int count, char **words) {
    words = system_start(words);
    Report report = cli_new_report(&(Arguments){0});
    Text text = {0};
    const char *first = count > 1 ? words[1] : NULL;
    if (!first) {
        cli_describe_commands(&report.system, commands, COMMAND_COUNT);
        report.exit = EXIT_USAGE;
    } else if (strcmp(first, "--version") == 0) {
        cli_print(&text, "umber %s\n", umber_version());
    } else if (!strcmp(first, "--help") || !strcmp(first, "-h") || !strcmp(first, "help")) {
        const Command *command = count > 2 ? find_command(&report, words[2]) : NULL;
        if (command) cli_describe_command(&text, command);
        if (count == 2) cli_describe_commands(&text, commands, COMMAND_COUNT);
    } else {
        const Command *command = find_command(&report, first);
        if (command) run_command(&report, command, words + 2, &text);
    }
    if (text.size) cli_write(&report, "-", cli_bytes(&text));
    cli_text_free(&text);
    return (int)cli_finish_report(&report, stderr);
}
