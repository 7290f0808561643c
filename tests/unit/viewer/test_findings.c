/* Each kind of finding, on a made-up job with that fault and on its healthy twin. */
#include "tests/unit/viewer/expect.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <glib.h>

static void meet(struct scene *scene, uint32_t parent, uint32_t line)
{
    scene_meet(scene, scene_site(scene, parent, "MPI_Allreduce", line), NONE);
}

/* Four ranks work for 8 s, and then for 1 s, which on rank 2 is `extra` more. */
static struct scene *plain_job(double extra)
{
    struct scene *scene = scene_create(4, 4);
    scene_work(scene, EACH_RANK, NONE, 8);
    meet(scene, NONE, 10);
    scene_work(scene, EACH_RANK, NONE, 1);
    scene_work(scene, 2, NONE, extra);
    meet(scene, NONE, 20);
    return scene;
}

static const struct expected plain_imbalance = {
    "imbalance", 2, "the code before MPI_Allreduce at step app.c:20", 3};

static void efficiencies_follow_their_definitions(void **state)
{
    (void)state;
    struct scene *scene = plain_job(4);
    scene_calls(scene, EACH_RANK, scene_site(scene, NONE, "MPI_Alltoall", 30), 1, 2, 1 << 20);
    struct analysis analysis = analyse(scene);
    assert_null(analysis.efficiency.absent);
    assert_float_equal(analysis.efficiency.load_balance, 10.0 / 13, 1e-6);
    assert_float_equal(analysis.efficiency.communication, 13.0 / 15, 1e-6);
    assert_float_equal(analysis.efficiency.parallel, 10.0 / 15, 1e-6);
    analysis_clear(&analysis);
}

static void expect_no_comparison(struct scene *scene, const char *reason)
{
    struct analysis analysis = analyse(scene);
    assert_non_null(strstr(analysis.efficiency.absent, reason));
    assert_int_equal(analysis.count, 0);
    assert_false(analysis.healthy);
    analysis_clear(&analysis);
}

static void ranks_are_compared_only_when_that_is_fair(void **state)
{
    (void)state;
    struct scene *cut = plain_job(4), *threaded = plain_job(4);
    scene_rank(cut, 1)->finished = false;
    expect_no_comparison(cut, "incomplete");
    scene_rank(threaded, 0)->totals[TOTAL_THREAD_MPI] = 13000000000;
    expect_no_comparison(threaded, "other threads");
}

static void a_short_run_is_not_judged(void **state)
{
    (void)state;
    struct scene *scene = scene_create(2, 2);
    scene_work(scene, 1, NONE, 0.09);
    meet(scene, NONE, 10);
    struct analysis analysis = analyse(scene);
    assert_int_equal(analysis.count, 0);
    assert_false(analysis.healthy);
    assert_non_null(strstr(analysis.verdict, "too short"));
    analysis_clear(&analysis);
}

static void imbalance_is_found_from_calls_alone(void **state)
{
    (void)state;
    expect(plain_job(4), plain_imbalance);
    expect_health(plain_job(0));
    expect_health(plain_job(0.2));
}

static void imbalance_is_found_without_the_ranks_rows(void **state)
{
    (void)state;
    struct scene *scene = plain_job(4);
    for (int rank = 0; rank < 4; rank++)
        scene_rank(scene, rank)->has_rows = false;
    expect(scene, plain_imbalance);
}

static void imbalance_after_the_last_call_is_found(void **state)
{
    (void)state;
    struct scene *scene = plain_job(0);
    scene_work(scene, EACH_RANK, NONE, 1);
    scene_work(scene, 3, NONE, 4);
    expect(scene, (struct expected){"imbalance", 3, "the code before MPI_Finalize", 3});
}

static struct scene *annotated_job(enum node_kind kind, double extra)
{
    struct scene *scene = scene_create(2, 2);
    bool sampled = kind == NODE_SAMPLE;
    uint32_t top = scene_node(scene, NONE, sampled ? kind : NODE_REGION, "main");
    uint32_t refine = scene_node(scene, top, kind, "refine");
    scene_work(scene, EACH_RANK, scene_node(scene, top, kind, "forces"), 8);
    scene_work(scene, EACH_RANK, refine, 1);
    scene_work(scene, 1, refine, extra);
    scene_meet(scene, scene_site(scene, sampled ? NONE : top, "MPI_Allreduce", 10),
               sampled ? scene_node(scene, top, kind, "MPI_Allreduce") : NONE);
    return scene;
}

