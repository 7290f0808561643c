/* A request of the profiler's own, to learn how the MPI at run time treats one. */
#pragma once

#include "reduce/pmpi.h"

/* One that is complete already, or MPI_REQUEST_NULL. When it is waited for, `*status` gets the
 * address at which MPI has its status filled in. It sends nothing, and needs no communicator. */
MPI_Request trial_request(MPI_Status **status);
