#include "core/record/process_regions.h"

#include "core/live/store.h"
#include "core/record/nodes.h"
#include "core/record/recorder.h"

#include <string.h>

enum { MOST_OPEN = 256 };

/* Under the store's lock, in the order in which they began. */
static struct {
    live_ref node;
    uint64_t address; /* the node's own, which is put back at its end */
} open_regions[MOST_OPEN];
static size_t open_count;

static _Atomic live_ref innermost;

static void publish_and_unlock(void)
{
    innermost = open_count ? open_regions[open_count - 1].node : 0;
    store_unlock();
    threads_alert();
}

bool process_regions_share(struct thread *thread, struct live_node *node)
{
    if (!store_lock())
        return false;
    bool fits = open_count < MOST_OPEN;
    if (fits) {
        open_regions[open_count].node = thread_ref(thread, node);
        open_regions[open_count++].address = node->address;
        /* No caller has this address, so the region cannot end by the quick path. */
        node->address = (uintptr_t)thread_at(thread, node->name);
        thread->process_regions++;
    }
    publish_and_unlock();
    if (!fits)
        recorder_warn("more than %d process regions were open; the further ones are regions of "
                      "their own thread",
                      MOST_OPEN);
    return true;
}

void process_regions_leave(struct thread *thread, struct live_node *node)
{
    if (!store_lock())
        return;
    size_t index = 0;
    while (index < open_count && open_regions[index].node != thread_ref(thread, node))
        index++;
    if (index == open_count) {
        store_unlock();
        return;
    }
    node->address = open_regions[index].address;
    thread->process_regions--;
    memmove(&open_regions[index], &open_regions[index + 1],
            (--open_count - index) * sizeof *open_regions);
    publish_and_unlock();
}

static bool is_inside(const struct thread *thread, live_ref outer)
{
    live_ref ref = thread->live.current;
    while (ref > outer) /* a parent is an earlier record */
        ref = ((const struct live_node *)thread_at(thread, ref))->parent;
    return ref == outer;
}

static void move_under(struct thread *thread, live_ref path)
{
    if (thread->home)
        thread->live.current = thread->home;
    thread->home = 0;
    if (is_inside(thread, path))
        return;
    thread->home = thread->live.current;
    nodes_plant(thread, path);
}

bool process_regions_follow(struct thread *thread)
{
    live_ref path = innermost;
    if (path == thread->followed)
        return true;
    const struct live_node *current = thread_at(thread, thread->live.current);
    if (current->record.type == LIVE_ANCHOR && !thread->live.hidden_count)
        move_under(thread, path);
    else if (thread->home || !is_inside(thread, path))
        return false;
    thread->followed = path;
    return true;
}

live_ref process_regions_innermost(void)
{
    return innermost;
}
