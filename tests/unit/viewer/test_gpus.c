/* The findings about GPUs, and what the others make of a GPU's work, on made-up jobs. */
#include "core/array.h"
#include "tests/unit/viewer/expect.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <math.h>

enum { GPUS = 4 };

static const char in_sync[] = "sync at step app.c:21", in_memcpy[] = "memcpy at step app.c:22";
static const char in_kernel[] = "stencil from step app.c:20";

struct job {
    struct scene *scene;
    int ranks;
    uint32_t launch, kernel, sync, memcpy, copy, code;
};

/* Each rank sees `gpus` of its host's. */
static struct job job_on(int ranks, int ranks_per_host, int gpus)
{
    struct scene *scene = scene_create(ranks, ranks_per_host);
    struct job job = {scene, ranks,
                      .launch =
                          scene_runtime_call(scene, "launch", CALL_LAUNCH | CALL_NONBLOCKING, 20)};
    job.kernel = scene_node(scene, job.launch, NODE_DEVICE, "stencil");
    job.sync = scene_runtime_call(scene, "sync", CALL_WAIT, 21);
    job.memcpy = scene_runtime_call(scene, "memcpy", CALL_COPY, 22);
    job.copy = scene_copy(scene, job.memcpy, COPY_TO_HOST);
    job.code = scene_node(scene, NONE, NODE_REGION, "prepare");
    for (int id = 0; id < ranks; id++) {
        struct rank *rank = scene_rank(scene, id);
        rank->devices = array_create(GPUS, sizeof *rank->devices);
        rank->device_count = (uint32_t)gpus;
        rank->device_loss = array_create(1, sizeof *rank->device_loss);
        rank->device_loss_count = 1;
        for (int i = 0; i < gpus; i++) {
            rank->devices[i] = (struct device){.runtime = "CUDA", .index = i, .name = "Model"};
            g_snprintf(rank->devices[i].identity, DEVICE_IDENTITY_SIZE, "GPU-%d", i);
        }
    }
    return job;
}

static uint64_t nanoseconds(double seconds)
{
    return (uint64_t)llround(seconds * 1e9);
}

static void run_kernels(struct job job, int rank, int gpu, double seconds)
{
    struct device *device = &scene_rank(job.scene, rank)->devices[gpu];
    scene_work(job.scene, rank, job.launch, 0);
    scene_offload(job.scene, rank, job.kernel, seconds);
    device->busy_time += nanoseconds(seconds);
    device->kernel_time += nanoseconds(seconds);
}

static void run_copies(struct job job, int rank, int gpu, double seconds)
{
    struct device *device = &scene_rank(job.scene, rank)->devices[gpu];
    scene_work(job.scene, rank, job.memcpy, 0);
    scene_offload(job.scene, rank, job.copy, seconds);
    scene_measure(job.scene, rank, job.copy, ROLE_BYTES_COPIED, seconds * (1 << 30));
    device->busy_time += nanoseconds(seconds);
    device->copy_time += nanoseconds(seconds);
}

/* Seconds in a call, by what the rank's GPU does meanwhile. */
struct stay {
    double kernels, copies, empty, more_calls;
};

static void stay_in(struct job job, int rank, uint32_t call, struct stay stay)
{
    scene_work(job.scene, rank, call, stay.kernels + stay.copies + stay.empty);
    scene_measure(job.scene, rank, call, ROLE_KERNEL_WAIT, stay.kernels);
    scene_measure(job.scene, rank, call, ROLE_DEVICE_WAIT, stay.kernels + stay.copies);
    scene_measure(job.scene, rank, call, ROLE_CALLS, stay.more_calls);
}

static void await_kernels(struct job job, int rank, int gpu, double seconds)
{
    run_kernels(job, rank, gpu, seconds);
    stay_in(job, rank, job.sync, (struct stay){.kernels = seconds});
}

static struct scene *ended(struct job job)
{
    scene_meet(job.scene, scene_site(job.scene, NONE, "MPI_Allreduce", 30), NONE);
    return job.scene;
}

/* Two ranks, each with its own GPU, whose host works for `hidden` of the kernels' time. */
static struct job own_gpus(double kernels, double hidden, double exposed)
{
    struct job job = job_on(2, 2, 2);
    for (int rank = 0; rank < 2; rank++) {
        run_kernels(job, rank, rank, kernels);
        scene_work(job.scene, rank, job.code, hidden + exposed);
        stay_in(job, rank, job.sync, (struct stay){.kernels = kernels - hidden});
    }
    return job;
}

