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

/* Calls at nodes that are not MPI's own, such as overflow, share the tally before the last. */
static void tally_nodes(struct analyst *analyst, const struct profile *profile,
                        const struct rank *rank, const uint32_t *keys, uint32_t *tally_of)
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
        struct tally tally = tally_row(profile, rank, row);
        tally.key = keys[tally.node];
        analyst->tallies[analyst->tally_count++] = tally;
        tally_of[tally.node] = analyst->tally_count;
    }
    analyst->tallies[analyst->tally_count++] = (struct tally){.node = NONE, .key = 2};
    analyst->tallies[analyst->tally_count++] = (struct tally){.node = NONE};
    for (uint32_t i = 0; i < analyst->log.call_count; i++) {
        uint32_t *node = &analyst->log.calls[i].node;
        *node = *node < profile->node_count && tally_of[*node] ? tally_of[*node] - 1
                                                               : analyst->tally_count - 2;
    }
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
                                                  .node = analyst->tally_count - 1,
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
    analyst->host = hash_bytes(rank->host, strlen(rank->host));
    analyst->run = rank->totals[TOTAL_RUN];
    analyst->useful = rank->totals[TOTAL_USEFUL];

    uint32_t *keys = node_keys(profile);
    uint32_t *tally_of = array_create(profile->node_count, sizeof *tally_of);
    analyst->failed = !keys || !tally_of;
    if (keys && tally_of)
        tally_nodes(analyst, profile, rank, keys, tally_of);
    free(keys);
    free(tally_of);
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
