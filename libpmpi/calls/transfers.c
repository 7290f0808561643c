#include "libpmpi/calls/transfers.h"

#include "libpmpi/calls/collectives.h"
#include "libpmpi/calls/requests.h"

void count_access(const struct scope *scope, int target, MPI_Count put_count, MPI_Datatype put_type,
                  MPI_Count get_count, MPI_Datatype get_type)
{
    if (target != MPI_PROC_NULL && scope_is_recorded(scope))
        volume_count(scope->call, NULL,
                     (struct volume){scope_bytes(scope, put_count, put_type),
                                     scope_bytes(scope, get_count, get_type)});
}

static void count_file(struct call call, enum live_bytes kind, uint64_t bytes)
{
    call_add_bytes(call, kind, bytes);
    call_add_size(call, bytes);
}

void count_write(const struct scope *scope, MPI_Count count, MPI_Datatype type)
{
    if (scope_is_recorded(scope))
        count_file(scope->call, BYTES_WRITTEN, scope_bytes(scope, count, type));
}

void file_read_count(struct call call, const loose_status *status, uint64_t most)
{
    uint64_t bytes = status_bytes(status);
    count_file(call, BYTES_READ, bytes < most ? bytes : most);
}

void count_read(const struct scope *scope, const loose_status *status, uint64_t most)
{
    if (scope_is_recorded(scope))
        file_read_count(scope->call, status, most);
}

void follow_read(const struct scope *scope, MPI_Request request, MPI_Count count, MPI_Datatype type)
{
    request_put(HANDLE_KEY(request), REQUEST_ACTIVE | REQUEST_READS, NO_ENVELOPE, 0,
                scope_bytes(scope, count, type));
}
