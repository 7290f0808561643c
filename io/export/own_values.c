#include "io/export/own_values.h"

#include <glib.h>

bool is_on_another_clock(const struct profile *profile, uint32_t metric, uint32_t node)
{
    return kind_is(profile->nodes[node].kind, KIND_OWN_CLOCK) && metric < BUILT_IN_METRICS &&
           profile->metrics[metric].unit == UNIT_NANOSECONDS;
}

static long double part_off_main_thread(const struct profile *profile, uint32_t node)
{
    long double time = (long double)profile_spread(profile, METRIC_TIME, node).sum;
    return time > 0 ? 1 - (long double)profile_spread(profile, METRIC_MAIN_TIME, node).sum / time
                    : 0;
}

/* A node of the main thread alone lacks what its children used on other threads. That is exact for
 * a child on one side only; one that ran on both is split as its time is. */
static void include_other_threads(const struct profile *profile, uint128 *values)
{
    uint128 *lacking = g_new0(uint128, profile->node_count);
    for (uint32_t node = profile->node_count; node-- > 0;) {
        uint32_t parent = profile_enclosing(profile, node);
        if (parent != NONE && part_off_main_thread(profile, parent) == 0)
            lacking[parent] += lacking[node] + (uint128)((long double)values[node] *
                                                         part_off_main_thread(profile, node));
        values[node] += lacking[node];
    }
    g_free(lacking);
}

uint128 *own_values(const struct profile *profile, uint32_t metric)
{
    /* The recorder takes this difference on each thread, so it is always exact. */
    if (metric == METRIC_TIME)
        metric = METRIC_SELF_TIME;
    uint128 *values = g_new0(uint128, profile->node_count);
    for (uint32_t node = 0; node < profile->node_count; node++)
        if (node_kind_in_tree(profile->nodes[node].kind) &&
            !is_on_another_clock(profile, metric, node))
            values[node] = profile_spread(profile, metric, node).sum;
    if (profile->metrics[metric].rule == RULE_WITH_CHILDREN && metric != METRIC_MAIN_TIME)
        include_other_threads(profile, values);
    if (metric_includes_children(&profile->metrics[metric]))
        profile_subtract_children(profile, values);
    return values;
}
