/* The slow paths of MPI calls: new sites, calls inside calls, and all that shuts the gate. */
#include "core/event/call.h"

#include "core/event/extras.h"
#include "core/event/threads.h"
#include "core/live/modules.h"
#include "core/live/permanent.h"
#include "core/live/store.h"
#include "core/paths/paths.h"
#include "core/record/nodes.h"
#include "core/record/plugins.h"
#include "core/record/recorder.h"
#include "core/record/stack.h"
#include "core/thunks.h"

#include <errno.h>

enum { CALLER_IS_PROGRAM = 1, CALLER_IS_MPI };

static bool is_internal(struct thread *thread, uintptr_t site, const struct wrappers *wrappers)
{
    live_ref answer = thread_find(thread, UNDER_CALLERS, site);
    if (!answer) {
        int saved_errno = errno;
        answer = modules_call_is_internal(site) || wrappers->is_tools(thunks_resolve(site))
                     ? CALLER_IS_MPI
                     : CALLER_IS_PROGRAM;
        if (!permanent_contains(thunks_resolve(site)))
            plugins_remember(thread, UNDER_CALLERS, site, answer);
        else if (thread_reserve_slot(thread))
            thread_remember(thread, UNDER_CALLERS, site, answer);
        errno = saved_errno;
    }
    return answer == CALLER_IS_MPI;
}

/* An error handler may throw or jump out of a call, which then never ends. Stacks grow down, so a
 * later call that is no deeper than that one is not inside it. */
static bool is_inside_call(struct thread *thread, struct caller caller)
{
    if (thread->live.call && (caller.frame | CALL_WITH_EXTRAS) >= thread->call_frame)
        thread->live.call = 0;
    return thread->live.call != 0;
}

static struct live_call *add_node(struct thread *thread, uint64_t key, const char *name,
                                  unsigned classes, const struct stack *stack)
{
    if (!nodes_may_find(thread, stack->frames[0]))
        return thread->overflow;
    live_ref site = 0;
    for (unsigned i = stack->count; i-- > 0;)
        site = modules_add_site(stack->frames[i], site);
    struct live_node *node = nodes_find_by_address(thread, key, NODE_MPI, name, site);
    if (node)
        node->classes = classes;
    return node ? (struct live_call *)node : thread->overflow;
}

static struct live_call *find_node(struct thread *thread, unsigned function, const char *name,
                                   uintptr_t site, const struct wrappers *wrappers)
{
    if (thread->live.hidden_count)
        return thread->overflow;
    struct stack stack;
    stack_of_callers(&stack, site, (unsigned)recorder_settings()->callers);
    uint64_t key = call_key(function, site);
    for (unsigned i = 1; i < stack.count; i++)
        key = hash_add(key, stack.frames[i]) | HASHED_KEY;
    live_ref node = thread_find(thread, thread->live.current, key);
    return node ? thread_at(thread, node)
                : add_node(thread, key, name, wrappers->classes_of(function), &stack);
}

struct call call_begin_slowly(unsigned function, const char *name, struct caller caller,
                              const struct wrappers *wrappers)
{
    struct thread *thread = thread_mutes ? NULL : thread_get();
    struct call call = {thread, NULL};
    if (thread && !thread->mpi_state)
        thread->mpi_state = wrappers->first_state;
    if (!thread || recorder_state != RECORDER_ON)
        return call;
    paths_prepare();
    if (thread->paused)
        return call;
    bool nested = is_inside_call(thread, caller);
    if ((nested || store_header->run_end) && is_internal(thread, caller.site, wrappers))
        return call;

    call.node = find_node(thread, function, name, caller.site, wrappers);
    call.node = paths_find(thread, call.node, caller.site, caller.frame);
    extras_enter(thread);
    if (nested) {
        uint64_t now = thread_now(thread);
        call.node->node.began = trace_time(thread, now);
        /* A clock that stands still during calls nested deeper yet. */
        call.node->node.entered = now - thread->live.mpi_ticks;
    } else {
        uintptr_t frame = caller.frame | (extras_are_on(thread) ? CALL_WITH_EXTRAS : 0);
        call_enter(call, thread_ref(thread, call.node), frame, GATE_DETOUR);
    }
    return call;
}

static uint64_t end_nested(struct call call, uint64_t now)
{
    struct live_thread *live = &call.thread->live;
    uint64_t ticks = ticks_between(call.node->node.entered, now - live->mpi_ticks);
    node_count_visit(&call.node->node, ticks);
    live->mpi_ticks += ticks;
    /* The call around this one loses its time, and keeps its time before. */
    live->call_start += ticks;
    if (live->last_call_end != NO_CALL_YET)
        live->last_call_end += ticks;
    return ticks;
}

static uint64_t end_outermost(struct call call, uint64_t now, bool is_idle)
{
    struct thread *thread = call.thread;
    if (is_idle ? logbook_wants_poll(thread, call.node, now) : logbook_wants(thread, now))
        return logbook_note_call(thread, call.node, now, is_idle);
    return thread_leave_call(thread, call.node, now);
}

uint64_t call_end_slowly(struct call call, uintptr_t frame, uint64_t now, bool is_idle)
{
    struct thread *thread = call.thread;
    if (thread->call_frame == frame)
        return end_outermost(call, now, is_idle);
    bool is_outermost = thread->call_frame == (frame | CALL_WITH_EXTRAS);
    uint64_t ticks = is_outermost ? end_outermost(call, now, is_idle) : end_nested(call, now);
    extras_leave(thread, &call.node->node, now);
    return ticks;
}

void call_mute(void)
{
    thread_mutes++;
    thread_alert();
}

void call_unmute(void)
{
    thread_mutes--;
    thread_alert();
}
