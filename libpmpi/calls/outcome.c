#include "libpmpi/calls/outcome.h"

#include "libpmpi/binding/trial.h"

size_t outcome_offset;

void outcome_locate(void)
{
#ifdef STATUS_OF_OPEN_MPI
    enum { LARGEST_REQUEST = 256 };
    MPI_Status *status = NULL;
    MPI_Request request = outcome_offset ? MPI_REQUEST_NULL : trial_request(&status);
    if (request == MPI_REQUEST_NULL)
        return;
    pmpi.Request_get_status(request, &(int){0}, MPI_STATUS_IGNORE);
    size_t offset = (uintptr_t)status - (uintptr_t)request;
    if (offset < LARGEST_REQUEST && ((const struct outcome *)status)->state == OUTCOME_COMPLETE)
        outcome_offset = offset;
    pmpi.Test(&request, &(int){0}, MPI_STATUS_IGNORE);
#endif
}
