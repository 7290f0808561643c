/* A whole job of synthetic ranks that have what a real rank records by default: besides its rows,
 * the metrics and tables of waiting, a history, predecessors and placements. */
#pragma once

#include "tests/unit/synthetic.h"

/* CPU seconds, of the steps that the ranks of a real job would take at the same time. */
struct synthetic_costs {
    double merges;  /* the longest chain of merges up the tree, and then encoding one rank */
    double writer;  /* the slowest writer of a share; without shares, rank 0 */
    double closing; /* rank 0 writes the tree and commits */
};

/* Leaves in `folder` what the exchange would, with every row. The job must not be ragged. A
 * `share_size` of 0 gives no shares. */
enum status synthetic_spool_job(const struct synthetic *job, uint32_t share_size,
                                const char *folder, struct synthetic_costs *costs);