static void the_slow_code_is_blamed_not_the_largest_or_the_waiting(void **state)
{
    (void)state;
    static const enum node_kind kinds[] = {NODE_REGION, NODE_KERNEL, NODE_FUNCTION, NODE_SAMPLE,
                                           NODE_CALL};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        expect(annotated_job(kinds[i], 4), (struct expected){"imbalance", 1, "refine", 2});
        expect_health(annotated_job(kinds[i], 0));
    }
}

/* Rank 1 is late, and has `seconds` of samples in a function that rank 0 was never seen in. */
static struct scene *briefly_sampled_job(double seconds)
{
    struct scene *scene = scene_create(2, 2);
    scene_work(scene, EACH_RANK, NONE, 0.3);
    scene_work(scene, 1, scene_node(scene, NONE, NODE_SAMPLE, "rare"), seconds);
    meet(scene, NONE, 10);
    return scene;
}

static void a_few_samples_blame_no_function(void **state)
{
    (void)state;
    expect(
        briefly_sampled_job(0.06),
        (struct expected){"imbalance", 1, "the code before MPI_Allreduce at step app.c:10", 0.03});
    expect(briefly_sampled_job(0.2), (struct expected){"serial", 1, "rare", 0.1});
}

static void samples_sharpen_a_region(void **state)
{
    (void)state;
    struct scene *scene = scene_create(2, 2);
    uint32_t region = scene_node(scene, NONE, NODE_REGION, "solve");
    uint32_t caller = scene_node(scene, region, NODE_SAMPLE, "main");
    uint32_t slow = scene_node(scene, caller, NODE_SAMPLE, "smooth");
    scene_work(scene, EACH_RANK, caller, 5);
    scene_work(scene, EACH_RANK, slow, 1);
    scene_work(scene, 0, slow, 2);
    meet(scene, region, 10);
    expect(scene, (struct expected){"imbalance", 0, "smooth", 1});
}

/* Both ranks do the same work in all, but each is slow in one phase. */
static struct scene *job_in_turns(bool meets_between)
{
    struct scene *scene = scene_create(2, 2);
    uint32_t first = scene_node(scene, NONE, NODE_REGION, "first");
    uint32_t second = scene_node(scene, NONE, NODE_REGION, "second");
    scene_work(scene, 0, first, 3);
    scene_work(scene, 1, first, 1);
    if (meets_between)
        meet(scene, NONE, 10);
    scene_work(scene, 0, second, 1);
    scene_work(scene, 1, second, 3);
    meet(scene, NONE, 20);
    return scene;
}

static void taking_turns_costs_only_if_ranks_wait(void **state)
{
    (void)state;
    const struct expected both[] = {{"imbalance", 0, "first", 1}, {"imbalance", 1, "second", 1}};
    expect_all(job_in_turns(true), both, COUNT_OF(both));
    expect_health(job_in_turns(false));
}

static struct scene *job_with_input(bool shared_out)
{
    struct scene *scene = scene_create(4, 4);
    scene_work(scene, shared_out ? EACH_RANK : 0, scene_node(scene, NONE, NODE_REGION, "read"),
               shared_out ? 1 : 4);
    meet(scene, NONE, 10);
    scene_work(scene, EACH_RANK, NONE, 6);
    meet(scene, NONE, 20);
    return scene;
}

static void a_serial_section_is_found(void **state)
{
    (void)state;
    expect(job_with_input(false), (struct expected){"serial", 0, "read", 3});
    expect_health(job_with_input(true));
}

static struct scene *job_with_calls(const char *name, uint64_t calls, double seconds,
                                    uint64_t bytes)
{
    struct scene *scene = plain_job(0);
    scene_calls(scene, EACH_RANK, scene_site(scene, NONE, name, 30), calls, seconds, bytes);
    return scene;
}

static void a_flood_of_small_messages_is_found(void **state)
{
    (void)state;
    expect(job_with_calls("MPI_Send", 1000000, 2, 8),
           (struct expected){"small_messages", 0, "MPI_Send at step app.c:30", 1.8});
    expect_health(job_with_calls("MPI_Send", 1000, 0.1, 8000));
    expect_health(job_with_calls("MPI_Send", 1000000, 2, 8000));
    /* Each call takes far longer than any latency, so packing would not help. */
    expect_health(job_with_calls("MPI_Send", 2000, 2, 8));
}

