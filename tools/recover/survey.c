#include "tools/recover/survey.h"

#include "core/clock.h"
#include "core/read/read.h"
#include "io/spool/spool.h"
#include "io/text/progress.h"
#include "reduce/merge.h"
#include "tools/recover/waiting.h"
#include "tools/viewer/command.h"

enum { MOST_RANGES = 8, ROUNDING_NANOSECONDS = 1000000 };

static int compare_sightings(const void *a, const void *b)
{
    return ((const struct sighting *)a)->rank - ((const struct sighting *)b)->rank;
}

/* Another runtime's call is the program's own work. An MPI call may be in an overflow node. */
static bool is_in_mpi(const struct survey *survey, const struct position *position)
{
    if (!position->in_call || position->node == NONE)
        return false;
    enum node_kind kind = survey->profile->nodes[position->node].kind;
    return kind == NODE_MPI || !kind_is(kind, KIND_CALL);
}

static uint32_t last_call_of(const struct rank *rank)
{
    for (uint32_t i = 0; i < rank->predecessor_count; i++)
        if (rank->predecessors[i].node == NONE)
            return predecessor_call(&rank->predecessors[i]);
    return NONE;
}

/* `seen` is the main thread's sighting, should the rank have no position for it. */
static enum status add_rank(struct survey *survey, const struct rank *rank, struct sighting seen)
{
    seen.rank = rank->id;
    seen.finished = rank->finished;
    seen.threaded = rank->totals[TOTAL_THREAD_MPI] > 0;
    for (uint32_t i = 0; i < rank->position_count; i++)
        seen.threaded |= rank->positions[i].thread != 0 && is_in_mpi(survey, &rank->positions[i]);
    seen.previous = seen.position.node = seen.position.path = NONE;
    seen.position.peer = PEER_UNKNOWN;
    seen.position.tag = TAG_UNKNOWN;
    unsigned main_thread = survey->sightings->len;
    g_array_append_val(survey->sightings, seen);

    for (uint32_t i = 0; i < rank->position_count; i++) {
        struct sighting thread = seen;
        thread.position = rank->positions[i];
        thread.activity = is_in_mpi(survey, &thread.position) ? ACTIVITY_CALL : ACTIVITY_OUTSIDE;
        if (thread.position.thread == 0 && thread.activity == ACTIVITY_OUTSIDE)
            thread.previous = last_call_of(rank);
        if (thread.position.thread != 0)
            g_array_append_val(survey->sightings, thread);
        else if (thread.activity == ACTIVITY_CALL || seen.activity != ACTIVITY_FINALIZE)
            g_array_index(survey->sightings, struct sighting, main_thread) = thread;
    }
    g_array_append_val(survey->ranks, rank->id);
    return survey->shelf ? shelf_put(survey->shelf, rank) : STATUS_OK;
}

static enum status take_spool(struct survey *survey, const char *path)
{
    struct spool_reader *reader;
    enum status status = spool_open(path, &reader, &survey->profile);
    if (status == STATUS_BAD_DATA)
        survey->files.complain(status_message(), survey->files.context);
    if (status)
        return status == STATUS_BAD_DATA ? STATUS_OK : status;
    struct rank_source source = spool_ranks(reader);
    struct rank rank = {0};
    for (bool done = false;
         !status && !(status = source.next(source.context, &rank, &done)) && !done;)
        status = add_rank(survey, &rank,
                          (struct sighting){.life = LIFE_ENDED, .activity = ACTIVITY_FINALIZE});
    rank_clear(&rank);
    spool_close(reader);
    return status;
}

/* A rank that is killed leaves no date. A launcher ends all ranks within seconds, so the rank is
 * taken to have lived until the last sign of life of any. */
static uint64_t last_sign_of_life(const struct survey *survey)
{
    uint64_t latest = 0, now = clock_nanoseconds(CLOCK_REALTIME);
    for (size_t i = 0; i < survey->files.rank_count; i++) {
        struct live_file file;
        if (!job_files_load(&survey->files, survey->files.ranks[i], &file, &(bool){0}))
            continue;
        uint64_t date = live_last_seen(file.header, file.size);
        latest = date <= now ? MAX(latest, date) : latest;
        live_file_clear(&file);
    }
    return latest;
}

static enum life life_of(const struct survey *survey, const struct live_file *file, bool is_copy)
{
    if (file->in_use)
        return LIFE_RUNNING;
    if (!is_copy || file->header->ended || !file->header->seen_date || survey->state == JOB_ENDED)
        return LIFE_ENDED;
    bool is_here = strcmp(file->header->host, g_get_host_name()) == 0;
    return is_here && !process_find(file->header->pid, &(struct process){0}) ? LIFE_ENDED
                                                                             : LIFE_COPIED;
}

