// `umber cost`: which calls make the code large, as a tree, JSON or a flame graph.
#include "cli.h"

#include <stdlib.h>
#include <string.h>

enum {
    BAR_WIDTH = 20,
    TREE_SMALLEST_SHARE = 50, // one part in this many of the whole
    FUNCTIONS_LISTED = 8,
    FLAME_WIDTH = 1200,
    FLAME_MARGIN = 10,
    FLAME_TOP = 44,
    FLAME_ROW = 18,
    FLAME_LETTER = 7, // the width of one
};

typedef struct {
    char text[24];
} Amount;

static Amount spell_bytes(double bytes) {
    static const char *const units[] = {"B", "KB", "MB", "GB", "TB"};
    Amount amount;
    size_t unit = 0;
    double scaled = bytes;
    for (; scaled >= 999.5 && unit < sizeof units / sizeof *units; unit++)
        scaled /= 1000;
    if (unit == sizeof units / sizeof *units)
        snprintf(amount.text, sizeof amount.text, "%.0e B", bytes);
    else
        snprintf(amount.text, sizeof amount.text, "%.*f %s", unit && scaled < 9.95, scaled,
                 units[unit]);
    return amount;
}

static Amount spell_count(double count) {
    Amount amount;
    snprintf(amount.text, sizeof amount.text, count < 1e8 ? "%.0f" : "%.0e", count);
    return amount;
}

static double share_of_whole(const UmberCost *cost, double bytes) {
    return cost->paths[0].bytes > bytes ? bytes / cost->paths[0].bytes : 1;
}

static void append_bar(Text *text, double share) {
    int filled = (int)(share * BAR_WIDTH + 0.5);
    for (int i = 0; i < BAR_WIDTH; i++)
        cli_print(text, "%c", i < filled ? '#' : '.');
}

// What lies below a function is shown at its first, and so costliest, appearance alone.
static void append_tree(Text *text, const UmberCost *cost) {
    bool *is_shown = cli_allocate(cost->function_count, sizeof *is_shown);
    cli_print(text, "%9s  %-*s %8s %6s  %s\n", "inlined", BAR_WIDTH, "", "copies", "line", "calls");
    uint32_t hidden_below = UINT32_MAX;
    for (size_t i = 0; i < cost->path_count; i++) {
        const UmberPathCost *path = &cost->paths[i];
        if (path->depth > hidden_below) continue;
        double share = share_of_whole(cost, path->bytes);
        bool *was_shown = &is_shown[path->function - cost->functions];
        bool is_small = share * TREE_SMALLEST_SHARE < 1;
        hidden_below = *was_shown || is_small ? path->depth : UINT32_MAX;
        if (is_small) continue;
        bool has_more = i + 1 < cost->path_count && path[1].depth > path->depth;
        cli_print(text, "%9s  ", spell_bytes(path->bytes).text);
        append_bar(text, share);
        cli_print(text, " %8s %6u  %*s%s", spell_count(path->copies).text, (unsigned)path->line,
                  (int)path->depth, "", path->function->name);
        if (path->calls > 1) cli_print(text, " x%u", (unsigned)path->calls);
        cli_print(text, "%s%s\n", path->function->shared ? " (shared)" : "",
                  *was_shown && has_more ? " ..." : "");
        *was_shown = true;
    }
    free(is_shown);
}

static int by_falling_own_bytes(const void *first, const void *second) {
    const UmberFunctionCost *a = first, *b = second;
    double difference = b->copies * b->own_bytes - a->copies * a->own_bytes;
    if (difference == 0) return strcmp(a->name, b->name);
    return difference > 0 ? 1 : -1;
}

static void append_functions(Text *text, const UmberCost *cost) {
    UmberFunctionCost *sorted = cli_allocate(cost->function_count, sizeof *sorted);
    memcpy(sorted, cost->functions, cost->function_count * sizeof *sorted);
    qsort(sorted, cost->function_count, sizeof *sorted, by_falling_own_bytes);
    cli_print(text, "%9s  %-*s %8s %6s  %s\n", "own code", BAR_WIDTH, "", "copies", "line",
              "function (one copy, with its calls)");
    for (size_t i = 0; i < cost->function_count && i < FUNCTIONS_LISTED; i++) {
        const UmberFunctionCost *function = &sorted[i];
        double bytes = function->copies * function->own_bytes;
        cli_print(text, "%9s  ", spell_bytes(bytes).text);
        append_bar(text, share_of_whole(cost, bytes));
        cli_print(text, " %8s %6u  %s (%s)\n", spell_count(function->copies).text,
                  (unsigned)function->line, function->name,
                  spell_bytes(function->inlined_bytes).text);
    }
    free(sorted);
}

static void append_summary(Text *text, const UmberCost *cost) {
    cli_print(text, "about %s of DXIL with every call inlined",
              spell_bytes(cost->inlined_bytes).text);
    if (cost->shared_bytes != cost->inlined_bytes)
        cli_print(text, ", %s with calls shared", spell_bytes(cost->shared_bytes).text);
}

// At most `letters` code points.
static void append_xml(Text *text, const char *name, size_t letters) {
    for (; *name; name++) {
        if ((*name & 0xC0) != 0x80 && letters-- == 0) break;
        if (strchr("<>&\"'", *name))
            cli_print(text, "&#%d;", *name);
        else
            cli_append(text, name, 1);
    }
}

