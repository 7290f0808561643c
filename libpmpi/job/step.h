/* Runs the profiler's own work, one step at a time, unseen by the program and by the recorder. */
#pragma once

#include <stdbool.h>

/* When the library is loaded. A forked child takes no steps, unless it claims the process. */
void step_watch_forks(void);
void step_claim_process(void);
bool step_is_ours(void);

/* Steps may nest. */
void step_take(void (*step)(void));

/* For a step that may wait for other processes. Not in a signal handler. */
void step_take_waiting(void (*step)(void));

/* For one at exit, which may wait too. Returns false at once if another thread is in a step. */
bool step_try(void (*step)(void));
