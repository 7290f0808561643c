#include "libpmpi/calls/communicators.h"

#include "core/event/call.h"
#include "core/record/recorder.h"
#include "core/record/trace.h"
#include "libpmpi/calls/membership.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum { RETURNED_BY_MPI = 1, ACCEPTED_BY_MPI = 2 };

struct known {
    struct handle_entry entry;
    live_ref origin;
    struct communicator *communicator; /* null until its first use */
    uint32_t shared_serial;            /* or 0 */
    bool has_outsiders; /* it, or one that it descends from, has ranks of another world */
    bool is_in_timeline;
};

/* MPI is never called with the lock held: MPI holds its own while it runs callbacks. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct handle_table table = NO_HANDLES;

static void destroy(struct communicator *communicator)
{
    if (!communicator)
        return;
    free((void *)communicator->sources.ranks);
    free((void *)communicator->world_ranks);
    free(communicator);
}

/* Another thread may still be leaving a call on it, so its memory outlives the next few. */
static void retire(struct communicator *communicator)
{
    static struct communicator *retired[64];
    static size_t next;
    communicator->handle = MPI_COMM_NULL;
    destroy(retired[next]);
    retired[next] = communicator;
    next = (next + 1) % COUNT_OF(retired);
}

static struct known *find_known(MPI_Comm comm)
{
    struct known *known = handle_find(&table, sizeof *known, HANDLE_KEY(comm));
    return known && known->entry.flags ? known : NULL;
}

static struct known *add_known(MPI_Comm comm, uint32_t flag)
{
    struct known *known = handle_find(&table, sizeof *known, HANDLE_KEY(comm));
    if (!known)
        known = handle_add(&table, sizeof *known, HANDLE_KEY(comm));
    if (known)
        known->entry.flags |= flag;
    return known;
}

static void forget_unless(MPI_Comm comm, uint32_t flag)
{
    int saved_errno = errno;
    pthread_mutex_lock(&lock);
    struct known *known = find_known(comm);
    if (known && !(known->entry.flags & flag)) {
        caches_forget_channel(comm);
        if (known->communicator)
            retire(known->communicator);
        *known = (struct known){.entry.key = known->entry.key};
    }
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
}

void communicator_returned(MPI_Comm comm)
{
    if (comm == MPI_COMM_NULL)
        return;
    pthread_mutex_lock(&lock);
    add_known(comm, RETURNED_BY_MPI);
    pthread_mutex_unlock(&lock);
}

void communicator_created(MPI_Comm comm)
{
    forget_unless(comm, 0);
    communicator_returned(comm);
}

void communicator_made_at(MPI_Comm comm, live_ref site)
{
    pthread_mutex_lock(&lock);
    struct known *known = find_known(comm);
    if (known)
        known->origin = site;
    pthread_mutex_unlock(&lock);
}

static uint32_t shared_serial(const struct known *known)
{
    if (known->entry.key == HANDLE_KEY(MPI_COMM_WORLD))
        return SERIAL_OF_WORLD;
    return known->entry.key == HANDLE_KEY(MPI_COMM_SELF) ? SERIAL_OF_SELF : known->shared_serial;
}

void communicator_before_free(MPI_Comm comm)
{
    forget_unless(comm, 0);
}

void communicator_after_free(MPI_Comm comm)
{
    /* By now MPI may have given the handle to another thread. */
    forget_unless(comm, RETURNED_BY_MPI);
}

static bool describe_grid(struct communicator *communicator)
{
    int dimensions = 0;
    pmpi.Cartdim_get(communicator->handle, &dimensions);
    int *ranks = calloc(2 * (size_t)dimensions + 1, sizeof *ranks);
    if (!ranks)
        return false;
    for (int i = 0, *pair = ranks; i < dimensions; i++, pair += 2)
        pmpi.Cart_shift(communicator->handle, i, 1, &pair[0], &pair[1]);
    communicator->sources = (struct neighbours){2 * dimensions, ranks};
    communicator->destinations = communicator->sources;
    return true;
}

