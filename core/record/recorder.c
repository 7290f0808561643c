#include "core/record/recorder.h"

#include "core/event/extras.h"
#include "core/event/threads.h"
#include "core/live/modules.h"
#include "core/live/store.h"
#include "core/marks/marks.h"
#include "core/own_stack.h"
#include "core/read/read.h"
#include "core/record/cost.h"
#include "core/record/forks.h"
#include "core/record/nodes.h"
#include "core/record/state.h"
#include "core/run/core_wait.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

_Atomic enum recorder_state recorder_state;
_Atomic uint32_t settings_version = 1;

/* Other threads may be reading the settings, so a change fills the next place in this ring. */
enum { KEPT_SETTINGS = 16 };
static struct settings kept_settings[KEPT_SETTINGS];
static const struct settings *_Atomic settings;
static struct settings_problems problems;
static uint64_t first_nanoseconds;
static void (*_Atomic at_first_event)(void);

static void load_settings(void)
{
    int saved_errno = errno;
    settings_load(&kept_settings[0], &problems);
    settings = &kept_settings[0];
    errno = saved_errno;
}

const struct settings *recorder_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!settings)
        pthread_once(&once, load_settings);
    return settings;
}

/* Reads both clocks at one moment: the best of a few tries, since any one may be interrupted. */
static uint64_t read_clocks(uint64_t *ticks)
{
    uint64_t nanoseconds = 0, shortest = UINT64_MAX;
    for (int i = 0; i < 3; i++) {
        uint64_t before = clock_ticks();
        uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
        uint64_t span = ticks_between(before, clock_ticks());
        if (span < shortest) {
            shortest = span;
            nanoseconds = now;
            *ticks = before + span / 2;
        }
    }
    return nanoseconds;
}

/* The longer the process has run, the better a tick's length is known. Nothing waits for it. */
static void measure_tick(struct live_header *header)
{
    uint64_t ticks = 0;
    uint64_t nanoseconds = read_clocks(&ticks) - first_nanoseconds;
    ticks = ticks_between(header->first_ticks, ticks);
    header->tick_length = clock_uses_counter && ticks ? (double)nanoseconds / (double)ticks : 1;
}

static bool open_store(void)
{
    uint64_t ticks = 0;
    if (settings->cycle_counter)
        clock_choose();
    first_nanoseconds = read_clocks(&ticks);
    uint64_t date = clock_nanoseconds(CLOCK_REALTIME);
    if (!store_open(settings->live_dir))
        return false;
    forks_watch();
    store_header->first_ticks = ticks;
    store_header->first_date = date;
    store_header->visit_ticks = cost_of_visit();
    store_header->pid = getpid();
    store_header->job_size = 1;
    gethostname(store_header->host, sizeof store_header->host - 1);
    measure_tick(store_header);
    memcpy(store_header->magic, LIVE_MAGIC, sizeof LIVE_MAGIC);
    return true;
}

static void turn_on(void *unused)
{
    (void)unused;
    if (!store_lock())
        return;
    bool first = recorder_state == RECORDER_IDLE;
    if (first)
        recorder_state = open_store() ? RECORDER_ON : RECORDER_OFF;
    store_unlock();
    for (int i = 0; first && i < problems.count; i++)
        recorder_warn("%s", problems.text[i]);
    if (first && at_first_event)
        at_first_event();
}

void recorder_at_first_event(void (*call)(void))
{
    at_first_event = call;
}

bool recorder_ensure_on(void)
{
    if (recorder_state == RECORDER_IDLE && recorder_settings()->enable)
        own_stack_run(turn_on, NULL);
    return recorder_state == RECORDER_ON;
}

void recorder_change_settings(const struct settings *changed)
{
    size_t place = (size_t)(recorder_settings() - kept_settings + 1) % KEPT_SETTINGS;
    kept_settings[place] = *changed;
    settings = &kept_settings[place];
    settings_version++;
    threads_alert();
}

void recorder_adopt_settings(const struct settings *adopted)
{
    static struct settings next; /* too large for a small thread's stack */
    next = *adopted;
    memcpy(next.live_dir, recorder_settings()->live_dir, sizeof next.live_dir);
    meters_forget_others(this_thread, &next);
    if (!next.enable) {
        recorder_state = RECORDER_OFF;
        recorder_remove_file();
    }
    recorder_change_settings(&next);
}

static struct live_thread *main_thread(void)
{
    return store_at(store_header->main_thread);
}

static uint64_t main_thread_time(void)
{
    return live_thread_time(main_thread(), store_header->pauses, clock_ticks());
}

void recorder_set_rank(const char *job, int rank, int job_size)
{
    if (!recorder_ensure_on() || !store_lock())
        return;
    int saved_errno = errno;
    char name[JOB_ID_SIZE + 32];
    store_header->job_size = job_size;
    store_header->rank = rank;
    snprintf(store_header->job, sizeof store_header->job, "%s", job);
    snprintf(name, sizeof name, "%s.%d" LIVE_SUFFIX, store_header->job, rank);
    store_rename(name);
    store_unlock();
    if (settings->trace && !settings_chooses_rank(settings->trace_ranks, rank)) {
        __atomic_store_n(&store_header->traced, false, __ATOMIC_RELAXED);
        settings_version++;
        threads_alert();
    }
    errno = saved_errno;
}

