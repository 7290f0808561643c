/* Keeps what is known about each request, in a table of the thread that made it.
 *
 * An entry stays in its table while a call completes it. MPI may give the handle to another thread
 * at once, but that one has a table of its own. So a thread that completes its own requests takes
 * no lock. One that is given another's request first adopts it: under a lock, it moves the entry
 * that was made last to its own table. That lock also guards the adding of a handle to a table.
 *
 * Handles are not unique: an MPI gives one handle to all operations that are complete at birth. But
 * nothing arrives through those, so it is enough that the latest use of a handle replaces the one
 * before. An entry counts its open `uses`, which tells a thread that the handle is its own. Every
 * wrapper that makes a request therefore reports it, even if it moves nothing.
 *
 * Such a handle is also the one case in which an entry may be adopted while its thread changes it.
 * So entries are written, and those of others read, by relaxed atomics. Nothing changes errno. */
#pragma once

#include "libpmpi/calls/messages.h"

#define PEEK(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define POKE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)

enum request_flag {
    REQUEST_ACTIVE = 1 << 0,
    REQUEST_PERSISTENT = 1 << 1, /* with no other flag, it moves nothing and is never active */
    /* Each MPI_Start: */
    REQUEST_SENDS = 1 << 2,      /* sends a message of `bytes` */
    REQUEST_COLLECTIVE = 1 << 3, /* moves what request_volume() says */
    /* Its completion: */
    REQUEST_RECEIVES =
        1 << 4, /* receives what the status says; if persistent, in `bytes` of room */
    REQUEST_DELIVERS = 1 << 5, /* receives a message of `bytes`, whatever the status */
    REQUEST_READS = 1 << 6,    /* reads what the status says, of `bytes` at most */
    REQUEST_MATCHED = 1 << 7,  /* receives what the status says, which a probe has numbered */
    REQUEST_SENT = 1 << 8,     /* ends the send that has its `number` */
    REQUEST_MEETS = 1 << 9,    /* ends the collective that has its `number` */
    REQUEST_WRITES = 1 << 10,  /* ends a write. Like a read, it has its file's name as `number`. */
};

enum {
    REQUEST_INPUTS = REQUEST_RECEIVES | REQUEST_DELIVERS | REQUEST_READS | REQUEST_MATCHED,
};

/* A collective's flags have its enum link_kind from this bit on. */
enum { REQUEST_KIND_SHIFT = 16 };

struct request {
    struct handle_entry entry; /* with request_flags */
    struct envelope envelope;
    uint64_t posted; /* see call_posted() */
    uint64_t made;   /* on the process's clock, at some time after MPI gave out the handle */
    union {
        uint64_t bytes;
        struct {
            int root;
            uint32_t made_as; /* if it is persistent, the number of the call that made it */
        } collective;
    };
};

/* Matched messages and volumes lie in the same tables, under keys that no request has. */
#define MESSAGE_KEY(message) (HANDLE_KEY(message) ^ UINT64_C(1) << 62)
#define VOLUME_KEY(key) ((key) ^ UINT64_C(1) << 61)

/* The one cache that has had requests. Null before that, and once there are several. */
extern __attribute__((visibility("hidden"))) const struct cache *_Atomic sole_requester;

/* Once a call has failed to complete requests, what MPI did with them is not always known. */
extern _Atomic bool requests_have_failed;

/* The thread's entry for a key, which may have no flags; or null. It stays where it is, and what it
 * is, as long as the cache's `moves` does. */
static ALWAYS_INLINE struct request *request_find(const struct cache *cache, uint64_t key)
{
    return handle_find(&cache->requests, sizeof(struct request), key);
}

static ALWAYS_INLINE bool requests_may_be_elsewhere(const struct cache *cache)
{
    return UNLIKELY(atomic_load_explicit(&sole_requester, memory_order_relaxed) != cache);
}

/* The slow path of request_claim(). */
struct request *request_adopt(struct thread *thread, uint64_t key);

/* As request_find(), for a request that the program holds, whichever thread made it. */
static ALWAYS_INLINE struct request *request_claim(struct thread *thread, uint64_t key)
{
    const struct cache *cache = cache_at_hand(thread);
    struct request *request = request_find(cache, key);
    if (LIKELY(request && PEEK(request->entry.uses)) || !requests_may_be_elsewhere(cache))
        return request;
    return request_adopt(thread, key);
}

/* Writes all but the key, the uses and the bytes. */
static ALWAYS_INLINE void request_fill(struct request *request, uint32_t flags,
                                       struct envelope envelope, uint64_t posted, uint64_t made)
{
    POKE(request->entry.flags, flags);
    POKE(request->envelope.tally, envelope.tally);
    POKE(request->envelope.comm, envelope.comm);
    POKE(request->envelope.serial, envelope.serial);
    POKE(request->envelope.peer, envelope.peer);
    POKE(request->envelope.tag, envelope.tag);
    POKE(request->envelope.number, envelope.number);
    POKE(request->posted, posted);
    POKE(request->made, made);
}

/* Begins a use of the key's entry, for request_fill() to say more. Null if memory is short. */
struct request *request_open(struct thread *thread, uint64_t key, uint32_t flags);

/* Replaces what is known under the key. The envelope's tally is the thread's own, or null. */
void request_put(struct thread *thread, uint64_t key, uint32_t flags, struct envelope envelope,
                 uint64_t posted, uint64_t bytes);

/* The same for a plain send or receive that the scope's call has just made. */
static ALWAYS_INLINE void request_put_message(const struct scope *scope, MPI_Request handle,
                                              uint32_t flags, struct envelope envelope)
{
    struct thread *thread = scope->call.thread;
    uint64_t key = HANDLE_KEY(handle);
    struct request *request = scope->is_common ? request_find(cache_at_hand(thread), key) : NULL;
    if (LIKELY(request) && LIKELY(!(PEEK(request->entry.flags) & REQUEST_INPUTS)))
        POKE(request->entry.uses, flags & REQUEST_INPUTS ? 1 : PEEK(request->entry.uses) + 1);
    else if (!(request = request_open(thread, key, flags)))
        return;
    uint64_t posted = call_posted(scope->call);
    bool is_timed = scope->is_common || (scope_is_recorded(scope) && !thread->live.call);
    request_fill(request, flags, envelope, posted,
                 is_timed ? posted + scope->ticks : clock_ticks());
}

/* Ends a use of an entry, which then says nothing more. */
static ALWAYS_INLINE void request_drop(struct request *request)
{
    uint32_t uses = PEEK(request->entry.uses);
    POKE(request->entry.flags, 0);
    POKE(request->entry.uses, uses - (uses > 0));
}

/* After a request has left the thread's table, or may have: see struct large_room. */
static ALWAYS_INLINE void requests_note_change(struct cache *cache)
{
    atomic_store_explicit(&cache->keeps_polled, false, memory_order_relaxed);
}

/* Claims what is known under the key, and forgets it. The copy has no flags if nothing is known. */
struct request request_take(struct thread *thread, uint64_t key);

/* The entry of a request that the thread's call has completed, or null. A callback may have got the
 * same handle meanwhile, so this takes what the cache's `moves` was before the call. */
struct request *request_find_completed(const struct cache *cache, uint64_t key, uint32_t moves);

static inline bool request_awaits_input(uint32_t flags)
{
    return flags & REQUEST_ACTIVE && flags & REQUEST_INPUTS;
}

/* For an entry that is about to be used again. */
void request_note_unseen(uint32_t flags);

/* Warns if a receive has ended where no wrapper saw it. `all_have_ended` says that none should be
 * pending. */
void requests_warn_of_unseen(bool all_have_ended);
