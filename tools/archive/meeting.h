/* Where the hosts of a dead job bring their ranks together: ARCHIVE/.unfinished-UID/JOB. They come
 * in any order, and whichever finds all ranks there takes the job by renaming its folder. */
#pragma once

#include "core/status.h"

#include <stdint.h>

/* Moves the copies of live files in the work folder there, and files the job if it now has all of
 * its `ranks`. */
enum status meeting_bring(const char *archive, const char *job, int ranks, const char *work);

/* Files the user's jobs to which no host has come for `seconds`, with the ranks that they have.
 * Calls `complain` for each that fails. */
void meeting_close_overdue(const char *archive, int64_t seconds, void (*complain)(void *context),
                           void *context);
