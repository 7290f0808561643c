/* The one tree of regions, functions and calls, on made-up jobs whose every value is known. */
#include "core/array.h"
#include "core/profile/accumulate.h"
#include "io/export/folded.h"
#include "io/rank_view.h"
#include "tools/viewer/views/listing.h"
#include "tools/viewer/views/summary_parts.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <stdlib.h>
#include <unistd.h>

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

enum { RANKS = 2, MOST_NODES = 4096, SECOND = 1000000000 };
enum { FRAME_TIME = BUILT_IN_METRICS, MAIN_FRAME_TIME, METRIC_COUNT };

static struct {
    struct profile *profile;
    struct rank ranks[RANKS];
    int rank, written; /* the one that acts */
    bool off_main;     /* it acts on another thread */
    struct profile_file *file;
    char *path;
} job;

static int start_job(void **state)
{
    (void)state;
    memset(&job, 0, sizeof job);
    job.profile = profile_create();
    job.profile->job_size = RANKS;
    profile_add_metric(job.profile, metric_of_role(ROLE_FRAME_TIME, NULL));
    profile_add_metric(job.profile, metric_of_role(ROLE_MAIN_FRAME_TIME, NULL));
    for (int id = 0; id < RANKS; id++) {
        struct rank *rank = &job.ranks[id];
        *rank = (struct rank){.id = id,
                              .finished = true,
                              .has_rows = true,
                              .rows = array_create(MOST_NODES, sizeof(struct row)),
                              .columns = array_create(METRIC_COUNT, sizeof(struct column)),
                              .column_count = METRIC_COUNT};
        for (int metric = 0; metric < METRIC_COUNT; metric++)
            rank->columns[metric] =
                (struct column){true, array_create(MOST_NODES, sizeof(uint64_t))};
    }
    return 0;
}

static int end_job(void **state)
{
    (void)state;
    profile_file_close(job.file);
    profile_destroy(job.profile);
    unlink(job.path);
    g_free(job.path);
    return 0;
}

static void add(uint32_t metric, uint32_t node, uint64_t value)
{
    assert_in_range(node, 0, MOST_NODES - 1);
    job.ranks[job.rank].columns[metric].values[node] += value;
}

static uint32_t node(uint32_t parent, enum node_kind kind, const char *name, uint32_t site)
{
    return profile_add_node(
        job.profile, &(struct node){.parent = parent, .kind = kind, .name = name, .site = site});
}

/* "solve:7" is on that line of app.c. "Norm" is in a library, and "?16" in its nameless function at
 * that offset. "solve:7/inner:3" calls on line 3, in a function that was inlined at line 7. */
static uint32_t site(const char *text, uint32_t caller)
{
    g_auto(GStrv) words = g_strsplit_set(text, ":/", -1);
    bool is_own = words[1] != NULL, is_named = *text != '?';
    uint32_t count = job.profile->site_count;
    uint32_t index = profile_add_resolved_site(
        job.profile,
        &(struct site){.module = profile_add_module(job.profile, is_own ? "/app" : "/libs.so", ""),
                       .caller = caller,
                       .offset = g_str_hash(text) % 4096 + 1,
                       .function = is_named ? words[0] : "",
                       .file = is_own ? "app.c" : ""});
    struct site *made = &job.profile->sites[index];
    made->is_own = is_own;
    made->start = is_named ? 0 : strtoul(text + 1, NULL, 10);
    made->line = is_own ? (uint32_t)strtoul(words[g_strv_length(words) - 1], NULL, 10) : 0;
    if (index == count && is_own && words[2]) {
        made->first_inlined = job.profile->inlined_count;
        made->inlined_count = 1;
        profile_add_inlined(job.profile,
                            (struct inlined){.function = words[2],
                                             .call_file = "app.c",
                                             .call_line = (uint32_t)strtoul(words[1], NULL, 10)});
    }
    return index;
}

