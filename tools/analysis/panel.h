/* The ranks that findings compare, with their values at the heaviest call sites. A large job is
 * stood for by some of its ranks, so that time and memory stay bounded. Times are nanoseconds. */
#pragma once

#include "tools/analysis/inquiry.h"

enum { MOST_COLUMNS = 128 };

enum site_value {
    SITE_CALLS,
    SITE_TIME,
    SITE_BEFORE,   /* the code before the call, but for the gaps between polls that only wait */
    SITE_CRITICAL, /* these three are of that code too */
    SITE_CAUSED,
    SITE_IN_TURN,
    SITE_VALUES,
};

struct panelist {
    struct rank rank; /* with its totals of waiting and its waits */
    double weight;    /* how many ranks it stands for */
    double work;      /* its useful time, less the gaps between polls that only wait */
    double idle;      /* the most by which the run could shorten before this rank holds it up */
    double growth;    /* the part of its work that a finding calls a slowdown */
    uint32_t grown;   /* the column with most of that; or NONE */
    uint32_t role;    /* see rank_roles.h */
    double values[MOST_COLUMNS][SITE_VALUES];
};

struct panel {
    struct panelist *members; /* ascending */
    uint32_t count;
    bool is_whole; /* all ranks are members */

    /* A column is one of the inquiry's sites. The last is MPI_Finalize: see inquiry_finalize(). */
    uint32_t sites[MOST_COLUMNS], column_count;
    uint32_t *column_of; /* by site; or NONE */
};

/* For a complete profile. A failure is in the inquiry's status. */
struct panel *panel_read(struct inquiry *inquiry);
void panel_destroy(struct panel *panel);

/* Null if the rank is not a member. */
const struct panelist *panel_find(const struct panel *panel, int32_t rank);

/* The sum of a member's SITE_BEFORE over the columns that are polls. */
double panel_time_between_polls(const struct inquiry *inquiry, const struct panelist *member);

/* Replaces `by_node` with one rank's values. Without rows, a rank is known only where it is the
 * maximum, and has the others' mean elsewhere. Gives zeros for NONE, and after a failure. */
void panel_read_values(struct inquiry *inquiry, const struct rank *rank, uint32_t metric,
                       uint64_t *by_node);

/* Keeps the indexes of the `most` largest weights that it is given, the largest first. */
struct shortlist {
    uint32_t most, count;
    uint32_t indexes[MOST_COLUMNS];
    double weights[MOST_COLUMNS];
};

void shortlist_add(struct shortlist *list, uint32_t index, double weight);
