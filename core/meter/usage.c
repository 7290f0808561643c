#include "core/meter/usage.h"

#include "core/clock.h"

#include <sys/resource.h>

const struct usage_metric usage_metrics[USAGE_COUNT] = {
    [USAGE_CPU_TIME] = {"cpu_time", UNIT_NANOSECONDS, false, "Time on a processor"},
    [USAGE_USER_TIME] = {"user_time", UNIT_NANOSECONDS, false, "CPU time in the program"},
    [USAGE_SYSTEM_TIME] = {"system_time", UNIT_NANOSECONDS, false, "CPU time in the kernel"},
    [USAGE_PEAK_RESIDENT] = {"peak_resident", UNIT_BYTES, true,
                             "The most memory that the process had held by then"},
    [USAGE_PAGE_FAULTS] = {"page_faults", UNIT_COUNT, true, "Page faults of all kinds"},
    [USAGE_MAJOR_FAULTS] = {"major_faults", UNIT_COUNT, true, "Page faults that read a disk"},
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
