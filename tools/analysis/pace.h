/* Finds where one rank's history shows the same code getting slower. A pace is a time per MPI call
 * that is no poll. docs/history.md has the rule. Times are in nanoseconds. */
#pragma once

#include "core/profile/rank.h"

struct slowdown {
    double from;          /* since the start of the rank's run */
    double early, late;   /* the paces of its own work */
    double extra_work;    /* above the early pace */
    double extra_time;    /* likewise, with its time in MPI */
    double busy;          /* the share of its own work in the late pace */
    uint32_t node;        /* the code before this call has most of the growth; or NONE */
    uint64_t resident[2]; /* at the early pace, and at the end; or NOT_MEASURED */
};

/* The largest one, however slight. Its time is bounded, whatever the rank holds. */
bool pace_find_slowdown(const struct rank *rank, struct slowdown *slowdown);

/* A smaller change may be noise. */
static inline bool slowdown_is_marked(const struct slowdown *slowdown)
{
    return slowdown->late >= 1.3 * slowdown->early;
}

/* Sentences with its figures, which the finding and the view share. `code` is what to call its
 * node, if it has one. Freed with g_free(). */
char *slowdown_text(const struct slowdown *slowdown, int32_t rank, const char *code);
