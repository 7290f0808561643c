#include "libpmpi/calls/cache.h"

#include <errno.h>
#include <stdlib.h>

struct cache empty_cache = {.requests = NO_HANDLES};
struct cache *_Atomic caches;

struct cache *cache_of(struct thread *thread)
{
    if (thread->mpi_state && thread->mpi_state != &empty_cache)
        return thread->mpi_state;
    int saved_errno = errno;
    struct cache *cache = calloc(1, sizeof *cache);
    errno = saved_errno;
    if (!cache)
        return NULL;
    cache->requests = (struct handle_table)NO_HANDLES;
    cache->next = caches;
    while (!atomic_compare_exchange_weak(&caches, &cache->next, cache))
        continue;
    thread->mpi_state = cache;
    return cache;
}

static void forget(_Atomic uint64_t *held, uint64_t key)
{
    if (cache_holds(held, key))
        atomic_store_explicit(held, 0, memory_order_relaxed);
}

void caches_forget_type(MPI_Datatype type)
{
    uint64_t key = HANDLE_KEY(type);
    for (struct cache *cache = caches; cache; cache = cache->next)
        forget(&cache->types[cache_place(key)].key, key);
}

void caches_forget_channel(MPI_Comm comm)
{
    uint64_t key = HANDLE_KEY(comm);
    for (struct cache *cache = caches; cache; cache = cache->next)
        forget(&cache->channels[cache_place(key)].key, key);
}

uint64_t cache_learn_type(struct thread *thread, MPI_Datatype type)
{
    MPI_Count size = -1;
    if (type == MPI_DATATYPE_NULL || pmpi.Type_size_x(type, &size) != MPI_SUCCESS || size < 0)
        return 0;
    struct cache *cache = cache_of(thread);
    if (cache) {
        struct cached_type *cached = &cache->types[cache_place(HANDLE_KEY(type))];
        cached->size = (uint64_t)size;
        atomic_store_explicit(&cached->key, HANDLE_KEY(type), memory_order_relaxed);
    }
    return (uint64_t)size;
}
