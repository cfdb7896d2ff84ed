// Collects messages and the exit status, and prints them.
#include "cli.h"

#include <stdlib.h>
#include <string.h>

static bool wants_color(const char *choice) {
    if (choice && strcmp(choice, "auto") != 0) return strcmp(choice, "always") == 0;
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    if ((refusal && *refusal) || (terminal && strcmp(terminal, "dumb") == 0)) return false;
    return system_is_terminal(stderr);
}

Report cli_new_report(const Arguments *arguments) {
    if (arguments->json) return (Report){.style = UMBER_JSON};
    return (Report){.style = wants_color(arguments->color) ? UMBER_COLOR_TEXT : UMBER_PLAIN_TEXT};
}

static void raise_exit(Report *report, Exit exit) {
    if (exit > report->exit) report->exit = exit;
}

static void append_messages(Report *report, const char *text, size_t size) {
    if (report->style == UMBER_JSON && report->shader.size && size) cli_print(&report->shader, ",");
    cli_append(&report->shader, text, size);
}

bool cli_report(Report *report, UmberStatus status, UmberMessages messages) {
    if (messages.count) {
        size_t size = umber_format_messages(messages, report->style, NULL, 0);
        char *text = cli_allocate(size + 1, 1);
        umber_format_messages(messages, report->style, text, size + 1);
        if (report->style == UMBER_JSON) {
            append_messages(report, text + strlen("["), size - strlen("[\n]"));
        } else {
            append_messages(report, text, size);
        }
        free(text);
    }
    if (status == UMBER_NO_MEMORY) return cli_fail(report, "out of memory");
    if (status != UMBER_OK)
        raise_exit(report, status == UMBER_BAD_OPTIONS ? EXIT_USAGE : EXIT_SHADER);
    return status == UMBER_OK;
}

bool cli_fail(Report *report, const char *format, ...) {
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    cli_print_list(&text, format, arguments);
    va_end(arguments);

    // The library's formatter keeps names from the command line from steering the terminal.
    UmberMessage message = {.severity = UMBER_ERROR, .text = text.data, .file = "umber"};
    UmberMessages messages = {&message, 1};
    UmberMessageStyle style = report->style == UMBER_JSON ? UMBER_PLAIN_TEXT : report->style;
    size_t size = umber_format_messages(messages, style, NULL, 0);
    umber_format_messages(messages, style, cli_text_reserve(&report->system, size), size + 1);
    report->system.size += size;
    cli_text_free(&text);
    raise_exit(report, EXIT_USAGE);
    return false;
}

void cli_append_phases(Text *text, UmberPhases phases) {
    for (size_t i = 0; i < phases.count; i++) {
        UmberPhase phase = phases.items[i];
        cli_print(text, "%-12s %9.3f ms\n", phase.name, (double)phase.nanoseconds / 1e6);
    }
}

void cli_merge_report(Report *report, Report *other) {
    append_messages(report, other->shader.data, other->shader.size);
    cli_append(&report->system, other->system.data, other->system.size);
    raise_exit(report, other->exit);
    cli_text_free(&other->shader);
    cli_text_free(&other->system);
}

FILE *cli_json_stream(CommandBit command, const Arguments *arguments) {
    bool writes_file = arguments->output && strcmp(arguments->output, "-") != 0;
    bool is_stdout_free = command == COMMAND_CHECK || (command == COMMAND_COMPILE && writes_file);
    return is_stdout_free ? stdout : stderr;
}

Exit cli_finish_report(Report *report, FILE *json_stream) {
    if (report->style == UMBER_JSON) {
        bool any = report->shader.size != 0;
        fprintf(json_stream, "[%s%s]\n", any ? report->shader.data : "", any ? "\n" : "");
        if (fflush(json_stream) != 0 || ferror(json_stream))
            cli_fail(report, "cannot write the messages");
    } else if (report->shader.size) {
        fputs(report->shader.data, stderr);
    }
    if (report->system.size) fputs(report->system.data, stderr);
    cli_text_free(&report->shader);
    cli_text_free(&report->system);
    return report->exit;
}
