/* Keeps the excerpt of the main thread's MPI calls in the live file, and times the history's bins.
 * Nothing here changes errno. A call from a signal's handler that interrupts this is left out. */
#pragma once

#include "core/record/thread.h"
#include "core/waits/log.h"

/* At the run's start, on the main thread. Does nothing if the setting `waits` is off. */
void logbook_open(struct thread *thread);

/* At the run's end, on whichever thread ends it. */
void logbook_close(struct thread *thread);

/* At a thread's first event, and at its first one after any news, once its clock is up to date. */
void logbook_take_news(struct thread *thread);

/* After a call that ended at `now`: no call that ends before the next look can be due or long. */
static ALWAYS_INLINE void logbook_plan_look(struct thread *thread, uint64_t now)
{
    uint64_t look = now + thread->long_span;
    thread->next_look = look < thread->due ? look : thread->due;
}

/* Whether an outermost call that ends at `now` must go to logbook_note_call(): if it is `due`, or
 * has taken `long_span` with the time before it. Changes nothing if so. */
static ALWAYS_INLINE bool logbook_wants(struct thread *thread, uint64_t now)
{
    if (LIKELY(now < thread->next_look))
        return false;
    if (now >= thread->due || now - thread->live.last_call_end >= thread->long_span)
        return true;
    logbook_plan_look(thread, now);
    return false;
}

/* Whether the call in progress, a poll that completed nothing, belongs to the thread's spin. */
static ALWAYS_INLINE bool logbook_spin_goes_on(const struct thread *thread,
                                               const struct live_call *node)
{
    const struct spin *spin = &thread->spin;
    return thread->live.call_start - thread->live.last_call_end < thread->spin_gap &&
           spin->end == thread->live.last_call_end && spin->whole == node->node.whole;
}

static ALWAYS_INLINE void logbook_begin_spin(struct thread *thread, const struct live_call *node)
{
    struct spin *spin = &thread->spin;
    spin->node = node;
    spin->whole = node->node.whole;
    spin->previous_end = spin->noted = thread->live.last_call_end;
    spin->start = thread->live.call_start;
    spin->mpi_ticks = thread->live.mpi_ticks;
}

/* In place of logbook_wants() for such a poll. No single poll is long, so the thread follows each
 * spin, and has it noted now and then. Changes nothing if it returns true. */
static ALWAYS_INLINE bool logbook_wants_poll(struct thread *thread, const struct live_call *node,
                                             uint64_t now)
{
    if (LIKELY(logbook_spin_goes_on(thread, node))) {
        if (UNLIKELY(now - thread->spin.noted >= thread->long_span))
            return true;
    } else {
        if (UNLIKELY(logbook_wants(thread, now)))
            return true;
        if (!thread->spin_gap)
            return false;
        logbook_begin_spin(thread, node);
    }
    thread->spin.end = now;
    return false;
}

/* Counts a wanted call, as thread_leave_call() does, and notes it. `is_idle` is for a poll that
 * completed nothing. If the call is kept, the thread has LINKS_KEPT until its next one ends. */
uint64_t logbook_note_call(struct thread *thread, struct live_call *node, uint64_t now,
                           bool is_idle);

/* As excerpt_note_link(), for the call that has just ended on this thread. */
void logbook_note_link(struct thread *thread, const struct logged_link *link, bool completes);

/* The same for a thread without LINKS_KEPT. */
void logbook_pass_over_link(const struct thread *thread);
