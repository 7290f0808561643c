/* Holds the name and version of the MPI in use as a string, for ChooseMpi.cmake to read. */
#include <mpi.h>
#include <stdio.h>

#define QUOTE(text) #text
#define TEXT(macro) QUOTE(macro)

#if defined MPI_ABI_VERSION
#define IDENTITY "MPI ABI|" TEXT(MPI_ABI_VERSION) "." TEXT(MPI_ABI_SUBVERSION)
#elif defined OPEN_MPI
#define IDENTITY \
    "Open MPI|" TEXT(OMPI_MAJOR_VERSION) "." TEXT(OMPI_MINOR_VERSION) "." TEXT(OMPI_RELEASE_VERSION)
#elif defined MPICH_VERSION
#define IDENTITY "MPICH|" MPICH_VERSION
#else
#define IDENTITY "MPI|" TEXT(MPI_VERSION) "." TEXT(MPI_SUBVERSION)
#endif

int main(void)
{
    return puts("pmpiprof-mpi|" IDENTITY "|") < 0;
}
