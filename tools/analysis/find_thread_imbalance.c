/* OpenMP threads that wait for one of their team. */
#include "io/text/units.h"
#include "tools/analysis/inquiry.h"
#include "tools/analysis/teams.h"
#include "tools/analysis/thread_loads.h"

static void find_uneven_threads(struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    double gain = thread_loads_gain(inquiry->thread_loads, LOSS_IMBALANCE);
    if (gain < least_thread_loss * inquiry->run)
        return;
    g_autoptr(GArray) sites = teams_list(profile);
    struct leader worst = {0};
    for (unsigned i = 0; i < sites->len; i++) {
        const struct team_site *site = &g_array_index(sites, struct team_site, i);
        leader_add(&worst, i, site->imbalance * site->main_time / MAX(site->time, 1));
    }
    const struct team_site *site = &g_array_index(sites, struct team_site, worst.index);
    char *label = inquiry_label(inquiry, &profile->nodes[site->node]);
    inquiry_add(
        inquiry,
        (struct finding){
            .rank = profile_spread(profile, teams_imbalance_metric(profile), site->node).max_rank,
            .node = &profile->nodes[site->node],
            .gain = gain,
            .where = label,
            .text = g_strdup_printf(
                "OpenMP threads wait for the busiest of their team, most of all in %s, where it "
                "works %s per rank longer than the mean. Split that work more evenly; for a loop, "
                "try schedule(dynamic).",
                label, units_time(site->imbalance).text),
            .evidence = g_strdup("threads --sort imbalance")});
}

const struct finding_kind thread_imbalance_kind = {.name = "thread_imbalance",
                                                   .title = "Imbalance among threads",
                                                   .find = find_uneven_threads,
                                                   .needs = NEED_OPENMP};
