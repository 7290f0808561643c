#include "tools/analysis/excess.h"

#include "tools/analysis/tree.h"

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

/* One metric's share at every node. Without rows, a rank is known only where it is the maximum.
 * Does nothing after a failure, which it notes in the inquiry. */
static struct share *shares_of(struct inquiry *inquiry, const struct rank *rank, uint32_t metric)
{
    const struct profile *profile = inquiry->profile;
    struct share *shares = g_new0(struct share, profile->node_count);
    if (metric == NONE || inquiry->status)
        return shares;
    g_autofree uint64_t *values = g_new0(uint64_t, profile->node_count);
    bool known;
    inquiry->status =
        profile_file_read_values(inquiry->file, (uint32_t)rank->id, metric, values, &known);
    for (uint32_t node = 0; node < profile->node_count; node++) {
        struct spread spread = profile_spread(profile, metric, node);
        double mean = spread_mean(spread, profile->metrics[metric].ranks);
        double guess = spread.max_rank == rank->id ? (double)spread.max : mean;
        if (spread.max)
            shares[node] = (struct share){known ? (double)values[node] : guess, mean};
    }
    return shares;
}

static void share_add(struct share *sum, struct share part, double sign)
{
    sum->own += sign * part.own;
    sum->mean += sign * part.mean;
}

/* Samples count time on a core. This stretches them over the time that a rank waited for one. */
static struct share *sampled_shares(struct inquiry *inquiry, const struct rank *rank)
{
    const struct profile *profile = inquiry->profile;
    uint32_t metric = profile_find_role(profile, ROLE_SAMPLE_TIME);
    struct share *shares = shares_of(inquiry, rank, metric);
    double own_run = (double)rank->totals[TOTAL_RUN],
           all_runs = (double)profile->totals[TOTAL_RUN].sum;
    double own = own_run / MAX(own_run - (double)rank->totals[TOTAL_CORE_WAIT], own_run / 100 + 1);
    double mean =
        all_runs / MAX(all_runs - (double)profile->totals[TOTAL_CORE_WAIT].sum, all_runs / 100 + 1);
    for (uint32_t node = 0; metric != NONE && node < profile->node_count; node++)
        shares[node] = (struct share){shares[node].own * own, shares[node].mean * mean};
    return shares;
}

/* Takes MPI out of each node's time: calls out of regions, and MPI's frames out of sampled ones. */
static void measure_code(struct excess *excess, struct inquiry *inquiry, const struct share *times)
{
    const struct profile *profile = inquiry->profile;
    g_autofree struct share *samples = sampled_shares(inquiry, &excess->rank);
    g_autofree struct share *in_mpi = g_new0(struct share, profile->node_count);
    g_autofree bool *is_mpi = g_new0(bool, profile->node_count);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        is_mpi[i] = node->kind == NODE_MPI || (node->parent != NONE && is_mpi[node->parent]) ||
                    node_is_mpi_frame(profile, node);
    }
    for (uint32_t i = profile->node_count; i-- > 0;) {
        const struct node *node = &profile->nodes[i];
        if (!node_is_on_host(node))
            continue;
        excess->code[i] = kind_is(node->kind, KIND_SAMPLED) ? samples[i] : times[i];
        if (is_mpi[i])
            in_mpi[i] = excess->code[i];
        share_add(&excess->code[i], in_mpi[i], -1);
        uint32_t enclosing = profile_enclosing(profile, i);
        if (enclosing != NONE)
            share_add(&in_mpi[enclosing], in_mpi[i], 1);
    }
}

static bool is_off_main_thread(const struct profile *profile, uint32_t node)
{
    return profile_spread(profile, METRIC_MAIN_TIME, node).sum <
           profile_spread(profile, METRIC_TIME, node).sum / 2;
}

static void measure_sites(struct excess *excess, struct inquiry *inquiry, const struct share *times)
{
    const struct profile *profile = inquiry->profile;
    g_autofree struct share *before = shares_of(inquiry, &excess->rank, METRIC_TIME_BEFORE);
    struct share *tail = &excess->before[inquiry->sites.profile->node_count];
    excess->useful = (struct share){(double)excess->rank.totals[TOTAL_USEFUL],
                                    inquiry_mean_total(inquiry, TOTAL_USEFUL)};
    *tail = excess->useful;
    double others_wait = 0;
    for (uint32_t i = 0; i < profile->node_count; i++) {
        uint32_t site = inquiry->sites.group_of[i];
        if (site == NONE || is_off_main_thread(profile, i) || node_starts_mpi(&profile->nodes[i]))
            continue;
        share_add(tail, before[i], -1);
        if (inquiry_site_spins(inquiry, site))
            share_add(&excess->useful, before[i], -1);
        else
            share_add(&excess->before[site], before[i], 1);
        if (profile->nodes[i].ranks_present == profile->rank_count)
            others_wait += MAX(-share_excess(times[i]), 0);
    }
    /* Ranks that take turns at being slow have equal totals, but wait at different calls. */
    excess->limit = MAX(share_excess(excess->useful), others_wait);
}

struct excess excess_measure(struct inquiry *inquiry, int32_t rank)
{
    struct excess excess = {.code = g_new0(struct share, inquiry->profile->node_count),
                            .before =
                                g_new0(struct share, inquiry->sites.profile->node_count + 1UL)};
    /* The profile is complete, so each rank is at its own index. */
    inquiry->status = profile_file_read_rank(inquiry->file, (uint32_t)rank, 0, &excess.rank);
    g_autofree struct share *times = shares_of(inquiry, &excess.rank, METRIC_MAIN_TIME);
    measure_sites(&excess, inquiry, times);
    measure_code(&excess, inquiry, times);
    return excess;
}

void excess_clear(struct excess *excess)
{
    rank_clear(&excess->rank);
    g_free(excess->code);
    g_free(excess->before);
    *excess = (struct excess){0};
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
