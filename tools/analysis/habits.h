/* Where a rank's time goes, coarsely enough that ranks of one role look alike. It is seen in two
 * ways: by the functions from which it calls MPI, and by its regions. */
#pragma once

#include "tools/analysis/panel.h"

enum { MOST_REGIONS = 64, HABIT_PLACES = MOST_COLUMNS + MOST_REGIONS };

/* Of one rank, or the sum of several. A place is a column of the panel, or past those a region. */
struct habit {
    double times[HABIT_PLACES];
    double works[HABIT_PLACES]; /* the part of those that is outside MPI */
    bool reached[HABIT_PLACES];
    double run, work;
};

struct habits {
    struct habit *members; /* as in the panel. Freed with g_free(). */
    const char *names[HABIT_PLACES];
};

/* A failure is in the inquiry's status. */
struct habits habits_read(struct inquiry *inquiry);

void habit_add(struct habit *sum, const struct habit *part);

/* Whether each has most of its work, or with little work most of its run, in places where the
 * other never is. */
bool habits_differ(const struct habit *a, const struct habit *b);

/* Whether two sites are in one function, and with `--callers` are called through the same ones. */
bool sites_share_function(const struct inquiry *inquiry, uint32_t a, uint32_t b);
