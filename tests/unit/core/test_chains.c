/* The analysis of waiting on small logs of ranks in a ring, whose answers can be worked out by
 * hand. */
#include "core/array.h"
#include "core/profile/accumulate.h"
#include "core/waits/analysis.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { MOST_RANKS = 4, MOST_CALLS = 256, START = 1000000, MILLI = 1000000, NO_LINK = -1 };
enum { SEND, RECEIVE, TEST, BARRIER, NODES };

struct script {
    struct call_log log;
    struct profile *profile;
    struct rank rank;
    int32_t size;
    uint32_t meetings;
    struct wait_results results;
};

static void begin_rank(struct script *script, int32_t id, int32_t size)
{
    static const struct node nodes[NODES] = {
        {"MPI_Send", 0, NONE, NONE, NODE_MPI, .classes = CALL_SEND},
        {"MPI_Recv", 0, NONE, NONE, NODE_MPI, .classes = CALL_RECEIVE},
        {"MPI_Test", 0, NONE, NONE, NODE_MPI, .classes = CALL_POLL},
        {"MPI_Barrier", 0, NONE, NONE, NODE_MPI, .classes = CALL_COLLECTIVE}};
    *script = (struct script){
        .log = {START, START, .is_whole = true, .has_all_messages = true, .finished = true,
                .calls = array_create(MOST_CALLS, sizeof(struct logged_call)),
                .links = array_create(MOST_CALLS, sizeof(struct logged_link))},
        .profile = profile_create(),
        .size = size,
        .rank = {.id = id,
                 .has_rows = true,
                 .rows = array_create(NODES, sizeof(struct row)),
                 .row_count = NODES,
                 .columns = array_create(BUILT_IN_METRICS, sizeof(struct column)),
                 .column_count = BUILT_IN_METRICS}};
    for (uint32_t node = 0; node < NODES; node++)
        script->rank.rows[node].node = profile_add_node(script->profile, &nodes[node]);
    for (int metric = 0; metric < BUILT_IN_METRICS; metric++)
        script->rank.columns[metric].values = array_create(NODES, sizeof(uint64_t));
}

static void begin(struct script *scripts, int32_t size)
{
    for (int32_t id = 0; id < size; id++)
        begin_rank(&scripts[id], id, size);
}

/* Times are counted from the start of the run. Half of a failed poll's length is in MPI. */
static void call(struct script *script, uint32_t node, uint64_t start, uint64_t end, int kind)
{
    struct call_log *log = &script->log;
    uint64_t before = START + start - log->run_end,
             inside = kind == NO_LINK ? (end - start) / 2 : end - start;
    if (kind != NO_LINK)
        log->links[log->link_count++] = (struct logged_link){
            START + start,
            log->call_count,
            1,
            kind == LINK_ALL ? script->meetings++ : 0,
            (script->rank.id + (kind == LINK_SEND ? 1 : script->size - 1)) % script->size,
            kind == LINK_ALL ? script->rank.id : 0,
            2,
            .kind = (uint8_t)kind};
    log->calls[log->call_count++] =
        (struct logged_call){START + start, START + end, before, inside, node, .follows = true};
    log->run_end = START + end;
    script->rank.totals[TOTAL_RUN] = end;
    script->rank.columns[METRIC_CALLS].values[node]++;
    script->rank.columns[METRIC_TIME].values[node] += inside;
    script->rank.columns[METRIC_MAIN_TIME].values[node] += inside;
    script->rank.columns[METRIC_TIME_BEFORE].values[node] += before + end - start - inside;
}

static void analyse(struct script *scripts)
{
    struct analyst *analysts[MOST_RANKS];
    struct bulletin heard;
    for (int32_t id = 0; id < scripts->size; id++)
        analysts[id] = analyst_create(id, scripts->size, &scripts[id].log, scripts[id].profile,
                                      &scripts[id].rank);
    assert_int_equal(analysts_run(analysts, scripts->size, UINT64_MAX, &heard), STATUS_OK);
    for (int id = 0; id < scripts->size; id++) {
        assert_int_equal(analyst_finish(analysts[id], &heard, &scripts[id].results), STATUS_OK);
        analyst_destroy(analysts[id]);
        rank_clear(&scripts[id].rank);
        profile_destroy(scripts[id].profile);
    }
}

static struct node_waits found(const struct script *script, uint32_t node)
{
    for (uint32_t i = 0; i < script->results.node_count; i++)
        if (script->results.nodes[i].node == node)
            return script->results.nodes[i];
    fail();
    return (struct node_waits){0};
}

static void end(struct script *scripts)
{
    for (int id = 0; id < scripts->size; id++)
        wait_results_clear(&scripts[id].results);
}

static void a_burst_of_interrupts_does_not_split_a_spin(void **state)
{
    (void)state;
    struct script ranks[2];
    begin(ranks, 2);
    call(&ranks[0], TEST, 0, 4000000, NO_LINK);
    call(&ranks[0], TEST, 4010000, 4010100, NO_LINK);
    call(&ranks[0], TEST, 4020000, 8000000, NO_LINK);
    call(&ranks[0], TEST, 8000000, 8000100, LINK_RECEIVE);
    call(&ranks[1], SEND, 8000000, 8000100, LINK_SEND);
    analyse(ranks);
    assert_int_equal(found(&ranks[0], TEST).wait, 2000000 + 50 + 1990000);
    assert_int_equal(found(&ranks[1], SEND).caused, 8000000);
    end(ranks);
}

static void polls_before_a_collective_do_not_wait_for_it(void **state)
{
    (void)state;
    struct script ranks[2];
    begin(ranks, 2);
    call(&ranks[0], TEST, 0, 4000000, NO_LINK);
    call(&ranks[0], BARRIER, 4000000, 5000100, LINK_ALL);
    call(&ranks[1], BARRIER, 5000000, 5000100, LINK_ALL);
    analyse(ranks);
    assert_int_equal(found(&ranks[0], TEST).wait, 0);
    assert_int_equal(found(&ranks[0], BARRIER).wait, 1000000);
    end(ranks);
}

/* Each rank is late only because it waited, all the way back to the first turn. A turn of 1 ms
 * keeps three ranks waiting. Only the first rounds, before the circle shows, may go to the first
 * turns. */
static void in_a_ring_each_rank_answers_for_its_own_turns(void **state)
{
    (void)state;
    enum { ROUNDS = 100 };
    struct script ranks[4];
    begin(ranks, 4);
    for (uint64_t turn = 0; turn < 4 * ROUNDS; turn++) {
        struct script *next = &ranks[(turn + 1) % 4];
        uint64_t handed_over = (turn + 1) * MILLI;
        call(&ranks[turn % 4], SEND, handed_over, handed_over + 100, LINK_SEND);
        call(next, RECEIVE, next->log.run_end - START, handed_over, LINK_RECEIVE);
    }
    analyse(ranks);
    for (int id = 0; id < 4; id++) {
        struct node_waits send = found(&ranks[id], SEND);
        assert_int_equal(send.critical_before, ROUNDS * MILLI);
        assert_in_range(send.caused, 3 * (ROUNDS - 4) * MILLI, 3 * (ROUNDS + 8) * MILLI);
        assert_in_range(send.caused_in_turn, send.caused / 100 * 95, send.caused);
        assert_int_equal(ranks[id].results.total.ideal_run, 4 * ROUNDS * MILLI);
    }
    end(ranks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_burst_of_interrupts_does_not_split_a_spin),
        cmocka_unit_test(polls_before_a_collective_do_not_wait_for_it),
        cmocka_unit_test(in_a_ring_each_rank_answers_for_its_own_turns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
