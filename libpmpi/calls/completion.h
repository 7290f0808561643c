/* Counts what the Wait and Test calls complete.
 *
 * MPI frees a request inside the call, and another thread may get the same handle at once. So a
 * request is taken out of the table before the call, and put back if it does not complete. Where
 * few of many will complete and no other thread is near, only the handles are noted. */
#pragma once

#include "libpmpi/calls/outcome.h"
#include "libpmpi/calls/requests.h"

enum { FEW_REQUESTS = 16 };

enum completion_form { WAITS_FOR_ONE, WAITS_FOR_ALL, WAITS_FOR_SOME, TESTS };

/* On the wrapper's stack, for a call on few requests. */
struct completion_room {
    struct request requests[FEW_REQUESTS];
    MPI_Status statuses[FEW_REQUESTS];
};

struct completion {
    struct request_handles handles;
    int count;
    bool took_requests; /* if not, `requests` has only their keys */
    struct request *requests;
    loose_status *statuses; /* the program's own, unless it ignores them */
    loose_status *passed;   /* what MPI gets: the same, except as outcome.h says */
    size_t borrowed;        /* the bytes at `requests`, if they are not the wrapper's room */
};

/* The slow paths of the functions below. They take no `struct completion`, so that it can stay in
 * registers. */
struct request *completion_borrow(struct thread *thread, size_t size);
void completion_give_back(struct thread *thread, struct request *room, size_t size);
void completion_put_back(struct request_handles handles, const struct request *taken, int count);
void completion_waits_for_several(struct call call, const struct request *taken, int count);
void completion_count_rare(struct call call, const struct request *request,
                           const loose_status *status, uint64_t ticks);
void completion_link(struct call call, const struct request *request);
loose_status *completion_count_beforehand(struct call call, struct request *taken, int count,
                                          const MPI_Request *handles, loose_status *statuses,
                                          loose_status *given);
void completion_count_failed(struct call call, struct request *noted, bool took_requests, int count,
                             const loose_status *statuses, int result, const int *done,
                             const int *indices);

/* One peer or tag is named only if all active requests share it: no one knows which are pending. */
static ALWAYS_INLINE void completion_waits_for(struct call call, const struct request *taken,
                                               int count)
{
    const struct request *request = taken, *end = taken + count;
    while (request < end && !(request->entry.flags & REQUEST_ACTIVE))
        request++;
    if (request >= end)
        return;
    int32_t peer = request->envelope.peer, tag = request->envelope.tag;
    while (++request < end) {
        if (!(request->entry.flags & REQUEST_ACTIVE))
            continue;
        if (request->envelope.peer != peer) {
            completion_waits_for_several(call, taken, count);
            return;
        }
        tag = request->envelope.tag == tag ? tag : TAG_UNKNOWN;
    }
    call_waits_for(call, peer, tag);
}

/* Before the call. Any arguments are safe. */
static inline struct completion
completion_begin(const struct scope *scope, struct completion_room *room, enum completion_form form,
                 int count, struct request_handles handles, void *statuses, bool ignores_statuses)
{
    /* MPI refuses a null array. This way the count of MPI_Wait and MPI_Test stays a constant. */
    static MPI_Request no_request;
    if (UNLIKELY(!handles.array)) {
        handles.array = &no_request;
        count = count > 0;
    }
    bool shared = requests.are_shared;
    struct completion completion = {
        handles, count,
        .took_requests = form == WAITS_FOR_ONE || form == WAITS_FOR_ALL ||
                         (form == WAITS_FOR_SOME && count <= FEW_REQUESTS) || shared,
        .requests = room->requests, .statuses = ignores_statuses ? room->statuses : statuses};
    if (UNLIKELY(completion.count > FEW_REQUESTS)) {
        size_t size = (size_t)count * (sizeof(struct request) + sizeof(MPI_Status));
        completion.requests = completion_borrow(scope->call.thread, size);
        if (!completion.requests)
            return (struct completion){handles, 0, completion.took_requests, .statuses = statuses,
                                       .passed = statuses};
        completion.borrowed = size;
        completion.statuses = ignores_statuses ? (void *)(completion.requests + count) : statuses;
    }
    int errors = 0;
    for (int i = 0; i < completion.count; i++) {
        uint64_t key = request_key_at(handles, i);
        if (UNLIKELY(shared))
            request_take_safely(key, &completion.requests[i]);
        else if (completion.took_requests)
            request_take(key, &completion.requests[i]);
        else
            completion.requests[i].entry.key = key;
        if (form == WAITS_FOR_ALL && !handles.is_fortran && completion.requests[i].entry.flags)
            errors |= outcome_error(((const MPI_Request *)handles.array)[i]);
    }
    if (form != TESTS && completion.took_requests && scope_is_recorded(scope))
        completion_waits_for(scope->call, completion.requests, completion.count);
    completion.passed = completion.statuses;
    if (UNLIKELY(errors))
        completion.passed =
            completion_count_beforehand(scope->call, completion.requests, completion.count,
                                        handles.array, completion.statuses, statuses);
    return completion;
}

