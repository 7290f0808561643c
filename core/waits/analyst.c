#include "core/waits/analyst.h"

#include "core/array.h"
#include "core/hash.h"
#include "core/profile/keys.h"

#include <stdlib.h>

enum { SMALL_CLASSES = 11 }; /* messages under 1 KiB, whose transfer is all latency */

void *analyst_create_array(struct analyst *analyst, size_t count, size_t size)
{
    void *items = array_create(count, size);
    analyst->failed |= !items;
    return items;
}

void *analyst_grow_array(struct analyst *analyst, void *items, size_t *capacity, size_t count,
                         size_t size)
{
    void *grown = count < NONE ? array_reserve(items, capacity, count, size) : NULL;
    analyst->failed |= !grown;
    return grown;
}

static void describe_sizes(struct tally *tally, const struct node *node, double bytes)
{
    int lowest = SIZE_CLASSES, highest = 0;
    for (int class = 0; node->sizes && class < SIZE_CLASSES; class ++) {
        if (node->sizes[class]) {
            lowest = lowest < class ? lowest : class;
            highest = class;
        }
    }
    tally->is_small =
        node->sizes ? highest < SMALL_CLASSES : bytes < tally->calls * (1 << (SMALL_CLASSES - 1));
    tally->sizes_vary = !tally->is_small && node->sizes && highest > lowest + 1;
}

static struct tally tally_row(const struct profile *profile, const struct rank *rank, uint32_t row)
{
    const struct node *node = &profile->nodes[rank->rows[row].node];
    double time = (double)rank_value(rank, METRIC_MAIN_TIME, row);
    double on_main = share_of(time, (double)rank_value(rank, METRIC_TIME, row));
    struct tally tally = {.node = rank->rows[row].node,
                          .classes = node->classes,
                          .calls = on_main * (double)rank_value(rank, METRIC_CALLS, row),
                          .time = time,
                          .before = on_main * (double)rank_value(rank, METRIC_TIME_BEFORE, row),
                          .shortest = (double)rank->rows[row].visit_min};
    describe_sizes(&tally, node,
                   on_main * (double)later_of(rank_value(rank, METRIC_BYTES_SENT, row),
                                              rank_value(rank, METRIC_BYTES_RECEIVED, row)));
    return tally;
}

static bool is_in_run(const struct profile *profile, const struct rank *rank, uint32_t row)
{
    const struct node *node = &profile->nodes[rank->rows[row].node];
    return node->kind == NODE_MPI && !(node->classes & CALL_STARTS) &&
           rank_value(rank, METRIC_MAIN_TIME, row) > 0;
}

/* Calls at nodes that are not MPI's own, such as overflow, share the tally before the last. Sets
 * `tally_of` to each node's tally, plus one. */
static void tally_nodes(struct analyst *analyst, const struct profile *profile,
                        const struct rank *rank, uint32_t *tally_of)
{
    size_t count = 2;
    for (uint32_t row = 0; row < rank->row_count; row++)
        count += is_in_run(profile, rank, row);
    analyst->tallies = analyst_create_array(analyst, count, sizeof *analyst->tallies);
    if (!analyst->tallies)
        return;
    for (uint32_t row = 0; row < rank->row_count; row++) {
        if (!is_in_run(profile, rank, row))
            continue;
        analyst->tallies[analyst->tally_count++] = tally_row(profile, rank, row);
        tally_of[rank->rows[row].node] = analyst->tally_count;
    }
    while (analyst->tally_count < count)
        analyst->tallies[analyst->tally_count++] = (struct tally){.node = NONE};
}

/* The tally that the row is a call path of, if the main thread took that; or null. */
static struct tally *tally_of_path(const struct analyst *analyst, const struct profile *profile,
                                   const struct rank *rank, uint32_t row, const uint32_t *tally_of)
{
    uint32_t node = node_part_of(&profile->nodes[rank->rows[row].node]);
    return node != NONE && tally_of[node] && rank_value(rank, METRIC_MAIN_TIME, row)
               ? &analyst->tallies[tally_of[node] - 1]
               : NULL;
}

/* Gives each tally the room for its paths, and in its first place a way that stands for all. */
static void open_ways(struct analyst *analyst, const uint32_t *keys)
{
    for (uint32_t i = 0; i < analyst->tally_count; i++) {
        analyst->tallies[i].first_way = analyst->way_count;
        analyst->way_count += (uint32_t)later_of(analyst->tallies[i].way_count, 1);
    }
    analyst->ways = analyst_create_array(analyst, analyst->way_count, sizeof *analyst->ways);
    for (uint32_t i = 0; analyst->ways && i < analyst->tally_count; i++) {
        struct tally *tally = &analyst->tallies[i];
        uint32_t key = tally->node != NONE            ? keys[tally->node]
                       : i + 1 < analyst->tally_count ? 2
                                                      : 0;
        analyst->ways[tally->first_way] = (struct way){.tally = i, .path = NONE, .key = key};
        tally->way_count = !tally->way_count;
    }
}

/* `places` has each node's tally plus one, and gains the way of each path, plus one. */
static void list_ways(struct analyst *analyst, const struct profile *profile,
                      const struct rank *rank, const uint32_t *keys, uint32_t *places)
{
    struct tally *tally;
    for (uint32_t row = 0; row < rank->row_count; row++)
        if ((tally = tally_of_path(analyst, profile, rank, row, places)))
            tally->way_count++;
    open_ways(analyst, keys);
    for (uint32_t row = 0; analyst->ways && row < rank->row_count; row++) {
        if (!(tally = tally_of_path(analyst, profile, rank, row, places)))
            continue;
        struct tally own = tally_row(profile, rank, row);
        uint32_t way = tally->first_way + tally->way_count++;
        analyst->ways[way] = (struct way){(uint32_t)(tally - analyst->tallies), own.node,
                                          keys[own.node], .time = own.time, .before = own.before};
        places[own.node] = way + 1;
    }
}

