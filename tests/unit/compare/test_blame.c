/* Who is blamed for waiting, and for code that is booked before another call. */
#include "tests/unit/compare/sketch.h"
#include "tools/compare/print.h"
#include "tools/compare/words.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static struct run runs[2] = {{.name = "old"}, {.name = "new"}};
static struct diff diff;
static struct scaling scaling;

static int forget(void **state)
{
    (void)state;
    diff_clear(&diff);
    scaling_clear(&scaling);
    for (size_t run = OLD; run <= NEW; run++)
        profile_destroy((struct profile *)g_steal_pointer(&runs[run].profile));
    return 0;
}

static void compare(const struct sketch *old, const struct sketch *new)
{
    forget(NULL);
    runs[OLD].profile = sketch_profile(old);
    runs[NEW].profile = sketch_profile(new);
    if (old->ranks == new->ranks)
        assert_int_equal(diff_make(&diff, runs, DIFF_DEFAULT_LIMITS), STATUS_OK);
    else
        assert_int_equal(scaling_make(&scaling, runs, 2, SCALING_DEFAULT_OPTIONS), STATUS_OK);
}

/* A null `text` asserts that there is no such statement. */
static void assert_says(const char *heading, const char *text)
{
    g_autoptr(GArray) all = diff.changes ? diff_statements(&diff) : scaling_statements(&scaling);
    const char *found = "nothing";
    for (unsigned i = 0; i < all->len; i++)
        if (strcmp(g_array_index(all, struct statement, i).heading, heading) == 0)
            found = g_array_index(all, struct statement, i).text;
    assert_string_equal(found, text ? text : "nothing");
}

static const struct loss *loss_at(const char *where)
{
    for (unsigned i = 0; i < scaling.losses->len; i++) {
        const struct loss *loss = &g_array_index(scaling.losses, struct loss, i);
        g_autofree char *label = term_label(loss->term);
        if (strcmp(label, where) == 0)
            return loss;
    }
    fail_msg("no term %s", where);
    abort();
}

static void assert_lost(const char *where, double milliseconds)
{
    assert_float_equal((loss_at(where)->time / MILLISECOND), milliseconds, 0.1);
}

/* Two phases with no regions. Each ends in a collective that takes no time. */
static const struct sketch phases = {
    .ranks = 2,
    .outside = 1000,
    .nodes = {{"MPI_Barrier", .before = 700, .calls = 10, .line = 1, .shortest = 1e-4},
              {"MPI_Allreduce", .before = 300, .calls = 10, .line = 2, .shortest = 1e-4}}};

static void moving_imbalance_is_in_the_code_before_the_collective(void **state)
{
    (void)state;
    struct sketch moving = phases;
    moving.nodes[1].time = 250;
    compare(&phases, &moving);
    assert_says("Within that", "code before MPI_Allreduce at main app.c:2, +0 s per rank, and +250 "
                               "ms of waiting for it");
    assert_says("Effect",
                "+250 ms of waiting per rank, most of all in MPI_Allreduce at main app.c:2");
    assert_says("Note", "old has no wait_time, so waiting and its causes are inferred.");
}

static void a_slower_network_is_the_fault_of_the_call(void **state)
{
    (void)state;
    struct sketch always_slow = phases, larger = phases;
    always_slow.nodes[1].time = larger.nodes[1].time = 250;
    always_slow.nodes[1].shortest = 20;
    larger.nodes[1].bytes = 1 << 30;
    for (int i = 0; i < 2; i++) {
        compare(&phases, i ? &always_slow : &larger);
        assert_says("Largest cause", "MPI_Allreduce at main app.c:2, +250 ms per rank");
        assert_says("Effect", NULL);
    }
}

static void a_wait_moves_the_bytes_of_the_sends_that_it_ends(void **state)
{
    (void)state;
    struct sketch old = phases;
    old.nodes[2] = (struct sketch_node){"MPI_Isend", .calls = 10, .line = 3};
    old.nodes[3] = (struct sketch_node){"MPI_Wait", .calls = 10, .line = 4, .shortest = 1e-4};
    struct sketch new = old;
    new.nodes[2].bytes = 1 << 30;
    new.nodes[3].time = 250;
    compare(&old, &new);
    assert_says("Largest cause", "MPI_Wait at main app.c:4, +250 ms per rank");
}

