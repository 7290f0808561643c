/* One thread's call tree, and the table that finds its nodes.
 *
 * The hot path, here and in core/event, has no lock, atomic read-modify-write,
 * allocation, system call or unwinding. All that is rare or optional hides behind `gate`. */
#pragma once

#include "core/clock.h"
#include "core/live/table.h"
#include "core/record/predecessors.h"
#include "core/record/trails.h"

#include <stdatomic.h>

/* The bits of a gate. GATE_DETOUR is for a thread that is traced, or whose clock is not the cycle
 * counter. With that alone, the slow paths have a short cut. Throttled functions have one past
 * GATE_METERED too. */
enum { GATE_SHUT = 1, GATE_NEWS = 2, GATE_DETOUR = 4, GATE_METERED = 8 };

/* The bits of `link_wishes`: why a call's messages and collectives take the slow path. The last
 * is no reason for that, but spares the counting while the setting `waits` is off. */
enum { LINKS_TRACED = 1, LINKS_KEPT = 2, LINKS_COUNTED_SLOWLY = 4, LINKS_UNCOUNTED = 8 };

/* The thread's latest polls that completed nothing, at one node, with no other call between. */
struct spin {
    const struct live_call *node; /* where the first of them counted */
    live_ref whole;               /* the node, if that is a path; 0 with no spin */
    uint64_t end, noted;          /* how far it has come, and how much of it is kept */
    uint64_t previous_end, start;
    uint64_t mpi_ticks; /* the thread's, at `start` */
};

/* Lies in the live file, so one pointer reaches both what readers see and what is private. */
struct thread {
    struct live_thread live;
    _Atomic uint32_t gate; /* not 0: take the slow path. Other threads may raise it. */
    struct slot_table table;
    char *file; /* the start of the live file */
    struct trails trails;
    uintptr_t call_frame; /* where on the stack the MPI call in progress is; odd with extras */
    uint64_t next_look, due, long_span; /* see logbook_wants(); UINT64_MAX but on the main thread */
    void *mpi_state; /* the wrappers' own. It passes to the thread that takes over. */
    struct live_entry *next_entry, *entries_end; /* the room in its chunk of the timeline */

    uint32_t link_wishes, counts_shift;
    struct message_count *counts; /* see counting.h */
    struct message_count spare_counts[2];
    uint64_t spin_gap; /* SPIN_GAP in ticks; 0 but on the main thread */
    struct spin spin;

    uint64_t full_since; /* the start of the first visit that found no room there, or 0 */
    uint32_t chunk_size; /* of the next one */
    uint32_t communicator_count;
    uint64_t time;             /* its clock, when the slow path last looked */
    bool paused;               /* by itself or with the process, as of then */
    const char *changing_name; /* the latest name that proved not to be a literal */
    struct live_node *named;   /* the latest node that was found by its name */
    struct live_call *overflow;
    struct hidden_region *hidden; /* open regions that are past a limit */
    struct meters *meters;        /* null unless the settings ask for more than time */
    uint32_t settings_seen;       /* the version of the settings that it follows */
    struct iteration *iterations; /* the open ones */
    size_t iteration_count, iteration_capacity;
    live_ref followed, home;  /* the process region that it is under, and the anchor that it left */
    uint32_t process_regions; /* how many of its open regions are the process's */
    bool has_listener;        /* see visit_listener */
    struct slot_table plugin_keys; /* those of `table` that plugins.h may take out of it */
    uint64_t closes_seen, unloads_seen;
    bool forgot_keys;
    struct patched_visit *patched, *top_patched; /* see patched_quickly.h; null until the first */
    struct thread *next, *next_spare;
};

/* Never null: until its first event a thread has a stand-in whose gate is shut. */
extern __attribute__((visibility("hidden"))) THREAD_LOCAL struct thread *this_thread;
extern struct thread thread_stand_in;

/* With the store's lock held: a new thread, which has no tree yet; or null. */
struct thread *thread_create(void);

/* Makes every thread take the slow path once, to see what has changed. */
void threads_alert(void);

/* The same for the calling thread alone. */
void thread_alert(void);

/* Whether the calling thread is between call_mute() and call_unmute(). */
extern THREAD_LOCAL unsigned thread_mutes;

/* What a new thread takes from its creator. */
struct heritage {
    live_ref path; /* the innermost open region; 0 for none */
    bool paused;
};

extern THREAD_LOCAL struct heritage thread_inherited; /* from the calling thread's creator */
struct heritage thread_heritage(void);
struct heritage thread_heritage_of(const struct thread *thread, struct heritage inherited);

/* In a forked child: the calling thread records no more. */
void thread_abandon(void);

/* In a forked child that goes on in a copy. Returns whether other threads were running. */
bool threads_keep_only_this(void);

/* The bits in which the thread's gate differs from `gate`. */
static ALWAYS_INLINE uint32_t thread_gate_beyond(const struct thread *thread, uint32_t gate)
{
    return atomic_load_explicit(&thread->gate, memory_order_relaxed) ^ gate;
}

static ALWAYS_INLINE bool thread_gate_is(const struct thread *thread, uint32_t gate)
{
    return !thread_gate_beyond(thread, gate);
}

static inline void thread_wish_links(struct thread *thread, uint32_t wish, bool is_wished)
{
    thread->link_wishes = is_wished ? thread->link_wishes | wish : thread->link_wishes & ~wish;
}

static ALWAYS_INLINE uint64_t thread_now(const struct thread *thread)
{
    return clock_ticks() - thread->live.lost_ticks;
}

