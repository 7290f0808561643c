/* The iterations of loops. Each thread keeps those that it has open, outermost first. */
#pragma once

#include "core/record/thread.h"

/* The first is false if there is no room, and the second if the loop has none open. */
bool iterations_begin(struct thread *thread, const char *loop);
bool iterations_end(struct thread *thread, const char *loop);

/* Ends those that began at this depth of the tree or deeper: all, for 0. */
void iterations_end_from(struct thread *thread, uint32_t depth);
