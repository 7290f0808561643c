/* All that can fail comes first. Only then do the statistics change. */
#include "reduce/merge.h"

#include "reduce/map.h"

#include <stdlib.h>
#include <string.h>

static void invert(uint32_t *inverse, uint32_t inverse_count, const uint32_t *map, uint32_t count)
{
    memset(inverse, 0xff, inverse_count * sizeof *inverse);
    for (uint32_t i = 0; i < count; i++)
        inverse[map[i]] = i;
}

static enum status make_room(struct profile *into, const struct profile *from,
                             const struct profile_map *map)
{
    for (uint32_t i = 0; i < from->metric_count; i++)
        if (from->metrics[i].spreads && !profile_open_spreads(into, map->metrics[i]))
            return status_no_memory();
    for (uint32_t i = 0; i < from->node_count; i++)
        if (from->nodes[i].sizes && !profile_open_sizes(into, map->nodes[i]))
            return status_no_memory();
    return STATUS_OK;
}

static enum status join_notes(struct profile *into, const struct profile *from)
{
    enum status status = STATUS_OK;
    for (uint32_t i = 0; !status && i < from->fact_count; i++)
        status = profile_set_fact(into, &from->facts[i]);
    for (uint32_t i = 0; !status && i < from->warning_count; i++)
        status = profile_add_warning(into, &from->warnings[i]);
    return status ? status : profile_limit_warnings(into);
}

static void join_nodes(struct profile *into, const struct profile *from, const uint32_t *nodes)
{
    for (uint32_t i = 0; i < from->node_count; i++) {
        const struct node *source = &from->nodes[i];
        struct node *node = &into->nodes[nodes[i]];
        node->ranks_present += source->ranks_present;
        node->visits = visits_join(node->visits, source->visits);
        for (size_t size = 0; source->sizes && size < SIZE_CLASSES; size++)
            node->sizes[size] += source->sizes[size];
    }
}

/* `sources` leads from the nodes of `metric` to those of `other`. */
static void join_metric(struct metric *metric, const struct metric *other,
                        const struct profile_map *sources)
{
    if (!other->ranks)
        return;
    for (uint32_t node = 0; metric->spreads && node < sources->node_count; node++) {
        struct spread ours = metric_spread(metric, node);
        struct spread theirs = metric_spread(other, sources->nodes[node]);
        if (ours.max || theirs.max)
            metric->spreads[node] = spread_join(ours, metric->ranks, theirs, other->ranks);
    }
    if (!metric->ranks || other->first_rank < metric->first_rank)
        metric->first_rank = other->first_rank;
    metric->ranks += other->ranks;
}

static void join_metrics(struct profile *into, const struct profile *from,
                         const struct profile_map *sources)
{
    const struct metric zeros = {.ranks = from->rank_count, .first_rank = from->first_rank};
    for (uint32_t i = 0; i < into->metric_count; i++) {
        if (sources->metrics[i] != NONE)
            join_metric(&into->metrics[i], &from->metrics[sources->metrics[i]], sources);
        else if (!into->metrics[i].optional)
            join_metric(&into->metrics[i], &zeros, sources);
    }
}

static void join_totals(struct profile *into, const struct profile *from)
{
    for (size_t i = 0; i < TOTAL_COUNT; i++)
        into->totals[i] =
            spread_join(into->totals[i], into->rank_count, from->totals[i], from->rank_count);
    if (from->rank_count && (!into->rank_count || from->first_rank < into->first_rank))
        into->first_rank = from->first_rank;
    if (from->job_size > into->job_size)
        into->job_size = from->job_size;
    into->rank_count += from->rank_count;
    into->finished_count += from->finished_count;
}

enum status profile_merge(struct profile *into, const struct profile *from, struct profile_map *map)
{
    struct profile_map targets = {0}, sources = {0};
    enum status status = profile_unite(into, from, &targets);
    if (!status)
        status = profile_map_create(&sources, into->node_count, into->metric_count);
    if (!status)
        status = make_room(into, from, &targets);
    if (!status)
        status = join_notes(into, from);
    if (!status) {
        invert(sources.nodes, sources.node_count, targets.nodes, targets.node_count);
        invert(sources.metrics, sources.metric_count, targets.metrics, targets.metric_count);
        join_nodes(into, from, targets.nodes);
        join_metrics(into, from, &sources);
        join_totals(into, from);
    }
    profile_map_clear(&sources);
    if (status || !map)
        profile_map_clear(&targets);
    if (map)
        *map = targets;
    return status;
}
