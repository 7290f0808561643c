/* Rank 0 prepares for long, and a message then passes from each rank to the next. After a
 * broadcast from rank 1, the last rank finishes alone. The ranks sleep, so a busy machine adds
 * little to the times. */
#include <mpi.h>
#include <pmpiprof.h>
#include <unistd.h>

static void work(const char *name, unsigned milliseconds)
{
    pmpiprof_region_begin(name);
    usleep(1000 * milliseconds);
    pmpiprof_region_end(name);
}

int main(int argc, char **argv)
{
    int rank, size, value = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        work("<b>prepare", 1200);
    else
        MPI_Recv(&value, 1, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank + 1 < size)
        MPI_Send(&value, 1, MPI_INT, rank + 1, 0, MPI_COMM_WORLD);
    MPI_Bcast(&value, 1, MPI_INT, 1 % size, MPI_COMM_WORLD);
    if (rank + 1 == size)
        work("finish", 600);
    MPI_Finalize();
    return 0;
}
