/* stages SETUP SOLVE: sleeps for SETUP ms on every rank, and for SOLVE ms shared among the ranks.
 */
#include <mpi.h>
#include <pmpiprof.h>
#include <stdlib.h>
#include <unistd.h>

static void spend(const char *region, long milliseconds)
{
    pmpiprof_region_begin(region);
    usleep((useconds_t)milliseconds * 1000);
    pmpiprof_region_end(region);
}

int main(int argc, char **argv)
{
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    pmpiprof_region_begin("all \"of\" it\033[31m");
    spend("setup", strtol(argv[1], NULL, 10));
    /* edit here */
    MPI_Barrier(MPI_COMM_WORLD); /* once */
    spend("solve", strtol(argv[2], NULL, 10) / size);
    for (int i = 0; i < 3; i++)
        MPI_Barrier(MPI_COMM_WORLD); /* thrice */
    pmpiprof_region_end("all \"of\" it\033[31m");
    return MPI_Finalize();
}
