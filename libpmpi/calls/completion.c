#include "libpmpi/calls/completion.h"

#include "libpmpi/calls/collective_links.h"
#include "libpmpi/calls/transfers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static struct large_room *new_room(int count)
{
    enum { EACH = sizeof(MPI_Status) + sizeof(MPI_Request) + sizeof(MPI_Fint) };
    size_t capacity = (size_t)count + count % 2; /* so that the handles are aligned */
    int saved_errno = errno;
    struct large_room *room = malloc(sizeof *room + capacity * EACH);
    errno = saved_errno;
    if (!room)
        return NULL;
    *room = (struct large_room){.capacity = count, .noted = (void *)(room->statuses + capacity)};
    room->given = (void *)(room->noted + capacity);
    return room;
}

/* The room leaves the cache while it is in use, as a callback may make another such call. */
struct large_room *completion_borrow(struct thread *thread, int count)
{
    struct cache *cache = cache_of(thread);
    struct large_room *room = cache ? cache->spare_room : NULL;
    if (room && room->capacity >= count)
        cache->spare_room = NULL;
    else if (!cache || !(room = new_room(count)))
        warn_of_short_memory();
    return room;
}

void completion_give_back(struct thread *thread, struct large_room *room)
{
    struct cache *cache = cache_at_hand(thread);
    if (cache->spare_room) {
        int saved_errno = errno;
        free(cache->spare_room);
        errno = saved_errno;
    }
    cache->spare_room = room;
}

void completion_claim(struct thread *thread, const MPI_Request *noted, int count)
{
    for (int i = 0; i < count; i++)
        request_claim(thread, HANDLE_KEY(noted[i]));
}

void completion_note_many(struct thread *thread, struct large_room *room,
                          struct request_handles handles, int count)
{
    struct cache *cache = cache_at_hand(thread);
    void *copy = handles.is_fortran ? (void *)room->given : room->noted;
    size_t size = (size_t)count * (handles.is_fortran ? sizeof(MPI_Fint) : sizeof(MPI_Request));
    if (cache->keeps_polled && room->polled == count && room->is_fortran == handles.is_fortran &&
        memcmp(copy, handles.array, size) == 0)
        return;
    atomic_store_explicit(&cache->keeps_polled, true, memory_order_relaxed);
    room->polled = count;
    room->is_fortran = handles.is_fortran;
    memcpy(copy, handles.array, size);
    for (int i = 0; handles.is_fortran && i < count; i++)
        room->noted[i] = request_at(handles, i);
    if (requests_may_be_elsewhere(cache))
        completion_claim(thread, room->noted, count);
}

/* Once more, with the requests of other threads. Returns whether one may have failed. */
bool completion_survey_slowly(struct call call, MPI_Request *noted, int count)
{
    completion_claim(call.thread, noted, count);
    const struct completion again = {{noted, false}, count, .noted = noted};
    return completion_survey(call, &again).errors;
}

void completion_link(struct call call, const struct request *request, uint32_t flags)
{
    if (flags & REQUEST_SENT && call.thread->link_wishes == LINKS_COUNTED_SLOWLY)
        logbook_pass_over_link(call.thread);
    else if (flags & REQUEST_SENT)
        message_link(call, LINK_SEND, &request->envelope, request->posted);
    else if (flags & REQUEST_MEETS)
        collective_link_request(call, request, true);
}

/* Open MPI 4.1 can report success for a persistent receive whose message did not fit. */
static bool has_message(const struct request *request, const loose_status *status)
{
#ifdef STATUS_OF_OPEN_MPI
    if (request->entry.flags & REQUEST_PERSISTENT && status_bytes(status) > request->bytes)
        return false;
#endif
    (void)request;
    return !status_is_cancelled(status);
}

static void count_receipt(struct call call, const struct request *request,
                          const loose_status *status)
{
    struct envelope envelope = request->envelope;
    if (request->entry.flags & REQUEST_MATCHED) {
        message_received(call, MESSAGE_RECEIVED | MESSAGE_NUMBERED, envelope, status_bytes(status),
                         request->posted);
        return;
    }
    if (envelope.peer == PEER_ANY) {
        struct communicator *communicator = envelope_communicator(call.thread, &envelope);
        envelope.peer =
            communicator ? communicator_world_rank(communicator, status->MPI_SOURCE) : PEER_UNKNOWN;
    }
    envelope.tag = status->MPI_TAG;
    message_received(call, MESSAGE_RECEIVED, envelope, status_bytes(status), request->posted);
}

/* Returns what is left of the call's `ticks` for the next request. */
static uint64_t count_request(struct call call, uint64_t ticks, const struct request *request,
                              const loose_status *status)
{
    uint32_t flags = request->entry.flags;
    const struct envelope *envelope = &request->envelope;
    if (envelope->tally) {
        envelope->tally->ticks += ticks;
        ticks = 0;
    }
    if (flags & (REQUEST_READS | REQUEST_WRITES)) {
        uint64_t bytes = flags & REQUEST_READS ? file_read_count(call, status, request->bytes) : 0;
        file_count_completion(call.thread, envelope->number, ticks, bytes);
        return 0;
    }
    if (flags & REQUEST_DELIVERS)
        message_received(call, MESSAGE_RECEIVED, *envelope, request->bytes, request->posted);
    else if (flags & REQUEST_INPUTS && has_message(request, status))
        count_receipt(call, request, status);
    else if (links_are_wanted(call.thread))
        completion_link(call, request, flags);
    return ticks;
}

