/* The views of waiting, on a made-up job whose every value is known. */
#include "tests/unit/viewer/scene.h"
#include "tools/viewer/views/listing.h"
#include "tools/viewer/views/study_view.h"
#include "tools/viewer/views/summary_parts.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <stdlib.h>

enum { SETUP, OUTPUT, SEND, RECEIVE, LATER_RECEIVE };

static void receive(struct scene *scene, int rank, uint32_t node, double waiting, double transfer)
{
    scene_calls(scene, rank, node, 1, waiting + transfer, 8);
    scene_wait(scene, rank, (struct wait){.node = node, .peer = rank - 1, .cause_node = SEND},
               waiting);
}

/* A run of 10 s. Rank 0 works for 6 s, and a message then goes to rank 1 and on to rank 2, which
 * works for 3 s more. Ranks 1 and 2 receive at one site, by different paths. */
static struct scene *make_chain(void)
{
    struct scene *scene = scene_create(3, 2);
    scene_node(scene, NONE, NODE_REGION, "setup");
    scene_node(scene, NONE, NODE_REGION, "output");
    scene_site(scene, NONE, "MPI_Send", 7);
    scene_site(scene, NONE, "MPI_Recv", 9);
    scene_site(scene, OUTPUT, "MPI_Recv", 9);
    scene_analyse(scene, EACH_RANK);

    scene_work(scene, 0, SETUP, 6);
    scene_calls(scene, 0, SEND, 1, 0.003, 8);
    scene_infer(scene, 0, SETUP, ROLE_CRITICAL_TIME, 6);
    scene_infer(scene, 0, SEND, ROLE_CRITICAL_BEFORE, 6);
    scene_infer(scene, 0, SEND, ROLE_CAUSED_WAIT, 9);
    scene_infer(scene, 0, SEND, ROLE_CAUSED_IN_TURN, 6);

    receive(scene, 1, RECEIVE, 6, 0.25);
    scene_infer(scene, 1, RECEIVE, ROLE_CRITICAL_TIME, 0.25);

    scene_work(scene, 2, SETUP, 3.25);
    receive(scene, 2, LATER_RECEIVE, 3, 0.75);
    scene_work(scene, 2, OUTPUT, 3);
    scene_infer(scene, 2, LATER_RECEIVE, ROLE_CRITICAL_TIME, 0.75);
    scene_infer(scene, 2, OUTPUT, ROLE_CRITICAL_TIME, 3);
    scene_infer(scene, 2, NONE, ROLE_CRITICAL_BEFORE, 3);
    scene_infer(scene, 2, NONE, ROLE_CAUSED_WAIT, 7.5);
    scene_rank(scene, 2)->wait_total->final_before = 3000000000;
    for (int rank = 0; rank < 2; rank++)
        scene_wait(scene, rank,
                   (struct wait){.node = NONE, .peer = 2, .cause_rank = 2, .cause_node = NONE},
                   3.75);
    return scene;
}

/* Destroys the scene. */
static char *show_on(int width, struct scene *scene, const struct study_view *view,
                     struct study_options options)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    assert_int_equal(study_view_print(view, scene_finish(scene), "run", &options,
                                      &(struct page){.out = out, .width = width}),
                     STATUS_OK);
    fclose(out);
    scene_destroy(scene);
    return text;
}

static char *show(struct scene *scene, const struct study_view *view, struct study_options options)
{
    return show_on(0, scene, view, options);
}

static void expect_part(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("no\n%s\nin\n%s", part, text);
}

static void waits_name_the_peer_and_the_root_cause(void **state)
{
    (void)state;
    g_autofree char *text = show(make_chain(), &waits_view, (struct study_options){0});
    expect_part(text,
                "Where ranks wait\n"
                "% run  Waiting  Transfer    Time     Max  Most on  Call site\n"
                "30.0%   3.00 s    333 ms  3.33 s  6.00 s      1,2  MPI_Recv at step app.c:9\n"
                "25.0%   2.50 s       0 s  2.50 s  3.75 s      0,1  MPI_Finalize\n"
                "Folded: 1 smaller row, with 0 s in all. To unfold: --all\n");
    expect_part(text, "MPI_Recv at step app.c:9 waits for ranks 0 (66.7%) and 1 (33.3%)\n"
                      "  100.0% is due to the code before MPI_Send at step app.c:7 on rank 0\n"
                      "MPI_Finalize waits for rank 2\n"
                      "  100.0% is due to the code before MPI_Finalize on rank 2\n");
    expect_part(text, "% run  Caused  In turn  Before     Max  Most on  The code before\n"
                      "30.0%  9.00 s   6.00 s  2.00 s  9.00 s        0  MPI_Send at step app.c:7\n"
                      "25.0%  7.50 s        -  1.00 s  7.50 s        2  MPI_Finalize\n");
    expect_part(text, "waited 3.00 s in MPI calls, 30.0% of the 10.0 s run");
    expect_part(text, "Measured");
}

