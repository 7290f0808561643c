/* A bin ends with the first call that ends past a line of a grid. When the bins run out, every
 * other line goes, and with it the end of a bin. */
#include "core/record/history.h"

#include "core/kernel_counts.h"
#include "core/live/store.h"
#include "core/record/block_watch.h"
#include "core/record/call_census.h"
#include "core/record/core_watch.h"
#include "core/record/energy.h"
#include "core/record/placement.h"

_Static_assert(NO_COUNT == NOT_MEASURED, "a count goes into a bin as it is");

/* In nanoseconds. With these, ending bins takes well under 1% of the time. */
static const double first_width = 16e6, least_length_per_node = 8e3;

static struct {
    struct live_history *live;
    const struct thread *thread; /* null while no history is being made */
    uint64_t run_start, width, bin_start, bin_due, mpi_ticks;
    struct kernel_io io;
    bool bytes_due;           /* a wrapper adds its bytes only after its call has ended */
    uint8_t order[LIVE_BINS]; /* the places of the bins, by time */
    unsigned count;
    struct call_census census;
    struct core_watch cores;
    struct block_watch blocks;
} history;

static struct live_bin *bin_at(unsigned index)
{
    return &history.live->bins[history.order[index]];
}

static uint64_t bit_of(const struct live_bin *bin)
{
    return UINT64_C(1) << (bin - history.live->bins);
}

static struct live_bin *free_bin(void)
{
    return &history.live->bins[__builtin_ctzll(~history.live->in_use)];
}

/* Makes `bin` the one at `index`, and drops those whose bits are in `replaced`. */
static void publish(const struct live_bin *bin, unsigned index, uint64_t replaced)
{
    uint64_t in_use = (history.live->in_use & ~replaced) | bit_of(bin);
    __atomic_store_n(&history.live->in_use, in_use, __ATOMIC_RELEASE);
    history.order[index] = (uint8_t)(bin - history.live->bins);
}

static void merge_into(unsigned index, const struct live_bin *next)
{
    struct live_bin *merged = free_bin();
    *merged = *bin_at(index);
    bin_extend(&merged->bin, &next->bin);
    for (int i = 0; i < LIVE_CODE_PER_BIN && next->code[i].node; i++)
        live_bin_add_code(merged, next->code[i]);
    publish(merged, index, bit_of(bin_at(index)) | bit_of(next));
}

static void double_width(void)
{
    history.width *= 2;
    unsigned last = 0;
    for (unsigned next = 1; next < history.count; next++) {
        if (bin_at(last)->bin.start / history.width == bin_at(next)->bin.start / history.width)
            merge_into(last, bin_at(next));
        else
            history.order[++last] = history.order[next];
    }
    history.count = last + 1;
}

static uint64_t growth(uint64_t *before, uint64_t now)
{
    uint64_t grown = kernel_growth(*before, now);
    *before = now;
    return grown;
}

static void take_process_counts(struct bin *bin)
{
    struct kernel_io io = kernel_io();
    bin->process_read = growth(&history.io.read, io.read);
    bin->process_written = growth(&history.io.written, io.written);
    bin->storage_bytes = growth(&history.io.storage, io.storage);
    kernel_memory(&bin->resident, &bin->anonymous);
    uint32_t used = __atomic_load_n(&store_header->used, __ATOMIC_RELAXED);
    if (bin->anonymous != NO_COUNT)
        bin->anonymous = ticks_between(ticks_between(store_bytes_in_file(), used), bin->anonymous);
    placement_glance();
    energy_glance();
}

static void begin_bin(const struct thread *thread, uint64_t now)
{
    uint64_t line = (ticks_between(history.run_start, now) / history.width + 1) * history.width;
    uint64_t earliest = now + store_ticks_of(least_length_per_node * (double)history.census.count);
    history.bin_start = now;
    history.bin_due = history.run_start + line > earliest ? history.run_start + line : earliest;
    history.mpi_ticks = thread->live.mpi_ticks;
}

