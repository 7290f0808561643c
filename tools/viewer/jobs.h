/* The jobs that a view of many profiles was given: files, output folders, and archives. An archive
 * is any other folder, and has the files *.h5 at any depth. Links inside it are not followed. */
#pragma once

#include "io/digest.h"
#include "io/profile_file.h"

struct listed_job {
    char *name;            /* as command_open() takes it */
    char *fault;           /* why it is skipped, in words that name it; or null */
    bool is_archived;      /* it was found, not named */
    bool is_closed;        /* it was found, and its fault is that this user may not read it */
    struct digest *digest; /* see digests.h */
};

/* Of struct listed_job. Those of an archive are in the order of their names. A folder without any
 * job is listed itself, so that opening it says what is wrong. */
GArray *jobs_list(char *const *names, size_t count);

static inline struct listed_job *jobs_at(const GArray *jobs, size_t index)
{
    return &g_array_index(jobs, struct listed_job, index);
}

/* Gives the job the latest failure's message as its fault. */
void job_skip(struct listed_job *job);

/* Fails if `output`, which may be null, is one of the profiles. */
enum status jobs_spare(const GArray *jobs, const char *output);

/* Names the jobs that have a fault on standard error. Fails if no other is left. */
enum status jobs_report_faults(const GArray *jobs);
