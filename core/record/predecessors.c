#include "core/record/predecessors.h"

#include "core/clock.h"

void predecessors_vote(struct live_call *call, live_ref previous, uint64_t votes)
{
    unsigned weakest = 0;
    for (unsigned i = 0; i < LIVE_PREDECESSORS; i++) {
        if (call->predecessors[i] == previous) {
            call->votes[i] += votes;
            return;
        }
        if (call->votes[i] < call->votes[weakest])
            weakest = i;
    }
    /* A newcomer and the weakest candidate cancel out. */
    if (call->votes[weakest] > votes) {
        call->votes[weakest] -= votes;
    } else {
        call->predecessors[weakest] = previous;
        call->votes[weakest] = votes - call->votes[weakest];
    }
}

void predecessors_add_slowly(struct live_call *call, live_ref previous, uint64_t ticks)
{
    uint64_t old = call->ticks_before;
    call->ticks_before += ticks_between(0, ticks);
    uint64_t votes = (call->ticks_before >> VOTE_BITS) - (old >> VOTE_BITS);
    if (votes)
        predecessors_vote(call, previous, votes);
}
