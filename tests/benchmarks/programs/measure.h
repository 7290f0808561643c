/* What the benchmark programs share. Each prints `name=value` pairs on one line of rank 0. */
#pragma once

#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#if defined(WITH_CALIPER)
#include <caliper/cali.h>
#define REGION_BEGIN(name) cali_begin_region(name)
#define REGION_END(name) cali_end_region(name)
/* Caliper wraps MPI only once it has started. */
__attribute__((constructor)) static void start_caliper(void)
{
    cali_init();
}
#elif defined(WITH_PMPIPROF)
#include <pmpiprof.h>
#define REGION_BEGIN(name) pmpiprof_region_begin(name)
#define REGION_END(name) pmpiprof_region_end(name)
#else
#define REGION_BEGIN(name) (void)(name)
#define REGION_END(name) (void)(name)
#endif

static inline double nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static inline uint64_t ticks(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t count;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
#endif
}

/* The floor of any profiler that times a visit. */
static inline void read_clock_twice(void)
{
    uint64_t start = ticks();
    uint64_t length = ticks() - start;
    __asm__ volatile("" : : "r"(length));
}

/* Lowers `*best` to this round's nanoseconds per turn. Other load only ever adds time, so the
 * lowest of many short rounds is the steadiest figure. */
#define ROUND(best, turns, statement)                                \
    do {                                                             \
        double round_start = nanoseconds();                          \
        for (int turn = 0; turn < (turns); turn++) {                 \
            statement;                                               \
        }                                                            \
        double round_each = (nanoseconds() - round_start) / (turns); \
        if (*(best) == 0 || round_each < *(best))                    \
            *(best) = round_each;                                    \
    } while (0)
