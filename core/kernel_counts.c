#include "core/kernel_counts.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { TEXT_SIZE = 96 };

static _Atomic uint64_t own_bytes_read;

/* The first `count` numbers in a file. Plain system calls are no points of cancellation, and other
 * tools do not take them for the program's. */
static bool read_numbers(const char *path, uint64_t *numbers, int count)
{
    int saved_errno = errno;
    char text[TEXT_SIZE];
    long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long length = file < 0 ? 0 : syscall(SYS_read, file, text, sizeof text);
    if (file >= 0)
        syscall(SYS_close, file);
    errno = saved_errno;
    own_bytes_read += length > 0 ? (uint64_t)length : 0;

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
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/schedstat", thread);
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
            if (entry->d_name[0] != '.')
                visit((pid_t)strtol(entry->d_name, NULL, 10), context);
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
    bool counted = read_numbers("/proc/self/statm", pages, COUNT) && pages[RESIDENT] > pages[SHARED];
    *resident = counted ? pages[RESIDENT] * page : NO_COUNT;
    *anonymous = counted ? (pages[RESIDENT] - pages[SHARED]) * page : NO_COUNT;
}

/* The line comes after the list of the user's groups, which may have any length. */
uint64_t kernel_peak_resident(void)
{
    static const char key[] = "\nVmHWM:";
    int saved_errno = errno;
    char text[2 * TEXT_SIZE];
    size_t matched = 0;
    uint64_t kibibytes = 0;
    bool found = false;
    long file = syscall(SYS_openat, AT_FDCWD, "/proc/self/status", O_RDONLY | O_CLOEXEC), length;
    while (file >= 0 && !found && (length = syscall(SYS_read, file, text, sizeof text)) > 0) {
        own_bytes_read += (uint64_t)length;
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
void kernel_io(uint64_t *read, uint64_t *written)
{
    enum { READ, WRITTEN, COUNT };
    uint64_t bytes[COUNT], own = own_bytes_read;
    bool counted = read_numbers("/proc/self/io", bytes, COUNT) && bytes[READ] > own;
    *read = counted ? bytes[READ] - own : NO_COUNT;
    *written = counted ? bytes[WRITTEN] : NO_COUNT;
}