/* Without a status, the request has ended and moved nothing. */
uint64_t completion_count_slowly(struct call call, uint64_t ticks, MPI_Request handle,
                                 uint32_t moves, const loose_status *status)
{
    struct request *entry =
        request_find_completed(cache_at_hand(call.thread), HANDLE_KEY(handle), moves);
    if (!entry)
        return ticks;
    uint32_t flags = PEEK(entry->entry.flags);
    const struct request request = {
        {.flags = flags}, entry->envelope, entry->posted, .bytes = entry->bytes};
    if (flags & REQUEST_PERSISTENT)
        POKE(entry->entry.flags, flags & ~(uint32_t)REQUEST_ACTIVE);
    else
        request_drop(entry);
    bool counts = flags & REQUEST_ACTIVE && call.node && status;
    return counts ? count_request(call, ticks, &request, status) : ticks;
}

static void settle(struct call call, const struct completion *completion, int index,
                   const loose_status *status)
{
    requests_note_change(cache_at_hand(call.thread));
    completion_count_slowly(call, 0, completion->noted[index], completion->moves, status);
    completion->noted[index] = MPI_REQUEST_NULL;
}

/* The status of an active request that has ended, or null. */
static const MPI_Status *ending_of(struct call call, MPI_Request handle)
{
    const struct request *request = request_find(cache_at_hand(call.thread), HANDLE_KEY(handle));
    bool has_ended = request && PEEK(request->entry.flags) & REQUEST_ACTIVE &&
                     outcome_of(handle)->state == OUTCOME_COMPLETE;
    return has_ended ? &outcome_of(handle)->status : NULL;
}

/* If a request has failed, Open MPI's MPI_Waitall does not wait: it completes those that have
 * ended. They are counted here, so that the call needs no statuses. Returns what to pass it. */
loose_status *completion_count_beforehand(struct call call, MPI_Request *noted, int count,
                                          loose_status *statuses, loose_status *given)
{
    bool has_failed = false;
    for (int i = 0; outcome_offset && statuses != given && i < count; i++) {
        const MPI_Status *ending = ending_of(call, noted[i]);
        has_failed |= ending && ending->MPI_ERROR;
    }
    if (!has_failed)
        return statuses;
    /* With that, what the wrapper has found counts no more, and it goes by what is noted. */
    const struct completion completion = {.moves = ++cache_at_hand(call.thread)->moves,
                                          .noted = noted};
    for (int i = 0; i < count; i++) {
        const MPI_Status *ending = ending_of(call, noted[i]);
        if (ending)
            settle(call, &completion, i, ending->MPI_ERROR ? NULL : ending);
        noted[i] = MPI_REQUEST_NULL;
        statuses[i].MPI_ERROR = MPI_ERR_PENDING;
    }
    return given;
}

static bool shows_error(const loose_status *statuses, int count)
{
    for (int i = 0; i < count; i++)
        if (statuses[i].MPI_ERROR != MPI_SUCCESS)
            return true;
    return false;
}

/* Some requests may have succeeded though the call failed. */
static void settle_reported(struct call call, const struct completion *completion, int result,
                            const int *done, const int *indices)
{
    int class = MPI_SUCCESS, count = completion->count;
    pmpi.Error_class(result, &class);
    if (count <= 0 || class == MPI_ERR_ARG || class == MPI_ERR_REQUEST)
        return;
    const loose_status *statuses = completion->statuses;
    bool in_status = class == MPI_ERR_IN_STATUS;
    int ended = !in_status ? indices || count == 1 : done ? *done : count;
    /* MPICH 5 leaves the error of a persistent request out of its status. It keeps its handle. */
    bool is_suspect = in_status && !shows_error(statuses, ended);
    for (int i = 0; i < ended; i++) {
        int index = indices ? indices[i] : i, error = in_status ? statuses[i].MPI_ERROR : result;
        if (index < 0 || index >= count || error == MPI_ERR_PENDING)
            continue;
        bool is_persistent = completion->noted[index] == request_at(completion->handles, index);
        bool has_succeeded = error == MPI_SUCCESS && !(is_suspect && is_persistent);
        settle(call, completion, index, has_succeeded ? &statuses[i] : NULL);
    }
}

/* Open MPI tells only C which requests have ended. */
void completion_count_failed(struct call call, const struct completion *completion, int result,
                             const int *done, const int *indices)
{
    requests_have_failed = true;
    if (!completion->handles.is_fortran)
        settle_reported(call, completion, result, done, indices);
    for (int i = 0; i < completion->count; i++)
        if (completion->noted[i] != request_at(completion->handles, i))
            settle(call, completion, i, NULL);
}
