/* A job of an archive, and which jobs are alike. */
#pragma once

#include "io/digest.h"

enum { LEAST_SERIES_JOBS = 10 }; /* fewer give no verdict */

struct fleet_job {
    const char *name; /* of its profile */
    const struct digest *digest;
    double start; /* seconds since 1970; NaN if it is not known */
    double core_hours, lost_hours;
};

struct fleet_job fleet_job_of(const char *name, const struct digest *digest);

/* Of a date in ISO 8601, or NaN. */
double fleet_parse_date(const char *text);

static inline const struct fleet_job *fleet_job_at(const GPtrArray *jobs, unsigned index)
{
    return jobs->pdata[index];
}

/* Sorts the complete jobs into series, each an array of those that one user ran with one command,
 * at one size and with the same recording. They share a folder, or where that has too few, the
 * amount of their traffic. They keep their order. */
GPtrArray *fleet_series(const GPtrArray *jobs);
bool fleet_series_has_one_folder(const GPtrArray *series);

/* Whether a time is so far above another that it matters. */
bool fleet_is_slower(double seconds, double usual);
