/* A thread that flushes twice a second, and on request. All flushes are made there, so that one
 * which never returns holds up the program only for a while. */
#pragma once

#include <stdbool.h>

enum { FLUSH_PATIENCE = 5 }; /* seconds */

/* False if there is no thread to be had. */
bool flusher_start(void (*flush)(bool is_forced));

/* Waits for a flush that begins after this call. False if patience ran out; from then on nothing
 * waits until that flush has returned. Not in a forked child. Keeps errno. */
bool flusher_flush(bool is_forced);

/* No flush begins after this, so flusher_flush() only waits for one that is in progress. */
void flusher_stop(void);
