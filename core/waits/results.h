/* What the analysis of waiting found for one rank. */
#pragma once

#include "core/profile/rank.h"

/* The metrics of one MPI node, or of one of its call paths. */
struct node_waits {
    uint32_t node;
    uint64_t wait, wait_error, late_receiver;
    uint64_t caused, caused_in_turn;
    uint64_t critical, critical_before;
};

/* A call of the log that waited. */
struct timed_wait {
    uint64_t start, wait;
    int32_t peer;
};

/* The arrays come from malloc. */
struct wait_results {
    bool known;         /* false: there was too little to go on, and all else is zero */
    bool path_is_whole; /* `path` has all of the rank's part, even if that is nothing */
    struct wait_total total;
    struct node_waits *nodes, *paths;
    struct wait *waits;
    struct timed_wait *calls; /* in order of time, like the next. Only a traced rank has the two. */
    struct stretch *path;
    uint32_t node_count, path_count, wait_count, call_count, stretch_count;
};

void wait_results_clear(struct wait_results *results);
