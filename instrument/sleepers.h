/* Finds a moment at which code can be changed although the process has other threads. */
#pragma once

#include <stdbool.h>

/* True as soon as all other threads are asleep in system calls, or if there are none. The workers
 * of a new pool spin for a while first, so this waits, but no more than a second in a whole run. */
bool sleepers_await(void);
