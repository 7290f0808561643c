/* Runs the profiler's own work, one step at a time, unseen by the program and by the recorder. */
#pragma once

#include <stdbool.h>

/* From now on the calling process takes steps. A forked child never does. */
void step_claim_process(void);
bool step_is_ours(void);

/* Steps may nest. */
void step_take(void (*step)(void));

/* The same, but returns false at once if another thread is in a step. */
bool step_try(void (*step)(void));