static void a_wait_for_a_busy_gpu_loses_nothing(void **state)
{
    (void)state;
    expect_health(ended(own_gpus(10, 0, 0)));
    expect_health(ended(own_gpus(10, 9, 0)));
    struct job job = own_gpus(10, 0, 0);
    for (int rank = 0; rank < 2; rank++)
        stay_in(job, rank, job.sync, (struct stay){.more_calls = 1e6});
    expect_health(ended(job));
}

static void a_gpu_idles_while_the_host_computes(void **state)
{
    (void)state;
    expect_saying(ended(own_gpus(6, 0, 4)), (struct expected){"gpu_idle", 0, "prepare", 4}, false,
                  "busy for 60.0% of the run, and idles while the host computes, most of all in "
                  "the region prepare. Move that work to the GPU, or do it while kernels run: "
                  "sync at step app.c:21 waits 6.00 s for them.");
    expect_saying(ended(own_gpus(3, 1, 7)), (struct expected){"gpu_idle", 0, "prepare", 7}, false,
                  "waits 2.00 s for them");
}

static void code_that_may_be_hidden_is_not_named(void **state)
{
    (void)state;
    struct job job = own_gpus(6, 6, 0);
    scene_work(job.scene, EACH_RANK, NONE, 4);
    expect_saying(ended(job),
                  (struct expected){"gpu_idle", 0, "the code between the calls to the GPU", 4},
                  false, "in many places. Move that work to the GPU, or make it faster.");
}

static void a_brief_use_makes_no_gpu_job(void **state)
{
    (void)state;
    expect_health(ended(own_gpus(0.05, 0, 10)));
    expect_health(ended(own_gpus(0.5, 0, 10)));
    struct job job = own_gpus(0.5, 0, 10);
    for (int rank = 0; rank < 2; rank++)
        scene_rank(job.scene, rank)->devices[rank].span = nanoseconds(10);
    expect(ended(job), (struct expected){"gpu_idle", 0, "prepare", 10});
}

static void an_idle_gpu_gains_nothing_beside_a_busier_rank(void **state)
{
    (void)state;
    struct job job = job_on(2, 2, 2);
    await_kernels(job, 0, 0, 5);
    scene_work(job.scene, 0, job.code, 5);
    scene_work(job.scene, 1, job.code, 10);
    assert_float_equal(gain_of(ended(job), "gpu_idle"), 0, 0);
}

static void small_kernels_are_bound_by_their_launches(void **state)
{
    (void)state;
    struct job job = job_on(1, 1, 1);
    run_kernels(job, 0, 0, 3);
    stay_in(job, 0, job.launch, (struct stay){.kernels = 3, .empty = 7, .more_calls = 1e6});
    expect_saying(ended(job), (struct expected){"gpu_idle", 0, "launch at step app.c:20", 7}, false,
                  "as a graph");
}

static void the_start_of_the_runtime_is_no_finding(void **state)
{
    (void)state;
    struct job job = own_gpus(4, 0, 0);
    uint32_t allocate = scene_runtime_call(job.scene, "malloc", CALL_ALLOCATE, 5);
    for (int rank = 0; rank < 2; rank++) {
        stay_in(job, rank, allocate, (struct stay){.empty = 3});
        stay_in(job, rank, job.sync, (struct stay){.empty = 3});
    }
    expect_verdict(ended(job), "the GPUs have no recorded work for much of the run");
}

static struct job copying_job(double copies, struct stay stay)
{
    struct job job = job_on(2, 2, 2);
    for (int rank = 0; rank < 2; rank++) {
        run_kernels(job, rank, rank, stay.kernels);
        run_copies(job, rank, rank, copies);
        stay_in(job, rank, job.memcpy, stay);
    }
    return job;
}

static void a_copy_loses_its_own_time_and_not_the_kernels(void **state)
{
    (void)state;
    expect_saying(ended(copying_job(3, (struct stay){6, 3, 1, 0})),
                  (struct expected){"gpu_copies", 0, in_memcpy, 4}, false,
                  "The copy to host from step app.c:22 moves 6.00 GiB in all, at 1.00 GiB/s.");
    expect_health(ended(copying_job(0.1, (struct stay){9.9, 0.1, 0, 0})));
}

