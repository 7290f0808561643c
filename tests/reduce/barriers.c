/* Usage: barriers COUNT. No rank waits for another, so it is quick on a busy machine too. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
        MPI_Barrier(MPI_COMM_SELF);
    return MPI_Finalize();
}
