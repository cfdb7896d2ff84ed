// What the parts of the `umber` command share. The command uses the public API alone.
#ifndef UMBER_CLI_H
#define UMBER_CLI_H

#include "umber.h"

#include <stdarg.h>
#include <stdio.h>

#if defined(__GNUC__) && !defined(_WIN32)
#define CLI_PRINTF(format, first) __attribute__((__format__(__printf__, format, first)))
#else
#define CLI_PRINTF(format, first)
#endif

// Exit statuses, in order of gravity.
typedef enum { EXIT_OK, EXIT_SHADER, EXIT_USAGE } Exit;

typedef struct Report Report;

// ---- text.c: growing strings. Running out of memory ends the process. --------------------------

typedef struct {
    char *data; // ends in a NUL once anything has been added
    size_t size, capacity;
} Text;

void *cli_allocate(size_t count, size_t size);   // zeroed
char *cli_text_reserve(Text *text, size_t size); // room for `size` more bytes and a NUL
void cli_append(Text *text, const void *data, size_t size);
void cli_print(Text *text, const char *format, ...) CLI_PRINTF(2, 3);
void cli_print_list(Text *text, const char *format, va_list arguments) CLI_PRINTF(2, 0);
void cli_text_free(Text *text);
UmberBytes cli_bytes(const Text *text);

// ---- arguments.c -------------------------------------------------------------------------------

typedef enum {
    COMMAND_COMPILE = 1 << 0,
    COMMAND_CHECK = 1 << 1,
    COMMAND_REFLECT = 1 << 2,
    COMMAND_COST = 1 << 3,
    COMMAND_BENCH = 1 << 4,
    COMMAND_KEY = 1 << 5,
} CommandBit;

typedef struct {
    const char **files;
    size_t file_count;
    const char **files_by_stem; // the same files, sorted, while they are compiled into a folder
    UmberOptions *options;      // every flag that the library knows
    size_t thread_count;        // 0 for one on each core

    // The command's own flags: NULL or false if absent.
    const char *output, *reflection_output, *root_signature_output, *svg_output;
    const char *link_file, *options_file, *header_name, *jobs, *color;
    bool all_entries, header, json, quiet, time, help;
} Arguments;

typedef struct {
    const char *name;
    char letter;
    const char *value; // the form of its value, or NULL for a switch
    unsigned commands; // CommandBits
    size_t field;      // its offset in Arguments
    const char *help;
} Flag;

const Flag *cli_flag(size_t index);       // NULL past the last
char cli_option_letter(const char *name); // the short form of a library option, or 0
// Reads words up to a NULL.
bool cli_parse_arguments(Report *report, CommandBit command, char **words, Arguments *arguments);
void cli_free_arguments(Arguments *arguments);
const char *cli_target_extension(UmberTarget target);
bool cli_has_extension(const char *path, const char *extension); // in either case

// ---- report.c: what goes to stderr -------------------------------------------------------------

// Messages in the order of their arrival, held back so that threads do not mix them.
struct Report {
    Text shader; // the library's messages, as text or as the elements of a JSON array
    Text system; // the command's own
    UmberMessageStyle style;
    Exit exit;
};

Report cli_new_report(const Arguments *arguments);
// Records what a call to the library gave, and returns whether it succeeded.
bool cli_report(Report *report, UmberStatus status, UmberMessages messages);
// Records a fault of usage or I/O, and returns false. Control characters are made harmless.
bool cli_fail(Report *report, const char *format, ...) CLI_PRINTF(2, 3);
void cli_append_phases(Text *text, UmberPhases phases);
void cli_merge_report(Report *report, Report *other); // empties `other`
// Stdout, unless the command has a result of its own to write there.
FILE *cli_json_stream(CommandBit command, const Arguments *arguments);
// Prints and frees. JSON goes to `json_stream`, all else to stderr.
Exit cli_finish_report(Report *report, FILE *json_stream);

// ---- files.c -----------------------------------------------------------------------------------

// "-" is stdin or stdout. These report their failures and return false or NULL.
bool cli_read(Report *report, const char *path, size_t limit, Text *contents);
bool cli_write(Report *report, const char *path, UmberBytes contents);
// Whether writing `output` leaves `source` alone. Either may be NULL.
bool cli_spares_source(Report *report, const char *output, const char *source);
bool cli_read_source(Report *report, const Arguments *arguments, const char *path, Text *source);
UmberParseOptions cli_parse_options(const Arguments *arguments, const char *path);
UmberModule *cli_load(Report *report, const Arguments *arguments, const char *path);

// ---- posix.c and windows.c: all that differs between operating systems -------------------------

// Makes the streams binary and failed writes plain errors. Returns the arguments in UTF-8.
char **system_start(char **words);
FILE *system_open(const char *path, const char *mode);
bool system_replace_file(const char *path, UmberBytes contents); // whole or not at all; sets errno
bool system_is_directory(const char *path);
bool system_make_directory(const char *path);
bool system_same_file(const char *first, const char *second);
bool system_is_separator(char c);
bool system_is_terminal(FILE *stream);
uint64_t system_clock(void);
size_t system_core_count(void);

typedef struct {
    void (*run)(void *user);
    void *user;
} ThreadWork;

// Runs `work` on this thread and on up to `count - 1` others, and waits for them all.
void system_run_threads(ThreadWork work, size_t count);
void system_lock(void); // the one lock that they share
void system_unlock(void);

// ---- The commands ------------------------------------------------------------------------------

typedef struct {
    const char *name;
    CommandBit bit;
    bool many_files;
    Exit (*run)(const Arguments *arguments);
    const char *usage, *summary, *details;
} Command;

Exit cli_compile(const Arguments *arguments);
Exit cli_check(const Arguments *arguments);
Exit cli_reflect(const Arguments *arguments);
Exit cli_cost(const Arguments *arguments);
Exit cli_bench(const Arguments *arguments);
Exit cli_key(const Arguments *arguments);

// help.c
void cli_describe_commands(Text *text, const Command *commands, size_t count);
void cli_describe_command(Text *text, const Command *command);

// batch.c: runs `job` for each file on all cores, and merges the reports in the files' order. A job
// returns how many outputs it wrote.
typedef size_t (*FileJob)(Report *report, const Arguments *arguments, const char *path);
typedef struct {
    size_t outputs, failed_files;
} BatchTotals;
BatchTotals cli_run_batch(Report *report, const Arguments *arguments, FileJob job);

// header.c: the code as a C array, and a name made fit to be that of the array.
void cli_append_header(Text *text, const char *name, UmberTarget target, UmberBytes code);
void cli_append_identifier(Text *text, const char *name, size_t length);

// inspect.c
void cli_append_reflection(Text *text, const UmberReflection *reflection);
// Points options that name no entry point at this one. False if they ask for another stage.
bool cli_select_entry(UmberEmitOptions *options, UmberEntryPoint entry);

#endif