static void a_receive_that_always_waits_is_no_transfer(void **state)
{
    (void)state;
    struct sketch old = phases;
    old.nodes[1].name = "MPI_Recv";
    struct sketch pipeline = old;
    pipeline.nodes[1].time = 501;
    pipeline.nodes[1].shortest = 50;
    compare(&old, &pipeline);
    assert_says("Largest cause",
                "code outside MPI and regions, +0 s per rank, and +500 ms of waiting for it");
    assert_true(diff.detail->is_guess);
}

static void a_region_whose_visits_vary_is_blamed_before_a_longer_one(void **state)
{
    (void)state;
    const struct sketch old = {
        .ranks = 2,
        .nodes = {{"steady", .time = 700, .calls = 10, .shortest = 70},
                  {"refine", .time = 300, .calls = 10, .shortest = 30},
                  {"MPI_Barrier", .before = 1000, .calls = 10, .line = 1, .shortest = 1e-4}}};
    struct sketch new = old;
    new.nodes[1].deviation = 25;
    new.nodes[2].time = 250;
    compare(&old, &new);
    assert_says("Largest cause", "refine, +0 s per rank, and +250 ms of waiting for it");
}

static void the_code_of_a_role_is_not_taken_for_imbalance(void **state)
{
    (void)state;
    const struct sketch old = {
        .ranks = 2,
        .nodes = {{"ocean", .extra = 2000, .last_rank_only = true},
                  {"air", .time = 2000, .extra = -2000, .last_rank_only = true},
                  {"couple", .time = 400},
                  {"MPI_Barrier", .calls = 1, .line = 1}}};
    struct sketch new = old;
    new.nodes[2].time = 100;
    new.nodes[2].extra = 600;
    new.nodes[3].time = 600;
    new.nodes[3].extra = -600;
    compare(&old, &new);
    assert_says("Largest cause", "couple, less even: +300 ms on the slowest rank, rank 1");
}

static void ranks_that_wait_for_a_file_blame_the_file(void **state)
{
    (void)state;
    struct sketch old = phases;
    old.ranks = 8;
    struct sketch new = old;
    new.nodes[1].time = 800;
    new.nodes[1].extra = -800;
    new.nodes[2] = (struct sketch_node){"MPI_File_write", .extra = 800, .calls = 1, .line = 3,
                                        .last_rank_only = true};
    compare(&old, &new);
    assert_says("Largest cause", "MPI_File_write at main app.c:3, +100 ms per rank, and +700 ms of "
                                 "waiting for it, most of all on rank 7");
}

static struct sketch measured_phases(void)
{
    struct sketch sketch = phases;
    sketch.measured = true;
    sketch.nodes[0].critical_before = 700;
    sketch.nodes[1].critical_before = 300;
    return sketch;
}

static void measures_overrule_the_inference_if_both_runs_have_them(void **state)
{
    (void)state;
    const struct sketch old = measured_phases();
    struct sketch new = old;
    new.nodes[1].time = new.nodes[1].wait = 250;
    new.nodes[0].caused = 500;
    new.nodes[0].critical_before += 250;
    compare(&old, &new);
    assert_says("Within that",
                "code before MPI_Barrier at main app.c:1, +0 s per rank, and +250 ms "
                "of waiting for it, most of all on rank 0");
    assert_says("Note", NULL);

    compare(&phases, &new);
    assert_int_equal(diff.lineup.evidence, EVIDENCE_TOTALS);

    /* A congested network looks like waiting, unless that is measured. */
    new = old;
    new.nodes[1].time = new.nodes[1].critical = 250;
    compare(&old, &new);
    assert_says("Largest cause", "MPI_Allreduce at main app.c:2, +250 ms per rank");

    new.nodes[1].wait_error = 250;
    compare(&old, &new);
    assert_int_equal(diff.cause->term->part, PART_OUTSIDE);
}

/* Without a trace, a rank's regions all get the same share of their time on the path. */
static void a_rough_path_does_not_spread_the_blame_over_regions(void **state)
{
    (void)state;
    const struct sketch old = {
        .ranks = 2,
        .measured = true,
        .nodes = {
            {"steady", .time = 700, .calls = 10, .shortest = 70, .critical = 700},
            {"refine", .time = 300, .calls = 10, .shortest = 30, .critical = 300},
            {"MPI_Barrier", .before = 1000, .calls = 10, .line = 1, .critical_before = 1000}}};
    struct sketch new = old;
    new.nodes[0].critical = 875;
    new.nodes[1].critical = 375;
    new.nodes[1].deviation = 25;
    new.nodes[2].time = new.nodes[2].wait = 250;
    new.nodes[2].caused = 500;
    new.nodes[2].critical_before = 1250;
    compare(&old, &new);
    assert_says("Largest cause", "refine, +0 s per rank, and +250 ms of waiting for it");
}

