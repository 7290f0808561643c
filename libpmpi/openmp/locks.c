#include "libpmpi/openmp/locks.h"

#include "core/event/tokens.h"
#include "core/live/store.h"

/* In nanoseconds. To take a free lock and to read the clock is no wait. */
static const double shortest_wait = 100;

static const char *const names[] = {[LOCK_ROUTINE] = "omp lock",
                                    [LOCK_CRITICAL] = "omp critical",
                                    [LOCK_ATOMIC] = "omp atomic",
                                    [LOCK_ORDERED] = "omp ordered"};

THREAD_LOCAL uint64_t lock_ticks;

void lock_acquired(enum lock_kind kind, uintptr_t site, uint64_t start)
{
    uint64_t ticks = ticks_between(start, clock_ticks());
    if ((double)ticks * store_header->tick_length < shortest_wait)
        return;
    lock_ticks += ticks;
    if (site)
        token_count(token_of_row(site, names[kind], NODE_LOCK), ticks);
}
