#include "instrument/sleepers.h"

#include "core/kernel_counts.h"
#include "core/thread_id.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { NAP_NANOSECONDS = 5000000, MOST_NAPS = 200 };

static bool (*is_mpis)(pid_t thread);

void sleepers_start(bool (*is_thread_of_mpi)(pid_t thread))
{
    is_mpis = is_thread_of_mpi;
}

/* A lock, a condition or a semaphore of this process, with no time limit; or a signal. */
static bool waits_to_be_woken(const struct kernel_call *call)
{
    enum { OPERATION = 1, TIME_LIMIT = 3 };
    int operation = (int)call->arguments[OPERATION] & ~FUTEX_CLOCK_REALTIME;
    return call->number == SYS_pause ||
           (call->number == SYS_futex && !call->arguments[TIME_LIMIT] &&
            (operation == FUTEX_WAIT_PRIVATE || operation == FUTEX_WAIT_BITSET_PRIVATE));
}

struct round {
    bool are_asleep;
    uint64_t time_on_cores; /* of the threads that are not MPI's */
};

static void look_at(pid_t thread, void *context)
{
    struct round *round = context;
    struct kernel_call call;
    if (!round->are_asleep || thread == thread_id())
        return;
    round->are_asleep =
        kernel_thread_state(thread, &call) == THREAD_BLOCKED && call.number != NO_SYSTEM_CALL;
    if (!round->are_asleep || is_mpis(thread))
        return;
    round->are_asleep = waits_to_be_woken(&call);
    uint64_t on_core, core_wait;
    kernel_thread_times(thread, &on_core, &core_wait);
    round->time_on_cores += on_core;
}

bool sleepers_await(void)
{
    static unsigned naps;
    for (;; naps++) {
        /* Within one round, a thread may wake one that has been seen, and then fall asleep. */
        struct round first = {.are_asleep = true}, second = first;
        if (!kernel_each_thread(look_at, &first) || !kernel_each_thread(look_at, &second))
            return false;
        bool are_asleep =
            first.are_asleep && second.are_asleep && first.time_on_cores == second.time_on_cores;
        if (are_asleep || naps == MOST_NAPS)
            return are_asleep;
        /* nanosleep() could be cancelled. */
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    }
}