static void time_that_may_be_waiting_is_not_called_transfer(void **state)
{
    (void)state;
    expect_saying(job_with_calls("MPI_Allreduce", 100, 6, 8),
                  (struct expected){"communication", 0, "MPI_Allreduce at step app.c:30", 6}, true,
                  "does not tell how much of it is waiting");
    expect_saying(job_with_calls("MPI_Allreduce", 200000, 2, 8),
                  (struct expected){"small_messages", 0, "MPI_Allreduce at step app.c:30", 1.8},
                  true, "does not tell how much of it is waiting");
}

static void busy_polling_is_found(void **state)
{
    (void)state;
    expect(job_with_calls("MPI_Testany", 20000000, 2, 0),
           (struct expected){"polling", 0, "MPI_Testany at step app.c:30", 2});

    struct scene *overlapping = plain_job(0);
    scene_work(overlapping, EACH_RANK, NONE, 10);
    scene_calls(overlapping, EACH_RANK, scene_site(overlapping, NONE, "MPI_Test", 30), 1000000, 1,
                0);
    expect_health(overlapping);
}

static void polling_for_a_slow_rank_is_part_of_that_finding(void **state)
{
    (void)state;
    struct scene *scene = scene_create(2, 2);
    uint32_t work = scene_node(scene, NONE, NODE_REGION, "work");
    scene_work(scene, EACH_RANK, work, 4);
    meet(scene, NONE, 10);
    scene_work(scene, 1, work, 4);
    scene_work(scene, 0, NONE, 1);
    scene_calls(scene, 0, scene_site(scene, NONE, "MPI_Test", 20), 30000000, 3, 0);
    meet(scene, NONE, 30);
    expect(scene, (struct expected){"imbalance", 1, "work", 2});
}

static void slow_file_io_is_found(void **state)
{
    (void)state;
    expect(job_with_calls("MPI_File_write_at", 125000, 3, 100),
           (struct expected){"file_io", 0, "MPI_File_write_at at step app.c:30", 2.9});
    expect_verdict(job_with_calls("MPI_File_write_at", 10, 3, 100000000), "lose much");
}

static void other_costly_communication_is_not_called_healthy(void **state)
{
    (void)state;
    expect(job_with_calls("MPI_Alltoall", 100, 6, 1 << 24),
           (struct expected){"communication", 0, "MPI_Alltoall at step app.c:30", 6});
    expect_health(job_with_calls("MPI_Alltoall", 100, 1, 1 << 24));
}

/* Two phases of 4 s, in which ranks from `first` to `last` are slower by these factors. */
static struct scene *job_on_hosts(int ranks, int first, int last, const double slowdown[2])
{
    struct scene *scene = scene_create(ranks, 4);
    for (uint32_t phase = 0; phase < 2; phase++) {
        scene_work(scene, EACH_RANK, NONE, 4);
        for (int rank = first; rank <= last; rank++)
            scene_work(scene, rank, NONE, 4 * (slowdown[phase] - 1));
        meet(scene, NONE, 10 + phase);
    }
    return scene;
}

static void a_slow_host_is_told_from_slow_code(void **state)
{
    (void)state;
    static const double throughout[] = {1.5, 1.5}, in_one[] = {1, 2}, none[] = {1, 1};
    const char *second = "the code before MPI_Allreduce at step app.c:11";
    expect(job_on_hosts(16, 8, 11, throughout), (struct expected){"slow_host", 8, "node2", 4});
    expect(job_on_hosts(3000, 2400, 2403, throughout),
           (struct expected){"slow_host", 2400, "node600", 4});
    expect(job_on_hosts(16, 8, 11, in_one), (struct expected){"imbalance", 8, second, 3});
    expect_health(job_on_hosts(16, 8, 11, none));

    const struct expected across_hosts[] = {
        {"imbalance", 6, "the code before MPI_Allreduce at step app.c:10", 1.5},
        {"imbalance", 6, second, 1.5}};
    expect_all(job_on_hosts(16, 6, 9, throughout), across_hosts, COUNT_OF(across_hosts));
}

