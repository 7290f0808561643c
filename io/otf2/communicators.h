/* The communicators of the ranks in a trace, put together from each rank's place in them. A member
 * that is not in the trace is left out, and the others close up. Ranks go by their lanes. */
#pragma once

#include "core/profile/rank.h"
#include "io/otf2/archive.h"

struct member {
    uint32_t lane, side;
    int32_t place;
    uint32_t rank; /* in its group, once that is defined */
};

struct communicator {
    uint32_t id;
    uint32_t of_messages,
        of_collectives; /* as in a membership. The latter is 0 if none was kept. */
    uint32_t size;
    GArray *members;        /* of struct member, ascending by lane */
    GHashTable *attendance; /* by a collective's number, how many members have it; or null */
};

struct communicators {
    GPtrArray *all;
    GHashTable *known;
    GHashTable *by_messages, *by_collectives; /* those of the current rank */
};

struct communicators communicators_new(void);
void communicators_clear(struct communicators *communicators);

/* Makes a rank the current one, and a member of its communicators if it is not yet. Lanes must
 * first come in order. Where its timeline has messages but no membership, as one of the first
 * release does, the members are those who used the communicator, in the order of the world. */
void communicators_enter(struct communicators *communicators, uint32_t lane,
                         const struct rank *rank);

/* Of the current rank. Only the second may be null. */
struct communicator *communicators_of_transfer(const struct communicators *communicators,
                                               const struct transfer *transfer);
struct communicator *communicators_of_link(const struct communicators *communicators,
                                           const struct link *link);

/* Null if the lane is no member. */
const struct member *communicator_member(const struct communicator *communicator, uint32_t lane);

/* One more member has this collective; and whether all have. */
void communicator_attend(struct communicator *communicator, uint32_t number);
bool communicator_is_attended(const struct communicator *communicator, uint32_t number);

/* After the last rank has entered: gives each member its rank. */
void communicators_number(struct communicators *communicators);

/* `locations` has each lane's main thread. */
void communicators_define(const struct communicators *communicators, struct archive *archive,
                          const GArray *locations);
