/* Moves profiles over MPI, to rank 0 and the writers of shares. */
#pragma once

#include "core/profile/rank.h"
#include "core/settings.h"
#include "reduce/pmpi.h"
#include "reduce/sink.h"

/* Collective over `comm`, which must be private and return its errors. Destroys `profile` and
 * clears `rank`; a rank that has no data passes null for both, and is missing from the result.
 * Which messages are exchanged never depends on a failure.
 *
 * The tree keeps rank 0's paths, and those of others up to `max_nodes`, or up to the largest
 * `affordable` of the ranks merged so far if that is less: see overflow.h.
 *
 * Returns STATUS_OK, on every rank, only if all ranks' data was committed. If some ranks' data is
 * missing, that of the others may still have been. Not thread-safe. */
enum status exchange_reduce(MPI_Comm comm, struct profile *profile, struct rank *rank,
                            const struct settings *settings, uint64_t affordable,
                            const struct exchange_sink *sink);

/* Collective. Gives all ranks the bytes of rank 0, and sleeps while it waits. False if MPI fails.
 */
bool exchange_broadcast(MPI_Comm comm, void *data, int size);

/* Collective. Returns once all ranks have called it, and leaves the core to others until then. */
void exchange_meet(MPI_Comm comm);
