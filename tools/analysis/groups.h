/* Totals over all the paths that lead to one name, or to one call site. */
#pragma once

#include "io/profile_file.h"
#include "tools/analysis/callers.h"

enum group_key {
    GROUP_BY_NAME, /* every node of the tree, by kind and name */
    GROUP_BY_SITE, /* MPI calls, by function and site */
};

struct groups {
    /* One node for each group, with the metrics of the grouped profile, whose sites and names they
     * refer to. Under recursion, a metric that includes children counts only the outermost visit.
     */
    struct profile *profile;
    double *times_in_run; /* by group: see tree_times_in_run() */

    /* By group. Sums are always exact, but the rest of a spread, and `ranks_present`, cannot be
     * told from those of several paths. */
    bool *only_sums;

    uint32_t *group_of; /* by node of the grouped profile; or NONE */
    bool *outermost;    /* by node: no ancestor is in its group */
};

/* Reads no rank. `groups` must be cleared, on failure too. */
enum status groups_make(struct groups *groups, const struct profile *profile, enum group_key key);

/* The same with a group for each set, of that set's number. Its site is that of the frame which
 * tells it apart. It lacks the sizes of messages where it has only some of a call's paths. */
enum status groups_of_callers(struct groups *groups, const struct callers *callers);

/* Completes the spreads from every rank's rows, if the file has them all. */
enum status groups_measure_spreads(struct groups *groups, struct profile_file *file);

void groups_clear(struct groups *groups);
