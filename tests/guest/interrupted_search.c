/* Steps through a call whose path is known, by the processor's trap flag. A signal's handler makes
 * the thread's tables grow, one instruction later in each thread. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>

#include "trap_flag.h"

enum { STEPS = 100, DEPTH = 7, ROUTES = 1 << DEPTH };

static volatile int steps_left, after;

static __attribute__((noinline)) void branch(unsigned route, int depth)
{
    int topology;
    if (!depth) {
        MPI_Topo_test(MPI_COMM_WORLD, &topology);
    } else if (route % 2) {
        branch(route / 2, depth - 1);
        after = 1;
    } else {
        branch(route / 2, depth - 1);
        after = 2;
    }
}

static void on_step(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    if (--steps_left)
        return;
    for (unsigned route = 0; route < ROUTES; route++)
        branch(route, DEPTH);
    stop_stepping(context);
}

/* It stays while the next runs, so that each has tables of its own. */
static void *step_through(void *unused)
{
    static int steps;
    for (volatile int round = 0; round < 3; round++) {
        int result;
        steps_left = round == 2 ? ++steps : 0;
        set_stepping(steps_left);
        MPI_Comm_compare(MPI_COMM_SELF, MPI_COMM_SELF, &result);
        set_stepping(0);
    }
    pthread_t next;
    if (steps < STEPS && pthread_create(&next, NULL, step_through, NULL) == 0)
        pthread_join(next, NULL);
    return unused;
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    step_through(NULL);
    return MPI_Finalize();
}
