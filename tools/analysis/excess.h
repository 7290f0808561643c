/* Where one rank spends more time outside MPI than the mean of all ranks. Times are nanoseconds. */
#pragma once

#include "tools/analysis/inquiry.h"

struct share {
    double own, mean;
};

static inline double share_excess(struct share share)
{
    return share.own - share.mean;
}

struct excess {
    struct rank rank; /* without its parts */

    /* By node: code on the host, timed or sampled, with all below it but MPI. */
    struct share *code;
    /* By group of the inquiry's sites: the code before it. One more entry is for MPI_Finalize. */
    struct share *before;
    struct share useful; /* less the gaps between the polls of a rank that only waits */

    /* The most that the others can be losing to this rank. Code that it alone runs, while they are
     * busy with other code, costs nothing. */
    double limit;
};

/* The result must be cleared, also after a failure, which is in the inquiry's status. */
struct excess excess_measure(struct inquiry *inquiry, int32_t rank);
void excess_clear(struct excess *excess);
