/* The work of GPUs in two runs. It is no part of a run's time, so it has no terms, but it says why
 * a call that waits for it has changed. */
#pragma once

#include "core/profile/profile.h"

#include <glib.h>

/* Nanoseconds of the mean rank, in the first run and in the last. */
struct work_change {
    const char *name;
    double times[2];
};

struct device_work {
    struct work_change kernels, copies; /* all of each */
    struct work_change *by_name;        /* freed with g_free() */
    size_t count;
};

/* Kernels and copies are matched by name. */
struct device_work device_work_compare(const struct profile *first, const struct profile *last);

/* The one whose last time is furthest above `scale` times its first, or with `either_way` furthest
 * from that. Null if there is none. */
const struct work_change *device_work_largest(const struct device_work *work, double scale,
                                              bool either_way);
