/* Reads the histories that a finding rests on, in a time that does not grow with the job. */
#pragma once

#include "io/profile_file.h"

enum { MOST_HISTORIES = 256 };

/* Calls `take` with each rank, or in a larger job with those around the busiest, in order. The rank
 * has its history and its wait total, and is valid only during the call. */
enum status histories_read(struct profile_file *file, void (*take)(const struct rank *, void *),
                           void *context);

/* The rank's time outside MPI, less that between polls, which may be waiting. */
double history_sure_work(const struct rank *rank);

/* The share of its work that is on the critical path, if that is known: at most 1. */
double critical_share(const struct rank *rank);

/* The first index of `count` ranks around `middle`, all of which are among the profile's. */
uint32_t first_rank_around(const struct profile *profile, uint32_t middle, uint32_t count);
