/* Runs h5-report, which keeps HDF5 and libdw out of the program's process. */
#pragma once

#include "core/settings.h"

/* Starts on the profile of a whole spool, so that this overlaps the rest of MPI_Finalize.
 * helper_run() must follow, and reports any failure. */
void helper_start(const char *folder, const struct settings *settings);

/* Turns what is in `folder` into the profile and its reports, within `helper_seconds`, and files
 * it if there is an archive. On failure the data stays, and one message gives the command to run
 * later. */
void helper_run(const char *folder, const struct settings *settings);

/* Does a writer's work on the spool in `folder`, within `seconds`. If that fails, rank 0's
 * helper does it. helper_dismiss() must follow, once MPI's threads have ended. */
void helper_prepare_share(const char *folder, uint32_t share, uint64_t seconds);
void helper_dismiss(void);

/* Prints `what`, and then the command that makes the profile. */
void helper_advise(const char *folder, const char *what);

/* Says that the data did not reach `folder`, where it is kept instead, and what to run. */
void helper_explain(const char *folder, const char *cause);

/* For a rank that is about to exit with an error, upon which the launcher may kill rank 0: waits a
 * while for rank 0's h5-report. Only from the last exit handler. */
void helper_await(const char *folder);
