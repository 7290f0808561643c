/* The analysis of waiting, on all ranks of a job. */
#pragma once

#include "core/waits/log.h"
#include "reduce/pmpi.h"

/* Collective over `comm`, which must be private and return its errors. Adds the results to the
 * profile of this one rank, or else a warning. A rank with no data passes null for both.
 *
 * Clears both logs. `trace_memory` is that setting, or 0 on all ranks of a job that is not traced.
 * The timelines are used if every rank has a whole one, which that can hold. Not thread-safe. */
void waiting_analyse(MPI_Comm comm, struct rank_logs *logs, uint64_t trace_memory,
                     struct profile *profile, struct rank *rank);
