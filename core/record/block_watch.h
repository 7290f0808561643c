/* Tells how long a thread was blocked in its own code: neither on a core nor waiting for one. The
 * kernel's counts include its MPI calls. Most of those poll, which a few calls after each bin with
 * blocked time are tried for. Until then, and for MPI-IO, any of their time may be blocked. */
#pragma once

#include "core/profile/history.h"
#include "core/record/thread.h"

/* Times are in ticks. */
struct block_reading {
    uint64_t time, mpi, cpu_time, core_wait;
    uint64_t sleeps; /* how often it gave up its core */
};

struct block_watch {
    struct block_reading bin_start, before_call;
    uint64_t process_time, file_ticks;   /* as of the bin's start */
    uint64_t tried, blocked, longest;    /* of the calls that were tried */
    unsigned calls_tried, readings_left; /* while the last is not 0, call block_watch_event() */
};

/* The thread is the calling one. All of these keep errno. */
void block_watch_start(struct block_watch *watch, const struct thread *thread);

/* At each event, since it may be the start of a call; and after each call. */
void block_watch_event(struct block_watch *watch, const struct thread *thread);
void block_watch_call(struct block_watch *watch, const struct thread *thread);

/* Fills in the bin's CPU times and its blocked time, and starts the next. The bin has its time in
 * MPI. `file_ticks` is the thread's time in MPI-IO so far. */
void block_watch_end_bin(struct block_watch *watch, const struct thread *thread,
                         uint64_t file_ticks, struct bin *bin);
