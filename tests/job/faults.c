/* A preload that makes the system fail, for the profiler alone.
 *
 * FULL_FOLDER: files under it cannot grow past FULL_BYTES.
 * GOOD_ALLOCATIONS: how many succeed before all others fail. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CALLER __builtin_return_address(0)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

int pmpiprof_region_begin(const char *name) __attribute__((weak));

/* Takes no lock and no memory, unlike dladdr. */
static bool is_profiler(void *caller)
{
    struct dl_find_object ours, theirs;
    return pmpiprof_region_begin &&
           _dl_find_object((void *)(uintptr_t)pmpiprof_region_begin, &ours) == 0 &&
           _dl_find_object(caller, &theirs) == 0 && ours.dlfo_link_map == theirs.dlfo_link_map;
}

static bool memory_is_short(void *caller)
{
    static long made;
    const char *good = getenv("GOOD_ALLOCATIONS");
    return good && is_profiler(caller) && made++ >= strtol(good, NULL, 10);
}

void *malloc(size_t size)
{
    return __libc_malloc(memory_is_short(CALLER) ? SSIZE_MAX : size);
}

void *calloc(size_t count, size_t size)
{
    return __libc_calloc(memory_is_short(CALLER) ? SSIZE_MAX : count, size);
}

void *realloc(void *memory, size_t size)
{
    return __libc_realloc(memory, memory_is_short(CALLER) ? SSIZE_MAX : size);
}

static bool is_full(int descriptor, size_t size)
{
    const char *folder = getenv("FULL_FOLDER"), *bytes = getenv("FULL_BYTES");
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return folder && bytes && readlink(link, path, sizeof path - 1) > 0 &&
           strncmp(path, folder, strlen(folder)) == 0 && size > strtoul(bytes, NULL, 10);
}

int posix_fallocate(int descriptor, off_t offset, off_t length)
{
    if (is_full(descriptor, (size_t)(offset + length)) && is_profiler(CALLER))
        return ENOSPC;
    return syscall(SYS_fallocate, descriptor, 0, offset, length) ? errno : 0;
}

ssize_t write(int descriptor, const void *bytes, size_t size)
{
    struct stat file;
    if (fstat(descriptor, &file) == 0 && is_full(descriptor, (size_t)file.st_size + size) &&
        is_profiler(CALLER)) {
        errno = ENOSPC;
        return -1;
    }
    return syscall(SYS_write, descriptor, bytes, size);
}

size_t fwrite(const void *bytes, size_t size, size_t count, FILE *file)
{
    if (is_profiler(CALLER) && is_full(fileno(file), (size_t)ftell(file) + size * count)) {
        errno = ENOSPC;
        return 0;
    }
    return fwrite_unlocked(bytes, size, count, file);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