static void a_copy_beside_kernels_loses_nothing(void **state)
{
    (void)state;
    struct job job = own_gpus(10, 0, 0);
    for (int rank = 0; rank < 2; rank++) {
        run_copies(job, rank, rank, 8);
        scene_rank(job.scene, rank)->devices[rank].busy_time = nanoseconds(10);
    }
    expect_health(ended(job));
}

static struct job synchronizing_job(double exposed, uint64_t mpi_calls)
{
    struct job job = own_gpus(5, 0, exposed);
    for (int rank = 0; rank < 2; rank++) {
        stay_in(job, rank, job.sync, (struct stay){.empty = 2, .more_calls = 199999});
        scene_rank(job.scene, rank)->totals[TOTAL_MPI_CALLS] = mpi_calls;
    }
    return job;
}

static void a_wait_after_each_kernel_exposes_latency_and_launches(void **state)
{
    (void)state;
    expect_saying(ended(synchronizing_job(3, 0)), (struct expected){"gpu_sync", 0, in_sync, 5},
                  false, "called 400,000 times");
}

static void longer_code_between_waits_is_idling(void **state)
{
    (void)state;
    expect_all(ended(synchronizing_job(11, 0)),
               (struct expected[]){{"gpu_idle", 0, "prepare", 11}, {"gpu_sync", 0, in_sync, 2}}, 2);
}

static void a_wait_before_each_mpi_call_is_needed(void **state)
{
    (void)state;
    expect_health(ended(synchronizing_job(0, 200000)));
}

/* Two ranks copy their data in once, and then run 200,000 small target regions. */
static struct job offloading_job(uint32_t *target)
{
    struct job job = job_on(2, 2, 2);
    *target = scene_runtime_call(job.scene, "omp target", CALL_LAUNCH | CALL_COPY, 23);
    for (int rank = 0; rank < 2; rank++) {
        run_copies(job, rank, rank, 0.01);
        stay_in(job, rank, job.memcpy, (struct stay){.copies = 0.01});
        run_kernels(job, rank, rank, 7);
    }
    return job;
}

static void the_latency_of_target_regions_is_no_copys(void **state)
{
    (void)state;
    uint32_t target;
    struct job job = offloading_job(&target);
    for (int rank = 0; rank < 2; rank++)
        stay_in(job, rank, target, (struct stay){.kernels = 7, .empty = 3, .more_calls = 199999});
    expect_saying(ended(job), (struct expected){"gpu_sync", 0, "omp target at step app.c:23", 3},
                  false, "as nowait does");
}

static void a_target_region_and_the_wait_inside_it_are_one_synchronization(void **state)
{
    (void)state;
    uint32_t target;
    struct job job = offloading_job(&target);
    uint32_t wait = scene_inner_call(job.scene, target, "cuStreamSynchronize", CALL_WAIT);
    for (int rank = 0; rank < 2; rank++) {
        stay_in(job, rank, target, (struct stay){.empty = 1, .more_calls = 199999});
        stay_in(job, rank, wait, (struct stay){.kernels = 7, .empty = 2, .more_calls = 199999});
        scene_measure(job.scene, rank, target, ROLE_DEVICE_WAIT, 7);
        scene_measure(job.scene, rank, target, ROLE_KERNEL_WAIT, 7);
        scene_rank(job.scene, rank)->totals[TOTAL_MPI_CALLS] = 200000;
    }
    assert_float_equal(gain_of(ended(job), "gpu_sync"), 0, 0);
}

static void repeated_allocations_are_named(void **state)
{
    (void)state;
    struct job job = own_gpus(7, 0, 0);
    uint32_t allocate = scene_runtime_call(job.scene, "free", CALL_ALLOCATE, 5);
    for (int rank = 0; rank < 2; rank++)
        stay_in(job, rank, allocate, (struct stay){.empty = 3, .more_calls = 10000});
    expect_saying(ended(job), (struct expected){"gpu_sync", 0, "free at step app.c:5", 3}, false,
                  "Allocate once");
}

/* Each pair of ranks queues for GPU 0, and the first of it waits for `first` of the other's 5 s. */
static struct job queueing_job(int ranks, int ranks_per_host, int gpus, double first)
{
    struct job job = job_on(ranks, ranks_per_host, gpus);
    for (int rank = 0; rank < ranks; rank++) {
        await_kernels(job, rank, 0, 5);
        stay_in(job, rank, job.sync,
                (struct stay){.empty = rank % 2 ? 5 - first : first, .more_calls = 1e5});
    }
    return job;
}

