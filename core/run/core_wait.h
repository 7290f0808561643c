/* How long a thread is ready to run while something else has its core, as the kernel's scheduler
 * counts it. Neither function changes errno. */
#pragma once

#include <stdint.h>

/* Starts to count, for the calling thread. */
void core_wait_start(void);

/* The nanoseconds since then; from any thread. Of the time since the start, `run_ticks` were not
 * paused, and only that share counts. At least 1, or 0 if the kernel does not tell. */
uint64_t core_wait_end(uint64_t run_ticks);