static void the_path_has_code_regions_transfer_and_ranks(void **state)
{
    (void)state;
    g_autofree char *text = show(make_chain(), &critical_path_view, (struct study_options){0});
    expect_part(text, "90.0% is code on the critical path and 10.0% is MPI transfer");
    expect_part(text, "60.0%   6.00 s  2.00 s  4.00 s  6.00 s        0  MPI_Send at step app.c:7\n"
                      "30.0%   3.00 s  1.00 s  2.00 s  3.00 s        2  MPI_Finalize\n");
    expect_part(text, "60.0%   6.00 s  3.08 s  2.92 s  6.00 s        0  setup\n"
                      "30.0%   3.00 s  1.00 s  2.00 s  3.00 s        2  output\n");
    expect_part(text,
                "10.0%   1.00 s  333 ms  667 ms  750 ms      2,1  MPI_Recv at step app.c:9\n");
    expect_part(text, "60.0%   6.00 s     0  node0\n"
                      "37.5%   3.75 s     2  node1\n"
                      " 2.5%   250 ms     1  node0\n");
}

static void options_narrow_the_tables(void **state)
{
    (void)state;
    g_autofree char *rank = show(make_chain(), &waits_view, (struct study_options){.rank = "2"});
    expect_part(rank, "30.0%   3.00 s    750 ms  3.75 s  MPI_Recv at step app.c:9\n");
    expect_part(rank, "MPI_Recv at step app.c:9 waits for rank 1\n");
    g_autofree char *node =
        show(make_chain(), &waits_view, (struct study_options){.node = "output"});
    expect_part(node,
                "10.0%   1.00 s    250 ms  1.25 s  3.00 s        2  MPI_Recv at step app.c:9\n");
    expect_part(node, "MPI_Recv at step app.c:9 waits for rank 1\n");
    assert_null(strstr(node, "  MPI_Finalize"));
    g_autofree char *end =
        show(make_chain(), &waits_view, (struct study_options){.node = "mpi_finalize"});
    expect_part(end, "MPI_Finalize waits for rank 2\n");
    assert_null(strstr(end, "MPI_Recv"));
    g_autofree char *top =
        show(make_chain(), &critical_path_view, (struct study_options){.top = "1"});
    expect_part(top, "Folded: 1 smaller row, with 3.00 s in all. To unfold: --all\n");
    expect_part(top, "Folded: 2 ranks, with 4.00 s in all. To unfold: --all\n");
    g_autofree char *all = show(make_chain(), &waits_view, (struct study_options){.all = TRUE});
    expect_part(all,
                "0.0%      0 s   1.00 ms  1.00 ms     0 s           MPI_Send at step app.c:7\n");
}

static void waiting_for_a_transfer_is_not_blamed_on_code(void **state)
{
    (void)state;
    struct scene *scene = make_chain();
    scene_rank(scene, 2)->waits[0].cause_is_transfer = true;
    scene_rank(scene, 0)->wait_total->caused_by_transfer = 3000000000;
    g_autofree char *text = show(scene, &waits_view, (struct study_options){0});
    expect_part(text, "  66.7% is due to the code before MPI_Send at step app.c:7 on rank 0\n"
                      "  33.3% is due to the transfer in MPI_Send at step app.c:7 on rank 0\n");
    expect_part(text, "3.00 s of waiting is due to no code");
}

