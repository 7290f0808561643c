/* Preloaded, it shows the profiler a host of 4,096 CPUs, of which the rank has a few. */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MASK_SIZE = 4096 / 8, ARGUMENTS = 6 };

static long (*next)(long, ...);

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved
long syscall(long number, ...)
{
    va_list list;
    long a[ARGUMENTS];
    va_start(list, number);
    for (int i = 0; i < ARGUMENTS; i++)
        a[i] = va_arg(list, long);
    va_end(list);
    if (!next)
        next = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    if (number != SYS_sched_getaffinity)
        return next(number, a[0], a[1], a[2], a[3], a[4], a[5]);
    if (a[1] < MASK_SIZE) {
        errno = EINVAL;
        return -1;
    }
    unsigned char *mask = memset((void *)a[2], a[0] == 1 ? 0xff : 0, MASK_SIZE);
    mask[1020 / 8] |= 0xf0;
    mask[1024 / 8] |= 0x03;
    mask[MASK_SIZE - 1] |= 0x80;
    return MASK_SIZE;
}