static uint32_t way_of(const struct analyst *analyst, const struct profile *profile,
                       const uint32_t *places, uint32_t node)
{
    if (node >= profile->node_count || !places[node])
        return analyst->way_count - 2;
    return kind_is(profile->nodes[node].kind, KIND_PART)
               ? places[node] - 1
               : analyst->tallies[places[node] - 1].first_way;
}

static void place_calls(struct analyst *analyst, const struct profile *profile,
                        const struct rank *rank)
{
    uint32_t *keys = node_keys(profile);
    uint32_t *places = array_create(profile->node_count, sizeof *places);
    analyst->failed = !keys || !places;
    if (keys && places)
        tally_nodes(analyst, profile, rank, places);
    if (keys && places && analyst->tallies)
        list_ways(analyst, profile, rank, keys, places);
    for (uint32_t i = 0; places && analyst->ways && i < analyst->log.call_count; i++)
        analyst->log.calls[i].node = way_of(analyst, profile, places, analyst->log.calls[i].node);
    free(keys);
    free(places);
}

static void add_finalize(struct analyst *analyst)
{
    struct call_log *log = &analyst->log;
    struct logged_call *calls =
        reallocarray(log->calls, (size_t)log->call_count + 1, sizeof *calls);
    analyst->failed |= !calls;
    if (!calls)
        return;
    log->calls = calls;
    uint64_t last_end = log->call_count ? calls[log->call_count - 1].end : log->run_start;
    uint64_t end = later_of(log->run_end, last_end);
    bool follows = log->is_whole || end - last_end <= log->last_before + SPIN_GAP / 100;
    calls[log->call_count] = (struct logged_call){.start = end,
                                                  .end = end,
                                                  .before = log->last_before,
                                                  .node = analyst->way_count - 1,
                                                  .follows = follows,
                                                  .is_long = true};
}

static void sort_by_tally(struct analyst *analyst)
{
    for (uint32_t i = 0; i <= analyst->log.call_count; i++) {
        analyst_tally(analyst, i)->count++;
        analyst->log.calls[i].is_long |= analyst->log.is_whole;
        analyst->found[i] = (struct insight){
            .peer = PEER_UNKNOWN, .guess = PEER_UNKNOWN, .awaited_by = PEER_UNKNOWN, .debt = NONE};
    }
    for (uint32_t i = 0, first = 0; i < analyst->tally_count; i++) {
        analyst->tallies[i].first = first;
        first += analyst->tallies[i].count;
        analyst->tallies[i].count = 0;
    }
    for (uint32_t i = 0; i <= analyst->log.call_count; i++) {
        struct tally *tally = analyst_tally(analyst, i);
        analyst->by_tally[tally->first + tally->count++] = i;
    }
}

bool analyst_open(struct analyst *analyst, struct call_log *log, const struct profile *profile,
                  const struct rank *rank)
{
    analyst->log = *log;
    *log = (struct call_log){0};
    analyst->has_data = profile && rank && analyst->log.run_end;
    if (!analyst->has_data) {
        log_clear(&analyst->log);
        return true;
    }
    analyst->is_traced = rank->timeline.traced;
    analyst->host = hash_text(rank->host);
    analyst->run = rank->totals[TOTAL_RUN];
    analyst->useful = rank->totals[TOTAL_USEFUL];

    place_calls(analyst, profile, rank);
    size_t count = (size_t)analyst->log.call_count + 1;
    analyst->found = analyst_create_array(analyst, count, sizeof *analyst->found);
    analyst->by_tally = analyst_create_array(analyst, count, sizeof *analyst->by_tally);
    if (!analyst->failed)
        add_finalize(analyst);
    if (!analyst->failed)
        sort_by_tally(analyst);
    return !analyst->failed;
}

void analyst_close(struct analyst *analyst)
{
    log_clear(&analyst->log);
    free(analyst->found);
    free(analyst->tallies);
    free(analyst->by_tally);
    free(analyst->ways);
    bytes_clear(&analyst->own_post.bytes);
}

void analyst_send(struct analyst *analyst, int32_t to, enum note_type type, const void *content,
                  size_t size)
{
    if (to < 0 || to >= analyst->job_size)
        return;
    struct notes *box =
        to == analyst->id && analyst->reads_own_post ? &analyst->own_post : analyst->outbox;
    notes_add(box, to, type, content, size);
    analyst->failed |= box->bytes.failed;
}

int32_t analyst_rank_for(const struct analyst *analyst, uint64_t hash)
{
    return (int32_t)(hash_add(hash, 0) % (uint32_t)analyst->job_size);
}

uint32_t analyst_calls_before(const struct analyst *analyst, uint64_t time)
{
    uint32_t low = 0, high = analyst->log.call_count + 1;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (analyst->log.calls[middle].start < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t analyst_call_at(const struct analyst *analyst, uint64_t time)
{
    uint32_t count = analyst_calls_before(analyst, time + 1);
    return count && time <= analyst->log.calls[count - 1].end ? count - 1 : NONE;
}
