/* The tables of nodes, on a made-up job whose every value is known. */
#include "io/rank_view.h"
#include "tests/unit/viewer/scene.h"
#include "tools/viewer/views/listing.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <stdlib.h>

/* A run of 10 s. `solve` recurses, and is slow on one rank outside and on the other inside. */
static struct scene *make_job(bool keeps_rows)
{
    struct scene *scene = scene_create(2, 2);
    uint32_t outer = scene_node(scene, NONE, NODE_REGION, "solve");
    uint32_t inner = scene_node(scene, outer, NODE_REGION, "solve");
    uint32_t output = scene_node(scene, NONE, NODE_REGION, "output");
    scene_work(scene, 0, outer, 3);
    scene_work(scene, 1, outer, 1);
    scene_work(scene, 0, inner, 1);
    scene_work(scene, 1, inner, 4);
    scene_calls(scene, 0, scene_site(scene, inner, "MPI_Send", 7), 3, 1, 1000);
    scene_calls(scene, 1, scene_site(scene, output, "MPI_Send", 7), 2, 2, 1000);
    scene_work(scene, EACH_RANK, scene_node(scene, output, NODE_KERNEL, "tiny"), 0.001);
    scene_work(scene, 0, NONE, 4.999);
    scene_work(scene, 1, NONE, 2.999);
    scene_rank(scene, 1)->has_rows = keeps_rows;
    return scene;
}

/* Compares the table, without the notes below it unless `note` is among them. */
static void expect_text(const struct listing *listing, struct listing_options options,
                        const char *table, const char *note)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    assert_int_equal(listing_print(listing, &options, &(struct page){.out = out}), STATUS_OK);
    fclose(out);
    assert_non_null(strstr(text, note));
    strstr(text, "\n\n")[1] = '\0';
    assert_string_equal(text, table);
    free(text);
}

static void expect_tree(struct listing_options options, const char *table, const char *note)
{
    struct scene *scene = make_job(true);
    expect_text(&(struct listing){.profile = profile_file_profile(scene_finish(scene))}, options,
                table, note);
    scene_destroy(scene);
}

static void expect_groups(enum group_key key, bool keeps_rows, char *columns, const char *table)
{
    struct scene *scene = make_job(keeps_rows);
    struct profile_file *file = scene_finish(scene);
    expect_text(&(struct listing){.shape = key == GROUP_BY_NAME ? SHAPE_NAMES : SHAPE_SITES,
                                  .profile = profile_file_profile(file),
                                  .file = file},
                (struct listing_options){.columns = columns}, table, "means over 2 ranks");
    scene_destroy(scene);
}

static void the_tree_has_the_spread_over_ranks_and_folds(void **state)
{
    (void)state;
    expect_tree(
        (struct listing_options){.columns = "calls,time,percent,max,max_rank,stddev,ranks"},
        "Path                          Calls    Time  % run     Max  Max rank  Stddev  Ranks\n"
        "solve                             2  5.00 s  50.0%  5.00 s         0     0 s      2\n"
        "  solve                           2  3.00 s  30.0%  4.00 s         1  1.00 s      2\n"
        "    MPI_Send at step app.c:7      3  500 ms   5.0%  1.00 s         0  500 ms      1\n"
        "output                            2  1.00 s  10.0%  2.00 s         1  1.00 s      2\n"
        "  MPI_Send at step app.c:7        2  1.00 s  10.0%  2.00 s         1  1.00 s      1\n",
        "Folded: 1 row under 0.1% of the run. To unfold: --all");
}

static void the_tree_is_sorted_cut_and_filtered(void **state)
{
    (void)state;
    expect_tree((struct listing_options){.columns = "", .sort = " Name ", .all = TRUE},
                "Path\noutput\n  MPI_Send at step app.c:7\n  tiny [kernel]\n"
                "solve\n  solve\n    MPI_Send at step app.c:7\n",
                "");
    expect_tree((struct listing_options){.columns = "", .depth = "1"}, "Path\nsolve\noutput\n", "");
    expect_tree((struct listing_options){.columns = "", .top = "1", .sort = "imbalance"},
                "Path\nsolve\n  solve\n    MPI_Send at step app.c:7\n", "by --top: 2 rows");
    expect_tree((struct listing_options){.columns = "", .filters = (char *[]){"TINY", NULL}},
                "Path\noutput\n  tiny [kernel]\n", "");
}

static void any_metric_can_be_the_one_that_spreads(void **state)
{
    (void)state;
    expect_tree((struct listing_options){.columns = "max", .metric = "Bytes-Sent"},
                "Path                               Max\n"
                "solve                                -\n"
                "  solve                              -\n"
                "    MPI_Send at step app.c:7  2.93 KiB\n"
                "output                               -\n"
                "  MPI_Send at step app.c:7    1.95 KiB\n",
                "are of bytes_sent");
}

static void a_total_by_name_counts_the_outermost_visit(void **state)
{
    (void)state;
    expect_groups(GROUP_BY_NAME, true, "time,percent,self_time",
                  "Name        Time  % run    Self\n"
                  "solve     5.00 s  50.0%  4.50 s\n"
                  "MPI_Send  1.50 s  15.0%  1.50 s\n"
                  "output    1.00 s  10.0%     0 s\n");
}

static void a_site_on_two_paths_has_the_spread_of_its_totals(void **state)
{
    (void)state;
    expect_groups(GROUP_BY_SITE, true, "calls,min,max,max_rank,ranks",
                  "Call site                 Calls     Min     Max  Max rank  Ranks\n"
                  "MPI_Send at step app.c:7      5  1.00 s  2.00 s         1      2\n");
    expect_groups(GROUP_BY_SITE, false, "calls,min,max,max_rank,ranks",
                  "Call site                 Calls  Min  Max  Max rank  Ranks\n"
                  "MPI_Send at step app.c:7      5    -    -         -      -\n");
}

static void one_rank_keeps_nothing_of_the_one_before(void **state)
{
    (void)state;
    struct scene *scene = make_job(true);
    struct profile_file *file = scene_finish(scene);
    struct rank_view view = {0};
    assert_int_equal(rank_view_find(&view, file, 1), STATUS_OK);
    assert_int_equal(rank_view_find(&view, file, 0), STATUS_OK);
    expect_text(&(struct listing){.profile = &view.profile},
                (struct listing_options){.columns = "time", .all = TRUE},
                "Path                             Time\n"
                "solve                          5.00 s\n"
                "  solve                        2.00 s\n"
                "    MPI_Send at step app.c:7   1.00 s\n"
                "output                        1.00 ms\n"
                "  tiny [kernel]               1.00 ms\n",
                "");
    rank_view_clear(&view);
    scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tree_has_the_spread_over_ranks_and_folds),
        cmocka_unit_test(the_tree_is_sorted_cut_and_filtered),
        cmocka_unit_test(any_metric_can_be_the_one_that_spreads),
        cmocka_unit_test(a_total_by_name_counts_the_outermost_visit),
        cmocka_unit_test(a_site_on_two_paths_has_the_spread_of_its_totals),
        cmocka_unit_test(one_rank_keeps_nothing_of_the_one_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
