/* Decides where a call to a wrapper of MPI goes, and whether the profiler acts on it.
 *
 * A call goes where it would have gone without the profiler. The profiler acts if that leads to an
 * MPI that it can serve. Otherwise the wrapper must pass its arguments on, and do nothing else:
 * they may be another MPI's handles, or meant for a serial library's stand-ins.
 *
 * `site` is the wrapper's return address. Both functions keep errno. */
#pragma once

#include "libpmpi/interpose/table.h"

/* If true, the call goes to next_functions[row], and `pmpi` is ready. */
bool route_is_served(unsigned row, uintptr_t site);

/* Where the call goes, served or not. If no library defines the function, the call cannot be made,
 * and the process ends as it would for any missing symbol. */
any_function *route_target(unsigned row, uintptr_t site);

/* Serves no further site. For when MPI_Init has succeeded and MPI has not started: what was taken
 * for a tool then stands in for MPI. */
void route_give_up(void);
