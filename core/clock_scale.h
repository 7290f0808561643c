/* Turns a process's ticks into dates on the job's clock. Pure functions. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The job's date at one tick, and the most by which it can be off. In nanoseconds. */
struct clock_fix {
    uint64_t ticks, date, error;
};

struct clock_scale {
    struct clock_fix origin;
    double tick_length; /* in nanoseconds */
    bool aligned;       /* it rests on comparisons with rank 0 at both ends of the run */
    uint64_t error;     /* the largest of the comparisons that there are */
};

/* `own` and `tick_length` come from the host's clock. `fixes` are the comparisons with rank 0 at
 * the run's start and end; one that was not made has no date. */
struct clock_scale clock_scale_choose(struct clock_fix own, double tick_length,
                                      const struct clock_fix fixes[2]);

/* These take any numbers. A date that is out of range is of no use, but does no harm. */
uint64_t clock_date_after(uint64_t date, double nanoseconds);
uint64_t clock_scale_date(const struct clock_scale *scale, uint64_t ticks);

/* The nanoseconds in the `ticks` that lead up to the tick `end`, rounded as their dates are. */
uint64_t clock_scale_span(const struct clock_scale *scale, uint64_t end, uint64_t ticks);
