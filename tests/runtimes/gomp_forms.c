/* What only libgomp has, or does in its own way. Each scenario checks its own results. */
#include "tests/plan.h"
#include "tests/recorder/scenario.h"

#include <omp.h>
#include <signal.h>
#include <stdbool.h>

void GOMP_parallel_start(void (*body)(void *), void *data, unsigned threads);
void GOMP_parallel_loop_dynamic_start(void (*body)(void *), void *data, unsigned threads, long from,
                                      long to, long step, long chunk);
bool GOMP_loop_dynamic_next(long *from, long *to);
void GOMP_loop_end_nowait(void);
void GOMP_parallel_end(void);

static void count_member(void *count)
{ /* old body */
    visit("old");
    plan_hold_up(omp_get_num_threads(), omp_get_thread_num() == 1, 100);
    __atomic_add_fetch((int *)count, 1, __ATOMIC_RELAXED);
}

static void add_terms(void *sum)
{
    for (long from, to; GOMP_loop_dynamic_next(&from, &to);)
        __atomic_add_fetch((long *)sum, from, __ATOMIC_RELAXED);
    GOMP_loop_end_nowait();
}

/* As GCC 4.8 compiles it. */
static void split_regions(void)
{
    int count = 0;
    long sum = 0;
    GOMP_parallel_start(count_member, &count, 3);
    count_member(&count);
    GOMP_parallel_end();
    GOMP_parallel_loop_dynamic_start(add_terms, &sum, 2, 1, 101, 1, 1);
    add_terms(&sum);
    GOMP_parallel_end();
    REQUIRE(count == 3 && sum == 5050);
}

/* A nestable lock of OpenMP 2.5 is half as long as today's. */
void old_init(void *lock), old_set(void *lock), old_unset(void *lock);
__asm__(".symver old_init, omp_init_nest_lock@OMP_1.0\n"
        ".symver old_set, omp_set_nest_lock@OMP_1.0\n"
        ".symver old_unset, omp_unset_nest_lock@OMP_1.0");

static void old_lock(void)
{
    int words[4] = {0, 0, 7, 7}, count = 0;
    old_init(words);
#pragma omp parallel num_threads(3)
    {
        old_set(words);
        old_set(words);
        count += words[2] + words[3];
        old_unset(words);
        old_unset(words);
    }
    REQUIRE(count == 42);
}

static void cancelled(void)
{
    int past = 0;
    REQUIRE(omp_get_cancellation());
#pragma omp parallel num_threads(3) /* cancelled */
    {
        plan_hold_up(3, omp_get_thread_num() == 1, 100);
        if (omp_get_thread_num() == 1) {
#pragma omp cancel parallel
        }
#pragma omp barrier
#pragma omp atomic
        past++;
    }
    REQUIRE(past == 0);
}

static void data_of_tasks(void)
{
    int order = 0, sum = 0, copies = 0;
#pragma omp parallel num_threads(3)
    {
        int value;
#pragma omp single copyprivate(value)
        {
            value = 5;
            omp_event_handle_t event = 0;
#pragma omp task depend(out : order) detach(event) shared(order)
            {
                order = 1;
                omp_fulfill_event(event);
            }
#pragma omp task depend(inout : order) priority(1) shared(order)
            order *= 7;
#pragma omp taskloop reduction(+ : sum) grainsize(10)
            for (unsigned long long i = 1; i <= 100; i++)
                sum += (int)i;
        }
#pragma omp atomic
        copies += value;
    }
    REQUIRE(order == 7 && sum == 5050 && copies == 15);
}

static void in_order(void)
{
    int digits = 0;
#pragma omp parallel for ordered schedule(static, 1) num_threads(3)
    for (int i = 1; i <= 3; i++) {
        plan_hold_up(3, i == 1, 100);
#pragma omp ordered
        digits = 10 * digits + i;
    }
    REQUIRE(digits == 123);
}

static void marked(void)
{
    PMPIPROF_SCOPE("outer");
    errno = EDOM;
#pragma omp parallel num_threads(3) /* marked */
    {
#pragma omp master
        REQUIRE(errno == EDOM);
        PMPIPROF_SCOPE("inner");
#pragma omp critical(mpi)
        MPI_Barrier(MPI_COMM_SELF);
    }
}

static void all(void)
{
    split_regions();
    old_lock();
    cancelled();
    data_of_tasks();
    in_order();
    marked();
}

static void killed(void)
{
#pragma omp parallel num_threads(2)
    sleep_ms(200);
    plan_begin();
#pragma omp parallel num_threads(2) /* killed */
    {
        long length = omp_get_thread_num() == 1 ? 200 : 0;
        plan_work(length);
        plan_due(length);
#pragma omp barrier
#pragma omp master
        {
            plan_end("killed", 200);
            raise(SIGKILL);
        }
    }
}

#define FOUR(code) code code code code

static _Atomic int task_count;

static void count_task(void)
{
    task_count++;
}

static void many_tasks(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        FOUR(FOUR(FOUR(FOUR(_Pragma("omp task") count_task();))))
#pragma omp task
        sleep_ms(50);
    }
    REQUIRE(task_count == 256);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"all", all}, {"killed", killed}, {"many_tasks", many_tasks}, {0}};
    return run_scenario(argc, argv, scenarios);
}
