#include "core/event/function.h"

#include "core/event/threads.h"
#include "core/event/visits.h"
#include "core/live/store.h"
#include "core/record/nodes.h"
#include "core/record/recorder.h"
#include "core/record/values.h"

#include <errno.h>

enum { TINY_NANOSECONDS = 1000 };

void function_begin_visit(struct thread *thread, uintptr_t function)
{
    struct live_node *node = nodes_find_at(thread, function_site(function), NODE_FUNCTION, "");
    visits_begin(thread, node, function_key(function));
}

static void throttle_if_tiny(struct live_node *node)
{
    uint64_t after = recorder_settings()->throttle;
    double ticks = (double)node->ticks - (double)node->meter_ticks;
    if (!after || node->calls < after ||
        ticks * store_header->tick_length > (double)node->calls * TINY_NANOSECONDS)
        return;
    values_declare(ROLE_UNTIMED_CALLS);
    node->entered = UNTIMED;
}

void function_end_visit(struct thread *thread, uintptr_t function)
{
    if (visits_end_hidden(thread, function_key(function)))
        return;
    struct live_node *node = thread_at(thread, thread->live.current);
    while (node->record.type != LIVE_ANCHOR && node->address != function_key(function))
        node = thread_at(thread, node->parent);
    if (node->record.type == LIVE_ANCHOR)
        return; /* it began before the recording did */
    visits_end(thread, node);
    if (node->entered != UNTIMED)
        throttle_if_tiny(node);
}

/* What runs inside an MPI call, such as a reduction's operator, is part of that call. */
static NEVER_INLINE void guarded(void (*slow_path)(struct thread *, uintptr_t), uintptr_t function)
{
    if (busy_frame)
        return;
    int saved_errno = errno;
    busy_frame = (uintptr_t)__builtin_frame_address(0);
    struct thread *thread = thread_get_recording();
    if (thread && !thread->live.call)
        slow_path(thread, function);
    busy_frame = 0;
    errno = saved_errno;
}

void function_enter(const void *code)
{
    uintptr_t function = (uintptr_t)code;
    if (!function_enter_quickly(this_thread, function, 0, thread_counter) &&
        !function_enter_quickly(this_thread, function, GATE_DETOUR, thread_now) &&
        !function_enter_quickly(this_thread, function, GATE_METERED, thread_now))
        guarded(function_begin_visit, function);
}

void function_exit(const void *code)
{
    uintptr_t function = (uintptr_t)code;
    if (!function_exit_quickly(this_thread, function, 0, thread_counter, node_count_visit) &&
        !function_exit_quickly(this_thread, function, GATE_DETOUR, thread_now, node_count_visit) &&
        !function_exit_quickly(this_thread, function, GATE_METERED, thread_now, node_count_visit))
        guarded(function_end_visit, function);
}
