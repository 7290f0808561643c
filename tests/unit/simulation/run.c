#include "tests/unit/simulation/run.h"

#include "tests/unit/simulation/needs.h"

struct run *run_create(int32_t size, uint32_t seed)
{
    struct run *run = g_new(struct run, 1);
    *run = (struct run){.size = size,
                        .seed = seed,
                        .random = g_rand_new_with_seed(seed),
                        .players = g_new(struct player, size),
                        .operations = g_array_new(false, false, sizeof(struct operation)),
                        .meetings = g_array_new(false, false, sizeof(struct meeting)),
                        .meeting_counts = g_hash_table_new(NULL, NULL),
                        .needs = needs_create_real(run)};
    for (int32_t rank = 0; rank < size; rank++)
        run->players[rank] = (struct player){RUN_EPOCH, RUN_EPOCH,
                                             g_array_new(false, false, sizeof(struct call)), 0};
    return run;
}

void run_destroy(struct run *run)
{
    for (int32_t rank = 0; rank < run->size; rank++)
        g_array_unref(run->players[rank].calls);
    needs_destroy(run->needs);
    g_hash_table_destroy(run->meeting_counts);
    g_array_unref(run->meetings);
    g_array_unref(run->operations);
    g_free(run->players);
    g_rand_free(run->random);
    g_free(run);
}

uint64_t call_inside_until(const struct call *call, uint64_t moment)
{
    uint64_t since = moment - call->start, polls = since / POLL_PERIOD;
    if (polls < call->failed_polls)
        return polls * POLL_TIME + MIN(since % POLL_PERIOD, POLL_TIME);
    return (uint64_t)call->failed_polls * POLL_TIME + moment - call_last_start(call);
}

uint32_t run_site(struct run *run, const char *name, uint32_t line)
{
    for (uint32_t site = 0; site < run->site_count; site++)
        if (run->sites[site].line == line && strcmp(run->sites[site].name, name) == 0)
            return site;
    g_assert_true(run->site_count < MOST_SITES);
    run->sites[run->site_count].name = name;
    run->sites[run->site_count].line = line;
    return run->site_count++;
}

static uint32_t add(struct run *run, struct operation operation)
{
    operation.posted_in = operation.completed_in = operation.next = NONE;
    g_array_append_val(run->operations, operation);
    return run->operations->len - 1;
}

uint32_t run_add_message(struct run *run, int32_t from, int32_t to, uint32_t communicator,
                         int32_t tag, bool rendezvous)
{
    uint32_t send = add(run, (struct operation){.rank = from,
                                                .other = run->operations->len + 1,
                                                .communicator = communicator,
                                                .tag = tag,
                                                .kind = LINK_SEND,
                                                .rendezvous = rendezvous});
    add(run, (struct operation){.rank = to,
                                .other = send,
                                .communicator = communicator,
                                .tag = tag,
                                .kind = LINK_RECEIVE});
    return send;
}

uint32_t run_add_probe(struct run *run, uint32_t send)
{
    struct operation probe = *run_operation(run, send + 1);
    probe.kind = LINK_PROBE;
    return add(run, probe);
}

uint32_t run_add_meeting(struct run *run, enum link_kind kind, uint32_t communicator,
                         const int32_t *members, struct meeting shape)
{
    void *key = GUINT_TO_POINTER(communicator);
    shape.first = run->operations->len;
    shape.number = GPOINTER_TO_UINT(g_hash_table_lookup(run->meeting_counts, key));
    g_hash_table_insert(run->meeting_counts, key, GUINT_TO_POINTER(shape.number + 1));
    for (uint32_t place = 0; place < shape.count; place++)
        add(run, (struct operation){.rank = members[place],
                                    .other = run->meetings->len,
                                    .communicator = communicator,
                                    .kind = (uint8_t)kind});
    g_array_append_val(run->meetings, shape);
    return shape.first;
}

void run_neighbours(const struct run *run, uint32_t operation, uint32_t neighbours[2])
{
    const struct meeting *meeting = run_meeting(run, run_operation(run, operation)->other);
    uint32_t place = operation - meeting->first;
    neighbours[0] = meeting->first + (place + meeting->count - 1) % meeting->count;
    neighbours[1] = meeting->first + (place + 1) % meeting->count;
}

void run_work(struct run *run, int32_t rank, uint64_t time)
{
    run->players[rank].now += time;
}

void run_enter(struct run *run, int32_t rank, uint32_t site)
{
    run_work(run, rank, 20 + run_below(run, 60));
    struct call call = {
        .start = run->players[rank].now, .posts = NONE, .completes = NONE, .site = site};
    g_array_append_val(run->players[rank].calls, call);
}

void run_post(struct run *run, uint32_t operation)
{
    struct operation *posted = run_operation(run, operation);
    posted->posted_in = run_call_count(run, posted->rank) - 1;
    run_call(run, posted->rank, posted->posted_in)->posts = operation;
}

void run_complete(struct run *run, uint32_t operation)
{
    struct operation *completed = run_operation(run, operation);
    completed->completed_in = run_call_count(run, completed->rank) - 1;
    struct call *call = run_call(run, completed->rank, completed->completed_in);
    completed->next = call->completes;
    call->completes = operation;
}

void run_kill(struct run *run, int32_t rank, uint64_t moment)
{
    while (run_lived(run, rank) && run_resumed(run, rank, run_lived(run, rank)) > moment)
        run->players[rank].lost++;
}

void run_leave(struct run *run, int32_t rank, uint64_t cost, bool polls)
{
    struct call *call = run_call(run, rank, run_call_count(run, rank) - 1);
    uint64_t ready = call->start;
    for (uint32_t at = call->completes; at != NONE; at = run_operation(run, at)->next) {
        const struct operation *operation = run_operation(run, at);
        if (operation->kind == LINK_SEND && !operation->rendezvous)
            continue;
        uint64_t posted = needs_latest(run->needs, at).time;
        ready = MAX(ready, posted);
    }
    call->end = ready + cost;
    if (polls) {
        call->failed_polls = (uint32_t)((call->end - call->start) / POLL_PERIOD);
        call->end = call_last_start(call) + POLL_PERIOD;
    }
    run->players[rank].now = call->end;
}
