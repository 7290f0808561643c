/* Ranks are compared only with those that run the same code. */
#include "tests/unit/viewer/expect.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void expect_roles(struct scene *scene, const char *expected)
{
    struct analysis analysis = analyse(scene);
    g_autoptr(GString) labels = g_string_new(NULL);
    for (uint32_t i = 0; analysis.roles.count > 1 && i < analysis.roles.count; i++)
        label_rank_role(g_string_append(labels, i ? "; " : ""), &analysis.roles, i);
    assert_string_equal(labels->str, expected);
    analysis_clear(&analysis);
}

/* Rank 0 only waits. Rank 2 works for `extra` longer than the other workers. */
static struct scene *managed_job(int ranks, double extra)
{
    struct scene *scene = scene_create(ranks, ranks);
    for (int rank = 1; rank < ranks; rank++)
        scene_work(scene, rank, NONE, rank == 2 ? 6 + extra : 6);
    scene_meet(scene, scene_site(scene, NONE, "MPI_Gather", 10), NONE);
    return scene;
}

static void workers_are_not_compared_with_their_manager(void **state)
{
    (void)state;
    expect_roles(managed_job(4, 0), "rank 0; ranks 1-3");
    expect_verdict(managed_job(4, 0), "the working ranks are balanced");
    expect_health(managed_job(16, 0));
    expect_saying(
        managed_job(4, 3),
        (struct expected){"imbalance", 2, "the code before MPI_Gather at step app.c:10", 2}, false,
        "the others of its role spend 6.00 s");
}

/* Every fourth rank computes a mesh for `seconds`, and the others particles for 4 s. */
static struct scene *coupled_job(int ranks, double seconds)
{
    struct scene *scene = scene_create(ranks, ranks);
    uint32_t mesh = scene_site_in(scene, NONE, "MPI_Sendrecv", "mesh", 10);
    uint32_t particles = scene_site_in(scene, NONE, "MPI_Sendrecv", "particles", 20);
    for (int rank = 0; rank < ranks; rank++) {
        bool has_mesh = rank % 4 == 3;
        scene_work(scene, rank, NONE, has_mesh ? seconds : 4);
        scene_calls(scene, rank, has_mesh ? mesh : particles, 10, has_mesh ? 0 : seconds - 4, 8);
    }
    return scene;
}

static void a_role_that_waits_for_another_is_no_serial_section(void **state)
{
    (void)state;
    expect_roles(coupled_job(4, 4), "ranks 0-2 (particles); rank 3 (mesh)");
    expect_health(coupled_job(4, 4));
    expect_saying(
        coupled_job(4, 8),
        (struct expected){"role_imbalance", 3, "the code before MPI_Sendrecv at mesh app.c:10", 3},
        false, "Shift ranks");
}

static void a_large_job_has_its_roles_estimated(void **state)
{
    (void)state;
    struct analysis analysis = analyse(coupled_job(6000, 8));
    assert_int_equal(analysis.roles.count, 2);
    assert_false(analysis.roles.is_whole);
    assert_float_equal(analysis.roles.roles[1].size, 1500, 15);
    assert_int_equal(analysis.count, 1);
    assert_float_equal(analysis.findings[0].gain / 1e9, 3, 0.02);
    analysis_clear(&analysis);
    expect_health(managed_job(6000, 0));
}

static void executables_and_regions_make_roles(void **state)
{
    (void)state;
    struct scene *programs = scene_create(4, 4), *regions = scene_create(4, 4);
    for (int rank = 0; rank < 4; rank++) {
        const char *name = rank < 2 ? "ocean" : "air";
        g_strlcpy(scene_rank(programs, rank)->executable, name, EXECUTABLE_SIZE);
        scene_work(programs, rank, NONE, 1);
        scene_work(regions, rank, scene_node(regions, NONE, NODE_REGION, name), 1);
    }
    expect_roles(programs, "ranks 0-1 (ocean); ranks 2-3 (air)");
    expect_roles(regions, "ranks 0-1 (ocean); ranks 2-3 (air)");
}

/* Even ranks send first, and odd ones receive first. Rank 1 works for `extra` longer. */
static struct scene *job_in_pairs(double extra)
{
    struct scene *scene = scene_create(2, 2);
    scene_work(scene, EACH_RANK, NONE, 4);
    scene_work(scene, 1, NONE, extra);
    scene_calls(scene, 0, scene_site(scene, NONE, "MPI_Send", 10), 10, extra, 8);
    scene_calls(scene, 0, scene_site(scene, NONE, "MPI_Recv", 11), 10, 0, 8);
    scene_calls(scene, 1, scene_site(scene, NONE, "MPI_Recv", 13), 10, 0, 8);
    scene_calls(scene, 1, scene_site(scene, NONE, "MPI_Send", 14), 10, 0, 8);
    return scene;
}

