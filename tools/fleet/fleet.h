/* What an archive of jobs says as a whole. docs/fleet.md has the rules. */
#pragma once

#include "tools/fleet/losses.h"
#include "tools/fleet/slow_hosts.h"
#include "tools/fleet/trends.h"

struct fleet {
    GPtrArray *jobs;                    /* of struct fleet_job, by their start */
    GPtrArray *incomplete;              /* those that ended early, the most core-hours first */
    GPtrArray *skipped;                 /* a sentence on each job that does not count */
    const char *first_date, *last_date; /* empty if no job has one */
    struct tally total;
    double energy_joules;
    unsigned energy_jobs;
    unsigned unjudged_jobs;                       /* no finding was looked for in them */
    GPtrArray *programs, *users, *kinds, *causes; /* of struct tally */
    GPtrArray *series;
    GArray *trends, *slow_hosts;
    unsigned series_compared, hosts_compared;
};

/* Jobs that start in this span count. Seconds since 1970; either end may be infinite. */
struct period {
    double from, to;
};

/* `listed` is as digests_read() leaves it, and must outlast the fleet. A second copy of a job gets
 * a fault there. */
void fleet_make(struct fleet *fleet, GArray *listed, struct period period);
void fleet_clear(struct fleet *fleet);
