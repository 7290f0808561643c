/* Which calls came before each MPI call, weighted by the time between the two.
 *
 * A vote is cast whenever a call's `ticks_before` passes a multiple of 2^VOTE_BITS. So long gaps
 * all count, short ones count by chance in proportion to their length, and voting costs a small
 * share of the time between calls. */
#pragma once

#include "core/live/format.h"

/* Counts `votes` for `previous`. With too many candidates, each count is a lower bound. */
void predecessors_vote(struct live_call *call, live_ref previous, uint64_t votes);

/* The slow path of predecessors_add(). */
void predecessors_add_slowly(struct live_call *call, live_ref previous, uint64_t ticks);

/* Adds the time between `previous` and the call. If that has wrapped around, none has passed. */
static ALWAYS_INLINE void predecessors_add(struct live_call *call, live_ref previous,
                                           uint64_t ticks)
{
    uint64_t sum;
    if (UNLIKELY(__builtin_add_overflow(call->ticks_before | UINT64_MAX << VOTE_BITS, ticks, &sum)))
        predecessors_add_slowly(call, previous, ticks);
    else
        call->ticks_before += ticks;
}