static void spend(uint32_t at, uint64_t time)
{
    if (at != NONE)
        add(METRIC_SELF_TIME, at, time);
    for (; at != NONE; at = job.profile->nodes[at].parent) {
        add(METRIC_TIME, at, time);
        add(METRIC_MAIN_TIME, at, job.off_main ? 0 : time);
        job.ranks[job.rank].columns[METRIC_CALLS].values[at] |=
            !kind_is(job.profile->nodes[at].kind, KIND_CALL | KIND_PART);
    }
    job.ranks[job.rank].totals[TOTAL_RUN] += job.off_main ? 0 : time;
}

static void work(uint32_t region, uint64_t seconds)
{
    spend(region, seconds * SECOND);
}

/* Works in the region, then calls. The stack is outermost first. If it starts with "-", the call
 * gets no path. */
static void call(uint32_t region, const char *stack, const char *name, uint64_t before,
                 uint64_t seconds)
{
    g_auto(GStrv) frames = g_strsplit(stack, " ", -1);
    char **frame = frames + (*stack == '-');
    uint32_t caller = NONE;
    for (; frame[1]; frame++)
        caller = site(*frame, caller);
    uint32_t whole = node(region, NODE_MPI, name, site(*frame, NONE));
    uint32_t path = *stack == '-' ? NONE : node(whole, NODE_CALL_PATH, "", caller);
    work(region, before);
    spend(path == NONE ? whole : path, seconds * SECOND);
    add(METRIC_CALLS, whole, 1);
    add(METRIC_TIME_BEFORE, whole, before * SECOND);
    if (path == NONE)
        return;
    add(METRIC_SELF_TIME, whole, seconds * SECOND);
    add(METRIC_CALLS, path, 1);
    add(METRIC_TIME_BEFORE, path, before * SECOND);
}

static void sample(uint32_t region, const char *stack, uint64_t seconds)
{
    g_auto(GStrv) frames = g_strsplit(stack, " ", -1);
    for (char **frame = frames; *frame; frame++) {
        uint32_t at = g_str_has_prefix(*frame, "MPI") ? NONE : site(*frame, NONE);
        region = node(region, NODE_SAMPLE, *frame, at);
        add(FRAME_TIME, region, seconds * SECOND);
        add(MAIN_FRAME_TIME, region, job.off_main ? 0 : seconds * SECOND);
    }
}

static void keep_reached_rows(struct rank *rank)
{
    for (uint32_t at = 0; at < job.profile->node_count; at++) {
        if (!rank_value(rank, METRIC_CALLS, at) && !rank_value(rank, FRAME_TIME, at))
            continue;
        for (uint32_t metric = 0; metric < METRIC_COUNT; metric++)
            rank->columns[metric].values[rank->row_count] = rank->columns[metric].values[at];
        rank->rows[rank->row_count++].node = at;
    }
}

static enum status next_rank(void *context, struct rank *rank, bool *done)
{
    (void)context;
    rank_clear(rank);
    *done = job.written == RANKS;
    if (!*done)
        *rank = job.ranks[job.written++];
    return STATUS_OK;
}

static void finish(bool keeps_rows)
{
    for (struct rank *rank = job.ranks; rank < job.ranks + RANKS; rank++) {
        keep_reached_rows(rank);
        assert_int_equal(rank_accumulate(rank, job.profile), STATUS_OK);
        if (!keeps_rows)
            rank_drop_rows(rank);
    }
    close(g_file_open_tmp("tree-XXXXXX.h5", &job.path, NULL));
    assert_int_equal(
        profile_file_write(job.path, job.profile, (struct rank_source){next_rank, 0}, NULL),
        STATUS_OK);
    assert_int_equal(profile_file_open(job.path, &job.file), STATUS_OK);
}

static struct {
    char *text;
    size_t size;
} output;

static FILE *open_output(void)
{
    return open_memstream(&output.text, &output.size);
}

/* Compares up to `end`, and takes a run of spaces for two unless it starts a line. */
static void expect_output(FILE *out, const char *end, const char *expected)
{
    fclose(out);
    if (end)
        strstr(output.text, end)[1] = '\0';
    g_autoptr(GRegex) gaps = g_regex_new("(?<=\\S)  +", 0, 0, NULL);
    g_autofree char *text = g_regex_replace_literal(gaps, output.text, -1, 0, "  ", 0, NULL);
    free(output.text);
    assert_string_equal(text, expected);
}

