#include "core/meter/usage.h"

#include "core/clock.h"

#include <sys/resource.h>

const enum metric_role usage_roles[USAGE_COUNT] = {
    [USAGE_CPU_TIME] = ROLE_CPU_TIME,       [USAGE_USER_TIME] = ROLE_USER_TIME,
    [USAGE_SYSTEM_TIME] = ROLE_SYSTEM_TIME, [USAGE_PEAK_RESIDENT] = ROLE_PEAK_RESIDENT,
    [USAGE_PAGE_FAULTS] = ROLE_PAGE_FAULTS, [USAGE_MAJOR_FAULTS] = ROLE_MAJOR_FAULTS,
};

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

void usage_read(bool with_times, uint64_t readings[USAGE_COUNT])
{
    /* Reading this clock also brings the times of getrusage() up to date. */
    readings[USAGE_CPU_TIME] = with_times ? clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) : 0;
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    readings[USAGE_USER_TIME] = nanoseconds(usage.ru_utime);
    readings[USAGE_SYSTEM_TIME] = nanoseconds(usage.ru_stime);
    readings[USAGE_PEAK_RESIDENT] = (uint64_t)usage.ru_maxrss * 1024;
    readings[USAGE_PAGE_FAULTS] = (uint64_t)(usage.ru_minflt + usage.ru_majflt);
    readings[USAGE_MAJOR_FAULTS] = (uint64_t)usage.ru_majflt;
}
