/* A wait for a core costs time only if it holds up work that others need, or a call whose partner
 * is ready. The delay is the least of three bounds. */
#include "tools/analysis/core_delay.h"

#include "tools/analysis/histories.h"

#include <glib.h>

/* Less of a rank's work than this says nothing of the rest. */
static const double least_watched_share = 0.02;

struct delays {
    double most_needed;       /* the most work that a rank did while it had a core */
    double critical, on_path; /* the path's time on these ranks, and their work's waits on it */
    bool has_path;
};

/* The share of the rank's time outside MPI in which it had no core. */
static double share_without_core(const struct rank *rank)
{
    double work = MAX((double)rank->totals[TOTAL_USEFUL], 1);
    double wait = (double)rank->totals[TOTAL_CORE_WAIT], watched = 0, watched_wait = 0;
    double most = MIN(wait / work, 1), least = (wait - (double)rank->totals[TOTAL_MPI]) / work;
    for (uint32_t i = 0; i < rank->bin_count; i++) {
        watched += (double)rank->bins[i].watched_work;
        watched_wait += (double)rank->bins[i].work_core_wait;
    }
    return watched < least_watched_share * work ? most
                                                : MIN(MAX(watched_wait / watched, least), most);
}

static void take_rank(const struct rank *rank, void *context)
{
    struct delays *delays = context;
    double share = share_without_core(rank);
    delays->most_needed = MAX(delays->most_needed, (1 - share) * history_sure_work(rank));
    if (!rank->wait_total_count || !rank->wait_total->has_path)
        return;
    delays->has_path = true;
    delays->critical += (double)rank->wait_total->critical;
    delays->on_path += share * critical_share(rank) * (double)rank->totals[TOTAL_USEFUL];
}

/* Any of it may be a wait for a core. */
static double path_inside_mpi(const struct profile *profile)
{
    uint32_t metric = profile_find_role(profile, ROLE_CRITICAL_TIME);
    double time = 0;
    for (uint32_t node = 0; metric != NONE && node < profile->node_count; node++)
        if (profile->nodes[node].kind == NODE_MPI)
            time += (double)profile_spread(profile, metric, node).sum;
    return time;
}

enum status core_delay(struct profile_file *file, double *delay)
{
    const struct profile *profile = profile_file_profile(file);
    double run = (double)profile->totals[TOTAL_RUN].max;
    double longest_wait = (double)profile->totals[TOTAL_CORE_WAIT].max;
    *delay = 0;
    if (longest_wait < LEAST_CORE_DELAY * run)
        return STATUS_OK;
    struct delays delays = {0};
    enum status status = histories_read(file, take_rank, &delays);
    if (status)
        return status;
    *delay = MIN(longest_wait, MAX(run - delays.most_needed, 0));
    double unread = profile->rank_count > MOST_HISTORIES ? MAX(run - delays.critical, 0) : 0;
    if (delays.has_path)
        *delay = MIN(*delay, path_inside_mpi(profile) + delays.on_path + unread);
    return STATUS_OK;
}
