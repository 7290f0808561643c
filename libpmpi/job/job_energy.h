/* The energy of a whole job: the sum over its hosts. */
#pragma once

#include "core/profile/profile.h"
#include "libpmpi/job/state.h"

/* On rank 0: whether the job is to measure it. */
bool job_energy_plan(const struct job *job, const char *meter);

/* Collective, in a job that measures it. Rank 0 adds the facts to its `profile`, which may be null,
 * if every host has a figure. */
void job_energy_finish(const struct job *job, struct profile *profile, uint64_t microjoules);
