// Files, terminals, clocks and threads on POSIX systems.
#define _XOPEN_SOURCE 700
#define _DARWIN_C_SOURCE
#include "cli.h"

#ifndef _WIN32
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

char **system_start(char **words) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
#ifdef __GLIBC__
    // Keep freed memory for the next shader: faulting it in again costs as much as compiling.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
    return words;
}

FILE *system_open(const char *path, const char *mode) {
    return fopen(path, mode);
}

static bool write_and_close(int file, UmberBytes contents) {
    const char *next = contents.data;
    for (size_t left = contents.size; left;) {
        ssize_t written = write(file, next, left);
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) {
            int error = errno;
            close(file);
            errno = error;
            return false;
        }
        next += written;
        left -= (size_t)written;
    }
    return close(file) == 0;
}

// Writes a new file beside `path` and renames it. `older` describes the file there now, if any.
static bool replace_by_renaming(const char *path, UmberBytes contents, const struct stat *older) {
    int folder_length = 0;
    for (int i = 0; path[i]; i++)
        if (path[i] == '/') folder_length = i + 1;
    Text temporary = {0};
    int file = -1;
    for (unsigned attempt = 0; file < 0 && (attempt == 0 || errno == EEXIST); attempt++) {
        temporary.size = 0;
        cli_print(&temporary, "%.*s.umber-%ld-%u", folder_length, path, (long)getpid(), attempt);
        file = open(temporary.data, O_WRONLY | O_CREAT | O_EXCL, 0666);
    }
    if (file >= 0 && older) fchmod(file, older->st_mode & 0777);
    bool ok = file >= 0 && write_and_close(file, contents) && rename(temporary.data, path) == 0;
    int error = errno;
    if (!ok && file >= 0) unlink(temporary.data);
    cli_text_free(&temporary);
    errno = error;
    return ok;
}

bool system_replace_file(const char *path, UmberBytes contents) {
    struct stat older;
    if (stat(path, &older) != 0) return replace_by_renaming(path, contents, NULL);
    if (!S_ISREG(older.st_mode)) { // a device or a pipe is written to, not replaced
        int file = open(path, O_WRONLY);
        return file >= 0 && write_and_close(file, contents);
    }
    if (access(path, W_OK) != 0) return false;
    char *target = realpath(path, NULL); // a link stays a link
    bool ok = target && replace_by_renaming(target, contents, &older);
    int error = errno;
    free(target);
    errno = error;
    return ok;
}

bool system_is_directory(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool system_make_directory(const char *path) {
    return mkdir(path, 0777) == 0;
}

bool system_same_file(const char *first, const char *second) {
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool system_is_separator(char c) {
    return c == '/';
}

bool system_is_terminal(FILE *stream) {
    return isatty(fileno(stream));
}

uint64_t system_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

size_t system_core_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? (size_t)count : 1;
}

static void *run_thread(void *work) {
    const ThreadWork *thread = work;
    thread->run(thread->user);
    return NULL;
}

void system_run_threads(ThreadWork work, size_t count) {
    pthread_t *threads = cli_allocate(count, sizeof *threads);
    size_t started = 0;
    while (started + 1 < count && pthread_create(&threads[started], NULL, run_thread, &work) == 0)
        started++;
    work.run(work.user);
    while (started)
        pthread_join(threads[--started], NULL);
    free(threads);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void system_lock(void) {
    pthread_mutex_lock(&lock);
}

void system_unlock(void) {
    pthread_mutex_unlock(&lock);
}
#endif
