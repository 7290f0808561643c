#include "libpmpi/job/output.h"

#include "core/clock.h"
#include "core/hash.h"
#include "core/live/place.h"
#include "core/live/store.h"
#include "core/record/recorder.h"
#include "io/spool/claim.h"
#include "io/spool/strays.h"
#include "libpmpi/job/guest.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

enum { MOST_NAMES = 1000, NAME_SIZE = 128 };

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-."

struct search {
    struct job *job;
    bool alone;
    uint64_t key;        /* the job's id comes from it */
    uint64_t keep_since; /* see folder_claim() */
    char wanted[PATH_MAX];
    const char *refusal; /* why the job got another name than the wanted one */
    struct claim claim;
};

static uint64_t random_key(void)
{
    uint64_t key = 0;
    if (getrandom(&key, sizeof key, GRND_NONBLOCK) != sizeof key)
        key = hash_add((uint64_t)getpid(), clock_nanoseconds(CLOCK_REALTIME));
    return key;
}

static void make_id(char id[JOB_ID_SIZE], uint64_t key, int attempt)
{
    snprintf(id, JOB_ID_SIZE, "%012" PRIx64, hash_add(key, (uint64_t)attempt + 1) >> 16);
}

/* Ranks that are alone share neither a clock nor, always, a program. */
static void name_default(char name[NAME_SIZE], const char *id, bool for_lone_ranks)
{
    const char *program = program_invocation_short_name;
    char date[32];
    time_t now = time(NULL);
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", localtime_r(&now, &(struct tm){0}));
    if (settings_only_archives(recorder_settings()))
        snprintf(name, NAME_SIZE, FOLDER_WORK "%s", id);
    else if (for_lone_ranks)
        snprintf(name, NAME_SIZE, "pmpiprof-%s", id);
    else
        snprintf(name, NAME_SIZE, "pmpiprof-%.32s-%s-%.4s",
                 program[strspn(program, NAME_LETTERS)] ? "job" : program, date, id);
}

static struct job_note describe(const struct job *job, bool alone)
{
    struct job_note note = {.ranks = job->size, .alone = alone, .pid = getpid()};
    note.launch = launch_find().key;
    struct process self;
    process_find(note.pid, &self);
    note.mark = self.mark;
    memcpy(note.job, job->output.id, sizeof note.job);
    gethostname(note.host, sizeof note.host - 1);
    struct phrase live = store_folder();
    snprintf(note.live_dir, sizeof note.live_dir, "%.*s", (int)live.length, live.start);
    return note;
}

struct file_search {
    char name[LIVE_NAME_SIZE];
    bool found;
};

static void look_in(const char *place, void *context)
{
    struct file_search *search = context;
    search->found |= folder_has(place, search->name);
}

/* One that was killed has left no copy, but its live file has the name that this one would take. */
static bool rank_has_data(const char *folder, const char *id, int rank)
{
    struct file_search search = {0};
    live_name(search.name, id, rank);
    live_place_visit(recorder_settings()->live_dir, look_in, &search);
    return search.found || folder_has_copy(folder, id, rank);
}

static bool name_attempt(char path[PATH_MAX], const char *wanted, const char *id, int attempt)
{
    return snprintf(path, PATH_MAX, "%s%s%.*s", wanted, attempt ? "-" : "",
                    attempt ? 5 + attempt : 0, id) < PATH_MAX;
}

static enum status claim_name(struct search *search, int attempt)
{
    struct destination *output = &search->job->output;
    if (attempt > 0 && search->alone)
        make_id(output->id, search->key, attempt);
    if (!name_attempt(output->folder, search->wanted, output->id, attempt))
        return status_fail(STATUS_SYSTEM, "%s: %s", search->wanted, strerror(ENAMETOOLONG));
    struct claim_terms terms = {.keep_since = search->keep_since};
    char next_id[JOB_ID_SIZE], next[PATH_MAX];
    make_id(next_id, search->key, attempt + 1);
    if (search->alone && search->job->size > 1 &&
        name_attempt(next, search->wanted, next_id, attempt + 1))
        terms.next = next;
    struct job_note note = describe(search->job, search->alone);
    enum status status = folder_claim(output->folder, &note, &terms, &search->claim);
    /* Another process of this rank has been here, such as the one before it in a script. */
    if (search->claim.taken && search->alone &&
        rank_has_data(output->folder, output->id, search->job->rank))
        search->claim = (struct claim){.refusal = CLAIM_SAME_LAUNCH};
    return status;
}

static enum status claim_near(struct search *search, const char *name)
{
    search->refusal = NULL;
    enum status status = folder_resolve(name, search->wanted);
    for (int attempt = 0; !status && attempt < MOST_NAMES; attempt++) {
        status = claim_name(search, attempt);
        if (search->claim.taken)
            return STATUS_OK;
        if (!search->refusal)
            search->refusal = search->claim.refusal;
    }
    return status ? status : status_fail(STATUS_SYSTEM, "%s %s", search->wanted, search->refusal);
}

static enum status claim_wanted(struct search *search, const char *default_name)
{
    const char *output = recorder_settings()->output;
    if (!search->job->spawned || !*output)
        return claim_near(search, *output ? output : default_name);
    char name[NAME_SIZE], path[PATH_MAX];
    snprintf(name, sizeof name, FOLDER_SPAWN "%s", search->job->output.id);
    enum status status = folder_path(path, output, name);
    return status ? status : claim_near(search, path);
}

