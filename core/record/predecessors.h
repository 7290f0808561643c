/* Which calls came before each MPI call, weighted by the time between the two.
 *
 * A vote is cast whenever a call's `ticks_before` passes a multiple of 2^VOTE_BITS. So long gaps
 * all count, short ones count by chance in proportion to their length, and voting costs a small
 * share of the time between calls. */
#pragma once

#include "core/live/format.h"

/* Counts `votes` for `previous`. With too many candidates, each count is a lower bound. */
void predecessors_vote(struct live_call *call, live_ref previous, uint64_t votes);

/* Adds the time between `previous` and the call. */
static ALWAYS_INLINE void predecessors_add(struct live_call *call, live_ref previous,
                                           uint64_t ticks)
{
    uint64_t old = call->ticks_before;
    call->ticks_before = old + ticks;
    if (UNLIKELY((old ^ call->ticks_before) >> VOTE_BITS))
        predecessors_vote(call, previous, (call->ticks_before >> VOTE_BITS) - (old >> VOTE_BITS));
}
