/* A thread's table: open addressing, kept sparse so that the first probe nearly always hits. */
#include "core/live/thread.h"

#include <stdlib.h>

enum { FIRST_SLOTS = 512, SPARSE_SLOTS = 1 << 14 };

static struct slot *probe(const struct thread *thread, live_ref parent, uint64_t key)
{
    struct slot *slot = thread_slot(thread, parent, key);
    while (slot->key && (slot->key != key || slot->parent != parent))
        slot = &thread->slots[(uint32_t)(slot - thread->slots + 1) & thread->mask];
    return slot;
}

live_ref thread_find(const struct thread *thread, live_ref parent, uint64_t key)
{
    return probe(thread, parent, key)->value;
}

bool thread_reserve_slot(struct thread *thread)
{
    struct slot *old = thread->slots;
    size_t old_count = old ? (size_t)thread->mask + 1 : 0;
    if (thread->slots_used < old_count / (old_count < SPARSE_SLOTS ? 8 : 2))
        return true;
    size_t count = old ? 2 * old_count : FIRST_SLOTS;
    struct slot *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    thread->slots = slots;
    thread->mask = (uint32_t)(count - 1);
    for (size_t i = 0; i < old_count; i++)
        if (old[i].key)
            *probe(thread, old[i].parent, old[i].key) = old[i];
    free(old);
    return true;
}

void thread_remember(struct thread *thread, live_ref parent, uint64_t key, live_ref value)
{
    *probe(thread, parent, key) = (struct slot){key, parent, value};
    thread->slots_used++;
}
