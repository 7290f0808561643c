/* Linked before MPI, this makes the MPI look like another release of it. That release
 * has one more function, and its mpi_f08 counts the requests of MPI_Waitany from FIRST_INDEX. */
#include <mpi.h>
#include <stdio.h>

#ifndef FIRST_INDEX
#define FIRST_INDEX 1
#endif

int MPI_Novelty(void);
int PMPI_Novelty(void) __attribute__((alias("MPI_Novelty")));
void mpi_waitany_f08_(const int *count, int *requests, int *index, void *status, int *error);
void pmpi_waitany_f08_(const int *, int *, int *, void *, int *)
    __attribute__((alias("mpi_waitany_f08_")));

int PMPI_Get_library_version(char *text, int *length)
{
    *length = sprintf(text, "A later release");
    return MPI_SUCCESS;
}

int MPI_Novelty(void)
{
    return MPI_SUCCESS;
}

void mpi_waitany_f08_(const int *count, int *requests, int *index, void *status, int *error)
{
    MPI_Request handles[2];
    for (int i = 0; i < *count; i++)
        handles[i] = MPI_Request_f2c(requests[i]);
    *error = PMPI_Waitany(*count, handles, index, status);
    requests[*index] = MPI_Request_c2f(handles[*index]);
    *index += FIRST_INDEX;
}