/* The same behind an open gate, which shows that the clock is the counter. */
static ALWAYS_INLINE uint64_t thread_counter(const struct thread *thread)
{
    return clock_counter() - thread->live.lost_ticks;
}

/* The same for an event that has found the gate to be `gate`, which is 0 or GATE_DETOUR. */
static ALWAYS_INLINE uint64_t thread_now_behind(const struct thread *thread, uint32_t gate)
{
    return gate ? thread_now(thread) : thread_counter(thread);
}

/* The same on a slow path, where the thread may be paused. */
static inline uint64_t thread_time(const struct thread *thread)
{
    return thread->paused ? thread->time : thread_now(thread);
}

static ALWAYS_INLINE void *thread_at(const struct thread *thread, live_ref ref)
{
    return thread->file + ref;
}

static ALWAYS_INLINE live_ref thread_ref(const struct thread *thread, const void *record)
{
    return (live_ref)((const char *)record - thread->file);
}

/* The MPI call in progress, or else the innermost open region or the anchor. */
static inline live_ref thread_innermost(const struct thread *thread)
{
    if (thread->live.call)
        return thread->live.call;
    return thread->live.hidden_count ? thread_ref(thread, thread->overflow) : thread->live.current;
}

/* Whether the gate is `gate` and the current node has a child under `key`. With any other gate, the
 * search is for a parent that is out of alignment, which no slot has. */
static ALWAYS_INLINE bool thread_has_child(const struct thread *thread, uint32_t gate, uint64_t key,
                                           live_ref *child)
{
    _Static_assert(2 * GATE_METERED <= LIVE_ALIGNMENT, "no node's place has a bit of the gate");
    live_ref parent = thread->live.current | thread_gate_beyond(thread, gate);
    return table_has(&thread->table, parent, key, child);
}

/* Whether the node has had visits as short as this and as long. Never if `ticks` has wrapped. */
static ALWAYS_INLINE bool node_is_used_to(const struct live_node *node, uint64_t ticks)
{
    return LIKELY(ticks >= node->shortest) && LIKELY(ticks <= node->longest);
}

static ALWAYS_INLINE void node_count_extremes(struct live_node *node, uint64_t ticks)
{
    if (UNLIKELY(ticks < node->shortest))
        node->shortest = ticks;
    if (UNLIKELY(ticks > node->longest))
        node->longest = ticks;
}

/* All of a visit but its square. */
static ALWAYS_INLINE void node_count_ticks(struct live_node *node, uint64_t ticks)
{
    node->calls++;
    node->ticks += ticks;
    node_count_extremes(node, ticks);
}

/* All of a visit that the node is used to. */
static ALWAYS_INLINE void node_count_usual(struct live_node *node, uint64_t ticks)
{
    double length = (double)(int64_t)ticks;
    node->squares += length * length;
    node->calls++;
    node->ticks += ticks;
}

static ALWAYS_INLINE void node_count_visit(struct live_node *node, uint64_t ticks)
{
    node_count_usual(node, ticks);
    node_count_extremes(node, ticks);
}

/* `gate` is as for thread_now_behind(). */
static ALWAYS_INLINE void thread_enter_call(struct thread *thread, live_ref node, uintptr_t frame,
                                            uint32_t gate)
{
    thread->live.peer = PEER_UNKNOWN;
    thread->live.tag = TAG_UNKNOWN;
    thread->live.call = node;
    /* Until that store, a call from a signal's handler is outermost, and sets a frame of its own.
     */
    atomic_signal_fence(memory_order_seq_cst);
    thread->call_frame = frame;
    thread->live.call_start = thread_now_behind(thread, gate);
}

/* Counts the MPI call in progress, but for its node's extremes. */
static ALWAYS_INLINE void thread_count_call(struct thread *thread, struct live_call *node,
                                            uint64_t now, uint64_t ticks)
{
    struct live_thread *live = &thread->live;
    uint64_t before = live->call_start - live->last_call_end;
    live_ref call = live->call;
    live->call = 0;
    node_count_usual(&node->node, ticks);
    live->mpi_ticks += ticks;
    live->last_call_end = now;
    predecessors_add(node, live->last_call, before);
    live->last_call = call;
}

/* Counts all of it, and returns the ticks that it took. */
static ALWAYS_INLINE uint64_t thread_leave_call(struct thread *thread, struct live_call *node,
                                                uint64_t now)
{
    uint64_t ticks = ticks_between(thread->live.call_start, now);
    node_count_extremes(&node->node, ticks);
    thread_count_call(thread, node, now, ticks);
    return ticks;
}

/* Keys that are not under a node. No record lies this near the start of the file. */
enum {
    UNDER_PEERS = 1,
    UNDER_COMMUNICATORS,
    UNDER_ANCHORS,
    UNDER_CALLERS,
    UNDER_ROWS,
    UNDER_TRAILS
};

static inline live_ref thread_find(const struct thread *thread, live_ref parent, uint64_t key)
{
    return table_find(&thread->table, parent, key);
}

static inline bool thread_reserve_slot(struct thread *thread)
{
    return table_reserve(&thread->table);
}

static inline void thread_remember(struct thread *thread, live_ref parent, uint64_t key,
                                   live_ref value)
{
    slot_table_add(&thread->table, parent, key, value);
}

/* As store_append(), which also takes the lock, and remembers the record under the slot's parent
 * and key. Null if there is no room. Keeps errno. */
void *thread_append(struct thread *thread, struct slot slot, enum live_type type, const void *model,
                    size_t size, const char *text);
