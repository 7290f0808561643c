/* Usage: barriers COUNT */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
        MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
