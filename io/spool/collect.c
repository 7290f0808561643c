#include "io/spool/collect.h"

#include "core/array.h"
#include "core/live/place.h"
#include "core/live/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static void complain(const struct job_files *files)
{
    if (files->complain)
        files->complain(status_message(), files->context);
}

static const char *name_of(const struct job_files *files, int32_t rank, char name[LIVE_NAME_SIZE])
{
    return live_name(name, files->note.job, rank);
}

/* The rank whose file, or unfinished copy, has this name; or -1. */
static int32_t rank_named(const struct job_files *files, const char *name)
{
    size_t length = strlen(files->note.job);
    if (strncmp(name, files->note.job, length) != 0 || name[length] != '.')
        return -1;
    long rank = strtol(name + length + 1, NULL, 10);
    if (rank < 0 || rank >= files->note.ranks)
        return -1;
    char own[LIVE_NAME_SIZE];
    name_of(files, (int32_t)rank, own);
    return strncmp(name, own, strlen(own)) == 0 ? (int32_t)rank : -1;
}

static bool has_file(const struct live_folder *folder, const char *name)
{
    return fstatat(folder->descriptor, name, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) == 0;
}

static void add_place(const char *path, void *context)
{
    struct job_files *files = context;
    for (int i = 0; i < files->place_count; i++)
        if (strcmp(files->places[i].path, path) == 0)
            return;
    if (files->place_count == MOST_PLACES)
        return;
    struct live_folder *place = &files->places[files->place_count++];
    snprintf(place->path, sizeof place->path, "%s", path);
    place->descriptor = live_place_open(path);
    if (place->descriptor < 0)
        complain(files);
}

static enum status open_copies(struct job_files *files)
{
    struct live_folder *copies = &files->copies;
    copies->descriptor = open(copies->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (copies->descriptor >= 0)
        return STATUS_OK;
    return status_fail(STATUS_SYSTEM, "%s: %s", copies->path,
                       errno == ENOTDIR ? "it is a link or a file, not a folder" : strerror(errno));
}

/* False if memory is short. */
static bool list_ranks(struct job_files *files, const struct live_folder *folder, size_t *capacity)
{
    bool whole = true;
    DIR *listing = listing_start(folder->descriptor);
    for (const char *name; (name = listing_next(listing));) {
        int32_t rank = rank_named(files, name);
        char own[LIVE_NAME_SIZE];
        if (rank < 0 || strcmp(name, name_of(files, rank, own)) != 0)
            continue;
        int32_t *ranks = array_reserve(files->ranks, capacity, files->rank_count + 1, sizeof rank);
        if (ranks) {
            files->ranks = ranks;
            ranks[files->rank_count++] = rank;
        }
        whole &= ranks != NULL;
    }
    return whole;
}

int compare_ranks(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

size_t sort_ranks(int32_t *ranks, size_t count)
{
    if (!count)
        return 0;
    qsort(ranks, count, sizeof *ranks, compare_ranks);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++)
        if (ranks[i] != ranks[kept - 1])
            ranks[kept++] = ranks[i];
    return kept;
}

enum status job_files_find(struct job_files *files, const char *live_dir)
{
    files->copies.descriptor = -1;
    enum status status = folder_path(files->copies.path, files->folder, FOLDER_LIVE);
    if (status)
        return status;
    if (access(files->note.live_dir, F_OK) == 0)
        add_place(files->note.live_dir, files);
    live_place_each(live_dir, add_place, files);

