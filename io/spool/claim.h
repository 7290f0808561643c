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

struct claim_terms {
    uint64_t keep_since; /* a folder written after this is refused; in nanoseconds since 1970 */
    const char *next;    /* where the job's ranks go if refused; null if one rank decides for all */
};

/* Makes `folder`, which is absolute, and its parents. Moves an earlier profile, or what a dead job
 * left, to a sibling folder, and writes the note. Leaves the folder alone if its job may still run.
 *
 * Of jobs that race, one takes the folder. Ranks that bring the same job id all do, or none does.
 */
enum status folder_claim(const char *folder, const struct job_note *note,
                         const struct claim_terms *terms, struct claim *claim);

/* When a job last wrote to `folder`, in nanoseconds since 1970; 0 if none did. */
uint64_t folder_last_written(const char *folder);
