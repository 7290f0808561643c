/* What the times of a team's threads say about it. Pure, and in ticks. */
#pragma once

#include <stdint.h>

/* Of one thread. It is busy unless it waits for its team, and the other two are parts of that. */
struct effort {
    uint64_t busy, in_locks, in_mpi;
};

struct load {
    uint64_t sum, most;
};

/* Of all threads, over one stretch. It starts as zero. */
struct efforts {
    unsigned threads;
    struct load busy, outside_mpi, work, in_locks;
};

/* Adds what one thread did between two moments. */
void efforts_add(struct efforts *efforts, struct effort before, struct effort after);

/* These need at least one thread. */
uint64_t efforts_mean_work(const struct efforts *efforts);

/* What an even split of the work would save. */
uint64_t efforts_imbalance(const struct efforts *efforts);

/* What the stretch would shorten by if no thread had to wait for a lock. */
uint64_t efforts_lock_delay(const struct efforts *efforts);
