// The text of --help, from the tables of commands, flags and library options.
#include "cli.h"

#include <string.h>

void cli_describe_commands(Text *text, const Command *commands, size_t count) {
    cli_print(text,
              "Umber compiles WGSL and SPIR-V to signed DXIL, HLSL, SPIR-V, GLSL and WGSL.\n\n"
              "Usage: umber COMMAND FILE [FLAGS]\n\n");
    for (size_t i = 0; i < count; i++)
        cli_print(text, "  %-9s %s\n", commands[i].name, commands[i].summary);
    cli_print(text,
              "\nFor example: umber compile shader.wgsl -o shader.dxil\n\n"
              "'umber COMMAND --help' lists the flags, and 'umber --version' gives the version.\n"
              "A FILE of '-' is stdin. Exit status: 0 success, 1 the shader is at fault or over a\n"
              "limit, 2 usage or I/O.\n");
}

static void describe_flag(Text *text, char letter, const char *name, const char *value,
                          const char *help) {
    enum { HELP_COLUMN = 34 };
    size_t start = text->size;
    if (letter) cli_print(text, "  -%c, ", letter);
    cli_print(text, "%s--%s", letter ? "" : "      ", name);
    if (value) cli_print(text, " %s", value);
    int padding = HELP_COLUMN - (int)(text->size - start);
    if (padding < 2) {
        cli_print(text, "\n");
        padding = HELP_COLUMN;
    }
    cli_print(text, "%*s%s\n", padding, "", help);
}

void cli_describe_command(Text *text, const Command *command) {
    cli_print(text, "umber %s: %s\n\nUsage: umber %s %s [FLAGS]\n\n%s\n\nThe command:\n",
              command->name, command->summary, command->name, command->usage, command->details);
    const Flag *flag;
    for (size_t i = 0; (flag = cli_flag(i)) != NULL; i++)
        if (flag->commands & command->bit)
            describe_flag(text, flag->letter, flag->name, flag->value, flag->help);
    const char *topic = "";
    UmberOptionInfo option;
    for (size_t i = 0; (option = umber_option_info(i)).name; i++) {
        if (strcmp(topic, option.topic) != 0) cli_print(text, "\n%s:\n", option.topic);
        topic = option.topic;
        describe_flag(text, cli_option_letter(option.name), option.name, option.value, option.help);
    }
}
