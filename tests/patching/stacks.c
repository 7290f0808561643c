/* Calls MPI by two paths, once by a tail call; then computes, and sleeps under a frame pointer. */
#include "tests/patching/patched.h"

#include <alloca.h>
#include <time.h>
#include <unistd.h>

PATCHED void f_meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

PATCHED void f_share(int size)
{
    int *values = alloca((size_t)size * sizeof *values);
    memset(values, 0, (size_t)size * sizeof *values);
    MPI_Bcast(values, size, MPI_INT, 0, MPI_COMM_WORLD);
    f_meet();
    sink = values[0];
}

PATCHED void unpatched(int size)
{
    f_share(size);
    sink = 1;
}

PATCHED void f_solve(void)
{
    f_share(8);
    unpatched(64);
    unpatched(64);
    sink = 2;
}

PATCHED void f_tiny(int value)
{
    sink = value;
}

PATCHED void f_compute(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 2; clock() < end;)
        for (int i = 0; i < 10000; i++)
            f_tiny(i);
}

PATCHED void f_rest(int size)
{
    volatile unsigned char *room = alloca((size_t)size);
    *room = 0;
    usleep(200000);
    sink = *room;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 10; i++)
        f_solve();
    if (argc > 1) {
        f_compute();
        f_rest(100);
    }
    return MPI_Finalize();
}
