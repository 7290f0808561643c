/* One rank's timeline: each visit with its place in time, and the messages that its calls moved. */
#pragma once

#include "core/profile/waiting.h"

/* The track of a rank's first stream, as the number of a thread. See devices.h. */
enum { FIRST_TRACK = 1000000 };

struct event {
    uint64_t start;    /* nanoseconds since 1970; by rank 0's clock, if the ranks compared theirs */
    uint64_t duration; /* nanoseconds, with any pause inside it */
    uint32_t node;
    uint32_t thread;   /* 0 is the thread that started MPI */
    uint64_t wait;     /* how much of an MPI call passed before its partner was ready */
    int32_t waits_for; /* that partner, if there was a wait */
    bool open;         /* it was still in progress where the data ends */
};

/* The `communicator` of transfers in MPI_COMM_WORLD and in MPI_COMM_SELF. */
#define SERIAL_OF_WORLD (UINT32_C(1) << 31)
#define SERIAL_OF_SELF (SERIAL_OF_WORLD + 1)

/* A send that started, or a receive that completed. */
struct transfer {
    uint64_t posted; /* orders the rank's sends, and its receives, as MPI matches them */
    uint64_t bytes;
    uint64_t lead;         /* nanoseconds from a receive's posting to the start of its call */
    uint32_t event;        /* the call; never below that of the transfer before */
    uint32_t communicator; /* the same on all of its ranks; 0 if unknown */
    int32_t peer, tag;     /* a world rank and a tag; or one of PEER_* and TAG_* */
    bool is_receive;
};

/* What an operation needs of other ranks. Files store the numbers: add at the end. */
enum link_kind {
    LINK_SEND,       /* its receive to be posted, if it blocks */
    LINK_RECEIVE,    /* its send to begin */
    LINK_PROBE,      /* the same, for the message that the next such receive gets */
    LINK_ALL,        /* a collective in which all need all, or all of the other side */
    LINK_FROM_ROOT,  /* one in which the others need the root */
    LINK_TO_ROOT,    /* one in which the root needs the others */
    LINK_PREFIX,     /* one in which each needs those before it */
    LINK_NEIGHBOURS, /* one in which each needs its neighbours, each of which has a LINK_NEIGHBOUR
                      */
    LINK_NEIGHBOUR,  /* names one of those as `peer`, and is otherwise a copy */
    LINK_KINDS,
};

static inline bool link_is_message(enum link_kind kind)
{
    return kind <= LINK_PROBE;
}

/* What a call had to do with other ranks, beyond its transfers: it completed a nonblocking send or
 * a collective, or its probe found a message. */
struct link {
    uint64_t posted; /* when the operation began, as an event's start */
    uint32_t event;
    uint32_t kind;
    uint32_t communicator; /* of a collective: also differs between the parts of a split */
    uint32_t number;       /* of a collective: how many came before it there */
    uint32_t members;      /* of a collective, on both sides */
    int32_t peer;  /* a world rank. Of a collective, the root, or PEER_UNKNOWN if it has none. */
    int32_t tag;   /* of a collective: this rank's place in its group */
    uint32_t side; /* 0, or for the groups of an intercommunicator, 1 and 2 */
};

/* The payload of a collective or of a one-sided operation, with the call that started it. */
struct payload {
    uint64_t sent, received;
    uint32_t event;
};

/* The rank's place in a communicator. */
struct membership {
    uint32_t of_messages,
        of_collectives;     /* the `communicator` of its transfers, and of its links */
    uint32_t members, side; /* as in a link */
    int32_t place;
};

struct timeline {
    bool traced;          /* false: the rank has no timeline, and all else is zero */
    bool aligned;         /* its clock was compared with rank 0's at both ends of the run */
    uint64_t clock_error; /* the most by which those comparisons can be off, in nanoseconds */
    uint64_t dropped;     /* events that did not fit */
    struct event *events; /* each thread's in the order in which they ended, or were reported */
    struct transfer *transfers;
    struct link *links;
    struct stretch *path; /* in order of time */
    uint32_t event_count, transfer_count, link_count, stretch_count;
    struct payload *payloads;
    struct membership *memberships;
    uint32_t payload_count, membership_count;
};
