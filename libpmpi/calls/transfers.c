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

uint64_t file_read_count(struct call call, const loose_status *status, uint64_t most)
{
    uint64_t bytes = status_bytes(status);
    bytes = bytes < most ? bytes : most;
    count_file(call, BYTES_READ, bytes);
    return bytes;
}

void count_read(const struct scope *scope, const loose_status *status, uint64_t most)
{
    if (scope_is_recorded(scope))
        file_read_count(scope->call, status, most);
}

static void follow_file(const struct scope *scope, MPI_Request request, enum request_flag flag,
                        uint32_t name, uint64_t bytes)
{
    struct envelope envelope = NO_ENVELOPE;
    envelope.number = name;
    request_put(scope->call.thread, HANDLE_KEY(request), REQUEST_ACTIVE | flag, envelope, 0, bytes);
}

void follow_read(const struct scope *scope, MPI_Request request, uint32_t name, MPI_Count count,
                 MPI_Datatype type)
{
    follow_file(scope, request, REQUEST_READS, name, scope_bytes(scope, count, type));
}

void follow_write(const struct scope *scope, MPI_Request request, uint32_t name)
{
    follow_file(scope, request, REQUEST_WRITES, name, 0);
}
