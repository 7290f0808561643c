/* Comes after the profiler, and leaves known values in errno for keep_errno.c. */
#include <errno.h>
#include <mpi.h>

enum { LEFT_BY_MPI = 4321 };

int MPI_Init(int *argc, char ***argv)
{
    int result = PMPI_Init(argc, argv);
    errno = LEFT_BY_MPI;
    return result;
}

int MPI_Finalize(void)
{
    int result = PMPI_Finalize();
    errno = LEFT_BY_MPI + 1;
    return result;
}
