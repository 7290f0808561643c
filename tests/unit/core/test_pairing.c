/* Made-up traffic in which each message has a number, as its size, that matching never sees. */
#include "core/hash.h"
#include "core/match/pairing.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { TRIALS = 200, MOST_RANKS = 6, MESSAGES = 400, MOST_ENDS = 2 * MESSAGES };
enum { MILLISECOND = 1000000, CALL_LENGTH = 100, CLOCK_ERROR = 50000 };

static struct actor {
    struct rank rank;
    struct event events[MOST_ENDS];
    struct transfer transfers[MOST_ENDS];
    uint64_t offset; /* of its clock */
} actors[MOST_RANKS];

static struct pairing pairing;
static uint64_t seed;

static uint32_t draw_below(uint32_t limit)
{
    seed = hash_add(seed, 1);
    return (uint32_t)(seed % limit);
}

static int forget(void **state)
{
    (void)state;
    pairing_clear(&pairing);
    return 0;
}

static void start(bool aligned)
{
    forget(NULL);
    for (int32_t id = 0; id < MOST_RANKS; id++) {
        struct actor *actor = &actors[id];
        actor->rank = (struct rank){.id = id,
                                    .timeline = {.traced = true,
                                                 .aligned = aligned,
                                                 .clock_error = CLOCK_ERROR,
                                                 .events = actor->events,
                                                 .transfers = actor->transfers}};
        actor->offset = draw_below(aligned ? CLOCK_ERROR : 4000U * MILLISECOND);
    }
}

static void record(int32_t id, uint32_t thread, uint64_t time, struct transfer transfer)
{
    struct timeline *timeline = &actors[id].rank.timeline;
    transfer.event = timeline->event_count++;
    timeline->events[transfer.event] = (struct event){
        .start = time + actors[id].offset, .duration = CALL_LENGTH, .thread = thread};
    timeline->transfers[timeline->transfer_count++] = transfer;
}

static void match(int32_t ranks)
{
    for (int32_t id = 0; id < ranks; id++)
        assert_int_equal(pairing_add(&pairing, &actors[id].rank), STATUS_OK);
    assert_int_equal(pairing_match(&pairing), STATUS_OK);
}

static uint64_t number_of(const struct message_end *end)
{
    const struct lane *lane = &pairing.lanes[end->lane];
    return actors[lane->rank].transfers[(size_t)(end - pairing.ends) - lane->first].bytes;
}

/* Every pair is the two ends of one message, and there are this many. */
static void assert_pairs(size_t count)
{
    size_t paired = 0;
    for (const struct message_end *end = pairing.ends; end < pairing.ends + pairing.end_count;
         end++) {
        if (!end->partner)
            continue;
        assert_ptr_equal(end->partner->partner, end);
        assert_int_not_equal(end->partner->is_receive, end->is_receive);
        assert_int_equal(number_of(end->partner), number_of(end));
        paired++;
    }
    assert_int_equal(paired, 2 * count);
}

struct message_plan {
    int32_t from, to;
    struct transfer send, receive;
};

/* On few channels, and to oneself too. Messages are posted in the order of their numbers. */
static struct message_plan plan_message(uint64_t number, int32_t ranks)
{
    struct message_plan plan = {.from = (int32_t)draw_below((uint32_t)ranks)};
    plan.to = (int32_t)draw_below((uint32_t)ranks);
    plan.send = (struct transfer){.posted = number, .bytes = number, .peer = plan.to};
    plan.send.tag = (int32_t)draw_below(2);
    plan.send.communicator = draw_below(2);
    plan.receive = plan.send;
    plan.receive.peer = plan.from;
    plan.receive.is_receive = true;
    return plan;
}

static void receives_match_as_posted_in_any_order_of_completion_and_on_any_clocks(void **state)
{
    (void)state;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        seed = trial;
        int32_t ranks = 1 + (int32_t)draw_below(MOST_RANKS);
        start(trial % 2);
        struct message_plan pending[MESSAGES];
        uint32_t sent = 0, count = 0;
        for (uint64_t time = 0; sent < MESSAGES || count; time += CALL_LENGTH) {
            if (sent < MESSAGES && (!count || draw_below(3))) {
                pending[count] = plan_message(sent++, ranks);
                record(pending[count].from, 0, time, pending[count].send);
                count++;
            } else {
                struct message_plan *done = &pending[draw_below(count)];
                record(done->to, 0, time, done->receive);
                *done = pending[--count];
            }
        }
        match(ranks);
        assert_pairs(MESSAGES);
    }
}

/* Some sends fall in a pause, the last receives are cut off, and the last rank has no timeline. */
static void an_end_whose_other_was_not_recorded_stays_alone(void **state)
{
    (void)state;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        seed = trial;
        int32_t traced = 1 + (int32_t)draw_below(MOST_RANKS - 1);
        start(true);
        size_t whole = 0;
        for (uint64_t number = 0; number < MESSAGES; number++) {
            struct message_plan plan = plan_message(number, traced + 1);
            bool paused = draw_below(5) == 0, cut = number >= MESSAGES - trial % 50;
            if (!paused)
                record(plan.from, 0, number * MILLISECOND, plan.send);
            if (!cut)
                record(plan.to, 0, number * MILLISECOND + CALL_LENGTH, plan.receive);
            whole += !paused && !cut && plan.from < traced && plan.to < traced;
        }
        match(traced);
        assert_pairs(whole);
    }
}

/* The receive that was posted second is the one that got the first message. */
static void threads_may_reach_mpi_in_another_order_than_they_posted(void **state)
{
    (void)state;
    start(true);
    for (uint32_t number = 0; number < 2; number++) {
        uint64_t time = (uint64_t)number * MILLISECOND;
        record(0, 0, time, (struct transfer){.posted = number, .bytes = number, .peer = 1});
        record(1, number, time + CALL_LENGTH,
               (struct transfer){.posted = 1 - number, .bytes = number, .is_receive = true});
    }
    match(2);
    assert_pairs(2);
}

static void ranks_without_messages_have_no_ends(void **state)
{
    (void)state;
    start(true);
    match(2);
    assert_int_equal(pairing.lane_count, 2);
    assert_int_equal(pairing.end_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(receives_match_as_posted_in_any_order_of_completion_and_on_any_clocks),
        cmocka_unit_test(an_end_whose_other_was_not_recorded_stays_alone),
        cmocka_unit_test(threads_may_reach_mpi_in_another_order_than_they_posted),
        cmocka_unit_test(ranks_without_messages_have_no_ends),
    };
    return cmocka_run_group_tests(tests, NULL, forget);
}
