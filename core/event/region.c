/* The slow paths of regions: names that must be read, and misuse. */
#include "core/event/region.h"

#include "core/event/threads.h"
#include "core/event/visits.h"
#include "core/live/permanent.h"
#include "core/record/nodes.h"
#include "core/record/recorder.h"

enum { SHOWN_NAME = 200 };

static struct live_node *find_node(struct thread *thread, const char *name)
{
    uintptr_t address = (uintptr_t)name;
    live_ref known = thread_find(thread, thread->live.current, address);
    if (known)
        return thread_at(thread, known);
    struct live_node *node = nodes_find_named(thread, name, NODE_REGION);
    if (!node || name == thread->changing_name)
        return node;
    if (permanent_contains(address)) {
        if (thread_reserve_slot(thread))
            thread_remember(thread, node->parent, address, thread_ref(thread, node));
        node->address = address;
    } else {
        thread->changing_name = name;
    }
    return node;
}

void region_count_unusual(struct live_node *node, uint64_t ticks)
{
    node_count_visit(node, ticks_between(0, ticks));
}

const struct live_node *region_find_open(const struct thread *thread, const char *name)
{
    const struct live_node *node = thread_at(thread, thread->live.current);
    while (node->record.type != LIVE_ANCHOR && !node_has_name(node, name, NODE_REGION))
        node = thread_at(thread, node->parent);
    return node;
}

static enum region_result refuse_name(const char *name, const char *verb)
{
    recorder_warn("a region was %s with %s name; the call was ignored", verb,
                  name ? "an empty" : "a null");
    return REGION_BAD_NAME;
}

enum region_result region_begin_slowly(const char *name)
{
    if (!name || !*name)
        return refuse_name(name, "begun");
    struct thread *thread = thread_get_beginning(NODE_REGION, name);
    if (!thread)
        return recorder_stopped() ? REGION_TOO_LATE : REGION_OK;
    struct live_node *node = thread->live.hidden_count ? NULL : find_node(thread, name);
    if (node)
        visits_learn_order(thread, node);
    visits_begin(thread, node, node ? 0 : nodes_name_key(name, NODE_REGION));
    return REGION_OK;
}

enum region_result region_end_slowly(const char *name)
{
    if (!name || !*name)
        return refuse_name(name, "ended");
    struct thread *thread = thread_get();
    if (!thread)
        return recorder_state == RECORDER_STOPPED ? REGION_NOT_OPEN : REGION_OK;
    if (recorder_state == RECORDER_OFF)
        return REGION_OK;
    if (thread->live.hidden_count && visits_end_hidden(thread, nodes_name_key(name, NODE_REGION)))
        return REGION_OK;

    const struct live_node *node = region_find_open(thread, name);
    if (node->record.type == LIVE_ANCHOR) {
        recorder_warn(
            "region '%.*s' was ended, but is not open on that thread; the end was ignored",
            SHOWN_NAME, name);
        return REGION_NOT_OPEN;
    }
    const struct live_node *inner = visits_end(thread, node);
    if (inner)
        recorder_warn("region '%.*s' was ended while '%.*s' was open inside it; both ended there",
                      SHOWN_NAME, name, SHOWN_NAME, (const char *)thread_at(thread, inner->name));
    return REGION_OK;
}