    /* Data moves from the places to the copies, so in this order none slips by. */
    size_t capacity = 0;
    bool whole = true;
    for (int i = 0; i < files->place_count; i++)
        whole &= list_ranks(files, &files->places[i], &capacity);
    if (lstat(files->copies.path, &(struct stat){0}) == 0 && open_copies(files))
        complain(files);
    whole &= list_ranks(files, &files->copies, &capacity);
    files->rank_count = sort_ranks(files->ranks, files->rank_count);
    return whole ? STATUS_OK : status_no_memory();
}

void job_files_close(struct job_files *files)
{
    for (int i = 0; i < files->place_count; i++)
        if (files->places[i].descriptor >= 0)
            close(files->places[i].descriptor);
    if (files->copies.descriptor >= 0)
        close(files->copies.descriptor);
    free(files->ranks);
    files->ranks = NULL;
    files->rank_count = 0;
    files->place_count = 0;
    files->copies.descriptor = -1;
}

static bool load_from(const struct job_files *files, const struct live_folder *folder, int32_t rank,
                      struct live_file *file)
{
    char name[LIVE_NAME_SIZE];
    *file = (struct live_file){0};
    if (!has_file(folder, name_of(files, rank, name)))
        return false;
    if (live_file_load(folder, name, file) == STATUS_OK) {
        const struct live_header *header = file->header;
        if (header->rank == rank && header->job_size == files->note.ranks &&
            strcmp(header->job, files->note.job) == 0)
            return true;
        status_fail(STATUS_BAD_DATA, "%s/%s: its header is not that of rank %d of %d in this job",
                    folder->path, name, rank, files->note.ranks);
        live_file_clear(file);
    }
    if (has_file(folder, name))
        complain(files);
    return false;
}

/* Returns the place that it came from, or null. */
static const struct live_folder *load_original(const struct job_files *files, int32_t rank,
                                               struct live_file *file)
{
    *file = (struct live_file){0};
    for (int i = 0; i < files->place_count; i++)
        if (load_from(files, &files->places[i], rank, file)) {
            file->header->ended = !file->in_use;
            return &files->places[i];
        }
    return NULL;
}

/* Counts only grow, so they order two states of a rank without trust in any clock, and put a file
 * that was cut behind an older one that holds more. */
static uint128 progress_of(const struct live_file *file)
{
    struct profile *profile;
    struct rank rank;
    if (live_file_read(file, 0, &profile, &rank, NULL))
        return 0;
    uint128 progress = rank.finished;
    for (uint32_t row = 0; row < rank.row_count; row++)
        progress += (uint128)rank_value(&rank, METRIC_CALLS, row) + 1;
    rank_clear(&rank);
    profile_destroy(profile);
    return progress;
}

/* Replaces `file`, which may be empty, if the rank's copy is newer. Says whether it did. */
static bool take_newer_copy(const struct job_files *files, int32_t rank, struct live_file *file)
{
    struct live_file copy;
    if (!load_from(files, &files->copies, rank, &copy))
        return false;
    if (!file->header || (!file->in_use && progress_of(&copy) > progress_of(file))) {
        live_file_clear(file);
        *file = copy;
        return true;
    }
    if (!file->in_use && copy.header->seen_date > file->header->seen_date)
        file->header->seen_date = copy.header->seen_date;
    live_file_clear(&copy);
    return false;
}

bool job_files_load(const struct job_files *files, int32_t rank, struct live_file *file,
                    bool *is_copy)
{
    load_original(files, rank, file);
    *is_copy = take_newer_copy(files, rank, file);
    return file->header != NULL;
}

static enum status save_copy(struct job_files *files, const struct live_file *file,
                             const struct live_folder *place, const char *name)
{
    if (files->copies.descriptor < 0) {
        if (mkdir(files->copies.path, 0777) != 0 && errno != EEXIST)
            return status_fail(STATUS_SYSTEM, "cannot make %s: %s", files->copies.path,
                               strerror(errno));
        if (open_copies(files))
            return STATUS_SYSTEM;
    }
    /* A rank removes its file once it has left a later copy itself, or has finished. */
    return has_file(place, name) ? live_file_save(file, &files->copies, name) : STATUS_OK;
}

/* With it goes the copy that the rank was killed in the middle of. */
static void remove_original(const struct job_files *files, const struct live_folder *place,
                            const char *name)
{
    char part[LIVE_NAME_SIZE + sizeof LIVE_PART_SUFFIX];
    snprintf(part, sizeof part, "%s" LIVE_PART_SUFFIX, name);
    unlinkat(files->copies.descriptor, part, 0);
    unlinkat(place->descriptor, name, 0);
}

static enum status collect_rank(struct job_files *files, int32_t rank, size_t *count)
{
    struct live_file file;
    const struct live_folder *place = load_original(files, rank, &file);
    if (!place)
        return STATUS_OK;
    char name[LIVE_NAME_SIZE];
    name_of(files, rank, name);
    bool dead = !file.in_use;
    /* Only this host's collectors have the rank, and a place is local, so it has locks. */
    flock(place->descriptor, LOCK_EX);
    enum status status =
        take_newer_copy(files, rank, &file) ? STATUS_OK : save_copy(files, &file, place, name);
    if (!status && dead)
        remove_original(files, place, name);
    flock(place->descriptor, LOCK_UN);
    live_file_clear(&file);
    *count += !status;
    return status;
}

enum status job_files_collect(struct job_files *files, size_t *count)
{
    *count = 0;
    enum status status = STATUS_OK;
    for (size_t i = 0; !status && i < files->rank_count; i++)
        status = collect_rank(files, files->ranks[i], count);
    return status;
}

static void remove_unless_in_use(const struct job_files *files, int folder)
{
    DIR *listing = listing_start(folder);
    for (const char *name; (name = listing_next(listing));) {
        if (rank_named(files, name) < 0)
            continue;
        int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (file < 0)
            continue;
        if (!live_file_in_use(file))
            unlinkat(folder, name, 0);
        close(file);
    }
}

void job_files_remove(const struct job_files *files)
{
    remove_unless_in_use(files, files->copies.descriptor);
    for (int i = 0; i < files->place_count; i++)
        remove_unless_in_use(files, files->places[i].descriptor);
    rmdir(files->copies.path);
}
