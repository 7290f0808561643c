/* A loop's series: its iterations, counted from 0, fall into ranges whose bounds are fixed. So the
 * series of any threads and ranks add up range by range, and no range is ever split or joined.
 *
 * The first 32 ranges hold one iteration each. After that each doubling of the count adds 16 equal
 * ones, so a million iterations take 271, and no loop takes a thousand. Each range lies inside one
 * multiple of any wider range's length. */
#pragma once

#include <stdint.h>

/* The length of the range that holds this iteration: a power of two. */
static inline uint64_t series_range_length(uint64_t iteration)
{
    return UINT64_C(1) << (63 - __builtin_clzll(iteration >> 4 | 1));
}

static inline uint64_t series_range_first(uint64_t iteration)
{
    return iteration & ~(series_range_length(iteration) - 1);
}
