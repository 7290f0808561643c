/* Programs that got slower. docs/fleet.md has the rule. */
#pragma once

#include "tools/fleet/job.h"

/* On each side of a change. */
enum { LEAST_TREND_JOBS = LEAST_SERIES_JOBS / 2 };

struct trend {
    const GPtrArray *series;
    unsigned first_slow;  /* in the series */
    double before, after; /* median seconds */
    double extra_hours;   /* core-hours that the slow jobs took above the earlier median */
    const struct fleet_job *fast, *slow; /* a typical one of each side */
};

/* `all_series` is as fleet_series() gives it, from jobs in the order of their start. Returns struct
 * trend, the costliest first. Sets `*compared` to the number of series that were long enough. */
GArray *trends_find(const GPtrArray *all_series, unsigned *compared);
