#include "libpmpi/calls/collectives.h"

static uint64_t block_bytes(const struct scope *scope, const struct blocks *blocks, int index)
{
    MPI_Count count = blocks->counts         ? blocks->counts[index]
                      : blocks->large_counts ? blocks->large_counts[index]
                                             : blocks->count;
    if (count <= 0)
        return 0;
    MPI_Datatype type = blocks->types           ? blocks->types[index]
                        : blocks->fortran_types ? FROM_FORTRAN(Type, blocks->fortran_types[index])
                                                : blocks->type;
    return scope_bytes(scope, count, type);
}

static uint64_t all_bytes(const struct scope *scope, const struct blocks *blocks, int count)
{
    if (!blocks->counts && !blocks->large_counts)
        return count > 0 ? (uint64_t)count * block_bytes(scope, blocks, 0) : 0;
    uint64_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += block_bytes(scope, blocks, i);
    return bytes;
}

static uint64_t own_bytes(const struct scope *scope, const struct blocks *blocks)
{
    return block_bytes(scope, blocks, scope->channel.communicator->rank);
}

static uint64_t peers_bytes(const struct scope *scope, const struct blocks *blocks)
{
    return all_bytes(scope, blocks, scope->channel.communicator->peers);
}

static bool is_root(const struct scope *scope, int root)
{
    const struct communicator *communicator = scope->channel.communicator;
    return root == (communicator->is_inter ? MPI_ROOT : communicator->rank);
}

/* Whether the root has a block for this rank. On an intercommunicator, its own group has none. */
static bool has_block(int root)
{
    return root != MPI_ROOT && root != MPI_PROC_NULL;
}

struct volume bcast_volume(const struct scope *scope, const struct blocks *data, int root)
{
    uint64_t bytes = root == MPI_PROC_NULL ? 0 : own_bytes(scope, data);
    return is_root(scope, root) ? (struct volume){bytes, 0} : (struct volume){0, bytes};
}

struct volume reduce_volume(const struct scope *scope, const struct blocks *data, int root)
{
    uint64_t bytes = root == MPI_PROC_NULL ? 0 : own_bytes(scope, data);
    return (struct volume){has_block(root) ? bytes : 0, is_root(scope, root) ? bytes : 0};
}

struct volume allreduce_volume(const struct scope *scope, const struct blocks *data)
{
    uint64_t bytes = own_bytes(scope, data);
    return (struct volume){bytes, bytes};
}

struct volume scan_volume(const struct scope *scope, const struct blocks *data)
{
    return allreduce_volume(scope, data);
}

struct volume exscan_volume(const struct scope *scope, const struct blocks *data)
{
    uint64_t bytes = own_bytes(scope, data);
    return (struct volume){bytes, scope->channel.communicator->rank ? bytes : 0};
}

struct volume reduce_scatter_volume(const struct scope *scope, const struct blocks *data)
{
    return (struct volume){all_bytes(scope, data, scope->channel.communicator->size),
                           own_bytes(scope, data)};
}

struct volume gather_volume(const struct scope *scope, const struct blocks *send,
                            const struct blocks *receive, bool in_place, int root)
{
    bool gathers = is_root(scope, root);
    return (struct volume){
        has_block(root) ? own_bytes(scope, gathers && in_place ? receive : send) : 0,
        gathers ? peers_bytes(scope, receive) : 0,
    };
}

struct volume scatter_volume(const struct scope *scope, const struct blocks *send,
                             const struct blocks *receive, bool in_place, int root)
{
    struct volume mirrored = gather_volume(scope, receive, send, in_place, root);
    return (struct volume){mirrored.received, mirrored.sent};
}

struct volume allgather_volume(const struct scope *scope, const struct blocks *send,
                               const struct blocks *receive, bool in_place)
{
    return (struct volume){own_bytes(scope, in_place ? receive : send),
                           peers_bytes(scope, receive)};
}

struct volume alltoall_volume(const struct scope *scope, const struct blocks *send,
                              const struct blocks *receive, bool in_place)
{
    uint64_t received = peers_bytes(scope, receive);
    return (struct volume){in_place ? received : peers_bytes(scope, send), received};
}

