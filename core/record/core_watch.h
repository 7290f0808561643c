/* Tells a thread's waits for a core in its own code from those inside MPI. The kernel counts only
 * their sum, so this takes spans in which one of the two is small. A whole bin often is such a
 * span. Where it is not, the first few calls of the next bin are tried one by one. */
#pragma once

#include "core/profile/history.h"
#include "core/record/thread.h"

/* The wait is in nanoseconds, and the rest in ticks. */
struct core_reading {
    uint64_t time, mpi, lost, core_wait;
};

struct core_watch {
    struct core_reading bin_start, latest;
    uint64_t work, work_core_wait; /* in the calls that were tried in this bin */
    unsigned calls_wanted;         /* while it is not 0, call core_watch_call() after each */
};

/* `now` is on the thread's clock, and the thread is the calling one. These keep errno. */
void core_watch_start(struct core_watch *watch, const struct thread *thread, uint64_t now);
void core_watch_call(struct core_watch *watch, const struct thread *thread, uint64_t now);

/* Fills in the three fields about cores, and starts the next bin. */
void core_watch_end_bin(struct core_watch *watch, const struct thread *thread, uint64_t now,
                        struct bin *bin);
