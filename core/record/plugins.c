#include "core/record/plugins.h"

#include "core/live/permanent.h"

#include <errno.h>
#include <link.h>

static _Atomic uint64_t closes_begun, closes_ended, unloads;

/* A profiler that came with a plugin is not in the way of the program's own closes. A thread that
 * has keys to forget must then look before each event. */
static bool must_keep_looking(const struct thread *thread)
{
    return thread->plugin_keys.used && !permanent_contains((uintptr_t)plugins_after_close);
}

/* Threads are told first: another one may load a plugin and call it before the close returns. */
void plugins_before_close(void)
{
    closes_begun++;
    threads_alert();
}

void plugins_after_close(void)
{
    closes_ended++;
}

bool plugins_remember(struct thread *thread, live_ref parent, uint64_t key, live_ref value)
{
    if (!thread_reserve_slot(thread) || !table_reserve(&thread->plugin_keys))
        return false;
    if (!table_find(&thread->plugin_keys, parent, key))
        slot_table_add(&thread->plugin_keys, parent, key, value);
    thread_remember(thread, parent, key, value);
    if (must_keep_looking(thread))
        thread_alert();
    return true;
}

/* The dynamic linker holds its lock meanwhile, so `unloads` never goes back. */
static int read_unloads(struct dl_phdr_info *module, size_t size, void *count)
{
    (void)size;
    unloads = *(uint64_t *)count = module->dlpi_subs;
    return 1;
}

static void forget_keys(struct thread *thread)
{
    struct slot_table *keys = &thread->plugin_keys;
    if (!keys->used)
        return;
    for (struct slot *slot = keys->slots; slot < keys->slots + table_length(keys); slot++) {
        if (slot->key)
            table_remove(&thread->table, slot->parent, slot->key);
        *slot = (struct slot){0};
    }
    keys->used = 0;
    thread->forgot_keys = true;
}

bool plugins_follow(struct thread *thread)
{
    uint64_t ended = closes_ended, begun = closes_begun, count = 0;
    if (thread->closes_seen == begun && !must_keep_looking(thread))
        return true;
    int saved_errno = errno;
    dl_iterate_phdr(read_unloads, &count);
    errno = saved_errno;
    if (count != thread->unloads_seen)
        forget_keys(thread);
    thread->unloads_seen = count;
    if (ended == begun)
        thread->closes_seen = begun;
    return ended == begun && !must_keep_looking(thread);
}

uint64_t plugins_unloads(void)
{
    return unloads;
}
