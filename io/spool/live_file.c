#include "io/spool/live_file.h"

#include "core/clock.h"
#include "core/live/writer.h"
#include "core/read/read.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_PASSES = 4, LEAST_MAPPED_BYTES = 8 << 20 };

const char *live_name(char name[LIVE_NAME_SIZE], const char *job, int rank)
{
    snprintf(name, LIVE_NAME_SIZE, "%s.%d" LIVE_SUFFIX, job, rank);
    return name;
}

DIR *listing_start(int folder)
{
    int own = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = own < 0 ? NULL : fdopendir(own);
    if (own >= 0 && !listing)
        close(own);
    return listing;
}

const char *listing_next(DIR *listing)
{
    if (!listing)
        return NULL;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return entry->d_name;
    closedir(listing);
    return NULL;
}

static enum status fail_with_errno(void)
{
    return status_fail(STATUS_SYSTEM, "%s", errno == ELOOP ? "it is a link" : strerror(errno));
}

/* Extends what is in memory to `size` bytes, or to the end of the file. */
static enum status read_up_to(int descriptor, size_t size, struct live_file *file)
{
    char *bytes = realloc(file->header, size);
    if (!bytes)
        return status_no_memory();
    file->header = (struct live_header *)bytes;
    while (file->size < size) {
        ssize_t count = pread(descriptor, bytes + file->size, size - file->size, (off_t)file->size);
        if (count <= 0)
            return count < 0 ? fail_with_errno() : STATUS_OK;
        file->size += (size_t)count;
    }
    return STATUS_OK;
}

/* A thread may enter a node that is added while the file is read, so this reads on to the new end.
 * The header's `used` is left at what was read, or more if the file is cut. */
static enum status read_records(int descriptor, struct live_file *file)
{
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        struct live_header now;
        struct stat facts;
        if (pread(descriptor, &now, sizeof now, 0) != sizeof now || fstat(descriptor, &facts) != 0)
            return status_fail(STATUS_BAD_DATA, "it is cut short");
        size_t size = now.used < facts.st_size ? now.used : (size_t)facts.st_size;
        file->header->used = now.used;
        if (size <= file->size)
            break;
        enum status status = read_up_to(descriptor, size, file);
        if (status)
            return status;
    }
    return STATUS_OK;
}

/* Unlike a copy, a mapping need not be resident all at once. */
static enum status map_records(int descriptor, size_t size, struct live_file *file)
{
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        return fail_with_errno();
    memcpy(bytes, file->header, sizeof *file->header);
    free(file->header);
    *file = (struct live_file){.header = bytes, .size = size, .is_mapped = true};
    return STATUS_OK;
}

/* Over days, ticks drift from dates by seconds, and a busy rank would seem to have waited that
 * long. Its process is on this host, so both clocks can be read again. */
static void stamp(struct live_header *header, uint64_t ticks, uint64_t date)
{
    double by_ticks = (double)ticks_between(header->first_ticks, ticks) * header->tick_length;
    double by_dates = (double)ticks_between(header->first_date, date);
    if (by_ticks > 0.9 * by_dates && by_ticks < 1.1 * by_dates && by_ticks < (double)date)
        header->first_date = date - (uint64_t)by_ticks;
    header->seen_date = date;
}

static enum status load(int descriptor, struct live_file *file)
{
    struct stat facts;
    if (fstat(descriptor, &facts) != 0 || !S_ISREG(facts.st_mode))
        return status_fail(STATUS_BAD_DATA, "it is not a plain file");
    static bool clock_chosen;
    if (!clock_chosen)
        clock_choose();
    clock_chosen = true;
    uint64_t ticks = clock_ticks(), date = clock_nanoseconds(CLOCK_REALTIME);
    file->in_use = live_file_in_use(descriptor);

    enum status status = read_up_to(descriptor, sizeof *file->header, file);
    if (status)
        return status;
    if (!live_read_header(file->header, file->size))
        return STATUS_BAD_DATA;
    if (file->in_use)
        stamp(file->header, ticks, date);
    uint32_t used = file->header->used;
    if (!file->in_use && used >= LEAST_MAPPED_BYTES && used <= facts.st_size)
        return map_records(descriptor, used, file);
    return read_records(descriptor, file);
}

enum status live_file_load(const struct live_folder *folder, const char *name,
                           struct live_file *file)
{
    *file = (struct live_file){0};
    int descriptor =
        openat(folder->descriptor, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    enum status status = descriptor < 0 ? fail_with_errno() : load(descriptor, file);
    if (descriptor >= 0)
        close(descriptor);
    if (!status)
        return STATUS_OK;
    live_file_clear(file);
    return status_fail(status, "%s/%s: %s", folder->path, name, status_message());
}

void live_file_clear(struct live_file *file)
{
    if (file->is_mapped)
        munmap(file->header, file->size);
    else
        free(file->header);
    *file = (struct live_file){0};
}

enum status live_file_read(const struct live_file *file, uint64_t until, struct profile **profile,
                           struct rank *rank, struct rank_logs *logs)
{
    return live_read_mapped(file->header, file->size, file->is_mapped ? file->size : 0, until,
                            profile, rank, logs);
}

static bool write_and_close(int descriptor, const struct live_file *file)
{
    FILE *out = fdopen(descriptor, "w");
    if (!out) {
        close(descriptor);
        return false;
    }
    bool written = fwrite(file->header, 1, file->size, out) == file->size && fflush(out) == 0 &&
                   (fsync(descriptor) == 0 || errno == EINVAL);
    return fclose(out) == 0 && written;
}

enum status live_file_save(const struct live_file *file, const struct live_folder *folder,
                           const char *name)
{
    char draft[NAME_MAX + 1];
    snprintf(draft, sizeof draft, "%s.collected" LIVE_PART_SUFFIX, name);
    unlinkat(folder->descriptor, draft, 0);
    int out = openat(folder->descriptor, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (out >= 0 && write_and_close(out, file) &&
        renameat(folder->descriptor, draft, folder->descriptor, name) == 0)
        return STATUS_OK;
    status_fail(STATUS_SYSTEM, "cannot write %s/%s: %s", folder->path, name, strerror(errno));
    unlinkat(folder->descriptor, draft, 0);
    return STATUS_SYSTEM;
}
