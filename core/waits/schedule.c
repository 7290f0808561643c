#include "core/waits/schedule.h"

#include "core/hash.h"

/* A cell has the start of one of its halves. */
static uint64_t start_in(unsigned level, uint64_t cell)
{
    for (; level > LOWEST_LEVEL; level--)
        cell = 2 * cell + (hash_add(hash_add(0, cell), level) >> 63);
    return cell << LOWEST_LEVEL;
}

/* The first cell whose start is after `date`. */
static uint64_t next_cell(unsigned level, uint64_t date)
{
    uint64_t cell = date >> level;
    return cell + (start_in(level, cell) <= date);
}

unsigned schedule_level(uint64_t nanoseconds)
{
    unsigned level = LOWEST_LEVEL;
    while (level < HIGHEST_LEVEL && nanoseconds >> level >= SCHEDULE_CELLS - 1)
        level++;
    return level;
}

uint64_t schedule_next(unsigned level, uint64_t date)
{
    return start_in(level, next_cell(level, date));
}

uint64_t schedule_count(unsigned level, uint64_t from, uint64_t to)
{
    return from < to ? next_cell(level, to) - next_cell(level, from) : 0;
}
