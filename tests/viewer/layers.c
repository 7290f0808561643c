/* Reaches one MPI call through inlined functions, recursion and a second thread, and computes. */
#include <mpi.h>
#include <pthread.h>
#include <time.h>

#define OUT_OF_LINE __attribute__((noinline))
#define INLINED __attribute__((always_inline)) static inline

static volatile int done;

OUT_OF_LINE static void meet(MPI_Comm comm)
{
    MPI_Barrier(comm); /* the call */
    done++;
}

INLINED void pressure(void)
{
    for (int i = 0; i < 3; i++)
        meet(MPI_COMM_WORLD);
}

OUT_OF_LINE static void descend(int levels) /* NOLINT(misc-no-recursion): that is the test */
{
    meet(MPI_COMM_WORLD);
    if (levels > 1)
        descend(levels - 1);
    done++;
}

OUT_OF_LINE static void compute(double seconds)
{
    for (clock_t start = clock(); (double)(clock() - start) < seconds * CLOCKS_PER_SEC;)
        for (int i = 0; i < 100000; i++)
            done++;
}

OUT_OF_LINE static void velocity(int rank)
{
    compute(rank ? 0.3 : 0.1);
    descend(5);
    done++;
}

static void *helper(void *unused)
{
    meet(MPI_COMM_SELF);
    done++;
    return unused;
}

int main(int argc, char **argv)
{
    int rank, provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    pressure();
    velocity(rank);
    pthread_t thread;
    pthread_create(&thread, NULL, helper, NULL);
    pthread_join(thread, NULL);
    return MPI_Finalize();
}
