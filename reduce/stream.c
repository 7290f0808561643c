/* Every message but the last is full, so a stream needs no other mark at its end. */
#include "reduce/stream.h"

#include "core/clock.h"

#include <string.h>
#include <sys/param.h>

enum { STREAM_TAG = 1 };
enum { SPIN_NANOSECONDS = 100000, LONGEST_SLEEP = 2000000 };

static unsigned char outgoing[MESSAGE_SIZE], incoming[MESSAGE_SIZE];

/* A sleep lasts an eighth of the wait so far, so it adds little to it. */
bool request_finish(int started, MPI_Request *request, MPI_Status *status)
{
    uint64_t start = clock_nanoseconds(CLOCK_MONOTONIC);
    for (int done = 0;
         started == MPI_SUCCESS && pmpi.Test(request, &done, status) == MPI_SUCCESS;) {
        if (done)
            return true;
        uint64_t waited = clock_nanoseconds(CLOCK_MONOTONIC) - start;
        if (waited > SPIN_NANOSECONDS)
            nanosleep(&(struct timespec){.tv_nsec = (long)MIN(waited / 8, LONGEST_SLEEP)}, NULL);
    }
    return false;
}

struct outlet outlet_open(MPI_Comm comm, int peer)
{
    return (struct outlet){.comm = comm, .peer = peer};
}

void outlet_write(struct outlet *outlet, const void *data, size_t size)
{
    const unsigned char *next = data;
    while (size > 0 && !outlet->failed) {
        size_t part = MIN(size, MESSAGE_SIZE - outlet->used);
        memcpy(outgoing + outlet->used, next, part);
        outlet->used += part;
        next += part;
        size -= part;
        if (outlet->used < MESSAGE_SIZE)
            break;
        /* Synchronous, or MPI might queue a whole job's messages in the receiver's memory. */
        MPI_Request request;
        int started = pmpi.Issend(outgoing, MESSAGE_SIZE, MPI_BYTE, outlet->peer, STREAM_TAG,
                                  outlet->comm, &request);
        outlet->failed = !request_finish(started, &request, MPI_STATUS_IGNORE);
        outlet->used = 0;
    }
}

void outlet_write_record(struct outlet *outlet, const void *data, size_t size)
{
    outlet_write(outlet, &(uint64_t){size}, sizeof(uint64_t));
    outlet_write(outlet, data, size);
}

void outlet_close(struct outlet *outlet)
{
    MPI_Request request;
    int started = pmpi.Isend(outgoing, (int)outlet->used, MPI_BYTE, outlet->peer, STREAM_TAG,
                             outlet->comm, &request);
    request_finish(started, &request, MPI_STATUS_IGNORE);
}

struct inlet inlet_open(MPI_Comm comm, int peer)
{
    return (struct inlet){.comm = comm, .peer = peer};
}

static void receive(struct inlet *inlet)
{
    MPI_Status status;
    int size = 0;
    MPI_Request request;
    int started = pmpi.Irecv(incoming, MESSAGE_SIZE, MPI_BYTE, inlet->peer, STREAM_TAG, inlet->comm,
                             &request);
    inlet->failed = !request_finish(started, &request, &status) ||
                    pmpi.Get_count(&status, MPI_BYTE, &size) != MPI_SUCCESS;
    inlet->size = inlet->failed ? 0 : (size_t)size;
    inlet->used = 0;
    inlet->ended = inlet->size < MESSAGE_SIZE;
}

/* The next bytes, at most `most` of them. Returns how many; 0 at the end of the stream. */
static size_t take_part(struct inlet *inlet, size_t most, const unsigned char **part)
{
    if (inlet->used == inlet->size && !inlet->ended)
        receive(inlet);
    size_t size = MIN(most, inlet->size - inlet->used);
    *part = incoming + inlet->used;
    inlet->used += size;
    return size;
}

bool inlet_read(struct inlet *inlet, void *data, size_t size)
{
    const unsigned char *part;
    size_t done = 0, taken;
    for (; done < size && (taken = take_part(inlet, size - done, &part)); done += taken)
        memcpy((unsigned char *)data + done, part, taken);
    return done == size;
}

bool inlet_read_record(struct inlet *inlet, struct bytes *record)
{
    uint64_t size;
    bytes_empty(record);
    if (!inlet_read(inlet, &size, sizeof size) || !bytes_reserve(record, size) ||
        !inlet_read(inlet, record->data, size))
        return false;
    record->size = size;
    return true;
}

void inlet_close(struct inlet *inlet, struct outlet *outlet)
{
    const unsigned char *part;
    for (size_t size; (size = take_part(inlet, SIZE_MAX, &part));)
        if (outlet)
            outlet_write(outlet, part, size);
    /* What came after a gap would be misread. */
    if (outlet && inlet->failed)
        outlet->failed = true;
}
