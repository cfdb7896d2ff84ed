// Files, terminals, clocks and threads on Windows. Paths are UTF-8 everywhere else in the command.
#define _CRT_SECURE_NO_WARNINGS
#include "cli.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <direct.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <stdlib.h>

static wchar_t *widen(const char *text) {
    int length = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = cli_allocate((size_t)length, sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
    return wide;
}

static char *narrow(const wchar_t *wide) {
    int length = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = cli_allocate((size_t)length, 1);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, length, NULL, NULL);
    return text;
}

static UINT former_code_page;

static void restore_console(void) {
    fflush(NULL);
    SetConsoleOutputCP(former_code_page);
}

static HANDLE handle_of(FILE *stream) {
    return (HANDLE)_get_osfhandle(_fileno(stream));
}

char **system_start(char **words) {
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    former_code_page = GetConsoleOutputCP();
    if (former_code_page && SetConsoleOutputCP(CP_UTF8)) atexit(restore_console);
    DWORD mode;
    if (GetConsoleMode(handle_of(stderr), &mode))
        SetConsoleMode(handle_of(stderr), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);

    int count;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    if (!wide) return words;
    words = cli_allocate((size_t)count + 1, sizeof *words); // kept until the process ends
    for (int i = 0; i < count; i++)
        words[i] = narrow(wide[i]);
    LocalFree(wide);
    return words;
}

FILE *system_open(const char *path, const char *mode) {
    wchar_t *wide_path = widen(path), *wide_mode = widen(mode);
    FILE *file = _wfopen(wide_path, wide_mode);
    free(wide_path);
    free(wide_mode);
    return file;
}

static bool write_file(const char *path, UmberBytes contents) {
    FILE *file = system_open(path, "wb");
    if (!file) return false;
    bool written = fwrite(contents.data, 1, contents.size, file) == contents.size;
    return fclose(file) == 0 && written;
}

// A handle that can only be asked about, which works for folders too.
static HANDLE open_to_inspect(const char *path) {
    wchar_t *wide = widen(path);
    HANDLE file = CreateFileW(wide, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    free(wide);
    return file;
}

static bool is_device(const char *path) {
    HANDLE file = open_to_inspect(path);
    if (file == INVALID_HANDLE_VALUE) return false;
    bool device = GetFileType(file) != FILE_TYPE_DISK;
    CloseHandle(file);
    return device;
}

bool system_replace_file(const char *path, UmberBytes contents) {
    if (is_device(path)) return write_file(path, contents);
    Text temporary = {0};
    cli_print(&temporary, "%s.umber-%lu", path, GetCurrentThreadId());
    wchar_t *from = widen(temporary.data), *to = widen(path);
    bool written = write_file(temporary.data, contents);
    int error = written ? EACCES : errno;
    bool ok = written && MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING);
    if (!ok) DeleteFileW(from);
    free(from);
    free(to);
    cli_text_free(&temporary);
    errno = error;
    return ok;
}

static bool inspect(const char *path, BY_HANDLE_FILE_INFORMATION *information) {
    HANDLE file = open_to_inspect(path);
    if (file == INVALID_HANDLE_VALUE) return false;
    bool ok = GetFileInformationByHandle(file, information);
    CloseHandle(file);
    return ok;
}

bool system_is_directory(const char *path) {
    BY_HANDLE_FILE_INFORMATION file;
    return inspect(path, &file) && (file.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY);
}

bool system_make_directory(const char *path) {
    wchar_t *wide = widen(path);
    bool ok = _wmkdir(wide) == 0;
    free(wide);
    return ok;
}

bool system_same_file(const char *first, const char *second) {
    BY_HANDLE_FILE_INFORMATION a, b;
    return inspect(first, &a) && inspect(second, &b) &&
           a.dwVolumeSerialNumber == b.dwVolumeSerialNumber &&
           a.nFileIndexHigh == b.nFileIndexHigh && a.nFileIndexLow == b.nFileIndexLow;
}

bool system_is_separator(char c) {
    return c == '/' || c == '\\' || c == ':';
}

bool system_is_terminal(FILE *stream) {
    DWORD mode;
    return GetConsoleMode(handle_of(stream), &mode); // _isatty also says yes to NUL
}

uint64_t system_clock(void) {
    LARGE_INTEGER count, frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)count.QuadPart, rate = (uint64_t)frequency.QuadPart;
    return ticks / rate * 1000000000 + ticks % rate * 1000000000 / rate;
}

size_t system_core_count(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwNumberOfProcessors;
}

static DWORD WINAPI run_thread(void *work) {
    const ThreadWork *thread = work;
    thread->run(thread->user);
    return 0;
}

void system_run_threads(ThreadWork work, size_t count) {
    HANDLE *threads = cli_allocate(count, sizeof *threads);
    size_t started = 0;
    while (started + 1 < count &&
           (threads[started] = CreateThread(NULL, 0, run_thread, &work, 0, NULL)) != NULL)
        started++;
    work.run(work.user);
    while (started) {
        WaitForSingleObject(threads[--started], INFINITE);
        CloseHandle(threads[started]);
    }
    free(threads);
}

static SRWLOCK lock = SRWLOCK_INIT;

void system_lock(void) {
    AcquireSRWLockExclusive(&lock);
}

void system_unlock(void) {
    ReleaseSRWLockExclusive(&lock);
}
#endif
