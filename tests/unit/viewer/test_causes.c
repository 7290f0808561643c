/* The findings of made-up jobs whose waiting and critical path are known. */
#include "tests/unit/viewer/expect.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const char before_reduction[] = "the code before MPI_Allreduce at step app.c:10";

static struct scene *analysed_job(int ranks)
{
    struct scene *scene = scene_create(ranks, ranks);
    scene_analyse(scene, EACH_RANK);
    return scene;
}

/* Each rank works for its seconds in `node`, and then waits in `site` for the last. */
static void step(struct scene *scene, int ranks, const double *seconds, uint32_t node,
                 uint32_t site)
{
    int last = 0;
    for (int rank = 0; rank < ranks; rank++) {
        scene_work(scene, rank, node, seconds[rank]);
        last = seconds[rank] > seconds[last] ? rank : last;
    }
    scene_meet(scene, site, NONE);
    scene_infer(scene, last, site, ROLE_CRITICAL_BEFORE, seconds[last]);
    if (node != NONE)
        scene_infer(scene, last, node, ROLE_CRITICAL_TIME, seconds[last]);
    for (int rank = 0; rank < ranks; rank++) {
        double wait = seconds[last] - seconds[rank];
        if (wait == 0)
            continue;
        scene_wait(
            scene, rank,
            (struct wait){.node = site, .cause_node = site, .peer = last, .cause_rank = last},
            wait);
        scene_infer(scene, last, site, ROLE_CAUSED_WAIT, wait);
    }
}

static void estimate(struct scene *scene, int ranks, double path_error)
{
    for (int rank = 0; rank < ranks; rank++) {
        scene_rank(scene, rank)->wait_total->measured = false;
        scene_rank(scene, rank)->wait_total->path_error = (uint64_t)(path_error * 1e9);
    }
}

/* In each step, one of two ranks is late by `moving`. Rank 1 always has `fixed` more. */
static struct scene *uneven_job(int steps, double moving, double fixed)
{
    struct scene *scene = analysed_job(2);
    uint32_t site = scene_site(scene, NONE, "MPI_Allreduce", 10);
    for (int i = 0; i < steps; i++)
        step(scene, 2, (double[]){1 + (i % 2 ? moving : 0), 1 + fixed + (i % 2 ? 0 : moving)}, NONE,
             site);
    return scene;
}

static void the_ideal_run_splits_the_efficiency(void **state)
{
    (void)state;
    struct scene *scene = uneven_job(8, 2, 0);
    scene_calls(scene, EACH_RANK, scene_site(scene, NONE, "MPI_Alltoall", 30), 1, 6, 1 << 20);
    scene_rank(scene, 0)->wait_total->ideal_run = 24000000000;
    struct analysis analysis = analyse(scene);
    assert_true(analysis.efficiency.is_split && !analysis.efficiency.is_estimated);
    assert_float_equal(analysis.efficiency.serialization, 16.0 / 24, 1e-6);
    assert_float_equal(analysis.efficiency.transfer, 24.0 / 30, 1e-6);
    analysis_clear(&analysis);

    analysis = analyse(uneven_job(8, 2, 0));
    assert_false(analysis.efficiency.is_split);
    analysis_clear(&analysis);
}

static void an_imbalance_that_moves_is_told_from_one_that_stays(void **state)
{
    (void)state;
    expect(uneven_job(8, 2, 0), (struct expected){"moving_imbalance", 0, before_reduction, 8});
    expect(uneven_job(8, 0, 2), (struct expected){"imbalance", 1, before_reduction, 8});
    expect_health(uneven_job(8, 0, 0));
    expect_health(uneven_job(8, 0.05, 0));
}

/* The steps take 3.5 s and 3 s by turns, where 2.25 s would do. */
static void a_mix_of_the_two_is_not_counted_twice(void **state)
{
    (void)state;
    const struct expected both[] = {{"moving_imbalance", 1, before_reduction, 6},
                                    {"imbalance", 1, before_reduction, 2}};
    expect_all(uneven_job(8, 2, 0.5), both, COUNT_OF(both));
}

