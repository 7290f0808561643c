/* Reaches MPI through a helper of its own, from two places. */
#include <mpi.h>

static volatile int returns; /* keeps the calls from becoming jumps */

__attribute__((noinline)) static void synchronize(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    returns++;
}

__attribute__((noinline)) static void assemble(void)
{
    synchronize();
    returns += 2;
}

__attribute__((noinline)) static void solve(void)
{
    synchronize();
    returns += 3;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    assemble();
    for (volatile int i = 0; i < 3; i++)
        solve();
    return MPI_Finalize();
}
