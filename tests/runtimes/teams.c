/* Teams of three with known waits. Threads sleep for their work, and say how late they were. */
#include "tests/plan.h"
#include "tests/recorder/scenario.h"

#include <omp.h>

enum { THREADS = 3, UNIT = 100 /* ms */ };

/* Both `start` and `length` are in units. */
static void work_if(int thread, long start, long length)
{
    long own = omp_get_thread_num() == thread ? length : 0;
    plan_work(own * UNIT);
    plan_due((start + own) * UNIT);
}

static void uneven(void)
{
    plan_begin();
#pragma omp parallel num_threads(THREADS) /* uneven */
    work_if(1, 0, 3);
    plan_end("uneven", 3 * UNIT);
}

/* Over the whole region the work is even. */
static void moving(void)
{
    plan_begin();
#pragma omp parallel num_threads(THREADS) /* moving */
    {
        work_if(0, 0, 1);
#pragma omp barrier
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 1; i++)
            continue;
        work_if(1, 1, 1);
#pragma omp sections
        {
#pragma omp section
            sleep_ms(0);
        }
        work_if(2, 2, 1);
    }
    plan_end("moving", 3 * UNIT);
}

static void critical(void)
{
    plan_begin();
#pragma omp parallel num_threads(THREADS) /* critical */
    {
        plan_due(0);
#pragma omp critical /* the section */
        plan_work(UNIT);
    }
    plan_end("critical", THREADS * UNIT);
}

static void locked(void)
{
    omp_lock_t lock;
    omp_nest_lock_t nest;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest);
    plan_begin();
#pragma omp parallel num_threads(THREADS) /* locked */
    {
        plan_due(0);
        omp_set_lock(&lock); /* the lock */
        plan_work(UNIT / 2);
        omp_unset_lock(&lock);
#pragma omp barrier
        plan_due(THREADS * UNIT / 2);
        omp_set_nest_lock(&nest); /* the nest */
        omp_set_nest_lock(&nest);
        REQUIRE(omp_test_nest_lock(&nest) == 3);
        plan_work(UNIT / 2);
        for (int i = 0; i < 3; i++)
            omp_unset_nest_lock(&nest);
    }
    plan_end("locked", THREADS * UNIT);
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
    plan_begin();
#pragma omp parallel num_threads(2) /* outer */
    {
#pragma omp parallel num_threads(THREADS) /* inner */
        work_if(2, 0, 1);
#pragma omp barrier
    }
    plan_end("inner", UNIT);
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
    plan_work(world_rank() == 1 ? 6 * UNIT : 0);
    funneled();
}

static void idle(void)
{
    plan_begin();
    for (int i = 0; i < 2; i++) {
        plan_work(3 * UNIT);
#pragma omp parallel num_threads(THREADS) /* after serial code */
        plan_work(UNIT / 2);
    }
    plan_end("idle", 7 * UNIT);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"all", all},           {"uneven", uneven},
        {"critical", critical}, {"late_partner", late_partner},
        {"idle", idle},         {0}};
    return run_scenario(argc, argv, scenarios);
}
