/* How much of a job's time was useful, and where the rest went. docs/findings.md defines each. */
#pragma once

#include "io/profile_file.h"

struct efficiency {
    const char *absent; /* why there are no figures; or null */
    double parallel, load_balance, communication;

    /* The factors of `communication`. They are known only where the ideal run is. */
    bool is_split, is_estimated;
    double serialization, transfer;
    double transfer_error; /* how far off `transfer` may be */
};

/* `job` is as job_waits_read() gives it. */
struct efficiency efficiency_of(const struct profile *profile, const struct wait_total *job);

/* The totals of the first rank that has any, for what they say about the whole job. All is zero if
 * no rank near the start has them. */
enum status job_waits_read(struct profile_file *file, struct wait_total *job);
