/* Finds a moment at which code can be changed although the process has other threads. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Once, before the next. MPI's own threads wake at any time, but to run MPI's code. */
void sleepers_start(bool (*is_thread_of_mpi)(pid_t thread));

/* True as soon as all other threads are asleep in system calls, and all but MPI's in ones that only
 * another thread or a signal can end. The workers of a new pool spin for a while first, so this
 * waits, but no more than a second in a whole run. */
bool sleepers_await(void);
