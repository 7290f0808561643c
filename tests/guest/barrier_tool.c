/* A PMPI tool for Fortran, or with -DFOR_C for C, which prints a line for each barrier. */
#include <mpi.h>
#include <unistd.h>

#ifdef FOR_C
int MPI_Barrier(MPI_Comm comm)
{
    (void)!write(STDOUT_FILENO, "barrier\n", 8);
    return PMPI_Barrier(comm);
}
#else
void pmpi_barrier_(int *comm, int *error);
void mpi_barrier_(int *comm, int *error);

void mpi_barrier_(int *comm, int *error)
{
    pmpi_barrier_(comm, error);
    (void)!write(STDOUT_FILENO, "barrier\n", 8);
}
#endif
