/* One rank's cycle counter, with an offset and a drift, and the product's correction of it. */
#pragma once

#include "core/clock_scale.h"
#include "tests/unit/simulation/run.h"

struct skew {
    uint64_t offset;
    double rate;        /* its ticks in a true nanosecond */
    double tick_length; /* as its host believes */
    struct clock_fix first;
    struct clock_scale scale;
};

/* Both of its comparisons with the true clock are off by at most `error`. */
struct skew skew_at_random(struct run *run, uint64_t error);

uint64_t skew_ticks(const struct skew *skew, uint64_t time);

/* Replaces the rank's true times with those that the product makes of its ticks. */
void skew_apply(const struct skew *skew, struct run *run, int32_t rank);