/* MPICH lets MPI_PROC_NULL be a neighbour here too. */
static bool describe_distributed_graph(struct communicator *communicator)
{
    int in = 0, out = 0, weighted;
    pmpi.Dist_graph_neighbors_count(communicator->handle, &in, &out, &weighted);
    size_t both = (size_t)in + (size_t)out;
    int *ranks = calloc(2 * both + 1, sizeof *ranks);
    if (!ranks)
        return false;
    int *weights = ranks + both;
    pmpi.Dist_graph_neighbors(communicator->handle, in, ranks, weights, out, ranks + in,
                              weights + in);
    communicator->sources = (struct neighbours){in, ranks};
    communicator->destinations = (struct neighbours){out, ranks + in};
    return true;
}

static bool describe_graph(struct communicator *communicator)
{
    int count = 0;
    pmpi.Graph_neighbors_count(communicator->handle, communicator->rank, &count);
    int *ranks = calloc((size_t)count + 1, sizeof *ranks);
    if (!ranks)
        return false;
    pmpi.Graph_neighbors(communicator->handle, communicator->rank, count, ranks);
    communicator->sources = communicator->destinations = (struct neighbours){count, ranks};
    return true;
}

static bool describe_topology(struct communicator *communicator)
{
    int topology = MPI_UNDEFINED;
    pmpi.Topo_test(communicator->handle, &topology);
    if (topology == MPI_CART)
        return describe_grid(communicator);
    if (topology == MPI_DIST_GRAPH)
        return describe_distributed_graph(communicator);
    return topology != MPI_GRAPH || describe_graph(communicator);
}

static struct communicator *describe(MPI_Comm comm)
{
    static _Atomic uint32_t serials;
    struct communicator *communicator = calloc(1, sizeof *communicator);
    if (!communicator)
        return NULL;
    int is_inter = 0;
    communicator->handle = comm;
    communicator->serial = ++serials & UINT32_MAX >> BUCKET_BITS;
    pmpi.Comm_rank(comm, &communicator->rank);
    pmpi.Comm_size(comm, &communicator->size);
    pmpi.Comm_test_inter(comm, &is_inter);
    communicator->is_inter = is_inter;
    communicator->peers = communicator->size;
    if (is_inter)
        pmpi.Comm_remote_size(comm, &communicator->peers);
    if (comm == MPI_COMM_WORLD)
        return communicator;
    communicator->world_ranks = calloc((size_t)communicator->peers + 1, sizeof(_Atomic int32_t));
    if (communicator->world_ranks && (is_inter || describe_topology(communicator)))
        return communicator;
    destroy(communicator);
    return NULL;
}

/* Keeps `described`, unless another thread was quicker. Returns the one that is kept. */
static struct communicator *keep(MPI_Comm comm, struct communicator *described)
{
    pthread_mutex_lock(&lock);
    struct known *known = add_known(comm, ACCEPTED_BY_MPI);
    if (known && !known->communicator) {
        known->communicator = described;
        if (described) {
            described->origin = known->origin;
            described->has_outsiders = known->has_outsiders;
            described->is_in_timeline = known->is_in_timeline;
        }
        if (described && shared_serial(known))
            described->serial = shared_serial(known);
    }
    struct communicator *kept = known ? known->communicator : NULL;
    pthread_mutex_unlock(&lock);
    if (kept != described)
        destroy(described);
    if (!kept)
        warn_of_short_memory();
    return kept;
}

static struct communicator *find_communicator(MPI_Comm comm, bool accepted)
{
    pthread_mutex_lock(&lock);
    const struct known *known = find_known(comm);
    struct communicator *communicator = known ? known->communicator : NULL;
    pthread_mutex_unlock(&lock);
    return !communicator && (known || accepted) ? keep(comm, describe(comm)) : communicator;
}

