/* The findings binding and memory_growth on made-up hosts and histories, and the list of checks. */
#include "tests/unit/viewer/expect.h"
#include "tools/analysis/growth.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <glib.h>
#include <math.h>

#define MIB 1048576.0

enum { RUN = 10, BINS = 48 };

/* Each rank works for the whole run, on a host of `cpus`. */
static struct scene *job_on(int ranks, int ranks_per_host, uint32_t cpus, const char *launcher)
{
    struct scene *scene = scene_create(ranks, ranks_per_host);
    scene_work(scene, EACH_RANK, NONE, RUN);
    if (launcher)
        scene_fact(scene, FACT_LAUNCHER, launcher);
    for (int id = 0; id < ranks; id++) {
        struct rank *rank = scene_rank(scene, id);
        rank_open_entries(rank, &rank_tables[TABLE_CPU_SETS], 16);
        rank_open_entries(rank, &rank_tables[TABLE_PLACEMENTS], 8);
        rank->cpu_ranges[0] = (struct cpu_range){CPUS_OF_HOST, 0, cpus - 1};
        rank->cpu_ranges[1] = (struct cpu_range){CPUS_OF_LAUNCHER, 0, cpus - 1};
        rank->cpu_range_count = 2;
        rank->placement_count = 0;
    }
    return scene;
}

/* Adds threads that are always ready, and have a CPU for `seconds`. The rank started with the CPUs
 * of its first. */
static void pin(struct scene *scene, int id, int threads, uint32_t first, uint32_t last,
                double seconds)
{
    struct rank *rank = scene_rank(scene, id);
    if (!rank->placement_count) {
        rank->cpu_ranges[rank->cpu_range_count++] = (struct cpu_range){CPUS_AT_START, first, last};
        rank->totals[TOTAL_CORE_WAIT] = (uint64_t)((RUN - seconds) * 1e9) + 1;
    }
    uint32_t set = rank->cpu_range_count++;
    rank->cpu_ranges[set] = (struct cpu_range){set, first, last};
    for (int i = 0; i < threads; i++, rank->placement_count++)
        rank->placements[rank->placement_count] =
            (struct placement){.tid = 100 + (int32_t)rank->placement_count,
                               .is_main = !rank->placement_count,
                               .cpu_set = set,
                               .count = 1,
                               .at_once = 1,
                               .cpu_time = (uint64_t)(seconds * 1e9),
                               .core_wait = (uint64_t)((RUN - seconds) * 1e9),
                               .watched = (uint64_t)(RUN * 1e9)};
}

/* CPUs 0 and 1 are one core, and so on. */
static void pair_cpus(struct scene *scene, uint32_t cpus)
{
    struct rank *rank = scene_rank(scene, 0);
    rank_open_entries(rank, &rank_tables[TABLE_TOPOLOGY], cpus);
    for (uint32_t cpu = 0; cpu < cpus; cpu++)
        rank->host_cpus[cpu] = (struct host_cpu){.cpu = cpu, .core = (int32_t)cpu / 2};
}

static void each_launcher_has_its_flag(void **state)
{
    (void)state;
    static const char *const flags[][2] = {
        {"openmpi", "`mpirun --map-by slot:PE=4 --bind-to core`"},
        {"hydra", "`mpiexec -bind-to core:4`"},
        {"intel", "`I_MPI_PIN_DOMAIN=auto`"},
        {"flux", "`flux run --cores-per-task=4 -o cpu-affinity=per-task`"},
        {"pals", "`mpiexec --depth 4 --cpu-bind depth`"},
        {"slurm", "`srun --cpus-per-task=4 --threads-per-core=1`"},
        {NULL, "taskset or numactl in a script, or a flag of the launcher."}};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        struct scene *scene = job_on(2, 2, 4096, flags[i][0]);
        pin(scene, 0, 4, 2000, 2000, 2.5);
        pin(scene, 1, 4, 2001, 2001, 2.5);
        expect_saying(scene, (struct expected){"binding", 0, "node0", 7.5}, false, flags[i][1]);
    }
}

static void a_small_host_gives_back_less(void **state)
{
    (void)state;
    struct scene *scene = job_on(1, 1, 2, "hydra");
    pin(scene, 0, 4, 0, 0, 2.5);
    expect_saying(scene, (struct expected){"binding", 0, "node0", 5}, false,
                  "core:2`, in place of any other binding. The host has cores for only 2 threads "
                  "per rank.");
}

static void a_full_host_has_shared_cores(void **state)
{
    (void)state;
    struct scene *scene = job_on(2, 2, 2, "openmpi");
    pin(scene, 0, 4, 0, 0, 2.5);
    pin(scene, 1, 4, 1, 1, 2.5);
    expect_saying(scene, (struct expected){"shared_cores", 0, "node0", 7.5}, false,
                  "8 busy threads on the 2 CPUs of node0. Run fewer ranks or threads");
}

