#include "tests/unit/simulation/patterns.h"

#include <math.h>

/* What a call costs that only starts something, or sends eagerly. */
enum { LOCAL_COST = 150 };

struct play {
    struct run *run;
    const struct phase *phase;
    int32_t slow; /* in this step; or -1 */
    int32_t *ranks;
    uint32_t *operations; /* two for each rank */
};

static uint64_t about(struct play *play, uint64_t time)
{
    return time + run_below(play->run, (uint32_t)(time / 4 + 1));
}

static void enter(struct play *play, int32_t rank, const char *name)
{
    run_enter(play->run, rank, run_site(play->run, name, play->phase->line));
}

static void leave(struct play *play, int32_t rank, bool polls)
{
    run_leave(play->run, rank, about(play, play->phase->cost), polls);
}

static void leave_at_once(struct play *play, int32_t rank)
{
    run_leave(play->run, rank, about(play, LOCAL_COST), false);
}

static int32_t owner(const struct play *play, uint32_t operation)
{
    return run_operation(play->run, operation)->rank;
}

static void work(struct play *play, int32_t rank)
{
    const struct phase *phase = play->phase;
    for (uint32_t i = 0; i < phase->idle_calls; i++) {
        enter(play, rank, "MPI_Comm_rank");
        run_leave(play->run, rank, 30, false);
    }
    double noise = -log(1 - g_rand_double(play->run->random)) * (double)phase->noise;
    run_work(play->run, rank,
             phase->work + (uint64_t)noise + (rank == play->slow ? phase->extra : 0));
}

/* Enters a call that both starts and completes the operation. */
static void block(struct play *play, uint32_t operation, const char *name)
{
    enter(play, owner(play, operation), name);
    run_post(play->run, operation);
    run_complete(play->run, operation);
}

static void start(struct play *play, uint32_t operation, const char *name)
{
    enter(play, owner(play, operation), name);
    run_post(play->run, operation);
    leave_at_once(play, owner(play, operation));
}

static void await(struct play *play, const uint32_t *operations, uint32_t count)
{
    bool polls = play->phase->polls;
    int32_t rank = owner(play, operations[0]);
    enter(play, rank,
          count > 1 ? (polls ? "MPI_Testall" : "MPI_Waitall") : (polls ? "MPI_Test" : "MPI_Wait"));
    for (uint32_t i = 0; i < count; i++)
        run_complete(play->run, operations[i]);
    leave(play, rank, polls);
}

static uint32_t message(struct play *play, int32_t from, int32_t to, int32_t tag)
{
    return run_add_message(play->run, from, to, WORLD, tag, play->phase->rendezvous);
}

static void leave_send(struct play *play, uint32_t send)
{
    if (run_operation(play->run, send)->rendezvous)
        leave(play, owner(play, send), false);
    else
        leave_at_once(play, owner(play, send));
}

/* One message, from a blocking send to a receive of the phase's kind. */
static void pass(struct play *play, int32_t from, int32_t to)
{
    const struct phase *phase = play->phase;
    uint32_t send = message(play, from, to, 0), receive = send + 1;
    block(play, send, "MPI_Send");
    if (phase->probes) {
        block(play, run_add_probe(play->run, send), phase->polls ? "MPI_Iprobe" : "MPI_Probe");
        leave(play, to, phase->polls);
    }
    if (phase->polls && !phase->probes) {
        start(play, receive, "MPI_Irecv");
        await(play, &receive, 1);
    } else {
        block(play, receive, "MPI_Recv");
        leave(play, to, false);
    }
    leave_send(play, send);
}

