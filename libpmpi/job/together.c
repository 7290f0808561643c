#include "libpmpi/job/together.h"

#include "core/clock.h"
#include "core/event/threads.h"
#include "core/record/energy.h"
#include "core/run/run.h"
#include "io/spool/spooling.h"
#include "libpmpi/job/guest.h"
#include "libpmpi/job/helper.h"
#include "libpmpi/job/job_energy.h"
#include "libpmpi/job/output.h"
#include "reduce/clocks.h"
#include "reduce/exchange.h"
#include "reduce/waiting.h"

#include <malloc.h>
#include <string.h>
#include <sys/resource.h>

enum { SECONDS_OF_PATIENCE = 10, PAUSE_NANOSECONDS = 1000000, LARGE_TREE = 50000 };

/* A rank without the profiler never joins in. A nonblocking call cannot be mistaken for one of that
 * rank's own blocking ones, and leaves the others free to say why they wait. */
static bool duplicate_world(struct job *job)
{
    MPI_Request request;
    int done = 0, result = pmpi.Comm_idup(MPI_COMM_WORLD, &job->comm, &request);
    uint64_t began = clock_nanoseconds(CLOCK_MONOTONIC);
    for (bool said = false; result == MPI_SUCCESS && !done;) {
        result = pmpi.Test(&request, &done, MPI_STATUS_IGNORE);
        uint64_t seconds = (clock_nanoseconds(CLOCK_MONOTONIC) - began) / NANOSECONDS_PER_SECOND;
        if (seconds > 0)
            nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
        /* Any rank may be the lowest that waits, and they should not all speak at once. */
        if (!said && seconds >= SECONDS_OF_PATIENCE * ((uint64_t)job->rank + 1)) {
            guest_say("rank %d is still waiting in MPI_Init for other ranks. Every rank must load "
                      "the profiler; to profile only some, use pmpiprof --alone",
                      job->rank);
            said = true;
        }
    }
    if (result == MPI_SUCCESS)
        pmpi.Comm_set_errhandler(job->comm, MPI_ERRORS_RETURN);
    else
        job->comm = MPI_COMM_NULL;
    return result == MPI_SUCCESS;
}

static void align_clocks(const struct job *job, bool after_run)
{
    if (!job->traces && !job->analyses_waits)
        return;
    struct clock_offset found = clocks_compare(job->comm, job->date_offset);
    if (found.known)
        recorder_align_clock(after_run, found.offset, found.error);
}

/* What rank 0 tells the others. */
struct decisions {
    struct settings settings;
    struct destination output;
    bool measures_energy;
};

static void decide(struct job *job, struct decisions *decisions)
{
    if (recorder_settings()->enable)
        output_choose(job);
    const struct settings *settings = recorder_settings();
    decisions->settings = *settings;
    decisions->output = job->output;
    decisions->measures_energy = settings->enable &&
                                 strcmp(settings->energy_meter, SETTING_OFF) != 0 &&
                                 job_energy_plan(job, settings->energy_meter);
}

void together_start(struct job *job)
{
    static struct decisions shared;
    if (!duplicate_world(job))
        return;
    if (job->rank == 0)
        decide(job, &shared);
    pmpi.Bcast(&shared, sizeof shared, MPI_BYTE, 0, job->comm);
    run_adopt_settings(&shared.settings);
    if (strcmp(job->output.id, shared.output.id) != 0)
        output_withdraw(job);
    job->output = shared.output;
    if (job->rank > 0 && shared.settings.enable)
        output_follow(job);
    job->measures_energy = shared.measures_energy;
    if (job->measures_energy)
        energy_start(shared.settings.energy_meter);
    job->traces = shared.settings.enable && shared.settings.trace;
    job->analyses_waits = shared.settings.enable && shared.settings.waits;
    /* The folder of a job that only archives is each host's own. */
    if (!settings_only_archives(&shared.settings))
        job->share_size = shares_choose_size((uint32_t)job->size, shared.settings.writer_ranks);
    job->date_offset = clock_nanoseconds(CLOCK_REALTIME) - clock_nanoseconds(CLOCK_MONOTONIC);
    align_clocks(job, false);
    if (!shared.settings.enable)
        pmpi.Comm_free(&job->comm);
}

