#include "core/meter/usage.h"

#include "core/clock.h"

#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

/* In nanoseconds. To switch to another thread and back takes longer than the first. The second is
 * the most that is believed of a page fault, for a tracer can slow system calls alone. */
enum { BRIEF_FOR_TIMES = 1000, BRIEF_FOR_MEMORY = 500 };

/* Ticks and other threads change the split of the time and the peak of memory at any moment. */
enum { LONGEST_UNASKED = 100000 };

const enum metric_role usage_roles[USAGE_COUNT] = {
    [USAGE_CPU_TIME] = ROLE_CPU_TIME,       [USAGE_USER_TIME] = ROLE_USER_TIME,
    [USAGE_SYSTEM_TIME] = ROLE_SYSTEM_TIME, [USAGE_PEAK_RESIDENT] = ROLE_PEAK_RESIDENT,
    [USAGE_PAGE_FAULTS] = ROLE_PAGE_FAULTS, [USAGE_MAJOR_FAULTS] = ROLE_MAJOR_FAULTS,
};

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

/* Takes the kernel's figures or ours, as far as no part has to fall for it. So whatever one of ours
 * was off by comes out of the next ones. */
static void advance_times(uint64_t totals[USAGE_COUNT], uint64_t cpu, uint64_t system)
{
    uint64_t used = ticks_between(totals[USAGE_CPU_TIME], cpu);
    totals[USAGE_CPU_TIME] += used;
    totals[USAGE_SYSTEM_TIME] += MIN(used, ticks_between(totals[USAGE_SYSTEM_TIME], system));
    totals[USAGE_USER_TIME] = totals[USAGE_CPU_TIME] - totals[USAGE_SYSTEM_TIME];
}

/* The thread ran all the while. Between its ticks, the kernel splits the time in the same way. */
static void assume_running(struct usage_reader *reader, uint64_t elapsed)
{
    uint64_t cpu = reader->totals[USAGE_CPU_TIME] + elapsed;
    advance_times(reader->totals, cpu, (uint64_t)((double)cpu * reader->system_share));
}

static void take_times(struct usage_reader *reader, uint64_t cpu, uint64_t system)
{
    if (cpu < reader->kernel_cpu) /* a fork has started the clock again */
        reader->totals[USAGE_CPU_TIME] = reader->totals[USAGE_SYSTEM_TIME] = 0;
    reader->kernel_cpu = cpu;
    reader->system_share = cpu ? (double)system / (double)cpu : 0;
    advance_times(reader->totals, cpu, system);
}

/* A page fault costs more than getrusage(), whatever it costs to enter this machine's kernel. */
static void ask_kernel(struct usage_reader *reader, uint64_t now)
{
    /* Reading this clock also brings the times of getrusage() up to date. */
    uint64_t cpu = reader->times ? clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) : 0;
    uint64_t before = reader->times && reader->memory ? clock_nanoseconds(CLOCK_MONOTONIC) : now;
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    uint64_t after = clock_nanoseconds(CLOCK_MONOTONIC);
    if (!reader->asked)
        reader->brief = reader->memory ? BRIEF_FOR_MEMORY : BRIEF_FOR_TIMES;
    if (reader->memory)
        reader->brief = MIN(reader->brief, after - before);
    reader->asked = reader->looked = after;

    take_times(reader, cpu, nanoseconds(usage.ru_stime));
    reader->totals[USAGE_PEAK_RESIDENT] = (uint64_t)usage.ru_maxrss * 1024;
    reader->totals[USAGE_PAGE_FAULTS] = (uint64_t)(usage.ru_minflt + usage.ru_majflt);
    reader->totals[USAGE_MAJOR_FAULTS] = (uint64_t)usage.ru_majflt;
}

void usage_read(struct usage_reader *reader, uint64_t readings[USAGE_COUNT])
{
    uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC), elapsed = now - reader->looked;
    if (elapsed >= reader->brief || now - reader->asked > LONGEST_UNASKED) {
        ask_kernel(reader, now);
    } else {
        reader->looked = now;
        if (reader->times)
            assume_running(reader, elapsed);
    }
    memcpy(readings, reader->totals, sizeof reader->totals);
}
