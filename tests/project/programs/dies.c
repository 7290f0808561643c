/* The job of docs/dead-jobs.md. Its last rank aborts, or with an argument waits in a barrier, while
 * the others wait for a message from it. */
#include <mpi.h>
#include <time.h>

int main(int argc, char **argv)
{
    int rank, size, value;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank < size - 1) {
        MPI_Recv(&value, 1, MPI_INT, size - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (argc > 1) {
        MPI_Barrier(MPI_COMM_WORLD);
    } else {
        nanosleep(&(struct timespec){.tv_nsec = 500000000}, NULL);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    return MPI_Finalize();
}
