#include "tests/unit/simulation/truth.h"

#include "tests/unit/simulation/needs.h"

#include <stdlib.h>

/* Nothing tells a profiler whether a send had to wait for its receive. It counts as having done so
 * if the receive was posted during a call that took this long. */
enum { SHORTEST_BLOCKED_SEND = 2000 };

static bool depends(const struct run *run, const struct call *call, uint32_t operation)
{
    const struct operation *own = run_operation(run, operation);
    if (own->kind != LINK_SEND)
        return true;
    uint64_t posted = run_posted(run, own->other);
    return posted > call->start && posted <= call->end &&
           call->end - call->start >= SHORTEST_BLOCKED_SEND;
}

static struct latest awaited(const struct run *run, struct needs *needs, const struct call *call)
{
    struct latest latest = NO_LATEST;
    for (uint32_t at = call->completes; at != NONE; at = run_operation(run, at)->next)
        if (depends(run, call, at))
            latest = latest_of(run, latest, needs_latest(needs, at));
    return latest;
}

static void add_waits(struct truth *truth, const struct run *run, struct needs *needs, int32_t rank)
{
    for (uint32_t index = 0; index < run_lived(run, rank); index++) {
        const struct call *call = run_call(run, rank, index);
        struct site_truth *site = &truth->ranks[rank].sites[call->site];
        uint64_t inside = call_inside_until(call, call->end);
        site->calls += 1 + call->failed_polls;
        site->loops += call->failed_polls > 0;
        site->time += inside;
        site->before += call->end - run_resumed(run, rank, index) - inside;
        struct latest latest = awaited(run, needs, call);
        if (latest.time <= call->start)
            continue;
        uint64_t wait = call_inside_until(call, latest.time);
        site->wait += wait;
        if (run_operation(run, latest.operation)->kind == LINK_RECEIVE)
            site->late_receiver += wait;
        truth->all_waiting += latest.time - call->start;
    }
}

static int32_t last_to_end(struct truth *truth, const struct run *run)
{
    int32_t last = 0;
    for (int32_t rank = 1; rank < run->size; rank++)
        if (run->players[rank].now > run->players[last].now)
            last = rank;
    for (int32_t rank = 0; rank < run->size; rank++) {
        truth->ranks[rank].final_wait = run->players[last].now - run->players[rank].now;
        truth->all_waiting += truth->ranks[rank].final_wait;
        truth->path_is_tied |= rank != last && truth->ranks[rank].final_wait == 0;
    }
    return last;
}

static void walk_back(struct truth *truth, const struct run *run, struct needs *needs)
{
    int32_t rank = last_to_end(truth, run);
    uint32_t index = run_call_count(run, rank);
    uint64_t end = run->players[rank].now;
    truth->ranks[rank].final_critical = end - run_resumed(run, rank, index);
    while (index-- > 0) {
        const struct call *call = run_call(run, rank, index);
        struct latest latest = awaited(run, needs, call);
        truth->ranks[rank].sites[call->site].critical += call->end - MAX(call->start, latest.time);
        if (latest.time > call->start) {
            truth->path_is_tied |= latest.tied;
            rank = run_operation(run, latest.operation)->rank;
            index = run_operation(run, latest.operation)->posted_in;
            call = run_call(run, rank, index);
        }
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each rank has its sites by now
        truth->ranks[rank].sites[call->site].critical_before +=
            call->start - run_resumed(run, rank, index);
    }
    truth->length = end - run->players[rank].start;
}

struct replay {
    const struct run *run;
    uint64_t **starts; /* by rank and call, and then of MPI_Finalize; from the run's start */
};

struct ending {
    uint64_t time;
    int32_t rank;
    uint32_t call;
};

static int by_time(const void *left, const void *right)
{
    const struct ending *a = left, *b = right;
    return (a->time > b->time) - (a->time < b->time);
}

static uint64_t replayed_time(const void *context, uint32_t operation)
{
    const struct replay *replay = context;
    const struct operation *posted = run_operation(replay->run, operation);
    return replay->starts[posted->rank][posted->posted_in];
}

static uint64_t work_before(const struct run *run, int32_t rank, uint32_t call)
{
    bool is_final = call == run_call_count(run, rank);
    return (is_final ? run->players[rank].now : run_call(run, rank, call)->start) -
           run_resumed(run, rank, call);
}

/* A call ends after all that it needs has started, so the real order of ends suits the replay. */
static uint64_t ideal_run(const struct run *run)
{
    struct replay replay = {run, g_new(uint64_t *, run->size)};
    GArray *endings = g_array_new(false, false, sizeof(struct ending));
    for (int32_t rank = 0; rank < run->size; rank++) {
        replay.starts[rank] = g_new(uint64_t, run_call_count(run, rank) + 1);
        replay.starts[rank][0] = work_before(run, rank, 0);
        for (uint32_t call = 0; call < run_call_count(run, rank); call++) {
            struct ending ending = {run_call(run, rank, call)->end, rank, call};
            g_array_append_val(endings, ending);
        }
    }
    g_array_sort(endings, by_time);
    struct needs *needs = needs_create(run, replayed_time, &replay);
    for (uint32_t i = 0; i < endings->len; i++) {
        struct ending at = g_array_index(endings, struct ending, i);
        uint64_t *starts = replay.starts[at.rank];
        uint64_t ready = awaited(run, needs, run_call(run, at.rank, at.call)).time;
        starts[at.call + 1] = MAX(starts[at.call], ready) + work_before(run, at.rank, at.call + 1);
    }
    uint64_t longest = 0;
    for (int32_t rank = 0; rank < run->size; rank++) {
        longest = MAX(longest, replay.starts[rank][run_call_count(run, rank)]);
        g_free(replay.starts[rank]);
    }
    needs_destroy(needs);
    g_array_unref(endings);
    g_free(replay.starts);
    return longest;
}

struct truth truth_of(const struct run *run)
{
    struct truth truth = {.size = run->size,
                          .ranks = g_new0(struct rank_truth, run->size),
                          .ideal_run = ideal_run(run)};
    struct needs *needs = needs_create_real(run);
    for (int32_t rank = 0; rank < truth.size; rank++) {
        truth.ranks[rank].sites = g_new0(struct site_truth, run->site_count);
        add_waits(&truth, run, needs, rank);
    }
    if (truth.size > 0)
        walk_back(&truth, run, needs);
    needs_destroy(needs);
    return truth;
}

void truth_clear(struct truth *truth)
{
    for (int32_t rank = 0; rank < truth->size; rank++)
        g_free(truth->ranks[rank].sites);
    g_free(truth->ranks);
    *truth = (struct truth){0};
}
