// Measures one shader through one of the library's interfaces. bench/interfaces.py drives it.
//
// usage: interfaces MODE TARGET ENTRY [NAME=VALUE]... <SOURCE
// It prints the best time in seconds, and the most bytes that the library held at once.
#define _POSIX_C_SOURCE 200809L
#include "umber.h"

#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LARGEST_SOURCE = 16 << 20, FEWEST_RUNS = 5, MOST_THREADS = 2 };
static const double SECONDS_TO_MEASURE = 0.01;

typedef struct {
    UmberBytes source;
    UmberParseOptions *parse;
    UmberEmitOptions *emit;
    UmberModule *module;
    unsigned repeats; // for each thread
} Job;

typedef struct {
    size_t held, peak;
} Memory;

static void *counted_allocate(void *user, size_t size) {
    Memory *memory = user;
    memory->held += size;
    if (memory->held > memory->peak) memory->peak = memory->held;
    return malloc(size);
}

static void counted_release(void *user, void *block, size_t size) {
    ((Memory *)user)->held -= size;
    free(block);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void finish(UmberStatus status, UmberOutput *output) {
    if (status != UMBER_OK) {
        fprintf(stderr, "%s\n", umber_output_messages(output).items[0].text);
        exit(1);
    }
    umber_output_free(output);
}

static void compile(const Job *job) {
    UmberOutput *output;
    UmberStatus status = umber_compile(job->source, job->parse, job->emit, &output);
    finish(status, output);
}

static void check(const Job *job) {
    UmberModule *module;
    umber_parse(job->source, job->parse, &module);
    umber_module_free(module);
}

static void emit(const Job *job) {
    UmberOutput *output;
    UmberStatus status = umber_emit(job->module, job->emit, &output);
    finish(status, output);
}

static void reflect(const Job *job) {
    static char json[1 << 20];
    UmberOutput *output;
    UmberStatus status = umber_compile(job->source, job->parse, job->emit, &output);
    if (status == UMBER_OK)
        umber_format_reflection(umber_output_reflection(output), json, sizeof json);
    finish(status, output);
}

static void cost(const Job *job) {
    UmberModule *module;
    UmberOutput *output;
    umber_parse(job->source, job->parse, &module);
    UmberStatus status = umber_cost(module, job->emit, &output);
    finish(status, output);
    umber_module_free(module);
}

static double time_once(void (*work)(const Job *), const Job *job) {
    double start = now();
    work(job);
    return now() - start;
}

static double best_time(void (*work)(const Job *), const Job *job) {
    double end = now() + SECONDS_TO_MEASURE, best = time_once(work, job);
    for (int runs = 1; runs < FEWEST_RUNS || now() < end; runs++) {
        double time = time_once(work, job);
        best = time < best ? time : best;
    }
    return best;
}

static void *emit_many(void *argument) {
    const Job *job = argument;
    for (unsigned i = 0; i < job->repeats; i++)
        emit(job);
    return NULL;
}

// The time for each emit while this many threads share one module.
static double time_threads(Job *job, int count) {
    job->repeats = 1 + (unsigned)(5 * SECONDS_TO_MEASURE / best_time(emit, job));
    double best = 1e9;
    for (int run = 0; run < FEWEST_RUNS; run++) {
        pthread_t threads[MOST_THREADS];
        double start = now();
        for (int i = 0; i < count; i++)
            pthread_create(&threads[i], NULL, emit_many, job);
        for (int i = 0; i < count; i++)
            pthread_join(threads[i], NULL);
        double time = (now() - start) / job->repeats / count;
        best = time < best ? time : best;
    }
    return best;
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*work)(const Job *);
        int threads;
    } modes[] = {{"compile", compile, 0}, {"cold", compile, 0},    {"check", check, 0},
                 {"emit", emit, 0},       {"reflect", reflect, 0}, {"cost", cost, 0},
                 {"one-thread", emit, 1}, {"two-threads", emit, 2}};
    static char source[LARGEST_SOURCE];
    size_t mode = 0, mode_count = sizeof modes / sizeof *modes;
    while (argc >= 4 && mode < mode_count && strcmp(argv[1], modes[mode].name) != 0)
        mode++;
    if (argc < 4 || mode == mode_count) return 2;

    // As in the command. Else large inputs alone would pay for fresh pages on every run.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);

    UmberOptions *options = umber_options_new(NULL);
    umber_options_set(options, "target", argv[2]);
    umber_options_set(options, "entry", argv[3]);
    for (int i = 4; i < argc; i++)
        umber_options_set(options, "override", argv[i]);
    Job job = {.source = {source, fread(source, 1, sizeof source, stdin)}};
    job.parse = umber_options_for_parse(options);
    job.emit = umber_options_for_emit(options);

    void (*work)(const Job *) = modes[mode].work;
    if (work == emit) umber_parse(job.source, job.parse, &job.module);
    double seconds;
    if (modes[mode].threads)
        seconds = time_threads(&job, modes[mode].threads);
    else
        seconds = strcmp(argv[1], "cold") == 0 ? time_once(work, &job) : best_time(work, &job);

    Memory memory = {0};
    job.parse->allocator = job.emit->allocator =
        (UmberAllocator){counted_allocate, counted_release, &memory};
    work(&job);
    printf("%.9f %zu\n", seconds, memory.peak);
    umber_module_free(job.module);
    umber_options_free(options);
    return 0;
}
