#include "core/kernel_counts.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { TEXT_SIZE = 192 };

static _Atomic uint64_t own_bytes_read;
static _Atomic pid_t own_thread;

/* Gives the start of a file as a string, and its length. Plain system calls are no points of
 * cancellation, and other tools do not take them for the program's. */
static long read_text(const char *path, char *text, size_t size)
{
    int saved_errno = errno;
    long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long length = file < 0 ? 0 : syscall(SYS_read, file, text, size - 1);
    length = length > 0 ? length : 0;
    kernel_note_own_read((uint64_t)length);
    if (file >= 0)
        syscall(SYS_close, file);
    errno = saved_errno;
    text[length] = '\0';
    return length;
}

/* The first `count` numbers in a file. */
static bool read_numbers(const char *path, uint64_t *numbers, int count)
{
    char text[TEXT_SIZE];
    long length = read_text(path, text, sizeof text);
    int found = 0;
    uint64_t number = 0;
    bool in_number = false;
    for (long i = 0; i < length && found < count; i++) {
        bool is_digit = text[i] >= '0' && text[i] <= '9';
        if (in_number && !is_digit)
            numbers[found++] = number;
        number = is_digit ? 10 * number + (uint64_t)(text[i] - '0') : 0;
        in_number = is_digit;
    }
    return found == count;
}

/* A kernel that keeps no count gives no turns on a core. */
static void read_schedule(const char *path, uint64_t *on_core, uint64_t *core_wait)
{
    enum { ON_CORE, WAITING, TURNS, COUNT };
    uint64_t numbers[COUNT];
    bool counted = read_numbers(path, numbers, COUNT) && numbers[TURNS];
    *on_core = counted ? numbers[ON_CORE] : NO_COUNT;
    *core_wait = counted ? numbers[WAITING] : NO_COUNT;
}

uint64_t kernel_core_wait(void)
{
    uint64_t on_core, core_wait;
    read_schedule("/proc/thread-self/schedstat", &on_core, &core_wait);
    return core_wait;
}

void kernel_thread_times(pid_t thread, uint64_t *on_core, uint64_t *core_wait)
{
    char path[THREAD_PATH_SIZE];
    kernel_thread_path(path, thread, "schedstat");
    read_schedule(path, on_core, core_wait);
}

uint64_t kernel_core_wait_of(pid_t thread)
{
    uint64_t on_core, core_wait;
    kernel_thread_times(thread, &on_core, &core_wait);
    return core_wait;
}

bool kernel_each_thread(void (*visit)(pid_t thread, void *context), void *context)
{
    int saved_errno = errno;
    struct dirent64 entries[8];
    long folder = syscall(SYS_openat, AT_FDCWD, "/proc/self/task", O_RDONLY | O_CLOEXEC);
    long length = -1;
    while (folder >= 0 && (length = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0) {
        for (long at = 0; at < length;) {
            const struct dirent64 *entry = (const void *)((const char *)entries + at);
            pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
            if (thread && thread != own_thread)
                visit(thread, context);
            at += entry->d_reclen;
        }
    }
    if (folder >= 0)
        syscall(SYS_close, folder);
    errno = saved_errno;
    return length == 0;
}

void kernel_memory(uint64_t *resident, uint64_t *anonymous)
{
    enum { MAPPED, RESIDENT, SHARED, COUNT };
    uint64_t pages[COUNT], page = (uint64_t)getpagesize();
    bool counted =
        read_numbers("/proc/self/statm", pages, COUNT) && pages[RESIDENT] > pages[SHARED];
    *resident = counted ? pages[RESIDENT] * page : NO_COUNT;
    *anonymous = counted ? (pages[RESIDENT] - pages[SHARED]) * page : NO_COUNT;
}

/* The line comes after the list of the user's groups, which may have any length. */
uint64_t kernel_peak_resident(void)
{
    static const char key[] = "\nVmHWM:";
    int saved_errno = errno;
    char text[TEXT_SIZE];
    size_t matched = 0;
    uint64_t kibibytes = 0;
    bool found = false;
    long file = syscall(SYS_openat, AT_FDCWD, "/proc/self/status", O_RDONLY | O_CLOEXEC), length;
    while (file >= 0 && !found && (length = syscall(SYS_read, file, text, sizeof text)) > 0) {
        kernel_note_own_read((uint64_t)length);
        for (long i = 0; i < length && !found; i++) {
            if (key[matched])
                matched = text[i] == key[matched] ? matched + 1 : text[i] == *key;
            else if (text[i] >= '0' && text[i] <= '9')
                kibibytes = 10 * kibibytes + (uint64_t)(text[i] - '0');
            else
                found = text[i] == '\n';
        }
    }
    if (file >= 0)
        syscall(SYS_close, file);
    errno = saved_errno;
    return found ? kibibytes << 10 : NO_COUNT;
}

/* Every process has read something to start, so a zero means that nothing is counted. */
struct kernel_io kernel_io(void)
{
    enum { READ, WRITTEN, READS, WRITES, FROM_STORAGE, TO_STORAGE, COUNT };
    uint64_t bytes[COUNT], own = own_bytes_read;
    if (!read_numbers("/proc/self/io", bytes, COUNT) || bytes[READ] <= own)
        return (struct kernel_io){NO_COUNT, NO_COUNT, NO_COUNT};
    return (struct kernel_io){bytes[READ] - own, bytes[WRITTEN],
                              bytes[FROM_STORAGE] + bytes[TO_STORAGE]};
}

void kernel_note_own_thread(pid_t thread)
{
    own_thread = thread;
}

void kernel_note_own_read(uint64_t bytes)
{
    own_bytes_read += bytes;
}

/* The file has "running"; or the call's number, any six arguments, and two registers. */
enum thread_state kernel_thread_state(pid_t thread, struct kernel_call *call)
{
    char path[THREAD_PATH_SIZE], text[TEXT_SIZE], *at = text;
    kernel_thread_path(path, thread, "syscall");
    if (!read_text(path, text, sizeof text))
        return THREAD_UNTOLD;
    if (*text == 'r')
        return THREAD_RUNS;
    *call = (struct kernel_call){.number = strtol(at, &at, 10)};
    if (call->number < 0)
        call->number = NO_SYSTEM_CALL;
    for (int i = 0; call->number >= 0 && i < SYSTEM_CALL_ARGUMENTS; i++)
        call->arguments[i] = strtoull(at, &at, 16);
    call->stack = strtoull(at, &at, 16);
    call->address = strtoull(at, &at, 16);
    return call->address ? THREAD_BLOCKED : THREAD_RUNS;
}

bool kernel_thread_opens_pipe(pid_t thread)
{
    char path[THREAD_PATH_SIZE], function[TEXT_SIZE];
    kernel_thread_path(path, thread, "wchan");
    read_text(path, function, sizeof function);
    return strstr(function, "wait_for_partner") || strstr(function, "fifo_open") ||
           strstr(function, "pipe_wait");
}

char *kernel_put_number(char *text, unsigned number)
{
    char *end = text + 1;
    for (unsigned rest = number; rest >= 10; rest /= 10)
        end++;
    *end = '\0';
    for (char *digit = end; digit-- > text; number /= 10)
        *digit = (char)('0' + number % 10);
    return end;
}

char *kernel_thread_path(char path[THREAD_PATH_SIZE], pid_t thread, const char *file)
{
    char *end = kernel_put_number(stpcpy(path, "/proc/self/task/"), (unsigned)thread);
    return stpcpy(stpcpy(end, "/"), file);
}
