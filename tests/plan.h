/* For a program that works by sleeping, so that its times are known in advance. A busy machine can
 * only make it late, and it reads from its own clock by how much. tests/plans.py is the other half.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static long long plan_start;
static atomic_llong plan_lateness; /* the largest so far; both are in nanoseconds */

/* The variable PACE stretches the whole plan. */
static inline long long plan_nanoseconds(long milliseconds)
{
    const char *pace = getenv("PACE");
    return milliseconds * 1000000LL * (pace ? strtol(pace, NULL, 10) : 1);
}

static inline long long plan_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static inline void plan_work(long milliseconds)
{
    long long length = plan_nanoseconds(milliseconds);
    struct timespec left = {length / 1000000000, length % 1000000000};
    while (length > 0 && nanosleep(&left, &left) != 0) {
    }
}

/* All `threads` call it before they wait for the late one. That works only once the others have
 * come, so that each of them waits for all of the work. */
static inline void plan_hold_up(int threads, bool is_late, long milliseconds)
{
    static atomic_int others;
    if (!is_late) {
        others++;
        return;
    }
    while (others < threads - 1)
        plan_work(1);
    others = 0;
    plan_work(milliseconds);
}

static inline void plan_begin(void)
{
    plan_lateness = 0;
    plan_start = plan_clock();
}

/* On an ideal machine, this thread would be here so long after plan_begin(). */
static inline void plan_due(long milliseconds)
{
    long long late = plan_clock() - plan_start - plan_nanoseconds(milliseconds);
    long long known = plan_lateness;
    while (late > known && !atomic_compare_exchange_weak(&plan_lateness, &known, late)) {
    }
}

static inline void plan_end(const char *name, long milliseconds)
{
    plan_due(milliseconds);
    printf("%s was late by %lld ns\n", name, (long long)plan_lateness);
    fflush(stdout);
}
