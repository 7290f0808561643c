/* Where one rank spends more time outside MPI than the mean of its role. Times are nanoseconds. */
#pragma once

#include "tools/analysis/pieces.h"

struct share {
    double own, mean;
};

static inline double share_excess(struct share share)
{
    return share.own - share.mean;
}

struct excess {
    const struct panelist *member;
    double role_size;

    /* By node: code on the host, timed or sampled, with all below it but MPI. */
    struct share *code;
    double *critical;    /* by node: the same code's time on the path, over all ranks; or null */
    struct share useful; /* less the gaps between the polls of a rank that only waits */
    double growth;       /* the part of its excess that a finding calls a slowdown */

    /* By column of the panel: the code before it, at the one of its twins where the rank has it. */
    struct share before[MOST_COLUMNS];
    double gains[MOST_COLUMNS];
    double harmless; /* the excess there that gains nothing, as no rank waits for it */

    /* The most that the others can be losing to this rank. Code that it alone runs, while they are
     * busy with other code, costs nothing. */
    double limit;
};

/* The result must be cleared, also after a failure, which is in the inquiry's status. */
struct excess excess_measure(struct inquiry *inquiry, const struct panelist *member);
void excess_clear(struct excess *excess);

/* The part of a node's excess that is no accident of sampling, and that can be on the path. */
double excess_of_code(const struct excess *excess, const struct inquiry *inquiry, uint32_t node);

/* What making a member as fast as the mean gains in one of its role's pieces, beyond what
 * ending its slowdown does. */
double excess_gain(const struct inquiry *inquiry, const struct panelist *member,
                   const struct piece *piece);
