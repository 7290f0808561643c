#include "core/event/function.h"

#include "core/event/threads.h"
#include "core/event/visits.h"
#include "core/live/store.h"
#include "core/record/nodes.h"
#include "core/record/recorder.h"
#include "core/record/trace.h"
#include "core/record/values.h"

#include <errno.h>

enum { TINY_NANOSECONDS = 1000, VISITS_PER_CHECK = 1024 };

/* A site is a return address, so it lies one past what it stands for. */
static uintptr_t site_of(const void *function)
{
    return (uintptr_t)function + 1;
}

static uint64_t key_of(const void *function)
{
    return nodes_site_key(site_of(function));
}

/* The program's allocator may be instrumented too, and the slow paths allocate. */
static THREAD_LOCAL bool busy;

/* What runs inside an MPI call, such as a reduction's operator, is part of that call. */
static void enter_slowly(const void *function)
{
    struct thread *thread = thread_get_recording();
    if (!thread || thread->live.call)
        return;
    struct live_node *node = nodes_find_at(thread, site_of(function), NODE_FUNCTION, "");
    visits_begin(thread, node, key_of(function));
}

static void throttle_if_tiny(struct live_node *node)
{
    uint64_t after = recorder_settings()->throttle;
    if (!after || node->calls < after ||
        (double)node->ticks * store_header->tick_length > (double)node->calls * TINY_NANOSECONDS)
        return;
    values_declare(ROLE_UNTIMED_CALLS);
    node->entered = UNTIMED;
    recorder_warn("tiny hot functions were throttled: all their calls are counted, but the time of "
                  "those under untimed_calls went to their callers. To time all, set throttle=0");
}

static void exit_slowly(const void *function)
{
    struct thread *thread = thread_get_recording();
    if (!thread || thread->live.call)
        return;
    if (visits_end_hidden(thread, key_of(function)))
        return;
    struct live_node *node = thread_at(thread, thread->live.current);
    while (node->record.type != LIVE_ANCHOR && node->address != key_of(function))
        node = thread_at(thread, node->parent);
    if (node->record.type == LIVE_ANCHOR)
        return; /* it began before the recording did */
    visits_end(thread, node);
    if (node->entered != UNTIMED)
        throttle_if_tiny(node);
}

static NEVER_INLINE void guarded(void (*slow_path)(const void *), const void *function)
{
    if (busy)
        return;
    int saved_errno = errno;
    busy = true;
    slow_path(function);
    busy = false;
    errno = saved_errno;
}

/* `gate` is 0, or GATE_TRACED. */
static ALWAYS_INLINE bool enter_quickly(const void *function, uint32_t gate)
{
    struct thread *thread = this_thread;
    const struct slot *slot = thread_slot(thread, thread->live.current, key_of(function));
    if (UNLIKELY(!thread_gate_is(thread, gate) || slot->key != key_of(function) ||
                 slot->parent != thread->live.current || thread->live.call || busy))
        return false;
    live_ref ref = slot->value;
    struct live_node *node = thread_at(thread, ref);
    if (node->entered == UNTIMED)
        node->untimed_calls++;
    else
        node->entered = thread_now(thread);
    if (gate)
        node->began = trace_time(thread, node->entered);
    thread->live.current = ref;
    return true;
}

static ALWAYS_INLINE bool exit_quickly(const void *function, uint32_t gate)
{
    struct thread *thread = this_thread;
    if (UNLIKELY(!thread_gate_is(thread, gate)))
        return false;
    struct live_node *node = thread_at(thread, thread->live.current);
    if (UNLIKELY(node->address != key_of(function) || thread->live.call || busy ||
                 (node->calls + 1) % VISITS_PER_CHECK == 0))
        return false;
    thread->live.current = node->parent;
    if (node->entered == UNTIMED)
        return true;
    uint64_t now = thread_now(thread);
    node_count_visit(node, ticks_between(node->entered, now));
    if (gate)
        trace_visit(thread, node, node->began, now);
    return true;
}

void function_enter(const void *function)
{
    if (!enter_quickly(function, 0) && !enter_quickly(function, GATE_TRACED))
        guarded(enter_slowly, function);
}

void function_exit(const void *function)
{
    if (!exit_quickly(function, 0) && !exit_quickly(function, GATE_TRACED))
        guarded(exit_slowly, function);
}
