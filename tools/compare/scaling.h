/* How a program scales over numbers of ranks. Computes, and prints nothing. */
#pragma once

#include "tools/compare/lineup.h"

struct scaling_options {
    bool weak;         /* the problem grows with the ranks; otherwise it is fixed */
    double efficiency; /* below this, a run or a term no longer scales */
    bool force;        /* compare what would be refused */
};

#define SCALING_DEFAULT_OPTIONS ((struct scaling_options){.efficiency = 0.7})

/* One number of ranks, against the smallest. */
struct point {
    uint32_t ranks;
    unsigned repeats; /* runs of this size; the fastest stands for them */
    double speedup;   /* in weak scaling, of work done per second */
    double efficiency;
};

/* A term's time is taken without its own waiting, and with the waiting that it causes. */
struct loss {
    const struct term *term;
    double time;       /* in the largest run, beyond perfect scaling: nanoseconds per rank */
    double caused;     /* the part of that which is waiting for it */
    int32_t rank;      /* the one that is waited for, or -1 */
    bool is_guess;     /* most of it may belong to other code */
    double efficiency; /* in the largest run; NaN if the term takes no time there */
    uint32_t stops_at; /* the ranks from which its efficiency stays low; 0 if it scales, or if the
                        * loss is under 1% of the largest run */
};

struct scaling {
    struct scaling_options options;
    struct lineup lineup; /* its runs ascend by ranks */
    struct run *runs;
    struct point *points; /* by run */
    uint32_t stops_at;    /* as in a loss, for the whole run */
    GArray *losses;       /* of each term, largest first */

    /* The largest loss and where in it, if any term stops. Each may be null. */
    const struct loss *cause, *detail;
    struct waiting_growth waiting;
    bool waiting_matters;
};

/* The profiles outlive the result, which is cleared whether or not this fails. */
enum status scaling_make(struct scaling *scaling, const struct run *runs, size_t count,
                         struct scaling_options options);
void scaling_clear(struct scaling *scaling);
