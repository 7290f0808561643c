/* pmpiprof needs no call to follow MPI. */
#ifndef PMPIPROF_CALIPER_MPI_H
#define PMPIPROF_CALIPER_MPI_H

#include "cali.h"

#include <mpi.h>

CALI_DO_(mpi_init, (void), cali_init())

#endif
