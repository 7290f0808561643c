/* Compares the ranks' clocks, for the timeline and the analysis of waiting. */
#pragma once

#include "reduce/pmpi.h"

#include <stdbool.h>
#include <stdint.h>

/* What to add to this rank's CLOCK_MONOTONIC to get the job's time, and the most by which that can
 * be wrong. In nanoseconds; the sum may wrap around. */
struct clock_offset {
    uint64_t offset, error;
    bool known;
};

/* Collective over `comm`, which must be private and return its errors. `root_offset` is rank 0's
 * own, which defines the job's time. Which messages are exchanged never depends on a failure. */
struct clock_offset clocks_compare(MPI_Comm comm, uint64_t root_offset);
