#include "tools/analysis/histories.h"

#include <glib.h>

enum status histories_read(struct profile_file *file, void (*take)(const struct rank *, void *),
                           void *context)
{
    const struct profile *profile = profile_file_profile(file);
    uint32_t count = MIN(profile->rank_count, MOST_HISTORIES), busiest = 0;
    enum status status = STATUS_OK;
    if (count < profile->rank_count)
        status = profile_file_find_rank(file, profile->totals[TOTAL_USEFUL].max_rank, &busiest);
    uint32_t first = first_rank_around(profile, busiest, count);
    struct rank rank = {0};
    for (uint32_t i = 0; !status && i < count; i++) {
        status = profile_file_read_rank(file, first + i, RANK_HISTORY | RANK_WAIT_TOTAL, &rank);
        if (!status)
            take(&rank, context);
    }
    rank_clear(&rank);
    return status;
}

/* A rank that died in a call has that call in its history, but not in its totals. */
double history_sure_work(const struct rank *rank)
{
    double work = rank->bin_count ? 0 : (double)rank->totals[TOTAL_USEFUL];
    for (uint32_t i = 0; i < rank->bin_count; i++)
        work += (double)bin_work(&rank->bins[i]) - (double)rank->bins[i].before_polls;
    return MAX(work, 0);
}

double critical_share(const struct rank *rank)
{
    double critical = rank->wait_total_count ? (double)rank->wait_total->critical : 0;
    return MIN(critical / MAX((double)rank->totals[TOTAL_USEFUL], 1), 1);
}

uint32_t first_rank_around(const struct profile *profile, uint32_t middle, uint32_t count)
{
    return MIN(middle - MIN(middle, count / 2), profile->rank_count - count);
}
