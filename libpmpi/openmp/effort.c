#include "libpmpi/openmp/effort.h"

#include "core/clock.h"

#include <sys/param.h>

static void load_add(struct load *load, uint64_t ticks)
{
    load->sum += ticks;
    load->most = ticks > load->most ? ticks : load->most;
}

void efforts_add(struct efforts *efforts, struct effort before, struct effort after)
{
    uint64_t busy = ticks_between(before.busy, after.busy);
    uint64_t in_locks = MIN(ticks_between(before.in_locks, after.in_locks), busy);
    uint64_t in_mpi = MIN(ticks_between(before.in_mpi, after.in_mpi), busy - in_locks);
    efforts->threads++;
    load_add(&efforts->busy, busy);
    load_add(&efforts->outside_mpi, busy - in_mpi);
    load_add(&efforts->work, busy - in_mpi - in_locks);
    load_add(&efforts->in_locks, in_locks);
}

uint64_t efforts_mean_work(const struct efforts *efforts)
{
    return efforts->work.sum / efforts->threads;
}

static uint64_t excess(const struct efforts *efforts, struct load load)
{
    return load.most - load.sum / efforts->threads;
}

/* Threads that take turns at a lock do even work and end at different times. Under a dynamic
 * schedule they end together, and the luckiest does most. Neither is the split's fault. */
static uint64_t imbalance_outside_mpi(const struct efforts *efforts)
{
    return MIN(excess(efforts, efforts->work), excess(efforts, efforts->outside_mpi));
}

/* Nor is it if one thread communicates while the others work. */
uint64_t efforts_imbalance(const struct efforts *efforts)
{
    return MIN(imbalance_outside_mpi(efforts), excess(efforts, efforts->busy));
}

uint64_t efforts_lock_delay(const struct efforts *efforts)
{
    uint64_t loss = efforts->outside_mpi.most - efforts_mean_work(efforts);
    return MIN(loss - imbalance_outside_mpi(efforts), efforts->in_locks.most);
}