static void shared_cores_come_first_and_taint_the_rest(void **state)
{
    (void)state;
    struct scene *sharing = plain_job(4), *twin = plain_job(0);
    scene_rank(sharing, 2)->totals[TOTAL_CORE_WAIT] = 2000000000;
    const struct expected both[] = {{"shared_cores", 2, "node0", 2}, plain_imbalance};
    expect_all(sharing, both, COUNT_OF(both));
    scene_rank(twin, 1)->totals[TOTAL_CORE_WAIT] = 20000000;
    expect_health(twin);
}

static void samples_are_stretched_over_the_wait_for_a_core(void **state)
{
    (void)state;
    struct scene *scene = annotated_job(NODE_SAMPLE, 4);
    for (int id = 0; id < 2; id++) {
        struct rank *rank = scene_rank(scene, id);
        rank->totals[TOTAL_CORE_WAIT] = rank->totals[TOTAL_RUN] / 4 * 3;
        for (uint32_t node = 0; node < 5; node++)
            rank->columns[BUILT_IN_METRICS].values[node] /= 4;
    }
    const struct expected both[] = {{"shared_cores", 0, "node0", 9.75},
                                    {"imbalance", 1, "refine", 2}};
    expect_all(scene, both, COUNT_OF(both));
}

static struct scene *threaded_job(double uneven)
{
    struct scene *scene = scene_create(2, 2);
    scene_parallel(scene, scene_node(scene, NONE, NODE_PARALLEL, "large"), 6, 0.25);
    scene_parallel(scene, scene_node(scene, NONE, NODE_PARALLEL, "small"), 4, uneven);
    meet(scene, NONE, 10);
    return scene;
}

static void imbalance_among_threads_is_found(void **state)
{
    (void)state;
    expect(threaded_job(2), (struct expected){"thread_imbalance", 0, "small", 2.25});
    expect_health(threaded_job(0.25));
}

static void evidence_is_quoted_for_a_shell(void **state)
{
    (void)state;
    struct scene *scene = scene_create(2, 2);
    scene_work(scene, 1, scene_node(scene, NONE, NODE_REGION, "$(it's)"), 1);
    meet(scene, NONE, 10);
    struct analysis analysis = analyse(scene);
    g_autofree char *command = finding_command(&analysis.findings[0], "my run");
    assert_string_equal(command, "h5-report ranks --node='$(it'\\''s)' 'my run'");
    analysis_clear(&analysis);
}

static void a_devices_time_is_not_blamed_for_the_hosts(void **state)
{
    (void)state;
    struct scene *scene = annotated_job(NODE_REGION, 4);
    uint32_t refine =
        scene_node(scene, scene_node(scene, NONE, NODE_REGION, "main"), NODE_REGION, "refine");
    scene_offload(scene, 1, scene_node(scene, refine, NODE_DEVICE, "gemm"), 30);
    scene_offload(scene, 0, scene_node(scene, NONE, NODE_DEVICE, "fill"), 50);
    expect(scene, (struct expected){"imbalance", 1, "refine", 2});
}

static void another_runtimes_calls_are_no_communication(void **state)
{
    (void)state;
    struct scene *scene = plain_job(0);
    scene_work(scene, EACH_RANK, scene_node(scene, NONE, NODE_CALL, "synchronize"), 20);
    scene_calls(scene, EACH_RANK, scene_site(scene, NONE, "MPI_Alltoall", 30), 100, 1, 1 << 24);
    expect_health(scene);
}

static void a_counter_of_the_program_is_not_taken_for_the_threads_imbalance(void **state)
{
    (void)state;
    struct scene *scene = threaded_job(2);
    struct profile_file *file = scene_finish(scene);
    const struct profile *profile = profile_file_profile(file);
    profile->metrics[profile_find_metric(profile, "thread_imbalance")].role = ROLE_COUNTER;
    struct analysis analysis;
    assert_int_equal(analysis_make(&analysis, file), STATUS_OK);
    assert_true(analysis.healthy);
    analysis_clear(&analysis);
    scene_destroy(scene);
}

static void a_call_that_blocks_or_reads_a_status_is_no_poll(void **state)
{
    (void)state;
    expect(job_with_calls("MPI_Win_test", 20000000, 2, 0),
           (struct expected){"polling", 0, "MPI_Win_test at step app.c:30", 2});
    expect_health(job_with_calls("MPI_Waitsome", 20000000, 2, 0));
    expect_health(job_with_calls("MPI_Test_cancelled", 20000000, 2, 0));
}

