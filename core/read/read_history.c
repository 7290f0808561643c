/* The history's bins in order, and what the totals tell of the time after the last one. */
#include "core/read/reading.h"

#include "core/clock.h"
#include "core/live/bins.h"

#include <sys/param.h>

/* Code with less than one part in this of a bin's work is not listed. */
enum { LEAST_CODE_PART = 50, LAST_BINS = 2 };

/* Bins so far, in ticks. */
struct series {
    struct reading *reading;
    struct bin sum;
};

/* Rounds the ends, so that the parts add up to the whole. */
static uint64_t part_in_nanoseconds(const struct series *series, uint64_t before, uint64_t ticks)
{
    return ticks_between(reading_nanoseconds(series->reading, before),
                         reading_nanoseconds(series->reading, before + ticks));
}

static void add_bin(struct series *series, const struct bin *live)
{
    struct reading *reading = series->reading;
    struct bin *bin = &reading->rank->bins[reading->rank->bin_count++];
    *bin = *live;
    bin->start = reading_nanoseconds(reading, series->sum.duration);
    bin->duration = part_in_nanoseconds(series, series->sum.duration, live->duration);
    bin->mpi_time = part_in_nanoseconds(series, series->sum.mpi_time, live->mpi_time);
    bin->mpi_time = MIN(bin->mpi_time, bin->duration);
    bin->before_polls = reading_nanoseconds(reading, live->before_polls);
    bin->watched_work = reading_nanoseconds(reading, live->watched_work);
    bin->work_core_wait = reading_nanoseconds(reading, live->work_core_wait);
    uint64_t *const optional[] = {&bin->core_wait, &bin->work_cpu_time, &bin->blocked_time,
                                  &bin->thread_cpu_time};
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        if (*optional[i] != NOT_MEASURED)
            *optional[i] = reading_nanoseconds(reading, *optional[i]);
    bin_extend(&series->sum, live);
}

static void add_code(struct reading *reading, const struct live_bin *live)
{
    struct rank *rank = reading->rank;
    for (const struct live_code *code = live->code; code < live->code + CODE_PER_BIN; code++) {
        uint32_t node = reading_node(reading, code->node);
        if (node != NONE && code->ticks_before >= bin_work(&live->bin) / LEAST_CODE_PART)
            rank->bin_code[rank->bin_code_count++] =
                (struct bin_code){rank->bin_count - 1, node, code->calls,
                                  reading_nanoseconds(reading, code->ticks_before),
                                  reading_path(reading, code->node)};
    }
}

/* Takes the bin that starts at `start` out of `*in_use`. A running process may have changed it. */
static const struct live_bin *take_next(const struct live_history *history, uint64_t *in_use,
                                        uint64_t start)
{
    for (int place = 0; place < LIVE_BINS; place++) {
        if (*in_use >> place & 1 && history->bins[place].bin.start == start) {
            *in_use &= ~(UINT64_C(1) << place);
            return &history->bins[place];
        }
    }
    return NULL;
}

static struct bin unmeasured_bin(uint64_t duration, uint64_t mpi_time)
{
    return (struct bin){.duration = duration,
                        .mpi_time = MIN(mpi_time, duration),
                        .process_written = NOT_MEASURED,
                        .process_read = NOT_MEASURED,
                        .work_cpu_time = NOT_MEASURED,
                        .blocked_time = NOT_MEASURED,
                        .thread_cpu_time = NOT_MEASURED,
                        .storage_bytes = NOT_MEASURED,
                        .resident = NOT_MEASURED,
                        .anonymous = NOT_MEASURED,
                        .core_wait = NOT_MEASURED};
}