static void expect_tree(struct listing_options options, const char *expected)
{
    FILE *out = open_output();
    struct listing listing = {.profile = profile_file_profile(job.file), .file = job.file};
    assert_int_equal(listing_print(&listing, &options, &(struct page){.out = out}), STATUS_OK);
    expect_output(out, "\n\n", expected);
}

static void expect_summary(unsigned rows, const char *expected)
{
    FILE *out = open_output();
    assert_int_equal(summary_print_hot_spots(profile_file_profile(job.file),
                                             &(struct open_calls){0}, rows, false,
                                             &(struct page){.out = out}),
                     STATUS_OK);
    expect_output(out, "\nTime is", expected);
}

/* Each rank is slow in another path, so no spread of a frame is that of a node. */
static void play_solver(bool keeps_rows)
{
    for (job.rank = 0; job.rank < RANKS; job.rank++) {
        uint64_t odd = (uint64_t)job.rank;
        call(NONE, "main:25/pressure:18 Solve ?64 ?96 Norm", "MPI_Allreduce", 0, 2 + 4 * odd);
        call(NONE, "main:25/pressure:19 Gather", "MPI_Gather", 0, 7 - 6 * odd);
        call(NONE, "main:26 velocity:9 Norm", "MPI_Allreduce", 8 + 2 * odd, 1);
        work(NONE, 2);
    }
    finish(keeps_rows);
}

static void paths_make_a_tree_whose_chains_are_folded(void **state)
{
    (void)state;
    play_solver(true);
    expect_tree(
        (struct listing_options){.columns = "calls,time,percent,min,max,max_rank"},
        "Path  Calls  Time  % run  Min  Max  Max rank\n"
        "main  -  18.0 s  90.0%  18.0 s  18.0 s  0\n"
        "  velocity > Norm at app.c:9  -  10.0 s  50.0%  9.00 s  11.0 s  1\n"
        "    (code before MPI_Allreduce at libs.so+0xc62)  -  9.00 s  45.0%  8.00 s  10.0 s  1\n"
        "    MPI_Allreduce at libs.so+0xc62  2  1.00 s  5.0%  1.00 s  1.00 s  0\n"
        "  pressure  -  8.00 s  40.0%  7.00 s  9.00 s  0\n"
        "    Solve at app.c:18 > ... > Norm > MPI_Allreduce at libs.so+0xc62  2  4.00 s  20.0%  "
        "2.00 "
        "s  6.00 s  1\n"
        "    Gather at app.c:19 > MPI_Gather at libs.so+0x621  2  4.00 s  20.0%  1.00 s  7.00 s  "
        "0\n"
        "(other code)  2.00 s  10.0%\n");
    expect_tree((struct listing_options){.columns = "time", .depth = "2", .top = "1"},
                "Path  Time\n"
                "main  18.0 s\n"
                "  velocity > Norm at app.c:9  10.0 s\n");
    expect_tree((struct listing_options){.columns = "time", .filters = (char *[]){"solve", NULL}},
                "Path  Time\n"
                "main  18.0 s\n"
                "  pressure  8.00 s\n"
                "    Solve at app.c:18 > ... > Norm > MPI_Allreduce at libs.so+0xc62  4.00 s\n");
    expect_tree((struct listing_options){.columns = "calls", .recorded = true},
                "Path  Calls\n"
                "MPI_Allreduce at Norm libs.so+0xc62  4\n"
                "MPI_Gather at Gather libs.so+0x621  2\n");
}

static void without_rows_the_spread_of_a_frame_is_unknown(void **state)
{
    (void)state;
    play_solver(false);
    expect_tree((struct listing_options){.columns = "time,max,ranks",
                                         .filters = (char *[]){"gather", NULL}},
                "Path  Time  Max  Ranks\n"
                "main  18.0 s  -  -\n"
                "  pressure  8.00 s  -  -\n"
                "    Gather at app.c:19 > MPI_Gather at libs.so+0x621  4.00 s  7.00 s  2\n");
}

static void the_summary_names_own_code_and_adds_up(void **state)
{
    (void)state;
    play_solver(true);
    expect_summary(2, "% run  Time  Calls  Bytes  Where\n"
                      "45.0%  9.00 s  code before MPI_Allreduce in Norm, from velocity app.c:9\n"
                      "55.0%  11.0 s  (the rest, in smaller pieces)\n");
}

