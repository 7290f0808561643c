/* The union of intervals that come in any order, in bounded memory. When its room is full, the
 * older half of its pieces is joined in pairs, each of which still knows how much of it is covered.
 * So only an interval that ends inside such a blurred piece is an estimate. Not thread-safe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct period {
    uint64_t start, end; /* the end is not in it */
};

struct coverage {
    struct coverage_piece *pieces; /* ascending, with the free room at the latest change */
    uint32_t room, gap_start, gap_end;
    uint64_t total; /* the length of the union */
    uint64_t error; /* the most by which that is off */
};

/* `room` is at least 4. False if memory is short. */
bool coverage_open(struct coverage *coverage, uint32_t room);
void coverage_close(struct coverage *coverage);

/* Hears of a period that was not covered before. */
typedef void coverage_listener(struct period gained, void *context);

/* `listener` may be null. Returns the most that it was not told of, because that lies in blurred
 * pieces. Quick for a period near the one before. */
uint64_t coverage_add(struct coverage *coverage, struct period period, coverage_listener *listener,
                      void *context);

/* How much of the period is covered. Adds to `*error` the most by which that is off. */
uint64_t coverage_within(const struct coverage *coverage, struct period period, uint64_t *error);

static inline uint64_t period_length(struct period period)
{
    return period.end > period.start ? period.end - period.start : 0;
}

/* What both have. It may have no length. */
static inline struct period period_shared(struct period a, struct period b)
{
    return (struct period){a.start > b.start ? a.start : b.start, a.end < b.end ? a.end : b.end};
}

static inline struct period period_around(struct period a, struct period b)
{
    return (struct period){a.start < b.start ? a.start : b.start, a.end > b.end ? a.end : b.end};
}
