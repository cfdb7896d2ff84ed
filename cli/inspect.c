// The commands that write no code: `check`, `reflect` and `key`.
#include "cli.h"

bool cli_select_entry(UmberEmitOptions *options, UmberEntryPoint entry) {
    if (options->stage && options->stage != entry.stage) return false;
    options->entry_point = entry.name;
    options->stage = entry.stage;
    return true;
}

static void check_pipeline(Report *report, const UmberModule *module,
                           const UmberEmitOptions *options) {
    UmberOutput *output;
    UmberStatus status = umber_check(module, options, &output);
    cli_report(report, status, umber_output_messages(output));
    umber_output_free(output);
}

static bool describes_pipeline(const UmberEmitOptions *options) {
    const UmberDeviceLimits *device = &options->device;
    return options->entry_point || options->stage || options->override_count ||
           options->linked_entry_point || options->linked_module || device->workgroup_size_x ||
           device->workgroup_size_y || device->workgroup_size_z || device->workgroup_invocations ||
           device->workgroup_storage || device->min_subgroup_size || device->max_subgroup_size ||
           device->immediate_size;
}

static size_t check_file(Report *report, const Arguments *arguments, const char *path) {
    UmberModule *module = cli_load(report, arguments, path);
    const UmberEmitOptions *given = umber_options_for_emit(arguments->options);
    UmberEntryPoints entries = umber_module_entry_points(module);
    // Parsing leaves SPIR-V's functions unchecked.
    bool checks_pipeline = describes_pipeline(given) || arguments->all_entries ||
                           umber_module_language(module) == UMBER_SPIRV;
    size_t checked = 0;
    for (size_t i = 0; checks_pipeline && !given->entry_point && i < entries.count; i++) {
        UmberEmitOptions options = *given;
        if (!cli_select_entry(&options, entries.items[i])) continue;
        check_pipeline(report, module, &options);
        checked++;
    }
    if (module && !checked && describes_pipeline(given)) check_pipeline(report, module, given);
    umber_module_free(module);
    return 0;
}

Exit cli_check(const Arguments *arguments) {
    Report report = cli_new_report(arguments);
    BatchTotals totals = cli_run_batch(&report, arguments, check_file);
    if (arguments->file_count > 1 && totals.failed_files && !arguments->quiet && !arguments->json)
        cli_print(&report.system, "%zu of %zu files failed\n", totals.failed_files,
                  arguments->file_count);
    return cli_finish_report(&report, cli_json_stream(COMMAND_CHECK, arguments));
}

void cli_append_reflection(Text *text, const UmberReflection *reflection) {
    size_t size = umber_format_reflection(reflection, NULL, 0);
    umber_format_reflection(reflection, cli_text_reserve(text, size), size + 1);
    text->size += size;
}

static void reflect_entry(Report *report, const UmberModule *module,
                          const UmberEmitOptions *options, Text *objects) {
    UmberOutput *output;
    UmberStatus status = umber_emit(module, options, &output);
    if (cli_report(report, status, umber_output_messages(output))) {
        if (objects->size) cli_print(objects, ", ");
        cli_append_reflection(objects, umber_output_reflection(output));
    }
    umber_output_free(output);
}

Exit cli_reflect(const Arguments *arguments) {
    Report report = cli_new_report(arguments);
    UmberEmitOptions given = *umber_options_for_emit(arguments->options);
    given.assume_overrides = true;
    UmberModule *module = NULL;
    if (given.target == UMBER_WGSL) {
        cli_fail(&report, "WGSL output keeps the source's interface: reflect another target");
    } else {
        module = cli_load(&report, arguments, arguments->files[0]);
    }

    Text objects = {0}, json = {0};
    UmberEntryPoints entries = umber_module_entry_points(module);
    if (module && given.entry_point) reflect_entry(&report, module, &given, &objects);
    for (size_t i = 0; !given.entry_point && i < entries.count; i++) {
        UmberEmitOptions options = given;
        if (cli_select_entry(&options, entries.items[i]))
            reflect_entry(&report, module, &options, &objects);
    }
    cli_print(&json, "{\"entry_points\": [%s]}\n", objects.size ? objects.data : "");
    if (report.exit == EXIT_OK)
        cli_write(&report, arguments->output ? arguments->output : "-", cli_bytes(&json));
    cli_text_free(&objects);
    cli_text_free(&json);
    umber_module_free(module);
    return cli_finish_report(&report, stderr);
}

Exit cli_key(const Arguments *arguments) {
    Report report = cli_new_report(arguments);
    Text source = {0}, line = {0};
    if (cli_read_source(&report, arguments, arguments->files[0], &source)) {
        UmberKey key =
            umber_cache_key(cli_bytes(&source), umber_options_for_parse(arguments->options),
                            umber_options_for_emit(arguments->options));
        for (size_t i = 0; i < sizeof key.bytes; i++)
            cli_print(&line, "%02x", key.bytes[i]);
        cli_print(&line, "\n");
        cli_write(&report, "-", cli_bytes(&line));
    }
    cli_text_free(&source);
    cli_text_free(&line);
    return cli_finish_report(&report, stderr);
}
