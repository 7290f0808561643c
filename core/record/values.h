/* Metrics beyond the built-in ones, and their values at nodes. Nothing here changes errno. */
#pragma once

#include "core/record/thread.h"

enum { METRIC_NAME_LIMIT = 200 };

/* What a metric is. `optional` is as in struct metric. */
struct metric_model {
    const char *name;
    enum unit unit;
    enum metric_rule rule;
    bool optional;
};

/* Finds the process's metric of this name, or adds it; a new one takes a lock, so keep the result.
 * Returns 0, with a warning, for a name that is too long, that a built-in metric has, or that
 * stands for another model, and past METRIC_LIMIT. The recorder must be on. */
live_ref values_declare(struct metric_model model);

/* Gives the rank no value for the metric, rather than one that is too low. */
void values_fail(live_ref metric);

/* Where the thread keeps the metric's value at one of its own nodes, which starts at zero and never
 * moves. Never null: if there is no room, the metric fails, and no one reads this value. */
uint64_t *values_find(struct thread *thread, live_ref node, live_ref metric);
