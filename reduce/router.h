/* Delivers notes between any ranks, in one step for each doubling of their number. A rank talks to
 * two others in a step, and who talks to whom never depends on the notes or on a failure. */
#pragma once

#include "core/waits/bulletin.h"
#include "core/waits/notes.h"
#include "reduce/pmpi.h"

/* Collective over `comm`. Empties `outbox`, and replaces `inbox` by the notes for this rank.
 * If this rank lost any for want of memory, `inbox` is marked as failed. `bulletin` is replaced by
 * the join of all ranks' bulletins. */
void router_deliver(MPI_Comm comm, struct notes *outbox, struct notes *inbox,
                    struct bulletin *bulletin);
