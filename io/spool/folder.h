/* The output folder: its file names, and the note that says which job owns it. */
#pragma once

#include "core/live/format.h"
#include "core/status.h"
#include "io/spool/process.h"

#include <limits.h>

#define FOLDER_UNFINISHED ".unfinished-" /* and a uid: the dead jobs that wait in an archive */

#define FOLDER_PROFILE "profile.h5"
#define FOLDER_SUMMARY "summary.txt"
#define FOLDER_RANKS "ranks"
#define FOLDER_SPOOL "profile.spool"
#define FOLDER_NOTE "job.txt"
#define FOLDER_LATE "after-finalize.txt"
#define FOLDER_SPAWN "spawn-" /* and a spawned job's id */
#define FOLDER_LIVE "live"    /* copies of live files, under their own names */

/* And a job's id: the folder of a job that only archives, beside the live files of each host. */
#define FOLDER_WORK "job-"

/* Names that are there only for a moment. */
#define FOLDER_NOTE_DRAFT "." FOLDER_NOTE
#define FOLDER_BUSY ".busy" /* locked while rank 0 sees to the filing of its own work folder */
#define FOLDER_SHELF ".ranks"
#define FOLDER_TURN ".pmpiprof-turn"

/* Lines of `key: value`. It stays until profile.h5 holds a complete profile. */
struct job_note {
    char job[JOB_ID_SIZE];
    int ranks;
    bool alone;      /* there is no reduction: each rank leaves its own file in FOLDER_LIVE */
    uint64_t launch; /* see struct live_plan */

    /* The process that wrote the note: rank 0, or with `alone` the first rank to come. */
    char host[HOST_SIZE];
    int pid;
    struct process_mark mark;
    char live_dir[PATH_MAX]; /* the private folder that holds its live file; may be empty */
};

/* Trusts nothing in the file. Messages name it. */
enum status folder_read_note(const char *folder, struct job_note *note);

/* Writes under a temporary name, so a note under its own name is whole. */
enum status folder_write_note(const char *folder, const struct job_note *note);

enum job_state {
    JOB_ENDED,
    JOB_RUNNING,  /* also while rank 0 waits for h5-report */
    JOB_ELSEWHERE /* on another host or in another container, so there is no telling */
};

/* A job runs while the note's writer does, or any rank on this host still records. A job of
 * another host has ended once every rank's copy in `folder` says so. */
enum job_state folder_job_state(const char *folder, const struct job_note *note);

/* Joins a folder and a name. Fails if the result is too long. */
enum status folder_path(char path[PATH_MAX], const char *folder, const char *name);

/* Neither holds of a file that cannot be looked for, as in a folder of another user's. */
bool folder_has(const char *folder, const char *name);
bool folder_lacks(const char *folder, const char *name);

/* Whether it has a profile, and nothing from which a better one could be made. */
bool folder_has_last_profile(const char *folder);

/* Removes a file or an empty folder, if it can. */
void folder_remove(const char *folder, const char *name);

/* Gives one absolute name to a folder that need not exist yet: links are resolved as far as it
 * does. */
enum status folder_resolve(const char *name, char path[PATH_MAX]);

/* Whether FOLDER_LIVE has a copy for this job and rank. */
bool folder_has_copy(const char *folder, const char *job, int rank);
