/* Teams of three with known waits. Threads sleep for their work, so load changes little. */
#include "tests/recorder/scenario.h"

#include <omp.h>

enum { THREADS = 3, UNIT = 100 /* ms */ };

static void work_if(int thread, long units)
{
    sleep_ms(omp_get_thread_num() == thread ? units * UNIT : 0);
}

static void uneven(void)
{
#pragma omp parallel num_threads(THREADS) /* uneven */
    work_if(1, 3);
}

/* Over the whole region the work is even. */
static void moving(void)
{
#pragma omp parallel num_threads(THREADS) /* moving */
    {
        work_if(0, 1);
#pragma omp barrier
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 1; i++)
            continue;
        work_if(1, 1);
#pragma omp sections
        {
#pragma omp section
            sleep_ms(0);
        }
        work_if(2, 1);
    }
}

static void critical(void)
{
#pragma omp parallel num_threads(THREADS) /* critical */
    {
#pragma omp critical /* the section */
        sleep_ms(UNIT);
    }
}

static void locked(void)
{
    omp_lock_t lock;
    omp_nest_lock_t nest;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest);
#pragma omp parallel num_threads(THREADS) /* locked */
    {
        omp_set_lock(&lock); /* the lock */
        sleep_ms(UNIT / 2);
        omp_unset_lock(&lock);
#pragma omp barrier
        omp_set_nest_lock(&nest); /* the nest */
        omp_set_nest_lock(&nest);
        REQUIRE(omp_test_nest_lock(&nest) == 3);
        sleep_ms(UNIT / 2);
        for (int i = 0; i < 3; i++)
            omp_unset_nest_lock(&nest);
    }
}

static void tasks(void)
{
    int sum = 0;
#pragma omp parallel num_threads(THREADS) /* tasks */
#pragma omp single
    {
        for (int i = 1; i <= THREADS; i++) {
#pragma omp task firstprivate(i) shared(sum)
            {
                sleep_ms(UNIT);
#pragma omp atomic
                sum += i;
            }
        }
#pragma omp taskloop nogroup num_tasks(THREADS) shared(sum)
        for (int i = 1; i <= THREADS; i++) {
            sleep_ms(UNIT);
#pragma omp atomic
            sum += 10 * i;
        }
    }
    REQUIRE(sum == 66);
}

/* The others wait while the first is in MPI. */
static void funneled(void)
{
#pragma omp parallel num_threads(THREADS) /* funneled */
    {
#pragma omp master
        MPI_Barrier(MPI_COMM_WORLD);
#pragma omp barrier
    }
}

static void nested(void)
{
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2) /* outer */
    {
#pragma omp parallel num_threads(THREADS) /* inner */
        work_if(2, 1);
#pragma omp barrier
    }
}

static void all(void)
{
    uneven();
    moving();
    critical();
    locked();
    tasks();
    nested();
}

static void late_partner(void)
{
    sleep_ms(world_rank() == 1 ? 6 * UNIT : 0);
    funneled();
}

static void idle(void)
{
    for (int i = 0; i < 2; i++) {
        sleep_ms(3 * UNIT);
#pragma omp parallel num_threads(THREADS) /* after serial code */
        sleep_ms(UNIT / 2);
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"all", all},           {"uneven", uneven},
        {"critical", critical}, {"late_partner", late_partner},
        {"idle", idle},         {0}};
    return run_scenario(argc, argv, scenarios);
}
