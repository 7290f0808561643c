/* Passes regions on to a real Caliper, which is loaded at the first of them. Caliper sees them as
 * the recorder does, so always properly nested. Nothing here changes errno. */
#pragma once

#include "core/record/thread.h"

void forward_to_caliper(struct thread *thread, const char *name, bool begins);

/* The regions that were passed on are always the thread's innermost ones. */
static inline bool forward_is_on(const struct thread *thread)
{
    return thread->forwards || thread->forwarded;
}

static inline void forward_begin(struct thread *thread, const struct live_node *node)
{
    if (UNLIKELY(forward_is_on(thread)) && node->kind != NODE_FUNCTION)
        forward_to_caliper(thread, thread_at(thread, node->name), true);
}

static inline void forward_end(struct thread *thread, const struct live_node *node)
{
    if (UNLIKELY(thread->forwarded) && node->kind != NODE_FUNCTION)
        forward_to_caliper(thread, thread_at(thread, node->name), false);
}