/* Open MPI 4.1 can report success for a persistent receive whose message did not fit. */
static ALWAYS_INLINE bool completion_has_message(const struct request *request,
                                                 const loose_status *status)
{
#ifdef STATUS_OF_OPEN_MPI
    if (status_bytes(status) > request->bytes)
        return false;
#endif
    (void)request;
    return !status_is_cancelled(status);
}

/* Counts one completed request. The call's time goes to the communicator of the first. */
static ALWAYS_INLINE void completion_count(struct scope *scope, const struct completion *completion,
                                           int index, const loose_status *status)
{
    struct request *request = &completion->requests[index];
    if (!completion->took_requests)
        request_take(request->entry.key, request);
    uint32_t flags = request->entry.flags;
    if (!(flags & REQUEST_ACTIVE) || !scope_is_recorded(scope))
        return;
    struct envelope *envelope = &request->envelope;
    envelope->tally = own_tally(scope->call.thread, envelope->tally);
    if (LIKELY(envelope->tally)) {
        envelope->tally->ticks += scope->ticks;
        scope->ticks = 0;
    }
    if (flags & REQUEST_RECEIVES && LIKELY(envelope->peer != PEER_ANY)) {
        envelope->tag = status->MPI_TAG;
        if (LIKELY(completion_has_message(request, status)))
            message_received(scope->call, MESSAGE_RECEIVED, *envelope, status_bytes(status),
                             request->posted);
    } else if (UNLIKELY(flags & (REQUEST_RECEIVES | REQUEST_DELIVERS | REQUEST_READS |
                                 REQUEST_WRITES | REQUEST_MATCHED))) {
        completion_count_rare(scope->call, request, status, scope->ticks);
        scope->ticks = 0;
    } else if (links_are_wanted(scope->call.thread)) {
        completion_link(scope->call, request);
    }
}

static ALWAYS_INLINE void completion_end(const struct scope *scope,
                                         const struct completion *completion, int result,
                                         const int *done, const int *indices, bool all_completed)
{
    if (UNLIKELY(result != MPI_SUCCESS))
        requests.some_failed = true;
    if (UNLIKELY(result != MPI_SUCCESS) && !completion->handles.is_fortran)
        completion_count_failed(scope->call, completion->requests, completion->took_requests,
                                completion->count, completion->statuses, result, done, indices);
    if (!all_completed && completion->took_requests)
        completion_put_back(completion->handles, completion->requests, completion->count);
    if (UNLIKELY(completion->borrowed))
        completion_give_back(scope->call.thread, completion->requests, completion->borrowed);
}

/* After a call that completes all of its requests, or none if `flag` is there and false. */
static inline void count_all(struct scope *scope, const struct completion *completion, int result,
                             const int *flag)
{
    if (UNLIKELY(result != MPI_SUCCESS) || (flag && !*flag)) {
        completion_end(scope, completion, result, NULL, NULL, false);
        return;
    }
    for (int i = 0; i < completion->count; i++)
        completion_count(scope, completion, i, &completion->statuses[i]);
    completion_end(scope, completion, result, NULL, NULL, true);
}

/* After one that completes `*done` requests, at `indices`, which count from `first`. */
static inline void count_some(struct scope *scope, const struct completion *completion, int result,
                              const int *done, const int *indices, int first)
{
    int count = result == MPI_SUCCESS && completion->count > 0 && done && indices ? *done : 0;
    for (int i = 0; i < count; i++) {
        if (indices[i] < first || indices[i] - first >= completion->count)
            continue;
        completion_count(scope, completion, indices[i] - first, &completion->statuses[i]);
        completion->requests[indices[i] - first].entry.flags = 0; /* so it is not put back */
    }
    completion_end(scope, completion, result, done, indices, false);
}
