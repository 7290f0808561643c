/* Built once for each -DNAME. All builds have their calls and text at the same offsets, but -DFRAME
 * gives their stack frames different sizes. */
#include <mpi.h>
#include <pmpiprof.h>

#ifndef FRAME
#define FRAME 16
#endif

__attribute__((noinline)) static int NAME(int (*back)(void))
{
    volatile char room[FRAME] = {1};
    int flag;
    PMPIPROF_FUNCTION();
    MPI_Iprobe(0, 0, MPI_COMM_SELF, &flag, MPI_STATUS_IGNORE);
    return room[0] + (back ? back() : 0);
}

/* Its calls have the same path in every build. */
__attribute__((noinline)) static int BARE(int (*back)(void))
{
    volatile char room[FRAME] = {1};
    int flag;
    MPI_Iprobe(0, 0, MPI_COMM_SELF, &flag, MPI_STATUS_IGNORE);
    return room[0] + (back ? back() : 0);
}

__attribute__((no_instrument_function)) int run(int marked, int (*back)(void))
{
    return (marked ? NAME(back) : BARE(back)) + 1;
}
