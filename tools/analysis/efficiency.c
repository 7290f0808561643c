#include "tools/analysis/efficiency.h"

#include "io/gaps.h"

#include <glib.h>

enum { MOST_RANKS_TRIED = 1024 };

enum status job_waits_read(struct profile_file *file, struct wait_total *job)
{
    const struct profile *profile = profile_file_profile(file);
    struct rank rank = {0};
    enum status status = STATUS_OK;
    uint32_t count = MIN(profile->rank_count, MOST_RANKS_TRIED);
    for (uint32_t i = 0; !status && !rank.wait_total_count && i < count; i++)
        status = profile_file_read_rank(file, i, RANK_WAIT_TOTAL, &rank);
    *job = rank.wait_total_count ? *rank.wait_total : (struct wait_total){0};
    rank_clear(&rank);
    return status;
}

static void split_communication(struct efficiency *efficiency, const struct wait_total *job,
                                double most_useful, double run)
{
    /* An estimate may fall outside what is possible. */
    double ideal = CLAMP((double)job->ideal_run, most_useful, run);
    efficiency->is_split = true;
    efficiency->is_estimated = !job->measured;
    efficiency->serialization = most_useful / ideal;
    efficiency->transfer = ideal / run;
    efficiency->transfer_error = MIN((double)job->ideal_error, run - most_useful) / run;
}

struct efficiency efficiency_of(const struct profile *profile, const struct wait_total *job)
{
    const struct spread *totals = profile->totals;
    if (!profile_is_complete(profile))
        return (struct efficiency){.absent = "the profile is incomplete"};
    if (profile_lacks(profile, total_name(TOTAL_MPI)))
        return (struct efficiency){.absent = "the file has no MPI calls"};
    if (!spread_has_range(totals[TOTAL_USEFUL]))
        return (struct efficiency){.absent = "the file has no totals of single ranks"};
    if (totals[TOTAL_THREAD_MPI].sum > totals[TOTAL_MPI].sum)
        return (struct efficiency){.absent = "other threads than the main one do most MPI work"};
    if (!totals[TOTAL_USEFUL].max || !totals[TOTAL_RUN].max)
        return (struct efficiency){.absent = "no time was spent outside MPI"};
    double most_useful = (double)totals[TOTAL_USEFUL].max, run = (double)totals[TOTAL_RUN].max;
    struct efficiency efficiency = {
        .load_balance = spread_mean(totals[TOTAL_USEFUL], profile->rank_count) / most_useful,
        .communication = most_useful / run};
    efficiency.parallel = efficiency.load_balance * efficiency.communication;
    if (job->ideal_run)
        split_communication(&efficiency, job, most_useful, run);
    return efficiency;
}
