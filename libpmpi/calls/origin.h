/* Where a communicator was made, which stands for its name until it is given one. */
#pragma once

#include "libpmpi/calls/scope.h"

/* After communicator_created(), in the wrapper that made `comm`. Keeps errno. */
void origin_note(const struct scope *scope, struct caller caller, MPI_Comm comm);