static void ranks_queue_for_one_gpu_while_another_idles(void **state)
{
    (void)state;
    expect_saying(ended(queueing_job(2, 2, 2, 0)), (struct expected){"gpu_sharing", 1, "node0", 5},
                  false,
                  "Ranks 0-1 share GPU 0 of node0, while the job leaves 1 GPU there idle. Have "
                  "each rank call cudaSetDevice");
    struct job job = queueing_job(2, 2, 2, 2.5);
    scene_calls(job.scene, EACH_RANK, scene_site(job.scene, NONE, "MPI_Barrier", 40), 1, 2.5, 0);
    assert_float_equal(gain_of(ended(job), "gpu_sharing"), 5, 1e-6);
}

static void a_shared_gpu_is_one_gpu_with_bounds(void **state)
{
    (void)state;
    struct analysis analysis = analyse(ended(queueing_job(4, 2, 2, 0)));
    assert_int_equal(analysis.gpus.all->len, 4);
    assert_int_equal(analysis.gpus.used, 2);
    const struct gpu *gpu = gpus_at(&analysis.gpus, 2);
    assert_string_equal(gpu->host, "node1");
    assert_int_equal(gpu->users->len, 2);
    assert_true(gpu->busy.least == 5e9 && gpu->busy.most == 10e9);
    analysis_clear(&analysis);
}

static void only_a_like_gpu_of_the_same_host_is_spare(void **state)
{
    (void)state;
    assert_float_equal(gain_of(ended(queueing_job(2, 2, 1, 0)), "gpu_sharing"), 0, 0);

    struct job job = queueing_job(2, 2, 2, 0);
    for (int rank = 0; rank < 2; rank++)
        strcpy(scene_rank(job.scene, rank)->devices[1].name, "Display");
    assert_float_equal(gain_of(ended(job), "gpu_sharing"), 0, 0);

    job = queueing_job(3, 2, 2, 0);
    scene_rank(job.scene, 0)->device_count = scene_rank(job.scene, 1)->device_count = 1;
    assert_float_equal(gain_of(ended(job), "gpu_sharing"), 0, 0);
}

static void queueing_is_neither_latency_nor_work_to_share(void **state)
{
    (void)state;
    struct analysis analysis = analyse(ended(queueing_job(2, 2, 1, 0)));
    assert_int_equal(analysis.count, 0);
    analysis_clear(&analysis);
}

static void ranks_that_use_a_gpu_at_different_times_lose_nothing(void **state)
{
    (void)state;
    struct job job = job_on(2, 2, 2);
    for (int rank = 0; rank < 2; rank++) {
        await_kernels(job, rank, 0, 5);
        scene_work(job.scene, rank, job.code, 5);
    }
    expect_health(ended(job));
}

static void kernels_that_overlap_on_a_shared_gpu_are_hedged(void **state)
{
    (void)state;
    struct job job = job_on(2, 2, 2);
    for (int rank = 0; rank < 2; rank++)
        await_kernels(job, rank, 0, 10);
    expect_saying(ended(job), (struct expected){"gpu_sharing", 0, "node0", 5}, true, "too small");
}

static void a_rank_that_touches_another_gpu_does_not_share_it(void **state)
{
    (void)state;
    struct job job = own_gpus(10, 0, 0);
    for (int rank = 0; rank < 2; rank++) {
        struct rank *own = scene_rank(job.scene, rank);
        own->devices[own->device_count++] =
            (struct device){.runtime = "CUDA", .index = 2, .name = "Model", .identity = "GPU-2"};
    }
    await_kernels(job, 1, 0, 0.01);
    expect_health(ended(job));
}

static struct job uneven_job(double first, double second)
{
    struct job job = job_on(2, 2, 2);
    await_kernels(job, 0, 0, first);
    await_kernels(job, 1, 1, second);
    return job;
}

static void uneven_kernels_are_found_once(void **state)
{
    (void)state;
    expect_saying(ended(uneven_job(4, 10)), (struct expected){"gpu_imbalance", 1, in_kernel, 3},
                  false, "The GPU of rank 1 runs kernels for 10.0 s");
    expect_health(ended(uneven_job(9.8, 10)));
}