static void a_lead_that_chance_explains_is_part_of_a_moving_imbalance(void **state)
{
    (void)state;
    expect(uneven_job(16, 2, 0.3), (struct expected){"moving_imbalance", 1, before_reduction, 16});

    /* The same lead over 400 steps is no chance. */
    struct scene *scene = uneven_job(16, 2, 0.3);
    scene_calls(scene, EACH_RANK, 0, 384, 0, 0);
    const struct expected both[] = {{"moving_imbalance", 1, before_reduction, 13.6},
                                    {"imbalance", 1, before_reduction, 2.4}};
    expect_all(scene, both, COUNT_OF(both));
}

static void two_steps_are_no_pattern(void **state)
{
    (void)state;
    expect_verdict(uneven_job(2, 2, 0), "lose much");
}

static void a_rough_path_gives_a_hedged_finding_or_none(void **state)
{
    (void)state;
    struct scene *rough = uneven_job(8, 2, 0), *rougher = uneven_job(8, 0.5, 0);
    estimate(rough, 2, 4);
    expect_saying(rough, (struct expected){"moving_imbalance", 0, before_reduction, 8}, true,
                  "24.0 s on the critical path");
    estimate(rougher, 2, 2.5);
    expect_health(rougher);
}

/* Rank 2 has more of `aside` than the others, and less of `solve`. All are done at once. */
static void work_that_nothing_waits_for_is_not_blamed(void **state)
{
    (void)state;
    struct scene *scene = analysed_job(3);
    uint32_t aside = scene_node(scene, NONE, NODE_REGION, "aside");
    uint32_t solve = scene_node(scene, NONE, NODE_REGION, "solve");
    uint32_t post = scene_site(scene, NONE, "MPI_Irecv", 5);
    uint32_t site = scene_site(scene, NONE, "MPI_Allreduce", 10);
    for (int rank = 0; rank < 3; rank++) {
        scene_work(scene, rank, aside, rank == 2 ? 7 : 1);
        scene_calls(scene, rank, post, 1, 0, 0);
        scene_work(scene, rank, solve, rank == 2 ? 1 : 7);
    }
    scene_meet(scene, site, NONE);
    scene_infer(scene, 2, post, ROLE_CRITICAL_BEFORE, 7);
    scene_infer(scene, 2, aside, ROLE_CRITICAL_TIME, 7);
    scene_infer(scene, 2, site, ROLE_CRITICAL_BEFORE, 1);
    scene_infer(scene, 2, solve, ROLE_CRITICAL_TIME, 1);
    step(scene, 3, (double[]){1, 4, 1}, scene_node(scene, NONE, NODE_REGION, "late"),
         scene_site(scene, NONE, "MPI_Barrier", 20));
    expect(scene, (struct expected){"imbalance", 1, "late", 2});
}

static void a_rank_that_works_alone_before_a_collective_is_serial(void **state)
{
    (void)state;
    struct scene *scene = analysed_job(4);
    step(scene, 4, (double[]){4, 0, 0, 0}, scene_node(scene, NONE, NODE_REGION, "read"),
         scene_site(scene, NONE, "MPI_Bcast", 5));
    step(scene, 4, (double[]){6, 6, 6, 6}, NONE, scene_site(scene, NONE, "MPI_Allreduce", 10));
    expect_saying(scene, (struct expected){"serial", 0, "read", 3}, false,
                  "Rank 0 spends 4.00 s in the region read while the other ranks wait.");
}

/* Rank 1 works 3 s more than rank 0, in a region around MPI_Init or in one inside that. */
static void expect_blame_around_the_start(const char *inner, const char *where)
{
    struct scene *scene = analysed_job(2);
    uint32_t outer = scene_node(scene, NONE, NODE_REGION, "whole");
    scene_site(scene, outer, "MPI_Init", 1);
    uint32_t node = inner ? scene_node(scene, outer, NODE_REGION, inner) : outer;
    step(scene, 2, (double[]){1, 4}, node, scene_site(scene, outer, "MPI_Allreduce", 10));
    expect(scene, (struct expected){"imbalance", 1, where, 1.5});
}

static void a_region_around_the_start_of_mpi_is_not_named(void **state)
{
    (void)state;
    expect_blame_around_the_start(NULL, before_reduction);
    expect_blame_around_the_start("solve", "solve");
}

