/* Counts what the Wait and Test calls complete.
 *
 * MPI overwrites the handles of those that it completes. So before the call they are noted, and
 * claimed for the thread's table. After it, those that have completed are looked up there. */
#pragma once

#include "libpmpi/calls/outcome.h"
#include "libpmpi/calls/requests.h"

enum { FEW_REQUESTS = 16 };

enum completion_form { WAITS_FOR_ONE, WAITS_FOR_ALL, WAITS_FOR_SOME, TESTS };

/* On the wrapper's stack, for a call on few requests. */
struct completion_room {
    MPI_Request noted[FEW_REQUESTS];
    struct request *found[FEW_REQUESTS];
    MPI_Status statuses[FEW_REQUESTS];
};

/* For a call on more. A thread's cache keeps it between calls. While that `keeps_polled`, the
 * handles of its latest poll are still claimed, so a poll of the same ones only compares them. */
struct large_room {
    int capacity;
    int polled; /* how many handles are noted for that */
    bool is_fortran;
    MPI_Request *noted;
    MPI_Fint *given; /* the same, as Fortran gave them */
    MPI_Status statuses[];
};

struct completion {
    struct request_handles handles;
    int count;
    uint32_t moves;         /* the cache's, before the call */
    MPI_Request *noted;     /* MPI_REQUEST_NULL for one that is dealt with */
    struct request **found; /* their entries, if those were looked up before the call */
    loose_status *statuses; /* the program's own, unless it ignores them */
    loose_status *passed;   /* what MPI gets: the same, except as outcome.h says */
    struct large_room *borrowed;
};

/* The slow paths of the functions below. None takes the completion's address, so that it can stay
 * in registers. */
struct large_room *completion_borrow(struct thread *thread, int count);
void completion_give_back(struct thread *thread, struct large_room *room);
void completion_claim(struct thread *thread, const MPI_Request *noted, int count);
void completion_note_many(struct thread *thread, struct large_room *room,
                          struct request_handles handles, int count);
bool completion_survey_slowly(struct call call, MPI_Request *noted, int count);
uint64_t completion_count_slowly(struct call call, uint64_t ticks, MPI_Request handle,
                                 uint32_t moves, const loose_status *status);
void completion_link(struct call call, const struct request *request, uint32_t flags);
loose_status *completion_count_beforehand(struct call call, MPI_Request *noted, int count,
                                          loose_status *statuses, loose_status *given);
void completion_count_failed(struct call call, const struct completion *completion, int result,
                             const int *done, const int *indices);

/* What a look at the requests of a call that blocks has found. */
struct survey {
    bool has_strangers; /* handles that are not in use in the thread's table */
    int errors;         /* not 0 if a request may have failed: see outcome.h */
};

/* Notes the handles, and says whom the call waits for. One peer or tag is named only if all active
 * requests share it: no one knows which are pending. */
static ALWAYS_INLINE struct survey completion_survey(struct call call,
                                                     const struct completion *completion)
{
    const struct handle_table table = cache_at_hand(call.thread)->requests;
    struct survey survey = {0};
    int32_t peer = PEER_UNKNOWN, tag = TAG_UNKNOWN;
    uint32_t active = 0;
    for (int i = 0; i < completion->count; i++) {
        MPI_Request handle = completion->noted[i] = request_at(completion->handles, i);
        struct request *request = handle_find(&table, sizeof *request, HANDLE_KEY(handle));
        if (completion->found)
            completion->found[i] = request;
        if (UNLIKELY(!request || !(PEEK(request->entry.flags) & REQUEST_ACTIVE))) {
            if (handle != MPI_REQUEST_NULL && !(request && PEEK(request->entry.uses)))
                survey.has_strangers = true;
            continue;
        }
        survey.errors |= outcome_error(handle);
        if (!active) {
            peer = request->envelope.peer;
            tag = request->envelope.tag;
        } else if (request->envelope.peer != peer) {
            peer = PEER_SEVERAL;
            tag = TAG_UNKNOWN;
        } else if (request->envelope.tag != tag) {
            tag = TAG_UNKNOWN;
        }
        if (call.node)
            call_awaits(call, active++, request->envelope.peer);
    }
    if (call.node) {
        call_awaits_in_all(call, active);
        call_waits_for(call, peer, tag);
    }
    return survey;
}

static ALWAYS_INLINE void completion_begin_wait(struct call call, struct completion *completion,
                                                bool minds_errors, loose_status *given)
{
    struct survey survey = completion_survey(call, completion);
    if (UNLIKELY(survey.has_strangers) && requests_may_be_elsewhere(cache_at_hand(call.thread)))
        survey.errors = completion_survey_slowly(call, completion->noted, completion->count);
    if (minds_errors && outcome_matters() && UNLIKELY(survey.errors))
        completion->passed = completion_count_beforehand(call, completion->noted, completion->count,
                                                         completion->statuses, given);
}

static ALWAYS_INLINE void completion_begin_test(struct thread *thread,
                                                const struct completion *completion)
{
    for (int i = 0; i < completion->count; i++)
        completion->noted[i] = request_at(completion->handles, i);
    if (requests_may_be_elsewhere(cache_at_hand(thread)))
        completion_claim(thread, completion->noted, completion->count);
}

