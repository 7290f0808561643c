#include "tools/analysis/teams.h"

uint32_t teams_imbalance_metric(const struct profile *profile)
{
    uint32_t metric = profile_find_role(profile, ROLE_IMBALANCE_DELAY);
    return metric != NONE ? metric : profile_find_role(profile, ROLE_THREAD_IMBALANCE);
}

static struct spread spread_if_any(const struct profile *profile, uint32_t metric, uint32_t node)
{
    return metric == NONE ? (struct spread){0} : profile_spread(profile, metric, node);
}

static double mean_of(const struct profile *profile, uint32_t metric, uint32_t node)
{
    return spread_mean(spread_if_any(profile, metric, node), profile->rank_count);
}

static void add_node(struct team_site *site, const struct profile *profile, uint32_t node)
{
    uint64_t threads =
        spread_if_any(profile, profile_find_role(profile, ROLE_PEAK_THREADS), node).max;
    if (mean_of(profile, METRIC_TIME, node) > mean_of(profile, METRIC_TIME, site->node))
        site->node = node;
    site->calls += profile_spread(profile, METRIC_CALLS, node).sum;
    site->threads = MAX(site->threads, threads);
    site->time += mean_of(profile, METRIC_TIME, node);
    site->main_time += mean_of(profile, METRIC_MAIN_TIME, node);
    site->imbalance += mean_of(profile, teams_imbalance_metric(profile), node);
    site->lock_delay += mean_of(profile, profile_find_role(profile, ROLE_LOCK_DELAY), node);
    site->serial_before += mean_of(profile, profile_find_role(profile, ROLE_SERIAL_BEFORE), node);
}

static int longest_first(const void *left, const void *right)
{
    const struct team_site *a = left, *b = right;
    return COMPARE(b->time, a->time);
}

static GArray *list_sites(const struct profile *profile, bool of_locks)
{
    GArray *sites = g_array_new(FALSE, FALSE, sizeof(struct team_site));
    uint32_t *ends = g_new0(uint32_t, profile->site_count + 1); /* by site, past its entry */
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        if (!node->ranks_present || !(of_locks ? node->kind == NODE_LOCK : node_is_team(node)))
            continue;
        uint32_t *end = &ends[MIN(node->site, profile->site_count)];
        if (!*end || node->site == NONE)
            *end = g_array_append_vals(sites, &(struct team_site){.node = i}, 1)->len;
        add_node(&g_array_index(sites, struct team_site, *end - 1), profile, i);
    }
    g_free(ends);
    g_array_sort(sites, longest_first);
    return sites;
}

GArray *teams_list(const struct profile *profile)
{
    return list_sites(profile, false);
}

GArray *teams_list_locks(const struct profile *profile)
{
    return list_sites(profile, true);
}
