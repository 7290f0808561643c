/* What one thread's MPI calls have added up to since they were last counted. The hot path keeps no
 * such sums, so this visits each of the thread's MPI nodes. Nothing here changes errno. */
#pragma once

#include "core/live/bins.h"
#include "core/record/thread.h"

struct call_census {
    live_ref thread;
    live_ref unseen; /* the first record that was not looked at yet */
    struct census_entry *entries;
    size_t count, capacity;
    uint64_t bytes[BYTES_KINDS];
    uint64_t file_ticks; /* in MPI-IO so far, as of census_take_calls() */
};

/* Starts again at the thread's first call. `census` is zeroed, or was used before. */
void census_restart(struct call_census *census, const struct thread *thread);

/* Adds the calls, with their paths and their code, to an empty bin. False if memory is short. */
bool census_take_calls(struct call_census *census, struct live_bin *bin);

/* Adds their bytes. */
void census_take_bytes(struct call_census *census, struct bin *bin);

/* Adds to the node's code in the bin, or lists it if it has more time than another. */
void live_bin_add_code(struct live_bin *bin, struct live_code code);
