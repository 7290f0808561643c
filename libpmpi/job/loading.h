/* Notices when MPI has started without the profiler, and says why, once per job. */
#pragma once

#include <stdbool.h>

/* When the library is loaded, and when it is unloaded from a process that joined no job. */
void loading_check_order(void);
void loading_check_bypass(void);

/* When the shared library is loaded. No call of an MPI inside the executable can reach it. */
void loading_check_static_mpi(void);

/* Whether one of the first two had to. */
bool loading_was_bypassed(void);
