// Runs a job for each of many files, on all cores, with progress on a terminal.
#include "cli.h"

#include <stdlib.h>

typedef struct {
    const Arguments *arguments;
    FileJob job;
    Report *reports;
    bool shows_progress;
    // Under the lock:
    size_t started, finished, outputs;
    uint64_t last_shown;
} Batch;

static void show_progress(Batch *batch) {
    enum { INTERVAL = 50 * 1000 * 1000 };
    uint64_t now = system_clock();
    if (now - batch->last_shown < INTERVAL) return;
    batch->last_shown = now;
    fprintf(stderr, "\r%zu of %zu files", batch->finished, batch->arguments->file_count);
}

static void work(void *user) {
    Batch *batch = user;
    system_lock();
    while (batch->started < batch->arguments->file_count) {
        size_t index = batch->started++;
        system_unlock();
        const char *path = batch->arguments->files[index];
        size_t outputs = batch->job(&batch->reports[index], batch->arguments, path);
        system_lock();
        batch->outputs += outputs;
        batch->finished++;
        if (batch->shows_progress) show_progress(batch);
    }
    system_unlock();
}

BatchTotals cli_run_batch(Report *report, const Arguments *arguments, FileJob job) {
    size_t count = arguments->file_count;
    Batch batch = {.arguments = arguments, .job = job, .last_shown = system_clock()};
    batch.shows_progress = count > 1 && !arguments->quiet && system_is_terminal(stderr);
    batch.reports = cli_allocate(count, sizeof *batch.reports);
    for (size_t i = 0; i < count; i++)
        batch.reports[i].style = report->style;

    size_t threads = arguments->thread_count;
    if (!threads) threads = count > 1 ? system_core_count() : 1;
    system_run_threads((ThreadWork){work, &batch}, threads < count ? threads : count);
    if (batch.shows_progress) fputs("\r\x1b[K", stderr);

    BatchTotals totals = {batch.outputs, 0};
    for (size_t i = 0; i < count; i++) {
        totals.failed_files += batch.reports[i].exit != EXIT_OK;
        cli_merge_report(report, &batch.reports[i]);
    }
    free(batch.reports);
    return totals;
}