static void a_region_before_the_run_is_not_named(void **state)
{
    (void)state;
    struct scene *scene = analysed_job(2);
    uint32_t setup = scene_node(scene, NONE, NODE_REGION, "setup");
    scene_site(scene, NONE, "MPI_Init", 1);
    for (int rank = 0; rank < 2; rank++) {
        scene_work(scene, rank, setup, 0);
        scene_measure(scene, rank, setup, ROLE_TIME, 1 + 3 * rank);
        scene_measure(scene, rank, setup, ROLE_MAIN_TIME, 1 + 3 * rank);
    }
    scene_infer(scene, 1, setup, ROLE_CRITICAL_TIME, 4);
    step(scene, 2, (double[]){1, 4}, NONE, scene_site(scene, NONE, "MPI_Allreduce", 10));
    expect(scene, (struct expected){"imbalance", 1, before_reduction, 1.5});
}

static void idle_time_before_the_end_counts(void **state)
{
    (void)state;
    struct scene *scene = uneven_job(4, 0, 0);
    scene_work(scene, EACH_RANK, NONE, 1);
    scene_work(scene, 1, NONE, 4);
    scene_wait(scene, 0,
               (struct wait){.node = NONE, .cause_node = NONE, .peer = 1, .cause_rank = 1}, 4);
    scene_infer(scene, 1, NONE, ROLE_CRITICAL_BEFORE, 5);
    scene_infer(scene, 1, NONE, ROLE_CAUSED_WAIT, 4);
    expect(scene, (struct expected){"imbalance", 1, "the code before MPI_Finalize", 2});
}

/* Rank `first` works, then the other one, and then both meet. The first hands over in `handing`. */
static struct scene *job_in_turn(double first, double second, bool late_receiver)
{
    struct scene *scene = analysed_job(2);
    uint32_t handing = scene_site(scene, NONE, late_receiver ? "MPI_Recv" : "MPI_Send", 5);
    uint32_t taking = scene_site(scene, NONE, late_receiver ? "MPI_Send" : "MPI_Recv", 7);
    scene_work(scene, 0, NONE, first);
    scene_calls(scene, 0, handing, 8, 0, 8);
    scene_calls(scene, 1, taking, 8, first, 8);
    scene_wait(scene, 1,
               (struct wait){.node = taking, .cause_node = handing, .late_receiver = late_receiver},
               first);
    scene_infer(scene, 0, handing, ROLE_CRITICAL_BEFORE, first);
    scene_infer(scene, 0, handing, ROLE_CAUSED_WAIT, first);
    scene_infer(scene, 0, handing, ROLE_CAUSED_IN_TURN, first);
    step(scene, 2, (double[]){0, second}, NONE, scene_site(scene, NONE, "MPI_Allreduce", 10));
    return scene;
}

static void a_pipeline_gains_what_overlapping_gives(void **state)
{
    (void)state;
    expect_saying(job_in_turn(5, 4, false),
                  (struct expected){"dependency", 0, "the code before MPI_Send at step app.c:5", 4},
                  false, "Pass results on sooner");
}

static void a_late_receiver_is_told_to_post_earlier(void **state)
{
    (void)state;
    const char *where = "the code before MPI_Recv at step app.c:5";
    expect_saying(job_in_turn(5, 4, true), (struct expected){"dependency", 0, where, 4}, false,
                  "MPI_Send at step app.c:7 blocks until its receiver is ready");
    expect_saying(job_in_turn(5, 0, true), (struct expected){"dependency", 0, where, 2.5}, false,
                  "shared out as well");
}

static void posting_earlier_hides_no_other_transfer(void **state)
{
    (void)state;
    struct scene *scene = job_in_turn(5, 4, true);
    scene_calls(scene, EACH_RANK, scene_site(scene, NONE, "MPI_Alltoall", 30), 8, 3, 1 << 20);
    expect(scene,
           (struct expected){"dependency", 0, "the code before MPI_Recv at step app.c:5", 4});
}

