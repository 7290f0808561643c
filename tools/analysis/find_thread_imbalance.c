/* OpenMP threads that wait for one of their team. */
#include "io/text/units.h"
#include "tools/analysis/inquiry.h"
#include "tools/analysis/tree.h"

static const double least_share = 0.1; /* of the run */

/* Only a region that the main thread started holds up the run, and only as far as it is on the
 * critical path. Without `critical`, the mean rank is taken to be. */
static double loss_at(const struct profile *profile, uint32_t metric, uint32_t node,
                      const double *critical)
{
    double time = (double)profile_spread(profile, METRIC_TIME, node).sum;
    double on_path = critical ? critical[node]
                              : spread_mean(profile_spread(profile, METRIC_MAIN_TIME, node),
                                            profile->rank_count);
    return (double)profile_spread(profile, metric, node).sum * on_path / MAX(time, 1);
}

static void find_uneven_threads(struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    uint32_t metric = profile_find_role(profile, ROLE_THREAD_IMBALANCE);
    if (metric == NONE)
        return;
    struct leader loss = {0};
    double *critical = inquiry->knows_path ? tree_critical_code(profile) : NULL;
    for (uint32_t node = 0; node < profile->node_count; node++)
        if (profile->nodes[node].kind == NODE_PARALLEL)
            leader_add(&loss, node, loss_at(profile, metric, node, critical));
    g_free(critical);
    if (loss.sum < least_share * inquiry->run)
        return;
    char *label = inquiry_label(inquiry, &profile->nodes[loss.index]);
    inquiry_add(
        inquiry,
        (struct finding){
            .rank = profile_spread(profile, metric, loss.index).max_rank,
            .node = &profile->nodes[loss.index],
            .gain = loss.sum,
            .where = label,
            .text = g_strdup_printf(
                "OpenMP threads wait for the busiest of their team, most of all in %s, where it "
                "works %s per rank longer than the mean. Split that work more evenly, or try "
                "schedule(dynamic).",
                label,
                units_time(spread_mean(profile_spread(profile, metric, loss.index),
                                       profile->metrics[metric].ranks))
                    .text),
            .evidence = g_strdup("tree --metric thread_imbalance")});
}

const struct finding_kind thread_imbalance_kind = {
    .name = "thread_imbalance", .title = "Imbalance among threads", .find = find_uneven_threads};
