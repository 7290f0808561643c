#include "core/waits/apply.h"

#include "core/array.h"
#include "core/waits/regions.h"

#include <stdlib.h>

/* Each takes about 500 bytes, which would nearly double the memory of a rank with far more. */
enum { MOST_CALL_NODES = 50000 };

static const struct source {
    enum metric_role role;
    bool needs_path;
    size_t offset; /* in struct node_waits */
} sources[] = {
    {ROLE_WAIT_TIME, false, offsetof(struct node_waits, wait)},
    {ROLE_WAIT_ERROR, false, offsetof(struct node_waits, wait_error)},
    {ROLE_LATE_RECEIVER, false, offsetof(struct node_waits, late_receiver)},
    {ROLE_CAUSED_WAIT, true, offsetof(struct node_waits, caused)},
    {ROLE_CAUSED_IN_TURN, true, offsetof(struct node_waits, caused_in_turn)},
    {ROLE_CRITICAL_TIME, true, offsetof(struct node_waits, critical)},
    {ROLE_CRITICAL_BEFORE, true, offsetof(struct node_waits, critical_before)},
};

const char *wait_results_obstacle(const struct profile *profile)
{
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (profile_find_metric(profile, metric_roles[sources[i].role].name) != NONE)
            return metric_roles[sources[i].role].name;
    return NULL;
}

bool wait_results_fit(const struct profile *profile)
{
    uint32_t count = 0;
    for (uint32_t node = 0; node < profile->node_count; node++)
        count += profile->nodes[node].kind == NODE_MPI;
    return count <= MOST_CALL_NODES;
}

static struct column *add_column(struct profile *profile, struct rank *rank, enum metric_role role)
{
    size_t count = (size_t)profile->metric_count + 1;
    struct column *columns = reallocarray(rank->columns, count, sizeof *columns);
    if (!columns)
        return NULL;
    rank->columns = columns;
    memset(columns + rank->column_count, 0, (count - rank->column_count) * sizeof *columns);
    uint32_t metric = profile_add_metric(profile, metric_of_role(role, NULL));
    rank->column_count = profile->metric_count;
    return metric == NONE ? NULL : &columns[metric];
}

/* Only values that are not zero are written, so a large tree costs few pages. */
static bool add_metric(struct profile *profile, struct rank *rank, enum metric_role role,
                       const uint64_t *by_node)
{
    struct column *column = add_column(profile, rank, role);
    if (!column)
        return false;
    uint32_t metric = (uint32_t)(column - rank->columns);
    column->measured = true;
    profile->metrics[metric].ranks = 1;
    profile->metrics[metric].first_rank = rank->id;
    for (uint32_t row = 0; row < rank->row_count; row++) {
        uint32_t node = rank->rows[row].node;
        if (!by_node[node])
            continue;
        if (!column->values && !(column->values = array_create(rank->row_count, sizeof(uint64_t))))
            return false;
        if (!profile_set_spread(profile, metric, node, spread_of(by_node[node], rank->id)))
            return false;
        column->values[row] = by_node[node];
    }
    return true;
}

static void copy_values(uint64_t *by_node, const struct node_waits *values, uint32_t count,
                        const struct source *source)
{
    for (uint32_t i = 0; i < count; i++)
        memcpy(&by_node[values[i].node], (const char *)&values[i] + source->offset,
               sizeof *by_node);
}

static bool add_source(const struct wait_results *results, struct profile *profile,
                       struct rank *rank, const struct source *source)
{
    uint64_t *by_node = array_create(profile->node_count, sizeof *by_node);
    bool added = by_node && (source->role != ROLE_CRITICAL_TIME ||
                             regions_on_path(results, profile, rank, by_node));
    if (added) {
        copy_values(by_node, results->nodes, results->node_count, source);
        copy_values(by_node, results->paths, results->path_count, source);
    }
    added = added && add_metric(profile, rank, source->role, by_node);
    free(by_node);
    return added;
}

static bool add_table(struct rank *rank, enum table_id id, const void *entries, uint32_t count)
{
    free(rank_entries(rank, &rank_tables[id]).first);
    char *first = rank_open_entries(rank, &rank_tables[id], count).first;
    if (first && count)
        memcpy(first, entries, count * rank_tables[id].table.record_size);
    return first != NULL;
}

/* A wait may span many events, as a spin does. Both are in order of time. */
static void mark_events(const struct wait_results *results, const struct profile *profile,
                        struct timeline *timeline)
{
    const struct timed_wait *wait = results->calls, *end = wait + results->call_count;
    for (uint32_t i = 0; i < timeline->event_count && wait < end; i++) {
        struct event *event = &timeline->events[i];
        if (event->thread != 0 || profile->nodes[event->node].kind != NODE_MPI)
            continue;
        while (wait < end && wait->start + wait->wait <= event->start)
            wait++;
        if (wait == end || wait->start > event->start)
            continue;
        uint64_t left = wait->start + wait->wait - event->start;
        event->wait = left < event->duration ? left : event->duration;
        event->waits_for = wait->peer;
    }
}

enum status wait_results_apply(const struct wait_results *results, struct profile *profile,
                               struct rank *rank)
{
    const char *taken = wait_results_obstacle(profile);
    if (taken)
        return profile_warn(profile,
                            "the program has a counter named %s, so the waiting was not analysed. "
                            "Rename the counter, or set waits=off",
                            taken);
    if (!wait_results_fit(profile))
        return profile_warn(profile,
                            "the tree has over %d nodes of MPI calls, so the waiting was not "
                            "analysed. Look for a region whose name changes in each step",
                            MOST_CALL_NODES);
    if (!results->known)
        return STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if ((results->total.has_path || !sources[i].needs_path) &&
            !add_source(results, profile, rank, &sources[i]))
            return status_no_memory();
    if (!add_table(rank, TABLE_WAITS, results->waits, results->wait_count) ||
        (rank->timeline.traced &&
         !add_table(rank, TABLE_PATH, results->path, results->stretch_count)) ||
        !add_table(rank, TABLE_WAIT_TOTALS, &results->total, 1))
        return status_no_memory();
    if (results->call_count)
        mark_events(results, profile, &rank->timeline);
    return STATUS_OK;
}
