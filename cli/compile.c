// `umber compile`: one entry point to one output, or many into a folder.
#include "cli.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

// A file's name without its folder and its last extension.
typedef struct {
    const char *text;
    int length;
} Stem;

static Stem stem_of(const char *path) {
    const char *name = path;
    for (const char *c = path; *c; c++)
        if (system_is_separator(*c)) name = c + 1;
    const char *dot = strrchr(name, '.');
    return (Stem){name, (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name))};
}

static bool write_code(Report *report, const Arguments *arguments, const char *path,
                       UmberBytes code) {
    UmberTarget target = umber_options_for_emit(arguments->options)->target;
    if (!arguments->header && !arguments->header_name && !cli_has_extension(path, ".h"))
        return cli_write(report, path, code);

    Text name = {0}, header = {0};
    if (arguments->header_name) {
        cli_append_identifier(&name, arguments->header_name, strlen(arguments->header_name));
    } else { // the target's suffix keeps a name such as `main` or `float` harmless
        Stem stem = stem_of(strcmp(path, "-") == 0 ? arguments->files[0] : path);
        cli_append_identifier(&name, stem.text, (size_t)stem.length);
        cli_print(&name, "_%s", cli_target_extension(target) + 1);
    }
    cli_append_header(&header, name.data, target, code);
    bool ok = cli_write(report, path, cli_bytes(&header));
    cli_text_free(&name);
    cli_text_free(&header);
    return ok;
}

static bool write_companions(Report *report, const Arguments *arguments,
                             const UmberOutput *output) {
    bool ok = true;
    if (arguments->reflection_output) {
        Text json = {0};
        cli_append_reflection(&json, umber_output_reflection(output));
        cli_print(&json, "\n");
        ok = cli_write(report, arguments->reflection_output, cli_bytes(&json));
        cli_text_free(&json);
    }
    const char *path = arguments->root_signature_output;
    return ok && (!path || cli_write(report, path, umber_output_root_signature(output)));
}

// The code is written last, so that a build system never sees it without its companions.
static bool compile_entry(Report *report, const Arguments *arguments, const UmberModule *module,
                          const UmberEmitOptions *options, const char *path) {
    UmberOutput *output;
    UmberStatus status = umber_emit(module, options, &output);
    cli_print(&report->system, "%s", umber_output_listing(output));
    cli_append_phases(&report->system, umber_output_phases(output));
    bool ok = cli_report(report, status, umber_output_messages(output)) &&
              write_companions(report, arguments, output) &&
              write_code(report, arguments, path, umber_output_code(output));
    umber_output_free(output);
    return ok;
}

static void compile_one(Report *report, const Arguments *arguments, const char *output) {
    const UmberEmitOptions *options = umber_options_for_emit(arguments->options);
    bool is_text = arguments->header || arguments->header_name ||
                   (options->target != UMBER_DXIL && options->target != UMBER_SPIRV);
    if (!arguments->output && !is_text && system_is_terminal(stdout)) {
        cli_fail(report, "the code is binary: name a file with -o, or a text target with -t");
        return;
    }
    if (arguments->reflection_output && options->target == UMBER_WGSL) {
        cli_fail(report, "WGSL output keeps the source's interface, so it has no reflection");
        return;
    }
    UmberModule *module = cli_load(report, arguments, arguments->files[0]);
    if (module) compile_entry(report, arguments, module, options, output);
    umber_module_free(module);
}

// WGSL's entry points have distinct names that any file system takes. SPIR-V's may be any text and
// may repeat in another stage; those get their number in the module as well.
static void append_entry_name(Text *path, UmberEntryPoints entries, size_t index) {
    const char *name = entries.items[index].name;
    bool numbered = false;
    cli_print(path, ".");
    for (const char *c = name; *c; c++) {
        bool unfit = (unsigned char)*c < ' ' || strchr("/\\:*?\"<>|.\x7f", *c);
        cli_append(path, unfit ? "_" : c, 1);
        numbered |= unfit;
    }
    for (size_t i = 0; i < entries.count && !numbered; i++)
        numbered = i != index && strcmp(entries.items[i].name, name) == 0;
    if (numbered) cli_print(path, ".%zu", index);
}

static int compare_stems(const void *first, const void *second) {
    Stem a = stem_of(*(const char *const *)first), b = stem_of(*(const char *const *)second);
    return a.length != b.length ? a.length - b.length : memcmp(a.text, b.text, (size_t)a.length);
}

