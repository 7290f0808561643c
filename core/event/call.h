/* Records MPI calls. A wrapper reads:
 *
 *     struct call call = call_begin(NUMBER, "MPI_Send", THIS_CALLER, slowly);
 *     if (!call.node)
 *         return next(...);
 *     int result = next(...);
 *     call_end(call, THIS_CALLER);
 *     call_add_bytes(call, BYTES_SENT, ...);
 *
 * Nothing here changes errno. */
#pragma once

#include "core/record/logbook.h"

/* Who called the wrapper. */
struct caller {
    uintptr_t site;  /* the return address */
    uintptr_t frame; /* the caller's stack pointer */
};

#define THIS_CALLER \
    ((struct caller){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa()})

/* A trail can follow a caller's frame pointer only where the wrapper has saved it. The inlined
 * wrappers need all registers anyway, and the others say this. */
#define SAVE_CALLERS_REGISTERS() __builtin_unwind_init()

struct call {
    struct thread *thread;
    struct live_call *node; /* its path, or else its node; null if the call is not recorded */
};

/* What only the wrappers know. It is asked for when it is needed, so that no call pays for it. */
struct wrappers {
    /* Whether another tool made the call that returns to `site`. Inside a call, that is not
     * recorded. */
    bool (*is_tools)(uintptr_t site);
    unsigned (*classes_of)(unsigned function); /* see enum call_class */
};

/* The slow paths of the functions below. */
struct call call_begin_slowly(unsigned function, const char *name, struct caller caller,
                              const struct wrappers *wrappers);
uint64_t call_end_slowly(struct call call, uintptr_t frame, uint64_t now, bool is_idle);
struct live_peer *call_find_peer(struct thread *thread, int32_t rank);

static ALWAYS_INLINE uint64_t call_key(unsigned function, uintptr_t site)
{
    return site ^ (uint64_t)(function + 1) << 48;
}

/* Where the call counts, if the thread's gate is `gate` and nothing else stands in the way; or 0.
 */
static ALWAYS_INLINE live_ref call_find_quickly(const struct thread *thread, uint32_t gate,
                                                unsigned function, struct caller caller)
{
    uint64_t key = call_key(function, caller.site);
    const struct slot *slot = thread_slot(thread, thread->live.current, key);
    if (UNLIKELY(!thread_gate_is(thread, gate) || thread->live.call || slot->key != key ||
                 slot->parent != thread->live.current))
        return 0;
    if (thread->trails.words)
        return trails_follow(&thread->trails, slot->value, caller.frame);
    if (!slot->value)
        __builtin_unreachable();
    return slot->value;
}

/* `function` is a number below 16,384 that stands for `name`. A call is not recorded while the
 * profiler is off or paused, or when MPI makes it for itself. One that the program makes in a
 * callback is a sibling of the call around it, whose time then leaves it out.
 *
 * `slowly` takes all calls but the common ones, and passes those to record to call_begin_slowly().
 */
static ALWAYS_INLINE struct call
call_begin(unsigned function, const char *name, struct caller caller,
           struct call (*slowly)(unsigned, const char *, struct caller))
{
    struct thread *thread = this_thread;
    live_ref node = call_find_quickly(thread, 0, function, caller);
    if (UNLIKELY(!node))
        return slowly(function, name, caller);
    struct call call = {thread, thread_at(thread, node)};
    if (!call.node)
        __builtin_unreachable();
    thread_enter_call(thread, node, caller.frame);
    return call;
}

/* Returns the ticks that the call took. */
static ALWAYS_INLINE uint64_t call_end(struct call call, struct caller caller)
{
    uint64_t now = thread_now(call.thread);
    if (UNLIKELY(call.thread->call_frame != caller.frame) ||
        UNLIKELY(logbook_wants(call.thread, now)))
        return call_end_slowly(call, caller.frame, now, false);
    return thread_leave_call(call.thread, call.node, now);
}

/* The same for a poll that completed nothing. */
static ALWAYS_INLINE uint64_t call_end_idle(struct call call, struct caller caller)
{
    uint64_t now = thread_now(call.thread);
    if (UNLIKELY(call.thread->call_frame != caller.frame) ||
        UNLIKELY(logbook_wants_poll(call.thread, call.node, now)))
        return call_end_slowly(call, caller.frame, now, true);
    return thread_leave_call(call.thread, call.node, now);
}

/* Says, before the call blocks, whom it waits for: a world rank or PEER_*, and a tag or TAG_*. */
static ALWAYS_INLINE void call_waits_for(struct call call, int32_t peer, int32_t tag)
{
    call.thread->live.peer = peer;
    call.thread->live.tag = tag;
}

/* Names the peer of the call's next request, counting from 0, for when that is PEER_SEVERAL. */
static ALWAYS_INLINE void call_awaits(struct call call, uint32_t index, int32_t peer)
{
    if (index < AWAITED_LIMIT)
        call.thread->live.awaited[index] = peer;
    call.thread->live.awaited_count = index + 1;
}

static ALWAYS_INLINE void call_add_bytes(struct call call, enum live_bytes kind, uint64_t bytes)
{
    call.node->bytes[kind] += bytes;
}

/* Adds one message to the site's histogram. */
static ALWAYS_INLINE void call_add_size(struct call call, uint64_t bytes)
{
    unsigned class = 63 - (unsigned)__builtin_clzll(bytes << 1 | 1);
    call.node->sizes[LIKELY(class < SIZE_CLASSES) ? class : SIZE_CLASSES - 1]++;
}

static ALWAYS_INLINE uint64_t peer_key(int32_t rank)
{
    return (uint64_t)(uint32_t)rank + 1;
}

/* Adds one send to the matrix. `rank` is a world rank or PEER_OUTSIDE. */
static ALWAYS_INLINE void call_add_message(struct call call, int32_t rank, uint64_t bytes)
{
    const struct slot *slot = thread_slot(call.thread, UNDER_PEERS, peer_key(rank));
    struct live_peer *peer = LIKELY(slot->key == peer_key(rank) && slot->parent == UNDER_PEERS)
                                 ? thread_at(call.thread, slot->value)
                                 : call_find_peer(call.thread, rank);
    peer->count++;
    peer->bytes += bytes;
}

/* The thread's tally for communicators of this name and size, for the wrappers to add to. It never
 * moves. Slow, so keep the result. Never null: if there is no room, it is one that no one reads. */
struct live_communicator *call_find_communicator(struct thread *thread, const char *name,
                                                 uint32_t size);

/* The same for those with no name that were made at `site`, which may be 0. */
struct live_communicator *call_find_unnamed_communicator(struct thread *thread, live_ref site,
                                                         uint32_t size);

/* Around MPI calls that the profiler makes for itself outside a recorded call, or that may call
 * MPI_* names inside: this thread records no MPI call in between. They nest. */
void call_mute(void);
void call_unmute(void);
