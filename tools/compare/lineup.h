/* Several runs of a program side by side, cut into terms that do not overlap. A region's term is
 * its own time, so a change shows where it happened, and not in every ancestor. */
#pragma once

#include "core/profile/profile.h"

#include <glib.h>

struct run {
    const char *name; /* as the user gave it */
    const struct profile *profile;
};

/* The run of the slowest rank, in nanoseconds. */
double run_time(const struct run *run);

enum part {
    PART_CALL,    /* an MPI call */
    PART_OWN,     /* a region, a kernel or another runtime's call, less its children */
    PART_OUTSIDE, /* the main thread, outside every region and call */

    /* Details. They cover the same time as the two parts above, and runs have one of the kinds. */
    PART_SAMPLED, /* a sampled function, less its callees, if all runs were sampled */
    PART_BEFORE,  /* the code between an MPI call and the one before it */
};

static const char *const part_words[] = {"call", "own", "outside", "sampled", "before"};

static inline bool part_is_detail(enum part part)
{
    return part >= PART_SAMPLED;
}

/* One term in one run. */
struct share {
    uint32_t node;        /* NONE if the run does not have it, and for PART_OUTSIDE */
    double time;          /* nanoseconds, as the mean over ranks */
    double excess;        /* what the slowest rank has beyond the mean */
    int32_t slowest_rank; /* of use only if there is an excess */
    uint128 calls, bytes; /* over all ranks; of a sampled function, `calls` is its samples */
};

struct term {
    enum part part;
    uint32_t region; /* tells which PART_OWN or PART_OUTSIDE a detail lies in: theirs is equal */
    struct share *shares; /* by run */

    /* In the last run that has the term. Null and NONE for PART_OUTSIDE. */
    const struct profile *profile;
    uint32_t node;
};

struct lineup {
    const struct run *runs;
    size_t run_count;
    GArray *terms; /* none for starting MPI or for a device, which are no part of a run */
    struct share *storage;
};

/* Unless forced, refuses a run that is incomplete or of another program, and says why. The runs
 * outlive the lineup, which is cleared whether or not this fails. */
enum status lineup_make(struct lineup *lineup, const struct run *runs, size_t count, bool force);
void lineup_clear(struct lineup *lineup);

/* "solve/MPI_Send at step heat.c:42", "code before ...", and so on. Freed with g_free(). */
char *term_label(const struct term *term);