static void code_off_the_critical_path_is_no_cause(void **state)
{
    (void)state;
    const struct sketch old = {
        .ranks = 2,
        .measured = true,
        .nodes = {{"lead", .time = 2000, .extra = -2000, .critical = 2000},
                  {"aside", .extra = 200},
                  {"MPI_Barrier", .extra = 1800, .wait = 900, .calls = 1, .line = 1}}};
    struct sketch new = old;
    new.nodes[0].time = new.nodes[0].critical = 2400;
    new.nodes[0].extra = -2400;
    new.nodes[1].extra = 2000;
    new.nodes[2].extra = 400;
    new.nodes[2].wait = 200;
    compare(&old, &new);
    assert_string_equal(diff.cause->term->profile->nodes[diff.cause->term->node].name, "lead");
}

static void waiting_that_only_an_estimate_moves_is_no_regression(void **state)
{
    (void)state;
    struct sketch old = measured_phases();
    old.nodes[1].time = old.nodes[1].critical = 400;
    struct sketch new = old;
    new.outside += 80; /* over 5% of the run, and under 10% of anything */
    new.nodes[0].before += 60;
    new.nodes[1].before += 20;
    new.nodes[1].wait = 400;
    new.nodes[1].critical = 0;
    new.nodes[1].caused = 800;
    compare(&old, &new);
    assert_false(diff.regression);
    for (unsigned i = 0; i < diff.changes->len; i++)
        assert_int_equal(g_array_index(diff.changes, struct change, i).trend, TREND_NOISE);
}

static void a_call_that_comes_or_goes_does_not_hide_the_slower_code(void **state)
{
    (void)state;
    struct sketch split = phases;
    split.nodes[0].before = 0;
    split.nodes[2] = (struct sketch_node){"MPI_Irecv", .before = 700, .calls = 10, .line = 3};
    struct sketch slower[] = {phases, split};
    for (int i = 0; i < 2; i++) {
        slower[i].outside += 200;
        slower[i].nodes[1].before += 200;
        compare(i ? &phases : &split, &slower[i]);
        assert_says("Within that", "code before MPI_Allreduce at main app.c:2, +200 ms per rank");
    }

    struct sketch added = phases;
    added.outside += 200;
    added.nodes[2] = (struct sketch_node){"MPI_Bcast", .before = 200, .calls = 1, .line = 3};
    compare(&phases, &added);
    assert_says("Within that", "code before MPI_Bcast at main app.c:3, +200 ms per rank");
}

static void code_that_scales_loses_nothing_before_a_new_call(void **state)
{
    (void)state;
    struct sketch one = phases, four = phases;
    one.ranks = 1;
    four.ranks = 4;
    four.outside = 475;
    four.nodes[0].before = 0;
    four.nodes[2] = (struct sketch_node){"MPI_Irecv", .before = 175, .calls = 10, .line = 3};
    compare(&one, &four);
    assert_lost("code before MPI_Irecv at main app.c:3", 0);
    assert_lost("code before MPI_Barrier at main app.c:1", 0);
    assert_says("Within that", "code before MPI_Allreduce at main app.c:2, 225 ms per rank");
}

static void code_moves_between_calls_that_other_shares_of_ranks_make(void **state)
{
    (void)state;
    /* Only the last rank has no neighbour to its right, and so starts with its second receive. */
    const struct sketch two = {
        .ranks = 2,
        .outside = 800,
        .nodes = {
            {"MPI_Irecv", .before = 800, .before_extra = -800, .calls = 1, .line = 1},
            {"MPI_Irecv", .before_extra = 800, .calls = 1, .line = 2, .last_rank_only = true}}};
    struct sketch eight = two;
    eight.ranks = 8;
    eight.outside = eight.nodes[0].before = eight.nodes[1].before_extra = 200;
    eight.nodes[0].before_extra = -200;
    compare(&two, &eight);
    assert_lost("code before MPI_Irecv at main app.c:1", 0);
    assert_lost("code before MPI_Irecv at main app.c:2", 0);
}

