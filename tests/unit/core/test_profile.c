/* The identities of a profile's entries, and the arithmetic of its statistics. */
#include "core/profile/profile.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <math.h>
#include <stdio.h>

static int create(void **state)
{
    *state = profile_create();
    return *state == NULL;
}

static int destroy(void **state)
{
    profile_destroy(*state);
    return 0;
}

static void each_part_of_an_identity_tells_nodes_apart(void **state)
{
    const struct node nodes[] = {
        {.parent = NONE, .site = NONE, .name = "a"},
        {.parent = NONE, .site = NONE, .name = "b"},
        {.parent = 0, .site = NONE, .name = "a"},
        {.parent = NONE, .site = 0, .name = "a"},
        {.parent = NONE, .site = NONE, .name = "a", .kind = NODE_MPI},
        {.parent = NONE, .site = NONE, .name = "a", .number = 1},
    };
    for (uint32_t i = 0; i < 2 * COUNT_OF(nodes); i++)
        assert_int_equal(profile_add_node(*state, &nodes[i % COUNT_OF(nodes)]),
                         i % COUNT_OF(nodes));
}

static void names_and_spreads_outlast_growth(void **state)
{
    struct profile *profile = *state;
    char name[16];
    const struct node node = {.parent = NONE, .site = NONE, .name = name};
    for (uint32_t i = 0; i < 5000; i++) {
        snprintf(name, sizeof name, "n%u", i);
        assert_int_equal(profile_add_node(profile, &node), i);
        assert_int_equal(profile_spread(profile, METRIC_CALLS, i).max, 0);
        assert_true(profile_set_spread(profile, METRIC_CALLS, i, spread_of(i, 0)));
    }
    for (uint32_t i = 0; i < 5000; i++) {
        snprintf(name, sizeof name, "n%u", i);
        assert_int_equal(profile_find_node(profile, &node), i);
        assert_int_equal(profile_spread(profile, METRIC_CALLS, i).max, i);
    }
}

static void a_module_is_its_build_id_or_else_its_path(void **state)
{
    assert_int_equal(profile_add_module(*state, "/a/app", "ab"), 0);
    assert_int_equal(profile_add_module(*state, "/b/app", "ab"), 0);
    assert_int_equal(profile_add_module(*state, "/a/app", "cd"), 1);
    assert_int_equal(profile_add_module(*state, "/a/app", ""), 2);
    assert_int_equal(profile_add_module(*state, "ab", ""), 3);
    assert_int_equal(profile_find_module(*state, "/b/app", ""), NONE);
}

static void the_latest_fact_of_the_lowest_rank_stands(void **state)
{
    const struct fact facts[] = {{.key = "k", .text = "three", .rank = 3},
                                 {.key = "k", .text = "early", .rank = 1},
                                 {.key = "k", .text = "late", .rank = 1},
                                 {.key = "k", .text = "two", .rank = 2},
                                 {.key = "k", .text = "other", .scope = FACT_PROGRAM}};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        assert_int_equal(profile_set_fact(*state, &facts[i]), STATUS_OK);
    assert_string_equal(profile_find_fact(*state, FACT_RUN, "k")->text, "late");
    assert_string_equal(profile_find_fact(*state, FACT_PROGRAM, "k")->text, "other");
}

static void a_warning_lists_its_lowest_ranks_once(void **state)
{
    const struct profile *profile = *state;
    const int32_t ranks[] = {20, 3, 3, 9, 8, 7, 6, 5, 4, 30, 1};
    for (size_t i = 0; i < COUNT_OF(ranks); i++) {
        struct warning warning = {.text = "w", .rank_count = 1, .ranks = {ranks[i]}};
        assert_int_equal(profile_add_warning(*state, &warning), STATUS_OK);
    }
    const int32_t lowest[WARNING_RANKS] = {1, 3, 4, 5, 6, 7, 8, 9};
    assert_int_equal(profile->warning_count, 1);
    assert_int_equal(profile->warnings[0].rank_count, 10);
    assert_memory_equal(profile->warnings[0].ranks, lowest, sizeof lowest);
}

static void a_flood_of_warnings_hides_no_other(void **state)
{
    const struct profile *profile = *state;
    for (int i = 0; i < 1000; i++)
        assert_int_equal(profile_warn(*state, "a region was ended twice: %d", i), STATUS_OK);
    assert_int_equal(profile_warn(*state, "the disk is full"), STATUS_OK);
    assert_int_equal(profile_limit_warnings(*state), STATUS_OK);
    assert_int_equal(profile->warning_count, ALIKE_WARNING_LIMIT + 2);
    assert_string_equal(profile->warnings[ALIKE_WARNING_LIMIT].text, "the disk is full");
    assert_non_null(strstr(profile->warnings[ALIKE_WARNING_LIMIT + 1].text, "were left out"));
}

static void a_tiny_deviation_survives_a_sum_past_64_bits(void **unused)
{
    (void)unused;
    struct spread spread = {0};
    for (uint32_t rank = 0; rank < 1000; rank++)
        spread = spread_join(spread, rank, spread_of(UINT64_MAX - rank % 2 * 2, (int32_t)rank), 1);
    assert_true(spread.sum == (uint128)(UINT64_MAX - 1) * 1000);
    assert_true(fabs(spread_deviation(spread, 1000) - 1) < 1e-12);
    assert_int_equal(spread.max_rank, 0);
    assert_int_equal(spread.min_rank, 1);
}

static void more_than_four_billion_visits_are_joined(void **unused)
{
    (void)unused;
    uint64_t count = UINT64_C(1) << 40;
    struct visits visits = visits_join(
        (struct visits){.count = count, .sum = (uint128)count * 10, .min = 10, .max = 10},
        (struct visits){.count = count, .sum = (uint128)count * 30, .min = 30, .max = 30});
    assert_true(visits_mean(visits) == 20 && visits_deviation(visits) == 10);
    assert_true(visits.min == 10 && visits.max == 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(each_part_of_an_identity_tells_nodes_apart, create,
                                        destroy),
        cmocka_unit_test_setup_teardown(names_and_spreads_outlast_growth, create, destroy),
        cmocka_unit_test_setup_teardown(a_module_is_its_build_id_or_else_its_path, create, destroy),
        cmocka_unit_test_setup_teardown(the_latest_fact_of_the_lowest_rank_stands, create, destroy),
        cmocka_unit_test_setup_teardown(a_warning_lists_its_lowest_ranks_once, create, destroy),
        cmocka_unit_test_setup_teardown(a_flood_of_warnings_hides_no_other, create, destroy),
        cmocka_unit_test(a_tiny_deviation_survives_a_sum_past_64_bits),
        cmocka_unit_test(more_than_four_billion_visits_are_joined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
