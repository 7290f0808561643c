#include "io/spool/folder.h"

#include "core/live/place.h"
#include "core/live/writer.h"
#include "io/spool/live_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NOTE_SIZE = 2 * PATH_MAX };

enum status folder_path(char path[PATH_MAX], const char *folder, const char *name)
{
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX)
        return status_fail(STATUS_BAD_INPUT, "%s: %s", folder, strerror(ENAMETOOLONG));
    return STATUS_OK;
}

/* Appends the parts of `rest` one by one, and resolves each that exists. */
static enum status descend(char path[PATH_MAX], char *rest)
{
    char longer[PATH_MAX];
    for (const char *part; (part = strtok_r(rest, "/", &rest));) {
        if (strcmp(part, ".") == 0)
            continue;
        if (folder_path(longer, strcmp(path, "/") != 0 ? path : "", part))
            return STATUS_BAD_INPUT;
        if (!realpath(longer, path))
            memcpy(path, longer, sizeof longer);
    }
    return STATUS_OK;
}

enum status folder_resolve(const char *name, char path[PATH_MAX])
{
    if (realpath(name, path))
        return STATUS_OK;
    if (!realpath(*name == '/' ? "/" : ".", path))
        return status_fail(STATUS_SYSTEM, "%s: the working directory: %s", name, strerror(errno));
    char parts[PATH_MAX];
    if (snprintf(parts, sizeof parts, "%s", name) >= PATH_MAX || descend(path, parts))
        return status_fail(STATUS_BAD_INPUT, "%.200s...: %s", name, strerror(ENAMETOOLONG));
    return STATUS_OK;
}

bool folder_has(const char *folder, const char *name)
{
    char path[PATH_MAX];
    return !folder_path(path, folder, name) && access(path, F_OK) == 0;
}

bool folder_lacks(const char *folder, const char *name)
{
    char path[PATH_MAX];
    return !folder_path(path, folder, name) && access(path, F_OK) != 0 && errno == ENOENT;
}

bool folder_has_last_profile(const char *folder)
{
    return folder_has(folder, FOLDER_PROFILE) && !folder_has(folder, FOLDER_NOTE) &&
           !folder_has(folder, FOLDER_SPOOL);
}

void folder_remove(const char *folder, const char *name)
{
    char path[PATH_MAX];
    if (!folder_path(path, folder, name))
        (void)remove(path);
}

static bool name_copy(char path[PATH_MAX], const char *folder, const char *job, int rank)
{
    char name[LIVE_NAME_SIZE];
    return snprintf(path, PATH_MAX, "%s/" FOLDER_LIVE "/%s", folder, live_name(name, job, rank)) <
           PATH_MAX;
}

bool folder_has_copy(const char *folder, const char *job, int rank)
{
    char path[PATH_MAX];
    return name_copy(path, folder, job, rank) && access(path, F_OK) == 0;
}

/* `text` starts with a line end. False if the key is missing or its value does not fit. */
static bool read_text(const char *text, const char *key, char *value, size_t size)
{
    char start[32];
    int skip = snprintf(start, sizeof start, "\n%s:", key);
    const char *at = strstr(text, start);
    if (!at)
        return false;
    at += skip + (at[skip] == ' ');
    size_t length = strcspn(at, "\r\n");
    if (length >= size || !at[length])
        return false;
    memcpy(value, at, length);
    value[length] = '\0';
    return true;
}

/* 0 if it is missing or above `most`. */
static uint64_t read_number(const char *text, const char *key, uint64_t most)
{
    char digits[24], *end;
    if (!read_text(text, key, digits, sizeof digits))
        return 0;
    uint64_t number = strtoull(digits, &end, 10);
    return *end || number > most ? 0 : number;
}

static bool parse_note(const char *text, struct job_note *note)
{
    *note = (struct job_note){
        .ranks = (int)read_number(text, "ranks", INT_MAX),
        .alone = read_number(text, "alone", 1),
        .launch = read_number(text, "launch", UINT64_MAX),
        .pid = (int)read_number(text, "pid", INT_MAX),
        .mark.space = read_number(text, "pid_namespace", UINT64_MAX),
        .mark.start = read_number(text, "started", UINT64_MAX),
    };
    read_text(text, "boot", note->mark.boot, sizeof note->mark.boot);
    read_text(text, "live_dir", note->live_dir, sizeof note->live_dir);
    /* The id becomes part of file names. */
    return read_text(text, "job", note->job, sizeof note->job) && note->job[0] &&
           !strchr(note->job, '/') && read_text(text, "host", note->host, sizeof note->host) &&
           note->ranks > 0;
}