/* Whether the common part of a wrapper can take the call. */
static ALWAYS_INLINE bool completion_is_common(int count, const void *array)
{
    return LIKELY(array) && LIKELY(count > 0) && LIKELY(count <= FEW_REQUESTS);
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
    struct thread *thread = scope->call.thread;
    struct completion completion = {handles, count, cache_at_hand(thread)->moves, room->noted,
                                    .statuses = ignores_statuses ? room->statuses : statuses};
    if (UNLIKELY(count > FEW_REQUESTS)) {
        struct large_room *large = completion.borrowed = completion_borrow(thread, count);
        if (!large)
            return (struct completion){handles, .statuses = statuses, .passed = statuses};
        completion.noted = large->noted;
        completion.statuses = ignores_statuses ? large->statuses : statuses;
        if (form == WAITS_FOR_ALL)
            large->polled = 0;
    } else if (form != TESTS) {
        completion.found = room->found;
    }
    completion.passed = completion.statuses;
    if (completion.borrowed && form != WAITS_FOR_ALL)
        completion_note_many(thread, completion.borrowed, handles, count);
    else if (form == TESTS)
        completion_begin_test(thread, &completion);
    else
        completion_begin_wait(scope->call, &completion,
                              form == WAITS_FOR_ALL && !handles.is_fortran, statuses);
    return completion;
}

/* Counts a completed request that is a plain send, a receive from a known peer, or nothing. For any
 * other it returns false, and has done nothing. */
static ALWAYS_INLINE bool completion_count_quickly(struct scope *scope, struct request *request,
                                                   const loose_status *status)
{
    uint32_t flags = PEEK(request->entry.flags);
    if (flags == (REQUEST_ACTIVE | REQUEST_RECEIVES)) {
        struct envelope envelope = request->envelope;
        if (UNLIKELY(envelope.peer < 0) || UNLIKELY(status_is_cancelled(status)))
            return false;
        POKE(request->entry.flags, 0);
        POKE(request->entry.uses, 0);
        envelope.tally->ticks += scope->ticks;
        scope->ticks = 0;
        envelope.tag = status->MPI_TAG;
        message_received(scope->call, MESSAGE_RECEIVED, envelope, status_bytes(status),
                         request->posted);
    } else if (LIKELY(flags == (REQUEST_ACTIVE | REQUEST_SENT))) {
        request_drop(request);
        request->envelope.tally->ticks += scope->ticks;
        scope->ticks = 0;
        if (links_are_wanted(scope->call.thread))
            completion_link(scope->call, request, flags);
    } else if (!flags) {
        request_drop(request);
    } else {
        return false;
    }
    return true;
}

/* Whether the call is recorded, and no callback of its has disturbed the thread's table. */
static ALWAYS_INLINE bool completion_is_plain(const struct scope *scope,
                                              const struct completion *completion)
{
    return scope_is_recorded(scope) &&
           LIKELY(cache_at_hand(scope->call.thread)->moves == completion->moves);
}

/* Counts any completed request. The call's time goes to the communicator of the first. */
static ALWAYS_INLINE void completion_count(struct scope *scope, const struct completion *completion,
                                           int index, const loose_status *status, bool is_plain)
{
    if (is_plain) {
        const struct cache *cache = cache_at_hand(scope->call.thread);
        struct request *request = completion->found
                                      ? completion->found[index]
                                      : request_find(cache, HANDLE_KEY(completion->noted[index]));
        if (!request || LIKELY(completion_count_quickly(scope, request, status)))
            return;
    }
    scope->ticks = completion_count_slowly(scope->call, scope->ticks, completion->noted[index],
                                           completion->moves, status);
}

static ALWAYS_INLINE void completion_count_each(struct scope *scope,
                                                const struct completion *completion, bool is_plain)
{
    requests_note_change(cache_at_hand(scope->call.thread));
    for (int i = 0; i < completion->count; i++)
        completion_count(scope, completion, i, &completion->statuses[i], is_plain);
}

static ALWAYS_INLINE void completion_fail(const struct scope *scope,
                                          const struct completion *completion, int result,
                                          const int *done, const int *indices)
{
    const struct completion copy = {completion->handles, completion->count, completion->moves,
                                    completion->noted, .statuses = completion->statuses};
    completion_count_failed(scope->call, &copy, result, done, indices);
}

static ALWAYS_INLINE void completion_end(const struct scope *scope,
                                         const struct completion *completion)
{
    if (UNLIKELY(completion->borrowed))
        completion_give_back(scope->call.thread, completion->borrowed);
}

/* After a call that completes all of its requests, or none if `flag` is there and false. */
static inline void count_all(struct scope *scope, const struct completion *completion, int result,
                             const int *flag)
{
    if (UNLIKELY(result != MPI_SUCCESS))
        completion_fail(scope, completion, result, NULL, NULL);
    else if (!is_zero(flag) && completion_is_plain(scope, completion))
        completion_count_each(scope, completion, true);
    else if (!is_zero(flag))
        completion_count_each(scope, completion, false);
    completion_end(scope, completion);
}

/* After one that completes `*done` requests, at `indices`, which count from `first`. */
static inline void count_some(struct scope *scope, const struct completion *completion, int result,
                              const int *done, const int *indices, int first)
{
    if (UNLIKELY(result != MPI_SUCCESS))
        completion_fail(scope, completion, result, done, indices);
    int count = result == MPI_SUCCESS && completion->count > 0 && done && indices ? *done : 0;
    for (int i = 0; i < count; i++) {
        if (indices[i] < first || indices[i] - first >= completion->count)
            continue;
        requests_note_change(cache_at_hand(scope->call.thread));
        completion_count(scope, completion, indices[i] - first, &completion->statuses[i],
                         completion_is_plain(scope, completion));
    }
    completion_end(scope, completion);
}