/* Gives `bin` the main thread's calls and bytes that no bin has yet. */
static void count_the_rest(struct series *series, const struct live_history *history,
                           struct bin *bin)
{
    const struct reading *reading = series->reading;
    for (const struct live_record *record = NULL; (record = reading_next(reading, record));) {
        const struct live_call *call = live_call_of(record, reading->header.main_thread);
        if (!call)
            continue;
        bin->calls += live_call_count(call);
        bin->polls += live_call_polls(call) ? live_call_count(call) : 0;
        bin->before_polls += live_call_polls(call) ? call->ticks_before : 0;
        for (int kind = 0; kind < BYTES_KINDS; kind++)
            *bin_bytes(bin, kind) += call->bytes[kind];
    }
    bin->calls = ticks_between(history->calls_before + series->sum.calls, bin->calls);
    bin->polls = MIN(ticks_between(series->sum.polls, bin->polls), bin->calls);
    bin->before_polls = ticks_between(series->sum.before_polls, bin->before_polls);
    for (int kind = 0; kind < BYTES_KINDS; kind++)
        *bin_bytes(bin, kind) = ticks_between(
            history->bytes_before[kind] + *bin_bytes(&series->sum, kind), *bin_bytes(bin, kind));
}

/* The call or the code that a rank died in has a bin of its own, which shows since when it hung. */
static void add_last_bins(struct series *series, const struct live_history *history,
                          const struct live_thread *thread, uint64_t run)
{
    const struct live_header *header = &series->reading->header;
    uint64_t rest = run - series->sum.duration, last = 0;
    uint64_t mpi = header->run_end ? header->mpi_by_run_end : thread->mpi_ticks;
    if (!header->run_end) {
        uint64_t since = thread->call ? thread->call_start : thread->last_call_end;
        last = MIN(ticks_between(since, header->run_start + run), rest);
    }
    struct bin bins[LAST_BINS] = {
        unmeasured_bin(rest - last,
                       ticks_between(header->mpi_before_run + series->sum.mpi_time, mpi)),
        unmeasured_bin(last, thread->call ? last : 0)};
    count_the_rest(series, history, &bins[last == rest]);
    for (int i = 0; i < LAST_BINS; i++)
        if (bins[i].duration)
            add_bin(series, &bins[i]);
}

static const struct live_history *find_history(const struct reading *reading)
{
    for (const struct live_record *record = NULL; (record = reading_next(reading, record));)
        if (record->type == LIVE_HISTORY && record->size >= sizeof(struct live_history))
            return (const void *)record;
    return NULL;
}

static enum status add_outside_mpi(struct rank *rank)
{
    struct outside_mpi sum;
    if (!bins_sum_outside_mpi(rank->bins, rank->bin_count, &sum))
        return STATUS_OK;
    if (!rank_open_entries(rank, &rank_tables[TABLE_OUTSIDE_MPI], 1).first)
        return status_no_memory();
    *rank->outside_mpi = sum;
    return STATUS_OK;
}

enum status read_history(struct reading *reading)
{
    const struct live_header *header = &reading->header;
    const struct live_history *history = find_history(reading);
    const struct live_thread *thread = reading_record(reading, header->main_thread, LIVE_THREAD);
    if (!history || !thread)
        return STATUS_OK;
    struct rank *rank = reading->rank;
    if (!rank_open_entries(rank, &rank_tables[TABLE_BINS], LIVE_BINS + LAST_BINS).first ||
        !rank_open_entries(rank, &rank_tables[TABLE_BIN_CODE], LIVE_BINS * CODE_PER_BIN).first)
        return status_no_memory();
    rank->bin_count = rank->bin_code_count = 0;

    uint64_t end = header->run_end ? header->run_end : reading_thread_time(reading, thread);
    uint64_t run = ticks_between(header->run_start, end);
    uint64_t in_use = __atomic_load_n(&history->in_use, __ATOMIC_ACQUIRE);
    struct series series = {.reading = reading};
    for (const struct live_bin *next; (next = take_next(history, &in_use, series.sum.duration));) {
        struct live_bin copy = *next;
        if (copy.bin.duration > run - series.sum.duration)
            break;
        add_bin(&series, &copy.bin);
        add_code(reading, &copy);
    }
    if (series.sum.duration < run)
        add_last_bins(&series, history, thread, run);
    return add_outside_mpi(rank);
}