void recorder_start_run(const char *job, int rank, int job_size)
{
    recorder_set_rank(job, rank, job_size);
    struct thread *thread = thread_get();
    if (!thread || recorder_state != RECORDER_ON)
        return;
    measure_tick(store_header);
    store_header->main_thread = thread_ref(thread, thread);
    store_header->mpi_before_run = thread->live.mpi_ticks;
    core_wait_start();
    sampler_start_run();
    store_header->run_start = main_thread_time();
    /* The profiler's own start is not time that the program spent before its next call. */
    if (thread->live.last_call_end != NO_CALL_YET)
        thread->live.last_call_end = store_header->run_start;
}

void recorder_align_clock(bool after_run, uint64_t offset, uint64_t error)
{
    if (!recorder_started())
        return;
    struct live_fix *fix = &store_header->fixes[after_run];
    fix->error = error;
    fix->date = read_clocks(&fix->ticks) + offset;
}

void recorder_end_run(void)
{
    struct thread *thread = recorder_state == RECORDER_ON ? thread_get() : NULL;
    if (!thread || store_header->run_end)
        return;
    thread->live.call = 0; /* one that an error handler jumped out of */
    store_header->mpi_by_run_end = main_thread()->mpi_ticks;
    store_header->run_end = main_thread_time();
    store_header->core_wait =
        core_wait_end(ticks_between(store_header->run_start, store_header->run_end));
}

/* Brings the calling thread's optional metrics up to this moment. */
static void catch_up(void)
{
    if (extras_are_on(this_thread))
        extras_enter(thread_get());
}

void recorder_stop(bool finished)
{
    if (recorder_state == RECORDER_IDLE)
        recorder_state = RECORDER_OFF;
    if (recorder_state != RECORDER_ON)
        return;
    catch_up();
    intervals_end_all();
    sampler_report();
    modules_check_files();
    recorder_state = RECORDER_STOPPED;
    threads_alert();
    store_header->stopped_at = clock_ticks();
    measure_tick(store_header);
    store_header->finished = finished;
}

void recorder_resume(void)
{
    if (recorder_state != RECORDER_STOPPED)
        return;
    store_header->finished = false;
    store_header->stopped_at = 0;
    store_header->run_end = 0;
    recorder_state = RECORDER_ON;
    threads_alert();
}

bool recorder_started(void)
{
    return recorder_state == RECORDER_ON || recorder_state == RECORDER_STOPPED;
}

int recorder_process(void)
{
    return store_header->pid;
}

bool recorder_stopped(void)
{
    return recorder_state == RECORDER_STOPPED;
}

bool recorder_has_regions(void)
{
    return recorder_started() && nodes_include_regions();
}

enum status recorder_snapshot(struct profile **profile, struct rank *rank)
{
    if (!recorder_started())
        return status_fail(STATUS_SYSTEM, "this process has recorded nothing");
    catch_up();
    measure_tick(store_header);
    /* The header says how much there is, and other threads may be adding more. */
    return live_read_mapped(store_header, SIZE_MAX, store_bytes_in_file(),
                            clock_nanoseconds(CLOCK_REALTIME), profile, rank);
}

const char *recorder_live_path(void)
{
    return store_path();
}

static bool write_all(int descriptor, const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t written = write(descriptor, bytes, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return false;
        bytes += written;
        size -= (size_t)written;
    }
    return true;
}

bool recorder_write_copy(int descriptor, bool last)
{
    if (!recorder_started())
        return false;
    int saved_errno = errno;
    measure_tick(store_header);
    store_header->seen_date = clock_nanoseconds(CLOCK_REALTIME);
    struct live_header header = *store_header;
    header.used = __atomic_load_n(&store_header->used, __ATOMIC_ACQUIRE);
    header.ended = last;
    bool written = write_all(descriptor, (const char *)&header, sizeof header) &&
                   write_all(descriptor, store_at(sizeof header), header.used - sizeof header);
    errno = saved_errno;
    return written;
}

void recorder_remove_file(void)
{
    int saved_errno = errno;
    store_remove_file();
    errno = saved_errno;
}

void recorder_set_paused(bool paused)
{
    catch_up();
    if (!recorder_ensure_on() || !store_lock())
        return;
    uint64_t pauses = store_header->pauses;
    /* Ticks spent paused and ticks spent otherwise add up to the clock. */
    if ((pauses & 1) != paused)
        __atomic_store_n(&store_header->pauses, (clock_ticks() - (pauses >> 1)) << 1 | paused,
                         __ATOMIC_SEQ_CST);
    store_unlock();
    threads_alert();
}