/* After even work, both ranks spend 4 s in these calls. Rank 0 is on the path. */
static struct scene *job_with_calls(const char *name, uint64_t calls, uint64_t bytes, double wait,
                                    double error)
{
    struct scene *scene = uneven_job(6, 0, 0);
    uint32_t site = scene_site(scene, NONE, name, 30);
    scene_calls(scene, EACH_RANK, site, calls, 4, bytes);
    for (int rank = 0; rank < 2; rank++) {
        scene_infer(scene, rank, site, ROLE_WAIT_TIME, wait);
        scene_infer(scene, rank, site, ROLE_WAIT_ERROR, error);
    }
    scene_infer(scene, 0, site, ROLE_CRITICAL_TIME, 4 - wait);
    return scene;
}

static void only_transfer_is_called_communication(void **state)
{
    (void)state;
    struct expected found = {"communication", 0, "MPI_Alltoall at step app.c:30", 3};
    expect_saying(job_with_calls("MPI_Alltoall", 100, 1 << 24, 1, 0), found, false, "Send less");
    expect_saying(job_with_calls("MPI_Alltoall", 100, 1 << 24, 1, 4), found, true, "Too few calls");
    expect_verdict(job_with_calls("MPI_Alltoall", 100, 1 << 24, 3.9, 0), "lose much");
}

static void only_transfer_counts_for_small_messages_polls_and_files(void **state)
{
    (void)state;
    expect_saying(job_with_calls("MPI_Send", 1000000, 8, 1, 0),
                  (struct expected){"small_messages", 0, "MPI_Send at step app.c:30", 2.7}, false,
                  "Pack them");
    expect_verdict(job_with_calls("MPI_Send", 1000000, 8, 3.9, 0), "lose much");
    expect_saying(job_with_calls("MPI_Test", 20000000, 0, 0, 0),
                  (struct expected){"polling", 0, "MPI_Test at step app.c:30", 4}, false,
                  "Poll less often");
    expect_verdict(job_with_calls("MPI_Test", 20000000, 0, 3.9, 0), "lose much");
    expect(job_with_calls("MPI_File_write_all", 10, 0, 2, 0),
           (struct expected){"file_io", 0, "MPI_File_write_all at step app.c:30", 2});
}

static void transfer_off_the_path_gains_nothing(void **state)
{
    (void)state;
    struct scene *scene = uneven_job(2, 0, 0);
    uint32_t site = scene_site(scene, NONE, "MPI_Allreduce", 20);
    scene_calls(scene, 0, scene_site(scene, NONE, "MPI_Send", 15), 1000000, 3, 8);
    scene_work(scene, 1, NONE, 3);
    scene_meet(scene, site, NONE);
    scene_infer(scene, 1, site, ROLE_CRITICAL_BEFORE, 3);
    expect_verdict(scene, "lose much");
}

/* Rank 0 only waits. It has no such work, so all of its waiting is in turn. */
static void a_managers_waiting_makes_no_pipeline_of_its_workers(void **state)
{
    (void)state;
    struct scene *scene = analysed_job(3);
    uint32_t site = scene_site(scene, NONE, "MPI_Allreduce", 10);
    for (int i = 0; i < 8; i++) {
        step(scene, 3, (double[]){0, i % 2 ? 3 : 1, i % 2 ? 1 : 3}, NONE, site);
        scene_infer(scene, i % 2 ? 1 : 2, site, ROLE_CAUSED_IN_TURN, 3);
    }
    expect(scene, (struct expected){"moving_imbalance", 1, before_reduction, 8});
}

/* Ranks 0 and 1 are late in one piece of code, and rank 3 in another. */
static void only_ranks_with_the_same_code_are_also_busy(void **state)
{
    (void)state;
    struct scene *scene = analysed_job(4);
    step(scene, 4, (double[]){6, 5.5, 1, 1}, NONE, scene_site(scene, NONE, "MPI_Allreduce", 10));
    step(scene, 4, (double[]){1, 1, 1, 4}, NONE, scene_site(scene, NONE, "MPI_Barrier", 20));
    struct analysis analysis = analyse(scene);
    assert_int_equal(analysis.count, 2);
    assert_non_null(strstr(analysis.findings[0].text, "Also busy: rank 1."));
    assert_int_equal(analysis.findings[1].rank, 3);
    assert_null(strstr(analysis.findings[1].text, "Also busy"));
    analysis_clear(&analysis);
}

