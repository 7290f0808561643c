/* What changed between two runs. Computes, and prints nothing. */
#pragma once

#include "tools/compare/lineup.h"

enum { OLD, NEW };

/* A change in time is noise unless it passes each of these. */
struct diff_limits {
    double ratio;       /* of the old time of the run, or of the term */
    double share;       /* for a term: of the old run */
    double nanoseconds; /* the least change */
    bool counts;        /* more calls or bytes are a regression too */
    bool force;         /* compare what would be refused */
};

#define DIFF_DEFAULT_LIMITS ((struct diff_limits){.ratio = 0.1, .share = 0.05, .nanoseconds = 5e7})

enum trend { TREND_NOISE, TREND_SLOWER, TREND_FASTER };

static const char *const trend_words[] = {"noise", "slower", "faster"};

struct change {
    const struct term *term;
    double time;  /* new less old, in nanoseconds, as the mean over ranks */
    double shift; /* if only the code's balance changed: the same for the slowest rank. Or else 0 */
    double caused; /* the same as `time`, for the waiting that it causes */
    enum trend trend;
    bool by_waiting;     /* only `caused` gives it that trend */
    bool is_guess;       /* and most of that is guessed */
    bool waiting;        /* most of `time` is waiting, so it is an effect of other code */
    int32_t rank;        /* the one that has most of the change, or -1 */
    bool counts_changed; /* calls or bytes, other than those of polling, which vary by chance */
};

struct fact_change {
    enum fact_scope scope;
    const char *key;
    char *texts[2]; /* null where a run lacks it */
};

struct diff {
    struct lineup lineup; /* its runs are OLD and NEW */
    struct diff_limits limits;
    enum trend trend; /* of the whole run */
    bool regression;
    bool is_slower;              /* it is a regression in time, whatever the counts */
    GArray *changes;             /* of each term, largest first */
    const struct change *cause;  /* of the trend or the regression; may be null */
    const struct change *detail; /* where in the cause, if that is known */
    struct waiting_growth waiting;
    enum trend waiting_trend;
    GArray *facts; /* the metadata that differs, but for what always does */
};

/* The runs outlive the diff, which is cleared whether or not this fails. */
enum status diff_make(struct diff *diff, const struct run runs[2], struct diff_limits limits);
void diff_clear(struct diff *diff);
