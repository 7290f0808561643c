/* The rank's run, its time in MPI, what recording cost, and where each of its threads was. */
#include "core/read/reading.h"

#include "core/clock.h"

#include <stdlib.h>

static void add_run(struct reading *reading, const struct live_thread *thread)
{
    const struct live_header *header = &reading->header;
    uint64_t start = header->run_start ? header->run_start : header->first_ticks;
    uint64_t end = header->run_end ? header->run_end : reading_thread_time(reading, thread);
    uint64_t mpi_by_end = header->run_end ? header->mpi_by_run_end : thread->mpi_ticks;
    uint64_t run = reading_nanoseconds(reading, ticks_between(start, end));
    uint64_t mpi = reading_nanoseconds(reading, ticks_between(header->mpi_before_run, mpi_by_end));
    uint64_t *totals = reading->rank->totals;
    totals[TOTAL_RUN] = run;
    totals[TOTAL_MPI] = mpi < run ? mpi : run;
    totals[TOTAL_USEFUL] = run - totals[TOTAL_MPI];
    totals[TOTAL_CORE_WAIT] = header->core_wait;
}

static struct peers read_peers(const struct reading *reading, const struct live_thread *thread)
{
    struct peers peers = {.has_more = thread->awaited_count > AWAITED_LIMIT};
    for (uint32_t i = 0; i < thread->awaited_count && i < AWAITED_LIMIT; i++) {
        int32_t peer = thread->awaited[i];
        bool is_new = true;
        for (int earlier = 0; earlier < peers.count; earlier++)
            is_new &= peers.ranks[earlier] != peer;
        if (is_new && peer >= 0 && peer < reading->header.job_size && peers.count < PEERS_KEPT)
            peers.ranks[peers.count++] = peer;
        else
            peers.has_more |= is_new;
    }
    return peers;
}

static void add_position(struct reading *reading, const struct live_thread *thread, bool is_main)
{
    struct rank *rank = reading->rank;
    struct position position = {.thread = is_main ? 0 : thread->number,
                                .node = reading_node(reading, thread->call),
                                .path = reading_path(reading, thread->call),
                                .peer = PEER_UNKNOWN,
                                .tag = TAG_UNKNOWN};
    uint64_t since = thread->last_call_end;
    position.in_call = position.node != NONE;
    if (position.in_call) {
        if (thread->peer >= PEER_UNKNOWN && thread->peer < reading->header.job_size)
            position.peer = thread->peer;
        if (thread->peer == PEER_SEVERAL)
            position.peers = read_peers(reading, thread);
        if (thread->tag >= TAG_UNKNOWN)
            position.tag = thread->tag;
        since = thread->call_start;
    } else {
        position.node = reading_node(reading, thread->current);
    }
    position.nanoseconds =
        reading_nanoseconds(reading, ticks_between(since, reading_thread_time(reading, thread)));
    if (position.in_call || (!rank->finished && (is_main || position.node != NONE)))
        rank->positions[rank->position_count++] = position;
}

/* What a throttled call costs, of a timed visit: see docs/performance.md. */
static const double untimed_share = 0.6;

static double count_untimed(const struct reading *reading)
{
    double calls = 0;
    for (uint32_t i = 0; i < reading->branch_count; i++) {
        const struct live_record *record = reading_branch(reading, i)->record;
        if (record->type == LIVE_NODE)
            calls += (double)((const struct live_node *)record)->untimed_calls;
    }
    return calls;
}

static void add_cost(struct reading *reading)
{
    uint64_t *totals = reading->rank->totals;
    double visits = (double)totals[TOTAL_EVENTS] + untimed_share * count_untimed(reading);
    double for_visits = visits * reading->header.visit_ticks;
    uint64_t ticks = for_visits > 0 && for_visits < 0x1p62 ? (uint64_t)for_visits : 0;
    for (const struct live_record *record = NULL; (record = reading_next(reading, record));)
        if (record->type == LIVE_THREAD)
            ticks += ((const struct live_thread *)record)->extra_ticks;
    totals[TOTAL_PROFILER] =
        reading_nanoseconds(reading, ticks) + reading->header.sampler_nanoseconds;
}

enum status read_threads(struct reading *reading)
{
    struct rank *rank = reading->rank;
    add_cost(reading);
    rank->totals[TOTAL_THREADS] = reading->thread_count;
    rank->positions = calloc(reading->thread_count + 1, sizeof *rank->positions);
    if (!rank->positions)
        return status_no_memory();

    const struct live_thread *main_thread =
        reading_record(reading, reading->header.main_thread, LIVE_THREAD);
    if (main_thread) {
        add_run(reading, main_thread);
        add_position(reading, main_thread, true);
    }
    for (const struct live_record *record = NULL; (record = reading_next(reading, record));) {
        const struct live_thread *thread = (const void *)record;
        if (record->type != LIVE_THREAD || thread == main_thread)
            continue;
        rank->totals[TOTAL_THREAD_MPI] += reading_nanoseconds(reading, thread->mpi_ticks);
        if (!thread->ended)
            add_position(reading, thread, false);
    }
    return STATUS_OK;
}
