/* What the analysis of waiting found, added up by call site and by name, for the views `waits` and
 * `critical-path` and for the page. Times are in nanoseconds, summed over the analysed ranks. */
#pragma once

#include "io/profile_file.h"
#include "tools/analysis/places.h"
#include "tools/viewer/views/blame.h"

enum tally {
    TALLY_TIME,   /* a call's on the main thread; for other code, its self time */
    TALLY_BEFORE, /* the rest are the metrics of their names */
    TALLY_WAIT,
    TALLY_WAIT_ERROR,
    TALLY_LATE_RECEIVER,
    TALLY_CAUSED,
    TALLY_IN_TURN,
    TALLY_CRITICAL,
    TALLY_CRITICAL_BEFORE,
    TALLY_COUNT,
};

/* A set of MPI calls, as callers.h has them, or the other code of one name. */
struct study_row {
    uint32_t node; /* the one of them with the most time; NONE for MPI_Finalize */
    bool is_call;
    struct leaders tallies[TALLY_COUNT]; /* a sum is NaN if it is not known */
    struct blame *blame;                 /* null if no rank lists a wait here */
};

struct study_scope {
    bool one_rank;
    int32_t rank;
    const char *node; /* null, or as the option --node takes it. It picks what lies below too. */
};

struct study {
    const struct profile *profile; /* of the whole job */
    struct study_scope scope;
    const char *absent; /* why there is nothing to show; then the rest is of no use */

    double run;                  /* the longest of any rank */
    uint32_t ranks, other_ranks; /* in the scope: analysed, and not */
    bool measured, has_path;     /* as in struct wait_total */
    bool has_rows;               /* false: of a row's ranks, at most the first is known */
    double ideal_run, ideal_error, path_error;
    double caused_by_transfer, wait_error, calls, calls_seen, calls_unmatched;
    struct leaders wait, final_wait, caused, critical; /* in all code, whatever the scope's node */
    GArray *path_ranks;                                /* of struct path_rank, the largest first */

    struct callers callers;
    GHashTable *pairs; /* see places.h */

    struct study_row *rows; /* MPI_Finalize, then the sets in their order, then the rest */
    uint32_t row_count;
    uint32_t *row_of; /* by node; or NONE */
    bool *picked;     /* by node, and one more for MPI_Finalize: it is in the scope */
};

/* A rank with time on the critical path. */
struct path_rank {
    int32_t rank;
    const char *host; /* interned */
    double critical;
};

/* Reads each rank of the scope once. Clear `study` on failure too. */
enum status study_make(struct study *study, struct profile_file *file, struct study_scope scope);
void study_clear(struct study *study);

static inline double study_sum(const struct study *study, uint32_t row, enum tally tally)
{
    return study->rows[row].tallies[tally].sum;
}

static inline double study_mean(const struct study *study, uint32_t row, enum tally tally)
{
    return study_sum(study, row, tally) / study->ranks;
}

/* Over all the rows of calls. */
double study_calls_sum(const struct study *study, enum tally tally);

/* Appends "MPI_Send at solve heat.c:42", or "axpy [kernel]". `row` may be NONE. */
void study_label(const struct study *study, uint32_t row, GString *label);

/* Where the code before a row's calls lies. The caller frees its text. */
struct place study_place(const struct study *study, uint32_t row);
