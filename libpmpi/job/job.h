/* The start and end of a profiled job. The wrappers of every language call these around the real
 * call, whether or not it is recorded. None changes errno.
 *
 * One language's wrapper may run inside another's, so the hooks of MPI_Init, MPI_Finalize and
 * MPI_Abort may be called twice, and nested. */
#pragma once

#include "core/status.h"

#include <stdbool.h>

/* Before MPI_Init, MPI_Init_thread and MPI_Session_init. */
void job_before_init(void);

/* After the first two: only on success, and after the call's node has ended. Collective over
 * MPI_COMM_WORLD. */
void job_after_init(void);

/* Around MPI_Finalize, whatever it returns. Collective. */
void job_before_finalize(void);
void job_after_finalize(void);

/* Before the node of MPI_Abort begins, and after, so that the profile shows who aborted. Both are
 * safe in a signal handler. */
void job_expect_abort(void);
void job_before_abort(void);

/* These count sessions, so only the outermost wrapper calls them, and only on success. */
void job_after_session_init(void);
void job_after_session_finalize(void);

/* From the last exit handler, and from the library's destructor. */
void job_at_exit(int status);
void job_at_unload(void);

/* Whether MPI has started, so that rank 0's settings govern and the folder is chosen. */
bool job_has_started(void);

/* Writes this process's data so far to the output folder, where `h5-report recover` finds it. Sends
 * no message. Any thread may call it. Does nothing while the profiler is off. */
enum status job_flush(void);

/* The output folder, absolute. Empty unless this process is recording and has one. */
const char *job_folder(void);
