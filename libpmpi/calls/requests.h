/* What each request will move, from the call that makes it to the one that ends it. */
#pragma once

#include "libpmpi/calls/request_table.h"

/* The program's array of requests. */
struct request_handles {
    const void *array;
    bool is_fortran;
};

static ALWAYS_INLINE MPI_Request request_at(struct request_handles handles, int index)
{
    if (handles.is_fortran)
        return FROM_FORTRAN(Request, ((const MPI_Fint *)handles.array)[index]);
    return ((const MPI_Request *)handles.array)[index];
}

/* Each of the rest is for one kind of wrapper, after its call has succeeded. */

/* A request that belongs to no communicator, and whose completion moves nothing. */
void follow_other(const struct scope *scope, MPI_Request request);

/* Counts a nonblocking send too. */
static inline void follow_send(const struct scope *scope, MPI_Request request, MPI_Count count,
                               MPI_Datatype type, int rank, int tag)
{
    if (UNLIKELY(rank == MPI_PROC_NULL)) {
        request_put_message(scope, request, 0, NO_ENVELOPE);
    } else if (scope_is_recorded(scope)) {
        uint64_t bytes = scope_bytes(scope, count, type);
        struct envelope envelope = scope_envelope(scope, rank, tag);
        envelope.number = message_sent(scope->call, MESSAGE_GOES_ON, envelope, bytes, POSTED_NOW);
        request_put_message(scope, request, REQUEST_ACTIVE | REQUEST_SENT, envelope);
    } else {
        request_put_message(scope, request, REQUEST_ACTIVE, scope_envelope(scope, rank, tag));
    }
}

static inline void follow_receive(const struct scope *scope, MPI_Request request, int rank, int tag)
{
    if (UNLIKELY(rank == MPI_PROC_NULL))
        request_put_message(scope, request, 0, NO_ENVELOPE);
    else
        request_put_message(scope, request, REQUEST_ACTIVE | REQUEST_RECEIVES,
                            scope_envelope(scope, rank, tag));
}

/* The receive of an MPI_Isendrecv, which has room for `count` items. */
void follow_exchange(const struct scope *scope, MPI_Request request, int rank, int tag,
                     MPI_Count count, MPI_Datatype type);

/* `flag` is REQUEST_SENDS, REQUEST_RECEIVES or REQUEST_DELIVERS. */
void follow_persistent(const struct scope *scope, MPI_Request request, enum request_flag flag,
                       int rank, int tag, uint64_t bytes);

/* What each start of a persistent collective moves. It lies in an entry of its own. */
struct volume {
    uint64_t sent, received;
};
void request_set_volume(struct thread *thread, uint64_t key, struct volume volume);
struct volume request_volume(struct thread *thread, uint64_t key);

/* Marks a persistent request as active, numbers it, and copies it. False for any other request. */
bool request_activate(const struct scope *scope, uint64_t key, uint64_t posted,
                      struct request *copy);

/* Before MPI_Request_free. */
void request_before_free(const struct scope *scope, MPI_Request request);

/* After a matching probe has found a message. */
void follow_message(const struct scope *scope, MPI_Message message, const loose_status *status);

/* Before a matched receive: what the probe found. Without flags for MPI_MESSAGE_NO_PROC. */
struct request message_take(const struct scope *scope, MPI_Message message);

void count_matched(const struct scope *scope, const struct request *message,
                   const loose_status *status);
void follow_matched(const struct scope *scope, const struct request *message, MPI_Request request);
