/* Whether the process that writes a live file still runs.
 *
 * The writer locks the file and keeps no descriptor, so the lock lasts as long as its mapping. But
 * a mapping on overlayfs holds the file of the layer below, and the lock goes with the descriptor.
 * There the first record of the file is a `struct live_writer`, which gives two other signs. */
#pragma once

#include "core/live/format.h"

#include <pthread.h>

/* The threads that vouch for the process. MPI's main thread lives until MPI_Finalize. */
enum live_holder { HOLDER_FIRST_EVENT, HOLDER_MPI, HOLDER_COUNT };

struct live_writer {
    struct live_record record;
    /* Robust, and never unlocked: the kernel marks each when its thread ends, however that happens.
     * Every PID namespace sees the mark. */
    pthread_mutex_t held[HOLDER_COUNT];
    uint64_t address; /* of this record in the process, whose maps show it after both have ended */
    /* The kernel marks no copy of the file, and nothing when the host loses power. */
    uint64_t device, inode;
    char boot[40];
};

/* Whether the open file needs the record. */
bool live_writer_is_needed(int descriptor);

/* Fills in a zeroed record in the mapping of the open file. */
void live_writer_describe(struct live_writer *writer, int descriptor);

/* Makes the calling thread a holder, unless another is. The record must stay mapped. */
void live_writer_hold(struct live_writer *writer, enum live_holder holder);

/* For readers: whether a process still records into the open file. */
bool live_file_in_use(int descriptor);
