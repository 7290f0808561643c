/* Needs _GNU_SOURCE. */
#pragma once

#include <mpi.h>
#include <sched.h>

static inline void pin(int cpu)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
}

/* Collective: all ranks move to the core of rank 0. */
static inline void share_a_core(void)
{
    int core = sched_getcpu();
    MPI_Bcast(&core, 1, MPI_INT, 0, MPI_COMM_WORLD);
    pin(core);
}
