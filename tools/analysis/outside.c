#include "tools/analysis/outside.h"

#include "io/gaps.h"
#include "tools/analysis/tree.h"

#include <glib.h>
#include <math.h>

enum { BLOCKS = 8, BLOCK_SIZE = 128 };

static double count_or_nan(uint64_t count)
{
    return count == NOT_MEASURED ? NAN : (double)count;
}

static void add_rank(struct outside *outside, const struct rank *rank, bool is_typical)
{
    const struct outside_mpi *own = rank->outside_mpi;
    if (!rank->outside_mpi_count)
        return;
    if ((double)own->blocked_time > outside->most_blocked) {
        outside->most_blocked = (double)own->blocked_time;
        outside->most_blocked_rank = rank->id;
    }
    if (!is_typical)
        return;
    outside->ranks++;
    outside->cpu_time += (double)own->cpu_time;
    outside->blocked += (double)own->blocked_time;
    outside->thread_cpu_time += (double)own->thread_cpu_time;
    outside->read += count_or_nan(own->process_read);
    outside->written += count_or_nan(own->process_written);
    outside->least_file_blocked = fmin(outside->least_file_blocked, (double)own->file_blocked_time);
}

/* A runtime may spin in its waits or block in them, and nothing tells which. */
static void add_runtimes(struct outside *outside, const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->node_count; i++) {
        if (profile->nodes[i].kind != NODE_CALL ||
            node_is_in_runtime(profile, profile->nodes[i].parent))
            continue;
        struct spread time = profile_spread(profile, METRIC_MAIN_TIME, i);
        outside->in_runtimes += spread_mean(time, profile->rank_count);
        outside->most_in_runtimes += (double)time.max;
    }
    if (outside->least_file_blocked > 0)
        outside->least_file_blocked = fmax(outside->least_file_blocked - outside->in_runtimes, 0);
}

enum status outside_read(struct profile_file *file, struct outside *outside)
{
    const struct profile *profile = profile_file_profile(file);
    uint32_t all = profile->rank_count, count = MIN(all, BLOCKS * BLOCK_SIZE);
    *outside = (struct outside){.least_file_blocked = NAN};
    struct rank rank = {0};
    enum status status = STATUS_OK;
    for (uint32_t i = 0; !status && i < count; i++) {
        uint32_t index = count == all ? i : i / BLOCK_SIZE * (all / BLOCKS) + i % BLOCK_SIZE;
        if (!(status = profile_file_read_rank(file, index, RANK_OUTSIDE_MPI, &rank)))
            add_rank(outside, &rank, true);
    }
    int32_t busiest = profile->totals[TOTAL_USEFUL].max_rank;
    if (!status && count < all && !profile_lacks(profile, GAP_RANKS) &&
        !(status = profile_file_read_rank_by_id(file, busiest, RANK_OUTSIDE_MPI, &rank)))
        add_rank(outside, &rank, false);
    rank_clear(&rank);
    double *means[] = {&outside->cpu_time, &outside->blocked, &outside->thread_cpu_time,
                       &outside->read, &outside->written};
    for (size_t i = 0; i < COUNT_OF(means); i++)
        *means[i] /= MAX(outside->ranks, 1);
    add_runtimes(outside, profile);
    outside->may_include_messages =
        profile_file_host_count(file) > 1 && profile->totals[TOTAL_BYTES_SENT].sum > 0;
    return status;
}
