/* What the process knows about its communicators. Any thread may call these; all keep errno.
 *
 * Asking MPI about a bad handle would reach the program's error handler. So MPI is asked only about
 * a handle that it has returned or accepted. */
#pragma once

#include "libpmpi/calls/cache.h"

/* The ranks that a neighbourhood collective receives from, or sends to. */
struct neighbours {
    int count;
    const int *ranks; /* some may be MPI_PROC_NULL */
};

struct communicator {
    MPI_Comm handle; /* MPI_COMM_NULL once it is freed */
    uint32_t serial; /* tells apart this process's communicators, even of one handle */
    int rank, size;
    int peers; /* the size of the remote group of an intercommunicator; otherwise `size` */
    bool is_inter, has_outsiders;
    _Atomic bool is_in_timeline;
    uint32_t collectives, children; /* how many calls so far were, or made communicators of it */
    _Atomic uint64_t circle;        /* filled on first use: see communicator_circle() */
    live_ref origin;                /* the site that made it, or 0 */
    struct neighbours sources, destinations;
    /* By peer, filled on first use: the world rank plus RANK_BIAS, or 0. Null for the world. */
    _Atomic int32_t *world_ranks;
};

enum { RANK_BIAS = 1 - PEER_OUTSIDE };

/* Set in a serial that the communicator has on all of its ranks. Any other has none of the bits
 * that choose a message's counter. */
#define SERIAL_SHARED (UINT32_C(1) << 31)

/* MPI has returned this handle: for a new communicator, or for one that may be known already. */
void communicator_created(MPI_Comm comm);
void communicator_returned(MPI_Comm comm);

/* Whether the settings ask for links or a timeline. */
bool communicators_need_serials(void);

/* After that, these give `comm` the serial that its other ranks give it, with no message. `parent`
 * is the communicator whose ranks all made the call, even those that got MPI_COMM_NULL, and `child`
 * what its `children` was before; null if it is not known. One that arises has no such parent. */
void communicator_descends(MPI_Comm comm, struct communicator *parent, uint32_t child);
void communicator_arises(MPI_Comm comm);

/* Null if the handle is not known to be good, or if memory is short. */
struct communicator *communicator_find(MPI_Comm comm);

/* The ranks of a collective, and this one's place among them: see struct link. */
struct circle {
    uint32_t identity, members;
    int32_t place;
    uint8_t side;
};

struct circle communicator_circle(struct communicator *communicator);

/* Tells the timeline this rank's place in a communicator that is ready for use. Its first use does
 * so too, but a member may never use it. */
void communicator_trace(struct thread *thread, MPI_Comm comm);

/* The same for a copy of `parent` that is not ready yet, so that MPI cannot be asked about it. */
void communicator_trace_copy(struct thread *thread, MPI_Comm comm, struct communicator *parent);

/* Never 0. */
static inline uint32_t circle_identity(uint64_t origin)
{
    return (uint32_t)(hash_add(hash_add(0, origin), 0) >> 32) | 1;
}

/* Before its first use: see origin.h. */
void communicator_made_at(MPI_Comm comm, live_ref site);

/* Around a call that frees it, during which the program's callbacks may still use it. */
void communicator_before_free(MPI_Comm comm);
void communicator_after_free(MPI_Comm comm);

#ifdef MPI_SESSION_NULL
/* Without MPI_Init, world ranks are those of an open session's process set "mpi://WORLD". */
void communicators_use_session(MPI_Session session);
void communicators_drop_session(MPI_Session session);
#endif

/* Both members are null if the handle is not known to be good, or if memory is short. `accepted`
 * says that a call on it has just succeeded. */
struct channel channel_find_slowly(struct thread *thread, MPI_Comm comm, bool accepted);

static ALWAYS_INLINE bool channel_is_cached(const struct thread *thread, MPI_Comm comm,
                                            struct channel *channel)
{
    uint64_t key = HANDLE_KEY(comm);
    const struct cached_channel *cached = &cache_at_hand(thread)->channels[cache_place(key)];
    if (UNLIKELY(!cache_holds(&cached->key, key)))
        return false;
    channel->communicator = cached->channel.communicator;
    channel->tally = cached->channel.tally;
    if (!channel->communicator || !channel->tally)
        __builtin_unreachable();
    return true;
}

static ALWAYS_INLINE struct channel channel_find(struct thread *thread, MPI_Comm comm)
{
    struct channel channel;
    return channel_is_cached(thread, comm, &channel) ? channel
                                                     : channel_find_slowly(thread, comm, false);
}

int32_t communicator_translate(struct communicator *communicator, int rank);

/* The world rank of a peer, or one of PEER_*. Any `rank` is safe. */
static ALWAYS_INLINE int32_t communicator_world_rank(struct communicator *communicator, int rank)
{
    if (UNLIKELY((unsigned)rank >= (unsigned)communicator->peers))
        return rank == MPI_ANY_SOURCE ? PEER_ANY : PEER_UNKNOWN;
    if (!communicator->world_ranks)
        return rank;
    int32_t known = atomic_load_explicit(&communicator->world_ranks[rank], memory_order_relaxed);
    return LIKELY(known) ? known - RANK_BIAS : communicator_translate(communicator, rank);
}
