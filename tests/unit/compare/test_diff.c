/* What changed between two runs, on profiles with known differences. */
#include "tests/unit/compare/sketch.h"
#include "tests/unit/synthetic.h"
#include "tools/compare/print.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static struct run runs[2] = {{.name = "old"}, {.name = "new"}};
static struct diff diff;

static int forget(void **state)
{
    (void)state;
    diff_clear(&diff);
    for (size_t run = OLD; run <= NEW; run++)
        profile_destroy((struct profile *)g_steal_pointer(&runs[run].profile));
    return 0;
}

static enum status compare(struct profile *old, struct profile *new, struct diff_limits limits)
{
    forget(NULL);
    runs[OLD].profile = old;
    runs[NEW].profile = new;
    return diff_make(&diff, runs, limits);
}

static void compare_sketches(const struct sketch *old, const struct sketch *new)
{
    assert_int_equal(compare(sketch_profile(old), sketch_profile(new), DIFF_DEFAULT_LIMITS), 0);
}

static const struct change *change_at(const char *where)
{
    for (unsigned i = 0; i < diff.changes->len; i++) {
        const struct change *change = &g_array_index(diff.changes, struct change, i);
        g_autofree char *label = term_label(change->term);
        if (strcmp(label, where) == 0)
            return change;
    }
    fail_msg("no term %s", where);
    abort();
}

static void assert_change(const char *where, double milliseconds, enum trend trend)
{
    assert_true(change_at(where)->time == milliseconds * MILLISECOND);
    assert_int_equal(change_at(where)->trend, trend);
}

/* The line that the call had in the old run, or 0. */
static uint32_t old_line(const char *where)
{
    uint32_t node = change_at(where)->term->shares[OLD].node;
    const struct profile *old = runs[OLD].profile;
    return node == NONE ? 0 : old->sites[old->nodes[node].site].line;
}

enum { INIT, MAIN, SOLVE, KERNEL, REDUCE };

static const struct sketch solver = {
    .ranks = 2,
    .outside = 100,
    .nodes = {{"MPI_Init", .time = 300, .calls = 1, .line = 5},
              {"main", .time = 100, .calls = 1},
              {"solve", "main", .time = 200, .calls = 10},
              {"kernel", "solve", .time = 500, .calls = 10},
              {"MPI_Allreduce", "solve", .time = 100, .calls = 10, .bytes = 80, .line = 20}}};

static void the_cause_is_named_and_not_its_ancestors(void **state)
{
    (void)state;
    struct sketch slower = solver;
    slower.nodes[KERNEL].time = 800;
    compare_sketches(&solver, &slower);
    assert_true(diff.regression);
    assert_ptr_equal(diff.cause, diff.changes->data);
    assert_ptr_equal(diff.cause, change_at("main/solve/kernel"));
    assert_change("main/solve/kernel", 300, TREND_SLOWER);
    assert_change("main/solve", 0, TREND_NOISE);
    assert_change("code outside MPI and regions", 0, TREND_NOISE);
    assert_true(change_at("code outside MPI and regions")->term->shares[NEW].time ==
                100 * MILLISECOND);

    compare_sketches(&slower, &solver);
    assert_false(diff.regression);
    assert_int_equal(diff.trend, TREND_FASTER);
    assert_ptr_equal(diff.cause, change_at("main/solve/kernel"));
}

static void an_imbalance_blames_the_code_and_not_the_call_that_waits(void **state)
{
    (void)state;
    struct sketch uneven = solver;
    uneven.ranks = 4;
    struct sketch even = uneven;
    uneven.nodes[KERNEL].extra = 400;
    uneven.nodes[REDUCE].time = 500;
    uneven.nodes[REDUCE].extra = -400;
    compare_sketches(&even, &uneven);
    assert_change("main/solve/MPI_Allreduce at main app.c:20", 300, TREND_SLOWER);
    assert_true(change_at("main/solve/MPI_Allreduce at main app.c:20")->waiting);
    assert_change("main/solve/kernel", 100, TREND_SLOWER);
    assert_ptr_equal(diff.cause, change_at("main/solve/kernel"));
    assert_int_equal(diff.cause->rank, 3);

    uneven = even;
    uneven.nodes[REDUCE].time = 500;
    compare_sketches(&even, &uneven);
    assert_ptr_equal(diff.cause, change_at("main/solve/MPI_Allreduce at main app.c:20"));
}

