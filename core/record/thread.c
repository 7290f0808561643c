#include "core/record/thread.h"

#include "core/live/store.h"

static struct slot empty_slot;
struct thread thread_stand_in = {.gate = GATE_SHUT, .table.slots = &empty_slot};

THREAD_LOCAL struct thread *this_thread = &thread_stand_in;
THREAD_LOCAL unsigned thread_mutes;
THREAD_LOCAL struct heritage thread_inherited;

static struct thread *_Atomic threads;

struct thread *thread_create(void)
{
    struct thread *thread = store_new_record(LIVE_THREAD, sizeof *thread);
    if (!thread)
        return NULL;
    thread->file = (char *)store_header;
    thread->next_look = thread->due = thread->long_span = UINT64_MAX;
    thread->next = threads;
    thread->live.number = thread->next ? thread->next->live.number + 1 : 1;
    store_publish(thread);
    threads = thread;
    return thread;
}

void *thread_append(struct thread *thread, struct slot slot, enum live_type type, const void *model,
                    size_t size, const char *text)
{
    live_ref ref = 0;
    if (thread_reserve_slot(thread) && store_lock()) {
        ref = store_append(type, model, size, text);
        store_unlock();
    }
    if (ref)
        thread_remember(thread, slot.parent, slot.key, ref);
    return ref ? thread_at(thread, ref) : NULL;
}

void threads_alert(void)
{
    for (struct thread *thread = threads; thread; thread = thread->next)
        thread->gate |= GATE_NEWS;
}

void thread_alert(void)
{
    this_thread->gate |= GATE_NEWS;
}

struct heritage thread_heritage(void)
{
    return thread_heritage_of(this_thread, thread_inherited);
}

struct heritage thread_heritage_of(const struct thread *thread, struct heritage inherited)
{
    if (thread == &thread_stand_in)
        return inherited;
    const struct live_node *node = thread_at(thread, thread->live.current);
    return (struct heritage){
        .path = node->record.type == LIVE_ANCHOR ? node->parent : thread->live.current,
        .paused = thread->live.frozen_at != 0,
    };
}

bool threads_keep_only_this(void)
{
    bool had_others = false;
    for (struct thread *thread = threads; thread; thread = thread->next) {
        thread->meters = NULL; /* they count for the parent */
        had_others |= thread != this_thread && !thread->live.ended;
        thread->live.ended |= thread != this_thread;
    }
    return had_others;
}

void thread_abandon(void)
{
    this_thread = &thread_stand_in;
    threads = NULL;
}
