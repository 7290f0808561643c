/* Pairs the sends in some ranks' timelines with their receives. A pure function of those timelines.
 * Memory grows with the messages, and not with other events. Nothing here is thread-safe. */
#pragma once

#include "core/profile/rank.h"

/* Nanoseconds between times that must keep their order, even when they are rounded. */
enum { CLEARANCE = 4 };

/* One end of a message: a send at the start of its call, or a receive just before the end. */
struct message_end {
    uint64_t time; /* by its rank's clock */
    uint64_t posted;
    struct message_end *partner; /* null if the other end is not there */
    int32_t from, to, tag;
    uint32_t communicator, thread;
    uint32_t lane;
    bool is_receive;
};

/* One rank. Its nth transfer is the end `first + n`. */
struct lane {
    int32_t rank;
    bool aligned;
    uint64_t clock_error;
    uint64_t start; /* of its first event */
    size_t first, count;
};

/* Starts zeroed. */
struct pairing {
    struct lane *lanes; /* in the order in which they were added */
    struct message_end *ends;
    size_t lane_count, end_count, lane_room, end_room;
};

/* Gives a rank the next lane, and keeps nothing of `rank`. Adds nothing if memory is short. */
enum status pairing_add(struct pairing *pairing, const struct rank *rank);

/* Sets the partners, once, after the last rank. Takes time in proportion to n log n, for n ends.
 *
 * As in MPI, the nth send with one pair of ranks, tag and communicator goes to the nth receive
 * posted that got such a message. A receive that ended before that send began, by more than the
 * clocks can explain, is passed over. Clocks that were not aligned explain any order. */
enum status pairing_match(struct pairing *pairing);

/* The lane of a rank, or NONE. Ranks must have been added in ascending order. */
uint32_t pairing_lane(const struct pairing *pairing, int32_t rank);

/* Frees the arrays, and zeroes `pairing`. */
void pairing_clear(struct pairing *pairing);
