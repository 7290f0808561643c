/* Makes an output folder one job's own, without losing what another job left there. */
#pragma once

#include "io/spool/folder.h"

#define CLAIM_SAME_LAUNCH "holds another profile of this launch"

struct claim {
    bool taken;           /* the folder is the job's */
    bool first;           /* and this call made it so: no other rank had */
    const char *refusal;  /* if not taken, why: a clause that follows the folder's name */
    char moved[PATH_MAX]; /* where an earlier profile went; empty if there was none */
};

/* Makes `folder`, which is absolute, and its parents. Moves an earlier profile, or what a dead job
 * left, to a sibling folder, and writes the note. Leaves the folder alone if its job may still run,
 * or if it was written after `keep_since`, in nanoseconds since 1970.
 *
 * Of jobs that race, one takes the folder. Ranks that bring the same job id all do. */
enum status folder_claim(const char *folder, const struct job_note *note, uint64_t keep_since,
                         struct claim *claim);

/* When a job last wrote to `folder`, in nanoseconds since 1970; 0 if none did. */
uint64_t folder_last_written(const char *folder);
