/* Notices when the profiler was loaded in a way that cannot work, and says so. */
#pragma once

#include <stdbool.h>

/* When the library is loaded. If the program was built for another MPI and the profiler is only
 * preloaded, starts the program again without it, and does not return. */
void loading_check_early(char **arguments);

/* Before MPI starts. If another MPI is loaded, its handles would crash the wrappers, so this ends
 * the process with status 1. */
void loading_check_late(void);

/* When the library is loaded, and when it is unloaded from a process that joined no job. If MPI has
 * started, it did so without the profiler, and these say why, once per job. */
void loading_check_order(void);
void loading_check_bypass(void);

/* Whether one of them had to. */
bool loading_was_bypassed(void);
