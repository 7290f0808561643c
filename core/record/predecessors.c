#include "core/record/predecessors.h"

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
