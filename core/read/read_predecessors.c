/* The pairs of successive calls with the most time between them. */
#include "core/read/reading.h"

#include "core/clock.h"

#include <stdlib.h>

static bool is_call(const struct reading *reading, uint32_t node)
{
    return node != NONE && reading->profile->nodes[node].kind == NODE_MPI;
}

/* Threads have records of their own, so a pair may come again. */
static void keep(struct rank *rank, struct predecessor pair)
{
    struct predecessor *least = rank->predecessors, *end = least + rank->predecessor_count;
    for (struct predecessor *kept = least; kept < end; kept++) {
        if (kept->node == pair.node && kept->path == pair.path && kept->previous == pair.previous &&
            kept->previous_path == pair.previous_path) {
            kept->time += pair.time;
            return;
        }
        if (kept->time < least->time)
            least = kept;
    }
    if (rank->predecessor_count < PREDECESSORS_KEPT - 1)
        rank->predecessors[rank->predecessor_count++] = pair;
    else if (least->time < pair.time)
        *least = pair;
}

static struct predecessor pair_of(const struct reading *reading, live_ref previous, live_ref call,
                                  uint64_t ticks)
{
    return (struct predecessor){.node = reading_node(reading, call),
                                .path = reading_path(reading, call),
                                .previous = reading_node(reading, previous),
                                .previous_path = reading_path(reading, previous),
                                .time = reading_nanoseconds(reading, ticks)};
}

static void add_votes(struct reading *reading, const struct live_call *call)
{
    for (int i = 0; i < LIVE_PREDECESSORS; i++) {
        struct predecessor pair = pair_of(reading, call->predecessors[i],
                                          reading_ref(reading, call), call->votes[i] << VOTE_BITS);
        if (pair.time && is_call(reading, pair.node) && is_call(reading, pair.previous))
            keep(reading->rank, pair);
    }
}

static void add_last_call(struct reading *reading)
{
    const struct live_header *header = &reading->header;
    const struct live_thread *thread = reading_record(reading, header->main_thread, LIVE_THREAD);
    if (!thread || (thread->call && !header->run_end))
        return;
    uint64_t end = header->run_end ? header->run_end : reading_thread_time(reading, thread);
    struct predecessor pair =
        pair_of(reading, thread->last_call, 0, ticks_between(thread->last_call_end, end));
    if (is_call(reading, pair.previous))
        reading->rank->predecessors[reading->rank->predecessor_count++] = pair;
}

static int longest_first(const void *left, const void *right)
{
    const struct predecessor *a = left, *b = right;
    return COMPARE(b->time, a->time);
}

enum status read_predecessors(struct reading *reading)
{
    struct rank *rank = reading->rank;
    if (reading->header.version == 1)
        return STATUS_OK;
    if (!rank_open_entries(rank, &rank_tables[TABLE_PREDECESSORS], PREDECESSORS_KEPT).first)
        return status_no_memory();
    rank->predecessor_count = 0;
    for (uint32_t i = 0; i < reading->branch_count; i++) {
        const struct live_call *call = (const void *)reading_branch(reading, i)->record;
        if (call->node.record.type == LIVE_NODE && call->node.record.size >= sizeof *call &&
            live_node_size(call->node.kind) == sizeof *call)
            add_votes(reading, call);
    }
    add_last_call(reading);
    qsort(rank->predecessors, rank->predecessor_count, sizeof *rank->predecessors, longest_first);
    return STATUS_OK;
}
