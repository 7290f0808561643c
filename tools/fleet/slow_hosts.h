/* Hosts that are slow across jobs. docs/fleet.md has the rule. */
#pragma once

#include "tools/fleet/job.h"

enum { LEAST_HOST_JOBS = 5 };

struct slow_host {
    const char *name;
    unsigned jobs, slow_jobs;       /* of its latest in which it could be compared */
    unsigned programs;              /* among the slow ones */
    double ratio;                   /* its time over the others', as a median over the slow jobs */
    const struct fleet_job *latest; /* of the slow ones */
};

/* `all_series` is as fleet_series() gives it for `jobs`. Returns struct slow_host, the slowest
 * first. Sets `*compared` to the number of hosts that had enough jobs. */
GArray *slow_hosts_find(const GPtrArray *jobs, const GPtrArray *all_series, unsigned *compared);
