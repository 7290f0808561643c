#include "tools/viewer/views/measures.h"

#include "tools/analysis/tree.h"

#include <glib.h>
#include <math.h>

uint32_t measure_shown(const struct profile *profile, uint32_t metric, enum node_kind kind)
{
    /* A sampled frame has no other time, and takes its place among the rest by this one. */
    if (kind_is(kind, KIND_SAMPLED) && metric < BUILT_IN_METRICS)
        return metric == METRIC_TIME ? profile_find_role(profile, ROLE_SAMPLE_TIME) : NONE;
    if (profile->metrics[metric].unit == UNIT_NANOSECONDS && !measure_has_time(kind))
        return NONE;
    return metric_applies(&profile->metrics[metric], kind) ? metric : NONE;
}

/* By node: it, or one below it, was first visited once MPI had started. Nodes are in the order of
 * their first visits. */
static bool *reached_in_run(const struct profile *profile)
{
    uint32_t start = 0;
    while (start < profile->node_count && !node_starts_mpi(&profile->nodes[start]))
        start++;
    bool *reached = g_new0(bool, profile->node_count);
    for (uint32_t i = profile->node_count; i-- > 0;) {
        reached[i] |= i >= start || start == profile->node_count;
        if (reached[i] && profile_enclosing(profile, i) != NONE)
            reached[profile->nodes[i].parent] = true;
    }
    return reached;
}

double *measure_in_run(const struct profile *profile)
{
    const struct node *nodes = profile->nodes;
    double *times = tree_times_in_run(profile), run = (double)profile->totals[TOTAL_RUN].sum;
    bool *reached = reached_in_run(profile);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        bool began_early = !reached[i] && kind_is(nodes[i].kind, KIND_TIMED);
        bool ended_early =
            node_kind_in_tree(nodes[i].kind) && profile_spread(profile, METRIC_CALLS, i).max == 1;
        if (node_starts_mpi(&nodes[i]) || kind_is(nodes[i].kind, KIND_OWN_CLOCK) ||
            !measure_has_time(nodes[i].kind) ||
            (nodes[i].parent != NONE && isnan(times[nodes[i].parent]))) {
            times[i] = NAN;
        } else if (began_early && (ended_early || times[i] > run)) {
            for (uint32_t above = nodes[i].parent; above != NONE; above = nodes[above].parent)
                times[above] = fmax(times[above] - times[i], 0);
            times[i] = NAN;
        }
    }
    g_free(reached);
    /* A region around the whole program starts before the run, and ends after it. */
    for (uint32_t i = 0; i < profile->node_count; i++)
        if (times[i] > run && node_kind_in_tree(nodes[i].kind) &&
            kind_is(nodes[i].kind, KIND_TIMED))
            times[i] = run;
    return times;
}

uint128 *measure_own_in_run(const struct profile *profile, const double *in_run, double *rest)
{
    uint128 *own = g_new(uint128, profile->node_count);
    *rest = (double)profile->totals[TOTAL_RUN].sum;
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        own[i] = isnan(in_run[i]) ? 0 : (uint128)in_run[i];
        if (node->parent == NONE && node_kind_in_tree(node->kind) &&
            kind_is(node->kind, KIND_TIMED))
            *rest = fmax(*rest - (double)own[i], 0);
    }
    profile_subtract_children(profile, own);
    return own;
}
