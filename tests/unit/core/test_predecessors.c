/* The votes for the call that came before. */
#include "core/record/predecessors.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static uint64_t ticks_of(const struct live_call *call, live_ref previous)
{
    for (int i = 0; i < LIVE_PREDECESSORS; i++)
        if (call->predecessors[i] == previous)
            return call->votes[i] << VOTE_BITS;
    return 0;
}

static void short_gaps_count_as_much_as_long_ones(void **state)
{
    (void)state;
    struct live_call call = {0};
    uint64_t truth[3] = {0};
    unsigned seed = 1;
    for (int i = 0; i < 1000000; i++) {
        live_ref previous = i % 1000 ? 1 : 2;
        uint64_t ticks = (uint64_t)rand_r(&seed) % (previous == 1 ? 400 : 100000);
        truth[previous] += ticks;
        predecessors_add(&call, previous, ticks);
    }
    assert_int_equal(call.ticks_before, truth[1] + truth[2]);
    for (live_ref previous = 1; previous <= 2; previous++)
        assert_in_range(ticks_of(&call, previous), truth[previous] * 98 / 100,
                        truth[previous] * 102 / 100);
}

static void a_heavy_latecomer_wins_among_many_and_is_never_overstated(void **state)
{
    (void)state;
    enum { HEAVY = 1000, ROUNDS = 1000 };
    struct live_call call = {0};
    for (live_ref previous = 1; previous <= LIVE_PREDECESSORS; previous++)
        predecessors_vote(&call, previous, 50);
    for (live_ref round = 0; round < ROUNDS; round++) {
        predecessors_vote(&call, HEAVY, 3);
        predecessors_vote(&call, 10 + round % 100, 1);
    }
    assert_in_range(ticks_of(&call, HEAVY) >> VOTE_BITS, 3 * ROUNDS - 100, 3 * ROUNDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_gaps_count_as_much_as_long_ones),
        cmocka_unit_test(a_heavy_latecomer_wins_among_many_and_is_never_overstated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
