/* Target regions, for a compiler that offloads to the host. */
#include <mpi.h>
#include <omp.h>
#include <stdlib.h>
#include <time.h>

enum { COUNT = 1000, STEPS = 3, LATER = 4 };

static __attribute__((noinline)) void step(double *values)
{
#pragma omp target teams distribute parallel for map(values[:COUNT]) num_teams(2)
    for (int i = 0; i < COUNT; i++)
        values[i] += 1;
}

static __attribute__((noinline)) void solve(double *values)
{
    for (volatile int i = 0; i < STEPS; i++)
        step(values);
}

static __attribute__((noinline)) void keep(double *values)
{
#pragma omp target enter data map(to : values[:COUNT]) device(1)
#pragma omp target device(1) map(alloc : values[:COUNT])
    {
        values[0] += 1;
        for (double end = omp_get_wtime() + 0.05; omp_get_wtime() < end;)
            continue;
    }
#pragma omp target update from(values[:10]) device(1)
#pragma omp target exit data map(from : values[:100]) device(1)
}

static __attribute__((noinline)) void enclose(double *values)
{
#pragma omp target data map(to : values[:2]) map(from : values [2:1]) device(1)
    values[3] = 0;
}

static __attribute__((noinline)) void defer(double *values)
{
    for (volatile int k = 0; k < LATER; k++) {
        double *part = values + 100L * k;
#pragma omp target map(part[:100]) device(2) nowait
        part[0] += 1;
    }
#pragma omp taskwait
}

static __attribute__((noinline)) void by_hand(const double *values)
{
    void *there = omp_target_alloc(256, 0);
    omp_target_memcpy(there, values, 256, 0, 0, 0, omp_get_initial_device());
    omp_target_free(there, 0);
}

int main(int argc, char **argv)
{
    static double values[COUNT];
    MPI_Init(&argc, &argv);
    solve(values);
    keep(values);
    enclose(values);
    defer(values);
    by_hand(values);
    int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads) /* on the host */
    threads++;
    MPI_Finalize();
    return values[0] == STEPS + 2 && threads == 2 ? 0 : 1;
}