static void the_flame_graph_has_the_callers(void **state)
{
    (void)state;
    play_solver(true);
    struct export_request request = {
        .files = &job.file, .names = &job.path, .count = 1, .rank = 1, .out = open_output()};
    assert_int_equal(export_folded(&request), STATUS_OK);
    expect_output(
        request.out, NULL,
        "main;pressure;Solve at app.c:18;libs.so+0x40;libs.so+0x60;Norm;MPI_Allreduce at "
        "libs.so+0xc62 6000000000\n"
        "main;velocity;Norm at app.c:9;(code before MPI_Allreduce at libs.so+0xc62) 10000000000\n"
        "main;velocity;Norm at app.c:9;MPI_Allreduce at libs.so+0xc62 1000000000\n"
        "main;pressure;Gather at app.c:19;MPI_Gather at libs.so+0x621 1000000000\n");
}

/* Samples inside MPI give way to the exact time, and another thread is no part of the run. */
static void samples_regions_and_calls_are_one_tree(void **state)
{
    (void)state;
    uint32_t step = node(NONE, NODE_REGION, "step", NONE);
    for (job.rank = 0; job.rank < RANKS; job.rank++) {
        job.off_main = false;
        call(step, "main:3 step:5 Solve ?64.1", "MPI_Wait", 7, 2);
        sample(step, "main:1 step:4 Solve ?64 MPI_Wait", 3);
        sample(step, "main:1 step:4 Solve ?64", 4);
        sample(step, "main:1 step:4 update:8", 2);
        sample(step, "main:1 step:4", 1);
        work(NONE, 1);
        sample(NONE, "main:1 load:2", 1);
        job.off_main = true;
        sample(NONE, "worker:9", 5);
    }
    finish(true);
    expect_tree((struct listing_options){.columns = "time,percent,self_time"},
                "Path  Time  % run  Self\n"
                "step  9.00 s  90.0%  1.00 s\n"
                "  Solve > libs.so+0x40  6.00 s  60.0%  4.00 s\n"
                "    MPI_Wait at libs.so+0x7ae  2.00 s  20.0%  2.00 s\n"
                "  update  2.00 s  20.0%  2.00 s\n"
                "worker  5.00 s  0.0%  5.00 s\n"
                "load  1.00 s  10.0%  1.00 s\n");
    expect_summary(9, "% run  Time  Calls  Bytes  Where\n"
                      "40.0%  4.00 s  inside Solve, from step [sample]\n"
                      "20.0%  2.00 s  2  MPI_Wait in Solve, from step app.c:5\n"
                      "20.0%  2.00 s  update [sample]\n"
                      "10.0%  1.00 s  2  step\n"
                      "10.0%  1.00 s  load [sample]\n");
}

/* The code before the barrier is in the region, which has it already. */
static void regions_keep_the_time_between_calls(void **state)
{
    (void)state;
    uint32_t outer = node(NONE, NODE_FUNCTION, "main", NONE);
    uint32_t walk = node(outer, NODE_FUNCTION, "walk", NONE);
    for (job.rank = 0; job.rank < RANKS; job.rank++) {
        call(walk, "main:1 walk:2 leaf:3 leaf:3 leaf:4", "MPI_Send", 3, 1);
        call(walk, job.rank ? "- leaf:4" : "main:1 walk:2 leaf:4", "MPI_Send", 0, 2);
        call(outer, "main:5", "MPI_Barrier", 3, 1);
    }
    finish(true);
    expect_tree((struct listing_options){.columns = "calls,time,self_time"},
                "Path  Calls  Time  Self\n"
                "main [function]  2  10.0 s  3.00 s\n"
                "  walk [function]  2  6.00 s  3.00 s\n"
                "    leaf > MPI_Send at app.c:4  4  3.00 s  3.00 s\n"
                "  MPI_Barrier at main app.c:5  2  1.00 s  1.00 s\n");
}