/* All work for `own`. Then each receives, works for 1 s and sends, so rank 0 has both before its
 * send. The waiters had work, so the analysis calls none of this in turn. */
static struct scene *chained_job(double own)
{
    struct scene *scene = analysed_job(4);
    uint32_t take = scene_site(scene, NONE, "MPI_Recv", 5);
    uint32_t hand = scene_site(scene, NONE, "MPI_Send", 7);
    uint32_t meet = scene_site(scene, NONE, "MPI_Allreduce", 10);
    scene_work(scene, EACH_RANK, NONE, own);
    for (int rank = 0; rank < 4; rank++) {
        uint32_t next = rank < 3 ? hand : meet;
        if (rank > 0) {
            scene_calls(scene, rank, take, 1, rank, 8);
            scene_wait(scene, rank, (struct wait){.node = take, .cause_node = hand}, rank);
        }
        scene_work(scene, rank, NONE, 1);
        if (rank < 3) {
            scene_calls(scene, rank, hand, 1, 0, 8);
            scene_wait(scene, rank,
                       (struct wait){.node = meet, .cause_node = meet, .cause_rank = 3}, 3 - rank);
        }
        scene_infer(scene, rank, next, ROLE_CRITICAL_BEFORE, rank ? 1 : own + 1);
        scene_infer(scene, rank, next, ROLE_CAUSED_WAIT, 3);
    }
    scene_meet(scene, meet, NONE);
    return scene;
}

static void a_chain_after_even_work_is_no_imbalance(void **state)
{
    (void)state;
    struct expected chain = {"dependency", 0, "the code before MPI_Send at step app.c:7", 3};
    expect(chained_job(2), chain);
    expect(chained_job(20), chain);
}

/* Each rank is a role. The first runs `produce`, and the second `consume`. Each has `on_path` of
 * its work on the path, and the other waits for `awaited` of it. */
static struct scene *job_of_roles(const double work[2], double on_path, double awaited)
{
    struct scene *scene = analysed_job(2);
    uint32_t sites[] = {scene_site_in(scene, NONE, "MPI_Sendrecv", "produce", 5),
                        scene_site_in(scene, NONE, "MPI_Sendrecv", "consume", 15)};
    for (int rank = 0; rank < 2; rank++) {
        int other = 1 - rank;
        scene_work(scene, rank, NONE, work[rank]);
        scene_calls(scene, rank, sites[rank], 8, awaited * work[other], 8);
        scene_wait(scene, rank,
                   (struct wait){.node = sites[rank],
                                 .cause_node = sites[other],
                                 .peer = other,
                                 .cause_rank = other},
                   awaited * work[other]);
        scene_infer(scene, rank, sites[rank], ROLE_CRITICAL_BEFORE, on_path * work[rank]);
        scene_infer(scene, rank, sites[rank], ROLE_CAUSED_WAIT, awaited * work[rank]);
    }
    return scene;
}

static void roles_in_turn_are_not_told_to_shift_work(void **state)
{
    (void)state;
    const char *where = "the code before MPI_Sendrecv at produce app.c:5";
    expect(job_of_roles((double[]){5, 3}, 1, 1), (struct expected){"dependency", 0, where, 3});

    /* With four fifths of the ranks the first takes 10 s, and the second then 2.5 s. */
    struct analysis analysis = analyse(job_of_roles((double[]){16, 1}, 1, 1));
    assert_string_equal(analysis.findings[0].kind->name, "role_imbalance");
    assert_float_equal(analysis.findings[0].gain / 1e9, 4.5, 1e-6);
    assert_non_null(strstr(analysis.findings[0].text, "To shift work gains little"));
    analysis_clear(&analysis);
}

static void roles_that_take_turns_at_being_late_are_no_pipeline(void **state)
{
    (void)state;
    expect_verdict(job_of_roles((double[]){6, 6}, 2.0 / 3, 1.0 / 3), "lose much");
}