/* Beside this process's live file, if it has one. */
static enum status name_local(char path[PATH_MAX], const char *name)
{
    char place[PATH_MAX];
    struct phrase live = store_folder();
    if (live.length)
        snprintf(place, sizeof place, "%.*s", (int)live.length, live.start);
    else if (live_place_make(recorder_settings()->live_dir, place) && live_place_make("", place))
        return STATUS_SYSTEM;
    return folder_path(path, place, name);
}

static enum status claim_local(struct search *search, const char *name)
{
    char path[PATH_MAX];
    enum status status = name_local(path, name);
    return status ? status : claim_near(search, path);
}

static enum status claim_fallback(struct search *search, const char *name)
{
    if (!settings_only_archives(recorder_settings()) && claim_near(search, name) == STATUS_OK)
        return STATUS_OK;
    return claim_local(search, name);
}

static void fall_back(struct search *search, const char *name)
{
    struct job *job = search->job;
    char cause[PATH_MAX];
    snprintf(cause, sizeof cause, "%s", status_message());
    if (claim_fallback(search, name) != STATUS_OK) {
        job->output.folder[0] = '\0';
        if (job->rank == 0)
            guest_say("cannot write to %s. No other folder can be written either, so there will "
                      "be no profile",
                      cause);
    } else if (search->claim.first) {
        guest_say("cannot write to %s. The profile goes to %s instead", cause, job->output.folder);
    }
}

/* The program may change its directory. No process of the job looks at the archive itself, since a
 * file server that does not answer would hold it. */
static void anchor_archive(void)
{
    static struct settings anchored; /* too large for a small thread's stack */
    const struct settings *settings = recorder_settings();
    char here[PATH_MAX];
    if (!settings_archives(settings) || *settings->archive == '/' || !getcwd(here, sizeof here))
        return;
    anchored = *settings;
    if (folder_path(anchored.archive, here, settings->archive) == STATUS_OK)
        recorder_change_settings(&anchored);
}

static void choose(struct search *search)
{
    char name[NAME_SIZE];
    anchor_archive();
    bool is_local = settings_only_archives(recorder_settings());
    make_id(search->job->output.id, search->key, 0);
    name_default(name, search->job->output.id, search->alone && search->job->size > 1);
    if ((is_local ? claim_local(search, name) : claim_wanted(search, name)) != STATUS_OK)
        fall_back(search, name);
    else if (search->refusal && search->claim.first && !is_local)
        guest_say("%s %s, so this profile goes to %s", search->wanted, search->refusal,
                  search->job->output.folder);
    if (search->claim.moved[0] && !recorder_settings()->quiet)
        guest_say("the earlier profile moved to %s", search->claim.moved);
    search->job->wrote_note = search->claim.first;
}

static bool note_is_ours(const struct job *job)
{
    struct job_note note;
    return job->output.folder[0] && folder_read_note(job->output.folder, &note) == STATUS_OK &&
           strcmp(note.job, job->output.id) == 0;
}

void output_choose(struct job *job)
{
    struct job_note note = describe(job, false);
    if (note_is_ours(job) && folder_write_note(job->output.folder, &note) == STATUS_OK)
        return;
    struct search search = {.job = job, .key = random_key(), .keep_since = UINT64_MAX};
    choose(&search);
}

void output_follow(struct job *job)
{
    char name[NAME_SIZE];
    if (!settings_only_archives(recorder_settings()))
        return;
    name_default(name, job->output.id, false);
    if (name_local(job->output.folder, name) != STATUS_OK)
        job->output.folder[0] = '\0';
}

void output_choose_alone(struct job *job, const struct launch *launch)
{
    struct search search = {.job = job,
                            .alone = true,
                            .key = job->size > 1 ? launch->key : random_key(),
                            .keep_since = launch->began};
    choose(&search);
}

enum status output_plan(const struct launch *launch, struct destination *output)
{
    const char *wanted = recorder_settings()->output;
    char name[NAME_SIZE];
    *output = (struct destination){0};
    make_id(output->id, launch->size > 1 ? launch->key : random_key(), 0);
    name_default(name, output->id, launch->size > 1);
    if (settings_only_archives(recorder_settings()))
        return name_local(output->folder, name);
    return folder_resolve(*wanted ? wanted : name, output->folder);
}

bool output_used_by_launch(const struct launch *launch)
{
    struct destination output;
    struct live_plan plan = {.launch = launch->key, .began = launch->began, .rank = launch->rank};
    if (strays_include(recorder_settings()->live_dir, &plan))
        return true;
    if (output_plan(launch, &output) != STATUS_OK)
        return false;
    /* Among several ranks, a recent note may be the work of another one. */
    return launch->size > 1 ? rank_has_data(output.folder, output.id, launch->rank)
                            : folder_last_written(output.folder) > launch->began;
}

void output_confirm(struct job *job)
{
    if (!job->output.folder[0] || note_is_ours(job))
        return;
    /* Whatever is there now is newer than this job, and stays. */
    struct search search = {.job = job, .keep_since = 0};
    char folder[PATH_MAX], name[NAME_SIZE];
    memcpy(folder, job->output.folder, sizeof folder);
    name_default(name, job->output.id, false);
    if (claim_near(&search, folder) != STATUS_OK)
        fall_back(&search, name);
    else if (search.refusal)
        guest_say("%s was taken over while the job ran, so this profile goes to %s", folder,
                  job->output.folder);
}

void output_withdraw(const struct job *job)
{
    char note[PATH_MAX];
    if (job->wrote_note && folder_path(note, job->output.folder, FOLDER_NOTE) == STATUS_OK) {
        unlink(note);
        rmdir(job->output.folder);
    }
}
