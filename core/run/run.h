/* The course of a rank's run, from MPI_Init to its profile. Any thread may call these functions;
 * none of them changes errno unless it returns a status. */
#pragma once

#include "core/record/recorder.h"
#include "core/waits/log.h"

/* Makes these settings govern from now on, except for `live_dir`. If they turn recording off, the
 * live file goes. */
void run_adopt_settings(const struct settings *adopted);

/* Says which rank this is, and names the live file after it. */
void run_set_rank(const char *job, int rank, int job_size);

/* Does the same, starts the run, and makes the calling thread the main one. Without it the run
 * starts at the first event. */
void run_start(const char *job, int rank, int job_size);

/* The ticks of the run that the calling thread has spent outside MPI, up to `time` on its clock,
 * which is after its last call. 0 unless it is the main thread, in the run, and outside MPI. */
uint64_t run_useful_ticks(uint64_t time);

/* Ends the run, at the start of MPI_Finalize. Calls are still recorded. */
void run_end(void);

/* Ends the recording. `finished` says that the rank made all of its MPI calls. */
void run_stop_recording(bool finished);

/* Undoes the two above, for a program that starts MPI again after its last session ended. */
void run_resume_recording(void);

/* Whether anything was recorded that a process does not get unasked: see KIND_UNASKED. */
bool run_has_regions(void);

/* The profile so far. The caller owns `*profile`, and clears `rank` and `logs`, which may be
 * null. */
enum status run_snapshot(struct profile **profile, struct rank *rank, struct rank_logs *logs);

/* Pauses or resumes every thread. Pauses do not nest. */
void run_set_paused(bool paused);
