/* Numbers the process's messages, in the counters of waits/counts.h. Nothing here changes errno.
 *
 * While only the main thread has had messages, it adds to the counters directly. Any other thread
 * has spare ones for the hot path, and LINKS_COUNTED_SLOWLY, and once that counts so has the main
 * one. A count can be lost at that moment. The analysis then sees totals that differ. */
#pragma once

#include "core/record/thread.h"

/* At the run's start, on the main thread. `table` is whole and never moves. */
void counting_start(struct thread *thread, struct message_count *table, uint32_t job_size);

/* MPI has said how many ranks there are, so a peer need not be checked against the table's size. */
void counting_know_world(uint32_t size);

/* At the thread's first event, and at its first one after any news. */
void counting_take_news(struct thread *thread);

/* The message's counter, unless the thread has LINKS_COUNTED_SLOWLY. */
static ALWAYS_INLINE uint32_t *counting_counter(const struct thread *thread, bool is_receive,
                                                int32_t peer, int32_t tag, uint32_t communicator)
{
    return &thread->counts[counts_index(thread->counts_shift, peer, tag, communicator)]
                .of[is_receive];
}

/* For any thread: adds `step`, 0 or 1, to the message's counter, and returns what it was before. */
uint32_t counting_add(struct thread *thread, bool is_receive, int32_t peer, int32_t tag,
                      uint32_t communicator, uint32_t step);
