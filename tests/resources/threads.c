/* Usage: threads PATTERN. Work is measured in CPU time, so a busy machine only makes it longer. */
#include "tests/cpu_time.h"
#include "tests/pin.h"

#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STEPS = 10, MANY = 1100 };

static pthread_barrier_t ready;

static void *work(void *unused)
{
    for (double end = cpu_seconds() + 0.012; cpu_seconds() < end;)
        ;
    return unused;
}

static void *rest_on(void *cpu)
{
    if (cpu) {
        pin((int)strtol(cpu, NULL, 10));
        printf("%d %s\n", gettid(), (char *)cpu);
    }
    pthread_barrier_wait(&ready);
    pause();
    return NULL;
}

static void *work_on(void *cpu)
{
    pin((int)strtol(cpu, NULL, 10));
    return work(NULL);
}

/* It wakes often, and waits for the CPU each time, but does nothing. */
static void *tick(void *unused)
{
    while (usleep(2000) == 0)
        ;
    return unused;
}

static void start_resting(int count, char **cpus)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    pthread_barrier_init(&ready, NULL, (unsigned)count + 1);
    for (int i = 0; i < count; i++)
        if (pthread_create(&(pthread_t){0}, &attributes, rest_on, cpus ? cpus[i] : NULL))
            abort();
    pthread_barrier_wait(&ready);
}

static void fork_and_join(void *(*function)(void *), void *argument)
{
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, function, argument);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

static void step(const char *pattern)
{
    if (strcmp(pattern, "joins") == 0) {
        fork_and_join(work, NULL);
    } else {
#pragma omp parallel num_threads(2) if (strcmp(pattern, "alone") && strcmp(pattern, "ticks"))
        work(NULL);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    const char *pattern = argv[1];
    if (strcmp(pattern, "census") == 0) {
        start_resting(2, argv + 2);
        for (int i = 0; i < 3; i++)
            fork_and_join(work_on, argv[3]);
        return MPI_Finalize();
    }
    if (strcmp(pattern, "many") == 0) {
        start_resting(MANY, NULL);
        return MPI_Finalize();
    }
    if (strcmp(pattern, "pins") == 0)
        pin(sched_getcpu());
    if (strcmp(pattern, "ticks") == 0)
        pthread_create(&(pthread_t){0}, NULL, tick, NULL);
    for (int i = 0; i < (strcmp(pattern, "dies") == 0 ? 3 * STEPS : STEPS); i++)
        step(pattern);
    if (strcmp(pattern, "dies") == 0)
        raise(SIGKILL);
    return MPI_Finalize();
}
