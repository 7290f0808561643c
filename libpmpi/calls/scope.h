/* One wrapper's call, from its start to its end. Wrappers of every language read:
 *
 *     struct scope scope = scope_begin(ROW, "MPI_Send", THIS_CALLER);
 *     if (!scope_is_recorded(&scope))
 *         return route_target(ROW, site)(...);
 *     scope_use(&scope, comm);
 *     int result = next_functions[ROW](...);
 *     scope_end(&scope, THIS_CALLER, false);
 *     if (scope_settle(&scope, comm, result))
 *         count_send(&scope, ...);
 *
 * Payload is worked out after the call, once MPI has accepted the arguments. The functions of this
 * folder's headers are inlined into the busiest wrappers, and shared by the others.
 *
 * The busiest come in two parts. The exported one takes the common calls, as scope_begin_quickly()
 * tells them, and so has no test for anything else. It passes the rest to a general one. */
#pragma once

#include "core/event/call.h"
#include "libpmpi/calls/communicators.h"

struct scope {
    struct call call;
    struct channel channel;
    uint64_t ticks;
    bool is_common; /* it began behind an open gate, and inside no other call */
};

/* Has no thread if the call is not served; see binding/route.h. */
struct call scope_begin_slowly(unsigned row, const char *name, struct caller caller);

/* A call is found quickly only if this wrapper has served it before, from this site. */
static inline struct scope scope_begin(unsigned row, const char *name, struct caller caller)
{
    return (struct scope){.call = call_begin(row, name, caller, scope_begin_slowly)};
}

/* The same for the general part of a wrapper. */
static inline struct scope scope_begin_aside(unsigned row, const char *name, struct caller caller)
{
    return (struct scope){.call = call_begin_aside(row, name, caller, scope_begin_slowly)};
}

/* Begins a common call, on `comm` unless that is null. If it returns false it has done nothing. */
static ALWAYS_INLINE bool scope_begin_quickly(struct scope *scope, unsigned row,
                                              struct caller caller, const MPI_Comm *comm)
{
    struct thread *thread = this_thread;
    live_ref node;
    scope->is_common = true;
    if (UNLIKELY(!call_is_known(thread, 0, row, caller, &node)) ||
        (comm && UNLIKELY(!channel_is_cached(thread, *comm, &scope->channel))))
        return false;
    scope->call = call_begin_known(thread, 0, node, caller);
    return true;
}

/* The general part must not take the place of the exported one on the stack, where trails look for
 * the caller's registers. */
static ALWAYS_INLINE int without_tail_call(int result)
{
    __asm__ volatile("");
    return result;
}

static ALWAYS_INLINE bool scope_is_recorded(const struct scope *scope)
{
    return LIKELY(scope->call.node);
}

/* Requests are followed through a pause too, since one may begin in it and end after it. They are
 * not followed inside another wrapper's call, which does that itself. */
static ALWAYS_INLINE bool scope_follows_requests(const struct scope *scope)
{
    const struct thread *thread = scope->call.thread;
    return scope_is_recorded(scope) || (thread && thread->paused && !thread->live.call);
}

/* Whether MPI makes the call for itself, inside one that is recorded. */
static inline bool scope_is_internal(const struct scope *scope)
{
    return !scope_is_recorded(scope) && scope->call.thread && scope->call.thread->live.call;
}

static ALWAYS_INLINE uint64_t scope_now(const struct scope *scope)
{
    return thread_now_behind(scope->call.thread, scope->is_common ? 0 : GATE_DETOUR);
}

/* `is_idle` is for a poll that completed nothing. */
static inline void scope_end(struct scope *scope, struct caller caller, bool is_idle)
{
    if (scope_is_recorded(scope))
        scope->ticks = is_idle ? call_end(scope->call, caller, scope_now(scope), true)
                               : call_end(scope->call, caller, scope_now(scope), false);
}

/* Of a poll's flag or count. Some MPIs return success for a null one, after an error handler. */
static ALWAYS_INLINE bool is_zero(const int *result)
{
    return LIKELY(result) && !*result;
}

/* Before a call on a communicator. */
static inline void scope_use(struct scope *scope, MPI_Comm comm)
{
    scope->channel = channel_find(scope->call.thread, comm);
}

/* After it: tallies the call. True if it succeeded, and then the scope has a channel. */
static inline bool scope_settle(struct scope *scope, MPI_Comm comm, int result)
{
    if (UNLIKELY(!scope->channel.tally)) {
        if (result == MPI_SUCCESS)
            scope->channel = channel_find_slowly(scope->call.thread, comm, true);
        if (!scope->channel.tally)
            return false;
    }
    if (scope_is_recorded(scope)) {
        scope->channel.tally->calls++;
        scope->channel.tally->ticks += scope->ticks;
    }
    return LIKELY(result == MPI_SUCCESS);
}

/* The bytes in `count` items of a type that MPI has accepted. */
static inline uint64_t scope_bytes(const struct scope *scope, MPI_Count count, MPI_Datatype type)
{
    return bytes_of(scope->call.thread, count, type);
}
