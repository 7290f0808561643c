/* h5-report recover: turns what a job left into the profile and its reports. Data is removed only
 * once it is safe elsewhere, so this can be cut short and repeated at any point. */
#include "io/spool/leftovers.h"
#include "io/spool/spool.h"
#include "io/spool/strays.h"
#include "io/text/safe.h"
#include "tools/recover/commands.h"
#include "tools/recover/spooled.h"
#include "tools/recover/waiting.h"
#include "tools/recover/whereabouts.h"
#include "tools/viewer/command.h"
#include "tools/viewer/reports.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <sys/file.h>
#include <unistd.h>

#define PATIENCE UINT64_C(1000000000)

struct recovery {
    const char *folder;
    char *spool, *output, *live_dir;
    gboolean quiet, profile_only;
    int32_t wait_memory;
    struct announcement announcement;
};

static enum status write_reports(struct recovery *recovery, enum profile_age age,
                                 bool places_follow)
{
    if (recovery->profile_only)
        return STATUS_OK;
    recovery->announcement.quiet = recovery->quiet;
    recovery->announcement.places_follow = places_follow;
    return reports_write(recovery->folder, age, &recovery->announcement);
}

static void announce(const struct recovery *recovery)
{
    if (recovery->announcement.text)
        fputs(recovery->announcement.text, stderr);
}

/* The note goes first: with it, what is left of the rest would be taken for the whole. So would
 * a spool without its shares. */
static void remove_raw_data(const struct recovery *recovery, const struct survey *survey)
{
    folder_remove(recovery->folder, FOLDER_NOTE);
    job_files_remove(&survey->files);
    folder_remove(recovery->folder, FOLDER_SPOOL SPOOL_PARTIAL_SUFFIX);
    folder_remove(recovery->folder, FOLDER_SPOOL);
    share_files_remove(recovery->spool);
}

/* The end of every healthy job. With `only_complete`, leaves a spool that lacks ranks alone. */
static enum status write_from_spool(struct recovery *recovery, bool only_complete, bool *complete)
{
    /* Whatever is wrong with the chunks, the ranks' own records are still there. */
    *complete = !recovery->profile_only && share_files_exist(recovery->spool) &&
                !spooled_join_shares(recovery->folder);
    if (*complete)
        return write_reports(recovery, PROFILE_JOINED, false);
    enum status status = spooled_write(recovery->folder, only_complete, complete);
    return !status && (*complete || !only_complete) ? write_reports(recovery, PROFILE_NEW, false)
                                                    : status;
}

static bool any_rank_runs(const struct survey *survey)
{
    for (unsigned i = 0; i < survey->sightings->len; i++)
        if (g_array_index(survey->sightings, struct sighting, i).life == LIFE_RUNNING)
            return true;
    return false;
}

static void explain_incomplete(const struct survey *survey)
{
    const struct page page = page_of(stderr);
    page_blank(&page);
    page_styled(&page, STYLE_STRONG, "%s",
                survey->state == JOB_RUNNING
                    ? "The job is still running, so this is its profile so far. Its ranks are here:"
                    : "The job's data ends early. Its ranks were last seen here:");
    whereabouts_print_groups(survey, false, &page);
    whereabouts_print_knot(survey, PATIENCE, false, &page);
    whereabouts_print_missing(survey, &page);
}

static enum status explain_no_data(const struct recovery *recovery, struct survey *survey)
{
    const struct page page = page_of(stderr);
    whereabouts_print_complaints(survey, &page);
    whereabouts_print_missing(survey, &page);
    return survey_write(survey, recovery->output);
}

/* Only rank 0 records the name, and it may be missing. Live files can be read by their user alone,
 * and by root. */
static void name_user(struct profile *profile)
{
    if (geteuid() == 0 || profile_find_fact(profile, FACT_RUN, "user"))
        return;
    const struct passwd *user = getpwuid(geteuid());
    if (user)
        profile_set_fact(profile,
                         &(struct fact){.scope = FACT_RUN, .key = "user", .text = user->pw_name});
}

static enum status write_from_live_data(struct recovery *recovery, struct survey *survey,
                                        bool spooled)
{
    /* The folder then has all that this host knows, whatever becomes of the host. */
    enum status status = job_files_collect(&survey->files, &(size_t){0});
    if (!status)
        status = survey_take(survey, spooled ? recovery->spool : NULL, recovery->folder);
    if (status)
        return status;
    if (!survey->ranks->len)
        return explain_no_data(recovery, survey);
    name_user(survey->profile);
    status = survey_write(survey, recovery->output);
    bool complete = profile_is_complete(survey->profile);
    /* The reports read a tree of their own. */
    if (complete)
        g_clear_pointer(&survey->profile, profile_destroy);
    if (!status)
        status = write_reports(recovery, PROFILE_NEW, !complete);
    if (status)
        return status;
    /* A rank whose sessions have ended may start another. */
    if (complete && !any_rank_runs(survey))
        remove_raw_data(recovery, survey);
    announce(recovery);
    if (!complete && !recovery->quiet && !recovery->profile_only)
        explain_incomplete(survey);
    return STATUS_OK;
}

