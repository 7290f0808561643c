/* Numbers the collectives on each communicator, in pauses too, and records their links.
 *
 * A call's number is read before it, and the next number is set after it. So a call counts once
 * even where a Fortran wrapper and the C one inside it both see it. */
#pragma once

#include "libpmpi/calls/requests.h"

/* In place of a root, for a collective that has none. */
#define NO_ROOT MPI_PROC_NULL

/* Before the call. */
static ALWAYS_INLINE uint32_t collective_number(const struct scope *scope)
{
    return LIKELY(scope->channel.communicator) ? scope->channel.communicator->collectives : 0;
}

/* The slow path of link_collective(). */
void collective_link_slowly(struct call call, struct communicator *communicator,
                            enum link_kind kind, int root, uint32_t number);

/* After a blocking one has succeeded. `root` is as the program gave it. */
static ALWAYS_INLINE void link_collective(const struct scope *scope, enum link_kind kind, int root,
                                          uint32_t number)
{
    scope->channel.communicator->collectives = number + 1;
    if (links_are_wanted(scope->call.thread))
        collective_link_slowly(scope->call, scope->channel.communicator, kind, root, number);
}

/* The link of a request's collective, in the recorded call that starts it or `completes` it. */
void collective_link_request(struct call call, const struct request *request, bool completes);

/* A collective on a window or file, in a recorded call. */
void collective_link_all(struct call call, struct circle circle, uint32_t number);

/* The identity of what was made by collective `number` of `parent`; 0 if that is 0. */
uint32_t collective_offspring(uint32_t parent, uint32_t number);

/* Before a call that makes a communicator, window or file, by all ranks of `parent`. */
struct making {
    struct communicator *parent; /* null if it is not known, or no links are recorded */
    uint32_t number, child;
};
struct making making_begin(MPI_Comm parent);

/* After it has succeeded, if it blocks. */
void link_making(const struct scope *scope, const struct making *making);
