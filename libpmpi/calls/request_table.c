#include "libpmpi/calls/request_table.h"

#include "core/record/recorder.h"

#include <pthread.h>

/* For an entry whose handle was given out again during a call. `made` has the cache's `moves`. */
#define DISPLACED_KEY(key) ((key) ^ UINT64_C(1) << 60)

const struct cache *_Atomic sole_requester;
_Atomic bool requests_have_failed;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned requesters;
static _Atomic bool has_unseen;

/* With the lock held. Null if memory is short. */
static struct request *find_or_add(struct cache *cache, uint64_t key)
{
    struct request *request = request_find(cache, key);
    if (request)
        return request;
    if (!cache->requests.mask)
        sole_requester = requesters++ ? NULL : cache;
    cache->moves++;
    return handle_add(&cache->requests, sizeof *request, key);
}

static struct request *place_for(struct cache *cache, uint64_t key)
{
    struct request *request = request_find(cache, key);
    if (request)
        return request;
    pthread_mutex_lock(&lock);
    request = find_or_add(cache, key);
    pthread_mutex_unlock(&lock);
    return request;
}

static struct request copy_of(const struct request *request)
{
    const struct envelope *envelope = &request->envelope;
    return (struct request){
        .entry = {request->entry.key, PEEK(request->entry.flags), PEEK(request->entry.uses)},
        .envelope = {PEEK(envelope->tally), PEEK(envelope->comm), PEEK(envelope->serial),
                     PEEK(envelope->peer), PEEK(envelope->tag), PEEK(envelope->number)},
        .posted = PEEK(request->posted),
        .made = PEEK(request->made),
        .bytes = PEEK(request->bytes),
    };
}

static void store(struct request *place, const struct request *request)
{
    if (!place)
        return;
    request_note_unseen(PEEK(place->entry.flags));
    request_fill(place, request->entry.flags, request->envelope, request->posted, request->made);
    POKE(place->bytes, request->bytes);
    POKE(place->entry.uses, 1);
}

/* The call around this one may have completed the request, and has yet to end its use. */
static void displace(struct cache *cache, struct request *request, bool will_be_counted)
{
    struct request moved = copy_of(request);
    request_drop(request);
    if (!will_be_counted)
        moved.entry.flags = 0;
    moved.made = ++cache->moves;
    store(place_for(cache, DISPLACED_KEY(moved.entry.key)), &moved);
}

struct request *request_open(struct thread *thread, uint64_t key, uint32_t flags)
{
    struct cache *cache = cache_of(thread);
    if (!cache) {
        warn_of_short_memory();
        return NULL;
    }
    requests_note_change(cache);
    struct request *place = request_find(cache, key);
    /* In a pause, no one knows whether there is a call around this one. And a Fortran wrapper then
     * reports again what the C one inside it has just made. */
    if (place && PEEK(place->entry.uses) && (thread->live.call || thread->paused)) {
        displace(cache, place, thread->live.call);
        place = NULL;
    }
    if (!place && !(place = place_for(cache, key)))
        return NULL;
    request_note_unseen(PEEK(place->entry.flags));
    bool is_single = flags & (REQUEST_INPUTS | REQUEST_PERSISTENT);
    POKE(place->entry.uses, is_single ? 1 : PEEK(place->entry.uses) + 1);
    return place;
}

void request_put(struct thread *thread, uint64_t key, uint32_t flags, struct envelope envelope,
                 uint64_t posted, uint64_t bytes)
{
    struct request *request = request_open(thread, key, flags);
    if (!request)
        return;
    request_fill(request, flags, envelope, posted, clock_ticks());
    POKE(request->bytes, bytes);
}

/* With the lock held. An earlier entry is of a request that its thread has yet to count. */
static struct request *find_latest(uint64_t key, struct cache **owner)
{
    struct request *latest = NULL;
    for (struct cache *cache = caches; cache; cache = cache->next) {
        struct request *request = request_find(cache, key);
        if (request && PEEK(request->entry.uses) &&
            (!latest || PEEK(request->made) > PEEK(latest->made))) {
            latest = request;
            *owner = cache;
        }
    }
    return latest;
}

/* With the lock held. The copy has no uses if no thread has the key. */
static struct request take_latest(uint64_t key)
{
    struct cache *owner = NULL;
    struct request *latest = find_latest(key, &owner);
    if (!latest)
        return (struct request){0};
    struct request taken = copy_of(latest);
    request_drop(latest);
    requests_note_change(owner);
    return taken;
}

struct request *request_adopt(struct thread *thread, uint64_t key)
{
    struct cache *cache = key == HANDLE_KEY(MPI_REQUEST_NULL) ? NULL : cache_of(thread);
    if (!cache)
        return NULL;
    pthread_mutex_lock(&lock);
    struct request taken = take_latest(key);
    struct request *place = taken.entry.uses ? find_or_add(cache, key) : NULL;
    pthread_mutex_unlock(&lock);
    if (taken.envelope.tally)
        taken.envelope.tally = call_adopt_communicator(thread, taken.envelope.tally);
    else
        taken.entry.flags &= ~(uint32_t)REQUEST_SENT; /* of two uses of one handle, mixed */
    store(place, &taken);
    cache->moves += place != NULL;
    return place;
}

struct request request_take(struct thread *thread, uint64_t key)
{
    struct request *request = request_claim(thread, key);
    if (!request)
        return (struct request){0};
    struct request taken = copy_of(request);
    request_drop(request);
    requests_note_change(cache_at_hand(thread));
    return taken;
}

struct request *request_find_completed(const struct cache *cache, uint64_t key, uint32_t moves)
{
    uint32_t during_call = cache->moves - moves;
    struct request *moved = during_call ? request_find(cache, DISPLACED_KEY(key)) : NULL;
    bool is_meant = moved && cache->moves - (uint32_t)moved->made < during_call;
    return is_meant ? moved : request_find(cache, key);
}

void request_note_unseen(uint32_t flags)
{
    if (request_awaits_input(flags))
        has_unseen = true;
}

/* The job may be ending from a signal's handler, so this waits for no one. */
static void note_pending_inputs(void)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    for (const struct cache *cache = caches; cache; cache = cache->next) {
        const struct request *entries = (const void *)cache->requests.entries;
        for (size_t i = 0; cache->requests.mask && i <= cache->requests.mask; i++)
            request_note_unseen(PEEK(entries[i].entry.flags));
    }
    pthread_mutex_unlock(&lock);
}

void requests_warn_of_unseen(bool all_have_ended)
{
    if (all_have_ended)
        note_pending_inputs();
    if (has_unseen && !requests_have_failed)
        recorder_warn("some receives were never seen to complete, so what arrived through them is "
                      "not counted. The program left them pending, or gave them to PMPI_Wait or to "
                      "another call that does not pass through the profiler");
}
