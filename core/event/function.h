/* Records the functions of a program that was built with -finstrument-functions, and has the steps
 * that patched functions share. Nothing here changes errno, unless noted.
 *
 * A function that proves tiny and hot is throttled: its visits are still counted and still extend
 * the path, but no longer read the clock. */
#pragma once

#include "core/record/busy.h"
#include "core/record/nodes.h"
#include "core/record/trace.h"

void function_enter(const void *code);
void function_exit(const void *code);

/* For a slow path, which keeps errno itself. */
void function_begin_visit(struct thread *thread, uintptr_t function);
void function_end_visit(struct thread *thread, uintptr_t function);

/* A site is a return address, so it lies one past what it stands for. */
static ALWAYS_INLINE uintptr_t function_site(uintptr_t function)
{
    return function + 1;
}

static ALWAYS_INLINE uint64_t function_key(uintptr_t function)
{
    return nodes_site_key(function_site(function));
}

typedef uint64_t thread_clock(const struct thread *thread);
typedef void visit_counter(struct live_node *node, uint64_t ticks);

static ALWAYS_INLINE bool function_passes_gate(const struct thread *thread, uint32_t gate)
{
    return thread_gate_is(thread, gate) ||
           (gate == GATE_METERED && thread_gate_is(thread, GATE_METERED | GATE_DETOUR));
}

/* These two are false if the slow path is needed. `gate` is 0, GATE_DETOUR, or GATE_METERED, which
 * only throttled functions pass. A signal's handler may visit functions at any point, so a node's
 * numbers change while it is the current one. */
static ALWAYS_INLINE bool function_enter_quickly(struct thread *thread, uintptr_t function,
                                                 uint32_t gate, thread_clock *now)
{
    if (UNLIKELY(!function_passes_gate(thread, gate) || thread->live.call || busy_frame))
        return false;
    live_ref ref;
    if (!table_has(&thread->table, thread->live.current, function_key(function), &ref))
        return false;
    struct live_node *node = thread_at(thread, ref);
    if (gate == GATE_METERED && node->entered != UNTIMED)
        return false;
    uint64_t entered = node->entered == UNTIMED ? UNTIMED : now(thread);
    node->entered = entered;
    if (gate == GATE_DETOUR)
        node->began = trace_time(thread, entered);
    thread->live.current = ref;
    atomic_signal_fence(memory_order_seq_cst);
    if (entered == UNTIMED)
        node->untimed_calls++;
    return true;
}

static ALWAYS_INLINE bool function_exit_quickly(struct thread *thread, uintptr_t function,
                                                uint32_t gate, thread_clock *now,
                                                visit_counter *count)
{
    enum { VISITS_PER_CHECK = 1024 };
    if (UNLIKELY(!function_passes_gate(thread, gate)))
        return false;
    struct live_node *node = thread_at(thread, thread->live.current);
    if (UNLIKELY(node->address != function_key(function) || thread->live.call || busy_frame))
        return false;
    if (node->entered != UNTIMED) {
        if (gate == GATE_METERED)
            return false;
        uint64_t end = now(thread);
        if (UNLIKELY((node->calls + 1) % VISITS_PER_CHECK == 0) ||
            (gate && trace_is_on(thread) && !trace_visit_quickly(thread, node, node->began, end)))
            return false;
        count(node, ticks_between(node->entered, end));
    }
    atomic_signal_fence(memory_order_seq_cst);
    thread->live.current = node->parent;
    return true;
}