static void work_that_moves_between_ranks_is_the_cause(void **state)
{
    (void)state;
    const char *call = "main/solve/MPI_Allreduce at main app.c:20";
    struct sketch uneven = solver;
    uneven.nodes[KERNEL].time = 200;
    uneven.nodes[KERNEL].extra = 600;
    uneven.nodes[REDUCE].time = 700;
    uneven.nodes[REDUCE].extra = -600;
    uneven.nodes[REDUCE].bytes = 84;
    compare_sketches(&solver, &uneven);
    assert_true(change_at(call)->waiting);
    assert_ptr_equal(diff.cause, change_at("main/solve/kernel"));
    assert_change("main/solve/kernel", 0, TREND_SLOWER);
    assert_true(diff.cause->shift == 300 * MILLISECOND);
    assert_int_equal(diff.cause->rank, 1);

    compare_sketches(&uneven, &solver);
    assert_ptr_equal(diff.cause, change_at("main/solve/kernel"));
    assert_true(diff.cause->shift == -300 * MILLISECOND);

    /* Another split of the work sends other amounts. */
    uneven.nodes[REDUCE].bytes = 160;
    compare_sketches(&solver, &uneven);
    assert_true(change_at(call)->waiting);
    assert_ptr_equal(diff.cause, change_at("main/solve/kernel"));
}

static void each_threshold_hides_what_is_below_it(void **state)
{
    (void)state;
    const struct {
        double solve, kernel;
        struct diff_limits limits;
        bool regression;
    } cases[] = {
        {230, 540, DIFF_DEFAULT_LIMITS, false}, /* 7% in all, and no node stands out */
        {245, 500, DIFF_DEFAULT_LIMITS, false}, /* under 5% of the run */
        {260, 500, DIFF_DEFAULT_LIMITS, true},
        {400, 300, DIFF_DEFAULT_LIMITS, false}, /* only moved */
        {230, 540, {.ratio = 0.05, .share = 1}, true},
        {260, 500, {.ratio = 0.4}, false},
        {900, 500, {.nanoseconds = 1e9}, false},
        {200, 500, {.ratio = 0}, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct sketch changed = solver;
        changed.nodes[INIT].time = 5000;
        changed.nodes[SOLVE].time = cases[i].solve;
        changed.nodes[KERNEL].time = cases[i].kernel;
        assert_int_equal(
            compare(sketch_profile(&solver), sketch_profile(&changed), cases[i].limits), 0);
        assert_int_equal(diff.regression, cases[i].regression);
    }
}

static void counts_are_a_gate_only_when_asked_and_never_for_polling(void **state)
{
    (void)state;
    struct sketch old = solver, new = solver;
    new.nodes[REDUCE].bytes++;
    compare_sketches(&old, &new);
    assert_true(change_at("main/solve/MPI_Allreduce at main app.c:20")->counts_changed);
    assert_false(diff.regression);
    struct diff_limits limits = DIFF_DEFAULT_LIMITS;
    limits.counts = true;
    compare(sketch_profile(&old), sketch_profile(&new), limits);
    assert_true(diff.regression);
    compare(sketch_profile(&new), sketch_profile(&old), limits);
    assert_false(diff.regression);
    static const struct {
        const char *name;
        bool counts;
    } calls[] = {{"MPI_Testall", false},
                 {"MPI_Improbe", false},
                 {"MPI_Parrived", false},
                 {"MPI_Waitsome", false},
                 {"MPI_Waitall", true},
                 {"MPI_Test_cancelled", true},
                 {"MPI_Request_get_status_any", false}};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        old.nodes[REDUCE].name = new.nodes[REDUCE].name = calls[i].name;
        compare(sketch_profile(&old), sketch_profile(&new), limits);
        assert_int_equal(diff.regression, calls[i].counts);
    }
}

