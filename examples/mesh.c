/* The ranks share the solving of a mesh, but rank 0 refines it alone: see
 * docs/job-does-not-scale.md and docs/job-got-slower.md. The ranks sleep in place of computing, so
 * they need no cores of their own. */
#include <mpi.h>
#include <time.h>

enum { CELLS = 1000, STEPS = 2 };
enum { PASSES = 1 };

static void work(long cells, long microseconds_each)
{
    nanosleep(&(struct timespec){.tv_nsec = cells * microseconds_each * 1000}, NULL);
}

__attribute__((noinline)) static void refine(int rank)
{
    for (int pass = 0; pass < PASSES; pass++) {
        int new_cells = 0;
        work(rank == 0 ? CELLS : 0, 150);
        MPI_Allreduce(MPI_IN_PLACE, &new_cells, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
}

__attribute__((noinline)) static void solve(int ranks)
{
    double residual = 0;
    work(CELLS / ranks, 100);
    MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int step = 0; step < STEPS; step++) {
        refine(rank);
        solve(ranks);
    }
    MPI_Finalize();
    return 0;
}
