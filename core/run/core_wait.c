#include "core/run/core_wait.h"

#include "core/clock.h"
#include "core/kernel_counts.h"
#include "core/thread_id.h"

#include <unistd.h>

static pid_t thread;
static uint64_t first_wait = NO_COUNT, first_ticks;

void core_wait_start(void)
{
    thread = thread_id();
    first_wait = kernel_core_wait_of(thread);
    first_ticks = clock_ticks();
}

uint64_t core_wait_end(uint64_t run_ticks)
{
    uint64_t ticks = ticks_between(first_ticks, clock_ticks());
    uint64_t wait = first_wait == NO_COUNT ? NO_COUNT : kernel_core_wait_of(thread);
    if (wait == NO_COUNT || wait < first_wait)
        return 0;
    double share = run_ticks < ticks ? (double)run_ticks / (double)ticks : 1;
    return (uint64_t)((double)(wait - first_wait) * share) + 1;
}
