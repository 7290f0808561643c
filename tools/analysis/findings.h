/* What to fix in a job, and what a fix would gain. docs/findings.md has the rules. */
#pragma once

#include "tools/analysis/efficiency.h"
#include "tools/analysis/finding.h"
#include "tools/analysis/rank_roles.h"
#include "tools/analysis/thread_loads.h"

struct analysis {
    struct efficiency efficiency;
    struct thread_efficiency thread_efficiency;
    struct rank_roles roles;
    struct finding *findings; /* shared cores first, then the largest gain first */
    size_t count;
    bool healthy;
    const char *verdict; /* a sentence, if there is no finding; otherwise null */
};

/* Depends on the file alone. Reads a bounded number of ranks, so its time does not grow with them.
 * `analysis` must be cleared, on failure too. */
enum status analysis_make(struct analysis *analysis, struct profile_file *file);
void analysis_clear(struct analysis *analysis);

/* The command that shows the evidence in the profile called `name`. Freed with g_free(). */
char *finding_command(const struct finding *finding, const char *name);
