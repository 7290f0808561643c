/* Rank n visits `work` n + 1 times. Only the last rank visits `last`. */
#include <mpi.h>
#include <pmpiprof.h>

static void visit(const char *name)
{
    pmpiprof_region_begin(name);
    pmpiprof_region_end(name);
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i <= rank; i++)
        visit("work");
    if (rank == size - 1)
        visit("last");
    MPI_Finalize();
    return 0;
}
