/* What the analysis of waiting reads: the MPI calls that one rank's main thread made in its run, or
 * an excerpt of them, and what each had to do with other ranks. Times are nanoseconds on the job's
 * clock, as in a timeline. */
#pragma once

#include "core/profile/rank.h"

/* Polls that complete nothing and are less than this apart are one stretch of waiting. */
enum { SPIN_GAP = 2000 };

/* One outermost call; or a spin, which is such polls at one node, taken together. */
struct logged_call {
    uint64_t start, end;
    uint64_t before; /* since the end of the previous call or the run's start, less pauses */
    uint64_t inside; /* the time in MPI: for a spin, less than from start to end */
    uint32_t node;   /* in the rank's own profile: its call path, or its node if it has none */
    uint16_t window; /* its index plus one; 0 if the call is here only because it is long */
    bool follows;    /* no call is missing since the entry before, or since the run's start */
    /* All calls that took as long, with their `before`, are in the log. The poll that ends a long
     * spin counts as long. */
    bool is_long;
};

/* One for each operation, though it may start in one call and complete in another. Its `kind` says
 * which of the rest have a meaning: see struct link. */
struct logged_link {
    uint64_t posted;       /* the start of the call that began it, which need not be in the log */
    uint32_t call;         /* the one that completed it; NONE if that is not in the log */
    uint32_t communicator; /* as in struct link, like the next three */
    uint32_t number;       /* of a message: how many came before it in its counter */
    int32_t peer, tag;
    uint32_t total; /* a collective's members; or a message's counter at the end, or NONE */
    uint8_t kind;   /* enum link_kind */
    uint8_t side;
};

/* A stretch in which no call is missing, and which stands for a longer one. */
struct log_window {
    uint64_t start, end;
    uint64_t stands_for;
};

/* A zeroed one is that of a rank with nothing to say. The arrays come from malloc. */
struct call_log {
    uint64_t run_start, run_end;
    uint64_t last_before;  /* from the last call's end to `run_end`, less pauses */
    uint64_t clock_error;  /* the most by which its clock is known to be off */
    bool has_own_clock;    /* that was never compared, so it is the host's time of day */
    bool is_whole;         /* no call is missing, and there is one window */
    bool has_all_messages; /* those of other threads too, so their order pairs them, not `number` */
    bool finished;         /* `run_end` is the start of MPI_Finalize */
    bool paused;           /* at some time, when its messages were not counted */

    struct logged_call *calls; /* in order of time, none overlapping */
    struct logged_link *links; /* ascending by `call`, so those with NONE come last */
    struct log_window *windows;
    uint32_t call_count, link_count, window_count;
};

/* What a rank's live file gives. `timeline` is zeroed unless the rank was traced and dropped
 * nothing. */
struct rank_logs {
    struct call_log excerpt, timeline;
};

/* Frees the arrays, and zeroes `log`. */
void log_clear(struct call_log *log);
void rank_logs_clear(struct rank_logs *logs);
