#include "tools/analysis/thread_loads.h"

#include "tools/analysis/panel.h"
#include "tools/analysis/teams.h"

#include <math.h>

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

/* Of all work. A program that only calls a threaded library now and then is not a threaded one. */
static const double least_threaded_work = 0.1;

enum value { TIME, MAIN_TIME, THREADS, BEFORE, PARALLEL, WORK, IMBALANCE, LOCKS, VALUES };

static void read_metric(struct inquiry *inquiry, const struct panelist *member, uint32_t metric,
                        uint64_t *by_node)
{
    const struct profile *profile = inquiry->profile;
    if (member) {
        panel_read_values(inquiry, &member->rank, metric, by_node);
        return;
    }
    for (uint32_t node = 0; metric != NONE && node < profile->node_count; node++)
        by_node[node] =
            (uint64_t)spread_mean(profile_spread(profile, metric, node), profile->rank_count);
}

/* By value, and then by node. */
static uint64_t *read_values(struct inquiry *inquiry, const struct panelist *member)
{
    const struct profile *profile = inquiry->profile;
    const uint32_t metrics[VALUES] = {[TIME] = METRIC_TIME,
                                      [MAIN_TIME] = METRIC_MAIN_TIME,
                                      [THREADS] = profile_find_role(profile, ROLE_PEAK_THREADS),
                                      [BEFORE] = profile_find_role(profile, ROLE_SERIAL_BEFORE),
                                      [PARALLEL] = profile_find_role(profile, ROLE_PARALLEL_TIME),
                                      [WORK] = profile_find_role(profile, ROLE_PARALLEL_WORK),
                                      [IMBALANCE] = teams_imbalance_metric(profile),
                                      [LOCKS] = profile_find_role(profile, ROLE_LOCK_DELAY)};
    uint64_t *values = g_new0(uint64_t, (size_t)VALUES * profile->node_count);
    for (size_t i = 0; i < VALUES; i++)
        read_metric(inquiry, member, metrics[i], values + i * profile->node_count);
    return values;
}

/* More threads do not shorten a wait for a device. */
static bool is_other_runtimes(const struct node *node)
{
    return node->kind == NODE_CALL || node->kind == NODE_FENCE;
}

static void add_regions(struct thread_load *load, const struct profile *profile,
                        const uint64_t *values)
{
    struct leader before = {0};
    double elsewhere = 0;
    for (uint32_t node = 0; node < profile->node_count; node++) {
        double value[VALUES];
        for (size_t i = 0; i < VALUES; i++)
            value[i] = (double)values[i * profile->node_count + node];
        elsewhere += is_other_runtimes(&profile->nodes[node]) ? value[MAIN_TIME] : 0;
        if (!node_is_team(&profile->nodes[node]))
            continue;
        /* Only a region that the main thread started holds up the run. */
        double on_main = value[MAIN_TIME] / fmax(value[TIME], 1);
        load->losses[LOSS_IMBALANCE] += on_main * value[IMBALANCE];
        load->losses[LOSS_LOCKS] += on_main * value[LOCKS];
        load->threads += value[THREADS] * value[PARALLEL];
        load->parallel += value[PARALLEL];
        load->work += value[WORK];
        leader_add(&before, node, value[BEFORE]);
    }
    load->threads /= fmax(load->parallel, 1);
    load->serial = fmax(load->useful - load->parallel - elsewhere, 0);
    load->after_most_serial = before.largest >= load->serial - before.sum ? before.index : NONE;
}

static struct thread_load load_of(struct inquiry *inquiry, const struct panelist *member)
{
    const struct profile *profile = inquiry->profile;
    struct thread_load load = {
        .rank = member ? member->rank.id : profile->totals[TOTAL_USEFUL].max_rank,
        .weight = member ? member->weight : profile->rank_count,
        .useful = member ? member->work : inquiry_mean_total(inquiry, TOTAL_USEFUL)};
    g_autofree uint64_t *values = read_values(inquiry, member);
    add_regions(&load, profile, values);
    /* Some regions may lie before the run. The first release does not say how much is in it. */
    double room = profile_find_role(profile, ROLE_IMBALANCE_DELAY) == NONE || !load.parallel
                      ? load.useful
                      : load.parallel;
    load.losses[LOSS_IMBALANCE] = fmin(load.losses[LOSS_IMBALANCE], room);
    load.losses[LOSS_LOCKS] = fmin(load.losses[LOSS_LOCKS], room);
    load.losses[LOSS_IDLE] = load.threads > 1 ? load.serial * (1 - 1 / load.threads) : 0;
    return load;
}

GArray *thread_loads_read(struct inquiry *inquiry)
{
    GArray *loads = g_array_new(FALSE, FALSE, sizeof(struct thread_load));
    if (teams_imbalance_metric(inquiry->profile) == NONE)
        return loads;
    const struct panel *panel = inquiry->panel;
    for (uint32_t i = 0; i < (panel ? panel->count : 1); i++) {
        struct thread_load load = load_of(inquiry, panel ? &panel->members[i] : NULL);
        g_array_append_val(loads, load);
    }
    return loads;
}

double thread_loads_gain(const GArray *loads, enum thread_loss loss)
{
    double before = 0, after = 0;
    for (unsigned i = 0; i < loads->len; i++) {
        const struct thread_load *load = &g_array_index(loads, struct thread_load, i);
        before = fmax(before, load->useful);
        after = fmax(after, load->useful - load->losses[loss]);
    }
    return before - after;
}

struct thread_efficiency thread_efficiency_of(const struct profile *profile, const GArray *loads)
{
    double ranks = 0, threads = 0, serial = 0, shared = 0, parallel = 0, work = 0, locks = 0;
    double work_of_teams = 0;
    for (unsigned i = 0; i < loads->len; i++) {
        const struct thread_load *load = &g_array_index(loads, struct thread_load, i);
        if (load->threads <= 1)
            continue;
        ranks += load->weight;
        threads += load->weight * load->threads;
        serial += load->weight * load->serial;
        shared += load->weight * load->serial / load->threads;
        parallel += load->weight * load->parallel;
        work += load->weight * load->work;
        work_of_teams += load->weight * load->work * load->threads;
        locks += load->weight * fmin(load->losses[LOSS_LOCKS], load->parallel - load->work);
    }
    if (!profile_is_complete(profile) ||
        work_of_teams <= least_threaded_work * (work_of_teams + serial))
        return (struct thread_efficiency){0};
    return (struct thread_efficiency){.is_known = true,
                                      .whole = (shared + work) / (serial + parallel),
                                      .serial_code = (shared + parallel) / (serial + parallel),
                                      .locks = (shared + parallel - locks) / (shared + parallel),
                                      .barriers = (shared + work) / (shared + parallel - locks),
                                      .threads = threads / ranks,
                                      .serial = serial / ranks,
                                      .parallel = parallel / ranks};
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
