/* OpenMP's constructs with nothing in them, on two threads. */
#include "measure.h"

#include <omp.h>

enum { ROUNDS = 40, TURNS = 2000 };

static volatile int sink;

static void region(int threads)
{
    omp_set_num_threads(threads);
#pragma omp parallel
    if (omp_get_thread_num() == 0)
        sink = 1;
}

static void barrier(void)
{
#pragma omp barrier
}

static void critical(void)
{
#pragma omp critical
    sink = 1;
}

static void lock_once(omp_lock_t *lock)
{
    omp_set_lock(lock);
    omp_unset_lock(lock);
}

static void task(void)
{
#pragma omp task
    sink = 1;
#pragma omp taskwait
}

int main(int argc, char **argv)
{
    double alone = 0, team = 0, barriers = 0, criticals = 0, locks = 0, tasks = 0;
    omp_lock_t lock;
    MPI_Init(&argc, &argv);
    omp_init_lock(&lock);
    for (int round = 0; round < ROUNDS; round++) {
        ROUND(&alone, TURNS, region(1));
        ROUND(&team, TURNS, region(2));
#pragma omp parallel num_threads(2)
        if (omp_get_thread_num() == 0) {
            ROUND(&barriers, TURNS, barrier());
            ROUND(&criticals, TURNS, critical());
            ROUND(&locks, TURNS, lock_once(&lock));
            ROUND(&tasks, TURNS, task());
        } else {
            for (int turn = 0; turn < TURNS; turn++)
                barrier();
        }
    }
    printf("alone=%f region=%f barrier=%f critical=%f lock=%f task=%f total=%f\n", alone, team,
           barriers, criticals, locks, tasks, alone + team + barriers);
    return MPI_Finalize();
}
