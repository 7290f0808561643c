/* The phases of a process in a job, and what moves it from one to the next. */
#include "libpmpi/job/job.h"

#include "core/event/device.h"
#include "core/live/store.h"
#include "core/record/forks.h"
#include "core/run/run.h"
#include "libpmpi/binding/tools.h"
#include "libpmpi/binding/unseen.h"
#include "libpmpi/calls/request_table.h"
#include "libpmpi/cuda/attach.h"
#include "libpmpi/instrument/attach.h"
#include "libpmpi/job/alone.h"
#include "libpmpi/job/answer.h"
#include "libpmpi/job/facts.h"
#include "libpmpi/job/guest.h"
#include "libpmpi/job/helper.h"
#include "libpmpi/job/late_notice.h"
#include "libpmpi/job/live_notice.h"
#include "libpmpi/job/loading.h"
#include "libpmpi/job/output.h"
#include "libpmpi/job/pinning.h"
#include "libpmpi/job/plan.h"
#include "libpmpi/job/rescue.h"
#include "libpmpi/job/signpost.h"
#include "libpmpi/job/step.h"
#include "libpmpi/job/together.h"
#include "libpmpi/kokkos/attach.h"
#include "libpmpi/python/attach.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Steps change these under their lock, but any thread may look at them as it exits. */
static _Atomic enum {
    PHASE_NEW,      /* in no job yet */
    PHASE_RUNNING,  /* recording, alone or together */
    PHASE_RESTING,  /* its sessions have ended, but it may start MPI again */
    PHASE_STOPPED,  /* all is recorded and reduced; h5-report has yet to finish */
    PHASE_FINISHED, /* or turned off */
} phase;
static _Atomic bool has_world;

static struct job job;
static enum reduction reduction;
static int open_sessions;

/* The settings and the folder are final here. Optional features start just before the run does. */
static void start_recording(bool run_starts_now)
{
    run_set_rank(job.output.id, job.rank, job.size);
    facts_record(job.output.id, job.rank, recorder_settings());
    answer_at_start(job.output.id, job.rank);
    pinning_record();
    kokkos_warn_if_displaced();
    python_look_for();
    python_warn_if_unknown();
    tools_warn_of_earlier();
    instrument_at_start();
    if (job.output.folder[0]) {
        rescue_arm(job.output.folder, job.output.id, job.rank);
        signpost_put(job.output.folder, job.output.id, job.rank);
    }
    if (job.output.folder[0] && !settings_only_archives(recorder_settings()))
        late_notice_arm(job.output.folder);
    phase = PHASE_RUNNING;
    if (!run_starts_now)
        return;
    live_notice_give(&job);
    run_start(job.output.id, job.rank, job.size);
    if (recorder_settings()->start_paused)
        run_set_paused(true);
}

/* Optional features finish first here. They may use `job.comm` if it is not null. */
static void stop_recording(bool finished)
{
    requests_warn_of_unseen(open_sessions == 0);
    unseen_calls_warn();
    cuda_warn_if_unrecorded();
    run_end();
    instrument_at_stop();
    run_stop_recording(finished);
}

static void start_alone(const struct launch *launch, bool run_starts_now)
{
    job.comm = MPI_COMM_NULL;
    job.rank = launch->rank;
    job.size = launch->size;
    output_choose_alone(&job, launch);
    start_recording(run_starts_now);
}

static void resume(void)
{
    if (phase == PHASE_RESTING) {
        run_resume_recording();
        phase = PHASE_RUNNING;
    }
}

static void reduce(void)
{
    if (phase != PHASE_RUNNING || job.comm == MPI_COMM_NULL)
        return;
    stop_recording(true);
    phase = PHASE_STOPPED;
    reduction = together_finish(&job);
    if (reduction == REDUCTION_DONE) {
        rescue_discard();
        signpost_remove();
        store_remove_file();
        if (job.rank == 0)
            helper_start(job.output.folder, recorder_settings());
    } else {
        rescue_save();
    }
    together_let_others_catch_up(&job);
}

static int on_self_freed(MPI_Comm comm, int key, void *value, void *context)
{
    (void)comm, (void)key, (void)value, (void)context;
    step_take_waiting(reduce);
    return MPI_SUCCESS;
}

static int copy_nothing(MPI_Comm comm, int key, void *context, void *value, void *copy, int *copied)
{
    (void)comm, (void)key, (void)context, (void)value, (void)copy;
    *copied = 0;
    return MPI_SUCCESS;
}

/* MPI_Finalize deletes attributes in reverse order, so the program's own callbacks run first. */
static void reduce_at_finalize(void)
{
    int key;
    pmpi.Comm_create_keyval(copy_nothing, on_self_freed, &key, NULL);
    pmpi.Comm_set_attr(MPI_COMM_SELF, key, NULL);
    pmpi.Comm_free_keyval(&key);
}

