/* Stops all workers by a signal, again and again, and resumes none until all have stopped, as a
 * garbage collector does. They contend for the profiler's lock meanwhile. */
#define _GNU_SOURCE 1
#include "tests/recorder/scenario.h"

#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <unistd.h>

enum { WORKERS = 4, STEPS = 5000 };

static _Atomic int stopped, round_number, ready, finished, released, strays;
static _Thread_local uintptr_t stack_top;

static void on_stop(int number)
{
    (void)number;
    strays += stack_top - (uintptr_t)__builtin_frame_address(0) > 1 << 18;
    int round = round_number;
    stopped++;
    while (round == round_number)
        usleep(20);
}

static void *work(void *unused)
{
    stack_top = (uintptr_t)__builtin_frame_address(0);
    ready++;
    for (int step = 0; step < STEPS; step++) {
        OK(pmpiprof_region_beginf("step %d", step));
        MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
        OK(pmpiprof_region_endf("step %d", step));
    }
    finished++;
    while (!released)
        usleep(1000);
    return unused;
}

int main(int argc, char **argv)
{
    int provided;
    pthread_t workers[WORKERS];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    sigaction(SIGPWR, &(struct sigaction){.sa_handler = on_stop, .sa_flags = SA_RESTART}, NULL);
    for (int i = 0; i < WORKERS; i++)
        REQUIRE(pthread_create(&workers[i], NULL, work, NULL) == 0);
    while (ready < WORKERS)
        usleep(20);
    while (finished < WORKERS) {
        for (int i = 0; i < WORKERS; i++)
            pthread_kill(workers[i], SIGPWR);
        while (stopped < WORKERS)
            usleep(20);
        stopped = 0;
        round_number++;
        usleep(300);
    }
    released = 1;
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    printf("strays %d\n", strays);
    return MPI_Finalize();
}
