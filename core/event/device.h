/* Visits that ran on another clock, such as a GPU's kernels, and are reported once they are over.
 * They hang under the path that launched them, and are no part of its time. Nothing here changes
 * errno. */
#pragma once

#include "core/event/tokens.h"

struct device_visit {
    struct heritage launch; /* from device_launch() */
    const char *name;       /* not empty; it is copied */
    uint16_t track;         /* of the timeline, such as one stream. Its visits do not overlap. */
    uint64_t start;         /* nanoseconds since 1970, by this host's CLOCK_REALTIME */
    uint64_t length;        /* nanoseconds */
};

/* Where the calling thread is now. What is launched in a pause is not recorded. */
struct heritage device_launch(void);

/* From any thread, at any time until the profile is made. Returns a token for token_add() on the
 * same thread. Past a limit the visit counts as overflow, without its length, and the token is 0.
 */
visit_token device_record(const struct device_visit *visit);
