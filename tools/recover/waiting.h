/* The analysis of waiting for a job whose ranks could not do it: it died, or ran alone. */
#pragma once

#include "core/profile/rank.h"
#include "io/spool/collect.h"

struct job_waiting;

/* Reads every rank's live file once. Never null. If the job is too large for one process, or memory
 * is short, it has no results and `files` hears a complaint. */
struct job_waiting *job_waiting_analyse(const struct job_files *files);
void job_waiting_destroy(struct job_waiting *waiting);

/* Adds a rank's results to a later reading of its file, unless its tree has changed since. */
enum status job_waiting_apply(struct job_waiting *waiting, struct profile *profile,
                              struct rank *rank);
