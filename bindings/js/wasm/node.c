// Files, terminals and clocks for the command under Node: what cli/posix.c is elsewhere.
// command.js has the other half.
#include "cli.h"

#include <errno.h>

#define FROM_NODE(name) __attribute__((import_name(name)))

// These three give a negated errno when they fail.
FROM_NODE("open_to_read") int node_open_to_read(const char *path);
FROM_NODE("replace_file") int node_replace_file(const char *path, const void *data, size_t size);
FROM_NODE("make_directory") int node_make_directory(const char *path);

FROM_NODE("is_directory") bool node_is_directory(const char *path);
FROM_NODE("same_file") bool node_same_file(const char *first, const char *second);
FROM_NODE("is_separator") bool node_is_separator(char c);
FROM_NODE("is_terminal") bool node_is_terminal(int file);
FROM_NODE("clock") uint64_t node_clock(void);

static bool succeeded(int result) {
    if (result < 0) errno = -result;
    return result >= 0;
}

char **system_start(char **words) {
    return words;
}

FILE *system_open(const char *path, const char *mode) {
    int file = node_open_to_read(path);
    return succeeded(file) ? fdopen(file, mode) : NULL;
}

bool system_replace_file(const char *path, UmberBytes contents) {
    return succeeded(node_replace_file(path, contents.data, contents.size));
}

bool system_is_directory(const char *path) {
    return node_is_directory(path);
}

bool system_make_directory(const char *path) {
    return succeeded(node_make_directory(path));
}

bool system_same_file(const char *first, const char *second) {
    return node_same_file(first, second);
}

bool system_is_separator(char c) {
    return node_is_separator(c);
}

bool system_is_terminal(FILE *stream) {
    return node_is_terminal(fileno(stream));
}

uint64_t system_clock(void) {
    return node_clock();
}

// There is one thread.
size_t system_core_count(void) {
    return 1;
}

void system_run_threads(ThreadWork work, size_t count) {
    (void)count;
    work.run(work.user);
}

void system_lock(void) {
}

void system_unlock(void) {
}
