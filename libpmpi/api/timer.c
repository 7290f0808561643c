/* The public stopwatch. It counts nanoseconds or cycles, and has no tie to the recorder. */
#include "core/clock.h"
#include "libpmpi/include/pmpiprof.h"

#include <math.h>

static bool is_clock(int clock_id)
{
    return clock_id >= PMPIPROF_CLOCK_WALL && clock_id <= PMPIPROF_CLOCK_CYCLES;
}

static bool is_timer(const pmpiprof_timer *timer)
{
    return timer && is_clock(timer->clock_);
}

static uint64_t now(const pmpiprof_timer *timer)
{
    static const clockid_t clocks[] = {[PMPIPROF_CLOCK_WALL] = CLOCK_MONOTONIC,
                                       [PMPIPROF_CLOCK_CPU] = CLOCK_PROCESS_CPUTIME_ID,
                                       [PMPIPROF_CLOCK_THREAD_CPU] = CLOCK_THREAD_CPUTIME_ID};
    return timer->clock_ == PMPIPROF_CLOCK_CYCLES ? clock_counter()
                                                  : clock_nanoseconds(clocks[timer->clock_]);
}

static uint64_t total(const pmpiprof_timer *timer)
{
    return timer->total_ + (timer->running_ ? ticks_between(timer->start_, now(timer)) : 0);
}

EXPORT int pmpiprof_timer_init(pmpiprof_timer *timer, int clock_id)
{
    if (!timer || !is_clock(clock_id))
        return PMPIPROF_ERROR_ARGUMENT;
    *timer = (pmpiprof_timer){.clock_ = clock_id};
    return PMPIPROF_SUCCESS;
}

EXPORT int pmpiprof_timer_start(pmpiprof_timer *timer)
{
    if (!is_timer(timer))
        return PMPIPROF_ERROR_ARGUMENT;
    if (timer->running_)
        return PMPIPROF_ERROR_STATE;
    timer->running_ = true;
    timer->start_ = now(timer);
    return PMPIPROF_SUCCESS;
}

EXPORT int pmpiprof_timer_stop(pmpiprof_timer *timer)
{
    if (!is_timer(timer))
        return PMPIPROF_ERROR_ARGUMENT;
    if (!timer->running_)
        return PMPIPROF_ERROR_STATE;
    timer->total_ = total(timer);
    timer->running_ = false;
    return PMPIPROF_SUCCESS;
}

EXPORT double pmpiprof_timer_read(const pmpiprof_timer *timer)
{
    if (!is_timer(timer))
        return NAN;
    return (double)total(timer) / (timer->clock_ == PMPIPROF_CLOCK_CYCLES ? 1 : 1e9);
}