static void threads_with_room_wait_for_other_programs(void **state)
{
    (void)state;
    struct scene *scene = job_on(1, 1, 8, "openmpi");
    pin(scene, 0, 4, 0, 3, 5);
    expect_saying(scene, (struct expected){"shared_cores", 0, "node0", 5}, false,
                  "a core that nothing else uses");
}

static void uneven_teams_are_left_unbound(void **state)
{
    (void)state;
    struct scene *scene = job_on(2, 2, 5, "openmpi");
    pin(scene, 0, 4, 0, 0, 2.5);
    pin(scene, 1, 1, 1, 1, RUN);
    scene_rank(scene, 1)->totals[TOTAL_USEFUL] = 2500000000;
    scene_rank(scene, 1)->totals[TOTAL_MPI] = 7500000000;
    struct analysis analysis = analyse(scene);
    assert_string_equal(analysis.findings[0].kind->name, "binding");
    assert_non_null(strstr(analysis.findings[0].text, "`mpirun --bind-to none`"));
    analysis_clear(&analysis);
}

static void a_crowd_that_the_run_does_not_wait_for_gains_nothing(void **state)
{
    (void)state;
    struct scene *scene = job_on(2, 2, 8, "openmpi");
    pin(scene, 0, 4, 0, 0, 2.5);
    pin(scene, 1, 1, 1, 1, RUN);
    expect_health(scene);
}

static void hardware_threads_of_one_core_are_too_few(void **state)
{
    (void)state;
    for (int variant = 0; variant < 4; variant++) {
        uint32_t cpus = variant == 1 ? 2 : 8;
        struct scene *scene = job_on(2, 2, cpus, "slurm");
        pin(scene, 0, 1, 0, 0, RUN);
        pin(scene, 1, 1, variant == 2 ? 2 : 1, variant == 2 ? 2 : 1, RUN);
        if (variant != 3)
            pair_cpus(scene, cpus);
        if (variant)
            expect_health(scene);
        else
            expect_saying(scene, (struct expected){"binding", 0, "node0", 5}, true,
                          "CPUs 0-1, which are hardware threads of only 1 core, while the job "
                          "leaves 3 cores of node0 idle. Start the job with `srun "
                          "--cpus-per-task=1 --threads-per-core=1`");
    }
}

static void unbound_ranks_collide_on_the_first_place_of_openmp(void **state)
{
    (void)state;
    struct scene *scene = job_on(2, 2, 8, "hydra");
    scene_fact(scene, FACT_LAUNCHER_BINDS, "no");
    scene_fact(scene, FACT_OPENMP_BINDING, "OMP_PROC_BIND=CLOSE");
    for (int id = 0; id < 2; id++)
        for (uint32_t cpu = 0; cpu < 2; cpu++)
            pin(scene, id, 1, cpu, cpu, 5);
    expect_saying(scene, (struct expected){"binding", 0, "node0", 5}, false,
                  " idle. Start the job with `mpiexec -bind-to core:2`");
}

/* Only some of a host's ranks are among those that are read first. */
static void a_host_of_a_large_job_is_judged_whole(void **state)
{
    (void)state;
    enum { RANKS = 1200, PER_HOST = 600 };
    for (uint32_t cpus = PER_HOST / 2; cpus <= PER_HOST; cpus *= 2) {
        struct scene *scene = job_on(RANKS, PER_HOST, cpus, "openmpi");
        for (int id = 0; id < RANKS; id++)
            pin(scene, id, 1, (uint32_t)id % PER_HOST / 2, (uint32_t)id % PER_HOST / 2, 5);
        expect(scene,
               (struct expected){cpus == PER_HOST ? "binding" : "shared_cores", 0, "node0", 5});
    }
}

/* Each gives MiB at a share of the run. */
static double leak(double t)
{
    return 20 + 400 * t;
}

static double late_leak(double t)
{
    return 20 + 400 * fmax(t - 0.45, 0);
}

static double sudden_leak(double t)
{
    return 20 + 4000 * fmax(t - 0.75, 0);
}

static double leak_that_is_freed(double t)
{
    return t < 1 ? leak(t) : 20;
}

static double leak_with_buffers(double t)
{
    return leak(t) + (lround(t * BINS) % 4 ? 0 : 100);
}

static double doubling(double t)
{
    return 20 * exp2(5 * t);
}

static double start_up(double t)
{
    return 20 + 1000 * fmin(t, 0.7);
}

static double filling_cache(double t)
{
    return 20 + 400 * (1 - exp(-4 * t));
}

static double one_step(double t)
{
    return t < 0.9 ? 20 : 2000;
}

static double three_steps(double t)
{
    return 20 + 300 * floor(t * 3.99);
}

static double sawtooth(double t)
{
    return 20 + 400 * fmod(t * 3.3, 1);
}

static double trickle(double t)
{
    return 20 + 25 * t;
}

static double small_beside_the_rest(double t)
{
    return 4000 + 100 * t;
}