static void play_at_random(GRand *random, bool sampled)
{
    static const char *const frames[] = {"a:1", "a:2/b:3", "b:4", "Lib", "?16", "?16.1", "?32"};
    uint32_t regions[] = {NONE, node(NONE, NODE_REGION, "a", NONE), 0};
    regions[2] = node(regions[1], NODE_REGION, "inner", NONE);
    int region_count = g_rand_int_range(random, 1, 4);
    for (int step = 0; step < 60; step++) {
        g_autoptr(GString) stack = g_string_new("main:1");
        for (int depth = g_rand_int_range(random, 0, 4); depth > 0; depth--)
            g_string_append_printf(stack, " %s", frames[g_rand_int(random) % COUNT_OF(frames)]);
        job.rank = step % RANKS;
        uint32_t region = regions[g_rand_int_range(random, 0, region_count)];
        uint64_t before = g_rand_int(random) % 9 + 1;
        call(region, stack->str, "MPI_Send", before, g_rand_int(random) % 9);
        if (sampled)
            sample(region, stack->str, before);
    }
    finish(true);
}

static void expect_sums(const struct profile *rows)
{
    g_autofree uint128 *below = g_new0(uint128, rows->node_count);
    for (uint32_t row = rows->node_count; row-- > 0;) {
        uint128 time = profile_spread(rows, METRIC_TIME, row).sum;
        assert_true(time == below[row] + profile_spread(rows, METRIC_SELF_TIME, row).sum);
        if (rows->nodes[row].parent != NONE)
            below[rows->nodes[row].parent] += time;
    }
}

static void expect_spreads(const struct call_tree *tree)
{
    struct rank rank = {0}, converted;
    g_autofree struct spread *spreads = g_new0(struct spread, tree->rows->node_count);
    for (uint32_t id = 0; id < RANKS; id++) {
        g_autofree uint64_t *times = g_new0(uint64_t, tree->rows->node_count);
        assert_int_equal(profile_file_read_rank(job.file, id, RANK_ROWS, &rank), STATUS_OK);
        call_tree_convert_rank(tree, &rank, &converted);
        for (uint32_t i = 0; i < converted.row_count; i++)
            times[converted.rows[i].node] = rank_value(&converted, METRIC_TIME, i);
        for (uint32_t row = 0; row < tree->rows->node_count; row++)
            spreads[row] = spread_join(spreads[row], id, spread_of(times[row], (int32_t)id), 1);
        rank_clear(&converted);
    }
    rank_clear(&rank);
    for (uint32_t row = 0; row < tree->rows->node_count; row++) {
        struct spread shown = profile_spread(tree->rows, METRIC_TIME, row);
        assert_true(shown.sum == spreads[row].sum);
        if (call_tree_knows_spread(tree, METRIC_TIME, row))
            assert_true(shown.min == spreads[row].min && shown.max == spreads[row].max &&
                        shown.max_rank == spreads[row].max_rank);
    }
}

static void any_tree_adds_up_and_has_true_spreads(void **state)
{
    for (uint32_t seed = 0; seed < 12; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        start_job(state);
        play_at_random(random, seed % 2);
        struct call_tree tree;
        assert_int_equal(call_tree_make(&tree, profile_file_profile(job.file)), STATUS_OK);
        expect_sums(tree.rows);
        expect_spreads(&tree);
        assert_int_equal(call_tree_measure_spreads(&tree, job.file), STATUS_OK);
        assert_true(call_tree_knows_spread(&tree, METRIC_TIME, 0));
        expect_spreads(&tree);
        call_tree_clear(&tree);
        end_job(state);
    }
}

#define JOB_TEST(name) cmocka_unit_test_setup_teardown(name, start_job, end_job)

int main(void)
{
    const struct CMUnitTest tests[] = {
        JOB_TEST(paths_make_a_tree_whose_chains_are_folded),
        JOB_TEST(without_rows_the_spread_of_a_frame_is_unknown),
        JOB_TEST(the_summary_names_own_code_and_adds_up),
        JOB_TEST(the_flame_graph_has_the_callers),
        JOB_TEST(samples_regions_and_calls_are_one_tree),
        JOB_TEST(regions_keep_the_time_between_calls),
        cmocka_unit_test(any_tree_adds_up_and_has_true_spreads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
