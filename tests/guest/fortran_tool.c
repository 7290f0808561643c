/* A PMPI tool for Fortran, which prints a line for each barrier. */
#include <unistd.h>

void pmpi_barrier_(int *comm, int *error);
void mpi_barrier_(int *comm, int *error);

void mpi_barrier_(int *comm, int *error)
{
    pmpi_barrier_(comm, error);
    (void)!write(STDOUT_FILENO, "barrier\n", 8);
}
