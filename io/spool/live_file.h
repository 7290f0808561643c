/* Reads a live file, or a copy of one, into memory. Trusts nothing, and follows no link. */
#pragma once

#include "core/live/format.h"
#include "core/waits/log.h"

#include <dirent.h>
#include <limits.h>

#define LIVE_PART_SUFFIX ".part"       /* of a copy that is being written */
#define LIVE_SIGNPOST_SUFFIX ".output" /* of a link to the job's folder, for an archive */

enum { LIVE_NAME_SIZE = JOB_ID_SIZE + 32 };

/* Writes the name of a rank's file or copy, and returns it. */
const char *live_name(char name[LIVE_NAME_SIZE], const char *job, int rank);

struct live_folder {
    int descriptor; /* -1 if it could not be opened */
    char path[PATH_MAX];
};

/* Starts on the names in an open folder. Null if they cannot be read, which lists as empty. */
DIR *listing_start(int folder);

/* Null after the last name, and that frees the listing: so read each to its end. The caller may
 * remove the file that is named. */
const char *listing_next(DIR *listing);

struct live_file {
    struct live_header *header; /* checked; the start of `size` bytes */
    size_t size;
    bool is_mapped; /* a large file that no process writes; any other is copied */
    bool in_use; /* its process still runs, and the header's `seen_date` is the time of reading */
};

/* The process that writes the file is not held up. Messages name the file. */
enum status live_file_load(const struct live_folder *folder, const char *name,
                           struct live_file *file);
void live_file_clear(struct live_file *file);

/* As live_read_mapped(). */
enum status live_file_read(const struct live_file *file, uint64_t until, struct profile **profile,
                           struct rank *rank, struct rank_logs *logs);

/* Writes by temporary name and rename, and returns once the bytes are on disk. The temporary name
 * is always the same, so that none pile up: only one process at a time may save a rank. */
enum status live_file_save(const struct live_file *file, const struct live_folder *folder,
                           const char *name);
