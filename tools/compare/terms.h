/* Several runs of a program side by side, cut into terms that do not overlap. A region's term is
 * its own time, so a change shows where it happened, and not in every ancestor. */
#pragma once

#include "io/profile_file.h"
#include "tools/compare/waiting.h"

#include <glib.h>
#include <math.h>

struct run {
    const char *name; /* as the user gave it */
    const struct profile *profile;
    double core_delay; /* see core_delay() */
    bool is_traced;    /* so that its regions' time on the critical path is measured */
};

/* The run borrows `name`, and lives as long as the file is open. */
enum status run_read(struct run *run, const char *name, struct profile_file *file);

/* The run of the slowest rank, in nanoseconds. */
double run_time(const struct run *run);

/* Whether ranks were kept from their work for want of a core, which distorts all times. */
bool run_shared_cores(const struct run *run);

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

/* One term in one run. Times are nanoseconds, and all but `critical` are means over ranks. */
struct share {
    uint32_t node; /* NONE if the run does not have it, and for a term with no profile */
    uint32_t path; /* that of `node` with most of `time`; NONE unless all runs have call paths */
    bool is_one_caller;     /* it is only those calls of `node` that have that path's caller */
    bool has_other_callers; /* much of its time is not that of the path's caller */
    int32_t slowest_rank;   /* of use only if there is an excess */
    double time;
    double excess;        /* what the slowest rank has beyond the mean */
    uint128 calls, bytes; /* over all ranks; of a sampled function, `calls` is its samples */
    double presence;      /* the share of the ranks that reached it */

    double waiting;       /* the part of `time` in which it waits for other ranks */
    double caused;        /* the waiting, anywhere, that is put down to it */
    double guessed;       /* the part of that with no evidence but its length */
    double suspected;     /* the most that it is seen to cause, apart from its excess */
    double critical;      /* its time on the critical path; infinite if that is not known */
    bool is_rough;        /* that is only an estimate from the calls around it */
    double awaited;       /* the most waiting that its slowest rank causes anywhere */
    int32_t causing_rank; /* the rank that most of that waiting is known to be for, or -1 */

    /* See rebook.h. */
    double moved;    /* the part of `time` that the run books before other calls; or its opposite */
    double unplaced; /* what more it may book there */
};

static inline double share_work(const struct share *share)
{
    return share->time > share->waiting ? share->time - share->waiting : 0;
}

/* The most by which code can make the run longer. A rough time on the path says only whether the
 * code is on it at all. */
static inline double share_limit(const struct share *share)
{
    return share->is_rough && share->critical >= share_work(share) / 2 ? INFINITY : share->critical;
}

/* How much longer it makes the run. */
static inline double share_cost(const struct share *share)
{
    return share_work(share) + share->caused;
}

struct term {
    enum part part;
    uint32_t region; /* tells which PART_OWN or PART_OUTSIDE a detail lies in: theirs is equal */
    struct share *shares; /* by run */

    /* In the last run that has the term. Null and NONE for PART_OUTSIDE, and for the code
     * before MPI_Finalize. */
    const struct profile *profile;
    uint32_t node;
    const struct share *last;
};

struct lineup {
    const struct run *runs;
    size_t run_count;
    GArray *terms; /* none for starting MPI or for a device, which are no part of a run */
    struct share *storage;
    double *waiting; /* by run: that of the mean rank's main thread, also for MPI_Finalize */
    bool knows_calls, knows_bytes; /* of every run. If not, no share has any. */
    bool sampled;                  /* its details are PART_SAMPLED */
    enum evidence evidence;        /* the least that a run has, so that all are judged alike */
};

struct waiting_growth {
    double time;             /* of the mean rank */
    const struct term *call; /* the one with most of it; null for MPI_Finalize */
};

/* The waiting of the last run, less `scale` times that of the first. */
struct waiting_growth lineup_waiting_growth(const struct lineup *lineup, double scale);

/* The rank that has most of a change in a term, or that others wait for there; or -1. `time` is
 * what `slower` has beyond `faster`, and `caused` is the same for the waiting that it causes. */
int32_t share_rank_at_fault(const struct share *slower, const struct share *faster, double time,
                            double caused);

/* "solve/MPI_Send at step heat.c:42", "code before ...", and so on. Freed with g_free(). */
char *term_label(const struct term *term);
