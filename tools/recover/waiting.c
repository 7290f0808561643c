#include "tools/recover/waiting.h"

#include "core/hash.h"
#include "core/profile/keys.h"
#include "core/waits/analysis.h"
#include "io/text/progress.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* Room for the analysis: for each call or link, and for each rank of the job, present or not. */
enum { BYTES_PER_ENTRY = 250, BYTES_PER_RANK = 4096 };

enum { MOST_STEPS = 100000000 }; /* of all analysts */

static const double mebibyte = 1 << 20;

struct job_waiting {
    int32_t size;
    struct wait_results *results;
    uint64_t *trees; /* a hash of each rank's nodes; 0 if it kept no log */
    char *warning;
};

struct rank_data {
    struct profile *profile;
    struct rank rank;
    struct rank_logs logs;
};

/* What cannot be read is passed over: the reading for the profile complains of it. */
static bool read_rank(const struct job_files *files, size_t index, struct rank_data *data)
{
    struct job_files quiet = *files;
    quiet.complain = NULL;
    progress_show("Reading the ranks' calls", index, files->rank_count);
    struct live_file file;
    if (!job_files_load(&quiet, files->ranks[index], &file, &(bool){0}))
        return false;
    enum status status = live_file_read(&file, 0, &data->profile, &data->rank, &data->logs);
    live_file_clear(&file);
    return !status;
}

static void clear_rank(struct rank_data *data)
{
    rank_logs_clear(&data->logs);
    rank_clear(&data->rank);
    profile_destroy(data->profile);
}

/* Not with the setting `waits` off, or from an earlier release. */
static bool has_logs(const struct rank_data *data)
{
    return data->logs.excerpt.run_end;
}

/* The bytes that it takes to analyse either kind of log. */
struct needs {
    double excerpts;
    double timelines; /* infinite if a rank has no whole one */
    bool any_logs;
};

static double bytes_for(const struct call_log *log)
{
    return ((double)log->call_count + log->link_count) * BYTES_PER_ENTRY;
}

/* Holds one rank at a time, so a job that is too large takes no memory. Once that is clear, the
 * ranks so far stand for the rest. */
static struct needs weigh(const struct job_files *files, double room)
{
    struct needs needs = {0};
    size_t read = 0;
    while (read < files->rank_count && needs.excerpts <= room) {
        struct rank_data data;
        if (!read_rank(files, read++, &data))
            continue;
        const struct call_log *timeline = &data.logs.timeline;
        needs.any_logs |= has_logs(&data);
        needs.excerpts += bytes_for(&data.logs.excerpt);
        needs.timelines += has_logs(&data) && timeline->is_whole ? bytes_for(timeline) : INFINITY;
        clear_rank(&data);
    }
    progress_end();
    double scale = (double)files->rank_count / (double)MAX(read, 1);
    double fixed = (double)files->note.ranks * BYTES_PER_RANK;
    return (struct needs){scale * needs.excerpts + fixed, scale * needs.timelines + fixed,
                          needs.any_logs};
}

static uint64_t hash_tree(const struct profile *profile)
{
    uint32_t *keys = node_keys(profile);
    uint64_t hash = keys ? hash_bytes(keys, profile->node_count * sizeof *keys) : 0;
    free(keys);
    return hash;
}

/* One for each rank of the job. */
static struct analyst **hire_analysts(struct job_waiting *waiting, const struct job_files *files,
                                      bool use_timelines)
{
    struct analyst **analysts = g_new0(struct analyst *, (size_t)waiting->size);
    for (size_t i = 0; i < files->rank_count; i++) {
        struct rank_data data;
        if (!read_rank(files, i, &data))
            continue;
        int32_t id = files->ranks[i];
        waiting->trees[id] = has_logs(&data) ? hash_tree(data.profile) : 0;
        struct call_log *log = use_timelines ? &data.logs.timeline : &data.logs.excerpt;
        analysts[id] = analyst_create(id, waiting->size, log, data.profile, &data.rank);
        clear_rank(&data);
    }
    progress_end();
    for (int32_t id = 0; id < waiting->size; id++)
        if (!analysts[id])
            analysts[id] = analyst_create(id, waiting->size, &(struct call_log){0}, NULL, NULL);
    return analysts;
}

static enum status analyse(struct job_waiting *waiting, const struct job_files *files,
                           bool use_timelines)
{
    waiting->size = files->note.ranks;
    waiting->results = g_new0(struct wait_results, (size_t)waiting->size);
    waiting->trees = g_new0(uint64_t, (size_t)waiting->size);
    g_autofree struct analyst **analysts = hire_analysts(waiting, files, use_timelines);
    struct bulletin heard;
    enum status status =
        analysts_run(analysts, waiting->size, MOST_STEPS / (uint64_t)waiting->size, &heard);
    for (int32_t id = 0; id < waiting->size; id++) {
        if (!status)
            status = analyst_finish(analysts[id], &heard, &waiting->results[id]);
        analyst_destroy(analysts[id]);
    }
    return status;
}

static char *too_large(const char *outcome, double bytes, int32_t mebibytes)
{
    return g_strdup_printf(
        "the waiting %s may take %.0f MiB, and --wait-memory of h5-report recover "
        "allows %d",
        outcome, ceil(bytes / mebibyte), mebibytes);
}

struct job_waiting *job_waiting_analyse(const struct job_files *files, int32_t mebibytes)
{
    struct job_waiting *waiting = g_new0(struct job_waiting, 1);
    double room = mebibytes * mebibyte;
    struct needs needs = weigh(files, room);
    if (!needs.any_logs)
        return waiting;
    if (needs.excerpts > room)
        waiting->warning = too_large("was not analysed: that", needs.excerpts, mebibytes);
    else if (analyse(waiting, files, needs.timelines <= room))
        waiting->warning = g_strdup("memory ran short, so the waiting was not analysed");
    else if (needs.timelines > room && isfinite(needs.timelines))
        waiting->warning = too_large("is estimated: measuring it", needs.timelines, mebibytes);
    return waiting;
}

enum status job_waiting_warn(const struct job_waiting *waiting, struct profile *profile)
{
    return waiting->warning ? profile_warn(profile, "%s", waiting->warning) : STATUS_OK;
}

void job_waiting_destroy(struct job_waiting *waiting)
{
    if (!waiting)
        return;
    for (int32_t id = 0; id < waiting->size; id++)
        wait_results_clear(&waiting->results[id]);
    g_free(waiting->results);
    g_free(waiting->trees);
    g_free(waiting->warning);
    g_free(waiting);
}

enum status job_waiting_apply(struct job_waiting *waiting, struct profile *profile,
                              struct rank *rank)
{
    if (rank->id >= waiting->size || waiting->trees[rank->id] != hash_tree(profile))
        return STATUS_OK;
    enum status status = wait_results_apply(&waiting->results[rank->id], profile, rank);
    wait_results_clear(&waiting->results[rank->id]);
    return status;
}
