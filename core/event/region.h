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

/* The innermost open region of this name, or else the thread's anchor. */
const struct live_node *region_find_open(const struct thread *thread, const char *name);

static ALWAYS_INLINE void region_enter(struct thread *thread, live_ref ref, bool traced)
{
    struct live_node *node = thread_at(thread, ref);
    node->entered = thread_now(thread);
    if (traced)
        node->began = trace_time(thread, node->entered);
    thread->live.current = ref;
}

static ALWAYS_INLINE void region_leave(struct thread *thread, struct live_node *node, bool traced)
{
    thread->live.current = node->parent;
    uint64_t now = thread_now(thread);
    node_count_visit(node, ticks_between(node->entered, now));
    if (traced)
        trace_visit(thread, node, node->began, now);
}

/* The common cases. If one returns false it has done nothing, and the slow path must follow.
 * `gate` is 0, or GATE_TRACED for the common cases of a thread that is traced. */
static ALWAYS_INLINE bool region_begin_quickly(const char *name, uint32_t gate)
{
    struct thread *thread = this_thread;
    const struct slot *slot = thread_slot(thread, thread->live.current, (uintptr_t)name);
    if (UNLIKELY(!thread_gate_is(thread, gate) || slot->key != (uintptr_t)name ||
                 slot->parent != thread->live.current))
        return false;
    region_enter(thread, slot->value, gate);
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
