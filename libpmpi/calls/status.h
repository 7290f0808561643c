/* Reads the status of a receive. MPI's own functions for that would cost as much as the rest of the
 * wrapper, so the two common layouts are read directly. Both use the same layout for Fortran. */
#pragma once

#include "core/compiler.h"
#include "reduce/pmpi.h"

#include <stdbool.h>
#include <stdint.h>

#if defined(OPEN_MPI) && !defined(MPI_ABI_VERSION)
#define STATUS_OF_OPEN_MPI
#elif defined(MPICH_NUMVERSION) && !defined(MPI_ABI_VERSION)
#define STATUS_OF_MPICH
#endif

/* Fortran aligns a status only as it does an integer. */
typedef MPI_Status loose_status __attribute__((aligned(4)));

static ALWAYS_INLINE uint64_t status_bytes(const loose_status *status)
{
#if defined(STATUS_OF_OPEN_MPI)
    return status->_ucount;
#elif defined(STATUS_OF_MPICH)
    uint64_t high = (unsigned)status->count_hi_and_cancelled >> 1;
    return high << 32 | (unsigned)status->count_lo;
#else
    MPI_Status aligned = *status;
    MPI_Count bytes = 0;
    pmpi.Get_elements_x(&aligned, MPI_BYTE, &bytes);
    return bytes > 0 ? (uint64_t)bytes : 0;
#endif
}

/* Not for MPI-IO, which leaves the flag unset. */
static ALWAYS_INLINE bool status_is_cancelled(const loose_status *status)
{
#if defined(STATUS_OF_OPEN_MPI)
    return status->_cancelled;
#elif defined(STATUS_OF_MPICH)
    return status->count_hi_and_cancelled & 1;
#else
    MPI_Status aligned = *status;
    int cancelled = 0;
    pmpi.Test_cancelled(&aligned, &cancelled);
    return cancelled;
#endif
}