static struct exchange_sink start_spooling(const struct job *job, struct spooling *spooling)
{
    spooling_start(spooling, job->output.folder, job->output.id, job->share_size, job->rank == 0);
    return (struct exchange_sink){.put_profile = spooling_put,
                                  .put_rank = spooling_put,
                                  .commit = spooling_commit,
                                  .context = spooling,
                                  .share_size = job->share_size,
                                  .open_share = spooling_open_share,
                                  .close_share = spooling_close_share,
                                  .finds_share = spooling_finds_share,
                                  .put_shares = spooling_put_shares};
}

/* The writers' helpers run while MPI can still tell rank 0 that they have ended. */
static void prepare_shares(const struct job *job, bool has_own)
{
    /* The program may have changed this on rank 0 since MPI_Init. */
    uint64_t seconds = recorder_settings()->helper_seconds;
    if (exchange_broadcast(job->comm, &seconds, sizeof seconds) && has_own)
        helper_prepare_share(job->output.folder, (uint32_t)job->rank / job->share_size, seconds);
    exchange_meet(job->comm);
}

/* Ranks whose names differ make a tree far larger than any one's. Its further paths may take a
 * quarter of what the run took, less what reading the rank's own needs. A few always have room, for
 * hardly two ranks make quite the same calls. */
static uint64_t affordable_paths(uint64_t peak_bytes, uint64_t own_paths)
{
    enum { ALWAYS_AFFORDABLE = 100000, LEAST_FURTHER = 4000 };
    enum { BYTES_TO_READ_PATH = 64, BYTES_OF_MERGED_PATH = 256 };
    if (recorder_settings()->max_nodes > DEFAULT_MAX_NODES)
        return UINT64_MAX; /* the user asked for them */
    uint64_t spare = peak_bytes / 4, needed = own_paths * BYTES_TO_READ_PATH;
    uint64_t further = (spare > needed ? spare - needed : 0) / BYTES_OF_MERGED_PATH;
    uint64_t paths = own_paths + (further > LEAST_FURTHER ? further : LEAST_FURTHER);
    return paths > ALWAYS_AFFORDABLE ? paths : ALWAYS_AFFORDABLE;
}

/* Over TCP, MPI_Finalize of MPICH 4.0 with UCX hangs if one rank disconnects while another is still
 * in an earlier call. The reduction's last message makes that likely, and so would a barrier. UCX
 * may use TCP within one host too, and MPI does not say whether it does. */
void together_let_others_catch_up(const struct job *job)
{
#ifdef MPICH_VERSION
    if (job->size > 1)
        nanosleep(&(struct timespec){.tv_nsec = 20L * PAUSE_NANOSECONDS}, NULL);
#else
    (void)job;
#endif
}

enum reduction together_finish(struct job *job)
{
    uint64_t microjoules = energy_used();
    align_clocks(job, true);
    if (job->rank == 0)
        output_confirm(job);
    struct profile *profile = NULL;
    struct rank rank = {0};
    struct rusage run;
    getrusage(RUSAGE_SELF, &run);
    threads_empty_tables();
    struct rank_logs logs = {0};
    bool has_data = run_snapshot(&profile, &rank, job->analyses_waits ? &logs : NULL) == STATUS_OK;
    if (job->measures_energy)
        job_energy_finish(job, has_data ? profile : NULL, microjoules);
    if (job->analyses_waits)
        waiting_analyse(job->comm, &logs, job->traces ? recorder_settings()->trace_memory : 0,
                        has_data ? profile : NULL, has_data ? &rank : NULL);
    uint32_t own_paths = has_data ? profile->node_count : 0;
    uint64_t affordable = affordable_paths((uint64_t)run.ru_maxrss * 1024, own_paths);
    static struct spooling spool;
    const struct exchange_sink sink = start_spooling(job, &spool);
    enum status status =
        exchange_reduce(job->comm, has_data ? profile : NULL, has_data ? &rank : NULL,
                        recorder_settings(), affordable, &sink);
    if (job->rank == 0 && !spool.committed && job->output.folder[0])
        helper_explain(job->output.folder, status_message());
    spooling_end(&spool);
    /* The helper may need the memory that the tree had. */
    if (own_paths > LARGE_TREE)
        malloc_trim(0);
    if (job->share_size)
        prepare_shares(job, !status && spool.saved_share);
    pmpi.Comm_free(&job->comm);
    return !status ? REDUCTION_DONE : spool.committed ? REDUCTION_PARTIAL : REDUCTION_FAILED;
}
