#include "core/event/threads.h"

#include "core/event/extras.h"
#include "core/event/forward.h"
#include "core/event/visits.h"
#include "core/live/store.h"
#include "core/marks/marks.h"
#include "core/record/nodes.h"
#include "core/record/plugins.h"
#include "core/record/recorder.h"
#include "core/record/state.h"

#include <errno.h>
#include <pthread.h>

static struct slot empty_slot;
static struct thread stand_in = {.gate = GATE_SHUT, .table.slots = &empty_slot};

THREAD_LOCAL struct thread *this_thread = &stand_in;
THREAD_LOCAL unsigned thread_mutes;
static THREAD_LOCAL struct heritage inherited;
static THREAD_LOCAL bool attaching;

static struct thread *_Atomic threads;
static struct thread *spares;
static pthread_key_t exit_key;
static bool has_exit_key;

static uint64_t process_pauses(void)
{
    return __atomic_load_n(&store_header->pauses, __ATOMIC_SEQ_CST);
}

static void update_clock(struct thread *thread)
{
    uint64_t pauses = process_pauses();
    uint64_t now = clock_ticks();
    thread->time = live_thread_time(&thread->live, pauses, now);
    thread->live.lost_ticks = now - thread->time;
    thread->live.pause_seen = live_paused_ticks(pauses, now);
    thread->paused = (pauses & 1) || thread->live.frozen_at;
}

/* The gate opens before the reasons to shut it are read, so news that comes meanwhile is kept. */
static void take_news(struct thread *thread)
{
    thread->gate = 0;
    update_clock(thread);
    extras_follow_settings(thread);
    thread->gate |= extras_gate(thread);
    if (thread->paused || thread_mutes || thread->live.hidden_count ||
        recorder_state != RECORDER_ON || recorder_settings()->callers > 1)
        thread->gate |= GATE_SHUT;
    if (regions_are_watched() || forward_is_on(thread))
        thread->gate |= GATE_SHUT;
    if (!process_regions_follow(thread))
        thread->gate |= GATE_NEWS;
    if (!plugins_follow(thread))
        thread->gate |= GATE_NEWS;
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
    this_thread = &stand_in;
    keep_as_spare(thread);
}

static struct thread *new_thread(void)
{
    struct thread *thread = store_new_record(LIVE_THREAD, sizeof *thread);
    if (!thread)
        return NULL;
    thread->file = (char *)store_header;
    thread->next = threads;
    thread->live.number = thread->next ? thread->next->live.number + 1 : 1;
    live_ref ref = store_publish(thread);
    if (!thread->next) {
        store_header->main_thread = ref; /* until one starts MPI */
        has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
    }
    threads = thread;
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
    if (!nodes_plant(thread, inherited.path)) {
        keep_as_spare(thread);
        recorder_warn("memory ran short, so some threads were not recorded");
        return NULL;
    }
    thread->followed = thread->home = 0;
    thread->live.frozen_at = 0;
    thread->live.last_call_end = NO_CALL_YET;
    thread->live.ended = false;
    update_clock(thread);
    thread->live.frozen_at = inherited.paused ? thread->time : 0;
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
    if (thread == &stand_in)
        return attach_once();
    if (atomic_load_explicit(&thread->gate, memory_order_relaxed) & GATE_NEWS)
        take_news(thread);
    else if (thread->paused)
        update_clock(thread);
    return thread;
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
    const struct thread *thread = this_thread;
    if (thread == &stand_in)
        return inherited;
    const struct live_node *node = thread_at(thread, thread->live.current);
    return (struct heritage){
        .path = node->record.type == LIVE_ANCHOR ? node->parent : thread->live.current,
        .paused = thread->live.frozen_at != 0,
    };
}

void thread_inherit(struct heritage heritage)
{
    inherited = heritage;
}

void thread_adopt(struct heritage heritage)
{
    bool was_paused = inherited.paused;
    inherited = heritage;
    struct thread *thread = this_thread;
    if (thread == &stand_in || recorder_state != RECORDER_ON)
        return;
    if (heritage.paused != was_paused)
        thread_set_paused(heritage.paused);
    const struct live_node *current = thread_at(thread, thread->live.current);
    if (current->record.type != LIVE_ANCHOR || current->parent == heritage.path)
        return;
    int saved_errno = errno;
    nodes_plant(thread, heritage.path);
    errno = saved_errno;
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
    if (!store_lock())
        return;
    for (struct thread *spare = spares; spare; spare = spare->next_spare)
        table_empty(&spare->table);
    store_unlock();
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
    this_thread = &stand_in;
    threads = NULL;
}
