/* Cuts a rank's history into windows, and sorts those by the code that they run. */
#pragma once

#include "core/profile/rank.h"

/* No release writes as many bins. A longer history is not looked at. */
enum { MOST_WINDOWS = 128 };

/* Some bins in a row, as one. It has a call that is no poll. */
struct window {
    struct bin bin;
    uint32_t first, end; /* in the rank's bins */
    double calls_before; /* in all earlier windows, polls aside */
};

/* The windows that have one mix of calls, in order. Others may lie between them. */
struct phase {
    const struct window *windows[MOST_WINDOWS];
    unsigned count;
};

/* Calls `take` with each phase of windows of at least `bins_per_window` bins. */
void phases_each(const struct rank *rank, unsigned bins_per_window,
                 void (*take)(const struct phase *, void *), void *context);

static inline double window_calls(const struct window *window)
{
    return (double)bin_steady_calls(&window->bin);
}
