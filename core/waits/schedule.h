/* When the excerpt's windows start. The job's clock is cut into cells of 2^level nanoseconds, and
 * each cell has one start. It is the same on all ranks, and looks random, so that it keeps step
 * with no loop. The starts of a level are half of those of the level below. */
#pragma once

#include <stdint.h>

enum { SCHEDULE_CELLS = 48, LOWEST_LEVEL = 10, HIGHEST_LEVEL = 56 };

/* The lowest level at which so many nanoseconds touch at most SCHEDULE_CELLS cells. */
unsigned schedule_level(uint64_t nanoseconds);

/* The first start after `date`. */
uint64_t schedule_next(unsigned level, uint64_t date);

/* How many starts lie after `from`, up to and including `to`. */
uint64_t schedule_count(unsigned level, uint64_t from, uint64_t to);
