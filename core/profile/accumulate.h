/* Builds a profile's statistics from the rows of its ranks, one rank at a time. Each rank is above
 * all ranks so far, and has the profile's numbers of metrics. Rows have no message sizes. */
#pragma once

#include "core/profile/rank.h"

/* Removes the statistics of all ranks, and keeps the tree, facts and warnings. */
void profile_forget_ranks(struct profile *profile);

/* Leads the nodes of a rank to those of a profile that has fewer. Both arrays are by node. */
struct folding {
    uint32_t *targets; /* NONE for a node that is left out */
    bool *outermost;   /* no node above it has the same target */
};

/* Adds a rank to the counts of ranks, totals, spreads and `ranks_present`. The values of nodes with
 * one target are joined by their metric's rule. `folding` is null if the rank has the profile's own
 * nodes: then the first rank needs no scratch memory, and takes time linear in its rows. */
enum status rank_accumulate_values(const struct rank *rank, const struct folding *folding,
                                   struct profile *profile);

/* The same with no folding, and adds the visits too. Rows round their deviation. */
enum status rank_accumulate(const struct rank *rank, struct profile *profile);

/* Makes a profile with the rank's nodes, modules and exact visits, but no ranks yet, the profile of
 * this one rank. Leaves `job_size`. */
enum status rank_summarize(const struct rank *rank, struct profile *profile);
