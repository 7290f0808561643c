/* Unions of periods, and the search among recent ones, against a flag for each moment. */
#include "core/recent_periods.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { MOMENTS = 4000 };

struct truth {
    bool covered[MOMENTS], told[MOMENTS];
};

/* Mostly short ones, each somewhat later than the one before. */
static struct period some_period(unsigned *seed, unsigned percent, unsigned lateness)
{
    uint64_t start = percent * (MOMENTS - lateness) / 100 + (unsigned)rand_r(seed) % lateness;
    uint64_t end = start + (unsigned)rand_r(seed) % (rand_r(seed) % 20 ? 8 : 300);
    return (struct period){start, end < MOMENTS ? end : MOMENTS};
}

static uint64_t count(const bool *flags, struct period period)
{
    uint64_t sum = 0;
    for (uint64_t i = period.start; i < period.end; i++)
        sum += flags[i];
    return sum;
}

static void hear_gain(struct period gained, void *context)
{
    struct truth *truth = context;
    assert_int_equal(count(truth->covered, gained), 0);
    for (uint64_t i = gained.start; i < gained.end; i++)
        truth->told[i] = true;
}

static void assert_near(uint64_t value, uint64_t truth, uint64_t error)
{
    assert_in_range(value, truth > error ? truth - error : 0, truth + error);
}

/* Returns the error that it states. */
static uint64_t play(unsigned seed, uint32_t room, unsigned lateness)
{
    const struct period all = {0, MOMENTS};
    struct truth truth = {0};
    struct coverage coverage;
    assert_true(coverage_open(&coverage, room));
    uint64_t untold = 0;
    for (unsigned i = 0; i < 200; i++) {
        struct period period = some_period(&seed, i / 2, lateness);
        untold += coverage_add(&coverage, period, hear_gain, &truth);
        for (uint64_t at = period.start; at < period.end; at++)
            truth.covered[at] = true;
        assert_near(coverage.total, count(truth.covered, all), coverage.error);
        uint64_t error = coverage.error;
        period = some_period(&seed, 0, MOMENTS);
        uint64_t within = coverage_within(&coverage, period, &error);
        assert_near(within, count(truth.covered, period), error);
        assert_true(room < 200 || error == 0);
    }
    assert_near(count(truth.told, all), count(truth.covered, all), untold);
    uint64_t error = coverage.error;
    assert_true(room < 200 || untold == 0);
    coverage_add(&coverage, all, NULL, NULL);
    assert_int_equal(coverage.total, MOMENTS);
    coverage_close(&coverage);
    return error;
}

static void with_room_a_union_is_exact_in_any_order(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < 20; seed++)
        assert_int_equal(play(seed, 256, MOMENTS), 0);
}

static void with_little_room_it_is_exact_if_nothing_comes_very_late(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < 20; seed++)
        assert_int_equal(play(seed, 32, 40), 0);
}

static void otherwise_it_is_within_the_error_that_it_states(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < 40; seed++)
        assert_true(play(seed, 4 + seed, MOMENTS) > 0);
}

static void add_overlap(uint32_t number, uint64_t overlap, void *sums)
{
    ((uint64_t *)sums)[number] += overlap;
}

static void the_latest_periods_are_found_and_the_others_forgotten(void **state)
{
    (void)state;
    enum { ROOM = 16, COUNT = 100 };
    struct period periods[COUNT];
    struct recent_periods recent;
    assert_true(recent_periods_open(&recent, ROOM));
    unsigned seed = 1;
    for (uint32_t i = 0; i < COUNT; i++) {
        periods[i] = some_period(&seed, 1, 100);
        recent_periods_add(&recent, periods[i], i);
        struct period sought = some_period(&seed, 1, 100);
        uint64_t found[COUNT] = {0}, forgotten_until = 0;
        recent_periods_find(&recent, sought, add_overlap, found);
        for (uint32_t k = 0; k <= i; k++) {
            bool is_kept = k + ROOM > i;
            uint64_t overlap = period_length(period_shared(periods[k], sought));
            assert_int_equal(found[k], is_kept ? overlap : 0);
            if (!is_kept && periods[k].end > forgotten_until)
                forgotten_until = periods[k].end;
        }
        assert_int_equal(recent.forgotten_until, forgotten_until);
    }
    recent_periods_close(&recent);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_room_a_union_is_exact_in_any_order),
        cmocka_unit_test(with_little_room_it_is_exact_if_nothing_comes_very_late),
        cmocka_unit_test(otherwise_it_is_within_the_error_that_it_states),
        cmocka_unit_test(the_latest_periods_are_found_and_the_others_forgotten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
