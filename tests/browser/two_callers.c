/* One call has two callers. The first has more time before it, and the second is uneven. */
#include <mpi.h>

#define OUT_OF_LINE __attribute__((noinline))

static volatile int done;

static void work(double seconds)
{
    for (double start = MPI_Wtime(); MPI_Wtime() < start + seconds;)
        for (int i = 0; i < 10000; i++)
            done++;
}

OUT_OF_LINE static void meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    done++;
}

OUT_OF_LINE static void even(void)
{
    work(0.3);
    meet();
    done++;
}

OUT_OF_LINE static void uneven(int rank)
{
    work(rank ? 0.4 : 0);
    meet();
    done++;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    even();
    uneven(rank);
    return MPI_Finalize();
}
