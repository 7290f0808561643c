#include "core/record/block_watch.h"

#include "core/kernel_counts.h"
#include "core/live/store.h"

#include <sys/param.h>
#include <sys/resource.h>

/* Under one part in TOLERANCE is negligible. A call that is UNLIKE times as long as any that was
 * tried may have given up polling. */
enum { READINGS_PER_BIN = 8, LEAST_CALLS = 2, TOLERANCE = 16, UNLIKE = 4 };

static struct block_reading read_now(const struct thread *thread)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    /* The kernel likes to take the core away just after it has brought this clock up to date. */
    uint64_t cpu_time = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID), wait = kernel_core_wait();
    return (struct block_reading){thread_time(thread), thread->live.mpi_ticks, cpu_time, wait,
                                  (uint64_t)usage.ru_nvcsw};
}

/* Without a sleep, what is missing was taken by the host of a virtual machine. The kernel counts on
 * in a pause, which can only make this too low. */
static uint64_t blocked_between(struct block_reading from, struct block_reading to)
{
    if (from.core_wait == NO_COUNT || to.core_wait == NO_COUNT)
        return NOT_MEASURED;
    uint64_t awake =
        store_ticks_of((double)(to.cpu_time - from.cpu_time + to.core_wait - from.core_wait));
    return to.sleeps == from.sleeps ? 0 : ticks_between(from.time + awake, to.time);
}

void block_watch_start(struct block_watch *watch, const struct thread *thread)
{
    *watch = (struct block_watch){.bin_start = read_now(thread),
                                  .process_time = clock_nanoseconds(CLOCK_PROCESS_CPUTIME_ID)};
}

void block_watch_event(struct block_watch *watch, const struct thread *thread)
{
    watch->before_call = read_now(thread);
    watch->readings_left--;
}

void block_watch_call(struct block_watch *watch, const struct thread *thread)
{
    struct block_reading before = watch->before_call;
    watch->before_call.time = 0;
    if (!before.time)
        return;
    struct block_reading after = read_now(thread);
    uint64_t length = after.mpi - before.mpi, blocked = blocked_between(before, after);
    uint64_t work = ticks_between(before.time + length, after.time);
    if (blocked == NOT_MEASURED || (blocked && work > length))
        return;
    watch->tried += length;
    watch->blocked += MIN(blocked, length);
    watch->longest = length > watch->longest ? length : watch->longest;
    watch->calls_tried++;
}

/* The most of a bin's time in MPI that is likely to have been blocked. */
static uint64_t blocked_in_mpi(const struct block_watch *watch, const struct thread *thread,
                               uint64_t mpi, uint64_t in_files)
{
    if (watch->calls_tried < LEAST_CALLS)
        return mpi;
    uint64_t last_call = ticks_between(thread->live.call_start, thread->live.last_call_end);
    uint64_t doubtful = MIN(in_files + (last_call > UNLIKE * watch->longest ? last_call : 0), mpi);
    double share = (double)watch->blocked / (double)(watch->tried + 1);
    return doubtful + (uint64_t)(share * (double)(mpi - doubtful));
}

void block_watch_end_bin(struct block_watch *watch, const struct thread *thread,
                         uint64_t file_ticks, struct bin *bin)
{
    struct block_reading start = watch->bin_start, end = read_now(thread);
    uint64_t process_time = clock_nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    uint64_t cpu_time = store_ticks_of((double)(end.cpu_time - start.cpu_time)),
             work = bin_work(bin);
    uint64_t blocked = blocked_between(start, end);
    bin->thread_cpu_time =
        ticks_between(cpu_time, store_ticks_of((double)(process_time - watch->process_time)));
    bin->blocked_time = bin->work_cpu_time = NOT_MEASURED;
    if (blocked != NOT_MEASURED) {
        uint64_t in_mpi =
            blocked_in_mpi(watch, thread, bin->mpi_time, file_ticks - watch->file_ticks);
        bin->blocked_time = MIN(ticks_between(in_mpi, blocked), work);
        /* Its own code and MPI are taken to have waited for a core alike. */
        uint64_t awake = ticks_between(blocked, bin->duration), ran = work - bin->blocked_time;
        bin->work_cpu_time =
            cpu_time < awake ? (uint64_t)((double)ran * (double)cpu_time / (double)awake) : ran;
    }
    bool is_unclear = blocked != NOT_MEASURED && blocked > bin->duration / TOLERANCE &&
                      bin->mpi_time > blocked / TOLERANCE;
    watch->readings_left = is_unclear ? READINGS_PER_BIN : 0;
    watch->bin_start = end;
    watch->process_time = process_time;
    watch->file_ticks = file_ticks;
}
