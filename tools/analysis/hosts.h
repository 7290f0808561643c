/* The ranks of a host, with the CPUs of their threads. */
#pragma once

#include "io/profile_file.h"

#include <glib.h>

struct job_host {
    const char *name;
    GArray *ranks; /* of struct rank, with RANK_PLACEMENT; ascending */
};

/* Sets `*hosts` to the hosts, as struct job_host, of `count` ranks from the index `first` on. With
 * `only`, it leaves out all other hosts. The caller frees the array, on failure too. */
enum status hosts_read(GPtrArray **hosts, struct profile_file *file, uint32_t first, uint32_t count,
                       const char *only);

static inline const struct rank *host_rank(const struct job_host *host, unsigned index)
{
    return &g_array_index(host->ranks, struct rank, index);
}

/* The rank that has the host's topology, or null. */
const struct rank *host_topology(const struct job_host *host);

/* All CPUs that the host has for jobs. */
struct cpu_mask host_cpus(const struct job_host *host);

/* How many of the job's threads are busy there. */
uint32_t host_busy_threads(const struct job_host *host);
uint32_t rank_busy_threads(const struct rank *rank);

struct cpu_mask rank_cpus(const struct rank *rank, uint32_t cpu_set);

/* How many busy threads an entry stands for at one time. One that mostly sleeps, as the helpers of
 * MPI do, is not busy. */
uint32_t placement_busy_threads(const struct rank *rank, const struct placement *placement);

/* The cores of these CPUs. */
struct cpu_mask cores_of(const struct cpu_mask *cpus, const struct rank *topology);

/* Appends "0-3,8" as taskset takes it, but cut short with ",..." after `most` ranges. */
void label_cpus(GString *label, const struct cpu_mask *cpus, unsigned most);

/* Appends "CPU 3" or "CPUs 0-3,8", short enough for a sentence. */
void say_cpus(GString *text, const struct cpu_mask *cpus);