static struct sighting sight(const struct survey *survey, const struct live_file *file,
                             bool is_copy, uint64_t job_end)
{
    const struct live_header *header = file->header;
    struct sighting seen = {.life = life_of(survey, file, is_copy),
                            .activity = ACTIVITY_OUTSIDE,
                            .date = live_last_seen(header, file->size)};
    /* A copy of a running rank says nothing of what came after it. */
    if (header->seen_date + ROUNDING_NANOSECONDS < seen.date)
        seen.assumed = ticks_between(seen.date, job_end);
    seen.date += seen.assumed;
    if (header->run_end || header->finished) {
        uint64_t tick = MAX(header->run_end, header->stopped_at);
        double age = (double)ticks_between(header->first_date, seen.date) -
                     (double)ticks_between(header->first_ticks, tick) * header->tick_length;
        seen.activity = ACTIVITY_FINALIZE;
        seen.position.nanoseconds = age > 0 ? (uint64_t)age : 0;
    }
    return seen;
}

static enum status take_file(struct survey *survey, struct job_waiting *waiting,
                             const struct live_file *file, struct sighting seen)
{
    struct profile *part;
    struct rank rank;
    enum status status = live_file_read(file, seen.date, &part, &rank, NULL);
    if (status)
        return status;
    status = waiting ? job_waiting_apply(waiting, part, &rank) : STATUS_OK;
    if (status)
        profile_destroy(part);
    else
        status = profile_absorb_rank(&survey->profile, part, &rank);
    if (!status)
        status = add_rank(survey, &rank, seen);
    if (!status)
        status = profile_limit_warnings(survey->profile);
    rank_clear(&rank);
    return status;
}

static enum status take_files(struct survey *survey)
{
    const struct job_files *files = &survey->files;
    uint64_t job_end = survey->state == JOB_RUNNING ? 0 : last_sign_of_life(survey);
    size_t spooled = survey->ranks->len;
    struct job_waiting *waiting =
        survey->shelf ? job_waiting_analyse(files, survey->wait_memory) : NULL;
    enum status status = STATUS_OK;
    for (size_t i = 0; !status && i < files->rank_count; i++) {
        progress_show("Reading the ranks' live data", i, files->rank_count);
        int32_t id = files->ranks[i];
        struct live_file file;
        bool is_copy;
        if ((spooled && bsearch(&id, survey->ranks->data, spooled, sizeof id, compare_ranks)) ||
            !job_files_load(files, id, &file, &is_copy))
            continue;
        if (file.in_use)
            survey->state = JOB_RUNNING;
        status = take_file(survey, waiting, &file, sight(survey, &file, is_copy, job_end));
        live_file_clear(&file);
        if (status == STATUS_BAD_DATA) {
            status_fail(status, "the live data of rank %d: %s", id, status_message());
            files->complain(status_message(), files->context);
            status = STATUS_OK;
        }
    }
    progress_end();
    if (!status && waiting)
        status = job_waiting_warn(waiting, survey->profile);
    job_waiting_destroy(waiting);
    return status;
}

void survey_label_missing(GString *label, const struct survey *survey)
{
    const GArray *seen = survey->ranks;
    int64_t job_size = survey->profile->job_size, first = 0;
    g_string_append(label, job_size - seen->len == 1 ? "rank " : "ranks ");
    for (unsigned i = 0, ranges = 0; i <= seen->len; i++) {
        int64_t end = i < seen->len ? g_array_index(seen, int32_t, i) : job_size;
        if (first < end && ranges == MOST_RANGES) {
            g_string_append(label, ",...");
            return;
        }
        if (first < end)
            g_string_append_printf(label, "%s%d", ranges++ ? "," : "", (int)first);
        if (first + 1 < end)
            g_string_append_printf(label, "-%d", (int)(end - 1));
        first = end + 1;
    }
}

static enum status add_warnings(struct survey *survey)
{
    enum status status = STATUS_OK;
    for (unsigned i = 0; !status && i < survey->complaints->len; i++)
        status = profile_warn(survey->profile, "%s", (const char *)survey->complaints->pdata[i]);
    if (status || survey->ranks->len == survey->profile->job_size)
        return status;
    g_autoptr(GString) missing = g_string_new(NULL);
    survey_label_missing(missing, survey);
    return profile_warn(survey->profile, "there is no data of %s", missing->str);
}

enum status survey_take(struct survey *survey, const char *spool, const char *scratch)
{
    enum status status = scratch ? shelf_create(scratch, &survey->shelf) : STATUS_OK;
    if (!status && spool)
        status = take_spool(survey, spool);
    if (status)
        return status;
    if (!survey->profile && !(survey->profile = profile_create()))
        return status_no_memory();
    survey->profile->job_size = MAX(survey->profile->job_size, (uint32_t)survey->files.note.ranks);
    status = take_files(survey);
    g_array_sort(survey->ranks, compare_ranks);
    g_array_sort(survey->sightings, compare_sightings);
    if (!status)
        status = add_warnings(survey);
    if (!status && survey->shelf)
        survey->causes = causes_create(survey->profile);
    return status ? status : command_resolve(survey->profile);
}

enum status survey_write(struct survey *survey, const char *path)
{
    if (!survey->ranks->len)
        return status_fail(STATUS_BAD_DATA, "%s: no rank's data can be read from this host",
                           survey->files.folder);
    return shelf_write_profile(survey->shelf, survey->profile, survey->causes, path);
}
