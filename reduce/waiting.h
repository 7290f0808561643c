/* The analysis of waiting, on all ranks of a job. */
#pragma once

#include "core/waits/log.h"
#include "reduce/pmpi.h"

/* Collective over `comm`, which must be private and return its errors. Adds the results to the
 * profile of this one rank, or else a warning. A rank with no data passes null for both.
 *
 * Clears both logs. It goes by those of the timelines if `may_have_timelines`, which is the same on
 * all ranks, and every rank has one. Not thread-safe. */
void waiting_analyse(MPI_Comm comm, struct rank_logs *logs, bool may_have_timelines,
                     struct profile *profile, struct rank *rank);