static const struct sketch sender = {.ranks = 2,
                                     .outside = 1000,
                                     .nodes = {{"MPI_Send", .calls = 1, .bytes = 8, .line = 10},
                                               {"MPI_Send", .calls = 5, .bytes = 40, .line = 20},
                                               {"MPI_Send", .calls = 9, .bytes = 72, .line = 30}}};

static void sites_are_followed_as_lines_move(void **state)
{
    (void)state;
    struct sketch moved = sender;
    moved.build = "b2";
    moved.program = "app-new";
    for (int i = 0; i < 3; i++) {
        moved.nodes[i].line += 10;
        moved.nodes[i].calls += 100;
        moved.nodes[i].bytes += 100;
    }
    compare_sketches(&sender, &moved);
    assert_int_equal(old_line("MPI_Send at main app.c:20"), 10);
    assert_int_equal(old_line("MPI_Send at main app.c:40"), 30);

    const struct sketch edited = {
        .ranks = 2,
        .build = "b2",
        .outside = 1000,
        .nodes = {{"MPI_Send", .calls = 2, .bytes = 2, .line = 10},
                  {"MPI_Send", .calls = 1, .bytes = 8, .line = 20},
                  {"MPI_Send", .calls = 2, .bytes = 16, .line = 30, .offset = 1},
                  {"MPI_Send", .calls = 3, .bytes = 24, .line = 30, .offset = 2},
                  {"MPI_Send", .calls = 9, .bytes = 72, .line = 3, .function = "helper"}}};
    compare_sketches(&sender, &edited);
    assert_int_equal(old_line("MPI_Send at main app.c:10"), 0);
    assert_int_equal(old_line("MPI_Send at main app.c:20"), 10);
    assert_int_equal(old_line("MPI_Send at main app.c:30"), 20);
    assert_false(change_at("MPI_Send at main app.c:30")->counts_changed);
    assert_int_equal(old_line("MPI_Send at helper app.c:3"), 30);
}

static void in_one_build_another_line_is_another_site(void **state)
{
    (void)state;
    struct sketch other_branch = sender;
    other_branch.nodes[1].line = 25;
    compare_sketches(&sender, &other_branch);
    assert_int_equal(old_line("MPI_Send at main app.c:25"), 0);
    assert_int_equal(change_at("MPI_Send at main app.c:20")->term->shares[NEW].node, NONE);
}

static void sites_without_symbols_match_by_order(void **state)
{
    (void)state;
    struct sketch old = sender, new = sender;
    new.build = "b2";
    new.program = "app2";
    for (uint32_t i = 0; i < 3; i++) {
        old.nodes[i].line = new.nodes[i].line = 0;
        old.nodes[i].offset = 0xe0 + 0x10 * i;
        new.nodes[i].offset = 0xf0 + 0x10 * i;
    }
    compare_sketches(&old, &new);
    assert_int_equal(change_at("MPI_Send at app2+0xf0")->term->shares[OLD].node, 0);
    assert_int_equal(change_at("MPI_Send at app2+0x110")->term->shares[OLD].node, 2);
}

static void plain_code_is_located_by_samples_or_by_the_next_call(void **state)
{
    (void)state;
    struct sketch old = {.ranks = 2,
                         .outside = 1000,
                         .nodes = {{"MPI_Barrier", .before = 1000, .calls = 1, .line = 9},
                                   {"main", .time = 100, .samples = 20},
                                   {"refine", "main", .time = 900, .samples = 180}}};
    struct sketch new = old;
    new.outside = new.nodes[0].before = 1500;
    new.nodes[2] = (struct sketch_node){"refine", "main", .time = 1340, .samples = 268};
    new.nodes[1] = (struct sketch_node){"main", .time = 160, .samples = 32};
    new.nodes[3] = (struct sketch_node){"MPI_Barrier", "main", .time = 900, .samples = 180};
    compare_sketches(&old, &new);
    assert_ptr_equal(diff.cause, change_at("code outside MPI and regions"));
    assert_ptr_equal(diff.detail, change_at("main/refine"));
    assert_change("main/refine", 440, TREND_SLOWER);
    assert_change("main", 60, TREND_NOISE); /* 40 samples against 64 */

    old.nodes[1].name = NULL;
    compare_sketches(&old, &new);
    assert_ptr_equal(diff.detail, change_at("code before MPI_Barrier at main app.c:9"));
    assert_true(diff.detail->time == 500 * MILLISECOND);
}

