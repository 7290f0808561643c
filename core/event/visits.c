#include "core/event/visits.h"

#include "core/event/extras.h"
#include "core/record/iterations.h"
#include "core/record/nodes.h"
#include "core/record/process_regions.h"
#include "core/record/state.h"

#include <errno.h>
#include <stdlib.h>

enum { HIDDEN_KEPT = 1024, MOST_MOVED = 32 };

/* An open region that has no node. Past HIDDEN_KEPT they are only counted, and any end matches. */
struct hidden_region {
    uint64_t key;
    uint64_t entered; /* on a clock that stands still while overflow's time is counted */
    uint64_t began;   /* on the process's */
    bool begun_in_pause;
};

static atomic_bool are_watched;

/* The linker's name for the start of that section; null in a program with no listener. */
extern const struct visit_listener listener[] __asm__("__start_visit_listener")
    __attribute__((weak, visibility("hidden")));

void visits_set_watched(bool watched)
{
    are_watched = watched;
    threads_alert();
}

bool visits_follow_listeners(struct thread *thread)
{
    thread->has_listener = listener && listener->wants_thread();
    return thread->has_listener || are_watched;
}

static void tell(const struct thread *thread, const struct live_node *node, bool begins)
{
    if (UNLIKELY(thread->has_listener) && !kind_is(node->kind, KIND_FUNCTION | KIND_CALL))
        listener->hear(thread_at(thread, node->name), visit_source(node), begins);
}

void *visits_tell_start(const struct thread *thread, const char *name, enum range_source source)
{
    return thread->has_listener ? listener->start_interval(name, source) : NULL;
}

void visits_tell_stop(void *started)
{
    if (started)
        listener->stop_interval(started);
}

static struct hidden_region *hidden_region(const struct thread *thread, uint32_t index)
{
    return thread->hidden && index < HIDDEN_KEPT ? &thread->hidden[index] : NULL;
}

static void begin_hidden(struct thread *thread, uint64_t key)
{
    if (thread->live.hidden_count == 0) {
        int saved_errno = errno;
        if (!thread->hidden)
            thread->hidden = malloc(HIDDEN_KEPT * sizeof *thread->hidden);
        errno = saved_errno;
        thread_alert();
    }
    struct hidden_region *region = hidden_region(thread, thread->live.hidden_count++);
    uint64_t now = thread_time(thread);
    if (region)
        *region = (struct hidden_region){key, now - thread->overflow->node.ticks,
                                         trace_time(thread, now), thread->paused};
}

/* Ends hidden regions until `count` are left. */
static void end_hidden(struct thread *thread, uint32_t count)
{
    struct live_node *overflow = &thread->overflow->node;
    while (thread->live.hidden_count > count) {
        const struct hidden_region *region = hidden_region(thread, --thread->live.hidden_count);
        uint64_t now = thread_time(thread);
        if (!thread->paused || (region && !region->begun_in_pause)) {
            node_count_visit(overflow,
                             region ? ticks_between(region->entered, now - overflow->ticks) : 0);
            if (trace_is_on(thread))
                trace_visit(thread, overflow, region ? region->began : trace_time(thread, now),
                            now);
        }
        meters_charge(thread, thread_ref(thread, overflow));
        if (thread->live.hidden_count == 0)
            thread_alert();
    }
}

bool visits_end_hidden(struct thread *thread, uint64_t key)
{
    for (uint32_t index = thread->live.hidden_count; index-- > 0;) {
        const struct hidden_region *region = hidden_region(thread, index);
        if (!region || region->key == key) {
            end_hidden(thread, index);
            return true;
        }
    }
    return false;
}

void visits_begin(struct thread *thread, struct live_node *node, uint64_t key)
{
    if (node)
        tell(thread, node, true);
    if (!node || node->entered != UNTIMED)
        extras_enter(thread);
    if (!node) {
        begin_hidden(thread, key);
        return;
    }
    if (node->entered == UNTIMED)
        node->untimed_calls += !thread->paused;
    else
        node->entered = thread_time(thread);
    node->began = trace_time(thread, node->entered);
    thread->live.current = thread_ref(thread, node);
}

static struct live_node *leave_innermost(struct thread *thread)
{
    struct live_node *node = thread_at(thread, thread->live.current);
    thread->live.current = node->parent;
    if (thread->process_regions)
        process_regions_leave(thread, node);
    tell(thread, node, false);
    if (visit_source(node))
        node->source = NOT_A_RANGE;
    return node;
}

/* A visit within a pause does not count. */
static void end_innermost(struct thread *thread, uint64_t now)
{
    struct live_node *node = leave_innermost(thread);
    if (node->entered == UNTIMED || (thread->paused && node->entered == now))
        return;
    node_count_visit(node, ticks_between(node->entered, now));
    extras_leave(thread, node, now);
}

struct moved_visit {
    live_ref node;
    uint32_t classes; /* or the source, which its node forgets */
};

/* Begins, under the current node, a visit like one that was open elsewhere. */
static void begin_again(struct thread *thread, struct moved_visit moved)
{
    struct live_node *old = thread_at(thread, moved.node);
    if (old->entered == UNTIMED && !thread->paused && old->untimed_calls)
        old->untimed_calls--;
    const char *name = thread_at(thread, old->name);
    uint64_t key = old->site ? old->address : nodes_name_key(name, old->kind);
    struct live_node *node = NULL;
    if (!thread->live.hidden_count)
        node = old->site ? nodes_find_by_address(thread, key, old->kind, name, old->site)
                         : nodes_find_named(thread, name, old->kind);
    if (node)
        node->classes = moved.classes;
    visits_begin(thread, node, key);
}

const struct live_node *visits_end(struct thread *thread, const struct live_node *node)
{
    struct moved_visit moved[MOST_MOVED];
    size_t count = 0;
    const struct live_node *other = NULL;
    end_hidden(thread, 0);
    uint64_t now = thread_time(thread);
    for (struct live_node *inner; (inner = thread_at(thread, thread->live.current)) != node;) {
        bool moves = kind_is(inner->kind, KIND_FUNCTION) != kind_is(node->kind, KIND_FUNCTION);
        bool splits = (visit_source(inner) || visit_source(node)) && recorder_state == RECORDER_ON;
        bool goes_on = (moves || splits) && count < MOST_MOVED;
        if (goes_on)
            moved[count++] = (struct moved_visit){thread->live.current, inner->classes};
        else if (!other)
            other = inner;
        if (goes_on && moves)
            leave_innermost(thread);
        else
            end_innermost(thread, now);
    }
    end_innermost(thread, now);
    while (count > 0)
        begin_again(thread, moved[--count]);
    return other;
}

void visits_end_all(struct thread *thread)
{
    thread->has_listener = false; /* its own record of an exiting thread is gone by now */
    thread->top_patched = thread->patched;
    iterations_end_from(thread, 0);
    end_hidden(thread, 0);
    uint64_t now = thread_time(thread);
    while (((struct live_record *)thread_at(thread, thread->live.current))->type != LIVE_ANCHOR)
        end_innermost(thread, now);
}
