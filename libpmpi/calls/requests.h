/* What each request of the process will move, from the call that makes it to the one that ends it.
 *
 * Handles are not unique: an MPI gives one handle to all operations that are complete at birth. But
 * nothing arrives through those, so it is enough that the latest use of a handle replaces the one
 * before. Every wrapper that makes a request therefore reports it, even if it moves nothing. */
#pragma once

#include "libpmpi/calls/messages.h"

#include <pthread.h>

enum request_flag {
    REQUEST_ACTIVE = 1 << 0,
    REQUEST_PERSISTENT = 1 << 1,
    /* Each MPI_Start: */
    REQUEST_SENDS = 1 << 2,      /* sends a message of `bytes` */
    REQUEST_COLLECTIVE = 1 << 3, /* moves what request_volume() says */
    /* Its completion: */
    REQUEST_RECEIVES = 1 << 4, /* receives what the status says, in `bytes` of room */
    REQUEST_DELIVERS = 1 << 5, /* receives a message of `bytes`, whatever the status */
    REQUEST_READS = 1 << 6,    /* reads what the status says, of `bytes` at most */
    REQUEST_MATCHED = 1 << 7,  /* receives what the status says, which a probe has numbered */
    REQUEST_SENT = 1 << 8,     /* ends the send that has its `number` */
    REQUEST_MEETS = 1 << 9,    /* ends the collective that has its `number` */
    REQUEST_WRITES = 1 << 10,  /* ends a write. Like a read, it has its file's name as `number`. */
};

/* A collective's flags have its enum link_kind from this bit on. */
enum { REQUEST_KIND_SHIFT = 16 };

/* MPI can be trusted to report a truncation, unless the receive is persistent. */
#define ANY_ROOM UINT64_MAX

struct request {
    struct handle_entry entry; /* with request_flags */
    struct envelope envelope;
    uint64_t posted; /* see call_posted() */
    union {
        uint64_t bytes;
        struct {
            int root;
            uint32_t made_as; /* if it is persistent, the number of the call that made it */
        } collective;
    };
};

/* The program's array of requests. */
struct request_handles {
    const void *array;
    bool is_fortran;
};

extern __attribute__((visibility("hidden"))) struct requests {
    struct handle_table table;
    bool are_shared;          /* whether threads may call MPI at once */
    _Atomic bool some_failed; /* then what MPI did with a request is not always known */
    uint32_t replaced;        /* the flags of entries that were given to new requests */
    pthread_mutex_t lock;
} requests;

static ALWAYS_INLINE uint64_t request_key_at(struct request_handles handles, int index)
{
    if (handles.is_fortran)
        return HANDLE_KEY(FROM_FORTRAN(Request, ((const MPI_Fint *)handles.array)[index]));
    return HANDLE_KEY(((const MPI_Request *)handles.array)[index]);
}

/* The entry of a handle, which may have no flags; or null. Only while no one else can change it. */
static ALWAYS_INLINE struct request *request_find(uint64_t key)
{
    return handle_find(&requests.table, sizeof(struct request), key);
}

void request_put_slowly(const struct request *request);

/* Replaces what is known about the request's handle. */
static ALWAYS_INLINE void request_put(uint64_t key, uint32_t flags, struct envelope envelope,
                                      uint64_t posted, uint64_t bytes)
{
    struct request *request = UNLIKELY(requests.are_shared) ? NULL : request_find(key);
    if (UNLIKELY(!request)) {
        request_put_slowly(&(struct request){{key, flags}, envelope, posted, {bytes}});
        return;
    }
    requests.replaced |= request->entry.flags;
    request->entry.flags = flags;
    request->envelope = envelope;
    request->posted = posted;
    request->bytes = bytes;
}

/* Copies what is known about a handle, and marks it as completed. The copy has no flags if nothing
 * is known. The table must not be shared, or else locked. */
static ALWAYS_INLINE void request_take(uint64_t key, struct request *copy)
{
    struct request *request = request_find(key);
    if (UNLIKELY(!request)) {
        copy->entry = (struct handle_entry){key, 0};
        return;
    }
    *copy = *request;
    uint32_t flags = request->entry.flags;
    request->entry.flags = flags & REQUEST_PERSISTENT ? flags & ~(uint32_t)REQUEST_ACTIVE : 0;
}

/* The same, with the lock if it is needed. */
void request_take_safely(uint64_t key, struct request *copy);

struct live_communicator *tally_adopt(struct thread *thread, struct live_communicator *tally);

/* The calling thread's tally in place of one that may be another's, or null. */
static ALWAYS_INLINE struct live_communicator *own_tally(struct thread *thread,
                                                         struct live_communicator *tally)
{
    return !tally || LIKELY(tally->thread == thread_ref(thread, thread))
               ? tally
               : tally_adopt(thread, tally);
}

/* Each of the rest is for one kind of wrapper, after its call has succeeded. */

/* A request that belongs to no communicator, and whose completion moves nothing. */
void follow_other(MPI_Request request);

/* Counts a nonblocking send too. */
static inline void follow_send(const struct scope *scope, MPI_Request request, MPI_Count count,
                               MPI_Datatype type, int rank, int tag)
{
    if (UNLIKELY(rank == MPI_PROC_NULL)) {
        request_put(HANDLE_KEY(request), 0, NO_ENVELOPE, 0, 0);
    } else if (scope_is_recorded(scope)) {
        uint64_t bytes = scope_bytes(scope, count, type);
        struct envelope envelope = scope_envelope(scope, rank, tag);
        envelope.number = message_sent(scope->call, MESSAGE_GOES_ON, envelope, bytes, POSTED_NOW);
        request_put(HANDLE_KEY(request), REQUEST_ACTIVE | REQUEST_SENT, envelope,
                    call_posted(scope->call), 0);
    } else {
        request_put(HANDLE_KEY(request), REQUEST_ACTIVE, scope_envelope(scope, rank, tag), 0, 0);
    }
}

static inline void follow_receive(const struct scope *scope, MPI_Request request, int rank, int tag)
{
    if (UNLIKELY(rank == MPI_PROC_NULL))
        request_put(HANDLE_KEY(request), 0, NO_ENVELOPE, 0, 0);
    else
        request_put(HANDLE_KEY(request), REQUEST_ACTIVE | REQUEST_RECEIVES,
                    scope_envelope(scope, rank, tag), call_posted(scope->call), ANY_ROOM);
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
void request_set_volume(uint64_t key, struct volume volume);
struct volume request_volume(uint64_t key);

/* Marks a persistent request as active, numbers it, and copies it. False for any other request. */
bool request_activate(const struct scope *scope, uint64_t key, uint64_t posted,
                      struct request *copy);

/* Before MPI_Request_free. */
void request_before_free(MPI_Request request);

/* Warns if a receive has ended where no wrapper saw it. `all_have_ended` says that none should be
 * pending. */
void requests_warn_of_unseen(bool all_have_ended);

/* After a matching probe has found a message. */
void follow_message(const struct scope *scope, MPI_Message message, const loose_status *status);

/* Before a matched receive: what the probe found. Without flags for MPI_MESSAGE_NO_PROC. */
struct request message_take(MPI_Message message);

void count_matched(const struct scope *scope, const struct request *message,
                   const loose_status *status);
void follow_matched(const struct request *message, MPI_Request request);
