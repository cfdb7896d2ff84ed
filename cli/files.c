// Reads sources and writes results, with a message for each failure.
#include "cli.h"

#include <errno.h>
#include <string.h>

bool cli_read(Report *report, const char *path, size_t limit, Text *contents) {
    enum { CHUNK = 1 << 16 };
    bool standard = strcmp(path, "-") == 0;
    FILE *file = standard ? stdin : system_open(path, "rb");
    if (!file) return cli_fail(report, "cannot read '%s': %s", path, strerror(errno));
    setvbuf(file, NULL, _IONBF, 0);
    size_t got;
    do {
        got = fread(cli_text_reserve(contents, CHUNK), 1, CHUNK, file);
        contents->size += got;
    } while (got == CHUNK && contents->size <= limit);
    contents->data[contents->size] = '\0';
    bool ok = !ferror(file) || cli_fail(report, "cannot read '%s': %s", path, strerror(errno));
    if (!standard) fclose(file);
    return ok;
}

bool cli_write(Report *report, const char *path, UmberBytes contents) {
    if (strcmp(path, "-") != 0) {
        if (system_replace_file(path, contents)) return true;
        return cli_fail(report, "cannot write '%s': %s", path, strerror(errno));
    }
    if (fwrite(contents.data, 1, contents.size, stdout) == contents.size && fflush(stdout) == 0)
        return true;
    return cli_fail(report, "cannot write to standard output: %s", strerror(errno));
}

bool cli_spares_source(Report *report, const char *output, const char *source) {
    if (!output || !source || strcmp(output, "-") == 0 || !system_same_file(output, source))
        return true;
    return cli_fail(report, "the output would replace the source '%s'", source);
}

// An endless stream is read only until it is over the limit, which the library then reports.
bool cli_read_source(Report *report, const Arguments *arguments, const char *path, Text *source) {
    size_t limit = umber_options_for_parse(arguments->options)->limits.source_size;
    return cli_read(report, path, limit ? limit : umber_default_limits().source_size, source);
}

UmberParseOptions cli_parse_options(const Arguments *arguments, const char *path) {
    UmberParseOptions options = *umber_options_for_parse(arguments->options);
    if (!options.file_name) options.file_name = strcmp(path, "-") == 0 ? "<stdin>" : path;
    if (arguments->time) options.clock = system_clock;
    return options;
}

UmberModule *cli_load(Report *report, const Arguments *arguments, const char *path) {
    Text source = {0};
    UmberModule *module = NULL;
    if (cli_read_source(report, arguments, path, &source)) {
        UmberParseOptions options = cli_parse_options(arguments, path);
        UmberStatus status = umber_parse(cli_bytes(&source), &options, &module);
        cli_append_phases(&report->system, umber_module_phases(module));
        if (!cli_report(report, status, umber_module_messages(module))) {
            umber_module_free(module);
            module = NULL;
        }
    }
    cli_text_free(&source);
    return module;
}
