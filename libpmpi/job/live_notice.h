/* Tells the user at the start, while the job can still be changed, that live data is not where it
 * should be. A warning in the profile would be lost with the job. */
#pragma once

#include "libpmpi/job/state.h"

/* Collective over the job's communicator, if it has one: then one rank speaks for all. */
void live_notice_give(const struct job *job);

/* For this process alone. It speaks at most once. */
void live_notice_give_own(void);
