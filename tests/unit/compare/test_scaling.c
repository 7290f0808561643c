/* Speed-up, efficiency and losses of a program whose scaling is known. */
#include "tests/unit/compare/sketch.h"
#include "tools/compare/print.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Work that divides, setup that does not, and a halo exchange that divides up to 4 ranks. A
 * device's time does not divide either, but is no part of the run. */
static struct run run_on(uint32_t ranks, double delay)
{
    const struct sketch sketch = {
        .ranks = ranks,
        .outside = delay,
        .nodes = {{"work", .time = 3200.0 / ranks, .calls = 1},
                  {"setup", .time = 200, .calls = 1},
                  {"MPI_Wait", "work", .time = 400.0 / MIN(ranks, 4), .calls = 1, .line = 7},
                  {"gemm", "work", .time = 9000, .calls = 1, .kind = NODE_DEVICE}}};
    return (struct run){.name = delay ? "disturbed" : "quiet", .profile = sketch_profile(&sketch)};
}

static int make_runs(void **state)
{
    static struct run runs[5];
    const struct run shuffled[] = {run_on(8, 0), run_on(2, 500), run_on(16, 0), run_on(2, 0),
                                   run_on(4, 0)};
    *state = memcpy(runs, shuffled, sizeof runs);
    return 0;
}

static void assert_loss(const struct scaling *scaling, unsigned index, const char *where,
                        double milliseconds, uint32_t stops_at)
{
    const struct loss *loss = &g_array_index(scaling->losses, struct loss, index);
    g_autofree char *label = term_label(loss->term);
    assert_string_equal(label, where);
    assert_true(loss->time == milliseconds * MILLISECOND);
    assert_int_equal(loss->stops_at, stops_at);
}

static void strong_scaling_names_what_does_not_divide(void **state)
{
    struct scaling scaling;
    assert_int_equal(scaling_make(&scaling, *state, 5, SCALING_DEFAULT_OPTIONS), STATUS_OK);
    const double times[] = {2000, 1100, 700, 500};
    assert_int_equal(scaling.lineup.run_count, 4);
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(scaling.points[i].ranks, 2U << i);
        assert_float_equal(scaling.points[i].speedup, 2000 / times[i], 1e-6);
        assert_float_equal(scaling.points[i].efficiency, 2000 / times[i] / (1 << i), 1e-6);
    }
    assert_int_equal(scaling.points[0].repeats, 2);
    assert_string_equal(scaling.runs[0].name, "quiet");
    assert_int_equal(scaling.stops_at, 16);
    assert_loss(&scaling, 0, "setup", 175, 4);
    assert_loss(&scaling, 1, "work/MPI_Wait at main app.c:7", 75, 8);
    assert_int_equal(g_array_index(scaling.losses, struct loss, 2).stops_at, 0);

    g_autofree char *text = NULL;
    size_t size;
    struct page page = {.out = open_memstream(&text, &size)};
    scaling_print(&scaling, false, &page);
    fclose(page.out);
    assert_non_null(
        strstr(text, "Strong scaling from 2 to 16 ranks: speed-up 4.00, efficiency 50.0%"));
    assert_non_null(strstr(text, "quiet (the fastest of 2)"));
    scaling_clear(&scaling);
}

static void weak_scaling_names_what_grows(void **state)
{
    (void)state;
    struct run runs[3];
    for (uint32_t i = 0; i < 3; i++) {
        const struct sketch sketch = {
            .ranks = 1U << (3 * i),
            .nodes = {{"work", .time = 1000, .calls = 1},
                      {"MPI_Alltoall", .time = 250.0 * i * i, .calls = 1, .line = 7},
                      {"gemm", "work", .time = 9000, .calls = 1, .kind = NODE_DEVICE}}};
        runs[i] = (struct run){.name = "run", .profile = sketch_profile(&sketch)};
    }
    struct scaling scaling;
    assert_int_equal(
        scaling_make(&scaling, runs, 3, (struct scaling_options){.weak = true, .efficiency = 0.9}),
        0);
    assert_float_equal(scaling.points[1].efficiency, 0.8, 1e-6);
    assert_float_equal(scaling.points[2].speedup, 32, 1e-6);
    assert_int_equal(scaling.stops_at, 8);
    assert_loss(&scaling, 0, "MPI_Alltoall at main app.c:7", 1000, 8);
    scaling_clear(&scaling);
    for (size_t i = 0; i < 3; i++)
        profile_destroy((struct profile *)runs[i].profile);
}

static void one_size_is_refused(void **state)
{
    const struct run *runs = *state, same[] = {runs[1], runs[3]};
    struct scaling scaling;
    assert_int_equal(scaling_make(&scaling, same, 2, SCALING_DEFAULT_OPTIONS), STATUS_BAD_INPUT);
    assert_non_null(strstr(status_message(), "at least two numbers of ranks"));
    scaling_clear(&scaling);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strong_scaling_names_what_does_not_divide),
        cmocka_unit_test(weak_scaling_names_what_grows),
        cmocka_unit_test(one_size_is_refused),
    };
    return cmocka_run_group_tests(tests, make_runs, NULL);
}