// Only a source with the output's own stem can be in its way.
static bool spares_sources(Report *report, const Arguments *arguments, const char *output) {
    const char *const *namesake = bsearch(&output, arguments->files_by_stem, arguments->file_count,
                                          sizeof *namesake, compare_stems);
    return cli_spares_source(report, output, namesake ? *namesake : NULL) &&
           cli_spares_source(report, output, arguments->link_file);
}

static size_t compile_into_folder(Report *report, const Arguments *arguments, const char *file) {
    UmberModule *module = cli_load(report, arguments, file);
    if (!module) return 0;
    const UmberEmitOptions *given = umber_options_for_emit(arguments->options);
    UmberEntryPoints entries = umber_module_entry_points(module);
    // One output for the file: the named entry point, or as WGSL all of them together.
    bool whole = given->entry_point || (given->target == UMBER_WGSL && !arguments->all_entries);
    Stem stem = stem_of(file);
    size_t compiled = 0;
    for (size_t i = 0; i < (whole ? 1 : entries.count); i++) {
        UmberEmitOptions options = *given;
        if (!whole && !cli_select_entry(&options, entries.items[i])) continue;
        Text path = {0};
        cli_print(&path, "%s/%.*s", arguments->output, stem.length, stem.text);
        if (!whole) append_entry_name(&path, entries, i);
        cli_print(&path, "%s", arguments->header ? ".h" : cli_target_extension(options.target));
        if (cli_spares_source(report, path.data, file) &&
            spares_sources(report, arguments, path.data))
            compiled += compile_entry(report, arguments, module, &options, path.data);
        cli_text_free(&path);
    }
    umber_module_free(module);
    return compiled;
}

static bool has_distinct_stems(Report *report, const Arguments *arguments) {
    const char **files = arguments->files_by_stem;
    for (size_t i = 1; i < arguments->file_count; i++)
        if (compare_stems(&files[i - 1], &files[i]) == 0)
            return cli_fail(report, "'%s' and '%s' would give outputs of one name", files[i - 1],
                            files[i]);
    return true;
}

static bool prepare_folder(Report *report, const Arguments *arguments) {
    const char *folder = arguments->output;
    if (!folder || strcmp(folder, "-") == 0)
        return cli_fail(report, "several outputs need a folder: name one with -o");
    if (arguments->reflection_output || arguments->root_signature_output || arguments->header_name)
        return cli_fail(
            report,
            "--reflection, --root-signature-output and --header-name are for a single output");
    if (!has_distinct_stems(report, arguments)) return false;
    if (system_is_directory(folder)) return true;
    for (UmberTarget target = UMBER_DXIL; target <= UMBER_WGSL; target++)
        if (cli_has_extension(folder, cli_target_extension(target)))
            return cli_fail(report, "several outputs need a folder, and '%s' is a file's name",
                            folder);
    return system_make_directory(folder) ||
           cli_fail(report, "cannot make the folder '%s': %s", folder, strerror(errno));
}

static void compile_sorted(Report *report, const Arguments *arguments) {
    if (!prepare_folder(report, arguments)) return;
    uint64_t start = system_clock();
    BatchTotals totals = cli_run_batch(report, arguments, compile_into_folder);
    if (arguments->quiet || arguments->json) return;
    size_t files = arguments->file_count;
    cli_print(&report->system, "wrote %zu output%s from %zu file%s in %.1f ms", totals.outputs,
              totals.outputs == 1 ? "" : "s", files, files == 1 ? "" : "s",
              (double)(system_clock() - start) / 1e6);
    if (totals.failed_files) cli_print(&report->system, "; %zu failed", totals.failed_files);
    cli_print(&report->system, "\n");
}

static void compile_many(Report *report, const Arguments *arguments) {
    Arguments sorted = *arguments;
    size_t count = arguments->file_count, size = sizeof *arguments->files;
    sorted.files_by_stem = memcpy(cli_allocate(count, size), arguments->files, count * size);
    qsort(sorted.files_by_stem, count, size, compare_stems);
    compile_sorted(report, &sorted);
    free(sorted.files_by_stem);
}

static bool names_folder(const char *path) {
    return (*path && system_is_separator(path[strlen(path) - 1])) || system_is_directory(path);
}

Exit cli_compile(const Arguments *arguments) {
    Report report = cli_new_report(arguments);
    const char *output = arguments->output ? arguments->output : "-";
    bool to_stdout = strcmp(output, "-") == 0;
    if (arguments->file_count > 1 || arguments->all_entries ||
        (!to_stdout && names_folder(output))) {
        compile_many(&report, arguments);
    } else {
        compile_one(&report, arguments, output);
    }
    return cli_finish_report(&report, cli_json_stream(COMMAND_COMPILE, arguments));
}
