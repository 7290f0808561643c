/* What one thread remembers about handles, so that the hot path need not ask MPI. */
#pragma once

#include "core/record/thread.h"
#include "libpmpi/calls/handles.h"
#include "reduce/pmpi.h"

enum { CACHE_PLACES = 64 };

/* A communicator, and the thread's tally for it. */
struct channel {
    struct communicator *communicator;
    struct live_communicator *tally;
};

/* Only its thread fills a cache, but any thread may zero a key. */
struct cache {
    struct handle_table requests; /* see request_table.h, for the next two as well */
    uint32_t moves;
    _Atomic bool keeps_polled;
    struct cached_type {
        _Atomic uint64_t key;
        uint64_t size;
    } types[CACHE_PLACES];
    struct cached_channel {
        _Atomic uint64_t key;
        struct channel channel;
    } channels[CACHE_PLACES];
    struct large_room *spare_room; /* see completion.h */
    struct cache *next;
};

/* What a thread has until it fills one. */
extern struct cache empty_cache;

/* A cache passes from a thread that ends to a later one, so the list only grows. */
extern struct cache *_Atomic caches;

/* For reading, on a thread that has begun a call. */
static ALWAYS_INLINE struct cache *cache_at_hand(const struct thread *thread)
{
    return thread->mpi_state;
}

/* The thread's cache, made if need be. Null if memory is short. Keeps errno. */
struct cache *cache_of(struct thread *thread);

/* Every thread forgets the handle. */
void caches_forget_type(MPI_Datatype type);
void caches_forget_channel(MPI_Comm comm);

static ALWAYS_INLINE size_t cache_place(uint64_t key)
{
    return (uint32_t)key * (uint32_t)(HASH_MULTIPLIER >> 32) >> 26;
}
_Static_assert(CACHE_PLACES == 1 << (32 - 26), "cache_place() gives every place");

static ALWAYS_INLINE bool cache_holds(const _Atomic uint64_t *held, uint64_t key)
{
    return atomic_load_explicit(held, memory_order_relaxed) == key;
}

uint64_t cache_learn_type(struct thread *thread, MPI_Datatype type);

/* The bytes of data in `count` items. MPI must have accepted the type, unless there are none. */
static ALWAYS_INLINE uint64_t bytes_of(struct thread *thread, MPI_Count count, MPI_Datatype type)
{
    uint64_t key = HANDLE_KEY(type);
    const struct cached_type *cached = &cache_at_hand(thread)->types[cache_place(key)];
    if (LIKELY(cache_holds(&cached->key, key)))
        return (uint64_t)count * cached->size;
    return count > 0 ? (uint64_t)count * cache_learn_type(thread, type) : 0;
}
