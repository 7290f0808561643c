/* Tells the user, while the job runs, which names keep adding paths to the call tree. */
#pragma once

#include "core/live/format.h"

/* Call it, without the store's lock, for each new node: the `count`th of the process. At 100,000
 * and at each tenfold of that it leaves a warning, and on a few ranks speaks. Keeps errno. */
void runaway_watch(uint64_t count, live_ref node);

/* `say` prints one whole line. It runs on the program's stack. Without it nothing is printed. */
void runaway_speak_through(void (*say)(const char *line));
