/* The finding about OpenMP threads that wait for one of their team. */
#include "io/text/labels.h"
#include "io/text/safe.h"
#include "io/text/units.h"
#include "tools/analysis/inquiry.h"

enum { WIDEST_LABEL = 90 };

static const double least_share = 0.1; /* of the run */

/* Summed over ranks. Only a region that the main thread started holds up the run. */
static double loss_at(const struct profile *profile, uint32_t metric, uint32_t node)
{
    double time = (double)profile_spread(profile, METRIC_TIME, node).sum;
    double on_main = (double)profile_spread(profile, METRIC_MAIN_TIME, node).sum;
    return (double)profile_spread(profile, metric, node).sum * on_main / MAX(time, 1);
}

static char *label_region(const struct profile *profile, uint32_t node)
{
    g_autoptr(GString) label = g_string_new(NULL);
    label_node(label, profile, node);
    g_autofree char *safe = text_safe(label->str);
    return text_shorten(safe, WIDEST_LABEL);
}

void find_uneven_threads(struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    uint32_t metric = profile_find_role(profile, ROLE_THREAD_IMBALANCE), worst = NONE;
    double sum = 0, most = 0;
    for (uint32_t node = 0; metric != NONE && node < profile->node_count; node++) {
        if (profile->nodes[node].kind != NODE_PARALLEL)
            continue;
        double loss = loss_at(profile, metric, node) / profile->rank_count;
        sum += loss;
        if (loss > most) {
            most = loss;
            worst = node;
        }
    }
    if (worst == NONE || sum < least_share * inquiry->run)
        return;
    char *label = label_region(profile, worst);
    inquiry_add(
        inquiry,
        (struct finding){
            .kind = FINDING_THREAD_IMBALANCE,
            .rank = profile_spread(profile, metric, worst).max_rank,
            .node = &profile->nodes[worst],
            .gain = sum,
            .where = label,
            .text = g_strdup_printf(
                "OpenMP threads wait for the busiest of their team, which works %s per rank "
                "longer than the mean; %s of that is in %s. Split that work more evenly, "
                "or try schedule(dynamic).",
                units_time(sum).text, units_percent(most, sum).text, label),
            .evidence = g_strdup("tree --metric thread_imbalance")});
}
