/* Preloaded, it sets the process's clocks off by CLOCK_SECONDS, as another host's might be. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc reserves its names */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    const char *seconds = getenv("CLOCK_SECONDS");
    if (result == 0 && seconds && (clock == CLOCK_MONOTONIC || clock == CLOCK_REALTIME))
        time->tv_sec += strtol(seconds, NULL, 10);
    return result;
}
