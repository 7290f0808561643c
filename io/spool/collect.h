/* Finds one job's live data: the files on this host, and the copies in its output folder. */
#pragma once

#include "io/spool/folder.h"
#include "io/spool/live_file.h"

enum { MOST_PLACES = 5 };

struct job_files {
    /* Set by the caller. */
    const char *folder; /* the job's output */
    struct job_note note;
    void (*complain)(const char *message, void *context); /* of what is passed over; may be null */
    void *context;

    /* Set by job_files_find(). */
    struct live_folder copies, places[MOST_PLACES];
    int place_count;
    int32_t *ranks; /* ascending: those that have a file, readable or not */
    size_t rank_count;
};

/* For qsort() and bsearch() of int32_t. */
int compare_ranks(const void *a, const void *b);

/* Drops repeats too, and returns how many ranks are left. */
size_t sort_ranks(int32_t *ranks, size_t count);

/* Looks in the output, where the note points, under `live_dir`, and in the default places. Close
 * `files` whether or not it fails. */
enum status job_files_find(struct job_files *files, const char *live_dir);
void job_files_close(struct job_files *files);

/* Loads the rank's newest data, and says whether there was any. `*is_copy` tells where from. */
bool job_files_load(const struct job_files *files, int32_t rank, struct live_file *file,
                    bool *is_copy);

/* Copies this host's files to the output, but never over newer data. A file whose process is dead
 * is then removed. Counts the ranks that had a readable file here. */
enum status job_files_collect(struct job_files *files, size_t *count);

/* Once the profile is complete: removes the copies, and the files whose process is dead. */
void job_files_remove(const struct job_files *files);
