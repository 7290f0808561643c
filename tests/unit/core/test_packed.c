/* Packed tables give back exactly what they were given, whatever the neighbours hold. */
#include "core/hash.h"
#include "core/profile/packed.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { NODES = 300 };

/* Of any width. */
static uint64_t draw(uint64_t *state)
{
    *state = hash_add(*state, 1);
    return *state >> (hash_add(*state, 2) % 64);
}

static void assert_same(struct spread a, struct spread b)
{
    assert_true(a.sum == b.sum && a.min == b.min && a.max == b.max && a.squares == b.squares);
    assert_true(a.min_rank == b.min_rank && a.max_rank == b.max_rank);
}

static void spreads_set_in_any_order_stay_exact(void **unused)
{
    (void)unused;
    static struct spread expected[NODES];
    struct packed table = {0};
    uint64_t state = 1;
    for (int turn = 0; turn < 3 * NODES; turn++) {
        struct spread spread = {0};
        if (turn % 7) {
            spread.max = draw(&state) | 1;
            spread.min = draw(&state);
            spread.sum = (uint128)draw(&state) << turn % 65;
            spread.min_rank = (int32_t)draw(&state);
            spread.max_rank = (int32_t)draw(&state);
            spread.squares = (double)draw(&state) / 3;
        }
        uint32_t node = (uint32_t)(draw(&state) % NODES);
        assert_true(packed_set_spread(&table, node, expected[node] = spread));
        for (node = 0; node < NODES; node++)
            assert_same(packed_spread(&table, node), expected[node]);
    }
    packed_clear(&table);
}

static void zeros_take_no_memory(void **unused)
{
    (void)unused;
    struct packed table = {0};
    assert_true(packed_set_spread(&table, 1000000, spread_of(0, 5)));
    assert_true(packed_set_visits(&table, 7, (struct visits){0}));
    assert_false(packed_has_values(&table));
    assert_same(packed_spread(&table, UINT32_MAX), (struct spread){0});
}

static void visits_of_no_length_keep_their_count(void **unused)
{
    (void)unused;
    struct packed table = {0};
    assert_true(packed_set_visits(&table, 64, (struct visits){.count = UINT64_MAX}));
    assert_true(packed_visits(&table, 64).count == UINT64_MAX);
    packed_clear(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spreads_set_in_any_order_stay_exact),
        cmocka_unit_test(zeros_take_no_memory),
        cmocka_unit_test(visits_of_no_length_keep_their_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
