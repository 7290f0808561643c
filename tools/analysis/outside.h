/* What the ranks did outside MPI, by the kernel's counts, which every profile with a history has.
 * Times are nanoseconds. */
#pragma once

#include "io/profile_file.h"

#include <math.h>

struct outside {
    uint32_t ranks; /* that were read and have these counts. The next are means over them. */
    double cpu_time, blocked, thread_cpu_time;
    double read, written; /* NAN if not counted */
    double most_blocked;
    int32_t most_blocked_rank;
    double least_file_blocked;            /* of any rank */
    double in_runtimes, most_in_runtimes; /* of the mean rank, and at most: calls such as CUDA's */
    bool may_include_messages;            /* in the bytes, since MPI may have used sockets */
};

/* Reads a bounded number of ranks: some from all over the job, and the busiest. */
enum status outside_read(struct profile_file *file, struct outside *outside);

/* Whether that much blocked time may be the main thread's wait for the work of others. They may
 * have been short of cores. */
static inline bool threads_worked_meanwhile(double blocked, double thread_time)
{
    return thread_time > blocked / 10;
}

/* The mean blocked time that is no wait for the rank's threads or its GPU. */
static inline double outside_idle(const struct outside *outside)
{
    return threads_worked_meanwhile(outside->blocked, outside->thread_cpu_time)
               ? 0
               : fmax(outside->blocked - outside->in_runtimes, 0);
}

/* The most that one rank was blocked, less what may be a wait for its GPU. */
static inline double outside_most_idle(const struct outside *outside)
{
    return fmax(outside->most_blocked - outside->most_in_runtimes, 0);
}