static void a_kernel_that_is_named_by_its_place_has_that_once(void **state)
{
    (void)state;
    struct job job = job_on(2, 2, 2);
    job.kernel = scene_node(job.scene, job.launch, NODE_DEVICE, "kernel at step app.c:20");
    await_kernels(job, 0, 0, 4);
    await_kernels(job, 1, 1, 10);
    expect(ended(job), (struct expected){"gpu_imbalance", 1, "kernel at step app.c:20", 3});
}

static void uneven_kernels_behind_the_hosts_work_lose_nothing(void **state)
{
    (void)state;
    struct job job = job_on(2, 2, 2);
    run_kernels(job, 0, 0, 6);
    run_kernels(job, 1, 1, 10);
    scene_work(job.scene, EACH_RANK, job.code, 10);
    expect_health(ended(job));
}

static void a_gpu_with_more_ranks_is_told_so(void **state)
{
    (void)state;
    struct job job = job_on(3, 3, 2);
    for (int rank = 0; rank < 3; rank++)
        await_kernels(job, rank, rank % 2, 5);
    stay_in(job, 2, job.sync, (struct stay){.empty = 5});
    expect_saying(ended(job), (struct expected){"gpu_imbalance", 0, in_kernel, 2.5}, false,
                  "It serves more ranks");
}

static void the_hosts_imbalance_keeps_its_finding(void **state)
{
    (void)state;
    struct job job = own_gpus(8, 0, 0);
    scene_work(job.scene, 1, job.code, 2);
    expect(ended(job), (struct expected){"serial", 1, "prepare", 1});
}

static void messages_behind_a_busy_gpu_cost_nothing(void **state)
{
    (void)state;
    for (int hidden = 0; hidden <= 1; hidden++) {
        struct job job = job_on(2, 2, 2);
        for (int rank = 0; rank < 2; rank++) {
            run_kernels(job, rank, rank, 5 + 5 * hidden);
            stay_in(job, rank, job.sync, (struct stay){.kernels = 5});
        }
        scene_calls(job.scene, EACH_RANK, scene_site(job.scene, NONE, "MPI_Alltoall", 40), 100, 5,
                    1 << 24);
        assert_float_equal(gain_of(ended(job), "communication"), hidden ? 0 : 5, 1e-6);
    }
}

static void a_runtime_that_blocks_is_no_blocked_time(void **state)
{
    (void)state;
    struct job job = own_gpus(7, 0, 1.5);
    for (int rank = 0; rank < 2; rank++) {
        stay_in(job, rank, job.sync, (struct stay){.empty = 1.5});
        struct rank *own = scene_rank(job.scene, rank);
        own->outside_mpi = array_create(1, sizeof *own->outside_mpi);
        own->outside_mpi->blocked_time = own->outside_mpi->file_blocked_time = nanoseconds(8.5);
        own->outside_mpi_count = 1;
    }
    expect_health(ended(job));
}

static struct scene *blocked_for(struct job job, double seconds)
{
    for (int id = 0; id < job.ranks; id++) {
        struct rank *rank = scene_rank(job.scene, id);
        rank->outside_mpi = array_create(1, sizeof *rank->outside_mpi);
        rank->outside_mpi->blocked_time = nanoseconds(seconds);
        rank->outside_mpi_count = 1;
    }
    scene_drop_samples(ended(job));
    return job.scene;
}

static void a_host_that_sleeps_has_no_work_to_move(void **state)
{
    (void)state;
    struct expected unnamed = {"gpu_idle", 0, "the code between the calls to the GPU", 6};
    struct expected named = {"gpu_idle", 0, "prepare", 6};
    expect_saying(blocked_for(own_gpus(4, 0, 6), 10), unnamed, false, "the host is blocked");
    expect_saying(blocked_for(own_gpus(4, 0, 6), 6), named, false, "may only be waiting");
    expect_saying(blocked_for(own_gpus(4, 0, 6), 1), named, false, "the host computes");
}

static struct scene *with_threads(struct job job)
{
    uint32_t team = scene_node(job.scene, NONE, NODE_PARALLEL, "team");
    for (int rank = 0; rank < 2; rank++) {
        scene_work(job.scene, rank, team, 4);
        scene_measure(job.scene, rank, team, ROLE_PEAK_THREADS, 4);
        scene_measure(job.scene, rank, team, ROLE_PARALLEL_TIME, 4);
        scene_measure(job.scene, rank, team, ROLE_PARALLEL_WORK, 4);
    }
    return ended(job);
}

