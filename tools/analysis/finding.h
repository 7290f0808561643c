/* One thing to fix in a job. */
#pragma once

#include "tools/analysis/places.h"

struct inquiry;

/* What a profile must have to show a kind of finding. checks.c says what to do without it. */
enum need {
    NEED_LENGTH = 1 << 0, /* every kind has this */
    NEED_RANKS = 1 << 1,  /* one that compares ranks has these two, but a team is enough */
    NEED_EFFICIENCY = 1 << 2,
    NEED_HOSTS = 1 << 3,
    NEED_OPENMP = 1 << 4,
    NEED_HISTORY = 1 << 5,
    NEED_WAITS = 1 << 6,
    NEED_PATH = 1 << 7,
    NEED_CORE_WAIT = 1 << 8,
    NEED_PLACEMENTS = 1 << 9,
    NEED_GPU = 1 << 10,
    NEED_GPU_RECORDS = 1 << 11, /* any kind with NEED_GPU has this */
    NEED_RECORDING = 1 << 16,   /* every kind has this too: the profile is not imported */
};

/* Each is defined in a file find_*.c, and listed in findings.c. */
struct finding_kind {
    const char *name;   /* for programs, such as "small_messages" */
    const char *title;  /* for people, such as "Many small messages" */
    const char *sought; /* what follows "Looked for", if the title does not fit there */
    void (*find)(struct inquiry *inquiry);
    unsigned needs; /* of enum need. They only say what was looked for: `find` is called anyway. */
    bool compares_ranks;   /* it is looked for only where the efficiencies are known */
    bool is_bound;         /* its gain is the most that a fix can give */
    bool is_of_transfer;   /* its gain is MPI time that is not waiting */
    bool distorts;         /* it comes first, and makes the other findings unreliable */
    bool has_no_gain;      /* it costs no time, and comes last */
    bool changes_gpu_work; /* so its fix can make the run shorter than a GPU is busy now */
    bool is_of_turns;      /* ranks that queue for one GPU look like this too */
};

/* Its text holds the user's bytes. */
struct finding {
    const struct finding_kind *kind;
    int32_t rank;    /* the one most at fault */
    double gain;     /* nanoseconds off the run: an estimate, and gains do not add up */
    double from;     /* nanoseconds into the run at which it sets in; 0 if it has no start */
    bool unreliable; /* ranks shared cores, which distorts all times */
    bool uncertain;  /* it rests on a rough estimate, or its time may be waiting */
    char *where;     /* a region, a function, a call site, the code before one, or a host */
    char *text;      /* what is wrong, and what to try, in full sentences */
    char *evidence;  /* a view of h5-report with its options, quoted for a shell */

    const struct node *node; /* the profile's path that shows it best; null if it is about none */
    const struct node *call_path; /* the part of that node which it is about; or the node itself */
    bool before;        /* it is about the code before that node, or before MPI_Finalize */
    struct place place; /* of that code */
};

/* The words before its gain. */
static inline const char *finding_gain_words(const struct finding *finding)
{
    if (finding->uncertain)
        return finding->kind->is_bound || finding->kind->is_of_transfer ? "perhaps up to"
                                                                        : "perhaps";
    return finding->kind->is_bound ? "up to" : "about";
}
