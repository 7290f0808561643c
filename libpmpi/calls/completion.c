#include "libpmpi/calls/completion.h"

#include "libpmpi/calls/collective_links.h"
#include "libpmpi/calls/transfers.h"

#include <errno.h>
#include <stdlib.h>

/* The room leaves the cache while it is in use, as a callback may make another such call. */
struct request *completion_borrow(struct thread *thread, size_t size)
{
    struct cache *cache = cache_of(thread);
    if (cache && cache->spare_room && cache->spare_size >= size) {
        struct request *room = cache->spare_room;
        cache->spare_room = NULL;
        return room;
    }
    int saved_errno = errno;
    struct request *room = cache ? malloc(size) : NULL;
    errno = saved_errno;
    if (!room)
        warn_of_short_memory();
    return room;
}

void completion_give_back(struct thread *thread, struct request *room, size_t size)
{
    struct cache *cache = thread->mpi_state;
    int saved_errno = errno;
    free(cache->spare_room);
    errno = saved_errno;
    cache->spare_room = room;
    cache->spare_size = size;
}

void completion_put_back(struct request_handles handles, const struct request *taken, int count)
{
    for (int i = 0; i < count; i++) {
        const struct request *request = &taken[i];
        if (request->entry.flags & REQUEST_ACTIVE &&
            request->entry.key == request_key_at(handles, i))
            request_put_slowly(request);
    }
}

void completion_waits_for_several(struct call call, const struct request *taken, int count)
{
    uint32_t named = 0;
    for (int i = 0; i < count && named <= AWAITED_LIMIT; i++)
        if (taken[i].entry.flags & REQUEST_ACTIVE)
            call_awaits(call, named++, taken[i].envelope.peer);
    call_waits_for(call, PEER_SEVERAL, TAG_UNKNOWN);
}

void completion_count_rare(struct call call, const struct request *request,
                           const loose_status *status, uint64_t ticks)
{
    struct envelope envelope = request->envelope;
    if (request->entry.flags & REQUEST_READS) {
        uint64_t bytes = file_read_count(call, status, request->bytes);
        file_count_completion(call.thread, envelope.number, ticks, bytes);
    } else if (request->entry.flags & REQUEST_WRITES) {
        file_count_completion(call.thread, envelope.number, ticks, 0);
    } else if (request->entry.flags & REQUEST_DELIVERS) {
        message_received(call, MESSAGE_RECEIVED, envelope, request->bytes, request->posted);
    } else if (!completion_has_message(request, status)) {
        return;
    } else if (request->entry.flags & REQUEST_MATCHED) {
        message_received(call, MESSAGE_RECEIVED | MESSAGE_NUMBERED, envelope, status_bytes(status),
                         request->posted);
    } else {
        struct communicator *communicator = envelope_communicator(call.thread, &envelope);
        envelope.peer =
            communicator ? communicator_world_rank(communicator, status->MPI_SOURCE) : PEER_UNKNOWN;
        envelope.tag = status->MPI_TAG;
        message_received(call, MESSAGE_RECEIVED, envelope, status_bytes(status), request->posted);
    }
}

void completion_link(struct call call, const struct request *request)
{
    if (request->entry.flags & REQUEST_SENT)
        message_link(call, LINK_SEND, &request->envelope, request->posted);
    else if (request->entry.flags & REQUEST_MEETS)
        collective_link_request(call, request, true);
}

static bool has_ended(const struct request *taken, MPI_Request handle)
{
    return taken->entry.flags & REQUEST_ACTIVE && outcome_of(handle)->state == OUTCOME_COMPLETE;
}

/* If a request has failed, Open MPI's MPI_Waitall does not wait: it completes those that have
 * ended. They are counted here, so that the call needs no statuses. Returns what to pass it. */
loose_status *completion_count_beforehand(struct call call, struct request *taken, int count,
                                          const MPI_Request *handles, loose_status *statuses,
                                          loose_status *given)
{
    bool has_failed = false;
    for (int i = 0; outcome_offset && statuses != given && i < count; i++)
        has_failed |= has_ended(&taken[i], handles[i]) && outcome_of(handles[i])->status.MPI_ERROR;
    struct scope scope = {.call = call};
    struct completion completion = {.requests = taken, .took_requests = true};
    for (int i = 0; has_failed && i < count; i++) {
        if (has_ended(&taken[i], handles[i]) && !outcome_of(handles[i])->status.MPI_ERROR)
            completion_count(&scope, &completion, i, &outcome_of(handles[i])->status);
        else if (!has_ended(&taken[i], handles[i]) && taken[i].entry.flags & REQUEST_ACTIVE)
            request_put_slowly(&taken[i]);
        taken[i].entry.flags = 0;
        statuses[i].MPI_ERROR = MPI_ERR_PENDING;
    }
    return has_failed ? given : statuses;
}

static bool shows_error(const loose_status *statuses, int count)
{
    for (int i = 0; i < count; i++)
        if (statuses[i].MPI_ERROR != MPI_SUCCESS)
            return true;
    return false;
}

/* Some requests may have succeeded though the call failed. Open MPI tells only C which. */
void completion_count_failed(struct call call, struct request *noted, bool took_requests, int count,
                             const loose_status *statuses, int result, const int *done,
                             const int *indices)
{
    int class = MPI_SUCCESS;
    pmpi.Error_class(result, &class);
    if (count <= 0 || class == MPI_ERR_ARG || class == MPI_ERR_REQUEST)
        return;
    struct scope scope = {.call = call};
    struct completion completion = {.requests = noted, .took_requests = true};
    bool in_status = class == MPI_ERR_IN_STATUS;
    int ended = !in_status ? indices || count == 1 : done ? *done : count;
    /* MPICH 5 leaves the error of a persistent request out of its status. */
    uint32_t suspect = in_status && !shows_error(statuses, ended) ? REQUEST_PERSISTENT : 0;
    for (int i = 0; i < ended; i++) {
        int index = indices ? indices[i] : i, error = in_status ? statuses[i].MPI_ERROR : result;
        if (index < 0 || index >= count || error == MPI_ERR_PENDING)
            continue;
        if (!took_requests)
            request_take(noted[index].entry.key, &noted[index]);
        if (error == MPI_SUCCESS && !(noted[index].entry.flags & suspect))
            completion_count(&scope, &completion, index, &statuses[i]);
        noted[index].entry.flags = 0; /* a persistent one keeps its handle, and would be put back */
    }
}
