/* Numbers the communicators that have no common parent, such as MPI_Intercomm_create's. */
#pragma once

#include "reduce/pmpi.h"

#include <stdbool.h>
#include <stdint.h>

/* For a new communicator: a number that all of its ranks arrive at, made of who they are and of how
 * many such communicators they had before. 0 if memory is short. Any thread may call it.
 * Sets `has_outsiders` if it meets a rank of another world. */
uint64_t membership_number(MPI_Comm comm, MPI_Group world, bool *has_outsiders);
