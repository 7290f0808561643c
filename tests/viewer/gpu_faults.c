/* Plants one fault in a job on two simulated GPUs, or with FIXED 1 applies the advised fix. It
 * prints the seconds that the run took.
 *
 * A simulated GPU runs one piece of work at a time, in the order in which the ranks gave it. */
#include "tests/recorder/pretend_device.h"

#include <mpi.h>
#include <pmpiprof.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define US UINT64_C(1000)
#define MS (1000 * US)
#define AT_CALLER static inline __attribute__((always_inline))

enum { GPUS = 2, STEPS = 20, COPY_BYTES = 64 << 20 };

static int rank, gpu;
static uint32_t devices[GPUS];
static _Atomic uint64_t *free_at; /* by GPU, in memory that the ranks share */
static uint64_t done_at;          /* this rank's work */
static uint64_t return_at;        /* of the call in progress */

static void spin_until(uint64_t date)
{
    while (pretend_now() < date)
        continue;
}

/* As a runtime may, it sleeps in a long wait. */
static void wait_for_return(void)
{
    uint64_t early = return_at - MS;
    const struct timespec date = {(time_t)(early / (1000 * MS)), (long)(early % (1000 * MS))};
    while (pretend_now() < early)
        clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &date, NULL);
    spin_until(return_at);
}

static struct pretend_work enqueue(struct pretend_work work)
{
    uint64_t last = free_at[gpu];
    do {
        uint64_t now = pretend_now();
        work.start = last > now ? last : now;
    } while (!atomic_compare_exchange_weak(&free_at[gpu], &last, work.start + work.length));
    done_at = work.start + work.length;
    work.device = devices[gpu];
    return work;
}

AT_CALLER void launch(uint64_t length, uint64_t cost)
{
    struct pretend_work work = enqueue((struct pretend_work){.name = "stencil", .length = length});
    return_at = pretend_now() + cost;
    pretend_call("launch", CALL_LAUNCH | CALL_NONBLOCKING, wait_for_return, &work);
    pretend_report(&work);
}

AT_CALLER void synchronize(uint64_t latency)
{
    return_at = done_at + latency;
    pretend_call("synchronize", CALL_WAIT, wait_for_return, NULL);
}

AT_CALLER void copy_back(uint64_t length, uint64_t bytes)
{
    struct pretend_work work = enqueue((struct pretend_work){.kind = NODE_DEVICE_COPY,
                                                             .direction = COPY_TO_HOST,
                                                             .stream = 7,
                                                             .length = length,
                                                             .bytes = bytes});
    return_at = done_at;
    pretend_call("memcpy", CALL_COPY, wait_for_return, &work);
    pretend_report(&work);
}

static __attribute__((noinline)) void prepare(void)
{
    for (uint64_t end = pretend_now() + 8 * MS; pretend_now() < end;)
        for (volatile int i = 0; i < 1000; i++)
            continue;
}

static void idle(bool fixed)
{
    launch(12 * MS, 0);
    if (!fixed)
        synchronize(0);
    pmpiprof_region_begin("setup");
    prepare();
    pmpiprof_region_end("setup");
    synchronize(0);
}

static void launches(bool fixed)
{
    for (int i = 0; i < (fixed ? 2 : 200); i++)
        launch(fixed ? 2000 * US : 20 * US, 80 * US);
    synchronize(0);
}

/* The small copy of the fix still waits for the kernel. */
static void copies(bool fixed)
{
    launch(12 * MS, 0);
    copy_back(fixed ? 10 * US : 8 * MS, fixed ? 8 : COPY_BYTES);
}

static void waits(bool fixed)
{
    for (int i = 0; i < 100; i++) {
        launch(100 * US, 0);
        if (!fixed)
            synchronize(80 * US);
    }
    synchronize(0);
}

static void allocations(bool fixed)
{
    for (int i = 0; i < (fixed ? 0 : 16); i++) {
        return_at = pretend_now() + 500 * US;
        pretend_call("malloc", CALL_ALLOCATE, wait_for_return, NULL);
    }
    launch(12 * MS, 0);
    synchronize(0);
}

static void sharing(bool fixed)
{
    gpu = fixed ? gpu : 0;
    launch(10 * MS, 0);
    synchronize(0);
}

static void imbalance(bool fixed)
{
    launch((fixed ? 13 : rank == 1 ? 20 : 6) * MS, 0);
    synchronize(0);
}

static const struct fault {
    const char *name;
    void (*step)(bool fixed);
} faults[] = {{"idle", idle},
              {"launches", launches},
              {"copies", copies},
              {"sync", waits},
              {"allocations", allocations},
              {"sharing", sharing},
              {"imbalance", imbalance},
              {0}};

static MPI_Win share_gpus(void)
{
    MPI_Win window;
    MPI_Aint size = rank ? 0 : GPUS * (MPI_Aint)sizeof *free_at;
    int unit;
    MPI_Win_allocate_shared(size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, (void *)&free_at, &window);
    MPI_Win_shared_query(window, 0, &size, &unit, (void *)&free_at);
    for (int i = 0; i < GPUS; i++) {
        devices[i] = pretend_declare(i, "Simulated", i ? "second" : "first");
        free_at[i] = 0;
    }
    gpu = rank % GPUS;
    MPI_Barrier(MPI_COMM_WORLD);
    return window;
}

int main(int argc, char **argv)
{
    const struct fault *fault = faults;
    while (argc == 3 && fault->name && strcmp(fault->name, argv[1]) != 0)
        fault++;
    if (argc != 3 || !fault->name) {
        fputs("Usage: gpu_faults FAULT FIXED\n", stderr);
        return 2;
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win window = share_gpus();
    double start = MPI_Wtime();
    for (int step = 0; step < STEPS; step++) {
        fault->step(*argv[2] == '1');
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%f\n", MPI_Wtime() - start);
    MPI_Win_free(&window);
    MPI_Finalize();
    return 0;
}
