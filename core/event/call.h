/* Records MPI calls. A wrapper reads:
 *
 *     struct call call = call_begin(NUMBER, "MPI_Send", THIS_CALLER, slowly);
 *     if (!call.node)
 *         return next(...);
 *     int result = next(...);
 *     call_end(call, THIS_CALLER, thread_now(call.thread), false);
 *     call_add_bytes(call, BYTES_SENT, ...);
 *
 * Nothing here changes errno. */
#pragma once

#include "core/record/logbook.h"
#include "core/record/trace.h"

/* Who called the wrapper. */
struct caller {
    uintptr_t site;  /* the return address */
    uintptr_t frame; /* the caller's stack pointer */
};

#define THIS_CALLER \
    ((struct caller){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa()})

/* A trail can follow a caller's frame pointer only where the wrapper has saved it. */
#define SAVE_CALLERS_REGISTERS() __builtin_unwind_init()

/* The same for an inlined wrapper. GCC takes that register early, and so saves it unasked. */
#ifdef __clang__
#define SAVE_CALLERS_FRAME_POINTER() SAVE_CALLERS_REGISTERS()
#else
#define SAVE_CALLERS_FRAME_POINTER() (void)0
#endif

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
    void *first_state; /* a thread's `mpi_state` from its first call on, until they change it */
};

/* Set in `call_frame`, so that the call ends by the slow path. No frame's address is odd. */
enum { CALL_WITH_EXTRAS = 1 };

/* The slow paths of the functions below. */
struct call call_begin_slowly(unsigned function, const char *name, struct caller caller,
                              const struct wrappers *wrappers);
uint64_t call_end_slowly(struct call call, uintptr_t frame, uint64_t now, bool is_idle);
struct live_peer *call_find_peer(struct thread *thread, int32_t rank);

/* The function goes into the high bits, which no site has, and into those that choose a slot. */
static ALWAYS_INLINE uint64_t call_key(unsigned function, uintptr_t site)
{
    return site + (function + 1) * (UINT64_C(1) << 48 | 1);
}

static ALWAYS_INLINE void call_enter(struct call call, live_ref node, uintptr_t frame,
                                     uint32_t gate)
{
    thread_enter_call(call.thread, node, frame, gate);
    if (gate)
        call.node->node.began = trace_time(call.thread, call.thread->live.call_start);
}

/* Whether the call is a common one, for a thread whose gate is `gate`. It then counts at `*node`.
 * `function` is a number below 16,383 that stands for its name. */
static ALWAYS_INLINE bool call_is_known(const struct thread *thread, uint32_t gate,
                                        unsigned function, struct caller caller, live_ref *node)
{
    return LIKELY(!(thread_gate_beyond(thread, gate) | thread->live.call)) &&
           LIKELY(table_has(&thread->table, thread->live.current, call_key(function, caller.site),
                            node)) &&
           (!thread->trails.words || trails_lead_on(&thread->trails, node, caller.frame));
}

/* Begins such a call. */
static ALWAYS_INLINE struct call call_begin_known(struct thread *thread, uint32_t gate,
                                                  live_ref node, struct caller caller)
{
    struct call call = {thread, thread_at(thread, node)};
    if (!call.node)
        __builtin_unreachable();
    call_enter(call, node, caller.frame | (gate ? CALL_WITH_EXTRAS : 0), gate);
    return call;
}

/* Takes all calls but the common ones, and passes those to record to call_begin_slowly(). */
typedef struct call call_beginner(unsigned function, const char *name, struct caller caller);

/* As call_begin(), for a call that is unlikely to be a common one behind an open gate. */
static ALWAYS_INLINE struct call call_begin_aside(unsigned function, const char *name,
                                                  struct caller caller, call_beginner *slowly)
{
    struct thread *thread = this_thread;
    live_ref node;
    return thread_gate_is(thread, GATE_DETOUR) &&
                   call_is_known(thread, GATE_DETOUR, function, caller, &node)
               ? call_begin_known(thread, GATE_DETOUR, node, caller)
               : slowly(function, name, caller);
}

/* A call is not recorded while the profiler is off or paused, or when MPI makes it for itself. One
 * that the program makes in a callback is a sibling of the call around it, whose time then leaves
 * it out. */
static ALWAYS_INLINE struct call call_begin(unsigned function, const char *name,
                                            struct caller caller, call_beginner *slowly)
{
    struct thread *thread = this_thread;
    live_ref node;
    return call_is_known(thread, 0, function, caller, &node)
               ? call_begin_known(thread, 0, node, caller)
               : call_begin_aside(function, name, caller, slowly);
}

/* `now` is on the thread's clock, and `is_idle` is for a poll that completed nothing. Returns the
 * ticks that the call took. */
static ALWAYS_INLINE uint64_t call_end(struct call call, struct caller caller, uint64_t now,
                                       bool is_idle)
{
    struct thread *thread = call.thread;
    uint64_t ticks = now - thread->live.call_start;
    if (UNLIKELY(thread->call_frame != caller.frame) ||
        UNLIKELY(!node_is_used_to(&call.node->node, ticks)) ||
        UNLIKELY(is_idle ? logbook_wants_poll(thread, call.node, now) : now >= thread->next_look))
        return call_end_slowly(call, caller.frame, now, is_idle);
    thread_count_call(thread, call.node, now, ticks);
    return ticks;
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
}

/* After that, says how many there are. */
static ALWAYS_INLINE void call_awaits_in_all(struct call call, uint32_t count)
{
    call.thread->live.awaited_count = count;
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
    live_ref known;
    struct live_peer *peer =
        LIKELY(table_has(&call.thread->table, UNDER_PEERS, peer_key(rank), &known))
            ? thread_at(call.thread, known)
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

/* The same for those of a tally that may be another thread's. */
struct live_communicator *call_adopt_communicator(struct thread *thread,
                                                  struct live_communicator *tally);

/* Around MPI calls that the profiler makes for itself outside a recorded call, or that may call
 * MPI_* names inside: this thread records no MPI call in between. They nest. */
void call_mute(void);
void call_unmute(void);
