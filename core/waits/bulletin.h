/* What each analyst says to all in a round. Of each item, all hear the largest that any said. So a
 * flag means that some rank set it, and it does no harm to hear a rank twice. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum bulletin_item {
    /* These three hold for one round. */
    SAID_GOES_ON,
    SAID_BUSY, /* notes are on their way */
    SAID_FAILED,

    SAID_HURRY,       /* by whoever runs the rounds: the time for them is up */
    SAID_NO_TIMELINE, /* likewise, before the first: a rank has only its excerpt */

    SAID_MISSING,    /* a rank has no log */
    SAID_NAME_TAKEN, /* see wait_results_obstacle() */
    SAID_UNFINISHED, /* one did not reach MPI_Finalize */
    SAID_EXCERPT,    /* a log lacks calls */
    SAID_HOST,       /* a hash of the name of a host */
    SAID_NOT_HOST,   /* its complement, so the two agree only if there is one host */
    SAID_CLOCK_ERROR,
    SAID_OWN_CLOCK, /* see struct call_log */
    SAID_LAST_START,
    SAID_NOT_FIRST_START, /* the complement of the earliest start of a run */
    SAID_SKEW,            /* how far the clocks have been seen to disagree */
    SAID_LAST_END,
    SAID_LAST_RANK, /* the one that ended then, plus one */
    SAID_RUN,
    SAID_WORK,       /* a rank's time outside MPI and spins */
    SAID_DOUBT,      /* a rank's time in calls whose partners are not known */
    SAID_CUT_SHORT,  /* some chain was not followed to its end */
    SAID_NO_REPLAY,  /* the ideal run could not be played to its end */
    SAID_LAST_EPOCH, /* the ideal time from the last cut to MPI_Finalize */
    SAID_NODE_ERROR, /* of the critical time of one node on one rank */

    /* Sums over ranks, from rank 0. */
    SAID_EPOCHS,
    SAID_CRITICAL,
    SAID_CRITICAL_WORK,
    SAID_ALL_WORK,
    SAID_ITEMS,
};

struct bulletin {
    uint64_t items[SAID_ITEMS];
};

static inline void bulletin_say(struct bulletin *bulletin, enum bulletin_item item, uint64_t value)
{
    if (value > bulletin->items[item])
        bulletin->items[item] = value;
}

static inline void bulletin_join(struct bulletin *into, const struct bulletin *from)
{
    for (enum bulletin_item item = 0; item < SAID_ITEMS; item++)
        bulletin_say(into, item, from->items[item]);
}

static inline bool bulletin_goes_on(const struct bulletin *heard)
{
    return heard->items[SAID_GOES_ON] && !heard->items[SAID_FAILED];
}
