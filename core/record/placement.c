#include "core/record/placement.h"

#include "core/clock.h"
#include "core/kernel_counts.h"
#include "core/live/cpu_sets.h"
#include "core/live/notes.h"
#include "core/live/store.h"
#include "core/own_stack.h"
#include "core/record/resources.h"
#include "core/record/state.h"
#include "core/thread_id.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* In nanoseconds. With these, looking takes well under 1% of the time. */
enum { GAP_PER_THREAD = 20000000, SHORTEST_LIFE = 2000000 };

/* A thread that has been counted at its end stays in /proc for a moment. */
enum { ENDS_REMEMBERED = 64 };

static struct cpu_mask at_start;
static bool knows_start;
static pthread_key_t end_key;
static _Atomic bool is_watching;
static _Atomic uint32_t watched_alive;
static _Atomic uint64_t run_began, next_look;
static THREAD_LOCAL uint64_t born;

/* The store's lock guards these. */
static live_ref places[PLACEMENT_LIMIT];
static uint32_t place_count, look_number, end_count;
static pid_t lately_ended[ENDS_REMEMBERED];
static bool has_launcher;

struct sight {
    pid_t tid;
    struct cpu_mask cpus;
    uint64_t cpu_time, core_wait;
};

static bool see(struct sight *sight, pid_t tid)
{
    sight->tid = tid;
    kernel_thread_times(tid, &sight->cpu_time, &sight->core_wait);
    return cpu_mask_read(&sight->cpus, tid);
}

static struct live_placement *place_at(uint32_t index)
{
    return store_at(places[index]);
}

/* With `tid` 0, that of the ended threads with this set. */
static struct live_placement *find_place(pid_t tid, uint32_t cpu_set)
{
    for (uint32_t i = 0; i < place_count; i++) {
        struct live_placement *place = place_at(i);
        if (place->count && place->tid == tid && (tid || place->cpu_set == cpu_set))
            return place;
    }
    return NULL;
}

static struct live_placement *free_place(void)
{
    for (uint32_t i = 0; i < place_count; i++) {
        struct live_placement *place = place_at(i);
        if (!place->count) {
            /* The history walks over the heads of all records, with no lock. */
            memset((char *)place + sizeof place->record, 0, sizeof *place - sizeof place->record);
            return place;
        }
    }
    struct live_placement *place =
        place_count < PLACEMENT_LIMIT ? store_new_record(LIVE_PLACEMENT, sizeof *place) : NULL;
    if (place)
        places[place_count++] = store_publish(place);
    return place;
}

static struct live_placement *note(const struct sight *sight, bool starts_run)
{
    uint32_t cpu_set = cpu_sets_find(&sight->cpus);
    struct live_placement *place = find_place(sight->tid, 0);
    if (!place && cpu_set != NONE)
        place = free_place();
    if (!place || cpu_set == NONE) {
        notes_keep_warning("the CPUs of some threads are not recorded: there is room for 1,024 "
                           "threads at a time, and about as many different sets of CPUs");
        return NULL;
    }
    if (starts_run && sight->cpu_time != NO_COUNT) {
        place->first_cpu_time = sight->cpu_time;
        place->first_core_wait = sight->core_wait;
    }
    /* A thread that is just ending has no counts any more. */
    if (!place->count || sight->cpu_time != NO_COUNT) {
        place->cpu_time = kernel_growth(place->first_cpu_time, sight->cpu_time);
        place->core_wait = kernel_growth(place->first_core_wait, sight->core_wait);
    }
    place->tid = sight->tid;
    place->cpu_set = cpu_set;
    place->seen = look_number;
    place->at_once = 1;
    __atomic_store_n(&place->count, 1, __ATOMIC_RELEASE);
    return place;
}

/* Joins a thread that has ended to the others that had its CPUs. */
static void retire(struct live_placement *place, uint32_t at_once)
{
    struct live_placement *ended = find_place(0, place->cpu_set);
    if (!ended) {
        place->tid = 0;
        place->at_once = at_once;
        return;
    }
    place->count = 0;
    ended->count += ended->count < UINT32_MAX;
    ended->at_once = at_once > ended->at_once ? at_once : ended->at_once;
    if (ended->cpu_time == NOT_MEASURED) {
        ended->cpu_time = place->cpu_time;
        ended->core_wait = place->core_wait;
    } else if (place->cpu_time != NOT_MEASURED) {
        ended->cpu_time += place->cpu_time;
        ended->core_wait += place->core_wait;
    }
}

