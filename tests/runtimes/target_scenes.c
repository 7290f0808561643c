/* Target regions beside threads, regions, Kokkos and a kill. The argument names a scene. */
#include <mpi.h>
#include <omp.h>
#include <pmpiprof.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>

void kokkosp_begin_parallel_for(const char *name, uint32_t device, uint64_t *id);
void kokkosp_end_parallel_for(uint64_t id);

enum { THREADS = 3, ROUNDS = 20, KOKKOS_OPENMP_TARGET = 4 << 24 };

static __attribute__((noinline)) int add_one(int value, int device)
{
    (void)device; /* a linter sees no directives */
#pragma omp target map(value) device(device)
    value++;
    return value;
}

static __attribute__((noinline)) void add_one_later(int *value)
{
#pragma omp target teams map(value[:1]) depend(inout : value[0]) num_teams(2) nowait
#pragma omp parallel num_threads(2)
    if (omp_get_team_num() == 0 && omp_get_thread_num() == 0)
        ++*value;
}

static int threads(void)
{
    int sum = 0;
    pmpiprof_region_begin("step");
#pragma omp parallel num_threads(THREADS) reduction(+ : sum)
    {
        int later = 0;
        for (int i = 0; i < ROUNDS; i++) {
            sum = add_one(sum, 1);
            add_one_later(&later);
        }
#pragma omp taskwait
        sum += later;
    }
    pmpiprof_region_end("step");
    return sum == 2 * THREADS * ROUNDS;
}

static int places(void)
{
    int value = 0;
    pmpiprof_region_begin("launch");
    add_one_later(&value);
    pmpiprof_region_end("launch");
    pmpiprof_region_begin("wait");
#pragma omp taskwait
    pmpiprof_region_end("wait");

    pmpiprof_pause();
    add_one_later(&value);
#pragma omp taskwait
    value = add_one(value, 0);
    pmpiprof_resume();

    uint64_t id;
    kokkosp_begin_parallel_for("axpy", KOKKOS_OPENMP_TARGET, &id);
    value = add_one(value, 0);
    kokkosp_end_parallel_for(id);
    return add_one(value, omp_get_initial_device()) == 5;
}

static int copies(void)
{
    int host = omp_get_initial_device(), sent = 7, received = 0;
    add_one_later(&sent); /* the runtime starts its own threads here, outside the region */
#pragma omp taskwait
    void *first = omp_target_alloc(sizeof sent, 0), *second = omp_target_alloc(sizeof sent, 1);
    pmpiprof_region_begin("later");
    omp_target_memcpy_async(first, &sent, sizeof sent, 0, 0, 0, host, 0, NULL);
#pragma omp taskwait
    pmpiprof_region_end("later");
    omp_target_memcpy(second, first, sizeof sent, 0, 0, 1, 0);
    omp_target_memcpy(&received, second, sizeof sent, 0, 0, host, 1);
    return received == sent;
}

static int killed(void)
{
    int value = add_one(add_one(0, 0), 0);
#pragma omp target map(value)
    value += raise(SIGKILL);
    return value == 0;
}

/* The kernel is nearly all of the run, and nothing is recorded after it. */
static int killed_later(void)
{
    double sum = 0;
#pragma omp target map(sum)
    for (int i = 0; i < 100000000; i++)
        sum = sum / 2 + i;
    return raise(SIGKILL) == 0 && sum > 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*is_right)(void);
    } scenes[] = {{"threads", threads},
                  {"places", places},
                  {"copies", copies},
                  {"killed", killed},
                  {"killed_later", killed_later}};
    int provided, is_right = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            is_right = scenes[i].is_right();
    MPI_Finalize();
    return !is_right;
}
