/* What keeps a merged tree within `max_nodes`. A path that finds no room is folded into an overflow
 * node: the tree's, or one for sampled frames, for a device's visits, or for each kind of flat row.
 *
 * The statistics of such a node do not follow from those of the folded paths, since each rank's
 * total is needed. So each rank folds its own rows into a summary, which is a profile of overflow
 * nodes alone. Summaries merge like any profile, and then replace those statistics. */
#pragma once

#include "reduce/merge.h"

/* The identity of the node that takes the folded paths of this kind. */
struct node overflow_identity(enum node_kind kind);

/* False for overflow nodes, and for the few rows that stand for a metric. */
bool overflow_may_fold(const struct node *node);

/* A profile's overflow nodes, by their kind; or NONE. */
struct overflows {
    uint32_t nodes[NODE_KIND_COUNT];
};

struct overflows overflows_of(const struct profile *profile);

/* What folding needs of the profile of one rank, at 4 bytes a node. It starts zeroed. */
struct outline {
    struct profile *metrics; /* that profile without its tree */
    uint32_t *parents;
    uint32_t node_count;
};

enum status outline_make(struct outline *outline, const struct profile *profile);
void outline_clear(struct outline *outline);

/* The summary of a profile in which nothing awaits settling. The caller owns `*summary`, here and
 * below, on failure too. */
enum status overflow_summarize(const struct profile *profile, struct profile **summary);

/* Joins the rows that `map` leads to one of `overflows`, and gives the rank's summary. Renumber the
 * rank afterwards. */
enum status overflow_fold_rank(struct rank *rank, const struct outline *outline,
                               const struct profile_map *map, const struct overflows *overflows,
                               struct profile **summary);

/* Gives the overflow nodes of `whole` the statistics of `summary`, which has the same ranks. */
enum status overflow_settle(struct profile *whole, const struct profile *summary);