static uint32_t count_members(const struct communicator *communicator)
{
    return (uint32_t)(communicator->size + (communicator->is_inter ? communicator->peers : 0));
}

static struct live_communicator *find_tally(struct thread *thread,
                                            const struct communicator *communicator)
{
    char name[MPI_MAX_OBJECT_NAME + 1] = "";
    uint32_t size = count_members(communicator);
    int length;
    pmpi.Comm_get_name(communicator->handle, name, &length);
    return name[0] ? call_find_communicator(thread, name, size)
                   : call_find_unnamed_communicator(thread, communicator->origin, size);
}

static bool trace_circle(struct thread *thread, uint32_t serial, struct circle circle)
{
    const struct membership membership = {serial, circle.identity, circle.members, circle.side,
                                          circle.place};
    return circle.identity && trace_membership(thread, &membership);
}

static void trace_once(struct thread *thread, struct communicator *communicator)
{
    if (communicator && !communicator->is_in_timeline &&
        trace_circle(thread, communicator->serial, communicator_circle(communicator)))
        communicator->is_in_timeline = true;
}

void communicator_trace(struct thread *thread, MPI_Comm comm)
{
    if (thread && trace_is_on(thread))
        trace_once(thread, communicator_find(comm));
}

struct channel channel_find_slowly(struct thread *thread, MPI_Comm comm, bool accepted)
{
    /* MPICH 5 returns success for it, if the program's error handler returns. */
    if (comm == MPI_COMM_NULL)
        return (struct channel){0};
    int saved_errno = errno;
    struct channel channel = {find_communicator(comm, accepted), NULL};
    if (channel.communicator)
        channel.tally = find_tally(thread, channel.communicator);
    if (trace_is_on(thread))
        trace_once(thread, channel.communicator);
    struct cache *cache = cache_of(thread);
    if (channel.communicator && cache) {
        struct cached_channel *cached = &cache->channels[cache_place(HANDLE_KEY(comm))];
        cached->channel = channel;
        atomic_store_explicit(&cached->key, HANDLE_KEY(comm), memory_order_relaxed);
    }
    errno = saved_errno;
    return channel;
}

#ifdef MPI_SESSION_NULL
static _Atomic(MPI_Session) world_session; /* or 0, which is no session's handle */

void communicators_use_session(MPI_Session session)
{
    MPI_Session none = 0;
    atomic_compare_exchange_strong(&world_session, &none, session);
}

void communicators_drop_session(MPI_Session session)
{
    atomic_compare_exchange_strong(&world_session, &session, 0);
}
#endif

static bool get_world_group(MPI_Group *group)
{
    int initialized = 0, finalized = 0;
    pmpi.Initialized(&initialized);
    pmpi.Finalized(&finalized);
    if (initialized && !finalized)
        return pmpi.Comm_group(MPI_COMM_WORLD, group) == MPI_SUCCESS;
#ifdef MPI_SESSION_NULL
    MPI_Session session = world_session;
    if (session)
        return pmpi.Group_from_session_pset(session, "mpi://WORLD", group) == MPI_SUCCESS;
#endif
    return false;
}

bool communicators_need_serials(void)
{
    const struct settings *settings = recorder_settings();
    return settings->enable && (settings->waits || settings->trace);
}

static void give_serial(MPI_Comm comm, uint64_t origin, bool has_outsiders)
{
    pthread_mutex_lock(&lock);
    struct known *known = find_known(comm);
    if (known) {
        known->shared_serial = (uint32_t)(hash_bytes(&origin, sizeof origin) >> 32) | SERIAL_SHARED;
        known->has_outsiders = has_outsiders;
    }
    pthread_mutex_unlock(&lock);
}

/* All ranks of a parent make its children in one order. The parts of a split get the same serial,
 * but have no rank in common. */
