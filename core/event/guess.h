/* The quick path for names that must be read: those in buffers, and those of kernels. Programs
 * repeat themselves, so the node that came after the latest one before is tried first. That takes
 * one comparison, and no hash. */
#pragma once

#include "core/event/region.h"

#include <string.h>

/* Here and below, a `gate` of GATE_DETOUR serves an open one too. */
static ALWAYS_INLINE bool guess_is_allowed(const struct thread *thread, uint32_t gate)
{
    return LIKELY(!(thread_gate_beyond(thread, 0) & ~gate));
}

static ALWAYS_INLINE bool guess_is_right(const struct thread *thread, const struct live_node *node,
                                         const char *name, enum node_kind kind)
{
    return node->kind == kind && node->record.type == LIVE_NODE && name &&
           strcmp(thread_at(thread, node->name), name) == 0;
}

/* Opens a visit and returns its node; or returns 0, and has done nothing. */
static ALWAYS_INLINE live_ref guess_begin(const char *name, enum node_kind kind, uint32_t gate)
{
    struct thread *thread = this_thread;
    live_ref ref = guess_is_allowed(thread, gate) && thread->named ? thread->named->successor : 0;
    if (!ref)
        return 0;
    struct live_node *node = thread_at(thread, ref);
    if (node->parent != thread->live.current || !guess_is_right(thread, node, name, kind))
        return 0;
    thread->named = node;
    region_enter(thread, ref, gate);
    return ref;
}

/* The innermost open node, if region_leave() may end it; or null. */
static ALWAYS_INLINE struct live_node *guess_innermost(const struct thread *thread, uint32_t gate)
{
    return guess_is_allowed(thread, gate) && !thread->process_regions
               ? thread_at(thread, thread->live.current)
               : NULL;
}

/* Ends the innermost open region, if it has this name. */
static ALWAYS_INLINE bool guess_end(const char *name, uint32_t gate)
{
    struct thread *thread = this_thread;
    struct live_node *node = guess_innermost(thread, gate);
    if (!node || !guess_is_right(thread, node, name, NODE_REGION))
        return false;
    region_leave(thread, node, gate);
    return true;
}
