#include "tools/viewer/views/measures.h"

#include "io/gaps.h"
#include "tools/analysis/tree.h"

#include <glib.h>
#include <math.h>

uint32_t measure_shown(const struct profile *profile, uint32_t metric, enum node_kind kind)
{
    /* A sampled frame has no other time, and takes its place among the rest by this one. */
    if (kind_is(kind, KIND_SAMPLED) && metric < BUILT_IN_METRICS)
        return metric == METRIC_TIME ? profile_frame_time(profile) : NONE;
    if (kind_is(kind, KIND_DERIVED) && metric == METRIC_CALLS)
        return NONE;
    if (profile->metrics[metric].unit == UNIT_NANOSECONDS && !measure_has_time(kind))
        return NONE;
    return metric_applies(&profile->metrics[metric], kind) ? metric : NONE;
}

double measure_waiting(const struct profile *profile, uint32_t node)
{
    uint32_t wait = profile_find_role(profile, ROLE_WAIT_TIME);
    if (!profile_measured(profile, wait))
        return NAN;
    uint128 doubt = profile_role_spread(profile, ROLE_WAIT_ERROR, node).sum;
    if (doubt && doubt >= profile_spread(profile, METRIC_MAIN_TIME, node).sum)
        return NAN;
    return (double)profile_spread(profile, wait, node).sum;
}

struct figure measure_marked(struct figure figure, bool is_estimate)
{
    struct figure marked = {"~"};
    g_strlcat(marked.text, figure.text, sizeof marked.text);
    return is_estimate && g_ascii_isdigit(figure.text[0]) ? marked : figure;
}

/* By node: it, or one below it, was first visited once MPI had started. */
static bool *reached_in_run(const struct profile *profile, uint32_t start)
{
    bool *reached = g_new0(bool, profile->node_count);
    for (uint32_t i = profile->node_count; i-- > 0;) {
        reached[i] |= i >= start;
        if (reached[i] && profile_enclosing(profile, i) != NONE)
            reached[profile->nodes[i].parent] = true;
    }
    return reached;
}

/* What the paths that began in the run leave of it. */
static double room_in_run(const struct profile *profile, const double *times, uint32_t start)
{
    double room = (double)profile->totals[TOTAL_RUN].sum;
    for (uint32_t i = start; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        if (kind_is(node->kind, KIND_METERED | KIND_DERIVED) && node_kind_in_tree(node->kind) &&
            (node->parent == NONE || node->parent < start))
            room -= times[i];
    }
    return fmax(room, 0);
}

/* The order of first visits is the lowest rank's, and holds for the others only if they are alike.
 */
static bool is_one_like_visit(const struct profile *profile, uint32_t node)
{
    struct spread time = profile_spread(profile, METRIC_TIME, node);
    return node_kind_in_tree(profile->nodes[node].kind) &&
           profile_spread(profile, METRIC_CALLS, node).max == 1 && time.min >= time.max / 10;
}

/* A path that began before the run keeps as much time as can lie in it. */
static void drop_early_time(const struct profile *profile, double *times)
{
    uint32_t start = tree_first_start(profile);
    bool *reached = reached_in_run(profile, start);
    double room = room_in_run(profile, times, start);
    double *dropped = g_new0(double, profile->node_count); /* at the node and below it */
    for (uint32_t i = profile->node_count; i-- > 0;) {
        bool began_early = !reached[i] && kind_is(profile->nodes[i].kind, KIND_TIMED);
        bool ended_early = began_early && is_one_like_visit(profile, i);
        double kept = fmax(times[i] - dropped[i], 0);
        if (began_early)
            kept = ended_early ? 0 : fmin(kept, room);
        if (profile_enclosing(profile, i) != NONE)
            dropped[profile->nodes[i].parent] += times[i] - kept;
        times[i] = ended_early ? NAN : kept;
    }
    g_free(dropped);
    g_free(reached);
}

double measure_idle(const struct profile *profile)
{
    return fmax(measure_whole_run(profile) - (double)profile->totals[TOTAL_RUN].sum, 0);
}

const char *measure_idle_label(const struct profile *profile)
{
    if (!spread_has_range(profile->totals[TOTAL_RUN]))
        return "the mean rank's run is shorter than the longest";
    return profile_is_complete(profile) ? "finished or paused, while other ranks still run"
                                        : "past the end of a rank's data";
}

double *measure_in_run(const struct profile *profile)
{
    double *times = tree_times_in_run(profile), run = (double)profile->totals[TOTAL_RUN].sum;
    drop_early_time(profile, times);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        if (node_starts_mpi(node) || kind_is(node->kind, KIND_OWN_CLOCK) ||
            !measure_has_time(node->kind) || (node->parent != NONE && isnan(times[node->parent])))
            times[i] = NAN;
        /* A region around the whole program starts before the run, and ends after it. */
        else if (times[i] > run && node_kind_in_tree(node->kind) && kind_is(node->kind, KIND_TIMED))
            times[i] = run;
    }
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
