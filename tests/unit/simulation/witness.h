/* What the profiler would know of one rank of a simulated run. */
#pragma once

#include "core/waits/log.h"
#include "tests/unit/simulation/run.h"

struct witness {
    struct profile *profile; /* null if the rank is missing */
    struct rank rank;
    uint32_t nodes[MOST_SITES]; /* by site, in the order of the rank's first calls; or NONE */
    struct call_log log;
};

/* The first makes the profile's nodes, and the second its values. */
void witness_open(struct witness *witness, const struct run *run, int32_t id);
void witness_count(struct witness *witness, const struct run *run);

/* The log as a timeline gives it. */
void witness_trace(struct witness *witness, const struct run *run);

/* What the wrappers would make of an operation, but for `call` and a message's counts. Returns how
 * many: after the first come those that name its neighbours. */
uint32_t links_of(const struct run *run, uint32_t operation, struct logged_link links[3]);

void witness_clear(struct witness *witness);
