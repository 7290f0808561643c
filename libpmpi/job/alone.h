/* Processes that take no part in a reduction, and so write their own data. */
#pragma once

#include "libpmpi/job/launch.h"
#include "libpmpi/job/state.h"

/* At load. The process that --alone started may have no event that would start its sampling. */
void alone_start_sampling(void);

/* After that: whether this is that process, or a forked child of it. Makes no system call. */
bool alone_is_very_process(void);

/* At the exit of a process that joined no job: whether it writes a profile, and as which rank. */
bool alone_has_profile(struct launch *launch);

/* Once the recording has stopped: leaves the data in the folder. The only rank of a job also makes
 * the profile. */
void alone_finish(const struct job *job);