static void metadata_that_differs_is_listed(void **state)
{
    (void)state;
    struct profile *old = sketch_profile(&solver), *new = sketch_profile(&solver);
    profile_set_fact(old, &(struct fact){.key = "date", .text = "then"});
    profile_set_fact(new, &(struct fact){.key = "date", .text = "now"});
    profile_set_fact(old, &(struct fact){FACT_PROGRAM, "step", FACT_REAL, "", .number.real = 0.1});
    profile_set_fact(new, &(struct fact){FACT_PROGRAM, "step", FACT_REAL, "", .number.real = 0.2});
    profile_set_fact(new,
                     &(struct fact){FACT_PROGRAM, "n", FACT_INTEGER, "", .number.integer = -3});
    compare(old, new, DIFF_DEFAULT_LIMITS);
    const struct fact_change *facts = (void *)diff.facts->data;
    assert_int_equal(diff.facts->len, 2);
    assert_string_equal(facts[0].texts[OLD], "0.1");
    assert_string_equal(facts[0].texts[NEW], "0.2");
    assert_null(facts[1].texts[OLD]);
    assert_string_equal(facts[1].texts[NEW], "-3");
}

static void what_cannot_be_compared_is_refused_unless_forced(void **state)
{
    (void)state;
    struct sketch larger = solver, other = sender;
    larger.ranks = 4;
    other.program = "other";
    const struct sketch *sketches[] = {&larger, &other, &solver};
    const char *causes[] = {"numbers of ranks, 2 and 4", "most of their tree paths",
                            "new is incomplete"};
    for (size_t i = 0; i < 2 * COUNT_OF(causes); i++) {
        struct profile *new = sketch_profile(sketches[i / 2]);
        new->finished_count -= sketches[i / 2] == &solver;
        enum status status =
            compare(sketch_profile(&solver), new, (struct diff_limits){.force = i % 2});
        assert_int_equal(status, i % 2 ? STATUS_OK : STATUS_BAD_INPUT);
        assert_non_null(strstr(status_message(), causes[i / 2]));
    }
}

/* The two halves are merged in the other order, so the same nodes have other numbers. */
static void a_job_does_not_differ_from_itself(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        const struct synthetic job = {.seed = seed, .job_size = 6, .paths = 200, .ragged = true};
        struct profile *old, *new, *half;
        assert_int_equal(synthetic_merge(&job, 0, 6, &old), STATUS_OK);
        assert_int_equal(synthetic_merge(&job, 3, 3, &new), STATUS_OK);
        assert_int_equal(synthetic_merge(&job, 0, 3, &half), STATUS_OK);
        assert_int_equal(profile_merge(new, half, NULL), STATUS_OK);
        profile_destroy(half);
        assert_int_equal(compare(old, new, (struct diff_limits){.force = true, .counts = true}), 0);
        assert_false(diff.regression);
        assert_true(diff.changes->len > 100);
        for (unsigned i = 0; i < diff.changes->len; i++) {
            const struct term *term = g_array_index(diff.changes, struct change, i).term;
            const struct share *a = &term->shares[OLD], *b = &term->shares[NEW];
            assert_true(a->calls == b->calls && a->bytes == b->bytes);
            assert_true(term->part == PART_OUTSIDE || ABS(a->time - b->time) <= 1e-12 * a->time);
        }
    }
}

static void starting_a_session_is_no_part_of_the_run(void **state)
{
    (void)state;
    struct sketch old = solver, new = solver;
    old.nodes[INIT].name = new.nodes[INIT].name = "MPI_Session_init";
    new.nodes[INIT].time += 900;
    compare_sketches(&old, &new);
    assert_int_equal(diff.changes->len, 6); /* outside, three regions, a call and its code */
    assert_change("code outside MPI and regions", 0, TREND_NOISE);
}

