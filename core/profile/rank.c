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
