/* Sees, with no call to MPI, whether a request has failed already.
 *
 * If one has, Open MPI's MPI_Waitall raises the error or loses it depending on whether it is given
 * statuses: 4.1 loses it with them, and 5.0 without. The profiler must then not pass statuses of
 * its own. MPI_Request_get_status cannot tell: it hides errors, and it makes progress, which
 * changes the verdict. So the request itself is read, at a place that is learnt from the MPI at run
 * time. */
#pragma once

#include "libpmpi/calls/status.h"

#include <stddef.h>

enum { OUTCOME_COMPLETE = 1 };

struct outcome {
    MPI_Status status;
    uintptr_t state;
};

/* Where it lies in a request. 0 if that is unknown. */
extern __attribute__((visibility("hidden"))) size_t outcome_offset;

/* Once MPI has started. */
void outcome_locate(void);

/* Of a request that has not been freed. */
static ALWAYS_INLINE const struct outcome *outcome_of(MPI_Request request)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): other MPIs' requests are integers
    return (const struct outcome *)((uintptr_t)request + outcome_offset);
}

static ALWAYS_INLINE bool outcome_matters(void)
{
#ifdef STATUS_OF_OPEN_MPI
    return true;
#else
    return false;
#endif
}

/* Not 0 if it may have failed. Where the place is unknown, it means nothing. */
static ALWAYS_INLINE int outcome_error(MPI_Request request)
{
    return outcome_matters() ? outcome_of(request)->status.MPI_ERROR : 0;
}
