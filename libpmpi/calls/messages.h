/* Counts point-to-point messages. Every send that starts passes through message_sent(), and every
 * receive that completes through message_received(). */
#pragma once

#include "core/record/trace.h"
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

/* When the thread's latest call began. Messages are matched in this order. */
static ALWAYS_INLINE uint64_t call_posted(struct call call)
{
    return trace_time(call.thread, call.thread->live.call_start);
}

/* In place of that, for a message that is posted by the call that counts it. */
enum { POSTED_NOW = 0 };

static ALWAYS_INLINE void message_trace(struct call call, bool is_receive, struct envelope envelope,
                                        uint64_t bytes, uint64_t posted)
{
    if (!trace_is_on(call.thread))
        return;
    const struct traced_message message = {
        .began = call.node->node.began,
        .posted = posted ? posted : call_posted(call),
        .bytes = bytes,
        .communicator = envelope.serial & SERIAL_SHARED ? envelope.serial : 0,
        .peer = envelope.peer,
        .tag = envelope.tag,
        .is_receive = is_receive,
    };
    trace_message(call.thread, &message);
}

/* The call is recorded, and the envelope's tally is this thread's. */
static ALWAYS_INLINE void message_sent(struct call call, struct envelope envelope, uint64_t bytes,
                                       uint64_t posted)
{
    call_add_bytes(call, BYTES_SENT, bytes);
    call_add_size(call, bytes);
    call_add_message(call, envelope.peer, bytes);
    envelope.tally->bytes_sent += bytes;
    message_trace(call, false, envelope, bytes, posted);
}

/* Likewise. The envelope has wildcards only after MPICH's MPI_Isendrecv. */
static ALWAYS_INLINE void message_received(struct call call, struct envelope envelope,
                                           uint64_t bytes, uint64_t posted)
{
    call_add_bytes(call, BYTES_RECEIVED, bytes);
    call_add_size(call, bytes);
    if (LIKELY(envelope.tally))
        envelope.tally->bytes_received += bytes;
    message_trace(call, true, envelope, bytes, posted);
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
        message_sent(scope->call, scope_envelope(scope, rank, tag), scope_bytes(scope, count, type),
                     POSTED_NOW);
}

/* For a blocking receive that was asked to receive from `rank`. */
static inline void count_receive(const struct scope *scope, int rank, const loose_status *status)
{
    if (rank != MPI_PROC_NULL)
        message_received(scope->call, scope_envelope(scope, status->MPI_SOURCE, status->MPI_TAG),
                         status_bytes(status), POSTED_NOW);
}
