/* The critical time of nodes other than MPI calls, of which a log says nothing. */
#pragma once

#include "core/waits/results.h"

/* Sets their values in `by_node`, which starts zeroed. They are exact if the rank's timeline is
 * whole. False if memory is short. */
bool regions_on_path(const struct wait_results *results, const struct profile *profile,
                     const struct rank *rank, uint64_t *by_node);