/* If memory is short the history stops, and the reader makes one bin of the rest. */
static void end_bin(const struct thread *thread, uint64_t now)
{
    struct live_bin *bin = free_bin();
    *bin = (struct live_bin){.bin = {.start = history.bin_start - history.run_start,
                                     .duration = now - history.bin_start,
                                     .mpi_time = thread->live.mpi_ticks - history.mpi_ticks}};
    core_watch_end_bin(&history.cores, thread, now, &bin->bin);
    take_process_counts(&bin->bin);
    if (!census_take_calls(&history.census, bin)) {
        history.thread = NULL;
        return;
    }
    block_watch_end_bin(&history.blocks, thread, history.census.file_ticks, &bin->bin);
    publish(bin, history.count++, 0);
    history.bytes_due = true;
    while (history.count == LIVE_BINS - 1)
        double_width();
    begin_bin(thread, now);
}

static void settle_bytes(void)
{
    if (history.bytes_due)
        census_take_bytes(&history.census, &bin_at(history.count - 1)->bin);
    history.bytes_due = false;
}

static bool find_room(void)
{
    if (history.live || !store_lock())
        return history.live != NULL;
    history.live = store_new_record(LIVE_HISTORY, sizeof *history.live);
    if (history.live)
        store_publish(history.live);
    store_unlock();
    return history.live != NULL;
}

/* A program that uses sessions may start its run again. */
static void start(const struct thread *thread, uint64_t now)
{
    history.run_start = now;
    history.thread = NULL;
    if (!find_room())
        return;
    __atomic_store_n(&history.live->in_use, 0, __ATOMIC_RELEASE);
    struct live_bin *before = free_bin();
    *before = (struct live_bin){0};
    census_restart(&history.census, thread);
    if (!census_take_calls(&history.census, before))
        return;
    census_take_bytes(&history.census, &before->bin);
    history.live->calls_before = before->bin.calls;
    for (int kind = 0; kind < BYTES_KINDS; kind++)
        history.live->bytes_before[kind] = *bin_bytes(&before->bin, kind);
    history.thread = thread;
    history.count = 0;
    history.bytes_due = false;
    history.width = store_ticks_of(first_width) + 1;
    history.io = kernel_io();
    block_watch_start(&history.blocks, thread);
    core_watch_start(&history.cores, thread, now);
    begin_bin(thread, now);
}

static void follow_call(const struct thread *thread, uint64_t now)
{
    settle_bytes();
    block_watch_call(&history.blocks, thread);
    if (now >= history.bin_due)
        end_bin(thread, now);
    else if (history.cores.calls_wanted)
        core_watch_call(&history.cores, thread, now);
}

uint64_t history_note(struct thread *thread, uint64_t now)
{
    uint64_t began = clock_ticks();
    if (history.run_start != store_header->run_start)
        start(thread, store_header->run_start);
    else if (history.thread == thread)
        follow_call(thread, now);
    thread->live.extra_ticks += ticks_between(began, clock_ticks());
    if (!history.thread)
        return UINT64_MAX;
    if (history.blocks.readings_left)
        thread_alert();
    bool follows = history.bytes_due || history.cores.calls_wanted || history.blocks.readings_left;
    return follows ? now : history.bin_due;
}

void history_take_news(struct thread *thread)
{
    if (history.thread != thread || !history.blocks.readings_left)
        return;
    uint64_t began = clock_ticks();
    block_watch_event(&history.blocks, thread);
    if (history.blocks.readings_left)
        thread->gate |= GATE_NEWS;
    thread->live.extra_ticks += ticks_between(began, clock_ticks());
}

void history_end(struct thread *thread, uint64_t now)
{
    if (history.thread != thread)
        return;
    settle_bytes();
    if (now > history.bin_start)
        end_bin(thread, now);
    settle_bytes();
    history.thread = NULL;
}
