/* One rank's timeline: each visit with its place in time, and the messages that its calls moved. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A device's track 0, as the number of a thread. */
enum { FIRST_TRACK = 1000000 };

struct event {
    uint64_t start;    /* nanoseconds since 1970; by rank 0's clock, if the ranks compared theirs */
    uint64_t duration; /* nanoseconds, with any pause inside it */
    uint32_t node;
    uint32_t thread; /* 0 is the thread that started MPI */
    bool open;       /* it was still in progress where the data ends */
};

/* A send that started, or a receive that completed. */
struct transfer {
    uint64_t posted; /* orders the rank's sends, and its receives, as MPI matches them */
    uint64_t bytes;
    uint32_t event;        /* the call; never below that of the transfer before */
    uint32_t communicator; /* the same on all of its ranks; 0 if unknown */
    int32_t peer, tag;     /* a world rank and a tag; or one of PEER_* and TAG_* */
    bool is_receive;
};

struct timeline {
    bool traced;          /* false: the rank has no timeline, and all else is zero */
    bool aligned;         /* its clock was compared with rank 0's at both ends of the run */
    uint64_t clock_error; /* the most by which those comparisons can be off, in nanoseconds */
    uint64_t dropped;     /* events that did not fit */
    struct event *events; /* each thread's in the order in which they ended, or were reported */
    struct transfer *transfers;
    uint32_t event_count, transfer_count;
};