static void start_world(void)
{
    if (has_world)
        return;
    has_world = true;
    job.comm = MPI_COMM_NULL;
    MPI_Comm parent;
    pmpi.Comm_get_parent(&parent);
    job.spawned = parent != MPI_COMM_NULL;
    pmpi.Comm_rank(MPI_COMM_WORLD, &job.rank);
    pmpi.Comm_size(MPI_COMM_WORLD, &job.size);
    if (!settings_alone(NULL))
        together_start(&job);
    if (!recorder_settings()->enable) {
        rescue_disarm();
        phase = PHASE_FINISHED;
    } else if (job.comm != MPI_COMM_NULL) {
        reduce_at_finalize();
        start_recording(true);
    } else if (phase == PHASE_NEW) {
        struct launch launch = launch_find();
        launch.rank = job.rank;
        launch.size = job.size;
        start_alone(&launch, true);
    }
}

static void finish(void)
{
    bool reduced = phase == PHASE_STOPPED;
    phase = PHASE_FINISHED;
    if (!reduced) {
        stop_recording(true);
        alone_finish(&job);
    } else if (reduction == REDUCTION_FAILED) {
        rescue_save();
    }
    rescue_disarm();
    helper_dismiss();
    if (job.rank == 0 && reduction != REDUCTION_FAILED)
        helper_run(job.output.folder, recorder_settings());
}

static void say_unrecorded(void)
{
    guest_say("this rank is not recorded: it was forked from a process that had recorded "
              "more than 4 MiB, or was adding to that on another thread");
}

/* Whichever process starts MPI is the rank, and the other ranks wait for it. */
void job_before_init(void)
{
    if (phase == PHASE_NEW && !has_world) {
        step_claim_process();
        if (!forks_take_over())
            step_take(say_unrecorded);
    }
    plan_as_rank();
    step_take(resume);
    step_take(instrument_before_mpi);
}

void job_after_init(void)
{
    step_take_waiting(start_world);
}

static void begin_finalize(void)
{
    if (phase != PHASE_RUNNING || !has_world)
        return;
    run_end();
    /* While a session is open, MPICH skips the callbacks. */
    if (open_sessions > 0)
        reduce();
}

void job_before_finalize(void)
{
    step_take_waiting(begin_finalize);
}

static void end_finalize(void)
{
    if (has_world && (phase == PHASE_RUNNING || phase == PHASE_STOPPED))
        finish();
}

void job_after_finalize(void)
{
    step_take_waiting(end_finalize);
}

void job_expect_abort(void)
{
    store_never_wait();
}

/* Takes no lock: the thread that holds it may be waiting for ranks that will never come. */
void job_before_abort(void)
{
    struct guest guest;
    guest_enter(&guest);
    rescue_save();
    guest_leave(&guest);
}

static void open_session(void)
{
    open_sessions++;
    if (phase != PHASE_NEW || !recorder_settings()->enable)
        return;
    struct launch launch = launch_find();
    start_alone(&launch, true);
}

void job_after_session_init(void)
{
    step_take_waiting(open_session);
}

/* No one can tell that a session was the last before the process exits. */
static void close_session(void)
{
    if (--open_sessions > 0 || has_world || phase != PHASE_RUNNING)
        return;
    stop_recording(true);
    rescue_copy();
    phase = PHASE_RESTING;
}

void job_after_session_finalize(void)
{
    step_take(close_session);
}

bool job_has_started(void)
{
    return phase != PHASE_NEW;
}

static THREAD_LOCAL enum status flush_status;

static void flush(void)
{
    if (!*job.output.folder && recorder_settings()->enable)
        flush_status = status_fail(STATUS_BAD_INPUT, "the job has no output folder%s",
                                   phase == PHASE_NEW ? " before MPI_Init" : "");
    else if (phase == PHASE_RUNNING && !rescue_copy())
        flush_status = status_fail(STATUS_SYSTEM, "%s: %s", job.output.folder, strerror(errno));
}

enum status job_flush(void)
{
    flush_status = STATUS_OK;
    device_flush_all(false);
    step_take(flush);
    return flush_status;
}

const char *job_folder(void)
{
    return phase == PHASE_RUNNING && step_is_ours() ? job.output.folder : "";
}

static void leave(void)
{
    struct launch launch;
    if (phase == PHASE_NEW && alone_has_profile(&launch)) {
        start_alone(&launch, false);
        finish();
    } else if (phase == PHASE_NEW) {
        store_remove_file();
    } else if (phase == PHASE_RESTING || phase == PHASE_STOPPED) {
        finish();
    } else {
        rescue_save();
    }
}

static void wait_for_rank_0(void)
{
    if (job.rank > 0 && reduction == REDUCTION_DONE && phase == PHASE_FINISHED)
        helper_await(job.output.folder);
}

/* One that was forked before the first event has a live file of its own. */
static void leave_as_child(void)
{
    if (recorder_started() && *store_path() && recorder_process() == getpid())
        store_remove_file();
}

/* Such a process may have forbidden itself all system calls but its own. */
static bool has_nothing_to_leave(int status)
{
    if (phase == PHASE_FINISHED)
        return status == 0 || job.rank == 0;
    return phase == PHASE_NEW && !recorder_started() && !alone_is_very_process();
}

void job_at_exit(int status)
{
    if (has_nothing_to_leave(status))
        return;
    if (!step_is_ours())
        leave_as_child();
    else if (!step_try(leave))
        job_before_abort();
    else if (status != 0)
        step_try(wait_for_rank_0);
}

void job_at_unload(void)
{
    if (phase == PHASE_NEW && !has_world)
        loading_check_bypass();
}
