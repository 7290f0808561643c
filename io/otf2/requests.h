/* Joins the two calls of one rank's nonblocking operations. The timeline has an operation with one
 * of them, and names the other by a time. */
#pragma once

#include "core/profile/rank.h"

#include <glib.h>

struct requests {
    const struct timeline *timeline;
    GArray *starters, *completions;
};

/* Takes time in proportion to n log n, for n calls. */
struct requests requests_of(const struct profile *profile, const struct timeline *timeline);
void requests_clear(struct requests *requests);

/* The call that started an operation at `time`; NONE if it is not in the timeline. */
uint32_t requests_starter(const struct requests *requests, uint64_t time);

/* The later call that completed this send, or NONE. Ask once for each send, in order. */
uint32_t requests_take_completion(struct requests *requests, const struct transfer *send);
