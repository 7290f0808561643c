/* Warns of code whose MPI calls pass the profiler by: it calls PMPI names, or was bound straight to
 * MPI. Neither does anything in a process whose MPI the profiler does not serve. */
#pragma once

/* When the recording ends. */
void unseen_calls_warn(void);

/* Before dlclose, for the library of that handle. */
void unseen_calls_warn_of(void *handle);
