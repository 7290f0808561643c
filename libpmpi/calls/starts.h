/* Counts what MPI_Start and MPI_Startall begin. */
#pragma once

#include "libpmpi/calls/requests.h"

/* After the call has succeeded. */
void count_starts(const struct scope *scope, int count, struct request_handles handles);
