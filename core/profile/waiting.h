/* What the analysis of waiting finds out about one rank, besides its metrics. Times are in
 * nanoseconds. A node that is NONE stands for MPI_Finalize, or for the code before it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A rank has one of these, or none if its waiting was not analysed. */
struct wait_total {
    uint64_t wait, wait_error;   /* the sum of its `wait_time`, and how far off it may be */
    uint64_t caused, critical;   /* the waiting that it caused, and its time on the path */
    uint64_t caused_by_transfer; /* others' waiting that no code caused, but its time inside MPI */
    uint64_t final_wait;         /* from its own MPI_Finalize to that of the last rank */
    uint64_t final_before;       /* the code before its MPI_Finalize */
    uint64_t final_caused, final_critical; /* that code's `caused_wait` and `critical_before` */
    uint64_t calls_seen, calls_unmatched;  /* in its excerpt, and those whose partners were not */

    /* These are about the job, and the same on all ranks. */
    uint64_t ideal_run, ideal_error; /* 0 if the ideal run is not known */
    uint64_t path_error;             /* how far off the critical time of a piece of code may be */
    bool measured;                   /* nothing is estimated, except `critical_time` outside MPI */
    bool has_path;                   /* the critical path and the causes are known */
};

enum { WAITS_KEPT = 32 };

/* The rank's waiting in one call, for one peer and one cause. It keeps the WAITS_KEPT largest. */
struct wait {
    uint64_t time;
    uint32_t cause_key; /* see node_keys(); 0 with no cause, or for MPI_Finalize */
    uint32_t node;
    uint32_t cause_node;       /* the cause is the code before it. Only profile.h5 has it. */
    int32_t peer;              /* the rank that came last, or PEER_UNKNOWN */
    int32_t cause_rank;        /* where most of that delay began, or PEER_UNKNOWN */
    bool cause_is_transfer;    /* the cause is the time inside that call, not the code before it */
    bool late_receiver;        /* a send waited for the peer's receive */
    uint32_t path, cause_path; /* the call paths of those two nodes, or NONE */
};

/* A stretch of a traced rank's main thread that is on the critical path. */
struct stretch {
    uint64_t start, duration;
};
