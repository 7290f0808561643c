/* Bytes from one rank to another, in messages of bounded size. The sender stays at most one message
 * ahead. Neither end allocates, so a rank that has no memory left still plays its part.
 *
 * A process has at most one outlet and one inlet open at a time. For the files of this folder
 * alone. */
#pragma once

#include "core/bytes.h"
#include "reduce/pmpi.h"

enum { MESSAGE_SIZE = 256 * 1024 };

/* Waits for a request whose start returned `started`. False on an error. MPI's own waits spin,
 * which takes the core from a rank that has work wherever ranks share cores; this one sleeps. */
bool request_finish(int started, MPI_Request *request, MPI_Status *status);

struct outlet {
    MPI_Comm comm;
    int peer;
    size_t used;
    bool failed;
};

struct outlet outlet_open(MPI_Comm comm, int peer);
void outlet_write(struct outlet *outlet, const void *data, size_t size);

/* Writes the size, then the data. */
void outlet_write_record(struct outlet *outlet, const void *data, size_t size);

void outlet_close(struct outlet *outlet);

struct inlet {
    MPI_Comm comm;
    int peer;
    size_t size, used; /* of the latest message */
    bool ended;        /* no more messages will come */
    bool failed;
};

struct inlet inlet_open(MPI_Comm comm, int peer);

/* False if the stream ends first. */
bool inlet_read(struct inlet *inlet, void *data, size_t size);

/* Replaces the content of `record`. False if the stream ends first, or `record->failed`. */
bool inlet_read_record(struct inlet *inlet, struct bytes *record);

/* Receives all that is left, and passes it to `outlet` unless that is null. */
void inlet_close(struct inlet *inlet, struct outlet *outlet);