enum status folder_read_note(const char *folder, struct job_note *note)
{
    char path[PATH_MAX];
    enum status status = folder_path(path, folder, FOLDER_NOTE);
    if (status)
        return status;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return status_fail(STATUS_SYSTEM, "%s: %s", path, strerror(errno));
    char text[NOTE_SIZE] = "\n";
    ssize_t length = read(file, text + 1, sizeof text - 2);
    close(file);
    if (length < 0 || !parse_note(text, note))
        return status_fail(STATUS_BAD_DATA, "%s: it is damaged, or is not a note of pmpiprof",
                           path);
    return STATUS_OK;
}

static bool print_note(int file, const struct job_note *note)
{
    return dprintf(file,
                   "job: %s\nranks: %d\nalone: %d\nhost: %s\npid: %d\nboot: %s\n"
                   "pid_namespace: %" PRIu64 "\nstarted: %" PRIu64 "\nlaunch: %" PRIu64
                   "\nlive_dir: %s\n",
                   note->job, note->ranks, note->alone, note->host, note->pid, note->mark.boot,
                   note->mark.space, note->mark.start, note->launch,
                   strpbrk(note->live_dir, "\r\n") ? "" : note->live_dir) > 0;
}

enum status folder_write_note(const char *folder, const struct job_note *note)
{
    char path[PATH_MAX], draft[PATH_MAX];
    if (folder_path(path, folder, FOLDER_NOTE) || folder_path(draft, folder, FOLDER_NOTE_DRAFT))
        return STATUS_BAD_INPUT;
    unlink(draft);
    int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return status_fail(STATUS_SYSTEM, "%s: %s", folder, strerror(errno));
    bool printed = print_note(file, note);
    if (close(file) == 0 && printed && rename(draft, path) == 0)
        return STATUS_OK;
    enum status status = status_fail(STATUS_SYSTEM, "%s: %s", folder, strerror(errno));
    unlink(draft);
    return status;
}

static bool a_rank_still_records(const struct job_note *note)
{
    int place = note->live_dir[0] ? live_place_open(note->live_dir) : -1;
    if (place < 0)
        return false;
    DIR *listing = fdopendir(place);
    if (!listing) {
        close(place);
        return false;
    }
    size_t length = strlen(note->job);
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(listing));) {
        if (strncmp(entry->d_name, note->job, length) != 0 || entry->d_name[length] != '.')
            continue;
        int file = openat(place, entry->d_name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
        if (file >= 0) {
            found = live_file_in_use(file);
            close(file);
        }
    }
    closedir(listing);
    return found;
}

/* A rank that has finished goes on to run h5-report, unless it is one of several that are alone. */
static bool copy_shows_end(const char *folder, const struct job_note *note, int rank)
{
    char path[PATH_MAX];
    if (!name_copy(path, folder, note->job, rank))
        return false;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (file < 0)
        return false;
    struct live_header header;
    bool whole = read(file, &header, sizeof header) == sizeof header;
    close(file);
    return whole && header.ended && (!header.finished || (note->alone && note->ranks > 1));
}

static enum job_state state_from_afar(const char *folder, const struct job_note *note)
{
    for (int rank = 0; rank < note->ranks; rank++)
        if (!copy_shows_end(folder, note, rank))
            return JOB_ELSEWHERE;
    return JOB_ENDED;
}

enum job_state folder_job_state(const char *folder, const struct job_note *note)
{
    if (a_rank_still_records(note))
        return JOB_RUNNING;
    char host[HOST_SIZE] = "";
    gethostname(host, sizeof host - 1);
    if (strcmp(host, note->host) != 0)
        return state_from_afar(folder, note);
    struct process writer;
    bool found = process_find(note->pid, &writer);
    if (strcmp(writer.mark.boot, note->mark.boot) != 0)
        return JOB_ENDED;
    if (writer.mark.space != note->mark.space)
        return state_from_afar(folder, note);
    return found && writer.mark.start == note->mark.start ? JOB_RUNNING : JOB_ENDED;
}
