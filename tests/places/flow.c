/* Usage: flow library|wrapper|hang P0 P1 V0 V1. The numbers are the milliseconds that each rank
 * sleeps in pressure() and in velocity(). Both end in the same call site. */
#include "tests/places/solver.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STEPS = 6 };

static void global_sum(void)
{
    MPI_Barrier(MPI_COMM_WORLD); /* global_sum */
}

static void (*norm)(void) = solver_norm;

static void work(const char *milliseconds)
{
    usleep(1000 * (useconds_t)strtoul(milliseconds, NULL, 10));
}

static void pressure(const char *milliseconds)
{
    solver_exchange(); /* pressure starts */
    work(milliseconds);
    norm(); /* pressure ends */
}

static void velocity(const char *milliseconds)
{
    solver_exchange(); /* velocity starts */
    work(milliseconds);
    norm(); /* velocity ends */
}

static void hang(int rank)
{
    solver_exchange(); /* last call */
    if (rank == 0)
        norm(); /* rank 0 hangs */
    if (rank == 1)
        norm(); /* rank 1 hangs */
    pause();
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(argv[1], "wrapper") == 0)
        norm = global_sum;
    for (int step = 0; step < STEPS; step++) {
        pressure(argv[2 + rank % 2]);
        velocity(argv[4 + rank % 2]);
    }
    if (strcmp(argv[1], "hang") == 0)
        hang(rank);
    return MPI_Finalize();
}
