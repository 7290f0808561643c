/* The slow paths of regions: names that must be read, pauses, limits and misuse. */
#include "core/live/region.h"

#include "core/live/extras.h"
#include "core/live/forward.h"
#include "core/live/marks.h"
#include "core/live/modules.h"
#include "core/live/names.h"
#include "core/live/nodes.h"
#include "core/live/recorder.h"
#include "core/live/state.h"
#include "core/live/threads.h"

#include <errno.h>
#include <stdlib.h>

enum { HIDDEN_KEPT = 1024, SHOWN_NAME = 200 };

/* An open region that has no node. Past HIDDEN_KEPT they are only counted, and any end matches. */
struct hidden_region {
    uint64_t key;
    uint64_t entered; /* on a clock that stands still while overflow's time is counted */
    bool begun_in_pause;
};

static atomic_bool are_watched;

static struct live_node *add_node(struct thread *thread, uint64_t key, const char *name,
                                  enum node_kind kind)
{
    if (!nodes_have_room(thread))
        return NULL;
    int saved_errno = errno;
    names_check(name);
    struct live_node *node = nodes_add(thread, key, kind, name, 0);
    errno = saved_errno;
    return node;
}

static struct live_node *find_by_content(struct thread *thread, const char *name,
                                         enum node_kind kind)
{
    for (uint64_t key = nodes_name_key(name, kind);; key = (key + 1) | HASHED_KEY) {
        live_ref ref = thread_find(thread, thread->live.current, key);
        if (!ref)
            return add_node(thread, key, name, kind);
        if (node_has_name(thread_at(thread, ref), name, kind))
            return thread_at(thread, ref);
    }
}

static void remember_address(struct thread *thread, const char *name, struct live_node *node)
{
    int saved_errno = errno;
    if (thread_reserve_slot(thread))
        thread_remember(thread, node->parent, (uintptr_t)name, thread_ref(thread, node));
    node->address = (uintptr_t)name;
    errno = saved_errno;
}

static struct live_node *find_node(struct thread *thread, const char *name, enum node_kind kind)
{
    if (kind != NODE_REGION)
        return find_by_content(thread, name, kind);
    live_ref known = thread_find(thread, thread->live.current, (uintptr_t)name);
    if (known)
        return thread_at(thread, known);
    struct live_node *node = find_by_content(thread, name, kind);
    if (node && name != thread->changing_name) {
        if (modules_text_is_constant(name))
            remember_address(thread, name, node);
        else
            thread->changing_name = name;
    }
    return node;
}

static struct hidden_region *hidden_region(const struct thread *thread, uint32_t index)
{
    return thread->hidden && index < HIDDEN_KEPT ? &thread->hidden[index] : NULL;
}

static void begin_hidden(struct thread *thread, const char *name, enum node_kind kind)
{
    if (thread->live.hidden_count == 0) {
        int saved_errno = errno;
        if (!thread->hidden)
            thread->hidden = malloc(HIDDEN_KEPT * sizeof *thread->hidden);
        errno = saved_errno;
        thread_alert();
    }
    struct hidden_region *region = hidden_region(thread, thread->live.hidden_count++);
    if (region)
        *region = (struct hidden_region){nodes_name_key(name, kind),
                                         thread_time(thread) - thread->overflow->node.ticks,
                                         thread->paused};
}

/* Ends hidden regions until `count` are left. */
static void end_hidden(struct thread *thread, uint32_t count)
{
    struct live_node *overflow = &thread->overflow->node;
    while (thread->live.hidden_count > count) {
        const struct hidden_region *region = hidden_region(thread, --thread->live.hidden_count);
        uint64_t now = thread_time(thread) - overflow->ticks;
        if (!thread->paused || (region && !region->begun_in_pause))
            node_count_visit(overflow, region ? ticks_between(region->entered, now) : 0);
        meters_charge(thread, thread_ref(thread, overflow));
        if (thread->live.hidden_count == 0)
            thread_alert();
    }
}

