#include "core/record/core_watch.h"

#include "core/kernel_counts.h"
#include "core/live/store.h"

#include <sys/param.h>

/* A span tells if its answer is certain to one part in TOLERANCE of its work. */
enum { CALLS_TRIED = 16, TOLERANCE = 16 };

struct span {
    uint64_t work, mpi, core_wait;
};

static struct core_reading read_now(const struct thread *thread, uint64_t now)
{
    return (struct core_reading){now, thread->live.mpi_ticks, thread->live.lost_ticks,
                                 kernel_core_wait()};
}

/* The kernel counts on in a pause, so only the share that was not paused is taken. */
static struct span span_between(struct core_reading from, struct core_reading to)
{
    uint64_t ticks = ticks_between(from.time, to.time), mpi = MIN(to.mpi - from.mpi, ticks);
    struct span span = {ticks - mpi, mpi, NOT_MEASURED};
    if (from.core_wait == NO_COUNT || to.core_wait == NO_COUNT)
        return span;
    double share = (double)ticks / (double)(ticks + ticks_between(from.lost, to.lost) + 1);
    double wait = (double)ticks_between(from.core_wait, to.core_wait) / store_header->tick_length;
    span.core_wait = MIN((uint64_t)(wait * share), ticks);
    return span;
}

static uint64_t least_in_work(struct span span)
{
    return span.core_wait - MIN(span.core_wait, span.mpi);
}

static bool span_tells(struct span span)
{
    return span.core_wait != NOT_MEASURED &&
           MIN(span.core_wait, span.work) - least_in_work(span) <= span.work / TOLERANCE;
}

void core_watch_start(struct core_watch *watch, const struct thread *thread, uint64_t now)
{
    struct core_reading reading = read_now(thread, now);
    *watch = (struct core_watch){.bin_start = reading, .latest = reading};
}

/* Calls are chosen by their length alone. To take those without a wait too would favour them. */
static void try_call(struct core_watch *watch, struct core_reading reading)
{
    struct span span = span_between(watch->latest, reading);
    if (span.core_wait != NOT_MEASURED && span.mpi <= span.work / TOLERANCE) {
        watch->work += span.work;
        watch->work_core_wait += least_in_work(span);
    }
    watch->latest = reading;
    watch->calls_wanted--;
}

void core_watch_call(struct core_watch *watch, const struct thread *thread, uint64_t now)
{
    try_call(watch, read_now(thread, now));
}

void core_watch_end_bin(struct core_watch *watch, const struct thread *thread, uint64_t now,
                        struct bin *bin)
{
    struct core_reading reading = read_now(thread, now);
    if (watch->calls_wanted)
        try_call(watch, reading);
    struct span span = span_between(watch->bin_start, reading);
    bool tells = span_tells(span);
    bin->core_wait = span.core_wait;
    bin->watched_work = tells ? span.work : watch->work;
    bin->work_core_wait = tells ? least_in_work(span) : watch->work_core_wait;
    bool lacks_core =
        span.core_wait != NOT_MEASURED && span.core_wait > (span.work + span.mpi) / TOLERANCE;
    *watch = (struct core_watch){
        .bin_start = reading, .latest = reading, .calls_wanted = lacks_core ? CALLS_TRIED : 0};
}
