/* Copies the live file to the output folder, which outlasts the host's own disk. */
#pragma once

#include <stdbool.h>

/* Says where the copy goes, and has SIGTERM make it unless the program handles or ignores that. */
void rescue_arm(const char *folder, const char *job, int rank);

/* Gives SIGTERM back. There are no more copies. */
void rescue_disarm(void);

/* Makes the copy, or replaces it. False, with errno set, if it could not. */
bool rescue_copy(void);

/* Does the same for a process that is ending, and then removes the live file. */
bool rescue_save(void);

/* Removes the copy, once the same data is in the spool. There are no more copies. */
void rescue_discard(void);
