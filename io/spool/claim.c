#include "io/spool/claim.h"

#include "io/spool/leftovers.h"
#include "io/spool/spool.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { PAUSE_NANOSECONDS = 10000000, PAUSES_UNTIL_CROWDED = 100, PAUSES_UNTIL_STALE = 1000 };

static const char shares[] = FOLDER_SPOOL SHARES_SUFFIX;

/* The note goes last, so that a move cut short still leaves a folder that reads as a dead job's.
 * Shares go before their spool, for recovery would remove them if they were left without it. */
static const char *const job_files[] = {FOLDER_PROFILE, FOLDER_SUMMARY, FOLDER_RANKS, shares,
                                        FOLDER_SPOOL,   FOLDER_LIVE,    FOLDER_LATE,  FOLDER_NOTE};

static enum status fail_at(const char *path)
{
    return status_fail(STATUS_SYSTEM, "%s: %s", path, strerror(errno));
}

static enum status make_with_parents(const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", folder);
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST && errno != ENOTDIR) {
            int cause = errno;
            if (access(path, F_OK) != 0)
                return status_fail(STATUS_SYSTEM, "%s: %s", folder, strerror(cause));
        }
        *slash = '/';
    }
    return mkdir(folder, 0777) == 0 || errno == EEXIST ? STATUS_OK : fail_at(folder);
}

static bool belongs_to(const char *folder, const struct job_note *note)
{
    struct job_note found;
    return folder_read_note(folder, &found) == STATUS_OK && strcmp(found.job, note->job) == 0;
}

/* Hosts judge a folder differently, and so do early and late ranks. So the first to be refused
 * makes the next folder while it has the turn, and that decides for the others. */
static const char *find_earlier_refusal(const struct claim_terms *terms)
{
    return terms->next && access(terms->next, F_OK) == 0 ? "was in use when this job began" : NULL;
}

/* Stops waiting, with `claim->taken` or `claim->refusal` set, once another rank of the job has done
 * the work. Many parallel file systems have no flock, but on all of them only one mkdir succeeds.
 */
static enum status wait_for_turn(int place, const char *folder, const struct job_note *note,
                                 const struct claim_terms *terms, struct claim *claim)
{
    for (int pauses = 0;; pauses++) {
        /* Not at first: NFS remembers for a while that a name was missing. */
        const char *refusal = pauses >= PAUSES_UNTIL_CROWDED ? find_earlier_refusal(terms) : NULL;
        claim->taken = belongs_to(folder, note);
        claim->refusal = claim->taken ? NULL : refusal;
        if (claim->taken || claim->refusal || mkdirat(place, FOLDER_TURN, 0777) == 0)
            return STATUS_OK;
        if (errno != EEXIST || pauses > 2 * PAUSES_UNTIL_STALE)
            return fail_at(folder);
        /* A turn is a few renames, so by now its holder is dead. */
        if (pauses == PAUSES_UNTIL_STALE)
            unlinkat(place, FOLDER_TURN, AT_REMOVEDIR);
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
    }
}

/* When the file was written, in nanoseconds since 1970; 0 if it is not there. */
static uint64_t written_at(int place, const char *name)
{
    struct stat file;
    if (fstatat(place, name, &file, AT_SYMLINK_NOFOLLOW) != 0)
        return 0;
    return ((uint64_t)file.st_mtim.tv_sec * 1000000000 + (uint64_t)file.st_mtim.tv_nsec) | 1;
}

/* When a job last wrote here; 0 if none did. */
static uint64_t last_written(int place)
{
    const char *const signs[] = {FOLDER_PROFILE, FOLDER_SPOOL, FOLDER_NOTE};
    uint64_t latest = 0;
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        uint64_t date = written_at(place, signs[i]);
        latest = date > latest ? date : latest;
    }
    return latest;
}

uint64_t folder_last_written(const char *folder)
{
    int place = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (place < 0)
        return 0;
    uint64_t written = last_written(place);
    close(place);
    return written;
}

static const char *find_refusal(int place, const char *folder, uint64_t keep_since)
{
    struct job_note owner;
    if (folder_read_note(folder, &owner) == STATUS_OK) {
        enum job_state state = folder_job_state(folder, &owner);
        if (state == JOB_RUNNING)
            return "belongs to a job that is still running";
        if (state == JOB_ELSEWHERE)
            return "belongs to a job on another host, which may still be running";
    } else if (written_at(place, FOLDER_NOTE)) {
        return "has a " FOLDER_NOTE " that is not pmpiprof's";
    }
    uint64_t written = last_written(place);
    if (!written && (written_at(place, FOLDER_SUMMARY) || written_at(place, FOLDER_RANKS)))
        return "has a " FOLDER_SUMMARY " or " FOLDER_RANKS " that is not part of a profile";
    return written > keep_since ? CLAIM_SAME_LAUNCH : NULL;
}

