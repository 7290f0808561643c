/* What views show of a node, given its kind and its place in the run. Arrays are by node, in
 * nanoseconds summed over ranks, and freed with g_free(). */
#pragma once

#include "io/text/units.h"
#include "io/tree/call_tree.h"

static inline bool measure_has_time(enum node_kind kind)
{
    return kind_is(kind, KIND_TIMED | KIND_SAMPLED);
}

/* The metric that stands for `metric` at this kind of node, or NONE where none is measured. */
uint32_t measure_shown(const struct profile *profile, uint32_t metric, enum node_kind kind);

static inline bool measure_is_inferred(const struct metric *metric)
{
    return metric_roles[metric->role].traits & ROLE_IS_INFERRED;
}

/* The node's waiting, summed over ranks. NaN if no rank has any value, or the value says nothing,
 * since it may be off by all of the call's time. */
double measure_waiting(const struct profile *profile, uint32_t node);

/* Puts a tilde before an estimate. A dash or an empty figure stays as it is. */
struct figure measure_marked(struct figure figure, bool is_estimate);

/* What every "% run" is a share of: the run of the headline, which is the longest, for each rank.
 */
static inline double measure_whole_run(const struct profile *profile)
{
    return (double)profile->totals[TOTAL_RUN].max * profile->rank_count;
}

/* The part of that by which ranks' own runs are shorter, and what to call it. */
double measure_idle(const struct profile *profile);
const char *measure_idle_label(const struct profile *profile);

/* What to call the part of the run that no row of the tree covers. */
static inline const char *measure_rest_label(const struct call_tree *tree)
{
    return tree->has_samples ? "not sampled, as while waiting for a core" : "other code";
}

#define OPEN_CALLS_LABEL "in MPI calls that had not returned"

/* The time that "% run" shows. NaN for a node that is no part of the main thread's run. */
double *measure_in_run(const struct profile *profile);

/* Those times, each less its children's. `*rest` is the part of the run that no visit covers. */
uint128 *measure_own_in_run(const struct profile *profile, const double *in_run, double *rest);
