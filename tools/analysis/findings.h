/* What to fix in a job, and what a fix would gain. docs/findings.md has the rules. */
#pragma once

#include "tools/analysis/efficiency.h"
#include "tools/analysis/finding.h"
#include "tools/analysis/gpus.h"
#include "tools/analysis/outside.h"
#include "tools/analysis/rank_roles.h"
#include "tools/analysis/thread_loads.h"

#define SHORTEST_RUN 100e6 /* in nanoseconds, that is judged */

/* A kind of finding, and why it could not be looked for; or null if it was. */
struct check {
    const struct finding_kind *kind;
    const char *lack;
};

struct analysis {
    struct efficiency efficiency;
    struct thread_efficiency thread_efficiency;
    struct rank_roles roles;
    struct outside outside;
    struct gpus gpus;
    struct finding *findings; /* those that distort first, then the largest gain first */
    size_t count;
    struct check *checks; /* one for each kind */
    size_t check_count;
    bool healthy;
    const char *verdict; /* a sentence, if there is no finding; otherwise null */
};

extern const struct finding_kind memory_growth_kind;

/* Depends on the file alone. Reads a bounded number of ranks, and at most the hosts' names and the
 * devices of all. `analysis` must be cleared, on failure too. */
enum status analysis_make(struct analysis *analysis, struct profile_file *file);
void analysis_clear(struct analysis *analysis);

/* The command that shows the evidence in the profile called `name`. Freed with g_free(). */
char *finding_command(const struct finding *finding, const char *name);
