/* The output folder: its file names, and the note that says which job owns it. */
#pragma once

#include "core/live/format.h"
#include "core/status.h"

#include <limits.h>

#define FOLDER_PROFILE "profile.h5"
#define FOLDER_SUMMARY "summary.txt"
#define FOLDER_RANKS "ranks"
#define FOLDER_SPOOL "profile.spool"
#define FOLDER_NOTE "job.txt"
#define FOLDER_LIVE "live" /* copies of live files, under their own names */

/* Lines of `key: value`. It stays until profile.h5 holds a complete profile. */
struct job_note {
    char job[JOB_ID_SIZE];
    int ranks;
    char host[HOST_SIZE]; /* rank 0's */
    int pid;
    char live_dir[PATH_MAX]; /* the private folder that holds rank 0's live file; may be empty */
};

enum status folder_read_note(const char *folder, struct job_note *note);