static void a_path_that_ends_early_says_so(void **state)
{
    (void)state;
    struct scene *scene = make_chain();
    scene_work(scene, 2, NONE, 10);
    scene_rank(scene, 2)->finished = false;
    g_autofree char *text = show(scene, &critical_path_view, (struct study_options){0});
    expect_part(text, "The path covers only 50.0% of the run");
}

static void a_narrow_page_loses_no_figure(void **state)
{
    (void)state;
    g_autofree char *text = show_on(60, make_chain(), &waits_view, (struct study_options){0});
    expect_part(text, "  % run  Caused  In turn  Before     Max  Most on\n"
                      "Before MPI_Send at step app.c:7\n"
                      "  30.0%  9.00 s   6.00 s  2.00 s  9.00 s        0\n");
    expect_part(text, "MPI_Recv at step app.c:9\n"
                      "  waits for ranks 0 (66.7%) and 1 (33.3%)\n");
    g_autofree char *wider = show_on(70, make_chain(), &waits_view, (struct study_options){0});
    expect_part(wider, "30.0%   3.00 s    333 ms  6.00 s      1,2  MPI_Recv at step app.c:9\n");
}

static void programs_get_every_row(void **state)
{
    (void)state;
    g_autofree char *csv = show(make_chain(), &waits_view, (struct study_options){.format = "csv"});
    expect_part(csv, "\"causes\",\"MPI_Send at step app.c:7\",0,0.3,,,,,,9,9,6,2\n"
                     "\"causes\",\"MPI_Finalize\",2,0.25,,,,,,7.5,7.5,,1\n");
    g_autofree char *json =
        show(make_chain(), &waits_view, (struct study_options){.format = "json"});
    expect_part(json, "\"listed\": 7.5, \"waits_for\": [{\"rank\": 2, \"seconds\": 7.5}]");
    expect_part(json, "\"sites_left_out\": 0");
}

static struct scene *make_estimated_chain(void)
{
    struct scene *scene = make_chain();
    scene_infer(scene, 1, RECEIVE, ROLE_WAIT_ERROR, 0.6);
    scene_infer(scene, 0, SEND, ROLE_WAIT_ERROR, 0.003);
    for (int rank = 0; rank < 3; rank++) {
        scene_rank(scene, rank)->totals[TOTAL_MPI_CALLS] = 1000;
        scene_rank(scene, rank)->wait_total->calls_seen = 10;
        scene_rank(scene, rank)->wait_total->measured = false;
    }
    return scene;
}

static void estimates_say_how_good_they_are(void **state)
{
    (void)state;
    g_autofree char *text = show(make_estimated_chain(), &waits_view, (struct study_options){0});
    expect_part(text, "waited 3.00 s +/- 201 ms");
    expect_part(text, "Estimated from 30 of 3,000 calls.");
    expect_part(text, "30.0%   3.00 s  200 ms    333 ms");
}

static void other_tables_mark_estimates_and_what_is_unknown(void **state)
{
    (void)state;
    struct scene *scene = make_estimated_chain();
    const struct profile *profile = profile_file_profile(scene_finish(scene));
    g_autofree char *text = NULL;
    size_t size = 0;
    const struct page page = {.out = open_memstream(&text, &size)};
    struct listing_options options = {.columns = "wait_time,caused_wait,wait_error", .all = TRUE};
    assert_int_equal(
        listing_print(
            &(struct listing){.shape = SHAPE_SITES, .profile = profile, .has_estimates = true},
            &options, &page),
        STATUS_OK);
    assert_int_equal(
        listing_print(&(struct listing){.profile = profile}, &(struct listing_options){0}, &page),
        STATUS_OK);
    summary_print_hot_spots(profile, &(struct open_calls){0}, 2, true, &page);
    fclose(page.out);
    expect_part(text, "Call site                 Waiting  caused_wait  wait_error\n"
                      "MPI_Recv at step app.c:9  ~3.00 s                   200 ms\n"
                      "MPI_Send at step app.c:7        -      ~3.00 s     1.00 ms\n");
    const char *tree = strstr(text, "Path ");
    assert_null(strstr(tree, "caused_wait"));
    expect_part(tree, "3.33 s  ~3.00 s      2   16 B  MPI_Recv at step app.c:9\n");
    scene_destroy(scene);
}