static void meet(struct play *play, uint32_t communicator, struct meeting shape)
{
    static const char *const names[LINK_KINDS][2] = {
        [LINK_ALL] = {"MPI_Allreduce", "MPI_Iallreduce"},
        [LINK_FROM_ROOT] = {"MPI_Bcast", "MPI_Ibcast"},
        [LINK_TO_ROOT] = {"MPI_Reduce", "MPI_Ireduce"},
        [LINK_PREFIX] = {"MPI_Scan", "MPI_Iscan"},
        [LINK_NEIGHBOURS] = {"MPI_Neighbor_alltoall", "MPI_Ineighbor_alltoall"},
    };
    const struct phase *phase = play->phase;
    shape.root = run_below(play->run, shape.count);
    uint32_t first =
        run_add_meeting(play->run, phase->collective, communicator, play->ranks, shape);
    for (uint32_t at = first; at < first + shape.count; at++) {
        work(play, owner(play, at));
        (phase->nonblocking ? start : block)(play, at,
                                             names[phase->collective][phase->nonblocking]);
    }
    for (uint32_t at = first; at < first + shape.count; at++) {
        if (phase->nonblocking) {
            run_work(play->run, owner(play, at), about(play, phase->work / 8));
            await(play, &at, 1);
        } else {
            leave(play, owner(play, at), false);
        }
    }
}

/* The parts of a split have their ranks in reverse, so that places are not world ranks. */
static void step_collective(struct play *play)
{
    enum { INTER = 2, FIRST_PART = 10, PARTS = 3 };
    int32_t size = play->run->size;
    if (play->phase->grouping == GROUPS_SPLIT) {
        for (int32_t part = 0; part < MIN(PARTS, size); part++) {
            uint32_t count = 0;
            for (int32_t rank = size - 1 - part; rank >= 0; rank -= PARTS)
                play->ranks[count++] = rank;
            meet(play, FIRST_PART + (uint32_t)part, (struct meeting){.count = count});
        }
        return;
    }
    for (int32_t rank = 0; rank < size; rank++)
        play->ranks[rank] = rank;
    bool inter = play->phase->grouping == GROUPS_INTER;
    meet(play, inter ? INTER : WORLD,
         (struct meeting){.count = (uint32_t)size,
                          .first_group = inter ? (uint32_t)(size + 2) / 3 : 0});
}

/* Its receives from both sides, and then its sends. */
static void halo_requests(const struct play *play, int32_t rank, uint32_t requests[4])
{
    int32_t size = play->run->size;
    const uint32_t *up = play->operations, *down = up + size;
    requests[0] = up[(rank + size - 1) % size] + 1;
    requests[1] = down[(rank + 1) % size] + 1;
    requests[2] = up[rank];
    requests[3] = down[rank];
}

static void step_halo(struct play *play)
{
    int32_t size = play->run->size;
    uint32_t requests[4];
    for (int32_t rank = 0; rank < size; rank++) {
        play->operations[rank] = message(play, rank, (rank + 1) % size, 1);
        play->operations[size + rank] = message(play, rank, (rank + size - 1) % size, 2);
    }
    for (int32_t rank = 0; rank < size; rank++) {
        work(play, rank);
        halo_requests(play, rank, requests);
        for (int i = 0; i < 4; i++)
            start(play, requests[i], i < 2 ? "MPI_Irecv" : "MPI_Isend");
    }
    uint32_t together = play->phase->nonblocking ? 1 : 4;
    for (int32_t rank = 0; rank < size; rank++) {
        halo_requests(play, rank, requests);
        for (uint32_t i = 0; i < 4; i += together)
            await(play, &requests[i], together);
    }
}

static void step_shift(struct play *play)
{
    int32_t size = play->run->size;
    for (int32_t rank = 0; rank < size; rank++)
        play->operations[rank] = message(play, rank, (rank + 1) % size, 3);
    for (int32_t rank = 0; rank < size; rank++) {
        uint32_t receive = play->operations[(rank + size - 1) % size] + 1;
        work(play, rank);
        block(play, play->operations[rank], "MPI_Sendrecv");
        run_post(play->run, receive);
        run_complete(play->run, receive);
    }
    for (int32_t rank = 0; rank < size; rank++)
        leave(play, rank, false);
}