static void serial_code_counts_once_and_not_behind_a_gpu(void **state)
{
    (void)state;
    assert_float_equal(gain_of(with_threads(own_gpus(6, 6, 0)), "idle_threads"), 0, 0);
    assert_float_equal(gain_of(with_threads(own_gpus(6, 0, 4)), "idle_threads"), 3, 1e-6);
    assert_float_equal(gain_of(with_threads(own_gpus(6, 0, 4)), "gpu_idle"), 8 - 3, 1e-6);
}

static struct scene *dropping(uint64_t records)
{
    struct job job = own_gpus(6, 0, 4);
    scene_measure(job.scene, 0, job.kernel, ROLE_CALLS, 998);
    scene_rank(job.scene, 1)->device_loss->dropped = records;
    return ended(job);
}

static void dropped_records_lower_certainty(void **state)
{
    (void)state;
    expect_saying(dropping(100), (struct expected){"gpu_idle", 0, "prepare", 4}, true, "were lost");
    struct analysis analysis = analyse(dropping(101));
    assert_int_equal(analysis.count, 0);
    assert_string_equal(analysis.checks[analysis.check_count - 1].lack,
                        "too many of the GPUs' records were dropped");
    analysis_clear(&analysis);
}

static void a_time_without_records_is_no_idling(void **state)
{
    (void)state;
    struct job job = own_gpus(6, 0, 4);
    scene_rank(job.scene, 1)->device_loss->unmatched_time = nanoseconds(4);
    assert_float_equal(gain_of(ended(job), "gpu_idle"), 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_for_a_busy_gpu_loses_nothing),
        cmocka_unit_test(a_gpu_idles_while_the_host_computes),
        cmocka_unit_test(code_that_may_be_hidden_is_not_named),
        cmocka_unit_test(a_brief_use_makes_no_gpu_job),
        cmocka_unit_test(an_idle_gpu_gains_nothing_beside_a_busier_rank),
        cmocka_unit_test(small_kernels_are_bound_by_their_launches),
        cmocka_unit_test(the_start_of_the_runtime_is_no_finding),
        cmocka_unit_test(a_copy_loses_its_own_time_and_not_the_kernels),
        cmocka_unit_test(a_copy_beside_kernels_loses_nothing),
        cmocka_unit_test(a_wait_after_each_kernel_exposes_latency_and_launches),
        cmocka_unit_test(longer_code_between_waits_is_idling),
        cmocka_unit_test(a_wait_before_each_mpi_call_is_needed),
        cmocka_unit_test(the_latency_of_target_regions_is_no_copys),
        cmocka_unit_test(a_target_region_and_the_wait_inside_it_are_one_synchronization),
        cmocka_unit_test(repeated_allocations_are_named),
        cmocka_unit_test(ranks_queue_for_one_gpu_while_another_idles),
        cmocka_unit_test(a_shared_gpu_is_one_gpu_with_bounds),
        cmocka_unit_test(only_a_like_gpu_of_the_same_host_is_spare),
        cmocka_unit_test(queueing_is_neither_latency_nor_work_to_share),
        cmocka_unit_test(ranks_that_use_a_gpu_at_different_times_lose_nothing),
        cmocka_unit_test(kernels_that_overlap_on_a_shared_gpu_are_hedged),
        cmocka_unit_test(a_rank_that_touches_another_gpu_does_not_share_it),
        cmocka_unit_test(uneven_kernels_are_found_once),
        cmocka_unit_test(a_kernel_that_is_named_by_its_place_has_that_once),
        cmocka_unit_test(uneven_kernels_behind_the_hosts_work_lose_nothing),
        cmocka_unit_test(a_gpu_with_more_ranks_is_told_so),
        cmocka_unit_test(the_hosts_imbalance_keeps_its_finding),
        cmocka_unit_test(messages_behind_a_busy_gpu_cost_nothing),
        cmocka_unit_test(a_host_that_sleeps_has_no_work_to_move),
        cmocka_unit_test(a_runtime_that_blocks_is_no_blocked_time),
        cmocka_unit_test(serial_code_counts_once_and_not_behind_a_gpu),
        cmocka_unit_test(dropped_records_lower_certainty),
        cmocka_unit_test(a_time_without_records_is_no_idling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
