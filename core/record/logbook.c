#include "core/record/logbook.h"

#include "core/live/store.h"
#include "core/record/counting.h"
#include "core/record/history.h"
#include "core/record/recorder.h"
#include "core/record/trace.h"
#include "core/waits/excerpt.h"

#include <stdatomic.h>

enum { FEWEST_WINDOW_BLOCKS = WINDOW_BLOCKS / 4 };

static struct excerpt_block *add_block(void *unused)
{
    (void)unused;
    if (!store_lock())
        return NULL;
    struct excerpt_block *block = store_new_record(LIVE_EXCERPT_BLOCK, sizeof *block);
    if (block)
        store_publish(block);
    store_unlock();
    return block;
}

static struct live_excerpt *_Atomic record;
static struct thread *_Atomic keeper;

/* The keeper's own. */
static struct excerpt excerpt = {.add_block = add_block};
static uint64_t history_due;
static uint64_t first_lost, noted_lost; /* its `lost_ticks` at the start, and at the latest note */
static uint64_t spin_lost;              /* and when it last took news */
static volatile bool is_writing;        /* so a signal's handler that calls MPI must keep out */

static bool begin_writing(void)
{
    if (is_writing)
        return false;
    is_writing = true;
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

static void end_writing(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    is_writing = false;
}

static size_t counts_size(uint32_t job_size)
{
    return counts_length(job_size, counts_shift(job_size)) * sizeof(struct message_count);
}

/* A run that began with a session begins again at MPI_Init. */
static struct live_excerpt *find_record(uint32_t job_size)
{
    if (record && record->job_size == job_size)
        return record;
    if (!store_lock())
        return NULL;
    struct live_excerpt *added =
        store_new_record(LIVE_EXCERPT, sizeof *added + counts_size(job_size));
    if (added) {
        added->job_size = job_size;
        store_publish(added);
    }
    store_unlock();
    return added;
}

/* The counters of a very large job take room from the windows. */
static uint32_t window_blocks(uint32_t job_size)
{
    size_t excess =
        ticks_between(COUNTS_ROOM, counts_size(job_size)) / sizeof(struct excerpt_block);
    return excess < WINDOW_BLOCKS - FEWEST_WINDOW_BLOCKS ? WINDOW_BLOCKS - (uint32_t)excess
                                                         : FEWEST_WINDOW_BLOCKS;
}

static void stand_down(struct thread *thread)
{
    thread->next_look = thread->due = thread->long_span = UINT64_MAX;
    thread_wish_links(thread, LINKS_KEPT, false);
}

void logbook_open(struct thread *thread)
{
    uint32_t job_size = (uint32_t)store_header->job_size;
    struct live_excerpt *found = recorder_settings()->waits ? find_record(job_size) : NULL;
    if (!found)
        return;
    record = found;
    keeper = thread;
    counting_start(thread, found->counts, job_size);
    double tick_length = store_header->tick_length;
    struct clock_fix start = recorder_job_time();
    struct clock_scale scale = {.origin = start, .tick_length = tick_length};
    start.ticks = trace_time(thread, store_header->run_start);
    start.date = clock_scale_date(&scale, start.ticks);
    excerpt_start(&excerpt, &found->head, start, tick_length, window_blocks(job_size));
    first_lost = noted_lost = spin_lost = thread->live.lost_ticks;
    history_due = history_note(thread, store_header->run_start);
    thread->spin = (struct spin){0};
    thread->spin_gap = (uint64_t)(SPIN_GAP / tick_length);
    thread->long_span = excerpt.long_span;
    thread->next_look = thread->due = 0;
    thread_wish_links(thread, LINKS_KEPT, true);
}

/* The call's times are on the thread's clock, which was `lost` behind the process's. */
static bool note(struct noted_call call, uint64_t previous_end, uint64_t lost)
{
    call.before = ticks_between(
        previous_end == NO_CALL_YET ? store_header->run_start : previous_end, call.start);
    call.start += lost;
    call.end += lost;
    call.paused = lost - first_lost;
    if (call.end >= excerpt.clock_due) {
        recorder_measure_tick();
        excerpt_set_clock(&excerpt, recorder_job_time(), store_header->tick_length);
    }
    return excerpt_note_call(&excerpt, &call);
}

/* The spin's last poll is the last call that the thread has counted. */
static bool note_spin(struct thread *thread)
{
    struct spin *spin = &thread->spin;
    bool is_kept = note((struct noted_call){.start = spin->start,
                                            .end = spin->end,
                                            .inside = thread->live.mpi_ticks - spin->mpi_ticks,
                                            .node = thread_ref(thread, spin->node),
                                            .is_spin = true},
                        spin->previous_end, spin_lost);
    spin->noted = is_kept ? spin->end : spin->previous_end;
    return is_kept;
}

static void end_spin(struct thread *thread)
{
    struct spin *spin = &thread->spin;
    if (spin->node && spin->end == thread->live.last_call_end && spin->noted != spin->end)
        note_spin(thread);
    spin->node = NULL;
    spin->whole = 0;
}

void logbook_close(struct thread *thread)
{
    struct thread *main_thread = keeper;
    if (!main_thread)
        return;
    uint64_t run_end = store_header->run_end, last_end = main_thread->live.last_call_end;
    if (thread == main_thread) {
        /* A handler is ending the run, or has jumped away. Any number of calls may be missing. */
        if (!begin_writing()) {
            record->head.run_start = 0;
            return;
        }
        end_spin(thread);
        history_end(thread, run_end);
        end_writing();
    }
    excerpt_finish(
        &excerpt, trace_time(main_thread, run_end),
        ticks_between(last_end == NO_CALL_YET ? store_header->run_start : last_end, run_end));
}

void logbook_take_news(struct thread *thread)
{
    counting_take_news(thread);
    if (thread == keeper)
        history_take_news(thread);
    if (thread->paused && record)
        __atomic_store_n(&record->paused, true, __ATOMIC_RELAXED);
    if (thread != keeper || (!thread->paused && thread->live.lost_ticks == spin_lost))
        return;
    /* The thread's clock has stood still, so its deadline would come late. */
    if (!store_header->run_end && begin_writing()) {
        end_spin(thread);
        end_writing();
    }
    spin_lost = thread->live.lost_ticks;
    thread->next_look = thread->due = 0;
}

static void plan(struct thread *thread, bool is_kept)
{
    uint64_t now = thread->live.last_call_end;
    if (now >= history_due)
        history_due = history_note(thread, now);
    uint64_t due = ticks_between(thread->live.lost_ticks, excerpt.due);
    thread->due = due < history_due ? due : history_due;
    thread->long_span = excerpt.long_span;
    logbook_plan_look(thread, now);
    thread_wish_links(thread, LINKS_KEPT, is_kept);
}

static uint64_t write_call(struct thread *thread, struct live_call *node, uint64_t now,
                           bool is_idle)
{
    struct live_thread *live = &thread->live;
    if (!is_idle || !logbook_spin_goes_on(thread, node)) {
        end_spin(thread);
        if (is_idle)
            logbook_begin_spin(thread, node);
    }
    if (live->lost_ticks != noted_lost && trace_is_on(thread))
        trace_pause(thread, node->node.began, live->lost_ticks - noted_lost);
    noted_lost = spin_lost = live->lost_ticks;

    uint64_t previous_end = live->last_call_end, ticks = thread_leave_call(thread, node, now);
    if (is_idle) {
        thread->spin.end = now;
        plan(thread, note_spin(thread));
    } else {
        struct noted_call call = {
            .start = now - ticks, .end = now, .inside = ticks, .node = thread_ref(thread, node)};
        plan(thread, note(call, previous_end, live->lost_ticks));
    }
    return ticks;
}

uint64_t logbook_note_call(struct thread *thread, struct live_call *node, uint64_t now,
                           bool is_idle)
{
    if (thread != keeper || store_header->run_end) {
        /* A run that has ended may go on, with another session. */
        if (thread != keeper)
            stand_down(thread);
        thread_wish_links(thread, LINKS_KEPT, false);
        return thread_leave_call(thread, node, now);
    }
    if (!begin_writing())
        return thread_leave_call(thread, node, now);
    uint64_t ticks = write_call(thread, node, now, is_idle);
    end_writing();
    return ticks;
}

static bool may_note_link(const struct thread *thread)
{
    return thread == keeper && !thread->live.call && !is_writing;
}

void logbook_pass_over_link(const struct thread *thread)
{
    if (!may_note_link(thread) && record && !__atomic_load_n(&record->has_strays, __ATOMIC_RELAXED))
        __atomic_store_n(&record->has_strays, true, __ATOMIC_RELAXED);
}

void logbook_note_link(struct thread *thread, const struct logged_link *link, bool completes)
{
    if (thread->link_wishes & LINKS_KEPT && may_note_link(thread) && begin_writing()) {
        excerpt_note_link(&excerpt, link, completes);
        end_writing();
    } else {
        logbook_pass_over_link(thread);
    }
}