static void frames_are_those_of_mpi_by_their_library_and_not_their_name(void **state)
{
    (void)state;
    const struct sketch old = {
        .ranks = 2,
        .outside = 1000,
        .nodes = {
            {"main", .time = 100, .samples = 20, .module = "app"},
            {"mpi_setup", "main", .time = 200, .samples = 40, .module = "app"},
            {"MPI_Halo", "main", .time = 300, .samples = 60, .module = "/lib/libmesh.so"},
            {"mpi_wtime_", "main", .time = 400, .samples = 80, .module = "/lib/libmpifort.so"},
            {"MPI_Barrier", "main", .time = 500, .samples = 100}}};
    compare_sketches(&old, &old);
    assert_int_equal(diff.changes->len, 4);
    assert_true(change_at("main")->term->shares[OLD].time == 100 * MILLISECOND);
    assert_true(change_at("main/mpi_setup")->term->shares[OLD].time == 200 * MILLISECOND);
    assert_true(change_at("main/MPI_Halo")->term->shares[OLD].time == 300 * MILLISECOND);
}

static void counters_of_the_program_are_not_taken_for_samples(void **state)
{
    (void)state;
    struct profile *profiles[] = {sketch_profile(&solver), sketch_profile(&solver)};
    for (size_t i = 0; i < 4; i++) {
        struct metric counter = metric_of_role(ROLE_COUNTER, i < 2 ? "samples" : "sample_time");
        uint32_t metric = profile_add_metric(profiles[i % 2], counter);
        profile_set_spread(profiles[i % 2], metric, SOLVE, spread_of(5, 0));
    }
    compare(profiles[OLD], profiles[NEW], DIFF_DEFAULT_LIMITS);
    assert_change("code before main/solve/MPI_Allreduce at main app.c:20", 0, TREND_NOISE);
}

static void another_runtimes_call_is_work_and_a_device_is_no_part_of_the_run(void **state)
{
    (void)state;
    const struct sketch old = {
        .ranks = 2,
        .outside = 100,
        .nodes = {{"solve", .time = 200, .calls = 1},
                  {"synchronize", "solve", .time = 300, .calls = 1, .kind = NODE_CALL},
                  {"gemm", "solve", .time = 5000, .calls = 1, .kind = NODE_DEVICE},
                  {"fill", .time = 7000, .calls = 1, .kind = NODE_DEVICE}}};
    struct sketch new = old;
    new.outside += 10;
    new.nodes[1].time += 400;
    new.nodes[2].time += 900;
    new.nodes[3].time += 800;
    compare_sketches(&old, &new);
    assert_int_equal(diff.changes->len, 3);
    assert_change("code outside MPI and regions", 10, TREND_NOISE);
    assert_change("solve", 0, TREND_NOISE);
    assert_change("solve/synchronize", 400, TREND_SLOWER);
    assert_ptr_equal(diff.cause, change_at("solve/synchronize"));
    assert_int_equal(diff.cause->term->part, PART_OWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cause_is_named_and_not_its_ancestors),
        cmocka_unit_test(an_imbalance_blames_the_code_and_not_the_call_that_waits),
        cmocka_unit_test(work_that_moves_between_ranks_is_the_cause),
        cmocka_unit_test(each_threshold_hides_what_is_below_it),
        cmocka_unit_test(counts_are_a_gate_only_when_asked_and_never_for_polling),
        cmocka_unit_test(sites_are_followed_as_lines_move),
        cmocka_unit_test(in_one_build_another_line_is_another_site),
        cmocka_unit_test(sites_without_symbols_match_by_order),
        cmocka_unit_test(plain_code_is_located_by_samples_or_by_the_next_call),
        cmocka_unit_test(metadata_that_differs_is_listed),
        cmocka_unit_test(what_cannot_be_compared_is_refused_unless_forced),
        cmocka_unit_test(a_job_does_not_differ_from_itself),
        cmocka_unit_test(starting_a_session_is_no_part_of_the_run),
        cmocka_unit_test(frames_are_those_of_mpi_by_their_library_and_not_their_name),
        cmocka_unit_test(counters_of_the_program_are_not_taken_for_samples),
        cmocka_unit_test(another_runtimes_call_is_work_and_a_device_is_no_part_of_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, forget);
}
