/* A module that is given a libgomp of its own. On another, its barrier would hold no one. */
#include "tests/plan.h"

#include <omp.h>

int wheel_count(void)
{
    int count = 0, seen = 0;
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2) reduction(+ : seen)
    {
        if (omp_get_thread_num() == 0)
            omp_set_lock(&lock);
#pragma omp barrier
        plan_hold_up(2, omp_get_thread_num() == 0, 80);
        if (omp_get_thread_num() == 1)
            omp_set_lock(&lock);
        count++;
        omp_unset_lock(&lock);
#pragma omp barrier
        seen += count;
    }
    return seen;
}