/* The sibling is named after the time of what it holds, so that names sort by age. */
static enum status make_sibling(const char *folder, uint64_t written, char sibling[PATH_MAX])
{
    char date[32];
    time_t seconds = (time_t)(written / 1000000000);
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", localtime_r(&seconds, &(struct tm){0}));
    for (int number = 1;; number++) {
        int length = number == 1 ? snprintf(sibling, PATH_MAX, "%s-%s", folder, date)
                                 : snprintf(sibling, PATH_MAX, "%s-%s-%d", folder, date, number);
        errno = ENAMETOOLONG;
        if (length < PATH_MAX && mkdir(sibling, 0777) == 0)
            return STATUS_OK;
        if (errno != EEXIST)
            return status_fail(STATUS_SYSTEM, "%s: its earlier profile cannot move to %s: %s",
                               folder, sibling, strerror(errno));
    }
}

static enum status move_file(int place, const char *name, const char *sibling)
{
    char target[PATH_MAX];
    enum status status = folder_path(target, sibling, name);
    if (!status && renameat(place, name, AT_FDCWD, target) != 0 && errno != ENOENT)
        return fail_at(target);
    return status;
}

/* Whether `name` is the folder of a spawned job that has ended. Others may be the user's own. */
static bool is_spawned_profile(const char *folder, const char *name)
{
    char path[PATH_MAX];
    struct job_note note;
    return strncmp(name, FOLDER_SPAWN, strlen(FOLDER_SPAWN)) == 0 &&
           folder_path(path, folder, name) == STATUS_OK && folder_last_written(path) &&
           (folder_read_note(path, &note) != STATUS_OK ||
            folder_job_state(path, &note) == JOB_ENDED);
}

static enum status move_spawned(int place, const char *folder, const char *sibling)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return STATUS_OK;
    enum status status = STATUS_OK;
    for (const struct dirent *entry; !status && (entry = readdir(listing));)
        if (is_spawned_profile(folder, entry->d_name))
            status = move_file(place, entry->d_name, sibling);
    closedir(listing);
    return status;
}

static enum status move_earlier(int place, const char *folder, char sibling[PATH_MAX])
{
    uint64_t written = last_written(place);
    if (!written)
        return STATUS_OK;
    leftovers_tidy(folder, 0);
    unlinkat(place, FOLDER_SPOOL SPOOL_PARTIAL_SUFFIX, 0);
    enum status status = make_sibling(folder, written, sibling);
    if (!status)
        status = move_spawned(place, folder, sibling);
    for (size_t i = 0; !status && i < COUNT_OF(job_files); i++)
        status = move_file(place, job_files[i], sibling);
    if (status) {
        rmdir(sibling);
        sibling[0] = '\0';
    }
    return status;
}

static enum status claim_in_turn(int place, const char *folder, const struct job_note *note,
                                 const struct claim_terms *terms, struct claim *claim)
{
    claim->taken = belongs_to(folder, note);
    if (claim->taken)
        return STATUS_OK;
    claim->refusal = find_refusal(place, folder, terms->keep_since);
    if (!claim->refusal)
        claim->refusal = find_earlier_refusal(terms);
    else if (terms->next)
        mkdir(terms->next, 0777);
    if (claim->refusal)
        return STATUS_OK;
    enum status status = move_earlier(place, folder, claim->moved);
    if (!status)
        status = folder_write_note(folder, note);
    claim->taken = claim->first = !status;
    return status;
}

enum status folder_claim(const char *folder, const struct job_note *note,
                         const struct claim_terms *terms, struct claim *claim)
{
    *claim = (struct claim){0};
    enum status status = make_with_parents(folder);
    if (status)
        return status;
    int place = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (place < 0)
        return fail_at(folder);
    status = wait_for_turn(place, folder, note, terms, claim);
    if (!status && !claim->taken && !claim->refusal) {
        status = claim_in_turn(place, folder, note, terms, claim);
        unlinkat(place, FOLDER_TURN, AT_REMOVEDIR);
    }
    close(place);
    return status;
}