static void past_the_limit_on_rows_the_sums_stay(void **state)
{
    (void)state;
    struct scene *scene = make_chain();
    scene_rank(scene, 1)->has_rows = false;
    g_autofree char *text = show(scene, &waits_view, (struct study_options){0});
    expect_part(text,
                "30.0%   3.00 s    333 ms  3.33 s       -        -  MPI_Recv at step app.c:9\n");
    expect_part(text,
                "30.0%  9.00 s   6.00 s  2.00 s  9.00 s        0  MPI_Send at step app.c:7\n");
}

/* Rank 0 waits for a late receiver, and rank 1 has too little data. */
static struct scene *make_dead_job(void)
{
    struct scene *scene = scene_create(2, 2);
    uint32_t send = scene_site(scene, NONE, "MPI_Send", 7);
    scene_analyse(scene, 0);
    scene_calls(scene, EACH_RANK, send, 1, 4, 8);
    scene_wait(scene, 0,
               (struct wait){.node = send,
                             .peer = 1,
                             .cause_node = NONE,
                             .cause_rank = PEER_UNKNOWN,
                             .late_receiver = true},
               1);
    scene_infer(scene, 0, send, ROLE_WAIT_TIME, 2);
    scene_infer(scene, 0, send, ROLE_LATE_RECEIVER, 2);
    scene_rank(scene, 0)->wait_total->has_path = false;
    scene_rank(scene, 1)->finished = false;
    return scene;
}

static void a_dead_job_shows_what_its_data_supports(void **state)
{
    (void)state;
    g_autofree char *text = show(make_dead_job(), &waits_view, (struct study_options){0});
    expect_part(
        text,
        "% run  Waiting  Late recv  Transfer    Time     Max  Most on  Call site\n"
        "75.0%   3.00 s     3.00 s    1.00 s  4.00 s  3.00 s        0  MPI_Send at step app.c:7\n");
    expect_part(text, "MPI_Send at step app.c:7 waits for rank 1 to post the receive\n"
                      "  These shares are of the 33.3% of its waiting that the ranks list.\n");
    expect_part(text, "leave out 1 rank with too little data");
    expect_part(text, "causes are not known, because the job left too little data");
    g_autofree char *path = show(make_dead_job(), &critical_path_view, (struct study_options){0});
    expect_part(path, "The critical path is not known");
    g_autofree char *rank = show(make_dead_job(), &waits_view, (struct study_options){.rank = "1"});
    expect_part(rank, "was not analysed");
}

static void many_ranks_are_named_by_the_few_with_the_most(void **state)
{
    (void)state;
    struct leaders leaders = {0};
    const double values[] = {1, 4, 0, 2, 4, 3, 2};
    for (int rank = 0; rank < 7; rank++)
        leaders_add(&leaders, rank, values[rank]);
    g_autoptr(GString) label = g_string_new(NULL);
    leaders_label_brief(label, &leaders);
    leaders_label(g_string_append(label, "; "), &leaders);
    assert_string_equal(label->str, "1,4,5,...; ranks 1 (25.0%), 4 (25.0%), 5 (18.8%) and 3 more");
    for (int rank = 7; rank < 41; rank++)
        leaders_add(&leaders, rank, 1);
    leaders_label_brief(g_string_truncate(label, 0), &leaders);
    leaders_label(g_string_append(label, "; "), &leaders);
    assert_string_equal(label->str, "1,...; 40 ranks, led by rank 1 (8.0%)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waits_name_the_peer_and_the_root_cause),
        cmocka_unit_test(the_path_has_code_regions_transfer_and_ranks),
        cmocka_unit_test(options_narrow_the_tables),
        cmocka_unit_test(waiting_for_a_transfer_is_not_blamed_on_code),
        cmocka_unit_test(a_path_that_ends_early_says_so),
        cmocka_unit_test(a_narrow_page_loses_no_figure),
        cmocka_unit_test(programs_get_every_row),
        cmocka_unit_test(estimates_say_how_good_they_are),
        cmocka_unit_test(other_tables_mark_estimates_and_what_is_unknown),
        cmocka_unit_test(past_the_limit_on_rows_the_sums_stay),
        cmocka_unit_test(a_dead_job_shows_what_its_data_supports),
        cmocka_unit_test(many_ranks_are_named_by_the_few_with_the_most),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
