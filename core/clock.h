/* The clock of the hot path: the cycle counter where it is steady, else CLOCK_MONOTONIC. */
#pragma once

#include "core/compiler.h"

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

extern __attribute__((visibility("hidden"))) bool clock_uses_counter;

/* Chooses the clock. Call it once, before the first reading. */
void clock_choose(void);

enum { NANOSECONDS_PER_SECOND = 1000000000 };

uint64_t clock_nanoseconds(clockid_t clock);

static inline struct timespec timespec_of(uint64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / NANOSECONDS_PER_SECOND),
                             (long)(nanoseconds % NANOSECONDS_PER_SECOND)};
}

static inline uint64_t timespec_nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)time.tv_nsec;
}

/* The cycle counter, steady or not; nanoseconds where there is none. */
static ALWAYS_INLINE uint64_t clock_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return clock_nanoseconds(CLOCK_MONOTONIC);
#endif
}

static ALWAYS_INLINE uint64_t clock_ticks(void)
{
    return LIKELY(clock_uses_counter) ? clock_counter() : clock_nanoseconds(CLOCK_MONOTONIC);
}

/* Never negative, though a thread may move to a core whose counter is slightly behind. */
static ALWAYS_INLINE uint64_t ticks_between(uint64_t start, uint64_t end)
{
    int64_t ticks = (int64_t)(end - start);
    return LIKELY(ticks >= 0) ? (uint64_t)ticks : 0;
}
