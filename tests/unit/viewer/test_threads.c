/* OpenMP's efficiencies and findings, on made-up jobs of two ranks with four threads each. */
#include "tests/unit/viewer/expect.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

struct step {
    double serial, time, imbalance, locks;
};

static void run_team(struct scene *scene, int rank, uint32_t team, struct step step)
{
    scene_work(scene, rank, NONE, step.serial);
    scene_work(scene, rank, team, step.time);
    scene_measure(scene, rank, team, ROLE_PEAK_THREADS, 4);
    scene_measure(scene, rank, team, ROLE_SERIAL_BEFORE, step.serial);
    scene_measure(scene, rank, team, ROLE_PARALLEL_TIME, step.time);
    scene_measure(scene, rank, team, ROLE_PARALLEL_WORK, step.time - step.imbalance - step.locks);
    scene_measure(scene, rank, team, ROLE_THREAD_IMBALANCE, step.imbalance);
    scene_measure(scene, rank, team, ROLE_LOCK_DELAY, step.locks);
}

static struct scene *job_of(struct step first, struct step second)
{
    struct scene *scene = scene_create(2, 2);
    uint32_t team = scene_node(scene, NONE, NODE_PARALLEL, "team");
    run_team(scene, 0, team, first);
    run_team(scene, 1, team, second);
    scene_meet(scene, scene_site(scene, NONE, "MPI_Barrier", 10), NONE);
    return scene;
}

static struct scene *even_job(struct step step)
{
    return job_of(step, step);
}

static void the_factors_are_those_of_the_manual(void **state)
{
    (void)state;
    struct analysis analysis = analyse(even_job((struct step){4, 6, 2, 1}));
    const struct thread_efficiency *found = &analysis.thread_efficiency;
    assert_true(found->is_known);
    assert_float_equal(found->serial_code, 0.7, 1e-6);
    assert_float_equal(found->locks, 6.0 / 7, 1e-6);
    assert_float_equal(found->barriers, 4.0 / 6, 1e-6);
    assert_float_equal(found->whole, 0.4, 1e-6);
    assert_float_equal(analysis.efficiency.parallel, 1, 1e-6);
    analysis_clear(&analysis);
}

static void serial_code_gains_what_sharing_it_would(void **state)
{
    (void)state;
    expect(even_job((struct step){4, 6, 0, 0}),
           (struct expected){"idle_threads", 0, "the code before team", 3});
    expect_health(even_job((struct step){1, 9, 0, 0}));
}

static void the_end_of_the_run_is_serial_code_too(void **state)
{
    (void)state;
    struct scene *scene = even_job((struct step){1, 6, 0, 0});
    scene_work(scene, EACH_RANK, NONE, 3);
    expect(scene,
           (struct expected){"idle_threads", 0, "the code after the last parallel region", 3});
}

static void setup_on_one_rank_is_not_found_twice(void **state)
{
    (void)state;
    const struct step with_setup = {4, 6, 0, 0}, without = {0, 6, 0, 0};
    assert_float_equal(gain_of(job_of(with_setup, without), "idle_threads"), 0, 0);
    assert_float_equal(gain_of(job_of(with_setup, without), "imbalance"), 2, 1e-6);
}

static void time_in_mpi_or_with_a_device_is_not_serial_code(void **state)
{
    (void)state;
    struct scene *scene = even_job((struct step){0, 6, 0, 0});
    scene_calls(scene, EACH_RANK, scene_site(scene, NONE, "MPI_Alltoall", 30), 100, 5, 1 << 24);
    scene_work(scene, EACH_RANK, scene_node(scene, NONE, NODE_CALL, "synchronize"), 5);
    assert_float_equal(gain_of(scene, "idle_threads"), 0, 0);
}

static void a_rare_call_to_a_threaded_library_makes_no_threaded_program(void **state)
{
    (void)state;
    expect_health(even_job((struct step){10, 0.1, 0, 0}));
}

static void a_loss_counts_until_another_rank_is_the_busiest(void **state)
{
    (void)state;
    const struct step busy = {0, 10, 0, 0};
    assert_float_equal(gain_of(job_of(busy, (struct step){0, 9, 6, 0}), "thread_imbalance"), 0, 0);
    assert_float_equal(gain_of(job_of(busy, (struct step){0, 13, 6, 0}), "thread_imbalance"), 3,
                       1e-6);
}

static void several_small_losses_are_not_health(void **state)
{
    (void)state;
    expect_verdict(even_job((struct step){1.2, 8.8, 0.9, 0.9}), "OpenMP threads lose much");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_factors_are_those_of_the_manual),
        cmocka_unit_test(serial_code_gains_what_sharing_it_would),
        cmocka_unit_test(the_end_of_the_run_is_serial_code_too),
        cmocka_unit_test(setup_on_one_rank_is_not_found_twice),
        cmocka_unit_test(time_in_mpi_or_with_a_device_is_not_serial_code),
        cmocka_unit_test(a_rare_call_to_a_threaded_library_makes_no_threaded_program),
        cmocka_unit_test(a_loss_counts_until_another_rank_is_the_busiest),
        cmocka_unit_test(several_small_losses_are_not_health),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
