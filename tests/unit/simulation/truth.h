/* The waiting, critical path and ideal length of a simulated run, straight from their definitions.
 * It sees all ranks at once and knows which operations belong together, and shares no code with
 * the analysis. */
#pragma once

#include "tests/unit/simulation/run.h"

/* One site on one rank. */
struct site_truth {
    uint64_t calls, time, before;
    uint64_t wait, late_receiver;
    uint64_t critical, critical_before;
    uint64_t loops; /* of polls. A log lacks the single polls, so it knows each wait to one poll. */
};

struct rank_truth {
    struct site_truth *sites;
    uint64_t final_wait, final_critical;
};

struct truth {
    int32_t size;
    struct rank_truth *ranks;
    uint64_t length, ideal_run;
    uint64_t all_waiting; /* with that before MPI_Finalize, and the gaps between polls */
    bool path_is_tied;    /* another path is as long */
};

struct truth truth_of(const struct run *run);
void truth_clear(struct truth *truth);
