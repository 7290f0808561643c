/* The recording of this process, as a whole. It starts by itself at the first event. Any thread
 * may call these functions; none of them changes errno unless it returns a status. */
#pragma once

#include "core/live/format.h"
#include "core/settings.h"

/* This process's settings, read from the environment on first use. What is wrong with them becomes
 * warnings. A change does not show through an earlier result, so do not keep one. */
const struct settings *recorder_settings(void);

/* `call` runs once the recording has started, with no lock held. */
void recorder_at_first_event(void (*call)(void));

/* Replaces the settings. The caller knows which of them may still change. */
void recorder_change_settings(const struct settings *changed);

/* Makes these settings govern from now on, except for `live_dir`. If they turn recording off, the
 * live file goes. */
void recorder_adopt_settings(const struct settings *adopted);

/* Says which rank this is, and names the live file after it. */
void recorder_set_rank(const char *job, int rank, int job_size);

/* Does the same, starts the run, and makes the calling thread the main one. Without it the run
 * starts at the first event. */
void recorder_start_run(const char *job, int rank, int job_size);

/* For the timeline: CLOCK_MONOTONIC plus `offset` is now the job's date, to within `error`
 * nanoseconds. Call it before the run, and again after it. */
void recorder_align_clock(bool after_run, uint64_t offset, uint64_t error);

/* Ends the run, at the start of MPI_Finalize. Calls are still recorded. */
void recorder_end_run(void);

/* Ends the recording. `finished` says that the rank made all of its MPI calls. */
void recorder_stop(bool finished);

/* Undoes the two above, for a program that starts MPI again after its last session ended. */
void recorder_resume(void);

/* Whether anything was recorded, and whether a region was. */
bool recorder_started(void);
bool recorder_has_regions(void);

/* The id of the process that made the recording, if it has started. */
int recorder_process(void);

/* Whether the profile is made, so that nothing more can be added. */
bool recorder_stopped(void);

/* The profile so far. The caller owns `*profile` and clears `rank`. */
enum status recorder_snapshot(struct profile **profile, struct rank *rank);

/* The live file's path; empty if the trees are in anonymous memory. */
const char *recorder_live_path(void);

/* Writes a copy of the live data to `descriptor`, as of now. `last` says that the process is
 * ending. Safe in a signal handler. */
bool recorder_write_copy(int descriptor, bool last);

/* Removes the live file, once its data is safe elsewhere. Safe in a signal handler. */
void recorder_remove_file(void);

/* Pauses or resumes every thread. Pauses do not nest. */
void recorder_set_paused(bool paused);

/* Keeps a warning in the profile, once however often it is given. It should not name the rank. */
void recorder_warn(const char *format, ...) PRINTF_LIKE(1, 2);

/* Keeps a fact in the profile. Its `rank` is ignored. False, with a warning, if there is no room.
 */
bool recorder_set_fact(const struct fact *fact);
