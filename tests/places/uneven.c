/* Usage: uneven sines|inlined|deep_loop|open_call. Rank 1 has the fault. */
#include <math.h>
#include <mpi.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static volatile double sink;

__attribute__((noinline)) static void assemble(void)
{ /* assemble */
    for (clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;)
        for (int i = 0; i < 10000; i++)
            sink = tgamma(sin(i) + 2);
}

__attribute__((always_inline)) static inline void nap(void)
{
    usleep(50000); /* nap */
    sink = 0;
}

static void meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

static void advance(void)
{
    meet();
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 8; step++) {
        if (rank == 1 && strcmp(argv[1], "sines") == 0)
            assemble();
        if (rank == 1 && strcmp(argv[1], "sines") != 0 && strcmp(argv[1], "open_call") != 0)
            nap();
        advance();
    }
    if (strcmp(argv[1], "open_call") == 0) {
        if (rank == 1) {
            usleep(500000);
            MPI_Barrier(MPI_COMM_SELF);
            raise(SIGKILL);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
