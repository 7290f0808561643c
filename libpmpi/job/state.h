/* This process's part in a job. Private to this folder. */
#pragma once

#include "core/live/format.h"
#include "reduce/pmpi.h"

#include <limits.h>

/* What rank 0 decides for all. It holds no pointer, so that it can be sent as bytes. */
struct destination {
    char id[JOB_ID_SIZE];
    char folder[PATH_MAX]; /* absolute; empty if none could be written */
};

struct job {
    struct destination output;
    int rank, size;
    bool spawned;
    bool wrote_note;
    bool traces, analyses_waits, measures_energy; /* alike on all ranks: rank 0 decides them once */
    uint32_t share_size;                          /* likewise; 0 if rank 0 writes for all */
    uint64_t date_offset; /* on rank 0, the job's date less CLOCK_MONOTONIC */
    MPI_Comm comm;        /* the profiler's own; MPI_COMM_NULL where it must send no message */
};