static void the_order_of_send_and_receive_makes_no_role(void **state)
{
    (void)state;
    expect_roles(job_in_pairs(2), "");
    expect_health(job_in_pairs(0));
    expect_saying(job_in_pairs(2),
                  (struct expected){"imbalance", 1, "the code before MPI_Recv at step app.c:13", 1},
                  false, "app.c:13; the other rank waits.");
}

/* As in LAMMPS without periodic boundaries: both make both calls, but each begins with another. */
static void the_order_of_the_same_calls_makes_no_serial_section(void **state)
{
    (void)state;
    struct scene *scene = scene_create(2, 2);
    uint32_t sites[] = {scene_site(scene, NONE, "MPI_Recv", 10),
                        scene_site(scene, NONE, "MPI_Send", 11)};
    for (int rank = 0; rank < 2; rank++) {
        scene_work(scene, rank, NONE, rank ? 2 : 6);
        scene_calls(scene, rank, sites[rank], 10, rank ? 4 : 0, 8);
        scene_work(scene, rank, NONE, 0.1);
        scene_calls(scene, rank, sites[1 - rank], 10, 0, 8);
    }
    expect(scene,
           (struct expected){"imbalance", 0, "the code before MPI_Recv at step app.c:10", 2});
}

/* The light role spends most of its run in the call that both make. */
static struct scene *job_that_meets(void)
{
    struct scene *scene = scene_create(4, 4);
    for (int rank = 0; rank < 4; rank++) {
        scene_work(scene, rank, NONE, rank < 2 ? 6 : 2);
        scene_calls(scene, rank,
                    scene_site_in(scene, NONE, "MPI_Allreduce", rank < 2 ? "ocean" : "air",
                                  rank < 2 ? 10 : 20),
                    10, 0, 8);
    }
    scene_meet(scene, scene_site(scene, NONE, "MPI_Barrier", 30), NONE);
    return scene;
}

static void a_role_is_known_by_its_work_however_long_it_waits(void **state)
{
    (void)state;
    expect_roles(job_that_meets(), "ranks 0-1 (ocean); ranks 2-3 (air)");
    expect(job_that_meets(),
           (struct expected){"role_imbalance", 0, "the code before MPI_Allreduce at ocean app.c:10",
                             2});
}

static void a_light_stage_among_unlike_ranks_is_no_manager(void **state)
{
    (void)state;
    const char *functions[] = {"read", "filter", "draw"};
    struct scene *scene = scene_create(3, 3);
    for (int rank = 0; rank < 3; rank++) {
        scene_work(scene, rank, NONE, rank == 1 ? 1 : 4);
        scene_calls(
            scene, rank,
            scene_site_in(scene, NONE, "MPI_Sendrecv", functions[rank], 10 + (uint32_t)rank), 10,
            rank == 1 ? 3 : 0, 8);
    }
    expect_roles(scene, "");
}

/* Each rank calls its left neighbour and then its right one, so rank 0 has its work before the
 * second call. It has 2 s more than the others. */
static struct scene *job_in_a_row(const char *function, uint32_t line)
{
    struct scene *scene = scene_create(4, 4);
    uint32_t left = scene_site(scene, NONE, "MPI_Sendrecv", 10);
    uint32_t right = scene_site_in(scene, NONE, "MPI_Sendrecv", function, line);
    for (int rank = 0; rank < 4; rank++) {
        scene_work(scene, rank, NONE, rank ? 4 : 6);
        if (rank > 0)
            scene_calls(scene, rank, left, 10, 2, 8);
        if (rank < 3)
            scene_calls(scene, rank, right, 10, 0, 8);
    }
    return scene;
}

static void a_boundary_rank_is_no_serial_section_wherever_its_call_is(void **state)
{
    (void)state;
    expect_saying(
        job_in_a_row("right", 20),
        (struct expected){"imbalance", 0, "the code before MPI_Sendrecv at right app.c:20", 1.5},
        false, "the others wait.");
    expect(job_in_a_row("step", 5),
           (struct expected){"imbalance", 0, "the code before MPI_Sendrecv at step app.c:5", 1.5});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(workers_are_not_compared_with_their_manager),
        cmocka_unit_test(a_role_that_waits_for_another_is_no_serial_section),
        cmocka_unit_test(a_large_job_has_its_roles_estimated),
        cmocka_unit_test(executables_and_regions_make_roles),
        cmocka_unit_test(the_order_of_send_and_receive_makes_no_role),
        cmocka_unit_test(the_order_of_the_same_calls_makes_no_serial_section),
        cmocka_unit_test(a_role_is_known_by_its_work_however_long_it_waits),
        cmocka_unit_test(a_light_stage_among_unlike_ranks_is_no_manager),
        cmocka_unit_test(a_boundary_rank_is_no_serial_section_wherever_its_call_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
