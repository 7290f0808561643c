#include "core/run/run.h"

#include "core/event/device.h"
#include "core/event/extras.h"
#include "core/event/threads.h"
#include "core/live/modules.h"
#include "core/live/store.h"
#include "core/marks/marks.h"
#include "core/read/read.h"
#include "core/record/devices.h"
#include "core/record/logbook.h"
#include "core/record/nodes.h"
#include "core/record/placement.h"
#include "core/run/core_wait.h"

#include <errno.h>
#include <stdio.h>

void run_adopt_settings(const struct settings *adopted)
{
    static struct settings next; /* too large for a small thread's stack */
    next = *adopted;
    memcpy(next.live_dir, recorder_settings()->live_dir, sizeof next.live_dir);
    meters_forget_others(this_thread, &next);
    if (!next.enable) {
        recorder_state = RECORDER_OFF;
        store_remove_file();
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

void run_set_rank(const char *job, int rank, int job_size)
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
    const struct settings *settings = recorder_settings();
    if (settings->trace && !settings_chooses_rank(settings->trace_ranks, rank)) {
        __atomic_store_n(&store_header->traced, false, __ATOMIC_RELAXED);
        settings_version++;
        threads_alert();
    }
    errno = saved_errno;
}

void run_start(const char *job, int rank, int job_size)
{
    run_set_rank(job, rank, job_size);
    struct thread *thread = thread_get_recording();
    if (!thread)
        return;
    recorder_measure_tick();
    store_header->main_thread = thread_ref(thread, thread);
    store_header->mpi_before_run = thread->live.mpi_ticks;
    placement_start();
    core_wait_start();
    sampler_start_run();
    store_header->run_start = main_thread_time();
    devices_start_run(clock_nanoseconds(CLOCK_REALTIME));
    /* The profiler's own start is not time that the program spent before its next call. */
    if (thread->live.last_call_end != NO_CALL_YET)
        thread->live.last_call_end = store_header->run_start;
    logbook_open(thread);
}

uint64_t run_useful_ticks(uint64_t time)
{
    const struct thread *thread = this_thread;
    if (!store_header->run_start || store_header->run_end || &thread->live != main_thread() ||
        thread->live.call)
        return 0;
    return ticks_between(thread->live.mpi_ticks - store_header->mpi_before_run,
                         ticks_between(store_header->run_start, time));
}

void run_end(void)
{
    struct thread *thread = recorder_state == RECORDER_ON ? thread_get() : NULL;
    if (!thread || store_header->run_end)
        return;
    thread->live.call = 0; /* one that an error handler jumped out of */
    store_header->mpi_by_run_end = main_thread()->mpi_ticks;
    devices_end_run(clock_nanoseconds(CLOCK_REALTIME));
    uint64_t end = main_thread_time();
    placement_look();
    store_header->run_end = end;
    logbook_close(thread);
    store_header->core_wait =
        core_wait_end(ticks_between(store_header->run_start, store_header->run_end));
}

/* Brings the calling thread's optional metrics up to this moment. */
static void catch_up(void)
{
    if (extras_are_on(this_thread))
        extras_enter(thread_get());
}

void run_stop_recording(bool finished)
{
    if (recorder_state == RECORDER_IDLE)
        recorder_state = RECORDER_OFF;
    if (recorder_state != RECORDER_ON)
        return;
    catch_up();
    device_flush_all(true);
    intervals_end_all();
    sampler_report();
    modules_check_files();
    recorder_state = RECORDER_STOPPED;
    threads_alert();
    store_header->stopped_at = clock_ticks();
    recorder_measure_tick();
    store_header->finished = finished;
}

void run_resume_recording(void)
{
    if (recorder_state != RECORDER_STOPPED)
        return;
    store_header->finished = false;
    store_header->stopped_at = 0;
    store_header->run_end = 0;
    devices_end_run(UINT64_MAX);
    recorder_state = RECORDER_ON;
    threads_alert();
}

bool run_has_regions(void)
{
    return recorder_started() && nodes_include_regions();
}

enum status run_snapshot(struct profile **profile, struct rank *rank, struct rank_logs *logs)
{
    if (!recorder_started())
        return status_fail(STATUS_SYSTEM, "this process has recorded nothing");
    catch_up();
    recorder_measure_tick();
    /* The header says how much there is, and other threads may be adding more. */
    return live_read_mapped(store_header, SIZE_MAX, store_bytes_in_file(),
                            clock_nanoseconds(CLOCK_REALTIME), profile, rank, logs);
}

void run_set_paused(bool paused)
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
