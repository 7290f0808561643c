/* What to fix in a job, and what a fix would gain. docs/findings.md has the rules. */
#pragma once

#include "io/profile_file.h"

struct efficiency {
    const char *absent; /* why there are no figures; or null */
    double parallel, load_balance, communication;
};

enum finding_kind {
    FINDING_SHARED_CORES,
    FINDING_SLOW_HOST,
    FINDING_IMBALANCE,
    FINDING_SERIAL,
    FINDING_THREAD_IMBALANCE,
    FINDING_SMALL_MESSAGES,
    FINDING_POLLING,
    FINDING_FILE_IO,
    FINDING_COMMUNICATION,
    FINDING_KIND_COUNT,
};

/* For programs, such as "small_messages"; and for people, such as "Many small messages". */
const char *finding_kind_name(enum finding_kind kind);
const char *finding_kind_title(enum finding_kind kind);

/* Its text holds the user's bytes. */
struct finding {
    enum finding_kind kind;
    int32_t rank;    /* the one most at fault */
    double gain;     /* nanoseconds off the run: an estimate, and gains do not add up */
    bool unreliable; /* ranks shared cores, which distorts all times */
    char *where;     /* a region, a function, a call site, the code before one, or a host */
    char *text;      /* what is wrong, and what to try, in full sentences */
    char *evidence;  /* a view of h5-report with its options, quoted for a shell */

    const struct node *node; /* the profile's path that shows it best; null if it is about none */
    bool before;             /* it is about the code before that node */
};

struct analysis {
    struct efficiency efficiency;
    struct finding *findings; /* shared cores first, then the largest gain first */
    size_t count;
    bool healthy;
    const char *verdict; /* a sentence, if there is no finding; otherwise null */
};

/* Depends on the file alone. Reads the rows of a few ranks and the totals of a bounded number, so
 * its time does not grow with ranks. `analysis` must be cleared, on failure too. */
enum status analysis_make(struct analysis *analysis, struct profile_file *file);
void analysis_clear(struct analysis *analysis);

/* The command that shows the evidence in the profile called `name`. Freed with g_free(). */
char *finding_command(const struct finding *finding, const char *name);
