#include "core/profile/rank.h"

#include <stdlib.h>

void rank_drop_rows(struct rank *rank)
{
    for (uint32_t i = 0; rank->columns && i < rank->column_count; i++)
        free(rank->columns[i].values);
    free(rank->columns);
    free(rank->rows);
    rank->columns = NULL;
    rank->rows = NULL;
    rank->column_count = rank->row_count = 0;
    rank->has_rows = false;
}

void rank_clear(struct rank *rank)
{
    rank_drop_rows(rank);
    free(rank->messages);
    free(rank->positions);
    timeline_clear(&rank->timeline);
    *rank = (struct rank){0};
}

static enum status summarize_metric(const struct rank *rank, struct profile *profile,
                                    uint32_t index)
{
    struct metric *metric = &profile->metrics[index];
    struct column column = index < rank->column_count ? rank->columns[index] : (struct column){0};
    if (metric->optional && !column.measured)
        return STATUS_OK;
    metric->ranks = 1;
    metric->first_rank = rank->id;
    for (uint32_t row = 0; column.values && row < rank->row_count; row++) {
        if (!column.values[row])
            continue;
        if (!metric->spreads && !profile_open_spreads(profile, index))
            return status_no_memory();
        metric->spreads[rank->rows[row].node] = spread_of(column.values[row], rank->id);
    }
    return STATUS_OK;
}

enum status rank_summarize(const struct rank *rank, struct profile *profile)
{
    profile->rank_count = 1;
    profile->finished_count = rank->finished;
    profile->first_rank = rank->id;
    for (size_t total = 0; total < TOTAL_COUNT; total++)
        profile->totals[total] = spread_of(rank->totals[total], rank->id);
    for (uint32_t module = 0; module < profile->module_count; module++)
        profile->modules[module].rank = rank->id;
    for (uint32_t row = 0; row < rank->row_count; row++)
        profile->nodes[rank->rows[row].node].ranks_present = 1;

    enum status status = STATUS_OK;
    for (uint32_t metric = 0; !status && metric < profile->metric_count; metric++)
        status = summarize_metric(rank, profile, metric);
    return status;
}
