#include "libpmpi/binding/trial.h"

static int on_query(void *state, MPI_Status *status)
{
    *(MPI_Status **)state = status;
    status->MPI_ERROR = MPI_SUCCESS;
    return MPI_SUCCESS;
}

static int on_free(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

static int on_cancel(void *state, int is_complete)
{
    (void)state, (void)is_complete;
    return MPI_SUCCESS;
}

MPI_Request trial_request(MPI_Status **status)
{
    MPI_Request request;
    if (pmpi.Grequest_start(on_query, on_free, on_cancel, status, &request) != MPI_SUCCESS)
        return MPI_REQUEST_NULL;
    pmpi.Grequest_complete(request);
    return request;
}
