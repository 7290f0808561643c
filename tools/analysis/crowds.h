/* Busy threads that are pinned to fewer CPUs than they are many, while their host has some to
 * spare. docs/resources.md has the rule. Times are in nanoseconds. */
#pragma once

#include "tools/analysis/hosts.h"

struct crowd {
    const struct job_host *host;
    const struct rank *rank; /* the one that it delays most */
    struct cpu_mask cpus;
    GArray *ranks; /* of int32_t, ascending */
    uint32_t threads;
    bool of_cores;  /* each thread has a CPU, but these are hardware threads of too few cores */
    uint32_t room;  /* the CPUs, or cores, that the threads have */
    uint32_t spare; /* those of the host that no busy thread of the job can use */
    double delay;   /* by which it makes the run longer */
    double gain; /* the part of that which the spare ones can give back; 0 if there is no crowd */
};

/* The host's crowd with the most to gain. `main_delay` bounds what main threads' waits for a core
 * cost the run: see core_delay(). */
struct crowd crowd_find(const struct job_host *host, double main_delay);
void crowd_clear(struct crowd *crowd);