static void step_pipeline(struct play *play)
{
    for (int32_t rank = 0; rank < play->run->size; rank++) {
        work(play, rank);
        if (rank + 1 < play->run->size)
            pass(play, rank, rank + 1);
    }
}

static void step_turns(struct play *play)
{
    step_pipeline(play);
    pass(play, play->run->size - 1, 0);
}

static void step_sweep(struct play *play)
{
    int32_t size = play->run->size, width = (int32_t)ceil(sqrt(size));
    for (int32_t rank = 0; rank < size; rank++) {
        work(play, rank);
        if ((rank + 1) % width && rank + 1 < size)
            pass(play, rank, rank + 1);
        if (rank + width < size)
            pass(play, rank, rank + width);
    }
    for (int32_t rank = size - 1; rank >= 0; rank--) {
        work(play, rank);
        if (rank % width)
            pass(play, rank, rank - 1);
        if (rank >= width)
            pass(play, rank, rank - width);
    }
}

static int32_t first_done(const struct run *run)
{
    int32_t first = 1;
    for (int32_t rank = 2; rank < run->size; rank++)
        if (run->players[rank].now < run->players[first].now)
            first = rank;
    return first;
}

static void step_farm(struct play *play)
{
    for (int32_t task = 1; task < play->run->size; task++) {
        int32_t worker = first_done(play->run);
        pass(play, worker, 0);
        pass(play, 0, worker);
        work(play, worker);
    }
}

static int32_t other_than(struct play *play, int32_t rank)
{
    int32_t size = play->run->size;
    return (rank + 1 + (int32_t)run_below(play->run, (uint32_t)MIN(size - 1, 5))) % size;
}

static void step_pairs(struct play *play)
{
    for (int32_t i = 0; i < play->run->size; i++) {
        int32_t from = (int32_t)run_below(play->run, (uint32_t)play->run->size);
        work(play, from);
        pass(play, from, other_than(play, from));
    }
}

enum { TANGLED = 4 };

static void shuffle(struct play *play, uint32_t *items, uint32_t count)
{
    for (uint32_t i = count; i > 1; i--) {
        uint32_t j = run_below(play->run, i), item = items[j];
        items[j] = items[i - 1];
        items[i - 1] = item;
    }
}

/* The first two messages share their tag and communicator, and so keep their order when posted. */
static void post_tangled(struct play *play, uint32_t first, const char *name)
{
    uint32_t order[TANGLED] = {0, 0, 2, 3}, alike = 0;
    shuffle(play, order, TANGLED);
    for (uint32_t i = 0; i < TANGLED; i++) {
        run_work(play->run, owner(play, first), run_below(play->run, 3000));
        start(play, first + 2 * (order[i] ? order[i] : alike++), name);
    }
}

static void step_tangle(struct play *play)
{
    enum { DUPLICATE = 3 };
    int32_t size = play->run->size, distance = other_than(play, 0);
    for (int32_t rank = 0; rank < size; rank++) {
        play->operations[rank] = play->run->operations->len;
        for (int i = 0; i < TANGLED; i++)
            run_add_message(play->run, rank, (rank + distance) % size, i == 3 ? DUPLICATE : WORLD,
                            i == 2 ? 5 : 4, play->phase->rendezvous && run_below(play->run, 2));
    }
    for (int32_t rank = 0; rank < size; rank++) {
        work(play, rank);
        post_tangled(play, play->operations[rank], "MPI_Isend");
        post_tangled(play, play->operations[(rank + size - distance) % size] + 1, "MPI_Irecv");
    }
    for (int32_t rank = 0; rank < size; rank++) {
        uint32_t requests[2 * TANGLED];
        for (uint32_t i = 0; i < TANGLED; i++) {
            requests[i] = play->operations[rank] + 2 * i;
            requests[TANGLED + i] = play->operations[(rank + size - distance) % size] + 2 * i + 1;
        }
        shuffle(play, requests, 2 * TANGLED);
        for (uint32_t done = 0, count; done < 2 * TANGLED; done += count) {
            count = 1 + run_below(play->run, 2 * TANGLED - done);
            run_work(play->run, rank, run_below(play->run, (uint32_t)play->phase->work / 8 + 1));
            await(play, &requests[done], count);
        }
    }
}

