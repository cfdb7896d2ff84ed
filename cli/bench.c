// `umber bench`: times whole compiles in this process, each from the source text.
#include "cli.h"

enum { MIN_RUNS = 3, MAX_RUNS = 2000, TIME_ALLOWED = 250 * 1000 * 1000 };

// Returns the best time in nanoseconds.
static uint64_t time_compiles(UmberBytes source, const UmberParseOptions *parse,
                              const UmberEmitOptions *emit, int *runs) {
    uint64_t best = UINT64_MAX, total = 0;
    for (*runs = 0; *runs < MIN_RUNS || (*runs < MAX_RUNS && total < TIME_ALLOWED); ++*runs) {
        UmberOutput *output;
        uint64_t start = system_clock();
        umber_compile(source, parse, emit, &output);
        umber_output_free(output);
        uint64_t time = system_clock() - start;
        total += time;
        if (time < best) best = time;
    }
    return best;
}

Exit cli_bench(const Arguments *arguments) {
    Report report = cli_new_report(arguments);
    Text source = {0}, text = {0};
    const UmberEmitOptions *emit = umber_options_for_emit(arguments->options);
    UmberParseOptions parse = cli_parse_options(arguments, arguments->files[0]);
    if (cli_read_source(&report, arguments, arguments->files[0], &source)) {
        int runs;
        uint64_t best = time_compiles(cli_bytes(&source), &parse, emit, &runs);

        // One more run, warm, gives the verdict and the phases.
        UmberOutput *output;
        parse.clock = system_clock;
        UmberStatus status = umber_compile(cli_bytes(&source), &parse, emit, &output);
        if (cli_report(&report, status, umber_output_messages(output))) {
            cli_append_phases(&text, umber_output_phases(output));
            cli_print(&text, "%zu bytes to %zu; the best of %d runs, in ms:\n%.4f\n", source.size,
                      umber_output_code(output).size, runs, (double)best / 1e6);
            cli_write(&report, "-", cli_bytes(&text));
        }
        umber_output_free(output);
    }
    cli_text_free(&source);
    cli_text_free(&text);
    return cli_finish_report(&report, stderr);
}