static bool is_there(struct neighbours neighbours, int index)
{
    return neighbours.ranks[index] != MPI_PROC_NULL;
}

static uint64_t neighbours_bytes(const struct scope *scope, const struct blocks *blocks,
                                 struct neighbours neighbours)
{
    uint64_t bytes = 0;
    for (int i = 0; i < neighbours.count; i++)
        if (is_there(neighbours, i))
            bytes += block_bytes(scope, blocks, i);
    return bytes;
}

struct volume neighbor_allgather_volume(const struct scope *scope, const struct blocks *send,
                                        const struct blocks *receive)
{
    const struct communicator *communicator = scope->channel.communicator;
    bool is_heard = false;
    for (int i = 0; i < communicator->destinations.count && !is_heard; i++)
        is_heard = is_there(communicator->destinations, i);
    return (struct volume){is_heard ? own_bytes(scope, send) : 0,
                           neighbours_bytes(scope, receive, communicator->sources)};
}

struct volume neighbor_alltoall_volume(const struct scope *scope, const struct blocks *send,
                                       const struct blocks *receive)
{
    const struct communicator *communicator = scope->channel.communicator;
    return (struct volume){neighbours_bytes(scope, send, communicator->destinations),
                           neighbours_bytes(scope, receive, communicator->sources)};
}

void volume_count(struct call call, struct live_communicator *tally, struct volume volume)
{
    call_add_bytes(call, BYTES_SENT, volume.sent);
    call_add_bytes(call, BYTES_RECEIVED, volume.received);
    if (volume.sent || volume.received)
        call_add_size(call, volume.sent ? volume.sent : volume.received);
    if (trace_is_on(call.thread) && (volume.sent || volume.received))
        trace_payload(call.thread, volume.sent, volume.received);
    if (tally) {
        tally->bytes_sent += volume.sent;
        tally->bytes_received += volume.received;
    }
}

void count_collective(const struct scope *scope, struct volume volume)
{
    if (scope_is_recorded(scope))
        volume_count(scope->call, scope->channel.tally, volume);
}

/* Takes the collective's number. Its envelope names no peer, since it waits for no one rank. */
static struct request make_request(const struct scope *scope, MPI_Request request, uint32_t flags,
                                   enum link_kind kind, int root, uint32_t number)
{
    struct communicator *communicator = scope->channel.communicator;
    communicator->collectives = number + 1;
    return (struct request){
        .entry = {HANDLE_KEY(request), flags | (uint32_t)kind << REQUEST_KIND_SHIFT, 0},
        .envelope = {scope->channel.tally, communicator->handle, communicator->serial, PEER_UNKNOWN,
                     TAG_UNKNOWN, number},
        .posted = call_posted(scope->call),
        .collective = {root, number},
    };
}

static void put(const struct scope *scope, const struct request *request)
{
    request_put(scope->call.thread, request->entry.key, request->entry.flags, request->envelope,
                request->posted, request->bytes);
}

/* Of one that starts in a pause, no one knows when it did. */
void follow_collective(const struct scope *scope, MPI_Request request, enum link_kind kind,
                       int root, uint32_t number)
{
    uint32_t flags = REQUEST_ACTIVE | (scope_is_recorded(scope) ? REQUEST_MEETS : 0);
    struct request made = make_request(scope, request, flags, kind, root, number);
    put(scope, &made);
    if (scope_is_recorded(scope) && links_are_wanted(scope->call.thread))
        collective_link_request(scope->call, &made, false);
}

void follow_persistent_collective(const struct scope *scope, MPI_Request request,
                                  enum link_kind kind, int root, uint32_t number,
                                  struct volume volume)
{
    struct request made =
        make_request(scope, request, REQUEST_PERSISTENT | REQUEST_COLLECTIVE, kind, root, number);
    made.envelope.number = NONE; /* its first start makes that 0 */
    put(scope, &made);
    request_set_volume(scope->call.thread, made.entry.key, volume);
}