/* A receive's message counts at its send, but a get has no send. */
static void small_messages_through_a_window_count_in_every_form(void **state)
{
    (void)state;
    static const char *const names[] = {"MPI_Get", "MPI_Rget", "MPI_Get_c", "MPI_Get_accumulate"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        g_autofree char *where = g_strconcat(names[i], " at step app.c:30", NULL);
        expect(job_with_calls(names[i], 1000000, 2, 8),
               (struct expected){"small_messages", 0, where, 1.8});
    }
    expect_health(job_with_calls("MPI_Recv", 1000000, 2, 8));
}

static void the_calls_that_serve_small_messages_add_to_their_cost(void **state)
{
    (void)state;
    static const char *const names[] = {"MPI_Waitall", "MPI_Irecv", "MPI_Irecv_c", "MPI_Imrecv"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct scene *scene = job_with_calls("MPI_Isend", 1000000, 1, 8);
        scene_calls(scene, EACH_RANK, scene_site(scene, NONE, names[i], 40), 1000000, 1, 0);
        expect(scene, (struct expected){"small_messages", 0, "MPI_Isend at step app.c:30", 1.8});
    }
}

/* Rank 1 comes 3 s late to a call that then takes 2 s. The others wait for it in that call. */
static void waiting_in_a_collective_file_call_is_no_slow_file(void **state)
{
    (void)state;
    static const char *const names[] = {"MPI_File_write_all", "MPI_File_read_ordered_c",
                                        "MPI_File_open", "MPI_File_preallocate"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct scene *scene = scene_create(2, 2);
        uint32_t site = scene_site(scene, NONE, names[i], 30);
        scene_work(scene, 1, scene_node(scene, NONE, NODE_REGION, "pack"), 3);
        scene_meet(scene, site, NONE);
        scene_calls(scene, EACH_RANK, site, 1, 2, 0);
        g_autofree char *where = g_strconcat(names[i], " at step app.c:30", NULL);
        const struct expected both[] = {{"file_io", 0, where, 2}, {"serial", 1, "pack", 1.5}};
        expect_all(scene, both, COUNT_OF(both));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(efficiencies_follow_their_definitions),
        cmocka_unit_test(ranks_are_compared_only_when_that_is_fair),
        cmocka_unit_test(a_short_run_is_not_judged),
        cmocka_unit_test(imbalance_is_found_from_calls_alone),
        cmocka_unit_test(imbalance_is_found_without_the_ranks_rows),
        cmocka_unit_test(imbalance_after_the_last_call_is_found),
        cmocka_unit_test(the_slow_code_is_blamed_not_the_largest_or_the_waiting),
        cmocka_unit_test(a_few_samples_blame_no_function),
        cmocka_unit_test(time_that_may_be_waiting_is_not_called_transfer),
        cmocka_unit_test(samples_sharpen_a_region),
        cmocka_unit_test(taking_turns_costs_only_if_ranks_wait),
        cmocka_unit_test(imbalance_among_threads_is_found),
        cmocka_unit_test(a_serial_section_is_found),
        cmocka_unit_test(a_flood_of_small_messages_is_found),
        cmocka_unit_test(busy_polling_is_found),
        cmocka_unit_test(polling_for_a_slow_rank_is_part_of_that_finding),
        cmocka_unit_test(slow_file_io_is_found),
        cmocka_unit_test(other_costly_communication_is_not_called_healthy),
        cmocka_unit_test(a_slow_host_is_told_from_slow_code),
        cmocka_unit_test(shared_cores_come_first_and_taint_the_rest),
        cmocka_unit_test(samples_are_stretched_over_the_wait_for_a_core),
        cmocka_unit_test(evidence_is_quoted_for_a_shell),
        cmocka_unit_test(a_devices_time_is_not_blamed_for_the_hosts),
        cmocka_unit_test(another_runtimes_calls_are_no_communication),
        cmocka_unit_test(a_counter_of_the_program_is_not_taken_for_the_threads_imbalance),
        cmocka_unit_test(a_call_that_blocks_or_reads_a_status_is_no_poll),
        cmocka_unit_test(small_messages_through_a_window_count_in_every_form),
        cmocka_unit_test(the_calls_that_serve_small_messages_add_to_their_cost),
        cmocka_unit_test(waiting_in_a_collective_file_call_is_no_slow_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