static bool end_hidden_by_name(struct thread *thread, const char *name, enum node_kind kind)
{
    uint64_t key = nodes_name_key(name, kind);
    for (uint32_t index = thread->live.hidden_count; index-- > 0;) {
        const struct hidden_region *region = hidden_region(thread, index);
        if (!region || region->key == key) {
            end_hidden(thread, index);
            return true;
        }
    }
    return false;
}

/* Ends open regions until `outer` is the innermost. A visit within a pause does not count. */
static void end_regions_inside(struct thread *thread, live_ref outer)
{
    end_hidden(thread, 0);
    uint64_t now = thread_time(thread);
    while (thread->live.current != outer) {
        struct live_node *node = thread_at(thread, thread->live.current);
        thread->live.current = node->parent;
        if (thread->process_regions)
            process_regions_leave(thread, node);
        forward_end(thread, node);
        if (thread->paused && node->entered == now)
            continue;
        node_count_visit(node, ticks_between(node->entered, now));
        extras_leave(thread, node, node->entered, now);
    }
}

const struct live_node *region_find_open(const struct thread *thread, const char *name,
                                         enum node_kind kind)
{
    const struct live_node *node = thread_at(thread, thread->live.current);
    while (node->record.type != LIVE_ANCHOR && !(name && node_has_name(node, name, kind)))
        node = thread_at(thread, node->parent);
    return node;
}

static enum region_result refuse_name(const char *name, const char *verb)
{
    recorder_warn("a region was %s with %s name; the call was ignored", verb,
                  name ? "an empty" : "a null");
    return REGION_BAD_NAME;
}

enum region_result region_begin_slowly(const char *name, enum node_kind kind)
{
    if (!name || !*name)
        return refuse_name(name, "begun");
    struct thread *thread = thread_get();
    if (recorder_state == RECORDER_STOPPED)
        return REGION_TOO_LATE;
    if (!thread || recorder_state != RECORDER_ON)
        return REGION_OK;
    struct live_node *node = thread->live.hidden_count ? NULL : find_node(thread, name, kind);
    if (node)
        forward_begin(thread, node);
    extras_enter(thread);
    if (node) {
        node->entered = thread_time(thread);
        thread->live.current = thread_ref(thread, node);
    } else {
        begin_hidden(thread, name, kind);
    }
    return REGION_OK;
}

enum region_result region_end_slowly(const char *name, enum node_kind kind)
{
    if (!name || !*name)
        return refuse_name(name, "ended");
    struct thread *thread = thread_get();
    if (!thread)
        return recorder_state == RECORDER_STOPPED ? REGION_NOT_OPEN : REGION_OK;
    if (recorder_state == RECORDER_OFF)
        return REGION_OK;
    if (thread->live.hidden_count && end_hidden_by_name(thread, name, kind))
        return REGION_OK;

    const struct live_node *node = region_find_open(thread, name, kind);
    if (node->record.type == LIVE_ANCHOR) {
        recorder_warn(
            "region '%.*s' was ended, but is not open on that thread; the end was ignored",
            SHOWN_NAME, name);
        return REGION_NOT_OPEN;
    }
    const struct live_node *inner = thread_at(thread, thread->live.current);
    if (inner != node)
        recorder_warn("region '%.*s' was ended while '%.*s' was open inside it; both ended there",
                      SHOWN_NAME, name, SHOWN_NAME, (const char *)thread_at(thread, inner->name));
    end_regions_inside(thread, node->parent);
    return REGION_OK;
}

void regions_set_watched(bool watched)
{
    are_watched = watched;
    threads_alert();
}

bool regions_are_watched(void)
{
    return are_watched;
}

void regions_end_all(struct thread *thread)
{
    thread->forwarded = 0; /* Caliper's own record of an exiting thread is gone by now */
    iterations_end_all(thread);
    end_regions_inside(thread, thread_ref(thread, region_find_open(thread, NULL, NODE_REGION)));
}
