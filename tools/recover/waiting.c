#include "tools/recover/waiting.h"

#include "core/hash.h"
#include "core/profile/keys.h"
#include "core/waits/analysis.h"
#include "io/text/progress.h"

#include <glib.h>
#include <stdlib.h>

/* Calls and links of all ranks, which take about 250 bytes each; and steps of all analysts. */
enum { MOST_ENTRIES = 8000000, MOST_STEPS = 100000000 };

struct job_waiting {
    int32_t size;
    struct analyst **analysts;
    struct wait_results *results;
    uint64_t *trees; /* a hash of each rank's nodes; 0 if it kept no log */
};

enum source { FROM_TIMELINES, FROM_EXCERPTS };

static uint64_t hash_tree(const struct profile *profile)
{
    uint32_t *keys = node_keys(profile);
    uint64_t hash = keys ? hash_bytes(keys, profile->node_count * sizeof *keys) : 0;
    free(keys);
    return hash;
}

static void dismiss_analysts(struct job_waiting *waiting)
{
    for (int32_t id = 0; id < waiting->size; id++)
        g_clear_pointer(&waiting->analysts[id], analyst_destroy);
}

/* False if the rank has data, but no log of that source. What cannot be read is passed over. */
static bool add_analyst(struct job_waiting *waiting, const struct job_files *files, int32_t id,
                        enum source source, size_t *entries)
{
    struct live_file file;
    struct profile *profile;
    struct rank rank;
    struct rank_logs logs;
    if (!job_files_load(files, id, &file, &(bool){0}))
        return true;
    enum status status = live_file_read(&file, 0, &profile, &rank, &logs);
    live_file_clear(&file);
    if (status)
        return true;
    struct call_log *log = source == FROM_TIMELINES ? &logs.timeline : &logs.excerpt;
    /* With the setting `waits` off there is no excerpt. */
    bool has_log = source == FROM_EXCERPTS || (log->is_whole && logs.excerpt.run_end);
    *entries += (size_t)log->call_count + log->link_count;
    waiting->trees[id] = logs.excerpt.run_end ? hash_tree(profile) : 0;
    if (has_log && *entries <= MOST_ENTRIES)
        waiting->analysts[id] = analyst_create(id, waiting->size, log, profile, &rank);
    rank_logs_clear(&logs);
    rank_clear(&rank);
    profile_destroy(profile);
    return has_log;
}

static bool add_analysts(struct job_waiting *waiting, const struct job_files *files,
                         enum source source)
{
    struct job_files quiet = *files;
    quiet.complain = NULL; /* the reading for the profile does that */
    size_t entries = 0;
    bool added = true;
    for (size_t i = 0; added && i < files->rank_count; i++) {
        progress_show("Reading the ranks' calls", i, files->rank_count);
        added = add_analyst(waiting, &quiet, files->ranks[i], source, &entries) &&
                entries <= MOST_ENTRIES;
    }
    progress_end();
    if (!added)
        dismiss_analysts(waiting);
    return added;
}

static enum status analyse(struct job_waiting *waiting)
{
    for (int32_t id = 0; id < waiting->size; id++)
        if (!waiting->analysts[id])
            waiting->analysts[id] =
                analyst_create(id, waiting->size, &(struct call_log){0}, NULL, NULL);
    struct bulletin heard;
    enum status status = analysts_run(waiting->analysts, waiting->size,
                                      MOST_STEPS / (uint64_t)waiting->size, &heard);
    for (int32_t id = 0; !status && id < waiting->size; id++)
        status = analyst_finish(waiting->analysts[id], &heard, &waiting->results[id]);
    return status;
}

struct job_waiting *job_waiting_analyse(const struct job_files *files)
{
    struct job_waiting *waiting = g_new0(struct job_waiting, 1);
    enum { MOST_RANKS = 1 << 17 };
    waiting->size = files->rank_count && files->note.ranks <= MOST_RANKS ? files->note.ranks : 0;
    waiting->analysts = g_new0(struct analyst *, (size_t)waiting->size);
    waiting->results = g_new0(struct wait_results, (size_t)waiting->size);
    waiting->trees = g_new0(uint64_t, (size_t)waiting->size);
    if (!waiting->size)
        return waiting;
    if (!add_analysts(waiting, files, FROM_TIMELINES) &&
        !add_analysts(waiting, files, FROM_EXCERPTS))
        files->complain("the waiting was not analysed: the ranks recorded more than 8 million "
                        "calls and messages for it, which is too much for one process",
                        files->context);
    else if (analyse(waiting))
        files->complain("memory ran short, so the waiting was not analysed", files->context);
    dismiss_analysts(waiting);
    return waiting;
}

void job_waiting_destroy(struct job_waiting *waiting)
{
    if (!waiting)
        return;
    for (int32_t id = 0; id < waiting->size; id++)
        wait_results_clear(&waiting->results[id]);
    g_free(waiting->analysts);
    g_free(waiting->results);
    g_free(waiting->trees);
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
