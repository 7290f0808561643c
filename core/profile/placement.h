/* Where a rank's threads may run, and what its host is made of. A CPU is a hardware thread, by the
 * number that Linux gives it. Times are in nanoseconds. */
#pragma once

#include "core/cpu_mask.h"

/* Each rank numbers its sets of CPUs. */
enum {
    CPUS_OF_HOST,     /* those of a process that nothing has bound, on the host or in a container */
    CPUS_OF_LAUNCHER, /* those of the process that started the rank */
    CPUS_AT_START,    /* the rank's own, before main() */
    FIRST_THREAD_CPUS,
};

/* Readers must check these against CPU_LIMIT. */
struct cpu_range {
    uint32_t cpu_set, first, last;
};

/* One thread, or all that had the same CPUs and ended before the run did. */
struct placement {
    int32_t tid; /* 0 for those that ended */
    bool is_main;
    uint32_t cpu_set; /* as it was last seen */
    uint32_t count, at_once;
    uint64_t cpu_time, core_wait; /* these may be NOT_MEASURED */
    uint64_t watched;             /* from the start of the run to the last look, with pauses */
};

/* Each part has a number on its host, or -1 if there is no such part. */
struct host_cpu {
    uint32_t cpu;
    int32_t core, cache, numa_node, package;
};

/* Facts of the run. Each is left out where there is nothing to say. */
#define FACT_LAUNCHER "launcher"               /* one of `launcher_words` */
#define FACT_LAUNCHER_BINDS "launcher_binds"   /* "yes" or "no" */
#define FACT_BINDING_COMMAND "binding_command" /* such as taskset, in the launcher's command */
#define FACT_OPENMP_BINDING "openmp_binding"   /* the variables that bind threads, as set */

enum launcher_kind {
    LAUNCHER_OPEN_MPI,
    LAUNCHER_INTEL,
    LAUNCHER_HYDRA,
    LAUNCHER_FLUX,
    LAUNCHER_PALS,
    LAUNCHER_SLURM,
    LAUNCHER_UNKNOWN,
};

static const char *const launcher_words[LAUNCHER_UNKNOWN] = {"openmpi", "intel", "hydra",
                                                             "flux",    "pals",  "slurm"};