static void append_flame(Text *text, const UmberPathCost *path, double left, double width) {
    unsigned top = FLAME_TOP + path->depth * FLAME_ROW, shade = 0;
    for (const char *letter = path->function->name; *letter; letter++)
        shade = (shade * 31 + (unsigned char)*letter) % 1009;
    cli_print(text, "<g><title>");
    append_xml(text, path->function->name, SIZE_MAX);
    cli_print(text, ", line %u: %s in %s copies</title>", (unsigned)path->line,
              spell_bytes(path->bytes).text, spell_count(path->copies).text);
    cli_print(text,
              "<rect x=\"%.1f\" y=\"%u\" width=\"%.1f\" height=\"%d\" rx=\"2\" stroke=\"#fff\" "
              "fill=\"hsl(%u,75%%,70%%)\"/><text x=\"%.1f\" y=\"%u\">",
              left, top, width, FLAME_ROW, (path->function->shared ? 190 : 15) + shade % 30,
              left + 3, top + FLAME_ROW - 5);
    size_t letters = (size_t)(width / FLAME_LETTER);
    append_xml(text, path->function->name, letters > 3 ? letters - 1 : 0);
    cli_print(text, "</text></g>\n");
}

static void append_flame_graph(Text *text, const UmberCost *cost) {
    uint32_t deepest = 0;
    for (size_t i = 0; i < cost->path_count; i++) {
        if (cost->paths[i].depth > deepest) deepest = cost->paths[i].depth;
    }
    cli_print(text,
              "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %u\" "
              "font-family=\"monospace\" font-size=\"11\">\n"
              "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
              "<text x=\"%d\" y=\"18\" font-size=\"14\">",
              FLAME_WIDTH + 2 * FLAME_MARGIN, FLAME_TOP + (deepest + 1) * FLAME_ROW + FLAME_MARGIN,
              FLAME_MARGIN);
    append_summary(text, cost);
    cli_print(text,
              "</text>\n<text x=\"%d\" y=\"34\">Width is inlined code; callees hang below their "
              "callers; blue functions are shared.</text>\n",
              FLAME_MARGIN);
    double *next_left = cli_allocate(deepest + 2, sizeof *next_left); // by depth
    next_left[0] = FLAME_MARGIN;
    for (size_t i = 0; i < cost->path_count; i++) {
        const UmberPathCost *path = &cost->paths[i];
        double left = next_left[path->depth];
        double width = FLAME_WIDTH * share_of_whole(cost, path->bytes);
        append_flame(text, path, left, width);
        next_left[path->depth] = left + width;
        next_left[path->depth + 1] = left;
    }
    cli_print(text, "</svg>\n");
    free(next_left);
}

// Gives the size of the code, or 0 if it is over the budget.
static size_t compile_to_budget(Report *report, const UmberModule *module,
                                const UmberEmitOptions *options) {
    UmberOutput *output;
    UmberStatus status = umber_emit(module, options, &output);
    cli_report(report, status, umber_output_messages(output));
    size_t size = umber_output_code(output).size;
    umber_output_free(output);
    return size;
}

static void show_cost(Report *report, const Arguments *arguments, const UmberCost *cost,
                      size_t compiled_size) {
    Text text = {0}, graph = {0};
    if (arguments->json) {
        size_t size = umber_format_cost(cost, NULL, 0);
        umber_format_cost(cost, cli_text_reserve(&text, size), size + 1);
        text.size += size;
        cli_print(&text, "\n");
    } else {
        cli_print(&text, "%s: ", cost->paths[0].function->name);
        append_summary(&text, cost);
        cli_print(&text, "\n\n");
        append_tree(&text, cost);
        cli_print(&text, "\n");
        append_functions(&text, cost);
        if (compiled_size)
            cli_print(&text, "\ncompiled to %zu bytes, within the budget of %zu\n", compiled_size,
                      umber_options_for_emit(arguments->options)->budget);
    }
    if (arguments->svg_output) {
        append_flame_graph(&graph, cost);
        cli_write(report, arguments->svg_output, cli_bytes(&graph));
    }
    if (!arguments->svg_output || strcmp(arguments->svg_output, "-") != 0)
        cli_write(report, "-", cli_bytes(&text));
    cli_text_free(&text);
    cli_text_free(&graph);
}

Exit cli_cost(const Arguments *arguments) {
    Report report = cli_new_report(arguments);
    UmberEmitOptions options = *umber_options_for_emit(arguments->options);
    options.assume_overrides |= !options.budget; // a budget is for the real values
    UmberModule *module = cli_load(&report, arguments, arguments->files[0]);
    UmberOutput *output = NULL;
    UmberStatus status = module ? umber_cost(module, &options, &output) : UMBER_INVALID;
    if (module && cli_report(&report, status, umber_output_messages(output))) {
        size_t size = options.budget ? compile_to_budget(&report, module, &options) : 0;
        show_cost(&report, arguments, umber_output_cost(output), size);
    }
    umber_output_free(output);
    umber_module_free(module);
    return cli_finish_report(&report, stderr);
}
