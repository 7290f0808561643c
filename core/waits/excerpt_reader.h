/* Turns an excerpt into a log. Trusts nothing in it, and it may be changing meanwhile. */
#pragma once

#include "core/clock_scale.h"
#include "core/waits/counts.h"
#include "core/waits/excerpt.h"

struct excerpt_source {
    struct excerpt_head head; /* without a `run_end` if the rank is running or has died */
    const struct excerpt_block *const *blocks; /* all that it was given, in any order */
    uint32_t block_count;
    struct clock_scale scale;
    uint64_t last_call_end; /* in ticks; needed only without a `run_end` */
    bool has_strays;        /* other threads or nested calls have had links */
    bool paused;

    uint32_t job_size;
    const struct message_count *counts; /* the whole table, as counts_shift() has it; or null */

    /* The profile's node for a call's, or NONE. If null, the two are the same. */
    uint32_t (*find_node)(const void *context, uint32_t node);
    const void *context;
};

/* Fails only if memory is short, and then `log` is zeroed. */
enum status excerpt_read(const struct excerpt_source *source, struct call_log *log);
