#include "io/rank_view.h"

#include <glib.h>
#include <inttypes.h>

static void forget_node(struct profile *profile, uint32_t node)
{
    profile->nodes[node].ranks_present = 0;
    profile->nodes[node].visits = (struct visits){0};
    profile->nodes[node].sizes = NULL;
}

static void borrow(struct profile *profile, const struct profile *whole)
{
    *profile = *whole;
    profile->nodes = g_memdup2(whole->nodes, whole->node_count * sizeof *whole->nodes);
    profile->metrics = g_memdup2(whole->metrics, whole->metric_count * sizeof *whole->metrics);
    for (uint32_t node = 0; node < profile->node_count; node++)
        forget_node(profile, node);
    for (uint32_t i = 0; i < profile->metric_count; i++) {
        if (profile->metrics[i].spreads)
            profile->metrics[i].spreads = g_new0(struct spread, profile->node_count);
    }
}

static void forget_rows(struct rank_view *view)
{
    for (uint32_t row = 0; row < view->rank.row_count; row++)
        forget_node(&view->profile, view->rank.rows[row].node);
    for (uint32_t i = 0; i < view->profile.metric_count; i++) {
        struct spread *spreads = view->profile.metrics[i].spreads;
        for (uint32_t row = 0; spreads && row < view->rank.row_count; row++)
            spreads[view->rank.rows[row].node] = (struct spread){0};
    }
}

static void take_metric(struct metric *metric, const struct rank *rank, uint32_t index)
{
    bool measured = index < rank->column_count && rank->columns[index].measured;
    metric->ranks = measured || !metric->optional;
    metric->first_rank = rank->id;
    for (uint32_t row = 0; metric->spreads && row < rank->row_count; row++)
        metric->spreads[rank->rows[row].node] = spread_of(rank_value(rank, index, row), rank->id);
}

static struct visits visits_of(const struct rank *rank, uint32_t row)
{
    uint64_t calls = rank_value(rank, METRIC_CALLS, row);
    double deviation = (double)rank->rows[row].visit_deviation;
    return (struct visits){.sum = rank_value(rank, METRIC_TIME, row),
                           .count = calls,
                           .min = rank->rows[row].visit_min,
                           .max = rank->rows[row].visit_max,
                           .squares = deviation * deviation * (double)calls};
}

enum status rank_view_load(struct rank_view *view, struct profile_file *file, uint32_t index)
{
    struct profile *profile = &view->profile;
    const struct rank *rank = &view->rank;
    if (profile->metrics)
        forget_rows(view);
    else
        borrow(profile, profile_file_profile(file));
    enum status status = profile_file_read_rank(file, index, RANK_ALL, &view->rank);
    if (status) {
        rank_clear(&view->rank);
        return status;
    }
    profile->rank_count = 1;
    profile->finished_count = rank->finished;
    profile->first_rank = rank->id;
    for (size_t total = 0; total < TOTAL_COUNT; total++)
        profile->totals[total] = spread_of(rank->totals[total], rank->id);
    for (uint32_t metric = 0; metric < profile->metric_count; metric++)
        take_metric(&profile->metrics[metric], rank, metric);
    for (uint32_t row = 0; row < rank->row_count; row++) {
        profile->nodes[rank->rows[row].node].ranks_present = 1;
        profile->nodes[rank->rows[row].node].visits = visits_of(rank, row);
    }
    return STATUS_OK;
}

enum status rank_view_find(struct rank_view *view, struct profile_file *file, int32_t id)
{
    uint32_t index;
    enum status status = profile_file_find_rank(file, id, &index);
    if (!status)
        status = rank_view_load(view, file, index);
    if (!status && !view->rank.has_rows)
        return status_fail(STATUS_BAD_INPUT,
                           "the profile keeps only the totals of rank %" PRId32
                           ", because the job passed the setting max_rows. The view ranks has them",
                           id);
    return status;
}

void rank_view_clear(struct rank_view *view)
{
    for (uint32_t i = 0; i < view->profile.metric_count; i++)
        g_free(view->profile.metrics[i].spreads);
    g_free(view->profile.metrics);
    g_free(view->profile.nodes);
    rank_clear(&view->rank);
    *view = (struct rank_view){0};
}