void communicator_descends(MPI_Comm comm, struct communicator *parent, uint32_t child)
{
    if (!parent || !(parent->serial & SERIAL_SHARED))
        return;
    parent->children = child + 1;
    give_serial(comm, (uint64_t)parent->serial << 32 | child, parent->has_outsiders);
}

void communicator_arises(MPI_Comm comm)
{
    int saved_errno = errno;
    MPI_Group world;
    if (comm != MPI_COMM_NULL && communicators_need_serials() && get_world_group(&world)) {
        bool has_outsiders = false;
        uint64_t origin = membership_number(comm, world, &has_outsiders);
        pmpi.Group_free(&world);
        if (origin)
            give_serial(comm, origin, has_outsiders);
    }
    errno = saved_errno;
}

struct communicator *communicator_find(MPI_Comm comm)
{
    int saved_errno = errno;
    struct communicator *communicator = find_communicator(comm, false);
    errno = saved_errno;
    return communicator;
}

/* One rank at a time: MPI may search the whole world for each, and most ranks have few peers. */
static int32_t translate(MPI_Comm comm, bool is_remote, int rank)
{
    int saved_errno = errno, world_rank = MPI_UNDEFINED;
    MPI_Group group, world;
    if (comm != MPI_COMM_NULL && get_world_group(&world)) {
        if ((is_remote ? pmpi.Comm_remote_group(comm, &group) : pmpi.Comm_group(comm, &group)) ==
            MPI_SUCCESS) {
            pmpi.Group_translate_ranks(group, 1, &rank, world, &world_rank);
            pmpi.Group_free(&group);
        }
        pmpi.Group_free(&world);
    }
    errno = saved_errno;
    return world_rank == MPI_UNDEFINED ? PEER_OUTSIDE : world_rank;
}

int32_t communicator_translate(struct communicator *communicator, int rank)
{
    int32_t peer = translate(communicator->handle, communicator->is_inter, rank);
    atomic_store_explicit(&communicator->world_ranks[rank], peer + RANK_BIAS, memory_order_relaxed);
    return peer;
}

/* The identity, and above it the side plus one. The groups' first ranks tell apart the parts of a
 * split. */
static uint64_t find_circle(struct communicator *communicator, uint32_t serial)
{
    bool is_inter = communicator->is_inter;
    int32_t theirs = communicator_world_rank(communicator, 0);
    int32_t ours = is_inter ? translate(communicator->handle, false, 0) : theirs;
    uint64_t side = !is_inter ? 0 : ours < theirs ? 1 : 2;
    uint64_t low = (uint32_t)(side == 1 ? ours : theirs),
             high = (uint32_t)(side == 1 ? theirs : ours);
    bool is_known =
        serial & SERIAL_SHARED && !communicator->has_outsiders && ours >= 0 && theirs >= 0;
    uint64_t origin = hash_add(hash_add(0, serial), low << 32 | high);
    return (side + 1) << 32 | (is_known ? circle_identity(origin) : 0);
}

struct circle communicator_circle(struct communicator *communicator)
{
    uint64_t found = atomic_load_explicit(&communicator->circle, memory_order_relaxed);
    if (!found) {
        found = find_circle(communicator, communicator->serial);
        atomic_store_explicit(&communicator->circle, found, memory_order_relaxed);
    }
    return (struct circle){(uint32_t)found, count_members(communicator), communicator->rank,
                           (uint8_t)((found >> 32) - 1)};
}

void communicator_trace_copy(struct thread *thread, MPI_Comm comm, struct communicator *parent)
{
    if (!thread || !trace_is_on(thread) || !parent)
        return;
    pthread_mutex_lock(&lock);
    struct known *known = find_known(comm);
    uint32_t serial = known ? known->shared_serial : 0;
    if (known)
        known->is_in_timeline = true;
    pthread_mutex_unlock(&lock);
    struct circle circle = communicator_circle(parent);
    circle.identity = (uint32_t)find_circle(parent, serial);
    trace_circle(thread, serial, circle);
}
