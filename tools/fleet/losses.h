/* Where an archive's core-hours were lost. A job loses the gain of its main finding and no more, so
 * the losses of all programs, of all users, of all kinds and of all causes have one sum. */
#pragma once

#include "tools/fleet/job.h"

struct tally {
    const char *name;                 /* of the program, the user or the kind; may be empty */
    const struct fleet_job *worst;    /* the job that lost most; null if none lost anything */
    unsigned jobs;                    /* of a kind or a cause: those whose main finding it is */
    double core_hours, lost_hours;    /* of those jobs */
    double rated_hours, useful_hours; /* of those that have a parallel efficiency */
};

/* A cause is one kind of finding at one place, in one user's jobs of one program. */
enum tally_by { BY_PROGRAM, BY_USER, BY_KIND, BY_CAUSE };

/* Returns struct tally, the largest loss first. */
GPtrArray *losses_tally(const GPtrArray *jobs, enum tally_by by);

struct tally losses_total(const GPtrArray *jobs);

/* A mean, weighted by core-hours; NaN if no job has one. */
double tally_efficiency(const struct tally *tally);