static const struct {
    void (*step)(struct play *play);
    uint32_t calls; /* about how many a rank makes in a step */
} patterns[PATTERN_COUNT] = {
    [PATTERN_COLLECTIVE] = {step_collective, 1},
    [PATTERN_HALO] = {step_halo, 6},
    [PATTERN_SHIFT] = {step_shift, 1},
    [PATTERN_PIPELINE] = {step_pipeline, 2},
    [PATTERN_TURNS] = {step_turns, 2},
    [PATTERN_SWEEP] = {step_sweep, 8},
    [PATTERN_FARM] = {step_farm, 4},
    [PATTERN_PAIRS] = {step_pairs, 2},
    [PATTERN_TANGLE] = {step_tangle, 11},
};

static int32_t choose_slow(struct run *run, const struct phase *phase)
{
    if (phase->imbalance == IMBALANCE_STATIC)
        return phase->culprit;
    bool strikes = phase->imbalance == IMBALANCE_MOVING ||
                   (phase->imbalance == IMBALANCE_RARE && run_below(run, RARE_PERIOD) == 0);
    return strikes ? (int32_t)run_below(run, (uint32_t)run->size) : -1;
}

void phase_play(struct run *run, const struct phase *phase)
{
    struct play play = {.run = run,
                        .phase = phase,
                        .ranks = g_new(int32_t, run->size),
                        .operations = g_new(uint32_t, 2 * (size_t)run->size)};
    for (uint32_t step = 0; step < phase->steps; step++) {
        play.slow = choose_slow(run, phase);
        patterns[phase->pattern].step(&play);
    }
    g_free(play.ranks);
    g_free(play.operations);
}

struct phase phase_at_random(struct run *run, uint32_t line, uint32_t calls)
{
    struct phase phase = {.line = line};
    uint32_t pattern = run_below(run, PATTERN_COUNT + 4);
    phase.pattern = pattern < PATTERN_COUNT ? pattern : PATTERN_COLLECTIVE;
    phase.steps = 1 + calls / patterns[phase.pattern].calls;
    phase.work = UINT64_C(5000) << run_below(run, 6);
    phase.noise = phase.work >> (1 + run_below(run, 5));
    phase.cost = 2000 + run_below(run, 6000);
    phase.imbalance = run_below(run, IMBALANCE_COUNT);
    phase.culprit = (int32_t)run_below(run, (uint32_t)run->size);
    phase.extra = phase.work * (phase.imbalance == IMBALANCE_RARE ? RARE_PERIOD : 1);
    phase.grouping = run_below(run, GROUPS_COUNT);
    phase.collective = LINK_ALL + run_below(run, phase.grouping == GROUPS_INTER ? 3 : 5);
    /* One that lingered could not be told from one that waited for members whom it need not. */
    if (phase.pattern == PATTERN_COLLECTIVE && phase.collective != LINK_ALL &&
        phase.collective != LINK_NEIGHBOURS)
        phase.cost = 500 + run_below(run, 500);
    phase.nonblocking = run_below(run, 2);
    phase.rendezvous = run_below(run, 2);
    phase.probes = run_below(run, 4) == 0;
    phase.polls = run_below(run, 5) == 0;
    return phase;
}

struct run *run_at_random(int32_t size, uint32_t calls, uint32_t seed)
{
    struct run *run = run_create(size, seed);
    uint32_t phases = 1 + run_below(run, 3);
    for (uint32_t i = 0; i < phases; i++) {
        struct phase phase = phase_at_random(run, 10 * (i + 1), calls / phases);
        phase_play(run, &phase);
    }
    for (int32_t rank = 0; rank < size; rank++)
        run_work(run, rank, 100 + run_below(run, 200000));
    return run;
}
