#include "core/event/threads.h"

#include "core/event/extras.h"
#include "core/event/visits.h"
#include "core/live/store.h"
#include "core/paths/paths.h"
#include "core/record/logbook.h"
#include "core/record/nodes.h"
#include "core/record/plugins.h"
#include "core/record/process_regions.h"
#include "core/record/recorder.h"

#include <errno.h>
#include <pthread.h>

static THREAD_LOCAL bool attaching;

static struct thread *spares;
static pthread_key_t exit_key;
static bool has_exit_key;
static late_listener *_Atomic tell_late;

static void update_clock(struct thread *thread)
{
    uint64_t pauses = store_pauses();
    uint64_t now = clock_ticks();
    thread->time = live_thread_time(&thread->live, pauses, now);
    thread->live.lost_ticks = now - thread->time;
    thread->live.pause_seen = live_paused_ticks(pauses, now);
    thread->paused = (pauses & 1) || thread->live.frozen_at;
}

/* The gate opens before the reasons to shut it are read, so news that comes meanwhile is kept. */
static void take_news(struct thread *thread)
{
    thread->gate = clock_uses_counter ? 0 : GATE_DETOUR; /* a signal may bring an event meanwhile */
    update_clock(thread);
    extras_follow_settings(thread);
    logbook_take_news(thread);
    thread->gate |= extras_gate(thread);
    if (thread->paused || thread_mutes || thread->live.hidden_count ||
        recorder_state != RECORDER_ON || recorder_settings()->callers > 1 ||
        recorder_settings()->check_paths)
        thread->gate |= GATE_SHUT;
    if (visits_follow_listeners(thread))
        thread->gate |= GATE_SHUT;
    if (!process_regions_follow(thread))
        thread->gate |= GATE_NEWS;
    if (!plugins_follow(thread))
        thread->gate |= GATE_NEWS;
    paths_take_news(thread);
}

static void keep_as_spare(struct thread *thread)
{
    thread->live.ended = true;
    if (!store_lock())
        return;
    thread->next_spare = spares;
    spares = thread;
    store_unlock();
}

static void on_thread_exit(void *unused)
{
    (void)unused;
    if (recorder_state != RECORDER_ON)
        return;
    struct thread *thread = thread_get();
    if (!thread || thread_ref(thread, thread) == store_header->main_thread)
        return;
    visits_end_all(thread);
    thread->live.call = 0;
    extras_end_thread(thread);
    this_thread = &thread_stand_in;
    keep_as_spare(thread);
}

static struct thread *new_thread(void)
{
    struct thread *thread = thread_create();
    if (thread && !thread->next) {
        store_header->main_thread = thread_ref(thread, thread); /* until one starts MPI */
        has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
    }
    return thread;
}

static struct thread *take_thread(void)
{
    if (!store_lock())
        return NULL;
    struct thread *thread = spares;
    if (thread)
        spares = thread->next_spare;
    else
        thread = new_thread();
    store_unlock();
    return thread;
}

static struct thread *attach(void)
{
    struct thread *thread = recorder_ensure_on() ? take_thread() : NULL;
    if (!thread)
        return NULL;
    if (!nodes_plant(thread, thread_inherited.path)) {
        keep_as_spare(thread);
        recorder_warn("memory ran short, so some threads were not recorded");
        return NULL;
    }
    thread->followed = thread->home = 0;
    thread->live.frozen_at = 0;
    thread->live.last_call_end = NO_CALL_YET;
    thread->live.ended = false;
    update_clock(thread);
    thread->live.frozen_at = thread_inherited.paused ? thread->time : 0;
    take_news(thread);
    if (has_exit_key)
        pthread_setspecific(exit_key, thread);
    this_thread = thread;
    return thread;
}

/* The program's own allocator may mark regions, and attaching allocates. */
static struct thread *attach_once(void)
{
    if (attaching)
        return NULL;
    int saved_errno = errno;
    attaching = true;
    struct thread *thread = attach();
    attaching = false;
    errno = saved_errno;
    return thread;
}

struct thread *thread_get(void)
{
    struct thread *thread = this_thread;
    if (thread == &thread_stand_in)
        return attach_once();
    if (atomic_load_explicit(&thread->gate, memory_order_relaxed) & GATE_NEWS)
        take_news(thread);
    else if (thread->paused)
        update_clock(thread);
    return thread;
}

struct thread *thread_get_recording(void)
{
    struct thread *thread = thread_get();
    return recorder_state == RECORDER_ON ? thread : NULL;
}

void late_note(const struct thread *thread, enum node_kind kind, const char *name)
{
    if (recorder_state == RECORDER_STOPPED && tell_late && !(thread && thread->paused))
        tell_late(kind, name);
}

void late_listen(late_listener *listener)
{
    tell_late = listener;
}

void thread_inherit(struct heritage heritage)
{
    thread_inherited = heritage;
}

void thread_adopt(struct heritage heritage)
{
    bool was_paused = thread_inherited.paused;
    thread_inherited = heritage;
    struct thread *thread = this_thread;
    if (thread == &thread_stand_in || recorder_state != RECORDER_ON)
        return;
    if (heritage.paused != was_paused)
        thread_set_paused(heritage.paused);
    const struct live_node *current = thread_at(thread, thread->live.current);
    if (current->record.type != LIVE_ANCHOR || current->parent == heritage.path)
        return;
    nodes_plant(thread, heritage.path);
    if (thread->followed) {
        thread->followed = thread->home = 0;
        thread_alert();
    }
}

void thread_set_paused(bool paused)
{
    struct thread *thread = thread_get();
    if (!thread)
        return;
    extras_enter(thread);
    update_clock(thread);
    thread->live.frozen_at = paused ? thread->time : 0;
    take_news(thread);
}

void threads_empty_tables(void)
{
    table_empty(&this_thread->table);
    trails_close(&this_thread->trails);
    if (!store_lock())
        return;
    for (struct thread *spare = spares; spare; spare = spare->next_spare) {
        table_empty(&spare->table);
        trails_close(&spare->trails);
    }
    store_unlock();
}
