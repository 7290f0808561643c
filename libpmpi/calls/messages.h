/* Counts point-to-point messages. Every send that starts passes through message_sent(), and every
 * receive that completes through message_received(). */
#pragma once

#include "libpmpi/calls/scope.h"
#include "libpmpi/calls/status.h"

struct envelope {
    struct live_communicator *tally; /* null if the communicator is not known */
    MPI_Comm comm;
    uint32_t serial; /* of the communicator */
    int32_t peer;    /* a world rank, or one of PEER_* */
    int32_t tag;     /* or one of TAG_* */
};

#define NO_ENVELOPE ((struct envelope){.peer = PEER_UNKNOWN, .tag = TAG_UNKNOWN})

/* The call is recorded, and the envelope's tally is this thread's. */
static ALWAYS_INLINE void message_sent(struct call call, struct envelope envelope, uint64_t bytes)
{
    call_add_bytes(call, BYTES_SENT, bytes);
    call_add_size(call, bytes);
    call_add_message(call, envelope.peer, bytes);
    envelope.tally->bytes_sent += bytes;
}

/* Likewise. The envelope has wildcards only after MPICH's MPI_Isendrecv. */
static ALWAYS_INLINE void message_received(struct call call, struct envelope envelope,
                                           uint64_t bytes)
{
    call_add_bytes(call, BYTES_RECEIVED, bytes);
    call_add_size(call, bytes);
    if (LIKELY(envelope.tally))
        envelope.tally->bytes_received += bytes;
}

static ALWAYS_INLINE int32_t recorded_tag(int tag)
{
    return tag == MPI_ANY_TAG ? TAG_ANY : tag;
}

/* To or from a rank of the scope's communicator. */
static ALWAYS_INLINE struct envelope scope_envelope(const struct scope *scope, int rank, int tag)
{
    struct communicator *communicator = scope->channel.communicator;
    return (struct envelope){scope->channel.tally, communicator->handle, communicator->serial,
                             communicator_world_rank(communicator, rank), recorded_tag(tag)};
}

/* Before a call that may block. */
static inline void scope_waits_for(const struct scope *scope, int rank, int tag)
{
    if (rank != MPI_PROC_NULL && scope_is_recorded(scope) && LIKELY(scope->channel.communicator))
        call_waits_for(scope->call, communicator_world_rank(scope->channel.communicator, rank),
                       recorded_tag(tag));
}

static inline void count_send(const struct scope *scope, MPI_Count count, MPI_Datatype type,
                              int rank, int tag)
{
    if (rank != MPI_PROC_NULL && scope_is_recorded(scope))
        message_sent(scope->call, scope_envelope(scope, rank, tag),
                     scope_bytes(scope, count, type));
}

/* For a blocking receive that was asked to receive from `rank`. */
static inline void count_receive(const struct scope *scope, int rank, const loose_status *status)
{
    if (rank != MPI_PROC_NULL)
        message_received(scope->call, scope_envelope(scope, status->MPI_SOURCE, status->MPI_TAG),
                         status_bytes(status));
}
