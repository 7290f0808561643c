/* The analysis of waiting for a job whose ranks could not do it: it died, or ran alone. */
#pragma once

#include "core/profile/rank.h"
#include "io/spool/collect.h"

struct job_waiting;

enum { USUAL_WAIT_MEMORY = 2048 }; /* MiB */

/* Holds the logs of all ranks at once, unless that takes more than `mebibytes`. Never null. */
struct job_waiting *job_waiting_analyse(const struct job_files *files, int32_t mebibytes);
void job_waiting_destroy(struct job_waiting *waiting);

/* Adds a rank's results to a later reading of its file, unless its tree has changed since. */
enum status job_waiting_apply(struct job_waiting *waiting, struct profile *profile,
                              struct rank *rank);

/* Warns the job's profile, if want of memory left the waiting unknown or estimated. */
enum status job_waiting_warn(const struct job_waiting *waiting, struct profile *profile);