static void a_loss_that_may_be_elsewhere_is_a_guess(void **state)
{
    (void)state;
    const struct sketch one = {.ranks = 1,
                               .outside = 1000,
                               .nodes = {{"MPI_Barrier", .before = 1000, .calls = 1, .line = 1}}};
    const struct sketch two = {.ranks = 2,
                               .outside = 750,
                               .nodes = {{"MPI_Barrier", .before = 500, .calls = 1, .line = 1},
                                         {"MPI_Irecv", .before = 250, .calls = 1, .line = 2}}};
    compare(&one, &two);
    assert_says("Within that", "code before MPI_Irecv at main app.c:2, perhaps 250 ms per rank");
}

static void serial_code_loses_what_the_others_wait_for_it(void **state)
{
    (void)state;
    const struct sketch one = {.ranks = 1,
                               .nodes = {{"read", .time = 400},
                                         {"solve", .time = 4000},
                                         {"MPI_Bcast", .calls = 1, .line = 1}}};
    const struct sketch four = {
        .ranks = 4,
        .nodes = {{"read", .extra = 400, .last_rank_only = true},
                  {"solve", .time = 1000},
                  {"MPI_Bcast", .time = 420, .extra = -400, .calls = 1, .line = 1}}};
    compare(&one, &four);
    assert_says("Largest loss", "read, 300 ms per rank, with 300 ms of waiting for it on rank 3");
    assert_lost("solve", 0);
    assert_lost("MPI_Bcast at main app.c:1", 20);
}

static void a_run_that_shared_cores_is_pointed_out(void **state)
{
    (void)state;
    struct sketch four = phases;
    four.ranks = 4;
    for (int i = 0; i < 2; i++) {
        compare(&phases, i ? &phases : &four);
        assert_says("Shared cores", NULL);
        runs[NEW].core_delay = 400 * MILLISECOND;
        compare(&phases, i ? &phases : &four);
        assert_says(
            "Shared cores",
            "in new, waiting for a core held up work for 40.0% of the run, so its times are not "
            "reliable. Measure again with a free core for each rank and thread.");
        runs[NEW].core_delay = 0;
    }
}

static void a_regression_without_a_cause_is_not_put_down_to_counts(void **state)
{
    (void)state;
    const struct sketch old = {
        .ranks = 2,
        .measured = true,
        .nodes = {{"MPI_Recv", .time = 100, .wait = 100, .calls = 1, .line = 1}}};
    struct sketch new = old;
    new.nodes[0].time = new.nodes[0].wait = 900;
    compare(&old, &new);
    assert_true(diff.regression && !diff.cause);
    char *text;
    FILE *out = open_memstream(&text, &(size_t){0});
    diff_print(&diff, false, &(struct page){.out = out});
    fclose(out);
    assert_non_null(strstr(text, "800.0% more\nEffect: +800 ms of waiting per rank"));
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moving_imbalance_is_in_the_code_before_the_collective),
        cmocka_unit_test(a_slower_network_is_the_fault_of_the_call),
        cmocka_unit_test(a_wait_moves_the_bytes_of_the_sends_that_it_ends),
        cmocka_unit_test(a_receive_that_always_waits_is_no_transfer),
        cmocka_unit_test(a_region_whose_visits_vary_is_blamed_before_a_longer_one),
        cmocka_unit_test(the_code_of_a_role_is_not_taken_for_imbalance),
        cmocka_unit_test(ranks_that_wait_for_a_file_blame_the_file),
        cmocka_unit_test(measures_overrule_the_inference_if_both_runs_have_them),
        cmocka_unit_test(a_rough_path_does_not_spread_the_blame_over_regions),
        cmocka_unit_test(code_off_the_critical_path_is_no_cause),
        cmocka_unit_test(waiting_that_only_an_estimate_moves_is_no_regression),
        cmocka_unit_test(a_call_that_comes_or_goes_does_not_hide_the_slower_code),
        cmocka_unit_test(code_that_scales_loses_nothing_before_a_new_call),
        cmocka_unit_test(code_moves_between_calls_that_other_shares_of_ranks_make),
        cmocka_unit_test(a_loss_that_may_be_elsewhere_is_a_guess),
        cmocka_unit_test(serial_code_loses_what_the_others_wait_for_it),
        cmocka_unit_test(a_run_that_shared_cores_is_pointed_out),
        cmocka_unit_test(a_regression_without_a_cause_is_not_put_down_to_counts),
    };
    return cmocka_run_group_tests(tests, NULL, forget);
}
