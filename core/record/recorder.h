/* The recording of this process, as a whole. It starts by itself at the first event. Any thread
 * may call these functions; none of them changes errno unless it returns a status. */
#pragma once

#include "core/live/format.h"
#include "core/record/state.h"

/* Starts the recording if it should start, and says whether it is on. */
bool recorder_ensure_on(void);

/* `call` runs once the recording has started, with no lock held. */
void recorder_at_first_event(void (*call)(void));

/* The longer the process has run, the better a tick's length is known. Nothing waits for it. */
void recorder_measure_tick(void);

/* CLOCK_MONOTONIC plus `offset` is now the job's date, to within `error`
 * nanoseconds. Call it before the run, and again after it. */
void recorder_align_clock(bool after_run, uint64_t offset, uint64_t error);

/* The job's date now, as the comparison before the run and the host's clock since then have it. */
struct clock_fix recorder_job_time(void);

/* Whether anything was recorded. */
bool recorder_started(void);

/* The id of the process that made the recording, if it has started. */
int recorder_process(void);

/* Whether the profile is made, so that nothing more can be added. */
bool recorder_stopped(void);

/* Writes a copy of the live data to `descriptor`, as of now. `last` says that the process is
 * ending. Safe in a signal handler. Sets errno if a write fails. */
bool recorder_write_copy(int descriptor, bool last);

/* Keeps a warning in the profile, once however often it is given. It should not name the rank. */
void recorder_warn(const char *format, ...) PRINTF_LIKE(1, 2);

/* Keeps a fact in the profile. Its `rank` is ignored. False, with a warning, if there is no room.
 */
bool recorder_set_fact(const struct fact *fact);

/* The same for a fact of the run that is text. */
void recorder_note(const char *key, const char *text);
