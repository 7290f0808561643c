#include "core/kernel_counts.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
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
static uint64_t core_wait_in(const char *path)
{
    enum { ON_CORE, WAITING, TURNS, COUNT };
    uint64_t numbers[COUNT];
    bool counted = read_numbers(path, numbers, COUNT) && numbers[TURNS];
    return counted ? numbers[WAITING] : NO_COUNT;
}

uint64_t kernel_core_wait(void)
{
    return core_wait_in("/proc/thread-self/schedstat");
}

uint64_t kernel_core_wait_of(pid_t thread)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/schedstat", thread);
    return core_wait_in(path);
}

uint64_t kernel_resident(void)
{
    enum { MAPPED, RESIDENT, COUNT };
    uint64_t pages[COUNT];
    bool counted = read_numbers("/proc/self/statm", pages, COUNT) && pages[RESIDENT];
    return counted ? pages[RESIDENT] * (uint64_t)getpagesize() : NO_COUNT;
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
