/* Reaches MPI through a helper: once from one line, and twice from another. */
#include <mpi.h>

static void meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    meet(); /* once */
    for (int i = 0; i < 2; i++)
        meet(); /* twice */
    return MPI_Finalize();
}