/* Both work for 10 s and then send. Each is 1 s late in all, and so blocks the other's send. */
static void sends_that_block_on_whoever_is_late_are_a_moving_imbalance(void **state)
{
    (void)state;
    struct scene *scene = analysed_job(2);
    uint32_t post = scene_site(scene, NONE, "MPI_Irecv", 5);
    uint32_t send = scene_site(scene, NONE, "MPI_Send", 7);
    scene_work(scene, EACH_RANK, NONE, 10);
    scene_calls(scene, EACH_RANK, post, 100, 0, 0);
    scene_calls(scene, EACH_RANK, send, 100, 1, 1 << 20);
    for (int rank = 0; rank < 2; rank++) {
        struct wait wait = {.node = send, .cause_node = post, .late_receiver = true};
        wait.peer = wait.cause_rank = 1 - rank;
        scene_wait(scene, rank, wait, 1);
        scene_infer(scene, rank, post, ROLE_CRITICAL_BEFORE, 5.5);
        scene_infer(scene, rank, post, ROLE_CAUSED_WAIT, 1);
        scene_infer(scene, rank, post, ROLE_CAUSED_IN_TURN, 0.4);
    }
    expect(scene, (struct expected){"moving_imbalance", 0,
                                    "the code before MPI_Irecv at step app.c:5", 1});
}

/* Three stages take 4 s, 1 s and 1 s. The last rank has 4 s of other work before its turn, of which
 * noise puts `on_path` on the path. */
static struct scene *job_of_stages(double on_path)
{
    struct scene *scene = analysed_job(3);
    uint32_t ends[] = {scene_site_in(scene, NONE, "MPI_Send", "read", 5),
                       scene_site_in(scene, NONE, "MPI_Send", "filter", 15),
                       scene_site(scene, NONE, "MPI_Barrier", 30)};
    uint32_t take = scene_site_in(scene, NONE, "MPI_Recv", "draw", 25);
    uint32_t fetch = scene_site_in(scene, NONE, "MPI_Recv", "filter", 13);
    scene_calls(scene, 1, fetch, 8, 4, 8);
    scene_work(scene, 2, NONE, 4);
    scene_calls(scene, 2, take, 8, 1, 8);
    scene_infer(scene, 2, take, ROLE_CRITICAL_BEFORE, on_path);
    for (int rank = 0; rank < 3; rank++) {
        scene_work(scene, rank, NONE, rank ? 1 : 4);
        if (rank < 2)
            scene_calls(scene, rank, ends[rank], 8, 0, 8);
        scene_infer(scene, rank, ends[rank], ROLE_CRITICAL_BEFORE, rank ? 1 : 4);
        scene_infer(scene, rank, ends[rank], ROLE_CAUSED_WAIT, rank ? 2 : 4);
        scene_infer(scene, rank, ends[rank], ROLE_CAUSED_IN_TURN, rank ? 0 : 4);
        scene_infer(scene, rank, ends[2], ROLE_WAIT_TIME, 2 - rank);
    }
    scene_infer(scene, 2, take, ROLE_WAIT_TIME, 1);
    scene_infer(scene, 1, fetch, ROLE_WAIT_TIME, 4);
    scene_meet(scene, ends[2], NONE);
    return scene;
}

static void the_last_stage_is_not_serial_for_its_work_off_the_path(void **state)
{
    (void)state;
    struct expected chain = {"dependency", 0, "the code before MPI_Send at read app.c:5", 1};
    expect(job_of_stages(0), chain);
    expect(job_of_stages(0.2), chain);
}

/* A token goes round four ranks. In all, each works for `work`, and its receives take `latency`. */
static struct scene *ring_job(double work, double latency)
{
    struct scene *scene = analysed_job(4);
    uint32_t take = scene_site(scene, NONE, "MPI_Recv", 5);
    uint32_t hand = scene_site(scene, NONE, "MPI_Send", 7);
    for (int rank = 0; rank < 4; rank++) {
        scene_calls(scene, rank, take, 100000, 3 * work + 4 * latency, 8);
        scene_wait(scene, rank, (struct wait){.node = take, .cause_node = hand}, 3 * work);
        scene_wait(scene, rank,
                   (struct wait){.node = take, .cause_node = take, .cause_is_transfer = true},
                   3 * latency);
        scene_rank(scene, rank)->wait_total->caused_by_transfer = (uint64_t)(3e9 * latency);
        scene_work(scene, rank, NONE, work);
        scene_calls(scene, rank, hand, 100000, 0, 8);
        scene_infer(scene, rank, take, ROLE_CRITICAL_TIME, latency);
        scene_infer(scene, rank, hand, ROLE_CRITICAL_BEFORE, work);
        scene_infer(scene, rank, hand, ROLE_CAUSED_WAIT, 3 * work);
        scene_infer(scene, rank, hand, ROLE_CAUSED_IN_TURN, 3 * work);
    }
    return scene;
}

