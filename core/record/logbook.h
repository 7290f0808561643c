/* Keeps the excerpt of the main thread's MPI calls in the live file, and times the history's bins.
 * Nothing here changes errno. */
#pragma once

#include "core/record/thread.h"

/* At the run's start, on the main thread. Does nothing if the setting `waits` is off. */
void logbook_open(struct thread *thread);

/* At the run's end, on any thread. */
void logbook_close(void);

/* Whether an outermost call that ends at `now` must go to logbook_note_call(). */
static ALWAYS_INLINE bool logbook_wants(const struct thread *thread, uint64_t now)
{
    return now >= thread->due || now - thread->live.last_call_end >= thread->long_span;
}

/* After that call was counted. `previous_end` is what `last_call_end` was before. */
void logbook_note_call(struct thread *thread, const struct live_call *node, uint64_t previous_end);