static bool has_ended(pid_t tid)
{
    for (int i = 0; i < ENDS_REMEMBERED; i++)
        if (lately_ended[i] == tid)
            return true;
    return false;
}

struct look {
    bool starts_run, is_whole;
    uint64_t threads;
};

static void look_at(pid_t tid, void *context)
{
    struct look *look = context;
    struct sight sight;
    if (++look->threads > PLACEMENT_LIMIT + 1 || !see(&sight, tid))
        return;
    if (!store_lock()) {
        look->is_whole = false;
        return;
    }
    if (!has_ended(tid))
        note(&sight, look->starts_run);
    store_unlock();
}

static void look_at_all(void *context)
{
    struct look *look = context;
    struct live_resources *resources = resources_record();
    if (!resources || !store_lock())
        return;
    look_number++;
    for (uint32_t i = 0; look->starts_run && i < place_count; i++)
        place_at(i)->count = 0;
    store_unlock();
    look->is_whole = true;
    bool is_listed = kernel_each_thread(look_at, look);
    if (!is_listed)
        look_at(resources->main_tid, look);
    uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
    resources->watched = ticks_between(run_began, now);
    next_look = now + look->threads * GAP_PER_THREAD;
    if (!is_listed || !look->is_whole || !store_lock())
        return;
    uint32_t gone = 0;
    for (uint32_t i = 0; i < place_count; i++)
        gone += place_at(i)->count && place_at(i)->tid && place_at(i)->seen != look_number;
    for (uint32_t i = 0; i < place_count; i++)
        if (place_at(i)->count && place_at(i)->tid && place_at(i)->seen != look_number)
            retire(place_at(i), gone);
    store_unlock();
}

bool placement_watches_new_threads(void)
{
    return is_watching && recorder_state == RECORDER_ON && !store_header->run_end;
}

static void count_own_end(void *at_once)
{
    struct sight sight;
    clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID); /* brings the kernel's count up to date */
    if (!see(&sight, thread_id()) || !store_lock())
        return;
    struct live_placement *place = note(&sight, false);
    if (place)
        retire(place, *(uint32_t *)at_once);
    lately_ended[end_count++ % ENDS_REMEMBERED] = sight.tid;
    store_unlock();
}

static void on_thread_end(void *unused)
{
    (void)unused;
    uint32_t at_once = watched_alive--;
    if (placement_watches_new_threads() &&
        clock_nanoseconds(CLOCK_MONOTONIC) - born >= SHORTEST_LIFE)
        own_stack_run(count_own_end, &at_once);
}

void placement_watch_this_thread(void)
{
    int saved_errno = errno;
    born = clock_nanoseconds(CLOCK_MONOTONIC);
    if (pthread_setspecific(end_key, &born) == 0)
        watched_alive++;
    errno = saved_errno;
}

void placement_note_start(void)
{
    if (!knows_start)
        knows_start = cpu_mask_read(&at_start, 0);
}

/* The first process of a host or container has the CPUs that all get unless they are bound. A
 * launcher may hand out more, where some are set aside for jobs. */
void placement_note_launcher(pid_t launcher)
{
    struct cpu_mask of_host, of_launcher = {0};
    placement_note_start();
    cpu_mask_read(&of_host, 1);
    if (launcher > 0)
        cpu_mask_read(&of_launcher, launcher);
    cpu_mask_join(&of_host, &of_launcher);
    cpu_mask_join(&of_host, &at_start);
    if (recorder_state != RECORDER_ON || !store_lock())
        return;
    if (!has_launcher)
        has_launcher = cpu_sets_add(&of_host) == CPUS_OF_HOST &&
                       cpu_sets_add(&of_launcher) == CPUS_OF_LAUNCHER &&
                       cpu_sets_add(&at_start) == CPUS_AT_START;
    store_unlock();
}

void placement_start(void)
{
    struct live_resources *resources = resources_record();
    resources_note_peak();
    if (!resources || !has_launcher)
        return;
    resources->main_tid = thread_id();
    run_began = clock_nanoseconds(CLOCK_MONOTONIC);
    own_stack_run(look_at_all, &(struct look){.starts_run = true});
    if (!is_watching)
        is_watching = pthread_key_create(&end_key, on_thread_end) == 0;
}

void placement_look(void)
{
    resources_record();
    resources_note_peak();
    if (run_began)
        own_stack_run(look_at_all, &(struct look){0});
}

void placement_glance(void)
{
    if (store_header->run_end)
        return;
    if (clock_nanoseconds(CLOCK_MONOTONIC) >= next_look)
        placement_look();
    else
        resources_note_peak();
}
