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

struct visits rank_visits(const struct rank *rank, uint32_t row)
{
    uint64_t calls = rank_value(rank, METRIC_CALLS, row);
    double deviation = (double)rank->rows[row].visit_deviation;
    return (struct visits){.sum = rank_value(rank, METRIC_TIME, row),
                           .count = calls,
                           .min = rank->rows[row].visit_min,
                           .max = rank->rows[row].visit_max,
                           .squares = deviation * deviation * (double)calls};
}

struct row row_of_visits(uint32_t node, struct visits visits)
{
    double deviation = visits_deviation(visits) + 0.5;
    return (struct row){node, visits.min, visits.max, deviation < 0x1p62 ? (uint64_t)deviation : 0};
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
        uint64_t value = column.values[row];
        if (value &&
            !profile_set_spread(profile, index, rank->rows[row].node, spread_of(value, rank->id)))
            return status_no_memory();
    }
    return STATUS_OK;
}

enum status rank_summarize_rows(const struct rank *rank, struct profile *profile)
{
    profile->rank_count = 1;
    profile->finished_count = rank->finished;
    profile->first_rank = rank->id;
    for (size_t total = 0; total < TOTAL_COUNT; total++)
        profile->totals[total] = spread_of(rank->totals[total], rank->id);
    for (uint32_t row = 0; row < rank->row_count; row++)
        profile->nodes[rank->rows[row].node].ranks_present = 1;

    enum status status = STATUS_OK;
    for (uint32_t metric = 0; !status && metric < profile->metric_count; metric++)
        status = summarize_metric(rank, profile, metric);
    return status;
}

enum status rank_summarize(const struct rank *rank, struct profile *profile)
{
    for (uint32_t module = 0; module < profile->module_count; module++)
        profile->modules[module].rank = rank->id;
    return rank_summarize_rows(rank, profile);
}
