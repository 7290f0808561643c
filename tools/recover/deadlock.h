/* Follows who waits for whom, to a cycle or to a rank that will never answer. */
#pragma once

#include "tools/recover/survey.h"

enum knot_kind {
    KNOT_NONE,
    KNOT_CYCLE,      /* each link waits for the next, and the last for the first */
    KNOT_DEAD_END,   /* each waits for the next, and the last has died or is in MPI_Finalize */
    KNOT_STANDSTILL, /* no chain, but every rank of the job is in an MPI call that does not end */
    KNOT_LAGGARD,    /* the links are the ranks outside MPI, while all the others wait */
};

struct knot {
    enum knot_kind kind;
    bool certain;         /* all send or all receive, on their only thread, and were seen to wait */
    uint64_t nanoseconds; /* for which all of the waiting links were waiting at once */
    GPtrArray *links;     /* of the survey's sightings; the caller unrefs it */
};

/* Waits shorter than `patience`, in nanoseconds, count as progress. Linear in ranks. */
struct knot deadlock_find(const struct survey *survey, uint64_t patience);
