/* Seems to hold a Python of the version in its environment, with a function that the build names.
 */
#include <mpi.h>
#include <stdlib.h>

const char *Py_GetVersion(void)
{
    return getenv("VERSION");
}

void MARK(void)
{
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
