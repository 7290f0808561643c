/* The two moments at which the ranks of a job exchange messages. Both are collective, and neither
 * lets one rank's settings or failure change which messages are sent. */
#pragma once

#include "libpmpi/job/state.h"

/* Gives every rank the settings of rank 0, and the id and folder that it chose. Leaves `job->comm`
 * null if those settings turn the profiler off, or MPI has no communicator to spare. */
void together_start(struct job *job);

enum reduction {
    REDUCTION_FAILED,
    REDUCTION_PARTIAL, /* on rank 0 alone: there is a spool, but it lacks some ranks */
    REDUCTION_DONE,
};

/* Moves all ranks' data to the spool, and frees `job->comm`. Rank 0 says why if it fails. */
enum reduction together_finish(struct job *job);

/* The last step before MPI goes on to disconnect. Under MPICH it sleeps. */
void together_let_others_catch_up(const struct job *job);
