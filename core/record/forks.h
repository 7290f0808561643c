/* What becomes of the recording in a forked child. It never reaches the parent's profile.
 *
 * Once the parent is a rank, the child records nothing. Before that, the child may be the one that
 * starts MPI, so it goes on in a private copy, which is lost unless it takes over. */
#pragma once

#include <stdbool.h>

/* When the store has been opened. */
void forks_watch(void);

/* On starting MPI. In such a child, gives the copy a live file and the optional metrics. Returns
 * false in a child that got no copy. Keeps errno. */
bool forks_take_over(void);

/* Whether a child has gone on to start MPI. */
bool forks_child_took_over(void);
