/* Turns a whole timeline into a log. A pure function, which trusts the timeline's indexes, but not
 * its times. */
#pragma once

#include "core/clock_scale.h"
#include "core/waits/log.h"

/* The main thread was paused for so long, between the call before and the one at this date. */
struct timeline_pause {
    uint64_t date, nanoseconds;
};

struct timeline_source {
    const struct timeline *timeline;
    const struct profile *profile;
    const struct timeline_pause *pauses; /* in order of time */
    uint32_t pause_count;
    struct clock_scale scale; /* for a transfer's `posted`, which is in ticks */
    uint64_t run_start;
    uint64_t run_end, last_before; /* 0 if the rank is running or has died */
    bool paused;
    const uint32_t *paths; /* by event: its call path, or NONE. Null if there are none. */
};

/* Messages get no `number` and no `total`. Fails only if memory is short, and then `log` is
 * zeroed. */
enum status timeline_log(const struct timeline_source *source, struct call_log *log);
