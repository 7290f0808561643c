#include "core/waits/regions.h"

#include "core/array.h"
#include "core/waits/times.h"

#include <stdlib.h>

/* Turns values that include children into each node's own. */
static void subtract_children(const struct profile *profile, uint64_t *by_node)
{
    for (uint32_t node = 0; node < profile->node_count; node++) {
        uint32_t parent = profile_enclosing(profile, node);
        if (parent != NONE)
            by_node[parent] = time_from(by_node[node], by_node[parent]);
    }
}

/* How much of the path lies before `time`. `sums` has that for the start of each stretch. */
static uint64_t path_before(const struct wait_results *results, const uint64_t *sums, uint64_t time)
{
    uint32_t low = 0, high = results->stretch_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (results->path[middle].start < time)
            low = middle + 1;
        else
            high = middle;
    }
    const struct stretch *last = low ? &results->path[low - 1] : NULL;
    return last ? sums[low - 1] + earlier_of(time - last->start, last->duration) : 0;
}

static bool measure(const struct wait_results *results, const struct profile *profile,
                    const struct timeline *timeline, uint64_t *by_node)
{
    uint64_t *sums = array_create(results->stretch_count, sizeof *sums);
    if (!sums)
        return false;
    for (uint32_t i = 1; i < results->stretch_count; i++)
        sums[i] = sums[i - 1] + results->path[i - 1].duration;
    for (uint32_t i = 0; i < timeline->event_count; i++) {
        const struct event *event = &timeline->events[i];
        if (event->thread == 0)
            by_node[event->node] += path_before(results, sums, event->start + event->duration) -
                                    path_before(results, sums, event->start);
    }
    free(sums);
    subtract_children(profile, by_node);
    return true;
}

struct gaps {
    float on_path, all;
};

/* A node is on the path as much as the code before the MPI calls below it is, or else as its parent
 * is. The last entry stands for the root. */
static void sum_gaps(const struct wait_results *results, const struct profile *profile,
                     const struct rank *rank, struct gaps *gaps)
{
    uint32_t root = profile->node_count;
    gaps[root] =
        (struct gaps){(float)results->total.final_critical, (float)results->total.final_before};
    for (uint32_t i = 0; i < results->node_count; i++)
        gaps[results->nodes[i].node].on_path = (float)results->nodes[i].critical_before;
    for (uint32_t row = 0; row < rank->row_count; row++)
        if (rank_value(rank, METRIC_MAIN_TIME, row) &&
            !kind_is(profile->nodes[rank->rows[row].node].kind, KIND_PART))
            gaps[rank->rows[row].node].all = (float)rank_value(rank, METRIC_TIME_BEFORE, row);
    for (uint32_t node = root; node-- > 0;) {
        struct gaps *parent =
            &gaps[profile->nodes[node].parent == NONE ? root : profile->nodes[node].parent];
        parent->on_path += gaps[node].on_path;
        parent->all += gaps[node].all;
    }
    for (uint32_t node = 0; node < root; node++)
        if (gaps[node].all <= 0)
            gaps[node] =
                gaps[profile->nodes[node].parent == NONE ? root : profile->nodes[node].parent];
}

static bool estimate(const struct wait_results *results, const struct profile *profile,
                     const struct rank *rank, uint64_t *by_node)
{
    struct gaps *gaps = array_create((size_t)profile->node_count + 1, sizeof *gaps);
    if (!gaps)
        return false;
    sum_gaps(results, profile, rank, gaps);
    for (uint32_t row = 0; row < rank->row_count; row++)
        by_node[rank->rows[row].node] = rank_value(rank, METRIC_MAIN_TIME, row);
    subtract_children(profile, by_node);
    for (uint32_t node = 0; node < profile->node_count; node++)
        by_node[node] = rounded((double)by_node[node] *
                                least_of(share_of(gaps[node].on_path, gaps[node].all), 1));
    free(gaps);
    return true;
}

bool regions_on_path(const struct wait_results *results, const struct profile *profile,
                     const struct rank *rank, uint64_t *by_node)
{
    bool is_traced = results->path_is_whole && rank->timeline.traced && !rank->timeline.dropped;
    if (!(is_traced ? measure(results, profile, &rank->timeline, by_node)
                    : estimate(results, profile, rank, by_node)))
        return false;
    for (uint32_t row = 0; row < rank->row_count; row++) {
        uint32_t node = rank->rows[row].node;
        enum node_kind kind = profile->nodes[node].kind;
        bool counts = kind != NODE_MPI && node_kind_in_tree(kind) && kind_is(kind, KIND_METERED);
        by_node[node] =
            counts ? earlier_of(by_node[node], rank_value(rank, METRIC_SELF_TIME, row)) : 0;
    }
    return true;
}