static void a_token_is_not_told_to_travel_in_packs(void **state)
{
    (void)state;
    expect(ring_job(1, 0.2),
           (struct expected){"dependency", 0, "the code before MPI_Send at step app.c:7", 3});
    expect_saying(ring_job(0.01, 1),
                  (struct expected){"small_messages", 0, "MPI_Send at step app.c:7", 3.6}, false,
                  "pack those that do not depend on each other");
}

/* Rank 0 has `early` less work, and spends as long between its polls. */
static struct scene *job_that_naps(double early)
{
    struct scene *scene = analysed_job(2);
    uint32_t start = scene_site(scene, NONE, "MPI_Iallreduce", 5);
    uint32_t poll = scene_site(scene, NONE, "MPI_Test", 7);
    for (int rank = 0; rank < 2; rank++) {
        scene_work(scene, rank, NONE, rank ? 8 : 8 - early);
        scene_calls(scene, rank, start, 10, 0, 8);
        scene_work(scene, rank, NONE, rank ? 2 : 2 + early);
        scene_calls(scene, rank, poll, 1000, 0, 0);
    }
    scene_infer(scene, 1, start, ROLE_CRITICAL_BEFORE, 8);
    scene_infer(scene, 1, poll, ROLE_CRITICAL_BEFORE, 2);
    return scene;
}

static void ranks_that_may_sleep_between_polls_are_not_called_healthy(void **state)
{
    (void)state;
    expect_verdict(job_that_naps(5), "If they only sleep there");
    expect_health(job_that_naps(0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ideal_run_splits_the_efficiency),
        cmocka_unit_test(an_imbalance_that_moves_is_told_from_one_that_stays),
        cmocka_unit_test(a_mix_of_the_two_is_not_counted_twice),
        cmocka_unit_test(a_lead_that_chance_explains_is_part_of_a_moving_imbalance),
        cmocka_unit_test(two_steps_are_no_pattern),
        cmocka_unit_test(a_rough_path_gives_a_hedged_finding_or_none),
        cmocka_unit_test(work_that_nothing_waits_for_is_not_blamed),
        cmocka_unit_test(a_rank_that_works_alone_before_a_collective_is_serial),
        cmocka_unit_test(a_region_around_the_start_of_mpi_is_not_named),
        cmocka_unit_test(a_region_before_the_run_is_not_named),
        cmocka_unit_test(idle_time_before_the_end_counts),
        cmocka_unit_test(a_pipeline_gains_what_overlapping_gives),
        cmocka_unit_test(a_late_receiver_is_told_to_post_earlier),
        cmocka_unit_test(posting_earlier_hides_no_other_transfer),
        cmocka_unit_test(only_transfer_is_called_communication),
        cmocka_unit_test(only_transfer_counts_for_small_messages_polls_and_files),
        cmocka_unit_test(transfer_off_the_path_gains_nothing),
        cmocka_unit_test(a_managers_waiting_makes_no_pipeline_of_its_workers),
        cmocka_unit_test(only_ranks_with_the_same_code_are_also_busy),
        cmocka_unit_test(a_chain_after_even_work_is_no_imbalance),
        cmocka_unit_test(roles_in_turn_are_not_told_to_shift_work),
        cmocka_unit_test(roles_that_take_turns_at_being_late_are_no_pipeline),
        cmocka_unit_test(sends_that_block_on_whoever_is_late_are_a_moving_imbalance),
        cmocka_unit_test(the_last_stage_is_not_serial_for_its_work_off_the_path),
        cmocka_unit_test(a_token_is_not_told_to_travel_in_packs),
        cmocka_unit_test(ranks_that_may_sleep_between_polls_are_not_called_healthy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
