/* Records regions. A string literal is known by its address, and any other name by its content.
 * Nothing here changes errno. */
#pragma once

#include "core/record/trace.h"

enum region_result {
    REGION_OK,
    REGION_BAD_NAME, /* null or empty */
    REGION_NOT_OPEN,
    REGION_TOO_LATE, /* begun after the profile was made */
    REGION_NO_ROOM,  /* for what marks.h adds; a region past a limit counts as overflow */
};

/* The slow paths, which take every case. */
enum region_result region_begin_slowly(const char *name);
enum region_result region_end_slowly(const char *name);

/* Counts a visit that is the node's shortest or longest, or whose `ticks` have wrapped around. */
void region_count_unusual(struct live_node *node, uint64_t ticks);

/* The innermost open region of this name, or else the thread's anchor. */
const struct live_node *region_find_open(const struct thread *thread, const char *name);

/* Below, `gate` is 0 for a thread whose gate is open, and otherwise GATE_DETOUR. */
static ALWAYS_INLINE void region_enter(struct thread *thread, live_ref ref, uint32_t gate)
{
    struct live_node *node = thread_at(thread, ref);
    node->entered = thread_now_behind(thread, gate);
    if (gate)
        node->began = trace_time(thread, node->entered);
    thread->live.current = ref;
}

static ALWAYS_INLINE void region_leave(struct thread *thread, struct live_node *node, uint32_t gate)
{
    thread->live.current = node->parent;
    uint64_t now = thread_now_behind(thread, gate), ticks = now - node->entered;
    if (LIKELY(node_is_used_to(node, ticks)))
        node_count_usual(node, ticks);
    else
        region_count_unusual(node, ticks);
    if (gate && trace_is_on(thread))
        trace_visit(thread, node, node->began, now);
}

/* The common cases. If one returns false it has done nothing, and the slow path must follow. */
static ALWAYS_INLINE bool region_begin_quickly(const char *name, uint32_t gate)
{
    struct thread *thread = this_thread;
    live_ref ref;
    if (UNLIKELY(!thread_has_child(thread, gate, (uintptr_t)name, &ref)))
        return false;
    region_enter(thread, ref, gate);
    return true;
}

static ALWAYS_INLINE bool region_end_quickly(const char *name, uint32_t gate)
{
    struct thread *thread = this_thread;
    if (UNLIKELY(!thread_gate_is(thread, gate)))
        return false;
    struct live_node *node = thread_at(thread, thread->live.current);
    if (UNLIKELY(node->address != (uintptr_t)name))
        return false;
    region_leave(thread, node, gate);
    return true;
}