static void give_history(struct rank *rank, double (*level)(double), int phases)
{
    rank_open_entries(rank, &rank_tables[TABLE_BINS], BINS);
    uint64_t length = (uint64_t)(RUN * 1e9) / BINS;
    for (int i = 0; i < BINS; i++)
        rank->bins[i] = (struct bin){.start = (uint64_t)i * length,
                                     .duration = length,
                                     .anonymous = (uint64_t)(level((i + 1.0) / BINS) * MIB),
                                     .paths = UINT64_C(1) << i * phases / BINS};
}

static bool grows(double (*level)(double), int phases, bool finished)
{
    struct rank rank = {.finished = finished};
    give_history(&rank, level, phases);
    bool found = growth_find(&rank, &(struct growth){0});
    rank_clear(&rank);
    return found;
}

static void only_steady_growth_is_a_leak(void **state)
{
    (void)state;
    double (*const leaks[])(double) = {leak, late_leak, leak_that_is_freed, leak_with_buffers,
                                       doubling};
    double (*const others[])(double) = {
        start_up, filling_cache, one_step,    three_steps,
        sawtooth, trickle,       sudden_leak, small_beside_the_rest};
    for (size_t i = 0; i < COUNT_OF(leaks); i++)
        if (!grows(leaks[i], 1, true))
            fail_msg("leak %zu is missed", i);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (grows(others[i], 1, true))
            fail_msg("pattern %zu is taken for a leak", i);
    assert_false(grows(leak, 5, true));
    assert_true(grows(sudden_leak, 1, false));
    assert_false(grows(one_step, 1, false));
}

static void noise_is_no_leak(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 2000; trial++) {
        struct rank rank = {.finished = true};
        give_history(&rank, leak, 1);
        for (int i = 0; i < BINS; i++)
            rank.bins[i].anonymous = (uint64_t)(g_rand_double_range(random, 100, 1000) * MIB);
        if (growth_find(&rank, &(struct growth){0}))
            fail_msg("trial %d is taken for a leak", trial);
        rank_clear(&rank);
    }
}

static void the_largest_rank_of_a_large_job_is_read(void **state)
{
    (void)state;
    struct scene *scene = job_on(600, 100, 128, NULL);
    give_history(scene_rank(scene, 555), leak, 1);
    scene_rank(scene, 555)->totals[TOTAL_PEAK_RESIDENT] = (uint64_t)(430 * MIB);
    expect_saying(scene, (struct expected){"memory_growth", 555, "node5", 0}, false,
                  "from 61.7 MiB to 420 MiB, by 40.0 MiB/s, from 1.04 s into the run to its end.");
}

static const char *lack_of(const struct analysis *analysis, const char *kind)
{
    for (size_t i = 0; i < analysis->check_count; i++)
        if (strcmp(analysis->checks[i].kind->name, kind) == 0)
            return analysis->checks[i].lack ? analysis->checks[i].lack : "";
    return "no such kind";
}

static void a_healthy_run_says_what_was_looked_for(void **state)
{
    (void)state;
    struct scene *scene = job_on(2, 2, 2, NULL);
    pin(scene, 0, 1, 0, 0, RUN);
    pin(scene, 1, 1, 1, 1, RUN);
    struct analysis analysis = analyse(scene);
    assert_true(analysis.healthy);
    assert_string_equal(lack_of(&analysis, "binding"), "");
    assert_string_equal(lack_of(&analysis, "imbalance"), "");
    assert_string_equal(lack_of(&analysis, "slow_host"), "one host");
    assert_string_equal(lack_of(&analysis, "memory_growth"), "no history; run with --waits=on");
    assert_string_equal(lack_of(&analysis, "dependency"), "no wait times; run with --waits=on");
    assert_string_equal(lack_of(&analysis, "idle_threads"), "no OpenMP region was seen");
    assert_string_equal(lack_of(&analysis, "thread_imbalance"), "no OpenMP region was seen");
    analysis_clear(&analysis);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_launcher_has_its_flag),
        cmocka_unit_test(a_small_host_gives_back_less),
        cmocka_unit_test(a_full_host_has_shared_cores),
        cmocka_unit_test(threads_with_room_wait_for_other_programs),
        cmocka_unit_test(uneven_teams_are_left_unbound),
        cmocka_unit_test(a_crowd_that_the_run_does_not_wait_for_gains_nothing),
        cmocka_unit_test(hardware_threads_of_one_core_are_too_few),
        cmocka_unit_test(unbound_ranks_collide_on_the_first_place_of_openmp),
        cmocka_unit_test(a_host_of_a_large_job_is_judged_whole),
        cmocka_unit_test(only_steady_growth_is_a_leak),
        cmocka_unit_test(noise_is_no_leak),
        cmocka_unit_test(the_largest_rank_of_a_large_job_is_read),
        cmocka_unit_test(a_healthy_run_says_what_was_looked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
