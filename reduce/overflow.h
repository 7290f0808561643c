/* What keeps a merged tree within `max_nodes`. A path that finds no room is folded into an overflow
 * node: the tree's, or one for sampled frames, for a device's visits, or for each kind of flat row.
 * Likewise past `max_paths`, a call path is folded into its node's rest: the path PATH_TOO_MANY.
 *
 * The statistics of such a node do not follow from those of the folded paths, since each rank's
 * total is needed. So each rank folds its own rows into a summary, which is a profile of overflow
 * nodes alone. Summaries merge like any profile, and then replace those statistics. */
#pragma once

#include "reduce/merge.h"

/* The identity of the node that takes this one if it is folded. */
struct node overflow_of_node(const struct node *node);

/* False for overflow nodes and rests, and for the few rows that stand for a metric. */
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

/* Marks the numbers in `map` that are rests of `whole`, which are too many to list. */
void overflow_mark_rests(struct profile_map *map, const struct profile *whole);

/* Joins the rows that `map` leads to one of `overflows` or to a marked rest, drops those that it
 * leads nowhere, and gives the rank's summary. It takes the marks off the rank's own nodes.
 * Renumber the rank afterwards. */
enum status overflow_fold_rank(struct rank *rank, const struct outline *outline,
                               struct profile_map *map, const struct overflows *overflows,
                               struct profile **summary);

/* Gives the overflow nodes of `whole` the statistics of `summary`, which has the same ranks. */
enum status overflow_settle(struct profile *whole, const struct profile *summary);
