/* Has a counter with the name of a metric of waiting, on the last rank alone. */
#include <mpi.h>
#include <pmpiprof.h>

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    pmpiprof_region_begin("step");
    if (rank == size - 1)
        pmpiprof_counter_add("wait_time", 7);
    MPI_Barrier(MPI_COMM_WORLD);
    pmpiprof_region_end("step");
    return MPI_Finalize();
}
