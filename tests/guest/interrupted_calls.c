/* Steps through many barriers, by the processor's trap flag. In each, a signal's handler makes MPI
 * calls, a little later than in the barrier before. Each barrier is the first call of a block of
 * the excerpt, and the handler's calls would fill one. Prints the number of barriers. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>

#include "trap_flag.h"

enum { BLOCK_ENTRIES = 30, ENTRIES_OF_BARRIER = 2, STRIDE = 5 };

static volatile int steps_left;

static __attribute__((noinline)) void call_mpi(int count)
{
    for (int i = 0, topology; i < count; i++)
        MPI_Topo_test(MPI_COMM_WORLD, &topology);
}

static void on_step(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    if (--steps_left)
        return;
    call_mpi(BLOCK_ENTRIES);
    stop_stepping(context);
}

/* Returns whether the barrier took at least `steps`. */
static __attribute__((noinline)) int meet(int steps)
{
    steps_left = steps;
    set_stepping(steps);
    MPI_Barrier(MPI_COMM_WORLD);
    set_stepping(0);
    call_mpi(BLOCK_ENTRIES - ENTRIES_OF_BARRIER);
    return steps_left == 0;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    int rounds = 0;
    while (meet(STRIDE * rounds++))
        continue;
    printf("%d\n", rounds);
    return MPI_Finalize();
}
