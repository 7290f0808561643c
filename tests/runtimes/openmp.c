/* Parallel regions of three threads: an even one, one with a late thread, and every form that GCC
 * starts in its own way. Threads sleep for their work, and say how late they were. */
#include "tests/plan.h"
#include "tests/recorder/scenario.h"

#include <omp.h>

enum { THREADS = 3, TURNS = 2 };

static void even(void)
{
    plan_begin();
#pragma omp parallel num_threads(THREADS) /* even */
    {
        visit("work");
        plan_work(100);
    }
    plan_end("even", 100);
}

static void uneven(void)
{
    plan_begin();
#pragma omp parallel num_threads(THREADS) /* uneven */
    {
        long first = omp_get_thread_num() == 1 ? 300 : 0;
        long second = omp_get_thread_num() == 0 ? 100 : 0;
        visit("work");
        plan_work(first);
        plan_due(first);
#pragma omp barrier
        plan_work(second);
        plan_due(300 + second);
    }
    plan_end("uneven", 400);
}

static void tasks(void)
{
#pragma omp parallel num_threads(THREADS) /* tasks */
#pragma omp single
    for (int i = 0; i < 4 * THREADS; i++) {
#pragma omp task
        sleep_ms(100);
    }
}

static void forms(void)
{
    int sum = 0;
#pragma omp parallel for num_threads(THREADS) schedule(dynamic)
    for (int i = 0; i < 30; i++) {
        visit("dynamic");
        sleep_ms(1);
    }
#pragma omp parallel for num_threads(THREADS) schedule(runtime)
    for (int i = 0; i < 30; i++)
        visit("runtime");
#pragma omp parallel sections num_threads(THREADS)
    {
#pragma omp section
        visit("section");
#pragma omp section
        visit("section");
    }
#pragma omp parallel num_threads(THREADS) reduction(task, + : sum)
    {
        visit("reduction");
#pragma omp task in_reduction(+ : sum)
        sum += 5;
    }
    REQUIRE(sum == 5 * THREADS);
}

static void run(const char *name, void (*function)(void))
{
    pmpiprof_region_begin(name);
    for (int turn = 0; turn < TURNS; turn++)
        function();
    pmpiprof_region_end(name);
    sleep_ms(200); /* idle workers are not waiting at a barrier */
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    run("even", even);
    run("uneven", uneven);
    run("tasks", tasks);
    run("forms", forms);
    return MPI_Finalize();
}
