/* What the scripts load through ctypes, so that they need no mpi4py for each Python and MPI. */
#include <mpi.h>
#include <stddef.h>

void start(void)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
}

int probe(void)
{
    int found;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE);
    return found;
}

int call_back(int (*function)(void))
{
    return function() + 1;
}

double grind(long steps)
{
    volatile double sum = 0;
    for (long i = 0; i < steps; i++)
        sum += (double)i;
    return sum;
}

void finish(void)
{
    MPI_Finalize();
}
