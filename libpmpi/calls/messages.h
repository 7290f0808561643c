/* Counts point-to-point messages. Every send that starts passes through message_sent(), and every
 * receive that completes through message_received(). */
#pragma once

#include "core/record/links.h"
#include "libpmpi/calls/scope.h"
#include "libpmpi/calls/status.h"

struct envelope {
    struct live_communicator *tally; /* null if the communicator is not known */
    MPI_Comm comm;
    uint32_t serial; /* of the communicator */
    int32_t peer;    /* a world rank, or one of PEER_* */
    int32_t tag;     /* or one of TAG_* */
    uint32_t number; /* where a request has one: see struct logged_link */
};

#define NO_ENVELOPE ((struct envelope){.peer = PEER_UNKNOWN, .tag = TAG_UNKNOWN})

/* When the thread's latest call began. Messages are matched in this order. */
static ALWAYS_INLINE uint64_t call_posted(struct call call)
{
    return trace_time(call.thread, call.thread->live.call_start);
}

/* In place of that, for a message that is posted by the call that counts it. */
enum { POSTED_NOW = 0 };

/* The same on all of the communicator's ranks; 0 if there is no such number. */
static ALWAYS_INLINE uint32_t envelope_shared_serial(const struct envelope *envelope)
{
    return envelope->serial & SERIAL_SHARED ? envelope->serial : 0;
}

/* Null if it was freed meanwhile. */
static inline struct communicator *envelope_communicator(struct thread *thread,
                                                         const struct envelope *envelope)
{
    struct communicator *communicator = channel_find(thread, envelope->comm).communicator;
    return communicator && communicator->serial == envelope->serial ? communicator : NULL;
}

/* Returns the message's number. `form` has the bits of enum message_form. */
static ALWAYS_INLINE uint32_t message_note(struct call call, unsigned form,
                                           struct envelope envelope, uint64_t bytes,
                                           uint64_t posted)
{
    bool is_receive = form & MESSAGE_RECEIVED;
    if (LIKELY(!call.thread->link_wishes))
        return form & MESSAGE_NUMBERED ? envelope.number
                                       : (*counting_counter(call.thread, is_receive, envelope.peer,
                                                            envelope.tag, envelope.serial))++;
    if (!links_are_wanted(call.thread))
        return 0;
    if (call.thread->link_wishes == LINKS_COUNTED_SLOWLY && !(form & MESSAGE_NUMBERED))
        return links_count_message(call.thread, is_receive, envelope.peer, envelope.tag,
                                   envelope_shared_serial(&envelope));
    const struct traced_message message = {
        .began = call.node->node.began,
        .posted = posted ? posted : call_posted(call),
        .bytes = bytes,
        .communicator = envelope_shared_serial(&envelope),
        .peer = envelope.peer,
        .tag = envelope.tag,
        .is_receive = is_receive,
    };
    return links_note_message(call.thread, &message, form,
                              form & MESSAGE_NUMBERED ? envelope.number : 0);
}

/* The call is recorded, and the envelope's tally is this thread's. */
static ALWAYS_INLINE uint32_t message_sent(struct call call, unsigned form,
                                           struct envelope envelope, uint64_t bytes,
                                           uint64_t posted)
{
    call_add_bytes(call, BYTES_SENT, bytes);
    call_add_size(call, bytes);
    call_add_message(call, envelope.peer, bytes);
    envelope.tally->bytes_sent += bytes;
    return message_note(call, form, envelope, bytes, posted);
}

/* Likewise. The envelope has wildcards only after MPICH's MPI_Isendrecv. */
static ALWAYS_INLINE void message_received(struct call call, unsigned form,
                                           struct envelope envelope, uint64_t bytes,
                                           uint64_t posted)
{
    call_add_bytes(call, BYTES_RECEIVED, bytes);
    call_add_size(call, bytes);
    if (LIKELY(envelope.tally))
        envelope.tally->bytes_received += bytes;
    message_note(call, form, envelope, bytes, posted);
}

/* The link of a probe that found this message, or of a send that has completed. */
static inline void message_link(struct call call, enum link_kind kind,
                                const struct envelope *envelope, uint64_t posted)
{
    const struct logged_link link = {.posted = posted,
                                     .communicator = envelope_shared_serial(envelope),
                                     .number = envelope->number,
                                     .peer = envelope->peer,
                                     .tag = envelope->tag,
                                     .kind = (uint8_t)kind};
    links_note(call.thread, &link, true);
}

static ALWAYS_INLINE int32_t recorded_tag(int tag)
{
    return tag == MPI_ANY_TAG ? TAG_ANY : tag;
}

/* To or from a rank of the scope's communicator. */
static ALWAYS_INLINE struct envelope scope_envelope(const struct scope *scope, int rank, int tag)
{
    struct communicator *communicator = scope->channel.communicator;
    return (struct envelope){scope->channel.tally, communicator->handle,
                             communicator->serial, communicator_world_rank(communicator, rank),
                             recorded_tag(tag),    0};
}

/* Before a call that may block. */
static inline void scope_waits_for(const struct scope *scope, int rank, int tag)
{
    if (rank != MPI_PROC_NULL && scope_is_recorded(scope) && LIKELY(scope->channel.communicator))
        call_waits_for(scope->call, communicator_world_rank(scope->channel.communicator, rank),
                       recorded_tag(tag));
}

static inline void count_send(const struct scope *scope, enum message_form form, MPI_Count count,
                              MPI_Datatype type, int rank, int tag)
{
    if (rank != MPI_PROC_NULL && scope_is_recorded(scope))
        message_sent(scope->call, form, scope_envelope(scope, rank, tag),
                     scope_bytes(scope, count, type), POSTED_NOW);
}

/* For a blocking receive that was asked to receive from `rank`. */
static inline void count_receive(const struct scope *scope, int rank, const loose_status *status)
{
    if (rank != MPI_PROC_NULL)
        message_received(scope->call, MESSAGE_RECEIVED,
                         scope_envelope(scope, status->MPI_SOURCE, status->MPI_TAG),
                         status_bytes(status), POSTED_NOW);
}

/* For a probe that has found a message, and leaves it where it is. */
static inline void link_probe(const struct scope *scope, int rank, const loose_status *status)
{
    struct thread *thread = scope->call.thread;
    if (!links_are_wanted(thread) || rank == MPI_PROC_NULL)
        return;
    struct envelope found = scope_envelope(scope, status->MPI_SOURCE, status->MPI_TAG);
    found.number = counting_add(thread, true, found.peer, found.tag, found.serial, 0);
    message_link(scope->call, LINK_PROBE, &found, call_posted(scope->call));
}
