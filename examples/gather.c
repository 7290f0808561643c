/* In each step rank 0 gathers the ranks' fields into a new buffer, which it never frees: see
 * docs/job-runs-out-of-memory.md. The ranks sleep in place of computing. */
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

enum { CELLS = 128 * 1024, STEPS = 40 };

static double field[CELLS];

__attribute__((noinline)) static void advance(int step)
{
    field[step] = step;
    nanosleep(&(struct timespec){.tv_nsec = 15000000}, NULL);
}

__attribute__((noinline)) static void collect(int rank, int ranks)
{
    double *all = rank == 0 ? malloc(ranks * sizeof field) : NULL;
    MPI_Gather(field, CELLS, MPI_DOUBLE, all, CELLS, MPI_DOUBLE, 0, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int step = 0; step < STEPS; step++) {
        advance(step);
        collect(rank, ranks);
    }
    MPI_Finalize();
    return 0;
}
