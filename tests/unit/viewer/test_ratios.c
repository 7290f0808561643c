/* Derived ratios, on made-up counts: a test machine seldom has the hardware counters. */
#include "tools/analysis/ratios.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <math.h>
#include <string.h>

enum { RANKS = 2, BUSY = 0, IDLE = 1 };

/* Summed over ranks, at the node BUSY. Times are in nanoseconds. */
static const struct {
    const char *name;
    uint64_t sum;
} counts[] = {
    {"time", 4000},       {"cpu_time", 3000},    {"PAPI_TOT_INS", 16000}, {"PAPI_TOT_CYC", 8000},
    {"PAPI_L1_DCM", 640}, {"PAPI_L2_DCM", 160},  {"PAPI_L3_TCM", 8},      {"PAPI_BR_CN", 1600},
    {"PAPI_BR_MSP", 100}, {"PAPI_FP_OPS", 6000}, {"PAPI_DP_OPS", 5000},
};

static int make_profile(void **state)
{
    struct profile *profile = *state = profile_create();
    profile->rank_count = RANKS;
    profile_add_node(profile, &(struct node){.parent = NONE, .site = NONE, .name = "busy"});
    profile_add_node(profile, &(struct node){.parent = NONE, .site = NONE, .name = "idle"});
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        uint32_t metric = profile_find_metric(profile, counts[i].name);
        if (metric == NONE)
            metric = profile_add_metric(
                profile, metric_of_role(strcmp(counts[i].name, "cpu_time") == 0 ? ROLE_CPU_TIME
                                                                                : ROLE_HARDWARE,
                                        counts[i].name));
        profile->metrics[metric].ranks = RANKS;
        profile_set_spread(profile, metric, BUSY,
                           (struct spread){.sum = counts[i].sum, .max = counts[i].sum});
    }
    return 0;
}

static int destroy_profile(void **state)
{
    profile_destroy(*state);
    return 0;
}

static void each_ratio_has_its_value_and_none_without_a_divisor(void **state)
{
    static const struct {
        const char *key;
        double value;
    } expected[] = {{"cpu_use", 0.75}, {"ipc", 2},         {"l1_misses", 40},
                    {"l2_misses", 10}, {"l3_misses", 0.5}, {"mispredicted", 0.0625},
                    {"gflops", 1.5},   {"dp_gflops", 1.25}};
    assert_int_equal(ratio_count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_string_equal(ratios[i].key, expected[i].key);
        assert_true(ratio_is_measured(&ratios[i], *state));
        assert_true(ratio_at(&ratios[i], *state, BUSY) == expected[i].value);
        assert_true(isnan(ratio_at(&ratios[i], *state, IDLE)));
    }
}

static void a_ratio_needs_both_parts_from_every_rank(void **state)
{
    struct profile *profile = *state;
    profile->metrics[profile_find_metric(profile, "PAPI_TOT_CYC")].ranks = RANKS - 1;
    profile->metrics[profile_find_metric(profile, "PAPI_BR_MSP")].ranks = RANKS - 1;
    for (size_t i = 0; i < ratio_count; i++)
        assert_int_equal(ratio_is_measured(&ratios[i], profile),
                         strcmp(ratios[i].key, "ipc") != 0 &&
                             strcmp(ratios[i].key, "mispredicted") != 0);
}

static void a_loop_has_no_ratio_since_no_meter_is_read_around_it(void **state)
{
    struct profile *profile = *state;
    profile->nodes[BUSY].kind = NODE_LOOP;
    for (size_t i = 0; i < ratio_count; i++)
        assert_true(isnan(ratio_at(&ratios[i], profile, BUSY)));
}

static void a_counter_of_the_program_is_no_part_of_a_ratio(void **state)
{
    struct profile *profile = *state;
    profile->metrics[profile_find_metric(profile, "cpu_time")].role = ROLE_COUNTER;
    profile->metrics[profile_find_metric(profile, "PAPI_TOT_CYC")].role = ROLE_COUNTER;
    for (size_t i = 0; i < ratio_count; i++)
        assert_int_equal(ratio_is_measured(&ratios[i], profile),
                         strcmp(ratios[i].key, "cpu_use") != 0 &&
                             strcmp(ratios[i].key, "ipc") != 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(each_ratio_has_its_value_and_none_without_a_divisor,
                                        make_profile, destroy_profile),
        cmocka_unit_test_setup_teardown(a_ratio_needs_both_parts_from_every_rank, make_profile,
                                        destroy_profile),
        cmocka_unit_test_setup_teardown(a_loop_has_no_ratio_since_no_meter_is_read_around_it,
                                        make_profile, destroy_profile),
        cmocka_unit_test_setup_teardown(a_counter_of_the_program_is_no_part_of_a_ratio,
                                        make_profile, destroy_profile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
