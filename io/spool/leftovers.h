/* What a killed process was writing in an output folder, under a temporary name. */
#pragma once

#include <stdbool.h>

/* Removes the drafts of profile.h5 and the reports. `has_turn` says that the caller holds the
 * folder's lock, as each recovery does. Without it they go once they are an hour old, as do the
 * temporary files of ranks and collectors, which take no lock. */
void leftovers_remove(const char *folder, bool has_turn);

/* The same, but tries for some `seconds` to take the lock. The child in which h5-report works holds
 * it for a moment after h5-report is killed. */
void leftovers_tidy(const char *folder, int seconds);
