/* Metrics beyond the built-in ones, and their values at nodes. Nothing here changes errno. */
#pragma once

#include "core/record/thread.h"

/* The process's metric of a role that is not shared, found or added. Returns 0, with a warning, if
 * another metric has its name, and past METRIC_LIMIT. The recorder must be on. */
live_ref values_declare(enum metric_role role);

/* The same for a shared role. It also refuses a name that is too long, or that a built-in metric
 * has. It takes a lock, so keep the result. */
live_ref values_declare_named(enum metric_role role, const char *name);

/* Gives the rank no value for the metric, rather than one that is too low. */
void values_fail(live_ref metric);

/* Where the thread keeps the metric's value at a node, which starts at zero and never moves.
 * The reader joins those of several threads. Never null: if there is no room, the metric fails, and
 * no one reads this value. */
uint64_t *values_find(struct thread *thread, live_ref node, live_ref metric);

/* Adds to that value, or raises it if it is a peak. Does nothing if `metric` is 0. */
void values_add(struct thread *thread, live_ref node, live_ref metric, uint64_t amount);