/* `opened` says whether the survey found a job. */
static enum status recover_job(struct recovery *recovery, struct survey *survey, enum status opened)
{
    bool spooled = folder_has(recovery->folder, FOLDER_SPOOL), complete = false;
    if (!spooled && opened)
        return opened;
    if (!opened && survey->state == JOB_ENDED) {
        folder_remove(recovery->folder, FOLDER_SPOOL SPOOL_PARTIAL_SUFFIX);
        if (folder_lacks(recovery->folder, FOLDER_SPOOL))
            share_files_remove(recovery->spool);
    }
    if (spooled) {
        enum status status = write_from_spool(recovery, !opened, &complete);
        if (status && (opened || status != STATUS_BAD_DATA))
            return status;
        complete &= !status;
    }
    if (!complete && !opened)
        return write_from_live_data(recovery, survey, spooled);
    if (complete)
        remove_raw_data(recovery, survey);
    announce(recovery);
    return STATUS_OK;
}

static enum status recover(struct recovery *recovery)
{
    const char *folder = recovery->folder;
    if (!folder_has_last_profile(folder)) {
        struct survey survey;
        enum status status = survey_open(&survey, folder, recovery->live_dir);
        survey.wait_memory = recovery->wait_memory;
        status = recover_job(recovery, &survey, status);
        survey_clear(&survey);
        /* Without locks, another recovery may have finished, and removed what this one read. */
        if (!status || !folder_has_last_profile(folder))
            return status;
    }
    share_files_remove(recovery->spool);
    enum status status = write_reports(recovery, PROFILE_OLD, false);
    if (!status)
        announce(recovery);
    return status;
}

/* The job may have died before it made the folder, or took it over from an earlier one. */
static enum status adopt_strays(const struct recovery *recovery)
{
    if (folder_has(recovery->folder, FOLDER_SPOOL))
        return STATUS_OK;
    const struct page page = page_of(stderr);
    g_autofree char *live_dir = survey_live_dir(recovery->live_dir);
    struct adoption adoption;
    enum status status = strays_adopt(recovery->folder, live_dir, &adoption);
    if (*adoption.moved)
        page_line(&page, "The earlier profile moved to %s", adoption.moved);
    if (*adoption.later) {
        g_autofree char *quoted = text_quote(adoption.later);
        page_styled(&page, STYLE_WARNING,
                    "warning: a later job died before it could choose a "
                    "folder other than this one.");
        page_line(&(struct page){.out = stderr}, "For its profile, run: h5-report recover %s",
                  quoted);
    }
    return status;
}

static enum status recover_in_turn(struct recovery *recovery)
{
    int lock = open(recovery->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0 && errno == ENOTDIR)
        return status_fail(STATUS_BAD_INPUT, "%s is not a folder. Name the job's output folder",
                           recovery->folder);
    if (lock < 0)
        return status_fail(STATUS_SYSTEM, "cannot open the folder %s: %s%s", recovery->folder,
                           g_strerror(errno), errno == ENOENT ? SURVEY_EARLY_DEATH : "");
    /* Some file systems have no locks. Outputs appear by rename, so they are whole there too. */
    leftovers_remove(recovery->folder, flock(lock, LOCK_EX) == 0);
    g_autofree char *spool = g_build_filename(recovery->folder, FOLDER_SPOOL, NULL);
    g_autofree char *output = g_build_filename(recovery->folder, FOLDER_PROFILE, NULL);
    recovery->spool = spool;
    recovery->output = output;
    enum status status = recover(recovery);
    free(recovery->announcement.text);
    close(lock);
    return status;
}

enum status recover_profile(const char *folder, const char *live_dir)
{
    g_autofree char *place = live_dir && *live_dir ? g_strdup(live_dir) : NULL;
    return recover_in_turn(&(struct recovery){.folder = folder,
                                              .live_dir = place,
                                              .profile_only = TRUE,
                                              .wait_memory = USUAL_WAIT_MEMORY});
}

static enum status recover_all(struct recovery *recovery)
{
    enum status status = adopt_strays(recovery);
    return status ? status : recover_in_turn(recovery);
}

/* It takes no turn, since all writers work at once, each on files of its own. */
static enum status prepare_share(const char *folder, const char *text)
{
    int32_t share = 0;
    enum status status = command_number("--share", text, 0, &share);
    return status ? status : spooled_prepare_share(folder, (uint32_t)share);
}

int recover_main(int argc, char **argv)
{
    struct recovery recovery = {.wait_memory = USUAL_WAIT_MEMORY};
    g_autofree char *wait_memory = NULL, *share = NULL;
    const GOptionEntry entries[] = {
        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &recovery.quiet, "Print only warnings and errors",
         NULL},
        {"profile-only", 0, 0, G_OPTION_ARG_NONE, &recovery.profile_only,
         "Write no text reports, and print only errors", NULL},
        SURVEY_LIVE_DIR_OPTION(&recovery.live_dir),
        {"wait-memory", 0, 0, G_OPTION_ARG_FILENAME, &wait_memory,
         "Analyse the waiting only if that takes at most N MiB, not 2048", "N"},
        {"share", 0, 0, G_OPTION_ARG_FILENAME, &share,
         "Only prepare share N of a large job, as its writer does", "N"},
        {0},
    };
    const struct usage usage = {
        .operands = "FOLDER",
        .least = 1,
        .most = 1,
        .description = "Makes the profile of a job that died, or whose ranks ran alone.",
        .options = entries};
    enum status status = command_parse(&usage, &argc, argv);
    if (!status)
        status = command_number("--wait-memory", wait_memory, 0, &recovery.wait_memory);
    if (!status)
        status = survey_expand_live_dir(&recovery.live_dir);
    if (!status) {
        recovery.folder = argv[1];
        status = share ? prepare_share(argv[1], share) : recover_all(&recovery);
    }
    g_free(recovery.live_dir);
    return command_exit(status);
}
