/* Builds a profile's statistics anew from the rows of its ranks. */
#include "core/array.h"
#include "core/profile/rank.h"

#include <stdlib.h>

void profile_forget_ranks(struct profile *profile)
{
    profile->rank_count = profile->finished_count = 0;
    for (uint32_t i = 0; i < profile->node_count; i++) {
        struct node *node = &profile->nodes[i];
        free(node->sizes);
        node->sizes = NULL;
        node->visits = (struct visits){0};
        node->ranks_present = 0;
    }
    for (uint32_t i = 0; i < profile->metric_count; i++) {
        struct metric *metric = &profile->metrics[i];
        free(metric->spreads);
        metric->spreads = NULL;
        metric->ranks = 0;
    }
}

static void add_visits(const struct rank *rank, uint32_t index, struct profile *profile)
{
    const struct row *row = &rank->rows[index];
    struct node *node = &profile->nodes[row->node];
    struct visits visits = {.count = rank_value(rank, METRIC_CALLS, index),
                            .sum = rank_value(rank, METRIC_TIME, index),
                            .min = row->visit_min,
                            .max = row->visit_max};
    double deviation = (double)row->visit_deviation;
    visits.squares = deviation * deviation * (double)visits.count;
    node->visits = visits_join(node->visits, visits);
    node->ranks_present++;
}

/* `rows` leads from each node to the rank's row, or to NONE. */
static enum status add_column(const struct rank *rank, uint32_t index, const uint32_t *rows,
                              struct profile *profile)
{
    struct metric *metric = &profile->metrics[index];
    if (!rank->columns[index].measured)
        return STATUS_OK;
    if (rank->columns[index].values && !profile_open_spreads(profile, index))
        return status_no_memory();
    for (uint32_t node = 0; metric->spreads && node < profile->node_count; node++) {
        uint64_t value = rows[node] == NONE ? 0 : rank_value(rank, index, rows[node]);
        metric->spreads[node] =
            spread_join(metric_spread(metric, node), metric->ranks, spread_of(value, rank->id), 1);
    }
    if (!metric->ranks++)
        metric->first_rank = rank->id;
    return STATUS_OK;
}

enum status rank_accumulate(const struct rank *rank, struct profile *profile)
{
    uint32_t *rows = array_create(profile->node_count, sizeof *rows);
    if (!rows)
        return status_no_memory();
    memset(rows, 0xff, profile->node_count * sizeof *rows);
    for (uint32_t i = 0; i < rank->row_count; i++) {
        rows[rank->rows[i].node] = i;
        add_visits(rank, i, profile);
    }
    enum status status = STATUS_OK;
    for (uint32_t i = 0; !status && i < rank->column_count; i++)
        status = add_column(rank, i, rows, profile);
    free(rows);

    for (size_t i = 0; i < TOTAL_COUNT; i++)
        profile->totals[i] = spread_join(profile->totals[i], profile->rank_count,
                                         spread_of(rank->totals[i], rank->id), 1);
    if (!profile->rank_count++)
        profile->first_rank = rank->id;
    profile->finished_count += rank->finished;
    return status;
}
